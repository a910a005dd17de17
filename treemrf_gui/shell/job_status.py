"""The progress of the running job, for the status bar."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QLabel, QProgressBar, QToolButton, QWidget

from treemrf_gui.shell.jobs import Jobs
from treemrf_gui.widgets.boxes import FLUSH, filled
from treemrf_gui.widgets.describe import described

_REFRESH_MS = 150
_STEPS = 1000
_LONGEST_PIXELS = 420


class JobStatus(QWidget):
    """Shows the newest job that has a title, with a button to cancel it. A quick job never appears."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs, self._named = jobs, ""
        self.label = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.bar = described(QProgressBar(textVisible=False), "Progress")
        self.bar.setFixedSize(140, 8)
        self.cancel_button = described(QToolButton(), "Cancel", "Stop this job")
        self.cancel_button.setText("Cancel")
        self.cancel_button.setStyleSheet("padding: 0 6px")
        self.cancel_button.clicked.connect(self._cancel)
        filled(QHBoxLayout(self), self.label, self.bar, self.cancel_button, margins=FLUSH)
        self._timer = QTimer(self, interval=_REFRESH_MS)
        self._timer.timeout.connect(self._refresh)
        jobs.changed.connect(self._follow)
        self.hide()

    def _follow(self) -> None:
        if not self._jobs.shown:
            self._timer.stop()
            self.hide()
        elif not self._timer.isActive():
            self._timer.start()

    def _refresh(self) -> None:
        for request in self._jobs.shown[-1:]:
            self._named = request.key
            text = f"{request.title} · {request.stage}" if request.stage else request.title
            self.label.setText(
                self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, _LONGEST_PIXELS)
            )
            self.bar.setMaximum(0 if request.fraction is None else _STEPS)
            self.bar.setValue(round((request.fraction or 0) * _STEPS))
            self.show()

    def _cancel(self) -> None:
        """Stop the job that the label names, though a newer one may just have begun."""
        self._jobs.cancel(self._named)
        self._refresh()
