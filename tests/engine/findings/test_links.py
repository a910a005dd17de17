import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq, minimize
from scipy.special import gammaln, softmax
from scipy.stats import entropy

from tests.engine.learning.average.forests import all_forests
from treemrf import MISSING, InputError, Table, analyse
from treemrf.core.progress import Cancelled, listening
from treemrf.findings import Findings
from treemrf.findings.evidence import pair_evidence


def echoes(rows=120, copying=(0.5, 0.3, 0.25), seed=0):
    """b, c and d each copy a now and then."""
    random = np.random.default_rng(seed)
    codes = random.integers(0, 2, (rows, 4))
    codes[:, 1:] = np.where(random.random((rows, 3)) < copying, codes[:, :1], codes[:, 1:])
    codes[random.random(codes.shape) < 0.1] = MISSING
    return Table(codes, "abcd")


def pairs(links):
    return set(links["source"] + links["target"])


def bayes_factor(table, one, other, concentration):
    frame = pd.DataFrame(table.codes).assign(weight=1 if table.weights is None else table.weights)
    frame = frame[(frame[one] >= 0) & (frame[other] >= 0)]
    counts = pd.crosstab(frame[one], frame[other], frame["weight"], aggfunc="sum").fillna(0).to_numpy()

    rows, down, across = counts.sum(), counts.sum(axis=1), counts.sum(axis=0)

    def evidence(counts, shares, concentration):
        prior = concentration * shares / shares.sum()
        cells = gammaln(counts + prior) - gammaln(prior)
        return cells.sum() - gammaln(concentration + rows) + gammaln(concentration)

    def margins(first, second):
        variance = sum(each * (each + (own := concentration * each / rows)) / (1 + own) for each in first)
        matched = brentq(lambda trial: rows * (rows + trial) / (1 + trial) - variance, 0, 1e6)
        return evidence(first, first, concentration) + evidence(second, second, matched)

    both = evidence(counts, np.outer(down, across), concentration)
    return np.exp(both - (margins(down, across) + margins(across, down)) / 2)


def summed_over_forests(table, required=(), forbidden=()):
    """List every forest, and let SciPy find the most probable rates."""
    names = ["ab", "ac", "ad", "bc", "bd", "cd"]
    ends = list(itertools.combinations(range(4), 2))
    factors = np.array([[bayes_factor(table, i, j, each) for each in (2, 8, 32)] for i, j in ends])
    forests = np.array([[parent[i] == j or parent[j] == i for i, j in ends] for parent in all_forests(4)])

    def weights(edges):
        return np.where(forests, edges, 1).prod(axis=1)

    def cost(logs):
        rates, shares = np.exp(logs) / 4, softmax([0, *logs])
        likelihood = weights(factors @ rates).sum() / weights(rates.sum()).sum()
        return -np.log(likelihood * shares[0] * shares[1:].prod() ** (1 / 3))

    found = weights(factors @ np.exp(minimize(cost, np.zeros(3)).x) / 4)
    found *= forests[:, np.isin(names, required)].all(axis=1) & ~forests[:, np.isin(names, forbidden)].any(
        axis=1
    )
    return dict(zip(names, found @ forests / found.sum(), strict=True))


@pytest.mark.parametrize("weights", [None, np.linspace(0.2, 1.8, 120)])
@pytest.mark.parametrize(("required", "forbidden"), [((), ()), (["cd"], ["ab"])])
def test_probabilities_are_a_sum_over_the_forests_that_obey_the_rules(required, forbidden, weights):
    table = echoes().weighted(weights)
    findings = Findings(table, required=map(tuple, required), forbidden=map(tuple, forbidden))
    links, expected = findings.links, summed_over_forests(table, required, forbidden)
    assert pairs(links) >= set(required) and pairs(links).isdisjoint(forbidden) and len(links)
    for link in links.itertuples():
        assert link.probability == pytest.approx(expected[link.source + link.target], abs=1e-4)


