import gc
import weakref

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from tests.oracles import Enumeration, label_likelihood
from treemrf import TreeMRF, generate
from treemrf_gui.inference.features.editing.panel import ModelPanel
from treemrf_gui.inference.state import shown
from treemrf_gui.shell import undo

LEFT, PLAIN, SHIFT = Qt.LeftButton, Qt.NoModifier, Qt.ShiftModifier


class Editor:
    def __init__(self, driver):
        self.driver, self.qtbot, self.state, self.wait = driver, driver.qtbot, driver.state, driver.jobs.wait
        self.view, self.stack, self.banner = driver.panes.input, driver.tab.undo_stack, driver.tab.banner
        self.panel = driver.tab.findChild(ModelPanel)
        self.selection = self.panel.selection

    def open(self, model, labelled=()):
        self.driver.open(model)
        self.driver.key(Qt.Key_L)
        for vertex in labelled:
            self.driver.click(vertex)
        self.key(Qt.Key_E)

    def click_at(self, point):
        self.qtbot.mouseClick(self.view, LEFT, PLAIN, point)
        self.wait()

    def click_edge(self, first, second):
        self.click_at((self.view.point_of(first) + self.view.point_of(second)) / 2)

    def drag(self, widget, points, keys=PLAIN, each=lambda: None):
        self.qtbot.mousePress(widget, LEFT, keys, points[0])
        for point in points[1:]:
            self.qtbot.mouseMove(widget, point)
            self.wait()
            each()
        self.qtbot.mouseRelease(widget, LEFT, keys, points[-1])
        self.wait()

    def connect(self, first, second):
        self.drag(self.view, [self.view.point_of(first), self.view.point_of(second)], SHIFT)

    def key(self, key):
        self.driver.key(key)
        self.wait()

    def press(self, button):
        self.driver.press(button)
        self.wait()

    def type(self, field, text):
        field.setFocus()
        self.qtbot.keyClick(field, Qt.Key_A, Qt.ControlModifier)
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key_Return)
        self.wait()

    def click_cell(self, row, column, keys=PLAIN):
        table = self.selection.potential
        self.qtbot.mouseClick(
            table.viewport(), LEFT, keys, table.visualRect(table.model().index(row, column)).center()
        )

    def write(self, text, each=lambda: None):
        """Press keys wherever the keyboard is."""
        for key in text:
            key = {"\t": Qt.Key_Tab, "\n": Qt.Key_Return}.get(key, key)
            self.qtbot.keyClick(QApplication.focusWidget(), key)
            each()
        self.wait()

    def type_cell(self, row, column, text):
        self.click_cell(row, column)
        self.write(text + "\n")

    def paste(self, text):
        QApplication.clipboard().setText(text)
        self.qtbot.keyClick(QApplication.focusWidget(), Qt.Key_V, Qt.ControlModifier)
        self.wait()

    def points(self):
        return {name: self.view.point_of(vertex) for vertex, name in enumerate(self.state.model.names)}

    def check(self, model, labels):
        """The marginals on show are those of enumerating ``model``, given these labels."""
        seen = {vertex: label_likelihood(model, vertex, label) for vertex, label in labels.items()}
        assert self.state.marginals == pytest.approx(Enumeration(model).marginals(seen))


@pytest.fixture
def editor(driver):
    return Editor(driver)


def agreeing(n, edges, agreement=0.9, noise=0.0):
    table = [[agreement, 1 - agreement], [1 - agreement, agreement]]
    return TreeMRF(edges, np.ones((n, 2)), [table] * len(edges), noise=noise)


PATH = [[0, 1], [1, 2], [2, 3], [3, 4]]


def near(points, others):
    return all((point - others[name]).manhattanLength() <= 2 for name, point in points.items())


def test_a_click_on_empty_space_adds_a_neighbour_there_and_nothing_else_moves(editor):
    editor.open(agreeing(5, PATH), labelled=[1])
    before, spot = editor.points(), editor.view.point_of(2) + QPoint(120, 15)
    editor.click_at(spot)
    editor.check(agreeing(6, [*PATH, [1, 5]]), {1: 1})
    assert near(before | {"v5": spot}, editor.points())
    editor.stack.undo()
    editor.check(agreeing(5, PATH), {1: 1})
    assert near(before, editor.points())
    editor.stack.redo()
    assert near(before | {"v5": spot}, editor.points())


