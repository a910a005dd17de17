"""What a user does with a phylogeny and its trait. The tables are checked against SciPy's exponential."""

import numpy as np
from numpy.testing import assert_allclose
from PySide6.QtCore import Qt
from scipy.linalg import expm

from tests.gui.shake.hands import RIGHT, need, on_top
from tests.gui.shake.machine import INFERENCE
from tests.gui.shake.window_actions import open_file


def open_phylogeny(m):
    tips, states = m.any_of(range(3, 7)), m.any_of((2, 2, 3, 5))
    clades = [f"t{tip}" for tip in range(tips)]
    while clades[1:]:
        pair = (clades.pop(m.any_of(range(len(clades)))) for _ in range(2))
        clades.append("(" + ",".join(f"{each}:{m.any_of((0.3, 1, 2))}" for each in pair) + ")")
    (tree := m.folder / "arbre.nwk").write_text(clades[0] + ";")
    cells = ["s0", "s1", *(m.any_of((f"s{tip % states}", "?", "s0|s1")) for tip in range(2, tips))]
    rows = "".join(f"t{tip},{cell}\n" for tip, cell in enumerate(cells))
    (table := m.folder / "hôtes.csv").write_text("tip,host\n" + rows)
    open_file(m, tree)
    open_file(m, table)
    m.answer("Label")
    m.adopt(INFERENCE)
    assert m.inference.state.document.trait.name == "host" and len(m.work.labels) == tips - cells.count("?")


def _page(m):
    m.turn_to_tab(INFERENCE)
    panels = m.inference.panels
    page = panels.page("Ancestors")
    if not (panels.isTabVisible(panels.indexOf(page)) and m.work.labels):
        open_phylogeny(m)
    m.turn_to(panels, panels.indexOf(page))
    m.check()
    return page


def _adopt_and_check_tables(m):
    m.settle()
    m.adopt(INFERENCE)
    model = m.inference.state.model
    if model.rates is None or model.lengths is None:
        return
    between = model.rates.between(model.max_states, model.lengths)
    need(np.isfinite(between).all())
    for (u, v), table, length in zip(model.edges, model.pairwise, model.lengths, strict=True):
        down = expm((between - np.diag(between.sum(axis=1))) * length)
        assert_allclose(table, down if model.forest.parent[v] == u else down.T, atol=1e-7)


def fit_and_perhaps_cancel(m):
    page = _page(m)
    m.choose(page.kind_box, m.any_of(("Best by AIC", "ER", "F81")))
    with m.jobs_held():
        m.click(page.fit_button)
        if m.chance(0.3) and not m.inference.undo_stack.settled:
            m.cancel_jobs()
            return
    _adopt_and_check_tables(m)


def type_a_rate(m):
    table = _page(m).rates
    m.click(table.viewport(), table.visualRect(table.model().index(1, 0)).center())
    for key in m.any_of(("0.4", "2", "x")):
        m.key(key)
    m.key(Qt.Key_Return)
    _adopt_and_check_tables(m)


def colour_the_branches(m):
    box = _page(m).view_box
    m.choose(box, box.itemText(m.any_of(range(box.count()))))


def look_at_a_dialog(m):
    page = _page(m)
    m.click(m.any_of((page.summary_button, page.figure_button, page.files_button, page.whole_button)))
    m.dismiss()


def collapse_or_open_a_clade(m):
    _page(m)
    view = m.inference.panes.input
    m.click(view, view.point_of(m.any_of(range(m.work.n))), button=RIGHT)
    need(menu := on_top())
    m.enter(menu, m.any_of(each for each in menu.actions() if "clade" in each.text() and each.isEnabled()))
    _adopt_and_check_tables(m)


ACTIONS = {
    open_phylogeny: 5,
    fit_and_perhaps_cancel: 5,
    type_a_rate: 5,
    colour_the_branches: 2,
    look_at_a_dialog: 2,
    collapse_or_open_a_clade: 5,
}
