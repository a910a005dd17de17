"""The names beside and below the heat map."""

from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem

from treemrf_gui.canvas.painting.phylogram.rim import name_font
from treemrf_gui.look import theme
from treemrf_gui.look.theme import Space, Text

_SMALLEST_TYPE, _EASY_TYPE = 8, 10
_BEFORE_THE_MAP = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignAbsolute | Qt.AlignmentFlag.AlignVCenter


class HeatNames(QGraphicsRectItem):
    """Of ``all`` names, ``rows`` and ``columns`` are those written. A column's box is given unturned."""

    def __init__(self, parent: QGraphicsItem) -> None:
        super().__init__(parent)
        self.all: Sequence[str] = ()
        self.rows: list[tuple[QRectF, str]] = []
        self.columns: list[tuple[QRectF, str]] = []
        self._font = QFont()

    def fit(self, side: float) -> bool:
        """Return whether every name can be read beside a map of this side."""
        return side >= len(self.all) * _SMALLEST_TYPE * theme.scale()

    def length(self, side: float) -> float:
        """Return the room that whole names need beside a map of this side."""
        return _longest(tuple(self.all), _type_for(side / len(self.all))) + 2 * Space.TIGHT

    def least_side(self) -> float:
        """Return the side of the smallest map whose names are easily read."""
        return len(self.all) * _EASY_TYPE * theme.scale()

    def place(self, cells: QRectF, left: float, below: float) -> None:
        """Name every row if there is room to the ``left``, and every column if there is room ``below``."""
        step = cells.height() / len(self.all)
        self._font = name_font(_type_for(step))
        metrics = QFontMetricsF(self._font)

        def cut(name: str, room: float) -> str:
            return metrics.elidedText(" ".join(name.split()), Qt.TextElideMode.ElideRight, room)

        self.rows, self.columns = [], []
        for at, name in enumerate(self.all if left else ()):
            box = QRectF(cells.left() - left, cells.top() + at * step, left - Space.TIGHT, step)
            self.rows.append((box, cut(name, box.width())))
            if below:
                box = QRectF(-cells.bottom() - below, cells.left() + at * step, below - Space.TIGHT, step)
                self.columns.append((box, cut(name, box.width())))
        if below < left and sum(name.endswith("…") for _, name in self.columns) > len(self.all) / 2:
            self.columns = []  # Stumps say less than the rows, which are in the same order.
        self.setRect(cells.adjusted(-left, -step, 0, below + step))
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.save()
        painter.setFont(self._font)
        painter.setPen(QColor(theme.palette().text))
        for names in (self.rows, self.columns):
            for box, name in names:
                painter.drawText(box, _BEFORE_THE_MAP | Qt.TextFlag.TextDontClip, name)
            painter.rotate(-90)
        painter.restore()


def _type_for(row: float) -> int:
    return max(min(int(row), theme.font(Text.SMALL).pixelSize()), 1)


@lru_cache(maxsize=4)
def _longest(names: tuple[str, ...], pixels: int) -> float:
    return max(map(QFontMetricsF(name_font(pixels)).horizontalAdvance, names))
