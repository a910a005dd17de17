"""The dialog that asks how large a figure is to be."""

from bisect import bisect_left

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QSpinBox, QVBoxLayout

from treemrf.evolution.history import History
from treemrf_gui.export.menus import suggested
from treemrf_gui.export.pictures import PICTURE_KINDS, PIXELS_PER_INCH, picture_writer
from treemrf_gui.inference.features.ancestors.figure import Figure
from treemrf_gui.inference.features.ancestors.views import View
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.shell import file_dialogs
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.widgets.describe import described
from treemrf_gui.widgets.form import button, remark

_PIXELS_PER_MM = PIXELS_PER_INCH / 25.4
_LEAST_MM, _MOST_MM = 60, 5000  # A PDF page has 200 inches at most.
_TITLE = "Export a figure"
FULL_PAGE = 180, 220


def export_figure(tab: InferenceTab, view: View, millimetres: list[int]) -> None:
    """Work out the figure of the tree as it is now, and then ask for its size and its file."""
    model, evidence, document = tab.state.tree, tab.state.stream.evidence(), tab.state.document

    def work() -> Figure:
        return Figure.of(document.input, History(model, evidence), document.trait.name, view)

    def ask(figure: Figure) -> None:
        FigureDialog(tab, figure, millimetres).open()

    if document.input.layout.phylogram:
        tab.jobs.submit("inference.figure", work, ask, title="Preparing the figure")


class FigureDialog(QDialog):
    """It starts from the size in ``millimetres``, and leaves there the one that is chosen."""

    def __init__(self, tab: InferenceTab, figure: Figure, millimetres: list[int]) -> None:
        super().__init__(tab)
        self._tab, self._figure, self._millimetres = tab, figure, millimetres
        self.setWindowTitle(_TITLE)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.boxes = [
            described(QSpinBox(), name, f"The figure's {name.lower()}") for name in ("Width", "Height")
        ]
        self.names, form = remark(), QFormLayout()
        self.names.setMinimumSize(320, 2 * self.fontMetrics().lineSpacing())
        for box, size in zip(self.boxes, millimetres, strict=True):
            box.setRange(_LEAST_MM, _MOST_MM)
            box.setSuffix(" mm")
            box.setValue(size)
            box.valueChanged.connect(self._describe)
            form.addRow(f"&{box.accessibleName()}", box)
        self.enlarge = button("Enlarge", "Take the least size at which the names fit", self._enlarge)
        self.species = QCheckBox("Write names as &species: italics, no underscores")
        described(self.species, "Write names as species", "Homo_sapiens becomes Homo sapiens, in italics")
        self.species.setChecked(figure.scene.as_species)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        export = buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        described(export, "Export", "Choose a file: PDF, SVG or PNG")
        filled(QVBoxLayout(self), form, self.names, self.enlarge, self.species, buttons)
        export.setDefault(True)
        self.boxes[0].setFocus()
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(self._export)
        self._describe()

    def _size(self, least: int = 0) -> list[int]:
        """Return the millimetres that are typed, with those that the tips share raised to ``least``."""
        width, height = (box.value() for box in self.boxes)
        return [max(width, least) if self._figure.is_circular else width, max(height, least)]

    def _size_for_names(self) -> list[int]:
        def fits(least: int) -> bool:
            return self._figure.type_size(_page(self._size(least))) > 0

        return self._size(bisect_left(range(_MOST_MM + 1), True, key=fits))

    def _enlarge(self) -> None:
        for box, size in zip(self.boxes, self._size_for_names(), strict=True):
            box.setValue(size)

    def _describe(self) -> None:
        points = self._figure.type_size(_page(self._size())) * 72 / PIXELS_PER_INCH
        width, height = self._size_for_names()
        can_fit = height <= _MOST_MM
        self.enlarge.setText(f"&Enlarge to {width} × {height} mm" if can_fit and not points else "&Enlarge")
        self.enlarge.setEnabled(can_fit and not points)
        way = "Enlarge it, collapse" if can_fit else "Collapse"
        advice = f"The tips' names do not fit. {way} clades or open one alone."
        self.names.setText(f"The tips' names will be in {points:g} pt type." if points else advice)

    def _export(self) -> None:
        self._millimetres[:] = self._size()
        still = self._figure.with_species(self.species.isChecked()).still(_page(self._size()))
        name, kinds = suggested(self._tab, "figure"), PICTURE_KINDS[::-1]
        file_dialogs.save_as(self._tab, _TITLE, name, kinds, lambda path: picture_writer(still, path)(path))


def _page(millimetres: list[int]) -> QSize:
    return QSize(*(round(side * _PIXELS_PER_MM) for side in millimetres))
