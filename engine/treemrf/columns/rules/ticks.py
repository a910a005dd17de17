"""Questions of the kind "select all that apply": whether a row with no tick means "none", or skipped it."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

import numpy as np

from treemrf.columns.blanks import is_mark
from treemrf.columns.decided import ColumnPlan, Remark, Skip
from treemrf.columns.profile import Profile
from treemrf.columns.raw import Column
from treemrf.columns.values import folded
from treemrf.core.arrays import Bools, Ints
from treemrf.core.wording import counted, quoted
from treemrf.model.propagation import MISSING

TICKS = frozenset({"x", "✓", "✔", "checked", "selected", "yes", "y", "true", "1"})

_MOST_SPELLINGS = 8  # of one tick and of blanks
_BEFORE_OPTION = re.compile(r" - |\[|_\d+$")
_NONE = re.compile(r"(?:^| - |\[)none(?: of .*)?\]?$")
_NO = re.compile(r"(?:no|never|non|nein)(?:, .*)?")
_FIRST_ROWS = 30
_LOOKED_BACK = 5
_STRAYS = 0.02  # who left out the questions before by accident
_CHANCE = 1e-4
_ODDS = 10  # so that nine in ten of the rows that are blanked did skip


class Block:
    """The columns of one question, and the other questions before it, nearest first."""

    def __init__(self, columns: Sequence[Column], earlier: Sequence[Column], repeats: Ints | None) -> None:
        self.columns, self._earlier, self._repeats = columns, earlier, repeats

    @cached_property
    def boxes(self) -> int:
        """How many of its columns are boxes that somebody ticked."""
        return sum(bool(_tick(column)) for column in self.columns)

    @cached_property
    def offers_none(self) -> bool:
        return self.boxes > 1 and any(_NONE.search(_option(column)) for column in self.columns)

    @cached_property
    def skip(self) -> Skip | None:
        """The fewest questions just before, if any, such that the rows that pass them by have no ticks.

        A later one would not do: it may have been put only to those who ticked something.
        """
        if not self._earlier:
            return None
        noes, passed = self._noes(self._earlier[0]), np.ones(len(self._empty), bool)
        totals = self._rows(self._empty), self._rows(~self._empty)
        for count, question in enumerate(self._earlier, 1):
            passed &= _passing(question, noes)[question.codes]
            if _shows_skipping(self._rows(passed & self._empty), self._rows(passed & ~self._empty), *totals):
                return Skip(tuple(column.name for column in self._earlier[:count]), noes)
        return None

    def count(self, skip: Skip) -> int:
        return self._rows(_skipped(self._empty, skip, {column.name: column for column in self._earlier}))

    def _rows(self, chosen: Bools) -> int:
        return int(np.count_nonzero(chosen) if self._repeats is None else chosen @ self._repeats)

    def _noes(self, gate: Column) -> tuple[str, ...]:
        """Return the question's ways to say no, if nobody who did has a tick."""
        if self.boxes == 1 or len(gate.values) > _MOST_SPELLINGS:
            return ()
        ticking = {folded(gate.values[code]) for code in np.unique(gate.codes[~self._empty]).tolist()}
        return tuple(sorted(filter(_NO.fullmatch, set(map(folded, gate.values)) - ticking)))

    @cached_property
    def _empty(self) -> Bools:
        return _empty(self.columns)


def find_blocks(columns: Sequence[Column], repeats: Ints | None) -> dict[str, Block]:
    """Return the block of each column. Boxes side by side share one, unless their headings part them."""
    blocks: dict[str, Block] = {}
    earlier: tuple[Column, ...] = ()
    for stem, run in groupby(columns, _stem):
        if stem is not None:
            block = Block(boxes := list(run), earlier, repeats)
            blocks |= {box.name: block for box in boxes}
            continue
        for column in run:
            blocks[column.name] = Block([column], earlier, repeats)
            earlier = (column, *earlier[: _LOOKED_BACK - 1])
    return blocks


def with_block(
    plans: Sequence[ColumnPlan], block: Block, means_none: bool | None, profile: Profile
) -> list[ColumnPlan]:
    """Return a column's plans with what becomes of the rows in which nothing is chosen."""
    plan, ends = plans[0], (block.columns[0].name, block.columns[-1].name)
    if not (plan.parted_by or plan.says("tick box")):
        return list(plans)
    listed = (str(key) for each in plans if each.parted_by for key in each.state_of)
    skip = None if means_none else Skip()
    if means_none is None and not (block.offers_none or any(map(_NONE.search, listed))):
        skip = block.skip
    empty, skipped = block.count(Skip()), block.count(skip) if skip else 0
    if plan.parted_by and means_none is None:
        chosen = [int(profile.all_counts[each.lookup(profile)[0] == 1].sum()) for each in plans]
        if profile.blanked or not _is_chance(empty - skipped, profile.answers, chosen):
            skip, skipped = Skip(), empty
    said = [replace(own, cells=own.cells - skipped) if own.kind == "tick box" else own for own in plan.said]
    if skip and skipped:
        text = f"{counted(skipped, 'row')} with nothing chosen{_why(skip)} read as blank"
        said.append(Remark(text, kind="blanked"))
    if empty > skipped and (plan.parted_by or block.boxes > 1):
        said.append(Remark(f"{counted(empty - skipped, 'row')} with nothing chosen read as “none of these”"))
    unticked = plan.blank_state
    if plan.parted_by:
        skip, unticked = (None, MISSING) if skip == Skip() else (skip, 0)
    return [replace(each, said=tuple(said), block=ends, skip=skip, blank_state=unticked) for each in plans]


