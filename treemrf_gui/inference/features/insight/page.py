"""The Insight page. It answers one question at a time, so that the tree carries one set of marks."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from treemrf.inference import Insight
from treemrf.model.network import Model
from treemrf_gui.canvas import Overlay, Ring
from treemrf_gui.inference.features.insight.answers import QUESTIONS, Answer, Question, Subject
from treemrf_gui.inference.linked_text import LinkedText, LivePage, grid, paragraph
from treemrf_gui.inference.panes import Marks
from treemrf_gui.inference.state.document import same_graph
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.inference.wording import node_html, state_html
from treemrf_gui.look import theme
from treemrf_gui.look.rich_text import muted
from treemrf_gui.look.theme import Space
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.widgets.form import button
from treemrf_gui.widgets.picker import Picker

_JOB = "inference.insight"
_PATIENCE_MS = 150


class InsightPage(LivePage):
    """The vertex that is asked about stays while others are labelled, though labelling selects them."""

    def __init__(self, tab: InferenceTab) -> None:
        super().__init__()
        self._tab, self._state = tab, tab.state
        self._subject = Subject()
        self._insight: Insight | None = None
        self._model: Model | None = None
        self.answer: Answer | None = None
        self.text = LinkedText("Answer")
        self.question_box = Picker("Question", "What to ask about the labels")
        self.question_box.addItems([question.text for question in QUESTIONS])
        self.pin_button = button("Pin", "Keep the marginals, to compare with later ones", self.pin)
        self._slow = QTimer(self, singleShot=True, interval=_PATIENCE_MS)

        row = filled(QHBoxLayout(), self.question_box, self.pin_button, grows=self.question_box)
        filled(QVBoxLayout(self), row, self.text, spacing=Space.TIGHT, margins=(0, Space.TIGHT, 0, 0))

        self._slow.timeout.connect(lambda: self.text.show_html(muted("Working…")))
        self.question_box.activated.connect(lambda index: self.ask(QUESTIONS[index]))
        self._state.opened.connect(lambda: self._change(pinned=None, target=-1))
        self._state.document_changed.connect(self._follow_document)
        self._state.labels_changed.connect(self._follow_labels)
        self._state.selection_changed.connect(self._follow_selection)

    @property
    def question(self) -> Question:
        return QUESTIONS[self.question_box.currentIndex()]

    def ask(self, question: Question) -> None:
        """Come to the front with a question, about the selected vertex if it needs one."""
        self.question_box.setCurrentIndex(QUESTIONS.index(question))
        if self._state.selected_vertex >= 0:
            self._change(target=self._state.selected_vertex)
        self._tab.panels.setCurrentWidget(self)
        self.invalidate()

    def pin(self) -> None:
        self._change(pinned=(self._state.model, self._state.stream.evidence()))
        self.ask(QUESTIONS[-1])

    def refresh(self) -> None:
        if not self._state.loaded:
            return
        if self.question.about_vertex and self._subject.target < 0:
            self._subject = replace(self._subject, target=self._state.selected_vertex)
            if self._subject.target < 0:
                self._tab.jobs.cancel(_JOB)
                self._show(Answer("Which vertex is this about? Click it in the decomposition, or find it."))
                return
        question, subject, known = self.question, self._subject, self._insight
        model, evidence = self._state.model, known.evidence if known else self._state.stream.evidence()

        def work() -> tuple[Insight, Answer]:
            insight = known or Insight(model, evidence)
            return insight, question.answer(insight, subject)

        def done(result: tuple[Insight, Answer]) -> None:
            self._insight = result[0]
            self._show(result[1])

        def failed(error: Exception) -> None:
            self._show(Answer("This could not be worked out."))
            self._tab.jobs.failed.emit(error)

        if not self._slow.isActive():
            self._slow.start()
        self._tab.jobs.submit(_JOB, work, done, failed=failed)

    def withdraw(self) -> None:
        self._outdate()
        self._slow.stop()
        self._tab.panes.set_marks("insight", None)
        self._tab.panes.set_colouring("insight", None)
        self.answer = None
        self.text.show_html("")

    def _show(self, answer: Answer) -> None:
        self._slow.stop()
        self.answer, panes = answer, self._tab.panes
        panes.set_colouring("insight", answer.colouring)
        colour = theme.palette().leaving
        rings = [Ring(vertex, colour, tag=str(rank)) for rank, (vertex, _) in enumerate(answer.rows, 1)]
        if self.question.about_vertex and self._subject.target >= 0:
            ranked = any(ring.vertex == self._subject.target for ring in rings)
            rings += [Ring(self._subject.target, theme.palette().accent, tag="?")] * (not ranked)
        panes.set_marks("insight", Marks(Overlay(rings=rings[::-1])))  # In a crowd, the best lie on top.
        self._write(answer)

    def _write(self, answer: Answer) -> None:
        model, selected = self._state.model, self._state.selected_vertex
        parts = [paragraph(answer.text, 0)]
        if answer.rows:
            lines = [["", *map(muted, ("Vertex", *answer.heads))]]
            for rank, (vertex, cells) in enumerate(answer.rows, 1):
                go = partial(self._tab.panes.go_to, vertex)
                name = self.text.link(node_html(model, vertex, 28), go, "Go to this vertex")
                lines.append([f'<b style="color: {theme.palette().leaving}">{rank}</b>', name, *cells])
            parts.append(grid(lines, 'width="100%" cellpadding="3" style="margin-top: 8px"'))
        if selected >= 0 and self.question.about_vertex and selected != self._subject.target:
            words = f"Ask about {node_html(model, selected)} instead"
            parts.append(paragraph(self.text.link(words, partial(self._change, target=selected))))
        if selected >= 0 and answer.states is not None:
            best = state_html(model, selected, answer.states[selected], 24)
            parts.append(paragraph(f"In this labelling, {node_html(model, selected)} is <b>{best}</b>."))
        self.text.show_html("".join(parts))

    def _change(self, **changes: Any) -> None:
        self._subject = replace(self._subject, **changes)
        self.invalidate()

    def _outdate(self) -> None:
        self._insight = None
        self._tab.jobs.cancel(_JOB)

    def _follow_document(self) -> None:
        self.answer = None
        before, self._model = self._model, self._state.model
        if before is None or not same_graph(before, self._model):
            self._change(target=-1)
            self.text.show_html("")

    def _follow_labels(self) -> None:
        """Only setting or deleting one label leaves a trace, whose first change is to its λ."""
        self._outdate()
        trace = self._state.trace
        before = trace.steps[0].changes[0].before if trace and trace.kind == "update" else None
        self._change(last=(trace.vertex, before.scaled) if trace and before else None)

    def _follow_selection(self) -> None:
        if self.question.about_vertex and self._subject.target < 0:
            self.invalidate()
        elif self.answer and not self._tab.jobs.busy(_JOB):
            self._write(self.answer)
