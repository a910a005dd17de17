"""Which columns are not read as when a workspace of format 1, which kept no plans, was saved."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from treemrf.columns.choices import TableOptions
from treemrf.columns.encoder import Decision, Encoder
from treemrf.columns.plan import USUAL_CAP
from treemrf.columns.profile import FEW_VALUES, Profile
from treemrf.columns.raw import Column, RawTable
from treemrf.columns.rules.notes import told_apart
from treemrf.columns.rules.ticks import TICK_BOX
from treemrf.columns.rules.weights import UNUSED
from treemrf.columns.scales import Scale
from treemrf.columns.values import folded, is_amount, is_blank

_BINS = 4
_TICKS = frozenset({"x", "✓", "✔", "checked", "selected", "yes", "y", "true", "1"})
_GENOTYPE = re.compile(r"([A-Za-z])\1", re.IGNORECASE)
_LISTED = 8
# The file reader's notes on what that of format 1 did otherwise, and what to say of each.
_NEW_READINGS = {
    r"Filled .* merged": "merged cells fill their rows",
    r"Skipped .* of units": "rows of units or types are skipped",
    r"Took the encoding for (?!Windows-1252)": "the encoding is guessed anew",
}


def usable_options(encoder: Encoder, options: TableOptions) -> TableOptions:
    """Return the options without the choices for headings that the file is no longer found to have."""
    names = set(encoder.raw.names)
    return replace(options, columns={name: own for name, own in options.columns.items() if name in names})


def change_notes(encoder: Encoder, options: TableOptions) -> list[str]:
    """Return notes on what the workspace's owner saw otherwise."""
    decisions, _ = encoder.decide(usable_options(encoder, options))
    changed = [made.column.name for made in decisions if _differs(made)]
    notes = [f"Now read differently than when this was saved: {_listed(changed)}."] * bool(changed)
    if encoder.raw.weights is not None:
        notes.append("The rows' weights, which were ignored when this was saved, now count.")
    if lost := sorted(options.columns.keys() - set(encoder.raw.names)):
        notes.append(f"The header is now read differently, so the choices for {_listed(lost)} do not apply.")
    if changes := _file_changes(encoder.raw, options):
        notes.append(f"The file may now be read differently than when this was saved: {'; '.join(changes)}.")
    return notes


def _file_changes(raw: RawTable, options: TableOptions) -> list[str]:
    changes = [said for start, said in _NEW_READINGS.items() if any(re.match(start, n) for n in raw.notes)]
    if options.header is None and raw.has_header and any(map(is_amount, raw.names)):
        changes.append("a first row with numbers in it is the header")
    if ".arff" in raw.name.lower():
        changes.append("dates, and sparse rows among dense ones, are read as the file declares them")
    elif options.header is None and raw.has_header and all(map(_starts_with_a_lone_word, raw.columns)):
        changes.append("the first record is no part of the header")
    return changes


def _starts_with_a_lone_word(column: Column) -> bool:
    first = column.codes[0]
    return column.counts()[first] == 1 and not is_amount(column.values[first])


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(told_apart(names)[:_LISTED]) + more


def _differs(made: Decision) -> bool:
    column, choice, plan = made.column, made.choice, made.plan
    if plan.use == "aside":
        return bool(plan.weighs) or plan.remarks == (UNUSED,)
    if plan.parted_by or any(map(is_blank, plan.answers)):
        return True
    profile = Profile(column, plan.scale or Scale("numbers"), plan.blanks)
    if _blanks_differ(profile, choice.blanks):
        return True
    if any(remark.text == TICK_BOX for remark in plan.said):
        answer, name = folded(profile.texts[0]), folded(column.name)
        was_tick = (
            answer in _TICKS or answer == name or name.startswith(f"{answer} (") or f"[{answer}]" in name
        )
        return not was_tick or bool(profile.blanked) or bool(made.skipped is not None and made.skipped.any())
    if plan.use == "bins":
        few = len(profile.levels[0]) <= FEW_VALUES and len(profile.texts) < profile.answers
        return (choice.use == "auto" and few) or (choice.bins is None and len(plan.edges) >= _BINS)
    answers = len(plan.states) - (plan.blank_state >= 0)
    if column.declared:
        return answers > min(len(profile.texts), choice.cap or USUAL_CAP)
    return _groups(profile) < len(plan.state_of) or (
        not profile.is_whole and profile.is_code and answers > FEW_VALUES
    )


def _blanks_differ(profile: Profile, chosen: Collection[str] | None) -> bool:
    """Format 1 found dashes only among numbers, and codes only among many, but there any 999."""
    levels, counts = profile.levels
    for text in profile.blanked:
        is_code = any(map(str.isdigit, text))
        found = chosen is None and profile.is_numeric and not (is_code and len(levels) < FEW_VALUES)
        if not (is_blank(text) or found or text in (chosen or ())):
            return True
    if chosen is not None or not profile.is_numeric or len(levels) <= FEW_VALUES or counts[-1] < 2:
        return False
    far = levels[-1] - levels[-2] > 3 * (levels[-2] - levels[1])
    return bool(far and re.fullmatch("99+", f"{levels[-1]:.15g}"))


def _groups(profile: Profile) -> int:
    """Format 1 merged all that had one value, or one text but for its case."""
    if all(map(_GENOTYPE.fullmatch, profile.texts)):
        return len(profile.texts)
    by_text = np.isnan(profile.values) | (profile.is_whole and profile.is_code)
    words = {folded(profile.texts[i]) for i in np.flatnonzero(by_text).tolist()}
    return len(words) + len(np.unique(profile.values[~by_text]))
