"""The sheets of a workbook as grids."""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError

from treemrf.core.errors import InputError
from treemrf.core.progress import report
from treemrf.formats.tables.grid import Grid
from treemrf.formats.tables.workbooks.excel import excel_sheets, read_excel
from treemrf.formats.tables.workbooks.ods import is_ods, ods_sheets, read_ods
from treemrf.formats.tables.workbooks.xls import PROTECTED, XLS_MAGIC, read_xls, xls_sheets
from treemrf.formats.text.source import check_unpacked_size

_ZIP_MAGIC = b"PK\x03\x04"
_MANIFEST = "META-INF/manifest.xml"
_DAMAGE = (
    *(CalamineError, ParseError, zipfile.BadZipFile, zlib.error, struct.error),
    *(EOFError, OSError, RuntimeError, ValueError, LookupError, OverflowError),
)


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP_MAGIC, XLS_MAGIC))


def sheet_names(name: str, data: bytes) -> tuple[str, ...]:
    """Return the names of the worksheets, hidden ones last."""
    if data.startswith(XLS_MAGIC):
        hidden = xls_sheets(name, data)
    else:
        with _opened(name, data) as archive:
            hidden = ods_sheets(name, archive) if is_ods(archive) else excel_sheets(data)
    if not hidden:
        raise InputError(f"{name} holds no worksheet.")
    return tuple(sorted(hidden, key=hidden.__getitem__))


def read_worksheet(name: str, data: bytes, sheet: str, place: str) -> Grid:
    """Return the cells of one sheet, as text. Messages call it ``place``."""
    report(f"Reading {name}")
    if data.startswith(XLS_MAGIC):
        return read_xls(name, data, sheet, place)
    with _opened(name, data) as archive:
        return (
            read_ods(name, archive, sheet, place) if is_ods(archive) else read_excel(name, data, sheet, place)
        )


@contextmanager
def _opened(name: str, data: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_unpacked_size(sum(member.file_size for member in archive.infolist()))
            if _MANIFEST in archive.namelist() and b"encryption-data" in archive.read(_MANIFEST):
                raise InputError(f"{name} {PROTECTED}")
            yield archive
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{name} is not a workbook, or is damaged ({str(error)[:200]}). Unpack a zip archive first."
        ) from None
