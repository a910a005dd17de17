"""A tree as Newick or GraphML text, in pieces, at any size and depth."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from treemrf.core.arrays import Ints
from treemrf.core.progress import batches
from treemrf.formats.text.markup import escape, escape_all
from treemrf.formats.text.numbers import number_texts
from treemrf.model.tree import preorder

Column = Sequence[Any] | np.ndarray[Any, Any] | Callable[[slice], Sequence[Any]]
"""All the values, or a function that makes a slice of them."""

_PLAIN = re.compile(r"[^\s()\[\]{},:;'\"=\\_]++")  # other programs read a bare _ as a space
_TYPES = {bool: "boolean", int: "long", float: "double"}


def newick_pieces(
    parent: Ints, names: Sequence[str], after_name: Callable[[int], str] = lambda vertex: ""
) -> Iterator[str]:
    """Yield a rooted forest as one tree for each root. ``after_name`` gives a vertex's comment and length.

    >>> "".join(newick_pieces(np.array([-1, 0, 0]), ["top", "a", "b c"]))
    "(a,'b c')top;\\n"
    """
    order, depth, size = preorder(parent)
    rank = np.empty(len(order), np.int64)
    rank[order] = np.arange(len(order))
    postorder = np.empty_like(rank)
    postorder[rank + size - depth] = np.arange(len(order))
    # A vertex deeper than the one before it opens brackets, and one that is shallower closes one.
    level = depth[postorder]
    steps = np.diff(level, prepend=1)
    for part in batches(len(order), "Writing the tree"):
        vertices = postorder[part].tolist()
        labels = [newick_name(names[vertex]) + after_name(vertex) for vertex in vertices]
        yield "".join(
            (")" if step < 0 else ("," if step < own - 1 else "") + "(" * step)
            + (label if own > 1 else label + ";\n")
            for step, own, label in zip(steps[part].tolist(), level[part].tolist(), labels, strict=True)
        )


def newick_name(name: str) -> str:
    return name if _PLAIN.fullmatch(name) else "'" + name.replace("'", "''") + "'"


def graphml_pieces(
    names: Sequence[str],
    edges: Ints,
    *,
    directed: bool = False,
    graph: Mapping[str, object] | None = None,
    vertex: Mapping[str, Column] | None = None,
    edge: Mapping[str, Column] | None = None,
) -> Iterator[str]:
    """Yield a graph whose vertices have the ids n0, n1 and so on, and their names as the attribute "label".

    ``vertex`` and ``edge`` map an attribute's name to its value for each. None and NaN are left out.
    """
    columns: dict[str, Mapping[str, Column]] = {
        "graph": {name: [value] for name, value in (graph or {}).items()},
        "node": {"label": names, **(vertex or {})},
        "edge": edge or {},
    }
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for owner, attributes in columns.items():
        for index, (name, column) in enumerate(attributes.items()):
            kind = _TYPES.get(type(next(iter(_values(column, slice(0, 1))), "")), "string")
            key = f"{owner[0]}k{index}"
            yield f'<key id="{key}" for="{owner}" attr.name="{escape(name)}" attr.type="{kind}"/>\n'
    direction = "directed" if directed else "undirected"
    yield _joined(1, f'<graph edgedefault="{direction}">', *_data("g", columns["graph"], slice(0, 1)), "\n")
    for part in batches(len(names), "Writing the vertices"):
        ids, data = list(map(str, range(part.start, part.stop))), _data("n", columns["node"], part)
        yield _joined(len(ids), '<node id="n', ids, '">', *data, "</node>\n")
    for part in batches(len(edges), "Writing the edges"):
        sources, targets = (number_texts(ends, part) for ends in edges.T)
        data = _data("e", columns["edge"], part)
        yield _joined(
            len(sources), '<edge source="n', sources, '" target="n', targets, '">', *data, "</edge>\n"
        )
    yield "</graph>\n</graphml>\n"


def _values(column: Column, part: slice) -> Sequence[Any]:
    values = column(part) if callable(column) else column[part]
    return list(values.tolist()) if isinstance(values, np.ndarray) else values


def _data(prefix: str, columns: Mapping[str, Column], part: slice) -> Iterator[str | Sequence[str]]:
    """Yield the pieces of the data elements of the items in a slice."""
    for index, column in enumerate(columns.values()):
        tag, values = f'<data key="{prefix}k{index}">', _values(column, part)
        if set(map(type, values)) != {str}:
            yield [
                "" if value is None or value != value else f"{tag}{_text(value)}</data>" for value in values
            ]
        else:
            yield from (tag, escape_all(values), "</data>")


def _joined(count: int, *pieces: str | Sequence[str]) -> str:
    """Return the text of so many items. Each piece is the same for all, or has a text for each."""
    texts = [""] * (count * len(pieces))
    for index, piece in enumerate(pieces):
        texts[index :: len(pieces)] = [piece] * count if isinstance(piece, str) else piece
    return "".join(texts)


def _text(value: object) -> str:
    return escape(value) if isinstance(value, str) else str(value).lower()
