"""OpenDocument spreadsheets, a row at a time.

They say how often a row or a cell repeats, and the workbook library would spell out every empty one.
"""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from xml.etree.ElementTree import Element, iterparse

from treemrf.core.limits import MAX_COLUMNS, check_limit
from treemrf.core.progress import report
from treemrf.formats.tables.grid import Grid
from treemrf.formats.tables.workbooks.filled import FilledCells

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_SHEET, _ROW, _CELL, _PARAGRAPH = f"{_TABLE}table", f"{_TABLE}table-row", f"{_TABLE}table-cell", f"{_TEXT}p"
_REPEATED, _SPANNED = f"{_TABLE}number-columns-repeated", f"{_TABLE}number-rows-spanned"
_TYPE, _NUMBER = f"{_OFFICE}value-type", f"{_OFFICE}value"
_BLANKS = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_DURATION = re.compile(r"PT(\d++)H(\d++)M([\d.]++)S")
_MOST_SPACES = 1000  # in a row


def is_ods(archive: zipfile.ZipFile) -> bool:
    return "content.xml" in archive.namelist()


def ods_sheets(name: str, archive: zipfile.ZipFile) -> dict[str, bool]:
    """Return the name of each sheet, and whether it is hidden."""
    if "mimetype" in archive.namelist() and b"spreadsheet" not in archive.read("mimetype"):
        return {}  # A text has tables too.
    sheets, hiding = {}, set()
    for element in _elements(name, archive):
        if element.tag == _SHEET and (title := element.get(f"{_TABLE}name")):
            sheets[title] = element.get(f"{_TABLE}style-name") in hiding
        elif element.tag != _ROW and element.find(f"*[@{_TABLE}display='false']") is not None:
            hiding.add(element.get(f"{_STYLE}name", ""))
    return sheets


def read_ods(name: str, archive: zipfile.ZipFile, sheet: str, place: str) -> Grid:
    cells, row = FilledCells(place), 0
    for element in _elements(name, archive, sheet):
        if element.tag != _ROW:
            continue
        values, column = list[tuple[int, object]](), 0
        for cell in element:
            times = _count(cell.get(_REPEATED))
            if cell.tag == _CELL and (value := _value(cell)) != "":  # Other cells lie under a merged one.
                check_limit(len(values) + times, MAX_COLUMNS, "columns")
                values += [(column + step, value) for step in range(times)]
                if (height := _count(cell.get(_SPANNED))) > 1:
                    cells.merged.append((column, row, row + height - 1))
            column += times
        cells.add(row, values, times := _count(element.get(f"{_TABLE}number-rows-repeated")))
        row += times
    return cells.grid()


def _elements(name: str, archive: zipfile.ZipFile, sheet: str | None = None) -> Iterator[Element]:
    """Yield each row, sheet and style as it ends, then forget it. With ``sheet``, yield only its rows."""
    size, inside = archive.getinfo("content.xml").file_size, not sheet
    wanted = _ROW, _SHEET, f"{_STYLE}style"
    with archive.open("content.xml") as content:
        for count, (event, element) in enumerate(iterparse(content, ("start", "end") if sheet else ("end",))):
            if count % 2**12 == 0:
                report(f"Reading {name}", content.tell() / size)
            if element.tag not in wanted:
                continue
            if sheet and element.tag == _SHEET and element.get(f"{_TABLE}name") == sheet:
                if inside:
                    return
                inside = True
            elif event == "end":
                if inside:
                    yield element
                element.clear()


def _count(text: str | None) -> int:
    return 1 if text is None else max(1, min(int(text), 2**31))


def _value(cell: Element) -> object:
    """Return what a cell holds. Its paragraphs show that rounded and in the writer's language."""
    if (number := cell.get(_NUMBER)) is not None:
        return float(number)
    kind = cell.get(_TYPE)
    if stated := kind and cell.get(f"{_OFFICE}{kind}-value"):
        if kind == "boolean":
            return stated.lower() == "true"
        if kind == "date":
            with suppress(ValueError):
                return (datetime if "T" in stated else date).fromisoformat(stated)
        if kind == "time" and (parts := _DURATION.fullmatch(stated)):
            span = timedelta(hours=int(parts[1]), minutes=int(parts[2]), seconds=float(parts[3]))
            return span if span.days else (datetime.min + span).time()
        return stated
    return "\n".join(_text(child) for child in cell if child.tag == _PARAGRAPH)


def _text(element: Element) -> str:
    if blank := _BLANKS.get(element.tag):
        return blank * min(_count(element.get(f"{_TEXT}c")), _MOST_SPACES)
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
