"""The side of the preview in which the selected columns' treatment is shown and changed."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QSpinBox, QVBoxLayout, QWidget

from treemrf.columns.encoder import Decision
from treemrf.columns.plan import USUAL_CAP
from treemrf.columns.scales import SERIAL
from treemrf.columns.values import cell_text
from treemrf.core.limits import MAX_NAME_LENGTH, MAX_STATES
from treemrf.model.propagation import MISSING
from treemrf_gui.learning.preview.columns import verdict
from treemrf_gui.learning.preview.states import StatesEditor
from treemrf_gui.look.theme import Space
from treemrf_gui.widgets.boxes import FLUSH, filled
from treemrf_gui.widgets.describe import described
from treemrf_gui.widgets.elided_label import ElidedLabel
from treemrf_gui.widgets.form import remark

_USES = {
    "auto": "Automatic",
    "categories": "Categories",
    "bins": "Bins",
    "choices": "Several choices",
    "aside": "Set aside",
}
_CUTS = {"dates": "2024-01-31", "times": "9:00; 17:30", "durations": "30:00"}
_MOST_BINS = 100
_BLANK = "A blank is an answer", "Give blanks a state of their own, as for a box that was left unticked"
_NO_TICK = (
    "Nothing chosen means “none of these”",
    "Otherwise such a row skipped the question. A grey tick: only those who were not asked did",
)


class ChoicesPanel(QWidget):
    """Emits ``changed`` with the fields of a `ColumnChoice` that the user has set."""

    changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.title = ElidedLabel()
        self.title.setProperty("role", "title")
        self.verdict = remark()
        self.name = described(QLineEdit(), "Name", "What the column is called in the results")
        self.name.setMaxLength(MAX_NAME_LENGTH)
        self.use = described(QComboBox(), "Read as", "What to make of the values")
        for use, text in _USES.items():
            self.use.addItem(text, use)
        self.bins = described(_count_box(_MOST_BINS), "Bins", "How many bins, each with about as many rows")
        self.cuts = described(
            QLineEdit(),
            "Cut at",
            "The lowest value of each bin but the first. Separate them with semicolons",
        )
        self.cap = described(
            _count_box(MAX_STATES), "Most categories", "Past this number, the rarest are pooled"
        )
        self.blanks = described(
            QLineEdit(placeholderText="such as -999"),
            "No answer",
            "What means no answer, separated by semicolons. Delete a value to make it an answer",
        )
        self.blank_is_answer = check_box(*_BLANK)
        self.exact = check_box(
            "Take cells as written",
            "Keep Yes apart from YES and 2 from 2.0. Take 45000 for no date, nor 5- for -5",
        )
        self.day_first = check_box(
            "The day comes before the month",
            "Read 01/02/2024 as 1 February. The dates in this column fit either order",
        )
        self.decimal_comma = check_box(
            "Decimals follow a comma", "Read 1,500 as 1.5 and 1.500 as 1500. This column fits either way"
        )
        self.editor = StatesEditor()
        self.states = self.editor.list
        self._arrange()
        self._shown: Decision | None = None
        self.use.activated.connect(lambda: self.changed.emit({"use": self.use.currentData(), "cuts": ()}))
        self.bins.valueChanged.connect(lambda count: self.changed.emit({"bins": count, "cuts": ()}))
        self.cap.valueChanged.connect(lambda count: self.changed.emit({"cap": count}))
        self.blank_is_answer.clicked.connect(lambda on: self.changed.emit({"blank_is_answer": on}))
        self.exact.clicked.connect(lambda on: self.changed.emit({"exact": on}))
        self.day_first.clicked.connect(lambda on: self.changed.emit({"day_first": on}))
        self.decimal_comma.clicked.connect(lambda on: self.changed.emit({"decimal_comma": on}))
        self.editor.changed.connect(self.changed)
        for field in (self.name, self.cuts, self.blanks):
            field.editingFinished.connect(self.commit)

    def show_columns(self, selected: Sequence[Decision]) -> None:
        """Show the first of the selected columns. A change applies to them all."""
        self.setEnabled(bool(selected))
        self._shown = first = selected[0] if selected else None
        self.editor.show_states(first, editable=len(selected) == 1)
        self._show_what_applies(selected)
        if first is None:
            self.title.setText("No column selected")
            self.verdict.clear()
            return
        choice, plan = first.choice, first.plan
        self.title.setText(plan.source + (f" and {len(selected) - 1:,} more" if len(selected) > 1 else ""))
        self.verdict.setText(f"{verdict(plan)}.")
        self.use.setCurrentIndex(self.use.findData(choice.use))
        cap = choice.cap or max(USUAL_CAP, len(first.plans), len(plan.states) - (plan.blank_state != MISSING))
        for box, count in ((self.bins, choice.bins or len(plan.edges) + 1), (self.cap, cap)):
            with QSignalBlocker(box):
                box.setValue(count)
        self._show_blanks(first)
        self.exact.setChecked(choice.exact)
        self.day_first.setChecked(bool(plan.scale and plan.scale.day_first))
        self.decimal_comma.setChecked(bool(plan.scale and plan.scale.comma))
        self.name.setText(choice.name or plan.source)
        self.name.setCursorPosition(0)
        self.cuts.setPlaceholderText(f"such as {_CUTS.get(plan.scale.kind if plan.scale else '', '18; 65')}")
        self.cuts.setText("; ".join(map(cell_text, choice.cuts)))
        self.blanks.setText("; ".join(plan.blanks))

    def commit(self) -> None:
        """Take what has been typed, if it is new."""
        if self._shown is None:
            return
        choice, plan = self._shown.choice, self._shown.plan
        fields: dict[str, object] = {}
        if self.name.isModified():
            fields["name"] = "" if self.name.text() == plan.source else self.name.text()
        if self.cuts.isModified():
            fields["cuts"] = _listed(self.cuts)
        if self.blanks.isModified():
            blanks = _listed(self.blanks)
            answers = tuple(text for text in (*choice.answers, *plan.blanks) if text not in blanks)
            fields |= {"blanks": blanks, "answers": answers}
        for field in (self.name, self.cuts, self.blanks):
            field.setModified(False)
        if fields:
            self.changed.emit(fields)

    def _show_blanks(self, shown: Decision) -> None:
        plan, box = shown.plan, self.blank_is_answer
        text, tooltip = _NO_TICK if plan.parted_by or len(set(plan.block)) > 1 else _BLANK
        described(box, text, tooltip).setText(text)
        state = Qt.CheckState.Unchecked
        if plan.skip and plan.skip.questions:
            state = Qt.CheckState.PartiallyChecked
        elif not plan.skip and (shown.choice.blank_is_answer or plan.blank_state != MISSING):
            state = Qt.CheckState.Checked
        box.setCheckState(state)
        box.setTristate(state == Qt.CheckState.PartiallyChecked)

    def _show_what_applies(self, selected: Sequence[Decision]) -> None:
        plans = [decision.plan for decision in selected]
        uses = {plan.use for plan in plans}
        merged = any(plan.says("spellings") for plan in plans)
        respelled = any(p.scale and (p.scale.minus_last or SERIAL in p.scale.spellings) for p in plans)
        guessed = {plan.scale.kind for plan in plans if plan.scale and plan.scale.guessed}
        for control, shown in (
            (self.name, len(plans) == 1 and uses != {"aside"}),
            (self.bins, "bins" in uses),
            (self.cuts, "bins" in uses or any(decision.choice.cuts for decision in selected)),
            (self.cap, "categories" in uses),
            (self.exact, merged or respelled or any(decision.choice.exact for decision in selected)),
            (self.day_first, "dates" in guessed),
            (self.decimal_comma, "numbers" in guessed),
        ):
            self._form.setRowVisible(control, shown)

    def _arrange(self) -> None:
        self._form = form = QFormLayout()
        for control in (self.name, self.use, self.bins, self.cuts, self.cap, self.blanks):
            form.addRow(control.accessibleName(), control)
        for check in (self.blank_is_answer, self.exact, self.day_first, self.decimal_comma):
            form.addRow(check)
        parts = self.title, form, self.verdict, self.editor
        filled(QVBoxLayout(self), *parts, grows=self.editor, margins=FLUSH, spacing=Space.SMALL)


def _listed(field: QLineEdit) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, field.text().split(";"))))


def _count_box(most: int) -> QSpinBox:
    box = QSpinBox(minimum=2, maximum=most)
    box.setKeyboardTracking(False)
    return box


def check_box(text: str, tooltip: str) -> QCheckBox:
    return described(QCheckBox(text), text, tooltip)
