"""The message boxes of the app. None blocks the event loop."""

import traceback
from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLabel,
    QListWidget,
    QMessageBox,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from treemrf_gui import APP_NAME
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.widgets.describe import described

_ERROR_BOX = "unexpected error"
_LONGEST_SUMMARY = 400


def ask(parent: QWidget, title: str, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
    """Offer a button for each answer, the first as the default, and Cancel, which does nothing."""
    box = _box(parent, title, question)
    box.setIcon(QMessageBox.Icon.Question)
    box.setStandardButtons(QMessageBox.StandardButton.Cancel)
    buttons = {box.addButton(text, QMessageBox.ButtonRole.AcceptRole): act for text, act in answers.items()}
    box.setDefaultButton(next(iter(buttons)))

    def answer() -> None:
        for button, act in buttons.items():
            if button is box.clickedButton():
                act()

    box.finished.connect(answer)
    box.open()


def choose(
    parent: QWidget, title: str, prompt: str, items: Sequence[str], chosen: Callable[[int], object]
) -> None:
    """Offer a list, and pass on the index of the item that is picked."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.resize(420, 240 if len(items) < 7 else 420)
    choices = described(QListWidget(), prompt)
    choices.setUniformItemSizes(True)
    choices.setSpacing(2)
    choices.addItems(list(items))
    choices.setCurrentRow(0)
    choices.itemDoubleClicked.connect(dialog.accept)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    label = QLabel(prompt, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    filled(QVBoxLayout(dialog), label, choices, buttons)
    dialog.accepted.connect(lambda: chosen(choices.currentRow()))
    dialog.open()


def show_notes(parent: QWidget, title: str, notes: Sequence[str]) -> None:
    """Show more notes than a banner holds, each as a paragraph."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.resize(720, 480)
    text = described(QPlainTextEdit("\n\n".join(notes), readOnly=True), title)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    filled(QVBoxLayout(dialog), text, buttons)
    dialog.open()


def show_unexpected_error(parent: QWidget, error: BaseException) -> None:
    """Tell of a fault in the app itself. One that repeats does not stack up boxes."""
    if any(box.isVisible() for box in parent.findChildren(QMessageBox, _ERROR_BOX)):
        return
    summary = f"{type(error).__name__}: {error}"[:_LONGEST_SUMMARY]
    box = _box(
        parent,
        "Unexpected error",
        f"Something went wrong in {APP_NAME}. Your work is still open.\n\n{summary}",
    )
    box.setObjectName(_ERROR_BOX)
    box.setIcon(QMessageBox.Icon.Warning)
    box.setDetailedText("".join(traceback.format_exception(error)))
    box.open()


def _box(parent: QWidget, title: str, text: str) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, QMessageBox.StandardButton.Close, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(QMessageBox.StandardButton.Close)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box
