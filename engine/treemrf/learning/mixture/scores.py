"""S_ij, the log Bayes factor of joining two columns, on weighted rows; and the forest that it favours."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from treemrf.core.arrays import Floats, Ints, offsets_of
from treemrf.core.jit import lean_kernel, step
from treemrf.core.limits import check_memory
from treemrf.core.progress import batches
from treemrf.core.threads import shared_map
from treemrf.model.spanning import spanning_forest
from treemrf.model.tree import Forest

_STEPS_PER_REPORT = 2**25
_WORTH_SHARING = 2**20
_NO_COUNT = 1e-7  # What is left of a count of zero after subtractions.

# ln Γ takes most of the time on wide tables. Below 64 it is read off a curve, good to 1e-4, whose
# points are the 32-bit floats that end in 15 zero bits. Above, Stirling's series is exact enough.
_SMALLEST, _STIRLING, _LOW_BITS = 2.0**-30, 64.0, 15
_FIRST_POINT, _LAST_POINT = (
    np.array([_SMALLEST, _STIRLING], np.float32).view(np.int32) >> _LOW_BITS
).tolist()
_POINTS = (np.arange(_FIRST_POINT, _LAST_POINT + 2, dtype=np.int32) << _LOW_BITS).view(np.float32)
CURVE = np.array(list(map(math.lgamma, _POINTS.tolist())))


class SparseRows(NamedTuple):
    """Rows without each column's ``usual`` slot, whose counts are what the other slots leave.

    Column ``j`` has its blank in the slot ``first[j]`` and its states after it. The slots of row ``t`` are
    ``slots[start[t]:start[t + 1]]``.
    """

    first: Ints
    usual: Ints
    start: Ints
    slots: Ints


class Rules(NamedTuple):
    """The (e, 2) pairs of columns that a forest must join, and those that it must not."""

    required: Ints = np.empty((0, 2), np.int64)
    forbidden: Ints = np.empty((0, 2), np.int64)


NO_RULES = Rules()


def sparse_rows(codes: Ints, sizes: Ints) -> SparseRows:
    first = offsets_of(sizes + 1)
    usual = np.array([np.bincount(cells + 1).argmax() for cells in codes[:: len(codes) // 2000 + 1].T])
    start = offsets_of(np.count_nonzero(codes != (usual - 1).astype(np.int16), axis=1))
    rows = SparseRows(first, first[:-1] + usual, start, np.empty(start[-1] + 1, np.uint16))
    for part in batches(len(codes), "Counting", 2**24 // len(sizes) + 1):
        _list_slots(rows, codes[part], start[part.start])
    return rows


def pair_scores(rows: SparseRows, members: Floats, prior: Floats) -> Floats:
    """Return the (n, n) sum over groups of S, each pair on the rows that have both columns.

    ``members`` is (rows, groups) weights, and ``prior`` the pseudocount of each state. S is averaged over the
    two directions.
    """
    n, first = len(rows.usual), rows.first
    check_memory(40 * n * n, f"Scoring the pairs of {n:,} columns")
    # A blank has no pseudocount, so its slot holds the column's total.
    before = first[:-1] - np.arange(n)
    prior = np.maximum(np.insert(prior, before, np.add.reduceat(prior, before)), _SMALLEST)
    groups = [_Group(rows, weights, prior) for weights in members.T]
    scores = np.zeros((n, n))
    steps = sum(group.steps for group in groups)
    with shared_map(len(groups) if steps * n > _WORTH_SHARING else 1) as each:
        for part in batches(n, "Scoring pairs of columns", _STEPS_PER_REPORT // steps + 1):
            scores[part] = sum(each(partial(_Group.scores, columns=part), groups))
    return scores + scores.T


class _Group:
    """The rows that have weight in one group, which score the columns in turn."""

    def __init__(self, rows: SparseRows, weights: Floats, prior: Floats) -> None:
        self._rows, self._prior, self._chosen = rows, prior, np.flatnonzero(weights > 0)
        self._weights, self._ahead = weights[self._chosen], rows.start[self._chosen]
        self._block = int(np.diff(rows.first).max()), int(rows.first[-1])
        self._sums = np.zeros((2, rows.first[-1]))
        _count_singles(rows, self._chosen, self._weights, prior, CURVE, self._sums)
        self.steps = len(self._chosen) * len(rows.usual) + math.prod(self._block)

    def scores(self, columns: slice) -> Floats:
        """Return S for these columns, which must be the next, against each later one."""
        found = np.zeros((columns.stop - columns.start, len(self._rows.usual)))
        counted = self._rows, self._chosen, self._weights, self._ahead, self._prior, CURVE, self._sums
        _add_scores(*counted, columns.start, columns.stop, np.empty(self._block), found)
        return found


def best_forest(gains: Floats, rules: Rules = NO_RULES) -> Forest:
    """Return the maximum forest of the (n, n) gains: the required pairs, then positive ones."""
    gains = gains.copy()
    for pairs, gain in ((rules.required, np.inf), (rules.forbidden, -np.inf)):
        gains[pairs.min(axis=1), pairs.max(axis=1)] = gain
    pairs = np.argwhere(np.triu(gains > 0, 1))
    return Forest(len(gains), pairs[spanning_forest(len(gains), pairs, -gains[pairs[:, 0], pairs[:, 1]])])


@step
def log_gamma(x: float, curve: Floats) -> float:
    if x >= _STIRLING:
        return (x - 0.5) * math.log(x) - x + 0.9189385332046727 + 1 / (12 * x)
    bits = np.float32(x).view(np.int32)
    at, beyond = (bits >> _LOW_BITS) - _FIRST_POINT, (bits & (2**_LOW_BITS - 1)) / 2**_LOW_BITS
    below = curve[np.uint64(at)]
    return float(below + beyond * (curve[np.uint64(at + 1)] - below))


@lean_kernel
def _list_slots(rows: SparseRows, codes: Ints, at: int) -> None:
    """Every slot is written, and only the unusual ones are kept, as a branch would often be guessed wrong."""
    for t in range(len(codes)):
        for j in range(codes.shape[1]):
            slot = rows.slots[at] = rows.first[j] + 1 + codes[t, j]
            at += slot != rows.usual[j]


@lean_kernel
def _count_singles(
    rows: SparseRows, chosen: Ints, weights: Floats, prior: Floats, curve: Floats, sums: Floats
) -> None:
    """Put each slot's count in ``sums[0]``, and ln Γ of its pseudocount in ``sums[1]``."""
    singles, total = sums[0], 0.0
    for slot in range(len(singles)):
        singles[slot], sums[1, slot] = 0.0, log_gamma(prior[slot], curve)
    for k in range(len(chosen)):
        total += weights[k]
        for at in range(rows.start[chosen[k]], rows.start[chosen[k] + 1]):
            singles[rows.slots[at]] += weights[k]
    for j in range(len(rows.usual)):
        left = total
        for slot in range(rows.first[j], rows.first[j + 1]):
            left -= singles[slot]
        singles[rows.usual[j]] = left


