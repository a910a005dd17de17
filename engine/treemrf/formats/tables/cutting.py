"""Cutting the records out of a grid, once it is known which rows are none."""

from dataclasses import replace

import numpy as np

from treemrf.columns.choices import FoundRows
from treemrf.columns.raw import Column, RawTable
from treemrf.columns.values import is_amount
from treemrf.core.arrays import Ints
from treemrf.core.errors import InputError
from treemrf.core.wording import counted
from treemrf.formats.tables.grid import Grid
from treemrf.formats.tables.headings import column_names

CROSSTAB = (
    "This looks like a cross-tabulation. Its rows are summary figures, not people or cases, "
    "so links between its columns say nothing about anyone's answers."
)


def cut_records(grid: Grid, found: FoundRows) -> RawTable:
    """Return the other filled rows as named columns. A cell that is merged downwards fills its rows."""
    is_header = np.isin(grid.lines, found.headers)
    is_record = (grid.filled() > 0) & ~is_header & ~np.isin(grid.lines, found.skipped)
    rows = np.flatnonzero(is_record | np.isin(grid.lines, found.empty))
    if not is_record.any():
        raise InputError(f"{grid.name} holds no records but those that were skipped.")
    headers = [[""] * found.shifted + grid.row(row) for row in np.flatnonzero(is_header).tolist()]
    raw = _named(grid, rows, headers, found.notes)
    is_crosstab = len(headers) > 1 and _is_crosstab(raw, headers[0][found.shifted :])
    if spans := [span for span in grid.merged if rows[0] <= span[1] <= rows[-1]]:
        note = f"Filled {counted(len(spans), 'merged cell')} downwards."
        raw = _named(_filled_down(grid, spans), rows, headers, (*found.notes, note))
    return replace(raw, notes=(CROSSTAB, *raw.notes)) if is_crosstab else raw


def _filled_down(grid: Grid, spans: list[tuple[int, int, int]]) -> Grid:
    columns = list(grid.columns)
    for index in {index for index, _, _ in spans}:
        columns[index] = replace(columns[index], codes=columns[index].codes.copy())
    for index, first, last in spans:
        columns[index].codes[first : last + 1] = columns[index].codes[first]
    return replace(grid, columns=tuple(columns))


def _named(grid: Grid, rows: Ints, headers: list[list[str]], notes: tuple[str, ...]) -> RawTable:
    chosen = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] == len(rows) - 1 else rows
    columns = [replace(column, codes=column.codes[chosen]) for column in grid.columns]
    kept = [i for i, column in enumerate(columns) if column.codes.any() or any(row[i] for row in headers)]
    margin = kept[0] if grid.widths is None or headers else 0
    if not headers:  # only their position tells the columns apart
        kept = list(range(margin, kept[-1] + 1))
    headings = [[row[i] for i in kept] for row in headers]
    if headings:
        headings[0][0] = headings[0][0].removeprefix("# ")
    names = column_names(headings, [i - margin for i in kept])
    named = tuple(replace(columns[i], name=name) for i, name in zip(kept, names, strict=True))
    return RawTable(grid.name, named, bool(headers), notes, grid.lines[chosen])


def _is_crosstab(raw: RawTable, top: list[str]) -> bool:
    """Return whether headings span columns and labels span rows, around nothing but figures."""

    def figures(column: Column) -> bool:
        texts = list(filter(None, column.texts(slice(200))))
        return sum(map(is_amount, texts)) >= 0.8 * len(texts)

    labels = raw.columns[0]
    spans_rows = 2 * np.count_nonzero(labels.codes) < raw.rows and not figures(labels)
    return bool(spans_rows and "" in top and len(raw.columns) > 3 and all(map(figures, raw.columns[2:])))