def test_delete_removes_the_vertex_and_the_other_labels_stay_with_theirs(editor):
    editor.open(agreeing(5, PATH), labelled=[4, 1])
    before = editor.points()
    editor.key(Qt.Key_Delete)
    assert list(editor.state.model.names) == ["v0", "v2", "v3", "v4"]
    editor.check(agreeing(4, [[1, 2], [2, 3]]), {3: 1})
    assert near(editor.points(), before)
    editor.stack.undo()
    editor.check(agreeing(5, PATH), {1: 1, 4: 1})


def test_an_edge_is_cut_with_delete_and_another_drawn_with_shift(editor):
    editor.open(agreeing(5, PATH), labelled=[0])
    editor.click_edge(2, 3)
    editor.key(Qt.Key_Delete)
    editor.check(agreeing(5, [[0, 1], [1, 2], [3, 4]]), {0: 1})
    editor.connect(0, 4)
    editor.check(agreeing(5, [[0, 1], [1, 2], [3, 4], [0, 4]]), {0: 1})


def test_an_edge_that_would_close_a_cycle_is_refused_and_the_cycle_shown(editor):
    editor.open(agreeing(5, PATH))
    editor.connect(1, 4)
    assert "v1 cannot be connected to v4" in editor.banner.text
    assert {ring.vertex for ring in editor.view.overlay.rings} == {1, 2, 3, 4}
    assert editor.stack.count() == 0


def test_a_dragged_vertex_stays_where_it_is_dropped(editor):
    editor.open(generate("random", 12))
    before = editor.points()
    spot = (before["v3"] + editor.view.rect().center()) / 2 + QPoint(9, 17)
    editor.drag(editor.view, [before["v3"], spot])
    assert near(before | {"v3": spot}, editor.points())
    editor.stack.undo()
    assert near(before, editor.points())


def test_f2_renames_and_a_name_that_is_taken_is_refused(editor):
    editor.open(agreeing(5, PATH), labelled=[2])
    editor.key(Qt.Key_F2)
    editor.type(QApplication.focusWidget(), "<b>Leq</b>")
    assert editor.state.model.names[2] == "<b>Leq</b>"
    assert editor.driver.panes.input.hasFocus()
    editor.type(editor.selection.name_box, "v0")
    assert "named v0 already" in editor.banner.text
    assert editor.selection.name_box.text() == "<b>Leq</b>"
    editor.check(agreeing(5, PATH), {2: 1})


def test_typed_entries_of_a_vertex_and_of_an_edge_move_the_marginals(editor):
    editor.open(agreeing(3, PATH[:2]), labelled=[0])
    editor.driver.click(2)
    editor.type_cell(0, 1, "2,5")
    editor.click_edge(1, 2)
    editor.type_cell(1, 0, "4")
    tables = [[0.9, 0.1], [0.1, 0.9]], [[0.9, 0.1], [4, 0.9]]
    editor.check(TreeMRF(PATH[:2], [[1, 1], [1, 1], [2.5, 1]], tables), {0: 1})


@pytest.mark.parametrize("slowly", [True, False])
@pytest.mark.parametrize(
    "keys",
    [
        "sunny\t0.7\twet\t0.3\t",
        "sunny\t0.7\nwet\t0.3\n",
        [*"sunny", Qt.Key_Down, *"wet", Qt.Key_Right, *"0.3", Qt.Key_Up, Qt.Key_Delete, *"0.7\n"],
    ],
)
def test_a_table_is_typed_as_a_spreadsheet_is(editor, keys, slowly):
    editor.open(agreeing(3, PATH[:2]))
    editor.driver.click(2)
    editor.click_cell(0, 0)
    editor.write(keys, editor.wait if slowly else lambda: None)
    assert editor.state.model.states[2] == ("sunny", "wet")
    editor.check(TreeMRF(PATH[:2], [[1, 1], [1, 1], [0.7, 0.3]], [[[0.9, 0.1], [0.1, 0.9]]] * 2), {})


