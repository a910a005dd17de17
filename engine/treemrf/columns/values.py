"""What the text of a cell means: no answer, a category or a number."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import timedelta

import numpy as np

from treemrf.core.arrays import Floats

Key = str | float
"""What tells categories apart: a value on the column's scale, or else a text."""

BLANKS = frozenset(
    {"", "?", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)


def number_pattern(marks: str = ".,", groups: str = "") -> str:
    """Return the pattern of an unsigned number with one of these decimal marks, and marks of thousands."""
    grouped = rf"[1-9]\d{{0,2}}(?:[{groups}'’ \xa0\u202f]\d{{3}})++|" if groups else ""
    return rf"(?:(?:{grouped}\d++)(?:[{marks}]\d*+)?|[{marks}]\d++)(?:[eE][+-]?\d++)?"


_NUMBER = re.compile(rf"[+\-−]?{number_pattern()}")
_AMOUNT = r"[+\-−(]?[$€£¥₹]? ?[\-−]?{}\s?[%$€£¥₹]?\)?"
_WITH_POINT = re.compile(_AMOUNT.format(number_pattern(".", ",")))
_WITH_COMMA = re.compile(_AMOUNT.format(number_pattern(",", ".")))
_DRESSING = dict.fromkeys("$€£¥₹%'’ \xa0\u202f)", "") | {"−": "-", "(": "-"}
_PLAIN = {
    False: str.maketrans(_DRESSING | {",": ""}),
    True: str.maketrans(_DRESSING | {".": "", ",": "."}),
}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|#")
_NARROW = {0xFEE0 + code: code for code in range(ord("!"), ord("~") + 1)}
_SLICE = 20_000  # a word among the numbers sends only its own slice the slow way


def is_blank(text: str) -> bool:
    """Return whether a cell says that there is no answer. "None" is an answer."""
    return text.lower() in BLANKS


def narrowed(text: str) -> str:
    """Return a text with the full-width digits, letters and marks of East Asian keyboards as plain ones."""
    return text if text.isascii() else text.translate(_NARROW)


def folded(text: str) -> str:
    """Return what is left of a category when letter case, width and spacing do not count."""
    return " ".join(narrowed(text).casefold().split())


def heading_words(heading: str) -> list[str]:
    """Return the words of a heading in lower case: parent and id of parentID, parent_id or Parent Id."""
    return [word.lower() for word in _WORD.findall(heading)]


def is_number(text: str) -> bool:
    """Return whether a cell is a bare number, with a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(text) is not None


def to_number(text: str) -> float:
    """Return the value of a cell for which `is_number` holds."""
    return _amount(text, comma="," in text)


def is_amount(text: str) -> bool:
    """Return whether a cell is a number as people write it: 2,5 or 1,200.50 or $3 or 15%."""
    return bool(_WITH_POINT.fullmatch(text) or _WITH_COMMA.fullmatch(text))


def decimal_comma(texts: Iterable[str], otherwise: bool = False) -> bool:
    """Return whether these numbers have decimal commas. A number such as 1,200 cannot tell."""
    lead = sum(bool(_WITH_COMMA.fullmatch(text)) - bool(_WITH_POINT.fullmatch(text)) for text in texts)
    return lead > 0 if lead else otherwise


def fits_either_mark(texts: Sequence[str]) -> bool:
    """Return whether some of these numbers have a mark, and each could be decimal or part thousands."""
    marked = [text for text in texts if "." in text or "," in text]
    return bool(marked) and all(
        _WITH_POINT.fullmatch(text) and _WITH_COMMA.fullmatch(text) for text in marked
    )


def to_numbers(texts: Sequence[str], comma: bool) -> Floats:
    """Return the value of each text, or NaN where it is not a finite number."""
    numbers = np.empty(len(texts))
    for start in range(0, len(texts), _SLICE):
        numbers[start : start + _SLICE] = _to_numbers(texts[start : start + _SLICE], comma)
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def _to_numbers(texts: Sequence[str], comma: bool) -> list[float]:
    joined = "".join(texts)
    if "_" not in joined and not (comma and "." in joined):
        try:
            return list(map(float, [text.replace(",", ".") for text in texts] if comma else texts))
        except ValueError:
            pass
    return [_amount(text, comma) for text in texts]


def _amount(text: str, comma: bool) -> float:
    for style in (comma, not comma):
        if (_WITH_COMMA if style else _WITH_POINT).fullmatch(text):
            try:
                return float(text.translate(_PLAIN[style]))
            except ValueError:
                break
    return math.nan


def cell_text(value: object) -> str:
    """Return the text of a workbook's or a data frame's value, as a CSV file would hold it."""
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else f"{value:.15g}" if isinstance(value, float) else str(value)
    if isinstance(value, timedelta) and value >= timedelta(0):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".rstrip("0").rstrip(".")
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    return "" if value is None else str(value).strip()
