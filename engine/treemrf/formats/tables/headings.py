"""Whether a row heads the columns below it, and the names that header rows give them."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from treemrf.columns.scales import is_moment
from treemrf.columns.values import folded, is_amount, is_blank, narrowed
from treemrf.core.arrays import Ints
from treemrf.formats.tables.grid import Grid
from treemrf.model.names import make_unique

HEADER_ROWS = 3

_SAMPLE_CELLS = 100_000
_SAMPLE_ROWS = 2000
_JUDGED_COLUMNS = 200
_SAYS_NOTHING = re.compile(r"(?:open-ended )?response|\{.*\}|-+", re.IGNORECASE)
_TYPE = re.compile(r"[cdst]|discrete|continuous|string|time|class|meta|ignore|weight")  # as Orange writes
_UNIT = re.compile(r"[^\s?]{1,12}(?: [^\s?]{1,12})?")
_YEAR = re.compile(r"(?:18|19|20)\d\d")


class Votes(NamedTuple):
    """How many cells of a row look like headings, and how many like the answers below them."""

    header: int
    record: int


class Body:
    """A sample of the records, against which a row above or below them is judged."""

    def __init__(self, grid: Grid, rows: Ints) -> None:
        self._grid = grid
        count = min(_SAMPLE_ROWS, _SAMPLE_CELLS // min(len(grid.columns), _JUDGED_COLUMNS))
        rows = rows[HEADER_ROWS:] if len(rows) > 30 else rows
        self._rows = rows[:: len(rows) // count + 1]
        self._answers: dict[int, _Answers] = {}

    def votes(self, row: int) -> Votes:
        own, cells = self._copies(row), self._cells(row)
        verdicts = [self._answers_in(index).heads(cell, own) for index, cell in cells]
        numbers = [int(cell) for _, cell in cells if cell.isdecimal() and len(cell) < 9]
        counting = len(numbers) > 2 and (np.diff(numbers) == 1).all() and self._is_new(cells, own)
        years = [int(cell) for i, cell in cells if _YEAR.fullmatch(cell) and not self._answers[i].are_years]
        if counting or (len(years) == len(numbers) > 1 and len(set(np.sign(np.diff(years))) - {0}) == 1):
            return Votes(len(cells), 0)  # columns headed 0, 1, 2 or 2000, 2010
        return Votes(verdicts.count(True), verdicts.count(False))

    def is_legend(self, row: int) -> bool:
        """Return whether a row holds only a program's own words, and units above numbers."""
        own = self._copies(row)
        return all(
            is_blank(cell)
            or _SAYS_NOTHING.fullmatch(cell)
            or (_TYPE.fullmatch(cell) and self._answers_in(index).heads(cell, own) is not False)
            or (_UNIT.fullmatch(cell) and self._is_word_above_scale(index, cell, own))
            for index, cell in self._cells(row)
        ) and bool(self.votes(row).header)

    def is_plainly_no_record(self, row: int) -> bool:
        """Return whether a row has a program's own word or a question, or a word above numbers or dates."""
        own = self._copies(row)
        return any(
            _SAYS_NOTHING.fullmatch(cell) or cell.endswith("?") or self._is_word_above_scale(index, cell, own)
            for index, cell in self._cells(row)
        )

    def heads_numbers(self, row: int, index: int) -> bool:
        """Return whether a cell is a word above a column of numbers or dates."""
        cell, answers, own = self._grid.row(row)[index], self._answers_in(index), self._copies(row)
        return bool(answers.heads(cell, own)) and answers.on_a_scale == answers.counts.total() - own

    def _is_word_above_scale(self, index: int, cell: str, own: int) -> bool:
        answers = self._answers_in(index)
        return bool(answers.heads(cell, own)) and 2 * answers.on_a_scale > answers.counts.total()

    def _cells(self, row: int) -> list[tuple[int, str]]:
        return [(i, cell) for i, cell in enumerate(self._grid.row(row)) if cell][:_JUDGED_COLUMNS]

    def _answers_in(self, index: int) -> "_Answers":
        if index not in self._answers:
            self._answers[index] = _Answers(self._grid.columns[index].texts(self._rows))
        return self._answers[index]

    def _copies(self, row: int) -> int:
        """Return how often the sample holds this row. Joined files repeat a header, but only now and then."""
        same = self._grid.same_as(row, self._rows)
        return len(same) if 8 * len(same) < len(self._rows) else int(row in same)

    def _is_new(self, cells: list[tuple[int, str]], own: int) -> bool:
        return 3 * sum(self._answers[i].counts[folded(cell)] <= own for i, cell in cells) >= len(cells)


class _Answers:
    def __init__(self, texts: list[str]) -> None:
        self.counts: Counter[str] = Counter()
        for text, count in Counter(texts).items():
            if not is_blank(text):
                self.counts[folded(text)] += count

    @cached_property
    def on_a_scale(self) -> float:
        return float(sum(count for text, count in self.counts.items() if _is_value(text)))

    @cached_property
    def are_years(self) -> bool:
        return 2 * sum(bool(_YEAR.fullmatch(text)) for text in self.counts) > len(self.counts)

    def heads(self, cell: str, own: int) -> bool | None:
        """Return True for a heading, False for an answer, or None. ``own`` of the answers are this cell."""
        if is_blank(cell):
            return False
        others, is_value = self.counts.total() - own, _is_value(cell)
        if others <= 0:
            return None
        if self.on_a_scale - own * is_value >= 0.7 * others:
            if not is_value:
                return self.counts[folded(cell)] <= own  # a word that recurs, as "refused" does, is an answer
            return not is_amount(narrowed(cell)) and sum(map(is_amount, self.counts)) > len(self.counts) / 2
        if self.counts[folded(cell)] > own:
            return False if len(self.counts) > 1 else None  # a tick box repeats its heading
        once = sum(count == 1 for count in self.counts.values()) - (own == 1)
        return True if once <= 0.2 * others else None


def _is_value(text: str) -> bool:
    return is_amount(narrowed(text)) or is_moment(narrowed(text))


def is_name(cell: str) -> bool:
    """Return whether a heading is more than a survey program's own word."""
    return not _SAYS_NOTHING.fullmatch(cell)


def column_names(rows: Sequence[Sequence[str]], positions: Sequence[int]) -> list[str]:
    """Return a unique name for each column. Below a heading that spans columns, the lower one comes first."""
    names, span = [], ""
    tops = [" ".join(cell.split()) for cell in rows[0]] if rows else [""] * len(positions)
    for index, position in enumerate(positions):
        lower = [" ".join(row[index].split()) for row in rows[1:] if is_name(row[index])]
        top, detail = tops[index], " ".join(filter(None, lower))
        span = top or span
        spanned = not top or (index + 1 < len(tops) and not tops[index + 1] and len(rows) > 1)
        if not detail or detail == top:
            names.append(top or (f"Unnamed {position + 1}" if rows else f"v{position}"))
        elif spanned:
            names.append(f"{detail} ({span})" if span else detail)
        else:
            names.append(f"{top} ({detail})")
    return make_unique(names)
