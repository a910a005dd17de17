"""One cell for a whole marginal: a line for each state, so that every number stands beside its name."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from treemrf_gui.canvas.painting import marks
from treemrf_gui.inference.labelling.bars import reading_order
from treemrf_gui.inference.state.store import InferenceState
from treemrf_gui.inference.wording import probability_text
from treemrf_gui.look import theme
from treemrf_gui.look.theme import Space
from treemrf_gui.widgets.spreadsheet import Index

_MOST_LINES = 12
_BAR = 40
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class Line(NamedTuple):
    """``state`` is -1 in the last of too many lines, which sums up the rest."""

    state: int
    name: str
    share: float


def lines_of(state: InferenceState, vertex: int) -> list[Line]:
    if state.marginals is None:
        return []
    marginal = state.marginals[vertex, : state.model.state_counts[vertex]]
    order = reading_order(marginal)
    shown = len(order) if len(order) <= _MOST_LINES else _MOST_LINES - 1
    lines = [Line(each, state.state_name(vertex, each), marginal[each]) for each in order[:shown]]
    rest = order[shown:]
    return lines + [Line(-1, f"{len(rest)} more", marginal[rest].sum())] * bool(rest)


def cell_height(states: int) -> int:
    return min(states, _MOST_LINES) * _line_height() + Space.SMALL


def name_lines(name: str, width: float) -> list[str]:
    return marks.wrapped(name, theme.font(theme.Text.SMALL, bold=True), width - 2 * Space.TIGHT, _MOST_LINES)


def _line_height() -> int:
    return round(17 * theme.scale())


class StateLines(QStyledItemDelegate):
    """Paints each row's ``vertex``: its wrapped name in the first column, and its states, the label bold."""

    def __init__(self, state: InferenceState, vertex: Callable[[int], int], parent: QWidget) -> None:
        super().__init__(parent)
        self._state, self._vertex = state, vertex

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = ""  # The text is for screen readers.

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        vertex, colours = self._vertex(index.row()), theme.palette()
        lines, label = (
            lines_of(self._state, vertex) if index.column() else [],
            int(self._state.stream.labels[vertex]),
        )
        row = QRectF(option.rect).adjusted(Space.TIGHT, Space.TIGHT, -Space.TIGHT, 0)
        row.setHeight(_line_height())
        bar, number = _BAR * theme.scale(), option.fontMetrics.horizontalAdvance(">0.999")
        painter.save()
        if index.column() == 0:
            painter.setFont(theme.font(theme.Text.SMALL, bold=True))
            painter.setPen(QColor(colours.text))
            for at, text in enumerate(name_lines(index.data(), option.rect.width())):
                painter.drawText(row.translated(0, at * _line_height()), _MIDDLE, text)
        for state, name, share in lines:
            is_label = state == label >= 0
            font = theme.font(theme.Text.SMALL, bold=is_label)
            track = QRectF(row.right() - number - bar, row.center().y() - 4, bar, 8)
            painter.setFont(font)
            painter.setPen(
                QColor(colours.accent if is_label else colours.text if state >= 0 else colours.muted)
            )
            painter.drawText(
                row, _MIDDLE, marks.wrapped(name, font, track.left() - row.left() - Space.TIGHT, 1)[0]
            )
            painter.drawText(row, _MIDDLE | Qt.AlignmentFlag.AlignRight, probability_text(share))
            if state >= 0:
                colour = theme.state_colour(state, self._state.model.states[vertex])
                painter.fillRect(track, QColor(theme.palette().border))
                painter.fillRect(track.adjusted(0, 0, (share - 1) * track.width(), 0), colour)
            row.translate(0, _line_height())
        painter.restore()
