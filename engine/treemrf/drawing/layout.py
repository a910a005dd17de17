"""Where the vertices of a forest go. Deterministic, linear in time, and safe in a worker thread."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from treemrf.core.arrays import Floats, Ints
from treemrf.drawing.ordered_forest import OrderedForest, pack_rows
from treemrf.drawing.phylogram import Phylogram
from treemrf.drawing.tidy import tidy
from treemrf.model.tree import preorder

LAYOUTS = {
    "auto": "Whichever suits the tree",
    "tidy": "Levels from the top down",
    "sideways": "Levels from left to right, with room for the names of tips",
    "radial": "Rings round the middle of the tree",
    "winding": "The longest path winds to and fro, and the rest hangs off it",
}
PHYLOGRAMS = {
    "phylogram": "From the root to the tips, with branches as long as their lengths",
    "circular": "A phylogram round a circle",
}
"""The kinds that `Layout.of_phylogram` gives."""

_TIDY_LEAVES = 20
_PHYLOGENY_LEAVES = 8
_WINDING_LENGTH = 12
_CATERPILLAR_LENGTH = 6
_NEIGHBOURS_TRIED = 48


@dataclass(frozen=True, eq=False)
class Layout:
    """Positions ``(n, 2)``, y downwards, and each vertex's ``room``: the distance to its nearest neighbour.

    ``parent`` roots the trees as they are drawn, for walking them by keyboard.
    A sideways layout marks its ``tips``, whose names come first, and a winding one with ribs its ``spine``.
    ``boxes``, (n, 2), are the vertices' sizes as cards, which clear each other at ``pitch`` pixels to a unit
    of x and of y. ``routes`` gives the points on the way of each edge that does not run straight.
    A ``phylogram`` has its own branches, and its longest name is ``name_length`` times the size of the type.
    """

    positions: Floats
    room: Floats
    kind: str
    parent: NDArray[np.integer] | None = None
    tips: NDArray[np.bool_] | None = None
    boxes: Floats | None = None
    pitch: Floats | None = None
    routes: Mapping[int, Floats] | None = None
    phylogram: Phylogram | None = None
    name_length: float = 0.0
    spine: NDArray[np.bool_] | None = None

    @property
    def level_axis(self) -> int | None:
        """Levels lie a unit apart along it, ``room`` is measured across it, and each axis zooms alone."""
        return {"sideways": 0, "phylogram": 0, "tidy": 1, "chain": 1}.get(self.kind)

    @property
    def flow_axis(self) -> int | None:
        """In layers, the axis along which every edge runs."""
        return {"layers across": 0, "layers down": 1}.get(self.kind)

    @property
    def has_elbows(self) -> bool:
        """Whether an edge runs up or down from its left end, and then across."""
        return self.kind in ("sideways", "phylogram")

    @cached_property
    def low(self) -> Floats:
        return np.array([axis.min() if len(axis) else 0.0 for axis in self._all_points.T])

    @cached_property
    def high(self) -> Floats:
        return np.array([axis.max() if len(axis) else 0.0 for axis in self._all_points.T])

    @property
    def _all_points(self) -> Floats:
        if self.phylogram:
            return self.phylogram.corners
        return np.vstack([self.positions, *self.routes.values()]) if self.routes else self.positions

    @cached_property
    def overhang(self) -> Floats:
        """How many pixels the boxes reach past ``low``, and past ``high``, at their pitch: (2, 2)."""
        assert self.boxes is not None and self.pitch is not None
        inset = np.array([self.positions - self.low, self.high - self.positions]) * self.pitch
        return np.asarray((self.boxes / 2 - inset).max(axis=1, initial=0))

    @cached_property
    def usual_room(self) -> float:
        sample = self.room[:: len(self.room) // 5000 * 2 + 1]
        return float(np.median(sample)) if len(sample) and self.tips is None else 1.0

    @classmethod
    def of_phylogram(cls, tree: Phylogram, name_length: float = 0.0) -> "Layout":
        is_end = np.zeros(len(tree.row), np.bool_)
        is_end[tree.ends] = True
        positions, kind = tree.place(tree.depth, tree.row), "circular" if tree.is_circular else "phylogram"
        room = np.ones(len(positions))
        return cls(positions, room, kind, tree.parent, is_end, phylogram=tree, name_length=name_length)

    @classmethod
    def from_positions(cls, positions: ArrayLike) -> "Layout":
        """Return a layout with the given ``(n, 2)`` positions, in any unit."""
        points = np.array(positions, dtype=np.float64, order="C").reshape(-1, 2)
        unit = np.abs(points).max(initial=0) or 1.0  # Squares of the points themselves could overflow.
        x, y = np.ascontiguousarray(points.T) / unit
        probes = range(0, len(points), len(points) // _NEIGHBOURS_TRIED + 1)
        squares = ((x - x[probe]) ** 2 + (y - y[probe]) ** 2 for probe in probes)
        least = (each.min(initial=np.inf, where=each > 0) for each in squares)
        nearest = [unit * np.sqrt(square) for square in least if square < np.inf]
        return cls(points, np.full(len(points), np.median(nearest or [1.0])), "given")


def lay_out(
    parent: NDArray[np.integer],
    kind: str = "auto",
    *,
    aspect: float = 1.0,
    keep_roots: bool = False,
    widths: Floats | None = None,
) -> Layout:
    """Lay out the forest with this parent array (-1 at roots) for a pane ``aspect`` times as wide as high.

    ``kind`` is one of :data:`LAYOUTS`. Children keep the order of their numbers. With ``keep_roots``
    the roots mean something, as in a decomposition, and stay at the top, centre or start.
    In a tidy layout, a vertex that is drawn small can be given ``widths`` below 1.
    """
    if kind not in LAYOUTS:
        raise ValueError(f"There is no layout called {kind!r}.")
    if not len(parent):
        return Layout.from_positions(np.zeros((0, 2)))
    # Numbered in preorder, the forest is walked in the order it lies in memory, however often.
    order = preorder(np.asarray(parent, np.int32))[0]
    place_of = np.full(len(parent) + 1, -1, np.int32)
    place_of[order] = np.arange(len(parent), dtype=np.int32)
    forest, kind = _rooted(OrderedForest(place_of[parent[order]]), kind, keep_roots)
    if kind == "winding":
        positions, room = _wound(forest, aspect)
    elif kind == "radial":
        positions, room = _radial(forest)
    elif kind == "tidy":
        positions, room = tidy(forest, np.ones(len(order)) if widths is None else widths[order])
    else:
        positions, room = np.column_stack([forest.depth, forest.across]), forest.room
    if len(forest.leaves) > 1:
        positions, room = _packed(forest, positions, room, aspect)
    place_of = place_of[:-1]
    drawn_parent = np.append(order, np.int32(-1))[forest.parent[place_of]]
    tips = forest.child_counts()[place_of] == 0 if kind == "sideways" else None
    spine = forest.ribs.depth[place_of] == 0 if kind == "winding" and forest.ribs.depth.any() else None
    return Layout(positions.take(place_of, axis=0), room[place_of], kind, drawn_parent, tips, spine=spine)


def reading_order(parent: Ints) -> Ints:
    """Return a preorder of the forest that runs as its automatic layout reads, each rib after its joint."""
    forest, kind = _rooted(OrderedForest(parent), "auto", False)
    if kind != "winding":
        return forest.order
    joint = (forest.depth - forest.ribs.depth)[forest.order]
    return forest.order[np.lexsort((joint, forest.tree[forest.order]))]


def _rooted(forest: OrderedForest, kind: str, keep_roots: bool) -> tuple[OrderedForest, str]:
    """Settle what "auto" means, and root the trees where that kind of layout starts from."""
    if kind in ("auto", "winding"):
        stem = forest if keep_roots or _starts_a_spine(forest) else forest.from_ends
        if kind == "winding" or _is_long_and_thin(stem, keep_roots):
            return stem, "winding"
        kind = "tidy" if keep_roots else _bushy_kind(forest)
    return forest.from_centres() if kind == "radial" and not keep_roots else forest, kind


def _starts_a_spine(forest: OrderedForest) -> bool:
    """Return whether only a leg lies beyond the root, among other legs, so that the spine reads from it."""
    return (forest.from_ends.heights - forest.heights).tolist() == [1] and bool(forest.ribs.depth.sum() > 1)


def _is_long_and_thin(forest: OrderedForest, keep_roots: bool) -> bool:
    length = forest.heights[forest.largest] + 1
    if length < (3 * _WINDING_LENGTH if keep_roots else _CATERPILLAR_LENGTH):
        return False
    reach = forest.per_tree_max(forest.ribs.depth)[forest.largest]
    if length < _WINDING_LENGTH:  # Hung from a root, a caterpillar's spine would be a staircase.
        return bool(reach == 1 and forest.ribs.leaves.max() <= 2)
    return bool(length >= 7 * reach)


def _bushy_kind(forest: OrderedForest) -> str:
    largest = forest.largest
    leaves, height = forest.leaves[largest], forest.heights[largest]
    children = forest.child_counts()[forest.tree == largest]
    # A phylogeny forks in two nearly everywhere, is uneven, and has names at its tips.
    forks = children.max() <= 3 and leaves >= _PHYLOGENY_LEAVES and leaves > 0.48 * len(children)
    if forks and height > np.ceil(np.log2(leaves)):
        return "sideways"
    return "tidy" if leaves <= _TIDY_LEAVES and children.max() <= max(4, leaves / 2) else "radial"


def _radial(forest: OrderedForest) -> tuple[Floats, Floats]:
    turn = (2 * np.pi / forest.leaves)[forest.tree]
    angle = (forest.across + 0.5) * turn
    # Rings lie far enough apart for leaves on the outermost one to be about a unit from each other.
    ring = np.maximum(forest.leaves / (2 * np.pi * np.maximum(forest.heights, 1)), 1)[forest.tree]
    radius = forest.depth * ring
    gap = np.minimum(
        forest.room, 2 * np.minimum(forest.across + 0.5, forest.leaves[forest.tree] - forest.across - 0.5)
    )
    room = np.where(forest.depth > 0, np.minimum(gap * turn * radius, ring), ring)
    return np.column_stack([radius * np.sin(angle), -radius * np.cos(angle)]), room


def _wound(forest: OrderedForest, aspect: float) -> tuple[Floats, Floats]:
    """Bend each tree's longest path into rows joined by half circles, with ribs on alternate sides."""
    ribs, tree = forest.ribs, forest.tree
    spine, reach = forest.order[ribs.parent[forest.order] < 0], forest.per_tree_max(ribs.depth)
    widths = ribs.leaves[ribs.tree[spine]]
    lengths = np.bincount(tree[spine], widths)
    starts = np.empty(len(widths))
    starts[ribs.tree[spine]] = np.cumsum(widths) - widths
    along = starts[ribs.tree] - (np.cumsum(lengths) - lengths)[tree] + ribs.across
    side = 1 - 2 * ((forest.depth - ribs.depth) & 1)
    offset = side * ribs.depth.astype(np.float64)

    bend = np.where(reach > 0, reach + 0.75, 2 / np.pi)
    room = np.full(len(along), 0.78 if reach.any() else 0.9)  # Among ribs, more of each edge must show.
    if lengths.max() < _WINDING_LENGTH:
        return np.column_stack([along, offset]), room
    return wind(along, offset, lengths[tree], bend[tree], aspect), room


