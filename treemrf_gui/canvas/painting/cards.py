"""A vertex as a card: its name and, for each state, a percentage on a bar."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from treemrf_gui.canvas.painting import marks
from treemrf_gui.canvas.scene import Cards, Face, Scene
from treemrf_gui.look import theme
from treemrf_gui.look.typography import fine_percent_text

TITLE, OTHERS = -1, -2
"""The parts of a card that are no state: its name, and the row that sums up the unlikely states."""

CORNER = 6.0
_MOST_ROWS = 7
_TYPE = 12
_LINE, _PAD, _SPACE = 15.0, 6.0, 4.0
_NUMBER, _LEAST_WIDTH = 46.0, 104.0
_BAR_OPACITY = 0.42
_WIDEST_STATE, _WIDEST_TITLE = 130.0, 190.0
_MOST_TITLE_LINES, _MOST_STATE_LINES = 14, 2
_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip


def face_of(name: str, states: Sequence[str]) -> Face:
    """Return a card's wrapped text and its size in pixels. Any thread may ask."""
    rows, column = _state_lines(tuple(states))
    width = max(column + _NUMBER + 2 * _PAD, _LEAST_WIDTH)
    bold = _font(bold=True)
    wanted = QFontMetricsF(bold).horizontalAdvance(name) + 1
    width = max(width, min(wanted if wanted < _WIDEST_TITLE else wanted / 2 + 30, _WIDEST_TITLE) + 2 * _PAD)
    title = marks.wrapped(name, bold, width - 2 * _PAD, _MOST_TITLE_LINES)
    lines = [len(row) for row in rows]
    row_lines = sum(lines) if len(rows) <= _MOST_ROWS else sum(sorted(lines)[1 - _MOST_ROWS :]) + 1
    return Face(title, rows, width, (len(title) + row_lines) * _LINE + 2 * _SPACE + 3)


def plain_face(name: str) -> Face:
    """Return the face of a card that is only a name, on one line."""
    width = QFontMetricsF(_font(bold=True)).horizontalAdvance(name) + 2 * _PAD
    return Face([name], (), width, _LINE + 1.5 * _SPACE)


def rows_of(cards: Cards, vertex: int) -> list[tuple[int, QRectF]]:
    """Return each row's state and its place on the card.

    Of many states it has the likeliest. Once labelled it keeps them, so that a bar stays under its click.
    """
    face = cards.faces[vertex]
    states = list(range(len(face.states)))
    if len(states) > _MOST_ROWS:
        before = cards.before if cards.labels[vertex] >= 0 else None
        known = [each[vertex, : len(states)] for each in (cards.shares, before) if each is not None]
        likeliest = np.argsort(-np.max(known, axis=0), kind="stable").tolist() if known else states
        states = [*sorted(likeliest[: _MOST_ROWS - 1]), OTHERS]
    rows, top = [], len(face.title) * _LINE + 2 * _SPACE
    for state in states:
        height = _LINE * (len(face.states[state]) if state >= 0 else 1)
        rows.append((state, QRectF(0, top, face.width, height)))
        top += height
    return rows


def part_at(cards: Cards, vertex: int, down: float) -> int:
    """Return the state, `TITLE` or `OTHERS` that lies so many unscaled pixels below the card's middle."""
    down += cards.faces[vertex].height / 2
    return next((state for state, row in reversed(rows_of(cards, vertex)) if down >= row.top()), TITLE)


def draw_card(painter: QPainter, scene: Scene, vertex: int, centre: QPointF, zoom: float) -> None:
    cards, colours = scene.cards, theme.palette()
    assert cards is not None
    face, label = cards.faces[vertex], int(cards.labels[vertex])
    box, is_labelled = QRectF(0, 0, face.width, face.height), label >= 0 or vertex in cards.tinted
    painter.save()
    painter.translate(centre)
    painter.scale(zoom, zoom)
    painter.translate(-box.center())
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.selection if is_labelled else colours.surface))
    painter.drawRoundedRect(box, CORNER, CORNER)
    heading = QRectF(0, 0, face.width, len(face.title) * _LINE + 1.5 * _SPACE)
    fill = QColor(colours.accent if is_labelled else colours.raised)
    if scene.marginals is None and scene.colours is not None:
        fill = QColor(int(scene.colours[vertex]))
    painter.setBrush(fill)
    painter.drawRoundedRect(heading, CORNER, CORNER)
    if face.states:
        painter.drawRect(heading.adjusted(0, CORNER, 0, 0))
    painter.setPen(marks.pen(colours.accent if is_labelled else colours.edge, 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(box, CORNER, CORNER)
    painter.setFont(_font(bold=True))
    painter.setPen(marks.ink_on(fill))
    _draw_lines(painter, face.title, 0.75 * _SPACE)

    rows = rows_of(cards, vertex)
    shown = [state for state, _ in rows if state >= 0]
    for state, row in rows:
        now, before = (
            None
            if each is None
            else float(each[vertex, state] if state >= 0 else np.delete(each[vertex], shown).sum())
            for each in (cards.shares, None if is_labelled else cards.before)
        )
        if state >= 0:
            colour = theme.state_colour(state, scene.states_of(vertex))
            draw_bar(painter, row.adjusted(3, 0.5, -3, -0.5), colour, now or 0, before)
        painter.setFont(_font(bold=state == label >= 0))
        painter.setPen(QColor(colours.text if state >= 0 else colours.muted))
        number = "…" if now is None else fine_percent_text(now)
        painter.drawText(row.adjusted(0, 0, -_PAD, 0), _LEFT | Qt.AlignmentFlag.AlignRight, number)
        painter.setFont(_font())
        _draw_lines(
            painter,
            face.states[state] if state >= 0 else [f"{len(face.states) - len(shown)} more"],
            row.top(),
        )
    painter.restore()


def draw_bar(painter: QPainter, track: QRectF, colour: QColor, share: float, before: float | None) -> None:
    """Tint a share of a row, and underline the share that it had ``before`` if that was another."""
    painter.fillRect(track.adjusted(0, 0, (share - 1) * track.width(), 0), marks.faded(colour, _BAR_OPACITY))
    if before is not None and abs(before - share) >= 0.0005:
        line = QRectF(track.left(), track.bottom() - 1, before * track.width(), 1.5)
        painter.fillRect(line, QColor(theme.palette().muted))


def _draw_lines(painter: QPainter, lines: Sequence[str], top: float) -> None:
    for at, line in enumerate(lines):
        place = QRectF(_PAD, top + at * _LINE, 1, _LINE)
        painter.drawText(place, _LEFT | Qt.AlignmentFlag.AlignAbsolute, line)


@lru_cache(maxsize=512)
def _state_lines(states: tuple[str, ...]) -> tuple[list[list[str]], float]:
    font = _font()
    rows = [marks.wrapped(state, font, _WIDEST_STATE, _MOST_STATE_LINES) for state in states]
    return rows, max(QFontMetricsF(font).horizontalAdvance(line) for row in rows for line in row)


def _font(*, bold: bool = False) -> QFont:
    """A card is scaled as a whole, so its type has one size and widths that no hinting changes."""
    font = theme.font(bold=bold)
    font.setPixelSize(_TYPE)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font
