"""Names of vertices and of their states, kept cheaply for millions of vertices."""

from abc import abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from string import punctuation
from typing import Any, TypeVar, overload
from unicodedata import normalize

import numpy as np

from treemrf.core.arguments import as_list
from treemrf.core.arrays import Ints
from treemrf.core.errors import InputError
from treemrf.core.limits import MAX_NAME_LENGTH, check_names
from treemrf.core.progress import report

SPINS = ("-1", "+1")

Item = TypeVar("Item")

_PUNCTUATION = str.maketrans(punctuation, " " * len(punctuation))
_SLICE = 1000  # A repaint takes the interpreter lock hundreds of times, and each time waits for a slice.


class LazySequence(Sequence[Item]):
    """A read-only sequence that makes each item on request and compares equal to a list of them."""

    @abstractmethod
    def _item(self, index: int) -> Item: ...

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        chosen = range(len(self))[index]
        return self._item(chosen) if isinstance(chosen, int) else list(map(self._item, chosen))

    def __iter__(self) -> Iterator[Item]:
        return map(self._item, range(len(self)))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Sequence)
            and len(self) == len(other)
            and all(mine == theirs for mine, theirs in zip(self, other, strict=True))
        )

    def __repr__(self) -> str:
        return f"[{', '.join(map(repr, self[:8]))}{', …' if len(self) > 8 else ''}]"


class Names(LazySequence[str]):
    """The unique names of a model's vertices."""

    @abstractmethod
    def find(self, name: str) -> int | None:
        """Return the vertex with exactly this name, in constant time."""

    def pick(self, vertices: Iterable[int]) -> list[str]:
        """Return the names of many vertices, which must exist."""
        return list(map(self._item, vertices))

    def find_loosely(self, name: str) -> int | None:
        """Return the only vertex that has the same `loose_name`. The first call is O(n)."""
        return self._loose.get(loose_name(name))

    @cached_property
    def _loose(self) -> dict[str, int | None]:
        return self._index(loose_name)

    def find_mangled(self, name: str) -> int | None:
        """Return the only vertex whose name is the same but for punctuation, which tree builders replace."""
        return self._unpunctuated.get(_without_punctuation(name))

    @cached_property
    def _unpunctuated(self) -> dict[str, int | None]:
        return self._index(_without_punctuation)

    def _index(self, key: Callable[[str], str]) -> dict[str, int | None]:
        loose: dict[str, int | None] = {"": None}
        for vertex, name in enumerate(map(key, self)):
            if vertex % _SLICE == 0:
                report("Matching names", vertex / len(self))
            loose[name] = None if name in loose else vertex
        return loose

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.find(name) is not None

    def search(self, text: str, limit: int = 50) -> list[int]:
        """Return vertices whose name contains ``text`` in any letter case, an exact match first."""
        exact, wanted = self.find(text), text.casefold()
        others = (v for v, name in enumerate(self) if wanted in name.casefold() and v != exact)
        return [*([] if exact is None else [exact]), *islice(others, limit)][:limit]


class Numbered(Names):
    """The names ``prefix + "0"``, ``prefix + "1"`` and so on, which take no memory."""

    def __init__(self, n: int, prefix: str = "v") -> None:
        self._n, self.prefix = n, prefix

    def __len__(self) -> int:
        return self._n

    def _item(self, index: int) -> str:
        return f"{self.prefix}{index}"

    def find(self, name: str) -> int | None:
        digits = name.removeprefix(self.prefix)
        if not digits.isdecimal() or len(digits) > len(str(self._n)):
            return None
        return int(digits) if int(digits) < self._n and self._item(int(digits)) == name else None

    def find_loosely(self, name: str) -> int | None:
        return self.find(loose_name(name))


