"""From a raw table to state indices, with notes on what was done to each column."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from treemrf.columns.choices import ColumnChoice, TableOptions
from treemrf.columns.decided import ColumnPlan, Remark
from treemrf.columns.plan import MOST_BINS, plan_columns
from treemrf.columns.profile import Profile
from treemrf.columns.raw import Column, RawTable
from treemrf.columns.rules.notes import column_notes, told_apart
from treemrf.columns.rules.ticks import Block, find_blocks, skipped_rows, with_block
from treemrf.columns.rules.weights import (
    UNUSED,
    Weighing,
    chosen_kind,
    is_named_weight,
    numbers_of,
    usual_kind,
    weigh,
    weighing_plan,
)
from treemrf.columns.scales import Scale
from treemrf.columns.values import decimal_comma, is_blank
from treemrf.core.arrays import Bools, Ints
from treemrf.core.errors import InputError
from treemrf.core.limits import MAX_COLUMNS, MAX_TOTAL_STATES, check_limit, check_memory
from treemrf.core.progress import batches, report
from treemrf.core.wording import counted, examples, quoted
from treemrf.model.names import find_name, loose_name, make_unique
from treemrf.model.propagation import MISSING

_BLOCK_CELLS = 2**21
_Kept = tuple[Column, Ints, Bools | None]  # with the state of each value, and the rows that skipped it


class Encoded(NamedTuple):
    """``codes`` has a column for each of the ``plans`` that is not set aside."""

    codes: Ints
    plans: tuple[ColumnPlan, ...]
    notes: list[str]
    weighing: Weighing


class Decision(NamedTuple):
    """What becomes of one column of the file: one plan, or one for each choice that its cells list.

    For each plan, ``lookups`` holds the state of each of the column's values, and ``counts`` the rows that
    are blank and then those in each state. The rows that ``skipped`` its question are blank all the same.
    """

    column: Column
    choice: ColumnChoice
    plans: tuple[ColumnPlan, ...]
    lookups: tuple[Ints, ...] = ()
    counts: tuple[Ints, ...] = ()
    skipped: Bools | None = None

    @property
    def plan(self) -> ColumnPlan:
        return self.plans[0]


class Encoder:
    """Turns one raw table into codes. It remembers each column, so that changing one choice is cheap."""

    def __init__(self, raw: RawTable) -> None:
        self.raw = raw
        self._known: dict[str, tuple[object, Decision]] = {}
        self._blocks: tuple[object, dict[str, Block]] = None, {}

    def decide(self, options: TableOptions) -> tuple[list[Decision], Weighing]:
        """Return what becomes of each column, and how the rows are weighed."""
        if unknown := sorted(options.columns.keys() - set(self.raw.names)):
            raise InputError(f"There is no column {examples(unknown)}, only {examples(self.raw.names)}.")
        if options.weights == "none" and "none" not in self.raw.names:
            options = replace(options, weights=False)
        settled: dict[str, list[ColumnPlan]] = {}
        for plan in options.decided:
            settled.setdefault(plan.source, []).append(plan)
        weighers = [plan for plan in self._weighers(options) if plan.source not in settled]
        settled |= {plan.source: [plan] for plan in weighers}
        weigher = next((plans[0] for plans in settled.values() if plans[0].weighs), None)
        weighing = self._weighing(weigher, declared=options.weights is None)
        counted_by = weighing.repeats is not None and weighing.notes
        if self._blocks[0] != counted_by:
            self._blocks = counted_by, find_blocks(self.raw.columns, weighing.repeats)
        blocks = self._blocks[1]
        means_none = {
            blocks[name]: choice.blank_is_answer
            for name, choice in options.columns.items()
            if choice.blank_is_answer is not None
        }
        decisions, fresh = [], {}
        for index, column in enumerate(self.raw.columns):
            choice, plans = options.choice(column.name), settled.get(column.name)
            none = means_none.get(blocks[column.name])
            key, known = (choice, none, plans, counted_by), self._known.get(column.name)
            if known is None or known[0] != key:
                report("Reading the columns", index / len(self.raw.columns))
                known = key, self._decide_one(index, choice, none, plans, weighing)
                fresh[index] = key
            decisions.append(known[1])
        columns = dict(zip(self.raw.names, self.raw.columns, strict=True))
        skipped = skipped_rows((decisions[index].plan for index in fresh), self.raw.names, columns)
        for index, key in fresh.items():
            name = self.raw.columns[index].name
            decisions[index] = _skipping(decisions[index], skipped.get(name), weighing.repeats)
            self._known[name] = key, decisions[index]
        return decisions, weighing

    def encode(self, options: TableOptions) -> Encoded:
        decisions, weighing = self.decide(options)
        plans = _named_apart(decisions)
        kept = [(made.column, lookup, made.skipped) for made in decisions for lookup in made.lookups]
        notes = column_notes(plans)
        if not kept:
            raise InputError(f"No column holds categories, numbers or dates to learn from. {' '.join(notes)}")
        check_limit(len(kept), MAX_COLUMNS, "columns")
        check_limit(sum(len(plan.states) for plan in plans), MAX_TOTAL_STATES, "states in all")
        if len(kept) == 1:
            notes.append("Only one column is left to learn from, so the forest can have no edge.")
        notes = [*weighing.notes, *self.raw.notes, *notes]
        return Encoded(self._gather(kept, weighing.rows), plans, notes, weighing)

    def encode_like(
        self,
        plans: Sequence[ColumnPlan],
        *,
        by_position: bool = False,
        strict: bool = False,
        weights: str | Literal[False] | None = None,
        target: str | None = None,
    ) -> Encoded:
        """Give the columns the states of another table's. They are matched by name, or by position.

        An absent column or an unknown answer is left blank with a note or, if ``strict``, refused. The rows
        are weighed as the other table's were, unless ``weights`` says otherwise. The ``target``, a column
        that is to be predicted, is not missed.
        """
        columns = self._by_position(plans) if by_position else self._by_name(plans)
        wanted = [_as_held(plan, columns) for plan in plans if plan.use != "aside"]
        sources = list(dict.fromkeys(plan.source for plan in wanted))
        label = dict(zip(sources, told_apart(sources), strict=True))
        needed = dict.fromkeys(plan.source for plan in wanted if plan.name != target)
        absent, notes = [source for source in needed if source not in columns], []
        kept: list[_Kept] = []
        if absent and strict:
            raise InputError(f"The rows lack {examples(absent)}. Give None for a blank.")
        if 2 * len(absent) > len(needed):
            raise InputError(f"It lacks most columns of the first table, such as {examples(absent)}.")
        if absent:
            listed = ", ".join(label[source] for source in absent[:3]) + " and others" * (len(absent) > 3)
            notes.append(f"Left blank {counted(len(absent), 'column')} that it lacks: {listed}.")
        profile, skipped = None, skipped_rows(wanted, list(dict.fromkeys(p.source for p in plans)), columns)
        for index, plan in enumerate(wanted):
            report("Reading the columns", index / len(wanted))
            if plan.source not in columns:
                kept.append((Column("", [""], np.zeros(self.raw.rows, np.int8)), np.array([MISSING]), None))
                continue
            if profile is None or profile.column is not columns[plan.source]:
                profile = self._profile_for(plan, columns[plan.source])
            lookup, unknown = plan.lookup(profile)
            kept.append((profile.column, lookup, skipped.get(plan.source)))
            if unknown.any():
                texts = examples([profile.texts[i] for i in np.flatnonzero(unknown)[:4].tolist()])
                if strict:
                    raise InputError(
                        f"{label[plan.source]} has no state {texts}, only {examples(plan.states)}."
                    )
                cells = counted(int(profile.counts[unknown].sum()), "cell")
                notes.append(f"{label[plan.source]}: left {cells} blank, as the first table has no {texts}.")
        weigher = next((plan for plan in plans if plan.weighs and plan.source in columns), None)
        weigher = weigher and replace(weigher, source=columns[weigher.source].name)
        if weights in self.raw.names and not (weigher and weigher.source == weights):
            weigher = self._weighers(TableOptions(weights=weights))[0]
        elif weights in (False, "none"):
            weigher = None
        weighing = self._weighing(weigher, declared=weights is None)
        codes = self._gather(kept, weighing.rows)
        if codes.max() == MISSING and notes:
            raise InputError(f"It has no answer in common with the first table. {notes[-1]}")
        return Encoded(codes, tuple(plans), [*weighing.notes, *self.raw.notes, *notes], weighing)

    def _by_name(self, plans: Sequence[ColumnPlan]) -> dict[str, Column]:
        known = {loose_name(column.name): column for column in self.raw.columns}
        exact = {column.name: column for column in self.raw.columns}
        names = {name for plan in plans for name in (plan.source, plan.name)}
        found = {name: exact.get(name) or known.get(loose_name(name)) for name in names}
        return {name: column for name, column in found.items() if column is not None}

    def _by_position(self, plans: Sequence[ColumnPlan]) -> dict[str, Column]:
        sources = dict.fromkeys(plan.source for plan in plans)
        if len(sources) != len(self.raw.columns):
            raise InputError(
                f"It has {counted(len(self.raw.columns), 'column')} and the first table {len(sources):,}. "
                "Without a header in both, they cannot be matched."
            )
        return dict(zip(sources, self.raw.columns, strict=True))

    def _weighers(self, options: TableOptions) -> list[ColumnPlan]:
        """Return plans for the columns that hold weights. At most one of them weighs the rows."""
        raw, plans = self.raw, []
        if isinstance(options.weights, str):
            if (index := find_name(raw.names, options.weights)) is None:
                known = examples(raw.names)
                raise InputError(f"There is no column {quoted(options.weights)} to weigh by, only {known}.")
            plans.append(weighing_plan(raw.names[index], chosen_kind(raw, raw.columns[index], self.usual)))
        for name, plan in self._usual_weighers.items():
            if options.choice(name).use == "auto" and not (plans and plans[0].source == name):
                wanted = options.weights is None and raw.weights is None and not plans
                plans.append(plan if wanted else ColumnPlan.aside(name, UNUSED))
        return plans

    @cached_property
    def _usual_weighers(self) -> dict[str, ColumnPlan]:
        declared_first = sorted(self.raw.columns, key=lambda column: not column.weighs)
        kinds = {column.name: usual_kind(self.raw, column, self.usual) for column in declared_first}
        return {name: weighing_plan(name, kind) for name, kind in kinds.items() if kind}

    def _weighing(self, plan: ColumnPlan | None, *, declared: bool = True) -> Weighing:
        raw = self.raw
        if plan and plan.weighs and plan.source in raw.names:
            numbers = numbers_of(raw, raw.columns[raw.names.index(plan.source)], self.usual)
            return weigh(numbers, "weights" if (numbers % 1).any() else plan.weighs, quoted(plan.source))
        if raw.weights is None:
            return Weighing()
        if not declared:
            return Weighing(notes=("Ignored the file's own weights, as chosen.",))
        return weigh(raw.weights, "weights" if (raw.weights % 1).any() else "counts", "the file's own weight")

    def _decide_one(
        self,
        index: int,
        choice: ColumnChoice,
        means_none: bool | None,
        plans: Sequence[ColumnPlan] | None,
        weighing: Weighing,
    ) -> Decision:
        column = self.raw.columns[index]
        if plans is None:
            usual = replace(self.usual, day_first=choice.day_first)
            profile = Profile(
                column,
                usual,
                choice.blanks,
                choice.answers,
                weighing.repeats,
                as_written=choice.exact,
                comma=choice.decimal_comma,
            )
            block = self._blocks[1][column.name]
            plans = self._plans(index, profile, choice, block)
            plans = with_block(plans, block, means_none, profile)
        elif plans[0].use != "aside":
            profile = self._profile_for(plans[0], column, weighing.repeats)
        if plans[0].use == "aside":
            return Decision(column, choice, tuple(plans))
        lookups = tuple(plan.lookup(profile)[0] for plan in plans)
        slots = len(plans[0].states) + 1
        counts = (np.bincount(each - MISSING, profile.all_counts, slots).astype(np.int64) for each in lookups)
        return Decision(column, choice, tuple(plans), lookups, tuple(counts))

    def _plans(self, index: int, profile: Profile, choice: ColumnChoice, block: Block) -> list[ColumnPlan]:
        columns, name = self.raw.columns, profile.column.name
        if choice == ColumnChoice() and len(profile.texts) == 1 and self._is_binary:
            said = Remark("constant, but kept with the states 0 and 1 like every column")
            return [replace(ColumnPlan.of_states(name, ("0", "1")), said=(said,))]
        beside = [*columns[max(index - 1, 0) : index], *columns[index + 1 : index + 2]]
        among_ticks = block.boxes > 1 or any(
            len(other.values) == 2 and other.counts().all() for other in beside
        )
        most_bins = min(MOST_BINS, MAX_TOTAL_STATES // (2 * len(columns)))
        plans = plan_columns(profile, choice, among_ticks=among_ticks, most_bins=most_bins)
        plan = plans[0]
        bare = plan.scale and not any(plan.scale.unit)
        if choice.use == "auto" and plan.use == "bins" and bare and is_named_weight(profile.column):
            return [replace(plan, said=(*plan.said, Remark("taken for a measurement, not for row weights")))]
        return plans

    def _profile_for(self, plan: ColumnPlan, column: Column, repeats: Ints | None = None) -> Profile:
        usual = replace(plan.scale or self.usual, comma=self.usual.comma)
        comma = plan.scale.comma if plan.scale and plan.scale.guessed else None
        return Profile(
            column, usual, plan.blanks, plan.answers, repeats, as_written=plan.keeps_case, comma=comma
        )

    @cached_property
    def usual(self) -> Scale:
        """Where a column leaves its decimal mark open, the others decide."""
        texts = (text for column in self.raw.columns for text in column.values[:30])
        return Scale("numbers", decimal_comma(texts))

    @cached_property
    def _is_binary(self) -> bool:
        """Whether the raw table is a matrix of 0 and 1, in which a rare 1 may simply not have come up."""
        used = (
            column.values[c] for column in self.raw.columns for c in np.flatnonzero(column.counts()).tolist()
        )
        # Ones among blanks are tick boxes.
        has_zeros = any("0" in column.values for column in self.raw.columns)
        return has_zeros and all(text in ("0", "1") or is_blank(text) for text in used)

    def _gather(self, kept: Sequence[_Kept], rows: Ints | None) -> Ints:
        count = self.raw.rows if rows is None else len(rows)
        check_memory(2 * count * len(kept), f"A table of {count:,} rows")
        codes = np.empty((count, len(kept)), np.int16)
        for part in batches(count, "Coding the rows", max(_BLOCK_CELLS // len(kept), 4096)):
            taken = part if rows is None else rows[part]
            states = np.stack([lookup.take(column.codes[taken]) for column, lookup, _ in kept])
            for own, (_, _, skipped) in zip(states, kept, strict=True):
                if skipped is not None:
                    own[skipped[taken]] = MISSING
            codes[part] = states.T
        return codes


def _skipping(made: Decision, skipped: Bools | None, repeats: Ints | None) -> Decision:
    if skipped is None:
        return made
    rows = int(skipped.sum() if repeats is None else skipped @ repeats)
    for plan, counts in zip(made.plans, made.counts, strict=True):
        counts[plan.blank_state - MISSING] -= rows
        counts[0] += rows
    return made._replace(skipped=skipped)


def _named_apart(decisions: Sequence[Decision]) -> tuple[ColumnPlan, ...]:
    plans = [plan for decision in decisions for plan in decision.plans]
    uses = Counter(plan.name for plan in plans)
    if taken := [made.choice.name for made in decisions if uses[made.choice.name] > 1]:
        raise InputError(f"Two columns would be named {quoted(taken[0])}.")
    names = make_unique(plan.name for plan in plans)
    return tuple(
        plan if plan.name == name else replace(plan, name=name)
        for plan, name in zip(plans, names, strict=True)
    )


def _as_held(plan: ColumnPlan, columns: dict[str, Column]) -> ColumnPlan:
    """Other rows may hold a column under its new name, and a listed choice as a column of its own."""
    if plan.source in columns or plan.name not in columns:
        return plan
    return ColumnPlan.of_states(plan.name, plan.states) if plan.parted_by else replace(plan, source=plan.name)
