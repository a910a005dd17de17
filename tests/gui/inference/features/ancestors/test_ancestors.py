"""Six tips, of which the three in one clade are cows. Expected values come from enumerating all histories."""

import csv
import itertools
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication
from scipy.linalg import expm

import treemrf
from tests.gui.inference.pages import open_page
from tests.gui.menus import point_at
from treemrf.examples import bundled_path
from treemrf_gui.inference.features.labels_from_file import load_first_trait
from treemrf_gui.inference.state.trait import Clades
from treemrf_gui.look import theme

NEWICK = "(((a:1,b:1)ab:1,c:2)abc:1,((d:1,e:1)de:1,f:2)def:1)top;"
HOSTS = dict(zip("abcdef", ["cow", "cow", "cow", "pig", "pig", "cow"], strict=True))


@pytest.fixture
def farm(driver, tmp_path):
    (tmp_path / "six.nwk").write_text(NEWICK)
    (tmp_path / "six.csv").write_text(
        "tip,host\n" + "".join(f"{tip},{host}\n" for tip, host in HOSTS.items())
    )
    driver.open(treemrf.read_model(tmp_path / "six.nwk"))
    load_first_trait(driver.tab, tmp_path / "six.csv")
    driver.page = driver.tab.panels.page("Ancestors")
    settle(driver)
    return driver


def settle(driver):
    for _ in range(3):
        driver.jobs.wait()
        driver.qtbot.wait(1)


def histories(model, to_pig, to_cow):
    """Return every history that has the labels, and the probability of each."""
    q, known = np.array([[-to_pig, to_pig], [to_cow, -to_cow]]), {"cow": [0], "pig": [1], None: [0, 1]}
    rows = np.array(list(itertools.product(*(known[HOSTS.get(name)] for name in model.names))))
    chances = (np.array([to_cow, to_pig]) / (to_pig + to_cow))[rows[:, 0]]
    for (above, below), length in zip(np.sort(model.edges), model.lengths, strict=True):
        chances *= expm(q * length)[rows[:, above], rows[:, below]]
    return rows, chances


def type_rate(farm, old, new, text, table=None):
    table = table or farm.page.rates
    cell = table.visualRect(table.model().index(old, new)).center()
    farm.qtbot.mouseClick(table.viewport(), Qt.LeftButton, pos=cell)
    farm.qtbot.keyClick(table, text[0])
    editor = table.indexWidget(table.currentIndex())
    farm.qtbot.keyClicks(editor, text[1:])
    farm.qtbot.keyClick(editor, Qt.Key_Return)
    settle(farm)


def slow_rates(farm):
    type_rate(farm, 0, 1, "0.2")
    type_rate(farm, 1, 0, "0.1")
    rows, chances = histories(farm.state.model, 0.2, 0.1)
    return rows, chances / chances.sum()


def from_menu(farm, name, text):
    view = farm.panes.input
    at = view.point_of(farm.state.model.vertex(name))
    QApplication.sendEvent(view, QContextMenuEvent(QContextMenuEvent.Mouse, at, view.mapToGlobal(at)))
    menu = QApplication.activePopupWidget()
    entry = next(each for each in menu.actions() if each.text() == text)
    farm.qtbot.mouseClick(menu, Qt.LeftButton, pos=point_at(menu, entry))
    settle(farm)


def export_figure(farm, choose_file, path, height="100"):
    farm.press(farm.page.figure_button)
    settle(farm)
    dialog = QApplication.activeModalWidget()
    dialog.boxes[1].selectAll()
    farm.qtbot.keyClicks(dialog.boxes[1], height)
    farm.qtbot.keyClick(dialog, Qt.Key_Return)
    choose_file(path)
    settle(farm)
    return path


def test_a_phylogeny_is_drawn_to_scale_with_its_names_and_only_the_legend_that_it_needs(farm):
    view, vertex = farm.panes.input, farm.state.model.vertex
    x = {name: view.point_of(vertex(name)).x() for name in ("top", "abc", "ab", "a", "c")}
    assert np.array([x["abc"], x["ab"], x["a"], x["c"]]) - x["top"] == pytest.approx(
        np.array([1, 2, 3, 3]) * (x["a"] - x["top"]) / 3, abs=1.5
    )
    written = farm.written()
    assert [text for text in written if text in HOSTS] == list("cabfde")
    assert {"host", "0.2"} <= set(written) and written.count("cow") == 1 and "ambiguous" not in written
    farm.key(Qt.Key_L, Qt.ControlModifier)
    settle(farm)
    assert not view.legend and not farm.page.rates.isVisible()


