"""What a feature may lay over the panes: marks, and other colours."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from treemrf import Cover
from treemrf.core.arrays import Ints
from treemrf_gui.canvas import Badges, LegendItem, Overlay, Ring
from treemrf_gui.canvas.scene import Colours
from treemrf_gui.inference.state.branches import Branches

LONGEST_PATH = 400
"""A path may have a million nodes, so only so many of them are drawn."""

FAULT_MARKS = "faults"
"""The only marks that an illegal decomposition takes: all others are about the cover in use."""


@dataclass(frozen=True, eq=False)
class Marks:
    """What one feature draws over the panes. ``shade`` lists vertices of the input tree.

    ``titles``, unless empty, take the place of the two panes' own.
    """

    input: Overlay = field(default_factory=Overlay)
    decomposition: Overlay = field(default_factory=Overlay)
    shade: Ints | None = None
    titles: tuple[str, str] = ("", "")


def component_marks(cover: Cover, head: int, *rings: Ring, decomposition: Overlay | None = None) -> Marks:
    """Shade the component that ``head`` splits, and ring its boundary vertices."""
    boundary = [Ring(end, dashed=True) for end in cover.boundary(head)]
    return Marks(Overlay(rings=[*boundary, *rings]), decomposition or Overlay(), cover.component(head))


@dataclass(frozen=True, eq=False)
class Colouring:
    """Other fills for both trees than the marginals and, if given, other badges than the labels.

    A phylogram shows the ``branches`` instead, if there are any.
    """

    colours: Colours
    legend: Sequence[LegendItem]
    badges: Badges | None = None
    branches: Branches | None = None


def merged(overlays: list[Overlay]) -> Overlay:
    """Return all the rings and drawings, with the last path and the last callout."""
    with_path = next((each for each in reversed(overlays) if len(each.path)), Overlay())
    callout = next((each.callout for each in reversed(overlays) if each.callout), None)
    rings = [ring for each in overlays for ring in each.rings]
    drawings = [draw for each in overlays for draw in each.drawings]
    return replace(with_path, rings=rings, callout=callout, drawings=drawings)
