import csv
import json
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageSequence
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QFileDialog

import treemrf
from treemrf.formats import read_cover
from treemrf_gui.export.pictures import as_pillow
from treemrf_gui.inference.features.lab.comparison import ComparisonWindow


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def export(user, entry, path):
    user.menu("File", "Export", entry)
    return user.choose_file(path)


def export_picture(user, title, path):
    user.control(Qt.Key_E)
    user.choose_item(title)
    return user.choose_file(path)


def rendered(path, size):
    if path.suffix == ".svg":
        image = QImage(size, QImage.Format_RGB32)
        with QPainter(image) as painter:
            QSvgRenderer(str(path)).render(painter)
        return as_pillow(image)
    if path.suffix == ".pdf":
        if not shutil.which("pdftoppm"):
            pytest.skip("pdftoppm is not installed")
        subprocess.run(["pdftoppm", "-png", "-singlefile", "-r", "192", path, path], check=True)
        path = path.with_suffix(".pdf.png")
    with Image.open(path) as image:
        return image.convert("RGB").resize(size.toTuple())


def share_that_differs(picture, widget):
    pair = (picture, as_pillow(widget.grab().toImage()))
    one, other = (np.asarray(each.filter(ImageFilter.BoxBlur(2)), int) for each in pair)
    return (np.abs(one - other).max(axis=2) > 40).mean()


@pytest.mark.parametrize("extension", ["png", "svg", "pdf"])
def test_a_picture_matches_its_pane(user, tmp_path, extension):
    panes = user.window.inference.panes
    user.click_vertex(3)
    user.control(Qt.Key_End)
    user.state.hover(-1)
    picture = rendered(export_picture(user, "Input tree", tmp_path / f"p.{extension}"), panes.input.size())
    assert share_that_differs(picture, panes.input) < 0.005
    panes.input.zoom(2)
    assert share_that_differs(picture, panes.input) > 0.02


