"""The words above and below the two trees: their subtitles and legends."""

import numpy as np

from treemrf import TreeMRF
from treemrf.core.wording import counted
from treemrf.drawing.colours import STATE_COLOURS, is_yes_first
from treemrf.model.network import Model
from treemrf_gui.canvas import LegendItem, Swatch
from treemrf_gui.inference.state.document import Document
from treemrf_gui.inference.state.drawings import C1_SHAPE, C2_SHAPE, EDGE_SHAPE, WIDER_SHAPE
from treemrf_gui.inference.state.store import InferenceState
from treemrf_gui.inference.wording import probability_text, state_text
from treemrf_gui.look import theme
from treemrf_gui.look.typography import shorten

_MOST_STATES_IN_LEGEND = len(STATE_COLOURS)
_MOST_STATES_IN_TITLE = 2


def model_title(model: Model) -> str:
    return "Input tree" if isinstance(model, TreeMRF) else "Network"


def size_text(model: Model) -> str:
    if not isinstance(model, TreeMRF):
        joins = counted(len(model.arcs), "arrow") if model.bayesian else counted(len(model.edges), "edge")
        return f"{counted(model.n, 'variable')} · {joins}"
    trees = model.n - len(model.edges)
    return counted(model.n, "vertex", "vertices") + (f" in {trees:,} trees" if trees > 1 else "")


def marginal_text(state: InferenceState, vertex: int) -> str:
    marginal = state.marginal(vertex)
    likeliest = sorted((-marginal).argsort(kind="stable")[:_MOST_STATES_IN_TITLE].tolist())
    shares = (
        f"P({shorten(state.state_name(vertex, each), 14)}) = {probability_text(marginal[each])}"
        for each in likeliest
    )
    return f"{shorten(state.model.names[vertex])}:  {' · '.join(shares)}"


def height_text(document: Document) -> str:
    if document.violations:
        return f"your own, {document.violations.summary}"
    cover = document.stream.cover
    if cover.elimination:
        entries = cover.largest_table
        size = f"{entries:,}" if entries < 1e6 else f"{entries / 1e6:.3g}M"
        return f"height {cover.height:,} · exposure {cover.exposure} · largest table {size}"
    excess = cover.height - document.optimal_height
    verdict = f"{excess:,} above optimal" if excess else "optimal"
    return f"height {cover.height:,}, {verdict} · χ* = {cover.lower_bound}"


def state_legend(model: Model) -> list[LegendItem]:
    """Name the colours if all variables have the same states. Otherwise only each one's card can."""
    if len(model.states.kinds) > 1:
        return [LegendItem("likeliest state (hover to see)", Swatch.STATES)]
    names = _state_names(model)
    shown = enumerate(names[:_MOST_STATES_IN_LEGEND])
    items = [
        LegendItem(name, colour=theme.state_colour(state, model.states[0]).name()) for state, name in shown
    ]
    rest = len(names) - len(items)
    return items + [LegendItem(f"{rest} more", colour=theme.palette().neutral)] * bool(rest)


def fill_legend(model: Model) -> list[LegendItem]:
    names = _weak_to_strong(model)
    is_scale = len(model.states.kinds) == 1 and len(names) == 2
    return [LegendItem(names[1], Swatch.SCALE, mark=names[0])] if is_scale else state_legend(model)


def marginal_legend(model: Model, as_cards: bool) -> list[LegendItem]:
    names, is_shared = _weak_to_strong(model), len(model.states.kinds) == 1
    if as_cards:
        items = [
            LegendItem("labelled", Swatch.SHADE, theme.palette().accent),
            LegendItem("before", Swatch.TICK),
        ]
    else:
        items = [*fill_legend(model), LegendItem("label", Swatch.BADGE, mark=names[-1] if is_shared else "a")]
    return [*items, LegendItem("component", Swatch.SHADE), LegendItem("boundary", Swatch.RING)]


def decomposition_legend(document: Document) -> list[LegendItem]:
    if document.violations:
        return [LegendItem("breaks a rule", Swatch.RING, theme.palette().error)]
    if isinstance(document.stream.model, TreeMRF):
        names = {C1_SHAPE: "C₁: one boundary", C2_SHAPE: "C₂: two", EDGE_SHAPE: "edge"}
    else:
        names = {C1_SHAPE: "one boundary", C2_SHAPE: "two", WIDER_SHAPE: "more"}
        names = {
            shape: name for shape, name in names.items() if np.any(document.decomposition.shapes == shape)
        }
    path = LegendItem("ancestor path", Swatch.LINE, theme.palette().path)
    return [*(LegendItem(name, shape) for shape, name in names.items()), path]


def _weak_to_strong(model: Model) -> list[str]:
    return _state_names(model)[:: -1 if is_yes_first(model.states[0]) else 1]


def _state_names(model: Model) -> list[str]:
    return [shorten(state_text(name), 14) for name in model.states[0]]
