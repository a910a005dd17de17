import threading
from itertools import combinations, pairwise

import numpy as np
import pytest
from PySide6.QtCore import QBuffer, QPoint, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QContextMenuEvent, QImage, QPainter, QWheelEvent
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from treemrf.model.names import Numbered
from treemrf_gui.canvas import (
    Badges,
    Callout,
    DragMode,
    Edges,
    Layout,
    LegendItem,
    Overlay,
    Shape,
    Swatch,
    TreeView,
    lay_out,
)
from treemrf_gui.canvas.painting.layers import BACKGROUND_VERTICES
from treemrf_gui.canvas.painting.picture import Picture
from treemrf_gui.look import theme

LEFT = Qt.MouseButton.LeftButton
RED, GREEN = QColor("#ff0000"), QColor("#00ff00")


@pytest.fixture
def show(qtbot):
    def show(n=15, kind="auto", names=None):
        view = TreeView("Tree")
        qtbot.addWidget(view)
        view.resize(600, 500)
        view.show()
        qtbot.waitExposed(view)
        parent = (np.arange(n) - 1) // 2
        view.set_tree(lay_out(parent, kind), Edges.from_parents(parent), names=names or Numbered(n, "v"))
        qtbot.waitUntil(view.is_settled)
        return view

    return show


def record(signal):
    calls = []
    signal.connect(lambda *arguments: calls.append(arguments))
    return calls


def pixel(view, point):
    return view.grab().toImage().pixelColor(point * view.devicePixelRatioF())


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4).astype(int)


def drag(view, start, end):
    QTest.mousePress(view, LEFT, pos=start)
    QTest.mouseMove(view, end)
    QTest.mouseRelease(view, LEFT, pos=end)


def test_what_is_repainted_bit_by_bit_equals_a_whole_repaint(show):
    view = show(2000)
    steps = (
        lambda: view.set_legend([LegendItem("edge", Swatch.LINE)]),
        lambda: QTest.keyClick(view, Qt.Key.Key_Down),
        lambda: QTest.mouseClick(view, LEFT, pos=view.point_of(0)),
        lambda: view.set_overlay(Overlay([9, 4, 1], 0.5, callout=Callout(4, "weights", roams=True))),
        lambda: view.set_colours(np.full(2000, RED.rgba())),
        lambda: view.set_title("Tree", "a subtitle that is long enough to reach the button " * 3),
        lambda: view.zoom(2),
        lambda: view.set_drag_mode(DragMode.CONNECT),
        lambda: drag(view, view.point_of(0), QPoint(300, 5)),
    )
    for step in steps:
        step()
        QApplication.processEvents()
        on_screen = view.screen().grabWindow(view.winId()).toImage()
        assert np.array_equal(pixels(on_screen), pixels(view.grab().toImage()))


def test_a_click_reports_its_vertex_and_modifiers(show):
    view = show()
    clicks = record(view.vertex_clicked)
    for vertex in range(15):
        QTest.mouseClick(view, LEFT, Qt.KeyboardModifier.ControlModifier, view.point_of(vertex))
    assert clicks == [(vertex, Qt.KeyboardModifier.ControlModifier) for vertex in range(15)]


def test_a_double_click_counts_as_exactly_two_clicks(show):
    view = show()
    clicks = record(view.vertex_clicked)
    QTest.mouseDClick(view.windowHandle(), LEFT, pos=view.point_of(4))
    assert [vertex for vertex, _ in clicks] == [4, 4]


def test_hover_is_reported_on_entering_and_leaving_a_vertex(show):
    view = show()
    hovers = record(view.vertex_hovered)
    for point in (view.point_of(3), view.point_of(3) + QPoint(1, 0), QPoint(5, 60)):
        QTest.mouseMove(view.windowHandle(), point)
    assert hovers == [(3,), (-1,)]


def test_a_context_menu_request_names_the_vertex(show):
    view = show()
    requests, point = record(view.context_requested), view.point_of(6)
    QApplication.sendEvent(view, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, QPoint(7, 8)))
    assert requests == [(6, QPoint(7, 8))]


