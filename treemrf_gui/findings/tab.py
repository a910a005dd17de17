"""The Findings tab: the forest of links, beside a page for each kind of finding."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QTabWidget, QVBoxLayout, QWidget

from treemrf.core.wording import counted
from treemrf.examples.tables import TABLE_EXAMPLES
from treemrf_gui.findings import exports
from treemrf_gui.findings.forest.picture import ForestPane
from treemrf_gui.findings.pages.groups import GroupsPage
from treemrf_gui.findings.pages.links import LinksPage
from treemrf_gui.findings.pages.predict import PredictPage
from treemrf_gui.findings.pages.rows import RowsPage
from treemrf_gui.findings.pages.what_if import WhatIfPage
from treemrf_gui.findings.state.snapshot import Choices, Snapshot, Source
from treemrf_gui.findings.state.store import FindingsState
from treemrf_gui.learning.preview.dialog import PreviewDialog
from treemrf_gui.learning.state import snapshot as learning
from treemrf_gui.look.theme import Space
from treemrf_gui.shell.actions import Action
from treemrf_gui.shell.dialogs import show_notes
from treemrf_gui.shell.jobs import Jobs
from treemrf_gui.shell.tab import Tab
from treemrf_gui.widgets.boxes import FLUSH, filled
from treemrf_gui.widgets.elided_label import ElidedLabel

_EXAMPLE = TABLE_EXAMPLES["penguins"]
_HINT = (
    "Click a link for its cross-table. A link says that two columns go together, not that one is the cause."
)


class FindingsTab(Tab):
    """Shows the table that is open in the learning tab, which ``offered`` returns, or else an example."""

    first_document, follows_tables = _EXAMPLE.title, True

    model_requested = Signal(object, str)
    """A function that makes the model, to be called in a job, and its title."""

    def __init__(self, jobs: Jobs, offered: Callable[[], learning.Snapshot | None]) -> None:
        super().__init__(jobs)
        self._offered = offered
        self._seen: Source | None = None
        self._awaits_game = False
        self.state = state = FindingsState(jobs, self.undo_stack, self)
        self.forest = ForestPane(state)
        self.commands.add([*self._actions(), *exports.actions(self, state, self.forest.picture)])
        for action, live in self.commands:
            live.setIconText(action.text.replace("&", ""))  # A button keeps the dots that promise a dialog.
        self.commands["export.table"].setIconText("Export your table, with these added…")
        self.links, self.what_if, self.groups = LinksPage(state), WhatIfPage(state), GroupsPage(state)
        self.predict = PredictPage(state, self.commands.push_button("export.predictions"))
        self.rows = RowsPage(state, self.commands.push_button("export.table"))
        self.pages = QTabWidget()
        self.pages.tabBar().setAccessibleName("Kinds of findings")
        for page in (self.links, self.what_if, self.predict, self.groups, self.rows):
            self.pages.setTabToolTip(self.pages.addTab(page, page.title), page.tooltip)
        self.summary = ElidedLabel()
        self.summary.setProperty("role", "title")
        self.buttons = {
            name: self.commands.push_button(name)
            for name in ("findings.columns", "findings.infer", "export.report")
        }
        self.buttons["export.report"].setProperty("role", "primary")
        self._arrange()
        self.setFocusProxy(self.forest)
        self._enable_actions()
        self.commands.add(self.page_actions(self.pages, self.pages))

        state.chosen.connect(self._show_choices)
        state.table_changed.connect(self._show_hint)
        state.picked.connect(lambda: self.pages.setCurrentWidget(self.links))
        state.refused.connect(self.banner.refuse)
        state.opened.connect(self._note_seen)
        state.computation.changed.connect(self._show_progress)
        state.computation.stopped.connect(self._offer_to_resume)

    def follow(self) -> None:
        """If this tab is on show, take up what has been opened or read anew in the learning tab."""
        if not self.isVisible() or self.state.loading:
            return
        source = self._source()
        is_idle = self.state.loaded and self.document == _EXAMPLE.title and self.state.choices == Choices()
        if source and (not source.reads_like(self._seen) or (is_idle and not self._has_records_of(source))):
            self._take(source)
        elif not self.state.loaded:
            self._take(source or Source.of(learning.Snapshot.of(_EXAMPLE.title, _EXAMPLE.build())))

    def take_game(self, game: learning.Snapshot) -> None:
        """Open a game's table, unless this is it."""
        if not self._has_records_of(source := Source.of(game)):
            self._take(source)

    def _take(self, source: Source) -> None:
        """If it is the table that is open, read another way, the user's choices stay."""
        seen = self._source()

        def opened() -> None:
            self._seen = seen
            self.follow()

        if self._has_records_of(source):
            self._seen = seen
            self.state.read_again(source)
        else:
            self.first_document = source.title
            self.state.restore(lambda: Snapshot(source), source.title, opened)

    def await_game(self) -> None:
        """What the learning tab opens next comes from the same workspace, so it must replace nothing here."""
        self._awaits_game = True

    def notice_opening(self) -> None:
        """The learning tab has opened something. If it is this table, read alike, nothing changes."""
        if (source := self._source()) and (self._awaits_game or self._has_choices_of(source)):
            self._seen = source
        self._awaits_game = False
        self.follow()

    def notice_change(self) -> None:
        """If the learning tab has caught up with this one, its next change is news, even if it goes back."""
        if self.state.loaded and (source := self._source()) and source.reads_like(self.state.document.source):
            self._seen = source

    def areas(self) -> list[QWidget]:
        return [self.forest, self.pages, self.toolbar]

    def show_panels(self, shown: bool) -> None:
        self.toolbar.setVisible(shown)
        self.pages.setVisible(shown)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.follow()

    def _has_records_of(self, source: Source) -> bool:
        return self.state.loaded and source.has_records_of(self.state.document.source)

    def _has_choices_of(self, source: Source) -> bool:
        if not self._has_records_of(source):
            return False
        own = self.state.document.source.options
        return replace(source.options, decided=own.decided, found=own.found) == own

    def _source(self) -> Source | None:
        return Source.of(game) if (game := self._offered()) else None

    def _arrange(self) -> None:
        self.toolbar = QWidget()
        margins = Space.MEDIUM, Space.TIGHT, Space.SMALL, Space.TIGHT
        controls = self.summary, *self.buttons.values()
        filled(QHBoxLayout(self.toolbar), *controls, grows=self.summary, margins=margins, spacing=Space.SMALL)
        panes = QSplitter(childrenCollapsible=False)
        panes.addWidget(self.forest)
        panes.addWidget(self.pages)
        panes.setSizes([5000, 5000])
        filled(QVBoxLayout(self), self.toolbar, self.banner, panes, grows=panes, margins=FLUSH, spacing=0)

    def _actions(self) -> list[Action]:
        settle = self.undo_stack.settle
        return [
            Action("findings.columns", "Columns…", partial(settle, self._choose_columns), "Tools", "",
                   "See and change how each column is read", section=40),
            Action("findings.infer", "Open the model in Inference", partial(settle, self._infer), "Tools",
                   "Ctrl+I", "The model behind What if, as a network that you can label", section=70),
        ]  # fmt: skip

    def _enable_actions(self) -> None:
        state = self.state
        needs = {
            "findings.columns": state.loaded and state.document.file is not None,
            "export.predictions": state.computation.found.get("prediction") is not None,
            "export.picture": "links" in state.computation.found,
        }
        for action, live in self.commands:
            if not action.id.startswith("page."):
                live.setEnabled(needs.get(action.id, state.loaded))

    def _note_seen(self) -> None:
        self._seen = self._source()

    def _show_hint(self) -> None:
        document = self.state.document
        self.banner.note()
        if document.source.title == _EXAMPLE.title:
            self.banner.hint(
                f"Click a link, or drop a table of your own here. The penguins: {_EXAMPLE.credit}"
            )
        else:
            self.banner.hint(
                _HINT, {"How the table was read": self._show_notes} if document.table.notes else {}
            )

    def _show_notes(self) -> None:
        self._show_hint()
        show_notes(self, "How the table was read", self.state.document.table.notes)

    def _show_choices(self) -> None:
        self.banner.clear()
        self.set_document(self.state.document.source.title)
        self._show_progress()

    def _show_progress(self) -> None:
        table, found = self.state.document.table, self.state.computation.found
        facts = [counted(len(table), "row" if table.weights is None else "weighted row")]
        facts.append(counted(len(table.names), "column"))
        if "links" in found:
            facts.append(counted(len(found["links"].by_pair), "link"))
        if "groups" in found:
            facts.append(counted(len(found["groups"].sizes), "group"))
        self.summary.setText(" · ".join(facts))
        aside = sum(plan.use == "aside" for plan in table.plans)
        self.set_status("All rows are used" + f" · {counted(aside, 'column')} set aside" * bool(aside))
        self._enable_actions()

    def _offer_to_resume(self) -> None:
        self.banner.note()
        self.banner.add_note("Stopped before all was found.", {"Go on": self.state.computation.resume})

    def _choose_columns(self) -> None:
        source, file = self.state.document.source, self.state.document.file
        if file:
            dialog = PreviewDialog(file, source.options, self)
            dialog.shuffle.hide()  # No finding depends on the order of the rows.
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.accepted.connect(lambda: self.state.read_again(replace(source, options=dialog.options)))
            dialog.open()

    def _infer(self) -> None:
        findings = self.state.document.findings
        self.model_requested.emit(lambda: findings.marked_model, f"{self.document} · findings")
