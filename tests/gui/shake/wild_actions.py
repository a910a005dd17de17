"""Gestures with no aim, at whatever is on show. They reach what no other action knows about."""

import math
from contextlib import nullcontext

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QFileDialog,
    QSpinBox,
    QTabBar,
    QWidget,
)

from tests.gui.shake.hands import CONTROL, LEFT, PLAIN, RIGHT, SHIFT, need, on_top
from tests.gui.shake.machine import MOST_LABELLINGS, MOST_VERTICES
from tests.gui.shake.window_actions import open_file, try_to, write_model
from treemrf import Network
from treemrf_gui.canvas import TreeView
from treemrf_gui.inference.panes.switches import SWITCH_IDS

_CONTROLS = QAbstractButton | QAbstractScrollArea | QAbstractSlider | QComboBox | QSpinBox | QTabBar
# These end the window, or take seconds.
_AVOIDED = ("Quit", "Large random", "Compare…", "Compare methods", "Alarm", "Digits")
_KEYS = [
    *((key, PLAIN) for key in "lqsepnm,.[]+-0 "),
    *((key, CONTROL) for key in "zzzyylnti"),
    *(
        (getattr(Qt, f"Key_{name}"), PLAIN)
        for name in ("Delete", "Insert", "Escape", "Tab", "Up", "Left", "Return", "Down", "F2")
    ),
    (Qt.Key_Delete, SHIFT),
    (Qt.Key_Right, CONTROL),
]


def _any_point(m, widget):
    count = len(widget.scene.layout.positions) if isinstance(widget, TreeView) else 0
    if count and m.chance(0.8):
        return widget.point_of(m.any_of(range(count)))
    return QPoint(m.any_of(range(widget.width())), m.any_of(range(widget.height())))


def _any_view(m):
    return m.any_of(each for each in m.window.findChildren(TreeView) if each.isVisible())


def _go_on(m):
    """Choose from any menu or dialog that has opened, or else leave it."""
    for _ in range(4):
        top = on_top()
        if top is None or m.chance(0.15):
            break
        if isinstance(top, QFileDialog):
            if top.acceptMode() == QFileDialog.AcceptMode.AcceptOpen:
                m.name_file(m.any_of(sorted(m.folder.glob("*.*"))))
            else:
                for old in sorted(m.folder.glob("export *"))[:-5]:
                    old.unlink()
                m.name_file(m.folder / f"export {next(m.numbers):06}")
        elif top.actions() and top is QApplication.activePopupWidget():
            _enter_any(m, top)
        else:
            m.key(m.any_of((Qt.Key_Down, Qt.Key_Return, Qt.Key_Return)))


def _enter_any(m, menu):
    offered = (each for each in menu.actions() if each.isEnabled() and each.isVisible() and each.text())
    m.enter(menu, m.any_of(each for each in offered if not each.iconText().startswith(_AVOIDED)))


def _use_any_menu(m):
    _enter_any(m, m.window.menuBar())


def _click_any_control(m):
    widgets = (each for each in m.window.tab.findChildren(QWidget) if isinstance(each, _CONTROLS))
    widget = m.any_of(each for each in widgets if each.isVisible() and each.isEnabled())
    need(not widget.accessibleName().startswith(_AVOIDED))
    m.click(widget, _any_point(m, widget))


def _click_in_a_tree(m):
    view = _any_view(m)
    m.click(
        view, _any_point(m, view), m.any_of((PLAIN, PLAIN, SHIFT, CONTROL)), m.any_of((LEFT, LEFT, RIGHT))
    )


def _drag_in_a_tree(m):
    view = _any_view(m)
    m.drag(view, [_any_point(m, view), _any_point(m, view)], m.any_of((PLAIN, SHIFT)))


def _hover(m):
    view = _any_view(m)
    QTest.mouseMove(*m.aim(view, _any_point(m, view)))
    m.settle()


def _press_any_key(m):
    m.shortcut(*m.any_of(_KEYS))


def _resize(m):
    m.window.resize(*m.any_of(((1280, 720), (1100, 700), (1500, 850))))


_GESTURES = (
    *[_use_any_menu, _click_any_control, _click_in_a_tree, _press_any_key] * 4,
    _drag_in_a_tree,
    _hover,
    _hover,
    _resize,
)


def _go_wild(m, gestures, holding):
    with holding:
        for _ in range(gestures):
            try_to(m, m.any_of(_GESTURES))
            try_to(m, _go_on)
            m.dismiss()
    m.settle()
    while on_top():  # A GIF is being recorded, or a job has asked something.
        m.dismiss()
        m.settle()
    if m.window.commands["present"].isChecked():
        m.window.commands["present"].trigger()
    for switch in (m.inference.commands[name] for name in SWITCH_IDS):
        if not switch.isChecked() and m.chance(0.8):  # Most actions need the pane that they aim at.
            switch.trigger()
    m.window.tab.setFocus()
    m.settle()
    model = m.inference.state.model
    labellings = math.prod(map(len, model.states)) if isinstance(model, Network) else 0
    if model.n > MOST_VERTICES or labellings > MOST_LABELLINGS:  # The oracles know small models.
        open_file(m, write_model(m)[0])
    m.adopt()


def take_a_lesson(m):
    """A lesson has a tab of its own, so whatever is done there leaves the user's work alone."""
    m.pick("Help", "Lessons", m.any_of("123"))
    for _ in range(4):
        if m.window.tab.is_scratch:
            try_to(m, m.any_of((_click_in_a_tree, _drag_in_a_tree, _hover)))
            m.dismiss()


def do_anything(m):
    _go_wild(m, 2, nullcontext())


def do_anything_faster_than_the_jobs(m):
    _go_wild(m, 5, m.jobs_held())


ACTIONS = {take_a_lesson: 0.5, do_anything: 8, do_anything_faster_than_the_jobs: 4}
