import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QPlainTextEdit

from treemrf.core.progress import report
from treemrf.learning import Run, learn
from treemrf_gui.learning.state import rounds
from treemrf_gui.learning.state.computation import RUN_JOB

CHAIN = {frozenset(("cloud", "rain")), frozenset(("rain", "wet"))}


def test_the_tab_opens_on_an_example_when_first_shown_and_plays_it(qtbot, hidden_tab):
    assert hidden_tab.jobs.idle
    hidden_tab.show()
    hidden_tab.jobs.wait()
    assert hidden_tab.document == "Planted forest"
    qtbot.waitUntil(lambda: hidden_tab.state.shown.request.round > 0)
    hidden_tab.show_round(hidden_tab.state.run.rows)
    hidden_tab.jobs.wait()
    assert "holds 17 of the 17 true" in hidden_tab.forest.subtitle


def test_the_forest_grows_from_nothing_to_the_chain_on_vertices_that_hold_still(user):
    places = [user.tab.forest.point_of(vertex) for vertex in range(4)]
    assert user.edges() == CHAIN
    user.key(Qt.Key_Home, Qt.ControlModifier)
    assert (user.edges(), user.tab.transport.counter.text()) == (set(), "round 0 of 240")
    user.enter(user.tab.toolbar.seed_box, "7")
    assert [user.tab.forest.point_of(vertex) for vertex in range(4)] == places


def test_next_change_visits_each_round_whose_model_has_other_edges_and_marks_them(user):
    user.choose(user.tab.toolbar.more_button, "Fresh perturbation each round")
    run = learn(user.state.document.table, redraw=True)
    forests = [user.named(run.model(t).edges) for t in range(run.rows)]
    changes = [t for t in range(1, run.rows) if forests[t] != forests[t - 1]]
    assert any(forests[t - 1] - forests[t] for t in changes)
    user.key(Qt.Key_Home, Qt.ControlModifier)
    for t in changes:
        user.click(user.tab.transport.next_change_button)
        assert (user.state.round, user.edges()) == (t, forests[t])
        assert user.named(user.tab.forest.entered) == forests[t] - forests[t - 1]
        assert user.named(user.tab.forest.left) == forests[t - 1] - forests[t]
    user.key(Qt.Key_BracketRight)
    assert "does not change after" in user.tab.transport.caption.text()
    user.key(Qt.Key_BracketLeft)
    assert user.state.round == changes[-2]


def test_the_first_row_costs_a_fair_coin_for_each_cell(user):
    user.key(Qt.Key_Home, Qt.ControlModifier)
    assert user.tab.transport.caption.text().startswith(f"Row 1 costs {4 * np.log(2):.2f} nats: cloud = ")
    bar = user.tab.inspector.tabBar()
    user.click(bar, bar.tabRect(1).center())
    assert user.tab.inspector.row_card.toPlainText().count("0.69") == 4


def test_a_click_on_a_plot_moves_the_timeline_and_a_step_moves_both_cursors(user):
    plots = user.tab.curves.regret, user.tab.curves.test_loss
    point = plots[1].point_at(100).toPoint()
    viewport = plots[1].childAt(point)
    user.click(viewport, viewport.mapFrom(plots[1], point))
    reached = user.tab.transport.position
    assert abs(reached - 100) <= 1
    user.key(Qt.Key_Period)
    assert [plot.cursor_x for plot in plots] == [reached + 1] * 2


def test_space_plays_to_the_end_and_stops(qtbot, user):
    user.tab.transport.speed_box.setCurrentText("1,000 rows/s")
    with qtbot.waitSignal(user.tab.transport.finished):
        qtbot.keyClick(user.tab.forest, Qt.Key_Space)
        assert user.tab.transport.playing
    user.settle()
    assert (user.state.round, user.edges()) == (240, CHAIN)
    assert user.tab.transport.caption.text() == "All rows are counted."


def test_rounds_that_pass_while_one_is_read_are_dropped(qtbot, user, monkeypatch):
    monkeypatch.setattr(rounds, "_MOST_STATES_INLINE", 0)
    shown = []
    user.state.round_shown.connect(lambda: shown.append(user.state.shown.request.round))
    for round in range(50):
        user.tab.transport.seek(round)
    user.settle()
    assert shown == [0, 49]


