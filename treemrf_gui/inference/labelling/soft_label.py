"""The dialog that asks for a soft label."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLabel,
    QVBoxLayout,
    QWidget,
)

from treemrf_gui.inference.state.store import InferenceState
from treemrf_gui.look.theme import Space
from treemrf_gui.look.typography import shorten
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.widgets.describe import described
from treemrf_gui.widgets.form import DecimalBox, FormPage


class SoftLabelDialog(QDialog):
    """Asks for the likelihood of an observation under each state."""

    def __init__(self, state: InferenceState, vertex: int, parent: QWidget) -> None:
        super().__init__(parent)
        self._state, self._vertex = state, vertex
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Soft label for {shorten(state.model.names[vertex])}")
        page, form = FormPage("Likelihoods"), QFormLayout()
        page.column.addLayout(form)
        self.boxes = []
        for index, value in enumerate(state.stream.likelihood(vertex).tolist()):
            name = shorten(state.state_name(vertex, index))
            box = DecimalBox(decimals=6, maximum=1e6, singleStep=0.05, value=value)
            described(
                box, f"Likelihood of {name}", "The likelihood of what was seen, if this is the true state"
            )
            form.addRow(QLabel(name, textFormat=Qt.TextFormat.PlainText), box)
            self.boxes.append(box)
        page.setMinimumWidth(page.column.sizeHint().width() + Space.LARGE)
        self.buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        question = "How likely is what you saw, under each state?\nThe numbers need not sum to 1."
        filled(QVBoxLayout(self), QLabel(question), page, self.buttons)
        self.boxes[0].setFocus()
        self.boxes[0].selectAll()
        state.document_changed.connect(self.reject)

    def accept(self) -> None:
        self._state.set_label(self._vertex, tuple(box.value() for box in self.boxes))
        super().accept()
