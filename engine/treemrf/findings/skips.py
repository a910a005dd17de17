"""Questions that did not apply: those that next to nobody answers who has given a certain other answer."""

import math
from typing import NamedTuple

import numpy as np

from treemrf.columns.table import Table
from treemrf.core.arrays import Bools, Floats, Ints, offsets_of
from treemrf.core.progress import report
from treemrf.model.propagation import MISSING

_STRAYS = 0.05  # who answer all the same, as a share of how often the other rows do
_CHANCE = 1e-4  # that blanks at random give a table any gate
_REACH = 60


class _Gates(NamedTuple):
    """The ``slots`` that skip a column, in their ``columns``. It is not answered without the ``needed``."""

    columns: Ints
    slots: Ints
    needed: Ints


class _Branch(NamedTuple):
    """The ``follow_ups`` that the same answers of a column skip, and how often each answer's rows do so."""

    evidence: float
    follow_ups: list[int]
    blank_shares: Floats


class Skips:
    """A **gate** is an answer whose rows leave another column blank nearly always, and far beyond chance.

    A question that did not apply passes that on to those that its own answers skip.

    So that the work is linear, a column's gates are sought in the columns near it, and in those that have
    been gates most often before it. ``codes`` below are (rows, columns).
    """

    def __init__(self, table: Table) -> None:
        codes, n = table.codes, len(table.names)
        self._first = offsets_of(table.state_counts + 1)  # A column's slots are its blank and its states.
        self._gates: dict[int, _Gates] = {}
        branches: dict[tuple[int, bytes], _Branch] = {}
        everyone = np.concatenate(
            [np.bincount(codes[:, j] + 1, minlength=size + 1) for j, size in enumerate(table.state_counts)]
        )
        column_of, uses = np.repeat(np.arange(n), table.state_counts + 1), np.zeros(n)
        blank_columns = np.flatnonzero(everyone[self._first[:-1]])
        for j in blank_columns.tolist():
            report("Finding the questions that did not apply", j / n)
            known = np.argpartition(-uses, min(_REACH, n - 1))[:_REACH]
            near = np.union1d(known[uses[known] > 0], np.arange(max(j - _REACH, 0), min(j + _REACH + 1, n)))
            rows = np.flatnonzero(codes[:, j] == MISSING)
            blanks = np.zeros(len(everyone))
            for start in range(0, len(rows), 2**14):
                slots = self._slots(codes, rows[start : start + 2**14], near)
                blanks += np.bincount(slots.ravel(), minlength=len(everyone))
            tried = np.flatnonzero(blanks)
            evidence = _evidence(blanks[tried], everyone[tried], len(rows), len(codes))
            is_answer = tried != self._first[column_of[tried]]
            clear = is_answer & (evidence > math.log(len(tried) * len(blank_columns) / _CHANCE))
            if not clear.any():
                continue
            columns = np.unique(column_of[tried[clear]])
            needed = np.intersect1d(columns, column_of[tried[~is_answer & (evidence > 0)]])
            self._gates[j] = _Gates(columns, tried[clear], needed)
            uses[columns] += 1
            for i in columns.tolist():
                own, states = clear & (column_of[tried] == i), slice(self._first[i] + 1, self._first[i + 1])
                branch = _Branch(evidence[own].sum(), [], (blanks[states] + 0.5) / (everyone[states] + 1))
                branches.setdefault((i, tried[own].tobytes()), branch).follow_ups.append(j)
        by_evidence = sorted(branches.items(), key=lambda item: item[1].evidence)
        self._clearest = {i: branch for (i, _), branch in by_evidence}

    def not_asked(self, codes: Ints, answers: Ints | None = None) -> Bools:
        """Return the blanks that a gate accounts for: one among the rows' own cells, or their ``answers``."""
        found = np.zeros(codes.shape, bool)
        for j, gates in [*self._gates.items(), *reversed(self._gates.items())]:  # A chain may run either way.
            rows = np.flatnonzero((codes[:, j] == MISSING) & ~found[:, j])
            slots = self._slots(codes if answers is None else answers, rows, gates.columns)
            found[rows, j] = np.isin(slots, gates.slots).any(axis=1) | found[np.ix_(rows, gates.needed)].any(
                axis=1
            )
        return found

    def weigh(self, codes: Ints, beliefs: Floats) -> Floats:
        """Let (rows, all states) take in whether follow-ups were answered, which the model ignores.

        A row that leaves both blank may just have stopped, and so tells nothing.
        """
        for i, branch in self._clearest.items():
            went_on = (codes[:, branch.follow_ups] != MISSING).any(axis=1)
            own = beliefs[:, self._first[i] - i : self._first[i + 1] - i - 1]
            own[went_on] *= 1 - branch.blank_shares
            own[~went_on & (codes[:, i] != MISSING)] *= branch.blank_shares
            own /= own.sum(axis=1, keepdims=True)
        return beliefs

    def _slots(self, codes: Ints, rows: Ints, columns: Ints) -> Ints:
        return np.asarray(codes[np.ix_(rows, columns)] + (self._first[columns] + 1))


def _evidence(blanks: Floats, rows: Ints, all_blanks: int, all_rows: int) -> Floats:
    """Return the nats by which each answer's blanks beat chance, or 0 if too many of its rows answer."""
    answered, others = rows - blanks, all_rows - rows
    others_answered = all_rows - all_blanks - answered
    cells = np.array([blanks, answered, all_blanks - blanks, others_answered])
    margins = np.array([rows, others])
    totals = np.array([all_blanks, all_rows - all_blanks])
    nats = _n_log_n(cells) - _n_log_n(margins) - _n_log_n(totals) + all_rows * math.log(all_rows)
    return np.where(answered * others <= _STRAYS * others_answered * rows, nats, 0.0)


def _n_log_n(counts: Floats | Ints) -> Floats:
    return np.asarray((counts * np.log(np.maximum(counts, 1))).sum(axis=0))
