import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtWidgets import QApplication

from treemrf import TreeMRF, formats
from treemrf_gui.canvas.painting import overlay
from treemrf_gui.inference.labelling.bars import Bars

QUESTION = "Is it rude to wake a passenger up if you are trying to walk around <b>&</b> stretch?"


@pytest.fixture
def weather(driver):
    states = [["rain", "dry"], ["never", "often", "always"]]
    table = [[0.1, 0.3, 0.6], [0.7, 0.2, 0.1]]
    driver.open(TreeMRF([[0, 1]], [[0.2, 0.8], [1, 1, 1]], [table], ["Sky", QUESTION], states))
    return driver


def survey(chain, n):
    model = chain(n)
    return TreeMRF(model.edges, model.unary, model.pairwise, states=[[f"no{v}", "yes"] for v in range(n)])


def test_a_card_has_the_whole_name_and_every_state_as_vectors(weather):
    text = " ".join(weather.written())
    assert QUESTION in text and "58.0% never 22.0% often 20.0% always" in text


def test_a_bar_labels_and_a_second_click_deletes(weather):
    weather.click_bar(QUESTION, "always")
    assert "60.0% rain 40.0% dry" in " ".join(weather.written())
    assert weather.panes.input.scene.cards.before[0, :2] == pytest.approx([0.2, 0.8])
    weather.click_bar(QUESTION, "always")
    assert weather.state.label(1) is None and "20.0% rain" in " ".join(weather.written())


def test_the_name_of_a_card_only_selects(weather):
    view = weather.panes.input
    up = view.scene.cards.faces[0].height / 2 * view.camera.card_zoom - 8
    weather.qtbot.mouseClick(view, Qt.LeftButton, pos=view.point_of(0) - QPoint(0, round(up)))
    assert weather.state.selected == 0 and not len(weather.state.labelled)


def test_a_card_of_many_states_has_the_likeliest_and_sums_up_the_rest(driver):
    driver.open(TreeMRF([], [np.arange(1.0, 21)], [], ["Die"], [[f"s{each}" for each in range(20)]]))
    assert "9.5% s19 50.0% 14 more" in " ".join(driver.written())  # 20 and 105 of 210
    view = driver.panes.input
    down = view.scene.cards.faces[0].height / 2 * view.camera.card_zoom - 8
    driver.qtbot.mouseClick(view, Qt.LeftButton, pos=view.point_of(0) + QPoint(0, round(down)))
    driver.press(QApplication.activePopupWidget().findChild(Bars).bars[2])
    assert "100% s2" in " ".join(driver.written())


def test_dots_become_cards_on_zooming_in_and_the_legend_follows(driver, chain):
    driver.open(survey(chain, 80))
    view = driver.panes.input
    assert not any("%" in each or "1st" in each for each in driver.written())
    for _ in range(20):
        if not view.camera.card_zoom:
            driver.key(Qt.Key.Key_Plus)
    driver.qtbot.waitUntil(lambda: view.legend[0].text == "labelled")
    assert "50.0%" in driver.written()


def test_beside_a_dot_a_question_keeps_what_tells_it_apart(driver, chain):
    names = [f"Which of these dishes do you serve? - dish {each}" for each in range(30)]
    driver.open(survey(chain, 30).replace(names=names))
    assert "dish 0" in driver.written() and driver.tab.minimumSizeHint().width() <= 1280


def test_spins_stay_dots(path):
    assert path.panes.input.scene.cards is None


def test_putting_the_others_away_makes_room_for_cards_and_one_pane_always_shows(driver, chain):
    driver.open(survey(chain, 21))
    view, (model, decomposition, side) = driver.panes.input, driver.tab.toolbar.switches
    for switch in (decomposition, side):
        if not switch.isChecked():
            driver.press(switch)
    driver.qtbot.waitUntil(lambda: not view.camera.card_zoom)
    driver.press(decomposition)
    driver.press(side)
    driver.qtbot.waitUntil(lambda: view.camera.card_zoom > 0)
    assert view.width() == driver.tab.width() and driver.written().count("50.0%") == 42
    driver.press(model)
    assert driver.panes.shown_views == [driver.panes.decomposition]
    assert [each.isChecked() for each in (model, decomposition, side)] == [False, True, False]
    driver.tab.commands["page.weights"].trigger()
    assert side.isChecked()


def test_opening_puts_away_only_what_the_cards_need_and_the_next_model_has_it_back(driver, chain):
    view, (_, decomposition, side) = driver.panes.input, driver.tab.toolbar.switches
    driver.open(survey(chain, 21))
    driver.qtbot.waitUntil(lambda: view.camera.card_zoom > 0)
    assert not decomposition.isChecked() and "F8" in driver.tab.banner.text
    driver.tab.commands["tool.split"].trigger()
    assert decomposition.isChecked()
    driver.open(survey(chain, 21))
    assert not decomposition.isChecked()
    for size in (3, 300):  # Cards that fit anyway, and cards that never would.
        driver.open(survey(chain, size))
        assert decomposition.isChecked()
        assert side.isChecked()
    driver.press(decomposition)
    driver.open(survey(chain, 3))
    assert not decomposition.isChecked()


def test_a_note_on_the_model_does_not_hide_the_key_that_brings_the_decomposition_back(driver, chain):
    driver.open(survey(chain, 21).replace(notes=["Read in haste."]))
    driver.tab.banner.add_note("Opened.")
    assert driver.tab.banner.text.startswith("Opened.  Read in haste.  F8 shows or hides the decomposition")
    driver.open(survey(chain, 3))
    assert "F8" not in driver.tab.banner.text


def test_a_network_too_large_for_cards_gets_the_room_for_its_names(driver, data_dir):
    driver.tab.window().resize(1280, 720)
    driver.open(formats.read_model(data_dir / "networks" / "alarm.bif"))
    driver.qtbot.waitUntil(lambda: driver.panes.input.width() == driver.tab.width())
    driver.open(model := formats.read_model(data_dir / "networks" / "hepar2.bif.gz"))
    assert driver.panes.shown_views == [driver.panes.input] and driver.tab.side.isVisible()
    driver.qtbot.waitUntil(lambda: len(set(driver.written()) & set(model.names)) >= 65)


def test_bringing_the_decomposition_back_leaves_the_side_to_return_with_the_next_model(driver, chain):
    _, decomposition, side = driver.tab.toolbar.switches
    driver.tab._switches.make_room(lambda width: float(width == driver.tab.window().width()))
    assert not decomposition.isChecked() and not side.isChecked()
    driver.press(decomposition)
    driver.open(survey(chain, 3))
    assert decomposition.isChecked() and side.isChecked()


def test_the_card_of_a_dot_hides_no_other_dot(driver, chain, monkeypatch):
    driver.open(survey(chain, 21))
    for switch in driver.tab.toolbar.switches:
        if not switch.isChecked():
            driver.press(switch)
    view, boxes = driver.panes.input, []
    driver.qtbot.waitUntil(lambda: view.is_settled() and not view.camera.card_zoom)

    def note(painter, scene, vertex, centre, zoom):
        boxes.append(QRectF(0, 0, *(scene.layout.boxes[vertex] * zoom)))
        boxes[-1].moveCenter(centre)

    monkeypatch.setattr(overlay, "draw_card", note)
    for vertex in range(21):
        view.set_hovered(vertex)
        view.grab()
    assert len(boxes) == 21
    assert not any(box.contains(view.point_of(vertex)) for box in boxes for vertex in range(21))
