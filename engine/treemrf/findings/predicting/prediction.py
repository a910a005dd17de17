"""Predicting one column from the others, and how well that goes on rows that were held out."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from treemrf.columns.table import Table, as_table
from treemrf.core.arguments import seeded
from treemrf.core.arrays import Floats, Ints
from treemrf.core.errors import InputError
from treemrf.core.progress import as_one_step
from treemrf.core.showing import Brief
from treemrf.core.wording import counted, quoted
from treemrf.findings.cells import cross_counts, mutual_information, weights_of
from treemrf.findings.predicting.classifier import Classifier, Numbers, fit_classifier
from treemrf.findings.predicting.cuts import numbers_of
from treemrf.findings.rows import answers_of, with_columns
from treemrf.findings.skips import Skips
from treemrf.learning.mixture.model import softmax
from treemrf.model.propagation import MISSING

FOLDS = 5
_FEWEST_ROWS = 10
_MOST_COLUMNS = 30
_ROWS_PER_COLUMN = 1000  # In each fold, what a column adds is measured on at most this many.
_TRUSTS = np.concatenate([[0], np.geomspace(0.02, 1, 25)])
_MOST_ROWS_FOR_TRUST = 5000
_LEAST_GAIN = 0.01  # of the baseline's log-loss


class Prediction(Brief):
    """How well ``column`` is predicted in the ``rows`` that have it, by five-fold cross-validation.

    ``accuracy`` and ``log_loss`` stand beside ``baseline_accuracy`` and ``baseline_log_loss``, those of the
    column's shares alone. ``confusion`` counts rows, with the true answer down and the predicted across.
    ``columns`` lists those that matter: the nats that each tells ``alone``, and ``adds`` to the others.
    It is empty unless the prediction ``helps``, by a clear gain in log-loss over the baseline.
    """

    _SHOWN = ("column", "rows", "accuracy", "log_loss")

    def __init__(self, table: Table, target: int, skips: Skips, seed: int = 0) -> None:
        self.column, self._target, self._skips = table.names[target], target, skips
        self._table = table = table.take(np.flatnonzero(table.codes[:, target] != MISSING))
        self.rows = len(table)
        if self.rows < _FEWEST_ROWS:
            raise InputError(
                f"{quoted(self.column)} has {counted(self.rows, 'answer')}, "
                f"and testing a prediction needs {_FEWEST_ROWS}."
            )
        self._truth, self._weights = table.codes[:, target], weights_of(table)
        numbers, stage = numbers_of(table), f"Predicting {quoted(self.column)}"
        with as_one_step(stage, 0.0):
            self._classifier = fit_classifier(table, numbers, target)
            alone = self._information(numbers)
        telling = [j for j in alone if self._classifier.telling[j]]
        listed = sorted(telling, key=alone.__getitem__, reverse=True)[:_MOST_COLUMNS]

        # Dealing the rows out in the order of their answers gives each fold its share of each.
        fold_of = np.empty(self.rows, np.int64)
        fold_of[np.lexsort([seeded(seed).random(self.rows), self._truth])] = np.arange(self.rows) % FOLDS
        prior, evidence = np.empty((2, self.rows, len(table.states[target])))
        folds = []
        for fold in range(FOLDS):
            with as_one_step(stage, (fold + 1) / (FOLDS + 2)):
                held = seeded(seed).permutation(np.flatnonzero(fold_of == fold))
                model = fit_classifier(*self._part(numbers, np.flatnonzero(fold_of != fold)), target)
                coded = model.coded(*self._part(numbers, held))
                prior[held], evidence[held] = np.log(model.shares), model.evidence(coded)
                folds.append((held, model, coded[:_ROWS_PER_COLUMN]))

        logits, adds, measured = np.empty(prior.shape), dict.fromkeys(listed, 0.0), 0.0
        with as_one_step(stage, (FOLDS + 1) / (FOLDS + 2)):
            for fold, (held, model, coded) in enumerate(folds):
                trust = self._trust(prior, evidence, np.flatnonzero(fold_of != fold))
                logits[held], some = prior[held] + trust * evidence[held], held[: len(coded)]
                measured += self._weights[some].sum()
                for k in np.flatnonzero(np.isin(model.columns, listed)):
                    without = model.evidence(np.where(np.arange(coded.shape[1]) == k, MISSING, coded))
                    rise = self._loss(prior[some] + trust * without, some) - self._loss(logits[some], some)
                    adds[model.columns[k]] += rise
        self._trusted = self._trust(prior, evidence, np.arange(self.rows))

        self.accuracy, self.log_loss = self._figures(logits)
        self.baseline_accuracy, self.baseline_log_loss = self._figures(prior)
        self.helps = self.log_loss < (1 - _LEAST_GAIN) * self.baseline_log_loss
        answers = table.states[target]
        self.confusion = pd.DataFrame(
            cross_counts(self._truth, logits.argmax(axis=1), (len(answers), len(answers))),
            pd.Index(answers, name="true"),
            pd.Index(answers, name="predicted"),
        )
        found = [(table.names[j], alone[j], max(adds[j], 0) / measured) for j in listed if self.helps]
        self.columns = pd.DataFrame(found, columns=["column", "alone", "adds"])

    def probabilities(self, rows: Any) -> Floats:
        """Return (rows, answers), from each row's other cells."""
        rows = as_table(rows, self._table)
        numbers = numbers_of(rows)
        model = self._classifier if numbers.keys() >= self._classifier.cuts.keys() else self._on_bins
        return softmax(np.log(model.shares) + self._trusted * model.evidence(model.coded(rows, numbers)))[0]

    def predicted(self, rows: Any) -> pd.DataFrame:
        """Return the rows as they were read, with ``predicted``, its ``probability`` and each answer's.

        They are blank in a row to which the question did not apply.
        """
        rows = as_table(rows, self._table)
        chances, not_asked = self.probabilities(rows), self._skips.not_asked(rows.codes)[:, self._target]
        chances[not_asked] = np.nan
        added = {
            "predicted": answers_of(rows, self._target, np.where(not_asked, MISSING, chances.argmax(axis=1))),
            "probability": chances.max(axis=1),
        }
        each = zip(rows.states[self._target], chances.T, strict=True)
        return with_columns(rows, added | {f"P({answer})": own for answer, own in each})

    @cached_property
    def _on_bins(self) -> Classifier:
        """For rows that come as states, without their numbers."""
        return fit_classifier(self._table, {}, self._target)

    def _part(self, numbers: Numbers, rows: Ints) -> tuple[Table, Numbers]:
        return self._table.take(rows), {j: values[rows] for j, values in numbers.items()}

    def _information(self, numbers: Numbers) -> dict[int, float]:
        """Return the nats that each column in use tells about the target, per row that has the target."""
        model, found = self._classifier, {}
        for j, cells in zip(model.columns.tolist(), model.coded(self._table, numbers).T, strict=True):
            counts = cross_counts(
                cells, self._truth, (int(cells.max()) + 1, len(model.shares)), self._weights
            )
            found[j] = mutual_information(counts) * counts.sum() / self._weights.sum()
        return found

    def _trust(self, prior: Floats, evidence: Floats, rows: Ints) -> float:
        """Chosen columns and cuts flatter themselves, so evidence is scaled to fit held-out rows."""
        rows = rows[:: len(rows) // _MOST_ROWS_FOR_TRUST + 1]
        losses = [self._loss(prior[rows] + trust * evidence[rows], rows) for trust in _TRUSTS]
        return float(_TRUSTS[np.argmin(losses)])

    def _loss(self, logits: Floats, rows: Ints) -> float:
        return float(self._weights[rows] @ (softmax(logits)[1] - logits[range(len(rows)), self._truth[rows]]))

    def _figures(self, logits: Floats) -> tuple[float, float]:
        total = float(self._weights.sum())
        right = float(self._weights @ (logits.argmax(axis=1) == self._truth))
        return right / total, self._loss(logits, np.arange(self.rows)) / total
