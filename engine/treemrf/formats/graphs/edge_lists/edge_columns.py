"""Where the edges of an edge list start, and which columns hold their ends and lengths."""

from collections.abc import Collection
from dataclasses import dataclass

from treemrf.columns.values import heading_words, is_number
from treemrf.core.wording import examples, quoted
from treemrf.formats.graphs.edge_lists.edge_rows import edge_rows
from treemrf.formats.graphs.edge_lists.list_head import ListHead
from treemrf.formats.kinds import WrongKind
from treemrf.formats.tables.grid import GridBuilder
from treemrf.formats.text.rows import SPACE, Batch
from treemrf.formats.text.source import Source
from treemrf.formats.vocabulary import FIRST_END_HEADINGS, PARENT_HEADINGS, SECOND_END_HEADINGS

_SAMPLE_ROWS = 1000
_SEARCHED_COLUMNS = 32
_LONGEST_HEADING = 3  # words; "Do you work from home?" names no end
_EITHER_END = frozenset({"node", "vertex", "id", "name", "start", "end", "head", "tail", "var", "variable"})
_LETTER_PAIRS = (["u", "v"], ["i", "j"], ["v1", "v2"], ["x1", "x2"])
_LENGTH = frozenset({"length", "lengths", "len", "distance", "dist", "brlen", "branchlength"})


@dataclass(frozen=True)
class EdgeColumns:
    """``named`` says that a header names the ends; ``has_parent`` that the first end is a parent, or none."""

    separator: str
    first_line: int
    width: int
    ends: tuple[int, int]
    length: int | None
    has_header: bool
    named: bool
    has_parent: bool
    notes: tuple[str, ...]


def find_columns(source: Source) -> EdgeColumns:
    """Look at the first rows for titles, a header and the meaning of each column."""
    separator, batches = edge_rows(source)
    builder, sample, rows = GridBuilder(source.name), list[list[str]](), list[list[str]]()
    for batch in batches:
        sample += (trimmed := list(map(_trimmed, batch.rows)))
        builder.add_rows(Batch(batch.lines, trimmed))
        rows += filter(None, trimmed)
        if len(rows) >= _SAMPLE_ROWS:
            break
    grid = builder.finish()
    if grid.filled().max(initial=0) < 2:
        raise source.error(
            "it holds no edges: no line has two names with a space, comma or tab between them."
        )
    head = ListHead(grid, rows)
    width = head.width
    for index, row in head.header_places():
        fits = separator != SPACE or len(sample[row]) in (width, width - 1) or row == head.rows[-1]
        if fits and (ends := _named_ends(sample[row], rows[index + 1 :])):
            head.skip_to(row)
            return _columns(separator, head, sample[row], max(width, len(sample[row])), ends, named=True)

    if not source.keep_rows:
        head.skip_titles()
    rows = [sample[row] for row in head.rows.tolist()]
    margin = min(next(i for i, cell in enumerate(row) if cell) for row in rows)
    if width - margin > 3:
        raise not_edges(source, f"with {width - margin} columns it")
    ends = (margin, margin + 1 + _has_relation_between(rows, margin))
    if any(head.body.heads_numbers(head.rows[0], i) for i in range(1, min(len(rows[0]), width))):
        return _columns(separator, head, rows[0], max(width, len(rows[0])), ends, named=False)
    if width == margin + 2 and any(len(row) == width + 1 and is_number(row[-1]) for row in rows):
        width += 1
    return _columns(separator, head, [], width, ends, named=False)


def not_edges(source: Source, subject: str = "it") -> WrongKind:
    """Return the error for a table of records."""
    return WrongKind(
        f"{source.name}: {subject} looks like a table of records, not a list of edges. Open it as a table "
        "or, if two columns do name the ends of edges, head them “source” and “target”.",
        "table",
    )


def means_length(heading: str) -> bool:
    """Return whether a column or an attribute of this name holds branch lengths."""
    return bool(_words(heading) & _LENGTH)


def _trimmed(row: list[str]) -> list[str]:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _words(cell: str) -> set[str]:
    return set(heading_words(cell))


def _column(rows: list[list[str]], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row) and row[index]]


def _named_ends(row: list[str], below: list[list[str]]) -> tuple[int, int] | None:
    """Return the columns that a header calls ends, or None if the row is no such header."""

    def called(words: Collection[str]) -> list[int]:
        # Vertices are often called node1, node2 and so on: such a word then recurs below.
        return [
            i
            for i, cell in enumerate(row[:_SEARCHED_COLUMNS])
            if (own := _words(cell).intersection(words))
            and len(_words(cell)) <= _LONGEST_HEADING
            and not means_length(cell)
            and not any(own & _words(other) for other in _column(below[:3], i))
        ]

    def shared(i: int, j: int) -> int:
        return len(set(_column(below, i)) & set(_column(below, j)))

    first, second, either = called(FIRST_END_HEADINGS), called(SECOND_END_HEADINGS), called(_EITHER_END)
    pairs = [(i, j) for i in first for j in second if i != j]
    parents = called(PARENT_HEADINGS)
    pairs = pairs or [(i, j) for i in first for j in either if i != j and (i in parents or shared(i, j))]
    if not pairs and len(either) <= 3:  # more are the variables of a table: var1, var2 and so on
        pairs = [(i, j) for i in either for j in either if i < j and shared(i, j)]
    if not pairs and below and [cell.lower() for cell in row[:2]] in _LETTER_PAIRS:
        pairs = [(0, 1)] if _words(row[0]) - _words(" ".join(below[0])) else []
    if not pairs and either == [0, 1] and _words(row[0]) & _words(row[1]) & _EITHER_END and below:
        pairs = [(0, 1)]
    if not pairs:
        return None
    ends = max(pairs, key=lambda pair: shared(*pair))
    vertices = {cell for i in ends for cell in _column(below, i)}
    return None if row[ends[0]] in vertices or row[ends[1]] in vertices else ends


def _has_relation_between(rows: list[list[str]], start: int) -> bool:
    """Return whether the ends have a cell between them, as in ``a -> b`` or ``a binds b``."""
    first, middle, last = (set(_column(rows, start + i)) for i in range(3))
    if not last or first & middle:
        return False
    return not any(map(str.isalnum, "".join(middle))) or bool(first & last and not any(map(is_number, last)))


def _columns(
    separator: str, head: ListHead, header: list[str], width: int, ends: tuple[int, int], *, named: bool
) -> EdgeColumns:
    notes, first_line = head.notes, int(head.grid.lines[head.rows[0]]) + bool(header)
    others = [i for i, cell in enumerate(header) if cell and i not in ends]
    length = next((i for i in others if means_length(header[i])), None)
    if len(header) > max(ends):
        notes.append(
            f"Read the edges from the columns {quoted(header[ends[0]])} and {quoted(header[ends[1]])}."
        )
    if length is not None:
        notes.append(f"Read the column {quoted(header[length])} as branch lengths.")
    # A weight may mean strength as well as distance, so only a column that says so is taken for lengths.
    ignored = examples([header[i] for i in others if i != length])
    if ignored or (not header and width > ends[1] + 1):
        hint = " A column is read as branch lengths if a header calls it “length”." if length is None else ""
        notes.append(f"Ignored {ignored or 'the third column'}.{hint}")
    has_parent = named and not _words(header[ends[0]]).isdisjoint(PARENT_HEADINGS)
    return EdgeColumns(
        separator, first_line, width, ends, length, bool(header), named, has_parent, tuple(notes)
    )
