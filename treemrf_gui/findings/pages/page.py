"""What the pages share: a row of controls over a text that follows one result."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QShowEvent, QTextOption
from PySide6.QtWidgets import (
    QLayout,
    QSizePolicy,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from treemrf_gui.findings.pages.markup import paragraph, plain, progress_text
from treemrf_gui.findings.state.store import FindingsState
from treemrf_gui.look import theme
from treemrf_gui.look.rich_text import muted
from treemrf_gui.look.theme import Space
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.widgets.picker import Picker


class NameBox(Picker):
    """Offers names of any length without widening its page."""

    def __init__(self, name: str, tooltip: str, picked: Callable[[str], object], prompt: str = "") -> None:
        super().__init__(name, tooltip, letters=8)
        self.setPlaceholderText(prompt)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.textActivated.connect(picked)

    def offer(self, names: Sequence[str], labels: Mapping[str, str] | None = None) -> None:
        """The list has the whole names. The closed box has their short ``labels``, where those do not fit."""
        self.labels = dict(labels or {})
        self.clear()
        self.addItems(list(names))
        self.setCurrentIndex(-1)

    def show_name(self, name: str) -> None:
        self.setCurrentIndex(self.findText(name) if name else -1)


class Page(QWidget):
    """Shows the result of ``stage`` as `describe` puts it, but only once the page is looked at."""

    title = tooltip = stage = waiting = ""

    def __init__(self, state: FindingsState) -> None:
        super().__init__(accessibleName=self.title)
        self.state = state
        self._handlers: list[Callable[[], object]] = []
        self._is_stale = True
        self.text = QTextBrowser(openLinks=False)
        self.text.setAccessibleName(f"{self.title}: findings")
        self.text.setWordWrapMode(QTextOption.WrapMode.WordWrap)  # A wide table scrolls, and splits no word.
        self.text.document().setDocumentMargin(Space.SMALL)
        self.text.anchorClicked.connect(self._follow_link)
        state.table_changed.connect(self.show_table)
        state.chosen.connect(self.show_choices)
        state.computation.changed.connect(self._follow)
        theme.changed.connect(self._refresh)

    def arrange(self, *controls: QWidget | QLayout) -> None:
        margins = (Space.SMALL,) * 4
        filled(QVBoxLayout(self), *controls, self.text, grows=self.text, margins=margins, spacing=Space.SMALL)

    def show_table(self) -> None:
        """Offer the columns of another table."""

    def show_choices(self) -> None:
        """Set the controls to what the user has chosen."""

    def preamble(self) -> str:
        """Return what is shown even while there is no result."""
        return ""

    def describe(self, result: Any) -> str:
        raise NotImplementedError

    def link(self, html: str, handler: Callable[[], object]) -> str:
        self._handlers.append(handler)
        style = f"text-decoration: none; color: {theme.palette().accent}"
        return f'<a href="{len(self._handlers) - 1}" style="{style}">{html}</a>'

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self._refresh()

    def _follow(self, stage: str) -> None:
        if stage == self.stage:
            self._refresh()

    def _follow_link(self, url: QUrl) -> None:
        self._handlers[int(url.toString())]()

    def _refresh(self) -> None:
        self._is_stale = not (self.isVisible() and self.state.loaded)
        if self._is_stale:
            return
        computation, self._handlers = self.state.computation, []
        html = self.preamble()
        if self.stage in computation.found:
            html += self.describe(computation.found[self.stage])
        else:
            html += paragraph(muted(plain(progress_text(computation, self.stage, self.waiting))))
        self.text.setHtml(html)