def test_an_svg_keeps_names_and_legend_as_literal_text(user, file, tmp_path):
    user.drop(file("t.nwk", "('<b>x</b>','a&b');"))
    path = export_picture(user, "Both panes", tmp_path / "p.svg")
    texts = {each.text for each in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")}
    assert {"<b>x</b>", "a&b", "Input tree", "Decomposition", "label"} <= texts


def test_every_text_of_an_svg_has_a_font_that_any_viewer_can_stand_in_for(user, tmp_path):
    texts = ElementTree.parse(export_picture(user, "Both", tmp_path / "a.svg")).iterfind(".//{*}text")
    assert {text.get("font-family").rpartition(", ")[2] for text in texts} == {"sans-serif"}


def test_the_comparison_exports_its_plot(user, tmp_path):
    user.menu("Tools", "Compare methods")
    page = user.window.findChild(ComparisonWindow).this_tree
    user.qtbot.mouseClick(page.export_button, Qt.LeftButton)
    assert "Depth histogram" in user.choose_file(tmp_path / "depths.svg").read_text()


def test_the_animation_has_a_long_frame_for_each_step_and_one_for_either_end(user, tmp_path):
    user.click_vertex(13)
    with Image.open(export(user, "Animation", tmp_path / "a.gif")) as gif:
        frames = [each.convert("RGB") for each in ImageSequence.Iterator(gif) if each.info["duration"] > 1000]
        assert gif.info["loop"] == 0
    assert len({frame.tobytes() for frame in frames}) == user.state.cover.depth[13] + 2


def test_an_animation_starts_from_the_label_that_the_click_replaced(user, tmp_path):
    def leaning(frame):
        red, _, blue = frame.getpixel(user.window.inference.panes.input.point_of(7).toTuple())
        return "+1" if red > blue else "-1"

    state = user.state
    user.click_vertex(13)
    user.click_vertex(13)
    trace, marginals = state.trace, state.marginals.copy()
    with Image.open(export(user, "Animation", tmp_path / "a.gif")) as gif:
        first, second, *_ = (each.convert("RGB") for each in ImageSequence.Iterator(gif))
    assert [leaning(first), leaning(second)] == ["+1", "-1"]
    assert (state.trace, state.previewing, state.label_text(13), state.selected) == (trace, False, "−1", 13)
    assert (state.marginals == marginals).all()


def test_the_construction_is_recorded_split_by_split_and_stays_where_it_was(user, file, tmp_path):
    user.drop(file("t.nwk", "((a,b)c,d)e;"))
    user.menu("Tools", "Step through the construction")
    panes = user.window.inference.panes
    colours = panes.colouring.colours.copy()
    with Image.open(export(user, "Animation", tmp_path / "a.gif")) as gif:
        assert len({each.convert("RGB").tobytes() for each in ImageSequence.Iterator(gif)}) == 5
    assert "not yet" in export_picture(user, "Input", tmp_path / "split.svg").read_text("utf-8")
    assert (panes.colouring.colours == colours).all()


@pytest.mark.parametrize("interruption", ["cancel", "click"])
def test_an_interrupted_animation_leaves_no_file(user, choose_file, tmp_path, interruption):
    user.click_vertex(13)
    (folder := tmp_path / "out").mkdir()
    user.menu("File", "Export", "Animation")
    choose_file(folder / "a.gif")
    if interruption == "cancel":
        user.window.job_status._refresh()  # By the time that its timer showed it, the job could be over.
        user.qtbot.mouseClick(user.window.job_status.cancel_button, Qt.LeftButton)
    else:
        user.click_vertex(2)
    user.settle()
    assert not list(folder.iterdir()) and ("not written" in user.message) == (interruption == "click")


def test_marginals_are_those_on_screen_and_no_name_is_a_formula(user, file, tmp_path):
    user.drop(file("t.nwk", "('=1+1','a,\"b\"')Zoë;"))
    user.click_vertex(user.state.model.vertex("Zoë"))
    rows = {row["vertex"]: row for row in rows_of(export(user, "Marginals", tmp_path / "m.csv"))}
    assert set(rows) == {"'=1+1", 'a,"b"', "Zoë"} and rows["Zoë"]["label"] == "+1"
    shown = user.state.marginal(user.state.model.vertex("=1+1"))[1]
    assert float(rows["'=1+1"]["P(+1)"]) == pytest.approx(shown, rel=1e-14)


def test_a_trace_needs_a_click_and_then_follows_the_ancestors(user, tmp_path):
    user.menu("File", "Export", "Trace")
    assert "Click a vertex first" in user.message
    user.click_vertex(13)
    rows = json.loads(export(user, "Trace", tmp_path / "t.json").read_text("utf-8"))
    assert list(dict.fromkeys(row["vertex"] for row in rows)) == [f"v{v}" for v in user.state.cover.path(13)]


def test_stream_results_have_a_row_for_each_trial(user, file, tmp_path):
    user.drop(file("trials.csv", "vertex,label\nv1,+1\nv2,-1\nv1,-1\nv2,\n"))
    rows = rows_of(export(user, "Stream", tmp_path / "s.csv"))
    assert [row["label"] for row in rows] == ["+1", "-1", "-1", ""]


@pytest.mark.parametrize("extension", ["uai", "bif", "graphml.gz"])
def test_an_exported_model_gives_the_same_probabilities(user, tmp_path, extension):
    back, rows = treemrf.read_model(export(user, "Model", tmp_path / f"m.{extension}")), np.eye(31, dtype=int)
    assert back.log_prob(rows) == pytest.approx(user.state.model.log_prob(rows))


@pytest.mark.parametrize("extension", ["csv", "graphml", "nwk"])
def test_an_exported_decomposition_reads_back(user, tmp_path, extension):
    path = export(user, "Decomposition", tmp_path / f"d.{extension}")
    assert read_cover(path, user.state.model).parent.tolist() == user.state.cover.parent.tolist()


def test_the_learning_tab_exports_its_curves_edges_model_plot_and_playback(user, file, tmp_path):
    user.drop(file("weather.csv", "rain,wet,cold,dark\n" + "yes,yes,no,a\nno,no,no,b\nyes,yes,yes,b\n" * 5))
    tab = user.window.tab
    tab.state.change_settings("Hide every edge", perturbation=1e6)
    user.settle()
    user.control(Qt.Key_End)
    run = tab.state.run
    curves = rows_of(export(user, "Curves", tmp_path / "c.csv"))
    assert [float(row["regret"]) for row in curves[: run.rows]] == run.regret.tolist()
    assert any(row["chow_liu_test_loss"] for row in curves)
    assert rows_of(export(user, "Edges", tmp_path / "none.csv")) == []
    user.menu("View", "Forest", "The leader")
    edges = [{row["source"], row["target"]} for row in rows_of(export(user, "Edges", tmp_path / "e.csv"))]
    model = treemrf.read_model(export(user, "Model", tmp_path / "m.bif"))
    assert {"rain", "wet"} in edges and len(edges) == len(model.edges)
    plot = tab.curves.regret
    picture = rendered(export_picture(user, plot.title, tmp_path / "p.png"), plot.size())
    assert share_that_differs(picture, plot) < 0.03
    with Image.open(export(user, "Animation", tmp_path / "a.gif")) as gif:
        assert gif.n_frames == run.rows + 1 and tab.state.round == run.rows


def test_an_export_during_playback_is_of_the_last_round_as_it_is_then_drawn(user, file, tmp_path):
    user.drop(file("weather.csv", "rain,wet,cold\n" + "yes,yes,no\nno,no,no\nyes,yes,yes\nno,no,yes\n" * 90))
    tab = user.window.tab
    user.menu("View", "Forest", "The average of all forests")
    assert tab.transport.playing and tab.state.round < tab.state.run.rows
    rows = rows_of(export(user, "Edges", tmp_path / "e.csv"))
    assert tab.state.shown.request.round == tab.state.run.rows
    expected = treemrf.learn(tab.state.run.table, learner="average")
    assert float(rows[0]["probability"]) == pytest.approx(expected.edge_probabilities()[0, 1])
    assert len(rows) == len(tab.forest.scene.edges[0].pairs)
    curves = rows_of(export(user, "Curves", tmp_path / "c.csv"))
    assert float(curves[expected.rows - 1]["average_regret"]) == pytest.approx(expected.regret[-1])


@pytest.mark.parametrize("by_dialog", [False, True])
def test_an_export_never_replaces_a_file_that_was_read(user, file, by_dialog):
    path = file("edges.csv", text := "source,target\na,b\nb,c\n")
    if by_dialog:
        user.control(Qt.Key_O)
    user.choose_file(path) if by_dialog else user.drop(path)
    user.menu("File", "Export", "Marginals")
    QApplication.activeModalWidget().setOption(QFileDialog.Option.DontConfirmOverwrite)
    user.choose_file(path)
    assert path.read_text() == text and "is an input too" in user.message


def test_the_extension_of_another_format_is_refused_but_a_mere_dot_is_not(user, tmp_path):
    (folder := tmp_path / "out").mkdir()
    export(user, "Model", folder / "x.nwk")
    assert "x.nwk: this is written as .graphml, .bif, .uai or .net" in user.message
    export(user, "Model", folder / "noise 0.5")
    assert [path.name for path in folder.iterdir()] == ["noise 0.5.graphml"]
