"""Opening a document, and replacing parts of it as steps to undo."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from treemrf import ImpossibleEvidence, decompose
from treemrf_gui.inference.state.document import Document, Snapshot, build, same_graph
from treemrf_gui.inference.state.drawings import same_links
from treemrf_gui.inference.state.own import OWN
from treemrf_gui.inference.state.shown import ShownState, is_small
from treemrf_gui.shell.undo import InJob


class RevisableState(ShownState):
    """Each new document is built in a job, and shown once it is whole."""

    _load_job = "inference.load"

    def refuse(self, error: Exception, impossible: str = "") -> None:
        """Say why a revision has failed: in the words ``impossible``, if it is the labels that forbid it."""
        if impossible and isinstance(error, ImpossibleEvidence):
            self.refused.emit(impossible)
        else:
            super().refuse(error)

    def revise(
        self,
        text: str,
        change: Callable[[Snapshot], Snapshot],
        *,
        key: str = "",
        merge: bool | str = False,
        then: Callable[[], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Replace any part of the snapshot by what ``change`` returns, as one undo step; ``then`` follows.

        ``change`` runs in a job, in its turn, and must be pure: it runs again if a label is set meanwhile. It
        may raise InputError. The next revision supersedes this one if it has the same ``key`` (by default,
        ``text``). Consecutive ones share an undo step if ``merge`` is true or the same word, and then one
        that has begun is finished, so that a large tree keeps up with a slider. A change that adds or removes
        vertices must renumber all else too; one that changes the states and leaves the label stream alone
        drops it.
        """

        def work(old: Document, before: Snapshot, aspect: float) -> tuple[Snapshot, Document] | None:
            wanted = change(before)
            if wanted is before:
                return None
            if wanted.label_stream is before.label_stream and wanted.model.states != before.model.states:
                wanted = replace(wanted, label_stream=None)
            if wanted.cover is not before.cover and wanted.own.is_illegal_on_show:
                wanted = replace(wanted, own=replace(wanted.own, is_illegal_on_show=False))
            return wanted, build(wanted, aspect, old, same_labels=wanted.evidence is before.evidence)

        def done(before: Snapshot, result: tuple[Snapshot, Document] | None) -> None:
            if result is not None:
                (wanted, new), undo = result, partial(self._return_to, before, self.document.aspect)
                show = self._move_to if wanted.selected == before.selected else self._show
                show(new, wanted.selected)
                redo = partial(self._return_to, after := self.snapshot(), new.aspect)
                gesture = f"{key or text} {merge}" if merge else ""
                self._undo_stack.record(undo, redo, gesture, before.bytes_beside(after))
            if then is not None:
                then()

        def start() -> InJob:
            before = self.snapshot()
            return InJob(partial(work, self.document, before, self._aspect()), partial(done, before))

        self._undo_stack.change(text, start, key or text, failed, interrupt=not merge)

    def revising(self, key: str) -> bool:
        """Return whether a revision with this key is still to come."""
        return self._undo_stack.expects(key)

    def set_method(self, method: str) -> None:
        def change(now: Snapshot) -> Snapshot:
            assert now.cover is not None
            if method == now.own.name_on_show(now.model, now.cover):
                return now
            if method in now.own.names:
                return replace(now, **now.own.choosing(now.model, method))
            return replace(now, cover=decompose(now.model, method))

        self.revise(f"Use {'the ' * (method != OWN)}{method} decomposition", change, key="method")

    def set_layout(self, layout: str) -> None:
        def change(now: Snapshot) -> Snapshot:
            is_used = now.layout == layout and now.positions is None
            return now if is_used else replace(now, layout=layout, positions=None)

        self.revise(f"Use the {layout} layout", change, key="layout")

    def _opening_job(self, make: Callable[[], Snapshot]) -> InJob:
        aspect = self._aspect()

        def work() -> tuple[Document, int]:
            wanted = make()
            return build(wanted, aspect), wanted.selected

        return InJob(work, lambda result: self._show(*result))

    def _return_to(self, snapshot: Snapshot, aspect: float) -> InJob | None:
        """Undo and redo build the document again: keeping it would take far more memory."""
        old, labels = self.document, self.document.stream.evidence()

        def work() -> Document:
            return build(snapshot, aspect, old, same_labels=snapshot.evidence == labels)

        if not is_small(snapshot.model, snapshot.cover):
            return InJob(work, lambda document: self._move_to(document, snapshot.selected))
        self._move_to(work(), snapshot.selected)
        return None

    def _move_to(self, document: Document, selected: int) -> None:
        """Show a document, and keep the present selection if the tree is the same."""
        model = document.stream.model
        same_tree = same_graph(model, self.model) and same_links(model, self.model)
        self._show(document, self.selected if same_tree else selected)
