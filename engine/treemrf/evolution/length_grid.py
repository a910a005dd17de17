"""exp(Q l) for every branch of a tree, as a weighted sum of its values at a few lengths in each octave.

Each octave's tables are the squares of the last's, so Q needs no eigenbasis, which one-way rates may lack.
The tables are kept less the identity, so that a short branch keeps its digits.
"""

from itertools import pairwise

import numpy as np

from treemrf.core.arrays import Floats

ROUGH_POINTS, FINE_POINTS = 5, 12
"""How many lengths an octave has. They are Chebyshev's points, with both ends."""

_SHORTEST = 2.0**-40  # Up to here exp(Q l) is I + Q l.


class LengthGrid:
    """Branch v has the table I + Σ ``weights[v, j]`` · ``tables(q)[octave[v], j]``."""

    def __init__(self, spans: Floats, points: int) -> None:
        self._places = 1.5 - np.cos(np.linspace(0, np.pi, points)) / 2
        halves, exponents = np.frexp(np.maximum(spans / _SHORTEST, 1))
        self.octave = exponents.astype(np.int64) - 1
        self._octaves = int(self.octave.max()) + 1
        weights = np.ldexp(spans / _SHORTEST, -self.octave) / self._places[:, None]
        for j, place in enumerate(self._places):
            for other in np.delete(self._places, j):
                weights[j] *= (2 * halves - other) / (place - other)
        self.weights = np.ascontiguousarray(weights.T)

    def tables(self, q: Floats) -> Floats:
        """Return exp(Q l) − I for each octave and each length in it."""
        tables = np.empty((self._octaves, len(self._places), *q.shape))
        tables[0] = _SHORTEST * self._places[:, None, None] * q
        two = 2 * np.eye(len(q))
        for half, whole in pairwise(tables):
            np.matmul(half, half + two, out=whole)
        return tables

    def slope(self, tables: Floats, by_table: Floats) -> Floats:
        """Return a function's slope in Q, given its slope in each of the `tables`."""
        total = by_table[-1]
        turned = np.ascontiguousarray(tables.swapaxes(2, 3)) + np.eye(tables.shape[2])
        for half, own in zip(turned[-2::-1], by_table[-2::-1], strict=True):
            total = own + half @ total + total @ half
        return np.tensordot(_SHORTEST * self._places, total, 1)
