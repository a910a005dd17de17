"""Edge lists: one edge a line, as the names of its two ends."""

import math
import re
from array import array
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, zip_longest

import numpy as np

from treemrf.columns.values import is_blank, is_number, to_number
from treemrf.core.arrays import Bools, Ints
from treemrf.core.limits import MAX_ROWS, check_limit
from treemrf.core.wording import SkipNote, counted, examples, quoted
from treemrf.formats.graphs.edge_lists.comments import Comments
from treemrf.formats.graphs.edge_lists.edge_columns import EdgeColumns, find_columns, not_edges
from treemrf.formats.graphs.edge_lists.edge_rows import edge_rows
from treemrf.formats.graphs.edge_lists.name_codes import (
    BLANK,
    NO_BREAK,
    NameCodes,
    keep_names,
    with_plain_spaces,
    without_decimals,
)
from treemrf.formats.graphs.graph import Graph, graph_model, simplify
from treemrf.formats.text.rows import SEPARATORS, SPACE, Batch
from treemrf.formats.text.saved_cells import unguarded
from treemrf.formats.text.source import Source
from treemrf.model.mrf import TreeMRF
from treemrf.model.names import Numbered, loose_name, make_unique

_HEADING = re.compile(r"\D{2,}")
_TUPLE = r'\([^()"\n]*+\)'
_PAIR = r"\(([^(),:\n]++),([^(),:\n]++)\),?"
_TUPLE_ENDS = re.compile(rf"(?:\s++|#.*+)*+{_TUPLE}(?:[ \t,|]++{_TUPLE}(?!;)|;{_TUPLE}(?!;))")
_TUPLE_EDGES = re.compile(rf"(?:\s++|#.*+)*+(?:{_PAIR}[ \t]*+(?:\n\s*+|\Z)){{2}}")


def is_tuple_list(source: Source) -> bool:
    """Return whether lines start as ``(0, 0) (0, 1)`` or are each ``(a, b)``, which no Newick tree does."""
    return bool(_TUPLE_ENDS.match(source.text) or _TUPLE_EDGES.match(source.text))


def _without_tuples(text: str) -> str:
    if _TUPLE_ENDS.match(text):
        return re.sub(_TUPLE, lambda name: f'"{name[0]}"', text)
    return re.sub(_PAIR, lambda edge: "\t".join(end.strip(" '\"") for end in edge.groups()), text)


def read_edge_list(source: Source) -> TreeMRF:
    """Read an edge list. Vertices come in order of appearance, or in numerical order if all are numbers."""
    if is_tuple_list(source):
        source = replace(source, text=_without_tuples(source.text))
    graph = simplify(list_edges(source, find_columns(source)))
    return graph_model(replace(graph, notes=(*_near_twins(graph), *graph.notes)), source.name)


def list_edges(source: Source, columns: EdgeColumns) -> Graph:
    """Return each edge as it is listed, unless the two columns plainly hold attributes."""
    rows = _Rows(source, columns)
    comments = Comments()
    for batch in edge_rows(source, headed=columns.named, comments=comments)[1]:
        rows.add(batch)
    listed = rows.graph()
    if not columns.named and _is_records(listed, spaced=columns.separator == SPACE):
        raise not_edges(source)
    return replace(listed, notes=(*listed.notes, *comments.notes()))


def _near_twins(graph: Graph) -> list[str]:
    """Return a note if the graph is in pieces and has names such as Bern and BERN, which may be why."""
    if len(graph.edges) >= len(graph.names) - 1 or isinstance(graph.names, Numbered):
        return []
    spellings: dict[str, str] = {}
    for name in graph.names:
        if (twin := spellings.setdefault(loose_name(name).rstrip("."), name)) != name:
            return [
                f"The edges form several trees, and {quoted(twin)} and {quoted(name)} are two vertices. "
                "If they are one, spell them alike."
            ]
    return []


