"""The rates of each kind under which the labels are most probable."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from treemrf.core.arrays import Floats
from treemrf.core.progress import report
from treemrf.evolution.peak_search import Optimum, PeakSearch
from treemrf.evolution.pruning import Pruning

FASTEST = 30.0
"""The bound on a rate, for a branch of mean length. By then such a branch keeps nothing of its start."""

_FEWEST_CHANGES = 1e-5  # in the whole tree, which is the lower bound on a rate
_LOG_RAREST = -20.0
_SCAN_STEP = 1.0
_SEARCH = {"maxiter": 5000, "maxcor": 30, "ftol": 1e-12, "gtol": 1e-5}

Objective = Callable[[Floats], tuple[float, Floats]]


def parameter_count(kind: str, k: int) -> int:
    return {"ER": 1, "F81": k, "SYM": k * (k - 1) // 2, "ARD": k * (k - 1)}[kind]


class RateFitter:
    """Fits each kind once, starting from the optima of the kinds that it contains, and from elsewhere."""

    def __init__(self, pruning: Pruning) -> None:
        self._pruning, self._k = pruning, pruning.k
        self._bounds = math.log(_FEWEST_CHANGES / len(pruning.spans)), math.log(FASTEST)
        self._optima: dict[str, Optimum] = {}

    def fit(self, kind: str) -> Optimum:
        if self._k == 2:  # Two states have no rates that ER and F81 lack.
            kind = {"SYM": "ER", "ARD": "F81"}.get(kind, kind)
        if kind not in self._optima:
            fit = {"ER": self._equal, "F81": self._f81}.get(kind)
            self._optima[kind] = fit() if fit else self._general(kind)
        return self._optima[kind]

    def _equal(self) -> Optimum:
        uniform = np.full(self._k, 1 / self._k)

        def objective(x: Floats) -> tuple[float, Floats]:
            report("Fitting ER")
            log_likelihood, slope, _ = self._pruning.f81(math.exp(x[0]), uniform)
            return log_likelihood, slope * np.exp(x)

        scan = np.arange(self._bounds[1], self._bounds[0], -_SCAN_STEP)[::-1, None]
        start = max(scan, key=lambda x: round(objective(x)[0], 9))
        log_likelihood, x, converged = _climb("ER", objective, [start], [self._bounds])
        return Optimum(log_likelihood, _into(math.exp(x[0]) * uniform), converged)

    def _f81(self) -> Optimum:
        def unpack(x: Floats) -> tuple[float, Floats]:
            return math.exp(x[0]), np.exp(x[1:]) / np.exp(x[1:]).sum()

        def objective(x: Floats) -> tuple[float, Floats]:
            decay, frequencies = unpack(x)
            log_likelihood, by_decay, by_frequency = self._pruning.f81(decay, frequencies)
            by_logit = frequencies * (by_frequency - by_frequency @ frequencies)
            return log_likelihood, np.append(by_decay * decay, by_logit)

        labels = self._pruning.informative
        seen = (labels / labels.sum(axis=1, keepdims=True)).sum(axis=0) + 0.5
        shares, decay = seen / seen.sum(), self.fit("ER").between[0, 1] * self._k
        # A rare state that comes and goes quickly makes as many changes as ER does, at a far higher decay.
        as_often = decay * (1 - 1 / self._k) / (1 - shares @ shares)
        starts = [(decay, np.ones(self._k)), (as_often, shares), (max(5 * as_often, 1), shares)]
        bounds = [self._bounds, *[(_LOG_RAREST, -_LOG_RAREST)] * self._k]
        found = _climb("F81", objective, [np.log(np.append(*start)) for start in starts], bounds)
        decay, frequencies = unpack(found[1])
        return Optimum(found[0], _into(decay * frequencies), found[2])

    def _general(self, kind: str) -> Optimum:
        simpler = [self.fit(each) for each in (("ER",) if kind == "SYM" else ("F81", "SYM"))]
        # Faster rates lie on a plateau, where a climb would find no slope.
        typical = min(self.fit("ER").between[0, 1], 1 / self._k)
        return PeakSearch(self._pruning, kind, *np.exp(self._bounds)).best(simpler, typical)


def _into(rates: Floats) -> Floats:
    """Return the rates between states, where each depends only on the state that it leads to."""
    return np.where(np.eye(len(rates)), 0, rates)


def _climb(
    kind: str, objective: Objective, starts: Sequence[Floats], bounds: Sequence[tuple[float, float]]
) -> tuple[float, Floats, bool]:
    """Return the highest value reached from any start, where it is, and whether the search came to rest."""
    from scipy.optimize import minimize  # slow to import

    def descent(x: Floats, done: float, scale: float) -> tuple[float, Floats]:
        report(f"Fitting {kind}", done)
        value, slope = objective(x)
        return -value / scale, -slope / scale

    peaks = []
    for index, start in enumerate(starts):
        start = np.clip(start, *np.transpose(bounds))
        # The first step is as long as the slope, and a long one would land on the plateau of fast rates.
        scale = max(float(np.abs(objective(start)[1]).max()), 1.0)
        options = _SEARCH | {"gtol": _SEARCH["gtol"] / scale}
        arguments = index / len(starts), scale
        end = minimize(descent, start, arguments, "L-BFGS-B", jac=True, bounds=bounds, options=options)
        peaks.append((-float(end.fun) * scale, end.x, end.status != 1))
    return max(peaks, key=lambda peak: peak[0])