def skipped_rows(
    plans: Iterable[ColumnPlan], order: Sequence[str], columns: Mapping[str, Column]
) -> dict[str, Bools]:
    """Return the rows that skipped each column's question. The plans were made for the headings ``order``."""
    place = {name: index for index, name in enumerate(order)}
    known: dict[tuple[tuple[str, ...], Skip], Bools] = {}
    rows = {}
    for plan in plans:
        if plan.skip and plan.source in columns and all(end in place for end in plan.block):
            if (plan.block, plan.skip) not in known:
                names = order[place[plan.block[0]] : place[plan.block[-1]] + 1]
                boxes = [columns[name] for name in {plan.source, *names} if name in columns]
                known[plan.block, plan.skip] = _skipped(_empty(boxes), plan.skip, columns)
            rows[plan.source] = known[plan.block, plan.skip]
    return rows


def _why(skip: Skip) -> str:
    if not skip.questions:
        return ""
    given = " or ".join([*map(quoted, skip.answers), "no answer"])
    asked = "the question" if len(skip.questions) == 1 else f"the {len(skip.questions)} questions"
    return f", and {given} to {asked} before,"


def _skipped(empty: Bools, skip: Skip, columns: Mapping[str, Column]) -> Bools:
    for question in map(columns.get, skip.questions):
        empty = empty & (_passing(question, skip.answers)[question.codes] if question else False)
    return empty


def _is_chance(empty: int, answered: int, chosen: Sequence[int]) -> bool:
    """Return whether about so many rows would choose nothing, were each option ``chosen`` on its own.

    >>> [_is_chance(empty, 75, [50, 50]) for empty in (5, 25, 100)]
    [False, True, False]
    """
    shares, answering = np.array(chosen) / answered, 1.0
    for _ in range(500):
        answering = 1 - float(np.prod(1 - answering * shares))
    return 0.5 < empty * answering / max(answered * (1 - answering), 1e-9) < 2


def _shows_skipping(empty: int, ticked: int, all_empty: int, all_ticked: int) -> bool:
    """Return whether the rows that passed questions by have next to no ticks, and not by chance."""
    if ticked > _STRAYS * empty or empty * (all_ticked - ticked) <= _ODDS * ticked * (all_empty - empty):
        return False
    ways = _log_ways(all_empty, empty) + _log_ways(all_ticked, ticked)
    return ways - _log_ways(all_empty + all_ticked, empty + ticked) < math.log(_CHANCE)


def _log_ways(among: int, taken: int) -> float:
    return math.lgamma(among + 1) - math.lgamma(taken + 1) - math.lgamma(among - taken + 1)


def _passing(column: Column, answers: Sequence[str] = ()) -> Bools:
    """Return which of a column's values are blank, or one of these answers."""
    blank = np.fromiter(map(is_mark, column.values), bool, len(column.values))
    if answers or column.missing:
        blank |= [text in column.missing or folded(text) in answers for text in column.values]
    return blank


def _empty(columns: Sequence[Column]) -> Bools:
    empty = np.ones(len(columns[0].codes), bool)
    for column in columns:
        empty &= _passing(column)[column.codes]
    return empty


def _tick(column: Column) -> str | None:
    """Return the only answer of a column that is otherwise blank. It is "" where nobody ticked."""
    if len(column.values) > _MOST_SPELLINGS:
        return None
    first = {text for text in column.texts(slice(_FIRST_ROWS)) if text not in column.missing}
    if len({folded(text) for text in first if not is_mark(text)}) > 1:  # Most columns show it at once.
        return None
    used, blank = column.counts() > 0, _passing(column)
    answers = {folded(column.values[i]) for i in np.flatnonzero(used & ~blank).tolist()}
    return "".join(answers) if len(answers) < 2 and (used & blank).any() else None


def _stem(column: Column) -> str | None:
    """Return what the heading of a box has in common with those of its block. None: it is no box."""
    if (tick := _tick(column)) is None:
        return None
    heading = folded(column.name)
    if tick and tick not in TICKS and heading.startswith(tick):
        return heading.removeprefix(tick)
    stem, *option = _BEFORE_OPTION.split(heading)
    return stem if option else ""


def _option(column: Column) -> str:
    """Return the name of a box: its tick, unless that is a mere sign."""
    tick = _tick(column) or ""
    return folded(column.name) if tick in TICKS else tick
