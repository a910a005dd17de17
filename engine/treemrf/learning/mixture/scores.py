"""S_ij, the log Bayes factor of joining two columns, on weighted rows; and the forest that it favours."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from treemrf.core.arrays import Floats, Ints
from treemrf.core.jit import lean_kernel, step
from treemrf.core.limits import check_memory
from treemrf.core.progress import batches
from treemrf.core.threads import shared_map
from treemrf.learning.mixture.pair_counts import NO_COUNT, SparseRows, Tally, count_pairs, start_tally
from treemrf.model.spanning import spanning_forest
from treemrf.model.tree import Forest

_STEPS_PER_REPORT = 2**25
_WORTH_SHARING = 2**20

# ln Γ takes most of the time on wide tables. Below 64 it is read off a curve, good to 1e-4, whose
# points are the 32-bit floats that end in 15 zero bits. Above, Stirling's series is exact enough.
_SMALLEST, _STIRLING, _LOW_BITS = 2.0**-30, 64.0, 15
_FIRST_POINT, _LAST_POINT = (
    np.array([_SMALLEST, _STIRLING], np.float32).view(np.int32) >> _LOW_BITS
).tolist()
_POINTS = (np.arange(_FIRST_POINT, _LAST_POINT + 2, dtype=np.int32) << _LOW_BITS).view(np.float32)
CURVE = np.array(list(map(math.lgamma, _POINTS.tolist())))


class Rules(NamedTuple):
    """The (e, 2) pairs of columns that a forest must join, and those that it must not."""

    required: Ints = np.empty((0, 2), np.int64)
    forbidden: Ints = np.empty((0, 2), np.int64)


NO_RULES = Rules()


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
    groups = [start_tally(rows, weights) for weights in members.T]
    scores = np.zeros((n, n))
    steps = sum(len(group.chosen) * n + math.prod(rows.block) for group in groups)
    with shared_map(len(groups) if steps * n > _WORTH_SHARING else 1) as each:
        for part in batches(n, "Scoring pairs of columns", _STEPS_PER_REPORT // steps + 1):
            scores[part] = sum(each(partial(_scores, prior=prior, columns=part), groups))
    return scores + scores.T


def _scores(tally: Tally, prior: Floats, columns: slice) -> Floats:
    """Return one group's S for these columns, which must be its next, against each later one."""
    found = np.zeros((columns.stop - columns.start, len(tally.rows.usual)))
    _add_scores(tally, prior, np.empty(len(prior)), CURVE, columns.start, np.empty(tally.rows.block), found)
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
def _add_scores(
    tally: Tally, prior: Floats, at_zero: Floats, curve: Floats, low: int, block: Floats, scores: Floats
) -> None:
    """Score the columns from ``low`` on. ``at_zero`` is room for ln Γ of each slot's pseudocount."""
    first = tally.rows.first
    for slot in range(len(prior)):
        at_zero[slot] = log_gamma(prior[slot], curve)
    for i in range(low, low + len(scores)):
        count_pairs(tally, i, block)
        for j in range(i + 1, len(first) - 1):
            scores[i - low, j] = _score(
                block, first[i], first[i + 1], first[j], first[j + 1], prior, at_zero, curve
            )


@step
def _rising(count: float, slot: int, other: int, prior: Floats, at_zero: Floats, curve: Floats) -> float:
    """ln Γ(count + μ) - ln Γ(μ), summed over the pseudocounts μ of two slots."""
    if count < NO_COUNT:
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
