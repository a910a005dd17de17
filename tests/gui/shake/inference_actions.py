"""What a user does in the Inference tab. Each action says what it expects."""

from dataclasses import replace

import networkx as nx
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton

from tests.gui.shake.expected import OWN, YES_FIRST
from tests.gui.shake.expected_network import NetworkWork
from tests.gui.shake.hands import CONTROL, PLAIN, RIGHT, SHIFT, need, on_top
from tests.gui.shake.machine import INFERENCE
from treemrf.decomposition import methods_for
from treemrf_gui.canvas.painting.cards import rows_of
from treemrf_gui.inference.features.editing.conditional_editor import ConditionalEditor
from treemrf_gui.inference.features.editing.panel import ModelPanel
from treemrf_gui.inference.features.streams.panel import StreamPanel
from treemrf_gui.inference.labelling.bars import Bars
from treemrf_gui.inference.state.document import is_heavy


def is_network(m):
    return isinstance(m.work, NetworkWork)


def take_tool(m, name):
    m.turn_to_tab(INFERENCE)
    if not m.inference.commands[f"tool.{name}"].isChecked():
        m.shortcut(name[0])


def show_page(m, kind):
    m.turn_to_tab(INFERENCE)
    page = m.inference.findChild(kind)
    m.turn_to(m.inference.panels, m.inference.panels.indexOf(page))
    return page


def point_of(m, name, view=None):
    view, vertex = view or m.inference.panes.input, m.work.names.index(name)
    if view.vertex_at(view.point_of(vertex)) != vertex:
        m.shortcut(Qt.Key_0, CONTROL)
    need(view.vertex_at(view.point_of(vertex)) == vertex)
    if zoom := view.camera.card_zoom:  # A card's name stands for the dot.
        title = view.point_of(vertex) - QPoint(
            0, round(zoom * (view.scene.cards.faces[vertex].height / 2 - 8))
        )
        need(view.vertex_at(title) == vertex)
        return title
    return view.point_of(vertex)


def click_vertex(m, name, keys=PLAIN, view=None, **how):
    m.click(view or m.inference.panes.input, point_of(m, name, view), keys, **how)


def with_own_labels(m, tool):
    take_tool(m, tool)
    if m.inference.state.previewing:
        m.click(m.inference.findChild(StreamPanel).timeline.back_button)


def expect_label(m, name, *labels):
    """Expect the first of these labels that is possible."""
    for label in labels:
        if (work := m.work.labelled(name, label)).possible:
            if label != m.work.labels.get(name):
                m.expect(work)
            return
    assert "impossible" in m.inference.banner.text


def expect_edit(m, work):
    if not m.work.plain:
        m.adopt(INFERENCE)
    elif work.possible:
        m.expect(work)
    else:
        assert m.inference.banner.kind == "refusal"


def label(m):
    need(m.gate.is_set() or not is_heavy(m.inference.state.cover))  # There it would wait for its turn.
    with_own_labels(m, "label")
    name = m.any_of(m.work.names)
    click_vertex(m, name)
    count, old = len(m.work.states_of[name]), m.work.labels.get(name)
    view = m.inference.panes.input
    if view.camera.card_zoom:
        vertex = m.work.names.index(name)
        state, row = m.any_of([each for each in rows_of(view.scene.cards, vertex) if each[0] >= 0])
        down = (row.center().y() - view.scene.cards.faces[vertex].height / 2) * view.camera.card_zoom
        need(view.vertex_at(bar := view.point_of(vertex) + QPoint(0, round(down))) == vertex)
        m.click(view, bar)
        expect_label(m, name, None if state == old else state)
    elif count == 2:
        yes, no = (0, 1) if m.work.states_of[name] in YES_FIRST else (1, 0)
        expect_label(m, name, *{yes: (no, None), no: (None,)}.get(old, (yes, no, None)))
    else:
        state = m.any_of(range(count))
        m.click(on_top().findChild(Bars).bars[state])
        expect_label(m, name, None if state == old else state)


def label_softly(m):
    with_own_labels(m, "label")
    name = m.any_of(m.work.names)
    click_vertex(m, name, button=RIGHT)
    m.pick("Soft label")
    likelihood = tuple(m.any_of((0.0, 0.25, 0.5, 3.0)) for _ in m.work.states_of[name])
    for box, value in zip(on_top().boxes, likelihood, strict=True):
        m.type(box, str(value), Qt.Key_Tab)
    m.answer("OK")
    expect_label(m, name, likelihood)


def delete_label(m):
    with_own_labels(m, "label")
    name = m.any_of(m.work.labels)
    if m.chance(0.5):
        click_vertex(m, name, CONTROL)
    else:
        click_vertex(m, name, view=m.inference.panes.decomposition)
        m.shortcut(Qt.Key_Delete)
    expect_label(m, name, None)


