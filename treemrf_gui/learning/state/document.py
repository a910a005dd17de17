"""What is worked out from a snapshot, in a job: the rows, the picture's layout and the runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from treemrf.columns.table import Table
from treemrf.core.arrays import Ints
from treemrf.core.errors import InputError
from treemrf.core.progress import report
from treemrf.core.wording import counted, quoted
from treemrf.formats.tables.file import TableFile, arranged
from treemrf.formats.workspace.first_columns import change_notes, usable_options
from treemrf.learning import (
    AverageRun,
    Cursor,
    MixtureRun,
    ProbableEdges,
    Run,
    Settings,
    Structure,
    TableRun,
    batch_structure,
)
from treemrf.model.mrf import TreeMRF
from treemrf_gui.canvas import Layout
from treemrf_gui.learning.state.placement import place
from treemrf_gui.learning.state.snapshot import Snapshot, StoredFile
from treemrf_gui.look.short_names import short_names

Rival = TypeVar("Rival", AverageRun, MixtureRun)
_FEWEST_TO_SPLIT = 10
_ASPECT = 1.25


@dataclass(frozen=True, eq=False)
class Stage:
    """What holds still while the settings change. ``final`` is the last forest of the first run."""

    layout: Layout
    labels: list[str]
    final: Ints
    batch: Ints
    first_pair: tuple[int, int] | None
    grouped_by: str | None


@dataclass(frozen=True, eq=False)
class Document:
    """``table`` holds the training rows. ``true_of_row`` says which of ``truths`` each was drawn from.

    ``changes`` are notes on what is not read as it was when an old workspace was saved.
    ``test_file`` is the snapshot's, with how it was split into records.
    """

    snapshot: Snapshot
    file: TableFile | None
    table: Table
    test: Table | None
    truths: tuple[Ints, ...]
    true_of_row: Ints | None
    runs: Mapping[Settings, Run]
    average: AverageRun
    mixture: MixtureRun
    stage: Stage
    changes: Sequence[str] = ()
    test_file: StoredFile | None = None

    @property
    def run(self) -> Run:
        return self.runs[self.snapshot.settings]

    @property
    def rivals(self) -> dict[str, TableRun]:
        """The other learners that are on the plots, by name."""
        every: dict[str, TableRun] = {"average": self.average, "mixture": self.mixture}
        return {name: run for name, run in every.items() if getattr(self.snapshot.view, name)}

    @property
    def plotted(self) -> list[TableRun]:
        return [*self.runs.values(), *self.rivals.values()]

    @property
    def notes(self) -> list[str]:
        """What the readers decided for the user, and what the rows' order does."""
        notes = list(dict.fromkeys([*self.table.notes, *(self.test.notes if self.test else ())]))
        if column := self.stage.grouped_by:
            notes.insert(
                0,
                f"The rows are grouped by {quoted(column)}: for even curves, choose Data ▸ Shuffle the rows.",
            )
        return [*self.changes, *notes]

    def edges(self, round: int) -> Structure | ProbableEdges:
        """Return the edges that are drawn at a round."""
        if self.snapshot.view.forest == "average":
            return self.average.probable_edges(round)
        return self._forest(self.run.cursor().seek(round))

    def model(self, round: int) -> TreeMRF:
        """Return the forest that is drawn, with notes on what a reader of its answers might not expect."""
        cursor, notes = self.run.cursor().seek(round), []
        if round < self.run.rows:
            notes.append(
                f"Learned from only {round:,} of {self.run.rows:,} rows: the last round has them all."
            )
        elif self.test and not (self.snapshot.test or self.snapshot.test_file):
            notes.append(
                f"Learned without the {counted(len(self.test), 'test row')}: set Test to 0 to use them too."
            )
        if ((forest := self._forest(cursor)).parent != cursor.leading.parent).any():
            notes.append(
                "The perturbation has changed some edges: Show ▸ The leader has the forest without it."
            )
        return cursor.model_of(forest).replace(notes=notes)

    def _forest(self, cursor: Cursor) -> Structure:
        return cursor.leading if self.snapshot.view.forest == "leader" else cursor.played

    def truth_at(self, round: int) -> Ints | None:
        """Return the true edges behind the row of this round, if they are known."""
        if self.true_of_row is None:
            return None
        return self.truths[int(self.true_of_row[min(round, len(self.table) - 1)])]


