from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from tests.gui.inference.features.test_lab import load, open_lab, ringed
from tests.oracles import check_hierarchical_cover, graph_of
from treemrf import generate
from treemrf.formats.workspace.archive import reading_workspace, write_workspace
from treemrf_gui.inference.features.lab.comparison import ComparisonWindow
from treemrf_gui.inference.state.document import Snapshot

FLAT = [3, 3, 3, -1, 3, 3, 3]


@pytest.fixture
def bring(driver, choose_file, tmp_path):
    def bring(parents):
        rows = "".join(f"v{v},{f'v{above}' * (above >= 0)}\n" for v, above in enumerate(parents))
        (tmp_path / "theirs.csv").write_text("vertex,parent\n" + rows)
        load(driver, choose_file, tmp_path / "theirs.csv")
        return open_lab(driver)

    return bring


def drawn(driver):
    """Return the parents of the vertices, as the decomposition pane has them."""
    above = {child: parent for parent, child in driver.panes.decomposition.scene.edges[0].pairs.tolist()}
    return [above.get(vertex, -1) for vertex in range(driver.state.model.n)]


def pick(driver, rows, row):
    driver.qtbot.mouseClick(
        rows.viewport(), Qt.LeftButton, pos=rows.visualItemRect(rows.topLevelItem(row)).center()
    )


def menu(driver):
    box = driver.tab.toolbar.method_box
    return [box.itemText(index) for index in range(box.count())]


def test_an_illegal_file_is_drawn_as_it_is_with_every_violation(path, bring):
    panel = bring([1, 3, 3, -1, 3, 4, 4])
    rows = panel.faults.rows
    assert drawn(path) == [1, 3, 3, -1, 3, 4, 4]
    assert path.panes.decomposition.subtitle == "your own, illegal: 2 violations"
    assert path.tab.banner.text.startswith("theirs.csv: Rule 3: v1 and v2 are neighbours")
    assert [rows.topLevelItem(row).text(0) for row in range(2)] == [
        "v1 and v2 are parted",
        "v5 and v6 are parted",
    ]
    pick(path, rows, 1)
    assert set(path.panes.input.shade) == set(ringed(path.panes.input)) == {4, 5, 6}
    assert "different children of v4" in panel.faults.message.text()
    assert not path.tab.commands["export.decomposition"].isEnabled()

    path.click(0)
    assert path.state.marginal(1)[1] == pytest.approx(0.9) and not len(path.panes.decomposition.overlay.path)
    for _ in range(2):
        path.tab.undo_stack.undo()
    path.jobs.wait()
    assert drawn(path) == [1, 3, 1, -1, 5, 3, 5] and "your own" not in menu(path) and not rows.isVisible()


def test_a_cycle_is_drawn_too(path, bring):
    panel = bring([1, 2, 0, -1, 3, 4, 5])
    assert drawn(path) == [1, 2, 0, -1, 3, 4, 5] and panel.faults.rows.topLevelItem(0).text(1) == "2"


def test_a_long_list_grows_as_it_is_scrolled(driver, bring):
    driver.open(generate("path", 252))
    rows = bring([-1] + [0] * 251).faults.rows
    for _ in range(3):
        driver.qtbot.keyClick(rows, Qt.Key_End)
    assert rows.topLevelItemCount() == 250


def test_repair_marks_what_moved_and_both_stay_in_the_menu(driver, bring):
    driver.open(generate("star", 4))
    panel, box = bring([3, -1, 1, 2]), driver.tab.toolbar.method_box
    assert "Rule 5: splitting at v3" in driver.tab.banner.text
    assert panel.faults.rows.topLevelItem(0).text(0) == "v3 leaves too many boundary vertices"
    assert set(ringed(driver.panes.decomposition)) == {3}
    driver.press(driver.tab.banner.buttons["Repair it"])
    driver.jobs.wait()
    assert drawn(driver) == [2, -1, 1, 0] and box.currentText() == "mended"
    assert check_hierarchical_cover(graph_of(driver.state.model), driver.state.cover.parent) == 4
    assert ringed(driver.panes.decomposition) == {0: "moved", 3: "", 1: "costs 1", 2: "costs 1"}
    driver.click(3, driver.panes.decomposition)
    assert "v3 was under v2, and is now under v0." in panel.advice.text()
    for name, parents in (("your own", [3, -1, 1, 2]), ("optimal", [-1, 0, 0, 0]), ("mended", [2, -1, 1, 0])):
        driver.choose(box, name)
        assert (drawn(driver), box.currentText()) == (parents, name)
        assert panel.faults.isVisible() == (name == "your own")


def test_mend_keeps_the_users_own_and_a_workspace_keeps_both(path, bring, tmp_path):
    deep = [1, 3, 1, -1, 3, 4, 5]
    path.press(bring(deep).mend_all_button)
    path.jobs.wait()
    assert set(ringed(path.panes.decomposition)) == {4, 5}
    for parents in (deep, FLAT):
        if parents is FLAT:
            bring(FLAT)
        write_workspace({"inference": path.state.snapshot()}, tmp_path / "a.treemrf")
        path.open(generate("star", 3))
        with reading_workspace(tmp_path / "a.treemrf") as workspace:
            saved = workspace.read("inference", Snapshot)
        path.state.restore(lambda saved=saved: saved, "a")
        path.jobs.wait()
        assert menu(path)[-2:] == ["your own", "mended"] and (drawn(path) == FLAT) == (parents is FLAT)
        path.choose(path.tab.toolbar.method_box, "your own")
        assert drawn(path) == parents


def test_an_edit_of_the_tree_drops_what_no_longer_fits_until_it_is_undone(path, bring):
    bring(FLAT)
    path.state.revise("Grow", lambda now: replace(now, model=generate("path", 8), evidence=None))
    path.jobs.wait()
    assert "your own" not in menu(path) and "optimal" in path.panes.decomposition.subtitle
    path.tab.undo_stack.undo()
    path.jobs.wait()
    assert drawn(path) == FLAT


def test_a_mended_decomposition_is_not_compared_as_the_users_own(path, bring):
    panel = bring([1, 3, 1, -1, 3, 4, 5])
    path.press(panel.mend_all_button)
    path.jobs.wait()
    path.press(panel.buttons["lab.compare"])
    path.jobs.wait()
    rows = path.tab.findChild(ComparisonWindow).this_tree.methods
    assert [rows.item(0, column).text() for column in (0, 1)] == ["mended", "3"]
