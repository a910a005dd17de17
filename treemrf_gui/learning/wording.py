"""The tab's sentences and small tables. Rich text escapes the user's names."""

from collections.abc import Iterable, Sequence
from html import escape
from textwrap import wrap

import numpy as np

from treemrf.columns.table import Table
from treemrf.core.wording import counted
from treemrf.learning import ColumnFacts, PairFacts, ProbableEdges, Settings
from treemrf.learning.average.cursor import LEAST_PROBABILITY
from treemrf_gui.learning.state.rounds import Details, Pair
from treemrf_gui.look.rich_text import muted
from treemrf_gui.look.typography import isolated, shorten
from treemrf_gui.widgets.plot_series import number

_MOST_ROWS, _MOST_COLUMNS, _MOST_TERSE_COLUMNS = 8, 4, 6
_MOST_CELLS = 40
_ROW_NAME = 12
_TITLE_WIDTH, _TITLE_LINES = 30, 3
_HEAD = "<td style='white-space: nowrap'>"
_CELL = "<td align=right style='padding-left: 7px; white-space: nowrap'>"


def differences(settings: Settings, other: Settings) -> str:
    """Name ``settings`` by how they differ from ``other``."""
    pairs = zip(_phrases(settings), _phrases(other), strict=True)
    return ", ".join(ours for ours, theirs in pairs if ours != theirs) or "these settings"


def _phrases(settings: Settings) -> list[str]:
    return [
        "worst-case perturbation" if settings.worst_case else f"perturbation {settings.perturbation:g}",
        f"pseudocount {settings.pseudocount:g}",
        f"window {settings.window:,}" if settings.window else "no window",
        f"seed {settings.seed}",
        "fresh draws" if settings.redraw else "one draw",
        "spanning tree" if settings.spanning else "forest",
    ]


def caption(table: Table, labels: Sequence[str], details: Details) -> str:
    """Return the row that is about to be charged, and its loss, as one line of plain text."""
    round = details.request.round
    if details.cell_losses is None:
        return "All rows are counted."
    cells = (
        f"{isolated(labels[column])} = {isolated(_cell(table, round, column))}"
        for column in range(min(len(table.names), 12))
    )
    return f"Row {round + 1:,} costs {details.cell_losses.sum():,.2f} nats: {', '.join(cells)}" + (
        "…" if len(table.names) > 12 else ""
    )


def row_card(table: Table, labels: Sequence[str], details: Details) -> str:
    """Return the cells of the row that is about to be charged, the costliest first."""
    losses, round = details.cell_losses, details.request.round
    if losses is None:
        return "All rows are counted. Step back to see one."
    columns = np.argsort(-losses, kind="stable")[:_MOST_CELLS].tolist()
    rows = [
        [_short(labels[at], 20), _short(_cell(table, round, at), 12), f"{losses[at] + 0:.2f}"]
        for at in columns
    ]
    rest = len(losses) - len(columns)
    return (
        f"<b>Row {round + 1:,} costs {losses.sum():,.2f} nats.</b> The most surprising cells:"
        + _grid([[muted(word) for word in ("column", "state", "nats")], *rows])
        + (muted(f"and {rest:,} more") if rest else "")
    )


def hover_card(
    table: Table,
    labels: Sequence[str],
    what: int | Pair,
    facts: ColumnFacts | PairFacts,
    probable: ProbableEdges | None = None,
) -> str:
    """Return the table of a vertex or an edge."""
    if isinstance(facts, PairFacts) and not isinstance(what, int):
        dash = " – " if sum(len(labels[each]) for each in what) < _TITLE_WIDTH else " –<br>"
        title = f"<b>{_link(labels, what, dash)}</b><br>{_probability(probable, what)}"
        score = muted(f"L = {number(facts.score)}<br>")
        return title + score + muted("Count and θ, the first down the side") + _pair_grid(table, what, facts)
    assert isinstance(what, int)
    shown = _commonest(facts.counts, _MOST_ROWS)
    rows = [
        [_short(table.states[what][at], 24), f"{facts.counts[at]:,}", f"{facts.theta[at]:.3f}"]
        for at in shown
    ]
    rest = len(facts.counts) - len(shown)
    name = table.names[what] if "…" in labels[what] else labels[what]
    lines = wrap(name, _TITLE_WIDTH, max_lines=_TITLE_LINES, placeholder="…")  # A wide card hides vertices.
    return (
        f"<b>{'<br>'.join(_short(line, _TITLE_WIDTH) for line in lines)}</b>"
        + _grid([["", muted("count"), muted("θ")], *rows])
        + (muted(f"and {counted(rest, 'rarer state')}") if rest else "")
    )


