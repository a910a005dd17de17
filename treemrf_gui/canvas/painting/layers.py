"""The cached images of a tree and its shade, and when they are drawn again."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage, QPainter

from treemrf_gui.canvas.camera import Camera
from treemrf_gui.canvas.painting.phylogram.picture import picture_of
from treemrf_gui.canvas.painting.picture import SMOOTH, Picture
from treemrf_gui.canvas.scene import Indices, Scene

BACKGROUND_VERTICES = 100_000
_FRAME_SECONDS = 0.014
_SETTLE_MILLISECONDS = 110
_POLL_MILLISECONDS = 8
_NOT_BEGUN: Future[Picture] = Future()


class Layers(QObject):
    """Keeps a picture of ``scene`` as ``camera`` sees it, or one that will do until that is ready.

    Where a picture takes longer than a frame, a gesture stretches the old one, and the new one is made
    when the gesture pauses. The picture of a very large tree is made in a worker thread.
    """

    changed = Signal()

    def __init__(self, scene: Scene, camera: Camera, parent: QObject) -> None:
        super().__init__(parent)
        self.scene, self.camera = scene, camera
        self.shade: Indices | None = None
        self._pixel_ratio = 1.0
        self._picture: Picture | None = None
        self._coming: Future[Picture] | None = None
        self._images: dict[str, QImage] = {}
        self._is_slow = False
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MILLISECONDS)
        self._settling.timeout.connect(self._renew)
        self._polling = QTimer(self, interval=_POLL_MILLISECONDS)
        self._polling.timeout.connect(self._collect)

    def is_settled(self) -> bool:
        return self._coming is None and not self._settling.isActive()

    def show(self, scene: Scene, camera: Camera) -> None:
        if not self._has_shape_of(scene):
            self._adopt(None)
        self.scene, self.camera = scene, camera
        self._renew()

    def glide(self, camera: Camera) -> None:
        """Move the camera as one step of a gesture."""
        self.camera = camera
        if self._picture and self._is_slow:
            self._settling.start()
            self.changed.emit()
        else:
            self._renew()

    def amend(self, scene: Scene) -> None:
        """Take a scene that differs only in its colours, badges or edges."""
        if self._has_shape_of(scene) or (self.is_settled() and not self._is_large()):
            self._images.pop("tree", None)
            if not self._has_shape_of(scene):
                self._images.clear()  # The shade follows the edges.
            self.scene = scene
            if self._picture:
                self._picture.take(scene)
            self.changed.emit()
        else:
            self.show(scene, self.camera)

    def set_shade(self, vertices: Indices | None) -> None:
        self.shade = vertices
        self._images.pop("shade", None)
        self.changed.emit()

    def picture(self) -> Picture | None:
        """Return the picture on show, or None while there is no tree or its first picture is being made."""
        if self._picture is None and self._coming is None and len(self.scene.layout.positions):
            started = time.perf_counter()
            picture = self._picture = picture_of(self.scene, self.camera, self._pixel_ratio)
            self._images["tree"] = _image_of(picture, picture.paint)
            self._is_slow = time.perf_counter() - started > _FRAME_SECONDS
        return self._picture

    def paint(self, painter: QPainter, pixel_ratio: float) -> None:
        if pixel_ratio != self._pixel_ratio:
            self._pixel_ratio = pixel_ratio
            self._renew()
        if (picture := self.picture()) is None:
            return
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setTransform(self.camera.transform_from(picture.projection.camera))
        for name, paint in picture.layers(self.shade):
            if name not in self._images:
                self._images[name] = _image_of(picture, paint)
            painter.drawImage(picture.projection.camera.viewport.topLeft(), self._images[name])
        painter.restore()

    def _renew(self) -> None:
        self._settling.stop()
        if not self._is_large():
            self._coming = None
            self._adopt(None)
        elif self._coming is None:
            self._coming = _NOT_BEGUN  # A new legend may move the camera again before the next poll.
            self._polling.start()
        self.changed.emit()

    def _collect(self) -> None:
        if self._coming is None:
            self._polling.stop()
        elif self._coming is _NOT_BEGUN:
            worker = ThreadPoolExecutor(1, "canvas")
            wanted = self.scene, self.camera, self._pixel_ratio
            self._coming = worker.submit(lambda: picture_of(*wanted).prepared())
            worker.shutdown(wait=False)
        elif self._coming.done():
            done, self._coming, self._is_slow = self._coming, None, True
            picture = done.result()
            if self._has_shape_of(picture.scene):
                picture.take(self.scene)
                self._adopt(picture)
            is_sharp = picture.projection.camera is self.camera and picture.pixel_ratio == self._pixel_ratio
            if not (picture is self._picture and is_sharp) and not self._settling.isActive():
                self._renew()

    def _is_large(self) -> bool:
        return len(self.scene.layout.positions) >= BACKGROUND_VERTICES

    def _has_shape_of(self, scene: Scene) -> bool:
        return scene.layout is self.scene.layout and scene.edges is self.scene.edges

    def _adopt(self, picture: Picture | None) -> None:
        self._picture, self._images = picture, {}
        self.changed.emit()


def _image_of(picture: Picture, paint: Callable[[QPainter], None]) -> QImage:
    rows, columns = picture.projection.grid_shape(picture.pixel_ratio)
    image = QImage(columns, rows, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(picture.pixel_ratio)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHints(SMOOTH)
        paint(painter)
    return image
