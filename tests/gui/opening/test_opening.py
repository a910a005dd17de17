import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialogButtonBox

from treemrf import Network, write_model

BIRDS = "((wren:1,robin:2)song:1,gull:3)bird;"
TRAITS = "species,diet\nwren,insects\nrobin,insects\ngull,fish\n"
RECORDS = "rain,wet,cold\n" + "yes,yes,no\nno,no,no\nyes,yes,yes\nno,yes,yes\n" * 10
DIAMOND = "BAYES 4  2 2 2 2  4  1 0  2 0 1  2 0 2  3 1 2 3  2 .5 .5  4 .9 .1 .1 .9  4 .6 .4 .4 .6  8" + (
    " .9 .1" * 2 + " .1 .9" * 2
)


@pytest.fixture
def birds(file):
    return file("birds.nwk", BIRDS)


def accept_dialog(user):
    box = QApplication.activeModalWidget().findChild(QDialogButtonBox)
    (button,) = (each for each in box.buttons() if box.buttonRole(each) == QDialogButtonBox.AcceptRole)
    user.qtbot.mouseClick(button, Qt.LeftButton)
    user.settle()


def learned(user):
    assert user.window.tab is user.window.learning.tab
    return user.window.tab.state.run


def test_a_dropped_file_opens_with_its_notes_and_is_never_moved(user, birds):
    event = user.drop(birds)
    assert set(user.state.model.names) == {"wren", "robin", "song", "gull", "bird"}
    assert user.state.model.notes and all(note in user.message for note in user.state.model.notes)
    assert user.window.windowTitle().startswith("birds.nwk") and event.dropAction() == Qt.CopyAction


def test_of_two_trees_the_second_is_named_as_not_opened(user, birds, file):
    user.drop(birds, file("fish.nwk", "(a,b);"))
    assert user.state.model.n == 5 and "Not opened: fish.nwk" in user.message


def test_a_file_from_the_open_dialog_is_in_the_recent_files_of_the_next_launch(user, file, launch_again):
    user.control(Qt.Key_O)
    user.choose_file(file("a, b.nwk", BIRDS))
    other = launch_again()
    other.menu("File", "Open recent", "a, b.nwk")
    assert user.state.model.n == other.state.model.n == 5


@pytest.mark.parametrize(("name", "text"), [("e.nwk", ""), ("cut.nwk", "((a,b"), ("w.treemrf", "text")])
def test_a_bad_file_is_refused_in_words_and_the_open_work_stays(user, file, name, text):
    user.click_vertex(3)
    user.drop(file(name, text))
    assert user.window.tab.banner.kind == "refusal" and user.message.startswith(name)
    assert user.labelled == [3] and user.window.windowTitle().startswith("Small tree")


def test_another_of_several_trees_can_be_chosen(user, file):
    user.drop(file("two.nwk", "(a,b)c;\n(d,e,f)g;"))
    assert user.state.model.n == 3
    user.accept_offer("Choose another tree…")
    user.qtbot.keyClick(QApplication.activeModalWidget(), Qt.Key_Escape)
    user.accept_offer("Choose another tree…")
    user.qtbot.keyClick(QApplication.activeModalWidget().focusWidget(), Qt.Key_Down)
    accept_dialog(user)
    assert set(user.state.model.names) == set("defg")


def test_a_loopy_graph_opens_and_offers_a_spanning_tree_even_at_launch(launch_again, file):
    user = launch_again(file("loop.csv", "source,target\na,b\nb,c\nc,a\n"))
    assert "cycle" in user.message and len(user.state.model.edges) == 3
    user.accept_offer("Take a spanning tree")
    assert (user.state.model.n, len(user.state.model.edges)) == (3, 2)


def test_lines_taken_for_comments_can_be_kept_and_stay_in_the_spanning_tree(user, file):
    user.drop(file("signs.edges", "a b\n% a\n% b\n"))
    assert "Skipped 2 comment lines" in user.message and user.state.model.n == 2
    user.accept_offer("Keep what was skipped")
    assert (user.state.model.n, len(user.state.model.edges)) == (3, 3)
    user.accept_offer("Take a spanning tree")
    assert (user.state.model.n, len(user.state.model.edges)) == (3, 2)


