"""The parts that side panels and dialogs are made of."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QPushButton,
    QScrollArea,
    QTableView,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from treemrf_gui.look.theme import Space
from treemrf_gui.widgets.boxes import FLUSH, filled
from treemrf_gui.widgets.describe import described


class FormPage(QScrollArea):
    """A ``column`` of controls that scrolls down, never sideways."""

    def __init__(self, name: str) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        content = QWidget()
        self.column = filled(QVBoxLayout(content), margins=(Space.SMALL,) * 4, spacing=Space.SMALL)
        self.setWidget(content)


class DecimalBox(QDoubleSpinBox):
    """Shows 0.5 rather than 0.5000."""

    def textFromValue(self, value: float) -> str:
        return super().textFromValue(value).rstrip("0").rstrip(self.locale().decimalPoint())


def button(text: str, tooltip: str, handler: Callable[[], object]) -> QPushButton:
    result = described(QPushButton(text), text, tooltip)
    result.clicked.connect(lambda: handler())
    return result


def remark(text: str = "", role: str = "muted") -> QLabel:
    """Return plain text that wraps, and never widens its panel."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    label.setProperty("role", role)
    label.setMinimumWidth(1)
    return label


def listing(name: str, tooltip: str, heads: Sequence[str]) -> QTreeWidget:
    """Return a flat list of names, which take the spare width, with columns of figures beside them."""
    rows = described(QTreeWidget(), name, tooltip)
    rows.setHeaderLabels(heads)
    rows.setRootIsDecorated(False)
    rows.setUniformRowHeights(True)
    rows.header().setStretchLastSection(False)
    rows.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    rows.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return rows


def select_rows(view: QTableView) -> None:
    """Make a grid look and act as a list, of which one whole row is chosen."""
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.verticalHeader().hide()
    view.horizontalHeader().setHighlightSections(False)


def row_of(*items: QWidget | str | None) -> QHBoxLayout:
    """Return a row of widgets, in which a text is a caption and None is empty space."""
    widgets = (QLabel(item) if isinstance(item, str) else item for item in items)
    return filled(QHBoxLayout(), *widgets, margins=FLUSH, spacing=Space.SMALL)
