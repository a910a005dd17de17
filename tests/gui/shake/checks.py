"""What is on show, against what the oracles make of the expected work."""

import math
import re
from functools import lru_cache

import networkx as nx
import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from PySide6.QtGui import QColor

from tests.engine.learning.transcription import edge_list
from tests.gui.shake.expected import OWN, YES_FIRST, rounds_of
from tests.gui.shake.expected_network import NetworkWork
from tests.oracles import check_hierarchical_cover, least_height
from treemrf_gui.inference.features.editing.panel import ModelPanel
from treemrf_gui.inference.features.marginals.table import LABEL, MarginalsView
from treemrf_gui.inference.features.streams.player import STEPS_PER_TRIAL, Player
from treemrf_gui.look import theme

MOST_ROWS = 20
FPL_FORESTS = {"played": "forest", "leader": "leader"}  # The transcription knows no other learner.
_MOST_VERTICES_SEARCHED = 14
_LONGEST_BADGE = 14
_CURVES = {
    "total": "regret",
    "parametric": "parametric_regret",
    "structural": "structural_regret",
    "normalisation": "normalisation",
}


def check_inference(tab, work):
    player = tab.findChild(Player)
    assert player.showing == tab.state.previewing
    if player.showing:
        work = work.after_trials(player.trials, player.step // STEPS_PER_TRIAL)
    _check_tree(tab, work)
    _check_decomposition(tab, work)
    _check_side(tab, work)
    log_evidence, count = re.match(r"ln P\(labels\) = (\S+)\W+(\d+) label", tab.status).groups()
    assert abs(float(log_evidence.replace("−", "-")) - math.log(work.answer[0])) < 0.000501
    assert int(count) == len(work.labels)


def check_learning(tab, choices):
    state, bar = tab.state, tab.toolbar
    snapshot, table, settings = state.document.snapshot, state.document.table, choices.settings
    assert (snapshot.settings, snapshot.options.test_share) == (settings, choices.test_share)
    boxes = bar.perturbation_box, bar.pseudocount_box, bar.window_box, bar.seed_box
    wanted = settings.perturbation, settings.pseudocount, settings.window or 0, settings.seed
    assert tuple(box.value() for box in boxes) == wanted
    for name in ("redraw", "spanning", "worst_case"):
        assert tab.commands[f"learning.{name}"].isChecked() == getattr(settings, name)
    at = tab.transport.position
    assert tab.transport.counter.text() == f"round {at:,} of {len(table):,}"
    if len(table) > MOST_ROWS:
        return
    rounds = rounds_of(table, settings)
    drawn = edge_list(tab.forest.scene.edges[0].pairs)
    if choices.forest in FPL_FORESTS:
        assert drawn == getattr(rounds[at], FPL_FORESTS[choices.forest])
    if state.run.finished:
        series = {each.name: each.y for each in tab.curves.regret.series}
        if state.document.rivals:
            series["total"] = series.pop("FPL")
        divisor = np.arange(1, len(table) + 1) if snapshot.view.per_round else 1
        for name in _CURVES if snapshot.view.parts else ["total"]:
            values = np.array([getattr(each, _CURVES[name]) for each in rounds[:-1]])
            assert_allclose(series[name], values / divisor, atol=1e-8, err_msg=name)


def check_findings(tab, choices):
    table, computation = tab.state.document.table, tab.state.computation
    assert tab.state.choices == choices
    assert (tab.predict.box.currentText(), tab.groups.box.value()) == (choices.target, choices.groups)
    found = computation.found
    assert len({*found, *computation.refusals, *computation.halted}) == 6, "a result never comes"
    cells = pd.DataFrame(
        {
            name: pd.Categorical.from_codes(codes, states)
            for name, codes, states in zip(table.names, table.codes.T, table.states, strict=True)
        }
    )
    if "links" in found:
        drawn = {link.pair: link for link in tab.forest.picture.drawn().values()}
        assert drawn.keys() >= {*choices.required} and drawn.keys().isdisjoint(choices.forbidden)
        assert all(link.rows == len(cells[list(pair)].dropna()) for pair, link in drawn.items())
        assert tab.links.list.topLevelItemCount() == len(drawn) + len(choices.forbidden)
    if "what_if" in found:
        for column, answer in choices.fixed:
            cells = cells[cells[column] == answer]
        assert found["what_if"].matching == len(cells)
        if tab.what_if.isVisible() and choices.fixed and len(cells):
            assert f"{len(cells):,} row" in tab.what_if.text.toPlainText()
        for each in found["what_if"].shown.itertuples():
            assert_allclose(each.observed, (cells[each.column].dropna() == each.answer).mean())
    if found.get("prediction"):
        assert found["prediction"].column == choices.target


def _check_tree(tab, work):
    scene, marginals = tab.panes.input.scene, work.answer[1]
    assert list(tab.state.model.names) == work.names and len(set(scene.names)) == len(work.names)
    for shown, name in zip(scene.names, work.names, strict=True):
        # Where cards have the whole names, the dots have words of them that tell them apart.
        words = re.findall(r"\w+", shown)
        assert shown == name or (scene.cards and words and all(word in name for word in words))
    assert edge_list(scene.edges[0].pairs) == edge_list(work.edges)
    assert_allclose(tab.state.marginals, marginals, atol=1e-9)
    if tab.panes.colouring is None and scene.layout.phylogram is not None:
        _check_branches(tab, work)
    elif tab.panes.colouring is None:
        assert_allclose(scene.marginals, marginals, atol=1e-9)
        for view in tab.panes.views:
            shown = [_channels(QColor.fromRgba(int(each))) for each in view.scene.colours]
            assert_allclose(shown, list(map(_colour_of, marginals, work.states)), atol=3)
        badged = scene.badges.vertices.tolist() if scene.badges else []
        badges = {work.names[vertex]: scene.badges.text(vertex) for vertex in badged}
        assert badges == {name: _cut(_label_text(work, name)) for name in work.labels}
    else:
        painters = [tab.commands[name].isChecked() for name in ("tool.split", "lab.construct")]
        assert any(painters) or tab.panels.currentWidget() in map(tab.panels.page, ("Insight", "Ancestors"))


def _check_branches(tab, work):
    """A branch has the colour of the likeliest state, if that is likely enough."""
    if work.labels:
        for colour, marginal, states in zip(
            tab.panes.input.scene.colours, work.answer[1], work.states, strict=True
        ):
            if marginal.max() > 0.61:
                assert colour == theme.state_colour(int(marginal.argmax()), states).rgba()
            elif marginal.max() < 0.59:
                assert colour == QColor(theme.palette().neutral).rgba()


def _check_decomposition(tab, work):
    assert (tab.toolbar.method_box.currentText() or OWN) == work.method
    parents = [-1] * work.n
    for parent, child in tab.panes.decomposition.scene.edges[0].pairs.tolist():
        if child < work.n:
            parents[child] = parent
    assert work.parents in (None, tuple(parents))
    if isinstance(work, NetworkWork):
        _check_elimination(tab.panes.decomposition.subtitle, work, parents)
        return
    height, optimum = _heights(work.n, tuple(work.graph.edges), tuple(parents))
    subtitle = tab.panes.decomposition.subtitle
    assert subtitle.startswith(f"height {height}, ")
    if optimum is not None:
        assert f", {f'{height - optimum} above ' if height > optimum else ''}optimal" in subtitle
        assert height == optimum or work.method not in ("optimal", "cubic")


def _check_elimination(subtitle, work, parents):
    tree = nx.DiGraph((parent, child) for child, parent in enumerate(parents))
    assert all(nx.has_path(tree, u, v) or nx.has_path(tree, v, u) for u, v in work.graph.edges)
    boundaries = [nx.node_boundary(work.graph, {v} | nx.descendants(tree, v)) for v in range(work.n)]
    largest = max(math.prod(len(work.states[u]) for u in (v, *own)) for v, own in enumerate(boundaries))
    height, exposure = nx.dag_longest_path_length(tree), max(map(len, boundaries))
    assert subtitle == f"height {height} · exposure {exposure} · largest table {largest:,}"


def _check_side(tab, work):
    vertex, marginals = tab.panes.input.selected, work.answer[1]
    assert vertex == tab.state.selected_vertex
    if vertex >= 0:
        bars = [bar for bar in tab.card.bars.bars if not bar.isHidden()]
        assert tab.card.heading.text() == work.names[vertex]
        assert_allclose([bar.probability for bar in bars], marginals[vertex, : len(bars)], atol=1e-9)
        label = work.labels.get(work.names[vertex])
        assert [bar.isChecked() for bar in bars] == [k == label for k in range(len(work.states[vertex]))]
    rows = tab.findChild(MarginalsView).rows
    cells = {rows.index(row, 0).data(): rows.index(row, LABEL).data() for row in range(rows.rowCount())}
    assert cells == {name: _label_text(work, name) for name in work.names}
    panel = tab.findChild(ModelPanel)
    for dial, value in ((panel.noise, work.noise), (panel.agreement, work.agreement)):
        assert dial.box.isEnabled() == (value is not None)
        assert value is None or abs(dial.box.value() - value) < 0.000501


@lru_cache(maxsize=4)
def _heights(n, edges, parents):
    graph = nx.empty_graph(n)
    graph.add_edges_from(edges)
    optimum = least_height(graph) if n <= _MOST_VERTICES_SEARCHED else None
    return check_hierarchical_cover(graph, parents), optimum


def _label_text(work, name):
    label = work.labels.get(name)
    if isinstance(label, int):
        return {"-1": "−1"}.get(state := work.states_of[name][label], state)
    return "soft" if label else ""


def _cut(text):
    return text if len(text) <= _LONGEST_BADGE else text[: _LONGEST_BADGE - 1] + "…"


def _colour_of(marginal, states):
    """The likeliest state's colour, fading to neutral as the runner-up draws level."""
    second, best = np.sort([0, *marginal])[-2:]
    neutral = _channels(QColor(theme.palette().neutral))
    state = int(marginal.argmax()) ^ (states in YES_FIRST)
    return neutral + (_channels(theme.state_colour(state)) - neutral) * (best - second)


def _channels(colour):
    return np.array(colour.getRgb()[:3])
