"""Decompositions in files: a table of vertex and parent, a list of parents, or a graph."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from treemrf.columns.raw import Column
from treemrf.columns.values import heading_words, is_blank
from treemrf.core.arguments import as_path
from treemrf.core.arrays import Bools, Ints
from treemrf.core.errors import BrokenRule, InputError
from treemrf.core.wording import examples, quoted
from treemrf.decomposition import LEFT_OUT, Cover, cover_from_order, cover_from_parents
from treemrf.formats.graphs.gml import parse_gml
from treemrf.formats.graphs.graph import Graph
from treemrf.formats.graphs.graphml import parse_graphml
from treemrf.formats.graphs.json_graph import is_flat, json_records, load_json
from treemrf.formats.labels.name_matching import find_vertices
from treemrf.formats.results.columns import Picked, write_results
from treemrf.formats.tables.file import read_raw_table
from treemrf.formats.text.output import extension_of, writing_text
from treemrf.formats.text.saved_cells import as_typed
from treemrf.formats.text.source import Source, naming, read_source
from treemrf.formats.trees.newick_syntax import parse_tree, statements
from treemrf.formats.trees.tree_text import graphml_pieces, newick_pieces
from treemrf.formats.vocabulary import FIRST_END_HEADINGS, SECOND_END_HEADINGS, VERTEX_HEADINGS
from treemrf.model.mrf import TreeMRF
from treemrf.model.names import Numbered
from treemrf.model.network import Model, Network, check_model

COVER_WRITERS = (("CSV", ".csv"), ("GraphML", ".graphml"), ("Newick", ".nwk"))

_NEWICK = (".nwk", ".newick", ".tre", ".tree")
COVER_EXTENSIONS = (".graphml", ".gml", ".json", *_NEWICK)
"""Those that are read as something other than a table."""

_VERTEX_WORDS = ("vertex", "child", *VERTEX_HEADINGS, *SECOND_END_HEADINGS)
_PARENT_WORDS = ("parent", "par", *FIRST_END_HEADINGS)
_NO_PARENT = re.compile(r"[-−–—]|[-−]1|0|none|null|nil|nan|root|\(root\)", re.IGNORECASE)
_UNKNOWN = -3


def read_cover(path: str | Path, model: Model, *, repair: bool = False) -> Cover:
    """Read a decomposition of the model, and check or ``repair`` it as `cover_from_parents` does.

    The file is a table of vertex and parent, in which a root has no parent; or, by its extension, Newick, or
    GraphML, GML or JSON with edges from parent to child. The tree's leaves may be left out.
    For a network it may also be an elimination order: one column or row of names, the root last.
    """
    with naming(as_path(path).name):
        check_model(model)
        if isinstance(model, Network) and (order := _order_in(Path(path), model)) is not None:
            return cover_from_order(model, order)
        return cover_from_parents(model, _gathered(model, *_listed(Path(path), model)), repair=repair)


def write_cover(model: Model, cover: Cover, path: str | Path) -> None:
    """Write a decomposition as .csv, .graphml or .nwk, gzipped if the name ends in ``.gz``."""
    extension = extension_of(path)
    if extension == ".csv":
        write_results(cover_columns(model, cover), path)
        return
    if extension == ".graphml":
        children = np.flatnonzero(cover.parent >= 0)
        edges = np.column_stack([cover.parent[children], children])
        figures = {"depth": cover.depth, "size": cover.size}
        pieces = graphml_pieces(model.names, edges, directed=True, vertex=figures)
    elif extension in _NEWICK:
        pieces = newick_pieces(cover.parent, model.names)
    else:
        raise InputError(f"{Path(path).name}: a decomposition is written as .csv, .graphml or .nwk.")
    with writing_text(path) as file:
        file.writelines(pieces)


def cover_columns(model: Model, cover: Cover) -> dict[str, Picked | Ints]:
    """Return a row for each vertex: its parent, its depth, and its component's size and second boundary.

    In a network, the last gives way to how many boundary vertices and table entries it has.
    """
    columns: dict[str, Picked | Ints] = {
        "vertex": Picked(model.names, np.arange(model.n)),
        "parent": Picked(model.names, cover.parent),
        "depth": cover.depth,
        "size": cover.size,
    }
    if isinstance(model, TreeMRF):
        return columns | {"second_boundary": Picked(model.names, cover.far)}
    return columns | {"exposure": cover.exposures, "entries": cover.entries.astype(np.int64)}


def _order_in(path: Path, model: Model) -> Ints | None:
    """Return the vertices of a plain list, unless it lists parents: those include a root's, or repeat."""
    if extension_of(path) in COVER_EXTENSIONS:
        return None
    raw = read_raw_table(path, header=False)
    columns = [column.texts(slice(None)) for column in raw.columns if any(column.values)]
    if len(columns) > 1 and raw.rows > 1:
        return None
    cells = [cell for column in columns for cell in column]
    if len(cells) == 1:
        cells = cells[0].split()
    if not cells or "parent" in heading_words(cells[0]):
        return None
    found = _matched_parents(model, cells)
    if found[0] == _UNKNOWN and len(cells) > model.n:  # A heading.
        cells, found = cells[1:], found[1:]
    is_numbered = all(as_typed(cell).lstrip("-−").isdecimal() for cell in cells)
    return (
        None if (found == -1).any() or (is_numbered and _repeats(found[found >= 0])) else _named(model, cells)
    )


