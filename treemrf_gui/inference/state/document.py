"""What is open in the tab: a snapshot that can be saved, and the document that is built from one."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from treemrf import Cover, InputError, Stream, TreeMRF, decompose
from treemrf.core.arrays import Floats
from treemrf.core.progress import report
from treemrf.decomposition import Violations, find_violations, methods_for
from treemrf.decomposition.cover import same_edges
from treemrf.inference import Evidence
from treemrf.inference.label_stream import LabelStream
from treemrf.model.network import Model
from treemrf_gui.inference.state.drawings import (
    INPUT_LAYOUTS,
    Drawing,
    draw_decomposition,
    draw_input,
    draw_violations,
    look_alike,
)
from treemrf_gui.inference.state.own import Own
from treemrf_gui.inference.state.trait import Clades, Trait

_MOST_ENTRIES_AT_A_CLICK = 1_000_000
_TREE_BYTES, _LABEL_BYTES = 106, 24  # For each vertex: the forest and the cover; the labels and the position.


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Everything worth keeping, as immutable data.

    Without a ``cover`` the default one is found. ``positions``, (n, 2), place the input tree by hand.
    ``evidence`` holds the user's own labels, which playing the ``label_stream`` never touches.
    """

    title: str
    model: Model
    cover: Cover | None = None
    evidence: Evidence | None = None
    selected: int = -1
    layout: str = "auto"
    positions: Floats | None = None
    label_stream: LabelStream | None = None
    trait: Trait = field(default_factory=Trait)
    clades: Clades = field(default_factory=Clades)
    own: Own = field(default_factory=Own)

    def __post_init__(self) -> None:
        if self.layout not in INPUT_LAYOUTS:
            raise InputError(f"There is no layout called {self.layout!r}.")

    def bytes_beside(self, other: "Snapshot") -> int:
        """Return about how much memory it takes to keep this as well as ``other``."""
        model = self.model
        size = model.n * (_LABEL_BYTES + _TREE_BYTES * (self.cover is not other.cover))
        shared = {id(values) for values in _table_values(other.model)}
        size += sum(values.nbytes for values in _table_values(model) if id(values) not in shared)
        return size + 12 * len(self.label_stream or ()) * (self.label_stream is not other.label_stream)


@dataclass(frozen=True, eq=False)
class Document:
    """A snapshot brought to life. Only the labels in ``stream`` ever change.

    The nodes of the decomposition are the n vertices, followed in a tree by a leaf for each edge.
    Nobody knows a network's ``optimal_height``, so it is given as the height in use.
    With ``violations``, the ``decomposition`` that is drawn is the user's illegal one, and not the stream's.
    """

    title: str
    stream: Stream
    optimal_height: int
    layout: str
    positions: Floats | None
    input: Drawing
    decomposition: Drawing
    label_stream: LabelStream | None
    aspect: float
    trait: Trait
    clades: Clades
    own: Own
    violations: Violations | None


def build(
    wanted: Snapshot, aspect: float, old: Document | None = None, *, same_labels: bool = False
) -> Document:
    """Return the document for a snapshot, sharing with ``old`` whatever has not changed.

    A cover that was made for other edges is made again, by the same method.
    """
    model, cover = wanted.model, wanted.cover
    if wanted.label_stream is not None:
        wanted.label_stream.check(model)
    same_tree = old is not None and same_graph(model, old.stream.model)
    same_layout = old is not None and wanted.layout == old.layout
    same_looks = old is not None and same_tree and look_alike(model, old.stream.model)
    same_input = old and same_looks and same_layout and wanted.positions is old.positions
    same_input = old and same_input and wanted.clades == old.clades
    # Each layout takes about as long as decomposing and weighing, so they run beside them.
    with ThreadPoolExecutor(2, "layout") as drawer:
        draw_model = partial(draw_input, model, wanted.layout, wanted.positions, aspect, wanted.clades)
        tree = drawer.submit(lambda: old.input if old and same_input else draw_model())
        if cover is None or (old and cover is old.stream.cover and not same_tree):
            report("Decomposing")
            cover = decompose(model, cover.method if cover and cover.method in methods_for(model) else None)
        same_cover = old is not None and cover is old.stream.cover
        own = (Own() if old and wanted.own is old.own and not same_tree else wanted.own).holding(model, cover)
        violations = find_violations(model, own.given) if own.is_illegal_on_show else None
        is_drawn = old is not None and same_cover and same_layout and not old.violations
        draw = partial(draw_decomposition, model, cover, wanted.layout, aspect)
        decomposition = drawer.submit(
            partial(draw_violations, violations, wanted.layout, aspect)
            if violations
            else lambda: old.decomposition if old and is_drawn else draw()
        )

        if cover.elimination or cover.method == "optimal" or cover.height == cover.lower_bound:
            optimum = cover.height
        else:
            optimum = old.optimal_height if old and same_tree else decompose(model, "optimal").height

        if old and same_cover and same_labels and model is old.stream.model:
            stream = old.stream
        else:
            report("Weighing")
            stream = labelled_stream(model, cover, wanted.evidence)
        report("Laying out")
    return Document(
        wanted.title,
        stream,
        optimum,
        wanted.layout,
        wanted.positions,
        tree.result(),
        decomposition.result(),
        wanted.label_stream,
        old.aspect if old and same_input else aspect,
        wanted.trait,
        wanted.clades,
        own,
        violations,
    )


def labelled_stream(model: Model, cover: Cover, evidence: Evidence | None) -> Stream:
    stream = Stream(model, cover)
    if evidence is not None:
        stream.restore(evidence)
    if is_heavy(cover):
        stream.marginals()  # A network keeps what this finds, so the window will never wait for it.
    return stream


def is_heavy(cover: Cover) -> bool:
    """Return whether a network's tables are too large for a label to be set in the window's own thread."""
    return cover.elimination is not None and cover.elimination.total > _MOST_ENTRIES_AT_A_CLICK


def _table_values(model: Model) -> list[Floats]:
    return (
        [model.unary.values, model.pairwise.values] if isinstance(model, TreeMRF) else [model.factors.values]
    )


def same_graph(one: Model, other: Model) -> bool:
    """Return whether the vertices and edges are the same, so that a decomposition of one fits the other."""
    if isinstance(one, TreeMRF) or isinstance(other, TreeMRF):
        return isinstance(one, TreeMRF) and isinstance(other, TreeMRF) and one.forest is other.forest
    return one.n == other.n and same_edges(one.edges, other.edges)
