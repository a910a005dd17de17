"""Rows of state indices, which is what the learners take."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Literal

import numpy as np

from treemrf.columns.choices import TableOptions
from treemrf.columns.decided import ColumnPlan
from treemrf.columns.encoder import Encoded, Encoder
from treemrf.columns.in_memory import (
    as_array,
    as_frame,
    check_shape,
    checked_names,
    checked_weights,
    column_maxima,
    frame_names,
    holds_indices,
    is_frame,
    raw_from_frame,
    state_names,
)
from treemrf.columns.raw import Column, RawTable
from treemrf.core.arrays import Floats, Immutable, Ints, frozen
from treemrf.core.errors import InputError
from treemrf.core.limits import MAX_ROWS, MAX_TOTAL_STATES, check_limit, check_names
from treemrf.model.propagation import MISSING

_SAMPLE_ROWS = 2000


class Table(Immutable):
    """Rows of categories. It never changes.

    ``codes`` is (rows, columns) state indices with `MISSING` where a cell is unobserved; it is kept as a
    read-only, C-ordered int16 array. ``states`` gives the names or the number of the states, for each column
    or for all; by default they are "0", "1" and so on, at least two. With it, cells may be states' names.

    Otherwise a data frame, or an array of texts or fractions, is treated as a file is: ids are set aside,
    numbers go into bins, and ``notes`` and ``plans`` say what became of each column.

    ``weights`` is None, or says how many rows' worth of evidence each row is. A column of counts gives no
    weights, as its rows are repeated. ``source`` holds the records as they were read, if they were, and
    ``source_rows`` leads back to them.

    >>> table = Table([[0, 2], [1, MISSING]], names=["rain", "wind"])
    >>> table.states
    [('0', '1'), ('0', '1', '2')]
    """

    weights: Floats | None = None
    source: RawTable | None = None
    _source_rows: Ints | None = None

    def __init__(
        self,
        codes: Any,
        names: Iterable[object] | None = None,
        states: Sequence[Any] | int | None = None,
        *,
        notes: Iterable[str] = (),
    ) -> None:
        if is_frame(codes) and states is not None:
            frame = as_frame(codes)
            codes, names = frame.to_numpy(), frame_names(frame) if names is None else names
        array = None if is_frame(codes) else as_array(codes)
        if array is None or not holds_indices(array):
            raw = raw_from_frame(codes if array is None else array, names)
            if states is None:
                self._adopt(Encoder(raw).encode(TableOptions()), raw)
            else:
                plans = Table(np.full((1, len(raw.columns)), MISSING), raw.names, states).plans
                self._adopt(Encoder(raw).encode_like(plans, strict=True), raw)
            self.notes += notes
            return
        if array.dtype.kind == "f":
            array = np.fmax(array, MISSING).astype(np.int16)
        checked = checked_names(names, array.shape[1])
        lowest, highest = array.min(), column_maxima(array)
        if states is None and (lowest, highest.max()) == (MISSING, 1) and len(array) > 2 and array.all():
            raise InputError(
                f"The array holds only -1 and 1, but states count from 0, and {MISSING} is a blank. "
                "Pass (array > 0) for two states."
            )
        self._describe(checked, state_names(states, checked, highest), list(notes), names is not None)
        if lowest < MISSING or (highest >= self.state_counts).any():
            row, column = np.argwhere((array < MISSING) | (array >= self.state_counts))[0].tolist()
            raise InputError(
                f"Row {row}: {self.names[column]} has no state {array[row, column]}. "
                f"States count from 0, and {MISSING} is a blank."
            )
        self.codes: Ints = frozen(np.array(array, np.int16, order="C"))

    @classmethod
    def from_encoder(cls, encoder: Encoder, options: TableOptions) -> "Table":
        """Return the table of an encoder's raw table."""
        table = cls.__new__(cls)
        check_shape((encoder.raw.rows, len(encoder.raw.columns)))
        table._adopt(encoder.encode(options), encoder.raw)
        return table

    def recode(
        self,
        encoder: Encoder,
        *,
        strict: bool = False,
        weights: str | Literal[False] | None = None,
        target: str | None = None,
    ) -> "Table":
        """Return other rows in these columns, bins and states. `Encoder.encode_like` has the options."""
        raw, table = encoder.raw, copy(self)
        check_shape((raw.rows, len(raw.columns)))
        known = {*self.names, *(plan.source for plan in self.plans)}
        by_name = raw.has_header and (self.has_header or not known.isdisjoint(raw.names))
        table._adopt(
            encoder.encode_like(
                self.plans, by_position=not by_name, strict=strict, weights=weights, target=target
            ),
            raw,
        )
        table.has_header = self.has_header
        return table

    @cached_property
    def plans(self) -> tuple[ColumnPlan, ...]:
        """What became of each column of the source, those set aside included."""
        return tuple(map(ColumnPlan.of_states, self.names, self.states))

    def _adopt(self, encoded: Encoded, raw: RawTable) -> None:
        kept = [plan for plan in encoded.plans if plan.use != "aside"]
        self._describe(
            [plan.name for plan in kept], [plan.states for plan in kept], encoded.notes, raw.has_header
        )
        self.codes, self.plans, self.source = frozen(encoded.codes), encoded.plans, raw
        rows, weights = encoded.weighing.rows, encoded.weighing.weights
        self._source_rows = None if rows is None else frozen(rows)
        self.weights = None if weights is None else frozen(weights)

    def _describe(
        self, names: list[str], states: list[tuple[str, ...]], notes: list[str], has_header: bool
    ) -> None:
        self.names, self.states, self.notes, self.has_header = names, states, notes, has_header
        self.state_counts: Ints = frozen(np.array(list(map(len, states)), np.int32))
        check_limit(int(self.state_counts.sum()), MAX_TOTAL_STATES, "states in all")
        check_names([*names, *(state for own in states for state in own)])

    def __len__(self) -> int:
        return len(self.codes)

    def __repr__(self) -> str:
        return f"<Table of {len(self):,} rows and {len(self.names):,} columns>"

    @property
    def source_rows(self) -> Ints:
        """For each row, the record of the file or data frame that it came from, counted from 0."""
        return np.arange(len(self)) if self._source_rows is None else self._source_rows

    def weighted(self, weights: Any) -> "Table":
        """Return these rows with these weights, which are taken as they are, or with None for none."""
        table = copy(self)
        table.weights = None if weights is None else frozen(checked_weights(weights, len(self)))
        return table

    def unit_rows(self) -> "Table":
        """Return rows that weigh 1 each, in order: each row as often as its weight says, rounded up or down.

        >>> Table([[0], [1], [2]]).weighted([0.3, 2.0, 0.7]).unit_rows().source_rows.tolist()
        [1, 1, 2]
        """
        if self.weights is None:
            return self
        ends = np.cumsum(self.weights)
        rows = max(round(ends[-1]), 1)
        check_limit(rows, MAX_ROWS, "rows")
        return self.weighted(None).take(np.searchsorted(ends, (np.arange(rows) + 0.5) * ends[-1] / rows))

    def take(self, rows: slice | Ints) -> "Table":
        """Return these rows, with the same columns and states."""
        part = copy(self)
        part.codes = frozen(np.ascontiguousarray(self.codes[rows]))
        part._source_rows = frozen(self.source_rows[rows])
        if self.weights is not None:
            part.weights = frozen(np.ascontiguousarray(self.weights[rows]))
        return part

    def grouped_by(self) -> str | None:
        """Return the column that the rows are most clearly sorted or grouped by, if there is one.

        >>> Table([[row % 2, row // 50] for row in range(100)], ["coin", "town"]).grouped_by()
        'town'
        """
        sample = self.codes[:: len(self) // _SAMPLE_ROWS + 1]
        found = {}
        for name, cells in zip(self.names, sample.T, strict=True):
            answers = cells[cells != MISSING]
            by_chance = len(answers) - (np.bincount(answers) ** 2).sum() / max(len(answers), 1)
            changes = np.count_nonzero(np.diff(answers))
            if by_chance >= 30 and changes < by_chance / 10:
                found[name] = changes / by_chance
        return min(found, key=found.__getitem__, default=None)

    def shuffled(self, seed: int = 0) -> "Table":
        """Return the rows in a random order."""
        return self.take(np.random.default_rng(seed).permutation(len(self)))

    def split(self, share: float, seed: int = 0) -> tuple["Table", "Table"]:
        """Return training and test rows, each in their order here. A random ``share`` are test rows."""
        if not 0 < share < 1:
            raise InputError(f"The test share must lie between 0 and 1, not {share!r}.")
        if len(self) < 2:
            raise InputError("One row cannot be split into training and test rows.")
        count = min(max(round(share * len(self)), 1), len(self) - 1)
        held = np.random.default_rng([seed, 1]).permutation(len(self)) < count
        return self.take(np.flatnonzero(~held)), self.take(np.flatnonzero(held))


def as_table(data: Any, like: Table | None = None, *, strict: bool = False) -> Table:
    """Return a table, an array or a data frame as a table; with ``like``, in its columns and states."""
    if like is None:
        return data if isinstance(data, Table) else Table(data)
    if isinstance(data, Table):
        if (data.names, data.states) == (like.names, like.states):
            return data
        columns = tuple(
            Column(name, ("", *states), data.codes[:, i] + 1)
            for i, (name, states) in enumerate(zip(data.names, data.states, strict=True))
        )
        plain = Table(like.codes[:1], like.names, like.states)
        plain.has_header = like.has_header
        table = plain.recode(Encoder(RawTable("the table", columns, data.has_header)), strict=strict)
        table.weights, table.source, table._source_rows = data.weights, data.source, data._source_rows
        return table
    if not is_frame(data) and holds_indices(data := as_array(data)):
        return Table(data, like.names, like.states)
    return like.recode(Encoder(raw_from_frame(data)), strict=strict)