class _Rows:
    """Collects the rows as pairs of codes, then sorts them into edges, lone vertices and remarks."""

    def __init__(self, source: Source, columns: EdgeColumns) -> None:
        self.source, self.columns = source, columns
        self.codes, self.lines, self.lengths = NameCodes(), array("q"), array("d")

    def add(self, batch: Batch) -> None:
        columns = self.columns
        lines, rows = batch
        if lines[0] < columns.first_line:
            above = sum(line < columns.first_line for line in lines)
            lines, rows = lines[above:], rows[above:]
        if max(map(len, rows), default=0) > columns.width:
            self._refuse_extra_cells(lines, rows)
        cells = list(islice(zip_longest(*rows, fillvalue=""), columns.width))
        cells += [("",) * len(rows)] * (columns.width - len(cells))
        names = chain.from_iterable(zip(cells[columns.ends[0]], cells[columns.ends[1]], strict=True))
        self.codes.add(list(map(str.strip, names)))
        self.lines.extend(lines)
        if columns.length is not None:
            self.lengths.extend(self._lengths(cells[columns.length], lines))
        check_limit(len(self.lines), MAX_ROWS, "rows")

    def graph(self) -> Graph:
        codes, names = self.codes.finish()
        pairs, names = without_decimals(codes.reshape(-1, 2), names)
        twins: list[str] = []
        if NO_BREAK in self.source.text:
            pairs, names, twins = with_plain_spaces(pairs, names)
        notes = [*self.columns.notes, *self._blank_missing_parents(names, pairs)]
        if twins:
            notes.append(
                f"Took a no-break space for a plain one in {counted(len(twins), 'name')}: {examples(twins)}."
            )
        is_edge = np.minimum(*pairs.T) != BLANK
        if not is_edge.any():
            raise self.source.error("it holds no edges.")
        if not self.source.keep_rows and (meaning := self._meaning_of_first(names, pairs[is_edge])):
            first = int(np.argmax(is_edge))
            notes.append(SkipNote(f"Took line {self.lines[first]} for {meaning}."))
            pairs[first], is_edge[first] = BLANK, False
        edges = pairs[is_edge]
        used = np.bincount(edges.ravel(), minlength=len(names)) > 0
        notes += self._add_lone_vertices(names, pairs, is_edge, used)
        kept, kept_names = keep_names(names, np.flatnonzero(used))
        vertex_of = np.zeros(len(names), np.int32)
        vertex_of[kept] = np.arange(len(kept))
        lengths = None if self.columns.length is None else np.array(self.lengths)[is_edge]
        if not isinstance(kept_names, Numbered) and "'" in self.source.text:
            kept_names = make_unique(map(unguarded, kept_names))
        return Graph(kept_names, vertex_of[edges], lengths, tuple(notes))

    def _blank_missing_parents(self, names: Sequence[str], pairs: Ints) -> list[str]:
        """Blank a parent such as NA or -1, unless it is somebody's child and so a real name."""
        if not self.columns.has_parent:
            return []
        orphans = np.flatnonzero(np.isin(np.arange(len(names)), pairs[:, 1], invert=True)).tolist()
        markers = [code for code in orphans if _is_no_value(names[code]) or names[code] == "-1"]
        pairs[np.isin(pairs[:, 0], markers), 0] = BLANK
        return [f"Read the parent {quoted(names[code])} as no parent." for code in markers]

    def _meaning_of_first(self, names: Sequence[str], edges: Ints) -> str:
        """Return what the first pair is if it is no edge."""
        words = [names[code] for code in edges[0]]
        if self._starts_with_header(names, edges):
            return f"a header, as {examples(words)} occur nowhere below it"
        if not self.columns.has_header and _starts_with_counts(names, edges):
            return f"the numbers of vertices and edges, {words[0]} and {words[1]}, not for an edge"
        return ""

    def _starts_with_header(self, names: Sequence[str], edges: Ints) -> bool:
        """Return whether the first edge is two words of its own above what is otherwise one whole tree."""
        words = [names[code] for code in edges[0]]
        if self.columns.has_header or len(edges) < 4 or not all(map(_HEADING.fullmatch, words)):
            return False
        uses = np.bincount(edges.ravel())
        return bool((uses[edges[0]] == 1).all() and np.count_nonzero(uses) <= len(edges) + 2)

    def _add_lone_vertices(self, names: Sequence[str], pairs: Ints, is_edge: Bools, used: Bools) -> list[str]:
        """Mark as used each name that is alone on its line, unless it is a remark below the list."""
        lone, listed = np.maximum(*pairs.T), np.flatnonzero(is_edge)
        sample = "".join(names[code] for code in pairs[listed[:1000]].ravel().tolist())
        foreign = {mark for mark in (SPACE, *SEPARATORS) if mark not in sample}
        isolated: list[str] = []
        remarks: list[str] = []
        for row in np.flatnonzero((lone != BLANK) & ~used[lone]).tolist():
            name, below = names[lone[row]], row > listed[-1] and not self.source.keep_rows
            unsplit = not (foreign.isdisjoint(name) or self.columns.has_parent or self.source.keep_rows)
            if below and (name.lower() == "total" or (unsplit and (remarks or lone[row - 1] == BLANK))):
                remarks.append(name)
            elif unsplit:
                cause = f"{quoted(name)} is one cell, but an edge has two. Is its separator another one?"
                raise self.source.error(cause, self.lines[row])
            elif not used[lone[row]]:
                used[lone[row]] = True
                isolated.append(name)
        notes: list[str] = []
        if remarks:
            lines = counted(len(remarks), "line")
            notes.append(SkipNote(f"Skipped {lines} below the list: {examples(remarks)}."))
        if isolated:
            notes.append(
                f"Kept {counted(len(isolated), 'vertex', 'vertices')} with no edge: {examples(isolated)}."
            )
        return notes

    def _lengths(self, cells: Sequence[str], lines: Sequence[int]) -> list[float]:
        with suppress(ValueError):
            if math.isfinite(sum(plain := list(map(float, cells)))):
                return plain
        return list(map(self._length, map(str.strip, cells), lines))

    def _length(self, cell: str, line: int) -> float:
        if is_number(cell) and math.isfinite(length := to_number(cell)):
            return length
        if _is_no_value(cell):
            return np.nan
        raise self.source.error(f"{quoted(cell)} is not a branch length. Write a plain number.", line)

    def _refuse_extra_cells(self, lines: Sequence[int], rows: list[list[str]]) -> None:
        width = self.columns.width
        for line, row in zip(lines, rows, strict=True):
            if "".join(row[width:]).strip():
                cause = f"{len(row):,} cells, but the list has {width} columns. Does a name need quotes?"
                raise self.source.error(cause, line)


