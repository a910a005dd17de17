"""The tree view: a pane that answers to the mouse and the keyboard."""

from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication

from treemrf_gui.canvas.keys import ZOOM_STEP, KeyboardPane
from treemrf_gui.canvas.painting import marks
from treemrf_gui.canvas.painting.overlay import OverlayPainter
from treemrf_gui.canvas.scene import DragMode
from treemrf_gui.look import theme

_WHEEL_NOTCH = 120
_KEYBOARD_REASONS = (
    Qt.FocusReason.TabFocusReason,
    Qt.FocusReason.BacktabFocusReason,
    Qt.FocusReason.ShortcutFocusReason,
)


@dataclass
class _Press:
    button: Qt.MouseButton
    vertex: int
    point: QPointF
    is_drag: bool = False


class TreeView(KeyboardPane):
    """A tree to pan, zoom and point at. It reports what the user does and leaves the meaning to its owner.

    In signals, -1 is no vertex or edge, a ``QPointF`` is a layout position and a ``QPoint`` is on the screen.
    """

    background_clicked = Signal(QPointF)
    card_clicked = Signal(int, int, Qt.KeyboardModifier)
    """A vertex and a part of its card, in place of ``vertex_clicked``."""

    edge_hovered = Signal(int)
    edge_clicked = Signal(int)
    vertices_connected = Signal(int, int)

    def __init__(self, title: str = "") -> None:
        super().__init__(title)
        self._edges_pickable = False
        self._hovered_edge = -1
        self._press: _Press | None = None
        self.setMouseTracking(True)

    def set_drag_mode(self, mode: DragMode) -> None:
        self.drag_mode = mode

    def set_edges_pickable(self, pickable: bool) -> None:
        self._edges_pickable = pickable

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Qt sends the second press of a double click here too, so that it counts as a click."""
        if self.shows_keyboard:
            self.shows_keyboard = False
            self.update()
        if event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            vertex = self.vertex_at(event.position()) if event.button() == Qt.MouseButton.LeftButton else -1
            self._press = _Press(event.button(), vertex, event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        press, point = self._held(), event.position()
        if press is None or not event.buttons() & press.button:
            self._press = None
            self._hover(point)
            return
        if not press.is_drag and (point - press.point).manhattanLength() < QApplication.startDragDistance():
            return
        shift, press.point, press.is_drag = point - press.point, point, True
        if press.vertex < 0 or self.drag_mode is DragMode.PAN:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.pan(shift)
        elif self.drag_mode is DragMode.MOVE:
            self.move_vertex(press.vertex, point)
        else:
            self._hover(point)
            self.update_stage()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, point = self._held(), event.position()
        if press is None or event.button() != press.button:
            return
        self._press = None
        self.unsetCursor()
        self.update_stage()
        if not press.is_drag:
            if press.button == Qt.MouseButton.LeftButton:
                self._click(press.vertex, point, event.modifiers())
        elif press.vertex >= 0 and self.drag_mode is DragMode.MOVE:
            self.vertex_moved.emit(press.vertex, QPointF(*self.camera.unproject(point)))
        elif press.vertex >= 0 and self.drag_mode is DragMode.CONNECT:
            target = self.vertex_at(point)
            if target not in (-1, press.vertex):
                self.vertices_connected.emit(press.vertex, target)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            self.ask_for_menu()
        else:
            self.context_requested.emit(self.vertex_at(event.pos()), event.globalPos())

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.angleDelta().y():
            self.zoom(ZOOM_STEP ** (event.angleDelta().y() / _WHEEL_NOTCH), event.position())

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.shows_keyboard |= event.reason() in _KEYBOARD_REASONS
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if self.shows_keyboard:
            self.point_at(-1)
        super().focusOutEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(QPointF(-1, -1))

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom(1 + event.value(), event.position())
            return True
        return super().event(event)

    def _held(self) -> _Press | None:
        """Return the press in progress, unless its vertex has gone since."""
        return self._press if self._press and self._press.vertex < len(self.scene.layout.positions) else None

    def _click(self, vertex: int, point: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        if vertex >= 0 and (part := self.card_part_at(vertex, point)) is not None:
            self.card_clicked.emit(vertex, part, modifiers)
        elif vertex >= 0:
            self.vertex_clicked.emit(vertex, modifiers)
        elif self._edges_pickable and (edge := self.edge_at(point)) >= 0:
            self.edge_clicked.emit(edge)
        elif self.camera.viewport.contains(point):
            self.background_clicked.emit(QPointF(*self.camera.unproject(point)))

    def _hover(self, point: QPointF) -> None:
        vertex = self.vertex_at(point)
        edge = self.edge_at(point) if self._edges_pickable and vertex < 0 else -1
        self.setCursor(
            Qt.CursorShape.PointingHandCursor if max(vertex, edge) >= 0 else Qt.CursorShape.ArrowCursor
        )
        self.point_at(vertex)
        if edge != self._hovered_edge:
            self._hovered_edge = edge
            self.edge_hovered.emit(edge)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            press = self._held()
            if press and press.is_drag and press.vertex >= 0 and self.drag_mode is DragMode.CONNECT:
                painter.setClipRect(self.camera.viewport)
                painter.setPen(marks.pen(theme.palette().accent, 2, dashed=True))
                painter.drawLine(QPointF(self.point_of(press.vertex)), press.point)
                painter.setClipping(False)
            if self.shows_keyboard and self.hasFocus():
                painter.setPen(marks.pen(theme.palette().accent, 2))
                painter.drawRect(QRectF(self.rect()).adjusted(1, 1, -1, -1))
                if self.current >= 0:
                    painter.setClipRect(self.camera.viewport)
                    OverlayPainter(painter, self.scene, self.camera).paint_cursor(self.current)
