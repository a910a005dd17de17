"""Which of a column's texts stand for no answer, where its file does not say."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from treemrf.columns.values import BLANKS
from treemrf.core.arrays import Floats, Ints

FEW_VALUES = 12  # rating scales and months stay as they are

_DASHES = frozenset({"-", "--", "–", "—", ".", "..", "...", "…"})
_MARKS = BLANKS | _DASHES
_SALES_REGIONS = frozenset({"APAC", "EMEA"})
_LONGEST_CODE = 5
_LOW_CODE = re.compile(r"-(?:9*[789]|77+|88+|\d00+)")
_HIGH_CODE = re.compile(r"9+[789]")


def is_mark(text: str) -> bool:
    """Return whether a text, taken alone, says that there is no answer."""
    return text.lower() in _MARKS


def is_answer_among(mark: str, others: Sequence[str]) -> bool:
    """Return whether the other answers show a mark to be one of them.

    >>> [is_answer_among("NA", others) for others in (["EU", "AS"], ["M", "F"], ["YES", "NO"], ["Oslo"])]
    [True, False, False, False]
    """
    if mark in _DASHES:
        return mark.replace("-", "+") in others
    if mark.lower() != "na":
        return False
    like_it = str.isupper if mark.isupper() else str.islower if mark.islower() else str.istitle
    if not all(len(text) <= _LONGEST_CODE and text.isalpha() and like_it(text) for text in others):
        return False
    return any((len(text) == 2 and text.lower() != "no") or text in _SALES_REGIONS for text in others)


@np.errstate(over="ignore")  # A gap too wide for a float still compares rightly.
def missing_codes(levels: Floats, counts: Ints, *, amounts: bool) -> Collection[float]:
    """Return those of a column's ascending numbers that are codes for no answer, as they lie off its scale.

    A high code is only found beside a run of whole numbers, and never among ``amounts`` of money.

    >>> missing_codes(np.array([-1.0, 1, 2, 3, 99]), np.full(5, 9), amounts=False)
    [-1.0, 99.0]
    """
    high = [] if amounts else [level for level in levels[-3:].tolist() if _is(_HIGH_CODE, level)]
    low = [level for level in levels[: FEW_VALUES // 2].tolist() if level < 0]
    rest = levels[len(low) : len(levels) - len(high)]
    if _is_run(rest) and rest[0] >= 0:
        span = rest[-1] - rest[0]
        # -2, -1, 1, 2 is a scale of its own, and so is -1, 0, 1.
        rated = rest[0] == 1 and max(3, 2 * len(low)) <= rest[-1] == len(rest) <= FEW_VALUES
        apart = rated and counts.mean() > 2  # enough rows that a 0 would have come up
        low = [level for level in low if level % 1 == 0 and (apart or _far_below(level, rest[0] - span))]
        return [*low, *(level for level in high if level - rest[-1] > 3 * span)]
    if len(levels) < 4 or counts[0] < 2:
        return []
    typical = levels[len(levels) * 9 // 10] - levels[max(len(levels) // 10, 1)]
    alone = levels[1] - levels[0] > 2 * typical or (levels[1] >= 0 and len(levels) > FEW_VALUES)
    return [float(levels[0])] if alone and _is(_LOW_CODE, levels[0]) else []


def _is_run(levels: Floats) -> bool:
    return len(levels) > 1 and levels[-1] - levels[0] < 1.5 * len(levels) and not (levels % 1).any()


def _far_below(level: float, bound: float) -> bool:
    return _is(_LOW_CODE, level) and (level < bound or level <= -97)


def _is(code: re.Pattern[str], level: float) -> bool:
    return code.fullmatch(f"{level:.15g}") is not None
