"""The input tree beside its decomposition tree."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtWidgets import QSplitter

from treemrf.core.arrays import Ints
from treemrf.inference import SOFT
from treemrf_gui.canvas import Badges, Cards, Layout, LegendItem, Overlay, TreeView
from treemrf_gui.canvas.camera import Camera
from treemrf_gui.inference.panes.captions import (
    decomposition_legend,
    fill_legend,
    height_text,
    marginal_legend,
    marginal_text,
    model_title,
    size_text,
)
from treemrf_gui.inference.panes.marks import FAULT_MARKS, Colouring, Marks, merged
from treemrf_gui.inference.state.branches import Branches, by_marginals, phylogram_legend
from treemrf_gui.inference.state.document import Document
from treemrf_gui.inference.state.store import InferenceState
from treemrf_gui.look import theme
from treemrf_gui.look.typography import shorten

_NAME_ROOM = (72, 12)  # The pixels between dots at which nearly all can be named.
_READABLE_CARD, _NAMED_DOTS = 0.8, 0.5


class Panes(QSplitter):
    """Both views. Marks and colourings are dropped whenever the document changes."""

    colouring_changed = Signal()
    """``colouring`` is another one, or None. There is one at a time, and the latest wins."""

    shade_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.input = TreeView("Input tree")
        self.decomposition = TreeView("Decomposition")
        self.views = self.input, self.decomposition
        for view in self.views:
            self.addWidget(view)
            view.set_message("Preparing…")
        self.setChildrenCollapsible(False)
        self.setSizes([1000, 1000])
        self._marks: dict[str, Marks] = {}
        self.colouring: Colouring | None = None
        self.coloured_by = ""
        self._shade: Ints | None = None
        self._extra_legend: Sequence[LegendItem] = ()
        self._shown: Document | None = None
        self._as_cards = False
        self._titles = Marks().titles
        self._branches = Branches(np.zeros(0, np.uint32))

    def follow(self, state: InferenceState) -> None:
        self._state = state
        state.document_changed.connect(self._show_document)
        state.opened.connect(self.fit)
        state.labels_changed.connect(self._show_badges)
        state.marginals_changed.connect(self._show_colours)
        state.selection_changed.connect(self._show_selection)
        for signal in (state.selection_changed, state.labels_changed, theme.changed):
            signal.connect(self._show_title)
        state.hover_changed.connect(self._show_hover)
        self.input.looked.connect(self._follow_camera, Qt.ConnectionType.QueuedConnection)
        self.decomposition.vertex_hovered.connect(self._shade_component)
        for view in self.views:
            view.vertex_hovered.connect(state.hover)

    def set_marks(self, name: str, marks: Marks | None) -> None:
        """Show, replace or remove the marks of this name.

        The rings of all marks are drawn. Of paths, callouts and shades, the latest name's wins.
        """
        if marks is not None:
            self._marks[name] = marks
        elif self._marks.pop(name, None) is None:
            return
        every = list(self._marks.values())
        _show_overlay(self.input, merged([each.input for each in every]))
        fitting = [self._marks.get(FAULT_MARKS, Marks())] if self._shown and self._shown.violations else every
        _show_overlay(self.decomposition, merged([each.decomposition for each in fitting]))
        shade = next((each.shade for each in reversed(every) if each.shade is not None), None)
        if shade is not self._shade:
            self._shade = shade
            self.input.set_shade(shade)
            self.shade_changed.emit()
        if self._titles != (titles := next((each.titles for each in every if any(each.titles)), ("", ""))):
            self._titles = titles
            self._show_title()

    def set_colouring(self, name: str, colouring: Colouring | None) -> None:
        """Colour the trees in another way. None takes back the colouring of this name, if it still shows."""
        if colouring or name == self.coloured_by:
            self.colouring, self.coloured_by = colouring, name if colouring else ""
            self._show_colours()
            self._show_badges()
            self.colouring_changed.emit()

    def set_extra_legend(self, items: Sequence[LegendItem]) -> None:
        """Add to the input tree's legend, whatever its colouring or document."""
        self._extra_legend = items
        self._show_colours()

    @property
    def shown_views(self) -> list[TreeView]:
        return [view for view in self.views if not view.isHidden()]

    def legibility_in(self, width: int) -> float:
        """Return how large the cards would be in a pane of this width. Named dots count as small ones."""
        drawing, viewport = self._state.document.input, QRectF(self.input.camera.viewport)
        viewport.setWidth(width)
        if column := self.parentWidget():  # The last model's plot may not have given its room back yet.
            viewport.adjust(0, 0, 0, column.height() - self.height())
        cameras = [Camera(each, viewport) for each in (drawing.layout, drawing.turned) if each]
        are_named = bool(drawing.faces) and max(map(_name_room, cameras)) >= 1
        return max(_NAMED_DOTS * are_named, *(camera.card_zoom for camera in cameras))

    def fit(self) -> None:
        for view in self.views:
            view.fit()

    def zoom(self, factor: float) -> None:
        """Zoom the pane that has the keyboard, or else the input pane."""
        (self.decomposition if self.decomposition.hasFocus() or self.input.isHidden() else self.input).zoom(
            factor
        )

    def go_to(self, vertex: int) -> None:
        """Select a vertex and bring it into view in both panes."""
        self._state.select(vertex)
        self.input.centre_on(vertex)
        self.decomposition.reveal(vertex)

    def show_node(self, node: int) -> None:
        """Select a node of the decomposition, and pan either pane in which it is out of view."""
        self._state.select(node)
        if self._state.selected_node >= 0:
            self.decomposition.reveal(node)
        if node < self._state.model.n:
            self.input.reveal(node)

    def _show_document(self) -> None:
        old, new, model = self._shown, self._state.document, self._state.model
        was_coloured = self.colouring is not None
        self._shown, self.colouring, self.coloured_by, self._shade = new, None, "", None
        self._marks.clear()
        self._titles = Marks().titles
        kept = (
            old is not None and (new.input is old.input or new.positions is not None),
            old is not None and new.decomposition is old.decomposition,
        )
        camera = self.input.camera
        layouts = (
            camera.layout if old and new.input is old.input else self._best_layout(),
            new.decomposition.layout,
        )
        parts = self.views, (new.input, new.decomposition), layouts, (self._cards(), None), kept
        for view, drawing, layout, cards, keep in zip(*parts, strict=True):
            view.set_tree(
                layout,
                drawing.edges,
                names=new.input.names or model.names,
                shapes=drawing.shapes,
                sizes=drawing.sizes,
                cards=cards,
                states=model.states,
                keep_view=keep,
            )
        if old and new.positions is not None and camera.layout is not new.input.layout:
            self._hold_still(camera, new.input.layout)
        self.decomposition.set_title("Decomposition", height_text(new))
        self._show_colours()
        if was_coloured:
            self.colouring_changed.emit()

    def _best_layout(self) -> Layout:
        """Layers run down the pane, unless their cards are much larger across it, or their names better."""
        drawing, viewport = self._state.document.input, self.input.camera.viewport
        if drawing.turned is None:
            return drawing.layout
        down, across = Camera(drawing.layout, viewport), Camera(drawing.turned, viewport)
        if down.card_zoom or across.card_zoom:
            return (
                drawing.layout
                if down.card_zoom >= _READABLE_CARD * min(across.card_zoom, 1)
                else drawing.turned
            )
        return max(down, across, key=_name_room).layout

    def _follow_camera(self) -> None:
        if self._shown is None:
            return
        if self._shown.input.turned and self.input.camera.centre is None:
            self.input.set_layout(self._best_layout())
        if self._as_cards != bool(self.input.camera.card_zoom):
            self._show_legend()

    def _cards(self) -> Cards | None:
        state = self._state
        if not (faces := state.document.input.faces):
            return None
        labels = state.stream.labels.copy()
        return Cards(
            faces, labels, set(np.flatnonzero(labels == SOFT).tolist()), state.marginals, state.before
        )

    def _show_cards(self) -> None:
        if cards := self._cards():
            self.input.set_cards(cards)

    def _hold_still(self, before: Camera, layout: Layout) -> None:
        """Keep each vertex at its pixel when positions by hand replace what was shown."""
        fitted = Camera(layout, self.input.camera.viewport)
        camera = replace(fitted, zoom=before.scale[0] / fitted.scale[0], centre=np.zeros(2))
        self.input.look(replace(camera, centre=(camera.offset - before.offset) / camera.scale))

    def _show_title(self) -> None:
        """A presentation has no side panel, so the title gives the selected vertex's marginal."""
        state = self._state
        if state.loaded:
            vertex = state.selected_vertex if theme.presenting() else -1
            text = marginal_text(state, vertex) if vertex >= 0 else size_text(state.model)
            own = model_title(state.model), "Decomposition"
            subtitles = text, self.decomposition.subtitle
            for view, title, usual, subtitle in zip(self.views, self._titles, own, subtitles, strict=True):
                if (title or usual, subtitle) != (view.title, view.subtitle):
                    view.set_title(title or usual, subtitle)

    def _show_colours(self) -> None:
        state, colouring = self._state, self.colouring
        if colouring:
            self.input.set_marginals(None)
            self.input.set_colours(colouring.colours)
            self._branches = colouring.branches or Branches(colouring.colours, (), colouring.legend)
        elif tree := state.document.input.layout.phylogram:
            self._branches = by_marginals(tree, state.marginals, state.stream.labels, state.model.states[0])
            self.input.set_marginals(self._branches.pies, self._branches.colours)
        else:
            self.input.set_marginals(state.marginals, state.colours)
        self.decomposition.set_colours(colouring.colours if colouring else state.colours)
        self._show_cards()
        self._show_marks()
        self._show_legend()

    def _show_legend(self) -> None:
        state, colouring = self._state, self.colouring
        self._as_cards = bool(self.input.camera.card_zoom)
        legend = colouring.legend if colouring else marginal_legend(state.model, self._as_cards)
        if tree := state.document.input.layout.phylogram:
            trait, labels = state.document.trait.name, state.stream.labels
            legend = phylogram_legend(tree, trait, state.model.states[0], labels, self._branches)
        self.input.set_legend([*legend, *self._extra_legend])
        fills = (
            fill_legend(state.model) if self._as_cards and not colouring else []
        )  # Cards have no such fill.
        self.decomposition.set_legend([*decomposition_legend(state.document), *fills])

    def _show_badges(self) -> None:
        state = self._state
        kinds = state.stream.labels[state.labelled]
        labels = Badges(state.labelled, lambda vertex: shorten(state.label_text(vertex), 14), kinds)
        badges = self.colouring.badges if self.colouring else None
        if state.document.input.layout.phylogram:
            self.input.set_badges(None if self.colouring and self.colouring.branches else badges)
        else:
            self.input.set_badges(badges or labels)
        self._show_cards()
        self._show_marks()

    def _show_marks(self) -> None:
        if self._state.document.input.layout.phylogram:
            self.input.set_branches(self._state.stream.labels.copy(), self._branches.bold)

    def _show_selection(self) -> None:
        self.input.set_selected(self._state.selected_vertex)
        self.decomposition.set_selected(self._state.selected_node)

    def _show_hover(self) -> None:
        node = self._state.hovered
        self.input.set_hovered(node if node < self._state.model.n else -1)
        self.decomposition.set_hovered(node if node < len(self.decomposition.scene.layout.room) else -1)

    def _shade_component(self, node: int) -> None:
        self.set_marks("hover", Marks(shade=self._state.vertices_under(node)) if node >= 0 else None)


def _name_room(camera: Camera) -> float:
    return float((camera.scale / _NAME_ROOM).min())


def _show_overlay(view: TreeView, overlay: Overlay) -> None:
    """Only the end of a docked callout frees its room. At a hover, the tree would slide from the pointer."""
    before = view.overlay.callout
    view.set_overlay(overlay)
    if before and before.roams:
        view.release_dock()
