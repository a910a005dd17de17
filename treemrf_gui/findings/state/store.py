"""The state of the Findings tab. Widgets show it and send it commands."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from treemrf.core.errors import InputError
from treemrf_gui.findings.state.computation import Computation
from treemrf_gui.findings.state.document import Document, read
from treemrf_gui.findings.state.snapshot import Choices, Pair, Snapshot, Source
from treemrf_gui.shell.jobs import Jobs
from treemrf_gui.shell.state import TabState
from treemrf_gui.shell.undo import InJob, UndoStack


class FindingsState(TabState):
    """A choice is made at once, and the results follow."""

    table_changed = Signal()
    """It comes before ``chosen``."""

    read_anew = Signal(object)
    """The same records are now read as this source says: by a step, or by undoing or redoing one."""

    chosen = Signal()
    """The controls must show the choices anew: one has been made, undone or refused."""

    picked = Signal()

    document: Document
    _load_job = "findings.load"

    def __init__(self, jobs: Jobs, undo_stack: UndoStack, parent: QObject) -> None:
        super().__init__(jobs, undo_stack, parent)
        self.pair: Pair | None = None
        self.computation = Computation(jobs, self)

    @property
    def choices(self) -> Choices:
        return self.document.choices

    def snapshot(self) -> Snapshot:
        """Return what a workspace keeps, which includes what the reader has decided for each column."""
        source = self.document.source
        if file := self.document.file:
            source = replace(source, options=file.settled(source.options, self.document.table))
        return Snapshot(source, self.choices, self.pair)

    def read_again(self, source: Source) -> None:
        """Read the same records another way, as one undo step, keeping the choices that still apply."""

        def start() -> InJob | None:
            if source.reads_like(self.document.source):
                return None
            return InJob(partial(read, source, self.choices), self._step_to)

        self._undo_stack.change("Reading the columns", start)

    def choose(self, change: Callable[[Choices], Choices]) -> None:
        """Change the choices, in turn and as one undo step."""

        def start() -> None:
            choices = change(self.choices).within(self.document.table)
            try:
                if choices != self.choices:
                    self._step_to(self.document.choosing(choices))
            except InputError as error:
                self.chosen.emit()
                self.refuse(error)

        if self.loaded:
            self._undo_stack.change("Choosing", start)

    def pick(self, pair: Pair) -> None:
        """Show the cross-table of two columns."""
        self.pair = pair
        self._show(self.document)
        self.picked.emit()

    def _opening_job(self, make: Callable[[], Snapshot]) -> InJob:
        def work() -> tuple[Document, Pair | None]:
            snapshot = make()
            return read(snapshot.source, snapshot.choices), snapshot.pair

        def show(result: tuple[Document, Pair | None]) -> None:
            document, self.pair = result
            self._show(document)

        return InJob(work, show)

    def _step_to(self, document: Document) -> None:
        before = self.document
        self._turn_to(document)
        size = 0 if document.table is before.table else before.table.codes.nbytes
        self._undo_stack.record(partial(self._turn_to, before), partial(self._turn_to, document), size=size)

    def _turn_to(self, document: Document) -> None:
        is_new = document.table is not self.document.table
        self._show(document)
        if is_new:
            self.read_anew.emit(document.source)

    def _show(self, document: Document) -> None:
        is_new = not self.loaded or document.table is not self.document.table
        self.document, self.loaded = document, True
        if self.pair and len({*self.pair} & {*document.table.names}) < 2:
            self.pair = None
        if is_new:
            self.table_changed.emit()
        self.computation.follow(document, self.pair)
        self.chosen.emit()