def test_a_click_on_a_name_plays_its_tip_and_changes_no_label(farm):
    view, tip = farm.panes.input, farm.state.model.vertex("d")
    farm.qtbot.mouseClick(view, Qt.LeftButton, pos=view.point_of(tip) + QPoint(21, 0))
    assert (farm.state.trace.kind, farm.state.trace.vertex, len(farm.state.labelled)) == ("predict", tip, 6)


def test_the_page_is_only_for_a_phylogeny(farm, chain):
    panels = farm.tab.panels
    assert panels.currentWidget() is farm.page
    farm.open(chain())
    assert not panels.isTabVisible(panels.indexOf(farm.page)) and panels.currentIndex() == 0
    assert not farm.tab.commands["export.figure"].isVisible()


def test_typed_rates_give_the_marginals_and_the_changes_and_can_be_undone(farm):
    fitted = farm.state.model.rates
    assert "<b>ER</b>" in farm.page.comparison.text()
    rows, chances = slow_rates(farm)
    assert farm.state.marginals[:, 1] == pytest.approx(chances @ rows)
    above, below = np.sort(farm.state.model.edges).T
    gains = chances @ (rows[:, above] < rows[:, below]).sum(axis=1)
    assert farm.page.changes.model().index(0, 1).data() == f"{gains:.2f}"
    assert "not fitted" in farm.page.verdict.text() and "<b>" not in farm.page.comparison.text()
    type_rate(farm, 0, 1, "fast")
    assert "not a number" in farm.tab.banner.text
    for _ in range(2):
        farm.tab.undo_stack.undo()
    settle(farm)
    assert farm.state.model.rates == fitted and "<b>ER</b>" in farm.page.comparison.text()


def test_a_named_fit_joins_the_table_with_its_warning_until_a_label_changes(farm):
    farm.choose(farm.page.kind_box, "ARD")
    farm.press(farm.page.fit_button)
    settle(farm)
    rates = farm.state.model.rates.matrix
    expected = np.log(histories(farm.state.model, rates[0][1], rates[1][0])[1].sum())
    assert f"<b>−{-expected:.2f}</b>" in farm.page.comparison.text() and ">ER<" in farm.page.comparison.text()
    assert "6 labels cannot support" in farm.page.warnings.text()
    from_menu(farm, "a", "Delete label")
    assert not farm.page.comparison.isVisible() and not farm.page.warnings.isVisible()


def test_branches_show_the_likely_changes_or_the_best_history_until_the_page_is_left(farm):
    rows, chances = slow_rates(farm)
    view, parent = farm.panes.input, farm.state.model.forest.parent
    farm.choose(farm.page.view_box, "Probability of a change")
    settle(farm)
    changes = chances @ ((rows != rows[:, parent]) & (parent >= 0))
    assert view.scene.bold.tolist() == np.flatnonzero(changes >= 0.05).tolist()
    farm.choose(farm.page.view_box, "Most probable history")
    settle(farm)
    assert view.scene.colours.tolist() == [theme.state_colour(each).rgba() for each in rows[chances.argmax()]]
    open_page(farm, "Marginals")
    assert farm.panes.colouring is None and view.scene.marginals is not None


def test_the_summary_has_a_box_for_each_stretch(farm):
    slow_rates(farm)
    type_rate(farm, 0, 1, "0.05")
    farm.press(farm.page.summary_button)
    settle(farm)
    dialog = QApplication.activeModalWidget()
    assert {"cow: 4 tips", "pig: 2 tips"} <= set(farm.written(dialog.view))
    farm.qtbot.keyClick(dialog, Qt.Key_Escape)


def test_a_clade_collapses_or_opens_alone_and_a_button_brings_all_back(farm):
    from_menu(farm, "de", "Collapse clade")
    assert "2 tips · de" in farm.written() and "d" not in farm.written()
    from_menu(farm, "abc", "Open clade alone")
    assert [text for text in farm.written() if text in HOSTS] == list("cab")
    farm.press(farm.panes.input._corner)
    settle(farm)
    assert set(HOSTS) <= set(farm.written())


