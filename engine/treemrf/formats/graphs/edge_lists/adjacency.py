"""Adjacency lists as networkx writes them: each line is a vertex, and then its neighbours."""

import re
from array import array
from itertools import chain

import numpy as np

from treemrf.core.arrays import offsets_of
from treemrf.formats.graphs.edge_lists.comments import Comments
from treemrf.formats.graphs.edge_lists.name_codes import NameCodes
from treemrf.formats.graphs.graph import Graph, graph_model, simplify
from treemrf.formats.text.rows import SPACE, split_rows
from treemrf.formats.text.source import Source
from treemrf.model.mrf import TreeMRF

_HEADER = re.compile(r"#.*\n# GMT \w{3} \w{3} .*\n#")
_COMMENT_LINE = re.compile(r"^[ \t]*+#.*", re.MULTILINE)
_REMARK = re.compile(r'("[^"\n]*+")|#.*')
_ATTRIBUTES = re.compile(r" \{.*\}$", re.MULTILINE)


def is_adjacency_list(source: Source) -> bool:
    return _HEADER.match(source.text) is not None


def read_adjacency_list(source: Source) -> TreeMRF:
    if found := _ATTRIBUTES.search(source.text):
        raise source.error_at(found.start() + 1, "a multi-line list cannot be opened. Save it as GraphML.")
    codes, widths, comments = NameCodes(), array("q"), Comments()

    def without_comments(piece: str) -> str:
        if source.keep_rows or "#" not in piece:
            return piece
        return _REMARK.sub(comments.cut_end, _COMMENT_LINE.sub(comments.cut_line, piece))

    for batch in split_rows(source.name, map(without_comments, source.pieces()), SPACE):
        if rows := list(filter(any, batch.rows)):
            widths.extend(map(len, rows))
            codes.add(list(chain.from_iterable(rows)))
    if not widths:
        raise source.error("it holds no vertices.")
    vertices, names = codes.finish()
    starts = offsets_of(np.array(widths))[:-1]
    edges = np.delete(np.column_stack([np.repeat(vertices[starts], widths), vertices]), starts, axis=0)
    return graph_model(simplify(Graph(names, edges, notes=tuple(comments.notes()))), source.name)
