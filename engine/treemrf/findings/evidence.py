"""S_ijk, the log Bayes factor that columns i and j go together, by an effect of the k-th size.

Their joint shares are drawn from a Dirichlet distribution about the product of their own shares. Its
concentration κ is the number of rows at which the effect is as large as chance, so a large κ is a weak one.
The factor takes both columns' own counts as given, so that on noise its mean is near 1 even in few rows.
"""

import numpy as np

from treemrf.columns.table import Table
from treemrf.core.arrays import Floats, Ints, offsets_of
from treemrf.core.jit import lean_kernel, step
from treemrf.core.limits import check_memory
from treemrf.core.progress import report
from treemrf.findings.cells import weights_of
from treemrf.learning.mixture.pair_counts import NO_COUNT, count_pairs, sparse_rows, start_tally
from treemrf.learning.mixture.scores import CURVE, log_gamma

_CONCENTRATIONS = 2.0 * 4.0 ** np.arange(10)
_TINY = 1e-9


def pair_evidence(table: Table) -> Floats:
    """Return S as (pairs, sizes), each pair on the weighted rows that have both columns.

    The pairs are in the order of `numpy.triu_indices`. The sizes end where the rows could show none weaker.
    """
    weights, n = weights_of(table), len(table.names)
    concentrations = _CONCENTRATIONS[: max(np.searchsorted(_CONCENTRATIONS, weights.sum(), "right"), 1)]
    check_memory(4 * n * n * len(concentrations), f"Scoring the pairs of {n:,} columns")
    found = np.zeros((n * (n - 1) // 2, len(concentrations)))
    rows, pairs = sparse_rows(table.codes, table.state_counts), offsets_of(np.arange(n - 1, 0, -1))
    tally, block = start_tally(rows, weights), np.empty(rows.block)
    for i in range(n - 1):
        report("Scoring pairs of columns", pairs[i] / len(found))
        count_pairs(tally, i, block)
        _score(block, rows.first, i, concentrations, CURVE, found[pairs[i] :])
    return found


@lean_kernel
def _score(block: Floats, first: Ints, i: int, concentrations: Floats, curve: Floats, found: Floats) -> None:
    """Fill in column i's pairs. Each pair's margins are put where its blanks were counted."""
    height = first[i + 1] - first[i]
    for j in range(i + 1, len(first) - 1):
        low, high = first[j], first[j + 1]
        for b in range(low, high):
            block[0, b] = 0.0
        for a in range(1, height):
            block[a, low] = 0.0
            for b in range(low + 1, high):
                block[a, b] *= block[a, b] >= NO_COUNT
                block[a, low] += block[a, b]
                block[0, b] += block[a, b]
            block[0, low] += block[a, low]
        total, down, across = block[0, low], block[1:height, low], block[0, low + 1 : high]
        for k in range(len(concentrations) if total > 0 else 0):
            concentration = concentrations[k]
            score = -_rising(concentration, total, curve)
            for a in range(len(down)):
                scale = concentration * down[a] / total / total
                for b in range(len(across)):
                    score += _rising(scale * across[b], block[a + 1, low + 1 + b], curve)
            score -= _margins(down, across, total, concentration, curve) / 2
            score -= _margins(across, down, total, concentration, curve) / 2
            found[j - i - 1, k] = score


@step
def _rising(prior: float, count: float, curve: Floats) -> float:
    """ln Γ(prior + count) - ln Γ(prior)."""
    prior = max(prior, _TINY)
    return log_gamma(prior + count, curve) - log_gamma(prior, curve) if count > 0 else 0.0


@step
def _margins(one: Floats, other: Floats, total: float, concentration: float, curve: Floats) -> float:
    """ln P(one column's cells) + ln P(the other's | those), from their counts.

    The second has no closed form. It is taken as Dirichlet too, with a concentration to fit its variance.
    """
    found, spread = -_rising(concentration, total, curve), 0.0
    for count in one:
        found += _rising(concentration * count / total, count, curve)
        spread += count * count / total * (total + concentration) / (total + concentration * count)
    matched = max((total - 1) / max(spread - 1, 1e-6) - 1, concentration)
    for count in other:
        found += _rising(matched * count / total, count, curve)
    return found - _rising(matched, total, curve)
