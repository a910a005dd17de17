import os
import subprocess
import sys

import psutil
import pytest
from PySide6.QtGui import QImage

import treemrf
from treemrf_gui.startup import app, launch, preparation


@pytest.fixture
def children(monkeypatch):
    """The calls that would have started compiling processes."""
    calls = []
    monkeypatch.setattr(preparation, "run_in_children", calls.append)
    return calls


def test_the_version_is_printed(capsys):
    with pytest.raises(SystemExit, match="0"):
        app.main(["--version"])
    assert capsys.readouterr().out == f"treemrf-gui {treemrf.__version__}\n"


def test_an_unknown_example_exits_2_and_lists_the_known_ones(capsys):
    with pytest.raises(SystemExit, match="2"):
        app.main(["--example", "oak"])
    assert "spider" in capsys.readouterr().err


def test_the_window_can_appear_before_numba_is_imported():
    code = "import sys, treemrf_gui.startup.app, treemrf_gui.startup.launch; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_job_and_the_window_can_be_first_to_use_a_class_at_once():
    code = """
import sys, threading, treemrf_gui
from PySide6 import QtWidgets
app, together = QtWidgets.QApplication([]), threading.Barrier(2)
names = "QLabel QPushButton QTableView QSplitter QComboBox QSpinBox QGraphicsView QSlider QMenu QDial".split()
sys.setswitchinterval(1e-5)
threading.Thread(target=lambda: [(together.wait(), getattr(QtWidgets, name)) for name in names]).start()
made = [(together.wait(), getattr(QtWidgets, name)()) for name in names]
"""
    environment = {name: value for name, value in os.environ.items() if name != "PYSIDE6_OPTION_LAZY"}
    assert subprocess.run([sys.executable, "-c", code], env=environment, timeout=60).returncode == 0


def test_the_first_click_does_not_wait_for_pandas():
    first = "import treemrf_gui.startup.warmup, treemrf_gui.startup.document_actions"
    code = f"import sys; {first}; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_only_the_first_launch_compiles_and_it_says_so(new_window, children, monkeypatch):
    monkeypatch.setattr(preparation, "fingerprint", lambda: "this install")
    for first in (True, False):
        window = new_window()
        launch.start(window, [], "star")
        assert window.centralWidget() is window.preparing
        assert ("Compiling" in window.preparing.detail.text()) == first
        window.jobs.wait()
        assert window.inference.state.model.n == 25
    assert len(children) == 1


def test_another_cache_folder_changes_the_fingerprint(monkeypatch, tmp_path):
    before = preparation.fingerprint()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    assert preparation.fingerprint() != before


def test_cancelling_the_preparation_ends_its_processes(qtbot, jobs, tmp_path, monkeypatch):
    (tmp_path / "endless.py").write_text("import time\ndef compile(): time.sleep(600)\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    jobs.submit("prepare", lambda: preparation.run_in_children(("endless:compile",) * 2), print)
    qtbot.waitUntil(lambda: len(psutil.Process().children()) == 2)
    jobs.shutdown()
    assert psutil.Process().children() == []


def test_a_bad_first_file_leaves_the_starter_and_the_reason(new_window, children, tmp_path):
    window = new_window()
    launch.start(window, [tmp_path / "absent.nwk"], "starter")
    window.jobs.when_idle(lambda: launch.fall_back_on_starter(window))
    window.jobs.wait()
    assert window.inference.state.model.n == 31
    assert "absent.nwk" in window.tab.banner.text


@pytest.mark.parametrize(("files", "picture"), [(["absent.nwk"], "out.png"), ([], "absent/out.png")])
def test_a_screenshot_of_bad_input_prints_one_line_and_gives_2(
    new_window, children, tmp_path, capsys, files, picture
):
    window = new_window()
    launch.start(window, [tmp_path / name for name in files], "starter")
    assert launch.save_screenshot(window, tmp_path / picture) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert "absent" in message and not (tmp_path / picture).exists()


@pytest.mark.skipif(sys.platform != "linux", reason="Only on Linux does a variable move the settings.")
def test_the_command_saves_a_screenshot_with_no_display(tmp_path):
    (tmp_path / "t.nwk").write_text("((a,b),c);")
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    environment["XDG_CONFIG_HOME"] = str(tmp_path)
    command = [sys.executable, "-m", "treemrf_gui", "t.nwk", "--screenshot", "out.png"]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert QImage(str(tmp_path / "out.png")).size().toTuple() == (1280, 720)


@pytest.mark.skipif(sys.platform != "linux", reason="Only on Linux does a variable move the settings.")
def test_the_process_ends_with_its_window_though_a_job_never_does(tmp_path):
    code = """
import threading
from PySide6.QtCore import QTimer
from treemrf_gui.startup import launch
def start(window, *_, **__):
    window.jobs.submit("endless", threading.Event().wait, print)
    window.show()
    QTimer.singleShot(0, window.close)
launch.start = start
launch.run([], None, None)
"""
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path), "QT_QPA_PLATFORM": "offscreen"}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True, timeout=60)
    assert "geometry" in (tmp_path / "treemrf" / "explorer.ini").read_text()
