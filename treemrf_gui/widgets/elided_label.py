"""A line of plain text that gives way when there is no room."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget


def plain_tooltip(text: str) -> str:
    """Return a tooltip that shows ``text`` literally, even if it looks like markup."""
    return f'<p style="white-space: pre-wrap">{escape(text)}</p>' if text else ""


class ElidedLabel(QLabel):
    """A label that ends in … rather than widen its window. Its tooltip has the whole text."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._lines, self._text = 1, ""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def setText(self, text: str) -> None:
        """QLabel's own would have the whole window laid out and painted again, at every step of playback."""
        self._text = " ".join(text.splitlines())
        self.setToolTip(plain_tooltip(text))
        self.setAccessibleDescription(text)
        self.update()

    def text(self) -> str:
        return self._text

    def set_lines(self, lines: int) -> None:
        """Keep room for so many lines, and wrap onto them."""
        self._lines = lines
        self.setMinimumHeight(lines * self.fontMetrics().lineSpacing() if lines > 1 else 0)
        self.clear()  # QLabel would keep the hint of its size that it made for the old lines.

    def shown_lines(self) -> list[str]:
        """Return the text as it is painted."""
        metrics, width = self.fontMetrics(), self.contentsRect().width()
        lines = [""]
        for word in self.text().split(" "):
            if len(lines) < self._lines and lines[-1] and metrics.horizontalAdvance(lines[-1] + word) > width:
                lines.append("")
            lines[-1] += f"{word} "
        return [metrics.elidedText(line.rstrip(), Qt.TextElideMode.ElideRight, width) for line in lines]

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), self.alignment(), "\n".join(self.shown_lines()))