def test_f2_changes_a_part_of_a_cell(editor):
    editor.open(agreeing(3, PATH[:2]))
    editor.driver.click(2)
    editor.type_cell(0, 0, "suny")
    editor.write([Qt.Key_Up, Qt.Key_F2, Qt.Key_End, Qt.Key_Left, *"n\n"])
    assert editor.state.model.states[2][0] == "sunny"


def test_tab_passes_through_a_table_and_changes_nothing(editor):
    editor.open(agreeing(3, PATH[:2]))
    editor.driver.click(2)
    editor.click_cell(0, 0)
    editor.write("\t1\t\t\t")
    assert editor.selection.more_button.hasFocus()
    assert editor.stack.count() == 0


@pytest.mark.parametrize("first", ["", "x"])
def test_a_pasted_block_is_one_undo_step(editor, first):
    editor.open(agreeing(3, PATH[:2]))
    editor.driver.click(2)
    editor.click_cell(0, 0)
    editor.write(first)
    editor.paste('"sunny ""dry"""\t0,7\r\nwet\t0.3\r\n')
    model = editor.state.model
    assert (model.states[2], model.unary[2].tolist()) == (('sunny "dry"', "wet"), [0.7, 0.3])
    assert editor.stack.count() == 1
    editor.stack.undo()
    editor.check(agreeing(3, PATH[:2]), {})


def test_a_block_is_copied_from_edge_to_edge_and_one_value_fills_a_selection(editor):
    editor.open(TreeMRF(PATH[:2], [[1, 1]] * 3, [[[1, 2], [3, 4]], [[1, 1], [1, 1]]]))
    editor.click_edge(0, 1)
    editor.click_cell(0, 0)
    editor.click_cell(1, 1, SHIFT)
    editor.qtbot.keyClick(editor.selection.potential, Qt.Key_C, Qt.ControlModifier)
    copied = QApplication.clipboard().text()
    assert copied == "1\t2\n3\t4\n"
    editor.paste("5\n")
    editor.click_edge(1, 2)
    editor.click_cell(0, 0)
    editor.paste(copied)
    editor.check(TreeMRF(PATH[:2], [[1, 1]] * 3, [[[5, 5], [5, 5]], [[1, 2], [3, 4]]]), {})


@pytest.mark.parametrize(
    ("block", "words"), [("a\t2\nb\tmany", "not a number"), ("a\t1\nb\t2\nc\t3", "3 × 2 cells do not fit")]
)
def test_a_bad_block_is_refused_whole(editor, block, words):
    editor.open(agreeing(3, PATH[:2]))
    editor.driver.click(2)
    editor.click_cell(0, 0)
    editor.paste(block)
    assert words in editor.banner.text
    assert editor.stack.count() == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [("many", "not a number"), ("-1", "not negative"), ("0", "make your labels impossible")],
)
def test_a_bad_entry_is_refused_in_words_and_changes_nothing(editor, text, words):
    editor.open(agreeing(3, PATH[:2]), labelled=[0])
    editor.type_cell(1, 1, text)
    assert words in editor.banner.text
    assert editor.stack.count() == 1
    editor.check(agreeing(3, PATH[:2]), {0: 1})


def test_states_are_renamed_added_and_removed_but_never_from_under_a_label(editor):
    editor.open(generate("path", 3), labelled=[0])
    editor.qtbot.mouseClick(editor.selection.everywhere, LEFT, PLAIN, QPoint(8, 8))
    editor.type_cell(1, 0, "wet")
    editor.press(editor.selection.more_button)
    assert list(editor.state.model.states) == [("-1", "wet", "2"), ("-1", "wet"), ("-1", "wet")]
    editor.press(editor.selection.fewer_button)
    editor.press(editor.selection.fewer_button)
    assert "Delete its label first" in editor.banner.text
    assert editor.state.label_text(0) == "wet"


