"""The findings: how right they are, beside the truth and scikit-learn; and how fast, beside NumPy."""

from collections.abc import Iterator
from importlib.util import find_spec
from itertools import pairwise

import numpy as np

import treemrf
from benchmarks.inputs import grouped_table
from benchmarks.measure import Quality, Row, real_file, seconds
from benchmarks.peers.numpy_em import numpy_em
from treemrf.columns.table import Table
from treemrf.findings import Findings
from treemrf.findings.predicting.cuts import numbers_of
from treemrf.learning.mixture.em import Rows, play_rounds
from treemrf.learning.mixture.layout import layout_of

SURVEYS = ("thanksgiving.csv.gz", "masculinity.csv.gz", "steak-risk-survey.csv")
LIKELIHOODS = {"nltcs.test.data": -6.02, "plants.test.data.gz": -13.0, "dna.test.data.gz": -86.5}
TARGETS = {
    "credit-g.arff.gz": "class",
    "segment.arff.gz": "class",
    "vote.arff": "Class",
    "mushroom.arff.gz": "class",
    "titanic_train.csv": "Survived",
}


def rows(rng: np.random.Generator) -> Iterator[Row | Quality]:
    yield from quality(rng)
    yield from speed(rng)


def quality(rng: np.random.Generator) -> Iterator[Quality]:
    found = [len(Findings(rng.integers(0, 2, (500, 60))).links) for _ in range(100)]
    yield Quality("Mean links in 500 rows × 60 coins", float(np.mean(found)), most=1)
    yield from _calibration(rng, all_weak=False)
    yield from _calibration(rng, all_weak=True)
    if real_file("tables") is None:
        return
    for name in SURVEYS:
        table = treemrf.read_table(str(real_file(f"tables/{name}")))
        shuffled = (Table(rng.permuted(table.codes, axis=0), table.names, table.states) for _ in range(20))
        found = [len(Findings(each.weighted(table.weights)).links) for each in shuffled]
        yield Quality(f"Mean links in {name}, shuffled", float(np.mean(found)), most=1)
        shares = Findings(table, seed=_seed(rng)).what_if({})
        yield Quality(f"Worst share, {name}", (shares["model"] - shares["everyone"]).abs().max(), most=0.02)
    for name, least in LIKELIHOODS.items():
        short = name.partition(".")[0]
        train, test = (
            np.loadtxt(str(real_file(f"density/{each}")), np.int8, delimiter=",")
            for each in (f"{short}.train.data.gz", name)
        )
        ours = Findings(Table(train, states=2), seed=_seed(rng)).log_prob(test).mean()
        tree = treemrf.chow_liu(Table(train, states=2)).log_prob(test).mean()
        yield Quality(f"Test log-likelihood, {short}", ours, "Chow-Liu", tree, least=least)
    for name, target in TARGETS.items() if find_spec("sklearn") else ():
        table = treemrf.read_table(str(real_file(f"tables/{name}")))
        ours, theirs = _accuracies(table, target, rng)
        yield Quality(f"Accuracy, {name}", ours, "logistic regression", theirs, least=theirs - 0.03)


def speed(rng: np.random.Generator, rows: int = 10_000, wide: int = 1000) -> Iterator[Row]:
    _everything(grouped_table(200, 8, rng))
    table, shape = grouped_table(rows, 100, rng), f"{rows:,} rows × 100 columns"
    yield Row(f"Links, {shape}", seconds(lambda: Findings(table).links, 3), budget=1)
    yield Row(
        f"All findings, with 32 groups to find, {shape}", seconds(lambda: _everything(table), 1), budget=10
    )

    start = rng.dirichlet(np.ones(16), rows)
    answers = []

    def ours() -> None:
        own, members = Rows(table), start.copy()
        play_rounds(own, own.bare, members, 15)
        play_rounds(own, layout_of(table.state_counts, own.forest(members)), members, 10)
        answers.append(members)

    mine = seconds(ours, 3)
    theirs = seconds(lambda: answers.append(numpy_em(table.codes, table.state_counts, start, 15, 10)), 1)
    assert np.abs(answers[0] - answers[-1]).sum() < 0.02 * rows
    yield Row(f"EM with 16 groups, 25 rounds and a forest, {shape}", mine, "NumPy and SciPy", theirs, 5)

    table = grouped_table(2000, wide, rng, groups=4)
    yield Row(f"All findings, 2,000 rows × {wide:,} columns", seconds(lambda: _everything(table), 1))


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(10**9))


def _everything(table: Table) -> object:
    findings = treemrf.analyse(table, target=0)
    return findings.model, findings.what_if({1: 0}), findings.unusual(), findings.blanks()


def _calibration(rng: np.random.Generator, all_weak: bool, columns: int = 20) -> Iterator[Quality]:
    """Most columns depend on an earlier one: by copying it now and then, or by a random table in few rows."""
    said, true, rows = [], [], 300 if all_weak else 60
    for _ in range(1500):
        codes, edges = (rng.random((rows, columns)) < 0.5).astype(int), set()
        for child in np.flatnonzero(rng.random(columns - 1) < 0.6) + 1:
            parent, weak = rng.integers(child), 0.5 + np.array([-0.5, 0.5]) * rng.uniform(0.05, 0.4)
            codes[:, child] = rng.random(rows) < (weak if all_weak else rng.random(2))[codes[:, parent]]
            edges.add((f"v{parent}", f"v{child}"))
        links = Findings(codes).links
        said += links["probability"].tolist()
        true += [pair in edges for pair in zip(links["source"], links["target"], strict=True)]
    for low, high in pairwise((0, 0.6, 0.75, 0.9, 0.99, 1)):
        chosen = (np.array(said) > low) & (np.array(said) <= high)
        mean, share = np.array(said)[chosen].mean(), np.array(true)[chosen].mean()
        work = f"True links of probability {low} to {high}, among {'weak' if all_weak else 'mixed'} edges"
        yield Quality(work, share, "their mean probability", mean, mean - 0.15, min(mean + 0.15, 1))


def _accuracies(table: Table, target: str, rng: np.random.Generator) -> tuple[float, float]:
    """Both get the same five folds and the same columns, and numbers as they are in the file."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    column, numbers = table.names.index(target), numbers_of(table)
    truth, features = table.codes[:, column], []
    for j in set(range(len(table.names))) - {column}:
        if j in numbers:
            features.append(np.nan_to_num(numbers[j], nan=np.nanmedian(numbers[j]))[:, None])
        else:
            features.append(np.equal.outer(table.codes[:, j], range(table.state_counts[j])))
    matrix, right = np.hstack(features), np.zeros(2)
    for held in np.array_split(rng.permutation(len(table)), 5):
        rest = np.setdiff1d(np.arange(len(table)), held)
        ours = Findings(table.take(rest), target=target).predict(table.take(held), target).argmax(axis=1)
        rival = make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000)).fit(
            matrix[rest], truth[rest]
        )
        right += [(ours == truth[held]).sum(), (rival.predict(matrix[held]) == truth[held]).sum()]
    return right[0] / len(table), right[1] / len(table)
