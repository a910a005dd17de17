"""The state of the Inference tab. Widgets show it and send it commands."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np

from treemrf import ImpossibleEvidence, Stream
from treemrf.inference import SOFT, UNLABELLED, Evidence, Trace
from treemrf.model.network import Model
from treemrf_gui.inference.state.document import Snapshot, is_heavy, same_graph
from treemrf_gui.inference.state.revisions import RevisableState
from treemrf_gui.inference.state.shown import Label
from treemrf_gui.look.typography import shorten
from treemrf_gui.shell.undo import InJob


class InferenceState(RevisableState):
    """Adds labelling, which changes the open stream in place rather than build another document."""

    _replaced: Label = None

    def may_label(self) -> bool:
        """Return whether the user's labels can be changed now. If not, say why."""
        if self.previewing:
            self.refused.emit("These labels are the stream's. Press “Back to my labels” to change your own.")
        elif self._undo_stack.undoing:
            self.refused.emit("An undo or redo is still under way. Try again in a moment.")
        return not (self.previewing or self._undo_stack.undoing)

    def clear_labels(self) -> None:
        """Delete the labels that there are now. One that is set while the job runs is kept."""
        if not self.may_label():
            return
        cleared, model = self.stream.labels.copy(), self.model

        def change(now: Snapshot) -> Snapshot:
            assert now.evidence is not None
            if not same_graph(now.model, model):  # An edit came first, and may have renumbered the vertices.
                return replace(now, evidence=Evidence.none(now.model.n))
            labels = np.where(now.evidence.labels == cleared, UNLABELLED, now.evidence.labels)
            soft = {vertex: each for vertex, each in now.evidence.soft.items() if labels[vertex] == SOFT}
            return replace(now, evidence=Evidence(labels, soft))

        self.revise("Clear labels", change)

    def set_label(self, vertex: int, label: Label, instead: Callable[[], object] | None = None) -> None:
        """Set or delete a label, undoably. If it is impossible, change nothing: call ``instead``, or say so.

        On a heavy network it is set by a job, and any refusal comes later.
        """

        def refuse(error: Exception) -> None:
            if instead and isinstance(error, ImpossibleEvidence):
                instead()
            else:
                self.refuse(error, impossible=self._impossible_text(vertex, label))

        if not self.may_label():
            return
        if is_heavy(self.cover):
            start = partial(self._start_label, self.model, vertex, label)
            self._undo_stack.change("Labelling", start, failed=refuse)
        elif label != (before := self.label(vertex)):
            try:
                self._write(vertex, label)
            except ImpossibleEvidence as error:
                refuse(error)
            else:
                self._record_label(vertex, before, label)

    def before_trace(self) -> Callable[[], Stream | None]:
        """Return a job that gives the user's labels as they were before the trace, if it changed them."""
        trace, stream, label, is_own = self.trace, self.stream, self._replaced, not self.previewing

        def work() -> Stream | None:
            if not (trace and trace.kind == "update" and is_own):
                return None
            _update(earlier := copy(stream), trace.vertex, label)
            return earlier

        return work

    def _impossible_text(self, vertex: int, label: Label) -> str:
        what = (
            f"be labelled {self.state_name(vertex, label)}" if isinstance(label, int) else "take that label"
        )
        name = shorten(self.model.names[vertex])
        return f"{name} cannot {what}: given the model and the other labels, that is impossible."

    def _record_label(self, vertex: int, before: Label, label: Label) -> None:
        self._undo_stack.record(partial(self._write, vertex, before), partial(self._write, vertex, label))

    def _start_label(self, model: Model, vertex: int, label: Label) -> InJob | None:
        """Set a label in its turn, unless an edit has come first and the vertex may be another."""
        if self.model.states != model.states or label == (before := self.label(vertex)):
            return None
        job = self._write_in_job(vertex, label)

        def show(result: tuple[Stream, Trace]) -> None:
            job.show(result)
            self._record_label(vertex, before, label)

        return replace(job, show=show)

    def _write(self, vertex: int, label: Label) -> InJob | None:
        if is_heavy(self.cover):
            return self._write_in_job(vertex, label)
        self.preview(None)
        self._show_label(vertex, label, self.label(vertex), _update(self.stream, vertex, label))
        return None

    def _write_in_job(self, vertex: int, label: Label) -> InJob:
        """The job labels a copy of the stream, so that cancelling it leaves nothing half done."""
        own = self.document.stream

        def work() -> tuple[Stream, Trace]:
            trace = _update(stream := copy(own), vertex, label)
            stream.marginals()
            return stream, trace

        def show(result: tuple[Stream, Trace]) -> None:
            self.preview(None)
            replaced, self.document = self.label(vertex), replace(self.document, stream=result[0])
            self._show_label(vertex, label, replaced, result[1])

        return InJob(work, show)

    def _show_label(self, vertex: int, label: Label, replaced: Label, trace: Trace) -> None:
        self._replaced = replaced
        self.before = None if self.recolouring else self.marginals
        others = self.labelled[self.labelled != vertex]
        self.labelled = others if label is None else np.insert(others, others.searchsorted(vertex), vertex)
        self._recolour()
        self.select(vertex)
        self._set_trace(trace)
        self.labels_changed.emit()


def _update(stream: Stream, vertex: int, label: Label) -> Trace:
    if isinstance(label, tuple):
        return stream.trace_update(vertex, likelihood=label)
    return stream.trace_update(vertex, label)
