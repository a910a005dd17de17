"""A set of edges in view: the lines that draw it, its arrows, and which edge is under a point."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from treemrf.core.arrays import Floats, Reals
from treemrf_gui.canvas.painting import marks
from treemrf_gui.canvas.painting.projection import PICKING_REACH, Projection, half_cards, reach_of
from treemrf_gui.canvas.scene import Colours, Edges, Indices
from treemrf_gui.look import theme

_MOST_LINES = 1200
_MOST_ROUNDED_LINES = 12
_MOST_ROUNDED_ROUTES = 150
_MOST_WHOLE_BOWS = 300
_SMALLEST_ARROW = 3.0
_SPINE_WIDTH = 3
_BOW_STEPS = np.linspace(0, 1, 13)[:, None, None]


class Strokes:
    """``lines``, a chain of short ones for a curved edge. Many plain ones ``are_inked`` into the raster."""

    def __init__(self, edges: Edges, view: Projection) -> None:
        self.edges, self._view = edges, view
        self.lines, self._numbers = view.lines(edges.pairs)
        self._bows: tuple[Indices, Floats] | None = None  # The curved edges, and the points of each.
        if edges.bowed is not None and (is_bowed := edges.bowed[self._numbers]).any():
            bowed, t = np.unique(self._numbers[is_bowed]), _BOW_STEPS
            start, control, end = self._curves(bowed)
            points = (1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end
            self._bows = bowed, points.swapaxes(0, 1)
            chains = np.concatenate([points[:-1], points[1:]], axis=2).reshape(-1, 4)
            self.lines = np.vstack([self.lines[~is_bowed], chains])
            self._numbers = np.concatenate([self._numbers[~is_bowed], np.tile(bowed, len(t) - 1)])
        self._arrivals: tuple[Floats, Floats] | None = None  # Each edge's last bend and its end, in layers.
        layout, outline = view.scene.layout, view.scene.outline
        if layout.flow_axis is not None and outline is not None and edges.pairs is outline.pairs:
            self._follow(layout.routes or {}, layout.flow_axis)
        self._is_plain = edges.colours is None and edges.widths is None and not edges.dashed
        self.are_inked = self._is_plain and len(self.lines) > _MOST_LINES * (8 if self._arrivals else 1)

    @property
    def ends(self) -> Indices:
        """The two vertices of each line's edge."""
        return self.edges.pairs.take(self._numbers, axis=0)

    def edge_at(self, point: Floats) -> int:
        """Return the nearest edge within reach of the point, or -1."""
        run, to_point = self.lines[:, 2:] - self.lines[:, :2], point - self.lines[:, :2]
        share = (to_point * run).sum(axis=1) / np.maximum((run * run).sum(axis=1), 1e-12)
        distance = np.hypot(*(to_point - run * np.clip(share, 0, 1)[:, None]).T)
        return int(self._numbers[distance.argmin()]) if (distance <= PICKING_REACH).any() else -1

    def paint(self, painter: QPainter) -> None:
        edges, numbers, colours, widths = self.edges, self._numbers, self.edges.colours, self.edges.widths
        if not isinstance(colours, np.ndarray):
            is_tangle = self._arrivals and len(self._view.vertices) > _MOST_ROUNDED_ROUTES
            plain = marks.faded(theme.palette().edge, 0.4 if is_tangle else 1)
            colours = np.full(len(edges.pairs), QColor(colours or plain).rgba(), np.uint32)
        if widths is None:
            widths = 1.5 * theme.scale() if len(numbers) < 200 or self._view.halves is not None else 1.0
        widths = np.broadcast_to(widths, len(edges.pairs))
        if (spine := self._view.scene.layout.spine) is not None and self._is_plain and not edges.arrows:
            widths = widths.copy()
            bold = numbers[spine[self.ends].all(axis=1)]
            widths[bold] *= _SPINE_WIDTH
            colours[bold] = QColor(theme.palette().muted).rgba()
        styles = colours[numbers].astype(np.int64) << 16 | np.rint(4 * widths[numbers]).astype(np.int64)
        is_whole = np.zeros(len(edges.pairs), np.bool_)
        if self._bows and not self._arrivals:
            is_whole[self._paint_pale_bows(painter, *self._bows, colours, widths)] = True
        lines, styles = self.lines[~is_whole[numbers]], styles[~is_whole[numbers]]
        for style in np.unique(styles).tolist():
            pen = marks.pen(QColor.fromRgba(style >> 16), (style & 0xFFFF) / 4, dashed=edges.dashed)
            if len(edges.pairs) > _MOST_ROUNDED_LINES:
                # Qt has a much faster path for these.
                pen.setCapStyle(Qt.PenCapStyle.FlatCap if self._arrivals else Qt.PenCapStyle.SquareCap)
            painter.setPen(pen)
            painter.drawLines([QLineF(*line) for line in lines[styles == style].tolist()])
        if edges.arrows and len(shown := np.unique(numbers)) <= _MOST_LINES:
            self._paint_arrows(painter, shown, colours, widths)

    def _paint_pale_bows(
        self, painter: QPainter, bowed: Indices, points: Floats, colours: Colours, widths: Reals
    ) -> Indices:
        """Paint translucent curves in one stroke each, since pieces would be darker where they meet."""
        pale = np.flatnonzero(colours[bowed] >> 24 < 255)
        if len(pale) > _MOST_WHOLE_BOWS:  # Whole strokes are slow, and only the boldest would show beads.
            boldness = (colours[bowed[pale]] >> 24) * widths[bowed[pale]]
            pale = pale[np.argsort(-boldness, kind="stable")[:_MOST_WHOLE_BOWS]]
        for edge, curve in zip(bowed[pale].tolist(), points[pale].tolist(), strict=True):
            colour = QColor.fromRgba(int(colours[edge]))
            painter.setPen(marks.pen(colour, float(widths[edge]), dashed=self.edges.dashed))
            painter.drawPolyline([QPointF(x, y) for x, y in curve])
        return bowed[pale]

    def _follow(self, routes: Mapping[int, Floats], axis: int) -> None:
        """Lead edges along their routes and, between cards, from the side that faces the next layer."""
        view, pairs = self._view, self.edges.pairs
        halves = half_cards(view.scene, view.camera, pairs)
        ends = view.camera.project(view.scene.layout.positions[pairs]) - view.corner
        ways = {edge: view.camera.project(route) - view.corner for edge, route in routes.items()}
        towards = ends[:, ::-1].copy()
        for edge, way in ways.items():
            towards[edge] = way[[0, -1]]
        if halves is not None:
            run = towards - ends
            ports = 0.7 * halves * np.tanh(run / (4 * halves))
            ports[..., axis] = halves[..., axis] * np.sign(run[..., axis])
            ends += ports
            towards = np.where(
                np.isin(np.arange(len(pairs)), list(ways))[:, None, None], towards, ends[:, ::-1]
            )
        self._arrivals = towards[:, 1], ends[:, 1]
        is_seen = (ends.max(axis=1) >= 0).all(axis=1) & (ends.min(axis=1) <= view.size).all(axis=1)
        is_seen[list(ways)] = False
        lines, numbers = [ends[is_seen].reshape(-1, 4)], [np.flatnonzero(is_seen)]
        for edge, way in ways.items():
            points = np.vstack([ends[edge, 0], way, ends[edge, 1]])
            if (points.max(axis=0) < 0).any() or (points.min(axis=0) > view.size).any():
                continue
            for _ in range(3 if len(view.vertices) < _MOST_ROUNDED_ROUTES else 0):  # Chaikin's corner cutting
                cuts = points[:-1, None] + np.diff(points, axis=0)[:, None] * [[0.25], [0.75]]
                points = np.vstack([points[0], cuts.reshape(-1, 2)[1:-1], points[-1]])
            lines.append(np.hstack([points[:-1], points[1:]]))
            numbers.append(np.full(len(points) - 1, edge))
        self.lines, self._numbers = np.vstack(lines), np.concatenate(numbers)

    def _curves(self, numbers: Indices) -> tuple[Floats, Floats, Floats]:
        """Return the start, control point and end of each edge's bow, the same in either direction."""
        camera, layout, pairs = self._view.camera, self._view.scene.layout, self.edges.pairs[numbers]
        start, end = (camera.project(layout.positions[ends]) - self._view.corner for ends in pairs.T)
        side = (end - start)[:, ::-1] * [1, -1] * np.sign(pairs[:, :1] - pairs[:, 1:])
        reach = layout.usual_room * camera.room_scale
        return start, (start + end) / 2 + side * reach / np.maximum(np.hypot(*side.T), 1e-9)[:, None], end

    def _paint_arrows(self, painter: QPainter, shown: Indices, colours: Colours, widths: Reals) -> None:
        view, (tails, controls, heads) = self._view, self._curves(shown)
        if self.edges.bowed is not None:
            tails = np.where(self.edges.bowed[shown, None], controls, tails)
        if view.scene.layout.has_elbows:
            tails = np.where((heads[:, :1] > tails[:, :1]) == [True, False], tails, heads)
        if self._arrivals:
            tails, heads = (each[shown] for each in self._arrivals)
        lengths = np.maximum(np.hypot(*(heads - tails).T), 1e-9)
        directions = (heads - tails) / lengths[:, None]
        tips, is_at_port = heads, self._arrivals and view.halves is not None
        if not is_at_port:
            tips = (
                heads
                - directions
                * reach_of(view.scene, view.camera, self.edges.pairs[shown, 1], directions)[:, None]
            )
        sizes = np.minimum(7 + 1.6 * widths[shown], lengths / (1.5 if is_at_port else 3))
        if self._arrivals:  # Arrows larger than their dots would hide them.
            sizes = np.minimum(sizes, view.camera.room_scale / 3)
        backs = directions * sizes[:, None]
        sides, is_drawn = backs[:, ::-1] * [-0.45, 0.45], sizes >= _SMALLEST_ARROW
        corners = np.stack([tips, tips - backs + sides, tips - backs - sides], axis=1)
        painter.setPen(Qt.PenStyle.NoPen)
        for colour, arrow in zip(colours[shown][is_drawn].tolist(), corners[is_drawn].tolist(), strict=True):
            painter.setBrush(QColor.fromRgba(colour))
            painter.drawConvexPolygon([QPointF(x, y) for x, y in arrow])
