"""Fitting groups and their shared forest by EM.

A round costs O(rows · columns · groups), and finding the forest O(rows · columns²) for each group that a row
may be in. Memory is O(rows · (columns + groups) + columns²).
"""

import math
from collections.abc import Collection
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from treemrf.columns.table import Table
from treemrf.core.arguments import seeded
from treemrf.core.arrays import Floats, Reals
from treemrf.core.jit import lean_kernel
from treemrf.core.limits import check_memory
from treemrf.core.progress import as_one_step, report
from treemrf.core.threads import shared_map
from treemrf.learning.forests.tables import matched_joint
from treemrf.learning.mixture.layout import Layout, layout_of
from treemrf.learning.mixture.model import Mixture
from treemrf.learning.mixture.pair_counts import SparseRows, sparse_rows
from treemrf.learning.mixture.patterns import Patterns, lines
from treemrf.learning.mixture.scores import NO_RULES, Rules, best_forest, pair_scores
from treemrf.model.tree import Forest

PSEUDOCOUNT = 0.5
_LEAST_MEMBER = 0.01  # A row that is less likely to be in a group has no say in that group's S.
_HOPELESS = 30.0  # No group falls more nats behind, as numbers near the smallest float are slow.
_NO_ROWS = 1e-9


class Schedule(NamedTuple):
    """Rounds with no edges; then, so many times, a new forest and ``rounds`` with it.

    Rounds end early when one gains under ``tolerance`` nats a cell.
    """

    bare_rounds: int = 15
    forests: int = 3
    rounds: int = 10
    tolerance: float = 2e-5


FULL = Schedule()


class Rows:
    """A table's rows with what every fit to them needs."""

    def __init__(self, table: Table) -> None:
        self.codes, self.bare = np.array(table.codes), layout_of(table.state_counts)
        self.weights = np.ones(len(table)) if table.weights is None else np.array(table.weights)
        self._bare_patterns = Patterns(self.bare, self.codes)
        self.counts = self.count(self.bare, np.ones((len(table), 1)))[:, 0]
        # One row's worth, spread evenly, leaves a state that never occurs possible.
        shares = self.bare.normalised(self.counts + np.repeat(1 / self.bare.sizes, self.bare.sizes))
        self.prior = shares * np.repeat(PSEUDOCOUNT * self.bare.sizes, self.bare.sizes)

    @cached_property
    def sparse(self) -> SparseRows:
        return sparse_rows(self.codes, self.bare.sizes)

    def patterns(self, layout: Layout) -> Patterns:
        return self._bare_patterns if layout is self.bare else Patterns(layout, self.codes)

    def count(self, layout: Layout, members: Floats) -> Floats:
        return _counts(self.patterns(layout), members, self.weights)

    def forest(self, members: Floats, rules: Rules = NO_RULES) -> Forest:
        """Return the maximum forest of the groups' summed S, less ln n."""
        weights = members * self.weights[:, None]
        weights[members < _LEAST_MEMBER] = 0
        return best_forest(
            pair_scores(self.sparse, weights, self.prior) - np.log(len(self.bare.sizes)), rules
        )

    def mixture(self, forest: Forest, members: Floats, pooled: Collection[int] = ()) -> Mixture:
        """Return the model of these (rows, groups) memberships. In each group, marginals are the shares.

        The ``pooled`` edges, by their index in the forest, have the same odds ratios in all groups.
        """
        layout = layout_of(self.bare.sizes, forest)
        counts, sizes = self.count(layout, members).T, self.weights @ members + _NO_ROWS
        blocks = [layout.table(counts, j) for j in range(forest.n)]
        singles = np.concatenate([block.sum(axis=1) for block in blocks], axis=1)
        shares = layout.normalised(singles + self.prior)
        tables = np.empty(counts.shape)
        for j, (block, above) in enumerate(zip(blocks, layout.parent.tolist(), strict=True)):
            table = layout.table(tables, j)
            table[:, 0] = own = shares[:, layout.states(j)]
            if above >= 0:
                smoothed = block[:, 1:] + PSEUDOCOUNT * own.shape[1] * own[:, None]
                if forest.parent_edge[j] in pooled:
                    smoothed = np.broadcast_to(_pooled_odds(block[:, 1:]), smoothed.shape)
                joint = matched_joint(smoothed, shares[:, layout.states(above)], own, 0.0)
                table[:, 1:] = joint / joint.sum(axis=2, keepdims=True)
        answering = (layout.totals(singles) + _NO_ROWS) / sizes[:, None]
        return Mixture(layout, sizes / sizes.sum(), tables, answering)


def _pooled_odds(counts: Floats) -> Floats:
    """Return a pair's (groups, m_i, m_j) counts in all, over what the groups alone would lead to expect."""
    first, second = counts.sum(axis=2), counts.sum(axis=1)
    expected = first.T @ (second / (second.sum(axis=1, keepdims=True) + _NO_ROWS))
    return np.asarray((counts.sum(axis=0) + 1) / (expected + 1))


