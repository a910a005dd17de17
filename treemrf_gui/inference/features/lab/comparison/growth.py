"""Each method, measured on ever larger trees of one family."""

from PySide6.QtWidgets import (
    QComboBox,
)

from treemrf.inference.comparison import CostCurve, cost_curve
from treemrf.model.making.generators import SHAPES
from treemrf_gui.inference.features.lab.comparison.page import PROPAGATION, STYLES, MeasuringPage
from treemrf_gui.inference.features.lab.wording import seconds_text
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.widgets.describe import described
from treemrf_gui.widgets.form import row_of
from treemrf_gui.widgets.plot import Axes, Plot, Series

_LARGEST = (1_000, 10_000, 100_000, 1_000_000)


class Growth(MeasuringPage):
    """Height and time per trial against n, both on logarithmic axes."""

    job = "lab.growth"

    def __init__(self, tab: InferenceTab) -> None:
        super().__init__(tab)
        self.curve: CostCurve | None = None
        self.shape_box = described(QComboBox(), "Family of trees")
        self.shape_box.addItems(SHAPES)
        self.size_box = described(QComboBox(), "Size of the largest tree")
        for size in _LARGEST:
            self.size_box.addItem(f"up to {size:,}", size)
        self.size_box.setCurrentIndex(_LARGEST.index(100_000))
        for place, box in enumerate((self.shape_box, self.size_box)):
            self.controls.insertWidget(place, box)
            box.activated.connect(self.measure)
        self.heights = Plot("Height against n", Axes("vertices", "nodes a trial may visit", True, True))
        self.times = Plot("Time against n", Axes("vertices", "µs per trial", True, True))
        self.column.addLayout(row_of(self.heights, self.times), 1)

    def measure(self) -> None:
        shape, largest = self.shape_box.currentText(), self.size_box.currentData()
        self._show(None)
        self._tab.jobs.submit(
            self.job, lambda: cost_curve(shape, largest), self._show, title="Measuring growth"
        )

    def finding(self) -> str:
        if (curve := self.curve) is None:
            return ""
        return (
            f"At {curve.sizes[-1]:,} vertices the optimal height is {curve.heights['optimal'][-1]:.0f}. "
            f"A trial takes {seconds_text(curve.trial_seconds['optimal'][-1])}, and belief propagation "
            f"{seconds_text(curve.propagation_seconds[-1])}."
        )

    def _show(self, curve: CostCurve | None) -> None:
        self.curve = curve
        heights, times = [], []
        if curve is not None:
            sizes = curve.sizes
            for method, seconds in curve.trial_seconds.items():
                heights.append(Series(method, sizes, curve.heights[method], STYLES[method]))
                times.append(Series(method, sizes, 1e6 * seconds, STYLES[method]))
            # Broad, pale and last, so that a method which is no better shows on top of it.
            for lines, costs in (heights, sizes), (times, 1e6 * curve.propagation_seconds):
                lines.append(Series(PROPAGATION, sizes, costs, colour="vertex", width=4))
        self.heights.show_series(heights)
        self.times.show_series(times)
