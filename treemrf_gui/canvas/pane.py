"""The widget that shows a tree: what it is given, where it looks, and what it keeps from frame to frame."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from treemrf.core.arrays import Floats, Reals
from treemrf.drawing.layout import Layout
from treemrf.model.names import StateNames
from treemrf_gui.canvas.camera import READABLE_ROOM, Camera
from treemrf_gui.canvas.chrome import Chrome
from treemrf_gui.canvas.painting import marks
from treemrf_gui.canvas.painting.callout import dock_height
from treemrf_gui.canvas.painting.cards import part_at
from treemrf_gui.canvas.painting.layers import Layers
from treemrf_gui.canvas.painting.overlay import OverlayPainter, disc_of
from treemrf_gui.canvas.painting.phylogram.picture import picture_of
from treemrf_gui.canvas.painting.picture import SMOOTH, Picture
from treemrf_gui.canvas.scene import Badges, Cards, Colours, Edges, Indices, LegendItem, Overlay, Scene
from treemrf_gui.look import theme
from treemrf_gui.widgets.describe import described

_SMALL_TREE = 100


class TreePane(QWidget):
    """A header, a tree and a legend. The tree is cached, so that the overlay can change every frame."""

    looked = Signal()
    """The camera or the picture has changed."""

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.overlay = Overlay()
        self.hovered = self.selected = self.current = -1
        self.title, self.subtitle, self.message = title, "", ""
        self.legend: Sequence[LegendItem] = ()
        self.decoration: Callable[[QPainter, Scene, Camera], None] | None = None
        """Paints the owner's own marks under the overlay, in the pane's pixels."""
        self._corner: QWidget | None = None
        self._dock = 0
        self._chrome = Chrome(QRectF(self.rect()), title, "", ())
        empty = Scene()
        self._layers = Layers(empty, Camera(empty.layout, self._chrome.viewport), self)
        self._layers.changed.connect(self._refresh)
        self.fit_button = QPushButton("Fit", self)
        described(self.fit_button, "Show the whole tree", "Show the whole tree (0)")
        self.fit_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.fit_button.setCursor(Qt.CursorShape.ArrowCursor)
        self.fit_button.hide()
        self.fit_button.clicked.connect(self.fit)
        self.setAccessibleName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(200, 180)
        theme.changed.connect(self._restyle)

    @property
    def scene(self) -> Scene:
        return self._layers.scene

    @property
    def camera(self) -> Camera:
        return self._layers.camera

    @property
    def shade(self) -> Indices | None:
        return self._layers.shade

    def is_settled(self) -> bool:
        """Return whether the next paint is final, rather than stretched or waiting for a worker."""
        return self._layers.is_settled()

    def set_title(self, title: str, subtitle: str = "") -> None:
        self.title, self.subtitle = title, subtitle
        self.setAccessibleName(title)
        self.setAccessibleDescription(subtitle)
        self._reframe()

    def set_corner(self, widget: QWidget | None) -> None:
        """Put a control, or none, at the right end of the header."""
        if self._corner:
            self._corner.hide()
        self._corner = widget
        if widget:
            widget.setParent(self)
            widget.setCursor(Qt.CursorShape.ArrowCursor)
            widget.show()
        self._reframe()

    def set_legend(self, items: Sequence[LegendItem]) -> None:
        if tuple(items) != self.legend:
            self.legend = tuple(items)
            self._reframe()

    def set_message(self, text: str) -> None:
        """Show a line of text in place of a tree."""
        self._show(Scene())
        self.message = text

    def set_tree(
        self,
        layout: Layout,
        edges: Edges,
        *,
        names: Sequence[str] = (),
        shapes: Indices | None = None,
        sizes: Reals | None = None,
        cards: Cards | None = None,
        states: StateNames | None = None,
        keep_view: bool = False,
    ) -> None:
        """Show another tree, with no colours, badges or marks. Vertices past the last name have none."""
        edges = _checked(edges, layout)
        scene = Scene(layout, (edges,), names, shapes, sizes, outline=edges, cards=cards, states=states)
        self._show(scene, keep_view)

    def set_layout(self, layout: Layout) -> None:
        """Show the same vertices, with all their marks, in other places."""
        if layout is not self.scene.layout:
            self._layers.show(replace(self.scene, layout=layout), Camera(layout, self._chrome.viewport))

    def move_vertex(self, vertex: int, point: QPointF) -> None:
        """Put a vertex at a point of the pane, while the others hold still."""
        positions = self.scene.layout.positions.copy()
        positions[vertex] = self.camera.unproject(point)
        scene = replace(self.scene, layout=replace(self.scene.layout, positions=positions, routes=None))
        self._layers.show(scene, self.camera.panned(QPointF()))

    def set_edges(self, *edge_sets: Edges) -> None:
        """Replace the edges. Later sets lie above earlier ones; the first is the one shaded and picked.

        Names hold still, clear of the edges that `set_tree` was given.
        """
        edges = tuple(_checked(edges, self.scene.layout) for edges in edge_sets)
        self._layers.amend(replace(self.scene, edges=edges))

    def set_colours(self, colours: Colours | None) -> None:
        """Fill the vertices plainly; those past the last colour get the theme's."""
        self.set_marginals(None, colours)

    def set_marginals(self, marginals: Reals | None, colours: Colours | None = None) -> None:
        """Fill the vertices by their ``(n, k)`` marginals, and divide their rims where there is room."""
        if colours is not None:
            colours = np.require(colours, np.uint32, ["C", "W"])
        elif marginals is not None:
            colours = theme.marginal_colours(marginals, self.scene.states)
        self._layers.amend(replace(self.scene, marginals=marginals, colours=colours))

    def set_badges(self, badges: Badges | None) -> None:
        self._layers.amend(replace(self.scene, badges=badges if badges and len(badges.vertices) else None))

    def set_branches(self, labels: Indices, bold: Indices | None) -> None:
        """Give a phylogram its marks, and the vertices whose branches stand out."""
        self._layers.amend(replace(self.scene, labels=labels, bold=bold))

    def set_cards(self, cards: Cards) -> None:
        """Change the bars and labels of the cards that `set_tree` was given."""
        self._layers.amend(replace(self.scene, cards=cards))

    def set_shade(self, vertices: Indices | None) -> None:
        self._layers.set_shade(vertices)

    def set_overlay(self, overlay: Overlay | None) -> None:
        self.overlay = overlay or Overlay()
        self._make_room()
        self.update_stage()

    def release_dock(self) -> None:
        """Give the dock's room back to the tree, if no callout is left."""
        if self._dock and not self.overlay.callout:
            self._dock = 0
            self._reframe()

    def set_hovered(self, vertex: int) -> None:
        self.hovered = vertex
        self.update_stage()

    def set_selected(self, vertex: int) -> None:
        """Ring a vertex, or none. The keyboard goes on from the last that was ringed."""
        self.selected, self.current = vertex, vertex if vertex >= 0 else self.current
        self.update_stage()

    def update_stage(self) -> None:
        """Repaint the tree and its overlay, but not the header and the legend."""
        self.update(self._chrome.stage)

    def look(self, camera: Camera) -> None:
        self._layers.show(self.scene, camera)

    def fit(self) -> None:
        self.look(Camera(self.scene.layout, self._chrome.viewport))

    def zoom(self, factor: float, at: QPointF | None = None) -> None:
        """Zoom about a point. In a large tree the nearest vertex holds still, so that it stays in view."""
        at = self.camera.viewport.center() if at is None else at
        picture, positions = self.picture(), self.scene.layout.positions
        if picture and factor > 1 and len(positions) > _SMALL_TREE:
            vertex = picture.projection.vertex_at(self._in_picture(picture, at), reach=math.inf)
            if vertex >= 0 and self.camera.viewport.contains(self.point_of(vertex)):
                at = QPointF(*self.camera.project(positions[vertex]))
        self._layers.glide(self.camera.zoomed(factor, at))

    def pan(self, shift: QPointF) -> None:
        self._layers.glide(self.camera.panned(shift))

    def centre_on(self, vertex: int) -> None:
        """Bring a vertex to the middle, near enough for its name to be read."""
        layout, camera = self.scene.layout, self.camera
        room = min(layout.room[vertex], layout.usual_room) * camera.room_scale
        wanted = READABLE_ROOM * theme.scale()
        if layout.tips is None and vertex < len(self.scene.names):
            width = QFontMetricsF(theme.font()).horizontalAdvance(self.scene.names[vertex])
            wanted = min(max(wanted, width + theme.Space.SMALL), 4 * wanted)
        picture = self.picture()
        is_named = picture is not None and vertex in picture.lettering().named
        if self.scene.cards:
            camera = (
                camera if camera.card_zoom else camera.zoomed(camera.zoom_for_cards, camera.viewport.center())
            )
        elif room < (READABLE_ROOM / 2 if is_named else wanted):
            camera = camera.zoomed(wanted / room, camera.viewport.center())
        if camera.centre is not None:
            self.look(camera.centred(layout.positions[vertex]))

    def reveal(self, vertex: int) -> None:
        """Pan to a vertex if it is out of view."""
        if not self.camera.viewport.adjusted(12, 12, -12, -12).contains(self.point_of(vertex)):
            self.look(self.camera.centred(self.scene.layout.positions[vertex]))

    def point_of(self, vertex: int) -> QPoint:
        point = self.camera.project(self.scene.layout.positions[vertex])
        return QPointF(*np.clip(point, -1e9, 1e9)).toPoint()

    def vertex_at(self, point: QPoint | QPointF) -> int:
        """Return the vertex under a point of the pane, or -1."""
        if not self.camera.viewport.contains(point) or (picture := self.picture()) is None:
            return -1
        return picture.projection.vertex_at(self._in_picture(picture, point))

    def card_part_at(self, vertex: int, point: QPointF) -> int | None:
        """Return the state, or other part, of a vertex's card at a point of the pane; None if it is a dot."""
        if self.scene.cards is None or not (zoom := self.camera.card_zoom):
            return None
        return part_at(self.scene.cards, vertex, (point.y() - self.point_of(vertex).y()) / zoom)

    def edge_at(self, point: QPoint | QPointF) -> int:
        """Return the edge of the first set under a point of the pane, or -1."""
        if not (self.camera.viewport.contains(point) and (picture := self.picture()) and picture.strokes):
            return -1
        return picture.strokes[0].edge_at(self._in_picture(picture, point))

    def aspect(self) -> float:
        """Return the width of the tree's area over its height, for laying a tree out."""
        return max(self.camera.viewport.width(), 1) / max(self.camera.viewport.height(), 1)

    def picture(self) -> Picture | None:
        """Return the picture on show, if any. It lags behind the camera until the pane ``is_settled``."""
        return self._layers.picture()

    def still(self) -> Callable[[QPainter], None]:
        """Return a function that paints the whole pane as it is now, in any thread and into any painter.

        Shapes and text stay vectors. The selection and the pointer leave no ring.
        """
        chrome, scene, camera, shade = self._chrome, self.scene, self.camera, self.shade
        overlay, message = self.overlay, self.message
        least_ratio, decoration = self.devicePixelRatioF(), self.decoration

        def paint(painter: QPainter) -> None:
            painter.setRenderHints(SMOOTH)
            chrome.paint(painter)
            painter.setClipRect(camera.viewport, Qt.ClipOperation.IntersectClip)
            if len(scene.layout.positions):
                ratio = min(max(least_ratio, painter.deviceTransform().m11()), 4.0)
                picture = picture_of(scene, camera, ratio, to_keep=True)
                painter.translate(camera.viewport.topLeft())
                for _, paint_layer in picture.layers(shade):
                    paint_layer(painter)
                painter.translate(-camera.viewport.topLeft())
                if decoration:
                    decoration(painter, scene, camera)
                OverlayPainter(painter, scene, camera, chrome.dock).paint(overlay, picture, -1, -1)
            else:
                chrome.paint_message(painter, message)

        return paint

    def sizeHint(self) -> QSize:
        return QSize(480, 480)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._reframe(is_gesture=self.isVisible())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._chrome.paint(painter, words=not self._chrome.stage.contains(event.rect()))
            outline = theme.palette().accent if self.hasFocus() else theme.palette().border
            painter.setPen(marks.faded(outline, 0.5 if self.hasFocus() else 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5))
            painter.setClipRect(self.camera.viewport)
            self._layers.paint(painter, self.devicePixelRatioF())
            picture = self.picture()
            if picture is None:
                self._chrome.paint_message(painter, self.message if self.is_settled() else "Drawing…")
            else:
                if self.decoration:
                    self.decoration(painter, self.scene, self.camera)
                above = OverlayPainter(painter, self.scene, self.camera, self._chrome.dock)
                above.paint(self.overlay, picture, self.selected, self.hovered)

    def _in_picture(self, picture: Picture, point: QPoint | QPointF) -> Floats:
        view = picture.projection
        return np.asarray(view.camera.project(self.camera.unproject(QPointF(point))) - view.corner)

    def _show(self, scene: Scene, keep_view: bool = False) -> None:
        self.overlay, self.message = Overlay(), ""
        if self._dock and not keep_view:
            self._dock = 0
            self._reframe()
        keep_view = keep_view and self.camera.centre is not None
        self.hovered = self.selected = self.current = -1
        self._layers.set_shade(None)
        self._layers.show(scene, self.camera if keep_view else Camera(scene.layout, self._chrome.viewport))

    def _refresh(self) -> None:
        can_fit = self.camera.centre is not None and len(self.scene.layout.positions) > 0
        if can_fit == self.fit_button.isHidden():
            self.fit_button.setVisible(can_fit)
            self._place_controls()
            self.update()
        self._make_room()
        self.update_stage()
        self.looked.emit()

    def _make_room(self) -> None:
        """Dock a roaming callout that would hide a vertex. The dock stays, so that the tree holds still."""
        callout = self.overlay.callout
        if callout and callout.roams and (picture := self.picture()) and self.is_settled():
            disc = disc_of(self.scene, self.camera, callout.vertex)
            height = math.ceil(dock_height(callout, disc, picture, is_docked=self._dock > 0))
            if height > self._dock:
                self._dock = height
                self._reframe()

    def _reframe(self, is_gesture: bool = False) -> None:
        self._chrome = Chrome(QRectF(self.rect()), self.title, self.subtitle, self.legend, self._dock)
        viewport = self._chrome.viewport
        self._place_controls()
        if viewport != self.camera.viewport:
            # Only a resize comes in quick succession; a new legend should never blur the tree.
            (self._layers.glide if is_gesture else self.look)(replace(self.camera, viewport=viewport))
        self.update()

    def _place_controls(self) -> None:
        """They sit in the header, where they cover nothing, and the title gives way."""
        header = self._chrome.header
        self._chrome.title_end = header.right()
        left = self.width()
        for control in (self._corner, None if self.fit_button.isHidden() else self.fit_button):
            if control:
                control.adjustSize()
                left -= control.width() + theme.Space.TIGHT
                control.move(left, max(int(header.height() - control.height()) // 2 + 1, 1))
                self._chrome.title_end = left

    def _restyle(self) -> None:
        self._reframe()
        self.look(replace(self.camera))


def _checked(edges: Edges, layout: Layout) -> Edges:
    """Compiled loops do not check their indices, so a stale edge set must stop here."""
    if len(edges.pairs) and not 0 <= edges.pairs.min() <= edges.pairs.max() < len(layout.positions):
        raise ValueError("An edge names a vertex that the layout does not have.")
    return edges
