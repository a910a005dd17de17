"""Delimited text as a grid. Where a large file has plain rows, pyarrow splits them, as it is faster."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from treemrf.columns.values import is_number
from treemrf.core.arrays import offsets_of
from treemrf.formats.tables.grid import Grid, GridBuilder
from treemrf.formats.text.rows import COMMENT_LINE, SPACE, Splitter, find_separator

_AT_ONCE = 2**23  # characters: enough that even 5,000 columns have some hundred rows
_WORTH_IMPORTING = 2**22
_WORD = re.compile(r'"[^"]*+"|\S++')


def table_separator(start: str) -> str:
    """Return the separator of a table. One column of phrases gets a tab, so that they stay whole.

    Phrases are words, and many lines have another count of them than the commonest, or most have one.
    """
    if (separator := find_separator(start)) != SPACE:
        return separator
    lines = list(filter(None, map(_WORD.findall, COMMENT_LINE.sub("", start).split("\n", 200)[:200])))
    below_titles = lines[len(lines) // 2 :]
    if not lines or 2 * sum(any(map(is_number, words)) for words in below_titles) > len(below_titles):
        return SPACE
    usual, times = Counter(map(len, below_titles)).most_common(1)[0]
    is_ragged = len(below_titles) - times >= max(2, len(below_titles) / 4)
    return "\t" if is_ragged or usual == 1 < max(map(len, lines)) else SPACE


def split_grid(splitter: Splitter, pieces: Iterable[str]) -> Grid:
    """Return the cells that the splitter finds."""
    grid, large = GridBuilder(splitter.name), False
    for group in _groups(pieces):
        large = large or sum(map(len, group)) >= _WORTH_IMPORTING
        if large and _add_plain_rows(grid, splitter, "".join(group)):
            continue
        for piece in group:
            if not (large and _add_plain_rows(grid, splitter, piece)):
                for batch in splitter.split(piece):
                    grid.add_rows(batch)
    splitter.finish()
    return grid.finish()


def _groups(pieces: Iterable[str]) -> Iterator[list[str]]:
    group: list[str] = []
    for piece in pieces:
        group.append(piece)
        if sum(map(len, group)) >= _AT_ONCE:
            yield group
            group = []
    yield group


def _add_plain_rows(grid: GridBuilder, splitter: Splitter, text: str) -> bool:
    """Add the rows if the splitter would find the same: equally wide, well quoted and not padded."""
    import pyarrow as pa  # slow to import, which a small file need not pay for
    from pyarrow import csv

    if splitter.unclosed or text[:4].lower() == "sep=" or text.startswith("\ufeff"):
        return False
    if splitter.separator == SPACE and ("\t" in text or not text.isascii()):
        return False
    first = text[: text.find("\n") + 1]
    types = {
        f"f{i}": pa.dictionary(pa.int32(), pa.string()) for i in range(first.count(splitter.separator) + 1)
    }
    try:
        parsed = csv.read_csv(
            pa.py_buffer((text if text.endswith("\n") else text + "\n").encode()),
            csv.ReadOptions(autogenerate_column_names=True, block_size=_AT_ONCE // 2 + 2**18),
            csv.ParseOptions(
                delimiter=splitter.separator,
                quote_char=splitter.quote,
                escape_char=splitter.escape or False,
                newlines_in_values=True,
                ignore_empty_lines=False,
            ),
            csv.ConvertOptions(column_types=types, check_utf8=False),
        )
    except pa.ArrowInvalid:
        return False
    if parsed.num_columns > len(types):
        return False
    arrays = (column.combine_chunks() for column in parsed.columns)
    columns: list[tuple[list[str], Any]] = [
        (array.dictionary.to_pylist(), np.from_dlpack(array.indices)) for array in arrays
    ]
    padding = "\0\0| \n" if splitter.separator == SPACE else f"\0 +{splitter.quote}"
    heights = np.ones(parsed.num_rows, np.int64)
    for texts, codes in columns:
        joined = "\0".join(["", *texts, ""])
        if re.search(padding, joined):
            return False
        if "\n" in joined:
            heights += np.array([cell.count("\n") for cell in texts])[codes]
    starts, tall = offsets_of(heights), np.flatnonzero(heights > 1).tolist()
    lines = io.StringIO(text).readlines() if tall else []
    if not all(splitter.is_well_quoted(lines[starts[row] : starts[row + 1]]) for row in tall):
        return False
    grid.add_columns(splitter.line + starts[:-1], columns)
    splitter.line += int(starts[-1])
    return True
