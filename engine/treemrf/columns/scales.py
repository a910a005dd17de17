"""Columns whose values lie on a line: numbers, dates, times of day and durations."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from treemrf.columns.values import (
    decimal_comma,
    fits_either_mark,
    is_amount,
    narrowed,
    number_pattern,
    to_numbers,
)
from treemrf.core.arrays import Floats
from treemrf.core.progress import batches

DAY = 86_400
SERIAL = "serial"  # the spelling of dates as a spreadsheet counts them, in days from the end of 1899

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? "
_WEEKDAY_OR_ZONE = re.compile(rf"^(?i:{_WEEKDAY})| (?:(?:GMT|UTC)[+-][\d:]+|UTC|[A-Z]{{1,3}}T)$")
_MOMENT = re.compile(
    rf"(?:{_WEEKDAY})?(?:"
    r"\d{4}([-/.])\d\d?\1\d|\d{4}-\d\d$|\d\d?([-/.])\d\d?\2\d{4}|\d\d?/\d\d?/\d\d|\d\d([-.])\d\d\3\d\d"
    rf"|\d\d?:\d\d|(?:\d\d?[ -])?{_MONTH}[ -]\d\d?(?:\d|, | \d|$))",
    re.IGNORECASE,
)
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H.%M.%S", "%I:%M %p", "%I:%M:%S %p")
_DURATION = re.compile(r"(?:(\d{1,6}):)?(\d{1,6}):([0-5]\d(?:\.\d+)?)")
_WORDED = ("%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%b %d %Y", "%b %Y", "%b-%y")
_WITH_UNIT = re.compile(
    rf"((?:[$€£¥₹]|USD|EUR|GBP|CHF) ?|)[+\-−]?(?:{number_pattern('.', ',')}|{number_pattern(',', '.')})"
    r"(?<=\d)(?!-$)(\D{0,12})"
)
_NO_UNIT = ("", "")
_MINUS_LAST = re.compile(r"[\d.,' ]*\d-")
_WHOLE = 5  # more than there are codes for no answer
_SERIAL_OF_1970 = 25_569


@dataclass(frozen=True)
class Scale:
    """How texts become values. Dates, times and durations are in seconds.

    ``comma`` means decimal commas. ``spellings`` are the formats of a date, and ``guessed`` says that
    the column did not show its decimal mark, or whether the day comes first. ``unit`` stands before and after
    a number. ``hours`` says that durations are written in three parts, and ``minus_last`` that 5- is -5.
    """

    kind: Literal["numbers", "dates", "times", "durations"]
    comma: bool = False
    spellings: tuple[str, ...] = ()
    day_first: bool | None = None
    guessed: bool = False
    unit: tuple[str, str] = _NO_UNIT
    hours: bool = False
    minus_last: bool = False

    def takes(self, other: "Scale | None") -> bool:
        """Return whether values on another scale can be compared with values on this one."""
        return other is not None and other.kind == self.kind and other.unit in (self.unit, _NO_UNIT)

    def values(self, texts: Sequence[str]) -> Floats:
        """Return the value of each text, or NaN."""
        if not all(text.isascii() for text in texts):
            texts = list(map(narrowed, texts))
        if self.kind == "durations":
            return np.array(list(map(_duration, texts)), float)
        if self.kind == "numbers":
            texts = _without(self.unit, texts)
            return to_numbers(_minus_first(texts) if self.minus_last else texts, self.comma)
        values = np.full(len(texts), np.nan)
        for part in batches(len(texts), "Reading dates"):
            moments, found = _trimmed(texts[part]), values[part]
            for spelling in self.spellings:
                left = np.flatnonzero(np.isnan(found))
                found[left] = _seconds([moments[i] for i in left.tolist()], spelling)
        return values % DAY if self.kind == "times" else values

    def spell(self, value: float) -> str:
        if self.kind == "numbers":
            return f"{'-' * (value < 0)}{self.unit[0]}{abs(value):.15g}{self.unit[1]}"
        if self.kind == "durations":
            minutes, seconds = divmod(value, 60)
            lead = f"{minutes // 60:.0f}:{minutes % 60:02.0f}" if self.hours else f"{minutes:.0f}"
            return f"{lead}:{'0' * (seconds < 10)}{round(seconds, 6):.8g}"
        day, clock = str(np.datetime64(int(value), "s")).split("T")
        clock = clock.removesuffix(":00")
        return clock if self.kind == "times" else f"{day} {clock}".removesuffix(" 00:00")


def is_moment(text: str) -> bool:
    """Return whether a cell starts as a date or a time of day does."""
    return _MOMENT.match(text) is not None


def find_scale(sample: Sequence[str], usual: Scale, *, as_written: bool = False) -> Scale | None:
    """Return the scale of half or more of these texts. ``usual`` settles what they leave open."""
    if not sample:
        return None
    sample = list(map(narrowed, sample))
    unit = _common_unit(sample)
    bare = list(_without(unit, sample))
    # Beside 2+, 2- is a grade.
    signed = bare if as_written or any(text.endswith("+") for text in bare) else _minus_first(bare)
    amounts = list(filter(is_amount, signed))
    if 2 * len(amounts) >= len(sample):
        comma = decimal_comma(amounts, _comma_by_company(amounts, usual.comma))
        return Scale(
            "numbers", comma, guessed=fits_either_mark(amounts), unit=unit, minus_last=signed != bare
        )
    spans = list(filter(_DURATION.fullmatch, sample))
    if 2 * len(spans) >= len(sample) and _count(spans, _CLOCKS)[1]:  # not all of them are on a clock
        return Scale("durations", hours=any(text.count(":") == 2 for text in spans))
    moments = _trimmed(list(filter(is_moment, sample)))
    if 2 * len(moments) < len(sample):
        return None
    if _count(moments, _CLOCKS)[1] == 0 and (":" in moments[0] or _count(moments, ["%d.%m.%y"])[1]):
        return Scale("times", spellings=_count(moments, _CLOCKS)[0])
    by_day, unread_by_day = _count(moments, _date_spellings("%d{0}%m"))
    by_month, unread_by_month = _count(moments, _date_spellings("%m{0}%d"))
    if 2 * (len(moments) - min(unread_by_day, unread_by_month)) < len(sample):
        return None
    guessed = unread_by_day == unread_by_month and by_day != by_month
    day_first = unread_by_day < unread_by_month
    if guessed:
        day_first = "/" not in moments[0] if usual.day_first is None else usual.day_first
    spellings = by_day if day_first else by_month
    return Scale("dates", False, spellings, None if by_day == by_month else day_first, guessed)


def _comma_by_company(amounts: Sequence[str], otherwise: bool) -> bool:
    """Beside many whole numbers such as 950, the mark in 1,200 or 1.200 parts thousands."""
    marks = set(filter(",.".__contains__, "".join(amounts)))
    return marks == {"."} if len(marks) == 1 and sum(map(str.isdecimal, amounts)) >= _WHOLE else otherwise


def _minus_first(texts: Sequence[str]) -> list[str]:
    return [f"-{text[:-1]}" if _MINUS_LAST.fullmatch(text) else text for text in texts]


def _common_unit(sample: Sequence[str]) -> tuple[str, str]:
    """Return what stands before and after the number in most of these texts, as in $5 or 5 kg."""
    matches = (_WITH_UNIT.fullmatch(text) for text in sample if not is_moment(text))
    units = Counter((match[1], match[2]) for match in matches if match)
    return next((unit for unit, count in units.items() if count > max(2, len(sample) / 2)), _NO_UNIT)


def _without(unit: tuple[str, str], texts: Sequence[str]) -> Sequence[str]:
    if unit == _NO_UNIT:
        return texts
    before, after = map(str.strip, unit)
    return [text.removeprefix(before).removesuffix(after).strip() for text in texts]


def _duration(text: str) -> float:
    """Count 37:12 as minutes and seconds. If it means hours and minutes, the order is the same."""
    if match := _DURATION.fullmatch(text):
        return 3600 * int(match[1] or 0) + 60 * int(match[2]) + float(match[3])
    return np.nan


def _trimmed(moments: Sequence[str]) -> list[str]:
    """Drop the names of weekdays and time zones. The time stays as the clock showed it."""
    return [_WEEKDAY_OR_ZONE.sub("", text) for text in moments]


def _date_spellings(order: str) -> list[str]:
    days = [f"{order}{{0}}{year}".format(mark) for year in ("%Y", "%y") for mark in "/.-"]
    days += ["%Y-%m-%d", "%Y/%m/%d", *_WORDED, *(spelling.replace("%b", "%B") for spelling in _WORDED)]
    return ["ISO8601", *days, *map(" ".join, product(days, _CLOCKS))]


def _count(texts: list[str], spellings: Sequence[str]) -> tuple[tuple[str, ...], int]:
    """Return the spellings that these texts use, and how many texts fit none."""
    used = []
    for spelling in spellings:
        unread = [text for text, s in zip(texts, _seconds(texts, spelling), strict=True) if np.isnan(s)]
        if len(unread) < len(texts):
            used.append(spelling)
        texts = unread
    return tuple(used), len(texts)


def _seconds(texts: list[str], spelling: str) -> Floats:
    if not texts:
        return np.empty(0)
    if spelling == SERIAL:
        days = to_numbers(texts, comma="," in "".join(texts))
        return np.where((days > 0) & (days < 1e5), ((days - _SERIAL_OF_1970) * DAY).round(), np.nan)
    import pandas as pd

    # pandas would read "now" and "today" off the clock.
    texts = ["" if text.isalpha() else text for text in texts]
    moments = pd.to_datetime(texts, format=spelling, errors="coerce", utc=True, cache=False).as_unit("s")
    return np.where(moments.isna(), np.nan, moments.asi8)
