"""The row above the panes: tools, the decomposition method, the layout and find."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLabel, QWidget

from treemrf.decomposition import METHODS, methods_for
from treemrf.decomposition.methods import NETWORK_METHODS
from treemrf_gui.inference.find import FindBox
from treemrf_gui.inference.panes import Panes
from treemrf_gui.inference.panes.switches import SWITCH_IDS
from treemrf_gui.inference.state.drawings import INPUT_LAYOUTS
from treemrf_gui.inference.state.own import KEPT_METHODS, OWN
from treemrf_gui.inference.state.store import InferenceState
from treemrf_gui.look.theme import Space
from treemrf_gui.shell.actions import Action, ActionSet
from treemrf_gui.shell.jobs import Jobs
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.widgets.describe import described


class Toolbar(QWidget):
    """Its choices are in the menus too, as the actions ``method.optimal``, ``layout.tidy`` and so on."""

    def __init__(self, state: InferenceState, panes: Panes, commands: ActionSet, jobs: Jobs) -> None:
        super().__init__()
        self._state, self._commands = state, commands
        self.tools = filled(QHBoxLayout(), spacing=Space.TIGHT)
        self.clear_button = commands.button("labels.clear")
        self.method_box = _Chooser(
            "method",
            "How the model is decomposed",
            NETWORK_METHODS | METHODS | KEPT_METHODS,
            state.set_method,
        )
        self.method_box.offer(METHODS | KEPT_METHODS)
        self.layout_box = _Chooser("layout", "How the trees are drawn", INPUT_LAYOUTS, state.set_layout)
        self.find_box = FindBox(state, panes, jobs)
        commands.add([Action("find", "Find vertex…", self.find_box.begin, "Edit", "Ctrl+F", icon="find")])

        captions = QLabel("Decomposition"), QLabel("Layout")
        for caption in captions:
            caption.setProperty("role", "muted")
        self._spare = self.clear_button, captions[1], self.layout_box
        method = filled(QHBoxLayout(), captions[0], self.method_box, spacing=Space.TIGHT)
        layout = filled(QHBoxLayout(), captions[1], self.layout_box, spacing=Space.TIGHT)
        fit = commands.button("view.fit", text=False)
        self.switches = [commands.button(name, text=False) for name in SWITCH_IDS]
        views = filled(QHBoxLayout(), fit, *self.switches, spacing=2)
        parts = self.tools, self.clear_button, None, method, layout, views, self.find_box
        filled(QHBoxLayout(self), *parts, spacing=Space.LARGE, margins=(Space.SMALL, Space.TIGHT) * 2)
        state.document_changed.connect(self._show_choices)
        jobs.changed.connect(self._show_choices)

    def menu_actions(self) -> list[Action]:
        return [
            *self.method_box.entries("Tools/Decomposition method"),
            *self.layout_box.entries("View/Layout"),
        ]

    def set_compact(self, compact: bool) -> None:
        """Leave out what there is no room for in a presentation's large type."""
        for widget in self._spare:
            widget.setHidden(compact)

    def _offer(self, methods: Mapping[str, str]) -> None:
        if methods != self.method_box.offered:
            self.method_box.offer(methods)
        for name in self.method_box.choices:
            self._commands[f"method.{name}"].setVisible(name in methods)

    def _show_choices(self) -> None:
        """Show what is in use, unless a choice is on its way: it may yet be refused or cancelled."""
        state = self._state
        if state.loaded:
            kept = {name: KEPT_METHODS[name] for name in state.document.own.names}
            self._offer(methods_for(state.model) | kept)
            layout = state.document.layout if state.document.positions is None else ""
            method = state.document.own.name_on_show(state.model, state.cover)
            for box, choice in (self.method_box, method), (self.layout_box, layout):
                if not state.revising(box.key):
                    box.setCurrentIndex(box.findText(choice))
                    for name in box.choices:
                        self._commands[f"{box.key}.{name}"].setChecked(name == choice)


class _Chooser(QComboBox):
    """A list of named ways to do something, which reads "your own" when none of them is in use."""

    def __init__(
        self, key: str, purpose: str, choices: Mapping[str, str], choose: Callable[[str], None]
    ) -> None:
        super().__init__(placeholderText=OWN)
        self.key, self.choices, self._choose = key, choices, choose
        described(self, purpose)
        self.offer(choices)
        self.textActivated.connect(choose)

    def offer(self, offered: Mapping[str, str]) -> None:
        """List only these of the choices."""
        self.offered = offered
        self.clear()
        for index, (name, description) in enumerate(offered.items()):
            self.addItem(name)
            self.setItemData(index, description, Qt.ItemDataRole.ToolTipRole)
        self.setCurrentIndex(0)

    def entries(self, menu: str) -> list[Action]:
        return [
            Action(f"{self.key}.{name}", name.capitalize(), partial(self._choose, name), menu,
                   tooltip=tip, section=30, group=self.key)
            for name, tip in self.choices.items()
        ]  # fmt: skip
