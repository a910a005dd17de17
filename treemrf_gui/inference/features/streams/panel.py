"""The Stream panel: where the stream comes from, and how well its labels were predicted."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QSpinBox

from treemrf import InputError
from treemrf.core.limits import MAX_ROWS
from treemrf.formats.label_stream import read_label_stream
from treemrf.inference.label_stream import LabelStream, draw_stream
from treemrf.model.network import Model
from treemrf_gui.inference.features.streams.narration import totals_sentence, warnings
from treemrf_gui.inference.features.streams.player import STEPS_PER_TRIAL, Player
from treemrf_gui.inference.features.streams.timeline import Timeline
from treemrf_gui.inference.state.document import Snapshot, same_graph
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.look.theme import Space
from treemrf_gui.look.typography import shorten
from treemrf_gui.shell.file_dialogs import ask_to_open
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.widgets.describe import described
from treemrf_gui.widgets.form import FormPage, button, remark, row_of
from treemrf_gui.widgets.plot import Axes, Plot, Series

_FILTERS = ("Label streams (*.csv *.tsv *.txt *.xlsx *.xls *.ods *.gz)", "All files (*)")
_INTRODUCTION = (
    "Draw labels from the model, or load rows of vertex and label. "
    "Each trial predicts, reveals and updates. Your own labels are kept aside."
)


class StreamPanel(FormPage):
    def __init__(self, tab: InferenceTab, player: Player, timeline: Timeline) -> None:
        super().__init__("Label stream")
        self._tab, self._state, self.player, self.timeline = tab, tab.state, player, timeline
        self._plotted: object = None
        self._has_plotted = False  # The first scoring job also loads the plots' library.
        self.trials_box = _number("Trials", "How many trials to draw", 1, MAX_ROWS)
        self.seed_box = _number("Seed", "The same seed draws the same stream", 0, 9999)
        self.expiry_box = _number(
            "Expiry, in trials", "A label lasts while it is among this many latest trials", 0, MAX_ROWS
        )
        self.expiry_box.setSpecialValueText("never")
        self.draw_button = button("Draw", "Draw a stream from the model, and play it", self.draw)
        self.load_button = button(
            "Load…", "Play rows of vertex and label. An empty label deletes", self.ask_for_file
        )
        self.play_button = button("Play", "Play the stream from where it is", self._play)
        self.use_button = button(
            "Use as my labels",
            "Replace your labels by those on show. Undo brings yours back",
            self._use_labels,
        )
        self.summary, self.warning = remark(_INTRODUCTION), remark(role="error")
        self.loss_plot = Plot("Cumulative log-loss", Axes("", "nats"))
        self.mistakes_plot = Plot("Cumulative mistakes", Axes("trial", "mistakes"))

        source = QGridLayout()
        cells = (
            QLabel("Trials"),
            self.trials_box,
            QLabel("Seed"),
            self.seed_box,
            QLabel("Expiry"),
            self.expiry_box,
        )
        for at, cell in enumerate(cells):
            source.addWidget(cell, *divmod(at, 4))
        source.addLayout(row_of(self.draw_button, self.load_button), 1, 2, 1, 2)
        source.setColumnStretch(1, 1)
        filled(self.column, source, self.summary, self.warning)
        for plot in (self.loss_plot, self.mistakes_plot):
            plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            plot.picked.connect(self._pick)
            plot.hide()
            self.column.addWidget(plot, 100)
        filled(self.column, row_of(self.play_button, self.use_button), None, spacing=Space.SMALL)

        self.expiry_box.valueChanged.connect(self._set_expiry)
        tab.state.opened.connect(lambda: self.trials_box.setValue(tab.state.model.n))
        player.scored.connect(self._take_scores)
        player.moved.connect(self._show_place)

    def draw(self) -> None:
        trials, seed = self.trials_box.value(), self.seed_box.value()
        self._tab.banner.note()
        self._open("Draw a label stream", lambda model: draw_stream(model, trials, seed))

    def ask_for_file(self) -> None:
        ask_to_open(self, "Load a label stream", _FILTERS, self.load)

    def load(self, path: Path) -> None:
        self._open(f"Load {path.name}", partial(read_label_stream, path))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show_scores()

    def _open(self, text: str, make: Callable[[Model], LabelStream]) -> None:
        expiry = self.expiry_box.value() or None

        def change(now: Snapshot) -> Snapshot:
            return replace(now, label_stream=replace(make(now.model), expire_after=expiry))

        def play() -> None:
            self._tab.panels.setCurrentWidget(self)
            self.timeline.go_to(0, play=True)
            if (trials := self._state.document.label_stream) and trials.notes:
                self._tab.banner.add_note(" ".join(trials.notes))

        self._state.revise(text, change, key="stream", then=play)

    def _set_expiry(self, expiry: int) -> None:
        showing, step = self.player.showing, self.player.wanted

        def change(now: Snapshot) -> Snapshot:
            if now.label_stream is None:
                return now
            return replace(now, label_stream=replace(now.label_stream, expire_after=expiry or None))

        then = (lambda: self.timeline.go_to(step)) if showing else None
        self._state.revise("Set the expiry of labels", change, merge=True, then=then)

    def _play(self) -> None:
        self.timeline.go_to(self.player.wanted, play=True)

    def _pick(self, trial: float) -> None:
        self.timeline.go_to(min(max(round(trial), 0) * STEPS_PER_TRIAL, self.player.last_step))

    def _use_labels(self) -> None:
        evidence, model = self._state.stream.evidence(), self._state.model

        def change(now: Snapshot) -> Snapshot:
            if not same_graph(now.model, model):
                raise InputError("The tree changed before the stream's labels were taken. Try again.")
            return replace(now, evidence=evidence)

        self._state.revise("Use the stream's labels", change)

    def _take_scores(self) -> None:
        trials, scores = self.player.trials, self.player.scores
        if trials is not None:
            with QSignalBlocker(self.expiry_box):
                self.expiry_box.setValue(min(trials.expire_after or 0, MAX_ROWS))
        if scores is not None and scores.refusal:
            self._state.refused.emit(warnings(scores))
        self._show_scores()

    def _show_scores(self) -> None:
        if not self.isVisible():
            return
        player, scores = self.player, self.player.scores
        player.score()
        for control in (self.play_button, self.use_button):
            control.setVisible(player.trials is not None)
        for plot in (self.loss_plot, self.mistakes_plot):
            plot.setVisible(player.trials is not None and (scores is not None or self._has_plotted))
        self._has_plotted |= scores is not None
        self.warning.setText(warnings(scores) if scores is not None else "")
        self.warning.setVisible(bool(self.warning.text()))
        if scores is not self._plotted:
            self._plotted = scores
            losses, mistakes = [], []
            if scores is not None:
                x = np.arange(len(scores) + 1.0)
                losses = [
                    Series("this stream", x, np.append(0.0, scores.total_loss)),
                    Series("without labels", x, np.append(0.0, scores.prior_loss), 1, "muted"),
                ]
                mistakes = [Series("mistakes", x, np.append(0.0, scores.total_mistakes))]
            self.loss_plot.show_series(losses)
            self.mistakes_plot.show_series(mistakes)
        self._show_place()

    def _show_place(self) -> None:
        if not self.isVisible():
            return
        player, trials, scores = self.player, self.player.trials, self.player.scores
        revealed = (player.step + 1) // STEPS_PER_TRIAL if player.showing else None
        count = len(scores or ()) if revealed is None else revealed
        totals = "" if scores is None else totals_sentence(scores, count)
        self.summary.setText(_INTRODUCTION if trials is None else f"{shorten(trials.title, 32)}\n{totals}")
        self.use_button.setEnabled(player.showing)
        for plot in (self.loss_plot, self.mistakes_plot):
            plot.set_cursor(revealed)


def _number(name: str, tooltip: str, least: int, most: int) -> QSpinBox:
    box = described(QSpinBox(minimum=least, maximum=most), name, tooltip)
    box.setKeyboardTracking(False)
    box.setGroupSeparatorShown(True)
    box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return box
