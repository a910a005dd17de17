"""The model and its decomposition, ready for the two panes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtGui import QFontMetricsF

from treemrf import Cover, InputError, TreeMRF
from treemrf.core.arrays import Floats, Ints
from treemrf.decomposition import Violations
from treemrf.decomposition.cover import cover_on
from treemrf.drawing.boxes import with_boxes
from treemrf.drawing.layout import LAYOUTS, PHYLOGRAMS, lay_out
from treemrf.drawing.models import (
    branch_lengths,
    has_cards,
    is_phylogeny,
    lay_out_cover,
    lay_out_model,
)
from treemrf.drawing.phylogram import phylogram
from treemrf.model.network import Model, links
from treemrf_gui.canvas import Edges, Layout, Shape
from treemrf_gui.canvas.painting.cards import face_of
from treemrf_gui.canvas.painting.phylogram.rim import end_name, name_font
from treemrf_gui.canvas.scene import Face
from treemrf_gui.inference.state.trait import Clades
from treemrf_gui.inference.wording import state_text
from treemrf_gui.look.short_names import short_names

C1_SHAPE, C2_SHAPE, WIDER_SHAPE, EDGE_SHAPE = Shape.CIRCLE, Shape.DIAMOND, Shape.SQUARE, Shape.LEAF
INPUT_LAYOUTS = LAYOUTS | PHYLOGRAMS
_FEW_NAMES = 12
_NAMES_MEASURED, _MEASURED_TYPE = 3000, 20


@dataclass(frozen=True, eq=False)
class Drawing:
    """A graph, ready for a pane. It may have ``faces`` for cards, and a layout ``turned`` for a wide pane."""

    layout: Layout
    edges: Edges
    shapes: Ints | None = None
    faces: Sequence[Face] = ()
    turned: Layout | None = None
    sizes: Floats | None = None
    names: Sequence[str] = ()
    """What tells the variables apart, to stand beside dots. Their cards have the whole names."""


def has_ancestors(model: Model, trait: str) -> bool:
    """A tree without lengths has them too, once a table has given it a trait."""
    is_one_trait = isinstance(model, TreeMRF) and model.rates is not None and len(model.states.kinds) == 1
    return is_phylogeny(model) or (is_one_trait and bool(trait))


def same_links(one: Model, other: Model) -> bool:
    """Return whether each edge or arrow that is drawn has the same number in both."""
    return links(one) is links(other) or np.array_equal(links(one), links(other))


def look_alike(one: Model, other: Model) -> bool:
    """Return whether two models of the same graph are drawn in the same way."""
    if one.bayesian != other.bayesian or has_cards(one) != has_cards(other):
        return False
    if is_phylogeny(one) != is_phylogeny(other) or not same_links(one, other):
        return False
    return not has_cards(one) or (one.names == other.names and one.states == other.states)


def draw_input(model: Model, kind: str, positions: Floats | None, aspect: float, clades: Clades) -> Drawing:
    edges = Edges(links(model), arrows=model.bayesian)
    faces, boxes = [], None
    if has_cards(model):
        named = zip(model.names, model.states, strict=True)
        faces = [face_of(name, [state_text(each) for each in states]) for name, states in named]
        boxes = np.array([(face.width, face.height) for face in faces])
    parent = model.forest.parent if isinstance(model, TreeMRF) else None
    as_phylogram = not faces and _is_phylogram(model, kind)
    kind, circular = "auto" if kind in PHYLOGRAMS else kind, kind == "circular"
    if positions is not None:
        if positions.shape != (model.n, 2) or not np.isfinite(positions).all():
            raise InputError(f"The positions must be two finite numbers for each of {model.n:,} vertices.")
        layouts = [with_boxes(replace(Layout.from_positions(positions), parent=parent), boxes)]
    elif isinstance(model, TreeMRF) and as_phylogram:
        layouts = [_phylogram_layout(model, circular, clades)]
    else:
        layouts = lay_out_model(model.n, links(model), parent, model.bayesian, kind, aspect, boxes)
    return Drawing(
        layouts[0],
        edges,
        None,
        faces,
        layouts[1] if len(layouts) > 1 else None,
        _small(model) if faces else None,
        short_names(list(model.names), clipped=False) if faces else (),
    )


def _is_phylogram(model: Model, kind: str) -> bool:
    return is_phylogeny(model) if kind == "auto" else kind in PHYLOGRAMS and len(model.states.kinds) == 1


def _phylogram_layout(model: TreeMRF, circular: bool, clades: Clades) -> Layout:
    lengths = branch_lengths(model)
    top, collapsed = clades.vertices(model)
    tree = phylogram(model.forest.parent, lengths, circular=circular, top=top, collapsed=collapsed)
    _ = tree.branches  # Here, in a job, rather than at the first paint.
    sample = [*tree.ends[:: len(tree.ends) // _NAMES_MEASURED + 1].tolist(), *tree.wedges]
    names = (end_name(model.names[end], int(tree.sizes[end]) * (end in tree.wedges)) for end in sample)
    widest = max(map(QFontMetricsF(name_font(_MEASURED_TYPE)).horizontalAdvance, names))
    return Layout.of_phylogram(tree, 1.02 * widest / _MEASURED_TYPE)


def _small(model: Model) -> Floats:
    """Return sizes for dots that leave room for their names."""
    return np.full(model.n, 0.7)


def draw_decomposition(model: Model, cover: Cover, kind: str, aspect: float) -> Drawing:
    layout = lay_out_cover(cover_on(model, cover), _hanging(kind), aspect)
    assert layout.parent is not None
    shapes, exposures = np.full(len(layout.parent), EDGE_SHAPE, np.int8), cover.exposures
    shapes[: len(exposures)] = np.select([exposures < 2, exposures == 2], [C1_SHAPE, C2_SHAPE], WIDER_SHAPE)
    sizes = _small(model) if cover.elimination and has_cards(model) and model.n > _FEW_NAMES else None
    return Drawing(layout, Edges.from_parents(layout.parent), shapes, sizes=sizes)


def draw_violations(found: Violations, kind: str, aspect: float) -> Drawing:
    """Draw the parents as they were given, with any cycle that they close."""
    layout = lay_out(found.parent, _hanging(kind), aspect=aspect, keep_roots=True)
    return Drawing(
        layout, Edges.from_parents(np.where(found.given == np.arange(len(found.given)), -1, found.given))
    )


def _hanging(kind: str) -> str:
    return kind if kind in ("tidy", "radial") else "auto"
