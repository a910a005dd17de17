"""Deciding what becomes of one column, within what the user has chosen."""

import re
from bisect import bisect
from dataclasses import replace

import numpy as np

from treemrf.columns.choices import ColumnChoice
from treemrf.columns.decided import ColumnPlan, Remark
from treemrf.columns.profile import Profile
from treemrf.columns.rules.bins import bins_at, quantile_bins
from treemrf.columns.rules.several import SEPARATORS, list_separator, plan_choices
from treemrf.columns.rules.spellings import Groups, case_matters, signs_in, spelled_as_codes
from treemrf.columns.rules.ticks import TICKS
from treemrf.columns.rules.useless import identifies_rows, too_varied
from treemrf.columns.scales import SERIAL
from treemrf.columns.values import Key, folded
from treemrf.core.limits import MAX_NAME_LENGTH, MAX_STATES
from treemrf.core.wording import counted, examples, quoted
from treemrf.model.names import find_name, make_unique

BLANK, _UNTICKED = "(blank)", "(not ticked)"
FEWEST_BINS, MOST_BINS = 4, 10
USUAL_CAP = 20

_TICK_BOX = Remark("a tick box, so a blank is an answer", kind="tick box")
_BINS = (FEWEST_BINS, 5, 6, 8, MOST_BINS)
_ROWS_FOR_BINS = (1_000, 3_000, 10_000, 30_000)
_LONGEST_STATE = MAX_NAME_LENGTH - 10  # A longer answer is named by its start, and a number if need be.
_WORDS_AMONG_NUMBERS = 5


def plan_columns(
    profile: Profile, choice: ColumnChoice, *, among_ticks: bool, most_bins: int
) -> list[ColumnPlan]:
    """Return the plan for a column or, if its cells list several choices, one for each of those."""
    if (among_ticks or choice.blank_is_answer) and _is_tick_box(profile, among_ticks):
        choice = replace(choice, blank_is_answer=None)  # It speaks of the rows with no tick in any box.
    separator = None
    if choice.use == "choices" or (choice.use == "auto" and not choice.cuts):
        separator = list_separator(profile)
    if choice.use == "choices" and not separator:
        separator = max(SEPARATORS[::-1], key="".join(profile.texts).count)
    if not separator or not any(profile.listed(separator)):
        return [plan_column(profile, choice, among_ticks=among_ticks, most_bins=most_bins)]
    plans = plan_choices(profile, separator, choice.name or profile.column.name, choice.cap)
    return [_with_marks(plan, profile, choice) for plan in plans]


def plan_column(
    profile: Profile, choice: ColumnChoice, *, among_ticks: bool = False, most_bins: int = MOST_BINS
) -> ColumnPlan:
    """Return the plan for a column whose cells hold one answer each.

    ``among_ticks`` says that a column beside it holds only one answer and blanks.
    """
    name, auto = profile.column.name, choice.use == "auto" and not choice.cuts
    if choice.use == "aside" or not profile.answers:
        plan = ColumnPlan.aside(name, "as chosen" if profile.answers else "empty")
    elif auto and (reason := identifies_rows(profile)):
        plan = ColumnPlan.aside(name, reason)
    elif len(profile.levels[0]) and (choice.use == "bins" or choice.cuts or (auto and profile.wants_bins)):
        plan = _bins(profile, choice, most_bins)
    else:
        tick_box = choice.blank_is_answer is None and _is_tick_box(profile, among_ticks)
        plan = _categories(profile, choice, tick_box=tick_box)
        if tick_box:
            plan = _with_blank_state(plan, profile, _TICK_BOX, _UNTICKED)
    if plan.use != "aside":
        plan = _finished(plan, profile, choice)
    return _with_marks(plan, profile, choice)


