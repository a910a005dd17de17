"""The frozen data that a tree view is given to show.

A single colour is ``#rrggbb``, as in the theme's palette; an array holds 0xAARRGGBB, as ``QColor.rgba``.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QPainter

from treemrf.core.arrays import Reals
from treemrf.drawing.layout import Layout
from treemrf.model.names import StateNames
from treemrf_gui.canvas.camera import Camera

Colours = NDArray[np.uint32]
Indices = NDArray[np.integer]


class DragMode(Enum):
    """What dragging from a vertex does. Dragging from anywhere else pans."""

    PAN = auto()
    MOVE = auto()
    CONNECT = auto()


class Shape(IntEnum):
    """The outline of a vertex. ``LEAF`` is a small triangle."""

    CIRCLE = 0
    SQUARE = 1
    DIAMOND = 2
    LEAF = 3


@dataclass(frozen=True, eq=False)
class Edges:
    """A set of edges, ``pairs`` being ``(e, 2)``. Arrows point at the second vertex; widths are pixels.

    A set that lies ``beneath`` is painted before all others. Edges that are ``bowed`` curve to one side.
    """

    pairs: Indices
    colours: Colours | str | None = None
    widths: Reals | float | None = None
    dashed: bool = False
    arrows: bool = False
    beneath: bool = False
    bowed: NDArray[np.bool_] | None = None

    @classmethod
    def from_parents(cls, parent: Indices) -> "Edges":
        """Return the edges (parent, child) of a parent array, in the order of the children."""
        children = np.flatnonzero(parent >= 0)
        return cls(np.column_stack([parent[children], children]).astype(np.int32))

    def __post_init__(self) -> None:
        object.__setattr__(self, "pairs", np.require(self.pairs, np.int32, ["C", "W"]).reshape(-1, 2))


@dataclass(frozen=True, eq=False)
class Badges:
    """The labelled vertices. ``text`` is asked only about those that have room for a badge.

    ``kinds`` holds each one's label as a small number. Of a crowd, those of the rarest kinds are shown.
    """

    vertices: Indices
    text: Callable[[int], str]
    kinds: Indices | None = None


@dataclass(frozen=True)
class Face:
    """The lines of a card's name and of each state's, and its size."""

    title: Sequence[str]
    states: Sequence[Sequence[str]]
    width: float
    height: float


@dataclass(frozen=True, eq=False)
class Cards:
    """What the vertices show when there is room for the layout's boxes.

    ``labels`` holds a state for each vertex, or a negative number. Those with a state are tinted, as are
    the ``tinted``. ``shares``, (n, k), are the bars, and ``before`` their ticks.
    """

    faces: Sequence[Face]
    labels: Indices
    tinted: Collection[int] = ()
    shares: Reals | None = None
    before: Reals | None = None


@dataclass(frozen=True)
class Ring:
    """A ring round a vertex, in the path colour unless told, with an optional short tag."""

    vertex: int
    colour: str | None = None
    dashed: bool = False
    tag: str = ""


@dataclass(frozen=True)
class Callout:
    """A box beside a vertex. It is rich text (``<sub>``, ``<b>``, ``<br>``, tables): escape users' names.

    One that ``roams`` goes far from its vertex, rather than hide names, or else below the tree.
    """

    vertex: int
    html: str
    roams: bool = False


@dataclass(frozen=True, eq=False)
class Overlay:
    """What is drawn above the cached tree, cheap enough to change every frame.

    ``pulse`` is a place along ``path``: 2.5 is midway from ``path[2]`` to ``path[3]``.
    The path is bold as far as the pulse and faint beyond it. ``drawings`` are painted under the rest.
    """

    path: Sequence[int] | Indices = ()
    pulse: float | None = None
    rings: Sequence[Ring] = ()
    callout: Callout | None = None
    colour: str | None = None
    drawings: Sequence[Callable[[QPainter, "Scene", Camera], None]] = ()


class Swatch(IntEnum):
    """The sample beside a legend entry, where it is not a vertex's :class:`Shape`."""

    LINE = 10
    DASHED = 11
    RING = 12
    SHADE = 13
    BADGE = 14
    SCALE = 15
    DOUBLE = 16
    TICK = 17
    STATES = 18
    PIE = 19
    HEADING = 20


@dataclass(frozen=True)
class LegendItem:
    """One legend entry. ``mark`` is the text in a ``BADGE``, or left of the two-state ``SCALE``."""

    text: str
    swatch: Shape | Swatch = Shape.CIRCLE
    colour: str | None = None
    mark: str = ""


@dataclass(frozen=True, eq=False)
class Scene:
    """All that the cached picture of a tree depends on, besides the camera and the theme."""

    layout: Layout = field(default_factory=lambda: Layout.from_positions(np.zeros((0, 2))))
    edges: tuple[Edges, ...] = ()
    names: Sequence[str] = ()
    shapes: Indices | None = None
    sizes: Reals | None = None
    colours: Colours | None = None
    marginals: Reals | None = None
    badges: Badges | None = None
    outline: Edges | None = None
    """The edges that names keep clear of."""
    cards: Cards | None = None
    labels: Indices | None = None
    """In a phylogram, each vertex's mark: a state, -1 for none, or less for an ambiguous label."""
    bold: Indices | None = None
    """In a phylogram, the vertices whose branches stand out."""
    states: StateNames | None = None
    as_species: bool = False
    """In a phylogram, whether the tips' names are in italics, with spaces for underscores."""

    def states_of(self, vertex: int) -> Sequence[str]:
        """Return the names of a vertex's states, on which their colours depend."""
        return self.states[vertex] if self.states else ()
