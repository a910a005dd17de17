"""The real window, worked as a user works it. Without a display it is drawn off screen."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QObject, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLineEdit, QWidget

from treemrf_gui.canvas import TreeView
from treemrf_gui.look import theme
from treemrf_gui.startup import launch, preparation
from treemrf_gui.startup.explorer import Explorer


class Desk:
    """A window with settings and a folder of its own."""

    def __init__(self, folder: Path, size: tuple[int, int]) -> None:
        self.folder = folder
        self.window = Explorer(QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat))
        self._errors: list[BaseException] = []
        self.window.tabs.reported.connect(self._errors.append)
        sys.excepthook = lambda _kind, error, _trace: self._errors.append(error)
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.resize(*size)
        self.window.show()
        launch.start(self.window, [], None)
        self.settle()
        self.inference = self.window.inference

    def do(self, action_id: str) -> None:
        """Trigger an action of the current tab, or else of the window."""
        for commands in (self.window.tab.commands, self.window.commands):
            for action, live in commands:
                if action.id == action_id and live.isEnabled():
                    return live.trigger()
        raise LookupError(f"No action {action_id!r} is enabled.")

    def press(self, text: str) -> None:
        buttons = self.window.findChildren(QAbstractButton)
        next(each for each in buttons if each.isVisible() and each.text() == text).click()

    def click(self, vertex: int) -> None:
        view = self.inference.panes.input
        QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=view.point_of(vertex))

    def show_page(self, title: str) -> None:
        self.inference.panels.setCurrentWidget(self.inference.panels.page(title))

    def choose_file(self, action_id: str, name: str) -> Callable[[], None]:
        """Bring up an action's file dialog and type a name. Return the function that confirms it."""
        self.do(action_id)
        self.settle(lambda: self.window.jobs.idle)
        while not isinstance(dialog := QApplication.activeModalWidget(), QFileDialog):
            assert isinstance(dialog, QDialog), f"{action_id} asked for no file."
            dialog.accept()
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(self.folder / name))
        pause(0.2)
        return dialog.accept

    def settle(self, done: Callable[[], bool] | None = None) -> None:
        """Run the event loop until ``done``: by default, until all is computed and drawn."""
        loop, timer = QEventLoop(), QTimer(interval=1)
        timer.timeout.connect(lambda: (self._errors or (done or self.is_settled)()) and loop.quit())
        timer.start()
        loop.exec()
        timer.stop()
        QCoreApplication.processEvents()
        if self._errors:
            raise self._errors.pop()

    def is_settled(self) -> bool:
        if not self.window.jobs.idle:
            return False
        return all(view.is_settled() for view in self.window.findChildren(TreeView) if view.isVisible())

    def measure(
        self, start: Callable[[], object], done: Callable[[], bool] | None = None
    ) -> tuple[float, float]:
        """Return how long it takes to `settle`, and the longest stall of the event loop meanwhile."""
        ticks = [time.perf_counter()]
        start()
        self.settle(lambda: ticks.append(time.perf_counter()) or (done or self.is_settled)())
        ticks.append(time.perf_counter())
        return ticks[-1] - ticks[0], float(np.diff(ticks).max())


class Paints(QObject):
    """Counts the paint events of a widget."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__()
        self.count = 0
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.count += event.type() == QEvent.Type.Paint
        return False


def pause(seconds: float) -> None:
    loop, timer = QEventLoop(), QTimer(timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(loop.quit)
    timer.start(round(seconds * 1000))
    loop.exec()


def choose_platform() -> None:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")


@contextmanager
def open_desk(size: tuple[int, int] = (1600, 900), *, dark: bool = False) -> Iterator[Desk]:
    """Open the app on its first example, with every kernel compiled, as from the second launch on."""
    choose_platform()
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    theme.apply(QApplication.instance() or QApplication([]), dark=dark)
    preparation.run_in_children(preparation.LATER_WARM_UPS)
    with tempfile.TemporaryDirectory() as folder:
        desk = Desk(Path(folder), size)
        try:
            yield desk
        finally:
            sys.excepthook = sys.__excepthook__
            desk.window.jobs.shutdown()
            desk.window.discard_and_close()
            desk.window.deleteLater()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
