from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from tests.gui.inference.features.test_editing import Editor
from treemrf import Network, TreeMRF, cover_from_parents
from treemrf.examples.models import find_example


@pytest.fixture
def editor(driver):
    return Editor(driver)


def type_probabilities(editor, name, text):
    editor.driver.click(vertex := editor.state.model.vertex(name))
    table = editor.selection.conditional
    first = table.model().index(0, len(editor.state.model.parents(vertex)))
    editor.qtbot.mouseClick(table.viewport(), Qt.LeftButton, Qt.NoModifier, table.visualRect(first).center())
    editor.write(text)


def test_the_sprinkler_is_built_from_nothing_and_gives_the_textbooks_answers(editor):
    editor.open(find_example("starter").build())
    editor.driver.tab.commands["edit.new_network"].trigger()
    editor.wait()
    for parent, name in ((None, "Cloudy"), (0, "Sprinkler"), (0, "Rain"), (1, "Wet")):
        if parent is not None:
            editor.driver.click(parent)
            editor.press(editor.selection.add_button)
        editor.type(editor.selection.name_box, name)
    editor.connect(2, 3)
    type_probabilities(editor, "Sprinkler", "0.1\n0.5\n")
    type_probabilities(editor, "Rain", "0.8\t0.2\t0.2\t0.8\n")
    type_probabilities(editor, "Wet", "0.99\n0.9\n0.9\n0\n")
    assert editor.selection.conditional.entries.headings == ["Sprinkler", "Rain", "yes", "no"]
    assert editor.state.marginals[:, 0] == pytest.approx([0.5, 0.3, 0.5, 0.6471])

    editor.connect(3, 0)
    assert "Cloudy" in editor.banner.text and len(editor.state.model.arcs) == 4


def test_adding_a_state_to_burglary_leaves_the_alarm_as_it_was(editor):
    editor.open(find_example("burglary").build())
    editor.driver.click(0)
    editor.press(editor.selection.more_button)
    assert editor.state.model.states[0] == ("yes", "no", "2")
    assert editor.state.marginals[2, 0] == pytest.approx(0.002516442)


def test_cutting_an_arrow_between_two_parents_keeps_your_own_decomposition(editor):
    tables = {"a": [0.5, 0.5], "b": [0.5, 0.5], "c": np.full((2, 2), 0.5), "d": np.full((2, 2, 2, 2), 0.5)}
    editor.open(Network.from_parents({"c": ["b"], "d": ["a", "b", "c"]}, tables))
    chain = [-1, 0, 1, 2]
    editor.state.revise("Chain", lambda now: replace(now, cover=cover_from_parents(now.model, chain)))
    editor.wait()
    editor.click_edge(1, 2)
    editor.key(Qt.Key_Delete)
    assert editor.state.model.arcs.tolist() == [[0, 3], [1, 3], [2, 3]] and editor.state.selected == -1
    assert editor.driver.tab.toolbar.method_box.currentText() == "your own"
    assert editor.state.cover.parent.tolist() == chain


def test_a_tree_with_arrows_takes_a_second_parent_and_gives_it_up(editor):
    given = [[0.9, 0.1], [0.2, 0.8]]
    editor.open(TreeMRF([[0, 1], [0, 2]], [[0.5, 0.5], [1, 1], [1, 1]], [given] * 2, "abc", bayesian=True))
    type_probabilities(editor, "b", "0.6\n")
    assert isinstance(editor.state.model, TreeMRF) and editor.state.model.bayesian
    editor.connect(1, 2)
    assert editor.state.model.parents("c") == (0, 1)
    np.testing.assert_allclose(editor.state.marginals[:, 0], [0.5, 0.4, 0.55])
    editor.click_edge(1, 2)
    editor.key(Qt.Key_Delete)
    assert editor.state.model.arcs.tolist() == [[0, 1], [0, 2]]
