import json
from pathlib import Path

import pytest

from treemrf.decomposition import METHODS

PATH_OF_SEVEN = "a b\nb c\nc d\nd e\ne f\nf g\n"


def test_a_path_of_seven_splits_in_its_middle(run):
    Path("row.edges").write_text(PATH_OF_SEVEN)
    outcome = run("decompose row.edges")
    assert [row["parent"] for row in outcome.rows] == ["b", "d", "b", "", "f", "d", "f"]
    assert "The height is 3, which is the least possible." in outcome.err
    assert run("decompose row.edges --quiet") == outcome._replace(err="")


@pytest.mark.parametrize("name", ["d.csv", "d.csv.gz", "d.graphml", "d.nwk"])
def test_a_written_decomposition_passes_the_check(run, name):
    assert run("decompose --example path --method rooted -o", name)[:2] == (0, "")
    checked = run("decompose --json --example path --check", name)
    assert json.loads(checked.out) == [
        {"method": "custom", "vertices": 63, "height": 63, "optimum": 6, "lower_bound": 6}
    ]
    assert "where 6 is possible" in checked.err


def test_a_checked_decomposition_is_mended_to_the_least_height(run):
    run("decompose --example path --method rooted -o deep.csv")
    assert run("decompose --example path --check deep.csv --mend -o good.csv")[:2] == (0, "")
    assert run("decompose --example path --check good.csv").rows[0]["height"] == "6"
    assert "--check" in run("decompose --example path --mend").refusal


def test_the_check_names_the_first_broken_rule(run):
    Path("row.edges").write_text(PATH_OF_SEVEN)
    Path("theirs.csv").write_text("vertex,parent\nb,d\nc,d\ne,d\nf,e\n")
    assert (
        "theirs.csv: Rule 3: b and c are neighbours" in run("decompose row.edges --check theirs.csv").refusal
    )


@pytest.mark.parametrize(("n", "named"), [(6, 4), (30, 20)])
def test_the_check_names_every_violation_up_to_twenty(run, n, named):
    Path("row.edges").write_text("".join(f"v{v} v{v + 1}\n" for v in range(n - 1)))
    Path("flat.csv").write_text("vertex,parent\nv0,\n" + "".join(f"v{v},v0\n" for v in range(1, n)))
    checked = run("decompose row.edges --check flat.csv")
    assert (checked.status, checked.out, checked.err.count("are neighbours")) == (2, "", named)
    assert f"flat.csv has {n - 2} violations." in checked.err  # Every edge but the root's is parted.


@pytest.mark.parametrize("method", METHODS)
def test_every_method_is_offered_and_runs(run, method):
    assert method in run("decompose --help").out
    (row,) = run("decompose --example path --summary --method", method).rows
    assert (row["method"], row["optimum"]) == (method, "6")


@pytest.mark.parametrize("name", ["out.uai", "out.bif.gz", "OUT.GRAPHML"])
def test_a_converted_model_has_the_same_marginals(run, name):
    assert run("convert garden.bif", name)[:2] == (0, "")
    assert run("predict", name).numbers("probability") == pytest.approx(
        [0.8, 0.2, 0.76, 0.24, 0.88, 0.06, 0.06]
    )


@pytest.mark.parametrize(("choice", "tips"), [("", "ab"), ("--tree 2", "cd"), ("--tree last", "ef")])
def test_a_tree_is_chosen_by_its_number_or_its_title(run, choice, tips):
    Path("three.nex").write_text("#NEXUS\nbegin trees; tree x=(a,b); tree y=(c,d); tree last=(e,f); end;")
    assert "holds 3 trees" in run("convert three.nex one.graphml", choice).err
    assert "".join(row["vertex"] for row in run("predict one.graphml").rows[1:]) == tips
    assert "number from 1 to 3" in run("convert three.nex one.graphml --tree 4").refusal


def test_a_graph_with_a_cycle_is_a_network_unless_a_spanning_tree_is_asked_for(run):
    Path("ring.edges").write_text("a b\nb c\nc a\n")
    assert run("decompose ring.edges --summary").numbers("exposure") == [2]
    assert [row["parent"] for row in run("decompose ring.edges --spanning-tree").rows] == ["b", "", "b"]


def test_lines_taken_for_comments_can_be_kept(run):
    Path("signs.edges").write_text("a b\n% a\n")
    assert [len(run(f"decompose signs.edges {option}").rows) for option in ("", "--keep-rows")] == [2, 3]


def test_every_listed_example_is_taken_by_its_command_and_refused_by_the_other(run):
    listed = {row["name"]: row["kind"] for row in run("examples").rows}
    assert listed.pop("large") == "model" and listed["penguins"] == "table"
    for name, kind in listed.items():
        right, wrong = ("decompose", "learn") if kind == "model" else ("learn", "decompose")
        assert run(right, "--example", name).rows
        assert name == "alarm" or name in run(wrong, "--example", name).refusal
