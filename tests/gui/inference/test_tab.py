from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from treemrf import InputError, TreeMRF, read_model
from treemrf_gui.canvas import LegendItem, Overlay, Ring, Shape
from treemrf_gui.inference.features.marginals import MarginalsView
from treemrf_gui.inference.labelling.tools import Tool
from treemrf_gui.inference.panes import Colouring, Marks


def column_of(table, column):
    return [table.rows.index(row, column).data() for row in range(table.rows.rowCount())]


def sort_by(driver, table, column):
    header = table.horizontalHeader()
    at = QPoint(header.sectionViewportPosition(column) + header.sectionSize(column) // 2, 8)
    driver.qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=at)
    driver.jobs.wait()


def test_the_classes_and_the_edge_leaves_have_different_shapes(path):
    circle, diamond = Shape.CIRCLE, Shape.DIAMOND
    expected = [circle, circle, diamond, circle, diamond, circle, circle] + [Shape.LEAF] * 6
    assert path.panes.decomposition.scene.shapes.tolist() == expected


def test_hover_and_selection_are_shared_and_a_node_shades_its_component(path):
    view = path.panes.decomposition
    path.qtbot.mouseMove(view, view.point_of(5))
    path.click(5, view)
    assert path.panes.input.hovered == path.panes.input.selected == 5
    assert sorted(path.panes.input.shade) == [4, 5, 6]
    assert path.state.label(5) is None


def test_an_edge_leaf_can_be_selected(path):
    path.click(7 + 2, path.panes.decomposition)
    assert path.tab.card.heading.text() == "v2 – v3"


def test_a_failed_load_leaves_the_work_untouched(path):
    def fail():
        raise InputError("No good.")

    path.click(0)
    with path.qtbot.waitSignal(path.jobs.failed):
        path.tab.load(fail, "bad")
    assert (path.tab.document, path.state.label(0), path.tab.undo_stack.count()) == ("test", 1, 1)


def test_a_lone_vertex_opens_and_takes_a_label(driver):
    driver.open(TreeMRF([], [[1, 3]], []))
    assert driver.state.marginals[0] == pytest.approx([0.25, 0.75])
    driver.click(0)
    assert driver.state.marginals[0] == pytest.approx([0, 1])


def test_a_large_tree_is_recoloured_by_a_job_and_only_the_last_result_counts(driver, chain):
    driver.open(chain(10_000))
    driver.state.set_label(0, 1)
    driver.state.set_label(0, 0)
    assert "Recolouring…" in driver.tab.status
    driver.jobs.wait()
    assert driver.panes.input.scene.marginals[1] == pytest.approx([0.9, 0.1])
    assert "Recolouring…" not in driver.tab.status


def test_a_label_made_while_the_method_changes_is_kept(path):
    path.state.set_method("rooted")
    path.state.set_label(0, 1)
    path.jobs.wait()
    assert (path.state.cover.method, path.state.label(0)) == ("rooted", 1)


def test_a_label_made_while_the_others_are_cleared_is_kept(path):
    path.click(0)
    path.state.clear_labels()
    path.state.set_label(6, 1)
    path.jobs.wait()
    assert path.state.labelled.tolist() == [6]


def test_a_revision_of_the_edges_is_decomposed_again_and_keeps_the_labels(path):
    star = [[0, leaf] for leaf in range(1, 7)]
    path.click(0)
    path.state.revise("Rewire", lambda now: replace(now, model=now.model.replace(edges=star)))
    path.jobs.wait()
    assert path.panes.decomposition.subtitle == "height 2, optimal · χ* = 2"
    assert path.state.marginals[1:, 1] == pytest.approx(0.9)


def test_the_title_says_how_far_a_method_is_from_the_optimum(path):
    path.choose(path.tab.toolbar.method_box, "rooted")
    assert path.panes.decomposition.subtitle == "height 7, 4 above optimal · χ* = 3"


