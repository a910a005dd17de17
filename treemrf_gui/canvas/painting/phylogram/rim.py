"""What lies beyond a phylogram's tips: a mark for each label, and the names in line with each other."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from treemrf.core.arrays import Bools, Floats, Ints
from treemrf_gui.canvas.framing import MARK_GAP, MARK_WIDTH, NAME_GAP
from treemrf_gui.canvas.painting import marks
from treemrf_gui.canvas.painting.projection import Projection
from treemrf_gui.canvas.scene import Indices
from treemrf_gui.look import theme

UNMARKED = -1
_LONGEST_RUN = 1 / 360  # of all rows, so that a straight line can stand for it on a circle
_SEAM = 0.3


def label_colour(label: int, states: Sequence[str] = ()) -> QColor:
    """Return the colour of a label's mark. A negative one is ambiguous."""
    return theme.state_colour(label, states) if label >= 0 else QColor(theme.palette().vertex)


def name_font(pixels: int) -> QFont:
    """Without hinting, a name's width is in proportion to its type, on any device."""
    font = theme.font()
    font.setPixelSize(pixels)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


class Rim:
    """The rim as one camera sees it. ``named`` are the ends that get a name."""

    def __init__(self, view: Projection) -> None:
        tree, framing = view.scene.layout.phylogram, view.camera.framing
        assert tree is not None and framing is not None
        self._view, self._tree, self._framing = view, tree, framing
        ends = tree.ends[tree.ends < len(view.scene.names)] if framing.type_size else tree.ends[:0]
        self.named: Ints = ends[self._in_view(tree.row[ends], framing.name_width + NAME_GAP)]

    def paint_marks(self, painter: QPainter, labels: Indices, finest: float) -> None:
        """Close marks join into a strip, which shows one label in each stretch of ``finest`` pixels."""
        tree, row = self._tree, self._view.camera.room_scale
        places = np.flatnonzero(labels[tree.tips] != UNMARKED)
        places = places[self._in_view(tree.bounds[places], NAME_GAP + row)]
        places = places[np.diff((tree.bounds[places] * (row / finest)).astype(int), prepend=-1) > 0]
        if not len(places):
            return
        first, last, kinds = tree.bounds[places], tree.bounds[places + 1], labels[tree.tips[places]]
        last = np.maximum(last, first + finest / row)
        height = (last - first) * row
        inset = np.where(height >= 5, np.maximum(height - MARK_WIDTH, 1) / 2, 0) / row
        first, last = first + inset, last - inset
        stretch = (first / (tree.rows * _LONGEST_RUN)).astype(int)
        is_same = (kinds[1:] == kinds[:-1]) & (first[1:] <= last[:-1] + (finest / row) * (height[1:] < 5))
        last[:-1][is_same] = first[1:][is_same] + _SEAM / row  # Or a pale line would show between them.
        goes_on = is_same & (stretch[1:] == stretch[:-1])
        starts, stops = np.append(True, ~goes_on), np.append(~goes_on, True)
        away = MARK_GAP + MARK_WIDTH / 2
        lines = np.hstack([self._points(first[starts], away), self._points(last[stops], away)])
        for kind in np.unique(kinds).tolist():
            painter.setPen(
                QPen(label_colour(kind, self._view.scene.states_of(0)), MARK_WIDTH, c=Qt.PenCapStyle.FlatCap)
            )
            painter.drawLines([QLineF(*line) for line in lines[kinds[starts] == kind].tolist()])

    def paint_names(self, painter: QPainter) -> None:
        """A faint line leads from each tip to its name."""
        if not len(self.named):
            return
        tree, view, rows = self._tree, self._view, self._tree.row[self.named]
        depths = [tree.wedges[v][2] if v in tree.wedges else tree.depth[v] for v in self.named.tolist()]
        tips = view.pixels(tree.place(depths, rows)) + 3 * tree.outwards(rows)
        leaders = np.hstack([tips, self._points(rows, 3)])
        leaders = leaders[np.hypot(*(leaders[:, 2:] - tips).T) > 3]
        painter.setPen(QPen(QColor(theme.palette().border), 0.6))
        painter.drawLines([QLineF(*line) for line in leaders.tolist()])
        font = name_font(self._framing.type_size)
        painter.setPen(QColor(theme.palette().text))
        places = self.named.tolist(), self._points(rows, NAME_GAP).tolist(), tree.outwards(rows).tolist()
        for vertex, point, (x, y) in zip(*places, strict=True):
            name = end_name(view.scene.names[vertex], int(tree.sizes[vertex]) * (vertex in tree.wedges))
            font.setItalic(view.scene.as_species and vertex not in tree.wedges)
            metrics = QFontMetricsF(font)
            name = name.replace("_", " ") if font.italic() else name
            name = marks.elided(name, metrics, self._framing.name_width + 1)
            painter.save()
            painter.setFont(font)
            painter.translate(*point)
            painter.rotate(math.degrees(math.atan2(y, x)) + 180 * (x < 0))  # Never upside down.
            start = -metrics.horizontalAdvance(name) if x < 0 else 0
            painter.drawText(QPointF(start, metrics.capHeight() / 2), name)
            painter.restore()

    def _points(self, rows: Floats, away: float) -> Floats:
        return self._view.pixels(self._tree.place(1, rows)) + away * self._tree.outwards(rows)

    def _in_view(self, rows: Floats, reach: float) -> Bools:
        x, y = self._points(rows, 0).T
        width, height = self._view.size + reach
        return np.asarray((x > -reach) & (y > -reach) & (x < width) & (y < height))


def end_name(name: str, collapsed_tips: int) -> str:
    return f"{collapsed_tips:,} tips · {name}" if collapsed_tips else name
