"""What moves above the still picture: a lit path, its pulse, rings and a callout."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter, QPen

from treemrf.core.arrays import Floats
from treemrf_gui.canvas.camera import Camera
from treemrf_gui.canvas.painting import marks
from treemrf_gui.canvas.painting.callout import clear_box, paint_callout, paint_leader
from treemrf_gui.canvas.painting.cards import CORNER, draw_card
from treemrf_gui.canvas.painting.picture import Picture
from treemrf_gui.canvas.painting.projection import half_cards, radii_of, reach_of
from treemrf_gui.canvas.scene import Overlay, Ring, Scene
from treemrf_gui.look import theme

_MOST_PATH_VERTICES = 120
_RING_GAP = 3.0
_POINTS_PER_EDGE = 12


class OverlayPainter:
    """Draws marks on the vertices of a scene, in the pane's pixels."""

    def __init__(self, painter: QPainter, scene: Scene, camera: Camera, dock: QRectF | None = None) -> None:
        self._painter, self._scene, self._camera = painter, scene, camera
        self._dock = dock or QRectF()

    def paint(self, overlay: Overlay, picture: Picture, selected: int, hovered: int) -> None:
        colours, count = theme.palette(), len(self._scene.layout.positions)
        colour, lettering = overlay.colour or colours.path, picture.lettering()
        for draw in overlay.drawings:
            draw(self._painter, self._scene, self._camera)
        if 0 <= hovered < count:
            self._paint_ring(Ring(hovered, colours.accent), width=1.5)
        if 0 <= selected < count:
            self._paint_ring(Ring(selected, colours.accent))
        path_points = self._paint_path(overlay, colour) if len(overlay.path) else np.zeros((0, 2))
        for ring in overlay.rings:
            self._paint_ring(ring)
        ringed = [ring.vertex for ring in overlay.rings]
        if picture.projection.camera is self._camera:
            covered = {selected, hovered, *overlay.path[:_MOST_PATH_VERTICES], *ringed}
            self._painter.translate(self._camera.viewport.topLeft())
            for vertex in lettering.badges.keys() & covered:
                lettering.badges[vertex].draw(self._painter, colours.text)
            self._painter.translate(-self._camera.viewport.topLeft())
        if 0 <= hovered < count and self._scene.cards and not self._camera.card_zoom:
            self._paint_card(hovered, picture)
        elif 0 <= hovered < len(self._scene.names) and hovered not in lettering.named:
            self._paint_name(hovered)
        if callout := overlay.callout:
            along = np.linspace(path_points[:-1], path_points[1:], _POINTS_PER_EDGE).reshape(-1, 2)
            lit = np.vstack([along, self._camera.project(self._scene.layout.positions[ringed])])
            paint_callout(
                self._painter, callout, colour, self._disc(callout.vertex), picture, lit, self._dock
            )

    def paint_cursor(self, vertex: int) -> None:
        """Frame with four corners the vertex that the keyboard is at."""
        box = self._box(vertex).adjusted(-4, -4, 4, 4)
        arm = min(box.width(), box.height()) / 4
        self._painter.setPen(marks.pen(theme.palette().text, 2 * theme.scale()))
        for x, right in ((box.left(), arm), (box.right(), -arm)):
            for y, down in ((box.top(), arm), (box.bottom(), -arm)):
                self._painter.drawPolyline([QPointF(x + right, y), QPointF(x, y), QPointF(x, y + down)])

    def _paint_ring(self, ring: Ring, width: float = 2.5) -> None:
        box = self._box(ring.vertex)
        if not self._camera.viewport.intersects(box):
            return
        colour = ring.colour or theme.palette().path
        self._outline(box.adjusted(-1, -1, 1, 1), marks.pen(colour, width, dashed=ring.dashed))
        if ring.tag:
            pill = marks.Pill(ring.tag)
            inset = 8 if self._camera.card_zoom else 0.225 * box.width()
            pill.box.moveBottomRight(box.topLeft() + QPointF(inset, inset))
            pill.draw(self._painter, colour, self._camera.viewport)

    def _outline(self, box: QRectF, pen: QPen) -> None:
        self._painter.setPen(pen)
        self._painter.setBrush(Qt.BrushStyle.NoBrush)
        if self._camera.card_zoom:
            self._painter.drawRoundedRect(box, CORNER + _RING_GAP, CORNER + _RING_GAP)
        else:
            self._painter.drawEllipse(box)

    def _box(self, vertex: int) -> QRectF:
        """Return the box just round a vertex's card or dot."""
        centre, radius = self._disc(vertex)
        halves = half_cards(self._scene, self._camera, np.array([vertex]))
        half = QPointF(radius, radius) if halves is None else QPointF(*(halves[0] + _RING_GAP))
        return QRectF(centre - half, centre + half)

    def _paint_card(self, vertex: int, picture: Picture) -> None:
        """Show the card of a dot where it hides no other."""
        assert self._scene.cards is not None
        disc, face = self._disc(vertex), self._scene.cards.faces[vertex]
        if self._camera.viewport.intersects(self._box(vertex)):
            box = clear_box(QSizeF(face.width, face.height) * theme.scale(), disc, picture, np.zeros((0, 2)))
            paint_leader(self._painter, box, theme.palette().accent, disc, picture)
            draw_card(self._painter, self._scene, vertex, box.center(), box.width() / face.width)

    def _paint_name(self, vertex: int) -> None:
        """Name a vertex that has no room for its name in the picture."""
        centre, radius = self._disc(vertex)
        if self._camera.viewport.contains(centre) and self._scene.names[vertex].strip():
            pill = marks.Pill(self._scene.names[vertex], longest=self._camera.viewport.width() - 24)
            pill.box.moveCenter(centre + QPointF(0, radius + 4 + pill.box.height() / 2))
            pill.draw(self._painter, theme.palette().accent, self._camera.viewport)

    def _disc(self, vertex: int) -> tuple[QPointF, float]:
        return disc_of(self._scene, self._camera, vertex)

    def _paint_path(self, overlay: Overlay, colour: str) -> Floats:
        painter, last = self._painter, len(overlay.path) - 1
        pulse = last if overlay.pulse is None else min(max(overlay.pulse, 0), last)
        # Of a path too long to follow by eye, only the stretch round the pulse is lit.
        first = max(min(int(pulse) - _MOST_PATH_VERTICES // 2, last + 1 - _MOST_PATH_VERTICES), 0)
        vertices = np.asarray(overlay.path[first : first + _MOST_PATH_VERTICES])
        pulse -= first
        points = self._camera.project(self._scene.layout.positions[vertices])
        radii = radii_of(self._scene, self._camera, vertices) + 1.5
        bold, faint = (marks.pen(marks.faded(colour, opacity), 3 * theme.scale()) for opacity in (1, 0.35))
        ring, centres = marks.pen(colour, 2), [QPointF(x, y) for x, y in points.tolist()]
        for i, centre in enumerate(centres):
            if self._camera.card_zoom:
                self._outline(self._box(vertices[i]), ring if i <= pulse else faint)
            else:
                marks.draw_ring(painter, centre, radii[i], ring if i <= pulse else faint)
            if i + 1 == len(centres):
                break
            legs = self._legs(centre, centres[i + 1], max(radii[i : i + 2]) + 1)
            ends = radii[i : i + 2] + 1
            if self._camera.card_zoom:
                way = (points[i + 1] - points[i]) / max(legs[0].length(), 1e-9)
                ends = reach_of(self._scene, self._camera, vertices[i : i + 2], way) + _RING_GAP
            start, stop = ends[0], legs[0].length() + legs[1].length() - ends[1]
            if start < stop:
                painter.setPen(bold if i + 1 <= pulse else faint)
                painter.drawPolyline(_stretch(legs, start, stop))
                if i < pulse < i + 1:
                    painter.setPen(bold)
                    self._paint_pulse(_stretch(legs, start, start + (pulse - i) * (stop - start)), colour)
        return points

    def _legs(self, start: QPointF, end: QPointF, least_drop: float) -> tuple[QLineF, QLineF]:
        """Return an edge's lines before and after its elbow. The second is empty if there is none."""
        parent, child = sorted((start, end), key=QPointF.x)
        is_bent = self._scene.layout.has_elbows and abs(parent.y() - child.y()) > least_drop
        elbow = QPointF(parent.x(), child.y()) if is_bent else end
        return QLineF(start, elbow), QLineF(elbow, end)

    def _paint_pulse(self, trail: list[QPointF], colour: str) -> None:
        self._painter.drawPolyline(trail)
        self._painter.setPen(Qt.PenStyle.NoPen)
        for opacity, radius in ((0.25, 10 * theme.scale()), (1.0, 5 * theme.scale())):
            self._painter.setBrush(marks.faded(colour, opacity))
            self._painter.drawEllipse(trail[-1], radius, radius)


def disc_of(scene: Scene, camera: Camera, vertex: int) -> tuple[QPointF, float]:
    """Return the centre and radius of a ring round a vertex's dot."""
    radius = radii_of(scene, camera, np.array([vertex]))[0]
    return QPointF(*camera.project(scene.layout.positions[vertex])), max(radius, 3) + _RING_GAP


def _stretch(legs: tuple[QLineF, QLineF], start: float, stop: float) -> list[QPointF]:
    """Return the polyline between two distances along an edge."""
    (first, second), elbow = legs, legs[0].length()
    return [
        first.pointAt(at / elbow) if at <= elbow else second.pointAt((at - elbow) / second.length())
        for at in ((start, elbow, stop) if start < elbow < stop else (start, stop))
    ]