def _gathered(model: Model, vertices: Ints, parents: Ints) -> Ints:
    """Return each vertex's parent. A row may be repeated, but a vertex cannot have two parents."""
    parent = np.full(model.n, LEFT_OUT, np.int32)
    parent[vertices] = parents
    for row in np.flatnonzero(parent[vertices] != parents)[:1].tolist():
        vertex = int(vertices[row])
        both = [int(parents[row]), int(parent[vertex])]
        one, other = (f"under {model.names[each]}" if each >= 0 else "as a root" for each in both)
        raise BrokenRule(
            f"Rule 1: every vertex splits once, but {model.names[vertex]} is listed both {one} and {other}.",
            [*(each for each in both if each >= 0), vertex],
        )
    return parent


def _listed(path: Path, model: Model) -> tuple[Ints, Ints]:
    """Return the vertices that a file lists, and the parent of each."""
    if (extension := extension_of(path)) not in COVER_EXTENSIONS:
        return _from_table(path, model)
    source = read_source(path)
    if extension in _NEWICK:
        return _from_newick(source, model)
    if extension != ".json":
        return _from_graph((parse_gml if extension == ".gml" else parse_graphml)(source).graph(), model)
    top = load_json(source)
    if isinstance(top, list) and top and is_flat(top):
        return _from_list(model, ["" if each is None else str(each) for each in top])
    if isinstance(top, dict) and top and is_flat(top.values()):
        cells = ["" if each is None else str(each) for each in top.values()]
        return _with_parents(model, _named(model, list(top)), cells)
    return _from_graph(json_records(source, top).graph(), model)


def _from_list(model: Model, cells: Sequence[str]) -> tuple[Ints, Ints]:
    """Read the parents of the vertices 0, 1, 2 and so on or, if the tree has no 0, of 1, 2, 3."""
    first = int(match_vertices(model, ["0"])[0] == _UNKNOWN)
    if (
        len(cells) != model.n
        or (match_vertices(model, [str(first), str(first + model.n - 1)]) == _UNKNOWN).any()
    ):
        raise InputError(
            "a decomposition needs two columns, vertex and parent. "
            f"Parents alone will do if there are {model.n:,} and the vertices are numbered."
        )
    return _with_parents(model, _named(model, [str(first + row) for row in range(model.n)]), cells)


def _with_parents(model: Model, vertices: Ints, cells: Sequence[str]) -> tuple[Ints, Ints]:
    parents = _named(model, cells, _matched_parents)
    return vertices, np.where(parents == vertices, -1, parents)


def _from_graph(graph: Graph, model: Model) -> tuple[Ints, Ints]:
    above, below = graph.edges.T
    if _repeats(below) and not _repeats(above):
        above, below = below, above
    vertices = _named(model, graph.names)
    return vertices[below], vertices[above]


def _from_newick(source: Source, model: Model) -> tuple[Ints, Ints]:
    trees = [parse_tree(source, span) for span in statements(source)]
    if not trees:
        raise source.error("it holds no tree.")
    vertices = [_named(model, tree.labels) for tree in trees]
    parents = [np.append(own, -1)[tree.parent] for own, tree in zip(vertices, trees, strict=True)]
    return np.concatenate(vertices), np.concatenate(parents)


