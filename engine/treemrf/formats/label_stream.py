"""Label streams in files."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from treemrf.core.limits import MAX_ROWS, check_limit
from treemrf.formats.labels.trial_reader import TrialReader
from treemrf.formats.tables.file import TableFile
from treemrf.formats.tables.grid import Grid
from treemrf.formats.tables.workbooks.sheets import read_worksheet
from treemrf.formats.text.source import encoding_notes, find_encoding, naming
from treemrf.inference.label_stream import LabelStream
from treemrf.model.network import Model

_ROWS_AT_ONCE = 10_000


def read_label_stream(path: str | Path, model: Model, encoding: str | None = None) -> LabelStream:
    """Read the trials in a delimited file or a workbook. Its ``notes`` list a title or a footer.

    Columns headed "vertex" and "label" may stand anywhere among others. Two columns alone need no header.
    """
    file, notes = TableFile.open(path), tuple[str, ...]()
    if sheet := file.sheet_name():
        pieces = _as_text(read_worksheet(file.name, file.data, sheet, file.name))
    else:
        taken = encoding or find_encoding(file.name, file.data)
        pieces, notes = file.pieces(taken), () if encoding else encoding_notes(taken, file.data)
    reader, batches, count = TrialReader(file.name, model), [], 0
    with naming(file.name):
        for trials in reader.read(pieces):
            check_limit(count := count + len(trials.lines), MAX_ROWS, "trials")
            batches.append(np.array([trials.vertices, trials.labels], np.int32))
    vertices, labels = np.concatenate(batches, axis=1)
    return LabelStream(file.name, vertices, labels, notes=(*notes, *reader.notes))


def _as_text(grid: Grid) -> Iterator[str]:
    """Yield a worksheet with tabs between its cells, and each row on the line of its number."""
    gaps = (np.diff(grid.lines, prepend=0) - 1).tolist()
    for start in range(0, len(grid.lines), _ROWS_AT_ONCE):
        columns = (column.texts(slice(start, start + _ROWS_AT_ONCE)) for column in grid.columns)
        rows = ([cell.replace("\n", " ") for cell in row] for row in zip(*columns, strict=True))
        writer = csv.writer(text := io.StringIO(), "excel-tab", lineterminator="\n")
        for gap, row in zip(gaps[start : start + _ROWS_AT_ONCE], rows, strict=True):
            text.write("\n" * gap)
            writer.writerow(row)
        yield text.getvalue()
