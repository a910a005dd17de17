"""Each method, measured on the open model."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
)

from treemrf import Cover
from treemrf.core.wording import counted
from treemrf.decomposition import METHODS, methods_for
from treemrf.inference.comparison import Comparison, compare_methods
from treemrf.model.network import Model
from treemrf_gui.inference.features.lab.comparison.page import PROPAGATION, STYLES, MeasuringPage
from treemrf_gui.inference.features.lab.wording import seconds_text
from treemrf_gui.inference.state.own import MENDED
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.look.theme import Space
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.widgets.describe import described
from treemrf_gui.widgets.form import button, select_rows
from treemrf_gui.widgets.plot import Axes, Plot, Series

_COLUMNS = ("Method", "Height", "Mean depth", "Time per trial", "Speed against a full pass", "Largest table")
_DEPTH_AXES = Axes("depth", "vertices")


class ThisTree(MeasuringPage):
    """A row for each method, and the depth histogram of the chosen row beside the default one's.

    For a network the plot is height against table size.
    """

    job = "lab.compare"

    def __init__(self, tab: InferenceTab) -> None:
        super().__init__(tab)
        self.comparison: Comparison | None = None
        self._subject: tuple[Model, Cover | None] | None = None
        self.methods = described(QTableWidget(0, len(_COLUMNS)), "Methods", "Pick a row to see its depths")
        self.methods.setHorizontalHeaderLabels(_COLUMNS)
        self.methods.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        select_rows(self.methods)
        self.methods.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + Space.SMALL)
        header = self.methods.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.moveSection(len(_COLUMNS) - 1, 2)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance(PROPAGATION) + Space.WIDE)
        header.setStretchLastSection(True)
        rows = (len(METHODS) + 2) * self.methods.verticalHeader().defaultSectionSize()
        self.methods.setFixedHeight(rows + header.sizeHint().height() + Space.TIGHT)
        self.methods.itemSelectionChanged.connect(self._show_histogram)
        self.histogram = Plot("Depth histogram", _DEPTH_AXES)
        tip = "Decompose the open tree by the method of the chosen row"
        self.use_button = button("Use this method", tip, lambda: tab.state.set_method(self._chosen()))
        self.use_button.setEnabled(False)
        self.controls.insertWidget(1, self.use_button)
        filled(self.column, self.methods, self.histogram, grows=self.histogram)
        tab.state.document_changed.connect(self._follow)

    def measure(self) -> None:
        model, own = self._subject = self._current()
        self._tab.jobs.submit(self.job, lambda: _compared(model, own), self._show, title="Comparing methods")

    def finding(self) -> str:
        if self.comparison is None:
            return ""
        size = counted(self.comparison.n, "vertex", "vertices")
        return f"{size}. A trial is a prediction and an update at a random vertex."

    def _current(self) -> tuple[Model, Cover | None]:
        state = self._tab.state
        return state.model, None if state.cover.method in methods_for(state.model) else state.cover

    def _follow(self) -> None:
        if self._current() != self._subject:
            self._subject = None
            self._show(None)
            if self.isVisible():
                self.measure()

    def _show(self, comparison: Comparison | None) -> None:
        self.comparison = comparison
        self.methods.clearSpans()
        self.methods.setRowCount(0)
        if comparison is not None:
            full_pass, measured = comparison.propagation_seconds, [*comparison.measurements]
            for method, each in comparison.measurements.items():
                time, speed = seconds_text(each.trial_seconds), _speed_text(full_pass / each.trial_seconds)
                self._add_row(
                    method,
                    f"{each.height:,}",
                    f"{each.mean_depth:,.1f}",
                    time,
                    speed,
                    f"{each.largest_table:,}",
                )
            for method, reason in comparison.refusals.items():
                self._add_row(method, reason)
            rival = "all marginals" if self._tab.state.cover.elimination else PROPAGATION
            self._add_row(rival, "", "", seconds_text(full_pass), "a full pass", "")
            in_use = self._tab.state.cover.method
            self.methods.selectRow(measured.index(in_use) if in_use in measured else 0)
        self._show_histogram()

    def _add_row(self, *cells: str) -> None:
        row = self.methods.rowCount()
        self.methods.insertRow(row)
        for column, text in enumerate(cells):
            item = QTableWidgetItem(text)
            item.setToolTip(
                methods_for(self._tab.state.model).get(cells[0], "")
                if len(cells) == len(_COLUMNS)
                else cells[1]
            )
            self.methods.setItem(row, column, item)
        if len(cells) < len(_COLUMNS):
            self.methods.setSpan(row, 1, 1, len(_COLUMNS) - 1)

    def _chosen(self) -> str:
        item = self.methods.item(self.methods.currentRow(), 0)
        return item.text() if item else ""

    def _show_histogram(self) -> None:
        measured, chosen = self.comparison.measurements if self.comparison else {}, self._chosen()
        is_network = self._tab.state.cover.elimination is not None
        title = "Height against table size" if is_network else "Depth histogram"
        self.histogram.setAccessibleName(title)
        self.use_button.setEnabled(chosen in measured and chosen != "yours")
        if is_network:
            points = [
                Series(
                    method,
                    np.array([each.height]),
                    np.array([each.largest_table]),
                    STYLES[method],
                    marked=True,
                )
                for method, each in measured.items()
            ]
            self.histogram.show_series(points, Axes("height", "largest table", False, True), title)
            return
        shown = {method: measured[method] for method in ("optimal", chosen) if method in measured}
        heights = [each.height for each in shown.values()]
        # Beside a decomposition that is thousands deep, bars would be too thin to see.
        bars = max(heights, default=0) <= 80
        series = [
            Series(method, np.arange(1, each.height + 1), each.histogram, STYLES[method], bars=bars)
            for method, each in shown.items()
        ]
        self.histogram.show_series(
            series, _DEPTH_AXES if bars else Axes("depth", "vertices", True, True), title
        )


def _speed_text(ratio: float) -> str:
    factor = float(f"{max(ratio, 1 / ratio):.2g}")
    if factor < 1.2:
        return "about the same"
    return f"{factor:,.{factor < 10:d}f}× {'faster' if ratio > 1 else 'slower'}"


def _compared(model: Model, own: Cover | None) -> Comparison:
    """A mended decomposition goes by its name in the menu, since "yours" would be the one before."""
    comparison = compare_methods(model, own)
    names = {"yours": MENDED} if own and own.method == MENDED else {}
    renamed = {names.get(name, name): each for name, each in comparison.measurements.items()}
    return replace(comparison, measurements=renamed)
