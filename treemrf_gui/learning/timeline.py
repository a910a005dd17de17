"""The transport bar, with a step for each round."""

from functools import partial

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QLabel

from treemrf_gui.learning import wording
from treemrf_gui.learning.state.store import LearningState
from treemrf_gui.look.theme import Space
from treemrf_gui.shell.actions import Action, ActionSet
from treemrf_gui.shell.transport import Transport

_QUICKENING = -1.0
_SPEEDS = (
    ("Quickening", _QUICKENING),
    *((f"{rate:,} rows/s", rate) for rate in (2, 10, 50, 250, 1000, 10_000)),
)
_FIRST_RATE = 6.0
_GROWTH = 0.35


class Timeline(Transport):
    """Any round can be shown at once, even one that the curves have not reached."""

    def __init__(self, commands: ActionSet, state: LearningState) -> None:
        self._state = state
        super().__init__(commands, _SPEEDS, _SPEEDS[0][0])
        self.speed_box.setToolTip(
            "Speed of playback. Quickening starts slowly, while the forest changes most."
        )
        tip = "Go to the {} round in which an edge enters or leaves the forest that is played"
        commands.add(
            Action(f"playback.{name}_change", f"{name.title()} change", partial(self._jump, way), "Playback",
                   key, tip.format(which), section=60)
            for name, which, way, key in (("previous", "last", -1, "["), ("next", "next", 1, "]"))
        )  # fmt: skip
        self.counter = QLabel(alignment=Qt.AlignmentFlag.AlignVCenter)
        self.counter.setAccessibleName("Round")
        self.next_change_button = commands.button("playback.next_change")
        self.caption.setProperty("role", "muted")
        self.row.setStretchFactor(self.slider, 4)
        at = self.row.indexOf(self.slider) + 1
        self.row.insertWidget(at, self.next_change_button)
        self.row.insertWidget(at, self.counter)
        self.row.insertSpacing(at, Space.MEDIUM)
        self.moved.connect(self._tell)
        state.opening.connect(self.pause)
        state.document_changed.connect(self._follow_document)
        state.round_shown.connect(self._describe)

    @property
    def rate(self) -> float:
        return max(_FIRST_RATE, _GROWTH * self.position) if super().rate == _QUICKENING else super().rate

    def pause(self) -> None:
        was_playing = self.playing
        super().pause()
        if was_playing:
            self._tell()

    def hideEvent(self, event: QHideEvent) -> None:
        self.pause()

    def _tell(self) -> None:
        self._state.go_to(self.position, None if self.playing else max(self.position - 1, 0))

    def _follow_document(self) -> None:
        with QSignalBlocker(self):
            self.set_range(self._state.run.rows)
            self.slider.setValue(self._state.round)
        self._fit_counter()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange and self._state.loaded:
            self._fit_counter()

    def _fit_counter(self) -> None:
        """Unless its size is fixed, each new text has the whole tab laid out and painted again."""
        rows, metrics = self._state.run.rows, self.fontMetrics()
        width = metrics.horizontalAdvance(f"round {rows:,} of {rows:,}") + Space.MEDIUM
        self.counter.setFixedSize(width, metrics.height())

    def _describe(self) -> None:
        state = self._state
        self.counter.setText(f"round {state.shown.request.round:,} of {state.run.rows:,}")
        self.caption.setText(
            wording.caption(state.document.table, state.document.stage.labels, state.shown.details)
        )

    def _jump(self, direction: int) -> None:
        if not self._state.loaded:
            return
        run = self._state.run
        round = run.next_change(self.position) if direction > 0 else run.previous_change(self.position)
        if round is not None:
            self.seek(round)
        else:
            self.pause()
            where = "after" if direction > 0 else "before"
            so_far = "" if run.finished else f", in the {run.done:,} rounds computed so far"
            self.caption.setText(f"The forest does not change {where} this round{so_far}.")
