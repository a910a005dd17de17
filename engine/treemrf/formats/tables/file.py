"""Tables from files: delimited text, workbooks, ARFF, SPSS, Stata and Parquet."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from treemrf.columns.choices import Found, TableOptions
from treemrf.columns.encoder import Encoder
from treemrf.columns.raw import RawTable
from treemrf.columns.table import Table, as_table
from treemrf.core.arguments import as_path
from treemrf.core.errors import InputError
from treemrf.core.showing import Brief
from treemrf.core.wording import examples, quoted
from treemrf.formats.tables.arff import is_arff, read_arff
from treemrf.formats.tables.binary import binary_format, read_binary
from treemrf.formats.tables.cutting import CROSSTAB, cut_records
from treemrf.formats.tables.delimited import split_grid, table_separator
from treemrf.formats.tables.grid import Grid
from treemrf.formats.tables.records import find_rows
from treemrf.formats.tables.workbooks.sheets import is_workbook, read_worksheet, sheet_names
from treemrf.formats.text.rows import SEPARATOR_NAMES, Splitter, separator_named
from treemrf.formats.text.source import Source, encoding_notes, find_encoding, naming, read_bytes, stream_text
from treemrf.model.names import find_name

WORKBOOK_EXTENSIONS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_EXTENSIONS = (
    ".csv",
    ".tsv",
    ".tab",
    ".txt",
    ".data",
    ".dat",
    ".arff",
    ".sav",
    ".zsav",
    ".dta",
    ".parquet",
    *WORKBOOK_EXTENSIONS,
)
TABLE_FILTER = f"Tables ({' '.join(f'*{end} *{end}.gz' for end in TABLE_EXTENSIONS)})"

_DEFAULTS = TableOptions()
_ENOUGH_ROWS = 15  # a smaller first sheet is likely to be a cover


class TableFile(Brief):
    """The content of a file, which can be read again under other options without the file.

    It remembers the sheet that was read last, so that changing a choice does not parse it again.
    """

    _SHOWN = ("name",)

    def __init__(self, name: str, data: bytes, encoding: str | None = None) -> None:
        self.name, self.data, self._encoding = name, data, encoding
        self._last_grid: tuple[object, Grid] | None = None
        self._last_encoder: tuple[object, Encoder] | None = None
        self._found: dict[object, Found] = {}

    @classmethod
    def open(cls, path: str | Path, encoding: str | None = None) -> "TableFile":
        """Read a file's bytes. The ``encoding`` holds wherever the options name none."""
        return cls(as_path(path).name, read_bytes(path), encoding)

    @cached_property
    def sheet_names(self) -> tuple[str, ...]:
        """The sheets of a workbook. Other files have none."""
        with naming(self.name):
            return sheet_names(self.name, self.data) if is_workbook(self.data) else ()

    @cached_property
    def declares_columns(self) -> bool:
        """Whether the format itself names the columns, so that there is no header to find."""
        return self.spelling()[1] is None and not self.sheet_names

    def spelling(self, options: TableOptions = _DEFAULTS) -> tuple[str | None, str | None]:
        """Return the encoding and the separator, as chosen or else as found. None: the format has none."""
        if self.sheet_names or binary_format(self.data):
            return None, None
        found = options.found or Found()
        encoding = options.encoding or self._encoding or found.encoding or self._found_encoding
        start = next(self.pieces(encoding))
        if is_arff(start):
            return encoding, None
        chosen = found.separator if options.separator is None else options.separator
        return encoding, table_separator(start) if chosen is None else separator_named(chosen)

    def pieces(self, encoding: str | None = None) -> Iterator[str]:
        """Yield the text of a file that is no workbook, in runs of whole lines."""
        return stream_text(self.name, self.data, encoding or self._encoding or self._found_encoding)

    def sheet_name(self, sheet: str | int | None = None) -> str | None:
        """Return the sheet with this name or index, by default the first that holds a fair table."""
        if not self.sheet_names:
            if sheet not in (None, 0):
                raise InputError(f"{self.name} is not a workbook, so it has no sheet {sheet!r}.")
            return None
        if sheet is None:
            return self._default_sheet
        index = find_name(self.sheet_names, sheet) if isinstance(sheet, str) else sheet
        if index is not None and index in range(len(self.sheet_names)):
            return self.sheet_names[index]
        raise InputError(
            f"{self.name} has no sheet {sheet!r}, only {', '.join(map(quoted, self.sheet_names))}."
        )

    def raw(self, sheet: str | int | None = None, header: bool | None = None) -> RawTable:
        """Return the records as text."""
        return self.encoder(TableOptions(sheet, header)).raw

    def encoder(self, options: TableOptions) -> Encoder:
        """Return the encoder of the records that these options read."""
        options, last = self._with_sheet(options), self._last_encoder
        key = _records_key(options)
        if last is None or last[0] != key:
            with naming(self.name):
                last = self._last_encoder = key, Encoder(self._read(options))
        return last[1]

    def settled(self, options: TableOptions, table: Table) -> TableOptions:
        """Return the options that gave this table, with all that the reader found and decided for it."""
        return replace(options, found=self.found(options), decided=table.plans)

    def found(self, options: TableOptions) -> Found | None:
        """Return how the file was split into records when it was read with these options."""
        return self._found.get(_records_key(self._with_sheet(options)), options.found)

    def table(self, options: TableOptions = _DEFAULTS, like: Any = None, target: str | None = None) -> Table:
        """Return every row, in the file's order; with ``like``, in that table's columns, bins and states.

        The file need not have that table's ``target``, which is to be predicted.
        """
        encoder = self.encoder(options)
        with naming(self.name):
            if like is None:
                return Table.from_encoder(encoder, options)
            return as_table(like).recode(encoder, weights=options.weights, target=target)

    @cached_property
    def _found_encoding(self) -> str:
        return find_encoding(self.name, self.data)

    @cached_property
    def _default_sheet(self) -> str:
        sizes = {}
        for name in self.sheet_names if len(self.sheet_names) > 1 else ():
            try:
                records = self.raw(name)
            except InputError:
                continue
            if CROSSTAB in records.notes:
                continue
            if records.rows >= _ENOUGH_ROWS and len(records.columns) > 1:
                return name
            sizes[name] = records.rows * len(records.columns)
        return max(sizes, key=sizes.__getitem__, default=self.sheet_names[0])

    def _with_sheet(self, options: TableOptions) -> TableOptions:
        sheet = options.found.sheet if options.found and options.sheet is None else options.sheet
        return replace(options, sheet=self.sheet_name(sheet))

    def _read(self, options: TableOptions) -> RawTable:
        encoding, separator = self.spelling(options)
        sheet, saved = None if options.sheet is None else str(options.sheet), options.found or Found()
        header = saved.header if options.header is None else options.header
        found = Found(sheet, header, encoding, separator, options.keep_rows)
        notes = list(
            encoding_notes(encoding, self.data)
            if encoding and not (options.encoding or self._encoding)
            else ()
        )
        if binary_format(self.data):
            records = read_binary(self.name, self.data, options.encoding or self._encoding)
        elif encoding and not separator:
            records = read_arff(Source(self.name, "".join(self.pieces(encoding))))
        else:
            last, key = self._last_grid, (options.sheet, encoding, separator)
            if last is None or last[0] != key:
                last = self._last_grid = key, self._grid(*key)
            rows = saved.rows if replace(saved, rows=None) == found else None
            rows = rows or find_rows(last[1], header, keep_rows=options.keep_rows)
            records, found = cut_records(last[1], rows), replace(found, rows=rows)
        self._found[_records_key(options)] = replace(found, header=records.has_header)
        if separator and separator != "," and not options.separator and len(records.columns) > 1:
            notes.append(f"Took the {SEPARATOR_NAMES[separator]} for the separator.")
        if others := [name for name in self.sheet_names if name != options.sheet]:
            notes.append(f"Read the sheet {quoted(str(options.sheet))}, not {examples(others)}.")
        return replace(records, notes=(*notes, *records.notes))

    def _grid(self, sheet: str | int | None, encoding: str | None, separator: str | None) -> Grid:
        if separator is None:
            place = f"{self.name}, sheet {quoted(str(sheet))}" if len(self.sheet_names) > 1 else self.name
            return read_worksheet(self.name, self.data, str(sheet), place)
        return split_grid(Splitter(self.name, separator), self.pieces(encoding))


def _records_key(options: TableOptions) -> tuple[object, ...]:
    return (
        options.sheet,
        options.encoding,
        options.separator,
        options.header,
        options.keep_rows,
        options.found,
    )


def arranged(table: Table, options: TableOptions) -> tuple[Table, Table | None]:
    """Split off the options' test share, and shuffle the training rows if they say so."""
    train, test = table.split(options.test_share, options.seed) if options.test_share else (table, None)
    return train.shuffled(options.seed) if options.shuffle else train, test


def read_raw_table(path: str | Path, sheet: str | int | None = None, header: bool | None = None) -> RawTable:
    """Read the records of a table as text, with nothing binned or set aside."""
    return TableFile.open(path).raw(sheet, header)
