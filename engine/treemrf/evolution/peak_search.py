"""The search for the best SYM or ARD rates, whose likelihood may have several peaks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from treemrf.core.arrays import Floats
from treemrf.core.progress import report
from treemrf.evolution.length_grid import FINE_POINTS, ROUGH_POINTS
from treemrf.evolution.pruning import Pruning

_CLIMBS, _CLIMBS_IF_PEAKS_DIFFER = 4, 7
_MOST_WAYS = 20
_PASSING_RATE = 0.5
_SAME_HEIGHT = 0.1

# In the units of `PeakSearch._climb`, which are about a standard error:
_FLAT = {ROUGH_POINTS: 0.03, FINE_POINTS: 0.002}  # the slope at which a climb ends
_CLEAR_OF_ZERO = 0.5  # At zero every slope is zero, so no climb starts there.


class Optimum(NamedTuple):
    """``between`` has the rate from each state to each other, for a branch of mean length.

    ``peaks`` counts the heights at which climbs ended.
    """

    log_likelihood: float
    between: Floats
    converged: bool
    peaks: int = 1


def rare_states(pruning: Pruning, kind: str) -> list[int]:
    """Return the states that have fewer labels than ARD gives them rates, the rarest first.

    With two states ARD is F81, which has no hidden way between states.
    """
    seen = pruning.informative.sum(axis=0)
    rare = np.flatnonzero(seen < 2 * (pruning.k - 1)).tolist() if kind == "ARD" and pruning.k > 2 else []
    return sorted(rare, key=lambda state: seen[state])


class PeakSearch:
    def __init__(self, pruning: Pruning, kind: str, slowest: float, fastest: float) -> None:
        self._pruning, self._kind, self._slowest, self._fastest = pruning, kind, slowest, fastest
        pairs = 1 - np.eye(pruning.k)
        self._free = np.nonzero(np.triu(pairs) if kind == "SYM" else pairs)
        self._peaks: list[Optimum] = []
        commonest = np.argsort(-pruning.informative.sum(axis=0), kind="stable")
        self._ways = [(a, b) for a in rare_states(pruning, kind) for b in commonest if a != b][:_MOST_WAYS]

    def best(self, simpler: Sequence[Optimum], typical: float) -> Optimum:
        """Climb roughly from each start, and then finely from the highest end."""
        for start in self._starts(simpler, typical):
            self._peaks.append(self._climb(start, ROUGH_POINTS))
        top = self._climb(_highest(self._peaks).between, FINE_POINTS)
        return _highest([top, *simpler])._replace(peaks=self._distinct_peaks())

    def _starts(self, simpler: Sequence[Optimum], typical: float) -> Iterator[Floats]:
        yield from (each.between for each in simpler)
        random = np.random.default_rng(0)
        while len(self._peaks) < (_CLIMBS if self._distinct_peaks() == 1 else _CLIMBS_IF_PEAKS_DIFFER):
            yield typical * random.lognormal(size=(self._pruning.k, self._pruning.k))
        # Lineages may pass unseen through a rare state on the way into another, and each way is a peak.
        for rare, target in self._ways:
            start = _highest(self._peaks).between.copy()
            start[rare], start[:, rare] = 0, typical
            start[rare, target], start[target, rare] = _PASSING_RATE, 0
            yield start

    def _distinct_peaks(self) -> int:
        heights = np.sort([peak.log_likelihood for peak in self._peaks])
        return 1 + int((np.diff(heights) > _SAME_HEIGHT).sum())

    def _climb(self, start: Floats, points: int) -> Optimum:
        """Climb in x = 2 √(rate × time spent in the old state): twice the root of a count of changes.

        In those units ln L curves about equally every way, and a rate of zero is an ordinary peak.
        """
        from scipy.optimize import minimize  # slow to import

        rates = np.clip(start[self._free], self._slowest, self._fastest)
        scale = 4 * (self._evaluate(rates, points)[2] + 1)

        def descent(x: Floats) -> tuple[float, Floats]:
            log_likelihood, slope, _ = self._evaluate(self._slowest + x * x / scale, points)
            return -log_likelihood, -2 * slope * x / scale

        first, limit = np.maximum(np.sqrt(rates * scale), _CLEAR_OF_ZERO), np.sqrt(self._fastest * scale)
        options = {"maxiter": 5000, "maxcor": 30, "ftol": 1e-13, "gtol": _FLAT[points]}
        bounds = np.column_stack([-limit, limit])
        end = minimize(descent, first, method="L-BFGS-B", jac=True, bounds=bounds, options=options)
        return Optimum(-float(end.fun), self._square(self._slowest + end.x**2 / scale), end.status != 1)

    def _evaluate(self, rates: Floats, points: int) -> tuple[float, Floats, Floats]:
        """Return ln L, its slope in each free rate, and the time for which that rate applies."""
        most_climbs = _CLIMBS_IF_PEAKS_DIFFER + len(self._ways) + 1
        report(f"Fitting {self._kind}", len(self._peaks) / most_climbs)
        log_likelihood, slope, times = self._pruning.general(self._square(rates), points)
        exposure = np.broadcast_to(np.maximum(times, 0)[:, None], slope.shape)
        return log_likelihood, self._mirrored(slope)[self._free], self._mirrored(exposure)[self._free]

    def _square(self, rates: Floats) -> Floats:
        between = np.zeros((self._pruning.k, self._pruning.k))
        between[self._free] = rates
        return self._mirrored(between)

    def _mirrored(self, square: Floats) -> Floats:
        return square + square.T if self._kind == "SYM" else square


def _highest(peaks: Sequence[Optimum]) -> Optimum:
    return max(peaks, key=lambda peak: peak.log_likelihood)
