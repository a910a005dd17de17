"""The window's own actions that need its tabs, and the buttons for them beside the tab bar."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QWidget

from treemrf.examples.models import EXAMPLES
from treemrf.examples.tables import TABLE_EXAMPLES
from treemrf_gui.lessons.classroom import Classroom
from treemrf_gui.look import theme
from treemrf_gui.opening.opener import Opener
from treemrf_gui.shell.actions import Action, ActionSet, fill_menu
from treemrf_gui.shell.tabs import Tabs
from treemrf_gui.shell.window.presentation import Presentation
from treemrf_gui.startup.manual import show_manual
from treemrf_gui.startup.shortcut_sheet import ShortcutSheet
from treemrf_gui.widgets.boxes import filled
from treemrf_gui.workspace.recent import RecentFiles
from treemrf_gui.workspace.recovery import Recovery
from treemrf_gui.workspace.session import Session

_ANALYSING, _LEARNING = "Examples/Analyse a survey or table", "Learn a tree, row by row"
_FINDINGS_TAB = 2


def document_actions(
    tabs: Tabs,
    commands: ActionSet,
    opener: Opener,
    session: Session,
    recovery: Recovery,
    recent: RecentFiles,
    lessons: Classroom,
    presentation: Presentation,
    open_example: Callable[[str], object],
) -> list[Action]:
    def undo() -> None:
        """Undo the last change or, straight after it, the opening of something over unsaved work."""
        (recovery.undo_opening() or tabs.current.undo_stack.undo)()

    def show_shortcuts() -> None:
        ShortcutSheet(commands, tabs.current, tabs.window()).open()

    def analyse_example() -> None:
        tabs.go_to(_FINDINGS_TAB)
        opener.open_table(lambda tab: tab.open_example("penguins"), show=False)

    def analyse_file() -> None:
        tabs.go_to(_FINDINGS_TAB)
        opener.ask("table")

    fill_recent = partial(recent.fill, lambda path: opener.open([path]))
    return [
        Action("open", "&Open…", opener.ask, "File", "Ctrl+O",
               "Open a workspace, a tree, a model or a table. You can also drop files on the window",
               "open", 10),
        Action("open.model", "&Tree or model…", partial(opener.ask, "model"), "File/Open as",
               tooltip="Read a file as a model or an edge list, whatever it looks like", section=10),
        Action("open.table", "Table of &records…", partial(opener.ask, "table"), "File/Open as",
               tooltip="Read a file as rows to learn from, whatever it looks like", section=10),
        Action("recent", "Open &recent", fill_recent, "File", section=10, fills_menu=True),
        Action("earlier", "Earlier &work", recovery.fill_menu, "File", section=10, fills_menu=True),
        Action("save", "&Save", session.save, "File", "Ctrl+S", "Save your work in one workspace file",
               "save", 30),
        Action("save-as", "Save &as…", session.save_as, "File", "Ctrl+Shift+S", section=30),
        Action("save-model", "Save a copy without the &table…", session.save_without_table, "File",
               tooltip="A workspace of the Inference tab alone, with none of a table's rows", section=30),
        Action("undo", "&Undo", undo, "Edit", "Ctrl+Z", icon="undo", section=10),
        Action("redo", "&Redo", lambda: tabs.current.undo_stack.redo(), "Edit", "Ctrl+Shift+Z; Ctrl+Y",
               icon="redo", section=10),
        *(
            Action(f"example.{name}", example.title, partial(open_example, name),
                   f"Examples/{example.group or group}".rstrip("/"),
                   tooltip=f"{example.description} {example.credit}".strip(), section=section)
            for section, group, examples in ((50, "", EXAMPLES), (50.2, _LEARNING, TABLE_EXAMPLES))
            for name, example in examples.items()
        ),
        Action("analyse.example", "Penguins", analyse_example, _ANALYSING, section=50.1,
               tooltip="Which measurements of 344 real penguins go together, and how surely"),
        Action("analyse.open", "Your own table…", analyse_file, _ANALYSING, section=50.1,
               tooltip="Open a survey or another table in the Findings tab"),
        Action("generate", "&Generate a tree…", opener.ask_for_tree, "Examples", "Ctrl+G",
               "Generate a tree of any shape and size", "generate", 60),
        Action("present", "&Presentation mode", presentation.set_active, "View", "F5",
               "The whole screen, large type and no panels. Esc leaves", section=90, checkable=True),
        Action("present.leave", "Leave (Esc)", partial(presentation.set_active, False),
               tooltip="Leave presentation mode", icon="close"),
        *(
            Action(f"tab.{index}", text, partial(tabs.go_to, index), "View/Go to",
                   f"Ctrl+{index + 1}", section=80)
            for index, text in enumerate(("Inference tab", "Online learning tab", "Findings tab"))
        ),
        *(
            Action(f"focus.{way}", text, partial(tabs.move_focus, way), "View/Go to", keys, section=81)
            for way, text, keys in ((1, "Next pane", "F6"), (-1, "Previous pane", "Shift+F6"))
        ),
        Action("manual", "&Manual", lambda: show_manual(tabs.window()), "Help", "Shift+F1", section=10),
        Action("lessons", "&Lessons", lessons.fill_menu, "Help", section=10, fills_menu=True),
        Action("shortcuts", "&Keyboard shortcuts", show_shortcuts, "Help", "F1", section=10),
    ]  # fmt: skip


def document_buttons(commands: ActionSet) -> QWidget:
    examples = commands.menu_button("Examples", "Open an example, or generate a tree", (), "examples")
    fill_menu(examples.menu(), "Examples", [commands])
    icons = (commands.button(name, text=False) for name in ("save", "undo", "redo"))
    corner, leave = QWidget(), commands.button("present.leave")
    buttons = commands.button("open"), examples, *icons, leave
    filled(QHBoxLayout(corner), *buttons, margins=(0, 0, theme.Space.SMALL, 0), spacing=theme.Space.TIGHT)
    commands["present.leave"].setVisible(False)
    commands["present.leave"].visibleChanged.connect(
        lambda: leave.setVisible(leave.defaultAction().isVisible())
    )
    leave.hide()
    return corner
