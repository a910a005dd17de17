"""The row above the panes: the data, the settings that are changed most, and the ways to other tabs."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, QSize
from PySide6.QtWidgets import (
    QDoubleSpinBox,
    QHBoxLayout,
    QLabel,
    QSpinBox,
    QToolBar,
    QWidget,
)

from treemrf.core.limits import MAX_ROWS
from treemrf_gui.learning.menus import DATA_MENU, MORE_MENU
from treemrf_gui.learning.state.snapshot import Snapshot
from treemrf_gui.learning.state.store import LearningState
from treemrf_gui.look import theme
from treemrf_gui.look.theme import Space
from treemrf_gui.shell.actions import ActionSet
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.widgets.describe import described
from treemrf_gui.widgets.form import DecimalBox

Box = TypeVar("Box", QSpinBox, QDoubleSpinBox)
_LARGEST_SEED = 2**31 - 1


class Toolbar(QWidget):
    """A value takes effect on Return, on leaving its box, or at each step of the arrows."""

    def __init__(self, state: LearningState, commands: ActionSet) -> None:
        super().__init__()
        self._state = state
        self._bar = QToolBar(iconSize=QSize(16, 16))
        self._digits: dict[QWidget, int] = {}
        self.data_button = commands.menu_button("Data", "Open a table or an example", DATA_MENU, "table")
        self._bar.addWidget(self.data_button)

        tip = "The share of the rows that is held out, at random, to measure the test log-loss"
        self.test_box = self._add(
            "Test", tip, QSpinBox(maximum=90, singleStep=5, suffix=" %"), 5, self._set_test_share
        )
        self._bar.addSeparator()
        tip = "L is raised at random by up to this times √t. At 0 the learner follows the leader."
        box = DecimalBox(decimals=4, maximum=1e6, singleStep=0.5)
        self.perturbation_box = self._add("Perturbation", tip, box, 4, self._setter("perturbation"))
        tip = "Added to every count. 0.5 is Jeffreys' estimate and 1 is Laplace's."
        box = DecimalBox(decimals=4, minimum=0.0001, maximum=1e6, singleStep=0.25)
        self.pseudocount_box = self._add("Pseudocount", tip, box, 4, self._setter("pseudocount"))
        tip = "Count only this many of the latest rows, to follow data that drifts. 0 counts all."
        whole = QSpinBox(maximum=MAX_ROWS, singleStep=100)
        whole.setSpecialValueText("all")
        self.window_box = self._add("Window", tip, whole, 5, self._set_window)
        whole = QSpinBox(maximum=_LARGEST_SEED)
        self.seed_box = self._add("Seed", "The seed of the perturbation", whole, 3, self._setter("seed"))
        self.more_button = commands.menu_button("More", "More settings, and pinned runs", MORE_MENU)
        self._bar.addWidget(self.more_button)
        self._bar.addSeparator()
        self.pin_button = commands.button("learning.pin")
        self._bar.addWidget(self.pin_button)

        self.inference_button = commands.push_button("learning.infer")
        self.findings_button = commands.push_button("learning.findings")
        self.findings_button.setProperty("role", "primary")
        margins = Space.TIGHT, 0, Space.SMALL, 0
        ways_on = self.inference_button, self.findings_button
        filled(QHBoxLayout(self), self._bar, *ways_on, grows=self._bar, margins=margins)
        self._size_boxes()
        theme.changed.connect(self._size_boxes)
        state.settled.connect(self._show)

    def _add(self, name: str, tooltip: str, box: Box, digits: int, change: Callable[[Any], object]) -> Box:
        label = QLabel(name, indent=Space.TIGHT)
        label.setToolTip(tooltip)
        label.setProperty("role", "muted")
        box.setKeyboardTracking(False)
        box.valueChanged.connect(change)
        box.editingFinished.connect(lambda: self._hand_back(box))
        self._digits[box] = digits
        self._bar.addWidget(label)
        self._bar.addWidget(described(box, name, tooltip))
        return box

    def _hand_back(self, box: QWidget) -> None:
        """After Return, the keys of playback and undo work again."""
        if box.hasFocus() and (tab := self.parentWidget()):
            tab.setFocus()

    def _size_boxes(self) -> None:
        for box, digits in self._digits.items():
            box.setFixedWidth(round((30 + 8 * digits) * theme.scale()))

    def _setter(self, name: str) -> Callable[[Any], object]:
        return lambda value: self._state.change_settings(f"Set the {name} to {value:g}", **{name: value})

    def _set_window(self, rows: int) -> None:
        self._state.change_settings(f"Set the window to {rows or 'all'} rows", window=rows or None)

    def _set_test_share(self, percent: int) -> None:
        def change(now: Snapshot) -> dict[str, Any]:
            options = replace(now.options, test_share=percent / 100)
            return {"options": options, "test": None, "test_file": None}

        self._state.revise(f"Test on {percent} % of the rows", change, "test share")

    def _show(self) -> None:
        chosen = self._state.document.snapshot
        settings, has_own_test = chosen.settings, bool(chosen.test or chosen.test_file)
        self.test_box.setSpecialValueText("own" if has_own_test else "none")
        self.perturbation_box.setEnabled(not settings.worst_case)
        values: list[tuple[Any, float]] = [
            (self.test_box, 0 if has_own_test else round(100 * chosen.options.test_share)),
            (self.perturbation_box, settings.perturbation),
            (self.pseudocount_box, settings.pseudocount),
            (self.window_box, min(settings.window or 0, MAX_ROWS)),
            (self.seed_box, min(settings.seed, _LARGEST_SEED)),
        ]
        for box, value in values:
            if box.value() != value:
                with QSignalBlocker(box):
                    box.setValue(value)
