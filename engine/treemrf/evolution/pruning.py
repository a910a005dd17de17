"""The likelihood of labels under rates, with its gradient, by one pass up the tree and one down.

A fit needs hundreds of passes, so these use plain floats, scaled at each vertex, and no branch has tables.
Lengths, and so rates, are in units of the mean length. A root hangs from a branch without end.
"""

import math

import numpy as np

from treemrf.core.arrays import Bools, Floats, Ints
from treemrf.core.jit import lean_kernel, step
from treemrf.core.wide import floats
from treemrf.evolution.length_grid import FINE_POINTS, LengthGrid
from treemrf.inference.evidence import Evidence
from treemrf.model.mrf import TreeMRF
from treemrf.model.rates import generator, relative_lengths, stationary

# A product of this many messages, each at least `_LEAST`, is still a float. More are added as logarithms.
_MOST_MULTIPLIED = 7
_LEAST = 1e-35

# Each branch's octave and weights, and the tables of a `LengthGrid` as [octave, from, (length, to)].
_Mixture = tuple[Ints, Floats, Floats]
_NO_TABLES = np.empty((0, 0, 0))
_F81: _Mixture = np.empty(0, np.int64), np.empty((0, 0)), _NO_TABLES


class Pruning:
    """One tree and its labels. Every array has a row for each vertex, in preorder."""

    def __init__(self, model: TreeMRF, evidence: Evidence) -> None:
        forest, self.k = model.forest, model.max_states
        order, self._parent = forest.order, forest.above
        self._roots = self._parent < 0
        self._is_hub = np.bincount(self._parent[~self._roots], minlength=model.n) > _MOST_MULTIPLIED
        relative = relative_lengths(model.lengths, len(model.edges))
        self._has_lengths = relative is not None
        relative = np.ones(len(model.edges)) if relative is None else relative
        self.spans = np.append(relative, 0)[forest.parent_edge[order]]
        given = floats(evidence.likelihoods(model)).reshape(model.n, self.k).take(order, axis=0)
        largest = np.maximum(given.max(axis=1), np.finfo(float).tiny)
        self._given, self._log_scale = given / largest[:, None], float(np.log(largest).sum())
        self.informative: Floats = self._given[self._given.min(axis=1) < 1]
        self._below, self._outside, self._posterior = np.empty((3, model.n, self.k))
        self._sums = np.empty(FINE_POINTS * self.k)
        self._grids: dict[int, LengthGrid] = {}

    def unrelated(self, frequencies: Floats) -> float:
        """Return the log-likelihood if each label were drawn from these frequencies, whatever the tree."""
        return float(np.log(np.maximum(self.informative @ frequencies, _LEAST)).sum()) + self._log_scale

    def equal_rates(self, agreement: float) -> float:
        """Return ln L under ER, by the pass up alone. With lengths, the agreement must exceed chance."""
        forgets = (1 - agreement) * self.k / max(self.k - 1, 1)
        by_length = -np.expm1(math.log1p(-forgets) * self.spans) if self._has_lengths else forgets
        forgotten = np.where(self._roots, 1.0, by_length)
        return self._ascend(forgotten, np.full(self.k, 1 / self.k), _F81)

    def f81(self, decay: float, frequencies: Floats) -> tuple[float, float, Floats]:
        """Return ln L under P = e·I + (1 − e)·π with e = exp(−decay · l), and its slopes in decay and π."""
        forgotten = np.where(self._roots, 1.0, -np.expm1(-decay * self.spans))
        log_likelihood = self._ascend(forgotten, frequencies, _F81)
        self._descend(forgotten, frequencies, _F81, _NO_TABLES)
        total = self._outside @ np.ones(self.k)
        by_memory = np.einsum("va,va->v", self._outside, self._below) - total * (self._below @ frequencies)
        by_decay = -float(by_memory @ (self.spans * (1 - forgotten)))
        return log_likelihood, by_decay, (forgotten * total) @ self._below

    def general(self, between: Floats, points: int = FINE_POINTS) -> tuple[float, Floats, Floats]:
        """Return ln L under any rates between states, its slope in each, and the time spent in each state."""
        if points not in self._grids:
            self._grids[points] = LengthGrid(self.spans, points)
        q, grid, k = generator(between), self._grids[points], self.k
        frequencies, tables, forgotten = stationary(q), grid.tables(q), self._roots.astype(float)
        upward, downward = (
            (
                grid.octave,
                grid.weights,
                np.ascontiguousarray(tables.transpose(axes)).reshape(-1, k, points * k),
            )
            for axes in ((0, 3, 1, 2), (0, 2, 1, 3))
        )
        log_likelihood = self._ascend(forgotten, frequencies, upward)
        by_table = np.zeros_like(upward[2])
        self._descend(forgotten, frequencies, downward, by_table)
        by_branches = grid.slope(tables, by_table.reshape(-1, k, points, k).transpose(0, 2, 3, 1))
        # π Q = 0 gives dπ = π dQ (1π − Q)⁻¹.
        by_root = self._outside[self._roots].sum(axis=1) @ self._below[self._roots]
        slope = by_branches + np.outer(frequencies, np.linalg.solve(frequencies - q, by_root))
        return log_likelihood, slope - np.diag(slope)[:, None], np.diag(by_branches)

    def _ascend(self, forgotten: Floats, frequencies: Floats, mixture: _Mixture) -> float:
        np.copyto(self._below, self._given)
        rows = self._below, self._outside, self._sums
        return _up(self._parent, forgotten, frequencies, *mixture, self._is_hub, *rows) + self._log_scale

    def _descend(self, forgotten: Floats, frequencies: Floats, mixture: _Mixture, by_table: Floats) -> None:
        rows = self._below, self._outside, self._posterior, self._sums
        _down(self._parent, forgotten, frequencies, *mixture, *rows, by_table)


