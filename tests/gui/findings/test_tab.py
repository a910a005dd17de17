import threading
import zipfile
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from treemrf.cli import main
from treemrf.columns.choices import ColumnChoice
from treemrf.core.progress import report
from treemrf.findings import analysis
from treemrf_gui.findings.forest.arrangement import arrange
from treemrf_gui.findings.forest.lettering import Lettering
from treemrf_gui.findings.state.outline import outline
from treemrf_gui.shell.job_status import JobStatus


def test_it_opens_on_the_penguins_and_then_follows_the_table_that_is_opened(newcomer, rows, file):
    newcomer.control(Qt.Key_2)
    newcomer.control(Qt.Key_3)
    tab = newcomer.window.tab
    assert tab.document == "Penguins" and ("island", "species") in newcomer.drawn()
    newcomer.drop(file("weather.csv", rows.to_csv(index=False)))
    assert newcomer.window.tab is tab and tab.document == "weather.csv"
    newcomer.click(tab.links.buttons["forbidden"])
    newcomer.control(Qt.Key_2)
    newcomer.drop(file("other.csv", rows[:99].to_csv(index=False)))
    newcomer.control(Qt.Key_3)
    assert tab.summary.text().startswith("99 rows") and not newcomer.choices.forbidden
    newcomer.accept_offer("Bring them back")
    newcomer.control(Qt.Key_1)
    newcomer.control(Qt.Key_3)
    assert tab.document == "weather.csv" and newcomer.choices.forbidden == (("rain", "wet"),)


