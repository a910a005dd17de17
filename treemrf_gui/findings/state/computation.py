"""Keeps each result in step with the choices that it depends on, a job for each."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from treemrf.core.errors import ImpossibleEvidence, InputError
from treemrf_gui.findings.state import results
from treemrf_gui.findings.state.document import Document
from treemrf_gui.findings.state.snapshot import Pair
from treemrf_gui.shell.jobs import Jobs


@dataclass(frozen=True)
class _Stage:
    """It starts once the stage ``after`` is done, and again when a choice that is ``heeded`` changes."""

    title: str
    compute: Callable[[Document, Pair | None], Any]
    heeded: tuple[str, ...]
    after: str = ""


_RULES = "required", "forbidden"
_MODEL = *_RULES, "groups"
_STAGES = {
    "links": _Stage("Finding the links", results.links, _RULES),
    "crossing": _Stage("Counting", results.crossing, (*_RULES, "pair"), "links"),
    "groups": _Stage("Finding the groups", results.groups, _MODEL, "links"),
    "what_if": _Stage("Asking what if", results.what_if, (*_MODEL, "fixed", "watched"), "groups"),
    "rows": _Stage("Looking at each row", results.rows, _MODEL, "groups"),
    "prediction": _Stage("Testing the prediction", results.prediction, ("target",)),
}


class Computation(QObject):
    """``found`` holds each stage's result, and ``refusals`` why it has none. Neither is ever out of date.

    Cancelling one job stops them all, until `resume`. After that a change starts only what it needs.
    """

    changed = Signal(str)
    """This stage has finished, been stopped or lost its result."""

    stopped = Signal()

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self.found: dict[str, Any] = {}
        self.refusals: dict[str, str] = {}
        self.halted: set[str] = set()
        self._inputs: dict[str, tuple[object, ...]] = {}
        self._running: set[str] = set()
        jobs.changed.connect(self._notice_cancel)

    def follow(self, document: Document, pair: Pair | None) -> None:
        self._arguments = document, pair
        values, outdated = {**vars(document.choices), "pair": pair}, []
        for name, stage in _STAGES.items():
            inputs = document.table, *(values[each] for each in stage.heeded)
            if inputs != self._inputs.get(name):
                self._inputs[name] = inputs
                outdated.append(name)
                self.found.pop(name, None)
                self.refusals.pop(name, None)
                self._cancel(name)
        woken = {*outdated}
        for name in reversed(_STAGES):
            if name in woken:
                woken.add(_STAGES[name].after)
        self._wake(woken & self.halted | {*outdated})

    def resume(self) -> None:
        self._wake({*self.halted})

    def _wake(self, names: set[str]) -> None:
        self.halted -= names
        self._go_on()
        self._announce(names)

    def _announce(self, names: set[str]) -> None:
        """A stage is told of before those that build on it, whose views may read its view."""
        for name in _STAGES:
            if name in names:
                self.changed.emit(name)

    def _go_on(self) -> None:
        for name, stage in _STAGES.items():
            if name in {*self.found, *self.refusals, *self.halted, *self._running}:
                continue
            if stage.after in self.refusals:
                self.refusals[name] = self.refusals[stage.after]
                self.changed.emit(name)
            elif not stage.after or stage.after in self.found:
                work, done = partial(stage.compute, *self._arguments), partial(self._take, self.found, name)
                failed = partial(self._fail, name)
                self._jobs.submit(_job(name), work, done, failed=failed, title=stage.title)
                self._running.add(name)

    def _take(self, store: dict[str, Any], name: str, result: object) -> None:
        self._running.discard(name)
        store[name] = result
        self._go_on()
        self.changed.emit(name)

    def _fail(self, name: str, error: Exception) -> None:
        self._take(self.refusals, name, str(error) or type(error).__name__)
        if not isinstance(error, InputError | ImpossibleEvidence):
            self._jobs.failed.emit(error)

    def _cancel(self, name: str) -> None:
        if name in self._running:
            self._running.remove(name)
            self._jobs.cancel(_job(name))

    def _notice_cancel(self) -> None:
        if all(self._jobs.busy(_job(name)) for name in self._running):
            return
        running, self._running = self._running, set()
        self.halted = _STAGES.keys() - {*self.found, *self.refusals}
        for name in running:
            self._jobs.cancel(_job(name))
        self._announce(self.halted)
        self.stopped.emit()


def _job(name: str) -> str:
    return f"findings.{name}"
