"""The frame of a pane: its header above the tree and its legend below."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QLinearGradient, QPainter

from treemrf_gui.canvas.painting import marks
from treemrf_gui.canvas.painting.cards import draw_bar
from treemrf_gui.canvas.scene import LegendItem, Shape, Swatch
from treemrf_gui.look import theme
from treemrf_gui.look.theme import Space, Text

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_MOST_ROWS = 10
_SCALE_WIDTH = 56
_BOLDER = 1.15
_DOCK_SHARE = 0.35


class Chrome:
    """Divides ``bounds`` into ``header``, ``viewport``, a ``dock`` for callouts, and the legend's rows."""

    def __init__(
        self, bounds: QRectF, title: str, subtitle: str, legend: Sequence[LegendItem], dock: float = 0
    ) -> None:
        self._bounds, self._title, self._subtitle = bounds, title, subtitle
        self._metrics = QFontMetricsF(theme.font(Text.SMALL))
        self._row_height = round(self._metrics.height()) + Space.TIGHT + 2
        header_height = round(QFontMetricsF(theme.font(Text.TITLE)).height()) + Space.LARGE if title else 0
        self.header = QRectF(Space.MEDIUM, 0, bounds.width() - 2 * Space.MEDIUM, header_height)
        self.title_end = self.header.right()
        self._entries = self._flow(legend)
        legend_height = self._entries[-1][0].y() + self._row_height + Space.SMALL if self._entries else 0
        self.viewport = bounds.adjusted(1, header_height + 1, -1, -legend_height - 1)
        self.dock = QRectF(self.viewport)
        self.dock.setTop(self.dock.bottom() - min(dock, round(_DOCK_SHARE * self.dock.height())))
        self.viewport.setBottom(self.dock.top())

    @property
    def stage(self) -> QRect:
        """All that moves from frame to frame: the viewport and the dock."""
        return self.viewport.united(self.dock).toAlignedRect()

    def paint(self, painter: QPainter, words: bool = True) -> None:
        colours = theme.palette()
        painter.fillRect(self._bounds, QColor(colours.surface))
        painter.setPen(QColor(colours.raised))
        rule = QLineF(0, 0, self._bounds.right(), 0)
        if self._title:
            painter.drawLine(rule.translated(0, self.viewport.top() - 0.5))
        if self._entries:
            painter.drawLine(rule.translated(0, self.dock.bottom() + 0.5))
        if words:
            self._paint_words(painter)

    def _paint_words(self, painter: QPainter) -> None:
        colours, line = theme.palette(), QRectF(self.header)
        line.setRight(self.title_end)
        for text, font, colour in (
            (self._title, theme.font(Text.TITLE, bold=True), colours.text),
            (self._subtitle, theme.font(), colours.muted),
        ):
            metrics = QFontMetricsF(font)
            while " · " in text and metrics.horizontalAdvance(text) > line.width():
                text = text.rpartition(" · ")[0]  # Half a number would mislead.
            shown = marks.elided(text, metrics, line.width())
            painter.setFont(font)
            painter.setPen(QColor(colour))
            painter.drawText(line, _LEFT, shown)
            line.setLeft(line.left() + metrics.horizontalAdvance(shown) + Space.MEDIUM)
        for corner, item in self._entries:
            self._paint_entry(painter, corner + QPointF(0, self.dock.bottom() + Space.TIGHT + 1), item)

    def paint_message(self, painter: QPainter, text: str) -> None:
        painter.setFont(theme.font(Text.TITLE))
        painter.setPen(QColor(theme.palette().muted))
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(self.viewport.adjusted(24, 0, -24, 0), flags, text)

    def _flow(self, legend: Sequence[LegendItem]) -> list[tuple[QPointF, LegendItem]]:
        entries: list[tuple[QPointF, LegendItem]] = []
        x, row = self.header.left(), 0
        for item in legend:
            width = self._swatch_width(item) + 5 + self._metrics.horizontalAdvance(self._text(item.text))
            width *= _BOLDER if item.swatch == Swatch.HEADING else 1
            if entries and (x + width > self.header.right() or item.swatch == Swatch.HEADING):
                x, row = self.header.left(), row + 1
            if row == _MOST_ROWS:
                rest = LegendItem(f"{len(legend) - len(entries) + 1} more", colour=theme.palette().neutral)
                entries[-1] = (entries[-1][0], rest)
                break
            entries.append((QPointF(x, row * self._row_height), item))
            x += width + Space.MEDIUM
        return entries

    def _text(self, text: str) -> str:
        return marks.elided(text, self._metrics, self.header.width() * 0.7)

    def _swatch_width(self, item: LegendItem) -> float:
        if item.swatch == Swatch.SCALE:
            return self._metrics.horizontalAdvance(self._text(item.mark)) + 5 + _SCALE_WIDTH
        if item.swatch == Swatch.HEADING:
            return -5
        if item.swatch == Swatch.BADGE:
            return marks.Pill(item.mark).box.width()
        return (13 if isinstance(item.swatch, Shape) or item.swatch == Swatch.RING else 18) * theme.scale()

    def _paint_entry(self, painter: QPainter, corner: QPointF, item: LegendItem) -> None:
        colours = theme.palette()
        box = QRectF(corner.x(), corner.y(), self._swatch_width(item), self._row_height)
        centre, radius = box.center(), 5.5 * theme.scale()
        line = QLineF(box.left() + 1, centre.y(), box.right() - 1, centre.y())
        is_heading = item.swatch == Swatch.HEADING
        painter.setFont(theme.font(Text.SMALL, bold=is_heading))
        painter.setPen(QColor(colours.text if is_heading or not self._title else colours.muted))
        painter.drawText(
            box.adjusted(box.width() + 5, 0, self.header.width(), 0), _LEFT, self._text(item.text)
        )
        match item.swatch:
            case Swatch.SCALE:
                painter.drawText(box, _LEFT, self._text(item.mark))
                bar = QRectF(box.right() - _SCALE_WIDTH, centre.y() - 4, _SCALE_WIDTH, 8)
                ramp = QLinearGradient(bar.topLeft(), bar.topRight())
                for place, colour in ((0, colours.states[0]), (0.5, colours.neutral), (1, colours.states[1])):
                    ramp.setColorAt(place, QColor(colour))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(ramp)
                painter.drawRoundedRect(bar, 4, 4)
            case Swatch.BADGE:
                pill = marks.Pill(item.mark)
                pill.box.moveCenter(centre)
                pill.draw(painter, item.colour or colours.text)
            case Swatch.RING:
                outline = marks.pen(item.colour or colours.path, 1.6, dashed=True)
                marks.draw_ring(painter, centre, radius, outline)
            case Swatch.SHADE:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(item.colour or colours.component))
                painter.drawRoundedRect(box.adjusted(0, 3, 0, -3), 5, 5)
            case Swatch.LINE | Swatch.DASHED:
                painter.setPen(
                    marks.pen(item.colour or colours.edge, 2.2, dashed=item.swatch == Swatch.DASHED)
                )
                painter.drawLine(line)
            case Swatch.STATES:
                marks.draw_pie(painter, centre, 1.3 * radius, (0.6, 0.25, 0.15), theme.state_colour(0))
            case Swatch.PIE:
                marks.draw_full_pie(painter, centre, radius, (0.7, 0.3), (colours.muted, colours.raised))
            case Swatch.HEADING:
                pass
            case Swatch.TICK:
                track = QRectF(box.left(), centre.y() - 4, box.width(), 8)
                draw_bar(painter, track, theme.state_colour(0), 0.75, 0.35)
            case Swatch.DOUBLE:
                painter.setPen(marks.pen(item.colour or colours.edge, 1.8))
                painter.drawLines([line.translated(0, -1.8), line.translated(0, 1.8)])
            case shape:
                marks.draw_vertex(painter, shape, centre, radius, QColor(item.colour or colours.vertex))
