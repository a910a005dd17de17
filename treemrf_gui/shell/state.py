"""What the states of all tabs have in common: opening a snapshot, and refusing a change."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from treemrf.core.errors import InputError
from treemrf_gui.shell.jobs import Jobs
from treemrf_gui.shell.undo import InJob, UndoStack


class TabState(QObject):
    """Until it is ``loaded``, there is no document. A snapshot is a frozen dataclass with a ``title``."""

    opening = Signal()
    """A job has begun to open something else."""

    replacing = Signal()
    """Something else is about to replace the document, whose undo stack is still there."""

    opened = Signal()
    """Something else is on show, and the undo stack is empty."""

    refused = Signal(str)

    _load_job: str

    def __init__(self, jobs: Jobs, undo_stack: UndoStack, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs, self._undo_stack = jobs, undo_stack
        self.loaded = False

    @property
    def loading(self) -> bool:
        return self._jobs.busy(self._load_job)

    def snapshot(self) -> Any:
        """Return what a workspace keeps."""
        raise NotImplementedError

    def restore(self, make: Callable[[], Any], title: str, then: Callable[[], object] | None = None) -> None:
        """Open the snapshot that ``make`` returns, in a job; ``then`` follows. A failure changes nothing."""
        job = self._opening_job(make)

        def replace(result: object) -> None:
            if self.loaded:
                self.replacing.emit()
            job.show(result)
            self._undo_stack.clear()
            self.opened.emit()
            if then:
                then()

        def done(result: object) -> None:
            self._undo_stack.settle(partial(replace, result))

        self._jobs.submit(self._load_job, job.work, done, title=f"Opening {title}")
        self.opening.emit()

    def refuse(self, error: Exception) -> None:
        """Say why a change has failed."""
        if isinstance(error, InputError):
            self.refused.emit(str(error))
        else:
            self._jobs.failed.emit(error)

    def _opening_job(self, make: Callable[[], Any]) -> InJob:
        """Return how to build the document of the snapshot that ``make`` returns, and how to show it."""
        raise NotImplementedError