def test_the_picture_the_table_the_command_and_the_report_give_the_same_links(analyst, tmp_path):
    main(["learn", str(tmp_path / "weather.csv"), "-o", str(tmp_path / "command.csv")])
    analyst.menu("File", "Export", "Links")
    links = pd.read_csv(analyst.choose_file(tmp_path / "links.csv"))
    pd.testing.assert_frame_equal(links, pd.read_csv(tmp_path / "command.csv"))
    assert set(zip(links.source, links.target, strict=True)) == analyst.drawn()
    analyst.control(Qt.Key_E)
    drawing = ElementTree.parse(analyst.choose_file(tmp_path / "links.svg"))
    assert {"cloud", "rain", "wet", "coin"} <= {each.text for each in drawing.iterfind(".//{*}text")}
    analyst.choose(analyst.turn_to(analyst.tab.predict).box, "wet")
    analyst.click(analyst.tab.buttons["export.report"])
    page = analyst.choose_file(tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Predicting: wet" in page and all(f"{each:.3f}" in page for each in links.strength)


def test_the_model_opens_in_inference_with_the_shares_of_the_rows(analyst, rows):
    analyst.click(analyst.tab.buttons["findings.infer"])
    assert analyst.window.tab is analyst.window.inference
    shares = [rows[name].value_counts(normalize=True) for name in rows]
    expected = [own[list(states)] for own, states in zip(shares, analyst.state.model.states, strict=True)]
    np.testing.assert_allclose(analyst.state.marginals, expected, atol=0.01)


def test_a_workspace_keeps_every_choice_and_how_the_columns_are_read(analyst, launch_again, tmp_path):
    tab = analyst.tab
    analyst.click(tab.links.buttons["forbidden"])
    analyst.click(tab.buttons["findings.columns"])
    dialog = QApplication.activeModalWidget()
    dialog.jobs.wait()
    dialog.options = replace(dialog.options, header=True)
    dialog.accept()
    dialog.jobs.wait()
    analyst.settle()
    analyst.choose(analyst.turn_to(tab.predict).box, "wet")
    analyst.turn_to(tab.what_if)
    analyst.click_text("grey")
    path = analyst.save(tmp_path / "w.treemrf")
    (tmp_path / "weather.csv").unlink()
    window = launch_again(path).window
    again = window.findings.tab
    assert (
        window.tab is again and not window.isWindowModified() and again.state.document.source.options.header
    )
    assert again.state.choices == analyst.choices and again.state.pair == ("rain", "wet")
    assert again.pages.currentWidget().text.toPlainText() == tab.what_if.text.toPlainText()


def test_a_workspace_with_a_picked_link_opens_over_another_table(analyst, file, tmp_path):
    analyst.click_link("rain", "wet")
    path = analyst.save(tmp_path / "w.treemrf")
    analyst.drop(file("other.csv", "p,q\n" + "a,x\nb,y\n" * 30))
    assert analyst.drawn() == {("p", "q")}
    told = []
    analyst.tab.state.computation.changed.connect(told.append)
    analyst.drop(path)
    assert told[:6] == ["links", "crossing", "groups", "what_if", "rows", "prediction"]
    assert analyst.tab.state.pair == ("rain", "wet") and ("rain", "wet") in analyst.drawn()


def test_links_show_before_the_groups_and_what_is_cancelled_can_go_on(newcomer, monkeypatch):
    choose, let_through = analysis.choose_mixture, threading.Event()

    def slowly(table, *rest):
        while "species" in table.names and not let_through.wait(0.002):
            report("Held")
        return choose(table, *rest)

    monkeypatch.setattr(analysis, "choose_mixture", slowly)
    newcomer.qtbot.keyClick(newcomer.window, Qt.Key_3, Qt.ControlModifier)
    newcomer.qtbot.waitUntil(lambda: bool(newcomer.tab) and "nats" in newcomer.words(), timeout=120_000)
    status = newcomer.window.findChild(JobStatus)
    newcomer.qtbot.waitUntil(status.isVisible)
    newcomer.click(status.cancel_button)
    newcomer.turn_to(newcomer.tab.groups)
    assert newcomer.drawn() and newcomer.words() == "Stopped."
    let_through.set()
    newcomer.accept_offer("Go on")
    assert "Group 1" in newcomer.words()


@pytest.mark.parametrize("words", [1, 3, 30])
@pytest.mark.parametrize("columns", [3, 8, 40])
def test_no_name_covers_another_or_leaves_the_picture(qapp, columns, words):
    generator = np.random.default_rng(columns)
    names = [f"{at} " + "word " * generator.integers(words) for at in range(columns)]
    links = [(names[generator.integers(at)], names[at]) for at in range(1, columns) if at % 7]
    boxes = arrange(outline(names, links), Lettering({}), 600, 0).boxes
    assert boxes.keys() == {*names} and all(0 < box.left() < box.right() < 600 for box in boxes.values())
    assert not any(one.intersects(other) for one, other in combinations(boxes.values(), 2))


def test_looking_at_the_findings_of_a_saved_table_changes_nothing(newcomer, rows, file, tmp_path):
    newcomer.drop(file("weather.csv", rows.to_csv(index=False)))
    newcomer.save(tmp_path / "w.treemrf")
    newcomer.control(Qt.Key_3)
    assert newcomer.tab.document == "weather.csv" and not newcomer.window.isWindowModified()


def test_a_workspace_whose_tabs_hold_different_tables_opens_as_it_was_saved(analyst, rows, file, tmp_path):
    analyst.click(analyst.tab.links.buttons["required"])
    analyst.drop(file("other.csv", rows[:99].to_csv(index=False)))
    analyst.accept_offer("Bring them back")
    path = analyst.save(tmp_path / "w.treemrf")
    analyst.drop(file("third.csv", rows[:50].to_csv(index=False)))
    analyst.drop(path)
    assert (analyst.window.learning.tab.document, analyst.window.tab.document) == ("other.csv", "weather.csv")
    assert analyst.choices.required and analyst.window.session.path == path


def test_the_example_gives_way_to_the_table_of_a_workspace(newcomer, rows, file, tmp_path):
    newcomer.control(Qt.Key_3)
    newcomer.control(Qt.Key_2)
    newcomer.drop(file("weather.csv", rows.to_csv(index=False)))
    newcomer.drop(newcomer.save(tmp_path / "w.treemrf"))
    newcomer.control(Qt.Key_3)
    assert newcomer.tab.document == "weather.csv"


def test_both_tabs_read_one_table_alike_and_a_workspace_holds_it_once(analyst, tmp_path):
    game = analyst.window.learning.tab.state
    analyst.click(analyst.tab.buttons["findings.columns"])
    dialog = QApplication.activeModalWidget()
    dialog.jobs.wait()
    dialog.options = dialog.options.choose("coin", ColumnChoice("aside"))
    analyst.click(dialog.buttons.button(dialog.buttons.StandardButton.Ok))
    assert game.document.table.names == ["cloud", "rain", "wet"] and len(game.document.test) == 80
    analyst.control(Qt.Key_Z)
    assert (
        game.document.table.names
        == analyst.tab.state.document.table.names
        == ["cloud", "rain", "wet", "coin"]
    )
    with zipfile.ZipFile(path := analyst.save(tmp_path / "w.treemrf")) as archive:
        assert sum(b"cloud,rain,wet" in archive.read(name) for name in archive.namelist()) == 1
    analyst.drop(path)
    found = game.document.snapshot.options.found
    assert (found.header, found.separator) == (True, ",")


@pytest.mark.parametrize("by_undo", [False, True])
def test_findings_follow_the_learning_tab_back_to_the_first_reading(analyst, tmp_path, by_undo):
    state = analyst.tab.state
    source = state.document.source
    state.read_again(replace(source, options=source.options.choose("coin", ColumnChoice("aside"))))
    analyst.settle()
    if by_undo:
        for key in (Qt.Key_2, Qt.Key_Z, Qt.Key_3):
            analyst.control(key)
    else:
        analyst.drop(tmp_path / "weather.csv")
    assert state.document.table.names == analyst.window.learning.tab.state.document.table.names
    assert "coin" in state.document.table.names
