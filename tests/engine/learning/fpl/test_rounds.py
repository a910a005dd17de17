"""The learner against the plain transcription and against enumeration."""

from dataclasses import asdict
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from tests.engine.learning import transcription as plain
from tests.engine.learning.transcription import edge_list, random_rows
from treemrf.columns.table import Table
from treemrf.learning import OnlineLearner, Run, Settings, learn

CURVES = [
    "loss",
    "test_loss",
    "regret",
    "parametric_regret",
    "structural_regret",
    "normalisation",
    "predicted_parametric_regret",
    "edge_count",
]
MIXED = (3, 2, 4, 2, 2)
CASES = {
    "defaults": (MIXED, 0, Settings()),
    "binary, follow the leader": ((2,) * 5, 0, Settings(perturbation=0)),
    "blanks": (MIXED, 0.25, Settings(perturbation=0.2, seed=3)),
    "redraw": (MIXED, 0, Settings(perturbation=0.5, redraw=True, seed=2**70)),
    "window": (MIXED, 0, Settings(perturbation=0.3, window=9)),
    "window, blanks, redraw": (MIXED, 0.2, Settings(perturbation=0.3, window=12, redraw=True)),
    "window of one": (MIXED, 0.1, Settings(window=1, spanning=True)),
    "spanning, with ties": (MIXED, 0.1, Settings(perturbation=0, spanning=True, pseudocount=1)),
    "worst case": (MIXED, 0, Settings(worst_case=True, spanning=True, redraw=True)),
    "odd pseudocount": (MIXED, 0.1, Settings(perturbation=0, pseudocount=0.37)),
    "large pseudocount": (MIXED, 0, Settings(perturbation=0.001, pseudocount=40)),
    "a column of one state": ((2, 1, 3, 3), 0.1, Settings(perturbation=0)),
    "one column": ((3,), 0.1, Settings()),
}


@cache
def case(name):
    sizes, blanks, settings = CASES[name]
    codes = random_rows(list(CASES).index(name), 33, sizes, blanks)
    table, test = (Table(part, states=[range(m) for m in sizes]) for part in (codes[:28], codes[28:]))
    return table, test, settings, list(plain.play(table.codes, sizes, settings, test.codes))


def assert_curves(curves, rounds):
    for name in CURVES:
        expected = [getattr(each, name) for each in rounds]
        np.testing.assert_allclose(getattr(curves, name), expected, rtol=0, atol=1e-9, err_msg=name)
    assert curves.changed.tolist() == [False, *(a.forest != b.forest for a, b in pairwise(rounds))]


@pytest.mark.parametrize("name", CASES)
def test_every_curve_agrees_with_the_transcription(name):
    table, test, settings, rounds = case(name)
    assert_curves(learn(table, test=test, **asdict(settings)), rounds)


@pytest.mark.parametrize("name", CASES)
def test_a_learner_fed_row_by_row_agrees_with_the_transcription(name):
    table, test, settings, rounds = case(name)
    learner = OnlineLearner(table, test=test, **asdict(settings))
    for row, expected in zip(table.codes, rounds, strict=True):
        assert edge_list(learner.model().edges) == expected.forest
        assert learner.update(row.tolist()) == pytest.approx(expected.loss)
        assert edge_list(learner.hindsight.edges) == expected.best
    assert_curves(learner, rounds)


@pytest.mark.parametrize("name", CASES)
def test_a_cursor_finds_the_transcriptions_forests_in_any_order(name):
    table, _, settings, rounds = case(name)
    cursor = Run(table, settings).cursor()
    for t in np.random.default_rng(0).permutation(len(table)):
        expected = rounds[t]
        assert cursor.seek(t).played.parent.tolist() == expected.parent
        assert cursor.played.edges.tolist() == list(map(list, expected.forest))
        assert edge_list(cursor.leader().edges) == expected.leader
        assert edge_list(cursor.hindsight.edges) == (rounds[t - 1].best if t else [])
        assert cursor.cell_losses().sum() == pytest.approx(expected.loss)
        scores = cursor.scores()
        for (i, j), score in expected.scores.items():
            assert scores[i, j] == scores[j, i] == pytest.approx(score, abs=1e-9)


@pytest.mark.parametrize("name", ["blanks", "window, blanks, redraw", "worst case"])
def test_a_pair_is_out_because_it_is_not_negative_or_the_heaviest_on_its_cycle(name):
    table, _, settings, rounds = case(name)
    cursor, verdicts = Run(table, settings).cursor(), set()
    for t, expected in enumerate(rounds):
        for (i, j), weight in expected.weights.items():
            facts = cursor.seek(t).pair(j, i)
            verdicts.add(facts.verdict)
            assert facts.weight == pytest.approx(weight, abs=1e-9)
            assert facts.in_leader == ((i, j) in expected.leader)
            assert (facts.verdict == "in") == ((i, j) in expected.forest)
            assert (facts.verdict == "not negative") == (weight >= 0 and not settings.spanning)
            if facts.verdict == "cycle":
                path = [tuple(sorted(edge)) for edge in pairwise(facts.cycle)]
                assert (facts.cycle[0], facts.cycle[-1]) == (j, i)
                assert set(path) <= set(expected.forest)
                heaviest = max(expected.weights[edge] for edge in path)
                assert expected.weights[tuple(sorted(facts.weakest))] == heaviest <= weight
                assert facts.weakest_weight == pytest.approx(heaviest, abs=1e-9)
    assert {"in", "cycle"} <= verdicts


