"""What the user may decide about a table. All of it is immutable."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Real
from types import MappingProxyType
from typing import Any, Literal, get_args

from treemrf.columns.decided import ColumnPlan
from treemrf.core.errors import InputError
from treemrf.core.limits import MAX_STATES, check_limit

Use = Literal["auto", "categories", "bins", "choices", "aside"]


@dataclass(frozen=True)
class ColumnChoice:
    """How to treat one column. "auto" and None leave the decision to the reader.

    The use "choices" reads a cell as a list of several. ``cap`` is the most categories to keep, the pool of
    rare ones included. ``blanks`` lists the texts, such as "-999", that mean no answer besides the usual
    ones, and ``answers`` those that never do, such as "NA". ``day_first`` settles dates such as 01/02/2024,
    and ``decimal_comma`` numbers such as 1,200, where the column itself does not. ``exact`` takes cells as
    written. ``cuts`` are the lowest values of all bins but the first. ``merge`` gives states new names, and
    those with one name become one. ``order`` lists the states that come first, and ``name`` renames the
    column. For a block of tick boxes, ``blank_is_answer`` says whether a row with no tick means "none", and
    holds for the whole block.
    """

    use: Use = "auto"
    bins: int | None = None
    cap: int | None = None
    blank_is_answer: bool | None = None
    blanks: tuple[str, ...] | None = None
    day_first: bool | None = None
    answers: tuple[str, ...] = ()
    exact: bool = False
    cuts: tuple[str | float, ...] = ()
    merge: Mapping[str, str] = field(default_factory=dict, hash=False)
    order: tuple[str, ...] = ()
    name: str = ""
    decimal_comma: bool | None = None

    def __post_init__(self) -> None:
        if self.use not in get_args(Use):
            raise InputError(f"A column's use is one of {', '.join(get_args(Use))}, not {self.use!r}.")
        for what, count in (("bins", self.bins), ("categories", self.cap)):
            if count is not None and (not isinstance(count, int) or not 2 <= count <= MAX_STATES):
                raise InputError(f"The number of {what} must be from 2 to {MAX_STATES}, not {count!r}.")
        if not isinstance(self.merge, Mapping) or "" in self.merge.values():
            raise InputError("To merge answers, map each to the name that they are to share.")
        cuts = tuple(cut if isinstance(cut, Real) else str(cut) for cut in _several(self.cuts))
        check_limit(len(cuts), MAX_STATES - 8, "cut points")
        tidy = {
            "blanks": None if self.blanks is None else tuple(map(str, _several(self.blanks))),
            "answers": tuple(map(str, _several(self.answers))),
            "order": tuple(map(str, _several(self.order))),
            "cuts": tuple(cut if isinstance(cut, str) else float(cut) for cut in cuts),
            "merge": {str(old): str(new) for old, new in self.merge.items()},
            "name": str(self.name or "").strip(),
        }
        for name, value in tidy.items():
            object.__setattr__(self, name, value)


def _several(given: object) -> Iterable[object]:
    return given if isinstance(given, Iterable) and not isinstance(given, str) else [given]


@dataclass(frozen=True)
class FoundRows:
    """The lines of the header, and the filled lines that are no records either, with the notes on both.

    ``shifted`` says that the header is one cell short, as it stands above row names. ``empty`` are the
    lines that are records although they hold nothing.
    """

    headers: tuple[int, ...] = ()
    skipped: tuple[int, ...] = ()
    shifted: bool = False
    notes: tuple[str, ...] = ()
    empty: tuple[int, ...] = ()


@dataclass(frozen=True)
class Found:
    """How a file was split into records. None: the format has no such thing."""

    sheet: str | None = None
    header: bool | None = None
    encoding: str | None = None
    separator: str | None = None
    keep_rows: bool = False
    rows: FoundRows | None = None


@dataclass(frozen=True)
class TableOptions:
    """How to turn a file into a table. ``columns`` holds the choices that are not default, by name.

    ``weights`` names the column that weighs the rows, or is False for none. None leaves it, like the sheet,
    the header, the encoding and the separator, to the reader. ``keep_rows`` keeps as records the titles,
    totals and the like that would be skipped. ``found`` and the plans in ``decided`` are what a workspace was
    saved with, and stand whatever the reader would decide today.
    """

    sheet: str | int | None = None
    header: bool | None = None
    shuffle: bool = False
    test_share: float = 0.0
    seed: int = 0
    columns: Mapping[str, ColumnChoice] = field(default_factory=dict, hash=False)
    encoding: str | None = None
    separator: str | None = None
    keep_rows: bool = False
    weights: str | Literal[False] | None = None
    decided: tuple[ColumnPlan, ...] = field(default=(), hash=False, repr=False)
    found: Found | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.test_share, int | float) or not 0 <= self.test_share < 1:
            raise InputError(f"The test share must be at least 0 and below 1, not {self.test_share!r}.")
        if not isinstance(self.seed, int) or self.seed < 0:
            raise InputError(f"The seed must be a whole number from 0 up, not {self.seed!r}.")
        if not isinstance(self.sheet, str | int | None) or self.header not in (None, True, False):
            raise InputError("A sheet is a name or a number, and header is True, False or None.")
        if not isinstance(self.encoding, str | None) or not isinstance(self.separator, str | None):
            raise InputError("An encoding and a separator are texts, such as 'cp1252' and ';'.")
        if self.weights is not False and not isinstance(self.weights, str | None):
            raise InputError("Weights are the name of a column, False for none, or None to find them.")
        if wrong := [name for name, choice in self.columns.items() if not isinstance(choice, ColumnChoice)]:
            raise InputError(f"The choice for {wrong[0]!r} must be a ColumnChoice.")
        chosen = {name: choice for name, choice in self.columns.items() if choice != ColumnChoice()}
        object.__setattr__(self, "columns", MappingProxyType(chosen))

    def __reduce__(self) -> tuple[object, ...]:
        """A read-only view of a dictionary cannot be pickled."""
        own: dict[str, Any] = {**vars(self), "columns": dict(self.columns)}
        return partial(TableOptions, **own), ()

    def choice(self, name: str) -> ColumnChoice:
        return self.columns.get(name, ColumnChoice())

    def choose(self, name: str, choice: ColumnChoice) -> "TableOptions":
        """Return these options with another choice for one column."""
        return self.choose_all({name: choice})

    def choose_all(self, choices: Mapping[str, ColumnChoice]) -> "TableOptions":
        """Return these options with other choices for some columns. Their blocks are then decided anew."""
        blocks = {plan.block for plan in self.decided if plan.source in choices and plan.block}
        decided = tuple(
            plan for plan in self.decided if plan.source not in choices and plan.block not in blocks
        )
        return replace(self, columns={**self.columns, **choices}, decided=decided)
