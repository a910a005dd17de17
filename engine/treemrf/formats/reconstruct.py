"""From a tree and a table of traits to ancestral states."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from treemrf.core.errors import InputError
from treemrf.core.wording import quoted
from treemrf.evolution.comparison import AUTO, rate_kind
from treemrf.evolution.reconstruction import Reconstruction, with_own_rates
from treemrf.formats.graphs.graph import NO_PROBABILITIES
from treemrf.formats.labels.trait_cells import Values
from treemrf.formats.labels.traits import label_by_trait
from treemrf.formats.reading import read_model
from treemrf.formats.trees.characters import has_matrix
from treemrf.model.mrf import TreeMRF
from treemrf.model.network import Model, as_tree


def reconstruct(
    tree: str | Path | Model,
    traits: str | Path | None = None,
    trait: str | None = None,
    rates: Any = AUTO,
    *,
    names: str | None = None,
    values: Values = "auto",
    unknown: Sequence[str] | None = None,
    ambiguous: bool | None = None,
    encoding: str | None = None,
) -> Reconstruction:
    """Return the ancestral states of a trait. Without ``traits``, the tree's NEXUS file has the matrix.

    ``rates`` is "ER", "F81", "SYM" or "ARD" to fit those, "auto" for the best by AIC, or rates of
    your own, as `Reconstruction.with_rates` takes them. The other arguments are those of `label_by_trait`.
    """
    kind = rate_kind(rates) if isinstance(rates, str) else None
    model = read_model(tree, encoding=encoding) if isinstance(tree, str | PathLike) else tree
    if traits is None and isinstance(tree, str | PathLike) and has_matrix(tree):
        traits = tree
    if traits is None:
        raise InputError("This tree has no character matrix, so it needs a table of traits.")
    if not isinstance(model, TreeMRF) or model.rates is None:
        raise InputError(
            "This model has tables of its own. Ancestral states need a bare tree, such as Newick."
        )
    labelling = label_by_trait(
        model, traits, trait, names, encoding=encoding, values=values, unknown=unknown, ambiguous=ambiguous
    )
    if kind is None:
        own = with_own_rates(as_tree(labelling.model), rates)
        return Reconstruction(
            own, labelling.evidence, labelling.trait, notes=[*_read(model), *labelling.notes]
        )
    if not labelling.can_be_fitted:
        raise InputError(
            f"The labels of {quoted(labelling.trait)} do not differ, so there are no rates to fit."
        )
    fitted = labelling.with_fitted_rates(kind)
    notes = [*_read(model), *fitted.notes]
    return Reconstruction(as_tree(fitted.model), fitted.evidence, fitted.trait, fitted.candidates, notes)


def _read(model: TreeMRF) -> list[str]:
    """Return the reader's notes, but for those on the states that the tree had before the trait."""
    return [note for note in model.notes if not note.startswith(NO_PROBABILITIES)]