def test_edges_are_picked_only_on_request(show):
    view = show()
    edges, background = record(view.edge_clicked), record(view.background_clicked)
    middle = (view.point_of(0) + view.point_of(2)) / 2
    QTest.mouseClick(view, LEFT, pos=middle)
    view.set_edges_pickable(True)
    QTest.mouseClick(view, LEFT, pos=middle)
    assert (edges, len(background)) == ([(1,)], 1)


def test_dragging_pans_without_clicking_and_fit_undoes_it(show):
    view = show()
    clicks, before = record(view.vertex_clicked), view.point_of(1)
    drag(view, before, before + QPoint(40, 30))
    assert (view.point_of(1), clicks) == (before + QPoint(40, 30), [])
    QTest.mouseClick(view.fit_button, LEFT)
    assert view.point_of(1) == before
    assert not view.fit_button.isVisible()


@pytest.mark.parametrize("kind", ["tidy", "sideways", "radial"])
def test_the_wheel_zooms_about_the_pointer(show, kind):
    view = show(500, kind)
    at = view.point_of(200)
    gap = (view.point_of(255) - view.point_of(300)).manhattanLength()
    still = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(view, QWheelEvent(QPointF(at), QPointF(at), QPoint(), QPoint(0, 360), *still))
    assert (view.point_of(200) - at).manhattanLength() <= 3
    assert (view.point_of(255) - view.point_of(300)).manhattanLength() > 2 * gap
    QTest.keyClick(view, Qt.Key.Key_0)
    assert view.point_of(200) == at


def test_zooming_at_a_blank_spot_of_a_large_tree_still_arrives_at_vertices(show, qtbot):
    view = show(20_000, "radial")
    for _ in range(25):
        view.zoom(1.4, QPointF(20, 60))
    qtbot.waitUntil(view.is_settled)
    assert view.picture().lettering().named


def test_a_vertex_can_be_dragged_while_the_others_hold_still(show):
    view = show()
    view.set_drag_mode(DragMode.MOVE)
    moves, root, target = record(view.vertex_moved), view.point_of(0), QPoint(30, 70)
    drag(view, view.point_of(9), target)
    assert (view.point_of(9), view.point_of(0), moves[0][0]) == (target, root, 9)


def test_dragging_from_one_vertex_to_another_connects_them(show):
    view = show()
    view.set_drag_mode(DragMode.CONNECT)
    links = record(view.vertices_connected)
    drag(view, view.point_of(9), QPoint(30, 70))
    drag(view, view.point_of(9), view.point_of(2))
    assert links == [(9, 2)]


@pytest.mark.parametrize("n", [15, 20_000, BACKGROUND_VERTICES])
def test_vertices_show_their_colours_and_any_can_be_found_and_clicked(show, qtbot, n):
    view = show(n, "tidy")
    for colour in (RED, GREEN):
        view.set_colours(np.full(n, colour.rgba(), np.uint32))
        assert colour in [pixel(view, view.point_of(n - 3) - QPoint(0, up)) for up in (0, 1, 12)]
    clicks = record(view.vertex_clicked)
    view.centre_on(n - 3)
    qtbot.waitUntil(view.is_settled)
    QTest.mouseClick(view, LEFT, pos=view.point_of(n - 3))
    assert clicks[0][0] == n - 3
    assert n - 3 in view.picture().lettering().named


@pytest.mark.parametrize("n", [2, BACKGROUND_VERTICES + 1])
def test_a_late_picture_of_an_earlier_tree_is_dropped(show, qtbot, monkeypatch, n):
    view, gate, held = show(BACKGROUND_VERTICES, "tidy"), threading.Event(), []
    prepared, parent, earlier = Picture.prepared, (np.arange(n) - 1) // 2, view.scene.layout

    def held_up(*given):
        held.append(threading.current_thread())
        gate.wait()
        return prepared(*given)

    monkeypatch.setattr(Picture, "prepared", held_up)
    view.fit()
    qtbot.waitUntil(lambda: bool(held))
    view.set_tree(lay_out(parent, "tidy"), Edges.from_parents(parent))
    gate.set()
    held[0].join()
    for timer in view.findChildren(QTimer):  # Whatever still waits for the picture finds it now.
        if timer.isActive():
            timer.timeout.emit()
    assert view.picture() is None or view.picture().projection.camera.layout is not earlier
    qtbot.waitUntil(view.is_settled)
    assert view.picture().projection.camera.layout is view.scene.layout
    assert n > 2 or view.picture().projection.vertices.tolist() == [0, 1]


