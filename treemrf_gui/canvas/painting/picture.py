"""The still picture of a tree: shapes where there are few, a raster where there are many."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter

from treemrf.core.arrays import Bools, Ints
from treemrf_gui.canvas.camera import Camera
from treemrf_gui.canvas.painting import marks, raster
from treemrf_gui.canvas.painting.cards import CORNER, draw_card
from treemrf_gui.canvas.painting.crowds import MOST_MARKS
from treemrf_gui.canvas.painting.lettering import CLUTTER_CELL, Lettering
from treemrf_gui.canvas.painting.projection import Projection
from treemrf_gui.canvas.painting.strokes import Strokes
from treemrf_gui.canvas.scene import Colours, Indices, Scene, Shape
from treemrf_gui.look import theme

SMOOTH = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
_MOST_SHAPES = 700
_CROWD = 2500
_MOST_SHADED_STROKES = 150
_MOST_SHADED_EDGES = 30_000
_SHADE_CELL = 2
_TINT, _OUTLINE = 56, 200
_PIE_RADIUS = 7.5
_CARD_HALO = 10
_SHAPE_REACH = 1.2  # A diamond's corners lie beyond its radius.


class Picture:
    """One camera's picture of a scene."""

    def __init__(self, scene: Scene, camera: Camera, pixel_ratio: float) -> None:
        self.scene, self.pixel_ratio = scene, pixel_ratio
        self.projection = Projection(scene, camera)
        self._lettering: Lettering | None = None
        radii = self.projection.radii
        shaped = np.arange(len(radii)) if len(radii) <= _MOST_SHAPES else np.flatnonzero(radii >= 4.5)
        self._shaped = shaped if len(shaped) <= _MOST_SHAPES else shaped[:0]
        self._is_crowded = len(radii) > _CROWD
        self.strokes = [Strokes(edges, self.projection) for edges in scene.edges]

    def take(self, scene: Scene) -> None:
        """Take a scene with other colours, badges or edges, and keep all that those leave alone."""
        before, self.scene = self.scene, scene
        if scene.edges is not before.edges:
            self.strokes = [Strokes(edges, self.projection) for edges in scene.edges]
            vars(self).pop("_maps", None)
        if scene.badges is not before.badges or (scene.marginals is None) != (before.marginals is None):
            self._lettering = None

    def prepared(self) -> "Picture":
        """Return the picture with its slow parts done, which any thread may do."""
        _ = self._maps, self._shade_cells, self.projection.slots
        return self

    def layers(self, shade: Indices | None) -> list[tuple[str, Callable[[QPainter], None]]]:
        """Return the name and painter of each layer, lowest first. In a crowd the shade lies on top."""
        layers: list[tuple[str, Callable[[QPainter], None]]] = [("tree", self.paint)]
        if shade is not None:
            layers.insert(1 if self._is_crowded else 0, ("shade", partial(self._paint_shade, shade)))
        return layers

    def paint(self, painter: QPainter) -> None:
        """Paint with the origin at the viewport's corner."""
        for strokes in sorted(self.strokes, key=lambda each: not each.edges.beneath):
            if not strokes.are_inked:
                strokes.paint(painter)
        if any(each.are_inked for each in self.strokes) or len(self._shaped) < len(self.projection.vertices):
            self._paint_raster(painter)
        view = self.projection
        if view.halves is not None:
            for vertex, point in zip(view.vertices.tolist(), view.points.tolist(), strict=True):
                draw_card(painter, self.scene, vertex, QPointF(*point), view.camera.card_zoom)
        else:
            self._paint_shapes(painter)
            if self.scene.badges:
                self._paint_label_marks(painter, self.lettering().marked)
        self.lettering().paint(painter, self._colours)

    def lettering(self) -> Lettering:
        self._lettering = self._lettering or Lettering(self.scene, self.projection)
        return self._lettering

    @cached_property
    def occupied(self) -> Bools:
        """Whether each square of `CLUTTER_CELL` pixels shows any part of a vertex or a card."""
        view, step = self.projection, CLUTTER_CELL // _SHADE_CELL
        rows, columns = view.grid_shape(1 / _SHADE_CELL)
        dots = np.zeros(rows * columns + 1, np.uint8)
        dots[self._shade_cells] = 1
        large = np.flatnonzero(view.radii > 2 * _SHADE_CELL) if view.halves is None else slice(None)
        fine = _grown(dots[:-1].reshape(rows, columns), 2)
        halves = view.radii[large, None] * _SHAPE_REACH if view.halves is None else view.halves
        boxes = np.hstack([view.points[large] - halves, view.points[large] + halves + _SHADE_CELL])
        for left, top, right, bottom in (boxes / _SHADE_CELL).clip(0).astype(np.intp).tolist():
            fine[top:bottom, left:right] = 1
        for axis, size in enumerate(fine.shape):
            fine = np.maximum.reduceat(fine, np.arange(0, size, step), axis)
        return fine > 0

    def _paint_shade(self, vertices: Indices, painter: QPainter) -> None:
        """Paint a halo that joins these vertices."""
        view, colour = self.projection, QColor(theme.palette().component)
        slots, lines = view.slots[vertices], np.zeros((0, 4))
        slots = slots[slots >= 0]
        if self.strokes and len(self.strokes[0].lines) <= _MOST_SHADED_EDGES:
            member = np.zeros(len(view.slots), np.bool_)
            member[vertices] = True
            lines = self.strokes[0].lines[member[self.strokes[0].ends].all(axis=1)]
        if view.halves is not None:
            painter.setPen(marks.pen(colour, 2 * _CARD_HALO))
            painter.drawLines([QLineF(*line) for line in lines.tolist()])
            for point, half in zip(view.points[slots], view.halves[slots], strict=True):
                painter.drawRoundedRect(QRectF(*(point - half), *(2 * half)), CORNER, CORNER)
            return
        if not self._is_crowded and len(slots) + len(lines) <= _MOST_SHADED_STROKES:
            painter.setPen(marks.pen(colour, 2 * view.radii[slots].max(initial=2) + 20))
            painter.drawLines([QLineF(*line) for line in lines.tolist()])
            painter.drawPoints([QPointF(*point) for point in view.points[slots].tolist()])
            return
        mask = raster.ink_of(lines, 1 / _SHADE_CELL, view.grid_shape(1 / _SHADE_CELL))
        cells = np.zeros(mask.size + 1, np.uint8)
        cells[self._shade_cells[slots]] = 255
        mask |= cells[:-1].reshape(mask.shape)
        mask = _grown(mask, 2 + int(view.radii[slots[:100]].max(initial=0) / _SHADE_CELL))
        if self._is_crowded:
            colour = QColor(theme.palette().path)
            mask = np.where(mask > 0, _TINT, np.where(_grown(mask, 1) > 0, _OUTLINE, 0)).astype(np.uint8)
        pixels = np.asarray(mask.astype(np.uint32) << 24 | colour.rgb() & 0xFFFFFF, np.uint32)
        draw_pixels(painter, pixels, _SHADE_CELL, QImage.Format.Format_ARGB32)

    @cached_property
    def _shade_cells(self) -> Ints:
        """The coarse cell of each vertex in view; one past the last cell for those just outside."""
        rows, columns = self.projection.grid_shape(1 / _SHADE_CELL)
        x, y = (self.projection.points * (1 / _SHADE_CELL)).astype(np.int32).T
        return np.where((x >= 0) & (x < columns) & (y >= 0) & (y < rows), y * columns + x, rows * columns)

    @cached_property
    def _maps(self) -> tuple[Ints, raster.Bytes, raster.Bytes]:
        """Each pixel's vertex, its cover and its edge ink: all that recolouring needs."""
        view, shape = self.projection, self.projection.grid_shape(self.pixel_ratio)
        owner, cover, ink = np.empty(shape, np.int32), np.zeros(shape, np.uint8), np.zeros(shape, np.uint8)
        for each in self.strokes:
            if each.are_inked:
                raster.ink_lines(each.lines, self.pixel_ratio, ink, each.ends[:, 0].astype(np.int32), owner)
        radii = view.radii.copy()
        radii[self._shaped] = 0
        raster.stamp_dots(view.vertices, view.points, radii, self.pixel_ratio, owner, cover)
        return owner, cover, ink

    @cached_property
    def _pixels(self) -> raster.Pixels:
        """Kept from one colouring to the next, since fresh memory costs as much as filling it."""
        return np.empty(self.projection.grid_shape(self.pixel_ratio), np.uint32)

    @property
    def _colours(self) -> Colours:
        given = np.zeros(0, np.uint32) if self.scene.colours is None else self.scene.colours
        missing, plain = len(self.scene.layout.positions) - len(given), QColor(theme.palette().vertex).rgba()
        return np.pad(given, (0, missing), constant_values=plain) if missing > 0 else given

    def _paint_raster(self, painter: QPainter) -> None:
        (owner, cover, ink), pixels = self._maps, self._pixels
        ink_colour = QColor(theme.palette().edge).rgb()
        raster.colour_in(owner.ravel(), cover.ravel(), ink.ravel(), self._colours, ink_colour, pixels.ravel())
        draw_pixels(painter, pixels, 1 / self.pixel_ratio, QImage.Format.Format_ARGB32_Premultiplied)

    def _paint_shapes(self, painter: QPainter) -> None:
        view, scene, slots = self.projection, self.scene, self._shaped
        vertices = view.vertices[slots]
        shapes = np.zeros(len(slots), np.int8) if scene.shapes is None else scene.shapes[vertices]
        marginals = np.zeros((0, 0)) if scene.marginals is None else scene.marginals
        columns = (vertices, view.points[slots], view.radii[slots], shapes, self._colours[vertices])
        for vertex, point, radius, shape, colour in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            if shape == Shape.CIRCLE and radius >= _PIE_RADIUS and vertex < len(marginals):
                shares, states = marginals[vertex].tolist(), scene.states_of(vertex)
                marks.draw_pie(painter, QPointF(*point), radius, shares, QColor(colour), states)
            else:
                marks.draw_vertex(painter, shape, QPointF(*point), radius, QColor(colour))

    def _paint_label_marks(self, painter: QPainter, slots: Indices) -> None:
        """Outline the labelled vertices, large enough to see, and the rarest on top."""
        view, colours = self.projection, self._colours
        least = 4.5 if len(slots) <= MOST_MARKS / 4 else 3.0
        outline = marks.pen(theme.palette().text, least / 2.6)
        for slot in slots[::-1].tolist():
            centre, radius = QPointF(*view.points[slot]), view.radii[slot]
            vertex = view.vertices[slot]
            if radius < least:
                marks.draw_vertex(painter, Shape.CIRCLE, centre, least, QColor(int(colours[vertex])))
            if radius < least or self.scene.shapes is None or self.scene.shapes[vertex] == Shape.CIRCLE:
                marks.draw_ring(painter, centre, max(radius + 0.5, least), outline)


def _grown(mask: raster.Bytes, cells: int) -> raster.Bytes:
    grown = mask.copy()
    for axis in (grown, grown.T):
        for _ in range(cells):
            axis[1:] |= axis[:-1]
            axis[:-1] |= axis[1:]
    return grown


def draw_pixels(painter: QPainter, pixels: raster.Pixels, size: float, encoding: QImage.Format) -> None:
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], encoding)
    if painter.paintEngine().type() != QPaintEngine.Type.Raster:  # A PDF keeps what it is given.
        image = image.copy()
    painter.drawImage(QRectF(0, 0, image.width() * size, image.height() * size), image)