def test_the_facts_of_a_pair_come_from_the_rows_that_have_both():
    table = Table([[0, 2], [0, 2], [1, 0], [1, -1], [-1, 1]], names=["a", "b"])
    cursor = Run(table).cursor().seek(5)
    pair, column = cursor.pair("b", "a"), cursor.column("a")
    assert (pair.counts.tolist(), pair.rows) == ([[0, 1], [0, 0], [2, 0]], 3)
    np.testing.assert_allclose(pair.theta, np.array([[1, 3], [1, 1], [5, 1]]) / 12)
    assert pair.information == pytest.approx(np.log(3) - 2 / 3 * np.log(2))
    assert cursor.hindsight.strength.tolist() == pytest.approx([pair.information])
    assert cursor.leading.strength.tolist() == pytest.approx([-pair.score / 3])
    assert (column.counts.tolist(), column.theta.tolist(), column.rows) == ([2, 2], [0.5, 0.5], 4)
    assert cursor.cell_losses() is None


@pytest.mark.parametrize("name", ["defaults", "blanks", "window", "worst case"])
def test_what_a_round_charges_is_a_distribution_and_is_its_model(name):
    table, _, settings, _ = case(name)
    run, everything = Run(table, settings).compute(), plain.all_rows(MIXED)
    for t, row in enumerate(table.codes):
        model = run.model(t)
        assert model.log_mass == pytest.approx(0, abs=1e-12)
        chances = np.prod([model.unary[j][everything[:, j]] for j in range(model.n)], axis=0)
        for (i, j), conditional in zip(model.edges, model.pairwise, strict=True):
            chances *= conditional[everything[:, i], everything[:, j]]
        assert chances.sum() == pytest.approx(1)
        if row.min() >= 0:
            assert run.loss[t] == pytest.approx(-np.log(chances[np.ravel_multi_index(row, MIXED)]))


@pytest.mark.parametrize("seed", range(3))
def test_regret_is_against_the_best_of_all_forests(seed):
    codes = random_rows(seed, 25, (2, 3, 2, 3))
    run = learn(codes)
    for t in (1, 2, 5, 12, 25):
        least = min(plain.fitted_loss(codes[:t], edges) for edges in plain.all_forests(4))
        assert run.loss[:t].sum() - run.regret[t - 1] == pytest.approx(least, abs=1e-9)
        found = edge_list(run.cursor().seek(t).hindsight.edges)
        assert plain.fitted_loss(codes[:t], found) == pytest.approx(least, abs=1e-9)


def test_columns_that_are_exactly_independent_share_no_edge_in_hindsight():
    codes = np.tile(plain.all_rows((2, 3, 5, 7)), (6, 1))
    assert len(Run(codes).cursor().seek(len(codes)).hindsight.edges) == 0


def test_the_draws_are_uniform_and_unrelated_between_rounds_and_seeds():
    draws = [
        [plain.draw(plain.round_key(plain.seed_key(seed), True, t), pair) for pair in range(4000)]
        for seed, t in [(0, 0), (0, 1), (1, 0)]
    ]
    assert np.abs(np.sort(draws) - np.linspace(0, 1, 4000)).max() < 0.03
    assert np.abs(np.corrcoef(draws) - np.eye(3)).max() < 0.06


@pytest.mark.parametrize("pseudocount", [2, 3])
def test_weights_that_tie_on_paper_tie_with_a_whole_pseudocount(pseudocount):
    sizes, settings = (2, 3, 2, 2), Settings(perturbation=0, pseudocount=pseudocount)
    for seed in range(40):
        codes = random_rows(seed, 12, sizes, 0.1)
        expected = [each.loss for each in plain.play(codes, sizes, settings, codes[:1])]
        np.testing.assert_allclose(Run(Table(codes, states=sizes), settings).compute().loss, expected)


def test_weights_that_tie_on_paper_tie_with_a_fractional_pseudocount():
    sizes, settings = (2, 3, 2, 2), Settings(perturbation=0, pseudocount=0.37, spanning=True)
    codes = np.transpose(
        [
            [0, 1, -1, 0, 1, -1, 1, 0, 1],
            [-1, 0, 2, 0, -1, 0, 1, 2, 0],
            [1, 1, 0, 1, 0, 0, 1, 0, 1],
            [1, 0, 0, 0, 1, 0, 1, 1, 1],
        ]
    )
    cursor = Run(Table(codes, states=sizes), settings).compute().cursor()
    for t, expected in zip(range(len(codes)), plain.play(codes, sizes, settings, codes[:1]), strict=False):
        assert plain.edge_list(cursor.seek(t).played.edges) == expected.forest
