"""A probability of the model, as a slider beside a number."""

import math
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtWidgets import QDoubleSpinBox, QSlider

from treemrf.model.network import Model
from treemrf_gui.inference.features.editing.edits import Edits
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.widgets.describe import described

_STEPS = 100


class Dial(QObject):
    """Revises the model as the slider moves. One drag is one undo step."""

    def __init__(
        self,
        tab: InferenceTab,
        edits: Edits,
        name: str,
        tooltip: str,
        read: Callable[[Model], float | None],
        write: Callable[[Model, float], Model],
    ) -> None:
        super().__init__(tab)
        self._state, self._edits, self._name, self._read, self._write = tab.state, edits, name, read, write
        self._gesture = 0
        self.slider = described(QSlider(Qt.Orientation.Horizontal), name, tooltip)
        self.slider.setMaximum(_STEPS)
        self.slider.setStyleSheet("QSlider::handle:horizontal:disabled { background: transparent; }")
        self.box = QDoubleSpinBox(decimals=3, maximum=1, singleStep=1 / _STEPS)
        self.box.setKeyboardTracking(False)
        described(self.box, f"{name}, as a number", tooltip)
        for control in (self.slider, self.box):
            control.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            control.installEventFilter(self)
        self.slider.valueChanged.connect(lambda step: self._ask(step / _STEPS))
        self.box.valueChanged.connect(self._ask)
        self.slider.sliderPressed.connect(self._begin)
        self.slider.sliderReleased.connect(self._follow)
        self.box.editingFinished.connect(self._begin)
        for signal in (tab.undo_stack.changed, tab.state.labels_changed):
            signal.connect(self._follow)

    def set_least(self, least: float) -> None:
        with QSignalBlocker(self.slider), QSignalBlocker(self.box):
            if self.slider.minimum() != (step := math.ceil(least * _STEPS)):
                self.slider.setMinimum(step)
                self._follow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling through the panel must not change the model, and each control has its own undo step."""
        if event.type() == QEvent.Type.FocusIn:
            self._begin()
        if event.type() == QEvent.Type.Wheel:
            event.ignore()
            return True
        return False

    def _begin(self) -> None:
        self._gesture += 1

    def _ask(self, value: float) -> None:
        text = f"Set {self._name.lower()} to {value:g}"
        self._edits.remodel(text, lambda model: self._write(model, value), self._name, f"{self._gesture}")
        self._show(value)

    def _follow(self) -> None:
        state = self._state
        if state.loaded and not state.revising(self._name) and not self.slider.isSliderDown():
            self._show(self._read(state.model))

    def _show(self, value: float | None) -> None:
        with QSignalBlocker(self.slider), QSignalBlocker(self.box):
            self.slider.setEnabled(value is not None)
            self.box.setEnabled(value is not None)
            # Setting the same text or value again would wipe what is being typed.
            if (blank := "–" if value is None else "") != self.box.specialValueText():
                self.box.setSpecialValueText(blank)  # It stands in for the least value.
            value = value or 0
            if round(value, self.box.decimals()) != self.box.value():
                self.box.setValue(value)
            if not self.slider.isSliderDown():
                self.slider.setValue(round(value * _STEPS))
