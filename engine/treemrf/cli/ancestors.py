"""``treemrf ancestors``."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np

from treemrf.cli.console import Console
from treemrf.cli.models import open_model
from treemrf.cli.output import Output, saving
from treemrf.columns.values import decimal_comma, is_number, to_number, to_numbers
from treemrf.core.errors import InputError
from treemrf.evolution.reconstruction import Reconstruction
from treemrf.examples.models import find_example
from treemrf.formats.reconstruct import reconstruct
from treemrf.formats.results.columns import Columns, Picked
from treemrf.formats.tables.file import TableFile
from treemrf.formats.trees.ancestors import ancestor_columns, write_ancestors
from treemrf.formats.trees.characters import has_matrix

_TREE_EXTENSIONS = (".nex", ".nwk", ".txt")


def run(options: Namespace, console: Console) -> None:
    other_table = options.comparison or options.changes or options.summary
    own = () if other_table else _TREE_EXTENSIONS
    output = Output(options, console, [options.source, options.second, Path(options.rates)], own)
    model = open_model(options)
    found = reconstruct(
        model,
        options.second or _own_traits(options),
        options.trait,
        _rates(options.rates, options.encoding),
        names=options.names,
        values=options.values,
        unknown=options.unknown,
        ambiguous=options.ambiguous,
        encoding=options.encoding,
    )
    console.note(found.notes)
    if output.path and output.extension in own:
        with saving():
            write_ancestors(found, output.path)
    elif other_table:
        output.write(
            (_comparison if options.comparison else _changes if options.changes else _summary)(found)
        )
    else:
        output.write(ancestor_columns(found.history))


def _own_traits(options: Namespace) -> Path | None:
    if options.example:
        return find_example(options.example).traits
    return Path(options.source) if has_matrix(options.source) else None


def _rates(text: str, encoding: str | None) -> Any:
    """Return the name of a kind, one rate, or the rates in a table such as --changes writes."""
    if is_number(text):
        return to_number(text)
    if not Path(text).suffix:
        return text
    raw = TableFile.open(text, encoding).raw(header=True)
    cells = {column.name.casefold(): column.texts() for column in raw.columns}
    if not cells.keys() >= {"from", "to", "rate"}:
        raise InputError(f"{raw.name} needs the columns from, to and rate, as --changes writes them.")
    rates = to_numbers(cells["rate"], decimal_comma(cells["rate"]))
    for row in np.flatnonzero(~(rates >= 0))[:1].tolist():
        raise InputError(f"{raw.name}, line {raw.line(row)}: a rate must be a number, 0 or more.")
    return dict(zip(zip(cells["from"], cells["to"], strict=True), rates.tolist(), strict=True))


def _comparison(found: Reconstruction) -> Columns:
    rows = found.candidates
    return {
        "rates": [row.kind for row in rows],
        "log_likelihood": np.array([row.log_likelihood for row in rows]),
        "parameters": np.array([row.parameters for row in rows]),
        "AIC": np.array([row.aic for row in rows]),
        "remark": [row.remark for row in rows],
    }


def _changes(found: Reconstruction) -> Columns:
    old, new = np.nonzero(1 - np.eye(len(found.states)))
    return {
        "from": Picked(found.states, old),
        "to": Picked(found.states, new),
        "rate": found.rates.to_numpy()[old, new],
        "expected": found.history.expected_changes[old, new],
    }


def _summary(found: Reconstruction) -> Columns:
    stretches, names = found.history.stretches, found.model.names
    return {
        "name": Picked(names, stretches.top),
        "parent": Picked(names, stretches.parent_top),
        "state": Picked(found.states, stretches.state),
        "vertices": stretches.vertices,
        "tips": stretches.tips,
    }
