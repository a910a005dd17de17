"""The Split tool: choose where a component splits, and the rest completes optimally."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QMenu

from treemrf.core.errors import BrokenRule
from treemrf.decomposition import resplit
from treemrf_gui.canvas import Badges, Callout, LegendItem, Overlay, Ring, Swatch, TreeView
from treemrf_gui.inference.features.lab.notices import announce, show_broken_rule
from treemrf_gui.inference.features.lab.ratings import (
    ILLEGAL,
    OUTSIDE,
    RatedSplits,
    is_quick_to_rate,
    rate_splits,
)
from treemrf_gui.inference.features.lab.wording import component_text, name_of
from treemrf_gui.inference.labelling.tools import Tool
from treemrf_gui.inference.panes import Colouring, Marks, component_marks
from treemrf_gui.inference.state.document import Snapshot
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.look import theme

_JOB = _MARKS = "lab.split"
_PREVIEW = "lab.split.preview"


class SplitTool(Tool):
    """Works on the component that the selected vertex splits, or on the whole tree if none is selected."""

    name, shortcut, icon, place = "Split", "S", "split", 2
    hint = (
        "Click a node of the decomposition to shade its component, then a shaded vertex to split it there. "
        "The rest completes optimally."
    )

    def __init__(self, tab: InferenceTab) -> None:
        super().__init__(tab.state, tab.panes)
        self._tab = tab
        self._active = self._document_is_new = False
        self._depth = 1
        self.choices: RatedSplits | None = None
        tab.state.document_changed.connect(self._forget)
        tab.panes.colouring_changed.connect(self._give_way)
        tab.state.selection_changed.connect(self._weigh)
        theme.changed.connect(self._restyle)
        tab.menu_opening.connect(self._add_to_menu)

    def advice(self) -> str:
        if self.state.cover.elimination:
            return self.hint.replace("completes optimally", "keep their order")
        return self.hint

    def activate(self) -> None:
        self._active = True
        self.panes.decomposition.show()
        self.state.clear_trace()
        # A selection left over from labelling is often a lone vertex, with nothing to choose.
        if self.state.cover.size[self._head()] == 1:
            self.state.select(-1)
        self._weigh()

    def deactivate(self) -> None:
        self._active = False
        self._forget()
        for name in (_MARKS, _PREVIEW):
            self.panes.set_marks(name, None)
        self.panes.set_colouring(_MARKS, None)

    def click(self, view: TreeView, node: int, modifiers: Qt.KeyboardModifier) -> None:
        if node >= self.state.model.n:
            self.state.select(int(self.state.cover.edge_parent[node - self.state.model.n]))
        elif view is self.panes.input and self.state.cover.inside(self._head())[node]:
            self._split(self._head(), node)
        else:
            self._tab.banner.note()
            self.state.select(node)

    def walk(self, view: TreeView, node: int) -> None:
        """In the input tree the component stays as it is, so that Enter can split it."""
        if view is not self.panes.input:
            super().walk(view, node)

    def click_background(self, view: TreeView, position: QPointF) -> None:
        self._tab.banner.note()
        self.state.select(-1)

    def hover(self, view: TreeView, node: int) -> None:
        if view is not self.panes.input or node < 0 or self.choices is None:
            self.panes.set_marks(_PREVIEW, None)
            return
        choices, kind, rings = self.choices, self.choices.kinds[node], []
        if kind == OUTSIDE:
            text = "Outside the shaded component.<br>Click to work on the one that it splits."
        else:
            text = choices.remark(node)
        if kind == ILLEGAL and not choices.cover.elimination:
            ends = (*choices.cover.boundary(choices.head), node)
            rings = [Ring(end, theme.palette().error, tag=str(place)) for place, end in enumerate(ends, 1)]
        self.panes.set_marks(_PREVIEW, Marks(Overlay(rings=rings, callout=Callout(node, text))))

    def _give_way(self) -> None:
        """Without its colours the tool would be blind, so it leaves when something else paints the tree."""
        if self._active and self.panes.coloured_by not in ("", _MARKS):
            self._tab.commands["tool.label"].trigger()

    def _head(self) -> int:
        vertex = self.state.selected_vertex
        return vertex if vertex >= 0 else int(self.state.cover.deepest_path()[0])

    def _split(self, head: int, vertex: int) -> None:
        model, cover = self.state.model, self.state.cover
        name, what = name_of(model, vertex), component_text(model, cover, head)

        def change(now: Snapshot) -> Snapshot:
            if now.cover is not cover:  # The component that was meant has gone.
                return now
            return replace(now, cover=resplit(model, cover, head, vertex), selected=vertex)

        def tell() -> None:
            if self.state.cover is not cover:
                announce(self._tab, f"{name} now splits {what}.")

        def failed(error: Exception) -> None:
            if not isinstance(error, BrokenRule):
                self.state.refuse(error)
            elif self.state.cover is cover:
                self.panes.set_marks(_PREVIEW, None)
                show_broken_rule(self._tab, error)

        self.state.revise(f"Split at {name}", change, key="method", then=tell, failed=failed)

    def _add_to_menu(self, menu: QMenu, vertex: int) -> None:
        """Offer to split at this vertex each of the nearest components round it."""
        model, cover = self.state.model, self.state.cover
        *ancestors, root = cover.path(vertex).tolist()
        if ancestors and not self.state.document.violations:
            submenu = menu.addMenu("Split here")
            for head in [root, *reversed(ancestors[1:12])]:
                text = component_text(model, cover, head).replace("&", "&&")
                submenu.addAction(text[0].upper() + text[1:], partial(self._split, head, vertex))

    def _forget(self) -> None:
        self.choices, self._document_is_new = None, self._active
        self._tab.jobs.cancel(_JOB)

    def _weigh(self) -> None:
        if not self._active:
            return
        model, cover = self.state.model, self.state.cover
        # After an undo or a split, stay with the component at the same depth above the selection.
        is_new, self._document_is_new = self._document_is_new, False
        if is_new and self.state.selected_vertex >= 0:
            self.state.select(int(cover.path(self.state.selected_vertex)[-self._depth :][0]))
        head = self._head()
        if self.choices and self.choices.cover is cover and self.choices.head == head:
            return
        self._depth, self.choices = int(cover.depth[head]), None
        self.panes.set_marks(_PREVIEW, None)
        self.panes.set_marks(_MARKS, component_marks(cover, head, decomposition=Overlay(rings=[Ring(head)])))
        if is_quick_to_rate(model):
            self._show(rate_splits(model, cover, head))
        else:
            self._tab.jobs.submit(
                _JOB, lambda: rate_splits(model, cover, head), self._show, title="Pricing splits"
            )

    def _show(self, choices: RatedSplits) -> None:
        self.choices = choices

        def badge(vertex: int) -> str:
            return "×" if choices.kinds[vertex] == ILLEGAL else "✓"

        _, best, worse, illegal = _fills()
        legend = [
            LegendItem("✓ best split", colour=best),
            LegendItem("costlier" if choices.cover.elimination else "deeper", colour=worse),
            LegendItem("× not allowed", colour=illegal),
            LegendItem("boundary", Swatch.RING),
        ]
        fills = np.array([QColor(fill).rgba() for fill in _fills()], np.uint32)
        self.panes.set_colouring(
            _MARKS, Colouring(fills[choices.kinds], legend, Badges(choices.badged, badge))
        )

    def _restyle(self) -> None:
        self.choices = None
        self._weigh()


def _fills() -> tuple[str, str, str, str]:
    colours = theme.palette()
    return colours.raised, colours.entering, colours.vertex, colours.error
