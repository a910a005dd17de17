"""Putting either pane, or the side panel, away and bringing it back."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QCoreApplication, QEvent, QObject
from PySide6.QtWidgets import QWidget

from treemrf_gui.look import theme
from treemrf_gui.shell.actions import Action, ActionSet

_SWITCHES = (
    ("view.model", "Model pane", "F7", "left-pane"),
    ("view.decomposition", "Decomposition pane", "F8", "middle-pane"),
    ("view.side", "Side panel", "F9", "right-pane"),
)
_READABLE_ZOOM, _NEARLY = 0.8, 0.9
SWITCH_IDS = tuple(switch[0] for switch in _SWITCHES)


class PaneSwitches(QObject):
    """An action for each of the two panes and the side, checked while it shows. One pane always does."""

    def __init__(self, commands: ActionSet, parts: Sequence[QWidget], parent: QObject) -> None:
        super().__init__(parent)
        self._commands, self._parts = commands, list(parts)
        self._lent: list[QWidget] = []
        commands.add(
            Action(name, text, partial(self._show, place), "View", key, f"Show or hide the {text.lower()}",
                   icon, section=22, checkable=True, checked=True)
            for place, (name, text, key, icon) in enumerate(_SWITCHES)
        )  # fmt: skip
        for part in parts:
            part.installEventFilter(self)
        self._pass_on_keyboard()

    def make_room(self, legibility: Callable[[int], float]) -> None:
        """Put away the decomposition, and then the side, if the model is hard to read in the width left.

        What was put away for one model comes back for the next.
        """
        model, decomposition, side = self._parts
        for part in self._lent:
            part.setVisible(part is decomposition or not theme.presenting())
        QCoreApplication.sendPostedEvents(side.parent(), QEvent.Type.LayoutRequest)  # Or it has no width yet.
        whole = model.window().width()
        rest = whole - (0 if side.isHidden() else side.width())
        widths = rest if decomposition.isHidden() else rest // 2, rest, whole
        zooms = [legibility(width) for width in widths]
        enough = min(_READABLE_ZOOM, _NEARLY * max(zooms))
        needed = 0 if model.isHidden() else next(at for at, zoom in enumerate(zooms) if zoom >= enough)
        self._lent = [part for part in (decomposition, side)[:needed] if not part.isHidden()]
        for part in self._lent:
            part.hide()

    def way_back(self) -> str:
        """Return a sentence that names the keys of what is put away."""
        _, decomposition, side = self._parts
        if decomposition.isHidden():
            return f"F8 shows or hides the decomposition{', and F9 the side panel' * (side in self._lent)}."
        return ""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Presentations, lessons and pages also show and hide the parts."""
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            for name, part in zip(SWITCH_IDS, self._parts, strict=True):
                if part is watched:
                    self._commands[name].setChecked(not part.isHidden())
            self._pass_on_keyboard()
        return False

    def _pass_on_keyboard(self) -> None:
        """A pane that is put away cannot take the keyboard, which would then stay in a text field."""
        model, decomposition = self._parts[:2]
        if panes := model.parentWidget():
            panes.setFocusProxy(decomposition if model.isHidden() else model)

    def _show(self, place: int, shown: bool) -> None:
        self._lent = [part for part in self._lent if part is not self._parts[place]]
        if place < 2 and not shown:
            self._parts[1 - place].show()
        self._parts[place].setVisible(shown)
