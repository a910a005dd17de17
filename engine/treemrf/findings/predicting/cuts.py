"""Cutting a numeric column where it tells most about a target."""

import numpy as np

from treemrf.columns.table import Table
from treemrf.core.arrays import Floats, Ints

_MOST_PLACES = 256
_DEPTH = 4


def numbers_of(table: Table) -> dict[int, Floats]:
    """Return the values behind each column that is in bins, with NaN for a blank or a word."""
    if table.source is None:
        return {}
    found, cells = {}, {column.name: column for column in table.source.columns}
    for j, plan in enumerate(plan for plan in table.plans if plan.use != "aside"):
        if plan.use == "bins" and plan.scale is not None and plan.source in cells:
            column, codes = cells[plan.source], table.codes[:, j]
            values = plan.scale.values(column.values)[column.codes[table.source_rows]]
            found[j] = np.where((codes >= 0) & (codes <= len(plan.edges)), values, np.nan)
    return found


def telling_cuts(values: Floats, classes: Ints, weights: Floats) -> Floats:
    """Return ascending cuts, by halving for as long as that shortens the description of the classes.

    This is the rule of Fayyad and Irani (1993), tried at up to 256 places.

    >>> telling_cuts(np.arange(40.0), np.arange(40) // 30, np.ones(40)).tolist()
    [29.5]
    """
    known = ~np.isnan(values)
    values, classes, weights = values[known], classes[known], weights[known]
    ordered = np.sort(values)
    after = np.flatnonzero(ordered[1:] > ordered[:-1])
    if not len(after):
        return np.empty(0)
    after = after[:: len(after) // _MOST_PLACES + 1]
    places = ordered[after] / 2 + ordered[after + 1] / 2
    below = np.zeros((len(places) + 2, classes.max() + 1))
    np.add.at(below, (np.searchsorted(places, values) + 1, classes), weights)
    return places[np.array(_halved(below.cumsum(axis=0), 0, len(places) + 1, _DEPTH), np.int64) - 1]


def _halved(below: Floats, low: int, high: int, depth: int) -> list[int]:
    """``below[k]`` counts the classes in the first k stretches."""
    whole = below[high] - below[low]
    if depth == 0 or high - low < 2 or whole.sum() <= 2:
        return []
    left = below[low + 1 : high] - below[low]
    best = int((_cost(left) + _cost(whole - left)).argmin())
    parts = np.array([whole, left[best], whole - left[best]])
    costs, kinds = _cost(parts), (parts > 1e-9).sum(axis=1)
    tables = kinds * costs / np.maximum(parts.sum(axis=1), 1e-9)
    price = np.log(whole.sum() - 1) + np.log(max(3.0 ** kinds[0] - 2, 1)) - tables[0] + tables[1:].sum()
    if costs[0] - costs[1:].sum() <= price:
        return []
    cut = low + 1 + best
    return [*_halved(below, low, cut, depth - 1), cut, *_halved(below, cut, high, depth - 1)]


def _cost(counts: Floats) -> Floats:
    """Return rows times entropy for each line of counts."""
    counts = np.maximum(counts, 1e-300)
    return np.asarray((counts * (np.log(counts.sum(axis=1, keepdims=True)) - np.log(counts))).sum(axis=1))
