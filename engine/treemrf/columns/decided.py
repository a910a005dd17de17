"""What was decided for a column, in a form that can be applied to other rows and kept in a workspace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from treemrf.columns.blanks import is_mark
from treemrf.columns.profile import Profile
from treemrf.columns.scales import Scale
from treemrf.columns.values import Key, folded
from treemrf.core.arrays import Bools, Ints
from treemrf.core.wording import counted
from treemrf.model.propagation import MISSING


@dataclass(frozen=True)
class Remark:
    """Something that was done to a column, and to how many of its cells if not to all.

    Code tells remarks apart by their ``kind``, so that the text may be reworded.
    """

    text: str
    cells: int = 0
    kind: Literal["", "tick box", "blanked", "spellings"] = ""

    def __str__(self) -> str:
        return f"{self.text} ({counted(self.cells, 'cell')})" if self.cells else self.text


@dataclass(frozen=True)
class Skip:
    """Rows with no tick skipped their block if each of ``questions`` is blank or one of ``answers``.

    Without questions, they all did.
    """

    questions: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()


@dataclass(frozen=True)
class ColumnPlan:
    """How the column that is headed ``source`` becomes the table's column ``name``.

    An answer is looked up in ``state_of`` by its value on ``scale``, or else by its text. With bins,
    ``edges`` holds the lowest value of each bin but the first. With ``parted_by``, a cell lists choices and
    the state says whether one of them is in ``state_of``. ``blanks`` mean no answer, and ``answers`` only
    look so. A column that ``weighs`` the rows is set aside. ``block`` holds the first and the last heading
    of a question that takes several ticks, and ``skip`` says which rows did not answer it.
    """

    name: str
    use: Literal["categories", "bins", "aside"]
    states: tuple[str, ...] = ()
    said: tuple[Remark, ...] = ()
    state_of: Mapping[Key, int] = field(default_factory=dict)
    scale: Scale | None = None
    edges: tuple[float, ...] = ()
    blanks: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    blank_state: int = MISSING
    keeps_case: bool = False
    parted_by: str = ""
    weighs: Literal["", "counts", "weights"] = ""
    source: str = ""
    block: tuple[str, ...] = ()
    skip: Skip | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "source", self.source or self.name)
        highest = max(len(self.edges), self.blank_state, *self.state_of.values(), bool(self.parted_by))
        if self.skip and not self.block:
            raise ValueError(f"the plan for {self.name} lacks its block")
        if self.use != "aside" and highest >= len(self.states):
            raise ValueError(f"the plan for {self.name} leads to a state that it lacks")

    @classmethod
    def of_states(cls, name: str, states: Sequence[str]) -> "ColumnPlan":
        """Return the plan for a column of which only the states are known."""
        keeps_case = len(set(map(folded, states))) < len(states)
        values = Scale("numbers").values(states).tolist()
        scale = Scale("numbers") if len(set(values)) == len(states) and not np.isnan(values).all() else None
        state_of = {key: i for i, key in enumerate(keys_of(states, values if scale else None, keeps_case))}
        answers = tuple(state for state in states if state and is_mark(state))
        return cls(
            name, "categories", tuple(states), (), state_of, scale, answers=answers, keeps_case=keeps_case
        )

    @classmethod
    def aside(cls, name: str, reason: str) -> "ColumnPlan":
        return cls(name, "aside", said=(Remark(reason),))

    @property
    def remarks(self) -> tuple[str, ...]:
        """What was done, in words, where the column is not kept as it is."""
        return tuple(map(str, self.said))

    def says(self, kind: str) -> bool:
        """Return whether one of its remarks is of this kind."""
        return any(remark.kind == kind for remark in self.said)

    def lookup(self, profile: Profile) -> tuple[Ints, Bools]:
        """Return the state of each of the column's values, and which of its answers have none."""
        if self.parted_by:
            listed = profile.listed(self.parted_by)
            states = np.array([any(key in self.state_of for key in keys) for keys in listed], np.int16)
        else:
            states = self._states(profile)
        lookup = np.full(len(profile.column.values), self.blank_state, np.int16)
        lookup[profile.codes] = states
        return lookup, states == MISSING

    def _states(self, profile: Profile) -> Ints:
        states = np.full(len(profile.texts), MISSING, np.int16)
        values = profile.values
        if self.scale is not None and not self.scale.takes(profile.scale):
            values = self.scale.values(profile.texts)
        binned = ~np.isnan(values) & (self.use == "bins")
        states[binned] = np.searchsorted(self.edges, values[binned], "right")
        texts = [profile.texts[i] for i in np.flatnonzero(~binned).tolist()]
        keys = keys_of(texts, values[~binned].tolist() if self.scale else None, self.keeps_case)
        unticked = self.states[self.blank_state] if self.blank_state != MISSING else None
        states[~binned] = [
            self.state_of.get(key, self.blank_state if key == unticked else MISSING) for key in keys
        ]
        return states


def keys_of(texts: Sequence[str], values: Sequence[float] | None, keeps_case: bool) -> list[Key]:
    """Return what tells these answers apart."""
    words: list[Key] = [text if keeps_case else folded(text) for text in texts]
    if values is None:
        return words
    return [word if value != value else value for word, value in zip(words, values, strict=True)]
