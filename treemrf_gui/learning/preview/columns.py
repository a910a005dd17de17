"""The list of a table's columns in the preview: what each holds, and what becomes of it."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from treemrf.columns.decided import ColumnPlan
from treemrf.columns.encoder import Decision
from treemrf.core.wording import counted
from treemrf_gui.look import theme
from treemrf_gui.widgets.elided_label import plain_tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

HEADINGS = ("Column", "Read as", "First values")

_TOP = QModelIndex()
_SAMPLE_ROWS, _MOST_VALUES = 500, 12
_LONGEST_VALUE = 60


class ColumnsModel(QAbstractTableModel):
    """One row for each column of the table. Its tick says whether the column is used."""

    ticked = Signal(int, bool)

    def __init__(self) -> None:
        super().__init__()
        self.decisions: Sequence[Decision] = ()

    def show(self, decisions: Sequence[Decision]) -> None:
        """Show new decisions. If they are about the same columns, the selection stays."""
        if decisions and [new.column for new in decisions] == [old.column for old in self.decisions]:
            self.decisions = decisions
            self.dataChanged.emit(self.index(0, 0), self.index(len(decisions) - 1, len(HEADINGS) - 1))
        else:
            self.beginResetModel()
            self.decisions = decisions
            self.endResetModel()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.decisions)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_heading = (orientation, role) == (Qt.Orientation.Horizontal, Role.DisplayRole)
        return HEADINGS[section] if is_heading else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS if index.column() else _TICK_FLAGS

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        decision = self.decisions[index.row()]
        used = decision.plan.use != "aside"
        if role == Role.DisplayRole:
            return _text(decision, index.column())
        if role == Role.ToolTipRole:
            return plain_tooltip(_text(decision, index.column()))
        if role == Role.CheckStateRole and index.column() == 0:
            return Qt.CheckState.Checked if used else Qt.CheckState.Unchecked
        if role == Role.ForegroundRole and (not used or index.column() == 2):
            return QColor(theme.palette().muted)
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if role == Role.CheckStateRole:
            self.ticked.emit(index.row(), Qt.CheckState(value) == Qt.CheckState.Checked)
        return role == Role.CheckStateRole


class NameDelegate(QStyledItemDelegate):
    """Cuts a name in the middle, since the items of one question differ at the end."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.textElideMode = Qt.TextElideMode.ElideMiddle


_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_TICK_FLAGS = _FLAGS | Qt.ItemFlag.ItemIsUserCheckable


def verdict(plan: ColumnPlan) -> str:
    """Return what was decided for a column, as a sentence without its full stop."""
    if plan.use == "aside":
        return f"Set aside: {plan.remarks[0]}"
    if plan.parted_by:
        return "; ".join([plan.remarks[0].capitalize(), *plan.remarks[1:]])
    if plan.use == "bins":
        how, *remarks = plan.remarks
        return "; ".join([how.split(" (")[0].capitalize(), *remarks])
    return "; ".join([counted(len(plan.states), "category", "categories"), *plan.remarks])


def _text(decision: Decision, heading: int) -> str:
    if heading < 2:
        return verdict(decision.plan) if heading else decision.choice.name or decision.plan.source
    texts = [*filter(None, dict.fromkeys(decision.column.texts(slice(_SAMPLE_ROWS))))][:_MOST_VALUES]
    return " · ".join(" ".join(text[:_LONGEST_VALUE].split()) for text in texts)