def _finished(plan: ColumnPlan, profile: Profile, choice: ColumnChoice) -> ColumnPlan:
    said = []
    if (choice.use == "bins" or choice.cuts) and plan.use != "bins":
        said.append(Remark("no numbers or dates to put into bins"))
    if plan.scale and plan.scale.guessed and plan.scale.kind == "numbers":
        reading = "1,500 is 1.5 and 1.500 is 1500" if plan.scale.comma else "1.500 is 1.5 and 1,500 is 1500"
        said.append(Remark(f"read so that {reading}, though the other way fits too"))
    elif plan.scale and plan.scale.guessed:
        order = "day before month" if plan.scale.day_first else "month before day"
        said.append(Remark(f"read with {order}, though either order fits"))
    if plan.scale and plan.scale.minus_last:
        said.append(Remark("a minus after a number read as its sign"))
    if plan.scale and SERIAL in plan.scale.spellings:
        said.append(Remark("numbers read as a spreadsheet's dates"))
    if choice.blank_is_answer:
        plan = _with_blank_state(plan, profile, Remark("a blank is an answer"))
    if plan.use == "categories" and (choice.merge or choice.order):
        plan = _rearranged(plan, profile, choice)
    constant = len(plan.states) == 1 or (len(profile.texts) == 1 and plan.blank_state < 0)
    if choice.use == "auto" and constant and not choice.cuts:
        only = profile.texts[0] if len(plan.states) > 1 else plan.states[0]
        return ColumnPlan.aside(
            plan.name, f"always {quoted(only)}" + " or blank" * (profile.answers < profile.rows)
        )
    names = (text if len(text) <= _LONGEST_STATE else text[:_LONGEST_STATE] + "…" for text in plan.states)
    states = tuple(make_unique(names))
    return replace(plan, name=choice.name or plan.name, states=states, said=(*plan.said, *said))


def _with_marks(plan: ColumnPlan, profile: Profile, choice: ColumnChoice) -> ColumnPlan:
    blanked = sorted(profile.blanked.items(), key=lambda item: -item[1])
    said = [Remark(f"{quoted(text)} read as blank", cells, "blanked") for text, cells in blanked]
    said += [Remark(f"{quoted(text)} kept as an answer", cells) for text, cells in profile.spared.items()]
    return replace(
        plan,
        source=profile.column.name,
        said=plan.said if plan.use == "aside" else (*plan.said, *said),
        blanks=tuple(dict.fromkeys([*profile.blanked, *(choice.blanks or ())])),
        answers=tuple(dict.fromkeys([*profile.spared, *choice.answers, *_declared_marks(plan, profile)])),
    )


def _declared_marks(plan: ColumnPlan, profile: Profile) -> tuple[str, ...]:
    """Rows from a plain file must find the states that this one declares."""
    declared = profile.column.declared and plan.use != "aside"
    return ColumnPlan.of_states(plan.name, plan.states).answers if declared else ()


def _is_tick_box(profile: Profile, among_ticks: bool) -> bool:
    """Return whether the only answer is a tick or the name of an option, so that a blank means "no"."""
    if not 0 < len(profile.texts) <= 3 or profile.answers == profile.rows:
        return False
    answer, *others = set(map(folded, profile.texts))
    named = re.search(rf"(?<!\w){re.escape(answer)}(?!\w)", folded(profile.column.name).replace("_", " "))
    signs = answer in TICKS, among_ticks  # R writes NA for an empty box, but so it does for no answer.
    return not others and bool(named or (all(signs) if profile.blanked else any(signs)))


def _with_blank_state(plan: ColumnPlan, profile: Profile, why: Remark, state: str = BLANK) -> ColumnPlan:
    said = (*plan.said, replace(why, cells=profile.rows - profile.answers))
    return replace(plan, states=(*plan.states, state), blank_state=len(plan.states), said=said)


