"""Every place at which a list of parents breaks a rule of decompositions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from treemrf.core.arrays import Bools, Ints, frozen, offsets_of
from treemrf.core.errors import BrokenRule, TooExposed
from treemrf.core.showing import ShownAsHtml
from treemrf.core.wording import counted
from treemrf.model.elimination.tree import places_in
from treemrf.model.mrf import TreeMRF
from treemrf.model.network import Model
from treemrf.model.tree import path_to_root, preorder

LEFT_OUT = -2
"""In place of a parent: the vertex is not listed."""

_MOST_NAMED, _MOST_KEPT = 6, 100


@dataclass(frozen=True)
class Violation:
    """One breach of a ``rule``. ``vertices`` show it, and it lies in the component that ``head`` splits."""

    rule: int
    message: str
    vertices: tuple[int, ...]
    head: int


class Violations(ShownAsHtml, Sequence[Violation]):
    """All that is wrong with the parents ``given``, by rule. Each is put into words when it is asked for.

    Rules 3 to 5 are about a tree, so they are judged only once rules 1 and 2 hold. ``parent`` is always a
    forest, with a root for each vertex that has no place and each cycle, and ``depth`` belongs to it.
    ``rules`` and ``heads`` have an entry for each violation.
    """

    def __init__(self, model: Model, given: Ints) -> None:
        self.model, self.given = model, frozen(given)
        self.parent = np.maximum(given, -1)
        self._order, self.depth, self._size = preorder(self.parent)
        absent, cycles = np.flatnonzero(given == LEFT_OUT), _cycles(self.parent, self.depth == 0)
        if len(cycles):
            self.parent[cycles] = -1
            self._order, self.depth, self._size = preorder(self.parent)
        self._position = places_in(self._order)
        found = [absent, cycles] if len(absent) or len(cycles) else [absent, cycles, *self._judge_tree()]
        self.heads = frozen(np.concatenate(found))
        self.rules = frozen(np.repeat(np.arange(1, len(found) + 1), list(map(len, found))))

    def __len__(self) -> int:
        return len(self.heads)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = range(len(self))[index]
        rule, head = int(self.rules[index]), int(self.heads[index])
        tell: Callable[[int], tuple[str, Sequence[int]]]
        tell = (self._absent, self._cycle, self._parted, self._too_low, self._exposed)[rule - 1]
        message, vertices = tell(index if rule == 3 else head)
        return Violation(rule, f"Rule {rule}: {message}", tuple(vertices[:_MOST_KEPT]), head)

    def __repr__(self) -> str:
        rules, counts = np.unique(self.rules, return_counts=True)
        by_rule = ", ".join(f"{count:,} of rule {rule}" for rule, count in zip(rules, counts, strict=True))
        return f"<Violations: {by_rule or 'none'}>"

    @property
    def summary(self) -> str:
        return f"illegal: {counted(len(self), 'violation')}"

    @property
    def is_repairable(self) -> bool:
        """Whether rule 5 is broken, and no other."""
        return bool(len(self) and self.rules[0] == 5)

    def component(self, vertex: int) -> Ints:
        """Return a vertex and all that hang under it."""
        start = self._position[vertex]
        return self._order[start : start + self._size[vertex]]

    def error(self) -> BrokenRule:
        """Return the error for the first violation. It carries them all."""
        error = (TooExposed if self.is_repairable else BrokenRule)(self[0].message, self[0].vertices)
        error.violations = self
        return error

    def _is_under(self, vertices: Any, heads: Any) -> Bools:
        offset = self._position[vertices] - self._position[heads]
        return np.asarray((offset >= 0) & (offset < self._size[heads]))

    def _judge_tree(self) -> list[Ints]:
        """Return the heads of the violations of rules 3, 4 and 5."""
        model, position, size, depth = self.model, self._position, self._size, self.depth
        ends = model.edges
        upper, lower = np.where(position[ends[:, 0]] < position[ends[:, 1]], ends.T, ends.T[::-1])
        crossing = np.flatnonzero(~self._is_under(lower, upper))
        crossing = crossing[np.argsort(depth[upper[crossing]], kind="stable")]
        self._crossing = np.column_stack([upper[crossing], lower[crossing]])
        # An edge is inside the components that hold both its ends, of which the lowest is that of `meeting`.
        meeting = upper.copy()
        meeting[crossing] = parting = self._highest_without(upper[crossing], lower[crossing])
        meeting[crossing] = self.parent[parting]

        children = self._order[self.parent[self._order] >= 0]
        above = self.parent[children]
        keys = np.append(np.sort(position[upper].astype(np.int64) << 32 | position[lower]), 2**62)
        wanted = position[above].astype(np.int64) << 32 | position[children]
        is_apart = keys[keys.searchsorted(wanted)] >= wanted + size[children]
        too_low = children[is_apart & ~np.isin(above, meeting[crossing])]

        exposed = too_low[:0]
        if isinstance(model, TreeMRF):
            inner = self._sums(np.bincount(meeting + 1, minlength=model.n + 1)[1:])
            leaving = self._sums(model.forest.degrees) - 2 * inner
            exposed = np.flatnonzero((inner == size - 1) & (leaving > 2))
        return [
            np.where(meeting[crossing] < 0, parting, meeting[crossing]),
            too_low[np.argsort(-depth[too_low], kind="stable")],
            exposed[np.argsort(depth[exposed], kind="stable")],
        ]

    def _sums(self, values: Ints) -> Ints:
        before = offsets_of(values[self._order])
        return np.asarray(before[self._position + self._size] - before[self._position])

    def _highest_without(self, vertices: Ints, others: Ints) -> Ints:
        """Return each vertex's highest ancestor that is not above the other, by jumps that halve."""
        if not len(vertices):
            return vertices
        jumps = [np.where(self.parent < 0, np.arange(self.model.n, dtype=np.int32), self.parent)]
        for _ in range(int(self.depth.max()).bit_length() - 1):
            jumps.append(jumps[-1][jumps[-1]])
        for jump in reversed(jumps):
            vertices = np.where(self._is_under(others, jump[vertices]), vertices, jump[vertices])
        return vertices

    def _absent(self, vertex: int) -> tuple[str, Sequence[int]]:
        fault = f"{self.model.names[vertex]} has no place"
        return f"every vertex splits once, but {fault}. Only the tree's leaves may be left out.", [vertex]

    def _cycle(self, head: int) -> tuple[str, Sequence[int]]:
        cycle = [head, *path_to_root(self.parent, int(self.given[head]))[:-1]]
        fault = "is its own parent" if len(cycle) == 1 else "are each other's ancestors"
        names = listed(self.model, cycle)
        return f"parents must lead to a root, but {names} {fault}. A root has no parent.", cycle

    def _parted(self, index: int) -> tuple[str, Sequence[int]]:
        ends, split = self._crossing[index].tolist(), int(self.heads[index])
        opening = f"{listed(self.model, ends)} are neighbours, so one must be an ancestor of the other"
        if not self._is_under(ends, split).all():
            return f"{opening}, but they lie under different roots. A tree has one root.", ends
        return (
            f"{opening}, but they lie under different children of {self.model.names[split]}. "
            "Splitting there does not part them.",
            [*ends, split],
        )

    def _too_low(self, child: int) -> tuple[str, Sequence[int]]:
        vertex = int(self.parent[child])
        below, above = self.model.names[child], self.model.names[vertex]
        return (
            f"a component must be connected, but {below} hangs under {above}, and neither it nor "
            f"anything under it is a neighbour of {above}. It belongs higher up.",
            [child, vertex],
        )

    def _exposed(self, head: int) -> tuple[str, Sequence[int]]:
        inside = self._is_under(self.model.edges, head)
        ends = self.model.edges[inside[:, ::-1] & ~inside]
        boundary, split = ends[np.argsort(self.depth[ends], kind="stable")].tolist(), int(self.parent[head])
        # A boundary vertex that is no ancestor breaks rule 3, and no other split of the parent's mends that.
        if len(boundary) == 3 and split in boundary and self._is_under(head, boundary).all():
            error = too_exposed(self.model, "splitting", split, boundary)
            return str(error), error.vertices
        return (
            f"the component that {self.model.names[head]} splits has {len(boundary):,} boundary vertices: "
            f"{listed(self.model, boundary)}. Two is the most.",
            boundary,
        )


