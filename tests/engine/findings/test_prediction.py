import numpy as np
import pytest

from treemrf import MISSING, Table
from treemrf.findings import Findings


def chain(rows, seed):
    """The target hangs from the first of five columns, each a noisy copy of the one before."""
    random = np.random.default_rng(seed)
    codes = random.integers(0, 4, (rows, 6))
    for j in range(1, 5):
        codes[:, j] = np.where(random.random(rows) < 0.7, codes[:, j - 1], codes[:, j])
    chances = np.array([0.1, 0.3, 0.7, 0.9])
    codes[:, 5] = random.random(rows) < chances[codes[:, 0]]
    return codes, chances


def loss(yes, truth):
    return -np.log(np.where(truth, yes, 1 - yes)).mean()


@pytest.mark.parametrize("order", [[0, 1, 2, 3, 4, 5], [4, 2, 0, 1, 3, 5]])
def test_on_a_tree_the_prediction_is_nearly_the_truths_and_says_how_good_it_is(order):
    (codes, chances), (fresh, _) = chain(1500, 0), chain(20_000, 1)
    found = Findings(codes[:, order]).prediction(5)
    ours = loss(found.probabilities(fresh[:, order])[:, 1], fresh[:, 5])
    assert ours < loss(chances[fresh[:, 0]], fresh[:, 5]) + 0.005
    assert found.log_loss == pytest.approx(loss(chances[codes[:, 0]], codes[:, 5]), abs=0.008)
    adds = found.columns["adds"]
    assert adds[0] > 0.05 and adds[1:].between(0, 0.005).all()


def test_where_the_telling_column_is_blank_its_neighbour_stands_in():
    (codes, chances), (fresh, _) = chain(1500, 0), chain(20_000, 1)
    fresh[:, 0] = MISSING
    ours = Findings(codes).prediction(5).probabilities(fresh)[:, 1]
    truth = 0.7 * chances[fresh[:, 1]] + 0.3 * chances.mean()
    assert loss(ours, fresh[:, 5]) < loss(truth, fresh[:, 5]) + 0.005


def test_the_weights_of_the_rows_decide_the_prediction():
    codes = np.tile([[0, 0], [1, 1], [0, 1], [1, 0]], (200, 1))
    table = Table(codes).weighted(np.tile([1.8, 1.8, 0.2, 0.2], 200))
    assert Findings(table).prediction(1).probabilities([[1, MISSING]])[0, 1] == pytest.approx(0.9, abs=0.02)


def test_many_weak_columns_add_up_on_few_rows():
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, (150, 1))
    codes = np.hstack([truth, random.random((150, 100)) < 0.35 + 0.3 * truth])
    assert Findings(codes).prediction(0).accuracy > 0.97
