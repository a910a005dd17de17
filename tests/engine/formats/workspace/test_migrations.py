"""The files in version1/ were saved by release 0.1.0, and answers.json has what that release answered."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from treemrf import Cover, Evidence, LabelStream, Network, Rates, Stream, TreeMRF
from treemrf.columns.choices import TableOptions
from treemrf.core.arrays import Floats
from treemrf.formats.tables.file import TableFile
from treemrf.formats.workspace.archive import reading_workspace, write_workspace
from treemrf.formats.workspace.first_columns import change_notes
from treemrf.model.making.agreement import with_rates

SAVED = Path(__file__).with_name("version1")
ANSWERS = json.loads((SAVED / "answers.json").read_text())


@dataclass(frozen=True)
class Work:
    model: TreeMRF | Network
    cover: Cover | None = None
    evidence: Evidence | None = None
    selected: int = -1
    positions: Floats | None = None
    label_stream: LabelStream | None = None


def read(path):
    with reading_workspace(path) as workspace:
        return workspace.read("inference", Work)


def check_answers(work, answers):
    stream = Stream(work.model, work.cover)
    for name, marginal in answers["prior"].items():
        assert stream.predict(name) == pytest.approx(marginal, abs=1e-12)
    stream.restore(work.evidence)
    for name, marginal in answers["given_labels"].items():
        assert stream.predict(name) == pytest.approx(marginal, abs=1e-12)
    assert stream.log_evidence() == pytest.approx(answers["log_evidence"])


@pytest.mark.parametrize("name", ANSWERS)
def test_a_version_1_workspace_gives_the_answers_that_it_gave_and_can_be_saved_again(name, tmp_path):
    work = read(SAVED / f"{name}.treemrf")
    check_answers(work, ANSWERS[name])
    write_workspace({"inference": work}, tmp_path / "again.treemrf")
    check_answers(read(tmp_path / "again.treemrf"), ANSWERS[name])


def test_a_version_1_workspace_keeps_its_decomposition():
    assert read(SAVED / "path.treemrf").cover.parent.tolist() == [-1, 0, 1, 2, 3, 4, 5]


def test_a_version_1_agreement_becomes_equal_rates():
    assert read(SAVED / "path.treemrf").model.rates == Rates("ER", 0.9)


def test_unequal_rates_are_saved(tmp_path):
    model = with_rates(read(SAVED / "path.treemrf").model, Rates.of([[0, 0.1], [0.7, 0]]))
    write_workspace({"inference": Work(model)}, tmp_path / "a.treemrf")
    assert read(tmp_path / "a.treemrf").model.rates == Rates("F81", None, ((0, 0.1), (0.7, 0)))


def test_a_factor_vertex_becomes_the_table_that_it_was_read_from():
    work = read(SAVED / "factor.treemrf")
    assert (work.model.names, work.model.arcs.tolist()) == (list("BEAC"), [[0, 2], [1, 2], [2, 3]])
    assert work.model.factors[2].table[1, :, 0].tolist() == [0.01, 0.2, 0.6]
    assert (work.positions.shape, work.selected, len(work.label_stream)) == ((4, 2), -1, 6)


def test_a_labelled_factor_vertex_stays_as_an_ordinary_one():
    work = read(SAVED / "labelled_factor.treemrf")
    assert (work.model.n, work.evidence.labels[4]) == (5, 2)


def test_a_decomposition_made_by_hand_keeps_its_order_without_the_factor_vertex():
    cover = read(SAVED / "own_cover.treemrf").cover
    assert (cover.method, cover.parent[2:].tolist(), cover.height) == ("custom", [3, -1], 4)


@pytest.mark.parametrize(
    ("head", "is_new"),
    [
        ("plot,2023,2024", True),
        ("plot,2024-01,2024-02", True),
        ("plot,before,after", False),
        ("plot,before,2024", False),
        ("1,2,3", False),
    ],
)
def test_a_header_that_format_1_took_for_a_record_is_pointed_out(head, is_new):
    rows = "".join(f"{'ab'[i % 2]},{i % 3},{i % 4}\n" for i in range(24))
    file = TableFile("a.csv", f"{head}\n{rows}".encode())
    assert ("is the header" in " ".join(change_notes(file, TableOptions()))) == is_new


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.csv", "colour,size\ngreen,huge\n" + "red,small\nblue,big\n" * 15, "first record"),
        ("a.csv", "colour,size\n" + "red,small\nblue,big\n" * 15, ""),
        ("a.csv", "Tea,Coffee,Milk\n" + "x,,\n,x,x\n,,\nx,x,\n" * 8, "nothing ticked"),
        ("a.csv", "Who,,Marks,\nsex,town,a,b\n" + "m,Rome,1,2\nf,Oslo,2,3\nf,Rome,3,1\n" * 8, "group names"),
        ("a.arff", "@relation r\n@attribute a {x,y}\n@attribute b {x,y}\n@data\nx,y\n{0 y}\ny,y\n", "sparse"),
        ("a.arff", "@relation r\n@attribute a {x,y}\n@attribute b {x,y}\n@data\n{1 y}\n{0 y}\n", ""),
        ("a.arff", "@relation r\n@attribute a {x,y}\n@attribute b {x,y}\n@data\nx,y\ny,x\n", ""),
        ("a.csv", "name,town,kind\nAl,Rome,odd\n" + "".join(f"p{i}x,t{i}y,a\n" for i in range(20)), ""),
        ("a.csv", "colour,size\nResponse,Response\n" + "red,small\nblue,big\n" * 15, ""),
    ],
)
def test_a_changed_first_record_or_arff_row_is_told(tmp_path, name, text, said):
    (tmp_path / name).write_text(text)
    notes = change_notes(TableFile.open(tmp_path / name), TableOptions())
    assert said in " ".join(notes) and bool(notes) == bool(said)
