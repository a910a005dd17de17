from itertools import pairwise

import numpy as np
import pytest

from treemrf.formats.text.numbers import number_texts, run_texts


def test_many_numbers_are_spelled_as_python_spells_each():
    rng = np.random.default_rng(0)
    edges = [0.0, -0.0, 1.0, 1e-4, 9.999e-5, 1e9, 1e9 - 0.5, 1e16, 5e-324, np.inf, -np.inf, np.nan, 0.1]
    wide = rng.normal(size=200_000) * 10.0 ** rng.integers(-8, 18, 200_000)
    values = np.concatenate([edges, rng.random(5000).round(3), 0.5 ** np.arange(30), wide])
    for part in (slice(0, 60_000), slice(0, 3), slice(12, 13), slice(5, 5)):
        assert number_texts(values, part) == [repr(value) for value in values[part].tolist()]


@pytest.mark.parametrize("kind", [np.float64, np.int32])
def test_runs_of_many_numbers_are_joined_as_python_joins_them(kind):
    values = (np.random.default_rng(1).integers(0, 400, 250_000) / 4).astype(kind)
    bounds = np.array([7, 9, 9, 10, 500, 503])
    expected = [", ".join(map(repr, values[start:end].tolist())) for start, end in pairwise(bounds)]
    assert run_texts(values, bounds, ", ") == expected
