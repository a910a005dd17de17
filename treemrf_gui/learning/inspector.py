"""The side panel: why the picked pair is in or out, and what the next row costs."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QTextEdit, QVBoxLayout, QWidget

from treemrf_gui.learning import wording
from treemrf_gui.learning.state.store import LearningState
from treemrf_gui.look import theme
from treemrf_gui.look.theme import Space, Text
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.widgets.picker import Picker


class Card(QTextEdit):
    """Rich text that keeps its place when it is rewritten."""

    def __init__(self, name: str) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False)
        self.setAccessibleName(name)
        self.setStyleSheet("QTextEdit { border: none; }")
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.document().setDocumentMargin(Space.SMALL)

    def write(self, html: str) -> None:
        place = self.verticalScrollBar().value()
        self.document().setDefaultFont(theme.font(Text.SMALL))
        self.setHtml(html)
        self.verticalScrollBar().setValue(place)


class Inspector(QTabWidget):
    """``boxes`` choose the two columns of the pair."""

    def __init__(self, state: LearningState) -> None:
        super().__init__(documentMode=True)
        self._state = state
        self._names: Sequence[str] = ()
        self.pair_card, self.row_card = Card("Why the pair is in or out"), Card("This row and its loss")
        self.boxes = [Picker(f"{which} column of the pair") for which in ("First", "Second")]
        for box in self.boxes:
            box.activated.connect(self._choose)
        choice = filled(QVBoxLayout(), *self.boxes, margins=(Space.TIGHT, 0, Space.SMALL, 0), spacing=2)
        page = QWidget()
        filled(QVBoxLayout(page), choice, self.pair_card, margins=(0, Space.TIGHT, 0, 0), spacing=Space.TIGHT)
        self.setTabToolTip(
            self.addTab(page, "Picked pair"), "Click an edge, two vertices or a cell of the map"
        )
        self.setTabToolTip(self.addTab(self.row_card, "This row"), "The row that this round is charged for")
        self.tabBar().setDrawBase(False)
        self.tabBar().setAccessibleName("Details of this round")
        self.currentChanged.connect(self._write)
        theme.changed.connect(self._write)
        state.details_shown.connect(self._follow)

    def _follow(self) -> None:
        state = self._state
        if self._names != state.document.table.names:
            self._names = state.document.table.names
            whole = [" ".join(name.split()) for name in self._names]
            for box in self.boxes:
                box.clear()
                box.addItems(whole)
                box.labels = dict(zip(whole, state.document.stage.labels, strict=True))
        for box, column in zip(self.boxes, state.pair or (0, 0), strict=True):
            box.setCurrentIndex(column)
        self._write()

    def _write(self) -> None:
        state = self._state
        if state.loaded:
            is_row = self.currentWidget() is self.row_card
            card, words = (self.row_card, wording.row_card) if is_row else (self.pair_card, wording.pair_card)
            card.write(words(state.document.table, state.document.stage.labels, state.shown.details))

    def _choose(self) -> None:
        """Choosing the column that the other box has swaps the two."""
        one, other = (box.currentIndex() for box in self.boxes)
        if pair := self._state.pair:
            self._state.pick((one, other) if one != other else (pair[1], pair[0]))