def _is_no_value(cell: str) -> bool:
    return is_blank(cell) or cell.lower() in ("none", "-")


def _starts_with_counts(names: Sequence[str], edges: Ints) -> bool:
    """Return whether the first pair says how many vertices and edges follow."""
    vertices, rest = (names[code] for code in edges[0])
    if len(edges) < 3 or rest != str(len(edges) - 1):
        return False
    below = np.bincount(edges[1:].ravel(), minlength=len(names)) > 0
    # A list that counts down from its last vertex starts in the same way.
    counts_down = not below[edges[0, 0]] and names[edges[1, 0]] == rest and names[edges[-1, 0]] == "1"
    return vertices == str(np.count_nonzero(below)) and not counts_down


def _is_records(listed: Graph, *, spaced: bool) -> bool:
    """Return whether the two columns behave as attributes do, not as the ends of edges."""
    n, rows = len(listed.names), len(listed.edges)
    first, second = (np.bincount(ends, minlength=n) > 0 for ends in listed.edges.T)
    if not (first & second).any():
        distinct = rows if rows in (first.sum(), second.sum()) else len(simplify(listed).edges)
        return distinct != np.count_nonzero(first | second) - 1 and rows > (20 if spaced else 2)
    loops = np.count_nonzero(listed.edges[:, 0] == listed.edges[:, 1])
    if rows > 2 and n == 2 and list(listed.names) == ["0", "1"]:
        return True
    return bool(rows >= 8 and 5 * loops >= rows and 4 * len(simplify(listed).edges) <= rows)