@lean_kernel
def _add_scores(
    rows: SparseRows,
    chosen: Ints,
    weights: Floats,
    ahead: Ints,
    prior: Floats,
    curve: Floats,
    sums: Floats,
    low: int,
    high: int,
    block: Floats,
    scores: Floats,
) -> None:
    """Count one column against all later ones at a time. ``ahead`` is how far each row has been read."""
    first, usual, slots, singles = rows.first, rows.usual, rows.slots, sums[0]
    for i in range(low, high):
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
        for j in range(i + 1, len(usual)):
            scores[i - low, j] = _score(block, own, later, first[j], first[j + 1], prior, sums[1], curve)


@step
def _rising(count: float, slot: int, other: int, prior: Floats, at_zero: Floats, curve: Floats) -> float:
    """ln Γ(count + μ) - ln Γ(μ), summed over the pseudocounts μ of two slots."""
    if count < _NO_COUNT:
        return 0.0
    a, b = np.uint64(slot), np.uint64(other)
    both = log_gamma(count + prior[a], curve) + log_gamma(count + prior[b], curve)
    return float(both - at_zero[a] - at_zero[b])


@step
def _score(
    block: Floats, i: int, i_end: int, j: int, j_end: int, prior: Floats, at_zero: Floats, curve: Floats
) -> float:
    """S for the columns whose slots start at ``i`` and ``j``."""
    score = total = 0.0
    for a in range(i + 1, i_end):
        margin = 0.0
        for b in range(j + 1, j_end):
            count = block[np.uint64(a - i), np.uint64(b)]
            margin += count
            score += _rising(count, a, b, prior, at_zero, curve)
        total += margin
        score -= _rising(margin, a, j, prior, at_zero, curve)
    for b in range(j + 1, j_end):
        margin = 0.0
        for u in range(1, i_end - i):
            margin += block[np.uint64(u), np.uint64(b)]
        score -= _rising(margin, b, i, prior, at_zero, curve)
    return (score + _rising(total, i, j, prior, at_zero, curve)) / 2