class Listed(Names):
    """Names that were given one by one."""

    def __init__(self, names: Iterable[object]) -> None:
        listed: list[str] = []
        self._vertex_of: dict[str, int] = {}
        remaining = map(str, names)
        while part := list(islice(remaining, _SLICE)):
            check_names(part)
            self._vertex_of.update(zip(part, range(len(listed), len(listed) + len(part)), strict=True))
            listed += part
        self._names = tuple(listed)  # The garbage collector searches a list every time, and a tuple once.
        if len(self._vertex_of) < len(self._names):
            v, name = next((v, name) for v, name in enumerate(self._names) if self._vertex_of[name] != v)
            raise InputError(f"Vertices {v} and {self._vertex_of[name]} are both named {name!r}.")

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def _item(self, index: int) -> str:
        return self._names[index]

    def pick(self, vertices: Iterable[int]) -> list[str]:
        return list(map(self._names.__getitem__, vertices))

    def __getitem__(self, index: Any) -> Any:
        found = self._names[index]  # Writers ask for millions, and this is several times as fast.
        return list(found) if isinstance(found, tuple) else found

    def find(self, name: str) -> int | None:
        return self._vertex_of.get(name)


class Edited(Names):
    """Other names with a few changes, which costs nothing for the names that stay.

    The ``removed`` ones, in ascending order, are left out and the rest close up. Then ``own`` names some
    vertices anew, and all of those that lie past the end.
    """

    def __init__(self, base: Names, n: int, removed: Sequence[int], own: Mapping[int, str]) -> None:
        self._base, self._n, self._removed, self._own = base, n, removed, own
        self._gaps = [index - count for count, index in enumerate(removed)]
        self._vertex_of = {name: vertex for vertex, name in own.items()}

    @classmethod
    def of(cls, names: Names) -> "Edited":
        return names if isinstance(names, Edited) else cls(names, len(names), (), {})

    def with_name(self, vertex: int, name: str) -> "Edited":
        """Return these names with one changed or, if ``vertex`` is their number, one more."""
        return Edited(self._base, max(self._n, vertex + 1), self._removed, {**self._own, vertex: name})

    def without(self, vertex: int) -> "Edited":
        own = {v - (v > vertex): name for v, name in self._own.items() if v != vertex}
        return Edited(self._base, self._n - 1, sorted([*self._removed, self._origin(vertex)]), own)

    def __len__(self) -> int:
        return self._n

    def _origin(self, vertex: int) -> int:
        return vertex + bisect_right(self._gaps, vertex)

    def _item(self, index: int) -> str:
        return self._own[index] if index in self._own else self._base[self._origin(index)]

    def find(self, name: str) -> int | None:
        if name in self._vertex_of or (origin := self._base.find(name)) is None:
            return self._vertex_of.get(name)
        vertex = origin - bisect_left(self._removed, origin)
        return vertex if vertex < self._n and self._item(vertex) == name else None


class StateNames(LazySequence[tuple[str, ...]]):
    """The state names of each vertex: vertex ``v`` has ``kinds[kind_of[v]]``."""

    def __init__(self, kinds: Sequence[tuple[str, ...]], kind_of: Ints) -> None:
        self.kinds, self.kind_of = tuple(kinds), kind_of

    @classmethod
    def of(cls, states: Iterable[tuple[str, ...]]) -> "StateNames":
        known: dict[tuple[str, ...], int] = {}
        kind_of = [known.setdefault(own, len(known)) for own in states]
        return cls(list(known), np.array(kind_of, np.int32))

    @classmethod
    def in_use(cls, kinds: Sequence[tuple[str, ...]], kind_of: Ints) -> "StateNames":
        """Return these names without the kinds that no vertex has."""
        used = np.bincount(kind_of) > 0
        places = np.cumsum(used, dtype=np.int32) - 1
        return cls([kinds[kind] for kind in np.flatnonzero(used).tolist()], places[kind_of])

    @cached_property
    def loose_names(self) -> frozenset[str]:
        """The `loose_name` of every state that some vertex has."""
        return frozenset(loose_name(state) for kind in self.kinds for state in kind) - {""}

    def __len__(self) -> int:
        return len(self.kind_of)

    def _item(self, index: int) -> tuple[str, ...]:
        return self.kinds[self.kind_of[index]]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, StateNames):
            place = {kind: index for index, kind in enumerate(self.kinds)}
            mine, theirs = (
                np.array([place.get(kind, -1) for kind in names.kinds], np.int32)[names.kind_of]
                for names in (self, other)
            )
            return np.array_equal(mine, theirs)
        return isinstance(other, Sequence) and list(self) == [tuple(states) for states in other]


