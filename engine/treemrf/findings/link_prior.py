"""How many links of each size of effect to expect, learned from the table itself.

A forest's prior is the product of its edges' rates, one rate for each size. With e_k edges of size k expected
and r columns left over, the rate is e_k / (r n). One edge and one column over are added as a hyperprior.
"""

import numpy as np

from treemrf.core.arrays import Floats
from treemrf.core.progress import as_one_step, report
from treemrf.learning.average.elimination import arc_probabilities

_STAGE = "Weighing all forests"
_HOPELESS = -100.0
_CHEAP_ROUNDS = 30
_FEWEST_SUMS, _MOST_SUMS, _STEPS_FOR_SUMS = 2, 8, 10**9


def learned_gains(evidence: Floats, n: int) -> tuple[Floats, float]:
    """Return the (n, n) ln W under the most probable rates, and the prior odds that a column has a parent.

    ``evidence`` is `pair_evidence`, which is overwritten.
    """
    top = np.maximum(evidence, _HOPELESS, out=evidence).max(axis=1)
    factors = np.exp(np.subtract(evidence, top[:, None], out=evidence), out=evidence)
    pairs, unlinked = np.triu_indices(n, 1), np.exp(-top) * n * n / 2
    hyperprior = np.full(factors.shape[1], 1 / factors.shape[1])

    def gains_of(edges: Floats) -> Floats:
        gains = np.zeros((n, n))
        gains[pairs] = top + np.log(factors @ (edges + hyperprior) / (n - edges.sum()) / n)
        return gains + gains.T

    edges = np.zeros(len(hyperprior))
    for _ in range(np.clip(_STEPS_FOR_SUMS // n**3, _FEWEST_SUMS, _MOST_SUMS)):
        # EM needs many rounds, and a sum over forests costs O(n³). So between sums each pair is in or out
        # by its own odds, within the room that the other pairs left it. That has the same fixed point.
        room = edge_probabilities(gains_of(edges))[pairs] * (1 + unlinked / (factors @ (edges + hyperprior)))
        for _ in range(_CHEAP_ROUNDS):
            report(_STAGE)
            expected = edges + hyperprior
            edges = expected * (room / (unlinked + factors @ expected) @ factors)
            edges /= max(edges.sum() / max(n - 1, 1), 1)
    return gains_of(edges), float((edges.sum() + 1) / (n - edges.sum()))


def edge_probabilities(gains: Floats) -> Floats:
    """Return how probable each pair is, over all rooted forests, from the symmetric (n, n) ln W."""
    with as_one_step(_STAGE):
        arcs = arc_probabilities(np.zeros(len(gains)), gains).arcs
    return np.asarray(np.minimum(arcs + arcs.T, 1))