def test_insight_finds_the_odd_label_and_keeps_the_marks(farm):
    slow_rates(farm)
    page, view = open_page(farm, "Insight"), farm.panes.input
    farm.choose(page.question_box, "Which labels are contradicted?")
    settle(farm)
    assert view.overlay.rings[-1].vertex in map(farm.state.model.vertex, "def")
    farm.choose(page.question_box, "Which labelling is most probable?")
    settle(farm)
    assert [item.text for item in view.legend] == ["host", "cow", "pig"] and view.scene.badges is None


def test_a_collapsed_tree_can_be_edited_and_the_edit_undone(farm):
    from_menu(farm, "de", "Collapse clade")
    for name, text in (("c", "Remove vertex"), ("a", "Add neighbour")):
        from_menu(farm, name, text)
        assert "c" not in farm.written()
    for _ in range(2):
        farm.tab.undo_stack.undo()
        settle(farm)
    assert {"c", "2 tips · de"} <= set(farm.written())


def test_a_figure_has_its_size_its_legend_and_no_selection_and_is_white_in_the_dark(
    farm, choose_file, tmp_path, qapp
):
    farm.click(3)
    farm.choose(farm.tab.toolbar.layout_box, "circular")
    text = export_figure(farm, choose_file, tmp_path / "figure.svg").read_text()
    svg = ElementTree.fromstring(text)
    assert [round(float(svg.get(side).removesuffix("mm"))) for side in ("width", "height")] == [180, 100]
    assert {"host", "cow", "pig", "Rate model: ER", *HOSTS} <= {
        each.text for each in svg.findall(".//{*}text")
    }
    assert not any(mark in text for mark in ("<image", theme.palette().accent, theme.palette().path))
    theme.apply(qapp, dark=True)
    try:
        image = Image.open(export_figure(farm, choose_file, tmp_path / "figure.png", "60"))
    finally:
        theme.apply(qapp, dark=False)
    assert image.getpixel((0, 0)) == (255, 255, 255) and image.width == pytest.approx(180 / 25.4 * 600, abs=3)


@pytest.mark.parametrize(
    ("stem", "layout", "clicks", "written"),
    [("Poa_annua", "auto", 0, "Poa annua"), ("Poa_annua", "auto", 1, None), ("EPI_", "circular", 0, None)],
)
def test_one_click_makes_room_for_the_names_and_species_are_in_italics(
    driver, choose_file, tmp_path, stem, layout, clicks, written
):
    ends = ["".join(letters) for letters in itertools.product("abcdefg", repeat=3)]
    (tmp_path / "star.nwk").write_text(f"({','.join(f'{stem}{end}:1' for end in ends)});")
    driver.open(treemrf.read_model(tmp_path / "star.nwk"))
    driver.choose(driver.tab.toolbar.layout_box, layout)
    driver.tab.commands["export.figure"].trigger()
    settle(driver)
    dialog = QApplication.activeModalWidget()
    offer = dialog.enlarge.text()
    driver.press(dialog.enlarge)
    assert offer.endswith("{} × {} mm".format(*(box.value() for box in dialog.boxes)))
    assert "pt type" in dialog.names.text() and not dialog.enlarge.isEnabled()
    driver.qtbot.keyClick(dialog.boxes[1], Qt.Key_Down)
    assert "do not fit" in dialog.names.text()
    driver.press(dialog.enlarge)
    for _ in range(clicks):
        driver.qtbot.keyClick(dialog.species, Qt.Key_Space)
    driver.qtbot.keyClick(dialog, Qt.Key_Return)
    choose_file(path := tmp_path / "star.svg")
    settle(driver)
    styles = {each.text: each.get("font-style") for each in ElementTree.parse(path).findall(".//{*}text")}
    assert {styles[(written or stem) + end] for end in ends} == {"italic" if written else "normal"}


