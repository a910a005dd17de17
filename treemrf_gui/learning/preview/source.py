"""The top of the preview: how the file is split into records, and what weighs them."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLabel, QWidget

from treemrf.columns.choices import TableOptions
from treemrf.columns.encoder import Decision
from treemrf.formats.text.rows import SEPARATOR_NAMES
from treemrf_gui.learning.preview.choices import check_box
from treemrf_gui.learning.preview.reading import Reading
from treemrf_gui.look.theme import Space
from treemrf_gui.widgets.boxes import FLUSH, filled
from treemrf_gui.widgets.picker import Picker

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (1252)",
    "mac_roman": "Western (Mac)",
    "cp1250": "Central European (1250)",
    "cp1257": "Baltic (1257)",
    "cp1251": "Cyrillic (1251)",
    "cp1253": "Greek (1253)",
    "cp1254": "Turkish (1254)",
    "cp1255": "Hebrew (1255)",
    "cp1256": "Arabic (1256)",
    "cp874": "Thai (874)",
    "cp932": "Japanese (Shift JIS)",
    "euc_jp": "Japanese (EUC)",
    "gb18030": "Chinese (GB)",
    "cp950": "Chinese (Big5)",
    "cp949": "Korean (949)",
}


class SourceBar(QWidget):
    """Emits ``changed`` with the fields of `TableOptions` that the user has set."""

    changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.sheet = self._picker("Sheet", "The sheet of the workbook to read", 12)
        self.encoding = self._picker("Encoding", "If letters look wrong, choose the file's language", 14)
        self.separator = self._picker("Separator", "What stands between the cells of a row", 9)
        self.weights = self._picker("Weights", "The column that counts the rows, or a survey's weights", 14)
        self.header = check_box("First row is a header", "It names the columns, below any titles")
        self.keep_rows = check_box("Skip no row", "Take totals, footers and further headers for records")
        self.header.clicked.connect(lambda on: self.changed.emit({"header": on}))
        self.keep_rows.clicked.connect(lambda on: self.changed.emit({"keep_rows": on}))
        boxes = self.sheet, self.encoding, self.separator, self.weights
        self._labels = {box: QLabel(box.accessibleName()) for box in boxes}
        *file, weights = ((label, box) for box, label in self._labels.items())
        parts = *(part for pair in file for part in pair), self.header, self.keep_rows, None, *weights
        filled(QHBoxLayout(self), *parts, margins=FLUSH, spacing=Space.SMALL)
        self.show_reading(Reading(), TableOptions())

    def show_reading(self, reading: Reading, options: TableOptions) -> None:
        sheets = reading.sheet_names if len(reading.sheet_names) > 1 else ()
        self._fill(self.sheet, {name: name for name in sheets}, reading.sheet_name)
        separators = {mark: name.capitalize() for mark, name in SEPARATOR_NAMES.items()}
        for box, known, chosen, taken in (
            (self.encoding, _ENCODINGS, options.encoding, reading.encoding),
            (self.separator, separators, options.separator, reading.separator),
        ):
            found = "Automatic" if chosen or not taken else known.get(taken, taken)
            offered = dict([(None, found), *known.items()])
            self._fill(box, offered if chosen or taken else {}, chosen)
        used = next((made.plan.source for made in reading.decisions if made.plan.weighs), None)
        if reading.raw and reading.raw.weights is not None:
            used = "The file's own"
        automatic = (used or "None found") if options.weights is None else "Automatic"
        numeric = {made.plan.source: made.plan.source for made in reading.decisions if _may_weigh(made)}
        numeric.pop(automatic, None)
        self._fill(
            self.weights, dict([(None, automatic), (False, "None"), *numeric.items()]), options.weights
        )
        for check in (self.header, self.keep_rows):
            check.setEnabled(not reading.declares_columns)
        self.header.setChecked(reading.raw.has_header if reading.raw else options.header is not False)
        self.keep_rows.setChecked(options.keep_rows)

    def _picker(self, name: str, tooltip: str, letters: int) -> QComboBox:
        box = Picker(name, tooltip, letters)
        box.activated.connect(lambda: self.changed.emit({name.lower(): box.currentData()}))
        return box

    def _fill(self, box: QComboBox, offered: Mapping[Any, str], chosen: object) -> None:
        box.clear()
        for value, text in offered.items():
            box.addItem(text, value)
        if offered and chosen not in offered:
            box.addItem(str(chosen), chosen)
        box.setCurrentIndex([*offered, chosen].index(chosen))
        for widget in (box, self._labels[box]):
            widget.setVisible(bool(offered))


def _may_weigh(decision: Decision) -> bool:
    plan = decision.plan
    return plan.use == "aside" or (plan.scale is not None and plan.scale.kind == "numbers")
