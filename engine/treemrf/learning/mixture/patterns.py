"""Rows as patterns of a few neighbouring cells, so that a round of EM makes one look-up for several cells."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from treemrf.core.arrays import Floats, Ints
from treemrf.core.jit import LANES, add_lanes, lean_kernel
from treemrf.core.progress import batches
from treemrf.learning.mixture.layout import Layout

Places = NDArray[np.uint32]  # Unsigned, so that a kernel need not check for a negative index.

_MOST_PATTERNS = 256  # of one block of columns, so that their table stays in the cache
_ROWS_PER_PATTERN = 16
_ENTRIES_PER_REPORT = 2**24


class Patterns:
    """Each row has one pattern in each block of columns, and each pattern one entry in each of their tables.

    A blank cell has a spare entry, after the layout's last.
    """

    def __init__(self, layout: Layout, codes: Ints) -> None:
        self._spare, most = int(layout.start[-1]), min(_MOST_PATTERNS, len(codes) // _ROWS_PER_PATTERN)
        radix, blocks = np.diff(layout.start) + 1, [[0]]
        for j in range(1, len(radix)):
            if radix[blocks[-1]].prod() * radix[j] > most:
                blocks.append([])
            blocks[-1].append(j)
        self._entries = np.full(
            (sum(radix[block].prod() for block in blocks), max(map(len, blocks))), self._spare, np.uint32
        )
        self._of_row = np.empty((len(codes), len(blocks)), np.uint32)
        (block_of, stride), low = np.empty((2, len(radix)), np.int64), 0
        for index, block in enumerate(blocks):
            self._of_row[:, index], block_of[block] = low, index
            stride[block] = radix[block].cumprod() // radix[block]
            digits = np.arange(radix[block].prod())[:, None] // stride[block] % radix[block]
            entries = np.where(digits > 0, layout.start[block] + digits - 1, self._spare)
            self._entries[low : low + len(digits), : len(block)] = entries
            low += len(digits)
        for part in batches(len(codes), "Fitting groups", _ENTRIES_PER_REPORT // len(radix) + 1):
            _add_digits(layout, block_of, stride, codes[part], self._of_row[part])

    def counts(self, weights: Floats) -> Floats:
        """Return (entries, groups) sums of (rows, groups) weights. A first line has the blank parents'."""
        groups = weights.shape[1]
        of_pattern, counts = lines(len(self._entries), groups), lines(self._spare + 1, groups)
        for part in self._parts(groups):
            _add_lines(self._of_row[part], _whole(weights[part]), of_pattern, True)
        _add_lines(self._entries, of_pattern, counts, True)
        return counts[:-1, :groups]

    def add_up(self, logs: Floats, found: Floats) -> None:
        """Add each row's (entries, groups) logarithms to (rows, groups), which come from `lines`."""
        groups = logs.shape[1]
        of_pattern, of_entry = lines(len(self._entries), groups), lines(self._spare + 1, groups)
        of_entry[:-1] = logs
        _add_lines(self._entries, of_pattern, of_entry, False)
        for part in self._parts(groups):
            _add_lines(self._of_row[part], found[part], of_pattern, False)

    def _parts(self, groups: int) -> Iterator[slice]:
        rows, blocks = self._of_row.shape
        return batches(rows, "Fitting groups", _ENTRIES_PER_REPORT // (max(groups, LANES) * blocks) + 1)


def lines(count: int, groups: int) -> Floats:
    """Return (count, groups or more) zeros, in which each row fills whole lines of the cache."""
    width = groups + -groups % LANES
    memory = np.zeros(count * width + LANES)
    start = -memory.ctypes.data // memory.itemsize % LANES
    return memory[start : start + count * width].reshape(count, width)


def _whole(values: Floats) -> Floats:
    if values.shape[1] % LANES == 0:
        return np.ascontiguousarray(values)
    padded = lines(*values.shape)
    padded[:, : values.shape[1]] = values
    return padded


@lean_kernel
def _add_digits(layout: Layout, block_of: Ints, stride: Ints, codes: Ints, patterns: Places) -> None:
    for t in range(len(codes)):
        for j in range(codes.shape[1]):
            if codes[t, j] >= 0:
                line = 0 if layout.parent[j] < 0 else codes[t, layout.parent[j]] + 1
                patterns[t, block_of[j]] += stride[j] * (1 + line * layout.sizes[j] + codes[t, j])


@lean_kernel
def _add_lines(places: Places, own: Floats, placed: Floats, outwards: bool) -> None:
    """Add each line of ``own`` to the lines of ``placed`` at its places or, inwards, those to it."""
    width = own.shape[1]
    for t in range(len(places)):
        for g in range(0, width, LANES):
            for k in range(places.shape[1]):
                if outwards:
                    add_lanes(placed, places[t, k] * width + g, own, t * width + g)
                else:
                    add_lanes(own, t * width + g, placed, places[t, k] * width + g)
