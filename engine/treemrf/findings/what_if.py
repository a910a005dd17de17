"""What to expect once some answers are fixed, from the model and from the matching rows."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from treemrf.columns.table import Table
from treemrf.core.arrays import Bools, Floats
from treemrf.findings.cells import answer_counts, answer_names, weights_of
from treemrf.findings.skips import Skips
from treemrf.learning.mixture.layout import Layout
from treemrf.learning.mixture.model import Mixture, softmax
from treemrf.model.propagation import MISSING

_Z = 1.959964  # for 95% intervals
_LEAST_DISAGREEMENT = 0.02
_WORTHS = 2.0 * 4.0 ** np.arange(10)  # how many rows the model's figure may count for
_log_gamma = np.vectorize(math.lgamma, [float])


def matching_rows(table: Table, fixed: Mapping[int, int]) -> Bools:
    return np.asarray((table.codes[:, list(fixed)] == list(fixed.values())).all(axis=1))


def what_if(
    table: Table, mixture: Mixture, skips: Skips, everyone: Floats, fixed: Mapping[int, int]
) -> pd.DataFrame:
    """Return a row for each answer of each column that is not fixed. Those that move most come first."""
    layout, asked = mixture.layout, np.full((1, len(table.names)), MISSING)
    asked[0, list(fixed)] = list(fixed.values())
    model = skips.weigh(asked, mixture.beliefs(asked))[0]

    column_of = np.repeat(np.arange(len(table.names)), layout.sizes)
    matching = table.take(np.flatnonzero(matching_rows(table, fixed)))
    weights = weights_of(matching)
    counts = answer_counts(matching, weights)
    rows, squares = (layout.totals(answer_counts(matching, each))[column_of] for each in (None, weights**2))
    observed = layout.normalised(counts)
    with np.errstate(invalid="ignore"):
        effective = layout.totals(counts)[column_of] ** 2 / squares
        low, high = wilson(observed, effective)
    applies = ~skips.not_asked(asked)[0, column_of] | (rows > 0)
    model[~applies] = np.nan
    estimate = _corrected(layout, model, np.nan_to_num(observed * effective))

    # Chance in the matching rows shifts the estimate a little, so the model or the interval must bear it out.
    borne_out = np.fmax(abs(model - everyone), np.maximum(low - everyone, everyone - high))
    shifts = np.nan_to_num(np.minimum(abs(estimate - everyone), borne_out))
    moved = np.maximum.reduceat(shifts, layout.first[:-1])
    columns, answers = answer_names(table)
    frame = pd.DataFrame(
        {
            "column": columns,
            "answer": answers,
            "estimate": estimate,
            "model": model,
            "observed": observed,
            "low": low,
            "high": high,
            "rows": rows.astype(np.int64),
            "everyone": everyone,
            "moved": moved[column_of],
            "disagree": ((model < low) | (model > high)) & (abs(model - observed) > _LEAST_DISAGREEMENT),
            "applies": applies,
        }
    )
    frame = frame[~np.isin(column_of, list(fixed))]
    return frame.sort_values("moved", ascending=False, kind="stable", ignore_index=True)


def _corrected(layout: Layout, model: Floats, counts: Floats) -> Floats:
    """Return the mean shares, given these counts, under a Dirichlet prior about the model's.

    The prior's worth in rows is averaged out, so the model gives way as far as the counts contradict it.
    """
    priors, rows = np.outer(_WORTHS, np.maximum(np.nan_to_num(model), 1e-9)), layout.totals(counts)
    logs = np.add.reduceat(_log_gamma(priors + counts) - _log_gamma(priors), layout.first[:-1], axis=1)
    logs -= _log_gamma(_WORTHS[:, None] + rows) - _log_gamma(_WORTHS[:, None])
    kept = (softmax(logs.T)[0] * _WORTHS / (_WORTHS + rows[:, None])).sum(axis=1)
    kept, rows = np.repeat(kept, layout.sizes), np.repeat(rows, layout.sizes)
    return np.asarray(kept * model + (1 - kept) * counts / np.maximum(rows, 1e-9))


def wilson(share: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """Return Wilson's 95% interval for a share of so many rows.

    >>> np.round(wilson(np.array(0.5), np.array(100.0)), 3).tolist()
    [0.404, 0.596]
    """
    middle = (share * rows + _Z**2 / 2) / (rows + _Z**2)
    half = _Z * np.sqrt(share * (1 - share) * rows + _Z**2 / 4) / (rows + _Z**2)
    return np.clip(middle - half, 0, share), np.clip(middle + half, share, 1)
