"""`analyse`, and the findings that it returns."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from treemrf.columns.table import Table, as_table
from treemrf.core.arguments import check_type, check_whole
from treemrf.core.arrays import Bools, Floats, Ints
from treemrf.core.limits import MAX_STATES
from treemrf.core.showing import ShownAsHtml
from treemrf.findings.cells import Name, answer_counts, column_index, state_index
from treemrf.findings.groups import as_model, group_sizes, group_traits, with_links
from treemrf.findings.links import CrossTable, Links, Pairs, checked_rules, cross_table
from treemrf.findings.predicting.prediction import Prediction
from treemrf.findings.rows import answers_of, blank_cells, filled, odd_cells, surprises, with_columns
from treemrf.findings.skips import Skips
from treemrf.findings.what_if import matching_rows, what_if
from treemrf.learning.mixture.choice import choose_mixture
from treemrf.learning.mixture.em import Rows
from treemrf.learning.mixture.layout import layout_of
from treemrf.learning.mixture.model import Mixture
from treemrf.model.mrf import TreeMRF
from treemrf.model.network import Network
from treemrf.model.propagation import MISSING
from treemrf.model.tree import Forest

Groups = int | Literal["auto"]

_MOSTLY_ANSWERED = 0.8
_NOTICEABLE = 0.02
_EXPLAINED_ROWS = 100
_TRIED_FOR_EACH = 50  # A row may be surprising by rare answers alone, and have no odd cell.


class Findings(ShownAsHtml):
    """What a table says. Each part is computed when it is first asked for, and then kept.

    The `links` come first and are quick. All else but `prediction` waits for the groups, which `fit` finds.
    Work that is cancelled keeps nothing. A column or an answer is given by its name or its index.
    """

    def __init__(
        self,
        table: Any,
        groups: Groups = "auto",
        target: Name | None = None,
        seed: int = 0,
        *,
        required: Pairs = (),
        forbidden: Pairs = (),
    ) -> None:
        self.table: Table = as_table(table)
        if groups != "auto":
            check_whole(groups, 'number of groups, unless it is "auto",', 1, min(MAX_STATES, len(self.table)))
        check_whole(seed, "seed", 0)
        self.target = None if target is None else self.table.names[column_index(self.table, target)]
        self.seed, self._groups = seed, None if groups == "auto" else int(groups)
        self.rules = checked_rules(self.table, required, forbidden)
        self._predictions: dict[int, Prediction] = {}

    def __repr__(self) -> str:
        return f"<Findings on {len(self.table):,} rows and {len(self.table.names):,} columns>"

    def fit(self) -> "Findings":
        """Find the links and the groups now, and the target's prediction if there is one."""
        _ = self.links, self.group_sizes, self.group_traits
        if self.target is not None:
            self.prediction(self.target)
        return self

    @property
    def links(self) -> pd.DataFrame:
        """``source``, ``target``, ``probability``, ``strength`` in nats and ``rows``, the strongest first."""
        return self._links.frame.copy()

    @property
    def has_links(self) -> bool:
        """Whether the `links` have been found yet."""
        return "_links" in vars(self)

    @property
    def forest(self) -> Forest:
        """The links, on the columns' indices."""
        return self._links.forest

    def rivals(self, source: Name, target: Name) -> pd.DataFrame:
        """Return the pairs that might stand in the place of this link, described as `links` are."""
        return self._links.rivals(column_index(self.table, source), column_index(self.table, target))

    def cross_table(self, down: Name, across: Name) -> CrossTable:
        """Return the answers of any two columns against each other."""
        return cross_table(self.table, column_index(self.table, down), column_index(self.table, across))

    @cached_property
    def model(self) -> TreeMRF | Network:
        """The columns, then "Group" if there are several. Its ``notes`` name the `much_skipped` columns."""
        return as_model(self.table, self._mixture, self.much_skipped)

    @cached_property
    def marked_model(self) -> TreeMRF | Network:
        """The `model` with "(if all were asked)" after the name of each much-skipped column."""
        return as_model(self.table, self._mixture, self.much_skipped, marked=True)

    @cached_property
    def much_skipped(self) -> list[str]:
        """The columns that a fifth of the rows skip, or whose blanks move a figure of the model by 0.02."""
        mixture = self._mixture
        moved = np.nan_to_num(abs(mixture.shares @ mixture.marginals - self._everyone)) > _NOTICEABLE
        answered = mixture.shares @ mixture.answering
        skipped = (answered <= _MOSTLY_ANSWERED) | (
            np.logical_or.reduceat(moved, mixture.layout.first[:-1]) & (answered < 0.999)
        )
        return [self.table.names[j] for j in np.flatnonzero(skipped)]

    def log_prob(self, rows: Any) -> Floats:
        """Return ln P(row) for each row, with its blanks summed out."""
        return self._mixture.log_prob(self._coded(rows).codes)

    def what_if(self, fixed: Mapping[Any, Name]) -> pd.DataFrame:
        """Return every other column's answers once these are fixed, among those who answer that column.

        The ``estimate`` draws on the ``model`` and on ``observed``, the share in the ``rows`` that match,
        with its 95% interval from ``low`` to ``high``. The columns that ``moved`` most come first.
        One that these answers skip has no figures, and its ``applies`` is false.
        """
        return what_if(self.table, self._mixture, self._skips, self._everyone, self._states(fixed))

    def matching(self, fixed: Mapping[Any, Name]) -> int:
        """Return the number of rows that have all these answers."""
        return int(matching_rows(self.table, self._states(fixed)).sum())

    def prediction(self, column: Name) -> Prediction:
        """Return a model made for predicting this column, and how well it does."""
        index = column_index(self.table, column)
        if index not in self._predictions:
            self._predictions[index] = Prediction(self.table, index, self._skips, self.seed)
        return self._predictions[index]

    def predict(self, rows: Any, column: Name) -> Floats:
        """Return (rows, answers) from the other cells: by `prediction` for the target, else by the model."""
        index = column_index(self.table, column)
        if self.table.names[index] == self.target:
            return self.prediction(index).probabilities(rows)
        codes = self._coded(rows).codes.copy()
        codes[:, index] = MISSING
        return self._mixture.column_beliefs(codes, index)

    def groups(self, rows: Any = None) -> Floats:
        """Return P(group | row) as (rows, groups), by default for the table's own rows."""
        return self._mixture.members(self._coded(rows).codes)

    @cached_property
    def group_sizes(self) -> pd.DataFrame:
        """Each ``group``, from 1, with the ``rows`` that are likeliest in it and their weighted ``share``."""
        return group_sizes(self.table, self._membership[0], len(self._mixture.shares))

    @cached_property
    def group_traits(self) -> pd.DataFrame:
        """What sets each ``group`` apart: ``column``, ``answer``, ``share``, ``everyone`` and ``rows``."""
        return group_traits(self.table, self._membership[0], self._mixture.layout, self._everyone)

    def unusual(self, count: int = 20) -> pd.DataFrame:
        """Return the odd cells of the most unusual rows that have any: ``probability`` and ``expected``.

        ``row`` is an index into the table, and ``record`` counts the file's records from 1.
        """
        check_whole(count, "number of rows", 1)
        distinct = np.unique(self.table.source_rows, return_index=True)[1]
        rows = distinct[np.argsort(-self._surprises[distinct], kind="stable")[: count * _TRIED_FOR_EACH]]
        rows = rows[self._surprises[rows] > 1e-6]
        return odd_cells(self.table, self._mixture, self._skips, self._everyone, rows, self._surprises, count)

    def not_asked(self, rows: Any = None) -> Bools:
        """Return (rows, columns): the blanks whose question, by the row's other answers, did not apply."""
        return self._skips.not_asked(self._coded(rows).codes)

    def fill(self, rows: Any = None) -> pd.DataFrame:
        """Return the rows' answers, with the likeliest in each blank where the question applied."""
        table = self._coded(rows)
        codes = filled(table, self._mixture, self._skips)[0]
        return pd.DataFrame({name: answers_of(table, j, codes[:, j]) for j, name in enumerate(table.names)})

    def blanks(self, rows: Any = None) -> pd.DataFrame:
        """Return each filled blank's ``row``, ``record``, ``column``, ``answer`` and ``probability``."""
        return blank_cells(self._coded(rows), self._mixture, self._skips)

    def annotated(self) -> pd.DataFrame:
        """Return the table as it was read, with each row's group, surprise, odd cells and filled blanks."""
        table, (group_of, sureness) = self.table, self._membership
        odd = np.full(len(table), "", object)
        for row, cells in self.unusual(_EXPLAINED_ROWS).groupby("row"):
            odd[row] = "; ".join(cells["column"] + ": " + cells["answer"])
        added: dict[str, Any] = {"group": pd.array(group_of + 1), "group probability": sureness}
        added |= {"surprise": self._surprises, "unusual cells": odd}
        codes, chances = filled(table, self._mixture, self._skips)
        for j in np.flatnonzero((table.codes != codes).any(axis=0)).tolist():
            added[f"{table.names[j]} (filled)"] = answers_of(table, j, codes[:, j])
            added[f"{table.names[j]} (probability)"] = chances[:, j]
        return with_columns(table, added)

    @cached_property
    def _links(self) -> Links:
        return Links(self.table, self.rules)

    @cached_property
    def _mixture(self) -> Mixture:
        if self._groups != 1:
            mixture = choose_mixture(self.table, self._groups, self.seed, self.rules)
            if len(mixture.shares) > 1:
                return with_links(self.table, mixture, self._links.ranked)
        return Rows(self.table).mixture(self.forest, np.ones((len(self.table), 1)))

    @cached_property
    def _skips(self) -> Skips:
        return Skips(self.table)

    @cached_property
    def _membership(self) -> tuple[Ints, Floats]:
        members = self.groups()
        return members.argmax(axis=1), members.max(axis=1)

    @cached_property
    def _everyone(self) -> Floats:
        return layout_of(self.table.state_counts).normalised(answer_counts(self.table, self.table.weights))

    @cached_property
    def _surprises(self) -> Floats:
        return surprises(self.table, self._mixture, self._everyone)

    def _coded(self, rows: Any) -> Table:
        return self.table if rows is None else as_table(rows, self.table)

    def _states(self, fixed: Mapping[Any, Name]) -> dict[int, int]:
        check_type(fixed, "fixed answers", Mapping)
        answers = {column_index(self.table, column): answer for column, answer in fixed.items()}
        return {j: state_index(self.table, j, answer) for j, answer in answers.items()}


def analyse(
    table: Any,
    groups: Groups = "auto",
    target: Name | None = None,
    seed: int = 0,
    *,
    required: Pairs = (),
    forbidden: Pairs = (),
) -> Findings:
    """Return the findings of a `Table`, an array or a data frame, on all its rows and their weights.

    ``required`` and ``forbidden`` are pairs of columns that must and must not be linked.

    >>> rows = [[0, 0, 0], [1, 1, 0], [0, 0, 1], [1, 1, 1]] * 25
    >>> findings = analyse(Table(rows, ["rain", "wet", "coin"]))
    >>> findings.links.round(2).values.tolist()
    [['rain', 'wet', 1.0, 0.69, 100]]
    """
    return Findings(table, groups, target, seed, required=required, forbidden=forbidden).fit()
