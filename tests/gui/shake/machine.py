"""A window, what is expected of it, and the loop that shakes it."""

import gc
import itertools
import sys
import threading
from collections import Counter, deque
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt, QThread, QTimer, qInstallMessageHandler

from tests.gui.shake.checks import check_findings, check_inference, check_learning
from tests.gui.shake.expected import OWN, Choices, History, Work
from tests.gui.shake.expected_network import NetworkWork
from tests.gui.shake.hands import Hands, NotNow, need, on_top
from treemrf import ImpossibleEvidence, InputError, Network
from treemrf.decomposition import methods_for
from treemrf.inference import SOFT
from treemrf_gui.inference.features.lab import ratings
from treemrf_gui.inference.features.streams import player
from treemrf_gui.inference.features.weights import page as weights_page
from treemrf_gui.inference.state import document
from treemrf_gui.inference.state import shown as inference_state
from treemrf_gui.learning.state import rounds
from treemrf_gui.shell.jobs import Jobs
from treemrf_gui.startup import launch, preparation
from treemrf_gui.startup.explorer import Explorer

INFERENCE, LEARNING, FINDINGS = TABS = range(3)
MOST_VERTICES, MOST_LABELLINGS = 70, 20_000
_INLINE_LIMITS = [
    (module, name, getattr(module, name))
    for module, name in (
        (inference_state, "_MOST_ENTRIES_INLINE"),
        (document, "_MOST_ENTRIES_AT_A_CLICK"),
        (weights_page, "_MOST_ENTRIES_INLINE"),
        (ratings, "_MOST_VERTICES_INLINE"),
        (player, "_MOST_WORK_INLINE"),
        (rounds, "_MOST_STATES_INLINE"),
    )
]


