"""Names and badges, each put where it overlaps nothing, or left out."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from treemrf.core.arrays import Floats
from treemrf_gui.canvas.painting import marks, raster
from treemrf_gui.canvas.painting.crowds import marked_slots
from treemrf_gui.canvas.painting.projection import Projection
from treemrf_gui.canvas.scene import Badges, Colours, Indices, Scene
from treemrf_gui.look import theme

Sides = Sequence[tuple[int, int]]

CLUTTER_CELL = 8
_MOST_OBSTACLES = 1500
_MOST_NAMES = 400
_SERIAL_NAME = re.compile(r"node_?\d+")  # What an ancestor without a name is called.
_MOST_SERIAL_NAMES = 10
_MOST_BADGES = 150
_MOST_CROWD_BADGES = 12
_SMALLEST_TYPE = 9
_CELL = 2
_LONGEST_NAME = 220
_WRAPS = (160, 115, 80)
_MOST_LINES = 4
_SIDES = ((0, 1), (1, 0), (-1, 0), (0, -1), (1, -1), (-1, -1), (1, 1), (-1, 1))
_TIP_SIDES = ((1, 0),)
_BRANCH_SIDES = ((-1, -1), (-1, 1))
_CLEARANCE = 8
_NAME_GAP, _LEADING = 9, 3  # Any closer, and two names read as one.
# The points of a name that the eye ties to a vertex: its two ends, and the middle half of its top and bottom.
_ANCHORS = np.array([(-0.5, 0), (0.5, 0), *((x, y) for x in (-0.25, 0, 0.25) for y in (-0.5, 0.5))])
_LEAD = 4  # Pixels by which a name must be nearer to its own vertex than to any other.
_INK_STEP = 400
_MOST_INK = 16  # In those steps: a name of several lines may cross about one edge.
_BADGE_SIDES = ((1, -1), (-1, -1), (1, 1), (-1, 1))


class Lettering:
    """The text round the vertices in view: ``badges``, ``names``, and who is ``named`` in full."""

    def __init__(self, scene: Scene, projection: Projection) -> None:
        self._projection = projection
        self._taken = np.zeros(projection.grid_shape(1 / _CELL), np.bool_)
        self._ink = np.zeros(self._taken.shape, np.uint8)
        self._bounds = QRectF(0, 0, *projection.size)
        self._metrics = QFontMetricsF(theme.font(theme.Text.SMALL))
        self.badges: dict[int, marks.Pill] = {}
        self.names: list[tuple[QRectF, str]] = []
        self._inside: list[tuple[QRectF, str, int]] = []
        self._inside_font = theme.font(theme.Text.SMALL)
        self.named: set[int] = set()
        self.marked: Indices = np.zeros(0, np.int32)
        if projection.halves is not None:
            self._letter_cards(scene, projection.halves)
            return
        if scene.badges:
            self.marked = marked_slots(projection, scene.badges)
            self._place_badges(scene.badges, self.marked)
        if len(projection.vertices) <= _MOST_OBSTACLES and len(scene.names):
            ends: Indices = np.zeros(0, np.int32)
            if scene.outline is not None:
                lines, edges = projection.lines(scene.outline.pairs)
                self._ink = raster.ink_of(lines[: 4 * _MOST_OBSTACLES], 1 / _CELL, self._taken.shape)
                ends = scene.outline.pairs[edges[: 4 * _MOST_OBSTACLES]].ravel()
            self._place_names(scene, ends)

    @property
    def clutter(self) -> NDArray[np.bool_]:
        """Whether each square of `CLUTTER_CELL` pixels has text in it."""
        step = CLUTTER_CELL // _CELL
        cells = np.zeros(self._projection.grid_shape(1 / CLUTTER_CELL), np.bool_)
        cells[np.nonzero(self._taken[step // 2 :: step, step // 2 :: step])] = True
        return cells

    def paint(self, painter: QPainter, fills: Colours) -> None:
        colours = theme.palette()
        painter.setFont(self._inside_font)
        for box, name, vertex in self._inside:
            painter.setPen(marks.ink_on(QColor(int(fills[vertex]))))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, name)
        painter.setFont(theme.font(theme.Text.SMALL))
        painter.setPen(QColor(colours.text))
        backing = marks.faded(colours.surface, 0.85)
        for box, name in self.names:
            painter.fillRect(box.adjusted(0, 1, 0, -1), backing)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, name)
        for pill in self.badges.values():
            pill.draw(painter, colours.text)

    def _letter_cards(self, scene: Scene, halves: Floats) -> None:
        """A card has its own name, and needs a badge only for what its bars do not show."""
        view = self._projection
        self.named.update(view.vertices.tolist())
        badged = set(scene.badges.vertices.tolist() if scene.badges else ())
        for vertex, point, half in zip(view.vertices.tolist(), view.points, halves, strict=True):
            box = QRectF(*(point - half), *(2 * half))
            self._taken[self._cells(box)] = True
            if scene.badges and scene.cards and vertex in badged and scene.cards.labels[vertex] < 0:
                pill = self.badges[vertex] = marks.Pill(scene.badges.text(vertex))
                pill.box.moveBottomRight(box.topRight() + QPointF(4, 5))

    def _place_badges(self, badges: Badges, slots: Indices) -> None:
        """Badge each vertex or, in a crowd, one of each of the first few texts."""
        is_crowd, written = len(slots) > _MOST_BADGES, set[str]()
        is_sparse = len(self._projection.vertices) <= _MOST_NAMES and len(slots) <= _MOST_CROWD_BADGES
        for slot in slots:
            vertex = int(self._projection.vertices[slot])
            text = badges.text(vertex)
            if is_crowd and len(written) == _MOST_CROWD_BADGES:
                return
            if is_crowd and text in written:
                continue
            pill = marks.Pill(text)
            gap = max(0.7 * self._projection.radii[slot], 5)
            boxes = self._free_boxes(slot, pill.box.width(), pill.box.height(), gap, _BADGE_SIDES)
            box = min(boxes, key=self._hides_a_name, default=None) if is_sparse else next(boxes, None)
            if box is not None:
                pill.box = box
                self._taken[self._cells(box)] = True
                self.badges[vertex] = pill
                written.add(text)

    def _hides_a_name(self, box: QRectF) -> bool:
        """Return whether a box lies over the middle of a vertex, where its name may be."""
        view, middle = self._projection, box.center()
        reach = 0.4 * view.radii[:, None] + [box.width() / 2, box.height() / 2]
        return bool((np.abs(view.points - [middle.x(), middle.y()]) < reach).all(axis=1).any())

    def _place_names(self, scene: Scene, ends: Indices) -> None:
        """Name the tips first, or else the hubs, which are the commonest among the ``ends`` of the edges."""
        view, tips = self._projection, scene.layout.tips
        room = scene.layout.room[view.vertices] * view.camera.room_scale
        slots = np.flatnonzero((room >= self._metrics.height() - 2) & (view.vertices < len(scene.names)))
        if not 0 < len(slots) <= _MOST_NAMES:
            return
        slots = slots[~self._place_names_inside(scene, slots)]
        is_serial = [bool(_SERIAL_NAME.fullmatch(scene.names[v])) for v in view.vertices[slots].tolist()]
        if sum(is_serial) > _MOST_SERIAL_NAMES:  # They say little, and hovering or zooming still shows them.
            slots = slots[~np.array(is_serial)]
        if not len(slots):
            return
        for (x, y), radius in zip(view.points.tolist(), (0.9 * view.radii).tolist(), strict=True):
            self._taken[self._cells(QRectF(x - radius, y - radius, 2 * radius, 2 * radius))] = True
        # A vertex that has no name, such as an edge's triangle, cannot be given a wrong one.
        self._places = np.where(view.vertices < len(scene.names), view.points @ [1, 1j], np.inf)
        if tips is None:
            degrees = np.count_nonzero(view.vertices[slots, None] == ends, axis=1)
            order = np.lexsort((-room[slots], -np.maximum(degrees, 2)))
        else:
            order = np.argsort(~tips[view.vertices[slots]], kind="stable")
        for slot in slots[order].tolist():
            vertex = int(view.vertices[slot])
            name = scene.names[vertex]
            if tips is None:
                self._place_name(slot, name, _SIDES, [each * theme.scale() for each in _WRAPS])
            elif tips[vertex]:
                to_edge = self._bounds.right() - view.points[slot, 0] - view.radii[slot] - _CLEARANCE
                self._place_name(slot, name, _TIP_SIDES, (min(to_edge, 2 * _LONGEST_NAME),))
            elif view.camera.room_scale >= self._metrics.height():
                self._place_name(slot, name, _BRANCH_SIDES, (_LONGEST_NAME,))

    def _place_names_inside(self, scene: Scene, slots: Indices) -> NDArray[np.bool_]:
        """Write names on their vertices, where nobody can mistake them, if most fit. Return which."""
        view = self._projection
        spans = view.radii[slots] * (2.0 if scene.marginals is None else 2 * marks.PIE_HOLE)
        if spans.min() < self._metrics.height():
            return np.zeros(len(slots), np.bool_)
        vertices = view.vertices[slots].tolist()
        names = [" ".join(scene.names[vertex].split()) for vertex in vertices]
        widths = np.array([self._metrics.horizontalAdvance(name) for name in names])
        sizes = self._inside_font.pixelSize() * np.minimum((spans - 1) / np.maximum(widths, 1), 1.1)
        fits = sizes >= _SMALLEST_TYPE * theme.scale()
        # Among small vertices, a few names outside would seem to belong to their neighbours.
        if fits.mean() < (0.5 if spans.min() >= 2 * self._metrics.height() else 1):
            return np.zeros(len(slots), np.bool_)
        self._inside_font.setPixelSize(int(sizes[fits].min()))
        for index in np.flatnonzero(fits).tolist():
            x, y = view.points[slots[index]].tolist()
            self._inside.append((QRectF(x - 20, y - 20, 40, 40), names[index], vertices[index]))
            self.named.add(vertices[index])
        return np.asarray(fits)

    def _place_name(self, slot: int, whole: str, sides: Sides, lengths: Sequence[float]) -> None:
        """Put a name in the form, and on the side, in which it crosses the fewest edges."""
        radius, is_free = self._projection.radii[slot], sides is _SIDES
        gap = radius + (min(2 + radius / 2, 6) if is_free else 6)
        best, least = None, np.inf if is_free else 1
        for name in _forms(whole, lengths, _MOST_LINES if is_free else 1):
            size = self._metrics.size(0, name)
            for box in self._free_boxes(slot, size.width() + 2, size.height() - 2, gap, sides):
                ink = int(self._ink[self._cells(box)].sum()) // _INK_STEP
                is_better = ink < (min(least, _MOST_INK) if "\n" in name else least)
                if is_better and not (is_free and self._misleads(slot, box)):
                    best, least = (box, name), ink
                if not least:
                    break
            if not least:
                break
        if best is not None:
            # Tips have a row each, and so have the vertices of an upright layer.
            leading = _LEADING if is_free and self._projection.scene.layout.flow_axis != 0 else 0
            self._taken[self._cells(best[0].adjusted(-_NAME_GAP, -leading, _NAME_GAP, leading))] = True
            self.names.append(best)
            if _says_all(best[1], whole):
                self.named.add(int(self._projection.vertices[slot]))

    def _misleads(self, slot: int, box: QRectF) -> bool:
        """Return whether a name here would be about as near to another vertex as to its own."""
        anchors = _ANCHORS @ [box.width(), 1j * box.height()] + complex(box.center().x(), box.center().y())
        gaps = np.abs(anchors[:, None] - self._places).min(axis=0) - self._projection.radii
        return int(np.count_nonzero(gaps < gaps[slot] + _LEAD)) > 1

    def _free_boxes(
        self, slot: int, width: float, height: float, gap: float, sides: Sides
    ) -> Iterator[QRectF]:
        x, y = self._projection.points[slot].tolist()
        for right, down in sides:
            # A box at a corner leans over its vertex.
            across = right * (width / 2 + gap * (1 if not down else 0.3 if sides is _SIDES else 0.8))
            box = QRectF(0, 0, width, height)
            box.moveCenter(QPointF(x + across, y + down * ((0.85 if right else 1) * gap + height / 2)))
            if not right:  # Above or below a vertex at the pane's edge, it slides into view.
                box.moveLeft(max(min(box.left(), self._bounds.right() - width - 1), 1))
            clear = box.adjusted(min(right, 0) * _CLEARANCE, 0, max(right, 0) * _CLEARANCE, 0)
            if self._bounds.contains(box) and not self._taken[self._cells(clear)].any():
                yield box

    @staticmethod
    def _cells(box: QRectF) -> tuple[slice, slice]:
        """Return the cells whose centres the box covers."""
        edges = box.left(), box.top(), box.right(), box.bottom()
        left, top, right, bottom = (max(round(edge / _CELL), 0) for edge in edges)
        return slice(top, bottom), slice(left, right)


def _forms(whole: str, lengths: Sequence[float], most_lines: int) -> Iterator[str]:
    """Yield the ways to write a name, the widest first. One that no lines can hold is cut to one line."""
    font, seen = theme.font(theme.Text.SMALL), set[str]()
    for length in lengths:
        name = "\n".join(marks.wrapped(whole, font, length, most_lines))
        # Words in pieces are hard to read, and several lines that still do not say it all are clutter.
        if "\n" in name and not _says_all(name, whole):
            if seen:
                return
            name = marks.wrapped(whole, font, length, 1)[0]
        if name.strip("…") and name not in seen:
            seen.add(name)
            yield name


def _says_all(name: str, whole: str) -> bool:
    return name.split() == whole.split()
