"""The app's window: the shell, with its tabs and the parts that open and keep work."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings
from PySide6.QtGui import QCloseEvent

import treemrf
from treemrf.examples.models import STARTER, find_example
from treemrf.examples.tables import TABLE_EXAMPLES
from treemrf_gui import APP_NAME
from treemrf_gui.shell import dialogs
from treemrf_gui.shell.late_tab import LateTab
from treemrf_gui.shell.window.main_window import MainWindow
from treemrf_gui.startup import preparation
from treemrf_gui.workspace.recent import RecentFiles

# These load Numba or pandas, which the window must not wait for.
if TYPE_CHECKING:
    from treemrf_gui.findings.state.snapshot import Source
    from treemrf_gui.findings.tab import FindingsTab
    from treemrf_gui.learning.state.snapshot import Snapshot
    from treemrf_gui.learning.tab import LearningTab

_SNAPSHOTS = {
    "inference": "treemrf_gui.inference.state.document:Snapshot",
    "learning": "treemrf_gui.learning.state.snapshot:Snapshot",
    "findings": "treemrf_gui.findings.state.snapshot:Snapshot",
}


class Explorer(MainWindow):
    """`add_tabs` makes it usable. Unsaved work is kept in ``storage``: by default, beside the settings."""

    def __init__(self, settings: QSettings, storage: Path | None = None) -> None:
        super().__init__(settings)
        self.storage = storage or Path(settings.fileName()).parent
        self.recent = RecentFiles(settings)
        self.later_kernels = preparation.LaterKernels()
        self._discarding = False

    def add_tabs(self) -> None:
        """Replace the preparing page by the tabs, and offer the actions that need them."""
        from treemrf_gui.inference.features.assembly import inference_tab
        from treemrf_gui.lessons.classroom import Classroom
        from treemrf_gui.opening.opener import Opener
        from treemrf_gui.startup.document_actions import document_actions, document_buttons
        from treemrf_gui.workspace.recovery import Recovery
        from treemrf_gui.workspace.session import Session

        tabs, prepare_learning = self.tabs, partial(preparation.prepare_learning, self.later_kernels)
        self.session = Session(tabs, self.recent, _SNAPSHOTS, self._when_built)
        self.recovery = Recovery(tabs, self.session, self.storage)
        self.inference = inference_tab(self.jobs)
        self.inference.first_document = find_example(STARTER).title
        self.session.add("inference", self.inference, self.inference.state)
        tabs.add(self.inference)
        tooltip = "Learn a forest from a table, row by row (Ctrl+2)"
        self.learning = LateTab(tabs, "Online learning", tooltip, prepare_learning, self._build_learning)
        tooltip = "What all the rows of that table say: links, what if, predictions and groups (Ctrl+3)"
        prepare_findings = partial(preparation.prepare_findings, self.later_kernels)
        self.findings = LateTab(tabs, "Findings", tooltip, prepare_findings, self._build_findings)
        self.opener = Opener(tabs, self.inference, self.learning, self.session, self.recent)
        self.lessons = Classroom(tabs, self.commands, prepare_learning, self._tie_learning)
        self.opener.lesson_found.connect(self.lessons.open_file)
        self.lessons.jobs_added.connect(self.show_jobs)
        self.commands.add(
            document_actions(
                tabs, self.commands, self.opener, self.session, self.recovery, self.recent, self.lessons,
                self.presentation, self.open_example,
            )
        )  # fmt: skip
        tabs.setCornerWidget(document_buttons(self.commands))
        for signal in (self.session.changed, tabs.changed, tabs.undo_changed):
            signal.connect(self._show_work_state)
        self.dropped.connect(self.open_files)
        self._show_work_state()
        self.show_tabs()

    def open_model(self, make_model: Callable[[], treemrf.TreeMRF], title: str) -> None:
        """Make a model in the background and show it. If that fails, what is open stays."""
        self.opener.open_model(make_model, title)

    def open_example(self, name: str) -> None:
        """Open one of the bundled examples, in its tab."""
        if name in TABLE_EXAMPLES:
            self.opener.open_table(lambda tab: tab.open_example(name))
        else:
            example = find_example(name)
            then: Callable[[], object] | None = self._welcome if name == STARTER else None
            if example.traits:
                then = partial(self.opener.open_labels, example.traits)
            self.opener.open_model(example.build, example.title, then, example.labels)

    def open_files(self, paths: Sequence[Path]) -> None:
        """Open each file in the tab that it belongs in."""
        self.opener.open(paths)

    def discard_and_close(self) -> None:
        """Close without asking about unsaved work."""
        self._discarding = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.tabs.count():
            self.tab.commit_typing()
        if self.tabs.count() and self.session.awaited and not self._discarding:
            event.ignore()
            self.status.setText("Closing as soon as the last change is made…")
            self.session.settle(self.close)
        elif self.jobs.unfinished:
            event.ignore()
            self.status.setText("Closing as soon as the file is written…")
            self.jobs.when_written(self.close)
        elif self.tabs.count() and not self._discarding and self.lessons.ask_about_answers(self.close):
            event.ignore()
        elif self.tabs.count() and not self._discarding and (question := self._unsaved_work()):
            event.ignore()
            save = partial(self.session.save, self.close)
            dialogs.ask(self, "Quit", question, {"&Save": save, "&Don’t save": self.discard_and_close})
        else:
            super().closeEvent(event)
            if self.tabs.count():
                self.recovery.close()

    def _build_learning(self) -> LearningTab:
        from treemrf_gui.learning import exports
        from treemrf_gui.learning.tab import LearningTab

        tab = LearningTab(self.jobs)
        exports.install(tab)
        self._tie_learning(tab)
        self.session.add("learning", tab, tab.state)
        tab.state.opened.connect(self._tell_findings)
        tab.state.document_changed.connect(self._tell_findings_of_change)
        return tab

    def _build_findings(self) -> FindingsTab:
        from treemrf_gui.findings.tab import FindingsTab

        tab = FindingsTab(self.jobs, self._game)
        tab.model_requested.connect(self.open_model)
        tab.state.read_anew.connect(self._tell_learning)
        self.session.add("findings", tab, tab.state)
        return tab

    def _tell_findings(self) -> None:
        if self.findings.tab:
            self.findings.tab.notice_opening()

    def _tell_findings_of_change(self) -> None:
        if self.findings.tab:
            self.findings.tab.notice_change()

    def _tell_learning(self, source: Source) -> None:
        if self.learning.tab:
            self.learning.tab.state.read_as(source.file, source.options)

    def _game(self) -> Snapshot | None:
        """Return what is open in the learning tab, unless the tab has opened it by itself."""
        tab = self.learning.tab
        is_chosen = tab and tab.state.loaded and tab.document != tab.first_document
        return tab.state.document.snapshot if tab and is_chosen else None

    def _show_findings(self, game: Snapshot) -> None:
        self.findings.when_ready(lambda tab: tab.take_game(game))

    def _tie_learning(self, tab: LearningTab) -> None:
        tab.forest_requested.connect(self.open_model)
        tab.findings_requested.connect(self._show_findings)
        tab.open_requested.connect(partial(self.opener.ask, "table"))

    def _when_built(self, names: Collection[str], then: Callable[[], object]) -> None:
        for name, late in (("findings", self.findings), ("learning", self.learning)):
            if name in names and late.tab is None:
                late.when_ready(lambda _: self._when_built(names, then), show=False)
                return
        if self.findings.tab and {"learning", "findings"} <= {*names}:
            self.findings.tab.await_game()
        then()

    def _welcome(self) -> None:
        offer = {"New here? Take a lesson": self.lessons.start_first}
        self.inference.banner.hint(self.inference.tool.hint, offer)

    def _unsaved_work(self) -> str:
        if self.session.modified:
            titles = [part.tab.document for part in self.session.parts.values() if part.modified]
            what = self.session.path.name if self.session.path else " and ".join(titles)
            return f"Save your changes to {what} before quitting?"
        lost = "Some earlier work could not be set aside on disk. To keep it, cancel, and bring it back from "
        return f"{lost}File > Earlier work." if self.recovery.at_risk else ""

    def _show_work_state(self) -> None:
        path = None if self.tab.is_scratch else self.session.path
        name = (path.name if path else self.tab.document).replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] — {APP_NAME}" if name else f"{APP_NAME}[*]")
        # Qt sends the title to the window system each time, even if nothing has changed.
        if (modified := self.session.modified and not self.tab.is_scratch) != self.isWindowModified():
            self.setWindowModified(modified)
        for saving in ("save", "save-as", "save-model"):
            self.commands[saving].setEnabled(not self.tab.is_scratch)
        stack = self.tab.undo_stack
        self.commands["undo"].setEnabled(stack.can_undo or bool(self.recovery.undo_opening()))
        self.commands["redo"].setEnabled(stack.can_redo)