def test_strength_rows_and_the_cross_table_are_those_of_the_weighted_rows_that_have_both():
    table = echoes(400).weighted(np.linspace(0.2, 1.8, 400))
    frame = (
        pd.DataFrame(table.codes, columns=table.names).assign(weight=table.weights).query("a >= 0 and b >= 0")
    )
    joint = pd.crosstab(frame["a"], frame["b"], frame["weight"], aggfunc="sum").to_numpy()
    findings = Findings(table)
    first, cross = findings.links.iloc[0], findings.cross_table("a", "b")
    assert (first["source"], first["target"], first["rows"]) == ("a", "b", len(frame))
    assert first["strength"] == pytest.approx(
        entropy(joint.sum(0)) + entropy(joint.sum(1)) - entropy(joint.ravel())
    )
    assert cross.counts.to_numpy().tolist() == pd.crosstab(frame["a"], frame["b"]).to_numpy().tolist()
    assert cross.shares.to_numpy() == pytest.approx(joint / joint.sum(axis=1, keepdims=True))


def test_a_column_that_follows_either_of_two_twins_has_a_doubtful_link_and_its_rival():
    findings = Findings(Table(np.maximum(echoes(400).codes[:, [0, 0, 1]], 0), "abc"))
    doubtful = findings.links.iloc[1]
    rivals = findings.rivals(doubtful["source"], "c")
    assert pairs(rivals) | pairs(findings.links) == {"ab", "ac", "bc"}
    assert [doubtful["probability"], *rivals["probability"]] == pytest.approx([0.5, 0.5])
    assert findings.rivals("a", "b").empty


@pytest.mark.parametrize(
    ("rows", "columns", "states"), [(300, 30, 2), (20, 2, 2), (10, 12, 20), (100, 100, 3)]
)
def test_noise_has_under_one_link_on_average(rows, columns, states):
    tables = np.random.default_rng(0).integers(0, states, (20, rows, columns))
    assert np.mean([len(Findings(codes).links) for codes in tables]) < 1


@pytest.mark.parametrize("cells", ["0000011111", "0000000112", "001122", "012345"])
def test_the_mean_bayes_factor_over_all_shuffles_is_within_a_factor_of_2_of_1(cells):
    cells = list(map(int, cells))
    shuffles = sorted({tuple(each) for each in np.random.default_rng(0).permuted([cells] * 20_000, axis=1)})
    factors = np.exp(pair_evidence(Table(np.transpose([cells, *shuffles])))[: len(shuffles)])
    assert np.log2(factors.mean(axis=0)) == pytest.approx(0, abs=1)


def test_doubtful_links_among_weak_edges_are_true_as_often_as_they_say():
    random, found = np.random.default_rng(0), []
    for _ in range(100):
        codes, parents = random.integers(0, 2, (300, 60)), random.integers(0, np.arange(60).clip(1))
        for child in np.flatnonzero(random.random(60) < 0.7):
            copied = random.random(300) < abs(random.normal(0, 0.17))
            codes[copied, child] = codes[copied, parents[child]]
        for link in Findings(codes).links.query("probability < 0.9").itertuples():
            found.append((link.probability, parents[int(link.target[1:])] == int(link.source[1:])))
    said, true = np.mean(found, axis=0)
    assert len(found) > 300 and true == pytest.approx(said, abs=0.1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"required": [("a", "b"), ("b", "c"), ("c", "a")]}, "make a loop"),
        ({"required": [("a", "b")], "forbidden": [("b", "a")]}, "both required and forbidden"),
        ({"forbidden": ("a", "b")}, "pair of two different columns"),
        ({"target": "z"}, "no column “z”"),
        ({"groups": 0}, "number of groups"),
    ],
)
def test_what_cannot_be_done_is_refused_at_once(arguments, message):
    with pytest.raises(InputError, match=message):
        Findings(echoes(), **arguments)


@pytest.mark.parametrize("reports", [0, 3, 30])
def test_cancelled_findings_go_on_to_the_same_answer_even_after_pickling(reports):
    findings, left = Findings(echoes(), 2, "a"), iter(range(reports))

    def cancel(stage, fraction):
        if next(left, None) is None:
            raise Cancelled

    with pytest.raises(Cancelled), listening(cancel):
        findings.fit()
    findings, fresh = pickle.loads(pickle.dumps(findings)), analyse(echoes(), 2, "a")
    assert findings.links.equals(fresh.links) and findings.annotated().equals(fresh.annotated())
