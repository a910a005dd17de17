"""Finding the vertices that the cells of a table name."""

from collections.abc import Sequence

import numpy as np

from treemrf.core.arrays import Ints
from treemrf.core.progress import batches
from treemrf.formats.text.saved_cells import as_typed
from treemrf.formats.vocabulary import LABEL_HEADINGS, VERTEX_HEADINGS
from treemrf.model.network import Model

NO_VERTEX = -1

_HEADINGS = frozenset((*VERTEX_HEADINGS, *LABEL_HEADINGS))


def find_vertices(model: Model, cells: Sequence[str]) -> Ints:
    """Return the vertex that each cell names, or `NO_VERTEX`."""
    vertices = np.empty(len(cells), np.int32)
    for part in batches(len(cells), "Matching names"):
        vertices[part] = [find_vertex(model, cell) for cell in cells[part]]
    return vertices


def find_tips(model: Model, cells: Sequence[str]) -> Ints:
    """Do as `find_vertices`, and then match the names whose punctuation a tree builder has replaced."""
    vertices = find_vertices(model, cells)
    taken = set(vertices.tolist())
    for index in np.flatnonzero(vertices == NO_VERTEX).tolist():
        if not (cell := cells[index]).isalnum() and any(map(str.isalpha, cell)):
            vertex = model.names.find_mangled(cell)
            vertices[index] = NO_VERTEX if vertex is None or vertex in taken else vertex
    return vertices


def find_vertex(model: Model, cell: str) -> int:
    """Match a name exactly, or as it was before it was saved, or else loosely, unless it is a heading."""
    if (vertex := model.names.find(cell)) is None:
        vertex = model.names.find(as_typed(cell))
    if vertex is None and cell.casefold() not in _HEADINGS:
        vertex = model.names.find_loosely(cell)
    return NO_VERTEX if vertex is None else vertex
