"""Finding the records in a grid: below titles and headers, above footers, between blank rows and columns."""

import re

import numpy as np

from treemrf.columns.choices import FoundRows
from treemrf.columns.values import is_amount
from treemrf.core.arrays import Ints
from treemrf.core.errors import InputError
from treemrf.core.wording import counted
from treemrf.formats.tables.grid import Grid
from treemrf.formats.tables.head import EDGE_ROWS, Head

_TOTAL = re.compile(
    r"(?:grand |sub-?)?(?:total[es]?|totaal|sum|summe|somme|suma|gesamt|average|mean|итого|合計|合计):?",
    re.IGNORECASE,
)
_MOST_GROUPS = 10_000


def find_rows(grid: Grid, header: bool | None = None, *, keep_rows: bool = False) -> FoundRows:
    """Return which rows are no records. ``header`` says whether there is one; None leaves it to the evidence.

    With ``keep_rows``, every row below the header's first is a record.
    """
    found = _Records(grid)
    if not keep_rows:
        found.skip_comments()
    if not keep_rows or header is not False:
        found.skip_titles()
    found.take_header(header)
    if not keep_rows:
        found.take_lower_headers()
        found.skip_footers()
        found.skip_subtotals()
        found.skip_repeated_headers()
    found.refuse_ragged_rows(may_be_short=keep_rows)
    skipped = found.filled > 0
    skipped[found.rows] = skipped[found.headers] = False
    chosen = found.headers, skipped, found.empty_records(keep_rows=keep_rows)
    headers, others, empty = (tuple(grid.lines[rows].tolist()) for rows in chosen)
    return FoundRows(headers, others, bool(found.shifted), tuple(found.notes), empty)