def build(snapshot: Snapshot, old: Document | None = None) -> Document:
    """Return the document of a snapshot, with as much of ``old`` as still holds. No run is computed."""
    wanted = snapshot.settings, *snapshot.pinned
    if old and snapshot.has_rows_of(old.snapshot):
        runs = {each: old.runs.get(each) or Run(old.table, each, old.test) for each in wanted}
        average, mixture = _kept(old.average, snapshot.settings), _kept(old.mixture, snapshot.settings)
        return replace(old, snapshot=snapshot, runs=runs, average=average, mixture=mixture)
    file = None
    if snapshot.file:
        same = old is not None and old.snapshot.file is snapshot.file
        file = old.file if old and same else TableFile(snapshot.file.name, snapshot.file.data)
    changes = []
    if file and snapshot.format_1:
        encoder = file.encoder(snapshot.options)
        changes = change_notes(file, snapshot.options)
        snapshot = replace(snapshot, options=usable_options(encoder, snapshot.options), format_1=False)
    whole = file.table(snapshot.options) if file else snapshot.table
    if whole is None:
        raise InputError("The workspace holds no table to learn from.")
    table, test = _divided(whole, snapshot)
    test_file = snapshot.test_file
    if test_file:
        second = TableFile(test_file.name, test_file.data)
        found = snapshot.options.found and test_file.found
        options = replace(snapshot.options, sheet=None, separator=None, found=found)
        test, test_file = second.table(options, like=table), replace(test_file, found=second.found(options))
    table, test = table.unit_rows(), test.unit_rows() if test else None
    runs = {each: Run(table, each, test) for each in wanted}
    stage = _staged(runs[snapshot.settings], snapshot, old)
    average, mixture = AverageRun(table, snapshot.settings, test), MixtureRun(table, snapshot.settings, test)
    return Document(
        snapshot,
        file,
        table,
        test,
        *_truths(whole, snapshot),
        runs,
        average,
        mixture,
        stage,
        changes,
        test_file,
    )


def _kept(rival: Rival, settings: Settings) -> Rival:
    """Return the same run, unless a setting that it heeds has changed."""
    return rival if rival.heeded(settings) == rival.heeded(rival.settings) else rival.again(settings)


def _divided(whole: Table, snapshot: Snapshot) -> tuple[Table, Table | None]:
    options = snapshot.options
    if snapshot.test or snapshot.test_file or len(whole) < _FEWEST_TO_SPLIT:
        options = replace(options, test_share=0.0)
    table, test = arranged(whole, options)
    return table, snapshot.test or test


def _truths(whole: Table, snapshot: Snapshot) -> tuple[tuple[Ints, ...], Ints | None]:
    if not snapshot.truth:
        return (), None
    truths = tuple(np.array(truth.edges, np.int32).reshape(-1, 2) for truth in snapshot.truth)
    if any(len(edges) and not 0 <= edges.min() <= edges.max() < len(whole.names) for edges in truths):
        raise InputError("A true edge names a column that the table does not have.")
    phase = np.searchsorted([truth.start for truth in snapshot.truth[1:]], np.arange(len(whole)), "right")
    return truths, _divided(Table(phase[:, None]), snapshot)[0].codes[:, 0]


def _staged(run: Run, snapshot: Snapshot, old: Document | None) -> Stage:
    report("Finding the final forest")
    batch, cursor = batch_structure(run.table), run.cursor()
    cursor.seek(run.rows)
    final, columns = cursor.played, len(run.table.names)
    if snapshot.positions is not None:
        if snapshot.positions.shape != (columns, 2) or not np.isfinite(snapshot.positions).all():
            raise InputError("The stored positions do not fit the table's columns.")
        layout = Layout.from_positions(snapshot.positions)
    elif old and old.table.names == run.table.names:
        layout = old.stage.layout
    else:
        report("Laying out the forest")
        spare = batch.edges[np.argsort(-batch.strength, kind="stable")]
        layout = place(columns, final.edges, cursor.leading.edges, spare, _ASPECT)
    pair = (0, 1) if columns > 1 else None
    if len(final.edges):
        pair = tuple(final.edges[final.strength.argmax()].tolist())
    grouped_by = run.table.grouped_by() if snapshot.file else None
    return Stage(layout, short_names(run.table.names), final.edges, batch.edges, pair, grouped_by)
