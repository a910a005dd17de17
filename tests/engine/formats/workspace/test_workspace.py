import io
import json
import random
import subprocess
import sys
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pytest

import treemrf
from treemrf import Cover, InputError, TreeMRF
from treemrf.columns.choices import ColumnChoice, TableOptions
from treemrf.columns.table import Table
from treemrf.core import limits
from treemrf.core.arrays import Floats
from treemrf.formats.workspace.archive import (
    is_workspace,
    reading_workspace,
    workspace_model,
    write_workspace,
)
from treemrf.inference import SOFT, Evidence

NAMES = ["<b>x</b>", "=1+1", 'a,"b"\n', "木\0"]


@dataclass(frozen=True)
class Work:
    model: TreeMRF
    cover: Cover | None = None
    evidence: Evidence | None = None
    positions: Floats | None = None
    table: Table | None = None
    options: TableOptions = field(default_factory=TableOptions)
    pairs: Mapping[int, tuple[str, float]] = field(default_factory=dict)


@pytest.fixture
def work():
    rng, counts, edges = np.random.default_rng(0), [2, 3, 1, 2], [[1, 0], [1, 2], [3, 1]]
    unary = [rng.random(count) ** 300 for count in counts]
    pairwise = [rng.random((counts[a], counts[b])) for a, b in edges]
    model = TreeMRF(edges, unary, pairwise, NAMES, noise=0.125, notes=["A note."], lengths=[1, 0, 2.5])
    return Work(
        model,
        treemrf.decompose(model, "rooted"),
        Evidence([1, SOFT, -1, SOFT], {3: np.array([0.5, 2]), 1: np.array([0.1, 0, 0.3])}),
        rng.random((2, 4)).T,
        Table([[0, 2], [1, -1]], NAMES[:2], [("no", "yes"), "abc"]),
        TableOptions("Sheet 2", test_share=0.25).choose("=1+1", ColumnChoice("bins", 3, blanks=("-9",))),
        {3: ("x", 1.0)},
    )


@pytest.fixture
def path(tmp_path, work):
    write_workspace({"inference": work}, tmp_path / "w.treemrf")
    return tmp_path / "w.treemrf"


def read(path):
    with reading_workspace(path) as workspace:
        return workspace.read("inference", Work)


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repack(path, content):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in content.items():
            archive.writestr(name, data)


def manifest_changed(path, change):
    content = members(path)
    change(manifest := json.loads(content["workspace.json"]))
    repack(path, {**content, "workspace.json": json.dumps(manifest)})


def test_everything_comes_back_exactly(work, path):
    back = read(path)
    for name in ("names", "states", "unary", "pairwise", "noise", "notes", "agreement"):
        assert getattr(back.model, name) == getattr(work.model, name)
    assert (back.model.edges.tolist(), back.model.lengths.tolist()) == ([[1, 0], [1, 2], [3, 1]], [1, 0, 2.5])
    assert (back.cover.method, back.cover.parent.tolist()) == ("rooted", [-1, 0, 1, 1])
    assert (back.evidence, back.options, back.pairs) == (work.evidence, work.options, work.pairs)
    assert np.array_equal(back.positions, work.positions)
    assert (back.table.codes.tolist(), back.table.states) == ([[0, 2], [1, -1]], work.table.states)


@pytest.mark.parametrize("n", [1, 12_000])
def test_one_vertex_and_many_names_come_back(tmp_path, n):
    names = [f"é{vertex}" for vertex in range(n)]
    write_workspace({"inference": Work(treemrf.generate("path", n).replace(names=names))}, tmp_path / "w")
    assert is_workspace(tmp_path / "w") and workspace_model(tmp_path / "w").names == names


def test_read_model_takes_the_model_of_a_workspace(work, path):
    assert treemrf.read_model(path).pairwise == work.model.pairwise


def test_the_arrays_open_in_numpy_without_pickle(work, path):
    with np.load(path, allow_pickle=False) as archive:
        name = json.loads(archive["workspace.json"])["parts"]["inference"]["model"]["unary"]["member"]
        assert np.array_equal(archive[name], work.model.unary.values)


def test_a_newer_version_is_refused(path):
    manifest_changed(path, lambda manifest: manifest.update(version=3))
    with pytest.raises(InputError, match=r"w\.treemrf: it was saved by a newer version"):
        read(path)


def test_content_past_the_limit_is_neither_opened_nor_saved(work, path, monkeypatch):
    before = path.read_bytes()
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    for attempt in (lambda: read(path), lambda: write_workspace({"other": work}, path)):
        with pytest.raises(InputError, match="past the limit"):
            attempt()
    assert path.read_bytes() == before


@pytest.mark.parametrize("header", [{"descr": "|O", "shape": (1,)}, {"descr": "<i4", "shape": (10**12, 2)}])
def test_an_array_of_objects_or_of_a_false_size_is_refused(path, header):
    np.lib.format.write_array_header_1_0(data := io.BytesIO(), {**header, "fortran_order": False})
    repack(path, {**members(path), "data/0.npy": data.getvalue() + bytes(8)})
    with pytest.raises(InputError, match="not a whole array of numbers"):
        read(path)


def test_an_array_whose_header_is_left_open_is_damage(path):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content.replace(b", }", b",  ", 1) if name.endswith(".npy") else content)
    with pytest.raises(InputError, match="damaged"):
        read(path)


def test_damage_anywhere_raises_nothing_but_input_error(path):
    rng, whole, refused = random.Random(0), path.read_bytes(), 0
    oddities = [None, -1, 1e300, "x", [], {}, [[1]], True, *({"member": f"data/{i}.npy"} for i in range(12))]

    def spoil(node):
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if isinstance(node[key], dict | list) and node[key] and rng.random() < 0.7:
            spoil(node[key])
        else:
            node[key] = rng.choice(oddities)

    for trial in range(600):
        path.write_bytes(whole)
        at = rng.randrange(len(whole))
        if trial % 3:
            manifest_changed(path, lambda manifest: spoil(manifest["parts"]))
        else:
            path.write_bytes(whole[:at] + rng.randbytes(1) + whole[at + 1 :] * rng.randrange(2))
        try:
            read(path)
        except InputError as error:
            refused += 1
            assert str(error).startswith("w.treemrf")
    assert refused > 300


def test_killing_the_process_during_a_save_leaves_the_old_file_whole_and_the_next_save_tidies_up(path):
    code = """
import sys, numpy, treemrf.core.progress, treemrf.formats.workspace.archive as workspace
def halt(stage, fraction):
    if fraction > 0.5:
        print(flush=True)
        sys.stdin.read()
with treemrf.core.progress.listening(halt):
    workspace.write_workspace({"inference": numpy.random.default_rng(0).random(10**6)}, sys.argv[1])
"""
    before, pipe = path.read_bytes(), subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", code, path], stdin=pipe, stdout=pipe) as child:
        assert child.stdout.readline()
        write_workspace({}, path.with_name("other.treemrf"))  # It must spare a draft that is being written.
        child.kill()
    (draft,) = path.parent.glob("*.part")
    assert draft.stat().st_size > 10**6 and path.read_bytes() == before
    write_workspace({}, path.with_name("other.treemrf"))
    assert not draft.exists()
