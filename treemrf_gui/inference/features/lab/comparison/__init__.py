"""The window that compares the methods: on the open tree, and on a family of growing trees."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import (
    QDialog,
    QPushButton,
    QTabWidget,
    QVBoxLayout,
)

from treemrf_gui.inference.features.lab.comparison.growth import Growth
from treemrf_gui.inference.features.lab.comparison.this_tree import ThisTree
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.widgets.plot import load_plots


def show_comparison(tab: InferenceTab) -> None:
    def show(_: object) -> None:
        window = tab.findChild(ComparisonWindow) or ComparisonWindow(tab)
        window.show()
        window.raise_()
        window.activateWindow()

    # Importing pyqtgraph takes long enough to stall the window.
    tab.jobs.submit("lab.plots", load_plots, show)


class ComparisonWindow(QDialog):
    def __init__(self, tab: InferenceTab) -> None:
        super().__init__(tab)
        self.setWindowTitle("Compare methods")
        self.this_tree, self.growth = ThisTree(tab), Growth(tab)
        self.pages = QTabWidget(documentMode=True)
        self.pages.tabBar().setDrawBase(False)
        self.pages.tabBar().setAccessibleName("Comparisons")
        self.pages.setTabToolTip(
            self.pages.addTab(self.this_tree, "This model"), "Each method, on this model"
        )
        self.pages.setTabToolTip(self.pages.addTab(self.growth, "Growth with n"), "On ever larger trees")
        QVBoxLayout(self).addWidget(self.pages)
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)
        self.resize(920, 600)
        tab.window().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Close with the main window: the pages cannot stop their jobs once that is being destroyed."""
        if event.type() == QEvent.Type.Hide and not event.spontaneous():
            self.hide()
        return False