def test_a_label_keeps_its_badge_in_a_crowd(show):
    view = show(20_000)
    before = pixels(view.grab().toImage())
    view.set_badges(Badges(np.array([15_000]), lambda vertex: "+1"))
    rows, columns = np.nonzero((pixels(view.grab().toImage()) != before).any(axis=2))
    centre = np.array([columns.mean(), rows.mean()]) / view.devicePixelRatioF()
    assert len(rows) > 200
    assert np.abs(centre - view.point_of(15_000).toTuple()).max() < 25


def test_long_names_never_overlap_or_leave_the_pane(show):
    view = show(63, "radial", [f"A rather long name for vertex {i}" for i in range(63)])
    boxes = [box for box, _ in view.picture().lettering().names]
    assert len(boxes) > 15
    assert all(QRectF(QPointF(), view.camera.viewport.size()).contains(box) for box in boxes)
    assert not any(
        a.adjusted(1, 1, -1, -1).intersects(b.adjusted(1, 1, -1, -1)) for a, b in combinations(boxes, 2)
    )


def test_the_shade_covers_its_component_and_no_more(show):
    view = show()
    view.set_shade(np.array([1, 3, 4]))
    inside, outside = ((view.point_of(a) + view.point_of(b)) / 2 + QPoint(7, 0) for a, b in ((1, 3), (2, 5)))
    assert pixel(view, inside) == QColor(theme.palette().component)
    assert pixel(view, outside) == QColor(theme.palette().surface)


def test_the_path_is_bold_only_as_far_as_the_pulse(show):
    view = show()
    view.set_overlay(Overlay([3, 1, 0], pulse=1, colour=RED.name()))
    behind, ahead = (pixel(view, (view.point_of(a) + view.point_of(1)) / 2) for a in (3, 0))
    assert behind.green() < 30 < ahead.green() < ahead.red()


@pytest.mark.parametrize("vertex", [0, 7, 14])
def test_a_callout_stays_whole_and_leaves_its_vertex_uncovered(show, vertex):
    view = show()
    html = '<table bgcolor="#00ff00" width="200" cellspacing="0"><tr><td>&nbsp;<br>&nbsp;</td></tr></table>'
    view.set_overlay(Overlay(callout=Callout(vertex, html)))
    green = (pixels(view.grab().toImage())[..., :3] == (0, 255, 0)).all(axis=2)
    assert green.any(axis=0).sum() >= 198 * view.devicePixelRatioF()
    assert pixel(view, view.point_of(vertex) - QPoint(0, 12)) == QColor(theme.palette().vertex)


def test_a_second_edge_set_is_drawn_in_its_own_colour(show):
    view = show()
    view.set_edges(*view.scene.edges, Edges(np.array([[1, 2]]), RED.name(), 5.0, arrows=True))
    assert pixel(view, (view.point_of(1) + view.point_of(2)) / 2) == RED


def test_an_edge_to_a_missing_vertex_is_refused(show):
    with pytest.raises(ValueError, match="does not have"):
        show().set_edges(Edges(np.array([[0, 15]])))


def test_the_legend_takes_its_room_from_the_tree(show):
    view = show()
    bottom = view.camera.viewport.bottom()
    view.set_legend([LegendItem(swatch.name, swatch, mark="−1") for swatch in (*Shape, *Swatch)] * 9)
    assert view.point_of(14).y() < view.camera.viewport.bottom() < bottom - 40
    assert view.camera.viewport.height() > view.height() / 2


