"""Columns that tell rows apart and so teach nothing: row numbers, ids, names and free text."""

import numpy as np

from treemrf.columns.profile import FEWEST_ROWS, ID_WORDS, Profile, spread
from treemrf.columns.raw import Column
from treemrf.columns.values import heading_words
from treemrf.core.arrays import Ints

_FEWEST_TEXTS = 5  # in fewer rows, texts that all differ are no sign of names
_MANY = 20
_PERSON_WORDS = frozenset({"respondent", "participant", "subject", "patient", "customer", "user"})
_SERIAL_WORDS = frozenset({"number", "num", "no", "nr", "#", "invoice", "ticket", "serial", "account"})
_COUNTER_WORDS = frozenset({"", "index", "idx", "row", "rownames", "unnamed", "no", "nr", "#"})


def is_named_id(column: Column) -> bool:
    """Return whether the heading is that of an id or of row numbers."""
    words = heading_words(column.name) or [""]
    return words[-1] in ID_WORDS or words[0] == "id" or set(words) <= _COUNTER_WORDS


def identifies_rows(profile: Profile) -> str | None:
    """Return why the column is a row number or an id, if it is one."""
    column, words, whole, levels = profile.column, profile.words, profile.is_whole, profile.levels[0]
    rows, different = len(column.codes), len(profile.texts)
    measured = profile.is_numeric and len(words) > 1 and bool((levels % 1).any())  # shares by "Party ID"
    named_id = (words[-1] in ID_WORDS or words[0] == "id") and not measured
    in_a_run = whole and levels[-1] - levels[0] == rows - 1
    if rows > 2 and is_named_id(column) and column.counts()[profile.codes].max() == 1:
        if in_a_run:
            return "row numbers"
        if column.name.isascii() and (named_id or whole):
            return "an id"
    if whole and different == profile.answers == rows >= FEWEST_ROWS:
        if in_a_run:
            return "row numbers"
        long_and_close = levels[0] >= 1e7 and levels[-1] < 1.5 * levels[0]
        if rows >= _MANY and (long_and_close or (levels[-1] - levels[0] < 3 * rows and _ascends(profile))):
            return "an id"
    # An id may repeat, as a patient's does at each visit.
    serial = whole and words[-1] in _SERIAL_WORDS and different > 0.9 * profile.answers
    person = column.name.lower() in _PERSON_WORDS
    return "an id" if different > _MANY and (named_id or serial or person) else None


def too_varied(profile: Profile, counts: Ints, cap: int) -> str | None:
    """Return why categories with these counts are too many to learn from, if they are."""
    answers, counts = profile.answers, counts[counts > 0]
    mostly_once = len(counts) > cap and 2 * len(counts) > answers
    all_once = (
        len(counts) >= (FEWEST_ROWS if profile.scale else _FEWEST_TEXTS) and len(counts) > 0.9 * answers
    )
    thinly_spread = len(counts) > cap and 5 * np.sort(counts)[-cap:].sum() < answers
    spaces = np.mean([text.count(" ") for text in spread(profile.texts)])
    written_in = spaces >= 4 or (spaces >= 0.5 and answers < profile.rows / 4)
    if mostly_once or all_once or thinly_spread:
        return f"{'free text' if written_in else 'names or ids'} ({len(counts):,} values)"
    # Comments are often "no" or "none", and the rest all differ.
    if spaces >= 2 and np.count_nonzero(counts == 1) >= max(_FEWEST_TEXTS, answers / 4):
        return f"free text ({len(counts):,} values)"
    if 1 < len(counts) == answers < profile.rows / 4:
        return f"only {answers} answers, no two alike"
    return None


def _ascends(profile: Profile) -> bool:
    by_code = np.zeros(len(profile.column.values))
    by_code[profile.codes] = profile.values
    return bool((np.diff(by_code[profile.column.codes]) > 0).all())
