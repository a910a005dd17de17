"""What the Inference tab has on show, and the signals that tell of a change to it."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject, Signal

from treemrf import Cover, Stream, TreeMRF
from treemrf.core.arrays import Floats, Ints
from treemrf.inference import SOFT, UNLABELLED, Step, Trace
from treemrf.model.network import Model
from treemrf_gui.canvas.scene import Colours
from treemrf_gui.inference.state.document import Document, Snapshot
from treemrf_gui.inference.wording import state_text
from treemrf_gui.look import theme
from treemrf_gui.shell.jobs import Jobs
from treemrf_gui.shell.state import TabState
from treemrf_gui.shell.undo import UndoStack

Label = int | tuple[float, ...] | None
"""A state's index, the likelihoods of a soft label, or no label."""

_MOST_ENTRIES_INLINE = 20_000
_MOST_ENTRIES_WRITTEN = 1_000_000
_MARGINALS_JOB = "inference.marginals"


class ShownState(TabState):
    """The open document, the selection, the last trace and the marginals.

    ``selected`` and ``hovered`` are nodes of the decomposition: a vertex, n + an edge's index, or -1.
    ``labelled`` lists the vertices that have a label. ``before`` are the marginals before the last label.
    """

    document_changing = Signal()
    """An open document is about to be replaced."""

    document_changed = Signal()
    """The model, the cover, the stream or the layout has been replaced."""

    labels_changed = Signal()
    """A label has changed, or the document has. ``stream`` is current; ``marginals`` may lag."""

    marginals_changed = Signal()
    selection_changed = Signal()
    hover_changed = Signal()
    trace_changed = Signal()

    step_changed = Signal()
    """``step`` has changed: the animation has moved on, or come to rest."""

    document: Document

    def __init__(
        self, jobs: Jobs, undo_stack: UndoStack, aspect: Callable[[], float], parent: QObject
    ) -> None:
        super().__init__(jobs, undo_stack, parent)
        self._aspect = aspect
        self._preview: Stream | None = None
        self.selected = self.hovered = -1
        self.labelled: Ints = np.empty(0, np.intp)
        self.trace: Trace | None = None
        self.step: Step | None = None
        self.step_index = -1
        self.marginals: Floats | None = None
        self.before: Floats | None = None
        self.colours: Colours | None = None
        theme.changed.connect(self._recolour)

    @property
    def stream(self) -> Stream:
        """The labels on show, for reading only: they change through `set_label`, `revise` or `preview`."""
        return self._preview or self.document.stream

    @property
    def previewing(self) -> bool:
        """Whether the labels on show are those of a label stream, with the user's own set aside."""
        return self._preview is not None

    @property
    def model(self) -> Model:
        return self.stream.model

    @property
    def tree(self) -> TreeMRF:
        """The model, for what is offered only on a tree."""
        assert isinstance(self.model, TreeMRF)
        return self.model

    @property
    def cover(self) -> Cover:
        return self.stream.cover

    @property
    def selected_vertex(self) -> int:
        """The selection if it is a vertex, and otherwise -1."""
        return self.selected if 0 <= self.selected < self.model.n else -1

    @property
    def selected_node(self) -> int:
        """The selection if the decomposition has it, and otherwise -1: a network's edges are no leaves."""
        return self.selected if self.selected < len(self.document.decomposition.layout.positions) else -1

    @property
    def recolouring(self) -> bool:
        """Whether ``marginals`` and ``colours`` lag behind the labels. A new model has None at first."""
        return self._jobs.busy(_MARGINALS_JOB)

    def marginal(self, vertex: int) -> Floats:
        """Return the current marginal of one vertex, even while the others lag."""
        if self.marginals is None or self.recolouring:
            return self.stream.predict(vertex)
        return self.marginals[vertex, : self.model.state_counts[vertex]]

    def label(self, vertex: int) -> Label:
        code = int(self.stream.labels[vertex])
        if code == SOFT:
            return tuple(self.stream.likelihood(vertex).tolist())
        return None if code == UNLABELLED else code

    def label_text(self, vertex: int) -> str:
        code = int(self.stream.labels[vertex])
        return {UNLABELLED: "", SOFT: "soft"}[code] if code < 0 else self.state_name(vertex, code)

    def state_name(self, vertex: int, state: int) -> str:
        return state_text(self.model.states[vertex][state])

    def vertices_under(self, node: int) -> Ints:
        """Return the component of a vertex, or the ends of an edge leaf."""
        n, shown = self.model.n, self.document.violations or self.cover
        return shown.component(node) if node < n else self.document.input.edges.pairs[node - n]

    def snapshot(self) -> Snapshot:
        """Return all that is worth keeping. The labels are the user's own, even during a preview."""
        now = self.document
        evidence, trials = now.stream.evidence(), now.label_stream
        rest = now.layout, now.positions, trials, now.trait, now.clades, now.own
        return Snapshot(now.title, self.model, self.cover, evidence, self.selected, *rest)

    def preview(self, stream: Stream | None) -> None:
        """Show the labels of another stream on the same model and cover; with None, the user's own again.

        Call it again after changing that stream. Any change to the document or its labels ends the preview.
        """
        if stream is None and self._preview is None:
            return
        self._preview, self.before = stream, None
        self.labelled = np.flatnonzero(self.stream.labels != UNLABELLED)
        self._recolour()
        self.clear_trace()
        self.labels_changed.emit()

    def query(self, vertex: int) -> None:
        self.select(vertex)
        self._set_trace(self.stream.trace_predict(vertex))

    def replay(self, trace: Trace, before: Floats | None) -> None:
        """Show a trace of the present labels again, with the marginals from ``before`` it."""
        self.before = before
        self._set_trace(trace)
        self.labels_changed.emit()

    def clear_trace(self) -> None:
        if self.trace is not None:
            self._set_trace(None)

    def select(self, node: int) -> None:
        if node != self.selected:
            self.selected = node
            self.selection_changed.emit()

    def hover(self, node: int) -> None:
        if node != self.hovered:
            self.hovered = node
            self.hover_changed.emit()

    def can_write_out(self, node: int) -> bool:
        """Return whether a node's weights, and those that they come from, are few enough to read at once."""
        if self.cover.elimination is None:
            return True
        return bool(self.cover.entries[self.cover.path(node)[:2]].max() <= _MOST_ENTRIES_WRITTEN)

    def show_step(self, index: int) -> None:
        """Make a step of the trace the current one; with -1, none."""
        self.step_index, self.step = index, None
        if (trace := self.trace) and index >= 0:
            vertex = int(self.cover.path(trace.vertex)[index if trace.kind == "update" else -1 - index])
            self.step = trace.steps[index] if self.can_write_out(vertex) else Step(vertex, ())
        self.step_changed.emit()

    def _set_trace(self, trace: Trace | None) -> None:
        self.trace = trace
        self.trace_changed.emit()

    def _show(self, document: Document, selected: int) -> None:
        if self.loaded:
            self.document_changing.emit()
        is_alike = self.loaded and _same_states(self.document.stream.model, document.stream.model)
        self.document, self.loaded, self._preview = document, True, None
        self.selected = selected if 0 <= selected < self.model.n + len(document.input.edges.pairs) else -1
        self.labelled = np.flatnonzero(self.stream.labels != UNLABELLED)
        self.hovered = self.step_index = -1
        self.trace = self.step = self.before = None
        if not is_alike:
            self.marginals = self.colours = None
        self.document_changed.emit()
        self._recolour()
        for signal in (self.trace_changed, self.selection_changed, self.hover_changed, self.labels_changed):
            signal.emit()

    def _recolour(self) -> None:
        if not self.loaded:
            return
        stream = self.stream

        def work() -> tuple[Floats, Colours]:
            marginals = stream.marginals()
            return marginals, theme.marginal_colours(marginals, stream.model.states)

        def done(result: tuple[Floats, Colours]) -> None:
            self.marginals, self.colours = result
            self.marginals_changed.emit()

        if is_small(self.model, self.cover):
            self._jobs.cancel(_MARGINALS_JOB)
            done(work())
        else:
            self._jobs.submit(_MARGINALS_JOB, work, done)


def is_small(model: Model, cover: Cover | None) -> bool:
    if not isinstance(model, TreeMRF):
        return cover is not None and cover.entries.sum() <= _MOST_ENTRIES_INLINE
    return model.unary.values.size + model.pairwise.values.size <= _MOST_ENTRIES_INLINE


def _same_states(one: Model, other: Model) -> bool:
    return one.states is other.states or np.array_equal(one.state_counts, other.state_counts)