def _from_table(path: Path, model: Model) -> tuple[Ints, Ints]:
    raw = read_raw_table(path, header=False)
    columns = [column for column in raw.columns if any(column.values)]
    if len(columns) < 2:
        cells = columns[0].texts(slice(None))
        return _from_list(model, cells[1:] if "parent" in cells[0].casefold() else cells)
    below, above, first = _two_columns(columns, model)
    vertex_of, parent_of = match_vertices(model, below.values), _matched_parents(model, above.values)
    vertices, parents = vertex_of[below.codes[first:]], parent_of[above.codes[first:]]

    def refuse(column: Column, unknown: Bools) -> None:
        for row in (first + np.flatnonzero(unknown)[:1]).tolist():
            cause = _no_such_vertex(model, column.values[column.codes[row]])
            raise InputError(f"{raw.name}, line {raw.line(row)}: {cause}")

    refuse(below, vertices == _UNKNOWN)
    refuse(above, parents == _UNKNOWN)
    if not len(vertices):
        raise InputError("it has no rows of vertex and parent.")
    if parents.max() < 0 and len(vertices) > model.n - len(model.edges):
        raise InputError("the column of parents is empty, but only a root has no parent.")
    # Without headings, the columns can only be parent and then child if the first repeats and the second not.
    if not first and parents.min() >= 0 and _repeats(vertices) and not _repeats(parents):
        vertices, parents = parents, vertices
    return vertices, np.where(parents == vertices, -1, parents)


def _two_columns(columns: list[Column], model: Model) -> tuple[Column, Column, int]:
    """Return the columns of vertices and of parents, and the first row that is not a heading."""
    cells = [column.values[column.codes[0]] for column in columns]
    words = list(map(heading_words, cells))

    def headed(wanted: Sequence[str], allowed: Callable[[int], bool]) -> int | None:
        return next(
            (at for word in wanted for at, own in enumerate(words) if word in own and allowed(at)), None
        )

    parent = headed(_PARENT_WORDS, lambda at: True)
    vertex = headed(_VERTEX_WORDS, lambda at: at != parent)
    is_name = match_vertices(model, cells) >= 0
    if parent is not None and vertex is not None and not is_name[[parent, vertex]].all():
        return columns[vertex], columns[parent], 1
    if is_name[:2].any() or as_typed(cells[0]).isdecimal():
        return columns[0], columns[1], 0
    if len(columns) > 2:
        raise InputError(f"it has {len(columns)} columns. Head two of them “vertex” and “parent”.")
    return (columns[1], columns[0], 1) if parent == 0 or vertex == 1 else (columns[0], columns[1], 1)


def match_vertices(model: Model, cells: Sequence[str]) -> Ints:
    """Return the vertex that each cell names. Where the names are v0, v1 and so on, the number will do."""
    vertices = find_vertices(model, cells)
    if isinstance(model.names, Numbered):
        for code in np.flatnonzero(vertices < 0).tolist():
            if (index := as_typed(cells[code])).isdecimal() and len(index) < 10 and int(index) < model.n:
                vertices[code] = int(index)
    return np.where(vertices < 0, _UNKNOWN, vertices)


def _matched_parents(model: Model, cells: Sequence[str]) -> Ints:
    parents = match_vertices(model, cells)
    for place in np.flatnonzero(parents == _UNKNOWN).tolist():
        if is_blank(cells[place]) or _NO_PARENT.fullmatch(as_typed(cells[place])):
            parents[place] = -1
    return parents


def _named(
    model: Model, names: Sequence[str], match: Callable[[Model, Sequence[str]], Ints] = match_vertices
) -> Ints:
    vertices = match(model, names)
    for place in np.flatnonzero(vertices == _UNKNOWN)[:1].tolist():
        raise InputError(_no_such_vertex(model, names[place]))
    return vertices


def _no_such_vertex(model: Model, name: str) -> str:
    if not name:
        return "a node has no name. Each must be named after the vertex that splits there."
    return f"the tree has no vertex named {quoted(name)}. Its vertices are {examples(model.names[:4])}."


def _repeats(vertices: Ints) -> bool:
    return bool(np.bincount(vertices).max(initial=0) > 1)
