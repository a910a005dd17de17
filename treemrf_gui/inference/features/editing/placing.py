"""Keeping the picture still across an edit, and finding room for a new vertex."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF

from treemrf.core.arrays import Floats
from treemrf_gui.inference.state.document import Snapshot
from treemrf_gui.inference.state.drawings import draw_input

_NEW_EDGE_PIXELS, _BETWEEN_CARDS = 60, 170
_DIRECTIONS = 24


@dataclass(frozen=True, eq=False)
class TreeOnScreen:
    """The input tree as it is on screen. Levels are stretched there, and positions by hand are not."""

    drawn: Floats
    scale: Floats
    card_pitch: Floats | None

    def positions(self, now: Snapshot) -> Floats:
        """Return a new array of positions by hand that look the same."""
        if now.positions is not None:
            return now.positions.copy()
        drawn = self.drawn
        if len(drawn) != now.model.n:  # An undo or another edit has come first.
            drawn = draw_input(now.model, now.layout, None, 1.0, now.clades).layout.positions
        return np.asarray(drawn * (self.scale / self.scale[0]))

    def point(self, at: QPointF) -> Floats:
        return np.asarray(np.array([at.x(), at.y()]) * (self.scale / self.scale[0]))

    def free_spot(self, positions: Floats, beside: int) -> Floats:
        """Return the emptiest place a short edge away from a vertex, below it if that is as good as any."""
        length = _NEW_EDGE_PIXELS / self.scale[0]
        if self.card_pitch is not None:
            length = max(length, _BETWEEN_CARDS / max(self.scale[0], self.card_pitch[0]))
        turns = np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False)
        spots = positions[beside] + length * np.column_stack([np.sin(turns), np.cos(turns)])
        near = positions
        for axis in range(2):
            near = near.compress(np.abs(near[:, axis] - positions[beside, axis]) < 2 * length, axis=0)
        near = near[:: len(near) // 2000 + 1]
        room = np.linalg.norm(spots[:, None] - near, axis=2).min(axis=1)
        return np.asarray(spots[np.argmax(room > 0.99 * room.max())])
