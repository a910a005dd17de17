"""Rows as patterns of a few neighbouring cells, so that a round of EM makes one look-up for several cells."""

import math

import numpy as np
from numpy.typing import DTypeLike, NDArray

from treemrf.core.arrays import Ints, Reals, offsets_of, spans
from treemrf.core.jit import LINE_BYTES, add_line, lean_kernel
from treemrf.core.progress import batches
from treemrf.learning.mixture.layout import Layout

Places = NDArray[np.uint32]  # Unsigned, so that a kernel need not check for a negative index.

_MOST_PATTERNS = 256  # of one block of columns, so that their table stays in the cache
_ROWS_PER_PATTERN = 16
_CELLS_PER_REPORT = 2**24
_ENTRIES_PER_PART = 2**24
_ROWS_PER_PART = 2**16  # Single precision can sum so many.


class Patterns:
    """Each row has one pattern in each block of columns, and each pattern one entry in each of their tables.

    A blank cell has a spare entry, after the layout's last.
    """

    def __init__(self, layout: Layout, codes: Ints) -> None:
        self._spare, most = int(layout.start[-1]), min(_MOST_PATTERNS, len(codes) // _ROWS_PER_PATTERN)
        radix, sizes = np.diff(layout.start) + 1, list[int]()
        block_of, stride = np.empty((2, len(radix)), np.int64)
        for j, digits in enumerate(radix.tolist()):
            if not sizes or sizes[-1] * digits > most:
                sizes.append(1)
            block_of[j], stride[j] = len(sizes) - 1, sizes[-1]
            sizes[-1] *= digits
        lows, place = offsets_of(np.array(sizes)), np.arange(len(radix)) - np.searchsorted(block_of, block_of)
        counts = np.diff(lows)[block_of]
        column, pattern = np.repeat(np.arange(len(radix)), counts), spans(lows[block_of], counts)
        digit = (pattern - lows[block_of][column]) // stride[column] % radix[column]
        self._entries = np.full((lows[-1], place.max() + 1), self._spare, np.uint32)
        self._entries[pattern, place[column]] = np.where(
            digit > 0, layout.start[column] + digit - 1, self._spare
        )
        self._of_row = np.tile(lows[:-1].astype(np.uint32), (len(codes), 1))
        for part in batches(len(codes), "Fitting groups", _CELLS_PER_REPORT // len(radix) + 1):
            _add_digits(layout, block_of, stride, codes[part], self._of_row[part])

    def parts(self, groups: int) -> list[slice]:
        """Return equal runs of the rows, each of which is soon done."""
        rows, blocks = self._of_row.shape
        count = math.ceil(max(rows * blocks * groups / _ENTRIES_PER_PART, rows / _ROWS_PER_PART, 1))
        return [slice(rows * index // count, rows * (index + 1) // count) for index in range(count)]

    def counts(self, weights: Reals, part: slice) -> Reals:
        """Return (entries, groups) sums of a part's (rows, groups). A first line has the blank parents'."""
        if weights.shape[1] * weights.itemsize % LINE_BYTES:
            padded = lines(len(weights), weights.shape[1], weights.dtype)
            padded[:, : weights.shape[1]] = weights
            return self.counts(padded, part)[:, : weights.shape[1]]
        of_pattern, counts = self._sums(weights)
        _add_lines(self._of_row[part], np.ascontiguousarray(weights), of_pattern, True)
        _add_lines(self._entries, of_pattern, counts, True)
        return counts[:-1]

    def add_up(self, logs: Reals, found: Reals, part: slice) -> None:
        """Add the (entries, groups) logarithms of a part's rows to (rows, groups), which are `lines`."""
        of_pattern, of_entry = self._sums(found)
        of_entry[:-1] = logs
        _add_lines(self._entries, of_pattern, of_entry, False)
        _add_lines(self._of_row[part], found, of_pattern, False)

    def _sums(self, like: Reals) -> list[Reals]:
        return [lines(count, like.shape[1], like.dtype) for count in (len(self._entries), self._spare + 1)]


def lines(count: int, groups: int, kind: DTypeLike) -> Reals:
    """Return (count, groups or more) zeros, in which each row fills whole lines of the cache."""
    line = LINE_BYTES // np.dtype(kind).itemsize
    width = groups + -groups % line
    memory = np.zeros(count * width + line, kind)
    start = -memory.ctypes.data // memory.itemsize % line
    return memory[start : start + count * width].reshape(count, width)


@lean_kernel
def _add_digits(layout: Layout, block_of: Ints, stride: Ints, codes: Ints, patterns: Places) -> None:
    for t in range(len(codes)):
        for j in range(codes.shape[1]):
            if codes[t, j] >= 0:
                line = 0 if layout.parent[j] < 0 else codes[t, layout.parent[j]] + 1
                patterns[t, block_of[j]] += stride[j] * (1 + line * layout.sizes[j] + codes[t, j])


@lean_kernel
def _add_lines(places: Places, own: Reals, placed: Reals, outwards: bool) -> None:
    """Add each line of ``own`` to the lines of ``placed`` at its places or, inwards, those to it."""
    width = own.shape[1]
    for t in range(len(places)):
        for g in range(0, width, LINE_BYTES // own.itemsize):
            for k in range(places.shape[1]):
                if outwards:
                    add_line(placed, places[t, k] * width + g, own, t * width + g)
                else:
                    add_line(own, t * width + g, placed, places[t, k] * width + g)
