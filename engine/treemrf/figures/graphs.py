"""A laid-out graph as a panel of dots, or of cards with bars."""

from collections.abc import Callable, Iterator, Sequence
from textwrap import wrap

import numpy as np

from treemrf.core.arrays import Floats, Ints
from treemrf.drawing.colours import state_colour
from treemrf.drawing.layout import Layout
from treemrf.figures.marks import Vertices, arrowhead, lines, names_beside
from treemrf.figures.sheet import INK, LINE, PAPER, TYPE, Panel, clipped, moved, text, width_of
from treemrf.formats.results.markup import Html, percent, tag

_RADIUS, _LEVEL, _WIDEST, _TALLEST = 8.0, 50.0, 760.0, 2400.0
_MOST_NAMED = 300
_ROW, _PAD, _FIGURE, _MOST_BARS, _TITLE_LETTERS = 16, 7, 56, 7, 24
_TINT, _BAR_OPACITY = "#e3eefb", 0.42


def dots_panel(
    layout: Layout,
    edges: Ints,
    names: Sequence[str],
    dot: Callable[[int, Floats, float], Html],
    *,
    arrows: bool = False,
    first: Sequence[int] = (),
) -> Panel:
    """Vertices past the last of ``names`` have none. Where room is short, those ``first`` are named first."""
    room = np.clip(np.median(list(map(width_of, names))) + 10, 34, 110)
    axis = layout.level_axis
    wanted = [room / layout.usual_room] * 2 if axis is None else [room, _LEVEL] if axis else [room + 30, 20]
    scale = np.minimum(wanted, (_WIDEST, _TALLEST) / np.maximum(layout.high - layout.low, 1e-9))
    if layout.flow_axis is None and axis is None:
        scale[:] = scale.min()
    points = layout.positions * scale
    radius = float(np.clip(0.36 * scale.min() * layout.usual_room, 1.5, _RADIUS))
    depth = layout.positions[: len(names), 1] * (axis == 1)
    order = np.lexsort((depth, ~np.isin(np.arange(len(names)), first)))
    order = order[: _MOST_NAMED if len(names) <= _MOST_NAMED else len(first) + 15 * (axis == 1)]
    sides = [0] if axis is None else [2, 3] if axis else [2]
    words, covered = names_beside(points, radius, names, order[:_MOST_NAMED], sides)
    halves = np.full((len(points), 2), radius + 1)
    dots = (dot(vertex, at, radius) for vertex, at in enumerate(points))
    marks = [*_edges(layout, scale, edges, halves, arrows), *dots, words]
    return _cropped(marks, np.vstack([covered, layout.low * scale, layout.high * scale]))


def card_sizes(vertices: Vertices) -> Floats:
    sizes = []
    for vertex, name in enumerate(vertices.names):
        title, rows = _title(name), [words for words, _ in _rows(vertices, vertex)]
        bars = max(map(width_of, rows)) + _FIGURE * (vertices.shares is not None)
        sizes.append((max(bars, *(width_of(line, TYPE + 1) for line in title)), _ROW * len(title + rows)))
    return np.asarray(np.add(sizes, 2 * _PAD))


def cards_panel(layout: Layout, edges: Ints, vertices: Vertices, arrows: bool) -> Panel:
    assert layout.boxes is not None and layout.pitch is not None
    points, halves = layout.positions * layout.pitch, layout.boxes / 2
    marks = list(_edges(layout, layout.pitch, edges, halves, arrows))
    marks += [
        moved(*points[v] - halves[v], *_card(vertices, v, *layout.boxes[v])) for v in range(len(points))
    ]
    ends = layout.low * layout.pitch, layout.high * layout.pitch
    return _cropped(marks, np.vstack([points - halves, points + halves, *ends]))


def card_key() -> Html:
    return tag("rect", x=-7, y=-5, width=14, height=10, rx=2, fill=_TINT, stroke=INK)


def _cropped(marks: Sequence[Html], corners: Floats) -> Panel:
    low, high = corners.min(axis=0) - 4, corners.max(axis=0) + 4
    return Panel([moved(*-low, *marks)], *(high - low))


def _edges(layout: Layout, scale: Floats, edges: Ints, halves: Floats, arrows: bool) -> Iterator[Html]:
    """``halves`` has half the size of each vertex's box."""
    ways = []
    for edge, ends in enumerate(edges):
        start, end = layout.positions[ends]
        between = (layout.routes or {}).get(edge, np.empty((0, 2)))
        if layout.has_elbows:
            between = np.array([(start[0], end[1]) if start[0] < end[0] else (end[0], start[1])])
        way = np.vstack([start, between, end]) * scale
        if (axis := layout.flow_axis) is not None:  # From the side of one box to that of the next.
            way[[0, -1], axis] += halves[ends, axis] * (1, -1) * np.sign(end - start)[axis]
            most = 0.7 * halves[ends[1], 1 - axis]
            way[-1, 1 - axis] += np.clip((way[-2] - way[-1])[1 - axis] / 4, -most, most)
        elif arrows:
            back = way[-2] - way[-1]
            way[-1] += back * min(1, *halves[ends[1]] / np.maximum(abs(back), 1e-9))
        if arrows:
            yield arrowhead(way[-2], way[-1])
        ways.append(way)
    yield lines(ways)


def _title(name: str) -> list[str]:
    return wrap(clipped(name, 3 * _TITLE_LETTERS), _TITLE_LETTERS) or [""]


def _rows(vertices: Vertices, vertex: int) -> list[tuple[str, list[int]]]:
    """Return each row's words and states. Of too many, the least likely share the last."""
    states = vertices.states[vertex]
    if len(states) <= _MOST_BARS:
        return [(clipped(name, 24), [state]) for state, name in enumerate(states)]
    chances = np.zeros(len(states)) if vertices.shares is None else vertices.shares[vertex, : len(states)]
    order = np.argsort(-chances, kind="stable").tolist()
    shown, rest = sorted(order[: _MOST_BARS - 1]), order[_MOST_BARS - 1 :]
    return [*((clipped(states[state], 24), [state]) for state in shown), (f"{len(rest)} others", rest)]


def _card(vertices: Vertices, vertex: int, width: float, height: float) -> Iterator[Html]:
    fill, stroke = (_TINT, INK) if vertex in vertices.labels else (PAPER, LINE)
    name, y = vertices.names[vertex], (_PAD + _ROW) / 2
    yield tag("rect", tag("title", name), width=width, height=height, rx=5, fill=fill, stroke=stroke)
    for line in _title(name):
        yield text(line, _PAD, y, font_weight="bold")
        y += _ROW
    rule = y + (_PAD - _ROW) / 2 - 1
    yield tag("line", x1=0, y1=rule, x2=width, y2=rule, stroke=stroke)
    y += _PAD - 1
    for words, states in _rows(vertices, vertex):
        if vertices.shares is not None:
            share = vertices.shares[vertex, states].sum()
            colour = state_colour(states[0], vertices.states[vertex]) if len(states) == 1 else LINE
            bar = {"x": 3, "y": y - _ROW / 2, "width": (width - 6) * share, "height": _ROW - 1}
            yield tag("rect", fill=colour, fill_opacity=_BAR_OPACITY, **bar)
            yield text(percent(share), width - _PAD, y, text_anchor="end")
        yield text(words, _PAD, y)
        y += _ROW
