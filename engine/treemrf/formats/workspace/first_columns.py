"""Which columns are not read as when a workspace of format 1, which kept no plans, was saved."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from treemrf.columns.choices import TableOptions
from treemrf.columns.encoder import Decision, Encoder
from treemrf.columns.plan import USUAL_CAP
from treemrf.columns.profile import FEW_VALUES, ID_WORDS, Profile, spread
from treemrf.columns.raw import Column, RawTable
from treemrf.columns.rules.notes import told_apart
from treemrf.columns.rules.ticks import TICKS
from treemrf.columns.rules.weights import UNUSED
from treemrf.columns.scales import SERIAL, Scale, is_moment
from treemrf.columns.values import decimal_comma, folded, is_amount, is_blank
from treemrf.formats.tables.file import TableFile

_BINS = 4
_GENOTYPE = re.compile(r"([A-Za-z])\1", re.IGNORECASE)
_LISTED = 8
_FEW_IDS = 20
_SAMPLE = 200
# The file reader's notes on what that of format 1 did otherwise, and what to say of each.
_NEW_READINGS = {
    r"Filled .* merged": "merged cells fill their rows",
    r"Kept .* as nothing ticked": "empty rows are records with nothing ticked",
    r"Skipped .* of group names": "group names are no part of the header",
    r"Skipped .* of units[^“]*“(?!(?:Open-Ended |Response|[- ])*(?:\S*…)?”)": "rows of units are skipped",
}
_NEW_GUESS = r"Took the encoding for (?!Windows-1252)"
_OWN_DATES = re.compile(r"""^\s*@attribute.*\sdate[ \t]+['"]?+(?!yyyy[-/]MM[-/]dd)\S""", re.I | re.M)
_SPARSE_LATER = re.compile(r"^\s*@data\b(?:\s|%.*)*+[^{](?s:.*?)^[ \t]*\{", re.I | re.M)


def usable_options(encoder: Encoder, options: TableOptions) -> TableOptions:
    """Return the options without the choices for headings that the file is no longer found to have."""
    names = set(encoder.raw.names)
    return replace(options, columns={name: own for name, own in options.columns.items() if name in names})


def change_notes(file: TableFile, options: TableOptions) -> list[str]:
    """Return notes on what the workspace's owner saw otherwise."""
    encoder = file.encoder(options)
    decisions, _ = encoder.decide(usable_options(encoder, options))
    changed = [made.column.name for made in decisions if _differs(made, encoder.usual)]
    notes = [f"Now read differently than when this was saved: {_listed(changed)}."] * bool(changed)
    if encoder.raw.weights is not None:
        notes.append("The rows' weights, which were ignored when this was saved, now count.")
    if lost := sorted(options.columns.keys() - set(encoder.raw.names)):
        notes.append(f"The header is now read differently, so the choices for {_listed(lost)} do not apply.")
    changes = _file_changes(encoder.raw, options) if not file.declares_columns else []
    if file.declares_columns and (encoding := file.spelling(options)[0]):
        changes = _arff_changes("".join(file.pieces(encoding)))
    if changes:
        notes.append(f"The file is now read differently than when this was saved: {'; '.join(changes)}.")
    if any(re.match(_NEW_GUESS, note) for note in encoder.raw.notes):
        notes.append("The encoding is guessed anew, so letters may differ from when this was saved.")
    return notes


def _file_changes(raw: RawTable, options: TableOptions) -> list[str]:
    changes = [said for start, said in _NEW_READINGS.items() if any(re.match(start, n) for n in raw.notes)]
    if options.header is None and raw.has_header:
        if _header_was_a_record(raw):
            changes.append("a first row with numbers in it is the header")
        if raw.rows > 3 and _first_record_was_a_header(raw):
            changes.append("the first record is no part of the header")
    return changes


def _arff_changes(text: str) -> list[str]:
    changes = ["dates are read as the file declares them"] * bool(_OWN_DATES.search(text))
    return changes + ["sparse rows among dense ones are filled in"] * bool(_SPARSE_LATER.search(text))


def _header_was_a_record(raw: RawTable) -> bool:
    """Format 1 counted numbers above numbers against words, unless they ran on as 2021, 2022, 2023 do."""
    numbers = [int(name) for name in raw.names if name.isdecimal()]
    if len(numbers) > 2 and (np.diff(numbers) == 1).all():
        return False
    alike = sum(_is_value(column.name) and _holds_values(column) for column in raw.columns)
    return alike > sum(_can_head(column.name, column) for column in raw.columns)


def _first_record_was_a_header(raw: RawTable) -> bool:
    """Format 1 took a row for a header if no cell recurred, and half stood out from their columns."""
    cells = [(column.values[column.codes[0]], column) for column in raw.columns if column.codes[0]]
    if any(_is_value(cell) or column.counts()[column.codes[0]] > 1 for cell, column in cells):
        return False
    return sum(_can_head(*each) for each in cells) >= max(2, len(cells) / 2)


def _can_head(text: str, column: Column) -> bool:
    if _holds_values(column):
        return not _is_value(text)
    return int(np.count_nonzero(column.counts() == 1)) - 1 <= 0.2 * len(column.codes)


def _holds_values(column: Column) -> bool:
    texts = [text for text in column.texts(slice(_SAMPLE)) if not is_blank(text)]
    return sum(map(_is_value, texts)) >= 0.7 * len(texts) > 0


def _is_value(text: str) -> bool:
    return is_amount(text) or is_moment(text)


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(told_apart(names)[:_LISTED]) + more


def _differs(made: Decision, usual: Scale) -> bool:
    column, choice, plan = made.column, made.choice, made.plan
    if plan.use == "aside":
        return bool(plan.weighs) or plan.remarks == (UNUSED,)
    if plan.parted_by or any(map(is_blank, plan.answers)):
        return True
    profile = Profile(column, plan.scale or Scale("numbers"), plan.blanks)
    if plan.scale and _numbers_differ(plan.scale, profile, usual):
        return True
    if choice.use == "auto" and profile.words[-1] in ID_WORDS and len(profile.texts) > _FEW_IDS:
        return True
    if _blanks_differ(profile, choice.blanks):
        return True
    if plan.says("tick box"):
        answer, name = folded(profile.texts[0]), folded(column.name)
        was_tick = (
            answer in TICKS or answer == name or name.startswith(f"{answer} (") or f"[{answer}]" in name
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


def _numbers_differ(scale: Scale, profile: Profile, usual: Scale) -> bool:
    if scale.kind != "numbers" or profile.column.numeric:
        return SERIAL in scale.spellings
    return scale.minus_last or scale.comma != decimal_comma(spread(profile.texts), usual.comma)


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
