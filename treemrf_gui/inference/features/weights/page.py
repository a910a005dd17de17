"""The Weights page: the selected node, or the one at which the animation is."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QToolButton, QVBoxLayout

from treemrf.inference import Explanation
from treemrf_gui.canvas import Overlay, Ring
from treemrf_gui.inference.features.weights.pseudocode import pseudocode_html, symbols_of
from treemrf_gui.inference.features.weights.worked_weight import WeightEntry, WorkedWeight, Working, work_out
from treemrf_gui.inference.linked_text import LinkedText, LivePage, paragraph
from treemrf_gui.inference.panes import Marks
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.look.icons import icon
from treemrf_gui.look.rich_text import muted
from treemrf_gui.look.theme import Space
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.widgets.describe import described
from treemrf_gui.widgets.elided_label import ElidedLabel, plain_tooltip
from treemrf_gui.widgets.form import row_of
from treemrf_gui.widgets.picker import Picker

_PICKERS_IN_A_ROW = 3
_MOST_ENTRIES_INLINE = 50_000
_JOB = "inference.weights"
_TOO_LARGE = "This node's table, or its parent's, has over a million entries: too many to write out."
_INVITATION = (
    "Click a node of the decomposition to see its weights and how each is worked out.",
    "While an update or a query plays, this page follows it step by step.",
)


class WeightsPage(LivePage):
    """``place`` is what it explains. Its links lead from weight to weight, and Back retraces them."""

    def __init__(self, tab: InferenceTab) -> None:
        super().__init__()
        self._tab, self._state = tab, tab.state
        self.place = WeightEntry()
        self._trail: list[WeightEntry] = []
        self._marked = -1
        self._written: tuple[int, str] | None = None
        self.text, self.code = LinkedText("Weights of the node"), LinkedText("Pseudocode")
        self.code.document().setDocumentMargin(Space.TIGHT)
        self.code.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.back = described(QToolButton(), "Back", "Back to the weight that you came from")
        self.back.setIcon(icon("back"))
        self.scaled = described(QCheckBox("Scaled"), "Scaled", "Divide each weight by its largest entry")
        self.twins = described(QCheckBox("Twins"), "Twins", tab.commands["view.twins"].toolTip())
        self.verify = tab.commands.button("weights.verify")
        self.verify.setStyleSheet("QToolButton { border-color: palette(mid); }")
        self.pickers: list[Picker] = []
        self.picker_names: list[ElidedLabel] = []
        self._picker_grid = QGridLayout()
        self._picker_axes: tuple[int, ...] = ()
        controls = row_of(self.back, self.scaled, self.twins, None, self.verify)
        parts = controls, self.text, self._picker_grid, self.code
        filled(
            QVBoxLayout(self), *parts, grows=self.text, spacing=Space.TIGHT, margins=(0, Space.TIGHT, 0, 0)
        )

        self.back.clicked.connect(lambda: self._visit(self._trail.pop()))
        self.scaled.toggled.connect(self.invalidate)
        self.twins.clicked.connect(tab.commands["view.twins"].trigger)
        tab.commands["view.twins"].toggled.connect(self.twins.setChecked)
        self._state.document_changed.connect(self._forget)
        self._state.selection_changed.connect(self._take_selection)
        self._state.step_changed.connect(self._follow_step)
        self._state.labels_changed.connect(self.invalidate)

    def invalidate(self) -> None:
        self._tab.jobs.cancel(_JOB)
        super().invalidate()

    def refresh(self) -> None:
        state, place = self._state, self.place
        self.back.setEnabled(bool(self._trail))
        if not state.loaded or place.node < 0:
            self._say(*_INVITATION)
        elif not state.can_write_out(place.node):
            self._say(_TOO_LARGE)
        else:
            work = partial(work_out, state.stream, place, state.trace.vertex if state.trace else -1)
            cover = state.cover
            if not cover.elimination or cover.entries[cover.path(place.node)].sum() <= _MOST_ENTRIES_INLINE:
                self._show(work())
                return
            if (place.node, place.symbol) != self._written:
                self._say("Working it out…")
            self._tab.jobs.submit(_JOB, work, self._show)

    def withdraw(self) -> None:
        self._tab.jobs.cancel(_JOB)
        self._marked = -1
        self._tab.panes.set_marks("weights", None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.invalidate()

    def _say(self, *lines: str) -> None:
        self.text.show_html("".join(paragraph(muted(line)) for line in lines))
        self._written = None
        self.code.hide()
        self._show_pickers(())
        self.withdraw()

    def _show(self, working: Working) -> None:
        node, self.place = working.node, working.place
        worked = WorkedWeight(self._state, self.text, working, self.scaled.isChecked(), self._go)
        self.text.show_html(worked.html())
        self._written = self.place.node, self.place.symbol
        self._show_pickers(node.axes(self.place.symbol) if worked.abridged else ())
        self._show_code()
        self._mark(node)

    def _show_pickers(self, axes: tuple[int, ...]) -> None:
        state = self._state
        while len(self.pickers) < len(axes):
            picker = Picker(f"State on axis {len(self.pickers) + 1}", letters=4)
            picker.activated.connect(self._pick)
            row, column = divmod(len(self.pickers), _PICKERS_IN_A_ROW)
            self._picker_grid.addWidget(name := ElidedLabel(), 2 * row, column)
            self._picker_grid.addWidget(picker, 2 * row + 1, column)
            self.picker_names.append(name)
            self.pickers.append(picker)
        for index, (picker, name) in enumerate(zip(self.pickers, self.picker_names, strict=True)):
            name.setVisible(index < len(axes))
            picker.setVisible(index < len(axes))
            if index < len(axes):
                if axes != self._picker_axes:
                    vertex, count = axes[index], state.model.state_counts[axes[index]]
                    name.setText(state.model.names[vertex])
                    picker.clear()
                    picker.addItems([state.state_name(vertex, each) for each in range(count)])
                    picker.setToolTip(
                        plain_tooltip(f"Explain the entry for this state of {state.model.names[vertex]}")
                    )
                picker.setCurrentIndex(self.place.entry[index])
        self._picker_axes = axes

    def _show_code(self) -> None:
        trace, step = self._state.trace, self._state.step
        if trace is None or step is None or step.vertex != self.place.node:
            self.code.hide()
            return

        def link(html: str, symbol: str) -> str:
            return self.code.link(
                html, partial(self._go, WeightEntry(step.vertex, symbol)), "Show this line's numbers"
            )

        run = symbols_of(trace.kind, step, trace.vertex)
        self.code.show_html(pseudocode_html(trace.kind, run, self.place.symbol, link))
        self.code.document().setTextWidth(self.width())
        self.code.setFixedHeight(round(self.code.document().size().height()) + 2)
        self.code.show()

    def _mark(self, node: Explanation) -> None:
        state = self._state
        if state.step is not None:
            self.withdraw()
        elif node.node != self._marked:
            self._marked = node.node
            rings = [Ring(vertex, dashed=True) for vertex in node.boundary]
            shade = state.vertices_under(node.node)
            self._tab.panes.set_marks("weights", Marks(Overlay(rings=rings), shade=shade))

    def _pick(self) -> None:
        entry = tuple(picker.currentIndex() for picker in self.pickers[: len(self._picker_axes)])
        self._go(replace(self.place, entry=entry))

    def _go(self, place: WeightEntry) -> None:
        if (place.node, place.symbol) != (self.place.node, self.place.symbol):
            self._trail.append(self.place)
        self._visit(place)

    def _visit(self, place: WeightEntry) -> None:
        state, trail = self._state, self._trail
        self._tab.transport.pause()
        if place.node != self.place.node:
            state.show_step(-1)
            state.select(place.node)
            self._tab.panes.decomposition.reveal(place.node)
        self.place, self._trail = place, trail
        self.invalidate()

    def _forget(self) -> None:
        self.place, self._trail, self._marked, self._picker_axes = WeightEntry(), [], -1, ()
        self._written = None
        self.invalidate()

    def _take_selection(self) -> None:
        """Stop any animation, or its next step would take the page away from the node just chosen."""
        if self.isVisible() and self._state.step is not None:
            self._tab.transport.pause()
            self._state.show_step(-1)
        self._follow_selection()

    def _follow_selection(self) -> None:
        node = self._state.selected_node if self._state.loaded else -1
        if node != self.place.node:
            self.place, self._trail = WeightEntry(node), []
        self.invalidate()

    def _follow_step(self) -> None:
        trace, step = self._state.trace, self._state.step
        if trace is None or step is None:
            self._follow_selection()
        else:
            self.place, self._trail = (
                WeightEntry(step.vertex, ["", *symbols_of(trace.kind, step, trace.vertex)][-1]),
                [],
            )
            self.invalidate()
