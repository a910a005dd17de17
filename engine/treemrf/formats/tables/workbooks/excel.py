"""Excel's xlsx and xlsb, through calamine."""

import io
from dataclasses import replace
from itertools import islice

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from treemrf.core.errors import InputError
from treemrf.core.limits import MAX_COLUMNS, check_limit
from treemrf.core.progress import report
from treemrf.formats.tables.grid import Grid, GridBuilder
from treemrf.formats.tables.workbooks.filled import text_of
from treemrf.formats.tables.workbooks.squeeze import squeezed
from treemrf.formats.text.rows import Batch

_CELLS_AT_ONCE = 50_000


def excel_sheets(data: bytes) -> dict[str, bool]:
    """Return the name of each worksheet, and whether it is hidden."""
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    return {sheet.name: sheet.visible != SheetVisibleEnum.Visible for sheet in sheets}


def read_excel(name: str, data: bytes, sheet: str, place: str) -> Grid:
    data, numbers = squeezed(data, sheet)
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        cells = book.get_sheet_by_name(sheet, load_merged_cells=True)
    if cells.start is None or cells.end is None:
        raise InputError(f"{place} is empty.")
    check_limit(cells.width, MAX_COLUMNS, "columns")
    grid, rows, line = GridBuilder(place), cells.iter_rows(), 1
    while batch := list(islice(rows, _CELLS_AT_ONCE // cells.width)):
        report(f"Reading {name}", (line - 1) / (cells.end[0] + 1))
        texts = [list(map(text_of, row[-cells.width :])) for row in batch]
        grid.add_rows(Batch(range(line, line + len(batch)), texts))
        line += len(batch)
    found, above = grid.finish(), cells.end[0] + 2 - line
    lines = found.lines + above
    downwards = tuple(
        (left - cells.start[1], top - above, bottom - above)
        for (top, left), (bottom, _) in cells.merged_cell_ranges
        if bottom > top >= above and cells.start[1] <= left <= cells.end[1]
    )
    lines = lines if numbers is None else numbers.take(lines - 1, mode="clip")
    return replace(found, lines=lines, widths=None, merged=downwards)
