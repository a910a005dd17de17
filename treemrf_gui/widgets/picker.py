"""A combo box for users' names, which may be of any length."""

from html import escape

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent, QPaintEvent
from PySide6.QtWidgets import QComboBox, QStyle, QStyleOptionComboBox, QStylePainter, QToolTip

from treemrf_gui.look.theme import Space
from treemrf_gui.widgets.describe import described

_WIDEST_LIST = 900


class Picker(QComboBox):
    """Asks for the room of so many ``letters``. Its list and its tooltip have whole what it must cut."""

    def __init__(self, name: str, tooltip: str = "", letters: int = 0) -> None:
        super().__init__(minimumContentsLength=letters, maxVisibleItems=20)
        described(self, name, tooltip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.view().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.labels: dict[str, str] = {}
        """Shorter forms of the items, for the closed box."""

    def shown_text(self) -> str:
        """Return the text as it is painted. Many names differ only at their ends, so the middle goes."""
        option, metrics, text = QStyleOptionComboBox(), self.fontMetrics(), self.currentText()
        self.initStyleOption(option)
        field = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(*field, self).width() - 2
        if metrics.horizontalAdvance(text) > room:
            text = self.labels.get(text, text)
        return metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, room)

    def showPopup(self) -> None:
        longest = max(map(self.itemText, range(self.count())), key=len, default="")
        width = self.fontMetrics().horizontalAdvance(longest) + 2 * Space.WIDE
        self.view().setMinimumWidth(min(width, _WIDEST_LIST))
        super().showPopup()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.shown_text() != self.currentText():
            whole = f"<p><b>{escape(self.currentText())}</b><br>{escape(self.toolTip())}</p>"
            QToolTip.showText(event.globalPos(), whole, self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.currentIndex() < 0:
            super().paintEvent(event)
            return
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        option.currentText = self.shown_text()
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