class Machine(Hands):
    """``histories`` has what is expected of each tab, and ``saved`` what is expected of each file."""

    def __init__(self, seed, folder, settings, monkeypatch):
        super().__init__()
        self.rng, self.folder, self.settings = np.random.default_rng(seed), folder, settings
        self._monkeypatch = monkeypatch
        self.histories, self.saved, self.faults = [None] * len(TABS), {}, []
        self.numbers, self.done, self.trail = itertools.count(), Counter(), deque(maxlen=12)
        self._analysed = None
        self._threads = set(threading.enumerate())
        run = Jobs._run

        def run_when_let(jobs, request):
            if jobs is self.window.jobs:
                self.gate.wait()
            run(jobs, request)

        monkeypatch.setattr(Jobs, "_run", run_when_let)
        monkeypatch.setattr(sys, "excepthook", lambda _kind, error, _trace: self.faults.append(error))
        # The screen that stands in for one is smaller than the window.
        monkeypatch.setattr(Explorer, "showFullScreen", Explorer.show)
        monkeypatch.setattr(Explorer, "restoreGeometry", lambda *_: False)
        # What the children would compile, this process compiles when it needs it.
        monkeypatch.setattr(preparation, "run_in_children", lambda _: None)
        monkeypatch.setattr(preparation.LaterKernels, "start", lambda _: None)
        monkeypatch.chdir(folder)
        self._old_handler = qInstallMessageHandler(self._note_message)  # With -s, pytest-qt does not listen.
        self._watchdog = QTimer(interval=50, timeout=_leave_inner_loop)
        self._watchdog.start()

    inference = property(lambda self: self.window.inference)
    learning = property(lambda self: self.window.learning.tab)
    findings = property(lambda self: self.window.findings.tab)
    work = property(lambda self: self.histories[INFERENCE].now)
    choices = property(lambda self: self.histories[LEARNING].now)

    def launch(self):
        self.window = window = Explorer(self.settings)
        window.tabs.reported.connect(self._note_fault)
        window.setWindowState(Qt.WindowNoState)
        window.resize(1280, 720)
        launch.start(window, [], None, interactive=True)
        self.settle()
        self.histories = [None] * len(TABS)
        self.adopt()

    def stop(self):
        self._watchdog.stop()
        self.gate.set()
        self.window.jobs.shutdown()
        self.window.discard_and_close()
        self.window.deleteLater()
        gc.unfreeze()
        qInstallMessageHandler(self._old_handler)

    def shake(self, actions, count):
        """Do so many of the ``actions``, a mapping to weights, and check everything after each."""
        functions, shares = list(actions), np.array(list(actions.values()))
        goal = self.done.total() + count
        while self.done.total() < goal:
            self.do(functions[self.rng.choice(len(functions), p=shares / shares.sum())])

    def do(self, action):
        try:
            try:
                action(self)
                self.done[action.__name__] += 1
                self.trail.append(action.__name__)
            except NotNow:
                self.dismiss()
            self.check()
        except Exception as error:
            error.add_note(f"In action {self.done.total()}, {action.__name__}, after {', '.join(self.trail)}")
            self.window.grab().save(str(self.folder / "failure.png"))
            if self.faults and error not in self.faults:
                raise self.faults[0] from error
            raise

    def check(self):
        self.settle()
        if self.faults:
            raise self.faults[0]
        assert set(threading.enumerate()) <= self._threads, "a thread outlives its job"
        if self.histories[LEARNING] is None:
            self.adopt(LEARNING)
        # The Findings tab takes up a table by itself, whenever it is shown.
        if self.reported(FINDINGS) and self.findings.state.document.table is not self._analysed:
            self._analysed = self.findings.state.document.table
            self.adopt(FINDINGS)
        for index, check in enumerate((check_inference, check_learning, check_findings)):
            if history := self.histories[index]:
                tab = self.window.tabs.widget(index)
                assert (tab.undo_stack.index(), tab.undo_stack.count()) == (
                    history.at,
                    len(history.steps) - 1,
                )
                check(tab, history.now)
        assert self.window.status.text() == self.window.tab.status or "Saved" in self.window.status.text()

    def any_of(self, items):
        items = list(items)
        need(items)
        return items[self.rng.integers(len(items))]

    def chance(self, probability):
        return self.rng.random() < probability

    def turn_to_tab(self, index):
        self.turn_to(self.window.tabs, index)

    def cancel_jobs(self):
        """Cancel until none is left, as a playing stream can have its splits priced meanwhile."""
        self.wait_until(lambda: self.window.jobs.shown)
        while self.window.jobs.shown:
            self.wait_until(self.window.job_status.isVisible)
            self.click(self.window.job_status.cancel_button)

    def treat_as_large(self, large):
        """Send small models and tables the way of large ones, where everything is a job."""
        for module, name, limit in _INLINE_LIMITS:
            self._monkeypatch.setattr(module, name, 0 if large else limit)

    def expect(self, step, index=INFERENCE):
        """Expect one more undo step."""
        self.histories[index].push(step)

    def expect_opened(self, step, index=INFERENCE):
        self.histories[index] = History([step])

    def adopt(self, *indices):
        """Take the app's word for what is open, after something that the test cannot foresee."""
        for index in indices or TABS:
            if (step := self.reported(index)) is not None:
                stack = self.window.tabs.widget(index).undo_stack
                self.histories[index] = History([None] * (stack.count() + 1), stack.index())
                self.histories[index].steps[stack.index()] = step

    def reported(self, index, now=None):
        """Return what a snapshot holds: by default, the tab's own."""
        if index == FINDINGS:
            is_open = self.findings and self.findings.state.loaded
            return (now or self.findings.state.snapshot()).choices if is_open else None
        if index == LEARNING:
            if not (self.learning and self.learning.state.loaded):
                return None
            now = now or self.learning.state.snapshot()
            return Choices(now.settings, now.view.forest, now.options.test_share)
        now = now or self.inference.state.snapshot()
        labels = {
            now.model.names[vertex]: tuple(map(float, now.evidence.soft[vertex])) if code == SOFT else code
            for vertex in now.evidence.vertices.tolist()
            for code in [int(now.evidence.labels[vertex])]
        }
        method = now.cover.method if now.cover.method in methods_for(now.model) else OWN
        parents = tuple(now.cover.parent.tolist())
        return replace(work_of(now.model), labels=labels, method=method, parents=parents)

    def _note_message(self, _kind, _context, message):
        if "This plugin does not support" not in message:
            self.faults.append(AssertionError(f"Qt says: {message}"))

    def _note_fault(self, error):
        if not isinstance(error, InputError | ImpossibleEvidence):
            self.faults.append(error)


def work_of(model):
    return (NetworkWork if isinstance(model, Network) else Work).of(model)


def _leave_inner_loop():
    """Some of Qt's menus and boxes run an event loop of their own, so the click on them does not return."""
    if QThread.currentThread().loopLevel() and (top := on_top()):
        top.close()
