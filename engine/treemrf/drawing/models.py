"""Which layout a model and its decomposition get, in the window and in a figure alike."""

from dataclasses import replace

import numpy as np

from treemrf.core.arrays import Floats, Ints
from treemrf.decomposition import Cover
from treemrf.drawing.chains import lay_out_chain
from treemrf.drawing.layout import Layout, lay_out, reading_order
from treemrf.drawing.loops import lay_out_graph
from treemrf.model.making.chains import chain_of
from treemrf.model.mrf import TreeMRF
from treemrf.model.names import default_states
from treemrf.model.network import Model
from treemrf.model.tree import Forest

_EDGE_LEAF_WIDTH = 0.45
_MOST_CARDS = 5000
_MOST_REROOTED = 20_000


def has_cards(model: Model) -> bool:
    """Cards are for variables with states of their own: not for spins, nor one trait along a whole tree."""
    if model.n > _MOST_CARDS:
        return False
    if isinstance(model, TreeMRF) and (model.rates is not None or model.lengths is not None):
        return False
    kinds = model.states.kinds
    plain = default_states(model.max_states), tuple(map(str, range(model.max_states)))
    return model.bayesian or len(kinds) > 1 or kinds[0] not in plain


def is_phylogeny(model: Model) -> bool:
    """Return whether the model is one tree with branch lengths, and the same states throughout."""
    if not isinstance(model, TreeMRF) or model.lengths is None or len(model.states.kinds) > 1:
        return False
    return len(model.edges) == model.n - 1 and bool((model.lengths > 0).any())


def branch_lengths(model: TreeMRF) -> Floats | None:
    """Return each vertex's distance from its parent."""
    return None if model.lengths is None else np.append(model.lengths, 0)[model.forest.parent_edge]


def lay_out_model(
    n: int, edges: Ints, parent: Ints | None, directed: bool, kind: str, aspect: float, boxes: Floats | None
) -> list[Layout]:
    """Return what `lay_out_graph` does. A forest gives its ``parent``, and as dots is laid out by that."""
    if directed and kind == "auto" and (chain := chain_of(n, edges)):
        return [lay_out_chain(chain, boxes)]
    if parent is not None and boxes is None:
        return [lay_out(parent, kind, aspect=aspect)]
    return lay_out_graph(n, edges, kind, directed=directed, aspect=aspect, boxes=boxes)


def lay_out_cover(cover: Cover, kind: str, aspect: float) -> Layout:
    """Lay out the vertices, followed in a tree by a leaf for each edge. A network's tables are left out."""
    if cover.elimination:
        return replace(lay_out(cover.parent, kind, aspect=aspect, keep_roots=True), parent=cover.parent)
    n, parent = len(cover.parent), np.concatenate([cover.parent, cover.edge_parent])
    order = _in_input_order(cover.forest)  # Siblings are drawn in the order of their numbers.
    number = np.full(len(parent) + 1, -1, np.int32)
    number[order] = np.arange(len(parent))
    widths = np.where(order < n, 1.0, _EDGE_LEAF_WIDTH)
    drawn = lay_out(number[parent[order]], kind, aspect=aspect, keep_roots=True, widths=widths)
    nodes = number[:-1]
    return replace(
        drawn, positions=drawn.positions.take(nodes, axis=0), room=drawn.room.take(nodes), parent=parent
    )


def _in_input_order(forest: Forest) -> Ints:
    """Return the vertices as the input reads, with each edge e, as n + e, just before its later end."""
    n = forest.n
    vertices = reading_order(forest.parent) if n <= _MOST_REROOTED else forest.order
    place = np.empty(n, np.int32)
    place[vertices] = np.arange(n, dtype=np.int32)
    nodes = np.full((n, 2), -1, np.int32)
    nodes[np.maximum(*place.take(forest.edges).T), 0] = np.arange(n, n + len(forest.edges))
    nodes[:, 1] = vertices
    return nodes[nodes >= 0]