@step
def _add_moved(tables: Floats, weights: Floats, given: Floats, sums: Floats, result: Floats) -> None:
    """Add ``given`` times the weighted sum of an octave's tables. A label reads one row of each."""
    k = len(given)
    for i in range(tables.shape[1]):
        sums[i] = 0.0
    for a in range(k):
        share = given[a]
        if share != 0:
            for i in range(tables.shape[1]):
                sums[i] += share * tables[a, i]
    for j in range(len(weights)):
        weight, part = weights[j], sums[j * k :]
        for b in range(k):
            result[b] += weight * part[b]


@step
def _add_slope(weights: Floats, outside: Floats, below: Floats, spread: Floats, by_table: Floats) -> None:
    k = len(below)
    for j in range(len(weights)):
        weight, part = weights[j], spread[j * k :]
        for a in range(k):
            part[a] = weight * outside[a]
    for b in range(k):
        share = below[b]
        if share != 0:
            for i in range(by_table.shape[1]):
                by_table[b, i] += share * spread[i]


@lean_kernel
def _up(
    parent: Ints,
    forgotten: Floats,
    frequencies: Floats,
    octave: Ints,
    weights: Floats,
    tables: Floats,
    is_hub: Bools,
    below: Floats,
    messages: Floats,
    sums: Floats,
) -> float:
    """Turn each vertex's likelihood in ``below`` into its subtree's, scaled to a largest entry of 1."""
    n, k = below.shape
    for v in range(n):
        if is_hub[v]:
            for a in range(k):
                below[v, a] = math.log(below[v, a]) if below[v, a] > 0 else -1e300
    log_mass = 0.0
    for v in range(n - 1, -1, -1):
        largest = below[v, 0]
        for a in range(1, k):
            largest = max(largest, below[v, a])
        if is_hub[v]:
            log_mass += largest
            for a in range(k):
                below[v, a] = math.exp(below[v, a] - largest)
        elif largest != 1:
            log_mass += math.log(largest)
            for a in range(k):
                below[v, a] /= largest
        drawn = 0.0
        for b in range(k):
            drawn += frequencies[b] * below[v, b]
        for a in range(k):
            messages[v, a] = (1 - forgotten[v]) * below[v, a] + forgotten[v] * drawn
        if len(tables):
            _add_moved(tables[octave[v]], weights[v], below[v], sums, messages[v])
        for a in range(k):
            messages[v, a] = max(messages[v, a], _LEAST)
        above = parent[v]
        if above < 0:
            log_mass += math.log(messages[v, 0])
        elif is_hub[above]:
            for a in range(k):
                below[above, a] += math.log(messages[v, a])
        else:
            for a in range(k):
                below[above, a] *= messages[v, a]
    return log_mass


@lean_kernel
def _down(
    parent: Ints,
    forgotten: Floats,
    frequencies: Floats,
    octave: Ints,
    weights: Floats,
    tables: Floats,
    below: Floats,
    outside: Floats,
    posterior: Floats,
    sums: Floats,
    by_table: Floats,
) -> None:
    """Turn the messages in ``outside`` into u, so that ∂ ln L / ∂P[a, b] is u[a] · below[b] on a branch.

    With tables, add that up in ``by_table``, as [octave, b, (length, a)].
    """
    n, k = below.shape
    for v in range(n):
        total = 0.0
        for a in range(k):
            outside[v, a] = (posterior[parent[v], a] if parent[v] >= 0 else frequencies[a]) / outside[v, a]
            total += outside[v, a]
        if v + 1 < n and parent[v + 1] == v:  # Only children read it.
            for b in range(k):
                posterior[v, b] = (1 - forgotten[v]) * outside[v, b] + forgotten[v] * frequencies[b] * total
            if len(tables):
                _add_moved(tables[octave[v]], weights[v], outside[v], sums, posterior[v])
            for b in range(k):
                posterior[v, b] *= below[v, b]
        if len(tables):
            _add_slope(weights[v], outside[v], below[v], sums, by_table[octave[v]])