def _bins(profile: Profile, choice: ColumnChoice, most: int) -> ColumnPlan:
    """Bin what is on the scale. Words among the numbers, such as "refused", stay answers."""
    name, scale = profile.column.name, profile.scale
    assert scale is not None
    words = np.flatnonzero(np.isnan(profile.values))
    wordy = len(words) > max(2 * _WORDS_AMONG_NUMBERS, len(profile.texts) // 10)
    if choice.use == "auto" and not choice.cuts and wordy:
        return _categories(profile, choice)
    if choice.cuts:
        edges, names = bins_at(choice.cuts, profile.levels[0], scale, name)
    else:
        earned = max(min(_BINS[bisect(_ROWS_FOR_BINS, profile.answers)], most), FEWEST_BINS)
        edges, names = quantile_bins(*profile.levels, min(choice.bins or earned, MAX_STATES - 8), scale)
    shown = "; ".join([*names[:MOST_BINS], *["…"] * (len(names) > MOST_BINS)])
    said = [Remark(f"{scale.kind} in {counted(len(names), 'bin')} ({shown})")]
    states: tuple[str, ...] = ()
    state_of: dict[Key, int] = {}
    if len(words):
        groups = Groups(profile, words, None, choice.exact)
        states, state_of, merged = groups.states(_WORDS_AMONG_NUMBERS, len(names))
        said += [Remark(f"{examples(states)} kept beside the bins", int(groups.counts.sum())), *merged]
    if len(signs := signs_in(profile.texts)) > 1:
        said.append(Remark(f"{' and '.join(signs)} read as one unit"))
    states = (*names, *states)
    return ColumnPlan(
        name, "bins", states, tuple(said), state_of, scale, tuple(edges), keeps_case=choice.exact
    )


def _categories(profile: Profile, choice: ColumnChoice, *, tick_box: bool = False) -> ColumnPlan:
    column, auto, everything = profile.column, choice.use == "auto", np.arange(len(profile.texts))
    # Folding a million ids only to set them aside would be slow.
    if auto and len(profile.texts) > 10_000 and (reason := too_varied(profile, profile.counts, MAX_STATES)):
        return ColumnPlan.aside(column.name, reason)
    exact = choice.exact or column.declared
    scale = None if exact or profile.is_code or spelled_as_codes(profile) else profile.scale
    keeps_case = exact or (not tick_box and case_matters(profile.texts))
    groups = Groups(profile, everything, scale, keeps_case, declared=column.declared)
    if len(groups.keys) == 1 < len(profile.texts) and not tick_box:  # Then the spelling is the answer.
        groups = Groups(profile, everything, None, keeps_case=True)
    cap = choice.cap or (MAX_STATES if column.declared else USUAL_CAP)
    cap = min(cap, MAX_STATES - bool(choice.blank_is_answer or tick_box))
    if auto and (reason := too_varied(profile, groups.counts, cap)):
        return ColumnPlan.aside(column.name, reason)
    states, state_of, said = groups.states(cap)
    return ColumnPlan(
        column.name, "categories", states, tuple(said), state_of, groups.scale, keeps_case=groups.keeps_case
    )


def _rearranged(plan: ColumnPlan, profile: Profile, choice: ColumnChoice) -> ColumnPlan:
    """Merge and order the states as chosen. Those that the order does not name follow the rest."""
    names, unknown = list(plan.states), []
    for old, new in choice.merge.items():
        if (state := find_name(plan.states, old)) is None:
            unknown.append(old)
        else:
            names[state] = new
    states = list(dict.fromkeys(names))
    places = [find_name(states, text) for text in choice.order]
    unknown += [text for text, place in zip(choice.order, places, strict=True) if place is None]
    states = list(dict.fromkeys([*(states[place] for place in places if place is not None), *states]))
    moved, said = list(map(states.index, names)), []
    rows = np.bincount(plan.lookup(profile)[0] + 1, profile.all_counts, len(names) + 1)[1:]
    for new in states:
        if old_states := [state for state, name in enumerate(names) if name == new != plan.states[state]]:
            listed = examples([plan.states[state] for state in old_states])
            said.append(Remark(f"{listed} read as {quoted(new)}", int(rows[old_states].sum())))
    if unknown:
        said.append(Remark(f"no answer {examples(unknown)} to merge or order"))
    return replace(
        plan,
        states=tuple(states),
        said=(*plan.said, *said),
        state_of={key: moved[state] for key, state in plan.state_of.items()},
        blank_state=plan.blank_state if plan.blank_state < 0 else moved[plan.blank_state],
    )
