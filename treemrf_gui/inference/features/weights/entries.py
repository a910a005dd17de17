"""The entries of one weight as a grid, with a column for each state of its last axis, and an entry's sum."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from treemrf.core.arrays import Floats
from treemrf.inference.explaining.formula import Formula, Operand
from treemrf.model.network import Model
from treemrf_gui.inference.linked_text import grid, paragraph
from treemrf_gui.inference.wording import node_html, number_text, state_html
from treemrf_gui.look.rich_text import muted
from treemrf_gui.look.theme import Space

FIGURES = 4
_MOST_TERMS = 4
_MOST_ROWS = _MOST_COLUMNS = 6
_STATES_IN_A_LINE = 2

Entry = tuple[int, ...]


def terms_html(formula: Formula, product: Callable[[Sequence[Operand]], str], *, scaled: bool) -> list[str]:
    """Return the largest terms of a sum as ``product`` writes them, and then the rest as one number."""
    shown = formula.largest_terms(_MOST_TERMS if len(formula.terms) <= _MOST_TERMS else _MOST_TERMS - 1)
    terms = [product(formula.terms[term]) for term in shown]
    if len(rest := np.delete(np.arange(len(formula.terms)), shown)):
        total = number_text(formula.log_sum(scaled, rest), FIGURES)
        terms.append(f"{total} {muted(f'({len(rest):,} more terms, none larger)')}")
    return terms


def entries_html(
    model: Model,
    axes: Sequence[int],
    weight: Floats,
    chosen: Entry,
    link: Callable[[str, Entry], str],
    page: QWidget,
) -> tuple[str, bool]:
    """Return the grid, and whether it is abridged to the largest entries and the chosen one."""
    if not axes:
        return "", False
    logs, leading = weight.reshape(-1, weight.shape[-1]), weight.shape[:-1]
    rows = _largest(
        logs.max(axis=1), int(np.ravel_multi_index(chosen[:-1], leading)) if leading else 0, _MOST_ROWS
    )
    starts = [tuple(map(int, np.unravel_index(row, leading))) for row in rows]
    names = [_row_name(model, axes[:-1], start) for start in starts]
    *down, across = (node_html(model, vertex, 14) for vertex in axes)
    caption = f"Rows: {', '.join(down)} · columns: {across}" if down else f"For each state of {across}"
    width = page.fontMetrics().horizontalAdvance
    room = page.width() - 4 * Space.SMALL - max(width(line) for name in names for line in name.split("<br>"))
    for count in range(min(logs.shape[1], _MOST_COLUMNS), 0, -1):
        columns = _largest(logs[rows].max(axis=0), chosen[-1], count)
        heads = [state_html(model, axes[-1], each, 10) for each in columns]
        texts = [[number_text(logs[i, j], FIGURES) for j in columns] for i in rows]
        widths = (1.1 * max(map(width, each)) + Space.LARGE for each in zip(heads, *texts, strict=True))
        if sum(widths) <= room:
            break
    abridged = (len(rows), len(columns)) != logs.shape

    lines = [["", *map(muted, heads)]]
    for start, name, numbers in zip(starts, names, texts, strict=True):
        cells = (
            link(f"&nbsp;{number}&nbsp;", (*start, j)) for j, number in zip(columns, numbers, strict=True)
        )
        lines.append([muted(name), *cells])
    cell = f'align="center" valign="middle" style="white-space: nowrap; padding-right: {Space.SMALL}px"'
    note = f" ({len(rows) * len(columns)} of {logs.size:,} entries)" * abridged
    return paragraph(muted(caption + note)) + grid(lines, cell=cell), abridged


def _row_name(model: Model, axes: Sequence[int], states: Entry) -> str:
    names = [state_html(model, vertex, state, 8) for vertex, state in zip(axes, states, strict=True)]
    starts = range(0, len(names), _STATES_IN_A_LINE)
    return ",<br>".join(", ".join(names[start : start + _STATES_IN_A_LINE]) for start in starts)


def _largest(logs: Floats, chosen: int, count: int) -> list[int]:
    """Return the chosen index and those of the largest entries, in their own order."""
    others = [int(index) for index in np.argsort(-logs, kind="stable")[:count] if index != chosen]
    return sorted([chosen, *others[: count - 1]])
