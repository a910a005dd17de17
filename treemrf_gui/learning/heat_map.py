"""L as a picture: a cell for each pair of columns."""

from html import escape

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsPathItem, QGraphicsRectItem, QToolTip

from treemrf_gui.learning.heat_names import HeatNames
from treemrf_gui.learning.state.rounds import HEAT_STEPS, Pair
from treemrf_gui.learning.state.store import LearningState
from treemrf_gui.look import theme
from treemrf_gui.look.theme import Space
from treemrf_gui.widgets.figure import Axis, Figure
from treemrf_gui.widgets.plot_series import number

_TITLE = "L for every pair"
_BAR = 10
_SCALE_WIDTH = 44
_LEAST_NAME, _COLUMN_NAME_SHARE = 60, 0.3
_EXPORTED_SIDE, _EXPORTED_CELL, _EXPORTED_NAME = (260, 2048), 20, 300
_SMALLEST_DOTTED_CELL = 5
_SHARP_PIXELS = 400


class HeatMap(Figure):
    """A dot marks each edge of the forest, and a frame the picked pair. A click picks another.

    One that ``is_export`` follows nothing, and has no frame.
    """

    def __init__(self, state: LearningState, *, is_export: bool = False) -> None:
        super().__init__()
        self._state, self._is_export = state, is_export
        self._cells, self._bar = (pg.ImageItem(axisOrder="row-major") for _ in range(2))
        self.names, self._scale = HeatNames(self.frame), Axis("right")
        bar_box = pg.ViewBox(enableMenu=False, defaultPadding=0)
        self.box.invertY()
        self.box.addItem(self._cells)
        bar_box.addItem(self._bar)
        bar_box.setFixedWidth(_BAR)
        for item, column in ((bar_box, 2), (self._scale, 3)):
            self.frame.addItem(item, 0, column)
        self._scale.hide()
        self.frame.layout.setColumnSpacing(1, Space.SMALL)
        self._dots, self._picked = QGraphicsPathItem(self.frame), QGraphicsRectItem(self.frame)
        self.setAccessibleName(_TITLE)
        self.setAccessibleDescription("Pairs with a negative L are better predicted together than apart.")
        self.setMinimumSize(200, 150)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        if not is_export:
            for signal in (state.details_shown, theme.changed, self.sigDeviceRangeChanged):
                signal.connect(self._draw)

    def for_export(self) -> "HeatMap":
        """Return a copy that is large enough for every name."""
        if not self._state.loaded:
            return self
        copy = HeatMap(self._state, is_export=True)
        side, names = self._exported_lengths()
        width = side + names + 3 * Space.SMALL + _BAR + _SCALE_WIDTH * theme.scale()
        copy.resize(round(width), round(side + names + self.box.geometry().top() + Space.MEDIUM))
        copy.resizeEvent(None)  # A hidden widget is sent none.
        copy._draw()
        return copy

    def point_of(self, pair: Pair) -> QPointF:
        """Return the middle of a pair's cell."""
        row, column = (each // self._state.shown.details.heat.block + 0.5 for each in pair)
        return QPointF(self.box.mapViewToScene(QPointF(column, row)))

    def pair_at(self, point: QPointF) -> Pair | None:
        if not self._state.loaded or not self.box.geometry().contains(point):
            return None
        heat, place = self._state.shown.details.heat, self.box.mapSceneToView(point)
        row, column = (min(int(each), len(heat.scores) - 1) for each in (place.y(), place.x()))
        return heat.pair_at(row, column) if np.isfinite(heat.scores[row, column]) else None

    def sizeHint(self) -> QSize:
        return QSize(280, 220)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() and (pair := self.pair_at(event.position())):
            self._state.pick(pair)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self._state.loaded:
            text = "Where L is negative, a pair is better predicted together than apart. Dots are edges."
            if pair := self.pair_at(QPointF(event.pos())):
                heat, names = self._state.shown.details.heat, self._state.document.table.names
                score = heat.scores[pair[0] // heat.block, pair[1] // heat.block]
                text = f"<b>{escape(names[pair[0]])} – {escape(names[pair[1]])}</b><br>L = {number(score)}"
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return bool(super().viewportEvent(event))

    def _draw(self) -> None:
        top = self.show_title(_TITLE, self.width()).bottom() + Space.MEDIUM
        if not self._state.loaded:
            return
        heat, colours = self._state.shown.details.heat, theme.palette()
        stops = pg.ColorMap(None, [colours.states[0], colours.surface, colours.states[1]])
        ramp = stops.getLookupTable(nPts=2 * HEAT_STEPS + 1, alpha=False)
        table = np.vstack([ramp, np.array(QColor(colours.raised).getRgb(), np.uint8)[:3]])
        count = len(heat.levels)
        times = max(_SHARP_PIXELS // count, 1)  # Viewers blur a small image.
        sharp = heat.levels.repeat(times, 0).repeat(times, 1)
        self._cells.setImage(sharp, lut=table, levels=None, autoLevels=False, rect=(0, 0, count, count))
        self._cells.setBorder(colours.border)
        self._bar.setImage(ramp[:, None], autoLevels=False)
        self.box.setRange(QRectF(0, 0, count, count), padding=0)
        picked = None if self._is_export else self._state.shown.details.request.pair
        self._lay_out(top, heat.block)
        reach = float(f"{heat.reach:.2g}")
        end = number(reach) if reach < 1e3 else f"{number(reach / 1000)}k"
        self._scale.setTicks([[(0, f"−{end}" if reach else end), (0.5, "0"), (1, end)]])
        self._mark(self.box.width() / count, picked)

    def _lay_out(self, top: float, block: int) -> None:
        """Keep the cells square, with names to their left and below them where those can be read."""
        names, scale_width = self.names, _SCALE_WIDTH * theme.scale()
        labels = self._state.document.stage.labels
        names.all = labels if block == 1 else [f"{name} …" for name in labels[::block]]
        across = self.width() - 2 * Space.SMALL - _BAR - scale_width
        down = self.height() - top - Space.MEDIUM
        if self._is_export:
            left = below = self._exported_lengths()[1]
        else:
            most = max(across - min(names.least_side(), down), _LEAST_NAME * theme.scale())
            left = min(names.length(min(across, down)), most, across / 2)
            left *= names.fit(min(across - left, down))
            below = min(left, _COLUMN_NAME_SHARE * down)
            below *= min(across - left, down - below) >= names.least_side()
        side = min(across - left, down - below)
        self._scale.show()
        self._scale.dress()
        self._scale.setPen(None)
        self._scale.setStyle(tickLength=0)
        self._scale.setWidth(scale_width)
        self.frame.setContentsMargins(
            Space.SMALL + left, top, across - left - side, self.height() - top - side
        )
        self.frame.resize(self.width(), self.height())  # The old margins may have kept it from shrinking.
        self.frame.layout.activate()
        names.place(self.box.geometry(), left, below)

    def _exported_lengths(self) -> tuple[float, float]:
        """Return the side of the map, and the room for its names."""
        side = float(np.clip(len(self.names.all) * _EXPORTED_CELL, *_EXPORTED_SIDE)) * theme.scale()
        return side, min(self.names.length(side), _EXPORTED_NAME * theme.scale())

    def _mark(self, side: float, picked: Pair | None) -> None:
        colours, dots, radius = theme.palette(), QPainterPath(), min(side / 4, 3.5)
        if side >= _SMALLEST_DOTTED_CELL:
            for one, other in self._state.shown.forest.edges.tolist():
                for pair in ((one, other), (other, one)):
                    dots.addEllipse(self.point_of(pair), radius, radius)
        self._dots.setPath(dots)
        self._dots.setPen(QPen(QColor(colours.surface), 0.7))
        self._dots.setBrush(QColor(colours.text))
        self._picked.setVisible(picked is not None)
        if picked:
            corner = QPointF(1, 1) * max(side / 2, 3.5)
            self._picked.setRect(QRectF(self.point_of(picked) - corner, self.point_of(picked) + corner))
            self._picked.setPen(QPen(QColor(colours.text), 1.5))
