"""Choosing and cutting the columns that tell about a target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from treemrf.columns.table import Table
from treemrf.core.arrays import Bools, Floats, Ints
from treemrf.findings.cells import weights_of
from treemrf.findings.predicting.cuts import telling_cuts
from treemrf.findings.predicting.votes import Votes
from treemrf.learning.mixture.em import PSEUDOCOUNT
from treemrf.learning.mixture.pair_counts import sparse_rows
from treemrf.learning.mixture.scores import pair_scores
from treemrf.model.propagation import MISSING

Numbers = Mapping[int, Floats]
"""The values behind some columns' bins."""


@dataclass(frozen=True, eq=False)
class Classifier:
    """``votes`` is None if no column tells about the target.

    It covers the table's ``columns``. Numeric ones have new ``cuts``, and ``lookups`` renumber all states.
    ``telling`` marks the table's columns that plainly tell about the target; the others only stand by them.
    """

    shares: Floats
    columns: Ints
    telling: Bools
    cuts: Numbers
    lookups: Sequence[Ints]
    votes: Votes | None

    def coded(self, table: Table, numbers: Numbers) -> Ints:
        """Return the rows as the votes take them. A state that they have never seen is a blank."""
        return _renumbered(_cut(table, numbers, self.cuts), self.lookups)[:, self.columns]

    def evidence(self, coded: Ints) -> Floats:
        """Return what each row adds to ln P(answer), as (rows, answers)."""
        if self.votes is None:
            return np.zeros((len(coded), len(self.shares)))
        return self.votes.evidence(coded)


def fit_classifier(table: Table, numbers: Numbers, target: int) -> Classifier:
    """Every row must have the target. The columns that have ``numbers`` are cut anew."""
    classes, weights, answers = table.codes[:, target], weights_of(table), len(table.states[target])
    members = np.equal.outer(classes, np.arange(answers)).astype(np.float64)
    cuts = {j: telling_cuts(values, classes, weights) for j, values in numbers.items() if j != target}
    codes, lookups = _cut(table, numbers, cuts), []
    for j, cells in enumerate(codes.T):
        states = table.state_counts[j] + (len(cuts[j]) + 1 if j in cuts else 0)
        seen = np.bincount(cells + 1, minlength=states + 1)[1:] > 0
        lookups.append(np.append(np.where(seen, seen.cumsum() - 1, MISSING), MISSING))
    codes, sizes = _renumbered(codes, lookups), np.array([max(own.max() + 1, 1) for own in lookups])

    telling, partners = _telling_columns(Table(codes, states=sizes.tolist()), members, weights, target)
    columns, votes = np.flatnonzero((telling | partners) & (sizes > 1)), None
    counts = weights @ members + 1 / answers
    shares = counts / counts.sum()
    if len(columns):
        kept = Table(codes[:, columns], states=sizes[columns].tolist()).weighted(table.weights)
        votes = Votes(kept, members, shares)
    return Classifier(shares, columns, telling, cuts, lookups, votes)


def _telling_columns(table: Table, members: Floats, weights: Floats, target: int) -> tuple[Bools, Bools]:
    """Mark the columns that tell about the target alone or clearly beside one other, and those others."""
    rows, prior = sparse_rows(table.codes, table.state_counts), np.full(table.state_counts.sum(), PSEUDOCOUNT)
    pooled, within = (
        pair_scores(rows, each * weights[:, None], prior) for each in (np.ones((1, 1)), members)
    )
    beside = pooled[target] + within - np.maximum(pooled, 0) > 2 * np.log(len(pooled))
    np.fill_diagonal(beside, False)
    beside[target] = beside[:, target] = False
    return (pooled[target] > 0) | beside.any(axis=0), np.asarray(beside.any(axis=1))


def _cut(table: Table, numbers: Numbers, cuts: Numbers) -> Ints:
    """The new bins come after a column's old states, so that words among its numbers keep theirs."""
    codes = table.codes.copy()
    for j, own in cuts.items():
        known = ~np.isnan(numbers[j])
        codes[known, j] = table.state_counts[j] + np.searchsorted(own, numbers[j][known])
    return codes


def _renumbered(codes: Ints, lookups: Sequence[Ints]) -> Ints:
    for j, lookup in enumerate(lookups):
        codes[:, j] = lookup[codes[:, j]]
    return codes
