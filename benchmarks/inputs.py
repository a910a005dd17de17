"""Models with shuffled vertex numbers and a different random table on every vertex and edge, and files."""

from pathlib import Path

import numpy as np

import treemrf
from benchmarks.measure import real_file
from treemrf.columns.table import Table
from treemrf.core.arrays import Floats, Ints
from treemrf.learning import planted_forest
from treemrf.model.making.agreement import with_rates
from treemrf.model.making.generators import EXAMPLE_NOISE, generate_edges

REAL_TREE = "trees/suchtree_ml_54k.tree.gz"

_WORDS = np.array(["yes", "no", "north", "south", "Zürich", "red", "green", "NA"], object)


def random_tables(shape: str, n: int, k: int, rng: np.random.Generator) -> tuple[Ints, Floats, Floats]:
    """Return edges, unary and pairwise tables. The shape "real" is a phylogeny, and ignores ``n``."""
    if shape == "real":
        edges = treemrf.read_model(real_file(REAL_TREE)).edges
    else:
        edges = generate_edges(shape, n, int(rng.integers(2**31)))
    n = len(edges) + 1
    pairwise = rng.uniform(0.1, 1, (n - 1, k, k))
    pairwise += 2 * np.eye(k)
    return rng.permutation(n)[rng.permutation(edges)], rng.uniform(0.5, 1, (n, k)), pairwise


def random_model(shape: str, n: int, k: int, rng: np.random.Generator) -> treemrf.TreeMRF:
    return treemrf.TreeMRF(*random_tables(shape, n, k, rng), noise=EXAMPLE_NOISE)


def random_trials(model: treemrf.TreeMRF, count: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    return rng.integers(model.n, size=count), rng.integers(model.max_states, size=count)


def label_likelihoods(model: treemrf.TreeMRF) -> Floats:
    """Return the likelihood of each label, a row each, for a model with one number of states."""
    k = model.max_states
    return np.where(np.eye(k), 1 - model.noise, model.noise / (k - 1))


def shapes() -> list[str]:
    """Return the shapes to measure: the real tree only if its file is there."""
    return ["path", "star", "random", *(["real"] if real_file(REAL_TREE) else [])]


def write_edge_list(path: Path, n: int, rng: np.random.Generator) -> None:
    edges = random_tables("random", n, 1, rng)[0].tolist()
    path.write_text("source,target\n" + "".join(f"n{first},n{second}\n" for first, second in edges))


def write_survey(path: Path, rows: int, width: int, rng: np.random.Generator, *, mixed: bool) -> None:
    """Write columns of words. If ``mixed``, the first holds ids and the next four hold measurements."""
    with path.open("w", encoding="utf-8") as file:
        file.write(",".join(f"q{column}" for column in range(width)) + "\n")
        for start in range(0, rows, 50_000):
            step = min(50_000, rows - start)
            columns = [_WORDS[rng.integers(2 + i % 7, size=step)].tolist() for i in range(width)]
            if mixed:
                columns[0] = list(map(str, range(start, start + step)))
                for index, digits in enumerate((0, 1, 2, 5), 1):
                    columns[index] = list(map(str, rng.normal(50, 15, step).round(digits).tolist()))
            file.writelines(",".join(row) + "\n" for row in zip(*columns, strict=True))


def grouped_table(rows: int, columns: int, rng: np.random.Generator, groups: int = 32) -> Table:
    """A planted forest, in which each hidden group has a favourite answer to each column; 2% are blank."""
    planted = planted_forest(rows, columns, seed=int(rng.integers(10**9))).table
    favourites = rng.integers(0, planted.state_counts, (groups, columns))[rng.integers(0, groups, rows)]
    codes = np.where(rng.random((rows, columns)) < 0.3, favourites, planted.codes)
    return Table(np.where(rng.random(codes.shape) < 0.02, treemrf.MISSING, codes), states=planted.states)


def write_traits(path: Path, newick: Path, k: int, rng: np.random.Generator) -> Floats:
    """Write the tips' states of a trait that evolves along the tree. Return the rates into each state."""
    tree = treemrf.read_model(newick)
    assert tree.lengths is not None
    into = 0.1 / tree.lengths.mean() * rng.dirichlet(np.full(k, 5))
    states = [f"s{state}" for state in range(k)]
    drawn = with_rates(tree, treemrf.Rates.of(np.tile(into, (k, 1))), states).sample(1)[0]
    lines = (f"{tree.names[tip]}\t{states[drawn[tip]]}\n" for tip in np.flatnonzero(tree.forest.is_tip))
    path.write_text("tip\tstate\n" + "".join(lines), encoding="utf-8")
    return into