def wind(along: Floats, offset: Floats, length: ArrayLike, bend: Floats, aspect: float) -> Floats:
    """Return where points lie that are so far along, and off, a line that turns back with radius ``bend``."""
    rows = np.maximum(np.rint(np.sqrt(np.divide(length, 2 * bend * aspect))), 1)
    period = np.maximum(np.ceil((np.subtract(length, 1) + np.pi * bend) / rows), np.pi * bend)
    straight = period - np.pi * bend
    row = np.floor(along / period)
    along = along - row * period
    heading = 1 - 2 * (row.astype(np.int64) & 1)
    angle = np.maximum(along - straight, 0) / bend
    arm = bend - offset * heading
    x = heading * (np.minimum(along, straight) - straight / 2 + arm * np.sin(angle))
    y = (2 * row + 1) * bend - arm * np.cos(angle)
    return np.column_stack([x, y])


def _packed(forest: OrderedForest, positions: Floats, room: Floats, aspect: float) -> tuple[Floats, Floats]:
    """Set the trees of a forest side by side in rows, tallest first."""
    low = np.column_stack([-forest.per_tree_max(-axis) for axis in positions.T])
    boxes = np.column_stack([forest.per_tree_max(axis) for axis in positions.T]) - low + 1.5
    width = max(np.sqrt(boxes.prod(axis=1).sum() * aspect) * 1.1, boxes[:, 0].max())
    corners = np.empty_like(boxes)
    pack_rows(np.argsort(-boxes[:, 1], kind="stable"), boxes, width, corners)
    most_room = np.maximum(boxes[:, 0] / 2, 1.5)
    return positions + (corners - low)[forest.tree], np.minimum(room, most_room[forest.tree])
