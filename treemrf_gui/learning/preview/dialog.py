"""A dialog that shows how a table is read, and lets the user change any of it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLineEdit,
    QSpinBox,
    QTableView,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from treemrf.columns.choices import TableOptions, Use
from treemrf.columns.encoder import Decision
from treemrf.columns.rules.weights import UNUSED
from treemrf.core.errors import InputError
from treemrf.core.wording import counted
from treemrf.formats.tables.file import TableFile
from treemrf_gui.learning.preview.choices import ChoicesPanel, check_box
from treemrf_gui.learning.preview.columns import ColumnsModel, NameDelegate
from treemrf_gui.learning.preview.reading import Reading, read
from treemrf_gui.learning.preview.source import SourceBar
from treemrf_gui.look import theme
from treemrf_gui.look.theme import Space
from treemrf_gui.shell.job_status import JobStatus
from treemrf_gui.shell.jobs import Jobs
from treemrf_gui.widgets.banner import Banner
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.widgets.describe import described
from treemrf_gui.widgets.elided_label import ElidedLabel
from treemrf_gui.widgets.form import select_rows

Button = QDialogButtonBox.StandardButton

_JOB = "preview"
_FIRST_ROWS = 8
_SHOWN_ABOVE = ("Read the sheet", "Took the")


class PreviewDialog(QDialog):
    """It can be accepted only with ``options`` that give a table."""

    def __init__(self, file: TableFile, options: TableOptions, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.file, self.options = file, options
        self.jobs = Jobs()
        self.destroyed.connect(partial(Jobs.shutdown, self.jobs))
        self._reading, self._accept_when_read = Reading(), False
        self._earlier: dict[tuple[object, ...], TableOptions] = {}
        self._earlier_uses: dict[str, Use] = {}
        self.setWindowTitle(f"Columns of {file.name}")
        self._make_controls()
        self._arrange()
        self._connect()
        self.choices.show_columns(())
        self._read(options)

    def accept(self) -> None:
        """Close with the table as it is shown, or as soon as it has been read."""
        self.choices.commit()
        if self.jobs.busy(_JOB):
            self._accept_when_read = True
        elif not self._reading.error:
            super().accept()

    def done(self, result: int) -> None:
        super().done(result)
        self.jobs.cancel(_JOB)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a field takes its value, and leaves the dialog open to show the effect."""
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (is_enter and isinstance(self.focusWidget(), QLineEdit | QSpinBox | QTreeWidget)):
            super().keyPressEvent(event)

    def _make_controls(self) -> None:
        self.source = SourceBar()
        self.sheet, self.header = self.source.sheet, self.source.header
        self.shuffle = check_box(
            "Shuffle the rows",
            "Learn from the rows in a random order. A sorted file looks like data that drifts",
        )
        self.shuffle.setChecked(self.options.shuffle)
        self.search = described(
            QLineEdit(placeholderText="Find a column", clearButtonEnabled=True),
            "Find a column",
            "List only the columns whose name holds this text",
        )
        self.banner, self.choices, self.summary = Banner(), ChoicesPanel(), ElidedLabel()
        self.model = ColumnsModel()
        self.columns = described(QTableView(), "Columns", "Select one or more columns to change them")
        self.columns.setModel(self.model)
        self.progress = JobStatus(self.jobs)
        self.progress.cancel_button.hide()  # the dialog has its own
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel | Button.Reset)
        self.buttons.button(Button.Ok).setText("Use this table")
        for button, name, tooltip in (
            (Button.Ok, "Use this table", "Learn from the table as it is shown"),
            (Button.Cancel, "Cancel", "Close without changing anything"),
            (Button.Reset, "Reset", "Leave every column to the reader again"),
        ):
            described(self.buttons.button(button), name, tooltip).setAutoDefault(False)
        self.buttons.button(Button.Ok).setDefault(True)

    def _arrange(self) -> None:
        scale, view = theme.scale(), self.columns
        select_rows(view)
        view.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        view.horizontalHeader().setStretchLastSection(True)
        view.horizontalHeader().setDefaultAlignment(
            Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        )
        self.choices.setFixedWidth(round(300 * scale))
        self.summary.setProperty("role", "muted")
        listed = filled(QVBoxLayout(), self.search, view, grows=view)
        middle = filled(QHBoxLayout(), listed, self.choices, grows=listed)
        last = self.summary, self.progress, self.shuffle, self.buttons
        bottom = filled(QHBoxLayout(), *last, grows=self.summary)
        parts = self.source, self.banner, middle, bottom
        filled(QVBoxLayout(self), *parts, grows=middle, spacing=Space.MEDIUM)
        room = self.screen().availableSize() * 0.92
        self.resize(min(round(1200 * scale), room.width()), min(round(600 * scale), room.height()))
        view.setColumnWidth(1, self.width() // 5 + Space.SMALL)
        view.setItemDelegateForColumn(0, NameDelegate(view))
        view.setFocus()

    def _connect(self) -> None:
        self.source.changed.connect(self._change_source)
        self.shuffle.clicked.connect(lambda on: self._read(replace(self.options, shuffle=on)))
        self.search.textChanged.connect(self._filter)
        self.model.ticked.connect(self._tick)
        self.model.modelReset.connect(self._fit_names)
        self.columns.selectionModel().selectionChanged.connect(self._show_selection)
        self.choices.changed.connect(self._change_selected)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.buttons.button(Button.Reset).clicked.connect(self._reset)

    def _fit_names(self) -> None:
        """Short names leave their room to the values."""
        view = self.columns
        view.resizeColumnToContents(0)
        view.setColumnWidth(0, min(view.columnWidth(0) + Space.LARGE, self.width() * 2 // 7))

    def _read(self, options: TableOptions) -> None:
        self.options = options
        self.jobs.submit(
            _JOB, partial(read, self.file, options), self._show, failed=self._fail, title="Preview"
        )

    def _change_source(self, fields: dict[str, Any]) -> None:
        """Choices go by column name, so each way to read the file has its own. They return with it."""
        options, shown = replace(self.options, **fields, decided=(), found=None), self._reading
        if "weights" in fields:
            self._read(options)
            return
        if "sheet" in fields:
            options = replace(options, header=None)
        old = replace(self.options, sheet=shown.sheet_name)
        if shown.raw is not None and self.model.decisions:
            self._earlier[_records_of(old)] = self._earlier[
                _records_of(replace(old, header=shown.raw.has_header))
            ] = old
        self.model.show(())
        self._show_selection()
        earlier = self._earlier.get(
            _records_of(replace(options, sheet=fields.get("sheet", shown.sheet_name)))
        )
        kept = earlier or (old if "keep_rows" in fields else TableOptions())
        self._read(replace(options, columns=kept.columns, weights=kept.weights))

    def _reset(self) -> None:
        self._read(replace(self.options, columns={}, weights=None, decided=(), found=None))

    def _change_selected(self, fields: dict[str, Any]) -> None:
        plans = [decision.plan for decision in self._selected()]
        if "blank_is_answer" in fields and (blocks := {plan.block for plan in plans if plan.block}):
            plans += [decision.plan for decision in self.model.decisions if decision.plan.block in blocks]
        names = [plan.source for plan in plans]
        try:
            changed = {name: replace(self.options.choice(name), **fields) for name in names}
        except InputError as error:
            self.banner.refuse(str(error))
        else:
            self._read(self.options.choose_all(changed))

    def _tick(self, row: int, used: bool) -> None:
        """Ticking a column undoes the user's setting it aside, or else overrules the reader's."""
        plan, options = self.model.decisions[row].plan, self.options
        name, choice = plan.source, options.choice(plan.source)
        use: Use = "aside"
        if used:
            overruled: Use = "bins" if plan.weighs or plan.remarks == (UNUSED,) else "categories"
            use = self._earlier_uses.pop(name, "auto") if choice.use == "aside" else overruled
        elif choice.use != "aside":
            self._earlier_uses[name] = choice.use
        if plan.weighs:
            options = replace(options, weights=False)
        self._read(options.choose(name, replace(choice, use=use)))

    def _selected(self) -> Sequence[Decision]:
        spans = self.columns.selectionModel().selection()
        rows = {
            row for i in range(spans.count()) for row in range(spans.at(i).top(), spans.at(i).bottom() + 1)
        }
        return [self.model.decisions[row] for row in sorted(rows) if not self.columns.isRowHidden(row)]

    def _show_selection(self) -> None:
        self.choices.show_columns(self._selected())

    def _filter(self) -> None:
        wanted = self.search.text().strip().casefold()
        self.columns.setUpdatesEnabled(False)
        for row, decision in enumerate(self.model.decisions):
            self.columns.setRowHidden(
                row, wanted not in f"{decision.plan.source} {decision.choice.name}".casefold()
            )
        self.columns.setUpdatesEnabled(True)
        self._show_selection()

    def _show(self, reading: Reading) -> None:
        if reading.raw is not None and not reading.decisions:  # The choice at fault must stay in reach.
            known = self.model.decisions
            reading.decisions = [
                each._replace(choice=self.options.choice(each.plan.source)) for each in known
            ]
        self._reading = reading
        self.source.show_reading(reading, self.options)
        self.model.show(reading.decisions)
        if reading.decisions and not self.columns.selectionModel().hasSelection():
            used = (
                row for row, each in enumerate(reading.decisions[:_FIRST_ROWS]) if each.plan.use != "aside"
            )
            self.columns.selectRow(next(used, 0))
        self._filter()
        self.buttons.button(Button.Ok).setEnabled(not reading.error)
        notes = (*reading.weighing, *reading.raw.notes) if reading.raw else ()
        self.banner.note(*(note for note in notes if not note.startswith(_SHOWN_ABOVE)))
        self.summary.setText(_summary(reading))
        if reading.error:
            self.banner.refuse(reading.error)
        accept, self._accept_when_read = self._accept_when_read, False
        if accept:
            self.accept()

    def _fail(self, error: Exception) -> None:
        self._show(Reading(error=f"{self.file.name} could not be read."))
        raise error


def _records_of(options: TableOptions) -> tuple[object, ...]:
    return options.sheet, options.header, options.encoding, options.separator, options.keep_rows


def _summary(reading: Reading) -> str:
    if reading.raw is None:
        return ""
    used = sum(decision.plan.use != "aside" for decision in reading.decisions)
    rows, columns = counted(reading.raw.rows, "row"), counted(len(reading.raw.columns), "column")
    return f"{rows} · {used:,} of {columns} used"
