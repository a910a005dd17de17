import itertools
import tracemalloc

import numpy as np
import pytest
from scipy.special import gammaln

from treemrf import MISSING, Table
from treemrf.learning.mixture.choice import choose_mixture
from treemrf.learning.mixture.em import Schedule, fit_mixture
from treemrf.learning.mixture.pair_counts import sparse_rows
from treemrf.learning.mixture.scores import Rules, pair_scores

SIZES = np.array([2, 3, 2, 4, 2])


def chain_rows(rows=400, blanks=0.25, seed=0):
    random = np.random.default_rng(seed)
    codes = random.integers(0, SIZES, (rows, len(SIZES)))
    for j, above in ((1, 0), (2, 1), (3, 1), (4, 3)):
        codes[:, j] = np.where(random.random(rows) < 0.7, codes[:, above] % SIZES[j], codes[:, j])
    codes[random.random(codes.shape) < blanks] = MISSING
    return Table(codes, states=SIZES.tolist())


def two_kinds(rows=1000, columns=12, share=0.3):
    random = np.random.default_rng(1)
    kind = random.random(rows) < share
    return Table((random.random((rows, columns)) < np.where(kind, 0.85, 0.15)[:, None]).astype(int)), kind


def enumerated(mixture):
    """P(group, every cell), with an axis for each."""
    layout, joint = mixture.layout, np.empty((len(mixture.shares), *SIZES))
    for cells in itertools.product(*map(range, SIZES)):
        lines = [0 if above < 0 else cells[above] + 1 for above in layout.parent]
        entries = [layout.table(mixture.tables, j)[:, lines[j], cells[j]] for j in range(len(SIZES))]
        joint[:, *cells] = mixture.shares * np.prod(entries, axis=0)
    return joint


def matching(joint, row):
    return joint[:, *(slice(None) if cell < 0 else cell for cell in row)].reshape(len(joint), -1).sum(axis=1)


def test_rows_with_blanks_get_what_enumeration_gives():
    table = chain_rows()
    mixture = fit_mixture(table, 3, rules=Rules(np.array([[0, 1], [1, 2], [1, 3], [3, 4]])))
    joint, codes = enumerated(mixture), np.vstack([table.codes[:60], np.full(5, MISSING)])
    assert joint.sum() == pytest.approx(1)
    by_group = np.array([matching(joint, row) for row in codes])
    assert mixture.log_prob(codes) == pytest.approx(np.log(by_group.sum(axis=1)))
    assert mixture.members(codes) == pytest.approx(by_group / by_group.sum(axis=1, keepdims=True))
    beliefs = mixture.beliefs(codes, np.ones(codes.shape, bool))
    for (t, row), j in itertools.product(enumerate(codes), range(5)):
        others = ([*row[:j], v, *row[j + 1 :]] for v in range(SIZES[j]))
        expected = np.array([matching(joint, other) @ mixture.answering[:, j] for other in others])
        assert beliefs[t, mixture.layout.states(j)] == pytest.approx(expected / expected.sum())


def test_pair_scores_are_the_log_bayes_factors_of_fractional_counts():
    table, random = chain_rows(3000), np.random.default_rng(2)
    members, priors = random.random((len(table), 2)) ** 4, [random.uniform(0.01, 2, size) for size in SIZES]
    scores = pair_scores(sparse_rows(table.codes, SIZES), members, np.concatenate(priors))

    def evidence(counts, prior):
        totals = gammaln(counts.sum(axis=-1) + prior.sum()) - gammaln(prior.sum())
        return (gammaln(counts + prior) - gammaln(prior)).sum() - totals.sum()

    expected = np.zeros((5, 5))
    for (i, j), weights in itertools.product(itertools.permutations(range(5), 2), members.T):
        both, counts = (table.codes[:, [i, j]] >= 0).all(axis=1), np.zeros((SIZES[i], SIZES[j]))
        np.add.at(counts, (table.codes[both, i], table.codes[both, j]), weights[both])
        expected[i, j] += evidence(counts, priors[j]) - evidence(counts.sum(axis=0), priors[j])
    assert scores == pytest.approx((expected + expected.T) / 2, abs=2e-3)


def test_two_kinds_of_row_are_found_and_need_no_edges():
    table, kind = two_kinds()
    mixture = choose_mixture(table)
    assert mixture.shares == pytest.approx([1 - kind.mean(), kind.mean()], abs=0.01)
    assert (mixture.members(table.codes).argmax(axis=1) == kind).mean() > 0.99
    assert (mixture.layout.parent < 0).all()


def test_noise_has_one_group():
    assert len(choose_mixture(Table(np.random.default_rng(0).integers(0, 3, (600, 15)))).shares) == 1


def test_a_weight_of_three_is_the_row_three_times():
    table, kind = two_kinds()
    weighted = fit_mixture(table.weighted(1 + 2.0 * kind), 2)
    repeated = fit_mixture(table.take(np.repeat(np.arange(len(table)), 1 + 2 * kind)), 2)
    assert weighted.log_prob(table.codes) == pytest.approx(repeated.log_prob(table.codes), abs=1e-3)


def test_a_warm_start_goes_on_from_where_it_stood():
    table = two_kinds()[0]
    start = fit_mixture(table.take(slice(500)), 2)
    warm = fit_mixture(table, 2, start=start, schedule=Schedule(forests=1, rounds=2))
    assert warm.shares == pytest.approx(fit_mixture(table, 2).shares, abs=2e-3)
    assert len(fit_mixture(table, 4, start=start).shares) == 4


def test_memory_does_not_grow_with_groups_times_rows_times_columns():
    table = two_kinds(3000, 100)[0]
    fit_mixture(table.take(slice(50)), 2)
    tracemalloc.start()
    fit_mixture(table, 32, schedule=Schedule(8, 1, 1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 32 * table.codes.size  # One byte for each would be this much.
