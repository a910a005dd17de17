import errno
import os
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from treemrf import decompose
from treemrf.columns import encoder, plan
from treemrf.columns.choices import ColumnChoice, TableOptions
from treemrf.examples.models import STARTER
from treemrf.formats.tables.head import Head
from treemrf.formats.workspace import archive
from treemrf.formats.workspace.archive import reading_workspace, write_workspace
from treemrf.inference import Evidence
from treemrf.inference.label_stream import LabelStream
from treemrf_gui.inference.state.document import Snapshot
from treemrf_gui.learning.state.snapshot import Snapshot as Learning
from treemrf_gui.learning.state.snapshot import StoredFile
from treemrf_gui.workspace import session


def labels_in(path):
    with reading_workspace(path) as workspace:
        return workspace.read("inference", Snapshot).evidence.vertices.tolist()


@pytest.fixture
def full_disk(monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    return lambda: monkeypatch.setattr(os, "fsync", full)


@pytest.fixture
def slow_disk(monkeypatch):
    """Saves wait until this event is set."""
    ready = threading.Event()
    monkeypatch.setattr(session, "write_workspace", lambda *given: (ready.wait(20), write_workspace(*given)))
    yield ready
    ready.set()


def test_a_saved_workspace_brings_everything_back_in_another_window(user, launch_again, tmp_path):
    tab, positions = user.window.inference, np.random.default_rng(0).random((31, 2))
    user.click_vertex(3)
    user.state.set_label(5, (0.2, 0.7))
    changes = {"positions": positions, "label_stream": LabelStream("trials", [1, 2], [0, 1], 5)}
    user.state.revise("Change", lambda now: replace(now, cover=decompose(now.model, "centroid"), **changes))
    user.settle()
    tab.panes.decomposition.zoom(3)
    tab.panels.setCurrentIndex(tab.panels.count() - 1)
    user.save(tmp_path / "my work")

    other = launch_again(tmp_path / "my work.treemrf")
    now, view = other.state.snapshot(), other.window.inference.panes.decomposition
    assert (other.state.label(3), other.state.label(5), now.selected) == (1, (0.2, 0.7), 5)
    assert (now.cover.method, now.label_stream.expire_after) == ("centroid", 5)
    assert np.array_equal(now.positions, positions)
    assert np.allclose(other.state.marginals, user.state.marginals, rtol=1e-12)
    assert view.camera.zoom == 3 and other.window.inference.panels.currentIndex() == tab.panels.count() - 1
    assert other.window.windowTitle().startswith("my work.treemrf") and not other.window.isWindowModified()


def test_saving_names_the_table_and_a_copy_without_it_never_gains_its_rows(user, tmp_path):
    def parts_of(path):
        with reading_workspace(path) as workspace:
            return set(workspace.parts)

    (tmp_path / "survey.csv").write_text("rain,wet\n" + "yes,yes\nno,no\n" * 5)
    user.drop(tmp_path / "survey.csv")
    user.window.open_example("primates")
    user.settle()
    user.control(Qt.Key_S)
    assert QApplication.activeModalWidget().windowTitle().endswith("all the rows of survey.csv")
    whole = user.choose_file(tmp_path / "whole.treemrf")
    assert user.window.status.text().endswith("all the rows of survey.csv")
    user.menu("File", "Save a copy")
    copy = user.choose_file(tmp_path / "copy.treemrf")
    user.control(Qt.Key_S)
    assert parts_of(copy) == {"inference", "view"} and "learning" in parts_of(whole)
    whole.unlink()  # Or the dialog would ask whether to replace it.
    user.menu("File", "Save a copy")
    assert parts_of(user.choose_file(whole)) == {"inference", "view"}
    assert user.window.session.path is None and user.window.isWindowModified()


def test_a_file_in_format_1_still_opens(launch_again):
    user = launch_again(Path(__file__).with_name("version1.treemrf"))
    now, learning = user.state.snapshot(), user.window.learning.tab.state
    assert list(now.model.names) == ["rain", "wet", "slip"] and now.model.states[0] == ("no", "yes")
    assert (user.state.label(0), user.state.label(2), now.cover.method) == (1, (0.2, 0.6), "rooted")
    # Neighbours agree with probability 0.9, so wet has the weights 0.1 · 0.24 and 0.9 · 0.56.
    assert user.state.marginals[1].tolist() == pytest.approx([0.024 / 0.528, 0.504 / 0.528])
    assert (now.label_stream.vertices.tolist(), now.label_stream.expire_after) == ([0, 1, 0], 2)
    assert now.positions.tolist() == [[0, 0], [1, 1], [2, 0]]
    assert user.window.inference.panes.decomposition.camera.zoom == 2
    assert learning.run.table.names == ["rain", "wet", "cold"]
    assert (learning.run.settings.seed, learning.run.settings.perturbation, learning.round) == (7, 0.5, 10)


def test_the_modified_mark_follows_changes_saves_and_undo(user, tmp_path):
    marks = [user.window.isWindowModified()]
    for step in (
        lambda: user.click_vertex(3),
        lambda: user.save(tmp_path / "w.treemrf"),
        lambda: user.control(Qt.Key_Z),
        lambda: user.control(Qt.Key_S),
    ):
        step()
        marks.append(user.window.isWindowModified())
    assert marks == [False, True, False, True, False] and labels_in(tmp_path / "w.treemrf") == []


def test_save_never_replaces_a_workspace_by_something_that_was_opened_later(user, tmp_path):
    user.click_vertex(3)
    path = user.save(tmp_path / "w.treemrf")
    user.menu("Examples", "Decompose", "Star")
    user.control(Qt.Key_S)
    user.choose_file(tmp_path / "star.treemrf")
    assert (labels_in(path), labels_in(tmp_path / "star.treemrf")) == ([3], [])


def test_a_change_during_a_save_stays_unsaved(user, choose_file, slow_disk, tmp_path):
    user.click_vertex(3)
    user.control(Qt.Key_S)
    choose_file(tmp_path / "w.treemrf")
    user.click_vertex(4)
    slow_disk.set()
    user.settle()
    assert labels_in(tmp_path / "w.treemrf") == [3] and user.window.isWindowModified()


def test_save_asks_before_replacing_what_another_window_saved(user, launch_again, tmp_path):
    path = user.save(tmp_path / "w.treemrf")
    other = launch_again(path)
    for someone, vertex in ((other, 4), (user, 3)):
        someone.click_vertex(vertex)
        someone.control(Qt.Key_S)
    assert labels_in(path) == [4]
    user.answer("Replace it")
    assert labels_in(path) == [3]


def test_quitting_asks_only_about_unsaved_work_and_saves_it(user, tmp_path):
    user.click_vertex(3)
    user.control(Qt.Key_Q)
    user.answer("Cancel")
    assert user.window.isVisible()
    user.control(Qt.Key_Q)
    user.answer("Save")
    user.choose_file(tmp_path / "w.treemrf")
    assert labels_in(tmp_path / "w.treemrf") == [3] and not user.window.isVisible()


def test_quitting_waits_for_a_save(user, choose_file, slow_disk, tmp_path):
    user.click_vertex(3)
    user.control(Qt.Key_S)
    choose_file(tmp_path / "w.treemrf")
    user.window.close()
    assert user.window.isVisible() and QApplication.activeModalWidget() is None
    slow_disk.set()
    user.settle()
    assert labels_in(tmp_path / "w.treemrf") == [3] and not user.window.isVisible()


def test_a_full_disk_keeps_the_old_file_the_work_and_the_window(user, full_disk, tmp_path):
    path = user.save(tmp_path / "w.treemrf")
    user.click_vertex(3)
    full_disk()
    user.control(Qt.Key_Q)
    user.answer("Save")
    assert "the disk is full" in user.message and labels_in(path) == []
    assert user.window.isVisible() and user.window.isWindowModified()


def test_opening_over_unsaved_work_asks_nothing_and_undo_brings_it_back(user):
    user.click_vertex(3)
    user.menu("Examples", "Decompose", "Star")
    assert user.state.model.n == 25 and QApplication.activeModalWidget() is None
    user.control(Qt.Key_Z)
    assert (user.state.model.n, user.labelled, user.window.isWindowModified()) == (31, [3], True)


def test_work_that_was_set_aside_is_there_after_other_examples_and_a_restart(user, launch_again):
    user.click_vertex(3)
    for title in ("Star", "Path"):
        user.menu("Examples", "Decompose", title)
    user.control(Qt.Key_Q)
    assert not user.window.isVisible()
    other = launch_again()
    assert other.labelled == []
    other.menu("File", "Earlier work", "Small tree")
    assert other.labelled == [3]


def test_work_that_cannot_be_set_aside_on_disk_is_kept_in_memory_and_holds_up_quitting(user, full_disk):
    user.click_vertex(3)
    full_disk()
    for title in ("Star", "Path"):
        user.menu("Examples", "Decompose", title)
    user.control(Qt.Key_Q)
    user.answer("Cancel")
    user.menu("File", "Earlier work", "Small tree")
    assert user.labelled == [3]


def test_only_the_autosave_of_a_dead_window_is_recovered_and_only_once(qtbot, user, launch_again):
    user.click_vertex(3)
    shelf = user.window.recovery.shelf
    qtbot.waitUntil(shelf.autosave.exists)
    assert launch_again().labelled == [] and shelf.autosave.exists()
    shelf._lock.unlock()  # As the death of its process does.
    other = launch_again()
    assert other.labelled == [3] and other.window.isWindowModified() and "recovered" in other.message
    assert launch_again().labelled == []
    other.menu("Examples", "Small tree")
    assert not other.window.isWindowModified()


def test_work_that_the_user_discards_is_not_recovered(user, launch_again):
    user.click_vertex(3)
    user.window.recovery.autosave()
    user.control(Qt.Key_Q)
    user.answer("Don’t save")
    assert not user.window.isVisible() and launch_again().labelled == []


def test_earlier_work_goes_after_thirty_days_but_a_users_own_file_does_not(window):
    shelf = window.recovery.shelf
    old, new, own = shelf.new_path("old"), shelf.new_path("new"), shelf.folder / "mine.treemrf"
    for path, days in ((old, 31), (new, 29), (own, 99)):
        path.touch()
        os.utime(path, (path.stat().st_mtime - days * 86_400,) * 2)
    shelf.tidy()
    assert set(shelf.folder.iterdir()) == {new, own}


@pytest.mark.parametrize(
    "damage",
    [
        {"positions": np.zeros((3, 2))},
        {"evidence": Evidence(np.full(31, 7))},
        {"label_stream": LabelStream("", [99], [0])},
    ],
)
def test_a_workspace_whose_parts_do_not_fit_is_refused_by_name(user, tmp_path, damage):
    user.click_vertex(3)
    write_workspace({"inference": replace(user.state.snapshot(), **damage)}, tmp_path / "odd.treemrf")
    before = user.state.model
    user.drop(tmp_path / "odd.treemrf")
    assert user.window.tab.banner.kind == "refusal" and user.message.startswith("odd.treemrf")
    assert user.state.model is before and user.labelled == [3]


def test_a_table_of_format_1_opens_unmodified_and_says_what_is_read_differently(launch_again, tmp_path):
    part = Learning("c", file=StoredFile("c.csv", b"continent,coin\n" + b"NA,a\nEU,b\nAS,a\n" * 4))
    gone = {"v0": ColumnChoice("aside"), "coin": ColumnChoice(cap=3)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(archive, "VERSION", 1)
        write_workspace(
            {"learning": replace(part, options=TableOptions(columns=gone))}, tmp_path / "c.treemrf"
        )
    user = launch_again(tmp_path / "c.treemrf")
    document = user.window.learning.tab.state.document
    assert document.notes[0] == "Now read differently than when this was saved: “continent”."
    assert "“v0” do not apply" in document.notes[1] and list(document.snapshot.options.columns) == ["coin"]
    user.window.open_example(STARTER)  # as the start does, for the tab that the file leaves empty
    user.settle()
    assert not user.window.isWindowModified()


def test_a_workspace_keeps_the_rows_of_both_files_when_the_defaults_change(
    launch_again, tmp_path, monkeypatch
):
    for name, times in (("train.csv", 10), ("test.csv", 6)):
        (tmp_path / name).write_text("Our crops\n\ncrop,size\n" + "x,1\ny,2\n" * times + "Total,99\n")
    first = launch_again(tmp_path / "train.csv")
    first.window.learning.tab.open_test_file(tmp_path / "test.csv")
    first.settle()
    first.save(tmp_path / "t.treemrf")
    monkeypatch.setattr(Head, "skip_titles", lambda _: None)
    document = launch_again(tmp_path / "t.treemrf").window.learning.tab.state.document
    assert (document.table.names, len(document.table), len(document.test)) == (["crop", "size"], 20, 12)
    assert any("Total 99" in note for note in document.notes)


def test_a_workspace_keeps_its_columns_when_the_defaults_change(launch_again, tmp_path, monkeypatch):
    rows = "".join(
        f"{i * 7 % 40}.5,{('a', 'b', 'a;b', 'NA')[i % 4]},{i % 2},{0.5 + i % 2}\n" for i in range(40)
    )
    (tmp_path / "t.csv").write_text("x,y,z,weight\n" + rows)
    first = launch_again(tmp_path / "t.csv")
    first.save(tmp_path / "t.treemrf")
    monkeypatch.setattr(plan, "FEWEST_BINS", 7)
    monkeypatch.setattr(encoder, "usual_kind", lambda *_: None)
    old, new = (
        each.window.learning.tab.state.document for each in (first, launch_again(tmp_path / "t.treemrf"))
    )
    assert new.table.names == ["x", "y [a]", "y [b]", "z"] and new.table.state_counts[0] == 4
    assert np.array_equal(new.table.codes, old.table.codes) and new.notes == old.notes
