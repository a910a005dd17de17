"""A sheet collected by its filled cells, however far apart they lie."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from treemrf.columns.values import cell_text
from treemrf.core.errors import InputError
from treemrf.core.limits import MAX_COLUMNS, MAX_ROWS, check_limit, check_memory, composed
from treemrf.formats.tables.grid import Grid, GridBuilder

_BYTES_PER_CELL = 8
_LONGEST_GAP = 50  # rows; a shorter one may be people who ticked nothing


class FilledCells:
    """Takes rows from the top down. Rows and columns count from 0, and long empty runs shrink.

    ``merged`` is for the column, first row and last row of each cell that is merged downwards.
    """

    def __init__(self, place: str) -> None:
        self.merged: list[tuple[int, int, int]] = []
        self._place, self._end = place, 0
        self._starts, self._heights = array("i"), array("i")  # of each run of equal rows
        self._runs = defaultdict[int, "array[int]"](lambda: array("i"))
        self._texts = defaultdict[int, list[str]](list)

    def add(self, row: int, cells: Iterable[tuple[int, Any]], times: int = 1) -> None:
        """Take the columns and values of a row, which may stand several ``times`` over."""
        if not (filled := [(column, text) for column, value in cells if (text := text_of(value))]):
            return
        check_limit(row + times, MAX_ROWS, "rows")
        if self._starts and row > self._end:
            self._starts.append(self._end)
            self._heights.append(min(row - self._end, _LONGEST_GAP))
        for column, text in filled:
            self._runs[column].append(len(self._starts))
            self._texts[column].append(text)
        check_limit(len(self._runs), MAX_COLUMNS, "columns")
        self._starts.append(row)
        self._heights.append(times)
        self._end = row + times

    def grid(self) -> Grid:
        if not self._runs:
            raise InputError(f"{self._place} is empty.")
        kept, heights = with_gaps(self._runs)[:-1], np.array(self._heights)
        check_box(height := int(heights.sum()), len(kept), _BYTES_PER_CELL)
        rows = np.arange(height) + np.repeat(self._starts - (heights.cumsum() - heights), heights)
        columns = []
        for column in kept:
            codes = np.zeros(len(heights), np.int32)
            codes[self._runs[column]] = np.arange(1, len(self._runs[column]) + 1)
            columns.append((["", *self._texts[column]], np.repeat(codes, heights)))
        builder, index_of = GridBuilder(self._place), {column: index for index, column in enumerate(kept)}
        builder.add_columns(rows + 1, columns)
        merged = tuple(
            (index_of[column], int(rows.searchsorted(top)), int(rows.searchsorted(bottom, "right")) - 1)
            for column, top, bottom in self.merged
            if column in index_of and rows[0] <= top < bottom and top <= rows[-1]
        )
        return replace(builder.finish(), widths=None, merged=merged)


@lru_cache(maxsize=2**12, typed=True)
def text_of(value: Any) -> str:
    return composed(cell_text(value))


def with_gaps(numbers: Iterable[int]) -> list[int]:
    """Add one empty row or column after each run: a gap parts a table from remarks."""
    return sorted({number + step for number in numbers for step in (0, 1)})


def check_box(rows: int, columns: int, bytes_per_cell: int) -> None:
    check_memory(bytes_per_cell * rows * columns, f"A sheet of {rows:,} rows and {columns:,} columns")
