"""The learner that predicts with groups of rows, and fits them again as the rows come."""

import math
from typing import Any

import numpy as np

from treemrf.core.arrays import Floats, Ints
from treemrf.core.progress import as_one_step
from treemrf.learning.counts.bulk import counts_of
from treemrf.learning.counts.logs import hindsight_logs
from treemrf.learning.counts.tally import new_tally
from treemrf.learning.forests.structure import Structure, structure_of
from treemrf.learning.game import ROUND
from treemrf.learning.hindsight import Referee
from treemrf.learning.mixture.choice import MOST_GROUPS, clearly_gains
from treemrf.learning.mixture.em import Rows, Schedule, fit_mixture
from treemrf.learning.mixture.model import Mixture, softmax
from treemrf.learning.settings import Settings
from treemrf.learning.table_run import TableRun
from treemrf.model.tree import Forest

_GROWTH = 1.25
_REFIT = Schedule(forests=2, rounds=8)
_FEWEST_ROWS_EACH = 10
_INDEPENDENT = 0  # In place of a number of groups.
_BLENDING_ROUNDS = 20


class MixtureRun(TableRun):
    """The mixture's rounds on a table. Whenever the rows have grown by a quarter, EM goes on from its fit.

    It predicts with a blend of the models of ``groups``, of half and of twice as many, and of independent
    columns, in the shares that would have been best for the last rows. The smaller becomes ``groups`` if it
    predicted those as well, and the larger if clearly better. Blanks are summed out.
    """

    SETTINGS = ("seed",)
    _STAGE = "Fitting the mixture"

    def __init__(self, table: Any, settings: Settings | None = None, test: Any = None) -> None:
        self._sit_down(table, settings, test)
        super().__init__(np.dtype(ROUND), self.test is not None, self.rows)
        self.groups = 1
        self._fits: dict[int, Mixture] = {}
        self._credit: dict[int, float] = {}

    def final_edges(self) -> Structure:
        """Return the forest that the groups share. Its strengths are mutual information over all rows."""
        last, sizes = self.compute()._fits.get(self.groups), self.table.state_counts
        tally = new_tally(counts_of(self.table.codes, sizes), hindsight_logs(sizes, self.rows))
        return structure_of(tally, np.full(len(sizes), -1) if last is None else last.layout.parent.copy())

    def _play_rest(self, threads: int | None) -> None:
        referee = Referee(self.table)
        while (start := self.done) < self.rows:
            stop = min(max(math.ceil(_GROWTH * start), start + 1), self.rows)
            rows, records = self.table.codes[start:stop], np.zeros(stop - start, ROUND)
            with as_one_step(self._STAGE, start / self.rows):
                fits = self._refitted(start)
                logs = self._logs(fits, rows)
                records["loss"] = self._blended(logs)
                records["best_loss"] = referee.best_losses(start, stop)
                if self.test is not None:
                    records["test_loss"] = self._blended(self._logs(fits, self.test.codes)).mean()
            self._fits, self._credit, self.groups = fits, _credit(logs), self._next_groups(logs)
            self._keep(records, start)

    def _refitted(self, t: int) -> dict[int, Mixture]:
        """Return the models by their numbers of groups, fitted to the first ``t`` rows."""
        if t == 0:
            return {}
        seen = self.table.take(slice(t))
        fits = {_INDEPENDENT: Rows(seen).mixture(Forest(len(seen.names), []), np.ones((t, 1)))}
        for groups in (self.groups // 2, self.groups, 2 * self.groups):
            if 1 <= groups <= min(MOST_GROUPS, max(t // _FEWEST_ROWS_EACH, 1)):
                start = self._fits.get(groups) or (fits.get(groups // 2) if groups > 1 else None)
                fits[groups] = fit_mixture(seen, groups, self.settings.seed, start=start, schedule=_REFIT)
        return fits

    def _logs(self, fits: dict[int, Mixture], rows: Ints) -> dict[int, Floats]:
        """Return each model's ln P(row). Before any is fitted, all answers are alike."""
        if not fits:
            return {1: (rows >= 0) @ -np.log(self.table.state_counts.astype(float))}
        return {groups: model.log_prob(rows) for groups, model in fits.items()}

    def _blended(self, logs: dict[int, Floats]) -> Floats:
        """Return the rows' losses. A model that is new gets the mean share."""
        usual = np.mean([*self._credit.values()] or [1])
        credit = np.array([self._credit.get(groups, usual) for groups in logs])
        return -softmax(np.column_stack([*logs.values()]) + np.log(credit / credit.sum()))[1]

    def _next_groups(self, logs: dict[int, Floats]) -> int:
        own, fewer, more = logs[self.groups], self.groups // 2, 2 * self.groups
        if more in logs and clearly_gains(logs[more] - own, None):
            return more
        return fewer if fewer and (logs[fewer] - own).sum() >= 0 else self.groups


def _credit(logs: dict[int, Floats]) -> dict[int, float]:
    """Return, by EM, how many of these rows each model accounts for in their best blend, plus one."""
    table, credit = np.column_stack([*logs.values()]), np.ones(len(logs))
    for _ in range(_BLENDING_ROUNDS):
        credit = softmax(table + np.log(credit))[0].sum(axis=0) + 1
    return dict(zip(logs, credit.tolist(), strict=True))