def clear_labels(m):
    with_own_labels(m, "label")
    need(m.work.labels)
    m.shortcut(Qt.Key_L, CONTROL)
    m.expect(replace(m.work, labels={}))


def query(m):
    take_tool(m, "query")
    name = m.any_of(m.work.names)
    click_vertex(m, name, view=m.any_of(m.inference.panes.views))
    assert m.inference.card.heading.text() == name and "Query" in m.inference.status


def other_method(m):
    m.turn_to_tab(INFERENCE)
    method = m.any_of(each for each in methods_for(m.inference.state.model) if each != m.work.method)
    m.choose(m.inference.toolbar.method_box, method)
    return method


def change_method(m):
    m.expect(replace(m.work, method=other_method(m), parents=None))


def split(m):
    take_tool(m, "split")
    state, head = m.inference.state, m.any_of(range(m.work.n))
    click_vertex(m, m.work.names[head], view=m.inference.panes.decomposition)
    need(m.inference.commands["tool.split"].isChecked())  # It gives way when Insight paints an answer.
    parents = state.cover.parent.tolist()
    above = nx.DiGraph((parent, child) for child, parent in enumerate(parents))
    component = {head} | nx.descendants(above, head)
    vertex = m.any_of(sorted(component - {head}))
    click_vertex(m, m.work.names[vertex])
    pieces = nx.connected_components(m.work.graph.subgraph(component - {vertex}))
    if is_network(m) or all(len(nx.node_boundary(m.work.graph, piece)) <= 2 for piece in pieces):
        new = state.cover.parent.tolist()
        assert new[vertex] == parents[head]
        assert all(new[each] == parents[each] for each in set(range(m.work.n)) - component)
        m.expect(replace(m.work, method=OWN, parents=tuple(new)))
    else:
        assert m.inference.banner.kind == "refusal"


def select_to_edit(m):
    with_own_labels(m, "edit")
    editor = show_page(m, ModelPanel).selection
    name = m.any_of(m.work.names)
    click_vertex(m, name)
    return name, editor


def add_vertex(m):
    need(m.work.n < (8 if is_network(m) else 12))
    name, _ = select_to_edit(m)
    m.shortcut(Qt.Key_Insert)
    expect_edit(m, m.work.with_vertex(m.inference.card.heading.text(), name))


def remove_vertex(m):
    need(m.work.n > 1)
    name, _ = select_to_edit(m)
    m.shortcut(Qt.Key_Delete)
    expect_edit(m, m.work.without_vertex(name))


def cut_edge(m):
    with_own_labels(m, "edit")
    ends, view = m.any_of(m.work.links), m.inference.panes.input
    middle = (point_of(m, ends[0]) + point_of(m, ends[1])) / 2
    need(view.vertex_at(middle) < 0 and (edge := view.edge_at(middle)) >= 0)
    need({m.work.names[end] for end in view.scene.edges[0].pairs[edge]} == set(ends))
    m.click(view, middle)
    m.shortcut(Qt.Key_Delete)
    expect_edit(m, m.work.without_link(ends))


def connect(m):
    need(is_network(m) or not m.inference.state.model.bayesian)  # Such a tree may close a loop.
    first, _ = select_to_edit(m)
    second = m.any_of(name for name in m.work.names if name != first)
    point_of(m, second)
    start, end = point_of(m, first), point_of(m, second)
    need((end - start).manhattanLength() >= QApplication.startDragDistance())  # Any less is a click.
    m.drag(m.inference.panes.input, [start, end], SHIFT)
    if m.work.closes_cycle(first, second):
        assert m.inference.banner.kind == "refusal"
    else:
        expect_edit(m, m.work.with_link(first, second))


def move_vertex(m):
    name, _ = select_to_edit(m)
    start = point_of(m, name)
    m.drag(m.inference.panes.input, [start, start + QPoint(m.any_of((-35, 25)), m.any_of((-20, 30)))])
    m.expect(m.work)


def rename(m):
    old, editor = select_to_edit(m)
    new = m.any_of([f"<b>&{next(m.numbers)}", f"n {next(m.numbers)}", m.work.names[0]])
    m.type(editor.name_box, new)
    if new not in m.work.names:
        m.expect(m.work.renamed(old, new))