def test_a_loopy_network_offers_to_learn_its_closest_tree(user, file):
    user.drop(file("diamond.uai", DIAMOND))
    assert len(user.state.model.arcs) == 4
    user.accept_offer("Learn its closest tree")
    assert sorted(map(sorted, learned(user).leader().edges.tolist())) == [[0, 1], [0, 2], [1, 3]]
    assert user.window.tab.state.snapshot().truth[0].edges == ((0, 1), (0, 2), (1, 3), (2, 3))


@pytest.mark.parametrize("together", [True, False])
def test_a_table_of_traits_labels_its_tree(user, birds, file, together):
    traits = file("diet.csv", TRAITS)
    for files in [(traits, birds)] if together else [(birds,), (traits,)]:
        user.drop(*files)
    accept_dialog(user)
    assert user.state.label_text(user.state.model.vertex("gull")) == "fish"


def test_a_network_too_large_to_open_offers_its_closest_tree(user, tmp_path):
    pairs = [[u, v] for u in range(45) for v in range(u)]
    tables = [[0.5, 0.5]] * 45 + [[[[0.9, 0.1], [0.5, 0.5]]] * 2] * len(pairs)
    write_model(Network.from_parents([[]] * 45 + pairs, tables), tmp_path / "wide.bif")
    user.drop(tmp_path / "wide.bif")
    assert user.message.startswith("wide.bif") and user.state.model.n == 31
    assert list(user.window.tab.banner.buttons) == ["Learn its closest tree"]


def test_a_factor_on_three_variables_adds_no_vertex(user, file):
    user.drop(file("v.uai", "MARKOV 3  2 2 2  1  3 0 1 2  8 1 2 3 4 5 6 7 8"))
    assert user.state.model.names == ["0", "1", "2"]


def test_evidence_goes_with_its_model(user, file):
    user.drop(file("m.uai.evid", "1 1 0"), file("m.uai", "MARKOV 2 2 2 1 2 0 1 4 3 1 1 3"))
    assert user.state.marginals[0].tolist() == pytest.approx([0.75, 0.25])


@pytest.mark.parametrize(
    "text",
    [
        "vertex,label\nv1,+1\nv2,-1\nv1,-1\nv2,\n",
        "v1 +1\nv2 -1\nv1\nv2\n",
        "time,vertex,label\n1,v1,+1\n2,v2,-1\n3,v1,-1\n4,v2,\n",
    ],
)
def test_trials_on_the_open_tree_become_its_stream(user, file, text):
    user.drop(file("trials.csv", text))
    assert user.state.snapshot().label_stream.vertices.tolist() == [1, 2, 1, 2]


def test_a_slip_in_a_dropped_stream_is_named_and_the_tree_stays(user, file):
    user.drop(file("trials.csv", "vertex,label\nv1,+1\nv2,-1\nv1,maybe\nv2,\n"))
    assert "line 4: v1 has no state" in user.message and user.state.model.n == 31


def test_one_label_for_each_vertex_can_be_played_instead(user, file):
    user.drop(file("once.csv", "vertex,label\nv5,+1\nv2,-1\nv7,-1\n"))
    user.qtbot.keyClick(QApplication.activeModalWidget(), Qt.Key_Escape)
    user.accept_offer("Play as a stream")
    assert user.state.snapshot().label_stream.vertices.tolist() == [5, 2, 7]


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize(
    ("name", "text"), [("d.csv", "vertex,parent\nb,\nd,b\nc,d\n"), ("d.nwk", "(a,(c,e)d)b;")]
)
def test_a_dropped_decomposition_is_used_on_its_tree(user, file, name, text, together):
    path, cover = file("path.edges", "a b\nb c\nc d\nd e\n"), file(name, text)
    for files in [(cover, path)] if together else [(path,), (cover,)]:
        user.drop(*files)
    assert user.state.cover.parent.tolist() == [1, -1, 3, 1, 3] and "keeps every rule" in user.message


def test_a_dropped_decomposition_that_breaks_a_rule_says_so_and_can_open_as_a_tree(user, file):
    user.drop(file("path.edges", "a b\nb c\nc d\nd e\n"))
    user.drop(file("d.csv", "vertex,parent\nc,\na,c\nb,c\nd,b\n"))
    assert "Rule" in user.message and user.state.model.n == 5
    user.accept_offer("Open as a tree")
    assert user.state.model.n == 4