def vertex_names(names: Iterable[object] | None, n: int) -> Names:
    """Return ``names`` as `Names`, checked; by default v0, v1 and so on."""
    if names is None:
        return Numbered(n)
    checked = names if isinstance(names, Names) else Listed(as_list(names, "names"))
    if len(checked) != n:
        raise InputError(f"There are {len(checked):,} names for {n:,} vertices.")
    return checked


def default_states(count: int) -> tuple[str, ...]:
    """Two states are called -1 and +1, and any other number of them 0, 1, 2 and so on."""
    return SPINS if count == 2 else tuple(map(str, range(count)))


def state_names(states: Sequence[Any] | None, counts: Ints, names: Sequence[str]) -> StateNames:
    """Return ``states`` (names for each vertex, or one set of names for all) as `StateNames`, checked."""
    if states is None:
        present = np.bincount(counts) > 0
        kinds = [default_states(k) for k in np.flatnonzero(present).tolist()]
        return StateNames(kinds, (np.cumsum(present, dtype=np.int32) - 1)[counts])
    if isinstance(states, StateNames):
        checked = states
    elif (listed := list(as_list(states, "states"))) and np.isscalar(listed[0]):
        checked = StateNames([tuple(map(str, listed))], np.zeros(len(counts), np.int32))
    else:
        checked = StateNames.of(tuple(map(str, as_list(own, "states"))) for own in listed)
    if len(checked) != len(counts):
        raise InputError(f"There are state names for {len(checked):,} vertices, not {len(counts):,}.")
    check_names([state for kind in checked.kinds for state in kind])
    distinct = np.array([len(kind) if len(set(kind)) == len(kind) else 0 for kind in checked.kinds])
    for v in np.flatnonzero(distinct[checked.kind_of] != counts)[:1].tolist():
        raise InputError(f"{names[v]} needs {counts[v]} different state names, not {list(checked[v])}.")
    return checked


def find_name(names: Sequence[str], wanted: str) -> int | None:
    """Return the place of a name among a few, such as states, or else of the only one that fits loosely."""
    if wanted in names:
        return names.index(wanted)
    key = loose_name(wanted)
    matches = [index for index, name in enumerate(names) if loose_name(name) == key]
    return matches[0] if key and len(matches) == 1 else None


def loose_name(name: str) -> str:
    """Return a name without what varies as people type it: case, width, spacing, quotes, a number's plus.

    >>> loose_name("'Homo_Sapiens'"), loose_name("+1"), loose_name("−1"), loose_name("+")
    ('homo sapiens', '1', '-1', '+')
    """
    if not name.isascii():
        name = normalize("NFKC", name[:MAX_NAME_LENGTH]).replace("−", "-") + name[MAX_NAME_LENGTH:]
    name = " ".join(name.replace("_", " ").casefold().split()).strip("'\"")
    return name[1:] if name[:1] == "+" and name[1:2].isdigit() else name


def _without_punctuation(name: str) -> str:
    return " ".join(loose_name(name).translate(_PUNCTUATION).split())


def make_unique(names: Iterable[str]) -> list[str]:
    """Return the names with "#2", "#3" and so on added to repeats. The first of each keeps its name."""
    unique = list(names)
    taken = set(unique)
    if len(taken) == len(unique):
        return unique
    copies: dict[str, int] = {}
    for index, name in enumerate(unique):
        copies[name] = copies.get(name, 0) + 1
        if copies[name] > 1:
            while f"{name}#{copies[name]}" in taken:
                copies[name] += 1
            unique[index] = f"{name}#{copies[name]}"
            taken.add(unique[index])
    return unique
