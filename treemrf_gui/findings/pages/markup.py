"""The rich text that the pages are written in. Whatever comes from the user's table goes through `plain`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from html import escape
from math import isnan
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtGui import QFontMetrics

from treemrf.formats.results import markup
from treemrf_gui.findings.state.computation import Computation
from treemrf_gui.look import theme
from treemrf_gui.look.rich_text import muted
from treemrf_gui.look.theme import Space
from treemrf_gui.look.typography import isolated

_BAR_PIXELS = 70
_MOST_DOWN, _MOST_ACROSS = 30, 12
_DEEPEST_SHADE = 0.5


def plain(text: object) -> str:
    return escape(isolated(str(text)))


def warning(html: str) -> str:
    return f'<span style="color: {theme.palette().error}">{html}</span>'


def paragraph(html: str) -> str:
    return f'<p style="margin-top: 8px; margin-bottom: 4px">{html}</p>'


def heading(html: str) -> str:
    return f'<p style="margin-top: 14px; margin-bottom: 2px"><b>{html}</b></p>'


def percent(share: float) -> str:
    return escape(markup.percent(share))


def bar(share: float) -> str:
    whole, colours = round(_BAR_PIXELS * theme.scale()), theme.palette()
    filled = 0 if isnan(share) else round(whole * share)
    parts = ((filled, colours.accent), (whole - filled, colours.raised))
    cells = (f'<td width="{width}" bgcolor="{colour}"></td>' for width, colour in parts if width)
    return f'<table cellspacing="0" cellpadding="0" style="font-size: 7px"><tr>{"".join(cells)}</tr></table>'


def line(cells: Sequence[str]) -> str:
    """Return a table's row: a text that wraps, and then figures."""
    figures = "".join(f'<td align="right" valign="middle">{cell}</td>' for cell in cells[1:])
    return f"<tr><td>{cells[0]}</td>{figures}</tr>"


def answer_lines(
    frame: pd.DataFrame, parts: Mapping[str, tuple[str, str]], cells: Callable[[Any], Sequence[str]]
) -> Iterator[str]:
    """Yield a line for each answer. The first of its ``cells`` follows it. A grid's question comes once."""
    for question, lines in markup.by_question(frame, parts):
        if question:
            yield f'<tr><td colspan="{len(cells(lines[0]))}">{muted(plain(question))}</td></tr>'
        for each in lines:
            remark, *figures = cells(each)
            name = f"{plain(each.column)} = " * (each.column != each.answer)  # A tick repeats its name.
            text = f"{name}<b>{plain(each.answer)}</b>{remark}"
            yield line([f'<div style="margin-left: {Space.LARGE * bool(question)}px">{text}</div>', *figures])


def subheading(html: str, span: int) -> str:
    return f'<tr><td colspan="{span}" bgcolor="{theme.palette().window}">{html}</td></tr>'


def table(heads: Sequence[str], lines: Iterable[str]) -> str:
    """The first column takes the width that the others' heads leave. One with no head holds bars."""
    metrics = QFontMetrics(theme.font())
    widths = (
        metrics.horizontalAdvance(max(head, "≠ >99%", key=len))
        if head
        else round(_BAR_PIXELS * theme.scale())
        for head in heads[1:]
    )
    figures = "".join(
        f'<td align="right" width="{width + Space.LARGE}">{muted(head)}</td>'
        for head, width in zip(heads[1:], widths, strict=True)
    )
    body = f"<tr><td>{muted(heads[0])}</td>{figures}</tr>{''.join(lines)}"
    return f'<table width="100%" cellspacing="0" cellpadding="3">{body}</table>'


def grid(
    names: Sequence[str], counts: pd.DataFrame, shares: pd.DataFrame, text: Callable[[float, float], str]
) -> str:
    """Return the answers of ``names``, one down and one across, shaded by share."""
    totals, colours = counts.to_numpy().sum(axis=1), theme.palette()
    down = np.sort(np.argsort(-totals, kind="stable")[:_MOST_DOWN])
    across = np.sort(np.argsort(-counts.to_numpy().sum(axis=0), kind="stable")[:_MOST_ACROSS])
    heads = [*map(plain, counts.columns[across]), muted("Rows")]
    start = '<td align="center" valign="middle" style="padding-left: 8px; padding-right: 8px"'
    lines = [
        f'<td></td><td align="center" colspan="{len(across)}">{muted(plain(names[1]))}</td><td></td>',
        f"<td>{muted(plain(names[0]))}</td>" + "".join(f"{start}>{head}</td>" for head in heads),
    ]
    for i in down:
        own, parts = counts.to_numpy()[i, across], shares.to_numpy()[i, across]
        shades = theme.blend(colours.surface, colours.accent, _DEEPEST_SHADE * np.nan_to_num(parts))
        cells = "".join(
            f'{start} bgcolor="#{shade & 0xFFFFFF:06x}">{text(count, share)}</td>'
            for count, share, shade in zip(own, parts, shades.tolist(), strict=True)
        )
        total = f'<td align="center" valign="middle">{muted(f"{totals[i]:,.0f}")}</td>'
        lines.append(f'<td valign="middle">{plain(counts.index[i])}</td>{cells}{total}')
    html = f'<table cellspacing="1" cellpadding="4"><tr>{"</tr><tr>".join(lines)}</tr></table>'
    if (len(down), len(across)) != counts.shape:
        html += paragraph(muted("Only the most frequent answers are shown."))
    return html


def progress_text(computation: Computation, stage: str, waiting: str) -> str:
    """Return, as plain text, why a stage has no result."""
    return computation.refusals.get(stage, "Stopped." if stage in computation.halted else waiting)