def test_marginals_follow_a_slider_live_and_one_drag_is_one_undo_step(editor):
    editor.open(generate("path", 5, noise=0.1), labelled=[0])
    slider, values = editor.panel.agreement.slider, []

    def check():
        values.append(slider.value() / 100)
        editor.check(agreeing(5, PATH, values[-1], 0.1), {0: 1})

    def at(share):
        return QPoint(round(7 + share * (slider.width() - 14)), slider.height() // 2)

    editor.drag(slider, [at(0.9), at(0.7), at(0.6)], each=check)
    editor.drag(slider, [at(0.6), at(0.4), at(0.2)], each=check)
    assert values == pytest.approx([0.7, 0.6, 0.4, 0.2], abs=0.03)
    editor.stack.undo()
    assert slider.value() / 100 == values[1]
    editor.stack.undo()
    editor.check(agreeing(5, PATH, 0.9, 0.1), {0: 1})


def test_a_slider_holds_still_when_its_drag_ends_belief_propagation(editor):
    editor.open(generate("path", 5, noise=0.5))
    usual = editor.driver.tab.side.width()
    editor.driver.key(Qt.Key_B)
    editor.wait()
    titles, slider = editor.driver.tab.panels.tabBar(), editor.panel.noise.slider
    editor.driver.qtbot.mouseClick(titles, Qt.LeftButton, pos=titles.tabRect(3).center())
    before = slider.mapToGlobal(slider.rect().topLeft()), slider.width()
    assert slider.isVisible() and editor.driver.tab.side.width() > usual
    editor.drag(slider, [QPoint(slider.width() // each, slider.height() // 2) for each in (2, 3, 4)])
    editor.wait()
    assert editor.driver.transport.isVisible()
    assert (slider.mapToGlobal(slider.rect().topLeft()), slider.width()) == before


def test_a_noise_that_makes_the_labels_impossible_is_refused_and_the_number_goes_back(editor):
    editor.open(generate("path", 5, agreement=1, noise=0.1), labelled=[0, 4, 4])
    editor.type(editor.panel.noise.box, "0.25")
    editor.type(editor.panel.noise.box, "0")
    assert "impossible" in editor.banner.text
    assert editor.panel.noise.box.value() == 0.25
    editor.check(agreeing(5, PATH, 1, 0.25), {0: 1, 4: 0})


def test_tables_of_its_own_are_safe_from_the_agreement_slider(editor):
    model = TreeMRF([[0, 1]], [[1, 3], [2, 1]], [[[1, 2], [3, 4]]])
    editor.open(model)
    editor.press(editor.panel.agreement.slider)
    editor.check(model, {})
    editor.press(editor.panel.replace_button)
    editor.check(agreeing(2, [[0, 1]]), {})
    assert editor.panel.agreement.slider.isEnabled() and editor.panel.agreement.box.text() == "0.900"
    editor.stack.undo()
    editor.check(model, {})
    assert (editor.panel.agreement.box.text(), editor.panel.noise.box.text()) == ("–", "0.000")


def test_the_fit_button_finds_the_share_of_edges_that_agree(editor):
    editor.open(generate("path", 5, noise=0), labelled=[0, 1, 2, 3, 4, 4])
    editor.press(editor.panel.fit_button)
    assert editor.panel.agreement.box.value() == pytest.approx(0.75, abs=0.002)


def test_a_new_tree_grows_from_one_vertex_by_keys_alone(editor):
    editor.driver.open(agreeing(5, PATH))
    editor.driver.key(Qt.Key_N, Qt.ControlModifier)
    editor.wait()
    for key in (Qt.Key_A, Qt.Key_Escape, Qt.Key_Insert):
        editor.key(key)
    editor.type(editor.selection.connect_box, "v0")
    assert editor.state.model.edges.tolist() == [[0, 1], [2, 0]]
    assert len({point.toTuple() for point in editor.points().values()}) == 3


def test_edits_that_overtake_each_other_still_reach_their_own_vertices(editor):
    editor.open(agreeing(5, PATH))
    for vertex in (1, 3):
        editor.state.select(vertex)
        editor.selection.remove_button.click()
    editor.wait()
    assert list(editor.state.model.names) == ["v0", "v2", "v4"]


def test_the_oldest_steps_leave_memory_and_the_rest_can_all_be_undone_and_redone_at_once(editor, monkeypatch):
    monkeypatch.setattr(undo, "MEMORY_BUDGET", 2000)  # Room for the last two edits.
    monkeypatch.setattr(shown, "_MOST_ENTRIES_INLINE", 0)
    editor.open(generate("path", 5, noise=0), labelled=[0])
    editor.type(editor.panel.agreement.box, "0.8")
    old = [weakref.ref(each) for each in (editor.state.stream, editor.state.model.pairwise.values)]
    editor.type(editor.panel.agreement.box, "0.7")
    editor.state.set_label(4, 0)
    editor.key(Qt.Key_Insert)
    editor.key(Qt.Key_Insert)
    gc.collect()
    assert [each() for each in old] == [None, None]
    for _ in range(6):
        editor.stack.undo()
    editor.wait()
    editor.check(agreeing(5, PATH, 0.7), {0: 1})
    for _ in range(3):
        editor.stack.redo()
    editor.wait()
    editor.check(agreeing(7, [*PATH, [4, 5], [5, 6]], 0.7), {0: 1, 4: 0})


def test_a_number_typed_after_a_drag_is_an_undo_step_of_its_own(editor):
    editor.open(generate("path", 5, noise=0))
    slider = editor.panel.noise.slider
    editor.drag(slider, [QPoint(x, slider.height() // 2) for x in (7, slider.width() // 2)])
    dragged = slider.value() / 100
    editor.panel.noise.box.setFocus()
    editor.type(editor.panel.noise.box, "0.125")
    editor.stack.undo()
    assert editor.state.model.noise == dragged > 0


def test_labels_are_cleared_though_an_edit_renumbers_the_vertices_first(editor):
    editor.open(agreeing(5, PATH), labelled=[4, 0])
    editor.selection.remove_button.click()
    editor.state.clear_labels()
    editor.wait()
    editor.check(agreeing(4, PATH[:3]), {})


def test_an_edit_is_made_though_an_undo_takes_the_drawing_away_first(editor, monkeypatch):
    monkeypatch.setattr(shown, "_MOST_ENTRIES_INLINE", 0)
    editor.open(agreeing(5, PATH), labelled=[0])
    editor.key(Qt.Key_Insert)
    editor.state.select(4)
    editor.stack.undo()
    editor.selection.remove_button.click()
    editor.wait()
    editor.check(agreeing(4, PATH[:3]), {0: 1})


def test_a_streams_labels_are_not_put_on_other_vertices_after_an_undo(editor, monkeypatch):
    monkeypatch.setattr(shown, "_MOST_ENTRIES_INLINE", 0)
    editor.open(agreeing(5, PATH))
    editor.key(Qt.Key_Insert)
    panel = editor.driver.tab.panels.page("Stream")
    panel.draw()
    editor.wait()
    failures = []
    editor.driver.jobs.failed.connect(failures.append)
    for _ in range(editor.stack.index()):
        editor.stack.undo()
    panel.use_button.click()
    editor.wait()
    assert ["tree changed" in str(each) for each in failures] == [True]
    editor.check(agreeing(5, PATH), {})


def test_the_models_that_a_drag_passes_through_are_freed(editor):
    editor.open(generate("path", 5, noise=0))
    slider, passed = editor.panel.noise.slider, []
    points = [QPoint(x, slider.height() // 2) for x in range(7, 108, 20)]
    editor.drag(slider, points, each=lambda: passed.append(weakref.ref(editor.state.model)))
    gc.collect()
    assert [each() is not None for each in passed] == [False, False, False, False, True]


def test_the_table_holds_still_when_its_first_weight_is_typed(editor):
    editor.open(agreeing(3, PATH[:2]))
    editor.driver.click(2)
    editor.press(editor.panel.replace_button)
    editor.click_cell(0, 1)
    table = editor.selection.potential
    before = table.mapToGlobal(table.rect().topLeft())
    assert editor.state.model.agreement is not None
    editor.type_cell(0, 1, "3")
    QApplication.processEvents()
    assert editor.state.model.agreement is None and table.mapToGlobal(table.rect().topLeft()) == before
