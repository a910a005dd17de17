"""The potential of the selected vertex or edge, to type in."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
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

STATE = 0
_ROOT = QModelIndex()
_MOST_ROWS_IN_VIEW = 6
_MOST_STRETCHED = 5


class Entries(QAbstractTableModel):
    """For a vertex, a row of name and weight for each state. For an edge, its matrix.

    A Bayesian network has its numbers in conditional tables, and only the names here.
    """

    def __init__(self, state: InferenceState, edits: Edits) -> None:
        super().__init__(state)
        self._state, self._edits = state, edits
        self.node, self.is_edge, self.rename_everywhere = -1, False, False
        self._rows: tuple[str, ...] = ()
        self._columns: tuple[str, ...] = ()
        self._values: list[list[float]] = []

    def follow(self) -> None:
        """Show the selection. A cell that is being typed in stays open unless its grid is another one."""
        model, node = self._state.model, self._state.selected
        is_edge = node >= model.n and not model.bayesian
        rows: tuple[str, ...] = model.states[node] if 0 <= node < model.n else ()
        columns: tuple[str, ...] = ("State",) if model.bayesian else ("State", "Weight")
        values = []
        if is_edge:
            ends = model.edges[node - model.n].tolist()
            rows, columns = (model.states[end] for end in ends)
            values = editing.edge_table(model, *ends).tolist()
        elif rows and not model.bayesian:
            values = [[weight] * 2 for weight in editing.vertex_table(model, node).tolist()]
        same = (node, len(rows), columns) == (self.node, len(self._rows), self._columns)
        same &= is_edge == self.is_edge
        if not same:
            self.beginResetModel()
        self.node, self.is_edge = node, is_edge
        self._rows, self._columns, self._values = rows, columns, values
        if not same:
            self.endResetModel()
        elif rows:
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(columns) - 1))
            self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, len(rows) - 1)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        names = self._rows if orientation == Qt.Orientation.Vertical else self._columns
        return shorten(state_text(names[section]), 12) if role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        row, column = index.row(), index.column()
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role not in (Role.DisplayRole, Role.EditRole):
            return None
        if not self.is_edge and column == STATE:
            return state_text(self._rows[row]) if role == Role.DisplayRole else self._rows[row]
        return format(self._values[row][column], ".4g" if role == Role.DisplayRole else ".12g")

    def enter(self, top: int, left: int, block: list[list[str]]) -> None:
        """Ask for a block of cells to change, all or none. It shows once the change has been made."""
        if cause := misfit(self, top, left, block):
            self._state.refused.emit(f"{cause} Start at another cell, or add a state first.")
            return
        states: dict[int, str] = {}
        weights: dict[tuple[int, ...], float] = {}
        for row, cells in enumerate(block, top):
            for column, text in enumerate(map(str.strip, cells), left):
                if not self.is_edge and column == STATE:
                    states[row] = text
                elif is_number(text):
                    weights[(row, column) if self.is_edge else (row,)] = to_number(text)
                else:
                    self._state.refused.emit(
                        f"{quoted(text)} is not a number. A weight is 0 or more, such as 0.25."
                    )
                    return
        self._edits.set_cells(self.node, weights, states, everywhere=self.rename_everywhere)


class PotentialEditor(Spreadsheet):
    """Just tall enough for its rows, up to a few."""

    def __init__(self, state: InferenceState, edits: Edits) -> None:
        super().__init__()
        self.entries = Entries(state, edits)
        self.setModel(self.entries)
        described(
            self, "Table of the selection", "Click a cell and type, or paste. Weights need not sum to 1"
        )
        self.entered.connect(self.entries.enter)
        for signal in (self.entries.modelReset, theme.changed):
            signal.connect(self._measure)

    def _measure(self) -> None:
        stretched = self.entries.columnCount() <= _MOST_STRETCHED
        header = self.horizontalHeader()
        header.setSectionResizeMode(
            QHeaderView.ResizeMode.Stretch if stretched else QHeaderView.ResizeMode.Fixed
        )
        header.setDefaultSectionSize(round(72 * theme.scale()))
        self.verticalHeader().setVisible(self.entries.is_edge)
        self.set_row_height(round(26 * theme.scale()))
        self.fit_height(_MOST_ROWS_IN_VIEW, scrolls_sideways=not stretched)
