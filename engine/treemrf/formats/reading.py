"""Reading a model or a table from a file of any format. A file of another kind is called what it is."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from treemrf.columns.choices import ColumnChoice, TableOptions
from treemrf.columns.table import Table
from treemrf.core.arguments import as_path
from treemrf.core.wording import counted
from treemrf.formats.graphs.graph import LoopyGraph
from treemrf.formats.graphs.loopy import loopy_model
from treemrf.formats.graphs.spanning import spanning_model
from treemrf.formats.identify.signatures import ZIP, model_signature, signature_of
from treemrf.formats.identify.syntax import refuse_other_syntax
from treemrf.formats.registry import EDGE_LIST, find_format
from treemrf.formats.tables.file import TableFile
from treemrf.formats.text.source import Source, naming, read_source
from treemrf.formats.workspace.archive import is_workspace, workspace_model
from treemrf.model.network import Model, Network


def read_model(
    path: str | Path,
    *,
    tree: int = 0,
    encoding: str | None = None,
    spanning: bool = False,
    keep_rows: bool = False,
) -> Model:
    """Read a model file, gzipped or not. ``tree`` picks one of several trees, counting from 0.

    It is a `TreeMRF` where that can hold it, and otherwise a `Network`. With ``spanning``, a bare graph with
    cycles gives its shortest spanning tree. ``keep_rows`` reads as names what would be skipped in a list of
    edges or neighbours, such as comments. The model's ``notes`` say what was decided on the way. A file that
    cannot be used raises InputError: WrongKind if it is no model, and TooLarge if its tables cannot fit.
    """
    if is_workspace(path):
        model = workspace_model(path)
        note = f"{Path(path).name} is a workspace. Only its model was taken, without labels or decomposition."
        return model.replace(notes=[note, *model.notes])
    source = replace(_model_source(path, encoding), keep_rows=keep_rows)
    with naming(source.name):
        format = find_format(source)
        if tree and tree not in range(count := len(format.titles(source))):
            raise source.error(f"it holds {counted(count, 'tree')}, so there is none at index {tree}.")
        try:
            model = format.read(source, tree)
        except LoopyGraph as error:
            model = spanning_model(error.graph) if spanning else loopy_model(error.graph)
        if isinstance(model, Network):
            model.check_fits()
    return model.replace(notes=[*source.notes, *model.notes]) if source.notes else model


def read_factors(path: str | Path, encoding: str | None = None) -> Network:
    """Read the tables of a network's file as they are, even if they are too large for inference."""
    source = _model_source(path, encoding)
    with naming(source.name):
        if (read := find_format(source).factors) is None:
            raise source.error("it is not a UAI, BIF, XMLBIF, NET or XDSL file.")
        return read(source)


def tree_titles(path: str | Path, encoding: str | None = None) -> list[str]:
    """Return a title for each tree that `read_model` can choose in a file."""
    if is_workspace(path):
        return [Path(path).name]
    source = _model_source(path, encoding)
    return find_format(source).titles(source)


def read_table(
    path: str | Path,
    like: Any = None,
    sheet: str | int | None = None,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    header: bool | None = None,
    keep_rows: bool = False,
    weights: str | Literal[False] | None = None,
    columns: Mapping[str, ColumnChoice] | None = None,
) -> Table:
    """Read CSV, a workbook, ARFF, SPSS, Stata or Parquet. The table's ``notes`` say what was decided.

    With ``like`` it gets that table's columns, bins and states, as a test set needs. ``sheet`` is a name or
    an index. The ``encoding``, the ``separator`` and whether there is a ``header`` are found unless they are
    given. ``keep_rows`` takes totals and footers for records. ``columns`` overrides how some are treated.
    ``weights`` names the column of row weights, or is False for none.
    """
    options = TableOptions(
        sheet,
        header,
        columns=columns or {},
        encoding=encoding,
        separator=separator,
        keep_rows=keep_rows,
        weights=weights,
    )
    return open_table(path, encoding).table(options, like)


def open_table(path: str | Path, encoding: str | None = None) -> TableFile:
    """Open a file as a table, unless it is plainly none: a model's lines would pass for one odd column."""
    signature = signature_of(path := as_path(path)) or model_signature(path, encoding)
    if signature and signature.kind != "table" and signature is not ZIP:  # That may be a workbook still.
        raise signature.refusal(path, "table")
    return TableFile.open(path, encoding)


def _model_source(path: str | Path, encoding: str | None) -> Source:
    if signature := signature_of(path := as_path(path)):
        raise signature.refusal(path, "model")
    source = read_source(path, encoding)
    if find_format(source) is EDGE_LIST:
        refuse_other_syntax(source, "model")
    return source
