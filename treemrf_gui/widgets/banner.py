"""The strip where a tab speaks to the user without interrupting."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QSizePolicy, QToolButton, QWidget

from treemrf_gui.look.icons import icon
from treemrf_gui.look.typography import native_keys
from treemrf_gui.widgets.describe import described

Offers = Mapping[str, Callable[[], object]]
"""The text of each button beside a message, and what it does."""

_TINT_ALPHA = {"hint": 18, "note": 45, "refusal": 70}
_REFUSAL_TINT = "#e69f00"
_ICON_SIZE = 18
_MARGIN = 10
_LONGEST = 1200


class Banner(QWidget):
    """Shows a refusal, or else notes, or else the hint, always as plain text.

    A message takes the hint's place, so the panes below do not move under the pointer.
    """

    changed = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._texts = dict.fromkeys(("refusal", "note", "hint"), "")
        self.shows_hints, self._postscript = True, ""
        self._offers: dict[str, Offers] = {}
        self.buttons: dict[str, QPushButton] = {}
        self._label = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._label.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.close_button = described(QToolButton(), "Dismiss this message")
        self.close_button.setIcon(icon("close"))
        self.close_button.setAutoRaise(True)
        self.close_button.clicked.connect(lambda: self._set(self.kind, ""))
        row = self._row = QHBoxLayout(self)
        row.setContentsMargins(_ICON_SIZE + 2 * _MARGIN, 2, 4, 2)
        row.addWidget(self._label, 1)
        row.addWidget(self.close_button)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.setAccessibleName("Messages")
        self.hide()

    @property
    def kind(self) -> str:
        """What is shown: "refusal", "note", "hint", or "" for nothing."""
        return next((kind for kind, text in self._texts.items() if text), "")

    @property
    def text(self) -> str:
        """The words that are shown."""
        return self._label.text()

    @property
    def offers(self) -> Offers:
        """What the buttons that are shown do."""
        return self._offers.get(self.kind, {})

    def hint(self, text: str, offers: Offers | None = None) -> None:
        """Set the line that is shown when there is nothing else to say."""
        self._set("hint", native_keys(text) if self.shows_hints else "", offers)

    def note(self, *notes: str, postscript: str = "") -> None:
        """Replace any message by ``notes``. With none, go back to the hint. Either ends in ``postscript``."""
        self._texts["refusal"], self._postscript = "", postscript if self.shows_hints else ""
        self._set("note", _joined(notes))

    def add_note(self, text: str, offers: Offers | None = None) -> None:
        """Put a note before those that are there, with buttons if there is something to offer."""
        self._texts["refusal"] = ""
        every = {**(offers or {}), **self._offers.get("note", {})}
        self._set("note", _joined([text, self._texts["note"]]).strip(), every)

    def refuse(self, text: str, offers: Offers | None = None) -> None:
        """Say why something was not done, and offer any ways out."""
        self._set("refusal", _joined([text]), offers)

    def clear(self) -> None:
        """Take back the last refusal, once the user has done something that worked."""
        self._set("refusal", "")

    def paintEvent(self, event: QPaintEvent) -> None:
        tint = QColor(_REFUSAL_TINT) if self.kind == "refusal" else self.palette().highlight().color()
        tint.setAlpha(_TINT_ALPHA[self.kind])
        spot = QRect(_MARGIN, (self.height() - _ICON_SIZE) // 2, _ICON_SIZE, _ICON_SIZE)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), tint)
            icon(self.kind).paint(painter, spot)

    def _set(self, kind: str, text: str, offers: Offers | None = None) -> None:
        self._texts[kind], self._offers[kind] = text, offers or {}
        if list(self.buttons) != list(self.offers):
            self._replace_buttons()
        postscript = self._postscript if self.kind != "refusal" else ""
        self._label.setText(f"{self._texts[self.kind]}  {postscript}".removesuffix("  ") if self.kind else "")
        self.setVisible(bool(self.kind))
        self.update()
        self.changed.emit()

    def _replace_buttons(self) -> None:
        for button in self.buttons.values():
            button.hide()
            button.deleteLater()
        self.buttons = {text: described(QPushButton(text), text) for text in self.offers}
        for text, button in self.buttons.items():
            button.setStyleSheet("padding: 2px 10px")
            button.clicked.connect(lambda *, text=text: self._accept(text))
            self._row.insertWidget(self._row.count() - 1, button)

    def _accept(self, text: str) -> None:
        offer = self.offers[text]
        self._set(self.kind, "")
        offer()


def _joined(messages: Sequence[str]) -> str:
    text = "  ".join(messages)
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"
