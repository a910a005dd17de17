"""Counting one column's states against those of all later columns, on weighted rows."""

from typing import NamedTuple

import numpy as np

from treemrf.core.arrays import Floats, Ints, offsets_of
from treemrf.core.jit import lean_kernel
from treemrf.core.progress import batches

NO_COUNT = 1e-7  # What is left of a count of zero after subtractions.


class SparseRows(NamedTuple):
    """Rows without each column's ``usual`` slot, whose counts are what the other slots leave.

    Column ``j`` has its blank in the slot ``first[j]`` and its states after it. The slots of row ``t`` are
    ``slots[start[t]:start[t + 1]]``.
    """

    first: Ints
    usual: Ints
    start: Ints
    slots: Ints

    @property
    def block(self) -> tuple[int, int]:
        """The shape that `count_pairs` fills: one column's slots by all."""
        return int(np.diff(self.first).max()), int(self.first[-1])


class Tally(NamedTuple):
    """The ``chosen`` rows have ``weights``, and are read up to ``ahead``. ``singles`` counts each slot."""

    rows: SparseRows
    chosen: Ints
    weights: Floats
    ahead: Ints
    singles: Floats


def sparse_rows(codes: Ints, sizes: Ints) -> SparseRows:
    first = offsets_of(sizes + 1)
    usual = np.array([np.bincount(cells + 1).argmax() for cells in codes[:: len(codes) // 2000 + 1].T])
    start = offsets_of(np.count_nonzero(codes != (usual - 1).astype(np.int16), axis=1))
    rows = SparseRows(first, first[:-1] + usual, start, np.empty(start[-1] + 1, np.uint16))
    for part in batches(len(codes), "Counting", 2**24 // len(sizes) + 1):
        _list_slots(rows, codes[part], start[part.start])
    return rows


def start_tally(rows: SparseRows, weights: Floats) -> Tally:
    chosen = np.flatnonzero(weights > 0)
    tally = Tally(rows, chosen, weights[chosen], rows.start[chosen], np.zeros(rows.first[-1]))
    _count_singles(tally)
    return tally


@lean_kernel
def count_pairs(tally: Tally, i: int, block: Floats) -> None:
    """Count column i's slots against all later slots. The columns must come in turn, from 0."""
    rows, chosen, weights, ahead, singles = tally
    first, usual, slots = rows.first, rows.usual, rows.slots
    own, later = first[i], first[i + 1]
    for a in range(later - own):
        for b in range(later, len(singles)):
            block[a, b] = 0.0
    for k in range(len(chosen)):
        at, end = ahead[k], rows.start[chosen[k] + 1]
        if at < end and slots[at] < later:
            line, weight, ahead[k] = block[slots[at] - own], weights[k], at + 1
            for other in range(np.uint64(at + 1), np.uint64(end)):
                line[slots[other]] += weight
    rest = block[usual[i] - own]
    for b in range(later, len(singles)):
        rest[b] = singles[b]
    for a in range(own, later):
        if a != usual[i] and singles[a] > 0:
            line = block[a - own]
            for j in range(i + 1, len(usual)):
                left = singles[a]
                for b in range(np.uint64(first[j]), np.uint64(first[j + 1])):
                    left -= line[b]
                line[usual[j]] = left
            for b in range(np.uint64(later), np.uint64(len(singles))):
                rest[b] -= line[b]


@lean_kernel
def _list_slots(rows: SparseRows, codes: Ints, at: int) -> None:
    """Every slot is written, and only the unusual ones are kept, as a branch would often be guessed wrong."""
    for t in range(len(codes)):
        for j in range(codes.shape[1]):
            slot = rows.slots[at] = rows.first[j] + 1 + codes[t, j]
            at += slot != rows.usual[j]


@lean_kernel
def _count_singles(tally: Tally) -> None:
    rows, chosen, weights, _, singles = tally
    total = 0.0
    for k in range(len(chosen)):
        total += weights[k]
        for at in range(rows.start[chosen[k]], rows.start[chosen[k] + 1]):
            singles[rows.slots[at]] += weights[k]
    for j in range(len(rows.usual)):
        left = total
        for slot in range(rows.first[j], rows.first[j + 1]):
            left -= singles[slot]
        singles[rows.usual[j]] = left