def too_exposed(model: Model, opening: str, split: int, boundary: Sequence[int] | Ints) -> TooExposed:
    """Return the error for a split that is off the path between its component's two boundary vertices."""
    first, second = (int(vertex) for vertex in boundary if vertex != split)
    one, other, third = (model.names[vertex] for vertex in (first, second, split))
    return TooExposed(
        f"{opening} at {third} leaves a component with three boundary vertices: {one}, {other} and {third}. "
        f"Two is the most, so split on the path between {one} and {other}.",
        (first, second, split),
    )


def listed(model: Model, vertices: Sequence[int] | Ints) -> str:
    """Return the names of the first few vertices, as a phrase."""
    names = [model.names[int(vertex)] for vertex in vertices[:_MOST_NAMED]]
    if len(vertices) > _MOST_NAMED:
        names.append(f"{len(vertices) - _MOST_NAMED:,} more")
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def _cycles(parent: Ints, unreached: Bools) -> Ints:
    """Return the lowest vertex of each cycle, by jumps that double."""
    if not unreached.any():
        return np.flatnonzero(unreached)
    jump, lowest = parent, np.arange(len(parent))
    for _ in range(int(unreached.sum()).bit_length()):
        jump, lowest = jump[jump], np.minimum(lowest, lowest[jump])
    return np.unique(lowest[jump[unreached]])
