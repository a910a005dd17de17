"""The sheet of keyboard shortcuts, built from the actions that are declared."""

from collections.abc import Iterable
from html import escape
from itertools import chain, combinations, pairwise

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QVBoxLayout, QWidget

from treemrf_gui.canvas import TreeView
from treemrf_gui.look import theme
from treemrf_gui.look.typography import native_keys
from treemrf_gui.shell.actions import ActionSet, menu_rank
from treemrf_gui.shell.tab import Tab
from treemrf_gui.widgets.boxes import filled

Sections = dict[str, list[tuple[str, str]]]
"""Under each heading, what can be done and its keys."""

_IN_A_TREE = "In a tree"
_SPELLED = {"Return": "Enter", ",": "Comma", ".": "Full stop", "-": "−"}
_COLUMNS = 3
_SIZE = QSize(1120, 670)
_NOTE = (
    "Tab goes from control to control, and Space or Enter presses one. "
    "Alt and a menu's underlined letter opens it. Esc leaves presentation mode."
)


def sections(general: ActionSet, tab: Tab) -> Sections:
    """Return the shortcuts that work while ``tab`` is current, by menu."""
    views = tab.findChildren(TreeView)[:1]
    entries = [
        entry for actions in (*(view.keys for view in views), general, tab.commands) for entry in actions
    ]
    entries.sort(key=lambda entry: (menu_rank(entry[0].top_menu) if entry[0].menu else -1, entry[0].section))
    found: Sections = {}
    for action, live in entries:
        if action.shortcut and live.isVisible():
            keys = [key.toString(QKeySequence.SequenceFormat.NativeText) for key in live.shortcuts()]
            submenu = action.menu.partition("/")[2]
            words = f"{submenu}: " * bool(submenu) + live.iconText().removesuffix("…")
            keys = list(dict.fromkeys(_SPELLED.get(key, key) for key in keys))
            found.setdefault(action.top_menu or _IN_A_TREE, []).append((words, "  or  ".join(keys)))
    return found


class ShortcutSheet(QDialog):
    def __init__(self, general: ActionSet, tab: Tab, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Keyboard shortcuts: {tab.title}")
        self.text = QTextBrowser()
        self.text.setAccessibleName("Keyboard shortcuts")
        self.text.document().setDocumentMargin(theme.Space.SMALL)
        self.text.setHtml(_html(sections(general, tab)))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        filled(QVBoxLayout(self), self.text, buttons)
        self.resize((_SIZE * theme.scale()).boundedTo(parent.size() * 0.96))


def _html(found: Sections) -> str:
    blocks = [list(_rows(heading, rows)) for heading, rows in found.items()]

    def cut(at: tuple[int, ...]) -> list[list[str]]:
        return [list(chain(*blocks[start:stop])) for start, stop in pairwise((0, *at, len(blocks)))]

    ways = map(cut, combinations(range(len(blocks)), _COLUMNS - 1))
    columns = min(ways, key=lambda way: max(map(len, way)))
    cells = "".join(
        f'<td style="padding-right: {theme.Space.LARGE}px"><table width="100%">{"".join(rows)}</table></td>'
        for rows in columns
    )
    note = f'<p style="color: {theme.palette().muted}">{native_keys(_NOTE)}</p>'
    return f'<table width="100%"><tr>{cells}</tr></table>{note}'


def _rows(heading: str, rows: list[tuple[str, str]]) -> Iterable[str]:
    yield f'<tr><td colspan="2" style="padding-top: {theme.Space.SMALL}px"><b>{escape(heading)}</b></td></tr>'
    style = f"color: {theme.palette().accent}; white-space: pre"
    for words, keys in rows:
        yield f'<tr><td>{escape(words)}</td><td align="right" style="{style}">{escape(keys)}</td></tr>'
