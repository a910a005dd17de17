"""The model that the options name."""

import shlex
from argparse import Namespace
from pathlib import Path

from treemrf.cli.console import Console
from treemrf.core.errors import InputError, TooLarge
from treemrf.core.wording import counted, examples, quoted
from treemrf.examples.models import EXAMPLES, find_example
from treemrf.examples.tables import TABLE_EXAMPLES
from treemrf.formats import WrongKind, is_bare, read_model, tree_titles
from treemrf.formats.text.standard_input import STANDARD_INPUT, is_stream
from treemrf.model.making.agreement import with_agreement
from treemrf.model.network import Model, as_tree

_WHERE_IT_GOES = {
    "table": " A table goes to treemrf learn, or to --labels.",
    "evidence": " Give it after the model: treemrf predict MODEL FILE.evid",
}


def open_model(options: Namespace) -> Model:
    """Return the example or the file's model, with the label noise that was asked for."""
    if options.example is None:
        model = _read(options)
    elif options.tree is not None:
        raise InputError("--tree chooses among the trees of a file, and an example is one tree.")
    elif network := EXAMPLES.get(f"{options.example.casefold()}-network"):  # It shares its name with a table.
        model = network.build()
    elif options.example.casefold() in TABLE_EXAMPLES:
        raise InputError(f"The example {options.example} is a table, not a model. It is for treemrf learn.")
    else:
        model = find_example(options.example).build()
    return model if options.noise is None else model.replace(noise=options.noise)


def agreeing(model: Model, agreement: float | None, console: Console) -> Model:
    """Return the model with the agreement that was asked for, if any."""
    if agreement is None:
        return model
    if model.rates is None:
        raise InputError("--agreement is for a bare tree, and this model has tables of its own.")
    console.note([f"Set the agreement to {agreement:g}."])
    return with_agreement(as_tree(model), agreement)


def _read(options: Namespace) -> Model:
    path, tree, encoding = options.source, options.tree, options.encoding
    try:
        return read_model(
            path,
            tree=0 if tree is None else _tree_index(path, tree, encoding),
            encoding=encoding,
            spanning=options.spanning_tree,
            keep_rows=options.keep_rows,
        )
    except WrongKind as error:
        raise InputError(f"{error}{_WHERE_IT_GOES.get(error.kind, '')}") from None
    except TooLarge as error:
        typed = "-" if path == STANDARD_INPUT else shlex.quote(str(path))
        if error.network and error.network.bayesian:
            raise InputError(
                f"{error} For its closest tree, run: treemrf learn {typed} --sample 10000"
            ) from None
        if error.network and is_bare(error.network):
            raise InputError(f"{error} With --spanning-tree, a tree is taken from it.") from None
        raise


def _tree_index(path: Path, wanted: str, encoding: str | None) -> int:
    if is_stream(path):
        raise InputError(f"{path.name} is a pipe, and --tree needs a file.")
    titles = tree_titles(path, encoding)
    numbers = [str(number) for number in range(1, len(titles) + 1)]
    for spellings in (numbers, titles):
        if wanted in spellings:
            return spellings.index(wanted)
    choice = f" Give a number from 1 to {len(titles)}, or a title: {examples(titles)}." * (len(titles) > 1)
    raise InputError(
        f"{path.name} has no tree {quoted(wanted)}: it holds {counted(len(titles), 'tree')}.{choice}"
    )