@pytest.mark.parametrize("n", [15, 20_000])
def test_an_export_matches_the_screen(show, n):
    view = show(n)
    view.set_marginals(np.random.default_rng(0).dirichlet([1, 1, 1], n))
    view.set_shade(np.arange(4))
    view.set_legend([LegendItem("component", Swatch.SHADE)])
    screen = view.grab().toImage()
    export = QImage(screen)
    export.fill(RED)
    with QPainter(export) as painter:
        view.still()(painter)
    assert np.abs(pixels(export) - pixels(screen))[2:-2, 2:-2].mean() < 1


def test_an_export_has_no_ring_for_the_selection_or_the_pointer(show):
    view = show()

    def exported():
        image = QImage(view.size(), QImage.Format_RGB32)
        with QPainter(image) as painter:
            view.still()(painter)
        return image

    plain, screen = exported(), view.grab().toImage()
    view.set_selected(1)
    view.set_hovered(2)
    assert view.grab().toImage() != screen and exported() == plain


def test_markup_in_a_name_stays_text_in_an_svg(show):
    view = show(1, names=["<b>x</b>"])
    buffer, svg = QBuffer(), QSvgGenerator()
    svg.setOutputDevice(buffer)
    with QPainter(svg) as painter:
        view.still()(painter)
    assert b"&lt;b&gt;x&lt;/b&gt;" in buffer.data().data()


def test_a_message_replaces_the_tree(show):
    view = show()
    point = view.point_of(0)
    view.set_message("Preparing…")
    view.zoom(2)
    assert view.vertex_at(point) == -1
    assert pixel(view, point) == QColor(theme.palette().surface)


def test_a_rare_label_keeps_its_mark_and_badge_among_thousands(show):
    view, tips = show(8191, "radial"), np.arange(4095, 8191)
    kinds = np.isin(tips, [5000, 7777]) * tips
    view.set_badges(Badges(tips, lambda vertex: f"rare {vertex}" if vertex in kinds else "usual", kinds))
    picture = view.picture()
    marked = picture.projection.vertices[picture.lettering().marked]
    assert (set(marked[:2]), len(marked) <= 600) == ({5000, 7777}, True)
    assert {5000, 7777} <= picture.lettering().badges.keys()


def test_names_hold_still_while_the_edges_change(show):
    view = show(names=[f"a long name {vertex}" for vertex in range(15)])
    names = list(view.picture().lettering().names)
    view.set_edges(Edges(np.array(list(combinations(range(15), 2)))))
    assert names
    assert view.picture().lettering().names == names


def test_a_bowed_edge_is_picked_on_its_curve_and_not_on_its_chord(show):
    view = show(3)
    view.set_tree(Layout.from_positions([[0, 0], [1, 0], [2, 0]]), Edges(np.array([[0, 2]])))
    view.set_edges(Edges(np.array([[0, 2]]), bowed=np.array([True])))
    middle = view.point_of(1)
    aside = QPoint(0, (middle - view.point_of(0)).x() // 2)
    assert view.edge_at(middle) == -1
    assert sorted([view.edge_at(middle + aside), view.edge_at(middle - aside)]) == [-1, 0]


@pytest.mark.parametrize("vertex", [0, 4, 11])
def test_a_roaming_callout_hides_no_vertex_and_no_lit_edge(show, vertex):
    view = show()
    html = '<table bgcolor="#00ff00" width="150" cellspacing="0"><tr><td>&nbsp;</td></tr></table>'
    path = [11, 5, 2, 0]
    view.set_overlay(Overlay(path, callout=Callout(vertex, html, roams=True)))
    y, x = np.nonzero((pixels(view.grab().toImage())[..., :3] == (0, 255, 0)).all(axis=2))
    box = QRectF(*np.array([x.min(), y.min(), np.ptp(x), np.ptp(y)]) / view.devicePixelRatioF())
    points = [view.point_of(each) for each in range(15)]
    points += [(points[one] + points[other]) / 2 for one, other in pairwise(path)]
    assert not any(box.adjusted(-12, -12, 12, 12).contains(point) for point in points)


def test_one_long_name_leaves_the_others_on_their_vertices(show):
    lettering = show(5, names=["a", "b", "c", "d", "Wet grass"]).picture().lettering()
    assert lettering.named == set(range(5)) and [name for _, name in lettering.names] == ["Wet grass"]
