"""Asking for files. No dialog blocks the event loop, and all start in the folder that was last used."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QToolButton, QWidget

from treemrf.core.errors import InputError
from treemrf.formats.text.output import check_output, extension_of
from treemrf_gui.look.icons import icon
from treemrf_gui.shell import dialogs
from treemrf_gui.shell.tab import Tab

Kinds = Sequence[tuple[str, str]]
"""The name and the extension of each format on offer, the usual one first."""

_LONGEST_STEM = 60
_EXTENSION = re.compile(r"\.[A-Za-z]\w*(\.gz)?(?= |$)")
_ARROWS = {"backButton": "back", "forwardButton": "forward", "toParentButton": "up"}
_inputs: set[Path] = set()


def ask_to_open(
    parent: QWidget, title: str, filters: Sequence[str], chosen: Callable[[Path], object]
) -> None:
    """Ask for one existing file."""
    ask_to_open_several(parent, title, filters, lambda paths: chosen(paths[0])).setFileMode(
        QFileDialog.FileMode.ExistingFile
    )


def ask_to_open_several(
    parent: QWidget, title: str, filters: Sequence[str], chosen: Callable[[list[Path]], object]
) -> QFileDialog:
    """Ask for any number of existing files."""
    dialog = _dialog(parent, title, filters)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)

    def accept() -> None:
        protect(paths := [Path(name) for name in dialog.selectedFiles()])
        chosen(paths)

    dialog.accepted.connect(accept)
    dialog.open()
    return dialog


def protect(paths: Iterable[Path]) -> None:
    """Note that these files are read, so that no export ever replaces them."""
    _inputs.update(path.absolute() for path in paths)


def ask_to_save(
    parent: QWidget,
    title: str,
    suggested: str,
    kinds: Kinds,
    chosen: Callable[[Path], object],
    allows: Callable[[Path], bool] = lambda _: True,
) -> None:
    """Ask where to write. A name that has none of the extensions gets that of the chosen format."""
    extensions = {f"{name} (*{extension})": extension for name, extension in kinds}
    dialog = _dialog(parent, title, list(extensions))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(kinds[0][1])
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(extensions.get(name, kinds[0][1])))
    dialog.selectFile(file_stem(suggested) + kinds[0][1])

    def accept() -> None:
        path = Path(dialog.selectedFiles()[0])
        if not allows(path):
            return
        if extension_of(path) not in extensions.values():
            path = path.with_name(f"{path.name}.{dialog.defaultSuffix()}")
            if path.exists():  # The dialog has not seen this name.
                question = f"{path.name} already exists. Replace it?"
                dialogs.ask(parent, title, question, {"Replace": lambda: allows(path) and chosen(path)})
                return
        chosen(path)

    dialog.accepted.connect(accept)
    dialog.open()


def ask_to_export(
    tab: Tab,
    title: str,
    suggested: str,
    kinds: Kinds,
    chosen: Callable[[Path], object],
    owner: QWidget | None = None,
) -> None:
    """Do as `ask_to_save`, but refuse a file that was read, and the extension of another format."""

    def allows(path: Path) -> bool:
        extensions = [extension for _, extension in kinds]
        if not _EXTENSION.fullmatch(path.suffix):  # As in "noise 0.5".
            extensions.append(extension_of(path))
        try:
            check_output(path, extensions, _inputs)
        except InputError as error:
            tab.banner.refuse(str(error))
            return False
        return True

    ask_to_save(owner or tab, title, suggested, kinds, chosen, allows)


def save_as(
    tab: Tab, title: str, suggested: str, kinds: Kinds, write: Callable[[Path], Iterable[str] | None]
) -> None:
    """Ask for a path, and then do as `write_in_job`."""
    ask_to_export(tab, title, suggested, kinds, lambda path: write_in_job(tab, path, write))


def write_in_job(tab: Tab, path: Path, write: Callable[[Path], Iterable[str] | None]) -> None:
    """Run ``write`` as a job, and show in the banner that it is done, with any notes that it returns."""
    tab.jobs.submit(
        writing_key(path),
        lambda: write(path),
        lambda notes: tab.banner.note(f"Wrote {path}.", *(notes or ())),
        title=f"Writing {path.name}",
        must_finish=True,
    )


def writing_key(path: Path) -> str:
    """Return the key of the job that writes a file, so that two never write it at once."""
    return f"write {path.absolute()}"


def file_stem(title: str) -> str:
    """Return a title, which may hold a file's name, as the start of a file name that any system takes."""
    bare = _EXTENSION.sub("", title)
    return " ".join(re.sub(r'[\x00-\x1f<>:"/\\|?*]', " ", bare).split())[:_LONGEST_STEM] or "Untitled"


def remember_folder(widget: QWidget, path: Path) -> None:
    """Start the next dialog where this file is."""
    if settings := _settings(widget):
        settings.setValue("folder", str(path.absolute().parent))


def _dialog(parent: QWidget, title: str, filters: Sequence[str]) -> QFileDialog:
    settings = _settings(parent)
    dialog = QFileDialog(parent.window(), title, str(settings.value("folder", "")) if settings else "")
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails, any(len(each) > 60 for each in filters))
    dialog.setNameFilters(list(filters))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.resize(800, 480)
    for button in dialog.findChildren(QToolButton):  # Qt's own dialog has black arrows, also in the dark.
        if button.objectName() in _ARROWS:
            button.setIcon(icon(_ARROWS[button.objectName()]))
    dialog.accepted.connect(lambda: remember_folder(parent, Path(dialog.selectedFiles()[0])))
    return dialog


def _settings(widget: QWidget) -> QSettings | None:
    return getattr((widget.window().parentWidget() or widget).window(), "settings", None)
