"""The Lab panel: the height against the optimum, and the splits that cost levels."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QPushButton,
    QSizePolicy,
    QTreeWidget,
    QTreeWidgetItem,
)

from treemrf import TreeMRF
from treemrf.core.arrays import Floats, Ints
from treemrf.core.wording import counted
from treemrf.decomposition import Diagnosis, diagnose, mend, resplit, split_options
from treemrf_gui.canvas import Overlay, Ring
from treemrf_gui.inference.features.lab.faults import Faults
from treemrf_gui.inference.features.lab.notices import announce_mending
from treemrf_gui.inference.features.lab.wording import moves_text, name_of, price_text, standing, table_text
from treemrf_gui.inference.panes import LONGEST_PATH, Marks, component_marks
from treemrf_gui.inference.state.document import Snapshot
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.look import theme
from treemrf_gui.look.theme import Space
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.widgets.describe import described
from treemrf_gui.widgets.form import FormPage, button, listing, remark, row_of

_JOB, _REMEDY_JOB = "lab.diagnosis", "lab.remedy"
_COSTLY, _DEEPEST, _MOVED = "lab.costly", "lab.deepest", "lab.moved"
_MOST_MOVES = 300
_MOST_ROWS = 100
_MOST_RINGS = 24
_MOST_VERTICES_TAGGED = 100
_VERTEX = Qt.ItemDataRole.UserRole


class LabPanel(FormPage):
    """``diagnosis`` belongs to the current decomposition, or is None. It is only found while this shows."""

    def __init__(self, tab: InferenceTab) -> None:
        super().__init__("Decomposition lab")
        self._tab, self._state, self._panes = tab, tab.state, tab.panes
        self.diagnosis: Diagnosis | None = None
        self._best: int | None = None  # Where the selected component should split, if its split is costly.
        self.verdict, self.figures, self.advice = remark(role="title"), remark(), remark(role="")
        self.deepest_box = described(
            QCheckBox("Show the deepest path"), "Show the deepest path", "Light a longest chain of splits"
        )
        self.deepest_box.toggled.connect(self._show_deepest)
        heads = "Costly split", "Level", "Vertices", "Cost"
        self.splits = listing("Splits that cost levels", "Each raises the least height within reach", heads)
        self.splits.setMinimumHeight(90)
        self.splits.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.splits.currentItemChanged.connect(self._go_to_split)
        sizes = "Largest tables", "Level", "Entries"
        self.tables = listing("The largest tables", "Each has a variable and its boundary", sizes)
        self.tables.setMinimumHeight(90)
        self.tables.setSizePolicy(self.splits.sizePolicy())
        self.tables.currentItemChanged.connect(self._go_to_split)
        self.mend_button = button(
            "Mend this split", "Split its component as well as can be", self._mend_selected
        )
        self.mend_all_button = button(
            "Mend all",
            "Reach the optimum, changing only the costly splits and those under them",
            self._mend_all,
        )
        self.buttons = {
            action_id: self._command_button(action_id, text)
            for action_id, text in
            (("lab.construct", "Step through"), ("lab.compare", "Compare…"), ("lab.load", "Load…"))
        }  # fmt: skip
        self.faults = Faults(tab)
        above = self.verdict, self.figures, row_of(*self.buttons.values()), self.deepest_box
        below = self.advice, row_of(self.mend_button, self.mend_all_button), None
        filled(self.column, *above, self.faults, self.splits, self.tables, *below, spacing=Space.TIGHT + 2)
        for each in (self.faults, self.splits, self.tables):
            self.column.setStretchFactor(each, 100)

        self._state.document_changed.connect(self._refresh)
        self._state.selection_changed.connect(self._show_selection)
        self._state.step_changed.connect(self._show_marks)
        tab.commands["lab.construct"].toggled.connect(self._show_marks)
        theme.changed.connect(self._show_marks)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._show_marks()

    def _command_button(self, action_id: str, text: str) -> QPushButton:
        action = self._tab.commands[action_id]
        result = button(text, action.toolTip(), action.trigger)
        result.setCheckable(action.isCheckable())
        action.toggled.connect(result.setChecked)
        return result

    def _refresh(self) -> None:
        if not self._state.loaded:
            return
        cover, optimum = self._state.cover, self._state.document.optimal_height
        if self.diagnosis and self.diagnosis.cover is not cover:
            self.diagnosis = None
        for job in (_JOB, _REMEDY_JOB):
            self._tab.jobs.cancel(job)
        if not self.isVisible():
            return
        found = self._state.document.violations
        self.buttons["lab.construct"].setEnabled(not found)
        for widget in (self.deepest_box, self.advice):
            widget.setHidden(bool(found))
        if found:
            self.verdict.setText(found.summary.capitalize())
            self.figures.setText("Meanwhile, the answers come from the last legal decomposition.")
            self.figures.setToolTip("Every legal decomposition gives the same marginals")
            for part in (self.tables, self.splits, self.mend_button, self.mend_all_button):
                part.hide()
            return
        self.verdict.setText(standing(cover, optimum).capitalize())
        self.tables.setVisible(cover.elimination is not None)
        if cover.elimination:
            figures = f"A trial visits {cover.path_entries:,.0f} of {cover.entries.sum():,.0f} entries"
            tip = "The entries of the tables on an ancestor path, on average, and of all tables"
            largest = np.argsort(-cover.entries, kind="stable")
            self._list(self.tables, largest, cover.depth, cover.entries)
        else:
            figures = (
                f"Optimum {optimum}  ·  χ* = {cover.lower_bound}  ·  mean depth {cover.depth.mean():,.1f}"
            )
            tip = "χ* is the least height with no limit on the number of boundary vertices"
        self.figures.setText(figures)
        self.figures.setToolTip(tip)
        if self.diagnosis is None and cover.height > optimum:
            self._tab.jobs.submit(_JOB, lambda: diagnose(cover), self._show_diagnosis)
        self._show_diagnosis(self.diagnosis)

    def _list(self, rows: QTreeWidget, vertices: Ints, *columns: Ints | Floats) -> None:
        with QSignalBlocker(rows):
            rows.clear()
        for vertex in vertices[:_MOST_ROWS].tolist():
            name = " ".join(self._state.model.names[vertex].split())
            item = QTreeWidgetItem(rows, [name, *(f"{each[vertex]:,.0f}" for each in columns)])
            item.setData(0, _VERTEX, vertex)
            for column in range(1, item.columnCount()):
                item.setTextAlignment(column, Qt.AlignmentFlag.AlignCenter)

    def _show_diagnosis(self, diagnosis: Diagnosis | None) -> None:
        self.diagnosis, cover = diagnosis, self._state.cover
        if diagnosis:
            self._list(self.splits, diagnosis.costly, cover.depth, cover.size, diagnosis.cost)
        else:
            self._list(self.splits, np.zeros(0, np.intp))
        for widget in (self.splits, self.mend_button, self.mend_all_button):
            widget.setVisible(cover.height > self._state.document.optimal_height)
        self._show_selection()
        self._show_marks()

    def _show_selection(self) -> None:
        self._tab.jobs.cancel(_REMEDY_JOB)
        if not (self._state.loaded and self.isVisible()):
            return
        vertex, diagnosis = self._state.selected_vertex, self.diagnosis
        listed = diagnosis.costly[:_MOST_ROWS].tolist() if diagnosis else []
        row = listed.index(vertex) if vertex in listed else -1
        with QSignalBlocker(self.splits):
            self.splits.setCurrentIndex(self.splits.model().index(row, 0))
        is_costly = bool(diagnosis and vertex >= 0 and diagnosis.cost[vertex])
        self.mend_button.setEnabled(is_costly)
        self._show_remedy(None)
        model, cover = self._state.model, self._state.cover
        if is_costly and isinstance(model, TreeMRF):
            self._tab.jobs.submit(
                _REMEDY_JOB, lambda: split_options(model, cover, vertex).best, self._show_remedy
            )

    def _show_remedy(self, best: int | None) -> None:
        self._best = best
        state, vertex = self._state, self._state.selected_vertex
        moves = moves_text(state.model, state.cover, state.document.own, vertex, _MOST_MOVES)
        self.advice.setText("\n\n".join(filter(None, [moves, self._advice(vertex)])))
        self._show_marks()

    def _advice(self, vertex: int) -> str:
        cover, optimum, diagnosis = self._state.cover, self._state.document.optimal_height, self.diagnosis
        if cover.elimination:
            return table_text(self._state.model, cover, vertex)
        if cover.height == optimum:
            gap = optimum - cover.lower_bound
            price = f"costs this tree {counted(gap, 'level')}" if gap else "costs this tree nothing"
            return (
                f"No split costs a level, and the limit of two boundary vertices {price}. "
                "Try splits of your own with the Split tool."
            )
        if diagnosis is None:
            return "Finding the splits that cost levels…"
        if vertex >= 0:
            return price_text(self._state.model, diagnosis, vertex, self._best)
        count = len(diagnosis.costly)
        shown = f" The top {_MOST_ROWS} are listed." if count > _MOST_ROWS else ""
        return (
            f"{counted(count, 'split costs', 'splits cost')} levels.{shown} Costs add up along each path "
            "from the root, so mend from the top. Pick one to see why."
        )

    @property
    def _marking(self) -> bool:
        if not (self._state.loaded and self.isVisible()) or self._state.document.violations:
            return False
        return not self._tab.commands["lab.construct"].isChecked()

    def _show_marks(self) -> None:
        marks, diagnosis, vertex = (
            None,
            self.diagnosis,
            self._state.selected_vertex if self._state.loaded else -1,
        )
        if self._marking and diagnosis and diagnosis.cover is self._state.cover:
            cover, colour = diagnosis.cover, theme.palette().error
            rings = [
                Ring(each, colour, tag=f"costs {diagnosis.cost[each]:,}")
                for each in diagnosis.costly[:_MOST_RINGS].tolist()
            ]
            marks = Marks(decomposition=Overlay(rings=rings))
            if 0 <= vertex < len(diagnosis.cost) and diagnosis.cost[vertex]:
                places = [Ring(vertex, colour, tag="now")]
                if self._best is not None:
                    places.append(Ring(self._best, theme.palette().entering, tag="better"))
                marks = component_marks(cover, vertex, *places, decomposition=marks.decomposition)
        elif self._marking and self._state.cover.elimination and self._state.step is None and vertex >= 0:
            marks = component_marks(self._state.cover, vertex)
        self._panes.set_marks(_COSTLY, marks)
        self._show_moves()
        self._show_deepest()

    def _show_moves(self) -> None:
        moved = self._state.document.own.moved(self._state.cover).tolist() if self._marking else []
        colour = theme.palette().entering
        rings = [Ring(each, colour, tag="moved" * (each == moved[0])) for each in moved[:_MOST_MOVES]]
        self._panes.set_marks(_MOVED, Marks(decomposition=Overlay(rings=rings)) if rings else None)

    def _show_deepest(self) -> None:
        self._panes.set_marks(_DEEPEST, None)  # So that it comes back as the latest path.
        if self.deepest_box.isChecked() and self._marking and self._state.step is None:
            path = self._state.cover.deepest_path()
            # In a large tree the tags of neighbours would cover each other.
            tagged = _MOST_RINGS if self._state.model.n <= _MOST_VERTICES_TAGGED else 1
            numbered = sorted({*range(min(len(path), tagged)), len(path) - 1})
            word = "" if tagged > 1 else "level "
            rings = [Ring(int(path[level]), tag=f"{word}{level + 1:,}") for level in numbered]
            self._panes.set_marks(_DEEPEST, Marks(Overlay(rings=rings), Overlay(path[-LONGEST_PATH:])))

    def _go_to_split(self, item: QTreeWidgetItem | None) -> None:
        if item is not None:
            self._panes.show_node(item.data(0, _VERTEX))

    def _mend_selected(self) -> None:
        cover, head = self._state.cover, self._state.selected_vertex

        def change(now: Snapshot) -> Snapshot:
            if now.cover is not cover or not isinstance(now.model, TreeMRF):
                return now
            best = split_options(now.model, cover, head).best
            mended = resplit(now.model, cover, head, best)
            return replace(now, selected=-1, **now.own.mending(cover.parent, mended))

        text = f"Mend the split at {name_of(self._state.model, head)}"
        self._state.revise(text, change, key="method", then=self._tell)

    def _mend_all(self) -> None:
        def change(now: Snapshot) -> Snapshot:
            assert now.cover is not None
            return replace(now, **now.own.mending(now.cover.parent, mend(now.cover)))

        self._state.revise("Mend all splits", change, key="method", then=self._tell)

    def _tell(self) -> None:
        announce_mending(self._tab, "Mended")
