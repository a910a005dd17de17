"""The state of the Online learning tab. Widgets show it and send it commands."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from treemrf.columns.choices import TableOptions
from treemrf.core.errors import InputError
from treemrf.learning import Cursor, Run
from treemrf_gui.learning.state.computation import Computation
from treemrf_gui.learning.state.document import Document, build
from treemrf_gui.learning.state.rounds import Pair, RoundReader, RoundRequest, ShownRound, read_round
from treemrf_gui.learning.state.snapshot import Snapshot, StoredFile, View
from treemrf_gui.shell.jobs import Jobs
from treemrf_gui.shell.state import TabState
from treemrf_gui.shell.undo import InJob, UndoStack

_Prepared = tuple[Document, Cursor, ShownRound]


class LearningState(TabState):
    """The open document, the round, the picked pair, and what is ``shown`` of them.

    Round t has counted t rows and is about to be charged for the next. What is shown may lag behind.
    """

    document_changed = Signal()
    """The rows, the settings or the view have changed."""

    settled = Signal()
    """No change is on its way any more: each has been made, refused or cancelled."""

    round_shown = Signal()
    details_shown = Signal()
    """It follows ``round_shown``, but during playback only now and then."""

    document: Document
    _load_job = "learning.load"

    def __init__(self, jobs: Jobs, undo_stack: UndoStack, parent: QObject) -> None:
        super().__init__(jobs, undo_stack, parent)
        self._since: int | None = 0
        self.round = 0
        self.pair: Pair | None = None
        self.hovered: int | Pair | None = None
        self._waiting: Callable[[], object] | None = None
        self.computation = Computation(jobs, self)
        self._reader = RoundReader(jobs, self)
        self._reader.arrived.connect(self.round_shown)
        self._reader.arrived.connect(self._call_if_shown)
        self._reader.detailed.connect(self.details_shown)
        undo_stack.changed.connect(self._tell_if_settled)

    @property
    def shown(self) -> ShownRound:
        return self._reader.shown

    @property
    def run(self) -> Run:
        return self.document.run

    @property
    def view(self) -> View:
        return self.document.snapshot.view

    @property
    def root(self) -> int | None:
        """The column chosen as root, if any."""
        names = self.document.table.names
        return names.index(self.view.root) if self.view.root in names else None

    def is_settled(self) -> bool:
        """Return whether all that has been asked for is shown."""
        return self.loaded and self._reader.is_settled and not self.loading and self._undo_stack.settled

    def snapshot(self) -> Snapshot:
        """Return what a workspace keeps, which includes what the reader has decided for each column."""
        now, file = self.document.snapshot, self.document.file
        options = file.settled(now.options, self.document.table) if file else now.options
        return replace(
            now, options=options, test_file=self.document.test_file, round=self.round, pair=self.pair
        )

    def revise(self, text: str, change: Callable[[Snapshot], dict[str, Any]], key: str = "") -> None:
        """Set the fields that ``change`` returns for the snapshot, in its turn and as one undo step.

        The next revision supersedes this one if it has the same ``key``.
        """

        def start() -> InJob | None:
            before = self.document.snapshot
            try:
                fields = change(before)
            except InputError as error:
                self.refuse(error)
                return None
            if all(getattr(before, name) == value for name, value in fields.items()):
                return None
            undo = partial(self._bring_about, before)
            redo = partial(self._bring_about, replace(before, **fields))
            return redo(partial(self._undo_stack.record, undo, redo))

        if self.loaded:
            self._undo_stack.change(text, start, key, self.refuse)

    def read_as(self, file: StoredFile | None, options: TableOptions) -> None:
        """If this is the open file, read it with these options. The rows keep their order and test share."""

        def change(now: Snapshot) -> dict[str, Any]:
            own = now.options
            read = replace(options, shuffle=own.shuffle, test_share=own.test_share, seed=own.seed)
            return {"options": read} if file and file == now.file else {}

        self.revise("Change the columns", change)

    def change_settings(self, text: str, **changes: Any) -> None:
        self.revise(text, lambda now: {"settings": replace(now.settings, **changes)}, " ".join(changes))

    def change_view(self, text: str, **changes: Any) -> None:
        self.revise(text, lambda now: {"view": replace(now.view, **changes)})

    def go_to(self, round: int, since: int | None) -> None:
        """Show a round, and mark the edges that differ from round ``since``, or else from the last shown."""
        if self.loaded:
            self.round, self._since = min(max(round, 0), self.run.rows), since
            self._ask()

    def when_shown(self, then: Callable[[], object]) -> None:
        """Call ``then`` as soon as the round that was last asked for is drawn."""
        self._waiting = then
        self._call_if_shown()

    def pick(self, pair: Pair) -> None:
        if pair[0] != pair[1]:
            self.pair = pair
            self._ask()

    def hover(self, what: int | Pair | None) -> None:
        if self.loaded:
            self.hovered = what
            self._ask()

    def _opening_job(self, make: Callable[[], Snapshot]) -> InJob:
        def work() -> _Prepared:
            snapshot = make()
            return _prepared(build(snapshot), snapshot.round, snapshot.pair)

        def show(prepared: _Prepared) -> None:
            request = prepared[2].request
            self.round, self._since = request.round, request.since
            self._show(prepared, request.pair)

        return InJob(work, show)

    def _bring_about(self, snapshot: Snapshot, then: Callable[[], object] = lambda: None) -> InJob | None:
        old, round = self.document, self.round
        now = old.snapshot
        if snapshot.has_rows_of(now) and (snapshot.settings, snapshot.pinned) == (now.settings, now.pinned):
            self.document = replace(old, snapshot=snapshot)
            if self.document.rivals != old.rivals:
                self.computation.start(self.document)
            self.document_changed.emit()
            self._ask()
            then()
            return None

        def show(prepared: _Prepared) -> None:
            table, was_at_end = prepared[0].table, self.round == self.run.rows
            self.round = len(table) if was_at_end else min(self.round, len(table))
            self._since = None if self._since is None else max(self.round - 1, 0)
            self._show(prepared, self.pair if table.names == old.table.names else prepared[2].request.pair)
            then()

        return InJob(lambda: _prepared(build(snapshot, old), round, None), show)

    def _call_if_shown(self) -> None:
        if self._waiting and self.shown.request.is_drawn_like(self._wanted()):
            then, self._waiting = self._waiting, None
            then()

    def _tell_if_settled(self) -> None:
        if self.loaded and self._undo_stack.settled:
            self.settled.emit()

    def _show(self, prepared: _Prepared, pair: Pair | None) -> None:
        self.document, cursor, shown = prepared
        self.loaded, self.pair, self.hovered, self._waiting = True, pair, None, None
        self._reader.start(cursor, shown)
        self.computation.start(self.document)
        self.document_changed.emit()
        self.round_shown.emit()
        self.details_shown.emit()
        self._ask()

    def _ask(self) -> None:
        self._reader.ask(self._wanted())

    def _wanted(self) -> RoundRequest:
        return _request(self.document, self.round, self._since, self.pair, self.hovered)


def _request(
    document: Document, round: int, since: int | None, pair: Pair | None, hovered: int | Pair | None = None
) -> RoundRequest:
    view = document.snapshot.view
    average = document.average if view.forest == "average" else None
    return RoundRequest(
        document.run,
        round,
        since,
        view.forest == "leader",
        average,
        view.compare == "hindsight",
        pair,
        hovered,
    )


def _prepared(document: Document, round: int, pair: Pair | None) -> _Prepared:
    """Read a first round here, in the job, so that the window never waits for a kernel to load."""
    round, cursor = min(max(round, 0), document.run.rows), document.run.cursor()
    if not (pair and 0 <= min(pair) < max(pair) < len(document.table.names)):
        pair = document.stage.first_pair
    return document, cursor, read_round(cursor, _request(document, round, max(round - 1, 0), pair), None)
