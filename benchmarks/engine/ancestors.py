"""Ancestral states, from the files to the marginals. Each program runs as a process, start-up included."""

import gzip
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

import treemrf
from benchmarks.inputs import REAL_TREE, write_traits
from benchmarks.measure import Row, real_file, seconds

_TRAIT = "Loc"
_STATES = 10


def rows(rng: np.random.Generator) -> Iterator[Row]:
    tree, traits, large = map(real_file, ("trees/hiv1c.nwk", "trees/hiv1c_traits.tab.gz", REAL_TREE))
    if tree and traits and large:
        tree, traits, large = tree.resolve(), traits.resolve(), large.resolve()
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            Path("traits.tsv").write_bytes(b"name" + gzip.decompress(traits.read_bytes()))
            yield from _hiv(str(tree))
            yield from _large(large, rng)


def _run(*command: str) -> None:
    subprocess.run(command, capture_output=True, check=True)


def _marginals(tree: str, rates: str) -> pd.DataFrame:
    return treemrf.reconstruct(tree, "traits.tsv", _TRAIT, rates).marginals


def _hiv(tree: str) -> Iterator[Row]:
    ours = {}
    for rates, fitted in (("auto", "four kinds"), ("F81", "F81 alone")):
        options = f"traits.tsv --trait {_TRAIT} --rates {rates} -o ours.csv"
        command = partial(_run, sys.executable, "-m", "treemrf", "ancestors", tree, *options.split())
        command()
        ours[f"{fitted}, `treemrf ancestors`"] = seconds(command)
        ours[f"{fitted}, `reconstruct`, already loaded"] = seconds(partial(_marginals, tree, rates))
    found = treemrf.reconstruct(tree, "traits.tsv", _TRAIT, "F81")  # PastML's model
    rivals: list[tuple[str, float | None, int | None]] = []
    if pastml := os.environ.get("TREEMRF_PASTML"):
        rivals.append(("PastML", _pastml(pastml, tree, found), 100))
    if find_spec("treetime"):
        rivals.append(("TreeTime", _treetime(tree, found), 10))
    for rival, theirs, speedup in rivals or [("", None, None)]:
        for way, own in ours.items():
            yield Row(f"Ancestors of `{_TRAIT}` on hiv1c, {way}", own, rival, theirs, speedup)


def _pastml(program: str, tree: str, found: treemrf.Reconstruction) -> float:
    options = f"-d traits.tsv -c {_TRAIT} -m F81 --prediction_method MAP --work_dir pastml"
    time = seconds(partial(_run, program, "-t", tree, *options.split()), 1)
    parameters = pd.read_csv(next(Path("pastml").glob("params*")), sep="\t", index_col=0).iloc[:, 0]
    assert found.log_likelihood >= float(parameters["log_likelihood"]) - 1e-6
    theirs = pd.read_csv(next(Path("pastml").glob("marginal*")), sep="\t", index_col=0)
    assert (found.marginals - theirs).abs().max(axis=None) < 0.01
    return time


def _treetime(tree: str, found: treemrf.Reconstruction) -> float:
    options = f"--states traits.tsv --attribute {_TRAIT} --confidence --outdir treetime"
    time = seconds(
        partial(_run, sys.executable, "-m", "treetime", "mugration", "--tree", tree, *options.split()), 1
    )
    # Its model is another, so only the likeliest states can agree.
    theirs = pd.read_csv("treetime/confidence.csv", index_col=0, skipinitialspace=True)
    states = dict(re.findall(r"^  (\w): (.*)$", Path("treetime/GTR.txt").read_text().split("\n\n")[0], re.M))
    assert (theirs.idxmax(axis=1).map(states) == found.marginals.idxmax(axis=1)[theirs.index]).mean() > 0.95
    return time


def _large(path: Path, rng: np.random.Generator) -> Iterator[Row]:
    into = write_traits(Path("drawn.tsv"), path, _STATES, rng)
    work = partial(treemrf.reconstruct, path, "drawn.tsv", "state", "F81")
    np.testing.assert_allclose(work().rates.max(), into, rtol=0.3)
    yield Row(f"F81 with {_STATES} states on the real tree, from the files", seconds(work, 3), budget=10)
    compare = partial(treemrf.reconstruct, path, "drawn.tsv", "state")
    assert compare().kind == "F81"
    yield Row(f"Four kinds with {_STATES} states on the real tree, from the files", seconds(compare, 1))
