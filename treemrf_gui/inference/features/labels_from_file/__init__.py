"""Labels from a table of traits or from a UAI evidence file, and the rates that fit them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from treemrf import InputError, TreeMRF, formats
from treemrf.evolution.agreement_fit import describe_fit, fit_agreement
from treemrf.evolution.comparison import fit_rates
from treemrf.formats.tables.file import TABLE_FILTER
from treemrf.formats.text.output import extension_of
from treemrf.formats.trees.characters import NEXUS_FILTER, open_traits
from treemrf.inference import Evidence
from treemrf.model.making.agreement import with_agreement
from treemrf_gui.inference.features.labels_from_file.dialog import ColumnChoice, TraitDialog, first_choice
from treemrf_gui.inference.state.document import Snapshot
from treemrf_gui.inference.state.trait import Trait
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.shell.actions import Action
from treemrf_gui.shell.file_dialogs import ask_to_open

_EVIDENCE_FILTER = "UAI evidence (*.evid *.evid.gz)"
_ALL_FILES = "All files (*)"


def install(tab: InferenceTab) -> None:
    def ask_for_table() -> None:
        ask_to_open(
            tab, "Labels from a table", [TABLE_FILTER, NEXUS_FILTER, _ALL_FILES], partial(load_labels, tab)
        )

    def ask_for_evidence() -> None:
        ask_to_open(tab, "Labels from UAI evidence", [_EVIDENCE_FILTER, _ALL_FILES], partial(_evidence, tab))

    def enable_fit() -> None:
        model = tab.state.model
        can = isinstance(model, TreeMRF) and model.agreement is not None and len(tab.state.labelled) > 1
        tab.commands["labels.fit"].setEnabled(can and not tab.state.previewing)

    tab.add_actions([
        Action("labels.table", "Labels from a table…", ask_for_table, "File", icon="table", section=12,
               tooltip="Label vertices by a trait, from a table that has a column of their names"),
        Action("labels.evidence", "Labels from UAI evidence…", ask_for_evidence, "File", section=12,
               tooltip="Label vertices from the .evid file of a UAI model"),
        Action("labels.fit", "Fit agreement to labels", partial(_fit, tab), "Edit", section=20,
               tooltip="Set the agreement to that under which the labels are most probable"),
    ])  # fmt: skip
    tab.state.labels_changed.connect(enable_fit)


def load_labels(tab: InferenceTab, path: Path) -> None:
    """Label the open model from a ``.evid`` file, or from a table once the user has picked its columns."""
    if not tab.state.loaded:
        tab.banner.refuse(f"{path.name} holds labels. Open their model first.")
    elif extension_of(path) == ".evid":
        _evidence(tab, path)
    else:
        _ask_for_columns(tab, path)


def load_first_trait(tab: InferenceTab, path: Path) -> None:
    """Label the model just opened by a table's first trait. That counts as part of opening it."""
    model = tab.state.model

    def label(choice: ColumnChoice) -> None:
        if tab.state.model is model:
            _traits(tab, path, choice, is_first=True, unchanged=not tab.undo_stack.modified)

    tab.jobs.submit("labels.first", lambda: first_choice(model, open_traits(path)), label)


def _evidence(tab: InferenceTab, path: Path) -> None:
    notes: list[str] = []

    def change(now: Snapshot) -> Snapshot:
        evidence, notes[:] = formats.read_evidence(path, now.model)
        return replace(now, evidence=evidence, trait=Trait())

    _relabel(tab, path, change, lambda: tab.note_until(tab.state.document_changing, "  ".join(notes)))


def _ask_for_columns(tab: InferenceTab, path: Path, earlier: ColumnChoice | None = None) -> None:
    dialog = TraitDialog(tab, path, earlier)
    dialog.accepted.connect(lambda: _traits(tab, path, dialog.choice()))
    dialog.open()


def _traits(
    tab: InferenceTab, path: Path, choice: ColumnChoice, *, is_first: bool = False, unchanged: bool = False
) -> None:
    notes: list[str] = []

    def change(now: Snapshot) -> Snapshot:
        labelling = choice.table.on(now.model).label(choice.names, choice.trait, choice.reading)
        model, evidence, trait = labelling.model, labelling.evidence, Trait(labelling.trait)
        # The dialog, where there was one, has just shown the remarks.
        notes[:] = (labelling if is_first else replace(labelling, remarks=[])).notes
        if choice.rates and labelling.can_be_fitted and isinstance(model, TreeMRF):
            fit = fit_rates(model, evidence, choice.rates)
            model, trait = fit.model, trait.after(fit, evidence)
            notes.extend(fit.notes)
        return replace(now, model=model, evidence=evidence, trait=trait)

    def announce() -> None:
        earlier, offers = tab.banner.text, tab.banner.offers if tab.banner.kind == "note" else {}
        if unchanged:
            tab.undo_stack.mark_saved(tab.undo_stack.version)
        tab.guard_labels()
        again = {"Another trait…": lambda: _ask_for_columns(tab, path, choice)}
        tab.note_until(tab.state.document_changing, "  ".join(notes), again)
        if unchanged and offers:  # What was offered on opening still stands.
            tab.banner.add_note(earlier, offers)

    _relabel(tab, path, change, announce)


def _relabel(
    tab: InferenceTab, path: Path, change: Callable[[Snapshot], Snapshot], then: Callable[[], object]
) -> None:
    failed = partial(
        tab.state.refuse,
        impossible=f"{path.name}: under this model its labels cannot all be true, so none was set. "
        "Some label noise would allow them.",
    )
    tab.state.revise(f"Take labels from {path.name}", change, key="labels.file", then=then, failed=failed)


def _fit(tab: InferenceTab) -> None:
    def change(now: Snapshot) -> Snapshot:
        if not isinstance(now.model, TreeMRF):  # An edit has come first.
            raise InputError("A network has tables of its own, and no agreement.")
        agreement = fit_agreement(now.model, now.evidence or Evidence.none(now.model.n))
        return replace(now, model=with_agreement(now.model, agreement))

    def tell() -> None:
        assert isinstance(tab.state.model, TreeMRF)
        tab.note_until(tab.state.document_changing, describe_fit(tab.state.model))

    tab.state.revise("Fit the agreement", change, then=tell)
