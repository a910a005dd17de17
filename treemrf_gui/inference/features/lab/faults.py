"""The list of all that is wrong with an illegal decomposition."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSizePolicy, QTreeWidgetItem, QVBoxLayout, QWidget

from treemrf.core.arrays import Ints
from treemrf.decomposition import Violation, Violations, cover_from_parents
from treemrf_gui.canvas import Overlay, Ring
from treemrf_gui.inference.features.lab.notices import announce_mending, named_rings
from treemrf_gui.inference.features.lab.wording import name_of
from treemrf_gui.inference.panes import FAULT_MARKS, Marks
from treemrf_gui.inference.state.document import Snapshot
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.look import theme
from treemrf_gui.look.theme import Space
from treemrf_gui.widgets.boxes import FLUSH, filled
from treemrf_gui.widgets.form import button, listing, remark

_ROWS_AT_ONCE, _MOST_RINGS = 100, 200
_FAULTS = (
    "has no place",
    "is on a cycle",
    "are parted",
    "hangs too low",
    "leaves too many boundary vertices",
)
_NEED_A_LEGAL_ONE = ("tool.split", "lab.construct", "export.decomposition")


def repair(tab: InferenceTab) -> None:
    """Put off the splits of the user's own decomposition that break rule 5."""

    def change(now: Snapshot) -> Snapshot:
        if now.own.given is None:
            return now
        repaired = cover_from_parents(now.model, now.own.given, repair=True)
        return replace(now, **now.own.mending(now.own.given, repaired))

    tab.state.revise(
        "Repair the decomposition", change, key="method", then=partial(announce_mending, tab, "Repaired")
    )


def _culprits(found: Violations) -> Ints:
    """Return the split to blame for each violation. A component gets its boundary from the split above."""
    above = found.parent[found.heads]
    return np.where((found.rules == 5) & (above >= 0), above, found.heads)


class Faults(QWidget):
    """It shows while an illegal decomposition does. Rows are added as the list is scrolled to its end."""

    def __init__(self, tab: InferenceTab) -> None:
        super().__init__()
        self._tab, self._state = tab, tab.state
        self.rows = listing("Violations", "Pick one to see its component", ("Violation", "Rule"))
        self.rows.setMinimumHeight(90)
        self.rows.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.rows.currentItemChanged.connect(self._go_to_pick)
        self.rows.verticalScrollBar().valueChanged.connect(self._scrolled)
        self.message = remark(role="")
        self.repair_button = button("Repair it", "Put off each unlawful split", partial(repair, tab))
        parts = self.rows, self.message, self.repair_button
        filled(QVBoxLayout(self), *parts, grows=self.rows, margins=FLUSH, spacing=Space.TIGHT + 2)
        self._state.document_changed.connect(self._refresh)
        theme.changed.connect(self._mark)
        self.hide()

    @property
    def _picked(self) -> Violation | None:
        found, row = self._state.document.violations, self.rows.currentIndex().row()
        return found[row] if found and row >= 0 else None

    def _refresh(self) -> None:
        found, commands = self._state.document.violations, self._tab.commands
        if found and commands["tool.split"].isChecked():
            commands["tool.label"].trigger()
        for name in _NEED_A_LEGAL_ONE:
            commands[name].setEnabled(not found)
        self.setVisible(bool(found))
        with QSignalBlocker(self.rows):
            self.rows.clear()
        if found:
            self.repair_button.setVisible(found.is_repairable)
            self._list_more()
            self._mark()

    def _scrolled(self, value: int) -> None:
        if value and value == self.rows.verticalScrollBar().maximum():
            self._list_more()

    def _list_more(self) -> None:
        found, model, start = (
            self._state.document.violations,
            self._state.model,
            self.rows.topLevelItemCount(),
        )
        assert found is not None
        culprits = _culprits(found)
        for index in range(start, min(start + _ROWS_AT_ONCE, len(found))):
            rule = int(found.rules[index])
            vertices = found[index].vertices[:2] if rule == 3 else [int(culprits[index])]
            names = " and ".join(name_of(model, vertex) for vertex in vertices)
            QTreeWidgetItem(self.rows, [f"{names} {_FAULTS[rule - 1]}", str(rule)])

    def _go_to_pick(self) -> None:
        self._mark()
        if picked := self._picked:
            self._tab.panes.input.reveal(picked.vertices[0])
            self._tab.panes.decomposition.reveal(picked.head)

    def _mark(self) -> None:
        if not (self._state.loaded and (found := self._state.document.violations)):
            return
        if picked := self._picked:
            rings = Overlay(rings=named_rings(self._state.model, picked.vertices))
            head = [Ring(picked.head, theme.palette().error, dashed=True)] * (
                picked.head not in picked.vertices
            )
            marks = Marks(rings, Overlay(rings=[*rings.rings, *head]), found.component(picked.head))
        else:
            heads = np.unique(_culprits(found)[:_MOST_RINGS]).tolist()
            marks = Marks(decomposition=Overlay(rings=[Ring(head, theme.palette().error) for head in heads]))
        self.message.setText(picked.message if picked else "Pick one to see why, with its component shaded.")
        self._tab.panes.set_marks(FAULT_MARKS, marks)
