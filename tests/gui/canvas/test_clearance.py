"""Nothing in a pane covers a vertex, and no two names read as one."""

from itertools import combinations
from unittest.mock import Mock

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF
from PySide6.QtGui import QImage, QPainter
from PySide6.QtTest import QTest

from treemrf.drawing.boxes import with_boxes
from treemrf.model.making.generators import generate
from treemrf_gui.canvas import Callout, Cards, Edges, Layout, Overlay, TreeView, lay_out
from treemrf_gui.canvas.painting import callout
from treemrf_gui.canvas.painting.cards import face_of

HTML = '<table width="130"><tr><td>one<br>two</td></tr></table>'


@pytest.fixture
def view(qtbot):
    view = TreeView("Tree")
    qtbot.addWidget(view)
    view.resize(600, 500)
    with qtbot.waitExposed(view):
        view.show()
    return view


def show(view, shape, n, kind="auto", seed=0):
    parent = generate(shape, n, seed=seed).forest.parent
    view.set_tree(lay_out(parent, kind), Edges.from_parents(parent), names=[str(each) for each in range(n)])


def covered(view, monkeypatch, vertex):
    """Return the vertices in view that this vertex's callout touches."""
    found, cheapest = [], callout._cheapest_box
    monkeypatch.setattr(callout, "_cheapest_box", lambda *parts: found.append(cheapest(*parts)) or found[-1])
    view.set_overlay(Overlay(callout=Callout(vertex, HTML)))
    view.grab()
    monkeypatch.undo()
    seen, box = view.picture().projection, found[-1][0]
    halves = seen.radii[:, None] if seen.halves is None else seen.halves
    reach = halves + np.array([box.width(), box.height()]) / 2
    return seen.vertices[(np.abs(seen.points - box.center().toTuple()) < reach).all(axis=1)].tolist()


@pytest.mark.parametrize(("shape", "n"), [("balanced", 63), ("random", 300), ("balanced", 3000)])
def test_a_callout_covers_no_vertex(view, monkeypatch, shape, n):
    show(view, shape, n, "tidy")
    assert not any(covered(view, monkeypatch, vertex) for vertex in range(0, n, n // 6))


def test_a_callout_covers_no_card(view, monkeypatch):
    faces = [face_of(f"Variable {each}", ["no", "yes"]) for each in range(7)]
    parent = (np.arange(7) - 1) // 2
    layout = with_boxes(lay_out(parent, "tidy"), np.array([(face.width, face.height) for face in faces]))
    view.set_tree(layout, Edges.from_parents(parent), cards=Cards(faces, np.full(7, -1)))
    assert view.camera.card_zoom
    assert not any(covered(view, monkeypatch, vertex) for vertex in range(7))


def test_the_fit_button_lies_outside_the_tree(view):
    show(view, "random", 300)
    QTest.keyClick(view, "+")
    assert view.fit_button.isVisible() and view.rect().contains(view.fit_button.geometry())
    assert not view.camera.viewport.intersects(QRectF(view.fit_button.geometry()))


@pytest.mark.parametrize("seed", range(3))
def test_names_keep_a_wide_space_apart(view, seed):
    show(view, "random", 300, seed=seed)
    view.look(view.camera.zoomed(1.5, QPointF(300, 250)))
    boxes = [box for box, _ in view.picture().lettering().names]
    assert len(boxes) > 10
    assert not any(one.adjusted(-7, -1, 7, 1).intersects(other) for one, other in combinations(boxes, 2))


@pytest.mark.parametrize("seed", range(3))
def test_no_name_stands_squarely_over_or_under_another_vertex_than_its_own(view, seed):
    parent = generate("random", 40, seed=seed).forest.parent
    names = [f"Weather station {each}" for each in range(40)]
    view.set_tree(lay_out(parent, "tidy"), Edges.from_parents(parent), names=names)
    seen, placed = view.picture().projection, view.picture().lettering().names
    assert len(placed) > 10
    for box, name in placed:
        for vertex, (x, y), radius in zip(seen.vertices, seen.points, seen.radii, strict=True):
            is_square = abs(x - box.center().x()) < box.width() / 4
            if is_square and abs(y - box.center().y()) < box.height() / 2 + radius + 6:
                assert name.split() == names[vertex].split()


def test_a_translucent_curve_is_nowhere_darker_than_its_ink(view):
    layout, pairs = Layout.from_positions([(0, 0), (1, 0), (2, 0)]), np.array([[0, 2]])
    view.set_tree(layout, Edges(pairs, np.array([0x50000000], np.uint32), 6.0, bowed=np.array([True])))
    image = QImage(600, 500, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        view.picture().strokes[0].paint(painter)
    assert np.array(image.constBits())[3::4].max() == pytest.approx(0x50, abs=3)


def test_a_caterpillars_spine_is_bolder_than_its_legs(view):
    show(view, "caterpillar", 40)
    painter, widths = Mock(), {}
    painter.drawLines = lambda lines: widths.update({painter.setPen.call_args[0][0].widthF(): len(lines)})
    view.picture().strokes[0].paint(painter)
    assert [widths[each] for each in sorted(widths)] == [19, 20]  # The last leg ends the spine.


def test_a_roaming_callout_with_no_room_is_docked_and_the_tree_then_holds_still(view):
    grid = np.argwhere(np.ones((12, 12)))
    view.set_tree(Layout.from_positions(grid), Edges(np.zeros((0, 2))))
    whole = view.camera.viewport
    green = '<table bgcolor="#00ff00" width="200" cellspacing="0"><tr><td>&nbsp;<br>&nbsp;</td></tr></table>'
    view.set_overlay(Overlay(callout=Callout(70, green, roams=True)))
    image, points = view.grab().toImage(), [view.point_of(each) for each in range(144)]
    rows = [y for y in range(500) if image.pixelColor(QPoint(300, y) * image.devicePixelRatio()) == "#00ff00"]
    assert len(rows) > 20 and min(rows) > view.camera.viewport.bottom() > max(each.y() for each in points)
    view.set_overlay(None)
    assert points == [view.point_of(each) for each in range(144)]
    show(view, "path", 5)
    assert view.camera.viewport == whole


def test_the_dock_is_released_only_once_its_callout_has_gone(view):
    view.set_tree(Layout.from_positions(np.argwhere(np.ones((12, 12)))), Edges(np.zeros((0, 2))))
    whole = view.camera.viewport
    view.set_overlay(Overlay(callout=Callout(70, "a callout that is wide<br>and tall", roams=True)))
    view.grab()
    view.release_dock()
    assert view.camera.viewport.height() < whole.height()
    view.set_overlay(None)
    view.release_dock()
    assert view.camera.viewport == whole
