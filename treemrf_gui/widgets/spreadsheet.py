"""A table view that is typed in, copied from and pasted into as a spreadsheet is."""

import csv
import io

from PySide6.QtCore import QAbstractItemModel, QEvent, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QStyledItemDelegate, QTableView, QWidget

Index = QModelIndex | QPersistentModelIndex
Key, Standard = Qt.Key, QKeySequence.StandardKey

_ENTER = Key.Key_Return, Key.Key_Enter
_TAB = Key.Key_Tab, Key.Key_Backtab
_ERASE = Key.Key_Delete, Key.Key_Backspace


def misfit(table: QAbstractItemModel, top: int, left: int, block: list[list[str]]) -> str:
    """Return why a block of cells does not fit from this cell on, or nothing."""
    height, width = len(block), max(map(len, block))
    rows, columns = table.rowCount() - top, table.columnCount() - left
    if height <= rows and width <= columns:
        return ""
    return f"{height} × {width} cells do not fit: from this cell on, the table has {rows} × {columns}."


class Spreadsheet(QTableView):
    """Typing replaces a cell, and F2 or a double click changes it. Tab and Enter take it and go on."""

    entered = Signal(int, int, list)
    """Rows of text have been typed or pasted, from this row and column on. The model is left to the owner."""

    def __init__(self) -> None:
        super().__init__()
        self._replacing = False
        self._first_tabbed: int | None = None
        self.setItemDelegate(_CellEditing(self))
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setTabKeyNavigation(False)  # Qt's would go round for ever.
        self.setCornerButtonEnabled(False)
        self.setWordWrap(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
            header.setSectionsClickable(False)

    def set_row_height(self, height: int) -> None:
        self.horizontalHeader().setFixedHeight(height)
        self.verticalHeader().setDefaultSectionSize(height)

    def fit_height(self, most_rows: int, *, scrolls_sideways: bool) -> None:
        """Be just tall enough for the heading and the rows, up to so many."""
        rows = (1 + min(self.model().rowCount(), most_rows)) * self.verticalHeader().defaultSectionSize()
        scroller = self.horizontalScrollBar().sizeHint().height() * scrolls_sideways
        self.setFixedHeight(rows + 2 * self.frameWidth() + scroller)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.setAccepted(_types(event) or event.key() in (Key.Key_F2, *_ERASE))
            return True
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _TAB:
            return self._go_on(event) or super().event(event)
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(Standard.Paste):
            self._paste()
        elif event.matches(Standard.Copy):
            self._copy()
        elif event.key() in _ENTER:
            self._go_on(event)
        elif event.key() in _ERASE and self.currentIndex().flags() & Qt.ItemFlag.ItemIsEditable:
            self.edit(self.currentIndex())
            if isinstance(editor := self.indexWidget(self.currentIndex()), QLineEdit):
                editor.del_()
        else:
            super().keyPressEvent(event)
            self._replacing = _types(event)

    def currentChanged(self, current: Index, previous: Index) -> None:
        self._first_tabbed, self._replacing = None, False
        super().currentChanged(current, previous)

    def leaves_cell(self, event: QKeyEvent) -> bool:
        """Return whether a key that is pressed in an open cell is meant for the table."""
        if event.matches(Standard.Paste):
            return sum(map(len, _clipboard_rows())) > 1
        sideways = event.key() in (Key.Key_Left, Key.Key_Right)
        return event.key() in (*_TAB, *_ENTER, Key.Key_Up, Key.Key_Down) or (sideways and self._replacing)

    def _go_on(self, event: QKeyEvent) -> bool:
        """Tab reads on. Enter goes down, under where the Tabs began. Return False past either end."""
        row, column = self.currentIndex().row(), self.currentIndex().column()
        step = (
            -1
            if event.key() == Key.Key_Backtab or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            else 1
        )
        first = column if self._first_tabbed is None else self._first_tabbed
        columns, is_tab = self.model().columnCount(), event.key() in _TAB
        place = divmod(row * columns + column + step, columns) if is_tab else (row + step, first)
        while is_tab and self.model().hasIndex(*place) and not self._is_editable(*place):
            place = divmod(place[0] * columns + place[1] + step, columns)
        if not self.model().hasIndex(*place):
            return False
        selection = self.selectionModel()
        selection.setCurrentIndex(self.model().index(*place), selection.SelectionFlag.ClearAndSelect)
        self._first_tabbed = min(first, place[1]) if is_tab else None
        return True

    def _is_editable(self, row: int, column: int) -> bool:
        return bool(self.model().index(row, column).flags() & Qt.ItemFlag.ItemIsEditable)

    def _selected(self) -> tuple[range, range]:
        cells = self.selectedIndexes() or [self.currentIndex()]
        rows, columns = [cell.row() for cell in cells], [cell.column() for cell in cells]
        return range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1)

    def _copy(self) -> None:
        (rows, columns), text = self._selected(), io.StringIO()
        csv.writer(text, csv.excel_tab, lineterminator="\n").writerows(
            [self.model().index(row, column).data(Qt.ItemDataRole.EditRole) for column in columns]
            for row in rows
        )
        QApplication.clipboard().setText(text.getvalue())

    def _paste(self) -> None:
        """One value fills the selection."""
        (rows, columns), block = self._selected(), _clipboard_rows()
        if sum(map(len, block)) == 1:
            block = [block[0] * len(columns)] * len(rows)
        if block and self.currentIndex().isValid():
            self.entered.emit(rows[0], columns[0], block)


class _CellEditing(QStyledItemDelegate):
    def __init__(self, table: Spreadsheet) -> None:
        super().__init__(table)
        self._table = table

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Qt calls this whenever the table changes, as it does when the cell before has been taken."""
        if isinstance(editor, QLineEdit) and not editor.isModified():
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QLineEdit) and editor.isModified():
            editor.setModified(False)
            self._table.entered.emit(index.row(), index.column(), [[editor.text()]])

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and self._table.leaves_cell(event)
        ):
            if not event.matches(Standard.Paste):
                self.commitData.emit(editor)
            self.closeEditor.emit(editor, QStyledItemDelegate.EndEditHint.NoHint)
            self._table.event(event)
            event.accept()
            return True
        return super().eventFilter(editor, event)


def _types(event: QKeyEvent) -> bool:
    held = event.modifiers() & Qt.KeyboardModifier.ControlModifier
    return bool(event.text()) and event.text().isprintable() and not held


def _clipboard_rows() -> list[list[str]]:
    lines = QApplication.clipboard().text().splitlines()
    try:
        return [row for row in csv.reader(lines, csv.excel_tab) if row]
    except csv.Error:  # A cell of more than 128 kB.
        return []