def test_playback_works_before_the_curves_and_a_cancelled_run_can_go_on(qtbot, user, monkeypatch):
    started, compute = threading.Event(), Run.compute

    def never_finish(run):
        started.set()
        while not threading.Event().wait(0.002):
            report("Learning", 0.0)

    monkeypatch.setattr(Run, "compute", never_finish)
    qtbot.keyClick(user.tab.toolbar.seed_box, Qt.Key_Up)
    qtbot.waitUntil(started.is_set)
    assert [request.title for request in user.tab.jobs.shown] == ["Learning"]
    qtbot.keyClick(user.tab.forest, Qt.Key_Comma)
    assert (user.state.shown.request.round, user.edges()) == (239, CHAIN)
    user.tab.jobs.cancel(RUN_JOB)
    qtbot.waitUntil(lambda: "stop at round 0" in user.tab.banner.text)
    monkeypatch.setattr(Run, "compute", compute)
    (button,) = (each for each in user.tab.banner.findChildren(type(user.tab.toolbar.inference_button)))
    user.click(button)
    assert len(user.tab.curves.regret.series[0].y) == 240


def test_hovering_shows_the_counts_of_a_vertex_and_of_an_edge(qtbot, user):
    forest, codes = user.tab.forest, user.state.document.table.codes
    qtbot.mouseMove(forest, QPoint(5, 5))
    qtbot.mouseMove(forest, forest.point_of(3))
    qtbot.waitUntil(lambda: forest.overlay.callout is not None)
    heads = int(codes[:, 3].sum())
    assert f">{heads}<" in forest.overlay.callout.html
    assert f"{(heads + 0.5) / 241:.3f}" in forest.overlay.callout.html
    qtbot.mouseMove(forest, (forest.point_of(0) + forest.point_of(1)) / 2)
    qtbot.waitUntil(lambda: forest.overlay.callout and "cloud – rain" in forest.overlay.callout.html)
    assert f">{(codes[:, 0] & codes[:, 1]).sum()} " in forest.overlay.callout.html


def test_each_way_of_picking_a_pair_says_why_it_is_in_or_out(qtbot, user):
    forest, card = user.tab.forest, user.tab.inspector.pair_card
    user.click(forest, (forest.point_of(0) + forest.point_of(1)) / 2)
    assert (user.state.pair, card.toPlainText()[:3]) == ((0, 1), "In:")
    user.click(forest, forest.point_of(0))
    user.click(forest, forest.point_of(2))
    assert "would close a cycle" in card.toPlainText()
    assert "cloud – rain" in card.toPlainText()
    user.click(user.tab.heat_map.viewport(), user.tab.heat_map.point_of((2, 3)).toPoint())
    assert user.state.pair == (2, 3)
    assert card.toPlainText().startswith("Out: its weight is not negative")
    user.tab.inspector.boxes[0].setFocus()
    qtbot.keyClick(user.tab.inspector.boxes[0], Qt.Key_Up)
    assert user.state.pair == (1, 3)


@pytest.mark.parametrize("columns", [5, 257, 700])
def test_a_heat_map_of_many_columns_keeps_the_lowest_pair(columns):
    scores = np.ones((columns, columns))
    scores[2, columns - 1] = -9
    heat = rounds.Heat.of(scores)
    assert len(heat.scores) <= rounds.MOST_CELLS
    assert heat.pair_at(*np.unravel_index(heat.scores.argmin(), heat.scores.shape)) == (2, columns - 1)


def test_keys_zoom_the_plots_around_the_current_round(user):
    plot = user.tab.curves.regret
    user.tab.show_round(120)
    user.settle()

    def places():
        return [plot.point_at(round).x() for round in (120, 130)]

    here, there = places()
    user.key(Qt.Key_Plus, Qt.ControlModifier)
    assert places() == pytest.approx([here, here + 2 * (there - here)])
    user.key(Qt.Key_0, Qt.ControlModifier)
    assert places() == pytest.approx([here, there])


def test_all_notes_are_shown_however_many(user, tmp_path):
    lines = [[f"answer {j}" for j in range(40)]]
    lines += [[str(-90 - j if i == j else (i + j) % 5 + 1) for j in range(40)] for i in range(60)]
    lines += [[f"{word}{j}" for j in range(40)] for word in ("Word", "WORD") * 2]
    (path := tmp_path / "wide.csv").write_text("\n".join(map(",".join, lines)))
    user.tab.open_files([path])
    user.opened()
    notes = user.state.document.notes
    user.click(user.tab.banner.buttons["All notes"])
    text = user.tab.findChild(QPlainTextEdit)
    assert len("".join(notes)) > 1500 and text.toPlainText().split("\n\n") == list(notes)
    user.qtbot.keyClick(text, Qt.Key_Escape)
    assert "Columns…" in user.tab.banner.buttons


def test_rows_that_are_grouped_say_so_until_they_are_shuffled(user, tmp_path):
    path = tmp_path / "towns.csv"
    path.write_text("pet,town\n" + "cat,Ayr\ndog,Ayr\n" * 50 + "cat,Rye\ndog,Rye\n" * 50)
    user.tab.open_files([path])
    user.opened()
    assert "grouped by “town”" in user.state.document.notes[0]
    user.choose(user.tab.toolbar.data_button, "Shuffle the rows")
    assert not user.state.document.notes
