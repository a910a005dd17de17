"""Choosing a rate model by AIC, and saying what the labels cannot tell."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treemrf.core.errors import InputError
from treemrf.core.showing import Brief
from treemrf.core.wording import counted, examples, quoted
from treemrf.evolution.peak_search import Optimum, rare_states
from treemrf.evolution.pruning import Pruning
from treemrf.evolution.rate_fit import FASTEST, RateFitter, parameter_count
from treemrf.inference.evidence import Evidence
from treemrf.model.making.agreement import with_rates
from treemrf.model.mrf import TreeMRF
from treemrf.model.rates import RATE_KINDS, Rates, mean_length

AUTO = "auto"

_LABELS_PER_PARAMETER = 10
_CLOSE_AIC = 2.0
_NO_CHANGES = 0.01  # along all the branches together


class Candidate(NamedTuple):
    """One row of the comparison. A kind that was not fitted has NaN, and a ``remark`` that says why."""

    kind: str
    log_likelihood: float
    parameters: int
    remark: str = ""

    @property
    def aic(self) -> float:
        return 2 * self.parameters - 2 * self.log_likelihood


@dataclass(frozen=True, eq=False, repr=False)
class RateFit(Brief):
    """A model with fitted rates, the ``chosen`` row among the ``candidates``, and what to beware of."""

    model: TreeMRF
    chosen: Candidate
    candidates: tuple[Candidate, ...]
    warnings: tuple[str, ...]

    @property
    def notes(self) -> list[str]:
        """All that there is to report."""
        distinct = RATE_KINDS[:2] if self.model.max_states == 2 else RATE_KINDS
        fitted = [row.kind for row in self.candidates if not row.remark and row.kind in distinct]
        best = "best" if fitted[2:] else "better"
        among = f", the {best} by AIC of {_listed(fitted)}" if fitted[1:] else ""
        likelihood = f"{self.chosen.log_likelihood:,.3f}".replace("-", "−")
        outcome = f"Fitted {self.chosen.kind}{among}: log-likelihood {likelihood}."
        return [outcome, *left_out(self.candidates), *self.warnings]


def left_out(candidates: Sequence[Candidate]) -> list[str]:
    """Return a sentence for each reason that kinds were not fitted."""
    reasons = dict.fromkeys(row.remark for row in candidates if row.remark)
    return [
        f"Did not try {', '.join(row.kind for row in candidates if row.remark == reason)}: {reason}."
        for reason in reasons
    ]


def _listed(kinds: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(kinds[:-1]), *kinds[-1:]]))


def fit_rates(model: TreeMRF, evidence: Evidence, kind: str = AUTO) -> RateFit:
    """Fit ER, F81, SYM or ARD by maximum likelihood, or take the best by AIC that the labels can support.

    >>> from treemrf import agreement_model
    >>> path = agreement_model(5, [[0, 1], [1, 2], [2, 3], [3, 4]])
    >>> fit = fit_rates(path, Evidence([0, 0, 0, 1, 1]))
    >>> fit.chosen.kind, round(fit.model.agreement, 3)
    ('ER', 0.75)
    """
    kind = rate_kind(kind)
    if model.rates is None:
        raise InputError("This model has tables of its own, so it has no rates to fit.")
    pruning = Pruning(model, evidence)
    k, labels = model.max_states, len(pruning.informative)
    if labels < 2:
        raise InputError("Fitting rates needs at least two labels.")
    fitter, candidates = RateFitter(pruning), []
    for each in (kind,) if kind in RATE_KINDS else RATE_KINDS:
        remark = "" if kind == each else _why_not(each, model, pruning)
        log_likelihood = math.nan if remark else fitter.fit(each).log_likelihood
        candidates.append(Candidate(each, log_likelihood, parameter_count(each, k), remark))
    chosen, *rivals = sorted((row for row in candidates if not row.remark), key=lambda row: row.aic)
    optimum = fitter.fit(chosen.kind)
    between = optimum.between / mean_length(model.lengths)
    rates = (
        Rates.equal(between[0, 1], k, model.lengths)
        if chosen.kind == "ER"
        else Rates.of(between, chosen.kind)
    )
    fitted = with_rates(model, rates)
    warnings = _doubts(fitted, pruning, chosen, optimum)
    if close := [row.kind for row in rivals if 0 < row.aic - chosen.aic < _CLOSE_AIC]:
        warnings.append(f"{close[0]} fits about as well, so trust only the ancestors on which both agree.")
    return RateFit(fitted, chosen, tuple(candidates), tuple(warnings))


def rate_kind(text: str) -> str:
    """Return `AUTO` or one of the `RATE_KINDS`, given in any letter case."""
    for kind in (AUTO, *RATE_KINDS):
        if kind.casefold() == str(text).casefold():
            return kind
    raise InputError(f"There are no rates called {quoted(str(text))}. Use auto, ER, F81, SYM or ARD.")


def _is_supported(parameters: int, labels: int) -> bool:
    return parameters == 1 or labels >= _LABELS_PER_PARAMETER * parameters


def _why_not(kind: str, model: TreeMRF, pruning: Pruning) -> str:
    labels = len(pruning.informative)
    if not _is_supported(parameter_count(kind, pruning.k), labels):
        return f"too many parameters for {counted(labels, 'label')}"
    if rare := _rare_names(kind, model, pruning):
        return f"too few labels in {rare} for the {2 * (pruning.k - 1)} rates of a state"
    return ""


def _rare_names(kind: str, model: TreeMRF, pruning: Pruning) -> str:
    rare = [model.states[0][state] for state in rare_states(pruning, kind)]
    return examples(rare) if rare else ""


def _doubts(model: TreeMRF, pruning: Pruning, chosen: Candidate, optimum: Optimum) -> list[str]:
    assert model.rates is not None
    k, labels, between = model.max_states, len(pruning.informative), optimum.between
    doubts = []
    if model.lengths is None:
        doubts.append("The tree has no branch lengths, so each branch counts as 1.")
    if not _is_supported(chosen.parameters, labels):
        doubts.append(
            f"{counted(labels, 'label')} cannot support the {chosen.parameters} parameters of {chosen.kind}, "
            f"which want {_LABELS_PER_PARAMETER} each. The ancestors may look surer than they are."
        )
    fastest = between.max(axis=0).sum() if chosen.kind in ("ER", "F81") else between.max()
    free_shares = k - 1 if chosen.kind in ("F81", "ARD") else 0
    unrelated = Candidate("", pruning.unrelated(model.rates.frequencies(k)), free_shares)
    if unrelated.aic - chosen.aic < _CLOSE_AIC:
        doubts.append(
            "The labels are about as likely if relatives are no more alike than strangers, "
            "so they say little about the rates or the ancestors."
        )
    if fastest > 0.99 * FASTEST:
        doubts.append("The fit ended on the upper bound of a rate: changes are too frequent to count.")
    never = np.argwhere((between * pruning.spans.sum() < _NO_CHANGES) & ~np.eye(k, dtype=bool))
    if len(never):
        states = model.states[0]
        shown = examples([f"{states[a]} → {states[b]}" for a, b in never[:4]])
        doubts.append(
            f"The fit ended at the lower bound, next to zero, for {counted(len(never), 'rate')}: {shown}. "
            "The labels need no such change, which does not show that there is none."
        )
    if optimum.peaks > 1:
        doubts.append(
            f"The likelihood of {chosen.kind} has several peaks, on which some ancestors may differ. "
            f"These rates are the highest of the {optimum.peaks} found."
        )
    if rare := _rare_names(chosen.kind, model, pruning):
        doubts.append(f"Ancestors in {rare} rest on fewer labels than rates, so they may be an artefact.")
    if not optimum.converged:
        doubts.append(
            f"The search for the {chosen.kind} rates did not come to rest, so better ones may exist."
        )
    return doubts
