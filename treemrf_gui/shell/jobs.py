"""Long work, off the GUI thread.

A job is a plain function. It reports through `treemrf.core.progress`, which is also where it is cancelled.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from threading import Thread
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal

from treemrf.core.errors import ImpossibleEvidence, InputError
from treemrf.core.progress import Cancelled, listening

Result = TypeVar("Result")


@dataclass(eq=False)
class Request:
    """One call of a job function, and how far it is."""

    key: str
    title: str
    work: Callable[[], Any]
    done: Callable[[Any], object]
    failed: Callable[[Exception], object]
    must_finish: bool = False
    stage: str = ""
    fraction: float | None = None
    cancelled: bool = False
    succeeded: bool = True

    def hear(self, stage: str, fraction: float | None) -> None:
        """Note a report from the job, or stop the job if it is no longer wanted."""
        if self.cancelled:
            raise Cancelled
        self.stage, self.fraction = stage, fraction


class Jobs(QObject):
    """Runs jobs in threads and hands their results to the GUI thread.

    Only the newest request of each key counts. It cancels the one before it and starts when that one has
    stopped, so requests never pile up and a late result is never delivered.
    """

    changed = Signal()
    """A job has been submitted, cancelled or delivered."""

    failed = Signal(object)
    """The exception of a job that was given no ``failed`` of its own."""

    _finished = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._closed = False
        self._source = ""
        self._wanted: dict[str, Request] = {}
        self._threads: dict[str, Thread] = {}
        self._after: list[Callable[[], object]] = []
        self._after_writing: Callable[[], object] | None = None
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        key: str,
        work: Callable[[], Result],
        done: Callable[[Result], object],
        *,
        failed: Callable[[Exception], object] | None = None,
        title: str = "",
        must_finish: bool = False,
    ) -> None:
        """Run ``work`` in a thread, then ``done`` or ``failed`` in this one.

        A job with a ``title`` appears in the status bar, where the user can cancel it. Quitting waits for one
        that ``must_finish``.
        """
        if not self._closed:
            self._drop(key)
            work = partial(_naming, self._source, work) if self._source else work
            failed = failed or self.failed.emit
            self._wanted[key] = Request(key, title, work, done, failed, must_finish)
            self._start(key)
            self.changed.emit()

    @contextmanager
    def working_on(self, source: str) -> Iterator[None]:
        """Have the jobs that are submitted inside the block name this file when they refuse its content."""
        self._source = source
        try:
            yield
        finally:
            self._source = ""

    def cancel(self, key: str) -> None:
        """Stop the request of this key, if there is one, and drop its result."""
        if key in self._wanted:
            if self._wanted[key].must_finish:
                self._after_writing = None
            self._drop(key)
            self.changed.emit()

    def busy(self, key: str) -> bool:
        """Return whether a result of this key is still to come."""
        return key in self._wanted

    @property
    def idle(self) -> bool:
        """Whether nothing runs and nothing is left to deliver."""
        return not self._threads

    @property
    def unfinished(self) -> bool:
        """Whether a job that must finish is still to come."""
        return any(request.must_finish for request in self._wanted.values())

    @property
    def shown(self) -> list[Request]:
        """The open requests that have a title, oldest first."""
        return [request for request in self._wanted.values() if request.title]

    def when_idle(self, callback: Callable[[], object]) -> None:
        """Call ``callback`` once, as soon as all jobs are delivered."""
        if self.idle:
            callback()
        else:
            self._after.append(callback)

    def when_written(self, callback: Callable[[], object]) -> None:
        """Call ``callback`` once the jobs that must finish have done so; never if one of them does not."""
        self._after_writing = callback

    def wait(self, timeout: float = 120.0) -> None:
        """Handle events until all jobs, and those that their results start, are delivered."""
        deadline = time.monotonic() + timeout
        QCoreApplication.processEvents()
        while self._threads:
            if time.monotonic() > deadline:
                raise TimeoutError(f"Still running: {', '.join(self._threads)}.")
            next(iter(self._threads.values())).join(0.005)
            QCoreApplication.processEvents()

    def shutdown(self, patience: float | None = None) -> None:
        """Cancel everything and accept no more. Wait for the threads: at most ``patience`` seconds each."""
        self._closed = True
        for key in list(self._wanted):
            self._drop(key)
        for thread in self._threads.values():
            thread.join(patience)
        self._threads = {key: thread for key, thread in self._threads.items() if thread.is_alive()}

    def _drop(self, key: str) -> None:
        if request := self._wanted.pop(key, None):
            request.cancelled = True

    def _start(self, key: str) -> None:
        if key in self._wanted and key not in self._threads:
            self._threads[key] = Thread(target=self._run, args=(self._wanted[key],), name=f"job {key}")
            self._threads[key].start()

    def _run(self, request: Request) -> None:
        try:
            with listening(request.hear):
                result = request.work()
        except Exception as error:
            request.succeeded = False
            self._finished.emit(request, partial(request.failed, error))
        else:
            self._finished.emit(request, partial(request.done, result))

    def _deliver(self, request: Request, hand_over: Callable[[], object]) -> None:
        if self._closed:
            return
        self._threads.pop(request.key).join()
        try:
            if request.cancelled:
                self._start(request.key)
            else:
                del self._wanted[request.key]
                hand_over()
                if request.must_finish:
                    self._follow_writing(request)
        finally:
            self.changed.emit()
            while self._after and self.idle:
                self._after.pop(0)()

    def _follow_writing(self, request: Request) -> None:
        if not request.succeeded:
            self._after_writing = None
        elif self._after_writing and not self.unfinished:
            callback, self._after_writing = self._after_writing, None
            callback()


def _naming(source: str, work: Callable[[], Result]) -> Result:
    try:
        return work()
    except (InputError, ImpossibleEvidence) as error:
        raise InputError(f"{source} cannot be opened. {error}") from None
