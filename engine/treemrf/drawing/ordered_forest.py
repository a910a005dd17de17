"""A forest in the order in which it is drawn, and the compiled walks that layouts are made from."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from treemrf.core.arrays import Array, Floats, Ints
from treemrf.core.jit import kernel
from treemrf.model.tree import preorder


class OrderedForest:
    """A rooted forest with its leaves counted from left to right.

    Per vertex: ``tree``, ``size``, ``depth`` (0 at a root), ``across`` (a leaf's number in its tree; a parent
    is midway between its outer children) and ``room`` (how far across the nearest vertex of its level is).
    Per tree: ``leaves`` and ``heights``. The ``largest`` tree is the one with the most vertices.
    """

    def __init__(self, parent: NDArray[np.integer]) -> None:
        self.parent = np.array(parent, dtype=np.int32)
        self.order, depth, self.size = preorder(self.parent)
        self.depth = depth - 1
        self._depths = self.depth.take(self.order)
        self._starts = np.flatnonzero(self._depths == 0)
        sizes = np.diff(self._starts, append=len(parent))
        self.largest = int(sizes.argmax())
        self.heights = np.maximum.reduceat(self._depths, self._starts)
        self.tree = self._by_vertex(np.repeat(np.arange(len(sizes), dtype=np.int32), sizes))

    @cached_property
    def leaves(self) -> Floats:
        return np.add.reduceat(self.size.take(self.order) == 1, self._starts, dtype=np.float64)

    @property
    def across(self) -> Floats:
        return self._spread_out[0]

    @property
    def room(self) -> Floats:
        return self._spread_out[1]

    @cached_property
    def _spread_out(self) -> tuple[Floats, Floats]:
        """The walk runs in preorder, where it reads memory in sequence. Few of a layout's forests need it."""
        count, levels = len(self.parent), self.heights.max() + 2
        across, room = np.empty(count), np.full(count, float(count))
        _spread(self._depths, across, room, np.full(levels, -1, np.int32), np.full((levels, 2), -1.0))
        return self._by_vertex(across), self._by_vertex(room)

    def _by_vertex(self, values: Array) -> Array:
        found = values.copy()
        found[self.order] = values
        return found

    def per_tree_max(self, values: Floats | Ints) -> Floats:
        """Return the largest of the vertices' values in each tree."""
        return np.maximum.reduceat(values[self.order], self._starts).astype(np.float64)

    def child_counts(self) -> NDArray[np.intp]:
        return np.bincount(self.parent + 1, minlength=len(self.parent) + 1)[1:]

    @cached_property
    def ribs(self) -> "OrderedForest":
        """Return the trees that hang off each tree's longest path from its root."""
        return OrderedForest(np.where(self._on_spine(), -1, self.parent))

    @cached_property
    def from_ends(self) -> "OrderedForest":
        """Return the forest with each tree rooted at one end of a longest path."""
        turned = OrderedForest(self._turned(self._deepest()))
        # A root that already ends a longest path stays, so that a path reads from its first vertex.
        stays = turned.heights[turned.tree[self.order[self._starts]]] == self.heights
        return self if stays.all() else turned

    def from_centres(self) -> "OrderedForest":
        """Return the forest with each tree rooted midway along a longest path."""
        ends = self.from_ends
        is_centre = (ends.depth == (ends.heights // 2)[ends.tree]) & ends._on_spine()
        return OrderedForest(self._turned(np.flatnonzero(is_centre).astype(np.int32)))

    def _deepest(self) -> Ints:
        """Return one deepest vertex of each tree."""
        candidates = np.where(self.depth == self.heights[self.tree], np.arange(len(self.depth)), 0)
        return self.per_tree_max(candidates).astype(np.int32)

    def _on_spine(self) -> NDArray[np.bool_]:
        """Mark the path from each tree's deepest vertex to its root."""
        marks = self._turned(ends := self._deepest()) != self.parent
        marks[ends] = True
        return np.asarray(marks)

    def _turned(self, roots: Ints) -> Ints:
        parent = self.parent.copy()
        _reroot(parent, roots)
        return parent


@kernel
def _spread(depths: Ints, across: Floats, room: Floats, latest: Ints, children: Floats) -> None:
    count = len(depths)
    leaves = 0
    for i in range(count):
        if depths[i] == 0:
            leaves = 0
        if i + 1 == count or depths[i + 1] <= depths[i]:
            across[i] = leaves
            leaves += 1
    tree_end = count
    for i in range(count - 1, -1, -1):
        depth = depths[i]
        if children[depth + 1, 1] >= 0:
            across[i] = (children[depth + 1, 0] + children[depth + 1, 1]) / 2
            children[depth + 1, 1] = -1
        children[depth, 0] = across[i]
        if children[depth, 1] < 0:
            children[depth, 1] = across[i]
        beside = latest[depth]
        if 0 <= beside < tree_end:
            room[i] = across[beside] - across[i]
            if room[i] < room[beside]:
                room[beside] = room[i]
        latest[depth] = i
        if depth == 0:
            tree_end = i


@kernel
def _reroot(parent: Ints, roots: Ints) -> None:
    for vertex in roots:
        below = -1
        while vertex >= 0:
            above = parent[vertex]
            parent[vertex] = below
            below = vertex
            vertex = above


@kernel
def pack_rows(order: NDArray[np.int64], boxes: Floats, width: float, corners: Floats) -> None:
    """Place boxes, taken in order of falling height, in rows of at most ``width``."""
    x = y = 0.0
    height = boxes[order[0], 1]
    for box in order:
        if x + boxes[box, 0] > width:
            x = 0.0
            y += height
            height = boxes[box, 1]
        corners[box, 0] = x
        corners[box, 1] = y
        x += boxes[box, 0]
