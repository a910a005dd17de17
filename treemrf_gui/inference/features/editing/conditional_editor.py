"""The conditional table of the selected variable of a Bayesian network, to type in."""

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QHeaderView

from treemrf import editing
from treemrf.columns.values import is_number, to_number
from treemrf.core.wording import quoted
from treemrf_gui.inference.features.editing.edits import Edits
from treemrf_gui.inference.state.store import InferenceState
from treemrf_gui.inference.wording import state_text
from treemrf_gui.look import theme
from treemrf_gui.look.typography import shorten
from treemrf_gui.widgets.describe import described
from treemrf_gui.widgets.spreadsheet import Index, Spreadsheet, misfit

Role = Qt.ItemDataRole

_ROOT = QModelIndex()
_MOST_ROWS_IN_VIEW = 8


class Conditionals(QAbstractTableModel):
    """A row for each combination of the parents' states: those under their names, then the probabilities."""

    def __init__(self, state: InferenceState, edits: Edits) -> None:
        super().__init__(state)
        self._state, self._edits = state, edits
        self.vertex = -1
        self.headings: list[str] = []
        self.given: list[tuple[str, ...]] = []
        self._rows = np.empty((0, 0))

    def follow(self, vertex: int) -> None:
        """Show a variable's table. A cell that is being typed in stays open unless its grid is another."""
        model, parents = self._state.model, self._state.model.parents(vertex)
        given = [model.states[parent] for parent in parents]
        headings = [*(model.names[parent] for parent in parents), *map(state_text, model.states[vertex])]
        same = (vertex, headings, given) == (self.vertex, self.headings, self.given)
        if not same:
            self.beginResetModel()
        self.vertex, self.headings, self.given = vertex, headings, given
        self._rows = editing.conditional_table(model, vertex).reshape(-1, model.state_counts[vertex])
        if same:
            self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, self.columnCount() - 1))
        else:
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return ", ".join(self._states_given(section))
        heading = shorten(self.headings[section], 24)
        return heading if section < len(self.given) else f"P({heading})"

    def flags(self, index: Index) -> Qt.ItemFlag:
        own = super().flags(index)
        return own if index.column() < len(self.given) else own | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        row, column = index.row(), index.column()
        state = column - len(self.given)
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.ForegroundRole and state < 0:
            return QColor(theme.palette().muted)
        if role not in (Role.DisplayRole, Role.EditRole):
            return None
        if state < 0:
            return self._states_given(row)[column]
        return format(self._rows[row, state], ".4g" if role == Role.DisplayRole else ".12g")

    def enter(self, top: int, left: int, block: list[list[str]]) -> None:
        """Ask for a block of cells to change, all or none. The parents' columns must stay as they are."""
        if cause := misfit(self, top, left, block):
            self._state.refused.emit(f"{cause} Start at another cell.")
            return
        cells: dict[tuple[int, int], float] = {}
        for row, texts in enumerate(block, top):
            for column, text in enumerate(map(str.strip, texts), left):
                if column >= len(self.given) and is_number(text):
                    cells[row, column - len(self.given)] = to_number(text)
                elif text != self.data(self.index(row, column)):
                    cause = "is not a probability, such as 0.25"
                    if column < len(self.given):
                        cause = "would replace a parent's state. Start at the first probability"
                    self._state.refused.emit(f"{quoted(text)} {cause}.")
                    return
        self._edits.set_probabilities(self.vertex, cells)

    def _states_given(self, row: int) -> list[str]:
        places = np.unravel_index(row, [1, *map(len, self.given)])[1:]
        return [state_text(states[place]) for states, place in zip(self.given, places, strict=True)]


class ConditionalEditor(Spreadsheet):
    """Just tall enough for its rows, up to a few."""

    def __init__(self, state: InferenceState, edits: Edits) -> None:
        super().__init__()
        self.entries = Conditionals(state, edits)
        self.setModel(self.entries)
        described(
            self, "Conditional table", "Click a probability and type, or paste. Each row keeps a sum of 1"
        )
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollMode(Spreadsheet.ScrollMode.ScrollPerPixel)
        self.entered.connect(self.entries.enter)
        for signal in (self.entries.modelReset, theme.changed):
            signal.connect(self._measure)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._measure()

    def _measure(self) -> None:
        """Where the columns do not fit, the parents' states become row headings, which never scroll away."""
        header, given = self.horizontalHeader(), self.entries.given
        measure, pad = self.fontMetrics().horizontalAdvance, round(14 * theme.scale())
        texts = [
            str(self.entries.headerData(c, header.orientation())) for c in range(len(self.entries.headings))
        ]
        longest = [max(map(state_text, states), key=measure) for states in given]
        widths = [
            pad + max(measure(text), measure(longest[column] if column < len(given) else "0.0000"))
            for column, text in enumerate(texts)
        ]
        room = self.width() - 2 * self.frameWidth()
        room -= self.verticalScrollBar().sizeHint().width() * (self.entries.rowCount() > _MOST_ROWS_IN_VIEW)
        folded = len(given) if sum(widths) > room else 0
        side = min(pad + measure(", ".join(longest)), room * 3 // 5) if folded else 0
        self.verticalHeader().setFixedWidth(side)
        self.verticalHeader().setVisible(folded > 0)
        spare = room - side - sum(widths[folded:])
        for column, width in enumerate(widths):
            self.setColumnHidden(column, column < folded)
            header.resizeSection(column, width + max(spare, 0) // (len(widths) - folded))
        self.set_row_height(round(26 * theme.scale()))
        self.fit_height(_MOST_ROWS_IN_VIEW, scrolls_sideways=spare < 0)
