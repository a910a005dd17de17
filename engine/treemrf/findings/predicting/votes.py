"""What each column's cell says about a target, and how much that counts beside the others.

A column has two votes: ln P(cell | answer), and ln P(cell | its parent's cell, answer) in the columns'
forest. Columns repeat each other, so the votes are weighed: by a logistic regression, to which each row
comes with the votes that it would have had if it had been left out.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from treemrf.columns.table import Table
from treemrf.core.arguments import seeded
from treemrf.core.arrays import Bools, Floats, Ints, Reals
from treemrf.core.limits import check_memory
from treemrf.core.progress import batches, report
from treemrf.learning.mixture.em import PSEUDOCOUNT, Rows
from treemrf.learning.mixture.layout import Layout
from treemrf.learning.mixture.model import softmax
from treemrf.model.propagation import MISSING

_PRICE, _SQUARE_PRICE = 1.0, 2.0  # in nats, of a weight and of its square
_MOST_STEPS = 50
_ENTRIES_AT_ONCE = 2**20
_VOTES_TO_FIT, _FEWEST_ROWS = 2**21, 1000  # The weights are fitted to a sample of a large table.


class _Counts(NamedTuple):
    """For each entry of the layout and each answer, the rows that have its ``state``, answer its ``column``,
    have its ``pair`` of states and are in its ``line``. Pseudocounts are ``mass`` times everyone's ``share``.
    """

    state: Floats
    column: Floats
    pair: Floats
    line: Floats
    share: Floats
    mass: Floats
    is_paired: Floats

    def votes(self, entries: Ints, left_out: Floats | float = 0.0) -> Floats:
        """Return both votes, as (2, ..., answers)."""
        state, column, pair, line = (np.maximum(each[entries] - left_out, 0) for each in self[:4])
        share, mass, is_paired = (each[entries] for each in self[4:])
        alone = (state + mass * share) / (column + mass)
        beside = np.where(is_paired, (pair + mass * alone) / (line + mass), alone)
        return np.asarray(np.log(np.stack([alone, beside]) / share))


class Votes:
    """Fitted to a table's rows and their (rows, answers) ``members``, of which ``shares`` are the shares."""

    def __init__(self, table: Table, members: Floats, shares: Floats) -> None:
        rows = Rows(table)
        self._everyone = rows.mixture(rows.forest(members), np.ones((len(table), 1)))
        self._layout = layout = self._everyone.layout
        most = max(_VOTES_TO_FIT // (len(layout.sizes) * len(shares)), _FEWEST_ROWS)
        for_each_answer = 160 * int(layout.start[-1]) + 8 * len(layout.sizes) * min(most, len(table))
        check_memory(len(shares) * for_each_answer, f"Predicting {len(shares)} answers")
        counts = _counts(layout, rows.count(layout, members).T, self._everyone.marginals[0])
        plain = counts.votes(np.arange(layout.start[-1]))
        self._ratios = [np.exp(layout.table(plain[0].T, j)[:, 0].T) for j in range(len(layout.sizes))]

        some = np.sort(seeded(0).permutation(len(table))[:most])
        codes, own = rows.codes[some], members[some] * rows.weights[some, None]
        votes = np.empty((2, len(layout.sizes), *own.shape), np.float32)
        for part in self._parts(codes):
            found = counts.votes(self._entries(codes[part]).T, own[part]) * (codes[part].T >= 0)[..., None]
            found[0] += self._guessed(codes[part], np.arange(len(layout.sizes)))
            votes[:, :, part] = found
        self.weights = _weights(votes, layout.parent >= 0, np.log(shares), own)
        self._weighted = (plain * np.repeat(self.weights, np.diff(layout.start), axis=1)[..., None]).sum(
            axis=0
        )

    def evidence(self, codes: Ints) -> Floats:
        """Return the sum of each row's weighted votes, as (rows, answers)."""
        found = np.zeros((len(codes), self._weighted.shape[1]))
        used, alone = np.flatnonzero(self.weights.any(axis=0)), np.flatnonzero(self.weights[0])
        for part in self._parts(codes):
            own = codes[part]
            found[part] = np.einsum(
                "tj,tja->ta", own[:, used] >= 0, self._weighted[self._entries(own)[:, used]]
            )
            blank = alone[(own[:, alone] == MISSING).any(axis=0)]
            found[part] += np.tensordot(self.weights[0, blank], self._guessed(own, blank), 1)
        return found

    def _entries(self, codes: Ints) -> Ints:
        layout = self._layout
        lines = np.where(layout.parent >= 0, codes[:, layout.parent] + 1, 0)
        return np.asarray(layout.start[:-1] + lines * layout.sizes + np.maximum(codes, 0))

    def _guessed(self, codes: Ints, columns: Ints) -> Floats:
        """Return (columns, rows, answers): a blank's first vote, from what its row says that it holds."""
        found = np.zeros((len(columns), len(codes), self._ratios[0].shape[1]))
        rows = np.flatnonzero((codes[:, columns] == MISSING).any(axis=1))
        beliefs = self._everyone.beliefs(codes[rows])
        for own, j in zip(found, columns.tolist(), strict=True):
            blank = codes[rows, j] == MISSING
            own[rows[blank]] = np.log(beliefs[blank, self._layout.states(j)] @ self._ratios[j])
        return found

    def _parts(self, codes: Ints) -> Iterator[slice]:
        return batches(
            len(codes), "Scoring rows", _ENTRIES_AT_ONCE // (codes.shape[1] * len(self._ratios[0].T)) + 1
        )


def _counts(layout: Layout, pairs: Floats, shares: Floats) -> _Counts:
    """``pairs`` is (answers, entries)."""
    found = []
    for j, size in enumerate(layout.sizes.tolist()):
        pair = layout.table(pairs, j).transpose(1, 2, 0)
        state, line = pair.sum(axis=0), pair.sum(axis=1, keepdims=True)
        is_paired = np.arange(len(pair))[:, None, None] > 0
        own = (
            state,
            state.sum(axis=0),
            pair,
            line,
            shares[layout.states(j), None],
            PSEUDOCOUNT * size,
            is_paired,
        )
        found.append([np.broadcast_to(each, pair.shape).reshape(-1, len(pairs)) for each in own])
    return _Counts(*map(np.concatenate, zip(*found, strict=True)))


def _weights(votes: Reals, has_parent: Bools, prior: Floats, truth: Floats) -> Floats:
    """Weigh (2, columns, rows, answers), none below 0. ``truth`` has each row's weight under its answer.

    A weight is the vote's own, plus one that all first or all second votes share. So many weak columns
    pay one price together. A root's second vote repeats its first, and has no weight of its own.
    """
    from scipy.optimize import minimize  # slow to import

    rows, flat = truth.sum(axis=1), votes.reshape(-1, truth.size)
    # A step in a shared weight moves every column, so the search takes shorter ones there.
    units = np.tile(np.append(np.ones(len(has_parent)), len(has_parent) ** -0.5), (2, 1))

    def summed(parts: Floats) -> Floats:
        return parts[:, :-1] + parts[:, -1:]

    def cost(point: Floats) -> tuple[float, Floats]:
        report("Weighing the columns")
        parts = point.reshape(2, -1) * units
        logits = prior + (summed(parts).ravel().astype(np.float32) @ flat).reshape(truth.shape)
        chances, totals = softmax(logits)
        loss = rows @ totals - np.vdot(truth, logits) + np.vdot(parts, _PRICE + _SQUARE_PRICE * parts)
        own = (flat @ (chances * rows[:, None] - truth).ravel().astype(np.float32)).reshape(2, -1)
        slopes = np.column_stack([own, own.sum(axis=1)]) + _PRICE + 2 * _SQUARE_PRICE * parts
        return loss, (slopes * units).ravel()

    is_free = np.ones(units.shape, bool)
    is_free[1, :-1] = has_parent
    bounds = [(0, None if free else 0) for free in is_free.flat]
    options = {"maxfun": _MOST_STEPS, "ftol": 1e-5}
    best = minimize(cost, np.zeros(units.size), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return summed(best.x.reshape(2, -1) * units)
