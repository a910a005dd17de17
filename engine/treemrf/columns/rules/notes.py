"""Saying what was done to the columns. Columns that were treated alike share a note."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise, takewhile
from operator import eq

from treemrf.columns.decided import ColumnPlan, Remark
from treemrf.core.limits import MAX_NAME_LENGTH
from treemrf.core.wording import numbered, quoted

_LISTED_COLUMNS = 50
_LISTED_LETTERS = 200  # for columns that are kept
_NOTED_COLUMNS = 24  # when more columns than this go into bins, one note speaks for all
_LONG, _HEAD = 40, 20


def column_notes(plans: Sequence[ColumnPlan]) -> list[str]:
    """Return what was set aside, then what was blanked, then the rest."""
    by_source = {plan.source: plan for plan in plans if not plan.weighs}
    labels = told_apart(list(by_source))
    many_binned = sum(plan.use == "bins" for plan in plans) > _NOTED_COLUMNS
    alike: dict[tuple[int, str], dict[str, int]] = {}
    for label, plan in zip(labels, by_source.values(), strict=True):
        for index, remark in enumerate(plan.said):
            brief = many_binned and plan.use == "bins" and not index
            rank = 0 if plan.use == "aside" else 1 if remark.kind == "blanked" else 2
            alike.setdefault((rank, remark.text.split(" (")[0] if brief else remark.text), {})[label] = (
                remark.cells
            )
    notes = []
    for (rank, text), cells in sorted(alike.items(), key=lambda item: item[0][0]):
        ends = accumulate(map(len, cells))
        shown = min(max(sum(end <= _LISTED_LETTERS or not rank for end in ends), 1), _LISTED_COLUMNS)
        listed = ", ".join(list(cells)[:shown]) + f" and {len(cells) - shown:,} more" * (len(cells) > shown)
        notes.append(f"{'' if rank else 'Set aside '}{listed}: {Remark(text, sum(cells.values()))}.")
    return notes


def told_apart(names: Sequence[str]) -> list[str]:
    """Return the names in quotes. A long one keeps its start, and the part in which it differs from the rest.

    >>> told_apart([f"Which of these side dishes do you serve? - {dish}" for dish in ("Corn", "Rice")])
    ['“Which of these side…Corn”', '“Which of these side…Rice”']
    """
    parts = [numbered(" ".join(name.split())) for name in names]
    shared = Counter[str]()
    for pair in pairwise(sorted({rest for _, rest in parts})):
        alike = sum(1 for _ in takewhile(bool, map(eq, *pair)))
        for name in pair:
            shared[name] = max(shared[name], alike)

    def labelled(number: str, rest: str, head: int) -> str:
        return f"“{number}{_shortened(rest, shared[rest], head)[1:]}"

    labels = [labelled(*part, _HEAD) for part in parts]
    for head in (_LONG, MAX_NAME_LENGTH):
        uses = Counter(labels)
        labels = [
            label if uses[label] == 1 else labelled(*part, head)
            for label, part in zip(labels, parts, strict=True)
        ]
    return labels


def _shortened(name: str, shared: int, head: int) -> str:
    if len(name) <= max(head, _LONG):
        return f"“{name}”"
    item = name.rfind(" - ", _LONG - 10)
    if shared < _LONG - 10 and item < 0:
        return quoted(name)
    differs = min(shared, len(name) - 1) if shared >= _LONG - 10 else item + 3
    item = name.rfind(" - ", max(differs - _LONG, 0), differs)
    start = item + 3 if item >= 0 else name.rfind(" ", differs - _HEAD, differs) + 1 or differs - 10
    return f"“{name[:head].rstrip()}…{quoted(name[start:])[1:]}" if start >= head else f"“{name}”"