def pair_card(table: Table, labels: Sequence[str], details: Details) -> str:
    """Return why the picked pair is in the forest or out of it."""
    pair, facts = details.request.pair, details.pair
    if pair is None or facts is None:
        return "A pair needs two columns."
    sums = [
        [f"L, after {counted(facts.rows, 'row')}", number(facts.score)],
        ["+ perturbation r/α<sub>t</sub>", number(facts.perturbation)],
        ["<b>= weight</b>", f"<b>{number(facts.weight)}</b>"],
    ]
    counts = f"<p style='margin: 6px 0 0 0'>{_grid_heading(labels, pair)}</p>{_pair_grid(table, pair, facts)}"
    lead = _probability(details.probable, pair) + "The forest that is played:<br>" * bool(details.probable)
    return lead + _verdict(labels, facts) + _grid(sums) + counts


def _probability(probable: ProbableEdges | None, pair: Pair) -> str:
    if probable is None:
        return ""
    found = probable.probability[(probable.edges == sorted(pair)).all(axis=1)]
    share = f"{found[0]:.0%}" if len(found) else f"under {LEAST_PROBABILITY:.0%}"
    return f"Probability in the average: <b>{share}</b><br>"


def _verdict(labels: Sequence[str], facts: PairFacts) -> str:
    if facts.verdict == "in":
        reason = "its weight is negative, and no lighter path joins the two"
        if facts.weight >= 0:
            reason = "a spanning tree must join the two, and no path is lighter"
        return f"<b>In:</b> {reason}." + (
            "" if facts.in_leader else " Without the perturbation it would be out."
        )
    reason = "its weight is not negative"
    if facts.weakest is not None and facts.weakest_weight is not None:
        reason = (
            f"it would close a cycle, on which even the heaviest other edge, {_link(labels, facts.weakest)}, "
            f"weighs {number(facts.weakest_weight)}"
        )
    elif facts.score >= 0:
        reason += ": so far the two are predicted no better together than apart"
    return f"<b>Out:</b> {reason}." + (" Without the perturbation it would be in." if facts.in_leader else "")


def _grid_heading(labels: Sequence[str], pair: Pair) -> str:
    return muted(f"Count and θ, with {_short(labels[pair[0]], 28)} down the side")


def _pair_grid(table: Table, pair: Pair, facts: PairFacts) -> str:
    down, across = (table.states[column] for column in pair)
    terse = max(map(len, (*down, *across))) <= 3  # as on a rating scale, so that more columns fit
    rows = _commonest(facts.counts.sum(axis=1), _MOST_ROWS)
    columns = _commonest(facts.counts.sum(axis=0), _MOST_TERSE_COLUMNS if terse else _MOST_COLUMNS)
    between = f" {muted('·')} " if len(columns) <= 2 else "<br>"
    longest_word = max((len(word) for at in columns for word in across[at].split()), default=0)
    width = max(32 // len(columns), min(longest_word, _ROW_NAME))
    cells = [["", *(muted(_two_lines(across[at], width)) for at in columns)]]
    for row in rows:
        entries = (
            f"{facts.counts[row, at]:,}{between}{muted(f'{facts.theta[row, at]:.3f}')}" for at in columns
        )
        cells.append([muted(_two_lines(down[row], _ROW_NAME)), *entries])
    is_cut = (len(rows), len(columns)) != facts.counts.shape
    return _grid(cells) + (muted(f"The commonest of {len(down)} × {len(across)} states.") if is_cut else "")


def _commonest(counts: np.ndarray, most: int) -> list[int]:
    return sorted(np.argsort(-counts, kind="stable")[:most].tolist())


def _cell(table: Table, row: int, column: int) -> str:
    code = table.codes[row, column]
    return table.states[column][code] if code >= 0 else "(blank)"


def _link(labels: Sequence[str], pair: Sequence[int], dash: str = " – ") -> str:
    return dash.join(_short(labels[column], 28) for column in pair)


def _short(text: str, most: int) -> str:
    return escape(shorten(" ".join(text.split()), most))


def _two_lines(text: str, width: int) -> str:
    """Bins and ratings often differ only at their ends, which one line would cut off."""
    first, *rest = wrap(text, width, break_long_words=False, break_on_hyphens=False) or [""]
    return _short(first, width) + (f"<br>{_short(' '.join(rest), width)}" if rest else "")


def _grid(rows: Iterable[Sequence[str]]) -> str:
    lines = (
        f"<tr>{_HEAD}{first}</td>{''.join(f'{_CELL}{cell}</td>' for cell in rest)}</tr>"
        for first, *rest in rows
    )
    return f"<table cellspacing=0 cellpadding=1 style='margin-top: 4px'>{''.join(lines)}</table>"
