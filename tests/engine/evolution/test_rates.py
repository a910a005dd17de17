"""Expected values come from a plain pruning, and from enumeration, with SciPy's matrix exponential."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import expm, null_space

import treemrf
from treemrf import Evidence, InputError, Rates, Reconstruction, agreement_model, editing, fit_rates
from treemrf.core.progress import Cancelled, listening
from treemrf.evolution.contradictions import reconciled
from treemrf.evolution.pruning import Pruning
from treemrf.inference import SOFT
from treemrf.model.making.agreement import with_rates

KINDS = {
    "ER": [[0, 0.4, 0.4], [0.4, 0, 0.4], [0.4, 0.4, 0]],
    "F81": [[0, 0.3, 0.1], [0.8, 0, 0.1], [0.8, 0.3, 0]],
    "SYM": [[0, 0.9, 0.1], [0.9, 0, 0.3], [0.1, 0.3, 0]],
    "ARD": [[0, 0.9, 0.1], [0.15, 0, 0.7], [0.6, 0.1, 0]],  # a cycle, so its eigenvalues are complex
}
PARENT = [-1, 0, 0, 1, 1, 2, 2, 2]
LENGTHS = [0.5, 1.2, 0.3, 2.0, 0.0, 0.7, 0.1]
LIKELIHOODS = np.array([[1, 1, 1]] * 3 + [[1, 0, 0], [0, 1, 0], [0, 1, 1], [0.2, 0.1, 0.6], [0, 0, 1]], float)


def q_of(between):
    return np.array(between) - np.diag(np.sum(between, axis=1))


def root_of(between):
    frequencies = null_space(q_of(between).T)[:, 0]
    return frequencies / frequencies.sum()


def pruned(parent, lengths, between, likelihoods):
    below, log_scale = np.array(likelihoods, float), 0
    for v in range(len(parent) - 1, 0, -1):
        below[parent[v]] *= expm(q_of(between) * lengths[v - 1]) @ below[v]
        log_scale += np.log(below[parent[v]].max())
        below[parent[v]] /= below[parent[v]].max()
    return np.log(root_of(between) @ below[0]) + log_scale


def small_tree():
    edges = [[PARENT[v], v][:: (-1) ** v] for v in range(1, 8)]  # Half are written from child to parent.
    model = agreement_model(8, edges, states="xyz", lengths=LENGTHS)
    return model, Evidence([-1, -1, -1, 0, 1, SOFT, SOFT, 2], {5: LIKELIHOODS[5], 6: LIKELIHOODS[6]})


def simulated(between, tips, seed=0):
    """Return a random binary tree, with a trait drawn along it and seen at the tips."""
    random, parent, leaves = np.random.default_rng(seed), [-1], [0]
    while len(leaves) < tips:
        parent += [leaves.pop(random.integers(len(leaves)))] * 2
        leaves += [len(parent) - 2, len(parent) - 1]
    lengths = random.exponential(0.3, len(parent) - 1)
    states = [random.choice(len(between), p=root_of(between))]
    for above, table in zip(parent[1:], expm(lengths[:, None, None] * q_of(between)), strict=True):
        states.append(int((table[states[above]].cumsum() < random.random()).sum()))
    labels = np.full(len(parent), -1)
    labels[leaves] = np.array(states)[leaves]
    edges = np.column_stack([parent[1:], range(1, len(parent))])
    names = [f"s{state}" for state in range(len(between))]
    return agreement_model(len(parent), edges, states=names, lengths=lengths), Evidence(labels)


@pytest.mark.parametrize("kind", KINDS)
def test_every_answer_is_that_of_enumeration(kind):
    between = KINDS[kind]
    found = Reconstruction(*small_tree()).with_rates(between)
    histories = np.array(list(product(range(3), repeat=8)))
    weights = root_of(between)[histories[:, 0]] * LIKELIHOODS[range(8), histories].prod(axis=1)
    for v in range(1, 8):
        weights *= expm(q_of(between) * LENGTHS[v - 1])[histories[:, PARENT[v]], histories[:, v]]
    assert found.kind == kind
    assert_allclose(found.rates, between)
    assert found.log_likelihood == pytest.approx(np.log(weights.sum()), abs=1e-9)
    assert found.log_likelihood == pytest.approx(pruned(PARENT, LENGTHS, between, LIKELIHOODS), abs=1e-9)
    weights /= weights.sum()
    assert_allclose(found.marginals, np.tensordot(weights, np.eye(3)[histories], 1), atol=1e-10)
    assert found.history.joint.tolist() == histories[weights.argmax()].tolist()
    starts, ends = histories[:, PARENT[1:]], histories[:, 1:]
    assert_allclose(found.joint["change"], [0, *(weights @ (starts != ends))], atol=1e-10)
    counts = np.einsum("h,hva,hvb->ab", weights, np.eye(3)[starts], np.eye(3)[ends])
    assert_allclose(found.changes, counts * (1 - np.eye(3)), atol=1e-10)
    stream = treemrf.Stream(found.model)
    stream.restore(found.evidence)
    assert_allclose(stream.marginals(), found.marginals, atol=1e-10)


@pytest.mark.parametrize("kind", KINDS)
def test_the_gradient_in_each_rate_matches_differences(kind):
    between, spans = np.array(KINDS[kind]), np.divide(LENGTHS, np.mean(LENGTHS))
    value, slope, _ = Pruning(*small_tree()).general(between)
    assert value == pytest.approx(pruned(PARENT, spans, between, LIKELIHOODS), abs=1e-9)
    for a, b in np.argwhere(between):
        step = 1e-6 * np.outer(np.eye(3)[a], np.eye(3)[b])
        up, down = (pruned(PARENT, spans, between + each, LIKELIHOODS) for each in (step, -step))
        assert slope[a, b] == pytest.approx((up - down) / 2e-6, abs=1e-6)


def test_the_gradient_of_f81_matches_differences():
    def expected(decay, frequencies):
        between = decay * frequencies * (1 - np.eye(3))
        return pruned(PARENT, np.divide(LENGTHS, np.mean(LENGTHS)), between, LIKELIHOODS)

    shares, step = np.array([0.6, 0.3, 0.1]), np.array([1e-6, 2e-6, -3e-6])
    value, by_decay, by_frequency = Pruning(*small_tree()).f81(0.8, shares)
    assert value == pytest.approx(expected(0.8, shares), abs=1e-9)
    assert by_decay == pytest.approx((expected(0.8001, shares) - expected(0.7999, shares)) / 2e-4, abs=1e-6)
    assert 2 * by_frequency @ step == pytest.approx(
        expected(0.8, shares + step) - expected(0.8, shares - step)
    )


@pytest.mark.parametrize("rate", [1e-4, 1, 25])
def test_one_way_rates_are_exact_on_branches_of_any_length(rate):
    between = rate * (np.eye(6, k=1) + 1e-9 * (1 - np.eye(6)))  # Its eigenvectors are nearly parallel.
    lengths = np.geomspace(1e-9, 1, 40)
    star = agreement_model(41, [[0, v] for v in range(1, 41)], states="uvwxyz", lengths=lengths)
    soft = dict(enumerate(np.random.default_rng(0).random((40, 6)), 1))
    value, _, times = Pruning(star, Evidence([-1] + [SOFT] * 40, soft)).general(between)
    expected = pruned([-1] + [0] * 40, lengths / lengths.mean(), between, [np.ones(6), *soft.values()])
    assert value == pytest.approx(expected, abs=1e-8)
    assert times.sum() == pytest.approx(40)


def test_a_hub_whose_tips_are_sorted_does_not_underflow():
    star = agreement_model(5001, [[0, v] for v in range(1, 5001)])
    value, _, _ = Pruning(star, Evidence([-1] + [0] * 2000 + [1] * 3000)).f81(np.log(1.25), np.full(2, 0.5))
    assert value == pytest.approx(np.log(0.5) + 3000 * np.log(0.9) + 2000 * np.log(0.1))


@pytest.mark.parametrize("kind", KINDS)
def test_the_kind_and_the_rates_of_a_simulated_trait_are_recovered(kind):
    model, evidence = simulated(KINDS[kind], 3000)
    fit = fit_rates(model, evidence)
    found = Reconstruction(fit.model, evidence, candidates=fit.candidates)
    assert found.kind == found.comparison["AIC"].idxmin() == kind
    assert_allclose(found.rates, KINDS[kind], rtol=0.2, atol=0.05)
    table = found.comparison["log_likelihood"]
    assert found.log_likelihood == pytest.approx(table[kind], abs=1e-7)
    assert found.log_likelihood >= found.with_rates(KINDS[kind]).log_likelihood
    assert table["ER"] <= min(table["F81"], table["SYM"]) <= max(table["F81"], table["SYM"]) <= table["ARD"]
    assert found.comparison["parameters"].tolist() == [1, 3, 3, 6]


def test_an_ordered_trait_on_a_large_tree_gets_sym_in_few_passes():
    ordered = 0.5 * (np.eye(8, k=1) + np.eye(8, k=-1))
    model, evidence = simulated(ordered, 3000)
    passes = []
    with listening(lambda stage, fraction: passes.append(stage)):
        fit = fit_rates(model, evidence)
    assert fit.chosen.kind == "SYM" and not any(row.remark for row in fit.candidates)
    assert (np.array(fit.model.rates.matrix) > 0.1).tolist() == (ordered > 0).tolist()
    assert fit.chosen.log_likelihood >= Reconstruction(model, evidence).with_rates(ordered).log_likelihood
    assert 0 < passes.count("Fitting SYM") + passes.count("Fitting ARD") < 300


def test_few_labels_get_equal_rates_unless_more_is_asked_for_and_then_a_warning():
    fit = fit_rates(*small_tree())
    assert fit.chosen.kind == "ER"
    assert "Did not try F81, SYM, ARD: too many parameters for 5 labels." in fit.notes
    assert "5 labels cannot support the 6 parameters of ARD" in fit_rates(*small_tree(), "ard").warnings[0]


def test_noise_and_a_change_that_never_happens_are_named():
    model, evidence = simulated([[0, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0]], 300)
    assert (
        "lower bound, next to zero, for 2 rates: “s0 → s2”" in fit_rates(model, evidence, "SYM").warnings[0]
    )
    coins = np.where(evidence.labels < 0, -1, np.random.default_rng(0).integers(3, size=model.n))
    assert "no more alike than strangers" in fit_rates(model, Evidence(coins)).warnings[0]
    assert "no more alike than strangers" in fit_rates(model, Evidence(coins), "ARD").warnings[0]


def test_a_fit_can_be_cancelled():
    def cancel(stage, fraction):
        if stage == "Fitting F81":
            raise Cancelled

    with pytest.raises(Cancelled), listening(cancel):
        fit_rates(*small_tree(), "F81")


def test_rates_without_an_eigenbasis_give_the_exponential():
    one_way = [[0, 1, 0], [0, 0, 1], [0, 0, 0]]
    model = with_rates(agreement_model(2, [[0, 1]], states="xyz", lengths=[2]), Rates.of(one_way))
    assert_allclose(model.pairwise[0], expm(2 * q_of(one_way)), atol=1e-12)


def test_rates_in_a_data_frame_go_by_their_states_and_bad_ones_are_refused():
    found = Reconstruction(*small_tree())
    shuffled = pd.DataFrame(KINDS["ARD"], list("xyz"), list("xyz")).loc[list("zxy"), list("yzx")]
    assert_allclose(found.with_rates(shuffled).rates, KINDS["ARD"])
    for bad in (-1, [[0, 1], [1, 0]], "fast", shuffled.iloc[:2], np.full((3, 3), np.nan)):
        with pytest.raises(InputError, match=r"[Rr]ates"):
            found.with_rates(bad)


def test_the_summary_has_a_node_for_each_stretch_of_one_state():
    model = agreement_model(7, [[0, 1], [1, 2], [2, 3], [2, 4], [0, 5], [4, 6]], names="abcdefg", states="xy")
    summary = Reconstruction(model, Evidence([0, 0, 1, 1, 1, 0, 0])).summary.fillna("")
    assert summary.reset_index().to_numpy().tolist() == [
        ["a", "", "x", 3, 1],
        ["c", "a", "y", 3, 1],
        ["g", "c", "x", 1, 1],
    ]


def test_only_labels_that_contradict_each_other_at_distance_zero_are_merged():
    edges = [[0, 1], [1, 2], [1, 3], [3, 4], [0, 5], [5, 6], [5, 7]]
    model = agreement_model(8, edges, states="xyz", lengths=[1, 0, 0, 0, 1, 0, 0])
    evidence, merged = reconciled(
        model, Evidence([-1, -1, 0, -1, 2, -1, 1, SOFT], {7: np.array([1.0, 1, 0])})
    )
    assert merged.tolist() == [2, 4]
    assert evidence == Evidence(
        [-1, -1, SOFT, -1, SOFT, -1, 1, SOFT], {2: [1, 0, 1], 4: [1, 0, 1], 7: [1, 1, 0]}
    )


def test_unequal_rates_give_the_tables_of_a_tree_that_has_changed_shape():
    model = with_rates(small_tree()[0], Rates.of(KINDS["ARD"]))
    assert editing.rename_vertex(model, 0, "top").rates == model.rates
    grafted = editing.connect(editing.disconnect(editing.remove_vertex(model, 7), 2, 6), 6, 1)
    grown = editing.add_vertex(grafted, 2)
    assert grown.rates == editing.remove_vertex(model, 0).rates == model.rates
    lengths = grown.lengths[grown.forest.parent_edge[1:]]
    labels = [-1, -1, -1, 0, 1, 1, 2, 0]
    likelihoods = [np.ones(3) if label < 0 else np.eye(3)[label] for label in labels]
    expected = pruned([-1, 0, 0, 1, 1, 2, 1, 2], lengths, KINDS["ARD"], likelihoods)
    assert Reconstruction(grown, Evidence(labels)).log_likelihood == pytest.approx(expected)


def test_graphml_keeps_the_rates_while_they_give_its_tables(tmp_path):
    model = with_rates(small_tree()[0], Rates.of(KINDS["ARD"]))
    treemrf.write_model(model, path := tmp_path / "tree.graphml")
    assert treemrf.read_model(path).rates == model.rates
    path.write_text(path.read_text().replace("0.15, ", "0.25, "))
    assert treemrf.read_model(path).rates is None
