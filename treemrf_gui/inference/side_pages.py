"""The pages beside the panes, whose titles are always all in view."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QTabBar, QTabWidget, QWidget

from treemrf_gui.look import theme
from treemrf_gui.look.theme import Space


class SidePages(QTabWidget):
    """It is never narrower than their titles."""

    wanted = Signal()
    """A page has been asked for, so the pages must not stay hidden."""

    narrowing = Signal()
    """A page is about to leave, and with it the need for some of the width."""

    def __init__(self) -> None:
        super().__init__()
        self.setTabBar(_Titles())
        self.setDocumentMode(True)
        self.tabBar().setDrawBase(False)
        self.setUsesScrollButtons(False)
        self.tabBar().setAccessibleName("Side panel to show")
        self.setAccessibleName("Side panels")

    def setCurrentWidget(self, page: QWidget) -> None:
        super().setCurrentWidget(page)
        self.wanted.emit()

    def offer(self, page: QWidget, offered: bool) -> None:
        """List a page among the titles, or take it off."""
        if not offered and self.isTabVisible(self.indexOf(page)):
            self.narrowing.emit()
            if self.currentWidget() is page:
                self.setCurrentIndex(0)
        self.setTabVisible(self.indexOf(page), offered)

    def page(self, title: str) -> QWidget:
        page = self.widget([self.tabText(index) for index in range(self.count())].index(title))
        assert page is not None
        return page


class _Titles(QTabBar):
    """Shares out the spare width evenly. Qt would give it all to the shortest titles."""

    def __init__(self) -> None:
        super().__init__(expanding=False)
        self._restyle()
        theme.changed.connect(self._restyle)

    def tabSizeHint(self, index: int) -> QSize:
        pages = self.parentWidget()
        shown = [each for each in range(self.count()) if self.isTabVisible(each)]
        least = sum(self.minimumTabSizeHint(each).width() for each in shown)
        spare = max(pages.width() - least, 0) if pages else 0
        return self.minimumTabSizeHint(index) + QSize(spare // max(len(shown), 1), 0)

    def minimumTabSizeHint(self, index: int) -> QSize:
        metrics = self.fontMetrics()
        return QSize(
            metrics.horizontalAdvance(self.tabText(index)) + Space.MEDIUM, metrics.height() + Space.LARGE
        )

    def _restyle(self) -> None:
        size = theme.font(theme.Text.SMALL).pixelSize() + 1
        self.setStyleSheet(f"QTabBar {{ font-size: {size}px; }} QTabBar::tab {{ padding: 0; }}")
