"""What one row of a label stream says. An empty label deletes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from treemrf.columns.values import is_blank
from treemrf.core.errors import InputError
from treemrf.core.wording import examples, quoted
from treemrf.formats.labels.name_matching import NO_VERTEX, find_vertex
from treemrf.formats.text.rows import SEPARATORS, SPACE, split_rows
from treemrf.formats.text.saved_cells import as_typed
from treemrf.formats.vocabulary import LABEL_HEADINGS, VERTEX_HEADINGS
from treemrf.inference import DELETE
from treemrf.model.names import find_name, loose_name
from treemrf.model.network import Model

COMMENT = re.compile(r"//|```|#(?![A-Z/0]+[!?]?$)")  # But #N/A and #REF! are a spreadsheet's errors.
UNKNOWN = NO_VERTEX  # Of a label too.


class Columns(NamedTuple):
    """Where a row has its vertex and its label. Only under a ``header`` may other columns hold anything."""

    separator: str
    vertex: int = 0
    label: int = 1
    header: tuple[str, ...] = ()

    def pick(self, cells: list[str]) -> list[str]:
        """Return the cells that must make a trial."""
        width = len(self.header)
        if not width:
            return cells if any(cells[: self.vertex]) else cells[self.vertex :]
        if any(cells[width:]):
            raise InputError(f"more cells than the {width} of the header. Is a separator unquoted?")
        return [cells[at] if at < len(cells) else "" for at in (self.vertex, self.label)]


def columns_shown(model: Model, line: str) -> Columns | None:
    """Return the columns, if this line is a header or has a vertex or a state in one of several cells."""
    if is_comment(model, line.strip()) or line.strip().strip('"') in model.names:
        return None
    for separator in (*SEPARATORS, SPACE):
        cells = cells_of(line, separator)
        vertex, label = (_headed(cells, words) for words in (VERTEX_HEADINGS, LABEL_HEADINGS))
        if len(cells) == 2 and separator != SPACE and (label == 0 or vertex == 1):
            vertex, label = 1, 0
        if vertex is not None and label is not None:
            return Columns(separator, vertex, label, tuple(cells))
        if separator == SPACE:  # "Run 1" is a title, though 1 is a state.
            return Columns(SPACE) if len(cells) > 1 and find_vertex(model, cells[0]) != UNKNOWN else None
        if len(cells) > 1 and any(is_known(model, cell) for cell in cells):
            margin = next((at for at, cell in enumerate(cells[:-1]) if cell), 0)
            return Columns(separator, margin, margin + 1)
    return None


def cells_of(line: str, separator: str) -> list[str]:
    """Return the cells of a line on its own. It has none if a quote is left open."""
    with suppress(InputError):
        for batch in split_rows("", [line], separator):
            return [cell.strip() for cell in batch.rows[0]]
    return []


def trial_of(model: Model, cells: Sequence[str]) -> tuple[int, int]:
    """Return the vertex and the label, a state or `DELETE`, that one row names.

    >>> from treemrf import generate
    >>> trial_of(generate("path", 3), ["v2", "1"])
    (2, 1)
    """
    name, label, *rest = (*(cell.strip() for cell in cells), "", "")
    if any(rest):
        raise InputError(
            f"a trial is a vertex and a label, but {quoted(''.join(rest))} follows them. "
            "If there is a third column, head the two that hold the stream “vertex” and “label”."
        )
    if not name:
        raise InputError("the vertex is missing.")
    if (vertex := find_vertex(model, name)) == UNKNOWN:
        raise InputError(f"no vertex is named {quoted(name)}. The model has {examples(model.names[:4])}.")
    if (state := label_of(model.states[vertex], label)) == UNKNOWN:
        raise InputError(
            f"{model.names[vertex]} has no state {quoted(label)}. Its states are "
            f"{examples(model.states[vertex])}; an empty label deletes."
        )
    return vertex, state


def label_of(states: Sequence[str], cell: str) -> int:
    """Return the state that a cell names, `DELETE` or `UNKNOWN`."""
    for spelling in (cell, as_typed(cell)):
        if cell and (state := find_name(states, spelling)) is not None:
            return state
    return DELETE if is_blank(cell) else UNKNOWN


def is_comment(model: Model, first_cell: str) -> bool:
    return bool(COMMENT.match(first_cell)) and not is_known(model, first_cell)


def is_known(model: Model, cell: str) -> bool:
    """Return whether a cell names a vertex or a state, as no cell of a title or a footer does."""
    return find_vertex(model, cell) != UNKNOWN or any(
        loose_name(spelling) in model.states.loose_names for spelling in (cell, as_typed(cell))
    )


def _headed(cells: Sequence[str], words: Sequence[str]) -> int | None:
    folded = [cell.casefold() for cell in cells]
    return next((folded.index(word) for word in words if word in folded), None)