def fit_mixture(
    table: Table,
    groups: int,
    seed: int = 0,
    *,
    start: Mixture | None = None,
    rules: Rules = NO_RULES,
    schedule: Schedule = FULL,
) -> Mixture:
    """Return a mixture of so many groups, the largest first.

    It goes on from ``start`` if there is one, whose largest groups are split until there are enough.
    """
    for_each_row = 40 * (groups + 4) + 12 * len(table.names)
    check_memory(len(table) * for_each_row, f"Fitting {groups} groups to {len(table):,} rows")
    stage, random = f"Fitting {groups} groups", seeded(seed)
    with as_one_step(stage):
        rows = Rows(table)
        members = np.ones((len(table), 1)) if start is None else start.members(rows.codes)
        members = _split(members, groups, random)
        if start is None:
            play_rounds(rows, rows.bare, members, schedule.bare_rounds)
        elif groups > len(start.shares):
            play_rounds(rows, start.layout, members, schedule.rounds)
    forest = None
    for turn in range(schedule.forests):
        with as_one_step(stage, turn / schedule.forests):
            last, forest = forest, rows.forest(members, rules)
            play_rounds(
                rows, layout_of(rows.bare.sizes, forest), members, schedule.rounds, schedule.tolerance
            )
        if groups == 1 or (last is not None and np.array_equal(last.edges, forest.edges)):
            break
    assert forest is not None
    with as_one_step(stage, 1.0):
        return rows.mixture(forest, members[:, np.argsort(-rows.weights @ members, kind="stable")])


def _split(members: Floats, groups: int, random: np.random.Generator) -> Floats:
    """Deal the rows of the largest group into two at random, until there are enough groups."""
    kept = members.shape[1]
    members = np.pad(members, [(0, 0), (0, groups - kept)])
    for new in range(kept, groups):
        largest = members.sum(axis=0).argmax()
        members[:, new] = members[:, largest] * (random.random(len(members)) < 0.5)
        members[:, largest] -= members[:, new]
    return members


def play_rounds(rows: Rows, layout: Layout, members: Floats, rounds: int, tolerance: float = 0.0) -> None:
    """Play rounds of EM on the memberships. As in the game, a cell with a blank parent is charged θ_j.

    Single precision does for a row's odds, and twice as many of them are added at once.
    """
    if (groups := members.shape[1]) == 1:
        return
    patterns, odds, last = rows.patterns(layout), lines(len(members), groups, np.float32), -np.inf
    odds[:, :groups] = members
    parts, is_spare = patterns.parts(groups), np.arange(odds.shape[1]) >= groups

    def expect(logs: Floats, log_sizes: Floats, part: slice) -> tuple[float, Floats, Reals]:
        own, weights = odds[part], rows.weights[part]
        own[:], weighted, sizes = log_sizes, lines(len(own), groups, own.dtype), np.zeros(len(log_sizes))
        patterns.add_up(logs, own, part)
        likelihood = _below_the_best(own, weights)
        likelihood += _share_out(np.exp(own, out=own), weights, weighted, sizes)
        return likelihood, sizes, patterns.counts(weighted, part)

    sizes, tables = rows.weights @ odds, _counts(patterns, odds, rows.weights.astype(np.float32))
    with shared_map(len(parts)) as each:
        for _ in range(rounds):
            _estimate(layout, rows.prior, tables, np.empty(len(sizes)))
            log_sizes = np.where(is_spare, -np.inf, np.log(sizes + _NO_ROWS))
            found = each(partial(expect, np.log(tables), log_sizes), parts)
            total, sizes, tables = 0.0, np.zeros_like(sizes), np.zeros_like(tables)
            for likelihood, own_sizes, counts in found:
                report("Fitting groups")
                total, sizes, tables = total + likelihood, sizes + own_sizes, tables + counts
            if tolerance and total - last < tolerance * rows.counts.sum():
                break
            last = total
    np.divide(odds[:, :groups], odds.sum(axis=1, keepdims=True, dtype=np.float64), out=members)


def _counts(patterns: Patterns, members: Reals, weights: Reals) -> Floats:
    total = patterns.counts(members[:0], slice(0)).astype(np.float64)
    for part in patterns.parts(members.shape[1]):
        report("Fitting groups")
        total += patterns.counts(members[part] * weights[part, None], part)
    return total


@lean_kernel
def _below_the_best(logs: Reals, weights: Floats) -> float:
    """Take each row's largest ln P(row, group) from them all, and return the weighted sum of those."""
    total = 0.0
    for t in range(len(logs)):
        top = -np.inf
        for g in range(logs.shape[1]):
            top = max(top, logs[t, g])
        for g in range(logs.shape[1]):
            logs[t, g] = max(logs[t, g] - top, -_HOPELESS)
        total += weights[t] * top
    return total


@lean_kernel
def _share_out(odds: Reals, weights: Floats, weighted: Reals, sizes: Floats) -> float:
    """Share each row's weight by its odds, sum that, and return the rest of the rows' log-likelihood."""
    likelihood = 0.0
    for t in range(len(odds)):
        total = 0.0
        for g in range(len(sizes)):
            total += odds[t, g]
        share = weights[t] / total
        for g in range(len(sizes)):
            weighted[t, g] = odds[t, g] * share
            sizes[g] += weighted[t, g]
        likelihood += weights[t] * math.log(total)
    return likelihood


@lean_kernel
def _estimate(layout: Layout, prior: Floats, tables: Floats, totals: Floats) -> None:
    """Turn counts into θ. Pseudocounts are the ``prior`` for θ_j, and shaped like that θ_j for θ_j|i."""
    for j in range(len(layout.sizes)):
        size, low, high = layout.sizes[j], layout.start[j], layout.start[j + 1]
        for entry in range(low + size, high):
            for g in range(len(totals)):
                tables[low + (entry - low) % size, g] += tables[entry, g]
        for line in range(low, high, size):
            for g in range(len(totals)):
                totals[g] = 0.0
            for v in range(size):
                for g in range(len(totals)):
                    more = (
                        PSEUDOCOUNT * size * tables[low + v, g] if line > low else prior[layout.first[j] + v]
                    )
                    tables[line + v, g] += more
                    totals[g] += tables[line + v, g]
            for v in range(size):
                for g in range(len(totals)):
                    tables[line + v, g] /= totals[g]
