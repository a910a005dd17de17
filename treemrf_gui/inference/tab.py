"""The Inference tab: puts the state, the panes, the tools and the side panels together."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal, SignalInstance
from PySide6.QtWidgets import QMenu, QSplitter, QVBoxLayout, QWidget

from treemrf.model.network import Model
from treemrf_gui.canvas import TreeView
from treemrf_gui.inference.labelling.bars import SelectionCard
from treemrf_gui.inference.labelling.menus import vertex_menu
from treemrf_gui.inference.labelling.tools import LabelTool, QueryTool, Tool
from treemrf_gui.inference.narration import status_text
from treemrf_gui.inference.panes import Panes
from treemrf_gui.inference.panes.switches import SWITCH_IDS, PaneSwitches
from treemrf_gui.inference.playback import Playback
from treemrf_gui.inference.side_pages import SidePages
from treemrf_gui.inference.state.document import Snapshot
from treemrf_gui.inference.state.store import InferenceState
from treemrf_gui.inference.toolbar import Toolbar
from treemrf_gui.look import theme
from treemrf_gui.look.theme import Space
from treemrf_gui.shell.actions import Action
from treemrf_gui.shell.jobs import Jobs
from treemrf_gui.shell.tab import Tab
from treemrf_gui.shell.transport import Transport
from treemrf_gui.widgets.banner import Offers
from treemrf_gui.widgets.boxes import FLUSH, filled

_SIDE_WIDTH = 344
_ZOOM_STEP = 1.5


class InferenceTab(Tab):
    """The input tree, its decomposition and the marginals. Each module in `features` adds to it."""

    title = "Inference"
    tooltip = "Label the vertices of a tree, and read their marginals (Ctrl+1)"

    menu_opening = Signal(QMenu, int)
    """The right-click menu of a vertex is about to show, and may be added to."""

    def __init__(self, jobs: Jobs, parent: QWidget | None = None) -> None:
        super().__init__(jobs, parent)
        self.panes = Panes()
        self.state = InferenceState(jobs, self.undo_stack, self.panes.input.aspect, self)
        self.panes.follow(self.state)
        self.transport = Transport(self.commands)
        self.card = SelectionCard(self.state)
        self.panels = SidePages()
        self.side = QWidget()
        self._waiting_actions: list[str] = []
        self._is_guarding = False
        Playback(self.state, self.panes, self.transport)

        self.add_actions(self._actions())
        self._switches = PaneSwitches(self.commands, [*self.panes.views, self.side], self)
        self.toolbar = Toolbar(self.state, self.panes, self.commands, jobs)
        self.add_actions(self.toolbar.menu_actions())
        self.tool: Tool = LabelTool(self.state, self.panes)
        self.add_tool(self.tool)
        self.add_tool(QueryTool(self.state, self.panes))
        self.commands["tool.label"].setChecked(True)
        self._arrange()
        self._connect()

    def load(self, make_model: Callable[[], Model], title: str) -> None:
        """Make a model, decompose it and lay it out, in one job. If that fails, nothing changes."""
        self.state.restore(lambda: Snapshot(title, make_model()), title)

    def add_actions(self, actions: Iterable[Action]) -> None:
        """Add actions that need a model: they are disabled until there is one."""
        for action in actions:
            self.commands.add([action])
            if not self.state.loaded:
                self.commands[action.id].setEnabled(False)
                self._waiting_actions.append(action.id)

    def add_panel(self, panel: QWidget, title: str, tooltip: str) -> None:
        """Add a page under the selected vertex's bars, after those that are there."""
        self.panels.setTabToolTip(self.panels.addTab(panel, title), tooltip)

    def add_tool(self, tool: Tool) -> None:
        """Add a tool to the toolbar and the Tools menu, as the action "tool." + its name in lower case."""
        name, use = f"tool.{tool.name.lower()}", partial(self._use, tool)
        row, section = self.toolbar.tools, 10 + tool.place / 10
        self.add_actions(
            [
                Action(
                    name, tool.name, use, "Tools", tool.shortcut, tool.hint, tool.icon, section, group="tool"
                )
            ]
        )
        row.insertWidget(min(tool.place, row.count()), self.commands.button(name))

    def guard_labels(self) -> None:
        """Take up the Query tool until another model is opened, so that no click overwrites data."""
        self.commands["tool.query"].trigger()
        self._is_guarding = True

    def note_until(self, outdated: SignalInstance, text: str, offers: Offers | None = None) -> None:
        """Put a note in the banner, and take it back at the signal that makes it untrue."""
        self.banner.note()
        self.banner.add_note(text, offers)

        def retract() -> None:
            if self.banner.text == text:
                self.banner.note()

        outdated.connect(retract, Qt.ConnectionType.SingleShotConnection)

    def areas(self) -> list[QWidget]:
        return [*self.panes.views, self.card, self.panels.currentWidget(), self.transport, self.toolbar]

    def show_panels(self, shown: bool) -> None:
        self.toolbar.setVisible(shown)
        self.toolbar.set_compact(not shown)
        self.side.setVisible(shown)

    def _actions(self) -> list[Action]:
        state, panes = self.state, self.panes
        rows = (
            ("labels.delete", "Delete label", self._delete_label, "Edit", "Delete; Backspace", ""),
            ("labels.clear", "Clear labels", state.clear_labels, "Edit", "Ctrl+L", "clear"),
            ("view.zoom-in", "Zoom in", partial(panes.zoom, _ZOOM_STEP), "View", "Ctrl++; Ctrl+=", "zoom-in"),
            ("view.zoom-out", "Zoom out", partial(panes.zoom, 1 / _ZOOM_STEP), "View", "Ctrl+-", "zoom-out"),
            ("view.fit", "Fit both trees", panes.fit, "View", "Ctrl+0", "fit"),
        )
        return [Action(*row[:5], icon=row[5], section=20) for row in rows]

    def _arrange(self) -> None:
        margins = 0, 0, Space.TIGHT, 0
        filled(QVBoxLayout(self.side), self.card, self.panels, grows=self.panels, spacing=0, margins=margins)
        splitter = QSplitter(Qt.Orientation.Horizontal)
        left = QWidget()
        self.pane_column = filled(QVBoxLayout(left), self.panes, grows=self.panes, spacing=0, margins=FLUSH)
        splitter.addWidget(left)
        splitter.addWidget(self.side)
        splitter.setStretchFactor(0, 1)
        splitter.setCollapsible(0, False)
        splitter.setSizes([3 * _SIDE_WIDTH, _SIDE_WIDTH])

        def keep_width() -> None:
            """An edit can end a page, and the slider that makes it must not move from under the pointer."""
            if self.side.isVisible():
                splitter.setSizes(splitter.sizes())

        self.panels.narrowing.connect(keep_width)
        parts = self.toolbar, self.banner, splitter, self.transport
        self.column = filled(QVBoxLayout(self), *parts, grows=splitter, spacing=0, margins=FLUSH)
        self.setFocusProxy(self.panes)
        for widget in (self.toolbar, self.side):
            widget.setEnabled(False)

    def _connect(self) -> None:
        state, tree = self.state, self.panes.input
        self.panels.wanted.connect(self.side.show)
        self.commands["find"].triggered.connect(self.toolbar.show)
        self.toolbar.find_box.editingFinished.connect(lambda: self.toolbar.setHidden(theme.presenting()))
        state.document_changed.connect(self._enable)
        state.opened.connect(self._announce)
        state.refused.connect(self.banner.refuse)
        state.trace_changed.connect(self.banner.clear)
        for signal in (state.trace_changed, state.marginals_changed):
            signal.connect(self._show_status)
        for signal in (state.selection_changed, state.labels_changed):
            signal.connect(self._enable_label_actions)
        for view in self.panes.views:
            view.vertex_clicked.connect(lambda node, keys, view=view: self.tool.click(view, node, keys))
            view.vertex_walked.connect(lambda node, view=view: self.tool.walk(view, node))
            view.vertex_hovered.connect(lambda node, view=view: self.tool.hover(view, node))
            view.background_clicked.connect(lambda at, view=view: self.tool.click_background(view, at))
            view.context_requested.connect(partial(self._pop_up_menu, view))
        tree.card_clicked.connect(lambda vertex, part, keys: self.tool.click_card(vertex, part, keys))
        tree.edge_clicked.connect(lambda edge: self.tool.click_edge(edge))
        tree.vertex_moved.connect(lambda vertex, at: self.tool.move(vertex, at))
        tree.vertices_connected.connect(lambda first, second: self.tool.join(first, second))

    def _use(self, tool: Tool) -> None:
        self.tool.deactivate()
        self.tool, self._is_guarding = tool, False
        self.panes.input.set_selected(self.state.selected_vertex)  # The keyboard may have walked off it.
        self.panes.input.set_drag_mode(tool.drag_mode)
        self.panes.input.set_edges_pickable(tool.picks_edges)
        self.banner.hint(tool.advice())
        self.banner.note()
        tool.activate()

    def _enable(self) -> None:
        while self._waiting_actions:
            self.commands[self._waiting_actions.pop()].setEnabled(True)
        for widget in (self.toolbar, self.side):
            widget.setEnabled(True)
        self.set_document(self.state.document.title)

    def _announce(self) -> None:
        if self._is_guarding and not len(self.state.labelled):
            self.commands["tool.label"].trigger()
        self.banner.hint(self.tool.advice())
        self._switches.make_room(self.panes.legibility_in)
        self.banner.note(*self.state.model.notes, postscript=self._switches.way_back())
        self.panes.setFocus()

    def _show_status(self) -> None:
        self.set_status(status_text(self.state))

    def _enable_label_actions(self) -> None:
        vertex = self.state.selected_vertex
        self.commands["labels.delete"].setEnabled(vertex >= 0 and self.state.label(vertex) is not None)
        self.commands["labels.clear"].setEnabled(len(self.state.labelled) > 0)

    def _delete_label(self) -> None:
        self.state.set_label(self.state.selected_vertex, None)

    def _pop_up_menu(self, view: TreeView, node: int, at: QPoint) -> None:
        if not self.state.loaded:
            return
        if 0 <= node < self.state.model.n:
            self.state.select(node)
            menu = vertex_menu(self.state, node, view)
            self.menu_opening.emit(menu, node)
        else:
            menu = QMenu(view)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions([self.commands[name] for name in ("view.fit", "labels.clear", *SWITCH_IDS)])
        menu.popup(at)
