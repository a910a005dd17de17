"""An xlsx or xlsb sheet with its long runs of empty rows and columns closed up.

The workbook library holds every cell of the box around the filled ones, and one stray cell makes that huge.
"""

import io
import re
import struct
import zipfile
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator

import numpy as np

from treemrf.core.arrays import Ints
from treemrf.formats.tables.workbooks.filled import check_box, with_gaps
from treemrf.formats.text.markup import walk
from treemrf.formats.text.source import decode

_AT = rb"""r(?<=\sr)\s*+=\s*+["']"""  # starts with a letter, which is quick to look for
_COLUMN = re.compile(_AT + rb"""([A-Za-z]{1,9})\d""")
_ROW = re.compile(_AT + rb"""[A-Za-z]{0,9}+(\d{1,12})""")
_PLACES = re.compile(rb"""\sr(?:ef)?\s*+=\s*+["'][A-Za-z\d:]++""")
_PLACE = re.compile(rb"([A-Za-z]{0,9}+)(\d{1,12})")
_SHEET_PATH = re.compile(r"worksheets.[^/]+\.(?:xml|bin)$", re.IGNORECASE)
_LETTERS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_BYTES_PER_CELL = 32
_SMALL_BOX = 2**20  # cells
# The types of record in xlsb. A row starts with its number, a cell with its column, a box with both spans.
_ROW_RECORD, _SHEET_RECORD, _BOX_RECORDS = 0, 156, (148, 176)
_CELL_RECORDS = frozenset({*range(1, 12), 62})

Squeezed = tuple[bytes, list[int]] | None


def squeezed(data: bytes, sheet: str) -> tuple[bytes, Ints | None]:
    """Return the workbook and, if the sheet was mostly empty, the number that each of its rows had."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if (member := _member(archive, sheet)) is None:  # The library may yet find it, and any might be it.
            if any(_squeezed(archive, name) for name in archive.namelist() if _SHEET_PATH.search(name)):
                raise LookupError("a sheet is not where the workbook says")
            return data, None
        if (found := _squeezed(archive, member)) is None:
            return data, None
        with zipfile.ZipFile(content := io.BytesIO(), "w") as copy:
            copy.writestr(member, found[0])
            for name in set(archive.namelist()) - {member}:
                copy.writestr(name, archive.read(name))
    return content.getvalue(), np.array(found[1])


def _squeezed(archive: zipfile.ZipFile, member: str) -> Squeezed:
    return (_squeezed_xlsb if member.endswith(".bin") else _squeezed_xlsx)(archive.read(member))


def _kept(rows: Iterable[int], columns: Iterable[int], cells: int) -> tuple[list[int], list[int]] | None:
    """Return the rows and columns to keep, counted from 1, or None if their box is small enough as it is."""
    rows, columns = with_gaps({0, *rows})[1:], with_gaps({0, *columns})[1:]
    if rows[-1] * columns[-1] <= _SMALL_BOX + 4 * cells:
        return None
    check_box(len(rows), len(columns), _BYTES_PER_CELL)
    return rows, columns


def _squeezed_xlsx(text: bytes) -> Squeezed:
    used = map(int, set(_ROW.findall(text))), map(_column_number, set(_COLUMN.findall(text)))
    if (kept := _kept(*used, text.count(b" r="))) is None:
        return None
    rows, columns = kept

    def moved(place: re.Match[bytes]) -> bytes:
        column = _letters(bisect_right(columns, _column_number(place[1]))) if place[1] else b""
        return b"%s%d" % (column, bisect_right(rows, int(place[2])))

    return _PLACES.sub(lambda places: _PLACE.sub(moved, places[0]), text), rows


def _squeezed_xlsb(content: bytes) -> Squeezed:
    offsets = of_rows, of_columns = array("q"), array("q")
    for kind, start in _records(content):
        if kind in _CELL_RECORDS:
            of_columns.append(start)
        elif kind == _ROW_RECORD:
            of_rows.append(start)
        elif kind in _BOX_RECORDS:
            of_rows.extend([start, start + 4])
            of_columns.extend([start + 8, start + 12])
    changed = bytearray(content)
    numbers = np.ndarray(max(len(changed) - 3, 0), "<u4", changed, strides=1)  # one at every byte
    used = [numbers[at].astype(np.int64) + 1 for at in offsets]
    if (kept := _kept(np.unique(used[0]).tolist(), np.unique(used[1]).tolist(), len(of_columns))) is None:
        return None
    for at, old, new in zip(offsets, used, kept, strict=True):
        numbers[at] = np.searchsorted(new, old)
    return bytes(changed), kept[0]


def _records(content: bytes) -> Iterator[tuple[int, int]]:
    """Yield each xlsb record's type and where its content starts. Type and size have seven bits a byte."""
    at = 0
    while at < len(content):
        head = []
        for most_bits in (14, 28):
            number, bits = 0, 0
            while True:
                byte, at = content[at], at + 1
                number, bits = number | (byte & 127) << bits, bits + 7
                if byte < 128 or bits == most_bits:
                    break
            head.append(number)
        yield head[0], at
        at += head[1]


def _member(archive: zipfile.ZipFile, sheet: str) -> str | None:
    """Return where an archive keeps a sheet."""
    elements: list[dict[str, str]] = []
    listing = {"xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/_rels/workbook.bin.rels"}
    for name in listing.intersection(archive.namelist()):
        walk(
            decode(name, archive.read(name), "utf-8"),
            lambda _, own, __: elements.append(own),
            lambda *_: None,
        )
    ids = [own[key] for own in elements if own.get("name") == sheet for key in own if key.endswith(":id")]
    if "xl/workbook.bin" in archive.namelist():
        ids += [link for link, name in _xlsb_sheets(archive.read("xl/workbook.bin")) if name == sheet]
    targets = [own.get("Target", "") for own in elements if own.get("Id") in ids]
    paths = (target[1:] if target.startswith("/") else f"xl/{target}" for target in targets)
    return next((path for path in paths if path in archive.namelist()), None)


def _xlsb_sheets(content: bytes) -> Iterator[list[str]]:
    """Yield the link and the name of each sheet: two counted texts after its state and its number."""
    for at in (start + 8 for kind, start in _records(content) if kind == _SHEET_RECORD):
        texts = []
        for _ in range(2):
            start, at = at + 4, at + 4 + 2 * max(struct.unpack_from("<i", content, at)[0], 0)
            texts.append(content[start:at].decode("utf-16-le"))
        yield texts


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def _letters(number: int) -> bytes:
    before, last = divmod(number - 1, 26)
    return _letters(before) + _LETTERS[last : last + 1] if number else b""