def test_a_table_of_vertex_and_parent_is_a_decomposition_even_along_the_edges(user, file):
    user.drop(file("path.edges", "a b\nb c\nc d\n"))
    user.drop(file("d.csv", "vertex,parent\na,\nb,a\nc,b\nd,c\n"))
    assert user.state.cover.height == 4 and "keeps every rule" in user.message


def test_a_numbered_tree_is_not_taken_for_a_decomposition_of_the_open_one(user, file):
    user.drop(file("tree.csv", "id,parent\n0,\n" + "".join(f"{v},{v // 3}\n" for v in range(1, 20))))
    assert user.state.model.n == 20


def test_an_edge_list_opens_again_over_itself(user, file):
    for text in ("a,b\nb,c\n", "a,b\nb,c\nc,d\n"):
        user.drop(file("edges.csv", f"source,target\n{text}"))
    assert user.state.model.n == 4


def test_records_go_to_the_learning_tab_with_the_test_file_second(user, file):
    user.drop(file("test.csv", RECORDS[:-22]), file("train.csv", RECORDS))
    assert (len(learned(user).table), len(learned(user).test)) == (40, 38)


def test_a_model_and_a_table_each_go_to_their_tab(user, birds, file):
    user.drop(file("weather.csv", RECORDS), birds)
    assert user.window.tab is user.window.inference and user.state.model.n == 5
    assert user.window.learning.tab.state.run.table.names == ["rain", "wet", "cold"]


def test_the_guess_between_edges_and_records_can_be_overridden_both_ways(user, file):
    user.drop(file("pairs.csv", "source,target\na,b\na,c\nd,b\ne,c\n"))
    user.accept_offer("Open as a table")
    assert learned(user).table.names == ["source", "target"]
    user.accept_offer("Open as an edge list")
    assert user.window.tab is user.window.inference and user.state.model.n == 5


def test_a_large_file_joins_the_open_tree_only_if_it_names_its_vertices(user, file):
    names = [f"species number {v:020}" for v in range(15_000)]
    user.drop(file("tree.csv", "source,target\n" + "".join(f"{names[0]},{name}\n" for name in names[1:])))
    assert user.state.model.n == len(names)
    user.drop(file("stream.csv", "vertex,label\n" + "".join(f"{name},+1\n" for name in names * 2)))
    assert len(user.state.document.label_stream.vertices) == 2 * len(names)
    user.drop(file("other.csv", "source,target\n" + "".join(f"hub,other {name}\n" for name in names)))
    assert user.state.model.n == len(names) + 1


@pytest.mark.parametrize("way", ["drop", "dialog", "launch"])
def test_a_lessons_file_starts_the_lesson_and_leaves_the_model(user, file, launch_again, way):
    path = file("mine.toml", 'title = "Mine"\n[scene]\ntree = "path 3"\n[[step]]\ntext = "Look."\n')
    if way == "drop":
        user.drop(path)
    elif way == "dialog":
        user.control(Qt.Key_O)
        user.choose_file(path)
    else:
        user = launch_again(path)
    guide = user.window.lessons.guide
    assert guide.lesson.title == "Mine" and user.window.tab is guide.tab
    assert user.window.inference.state.model.n == 31


def test_a_line_above_a_stream_is_said_to_be_skipped(user, file):
    user.drop(file("trials.csv", "Monday morning\nvertex,label\nv1,+1\nv2,-1\nv1,\n"))
    assert "Skipped 1 line above the trials: “Monday morning”." in user.message


def test_a_tree_with_a_matrix_offers_its_characters_as_labels(user, file):
    user.drop(file("a.nex", "#NEXUS\nbegin data; matrix\na 0\nb 1\n; end; begin trees; tree t = (a,b); end;"))
    user.accept_offer("Label by a character…")
    accept_dialog(user)
    assert [user.state.label_text(vertex) for vertex in range(3)] == ["", "0", "1"]


def test_the_bundled_phylogeny_opens_with_its_traits(user):
    user.window.open_example("islands")
    user.settle()
    assert (len(user.state.labelled), user.state.model.rates.kind) == (120, "F81")
