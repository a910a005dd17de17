"""What a phylogeny adds to the tab: the Ancestors page, clades, and figures and files of the ancestors."""

from functools import partial
from pathlib import Path

from treemrf.evolution.reconstruction import Reconstruction
from treemrf.formats.trees.ancestors import ANCESTOR_WRITERS, write_ancestors
from treemrf_gui.export.menus import PICTURES, TABLES, export_actions, suggested
from treemrf_gui.inference.features.ancestors import clades
from treemrf_gui.inference.features.ancestors.figure_dialog import FULL_PAGE, export_figure
from treemrf_gui.inference.features.ancestors.page import AncestorsPage
from treemrf_gui.inference.state.drawings import has_ancestors
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.shell import file_dialogs


def install(tab: InferenceTab) -> None:
    trait = ""

    def ask_for_figure(tab: InferenceTab) -> None:
        export_figure(tab, page.view, millimetres)

    def follow() -> None:
        """Any other model sees none of this."""
        document = tab.state.document
        is_wanted = has_ancestors(tab.state.model, document.trait.name)
        tab.panels.offer(page, is_wanted)
        for name in ("page.ancestors", "export.ancestors"):
            tab.commands[name].setVisible(is_wanted)
        tab.commands["export.figure"].setVisible(document.input.layout.phylogram is not None)

    def follow_trait() -> None:
        """A trait that has just been read is what the user came for."""
        nonlocal trait
        before, trait = trait, tab.state.document.trait.name
        if trait and trait != before and tab.panels.isTabVisible(tab.panels.indexOf(page)):
            tab.panels.setCurrentIndex(tab.panels.indexOf(page))

    rows = (
        ("figure", "&Figure…", ask_for_figure, "The phylogram at a size of your choice, for print", PICTURES),
        ("ancestors", "A&ncestors…", _files, "Their states as CSV, NEXUS, Newick or an iTOL strip", TABLES),
    )
    tab.add_actions(export_actions(tab, rows))
    page, millimetres = AncestorsPage(tab), list(FULL_PAGE)
    tab.add_panel(page, "Ancestors", "How the trait changed: its rates, and its history")
    tab.panels.offer(page, False)
    tab.state.document_changed.connect(follow)
    tab.state.document_changed.connect(follow_trait)
    tab.menu_opening.connect(partial(clades.extend_menu, tab))
    clades.add_way_back(tab)


def _files(tab: InferenceTab) -> None:
    model, evidence = tab.state.tree, tab.state.stream.evidence()
    trait = tab.state.document.trait.name or "state"

    def write(path: Path) -> None:
        write_ancestors(Reconstruction(model, evidence, trait), path)

    kinds = [*ANCESTOR_WRITERS, ("Table of ancestors as JSON", ".json")]
    file_dialogs.save_as(tab, "Export the ancestors", suggested(tab, "ancestors"), kinds, write)
