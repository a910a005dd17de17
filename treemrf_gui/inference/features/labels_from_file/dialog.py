"""The dialog that picks the name column and the trait column, and shows what they would give."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
)

from treemrf import InputError
from treemrf.columns.raw import RawTable
from treemrf.core.wording import counted
from treemrf.evolution.comparison import AUTO
from treemrf.formats.labels.labelling import Labelling
from treemrf.formats.labels.trait_cells import TraitChoice
from treemrf.formats.labels.traits import TraitTable
from treemrf.formats.tables.file import TableFile
from treemrf.formats.trees.characters import open_traits
from treemrf.model.network import Model
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.inference.wording import state_text
from treemrf_gui.look import theme
from treemrf_gui.look.theme import Space
from treemrf_gui.look.typography import shorten
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.widgets.describe import described
from treemrf_gui.widgets.form import listing, remark
from treemrf_gui.widgets.picker import Picker

Result = TypeVar("Result")

_JOB = "labels.preview"
_MOST_LISTED = 2000
_SAMPLE_ROWS = 1000
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_VALUES = {
    "Automatic": "auto",
    "States, even if they are numbers": "categories",
    "Numbers, to put into bins": "bins",
    "Probabilities, in a column for each state": "probabilities",
}
_AMBIGUOUS = {"Automatic": None, "Either state": True, "A state of its own": False}
_RATES = {
    "Fit the best by AIC": AUTO,
    "Fit ER: one rate for all changes": "ER",
    "Fit F81: a rate into each state": "F81",
    "Fit SYM: a rate for each pair of states": "SYM",
    "Fit ARD: a rate for each pair, each way": "ARD",
    "Do not fit": "",
}


class ColumnChoice(NamedTuple):
    table: TraitTable
    names: int
    trait: int
    headings: list[str]
    reading: TraitChoice = TraitChoice()
    rates: str = AUTO


def first_choice(model: Model, file: TableFile, sheet: str | None = None) -> ColumnChoice:
    """Return the columns that the dialog starts from."""
    table = TraitTable(model, file, sheet) if sheet else TraitTable.best(model, file)
    headings = [_heading(table.raw, index) for index in range(len(table.raw.columns))]
    return ColumnChoice(table, table.name_column, table.guess_trait(table.name_column), headings)


class TraitDialog(QDialog):
    """Reads the table in jobs. It can be accepted once the columns give a label."""

    def __init__(self, tab: InferenceTab, path: Path, earlier: ColumnChoice | None = None) -> None:
        super().__init__(tab)
        self._jobs, self._model, self._path = tab.jobs, tab.state.model, path
        self._replaced = len(tab.state.labelled)
        self._shown: ColumnChoice | None = None
        self.setWindowTitle(f"Labels from {path.name}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        self.sheets = Picker("Sheet", "The sheet of the workbook that holds the traits")
        self.names = Picker("Name column", "The column that names the vertices")
        self.trait = Picker("Trait column", "The column whose values become the labels. Type to search.")
        self.values = listing("Labels", "How many vertices get each value", ["Value", "Vertices"])
        self.unmatched = described(QPlainTextEdit(readOnly=True), "Names that are not in the tree")
        self.summary = remark(role="")
        reading = earlier.reading if earlier else TraitChoice()
        self.kind = _choices("Values", "What the trait's cells hold", _VALUES, reading.values)
        tip = "What a cell such as A&B, A|B, A/B or {A B} means"
        self.ambiguous = _choices("Cells like A|B", tip, _AMBIGUOUS, reading.ambiguous)
        self.unknown = QLineEdit(", ".join(reading.unknown or ()), placeholderText="?, -, NA and the like")
        described(self.unknown, "Unknown", "All the texts that give no label, with commas between them")
        tip = "How the trait changes along branches, fitted by maximum likelihood"
        self.rates = _choices("Rates", tip, _RATES, earlier.rates if earlier else AUTO)
        self._unmatched_title = QLabel()
        self._buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.apply = self._buttons.addButton("Label", QDialogButtonBox.ButtonRole.AcceptRole)
        described(self.apply, "Label", "Set these labels, as one step that can be undone").setDefault(True)
        self._form = QFormLayout()
        self._arrange()

        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        self.finished.connect(lambda: self._jobs.cancel(_JOB))
        self.sheets.currentIndexChanged.connect(self._change_sheet)
        for box in (self.names, self.trait, self.kind, self.ambiguous):
            box.currentIndexChanged.connect(self._preview)
        self.unknown.textEdited.connect(self._preview)
        if earlier:
            self._show_table(earlier._replace(table=earlier.table.on(self._model)))
        else:
            self._read(lambda: open_traits(path), None)

    def choice(self) -> ColumnChoice:
        assert self._shown is not None
        names, trait = self.names.currentIndex(), self.trait.currentIndex()
        unknown = self.unknown.text().split(",") if self.unknown.text().strip() else None
        reading = TraitChoice(self.kind.currentData(), unknown, self.ambiguous.currentData())
        return self._shown._replace(names=names, trait=trait, reading=reading, rates=self.rates.currentData())

    def _arrange(self) -> None:
        rows = {"&Sheet": self.sheets, "&Names": self.names, "&Trait": self.trait, "&Values": self.kind}
        more = {"&Cells like A|B": self.ambiguous, "&Unknown": self.unknown, "&Rates": self.rates}
        for title, box in (*rows.items(), *more.items()):
            self._form.addRow(title, box)
        self._form.setRowVisible(self.sheets, False)
        self._form.setRowVisible(self.rates, self._model.rates is not None)
        self.values.headerItem().setTextAlignment(1, _RIGHT)
        self.values.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.unmatched.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.unmatched.setTabChangesFocus(True)
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.summary.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        lists = QHBoxLayout()
        for side in (QLabel("Labels"), self.values), (self._unmatched_title, self.unmatched):
            lists.addLayout(filled(QVBoxLayout(), *side, spacing=Space.TIGHT), 1)
        parts = self._form, lists, self.summary, self._buttons
        filled(QVBoxLayout(self), *parts, grows=lists, spacing=Space.MEDIUM, margins=(Space.LARGE,) * 4)
        self.resize(round(560 * theme.scale()), round(580 * theme.scale()))

    def _run(self, work: Callable[[], Result], done: Callable[[Result], None]) -> None:
        self.apply.setEnabled(False)
        self._jobs.submit(_JOB, work, done, failed=self._refuse, title=f"Reading {self._path.name}")

    def _read(self, open_file: Callable[[], TableFile], sheet: str | None) -> None:
        model = self._model

        self._clear("Reading the table…")
        for box in (self.names, self.trait):
            box.setEnabled(False)
        self._run(lambda: first_choice(model, open_file(), sheet), self._show_table)

    def _change_sheet(self) -> None:
        file = self.choice().table.file
        self._read(lambda: file, self.sheets.currentText())

    def _show_table(self, choice: ColumnChoice) -> None:
        self._shown, table = choice, choice.table
        sheets = list(table.file.sheet_names)
        _fill(self.sheets, sheets, sheets.index(table.sheet_name) if table.sheet_name else 0)
        self._form.setRowVisible(self.sheets, len(sheets) > 1)
        _fill(self.names, choice.headings, choice.names)
        _fill(self.trait, choice.headings, choice.trait)
        self.trait.setFocus()
        self._preview()

    def _preview(self) -> None:
        if not self.trait.isEnabled():  # The table is still being read, or could not be.
            return
        choice = self.choice()

        def work() -> tuple[Labelling, dict[str, int]]:
            labelling = choice.table.label(choice.names, choice.trait, choice.reading)
            return labelling, labelling.counts()

        self._run(work, lambda result: self._show_labels(*result))

    def _show_labels(self, labelling: Labelling, counts: dict[str, int]) -> None:
        notes = list(labelling.remarks)
        if labelling.model.states is not self._model.states:
            notes.insert(0, f"The tree takes these {labelling.model.max_states} values as its states.")
        if self._replaced:
            notes.append(f"This replaces the {counted(self._replaced, 'label')} that the tree has now.")
        self._clear(" ".join(notes))
        for name, count in list(counts.items())[:_MOST_LISTED]:
            QTreeWidgetItem(self.values, [state_text(name), f"{count:,}"]).setTextAlignment(1, _RIGHT)
        unmatched = labelling.unmatched
        more = [f"and {len(unmatched) - _MOST_LISTED:,} more"] if unmatched[_MOST_LISTED:] else []
        self.unmatched.setPlainText("\n".join(unmatched[:_MOST_LISTED] + more))
        self._unmatched_title.setText(f"Not in the tree: {counted(len(unmatched), 'name')}")
        self.apply.setEnabled(bool(counts))

    def _refuse(self, error: Exception) -> None:
        self._clear(str(error))
        if not isinstance(error, InputError):
            self._jobs.failed.emit(error)

    def _clear(self, summary: str) -> None:
        self.summary.setText(summary)
        self.values.clear()
        self.unmatched.clear()
        self._unmatched_title.setText("Not in the tree")


def _choices(name: str, tooltip: str, choices: Mapping[str, object], current: object) -> QComboBox:
    box = Picker(name, tooltip)
    for text, value in choices.items():
        box.addItem(text, value)
    box.setCurrentIndex(list(choices.values()).index(current))
    return box


def _heading(raw: RawTable, index: int) -> str:
    """Return a column's name, or its number where there is no header, and its first few values."""
    column = raw.columns[index]
    name = shorten(column.name, 40) if raw.has_header else f"Column {index + 1}"
    counts = column.counts()[1:]  # of all but the empty cell
    first = [text for text in dict.fromkeys(column.texts(slice(_SAMPLE_ROWS))) if text][:3]
    shown = ", ".join([*first, "…"] if (counts > 0).sum() > len(first) else first)
    return f"{name}   ({shorten(' '.join(shown.split()), 44)})"


def _fill(box: QComboBox, items: list[str], current: int) -> None:
    with QSignalBlocker(box):
        box.clear()
        box.addItems(items)
        box.setCurrentIndex(current)
    box.setEnabled(True)
