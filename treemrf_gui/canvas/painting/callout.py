"""A box of rich text on a leader line, put where it hides no vertex."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QTextDocument

from treemrf.core.arrays import Floats, Reals
from treemrf_gui.canvas.painting import marks
from treemrf_gui.canvas.painting.lettering import CLUTTER_CELL
from treemrf_gui.canvas.painting.picture import Picture
from treemrf_gui.canvas.scene import Callout
from treemrf_gui.look import theme

_GAP = 14
_MARGIN = 4
_SHRINKS = (1.0, 0.85)
# What it costs to hide one cell, as a length of leader line in pixels.
_TEXT_COST, _ROAMING_TEXT_COST, _LIT_COST, _VERTEX_COST, _OWN_VERTEX_COST = 0.8, 12, 3000, 1e7, 1e11


def paint_callout(
    painter: QPainter,
    callout: Callout,
    colour: str,
    disc: tuple[QPointF, float],
    picture: Picture,
    lit: Floats,
    dock: QRectF,
) -> None:
    """Paint the callout of the vertex with this centre and radius, clear of the ``lit`` points if it can.

    One that roams goes in the ``dock``, if there is one. Any other shrinks a little rather than hide a
    vertex, and where even that fails, hides as few as it can.
    """
    colours, document = theme.palette(), _document_of(callout, picture)
    if callout.roams and not dock.isEmpty():
        box = QRectF(QPointF(), document.size() * _fitting(document.size(), _inner(dock)))
        box.moveCenter(dock.center())
        painter.setClipRect(picture.projection.camera.viewport.united(dock))
    else:
        box = clear_box(
            document.size(), disc, picture, lit, _ROAMING_TEXT_COST if callout.roams else _TEXT_COST
        )
    shrink = box.width() / document.size().width()

    paint_leader(painter, box, colour, disc, picture)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(0, 0, 0, 28))
    painter.drawRoundedRect(box.adjusted(-1, 1, 1, 3), 8, 8)
    painter.setPen(marks.pen(colour, 1.2))
    painter.setBrush(marks.faded(colours.surface, 0.96))
    painter.drawRoundedRect(box, 7, 7)
    painter.save()
    painter.translate(box.topLeft())
    painter.scale(shrink, shrink)
    document.drawContents(painter)
    painter.restore()


def clear_box(
    size: QSizeF, disc: tuple[QPointF, float], picture: Picture, lit: Floats, text_cost: float = _TEXT_COST
) -> QRectF:
    """Return a box of this size, or a little less, as near a vertex as it can be without hiding others."""
    costs = _summed(picture.occupied * _VERTEX_COST + _soft_costs(picture, text_cost, lit))
    return _place(size, picture, costs, disc)[0]


def paint_leader(
    painter: QPainter, box: QRectF, colour: str, disc: tuple[QPointF, float], picture: Picture
) -> None:
    centre, radius = disc
    leader = QLineF(marks.moved_inside(QRectF(centre, centre), box).topLeft(), centre)
    if _inner(picture.projection.camera.viewport).contains(centre) and leader.length() > radius:
        leader.setLength(leader.length() - radius)
        painter.setPen(marks.pen(colour, 1.4, dashed=leader.length() > 2 * _GAP))
        painter.drawLine(leader)


def dock_height(callout: Callout, disc: tuple[QPointF, float], picture: Picture, *, is_docked: bool) -> float:
    """Return the height of the dock that a callout needs, which is 0 if it has room among the vertices."""
    document = _document_of(callout, picture)
    if is_docked or _place(document.size(), picture, _summed(picture.occupied * _VERTEX_COST), disc)[1]:
        return document.size().height() + 2 * _MARGIN
    return 0


def _place(size: QSizeF, picture: Picture, costs: Floats, disc: tuple[QPointF, float]) -> tuple[QRectF, bool]:
    """Return the best box in the viewport, and whether it hides a vertex."""
    bounds, corner = _inner(picture.projection.camera.viewport), picture.projection.corner
    centre, largest = np.array([disc[0].x(), disc[0].y()]) - corner, _fitting(size, bounds)
    for shrink in _SHRINKS:
        box, cost = _cheapest_box(size * largest * shrink, costs, centre, disc[1])
        if cost < _VERTEX_COST:
            break
    return marks.moved_inside(box.translated(*corner), bounds), cost >= _VERTEX_COST


def _inner(area: QRectF) -> QRectF:
    return area.adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)


def _fitting(size: QSizeF, bounds: QRectF) -> float:
    return min(1, bounds.height() / size.height(), bounds.width() / size.width())


def _document_of(callout: Callout, picture: Picture) -> QTextDocument:
    widest = _inner(picture.projection.camera.viewport).width()
    return _document(callout.html, theme.font(), theme.palette().text, widest)


@lru_cache(maxsize=2)
def _document(html: str, font: QFont, colour: str, widest: float) -> QTextDocument:
    document = QTextDocument()
    document.setDefaultFont(font)
    document.setDocumentMargin(theme.Space.SMALL)
    document.setHtml(f'<body style="color: {colour}">{html}</body>')
    document.setTextWidth(max(min(document.idealWidth() + 1, widest), 1))
    return document


def _soft_costs(picture: Picture, text_cost: float, lit: Floats) -> Reals:
    """Return what it costs to hide the text and the lit edges in each cell."""
    costs = picture.lettering().clutter * float(text_cost)
    rows, columns = costs.shape
    x, y = np.floor((lit - picture.projection.corner) / CLUTTER_CELL).astype(np.intp).T
    for right, down in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
        seen = (x + right >= 0) & (x + right < columns) & (y + down >= 0) & (y + down < rows)
        costs[y[seen] + down, x[seen] + right] = _LIT_COST
    return costs


def _summed(costs: Reals) -> Floats:
    """Return the cost of all the cells above and to the left of each corner of the grid."""
    return np.pad(costs, (1, 0)).cumsum(axis=0, dtype=np.float64).cumsum(axis=1)


def _cheapest_box(size: QSizeF, sums: Floats, centre: Floats, radius: float) -> tuple[QRectF, float]:
    """Price every place on the grid at once: what the box hides there, plus its distance from ``centre``."""
    sums = sums[: max(len(sums) - 1, 2), : max(sums.shape[1] - 1, 2)]  # The last cells are partly outside.
    high = min(int(np.ceil((size.height() + 2 * _MARGIN) / CLUTTER_CELL)), sums.shape[0] - 1)
    wide = min(int(np.ceil((size.width() + 2 * _MARGIN) / CLUTTER_CELL)), sums.shape[1] - 1)
    hidden = sums[high:, wide:] - sums[:-high, wide:] - sums[high:, :-wide] + sums[:-high, :-wide]

    middle = np.array([size.width(), size.height()]) / 2
    across, down_to = (
        np.maximum(np.abs(np.arange(places) * CLUTTER_CELL + _MARGIN + half - to) - half, 0)
        for places, half, to in zip(hidden.shape[::-1], middle, centre, strict=True)
    )
    distance = np.hypot(across, down_to[:, None])
    cost = hidden + distance + _OWN_VERTEX_COST * np.maximum(radius + _GAP - distance, 0)
    top, left = divmod(int(cost.argmin()), hidden.shape[1])
    return QRectF(QPointF(left, top) * CLUTTER_CELL + QPointF(_MARGIN, _MARGIN), size), cost[top, left]
