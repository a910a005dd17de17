"""Excel's format until 2003, through xlrd, which holds a row only up to its last cell."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import time, timedelta
from typing import Any

from treemrf.core.errors import InputError
from treemrf.core.progress import report
from treemrf.formats.tables.grid import Grid
from treemrf.formats.tables.workbooks.filled import FilledCells

XLS_MAGIC = b"\xd0\xcf\x11\xe0"
PROTECTED = "is protected by a password. Save a copy without one."

_ENCRYPTED_XLSX = "EncryptedPackage".encode("utf-16-le")  # which has the same container
_DATE, _BOOLEAN, _ERROR = 3, 4, 5  # xlrd's types of cell


def xls_sheets(name: str, data: bytes) -> dict[str, bool]:
    """Return the name of each sheet, and whether it is hidden."""
    with _opened(name, data) as book:
        return dict(zip(book.sheet_names(), map(bool, book._sheet_visibility), strict=True))


def read_xls(name: str, data: bytes, sheet: str, place: str) -> Grid:
    with _opened(name, data) as book:
        found = book.sheet_by_name(sheet)
        formats = [book.format_map.get(style.format_key) for style in book.xf_list]
    patterns = [(format and format.format_str) or "" for format in formats]
    spans = {style for style, pattern in enumerate(patterns) if pattern.lower().startswith("[h")}
    cells = FilledCells(place)
    for row in range(found.nrows):
        if row % 2**8 == 0:
            report(f"Reading {name}", row / found.nrows)
        values = found.row_values(row)
        for column, kind in enumerate(found.row_types(row)):
            if kind == _DATE:
                is_span = found.cell_xf_index(row, column) in spans
                values[column] = _moment(values[column], book.datemode, is_span)
            elif kind in (_BOOLEAN, _ERROR):
                values[column] = bool(values[column]) if kind == _BOOLEAN else ""
        cells.add(row, enumerate(values))
    cells.merged += [(left, top, below - 1) for top, below, left, _ in found.merged_cells]
    return cells.grid()


def _moment(days: float, epoch: int, is_span: bool) -> object:
    from xlrd import xldate_as_datetime

    try:
        if is_span:
            return timedelta(seconds=round(days * 86400, 3))
        moment = xldate_as_datetime(days, epoch)
    except (OverflowError, ValueError):
        return days
    if days < 1:
        return moment.time()
    return moment.date() if moment.time() == time() else moment


@contextmanager
def _opened(name: str, data: bytes) -> Iterator[Any]:
    import xlrd  # few files need it

    try:
        yield xlrd.open_workbook(
            file_contents=data,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
        )
    except Exception as error:  # Damage trips xlrd at any point, with any error.
        if "encrypted" in str(error) or _ENCRYPTED_XLSX in data:
            raise InputError(f"{name} {PROTECTED}") from None
        raise InputError(f"{name} is not a workbook, or is damaged ({str(error)[:200]}).") from None
