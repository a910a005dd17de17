"""The forest of the current round, on vertices that hold still."""

import time

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QMenu

from treemrf.columns.table import Table
from treemrf.core.arrays import Floats, Ints
from treemrf.core.wording import counted
from treemrf.drawing.colours import colour_number, is_yes_first
from treemrf.learning import ProbableEdges, Structure, arrows
from treemrf_gui.canvas import Callout, Edges, Layout, LegendItem, Overlay, Ring, Shape, Swatch, TreeView
from treemrf_gui.canvas.scene import Colours
from treemrf_gui.learning import wording
from treemrf_gui.learning.state.placement import grazing
from treemrf_gui.learning.state.store import LearningState
from treemrf_gui.look import theme

COMPARISONS = {"truth": "true edge", "batch": "Chow-Liu edge", "hindsight": "best in hindsight"}
_FLASH_SECONDS = 0.45
_MOST_LASTING = 8
_SHORT_NAME = 3
_FEW, _CROWD = 24, 300
_LONG = np.array([0.06, 0.15, 0.35])
_OPACITIES = np.array([255, 130, 60, 36], np.uint32)


class ForestPane(TreeView):
    """Edges that ``entered`` are double and those that ``left`` dashed; both are (e, 2) arrays."""

    def __init__(self, state: LearningState) -> None:
        super().__init__("Forest")
        self._state = state
        self._flashes: list[tuple[float, Ints]] = []
        self._drawn: object = None
        self.entered = self.left = np.zeros((0, 2), np.int32)
        self.set_message("Loading…")
        self.set_edges_pickable(True)
        ways = {"Up": "above", "Down": "below", "Left": "to the left", "Right": "to the right"}
        for key, way in ways.items():
            self.keys[f"walk.{key}"].setText(f"Go to the nearest vertex {way}")
            self.keys[f"nudge.{key}"].setVisible(False)
        self.keys["walk.root"].setText("Go to the first vertex")
        self.keys["click"].setText("Pick it; two make a pair")
        self.vertex_hovered.connect(lambda vertex: state.hover(vertex if vertex >= 0 else None))
        self.edge_hovered.connect(self._hover_edge)
        self.edge_clicked.connect(lambda edge: state.pick(self._pair_of(edge)))
        self.vertex_clicked.connect(self._click_vertex)
        self.background_clicked.connect(lambda: self.set_selected(-1))
        self.context_requested.connect(self._open_menu)
        state.document_changed.connect(self._show_document)
        state.round_shown.connect(self._show_round)
        state.details_shown.connect(self._show_details)
        theme.changed.connect(self._show_document)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._state.loaded:
            self._show_round()

    def _show_document(self) -> None:
        state, colours = self._state, theme.palette()
        if not state.loaded:
            return
        stage, names, view = state.document.stage, state.document.stage.labels, state.view
        if self.scene.layout is not stage.layout:
            beside = 0.45 if len(names) <= _FEW else 0.28  # Small dots leave room for more names.
            sizes = np.full(len(names), 0.75 if max(map(len, names)) <= _SHORT_NAME else beside)
            self.set_tree(stage.layout, Edges(stage.final), names=names, sizes=sizes)
        legend = [
            LegendItem("wider is stronger", Swatch.LINE, colours.muted),
            LegendItem("enters", Swatch.DOUBLE, colours.entering),
            LegendItem("leaves", Swatch.DASHED, colours.leaving),
        ]
        if view.forest == "average":
            legend[1:] = [LegendItem("paler is less probable", Swatch.LINE, colours.vertex)]
        if view.compare in COMPARISONS:
            legend.append(LegendItem(COMPARISONS[view.compare], Swatch.SHADE, colours.component))
        if view.shade_row:
            kinds = set(state.document.table.states)
            own = kinds.pop() if len(kinds) == 1 else ("first state", "last state")
            own = own[::-1] if is_yes_first(own) else own
            legend.append(LegendItem(f"this row: {own[0]}", Shape.CIRCLE, colours.raised))
            legend.append(LegendItem(own[-1], Shape.CIRCLE, colours.accent))
        self.set_legend(legend)
        self._flashes, self._drawn = [], None
        self._show_round()
        self._show_details()

    def _show_round(self) -> None:
        state, shown = self._state, self._state.shown
        edges, compared = shown.forest.edges, self._compared()
        changed = np.setxor1d(self._keys(edges), self._keys(shown.before), assume_unique=True)
        # During playback a change stays marked for long enough to be seen, unless there are many.
        now, is_playing = time.monotonic(), shown.request.since is None
        lasting = _FLASH_SECONDS if is_playing and len(changed) <= _MOST_LASTING else 0
        if shown.request.average:
            lasting = 0
        self._flashes = [each for each in self._flashes if now - each[0] < lasting]
        self._flashes.append((now, changed))
        changed = np.unique(np.concatenate([keys for _, keys in self._flashes]))
        is_new = np.isin(self._keys(edges), changed)
        gone = np.setdiff1d(changed, self._keys(edges), assume_unique=True)
        self.entered, self.left = edges[is_new], np.column_stack(np.divmod(gone, len(self.scene.names)))
        self._draw(is_new, compared)

        title, subtitle = "Leader" if shown.request.leader else "Forest", counted(len(edges), "edge")
        if isinstance(shown.forest, ProbableEdges):
            edges = edges[shown.forest.probability > 0.5]
            title, subtitle = "Average", f"{subtitle}, {len(edges):,} more likely than not"
        if compared is not None:
            held = np.count_nonzero(np.isin(self._keys(compared), self._keys(edges)))
            source = {"truth": "true", "batch": "of Chow-Liu", "hindsight": "best"}[state.view.compare]
            subtitle += f" · holds {held:,} of the {len(compared):,} {source}"
        elif shown.hidden:
            subtitle += f" · the perturbation hides {shown.hidden:,} of the leader's"
        if (title, subtitle) != (self.title, self.subtitle):
            self.set_title(title, subtitle)

    def _draw(self, is_new: NDArray[np.bool_], compared: Ints | None) -> None:
        state, colours, forest = self._state, theme.palette(), self._state.shown.forest
        layout, pairs = self.scene.layout, forest.edges
        unit = theme.scale() * float(np.clip(layout.usual_room * self.camera.room_scale / 40, 0.4, 1))
        strength = np.sqrt(forest.strength / max(forest.strength.max(initial=0), 1e-12))
        widths = np.maximum(np.rint((1 + 4 * strength) * unit * 4) / 4, 1)
        solidity = np.rint(255 * forest.probability) if isinstance(forest, ProbableEdges) else None
        directed = state.view.arrows and solidity is None
        if directed and isinstance(forest, Structure):
            parent = arrows(forest.parent, state.root)
            pairs = np.where((parent[pairs[:, 1]] == pairs[:, 0])[:, None], pairs, pairs[:, ::-1])
        parts = pairs, widths, solidity, is_new, self.left, compared
        drawn = [each.tobytes() for each in parts if each is not None]
        if drawn == self._drawn:
            return
        self._drawn = drawn

        def edges(ends: Ints, colour: str, width: Floats | float, **style: bool) -> Edges:
            inks, widths = _thinned(layout, ends, colour, np.broadcast_to(width, len(ends)))
            if solidity is not None and ends is pairs:
                inks = inks & 0xFFFFFF | (inks >> 24) * solidity.astype(np.uint32) // 255 << 24
            return Edges(ends, inks, widths, bowed=grazing(layout, ends), **style)

        sets = [edges(pairs, colours.muted, widths, arrows=directed)]
        if compared is not None:
            sets.append(edges(compared, colours.component, 11 * unit, beneath=True))
        if len(self.left):
            sets.append(edges(self.left, colours.leaving, max(1.8 * unit, 1), dashed=True, beneath=True))
        if is_new.any():
            sets.append(edges(pairs[is_new], colours.entering, 5 * unit, arrows=directed))
            if len(layout.positions) <= _CROWD:
                sets.append(edges(pairs[is_new], colours.surface, 1.5 * unit))
        self.set_edges(*sets)

    def _show_details(self) -> None:
        state, details, accent = self._state, self._state.shown.details, theme.palette().accent
        table, request = state.document.table, details.request
        callout = None
        if request.hovered is not None and details.hovered is not None:
            anchor = request.hovered if isinstance(request.hovered, int) else request.hovered[1]
            labels = state.document.stage.labels
            card = wording.hover_card(table, labels, request.hovered, details.hovered, details.probable)
            callout = Callout(anchor, card)
        rings = [Ring(vertex, accent, dashed=True) for vertex in request.pair or ()]
        self.set_overlay(Overlay(rings=rings, callout=callout, colour=accent))
        if state.view.shade_row:
            self.set_colours(_shades(table.codes[min(request.round, len(table) - 1)], table))
        elif self.scene.colours is not None:
            self.set_colours(None)

    def _compared(self) -> Ints | None:
        state = self._state
        return {
            "truth": state.document.truth_at(state.shown.request.round),
            "batch": state.document.stage.batch,
            "hindsight": state.shown.hindsight,
        }.get(state.view.compare)

    def _keys(self, edges: Ints) -> Ints:
        return np.asarray(edges.min(axis=1).astype(np.int64) * len(self.scene.names) + edges.max(axis=1))

    def _pair_of(self, edge: int) -> tuple[int, int]:
        one, other = self.scene.edges[0].pairs[edge].tolist()
        return one, other

    def _hover_edge(self, edge: int) -> None:
        if self.hovered < 0:
            self._state.hover(self._pair_of(edge) if edge >= 0 else None)

    def _click_vertex(self, vertex: int) -> None:
        """The first click selects a vertex, and the second picks the pair."""
        first = self.selected
        self.set_selected(vertex if first < 0 else -1)
        if first >= 0:
            self._state.pick((first, vertex))

    def _open_menu(self, vertex: int, at: QPoint) -> None:
        if vertex >= 0:
            name, menu = self._state.document.table.names[vertex], QMenu(self)
            menu.addAction(
                "Point the arrows away from here",
                lambda: self._state.change_view(f"Root the forest at {name}", arrows=True, root=name),
            )
            menu.aboutToHide.connect(menu.deleteLater)
            menu.popup(at)


def _thinned(layout: Layout, pairs: Ints, colour: str, widths: Floats) -> tuple[Colours, Floats]:
    """In a crowd, long edges would hide everything else. They become hairlines, paler the longer they are."""
    inks = np.full(len(pairs), QColor(colour).rgba(), np.uint32)
    if len(layout.positions) <= _CROWD:
        return inks, widths
    lengths = np.hypot(*(layout.positions[pairs[:, 0]] - layout.positions[pairs[:, 1]]).T)
    grade = np.searchsorted(_LONG * (layout.high - layout.low).max(), lengths)
    return inks & 0xFFFFFF | _OPACITIES[grade] << 24, np.where(grade > 0, 1.0, widths)


def _shades(codes: Ints, table: Table) -> Colours:
    """From pale for a column's first state to the accent for its last, or for yes. A blank is hollow."""
    colours = theme.palette()
    steps = np.array(list(map(colour_number, codes.clip(0).tolist(), table.states)))
    shades = theme.blend(colours.raised, colours.accent, steps / np.maximum(table.state_counts - 1, 1))
    shades[codes < 0] = QColor(colours.surface).rgba()
    return shades
