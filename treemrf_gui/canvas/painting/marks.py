"""The small drawings that the tree, its overlay and its legend share."""

from collections.abc import Sequence
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen, QTextLayout, QTextOption, qGray

from treemrf_gui.canvas.scene import Shape
from treemrf_gui.look import theme

PIE_HOLE = 0.75
LEAST_SLICE = 0.002
_CORNERS = {
    Shape.DIAMOND: ((0.0, -1.25), (1.15, 0.0), (0.0, 1.25), (-1.15, 0.0)),
    Shape.LEAF: ((0.0, -0.5), (0.5, 0.4), (-0.5, 0.4)),
}
_FULL_TURN = 360 * 16
_LONGEST_BADGE = 90
_MAY_BREAK = "\N{ZERO WIDTH SPACE}"


def pen(colour: QColor | str, width: float, *, dashed: bool = False) -> QPen:
    result = QPen(QColor(colour), width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap)
    if dashed:
        result.setDashPattern([2.0, 2.4])
    return result


def faded(colour: QColor | str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def draw_vertex(painter: QPainter, shape: int, centre: QPointF, radius: float, fill: QColor) -> None:
    if radius < 4:
        painter.setPen(Qt.PenStyle.NoPen)
    else:
        painter.setPen(fill.lighter(135) if theme.palette().dark else fill.darker(140))
    painter.setBrush(fill)
    if shape == Shape.CIRCLE:
        painter.drawEllipse(centre, radius, radius)
    elif shape == Shape.SQUARE:
        half = 0.9 * radius
        painter.drawRoundedRect(QRectF(centre.x() - half, centre.y() - half, 2 * half, 2 * half), 2, 2)
    else:
        painter.drawPolygon([centre + QPointF(x, y) * radius for x, y in _CORNERS[Shape(shape)]])


def draw_pie(
    painter: QPainter,
    centre: QPointF,
    radius: float,
    shares: Sequence[float],
    fill: QColor,
    states: Sequence[str] = (),
) -> None:
    """Draw a disc whose rim is divided among the states, clockwise from the top."""
    _draw_slices(painter, centre, radius, shares, states=states)
    painter.setPen(QPen(QColor(theme.palette().surface), 1.2))
    painter.setBrush(fill)
    painter.drawEllipse(centre, PIE_HOLE * radius, PIE_HOLE * radius)


def draw_full_pie(
    painter: QPainter,
    centre: QPointF,
    radius: float,
    shares: Sequence[float],
    colours: Sequence[str] = (),
    states: Sequence[str] = (),
) -> None:
    """Draw an outlined disc that is divided among the states, or among other ``colours``."""
    _draw_slices(painter, centre, radius, shares, colours, states)
    draw_ring(painter, centre, radius, pen(theme.palette().text, 0.5))


def _draw_slices(
    painter: QPainter,
    centre: QPointF,
    radius: float,
    shares: Sequence[float],
    colours: Sequence[str] = (),
    states: Sequence[str] = (),
) -> None:
    box = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
    painter.setPen(Qt.PenStyle.NoPen)
    start = _FULL_TURN / 4
    for state, share in enumerate(shares):
        if share > LEAST_SLICE:
            painter.setBrush(QColor(colours[state]) if colours else theme.state_colour(state, states))
            painter.drawPie(box, round(start), -round(share * _FULL_TURN))
            start -= share * _FULL_TURN


def draw_ring(painter: QPainter, centre: QPointF, radius: float, outline: QPen) -> None:
    painter.setPen(outline)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(centre, radius, radius)


class Pill:
    """A few characters on a rounded tab: a badge or a tag. Move ``box``, then draw."""

    def __init__(self, text: str, longest: float = _LONGEST_BADGE) -> None:
        self._font = theme.font(theme.Text.SMALL, bold=True)
        self._text, width, height = _fitted(text, self._font.toString(), longest)
        self.box = QRectF(0, 0, width, height)

    def draw(self, painter: QPainter, colour: str, bounds: QRectF | None = None) -> None:
        self.box = self.box if bounds is None else moved_inside(self.box, bounds)
        painter.setPen(QColor(theme.palette().surface))
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(self.box, 5, 5)
        painter.setFont(self._font)
        painter.drawText(self.box, Qt.AlignmentFlag.AlignCenter, self._text)


@lru_cache(maxsize=512)
def _fitted(text: str, font: str, longest: float) -> tuple[str, float, float]:
    """Return a pill's text and size. Most badges say the same few things."""
    (face := QFont()).fromString(font)
    metrics = QFontMetricsF(face)
    text, height = elided(text, metrics, longest), metrics.height() + 2
    return text, max(metrics.horizontalAdvance(text) + 7, height), height


def elided(text: str, metrics: QFontMetricsF, width: float) -> str:
    """Return the text on one line of at most this width."""
    return metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, width)


def wrapped(text: str, font: QFont, width: float, most_lines: int) -> list[str]:
    """Return the text in lines of at most this width. The last ends in … if there would be more."""
    text, metrics = " ".join(text.split()), QFontMetricsF(font)
    if metrics.horizontalAdvance(text) <= width:
        return [text]
    text = text.replace("_", f"_{_MAY_BREAK}")
    layout, option = QTextLayout(text, font), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    layout.beginLayout()
    starts: list[int] = []
    while len(starts) < most_lines and (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        starts.append(2 * line.textStart())
    layout.endLayout()
    units = text.encode("utf-16-le", "replace")  # Qt counts in these.
    ends = [*starts[1:], len(units)]
    lines = [units[start:end].decode("utf-16-le") for start, end in zip(starts, ends, strict=True)]
    lines = [line.replace(f"_{_MAY_BREAK}", "_").strip() for line in lines]
    return [*lines[:-1], elided(lines[-1], metrics, width + 1)]


def ink_on(fill: QColor) -> QColor:
    """Return the colour in which text can be read on this one."""
    return QColor("black" if qGray(fill.rgb()) > 120 else "white")


def moved_inside(box: QRectF, bounds: QRectF) -> QRectF:
    x = max(min(box.left(), bounds.right() - box.width()), bounds.left())
    y = max(min(box.top(), bounds.bottom() - box.height()), bounds.top())
    return QRectF(x, y, box.width(), box.height())
