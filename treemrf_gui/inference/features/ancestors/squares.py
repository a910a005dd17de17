"""A number from each state to each other: the rates, which can be typed in, or the expected changes."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHeaderView, QTabWidget, QVBoxLayout, QWidget

from treemrf.core.arrays import Floats
from treemrf_gui.inference.wording import state_text
from treemrf_gui.look import theme
from treemrf_gui.look.typography import shorten
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.widgets.describe import described
from treemrf_gui.widgets.spreadsheet import Index, Spreadsheet

Role = Qt.ItemDataRole

_ROOT = QModelIndex()
_MOST_ROWS_IN_VIEW = 6
_MOST_STRETCHED = 4
_LONGEST_HEADING = 6


class _Numbers(QAbstractTableModel):
    def __init__(self, parent: QObject, editable: bool) -> None:
        super().__init__(parent)
        self._editable = editable
        self.states: Sequence[str] = ()
        self.values: Floats = np.zeros((0, 0))

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.states)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return self.rowCount(parent)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        """Long names would leave room for few columns, so those go by their rows' numbers."""
        if role != Role.DisplayRole:
            return None
        name = shorten(state_text(self.states[section]), 20)
        is_numbered = len(self.states) > 2 and max(map(len, self.states)) > _LONGEST_HEADING
        if orientation == Qt.Orientation.Horizontal:
            return f"→ {section + 1 if is_numbered else shorten(name, 12)}"
        return f"{section + 1}  {name}" if is_numbered else name

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_editable = self._editable and index.row() != index.column()
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if is_editable else Qt.ItemFlag.NoItemFlags)

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        value = self.values[index.row(), index.column()]
        if role == Role.DisplayRole:
            return (
                "–" if index.row() == index.column() else format(value, ".4g" if self._editable else ",.2f")
            )
        return f"{value:.12g}" if role == Role.EditRole else None


class Square(Spreadsheet):
    """A row for each old state. It is just tall enough for them, up to a few."""

    def __init__(self, name: str, tooltip: str, *, editable: bool = False) -> None:
        super().__init__()
        self._numbers = _Numbers(self, editable)
        self.setModel(self._numbers)
        described(self, name, tooltip)

    @property
    def is_wide(self) -> bool:
        return len(self._numbers.states) > _MOST_STRETCHED

    def twin(self) -> "Square":
        """Return another view of the same numbers, which asks for room for them all."""
        twin = Square(self.accessibleName(), self.toolTip())
        twin._numbers = self._numbers
        twin.setModel(self._numbers)
        twin.entered.connect(self.entered)
        twin._size_cells()
        twin.setSizeAdjustPolicy(Square.SizeAdjustPolicy.AdjustToContents)
        return twin

    def show_values(self, states: Sequence[str], values: Floats) -> None:
        """A cell that is being typed in stays open, unless the states are others."""
        numbers, last = self._numbers, len(states) - 1
        if states == numbers.states:
            numbers.values = values
            numbers.dataChanged.emit(numbers.index(0, 0), numbers.index(last, last))
        else:
            numbers.beginResetModel()
            numbers.states, numbers.values = states, values
            numbers.endResetModel()
        self._size_cells()
        self.fit_height(_MOST_ROWS_IN_VIEW, scrolls_sideways=self.is_wide)

    def _size_cells(self) -> None:
        header, columns = self.horizontalHeader(), self._numbers.columnCount()
        header.setSectionResizeMode(
            QHeaderView.ResizeMode.Fixed if self.is_wide else QHeaderView.ResizeMode.Stretch
        )
        if self.is_wide:
            widest = self.fontMetrics().horizontalAdvance("  8.888e-08  ")
            for column in range(columns):
                header.resizeSection(column, max(widest, header.sectionSizeHint(column)))
        self.set_row_height(round(24 * theme.scale()))


class WholeSquares(QDialog):
    def __init__(self, page: QWidget, squares: Sequence[Square]) -> None:
        super().__init__(page)
        self.setWindowTitle("From the row's state to the column's")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.pages = QTabWidget()
        described(self.pages.tabBar(), "Tables")
        for square in squares:
            at = self.pages.addTab(square.twin(), square.accessibleName())
            self.pages.setTabToolTip(at, square.toolTip())
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        filled(QVBoxLayout(self), self.pages, buttons, grows=self.pages)
        self.resize(self.sizeHint().boundedTo(page.window().size() * 0.92))
