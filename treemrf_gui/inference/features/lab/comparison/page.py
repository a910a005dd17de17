"""What both pages of the comparison share: measuring in a job, and each method's line style."""

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QVBoxLayout,
    QWidget,
)

from treemrf_gui.export.menus import export_picture
from treemrf_gui.export.pictures import pictures_in
from treemrf_gui.inference.state.own import MENDED
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.look.theme import Space
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.widgets.form import button, remark

PROPAGATION = "belief propagation"
STYLES = {name: style for style, name in enumerate(("optimal", "rooted", "centroid", "random", "ranking"))}
STYLES |= {"cubic": 5, "yours": 6, MENDED: 6, "centred": 7, "cheapest": 0, "min-fill": 1, "rounds": 2}


class MeasuringPage(QWidget):
    """A page that measures, in a job, when it is shown with no result. Hiding it stops the job."""

    job = ""

    def __init__(self, tab: InferenceTab) -> None:
        super().__init__()
        self._tab = tab
        self.summary = remark()
        self.button = button("Measure again", "Measure again, or stop measuring", self._toggle)
        self.export_button = button(
            "Export…", "Save a plot as PNG, SVG or PDF", lambda: export_picture(tab, pictures_in(self), self)
        )
        self.controls = filled(
            QHBoxLayout(), self.summary, self.button, self.export_button, grows=self.summary
        )
        self.column = filled(QVBoxLayout(self), self.controls, margins=(0, Space.SMALL, 0, 0))
        tab.jobs.changed.connect(self._show_activity)

    def measure(self) -> None:
        raise NotImplementedError

    def finding(self) -> str:
        """Return a sentence on the result, or nothing if there is none."""
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        if not self.finding():
            self.measure()

    def hideEvent(self, event: QHideEvent) -> None:
        self._tab.jobs.cancel(self.job)

    def _toggle(self) -> None:
        if self._tab.jobs.busy(self.job):
            self._tab.jobs.cancel(self.job)
        else:
            self.measure()

    def _show_activity(self) -> None:
        busy = self._tab.jobs.busy(self.job)
        self.button.setText("Stop" if busy else "Measure again")
        self.button.setAccessibleName(self.button.text())
        self.export_button.setEnabled(bool(self.finding()))
        self.summary.setText("Measuring…" if busy else self.finding() or "Nothing has been measured.")
