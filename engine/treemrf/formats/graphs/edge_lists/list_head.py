"""The titles above an edge list, which is narrow but knows its own rows by the names in them."""

import re
from collections.abc import Iterator
from string import digits

from treemrf.columns.values import is_number
from treemrf.formats.tables.grid import Grid
from treemrf.formats.tables.head import EDGE_ROWS, Head
from treemrf.formats.tables.headings import HEADER_ROWS
from treemrf.formats.text.rows import SPACE


class ListHead(Head):
    """A row of another shape than the rest, or above a blank row, is a title unless it looks listed.

    ``sample`` holds the cells of the first rows that are not blank.
    """

    _CALLED = "list"

    def __init__(self, grid: Grid, sample: list[list[str]]) -> None:
        super().__init__(grid)
        self._sample = sample

    def header_places(self) -> Iterator[tuple[int, int]]:
        """Yield each row in which to look for known headings, after its place among ``rows``.

        Remarks may fill two or three cells, but a run of full rows that are wider is the records themselves.
        """
        wide = 0
        for place, row in enumerate(self.rows[:EDGE_ROWS].tolist()):
            if wide < HEADER_ROWS:
                yield place, row
            wide += bool(self.filled[row] == self.width > 3)

    def _are_remarks(self, above: list[int], below: list[int]) -> bool:
        alone = len(below) > len(above) and below[-1] - below[0] == len(below) - 1
        return alone and not any(_is_listed(self._cells(row), self._sample, self.width) for row in above)

    def _is_title(self, row: int, below: int) -> bool:
        if not self._is_sparse(row) or _is_listed(self._cells(row), self._sample, self.width):
            return False
        short = self.filled[row] > 1 and self.widths[row] < self.width  # its last cell may be optional
        return not short or self.body.heads_numbers(row, 0)


def _is_listed(cells: list[str], rows: list[list[str]], width: int) -> bool:
    """Return whether cells of an odd shape are an edge or a lone vertex, not words about the list."""
    names = {cell for row in rows if len(row) > 1 and row != cells for cell in row[:2]}
    words = re.split(r"[\s,;|]+", cells[0])
    if len(cells) > 1:
        weighted = len(cells) == 3 and is_number(cells[2])
        linked = len(cells) <= max(width, 3) and not names.isdisjoint(cells[:2])
        return weighted or linked or (len(cells) == width and (cells[0].islower() or is_number(cells[-1])))
    if len(words) > 1:  # an edge with another separator, which is refused later
        return cells[0] in names or (len(words) == width and not names.isdisjoint(words))
    if all(is_number(cell) for row in rows[len(rows) // 2 :] for cell in row[:2]):
        is_count = cells == rows[0] and cells[0] in (str(len(rows)), str(len(rows) - 1))
        return is_number(cells[0]) and not is_count
    stem = cells[0].rstrip(digits)
    like_the_names = len(cells[0]) == 1 or any(name.rstrip(digits) == stem for name in names)
    return bool(stem) and (like_the_names or sum(len(row) == 1 and SPACE not in row[0] for row in rows) > 1)
