"""What a column holds: its answers, how often each was given, and their values if they lie on a line."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from treemrf.columns.blanks import FEW_VALUES, is_answer_among, is_mark, missing_codes
from treemrf.columns.raw import Column
from treemrf.columns.scales import SERIAL, Scale, find_scale
from treemrf.columns.values import folded, heading_words
from treemrf.core.arrays import Bools, Floats, Ints

__all__ = ["FEWEST_ROWS", "FEW_VALUES", "ID_WORDS", "Profile", "spread"]

FEWEST_ROWS = 8  # in fewer rows, numbers that all differ are no sign of anything
ID_WORDS = frozenset({"id", "uid", "uuid", "guid", "key", "rowid", "userid", "identifier"})

_SAMPLE = 400
_PADDED = re.compile(r"0\d{2,}|\d{17,}")  # or too long for a float to tell from the next
_CODE_WORDS = frozenset({"zip", "zipcode", "postcode", "code", "fips", "phone", "sku"})
_DOTTED_CODE_WORDS = frozenset({"version", "icd", "code"})
_MONEY_WORDS = frozenset({"price", "cost", "amount", "fee", "fare", "paid", "total", "usd", "eur"})
_DATE_WORDS = frozenset({"date", "datetime", "timestamp", "datum", "fecha"})
_SERIALS = 29_221, 55_153  # 1980 to 2050. SAS, Stata and R count the days since then in lower numbers.


class Profile:
    """The answers in a column: their ``texts``, their ``counts``, and their ``values`` on ``scale``, or NaN.

    ``codes`` says which of the column's values they are. ``blanked`` counts the cells of each text that was
    taken for no answer, and ``spared`` those of each that only looks so. The argument ``blanks`` takes the
    place of the numeric codes that would be found, ``answers`` are never blank, and row ``i`` stands for
    ``repeats[i]`` rows. Unless taken ``as_written``, 5- may be -5, and 45000 a date. ``comma`` says
    whether decimals follow a comma, if the numbers leave that open.
    """

    def __init__(
        self,
        column: Column,
        usual: Scale,
        blanks: Collection[str] | None = None,
        answers: Collection[str] = (),
        repeats: Ints | None = None,
        *,
        as_written: bool = False,
        comma: bool | None = None,
    ) -> None:
        self.column, self.words = column, heading_words(column.name) or [""]
        self.all_counts: Ints = np.bincount(column.codes, repeats, len(column.values)).astype(np.int64)
        self.blanked: dict[str, int] = {}
        self.spared: dict[str, int] = {}
        self._listed: dict[str, list[dict[str, str]]] = {}
        self.codes = self._unmarked(answers)
        self.texts = [column.values[code] for code in self.codes.tolist()]
        self.scale = find_scale(spread(self.texts), usual, as_written=as_written)
        if self.scale and self.is_numeric and column.numeric:
            self.scale = replace(self.scale, comma=False, guessed=False)
        elif self.scale and self.is_numeric and self.scale.guessed and comma is not None:
            self.scale = replace(self.scale, comma=comma)
        self.values: Floats = self._values_of(self.texts)
        self.counts: Ints = self.all_counts[self.codes]
        if blanks:
            self._drop(self._among(blanks), answers)
        elif blanks is None and self.is_numeric and not (column.declared or column.missing):
            amounts = not _MONEY_WORDS.isdisjoint(self.words) or bool(self.scale and any(self.scale.unit))
            self._drop(np.isin(self.values, list(missing_codes(*self.levels, amounts=amounts))), answers)
        if not as_written and self._holds_serials:
            self.scale = Scale("dates", spellings=(SERIAL,))
            self.values = self._values_of(self.texts)
            vars(self).pop("levels", None)
        self.answers, self.rows = int(self.counts.sum()), int(self.all_counts.sum())

    @cached_property
    def levels(self) -> tuple[Floats, Ints]:
        """The different values on the scale, ascending, and how many rows hold each."""
        on_scale = ~np.isnan(self.values)
        levels, level_of = np.unique(self.values[on_scale], return_inverse=True)
        return levels, np.bincount(level_of, self.counts[on_scale]).astype(np.int64)

    @property
    def is_numeric(self) -> bool:
        return self.scale is not None and self.scale.kind == "numbers"

    @cached_property
    def is_whole(self) -> bool:
        return bool(self.is_numeric and len(self.values) and (self.values % 1 == 0).all())

    @property
    def is_code(self) -> bool:
        """Whether numbers name things, as postcodes and versions do, and so have no order."""
        if not self.is_whole:
            return self.is_numeric and not self.column.numeric and self.words[-1] in _DOTTED_CODE_WORDS
        return self.words[-1] in _CODE_WORDS | ID_WORDS or any(map(_PADDED.fullmatch, spread(self.texts)))

    @property
    def wants_bins(self) -> bool:
        levels = len(self.levels[0])
        many = levels > FEW_VALUES or levels >= max(FEWEST_ROWS, 0.75 * self.answers)
        return many and not self.is_code and not self.column.declared

    @property
    def _holds_serials(self) -> bool:
        if _DATE_WORDS.isdisjoint(self.words) or not self.is_numeric or self.column.declared:
            return False
        levels = self.levels[0]
        return len(levels) > 0 and _SERIALS[0] <= levels[0] and levels[-1] <= _SERIALS[1]

    def listed(self, separator: str) -> list[dict[str, str]]:
        """Return the choices that each answer lists, by their folded texts."""
        if separator not in self._listed:
            parted = (filter(None, map(str.strip, text.split(separator))) for text in self.texts)
            self._listed[separator] = [{folded(part): part for part in parts} for parts in parted]
        return self._listed[separator]

    def _unmarked(self, answers: Collection[str]) -> Ints:
        """Return the codes of the values that are in use, but for the empty one and marks such as NA."""
        column, texts = self.column, self.column.values
        kept = self.all_counts > 0
        used = np.flatnonzero(kept).tolist()
        marked = [code for code in used if is_mark(texts[code]) or texts[code] in column.missing]
        kept[marked] = False
        others = [texts[code] for code in np.flatnonzero(kept)[:_SAMPLE].tolist()]
        for code in marked:
            if not (text := texts[code]):
                continue
            declared = column.declared and text not in column.missing
            guessed = not declared and text not in column.missing and is_answer_among(text, others)
            kept[code] = declared or guessed or text in answers
            if not declared:
                (self.spared if kept[code] else self.blanked)[text] = int(self.all_counts[code])
        return np.flatnonzero(kept)

    def _values_of(self, texts: Sequence[str]) -> Floats:
        return self.scale.values(texts) if self.scale else np.full(len(texts), np.nan)

    def _among(self, texts: Collection[str]) -> Bools:
        """Return which of the answers are one of these texts, in any spelling."""
        words, found = set(map(folded, texts)), np.isin(self.values, self._values_of(list(texts)))
        for i in np.flatnonzero(np.isnan(self.values)).tolist():
            found[i] = folded(self.texts[i]) in words
        return found

    def _drop(self, dropped: Bools, answers: Collection[str]) -> None:
        spared = dropped & self._among(answers) if answers else np.zeros_like(dropped)
        for i in np.flatnonzero(dropped).tolist():
            self.spared.pop(self.texts[i], None)
            (self.spared if spared[i] else self.blanked)[self.texts[i]] = int(self.counts[i])
        if not (keep := spared | ~dropped).all():
            self.codes, self.values, self.counts = self.codes[keep], self.values[keep], self.counts[keep]
            self.texts = [self.texts[i] for i in np.flatnonzero(keep).tolist()]
            vars(self).pop("levels", None)


def spread(texts: Sequence[str]) -> list[str]:
    """Return a few hundred of the texts, from all over the list."""
    return list(texts[:: len(texts) // _SAMPLE + 1])