class _Records(Head):
    """Goes on from the head to what lies among and below the records."""

    def skip_footers(self) -> None:
        """Skip from a total on, or from a marked remark: a sparse row with no cell like an answer."""
        tail, count, often_lone = self.rows[-EDGE_ROWS:].tolist(), 0, self._has_many_lone_cells()
        for start in range(len(tail) - 1, 0, -1):
            row = tail[start]
            if self._is_total(row):
                count = len(tail) - start
            elif not self._is_sparse(row) or self.body.votes(row).record:
                break
            elif self._is_marked(row, row > tail[start - 1] + 1, often_lone):
                count = len(tail) - start
        if count:
            self._skip(self.rows[-count:], "below the table")
            self.rows = self.rows[:-count]

    def skip_subtotals(self) -> None:
        """Skip rows such as "North Total" among those of "North", as a spreadsheet's outline leaves them."""
        for column in self.grid.columns:
            groups = set(column.values) if len(column.values) <= _MOST_GROUPS else set()
            labels = {"Subtotal", *(f"{group} Total" for group in groups)} & groups
            if labels:
                marked = np.array([text in labels for text in column.values])[column.codes[self.rows]]
                marked &= self.filled[self.rows] < self.full
                if 2 * marked.sum() < len(marked):
                    self._skip(self.rows[marked], "of subtotals")
                    self.rows = self.rows[~marked]

    def skip_repeated_headers(self) -> None:
        if not self.headers or self.filled[self.headers[0]] < 2:
            return
        same = self.grid.same_as(self.headers[0], self.rows)
        if 0 < len(same) < len(self.rows) / 3:
            self.notes.append(f"Skipped {counted(len(same), 'repeat')} of the header.")
            self.rows = self.rows[np.isin(self.rows, same, invert=True)]

    def refuse_ragged_rows(self, *, may_be_short: bool) -> None:
        """Only empty cells at the end may differ, and only where no cell can have slipped into them."""
        if self.grid.widths is None:
            return
        widths, extents = self.widths[self.rows], self._extents()
        expected, what = self.width, "the other rows have"
        if self.headers:
            head = self.headers[0]
            named, cells = int(extents[head]) + self.shifted, int(self.widths[head]) + self.shifted
            if cells > self.width < named or extents[self.rows[widths == self.width]].max(initial=0) > cells:
                expected = cells
            what = "the header has" if expected == cells else what
        regular = self.rows[widths == expected]
        used = max(extents[regular].max(initial=0), extents[self.headers].max(initial=0))
        always_ends = len(regular) and extents[regular].min() == used
        slipped = (extents[self.rows] > used) | ((used == expected) & ~np.bool_(always_ends))
        too_long = ((widths > expected) & slipped) | (widths > len(self.grid.columns))
        too_short = widths < (0 if may_be_short else used if len(regular) else expected)
        for row in self.rows[too_long | too_short][:1].tolist():
            raise self._ragged(row, expected, what)

    def empty_records(self, *, keep_rows: bool) -> Ints:
        """Return the rows of empty cells to keep. Among tick boxes, they are people who ticked none."""
        empty: Ints = np.flatnonzero((self.filled == 0) & (self.widths == self.width))
        empty = empty[empty > (self.headers or self.rows)[0]]
        between: Ints = empty[empty < self.rows[-1]]
        if len(empty) and self._holds_only_ticks():
            kept = between if self.filled[self.rows[-1] + 1 :].any() else empty
            self._note_empty(len(kept), "Kept {} as nothing ticked.")
            return kept
        if keep_rows:
            return between
        heights = (
            self.grid.lines[between + 1] - self.grid.lines[between]
        )  # A sheet's long gaps are closed up.
        self._note_empty(int(heights.sum()), "Skipped {} among the records.")
        return empty[:0]

    def _note_empty(self, count: int, sentence: str) -> None:
        self.notes += [sentence.format(counted(count, "empty row"))] * bool(count)

    def _holds_only_ticks(self) -> bool:
        used = (np.unique(column.codes[self.rows]) for column in self.grid.columns)
        return self.full > 1 and all(np.count_nonzero(codes) <= 1 for codes in used)

    def _has_many_lone_cells(self) -> bool:
        """Return whether it is common for a record to fill only one cell."""
        filled = self.filled.copy()
        for _, first, last in self.grid.merged:
            filled[first + 1 : last + 1] += 1
        lone = filled[self.rows] == 1
        end = np.flatnonzero(~lone)[-1:].sum()
        return bool(10 * lone[:end].sum() > end or 2 * lone.sum() > len(lone))

    def _is_marked(self, row: int, after_gap: bool, often_lone: bool) -> bool:
        """A gap or prose marks a remark. Where records are as sparse, it takes both, and a misfit too."""
        first, codes = self.grid.row(row)[0], self.grid.columns[0].codes
        if self.widths[row] != self.width:
            return bool(after_gap or self.filled[row] == 1 or ":" in first)
        prose = ":" in first or first.count(" ") > 3 or first.startswith(("*", "©", "("))
        marks = after_gap, prose and np.count_nonzero(codes == codes[row]) == 1
        return all(marks) and self._is_header(row) if often_lone else any(marks)

    def _is_total(self, row: int) -> bool:
        cells = self.grid.row(row)
        index = next(i for i, cell in enumerate(cells) if cell)
        codes, rest = self.grid.columns[index].codes, filter(None, cells[index + 1 :])
        only_here = _TOTAL.fullmatch(cells[index]) and np.count_nonzero(codes == codes[row]) == 1
        return bool(only_here and all(map(is_amount, rest)))

    def _extents(self) -> Ints:
        """Return how many cells each row has up to its last filled one."""
        extents = np.zeros(len(self.filled), np.int16)
        unknown = np.flatnonzero(self.filled)
        for index in reversed(range(len(self.grid.columns))):
            ends = self.grid.columns[index].codes[unknown] != 0
            extents[unknown[ends]], unknown = index + 1, unknown[~ends]
        return extents

    def _ragged(self, row: int, expected: int, what: str) -> InputError:
        width = int(self.widths[row])
        cells = counted(width, "cell")
        if width > expected:
            hint = "Is a separator inside a cell unquoted?"
        else:
            hint = "Is the file cut off?" if row == self.rows[-1] else "Is a separator missing?"
        return InputError(
            f"{self.grid.name}, line {self.grid.lines[row]}: {cells}, but {what} {expected}. {hint}"
        )
