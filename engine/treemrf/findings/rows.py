"""Findings about single rows: how unusual each is and why, and what its blanks may hold."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from treemrf.columns.table import Table
from treemrf.core.arrays import Floats, Ints
from treemrf.core.progress import as_one_step, batches
from treemrf.findings.cells import answer_names, weights_of
from treemrf.findings.skips import Skips
from treemrf.learning.mixture.model import Mixture
from treemrf.model.names import make_unique
from treemrf.model.propagation import MISSING

_MOST_CELLS = 3
_ENTRIES_AT_ONCE = 2**20


def surprises(table: Table, mixture: Mixture, everyone: Floats) -> Floats:
    """Return by how many nats each row is less probable than is usual for the columns that it answers.

    A column's usual cost is its entropy, scaled so that the mean surprise is 0.
    """
    shares = np.where(everyone > 0, everyone, 1)
    entropy = -mixture.layout.totals(shares * np.log(shares))
    usual = np.concatenate([(table.codes[part] >= 0) @ entropy for part in _parts(table, "Scoring rows")])
    costs, weights = -mixture.log_prob(table.codes), weights_of(table)
    return np.asarray(costs - usual * (weights @ costs) / max(weights @ usual, 1e-300))


def odd_cells(
    table: Table, mixture: Mixture, skips: Skips, everyone: Floats, rows: Ints, surprise: Floats, count: int
) -> pd.DataFrame:
    """Return the odd cells of the first ``count`` of these rows that have any, with the answer expected.

    Given the row's other cells, an odd one is under half as probable as what was expected, and as it is
    among ``everyone``. So an answer that is merely rare is not odd.
    """
    layout, found = mixture.layout, []
    for part in batches(len(rows), "Scoring rows", _ENTRIES_AT_ONCE // len(everyone) + 1):
        codes = table.codes[rows[part]]
        beliefs = skips.weigh(codes, mixture.beliefs(codes, codes >= 0))
        slots = layout.first[:-1] + np.maximum(codes, 0)
        chances, best = (
            np.take_along_axis(beliefs, slots, 1),
            np.maximum.reduceat(beliefs, layout.first[:-1], 1),
        )
        is_odd = (codes >= 0) & (chances < np.minimum(best, everyone[slots]) / 2)
        for at in np.flatnonzero(is_odd.any(axis=1))[:count]:
            row, odd, count = int(rows[part][at]), np.flatnonzero(is_odd[at]), count - 1
            for j in odd[np.argsort(chances[at, odd], kind="stable")[:_MOST_CELLS]]:
                expected, states = beliefs[at, layout.states(j)].argmax(), table.states[j]
                cell = table.names[j], states[codes[at, j]], chances[at, j], states[expected]
                found.append((row, int(table.source_rows[row]) + 1, surprise[row], *cell))
        if not count:
            break
    names = ["row", "record", "surprise", "column", "answer", "probability", "expected"]
    return pd.DataFrame(found, columns=names)


def filled(table: Table, mixture: Mixture, skips: Skips) -> tuple[Ints, Floats]:
    """Return the codes with the likeliest answer in each blank, and its probability there; elsewhere NaN.

    A question stays blank if it did not apply, by the row's own answers or by those that are filled in.
    """
    codes, chances = table.codes.copy(), np.full(table.codes.shape, np.nan)
    for part in _parts(table, "Filling blanks"):
        rows = part.start + np.flatnonzero((codes[part] == MISSING).any(axis=1))
        given = codes[rows]
        blank = (given == MISSING) & ~skips.not_asked(given)
        with as_one_step("Filling blanks", part.start / len(table)):
            beliefs = skips.weigh(given, mixture.beliefs(given))
        for j in np.flatnonzero(blank.any(axis=0)).tolist():
            own, where = beliefs[blank[:, j], mixture.layout.states(j)], rows[blank[:, j]]
            codes[where, j], chances[where, j] = own.argmax(axis=1), own.max(axis=1)
        at, columns = np.nonzero(skips.not_asked(given, codes[rows]))
        codes[rows[at], columns], chances[rows[at], columns] = MISSING, np.nan
    return codes, chances


def blank_cells(table: Table, mixture: Mixture, skips: Skips) -> pd.DataFrame:
    """Return a row for each blank that is `filled`, with its likeliest answer."""
    codes, chances = filled(table, mixture, skips)
    rows, columns = np.nonzero(codes != table.codes)
    answers = np.array(answer_names(table)[1], object)
    return pd.DataFrame(
        {
            "row": rows,
            "record": table.source_rows[rows] + 1,
            "column": pd.Categorical.from_codes(columns, table.names),
            "answer": answers[mixture.layout.first[columns] + codes[rows, columns]],
            "probability": chances[rows, columns],
        }
    )


def answers_of(table: Table, column: int, codes: Ints) -> pd.Categorical:
    """Return the names of a column's states. A blank stays blank."""
    return pd.Categorical.from_codes(codes, table.states[column])


def with_columns(table: Table, added: Mapping[str, Any]) -> pd.DataFrame:
    """Return the records that the table was read from, as text, and then these columns of the table's rows.

    A record that gave no row has nothing added. A table that was made of states is its own source.
    """
    if table.source is None:
        own = {name: answers_of(table, j, table.codes[:, j]) for j, name in enumerate(table.names)}
        more = pd.DataFrame(added)
    else:
        own = {each.name: pd.Categorical.from_codes(each.codes, each.values) for each in table.source.columns}
        records, first = np.unique(table.source_rows, return_index=True)
        more = pd.DataFrame(added).iloc[first].set_axis(records).reindex(range(table.source.rows))
    more.columns = make_unique([*own, *added])[len(own) :]
    return pd.concat([pd.DataFrame(own), more], axis=1)


def _parts(table: Table, stage: str) -> Iterator[slice]:
    return batches(len(table), stage, _ENTRIES_AT_ONCE // int(table.state_counts.sum()) + 1)
