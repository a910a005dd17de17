"""Where the records of a grid begin: below comments, titles and headers."""

import numpy as np

from treemrf.core.arrays import Bools, Ints
from treemrf.core.errors import InputError
from treemrf.core.wording import SkipNote, counted, examples
from treemrf.formats.tables.grid import Grid
from treemrf.formats.tables.headings import HEADER_ROWS, Body, is_name

EDGE_ROWS = 60  # how far titles and footers reach into a file


class Head:
    """Takes the rows above the records off ``rows``: those of the grid that may still be records."""

    _CALLED = "table"

    def __init__(self, grid: Grid) -> None:
        self.grid, self.filled = grid, grid.filled()
        self.rows: Ints = np.flatnonzero(self.filled)
        self.widths = np.ones(len(grid.lines), np.int16) if grid.widths is None else grid.widths
        self.headers: list[int] = []
        self.notes: list[str] = []
        self.shifted = False
        self._need_rows()
        # Of widths that are equally common the later wins, as titles come first.
        widths = self.widths[self.rows[self.filled[self.rows] > min(1, self.filled.max() - 1)]]
        counts = np.bincount(widths)
        self.width = int(widths[counts[widths] == counts.max()][-1])
        regular = self.rows[self.widths[self.rows] == self.width]
        self.full = int(self.filled[regular].max(initial=1))
        self.body = Body(grid, regular[self.filled[regular] > min(1, self.full - 1)])

    def skip_titles(self) -> None:
        top = self.rows[:EDGE_ROWS].tolist()
        count = 0
        while count < len(top) - 1 and self._is_title(top[count], top[count + 1]):
            count += 1
        # A block of remarks may look like anything, but a blank row parts it from the header.
        gaps = [i for i in range(1, len(top)) if top[i] > top[i - 1] + 1]
        for gap in gaps[:3]:
            close = count < gap <= 12 and gap + 1 not in gaps and gap + 1 < len(top)
            if close and self._are_remarks(top[:gap], top[gap:]):
                count = gap
        self.skip_to(top[count])

    def skip_to(self, row: int) -> None:
        """Take the rows above this one for titles."""
        count = np.searchsorted(self.rows, row)
        self._skip(self.rows[:count], f"above the {self._CALLED}")
        self.rows = self.rows[count:]

    def take_header(self, header: bool | None) -> None:
        first = int(self.rows[0])
        self.shifted = header is not False and self._lacks_row_names(first)
        if header is None:
            votes = self.body.votes(first)
            header = self.shifted or votes.header >= votes.record
            if not header:
                self.notes.append("Found no header, so the columns are named v0, v1 and so on.")
        if header:
            self.headers, self.rows = [first], self.rows[1:]
        self._need_rows()

    def take_lower_headers(self) -> None:
        """Take the rows below the header that plainly are no records: more headings, or units and types."""
        for _ in range(HEADER_ROWS - 1 if self.headers else 0):
            if len(self.rows) <= 3:
                return
            row = int(self.rows[0])
            top = self.grid.row(self.headers[0])
            # Rare answers look like headings too, so it takes more: a header that leaves columns unnamed.
            wanted = len(set(top) - {""}) < self.full - (self.shifted or not top[0])  # but for row names
            if self.body.is_legend(row) and not (wanted and self._is_clear_header(row)):
                self._skip(self.rows[:1], "of units or answer types")
            elif wanted and len(self.headers) == 1 and self._names_all(row):
                self._skip(np.array(self.headers), "of group names above the header")
                self.headers = [row]
            elif self._is_clear_header(row) and (wanted or self.body.is_plainly_no_record(row)):
                self.headers.append(row)
                self.notes.append(f"Read line {self.grid.lines[row]} as part of the header.")
            else:
                return
            self.rows = self.rows[1:]

    def _need_rows(self) -> None:
        if not len(self.rows):
            rest = "only a header" if self.headers else "only empty cells"
            raise InputError(f"{self.grid.name} holds no records, {rest}.")

    def skip_comments(self) -> None:
        first = self.grid.columns[0]
        marked: Bools = np.array([text.startswith(("#", "//", "```")) for text in first.values])
        if self.grid.widths is not None and marked.any():
            odd = (self.widths[self.rows] != self.width) & marked[first.codes[self.rows]]
            if not odd.all():
                self._skip(self.rows[odd], "of comment")
                self.rows = self.rows[~odd]

    def _skip(self, rows: Ints, where: str) -> None:
        if len(rows):
            texts = [" ".join(self._cells(row)) for row in rows[:4].tolist()]
            self.notes.append(SkipNote(f"Skipped {counted(len(rows), 'line')} {where}: {examples(texts)}."))

    def _cells(self, row: int) -> list[str]:
        return list(filter(None, self.grid.row(row)))

    def _is_sparse(self, row: int) -> bool:
        few = self.filled[row] < self.full and self.filled[row] <= 1 + (self.full > 4)
        return bool(few or self.widths[row] != self.width)

    def _are_remarks(self, above: list[int], below: list[int]) -> bool:
        return bool(self._is_clear_header(below[0]) and self.filled[below[0]] >= self.filled[above].max())

    def _is_title(self, row: int, below: int) -> bool:
        """A sparse row is a title, unless the table could start with it and no header follows."""
        if not self._is_sparse(row):
            return False
        touches, like_a_record = self.filled[row] > 1 and below == row + 1, self.body.votes(row).record > 0
        if self.widths[row] != self.width:  # a ragged header or a faulty record, perhaps
            could_start = touches and not self._is_sparse(below)
            could_start &= like_a_record or 2 * self.filled[row] > self.full
        elif touches and self._needs_spans(below):
            return False
        else:  # The header of two columns may leave the first unnamed.
            could_start = like_a_record or (self.full == 2 and not self.grid.row(row)[0])
        return not could_start or self._is_header(below)

    def _needs_spans(self, row: int) -> bool:
        """Return whether a header repeats names, so that a row above it may tell them apart."""
        return len(set(self._cells(row))) < self.filled[row] and self._is_clear_header(row)

    def _names_all(self, row: int) -> bool:
        """Return whether a row gives each column a name of its own, so that none is needed from above."""
        return len(set(filter(is_name, self._cells(row)))) == self.full and self._is_clear_header(row)

    def _is_header(self, row: int) -> bool:
        votes = self.body.votes(row)
        return votes.header > votes.record

    def _is_clear_header(self, row: int) -> bool:
        votes = self.body.votes(row)
        return votes.record == 0 and votes.header >= max(2, 0.5 * min(self.filled[row], 200))

    def _lacks_row_names(self, row: int) -> bool:
        """Return whether the header is one cell short, as R's write.table leaves it above the row names."""
        one_short = self.widths[row] == self.filled[row] == self.width - 1 < len(self.grid.columns)
        if not one_short or len(self.rows) < 2:
            return False
        names, last = (self.grid.columns[i].codes[self.rows[1:]] for i in (0, self.width - 1))
        return bool(last.any() and np.bincount(names).max() == 1)
