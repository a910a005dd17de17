"""What a user does to the window as a whole, and the races between a job and the next gesture."""

from dataclasses import replace

from PySide6.QtCore import QPoint, Qt

from tests.gui.shake.expected import History
from tests.gui.shake.hands import CONTROL, SHIFT, NotNow, need, on_top
from tests.gui.shake.inference_actions import label, other_method, with_own_labels
from tests.gui.shake.learning_actions import other_setting, with_small_table
from tests.gui.shake.machine import INFERENCE, LEARNING, work_of
from tests.oracles import random_model, random_network
from treemrf import generate
from treemrf.formats.workspace.archive import reading_workspace, write_workspace
from treemrf_gui.inference.state.document import Snapshot
from treemrf_gui.shell.transport import Transport

NETWORK_SHARE = 0.4


def write_model(m):
    n, noise, path = m.any_of(range(1, 10)), m.any_of((0, 0.1)), m.folder / "modèle.treemrf"
    if m.chance(NETWORK_SHARE):
        how = {"zeros": m.any_of((0, 0.3)), "noise": noise, "bayesian": m.chance(0.7)}
        model = random_network(m.rng, min(n, 6), **how)
    elif m.chance(0.5):
        model = random_model(m.rng, n, zeros=m.any_of((0, 0.3)), noise=noise, split=0.1)
    else:
        how = {"states": m.any_of((2, 2, 3)), "agreement": m.any_of((0.8, 1)), "noise": noise}
        model = generate(m.any_of(("path", "random")), n, seed=m.any_of(range(99)), **how)
    write_workspace({"inference": Snapshot("Model", model)}, path)
    return path, work_of(model)


def open_file(m, path):
    m.shortcut(Qt.Key_O, CONTROL)
    m.name_file(path)


def open_model(m):
    path, work = write_model(m)
    open_file(m, path)
    m.expect_opened(work)


def open_during_an_animation(m):
    label(m)
    m.check()
    open_model(m)


def label_while_opening(m):
    """The label goes to the old model, which undo then brings back."""
    with_own_labels(m, "label")
    path, work = write_model(m)
    with m.jobs_held():
        open_file(m, path)
        try_to(m, label)
    old, was_modified = m.work, m.inference.undo_stack.modified
    m.expect_opened(work)
    m.check()
    if was_modified:
        m.shortcut(Qt.Key_Z, CONTROL)
        m.expect_opened(old)


def label_while_decomposing(m):
    with_own_labels(m, "label")
    with m.jobs_held():
        method = other_method(m)
        try_to(m, label)
    m.expect(replace(m.work, method=method, parents=None))


def try_to(m, action):
    try:
        action(m)
    except NotNow:
        m.dismiss()


def cancel(m):
    start = m.any_of((other_method, _start_opening, _start_learning))
    if start is _start_learning:
        with_small_table(m)
    with m.jobs_held():
        start(m)
        m.cancel_jobs()


def _start_opening(m):
    open_file(m, write_model(m)[0])


def _start_learning(m):
    other_setting(m, m.choices.settings)


def leave_lesson(m):
    if m.window.tab.is_scratch:
        m.turn_to_tab(INFERENCE)


def undo_and_redo(m):
    leave_lesson(m)
    index = m.window.tabs.currentIndex()
    history, move = m.histories[index], m.any_of((-3, -2, -1, -1, 1, 2))
    need(history and 0 <= history.at + move < len(history.steps))
    with m.jobs_held():
        for _ in range(abs(move)):
            m.shortcut(Qt.Key_Z if move < 0 else Qt.Key_Y, CONTROL)
    m.settle()
    history.at += move
    if history.now is None:
        history.steps[history.at] = m.reported(index)


def seek(m):
    transport = m.any_of(each for each in m.window.tab.findChildren(Transport) if each.isVisible())
    if m.chance(0.5):
        m.click(
            transport.slider,
            QPoint(m.any_of(range(transport.slider.width())), transport.slider.height() // 2),
        )
    else:
        m.shortcut(m.any_of((Qt.Key_Space, Qt.Key_Comma, Qt.Key_Period)))


def let_it_play(m):
    transport = m.any_of(each for each in m.window.tab.findChildren(Transport) if each.isVisible())
    m.choose(transport.speed_box, transport.speed_box.itemText(m.any_of(range(transport.speed_box.count()))))
    if not transport.playing:
        m.shortcut(Qt.Key_Space)
    m.idle(60)


def switch_tab(m):
    m.turn_to_tab(INFERENCE if m.window.tabs.currentIndex() else LEARNING)


def switch_theme(m):
    m.shortcut(Qt.Key_D, CONTROL)


def switch_size(m):
    m.treat_as_large(m.chance(0.5))


def new_path(m):
    """Return a free name. Only the latest few files are kept."""
    for old in list(m.saved)[:-3]:
        del m.saved[old]
        old.unlink()
    return m.folder / f"work {next(m.numbers)}.treemrf"


def save(m):
    """A label that is set while the file is written stays out of it."""
    leave_lesson(m)
    steps = [history and history.now for history in m.histories]
    with m.jobs_held():
        m.shortcut(Qt.Key_S, CONTROL | SHIFT)
        m.name_file(path := new_path(m))
        if m.chance(0.3):
            try_to(m, label)
    m.settle()
    m.saved[path] = path.stat().st_mtime_ns, steps
    assert m.window.isWindowModified() == (m.work is not steps[INFERENCE])


def save_again(m):
    """A tab that is left over from other work stays out of the file, unless it has been changed."""
    leave_lesson(m)
    path = m.window.session.path
    need(path in m.saved and m.saved[path][0] == path.stat().st_mtime_ns)
    changed = {name for name, part in m.window.session.parts.items() if part.modified}
    m.shortcut(Qt.Key_S, CONTROL)
    assert not m.window.isWindowModified()
    with reading_workspace(path) as workspace:
        assert changed <= set(workspace.parts)
        kept = [name in workspace.parts for name in ("inference", "learning", "findings")]
    steps = [history.now if is_kept else None for history, is_kept in zip(m.histories, kept, strict=True)]
    m.saved[path] = path.stat().st_mtime_ns, steps


def reopen(m, path=None):
    path = path or m.any_of(m.saved)
    stamp, steps = m.saved[path]
    need(stamp == path.stat().st_mtime_ns)
    open_file(m, path)
    m.histories = [History([step]) if step else old for step, old in zip(steps, m.histories, strict=True)]


def think_of_closing(m):
    need(m.window.isWindowModified())
    m.shortcut(Qt.Key_Q, CONTROL)
    m.answer("Cancel")
    assert m.window.isVisible()


def close_and_come_back(m):
    save(m)
    path = list(m.saved)[-1]
    m.shortcut(Qt.Key_Q, CONTROL)
    if on_top():
        m.answer("Don’t save")
    assert not m.window.isVisible()
    m.window.deleteLater()
    m.launch()
    reopen(m, path)


ACTIONS = {
    open_model: 1,
    open_during_an_animation: 1,
    label_while_opening: 1,
    label_while_decomposing: 2,
    cancel: 1,
    undo_and_redo: 14,
    seek: 8,
    let_it_play: 2,
    switch_tab: 2,
    switch_theme: 0.3,
    switch_size: 2,
    save: 1.5,
    save_again: 2,
    reopen: 1,
    think_of_closing: 0.5,
}
