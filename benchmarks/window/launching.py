"""From starting the process to a window, and to the first click that is answered."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import numpy as np

from benchmarks.desk import choose_platform
from benchmarks.measure import Row

# It runs the command itself, and imports no more than the command does.
_CHILD = """
import sys, time
from treemrf_gui.startup import app
from treemrf_gui.startup import launch
from PySide6.QtCore import Qt, QTimer

def watch(window, *arguments, start=launch.start, **options):
    def click():
        from PySide6.QtTest import QTest
        view = window.inference.panes.input
        QTest.mouseClick(view, Qt.LeftButton, pos=view.point_of(3))
        window.repaint()
        assert window.inference.state.trace
        print(time.time())
        window.discard_and_close()

    start(window, *arguments, **options)
    QTimer.singleShot(0, lambda: (window.repaint(), print(time.time())))
    window.jobs.when_idle(lambda: QTimer.singleShot(0, click))

launch.start = watch
sys.exit(app.main([]))
"""


def rows(_: np.random.Generator) -> Iterator[Row]:
    choose_platform()
    with tempfile.TemporaryDirectory() as home:
        folders = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME", "NUMBA_CACHE_DIR"), home)
        shown, usable = _launch(folders)
        yield Row("The first launch ever, to a window", shown, budget=2)
        yield Row("The first launch ever, to the first click", usable, budget=20)
        later = statistics.median(_launch(folders)[1] for _ in range(5))
        yield Row("Launch to the first click, kernels cached", later, budget=2)


def _launch(folders: dict[str, str]) -> list[float]:
    start = time.time()
    printed = subprocess.check_output([sys.executable, "-P", "-c", _CHILD], env=os.environ | folders)
    return [float(moment) - start for moment in printed.split()]