def type_probability(m):
    """The first of a row, so that those to its right make up the rest."""
    need(is_network(m) and m.work.plain)
    name, editor = select_to_edit(m)
    (scope, table), sheet = m.work.table_of(name), editor.findChild(ConditionalEditor)
    rows = table.reshape(-1, table.shape[-1]).copy()
    row, share = m.any_of(range(min(len(rows), 4))), m.any_of((0, 0.25, 0.9))
    need(rows[row, 1:].any() and abs(rows[row, 0] - share) > 1e-6)
    m.click(sheet.viewport(), sheet.visualRect(sheet.model().index(row, len(scope) - 1)).center())
    m.key(Qt.Key_F2)
    m.type(QApplication.focusWidget(), str(share))
    rows[row] = share, *(rows[row, 1:] * (1 - share) / rows[row, 1:].sum())
    expect_edit(m, m.work.with_table(scope, rows.reshape(table.shape)))


def add_state(m):
    need(is_network(m) and m.work.plain and m.work.labellings < 2000)
    name, editor = select_to_edit(m)
    need(not isinstance(m.work.labels.get(name), tuple))
    m.click(next(each for each in editor.findChildren(QPushButton) if each.text() == "Add state"))
    expect_edit(m, m.work.with_state(name, m.inference.state.model.states[m.work.names.index(name)][-1]))


def type_weight(m):
    need(not is_network(m) and not m.inference.state.model.bayesian)
    name, editor = select_to_edit(m)
    table, state = editor.potential, m.any_of(range(len(m.work.weights[name])))
    weight = m.any_of(each for each in (0, 0.5, 2) if each != m.work.weights[name][state])
    m.click(table.viewport(), table.visualRect(table.model().index(state, 1)).center())
    m.key(Qt.Key_F2)
    assert isinstance(QApplication.focusWidget(), QLineEdit)
    m.type(QApplication.focusWidget(), str(weight))
    expect_edit(m, m.work.with_weight(name, state, weight))


def turn_dial(m):
    panel = show_page(m, ModelPanel)
    name = m.any_of(["noise"] if m.work.agreement is None else ["noise", "agreement"])
    dial, old = getattr(panel, name), getattr(m.work, name)
    slider = dial.slider
    if m.chance(0.5):
        value = m.any_of(each for each in (0, 0.125, 0.3, 0.8, 1) if abs(each - old) > 0.01)
        m.type(dial.box, str(value))
    else:
        need(m.work.plain and 0 < old < 1)
        m.aim(slider)  # A page that has only just come forward may still change its width.
        shares = old, *(each for each in m.rng.permutation([0.2, 0.5, 0.75]) if abs(each - old) > 0.1)
        length = slider.width() - 14
        m.drag(slider, [QPoint(round(7 + each * length), slider.height() // 2) for each in shares])
        value = slider.value() / 100
        # A playing stream moves the selection, and the page's scroll bar can come or go with it.
        assert min(abs(value - shares[-1] * scale) for scale in (1, length / (slider.width() - 14))) < 0.06
    work = replace(m.work, noise=value) if name == "noise" else m.work.agreeing(value)
    expect_edit(m, work)


def play_stream(m):
    panel = show_page(m, StreamPanel)
    m.type(panel.trials_box, str(m.any_of((1, 5, 30))))
    m.click(panel.draw_button)
    m.expect(m.work)
    assert m.inference.state.previewing


def set_expiry(m):
    panel = show_page(m, StreamPanel)
    need(panel.player.trials)
    expiry = m.any_of(each for each in (1, 3, 8) if each != panel.expiry_box.value())
    m.type(panel.expiry_box, str(expiry))
    assert panel.player.trials.expire_after == expiry
    if m.inference.undo_stack.index() == m.histories[INFERENCE].at:  # It has joined the step before.
        del m.histories[INFERENCE].steps[m.histories[INFERENCE].at + 1 :]
    else:
        m.expect(m.work)


def use_the_streams_labels(m):
    panel = show_page(m, StreamPanel)
    need(panel.player.showing)
    m.shortcut(Qt.Key_Period)
    need(not panel.timeline.transport.playing)
    work = m.work.after_trials(panel.player.trials, panel.player.step // 3)
    m.click(panel.use_button)
    m.expect(work)


def switch_side_page(m):
    m.turn_to_tab(INFERENCE)
    m.turn_to(m.inference.panels, m.any_of(range(m.inference.panels.count())))


ACTIONS = {
    label: 12,
    label_softly: 2,
    delete_label: 3,
    clear_labels: 1,
    query: 3,
    change_method: 3,
    split: 4,
    add_vertex: 3,
    remove_vertex: 2,
    cut_edge: 2,
    connect: 3,
    move_vertex: 1,
    rename: 1,
    type_weight: 2,
    type_probability: 4,
    add_state: 2,
    turn_dial: 4,
    play_stream: 2,
    set_expiry: 2,
    use_the_streams_labels: 2,
    switch_side_page: 4,
}
