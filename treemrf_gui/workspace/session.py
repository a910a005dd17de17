"""The workspace of one window: which file it is, whether it is modified, saving it and opening another."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from PySide6.QtCore import QObject, Signal

from treemrf.core.errors import InputError
from treemrf.formats.workspace.archive import EXTENSION, reading_workspace, write_workspace
from treemrf_gui.shell import dialogs, file_dialogs
from treemrf_gui.shell.state import TabState
from treemrf_gui.shell.tab import Tab
from treemrf_gui.shell.tabs import Tabs
from treemrf_gui.workspace.recent import RecentFiles
from treemrf_gui.workspace.view import TabView, View

OPEN_JOB = "open"
"""Every way of opening shares this key, so that the last thing asked for wins."""

_MODEL = "inference"
"""Every other part holds a table."""

_KINDS = [("Workspace", EXTENSION)]


@dataclass(eq=False)
class Part:
    """A tab whose work is kept."""

    name: str
    tab: Tab
    state: TabState

    @property
    def modified(self) -> bool:
        return self.state.loaded and self.tab.undo_stack.modified


class Session(QObject):
    """``path`` is the file that Save writes.

    Opening something else in a tab that the file holds ends the tie, so Save never replaces one piece of
    work by another.
    """

    changed = Signal()
    """The work, ``path`` or ``modified`` has changed."""

    part_added = Signal(object)

    def __init__(
        self,
        tabs: Tabs,
        recent: RecentFiles,
        snapshot_types: Mapping[str, str],
        when_built: Callable[[Collection[str], Callable[[], object]], object],
    ) -> None:
        """``snapshot_types`` names each part's class, and ``when_built`` calls back once such parts exist."""
        super().__init__(tabs)
        self._tabs, self._recent = tabs, recent
        self._snapshot_types, self._when_built = snapshot_types, when_built
        self.parts: dict[str, Part] = {}
        self.path: Path | None = None
        self._in_file: set[str] = set()
        self._joining: set[str] = set()
        self._stamp: tuple[int, int] | None = None
        self._openings = 0

    @property
    def modified(self) -> bool:
        """Whether there are unsaved changes, or a tab has opened something that the file lacks."""
        return any(part.modified for part in self.parts.values()) or bool(self.path and self._joining)

    @property
    def awaited(self) -> bool:
        """Whether something, such as a save, waits for a change that is on its way."""
        return any(part.tab.undo_stack.awaited for part in self.parts.values())

    def settle(self, then: Callable[[], object]) -> None:
        """Take in what has been typed, and call ``then`` once the changes that are on their way are made."""
        self._tabs.current.commit_typing()
        for part in self.parts.values():
            then = partial(part.tab.undo_stack.settle, then)
        then()

    def add(self, name: str, tab: Tab, state: TabState) -> None:
        """Keep the work of a tab under this name."""
        part = self.parts[name] = Part(name, tab, state)
        tab.undo_stack.changed.connect(self.changed)
        state.opened.connect(lambda: self._follow_opening(part))
        self.part_added.emit(part)

    def capture(self, names: Iterable[str] | None = None) -> dict[str, Any]:
        """Return these parts (by default, all) and their view, as data that any thread may write."""
        parts = [self.parts[name] for name in names or self.parts if self.parts[name].state.loaded]
        current = next((part.name for part in parts if part.tab is self._tabs.current), "")
        view = View(current, {part.name: TabView.of(part.tab) for part in parts})
        return {**{part.name: part.state.snapshot() for part in parts}, "view": view}

    def save(self, then: Callable[[], object] | None = None) -> None:
        """Write the workspace to its file, or ask for one. ``then`` is called only once it is saved."""
        self._tabs.current.banner.clear()
        if self.path is None:
            self.save_as(then)
        else:
            self.settle(partial(self._save_again, then))

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        def chosen(path: Path) -> None:
            self.settle(partial(self._write, path, None, then))

        tab, title = self._tabs.current, f"Save the workspace{self._rows_in(self.parts)}"
        tab.banner.clear()
        tab.commit_typing()
        name = self.path.name if self.path else tab.document
        file_dialogs.ask_to_save(self._tabs.window(), title, name, _KINDS, chosen)

    def save_without_table(self) -> None:
        """Write a copy to hand out. Save is never tied to it, so no rows get into it later."""

        def write(path: Path) -> None:
            if path.absolute() == self.path:  # What only that file held is now unsaved work.
                lost, self.path, self._in_file = self._in_file, None, set()
                for name in lost:
                    self.parts[name].tab.undo_stack.mark_saved(None)
            content = self.capture([_MODEL])
            file_dialogs.write_in_job(self._tabs.current, path, lambda to: write_workspace(content, to))

        def chosen(path: Path) -> None:
            self.settle(partial(write, path))

        if not self.parts[_MODEL].state.loaded:
            self._tabs.current.banner.refuse("There is no model to save yet.")
            return
        name = self.parts[_MODEL].tab.document
        file_dialogs.ask_to_save(self._tabs.window(), f"Save {name} without the table", name, _KINDS, chosen)

    def open(self, path: Path, then: Callable[[], object] | None = None, *, tie: bool = True) -> None:
        """Open a workspace file. Without ``tie`` its content counts as unsaved work."""

        def done(result: tuple[dict[str, Any], tuple[int, int] | None]) -> None:
            content, stamp = result
            self.restore(
                content, partial(finish, set(content) - {"view"}, stamp), source=path.name, saved=tie
            )

        def finish(names: set[str], stamp: tuple[int, int] | None) -> None:
            if tie:
                self._tie(path, names, stamp)
            if then:
                then()

        self._tabs.jobs.submit(
            OPEN_JOB, partial(_read, path, self._snapshot_types), done, title=f"Opening {path.name}"
        )

    def restore(
        self,
        content: dict[str, Any],
        then: Callable[[], object] | None = None,
        *,
        source: str = "",
        saved: bool = False,
    ) -> None:
        """Show what `capture` returned, and call ``then`` if all of it could be shown."""
        view: View = content["view"]
        waiting = [name for name in self._snapshot_types if name in content]
        current = view.current if view.current in waiting else waiting[0]

        def arrived(part: Part) -> None:
            view.tabs.get(part.name, TabView()).apply(part.tab)
            if not saved:
                part.tab.undo_stack.mark_saved(None)
            waiting.remove(part.name)
            if then and not waiting:
                then()

        def start() -> None:
            for name in tuple(waiting):
                part, snapshot = self.parts[name], content[name]
                with self._tabs.jobs.working_on(source):
                    part.state.restore(partial(content.get, name), snapshot.title, partial(arrived, part))
            self._tabs.setCurrentWidget(self.parts[current].tab)

        self._when_built(waiting, start)

    def _rows_in(self, names: Iterable[str]) -> str:
        """Return the words that tell whose rows a file of these parts holds."""
        parts = (self.parts[name] for name in names if name != _MODEL)
        titles = dict.fromkeys(part.tab.document for part in parts if part.state.loaded)
        return f", with all the rows of {' and '.join(titles)}" if titles else ""

    def _save_again(self, then: Callable[[], object] | None) -> None:
        if self.path is None:  # Something else has been opened meanwhile.
            self.save_as(then)
            return
        # A tab that is left over from other work stays out of the file until it is changed.
        belonging = self._in_file | self._joining
        names = [name for name, part in self.parts.items() if name in belonging or part.modified]
        write = partial(self._write, self.path, names, then)
        is_being_written = self._tabs.jobs.busy(file_dialogs.writing_key(self.path))
        if is_being_written or _stamp_of(self.path) in (self._stamp, None):
            write()
        else:
            question = f"{self.path.name} has been changed by another window or program since you opened it."
            answers = {"Save as…": partial(self.save_as, then), "Replace it": write}
            dialogs.ask(self._tabs.window(), "Save", question, answers)

    def _write(self, path: Path, names: list[str] | None, then: Callable[[], object] | None) -> None:
        content, openings = self.capture(names), self._openings
        versions = {name: part.tab.undo_stack.version for name, part in self.parts.items() if name in content}
        if not versions:
            self._tabs.current.banner.refuse("There is nothing to save yet.")
            return
        message = f"Saved {path}{self._rows_in(versions)}"

        def work() -> tuple[int, int] | None:
            write_workspace(content, path)
            return _stamp_of(path)

        def done(stamp: tuple[int, int] | None) -> None:
            for name, version in versions.items():
                stack = self.parts[name].tab.undo_stack
                if openings == self._openings or version is stack.version:
                    stack.mark_saved(version)
            if openings == self._openings:
                self._tie(path, set(versions), stamp)
            self._tabs.said.emit(message)
            if then:
                then()

        key = file_dialogs.writing_key(path)
        self._tabs.jobs.submit(key, work, done, title=f"Saving {path.name}", must_finish=True)

    def _tie(self, path: Path, names: set[str], stamp: tuple[int, int] | None) -> None:
        self.path, self._in_file, self._stamp = path.absolute(), names, stamp
        self._joining = set()
        self._recent.add(path)
        self.changed.emit()

    def _follow_opening(self, part: Part) -> None:
        self._openings += 1
        if part.name in self._in_file:
            self.path, self._in_file = None, set()
        elif part.tab.document == part.tab.first_document:
            self._joining.discard(part.name)
        elif self.path:
            self._joining.add(part.name)
        self.changed.emit()


def _read(path: Path, snapshot_types: Mapping[str, str]) -> tuple[dict[str, Any], tuple[int, int] | None]:
    stamp = _stamp_of(path)
    with reading_workspace(path) as workspace:
        names = [name for name in snapshot_types if name in workspace.parts]
        if not names:
            raise InputError("it holds neither a model nor a table.")
        content = {name: workspace.read(name, resolve_name(snapshot_types[name])) for name in names}
        content["view"] = workspace.read("view", View) if "view" in workspace.parts else View()
    return content, stamp


def _stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_mtime_ns, facts.st_size