def test_a_refused_method_puts_the_chooser_back(driver, chain):
    driver.open(chain(10_000))
    driver.choose(driver.tab.toolbar.method_box, "cubic")
    assert driver.tab.toolbar.method_box.currentText() == driver.state.cover.method == "optimal"


def test_the_layout_chooser_redraws_both_trees(path):
    path.choose(path.tab.toolbar.layout_box, "radial")
    assert [view.scene.layout.kind for view in path.panes.views] == ["radial", "radial"]


def test_find_selects_by_part_of_a_name_or_says_that_there_is_none(driver, chain):
    driver.open(chain(3, names=["Oak", "Silver birch", "<b>x</b>"]))
    box = driver.tab.toolbar.find_box
    for text in ("BIRCH", "elm"):
        box.begin()
        driver.qtbot.keyClicks(box, text)
        driver.qtbot.keyClick(box, Qt.Key.Key_Return)
        driver.jobs.wait()
        assert driver.state.selected == 1
    assert "elm" in driver.tab.banner.text


def test_the_table_sorts_follows_the_labels_and_selects(driver, chain):
    driver.open(chain(3, names=["b10", "b9", "A"]))
    table = driver.tab.findChild(MarginalsView)
    sort_by(driver, table, 0)
    assert column_of(table, 0) == ["A", "b9", "b10"]
    sort_by(driver, table, 3)
    driver.click(2)
    driver.jobs.wait()
    assert column_of(table, 3) == ["0.820", "0.900", "1.000"]
    assert column_of(table, 1) == ["", "", "+1"]
    at = table.visualRect(table.rows.index(0, 0)).center()
    driver.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=at)
    assert driver.panes.input.selected == 0


def test_a_snapshot_brings_back_labels_cover_selection_and_positions(path, chain):
    path.click(0)
    positions = np.column_stack([np.arange(7.0), np.arange(7.0) ** 2])
    saved = replace(path.state.snapshot(), positions=positions)
    path.open(chain(3))
    path.state.restore(lambda: saved, "saved")
    path.jobs.wait()
    assert (path.state.cover, path.state.selected, path.state.label(0)) == (saved.cover, 0, 1)
    assert np.array_equal(path.panes.input.scene.layout.positions, positions)


def test_merged_revisions_of_the_model_keep_the_labels_and_undo_together(path):
    path.click(0)
    for noise in (0.1, 0.2):
        path.state.revise(
            "Noise", lambda now, noise=noise: replace(now, model=now.model.replace(noise=noise)), merge=True
        )
        path.jobs.wait()
        assert path.state.marginals[0, 1] == pytest.approx(1 - noise)
    path.tab.undo_stack.undo()
    assert path.state.marginals[0, 1] == pytest.approx(1)


def test_an_added_tool_gets_the_clicks_and_can_mark_and_colour(path):
    class Marker(Tool):
        name, shortcut = "Marker", "F12"

        def click(self, view, node, modifiers):
            self.panes.set_marks("marker", Marks(Overlay(rings=[Ring(node)])))
            self.panes.set_colouring(
                "marker", Colouring(np.full(7, 0xFF123456, np.uint32), [LegendItem("all")])
            )

    path.tab.add_tool(Marker(path.state, path.panes))
    path.key(Qt.Key.Key_F12)
    path.click(4)
    assert list(path.panes.input.overlay.rings) == [Ring(4)]
    assert set(path.panes.input.scene.colours) == {0xFF123456}
    assert path.state.label(4) is None


def test_a_real_phylogeny_takes_a_label_where_it_is_clicked(driver, data_dir):
    def wait_for_pictures():
        driver.qtbot.waitUntil(lambda: all(view.is_settled() for view in driver.panes.views), timeout=60_000)

    driver.open(read_model(data_dir / "trees" / "suchtree_ml_54k.tree.gz"))
    driver.panes.go_to(50_000)
    wait_for_pictures()
    driver.click(50_000)
    driver.jobs.wait()
    driver.transport.pause()
    wait_for_pictures()
    assert driver.state.marginals[50_000] == pytest.approx([0, 1])