@pytest.mark.parametrize(("tips", "images"), [(10_000, 0), (10_001, 1)])
def test_a_figure_is_vector_up_to_ten_thousand_tips(driver, choose_file, tmp_path, tips, images):
    (tmp_path / "star.nwk").write_text(f"({','.join(f't{tip}:1' for tip in range(tips))});")
    driver.open(treemrf.read_model(tmp_path / "star.nwk"))
    driver.state.set_label(1, 1)
    driver.page = open_page(driver, "Ancestors")
    settle(driver)
    assert export_figure(driver, choose_file, tmp_path / "star.svg").read_text().count("<image") == images


def test_the_files_hold_the_marginals_under_the_traits_name(farm, choose_file, tmp_path):
    rows, chances = slow_rates(farm)
    for name in ("out.csv", "out.nex"):
        farm.press(farm.page.files_button)
        choose_file(tmp_path / name)
        settle(farm)
    written = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [float(row["P(pig)"]) for row in written] == pytest.approx(chances @ rows)
    assert '[&host="cow"' in (tmp_path / "out.nex").read_text()


def test_a_workspace_keeps_the_trait_the_comparison_and_the_clades(user, tmp_path):
    user.drop(path := bundled_path("islands.nex"))
    load_first_trait(user.window.inference, path)
    user.settle()
    state = user.state
    name = state.model.names[int(state.model.forest.parent[-1])]
    state.revise("Collapse", lambda now: replace(now, clades=Clades(collapsed=(name,))))
    user.settle()
    before, saved = state.document, user.save(tmp_path / "islands.treemrf")
    user.window.open_example("starter")
    user.settle()
    user.drop(saved)
    now = state.document
    assert (now.trait, now.clades, state.model.rates) == (before.trait, before.clades, before.trait.rates)
    assert now.trait.candidates(state.model, state.stream.evidence()) and now.input.layout.phylogram.wedges


def test_the_example_opens_with_its_trait_and_nothing_to_save(user):
    user.window.open_example("islands")
    user.settle()
    assert user.state.document.trait.name and not user.window.inference.undo_stack.modified


def with_habitats(driver, tmp_path, states):
    """Open a ladder of 64 tips, with runs of each state."""
    ladder = "(" * 63 + "t0:1" + "".join(f",t{tip}:1):1" for tip in range(1, 64)) + ";"
    (tmp_path / "ladder.nwk").write_text(ladder)
    rows = "".join(f"t{tip},habitat {tip // 4 % states}\n" for tip in range(64))
    (tmp_path / "ladder.csv").write_text("tip,habitat\n" + rows)
    driver.open(treemrf.read_model(tmp_path / "ladder.nwk"))
    load_first_trait(driver.tab, tmp_path / "ladder.csv")
    settle(driver)
    return driver.tab.panels.page("Ancestors")


def test_a_trait_opens_with_every_kind_compared(driver, tmp_path):
    page = with_habitats(driver, tmp_path, 3)
    assert "the best by AIC of ER, F81, SYM and ARD" in driver.tab.banner.text
    assert all(kind in page.comparison.text() for kind in ("ER", "F81", "SYM", "ARD"))
    assert "Did not try" not in driver.tab.banner.text + page.verdict.text()


def test_many_rates_can_be_read_and_typed_in_a_window_of_their_own(farm, tmp_path):
    page = with_habitats(farm, tmp_path, 8)
    assert page.rates.columnWidth(0) > page.fontMetrics().horizontalAdvance("0.01234")
    farm.press(page.whole_button)
    dialog = QApplication.activeModalWidget()
    type_rate(farm, 0, 7, "0.5", table := dialog.pages.currentWidget())
    assert farm.state.model.rates.matrix[0][7] == 0.5 and table.model().index(0, 7).data() == "0.5"
    assert 0 <= table.viewport().height() - table.verticalHeader().length() < table.rowHeight(0)
    farm.qtbot.keyClick(dialog, Qt.Key_Escape)


def test_removing_a_tip_keeps_the_rates_and_the_phylogram(farm):
    slow_rates(farm)
    rates = farm.state.model.rates
    farm.key(Qt.Key_E)
    farm.qtbot.mouseClick(
        farm.panes.input, Qt.LeftButton, pos=farm.panes.input.point_of(farm.state.model.vertex("a"))
    )
    farm.key(Qt.Key_Delete)
    settle(farm)
    assert "a" not in farm.state.model.names and farm.state.model.rates == rates
    assert farm.state.document.input.layout.phylogram is not None
