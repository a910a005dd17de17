"""Takes files from the dialog, a drop, the command line or the recent list to their tabs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from treemrf import Network, TooLarge, editing, formats
from treemrf.core.arrays import Ints
from treemrf.examples.tables import Sample, Truth
from treemrf.formats.graphs.edge_lists.comments import has_skipped_text
from treemrf.formats.identify.roles import is_delimited
from treemrf.formats.text.output import extension_of
from treemrf.formats.trees.characters import has_matrix
from treemrf.formats.workspace.archive import EXTENSION
from treemrf.inference import Evidence
from treemrf.model.network import Model
from treemrf_gui.inference.features.lab import load_decomposition
from treemrf_gui.inference.features.labels_from_file import load_first_trait, load_labels
from treemrf_gui.inference.features.streams import load_stream
from treemrf_gui.inference.state.document import Snapshot
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.opening.generator_dialog import GeneratorDialog
from treemrf_gui.opening.sorting import Plan, Wanted, sort_files
from treemrf_gui.shell import dialogs, file_dialogs
from treemrf_gui.shell.late_tab import LateTab
from treemrf_gui.shell.tabs import Tabs
from treemrf_gui.widgets.banner import Offers
from treemrf_gui.workspace.recent import RecentFiles
from treemrf_gui.workspace.session import OPEN_JOB, Session

if TYPE_CHECKING:
    from treemrf_gui.learning.tab import LearningTab

_SAMPLED_ROWS = 5_000
_AS_TABLE, _AS_MODEL = "Open as a table", "Open as an edge list"


class Opener(QObject):
    """It asks no questions: where it had to guess, the banner offers the other choice."""

    lesson_found = Signal(object)
    """The path of a lesson to start."""

    def __init__(
        self,
        tabs: Tabs,
        inference: InferenceTab,
        learning: LateTab[LearningTab],
        session: Session,
        recent: RecentFiles,
    ) -> None:
        super().__init__(tabs)
        self._tabs, self._inference, self._learning = tabs, inference, learning
        self._session, self._recent = session, recent

    def ask(self, wanted: Wanted = "") -> None:
        """Show the Open dialog."""
        from treemrf.formats.tables.file import TABLE_FILTER

        models, *each_format, anything = formats.model_filters()
        kinds = [f"Workspaces (*{EXTENSION})", models, TABLE_FILTER]
        everything = f"All that can be opened ({' '.join(map(_patterns, kinds))} *.evid *.toml)"
        title, filters = {
            "": ("Open", [everything, *kinds, anything]),
            "model": ("Open as a tree or model", [models, *each_format, anything]),
            "table": ("Open as a table of records", [TABLE_FILTER, anything]),
        }[wanted]
        file_dialogs.ask_to_open_several(
            self._tabs.window(), title, filters, partial(self.open, wanted=wanted)
        )

    def open(self, paths: Sequence[Path], wanted: Wanted = "") -> None:
        """Open files together. If that fails, what is open stays."""
        file_dialogs.protect(paths)
        state = self._inference.state
        in_view = state.loaded and self._tabs.current is self._inference
        # The open tree's own file is that tree again, however it has been changed since.
        shown = state.model if in_view and all(path.name != state.document.title for path in paths) else None
        self._tabs.jobs.submit(
            OPEN_JOB,
            partial(sort_files, paths, wanted, shown),
            self._carry_out,
            failed=partial(self._refuse, paths),
            title=f"Opening {paths[0].name}",
        )

    def open_model(
        self,
        make: Callable[[], Model],
        title: str,
        then: Callable[[], object] | None = None,
        labels: Callable[[Any], Ints] | None = None,
    ) -> None:
        """Make a model and any ``labels`` in a job, and show it. If that fails, what is open stays."""

        def snapshot() -> Snapshot:
            model = make()
            return Snapshot(title, model, evidence=Evidence(labels(model)) if labels else None)

        self._tabs.jobs.cancel(OPEN_JOB)
        self._tabs.setCurrentWidget(self._inference)
        self._inference.state.restore(snapshot, title, then)

    def open_labels(self, path: Path) -> None:
        """Label the open model by a file's first trait."""
        load_first_trait(self._inference, path)

    def open_table(self, open_in: Callable[[LearningTab], object], *, show: bool = True) -> None:
        """Have ``open_in`` open something in the learning tab, and ``show`` that tab."""
        self._tabs.jobs.cancel(OPEN_JOB)
        self._learning.when_ready(open_in, show=show)

    def ask_for_tree(self) -> None:
        """Show the dialog that generates a tree. It remembers what was typed."""
        dialog = self._tabs.window().findChild(GeneratorDialog)
        if dialog is None:
            dialog = new = GeneratorDialog(self._tabs.window())
            new.accepted.connect(lambda: self.open_model(*new.choice(), labels=new.labels()))
        dialog.open()

    def _carry_out(self, plan: Plan) -> None:
        paths = plan.workspace, plan.lesson, plan.model_file, *plan.companions.values(), *plan.tables
        file_dialogs.remember_folder(self._tabs, next(filter(None, paths)))
        if plan.workspace:
            self._session.open(plan.workspace, partial(self._note_left_out, plan))
        elif plan.lesson:
            self._note_left_out(plan)
            self.lesson_found.emit(plan.lesson)
        elif (model := plan.model) and plan.model_file:
            self.open_model(lambda: model, plan.model_file.name, partial(self._finish_model, plan))
        elif plan.companions:
            self._open_companions(plan)
            self._note_left_out(plan)
        if plan.tables:
            stays = plan.model or self._tabs.current.follows_tables
            self._learning.when_ready(lambda _: self._open_tables(plan), show=not stays)

    def _finish_model(self, plan: Plan) -> None:
        path = plan.model_file
        assert path is not None
        self._recent.add(path)
        if is_delimited(path):
            self._inference.banner.add_note("Read as an edge list.", self._instead(path, "table"))
        else:
            self._tabs.jobs.submit(
                "count trees", partial(formats.tree_titles, path), partial(self._offer_trees, plan)
            )
            self._tabs.jobs.submit(
                "find matrix", partial(has_matrix, path), partial(self._offer_matrix, path)
            )
        if plan.model and has_skipped_text(plan.model):
            self._inference.banner.add_note("", {"Keep what was skipped": partial(self._keep_rows, path)})
        self._offer_trees_for_network(path)
        if plan.tables:
            self._inference.banner.add_note(f"{plan.tables[0].name} opens in the Online learning tab.")
        self._note_left_out(plan)
        if plan.companions:
            self._open_companions(plan)

    def _keep_rows(self, path: Path) -> None:
        read = partial(formats.read_model, path, keep_rows=True)
        self.open_model(read, path.name, partial(self._offer_trees_for_network, path, keep_rows=True))

    def _offer_trees_for_network(self, path: Path, keep_rows: bool = False) -> None:
        if isinstance(model := self._inference.state.model, Network):
            self._inference.banner.add_note("Opened as a network.", self._trees_for(model, path, keep_rows))

    def _offer_matrix(self, path: Path, found: bool) -> None:
        tab = self._inference
        if found and tab.state.document.title == path.name:
            offers = {"Label by a character…": partial(load_labels, tab, path)}
            tab.banner.add_note(f"{path.name} has a character matrix too.", offers)

    def _offer_trees(self, plan: Plan, titles: list[str]) -> None:
        path, tab = plan.model_file, self._inference
        if path is None or len(titles) < 2 or tab.state.document.title != path.name:
            return

        holds = f"{path.name} holds {len(titles):,} trees."

        def offer(text: str = "") -> None:
            tab.banner.add_note(text, {"Choose another tree…": ask})

        def ask() -> None:
            offer(holds)  # The click has dismissed the banner, and the choice may be cancelled.
            dialogs.choose(
                self._tabs.window(), "Choose a tree", f"{holds} Which do you want?", titles, chosen
            )

        def chosen(index: int) -> None:
            read = partial(formats.read_model, path, tree=index)
            self.open_model(read, f"{path.name} · tree {index + 1:,}", offer)

        offer()

    def _open_companions(self, plan: Plan) -> None:
        tab = self._inference
        self._tabs.setCurrentWidget(tab)
        for role, path in plan.companions.items():
            if not tab.state.loaded:
                tab.banner.refuse(f"{path.name} holds labels. Open it together with its model.")
            elif role == "decomposition":
                load_decomposition(tab, path, {"Open as a tree": partial(self.open, [path], "model")})
            elif role == "stream":
                load_stream(tab, path)
            else:
                if extension_of(path) != ".evid":
                    offers = {"Play as a stream": partial(load_stream, tab, path)} if plan.playable else {}
                    tab.banner.add_note(
                        f"{path.name} names vertices of this tree.",
                        {**offers, **self._instead(path, "table")},
                    )
                load_labels(tab, path)

    def _open_tables(self, plan: Plan) -> None:
        tab, first = self._learning.tab, plan.tables[0]
        assert tab is not None

        def finish() -> None:
            self._recent.add(first)
            if not plan.model:
                self._note_left_out(plan)
            if plan.may_be_edges:
                tab.banner.add_note("Read as a table of records.", self._instead(first, "model"))

        tab.open_files(plan.tables, finish)

    def _note_left_out(self, plan: Plan) -> None:
        if plan.left_out:
            self._tabs.current.banner.add_note(
                f"Not opened: {', '.join(path.name for path in plan.left_out)}."
            )

    def _instead(self, path: Path, wanted: Wanted) -> Offers:
        return {_AS_TABLE if wanted == "table" else _AS_MODEL: partial(self.open, [path], wanted)}

    def _trees_for(self, network: Network, path: Path, keep_rows: bool = False) -> Offers:
        if formats.is_bare(network):
            make = partial(formats.read_model, path, spanning=True, keep_rows=keep_rows)
            return {"Take a spanning tree": partial(self.open_model, make, f"{path.name} · spanning tree")}

        def sample() -> Sample:
            true = Truth(0, tuple(map(tuple, editing.links(network).tolist())))
            return Sample(formats.sample_table(network, _SAMPLED_ROWS), (true,))

        title = f"{path.name} · {_SAMPLED_ROWS:,} sampled rows"
        return {"Learn its closest tree": partial(self.open_table, lambda tab: tab.load(sample, title))}

    def _refuse(self, paths: Sequence[Path], error: Exception) -> None:
        path = next((path for path in paths if str(error).startswith(path.name)), paths[0])
        offers: dict[str, Callable[[], object]] = {}
        network = error.network if isinstance(error, TooLarge) else None
        if network and (network.bayesian or formats.is_bare(network)):
            offers |= self._trees_for(network, path)
        if is_delimited(path) and path.is_file():
            offers |= self._instead(path, "table")
        self._tabs.report(error, offers)


def _patterns(name_filter: str) -> str:
    return name_filter.rpartition("(")[2].rstrip(")")
