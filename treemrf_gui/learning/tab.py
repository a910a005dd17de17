"""The Online learning tab: a forest that forms row by row, and what it costs."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from treemrf.columns.choices import TableOptions
from treemrf.columns.table import Table
from treemrf.core.errors import InputError
from treemrf.core.wording import counted
from treemrf.examples.tables import PLANTED, TABLE_EXAMPLES, Sample
from treemrf.formats.tables.file import TABLE_FILTER
from treemrf_gui.learning import menus
from treemrf_gui.learning.curves import Curves
from treemrf_gui.learning.forest_pane import ForestPane
from treemrf_gui.learning.heat_map import HeatMap
from treemrf_gui.learning.inspector import Inspector
from treemrf_gui.learning.preview.dialog import PreviewDialog
from treemrf_gui.learning.state.document import Document
from treemrf_gui.learning.state.snapshot import Snapshot, StoredFile
from treemrf_gui.learning.state.store import LearningState
from treemrf_gui.learning.timeline import Timeline
from treemrf_gui.learning.toolbar import Toolbar
from treemrf_gui.shell.actions import Action
from treemrf_gui.shell.dialogs import show_notes
from treemrf_gui.shell.file_dialogs import ask_to_open
from treemrf_gui.shell.jobs import Jobs
from treemrf_gui.shell.tab import Tab
from treemrf_gui.widgets.boxes import FLUSH, filled

_HINT = "Hover a vertex or an edge for its table. Click an edge, or two vertices, to see why it is in or out."
_FILTERS = (TABLE_FILTER, "All files (*)")
_TEST_NAME = re.compile(r"(?<![a-z])test", re.IGNORECASE)
_MOST_NOTE_LETTERS = 150


class LearningTab(Tab):
    """Opens on an example when it is first shown, unless it has been given something else."""

    first_document = TABLE_EXAMPLES[PLANTED].title

    forest_requested = Signal(object, str)
    """A function that makes the forest that is drawn, to be called in a job, and its title."""

    findings_requested = Signal(object)
    """The snapshot whose table is to be analysed."""

    open_requested = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._noted: list[str] = []
        self.state = state = LearningState(jobs, self.undo_stack, self)
        self.commands.add([*self._actions(), *menus.choice_actions(state)])
        self.transport = Timeline(self.commands, state)
        self.toolbar = Toolbar(state, self.commands)
        self.forest, self.curves = ForestPane(state), Curves(state)
        self.heat_map, self.inspector = HeatMap(state), Inspector(state)
        tip = "What to draw, and what to compare it with"
        self.forest_button = self.commands.menu_button("Show", tip, menus.FOREST_MENU)
        self.plot_button = self.commands.menu_button("Show", "Which curves, on which axes", menus.PLOT_MENU)
        self.forest.set_corner(self.forest_button)
        self.curves.regret.set_corner(self.plot_button)
        self.setFocusProxy(self.forest)
        self._arrange()
        self.commands.add([*self.curves.zoom_actions(), *self.page_actions(self.inspector, self.side)])

        for plot in self.curves.plots:
            plot.picked.connect(lambda x: self.transport.seek(round(x)))
        state.document_changed.connect(self._show_document)
        state.settled.connect(lambda: menus.show_choices(state, self.commands))
        state.refused.connect(self.banner.refuse)
        state.opened.connect(self._show_opened)
        state.computation.stopped.connect(self._offer_to_resume)

    def load(self, make: Callable[[], Table | Sample], title: str, hint: str = "") -> None:
        """Open the table that ``make`` returns, in a job, and play it."""
        self.state.restore(lambda: Snapshot.of(title, make()), title, lambda: self._begin(hint))

    def open_example(self, name: str) -> None:
        example = TABLE_EXAMPLES[name]
        hint = f"{example.description} {example.credit or _HINT * (name == PLANTED)}"
        self.load(example.build, example.title, hint)

    def open_files(self, paths: Sequence[Path], then: Callable[[], object] | None = None) -> None:
        """Open one table, or two: the one with "test" in its name, or else the second, is the test set."""
        first, *rest = sorted(map(Path, paths), key=lambda path: bool(_TEST_NAME.search(path.name)))

        def make() -> Snapshot:
            if len(rest) > 1:
                raise InputError(
                    f"These are {len(paths)} tables. Open one, or one to learn from and one to test on."
                )
            return Snapshot(
                first.name, file=StoredFile.read(first), test_file=StoredFile.read(rest[0]) if rest else None
            )

        def opened() -> None:
            self._begin()
            if then:
                then()

        self.state.restore(make, first.name, opened)

    def open_test_file(self, path: Path) -> None:
        """Test on the rows of another file, and learn from all of this one."""
        text = f"Test on {path.name}"
        self.jobs.submit(
            "learning.test_file",
            lambda: StoredFile.read(path),
            lambda file: self.state.revise(text, lambda _: {"test_file": file, "test": None}),
            title=text,
        )

    def pictures(self) -> dict[str, QWidget]:
        """Return what can be exported as a picture, by title."""
        plots = {plot.title: plot for plot in self.curves.plots}
        return {"Forest": self.forest, **plots, "Heat map of L": self.heat_map}

    def show_round(self, round: int, since: int | None = None) -> None:
        """Pause at a round, marking the edges that differ from round ``since``, by default the one before."""
        self.transport.seek(round)
        if since is not None:
            self.state.go_to(round, since)

    def with_round(self, use: Callable[[Document, int], object]) -> None:
        """Call ``use`` with the round that is drawn. Playback, whose round no one chose, first ends."""
        if self.transport.playing:
            self.show_round(self.state.run.rows)
        self.state.when_shown(lambda: use(self.state.document, self.state.round))

    def with_forest(self, use: Callable[[Document, int], object]) -> None:
        """`with_round`, if one forest is drawn."""
        if self.state.view.forest != "average":
            self.with_round(use)
        else:
            show = partial(self.state.change_view, "The leader", forest="leader")
            text = "The average blends many forests. Only one forest can be opened or saved as a model."
            self.banner.refuse(text, {"Show the leader": show})

    def is_settled(self) -> bool:
        """Return whether the panes show the round that was last asked for."""
        return self.state.is_settled() and self.forest.is_settled()

    def areas(self) -> list[QWidget]:
        return [self.forest, self.curves, self.inspector, self.transport, self.toolbar]

    def show_panels(self, shown: bool) -> None:
        self.toolbar.setVisible(shown)
        for button in (self.toolbar.inference_button, self.toolbar.findings_button):
            button.setVisible(shown)  # A toolbar that is called back must fit.
        self.side.setVisible(shown)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self.state.loaded and not self.state.loading:
            self.open_example(PLANTED)

    def _arrange(self) -> None:
        self.side = side = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        side.addWidget(self.heat_map)
        side.addWidget(self.inspector)
        side.setSizes([2200, 3200])
        panes = QSplitter()
        for index, (pane, stretch) in enumerate(((self.forest, 3), (self.curves, 2), (side, 1))):
            panes.addWidget(pane)
            panes.setStretchFactor(index, stretch)
        panes.setCollapsible(0, False)
        panes.setSizes([5700, 4050, 3050])
        parts = self.toolbar, self.banner, panes, self.transport
        filled(QVBoxLayout(self), *parts, grows=panes, margins=FLUSH, spacing=0)

    def _actions(self) -> list[Action]:
        def open_test() -> None:
            ask_to_open(self, "Open test rows", _FILTERS, self.open_test_file)

        settle = self.undo_stack.settle
        infer = "Ask “what if” of the forest that is drawn"
        columns = "See and change how each column is read"
        return [
            Action("learning.open", "Open a table…", self.open_requested.emit, icon="open"),
            Action("learning.open_test", "Open test rows…", open_test, "File", section=12),
            Action("learning.columns", "Columns…", partial(settle, self._choose_columns), "Tools", "",
                   columns, section=40),
            Action("learning.infer", "Open in Inference", partial(settle, self._infer), "Tools",
                   "Ctrl+I", infer, section=70),
            Action("learning.findings", "See the findings", partial(settle, self._ask_for_findings), "Tools",
                   tooltip="What all the rows of this table say, with nothing to set", section=70),
            Action("view.fit", "Fit", self._fit, "View", "Ctrl+0", "Show the whole forest and both plots",
                   "fit", 10),
            *(
                Action(f"example.{name}", each.title, partial(self.open_example, name), "", "",
                       each.description)
                for name, each in TABLE_EXAMPLES.items()
            ),
        ]  # fmt: skip

    def _fit(self) -> None:
        for pane in (self.forest, *self.curves.plots):
            pane.fit()

    def _show_opened(self) -> None:
        self.transport.pause()
        self.banner.hint(_HINT)
        self._show_notes()

    def _begin(self, hint: str = "") -> None:
        if hint:
            self.banner.hint(hint.strip())
            self.banner.note()
        self.transport.play()

    def _show_document(self) -> None:
        document = self.state.document
        table, test = document.table, document.test
        self.banner.clear()
        if document.notes != self._noted:
            self._show_notes()
        source = f" from {document.snapshot.test_file.name}" if document.snapshot.test_file else ""
        tested = f"{counted(len(test), 'test row')}{source}" if test else "no test rows"
        self.set_document(document.snapshot.title)
        self.set_status(
            f"{counted(len(table.names), 'column')} · {counted(len(table), 'training row')} · {tested}"
        )

    def _show_notes(self) -> None:
        self._noted = notes = self.state.document.notes
        self.banner.note()
        text = "  ".join(notes)
        if text and self.state.document.file:
            offers: dict[str, Callable[[], object]] = {"Columns…": self._choose_columns}
            if len(text) > _MOST_NOTE_LETTERS:
                text = text[:_MOST_NOTE_LETTERS].rpartition(" ")[0] + " …"
                offers["All notes"] = self._show_all_notes
            self.banner.add_note(text, offers)
        elif text:
            self.banner.note(text)

    def _show_all_notes(self) -> None:
        self._show_notes()
        show_notes(self, "How the table was read", self.state.document.notes)

    def _offer_to_resume(self) -> None:
        run = self.state.run
        text = (
            "Some curves are not finished."
            if run.finished
            else f"The curves stop at round {run.done:,} of {run.rows:,}."
        )
        self.banner.note()
        self.banner.add_note(text, {"Go on": self.state.computation.resume})

    def _choose_columns(self) -> None:
        def change(options: TableOptions) -> None:
            self.state.revise("Change the columns", lambda _: {"options": options})

        if self.state.loaded and (file := self.state.document.file):
            self.transport.pause()
            dialog = PreviewDialog(file, self.state.document.snapshot.options, self)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.accepted.connect(lambda: change(dialog.options))
            dialog.open()

    def _ask_for_findings(self) -> None:
        if self.state.loaded:
            self.transport.pause()
            self.findings_requested.emit(self.state.document.snapshot)

    def _infer(self) -> None:
        def request(document: Document, round: int) -> None:
            title = f"{self.document} after {counted(round, 'row')}"
            self.forest_requested.emit(partial(document.model, round), title)

        if self.state.loaded:
            self.with_forest(request)
