import dendropy
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import treemrf
from treemrf.cli import main
from treemrf.drawing.colours import nth_colour

TREE = "(((a_1:1,'b''s':1):1,c:2):1,((d:1,e:1):1.5,f:2):1);"
TRAITS = 'tip,host plant\na_1,oak\nb\'s,oak\nc,oak\nd,"fir, [red]"\ne,"fir, [red]"\nf,?\n'


@pytest.fixture
def found(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tree.nwk").write_text(TREE)
    (tmp_path / "tips.csv").write_text(TRAITS)
    return treemrf.reconstruct("tree.nwk", "tips.csv", "host plant")


def written(name, *options):
    assert main(["ancestors", "tree.nwk", "tips.csv", "-o", name, *options]) == 0
    return name


def name_of(node):
    return node and (node.taxon.label if node.taxon else node.label)


@pytest.mark.parametrize(("name", "schema"), [("out.nwk", "newick"), ("out.nex", "nexus")])
def test_another_program_reads_the_tree_and_the_table_joins_to_it(found, name, schema):
    table = pd.read_csv(written("out.csv"), index_col="name").fillna({"parent": "", "length": 0})
    nodes = list(dendropy.Tree.get(path=written(name), schema=schema))
    assert {
        name_of(node): [name_of(node.parent_node) or "", node.edge.length or 0] for node in nodes
    } == dict(zip(table.index, table[["parent", "length"]].to_numpy().tolist(), strict=True))
    assert table.loc["node6", "length"] == 1 and table.loc["b's", "label"] == "oak"
    assert_allclose(table["P(oak)"], found.marginals["oak"])
    assert treemrf.read_model(name).names == found.model.names


def test_the_nexus_annotations_hold_the_states_and_their_probabilities(found):
    for node in dendropy.Tree.get(path=written("out.nex"), schema="nexus"):
        notes, own = node.annotations.values_as_dict(), found.marginals.loc[name_of(node)]
        assert notes["host_plant"] == {"oak": "oak", "fir, [red]": "fir; (red)"}[own.idxmax()]
        assert_allclose(list(map(float, notes["host_plant.set.prob"])), own, atol=1e-6)
        assert float(notes["host_plant.change"]) == pytest.approx(
            found.joint["change"][name_of(node)], abs=1e-6
        )


def test_the_colour_strip_leaves_out_a_tip_without_a_label(found, tmp_path):
    head, rows = (tmp_path / written("strip.txt")).read_text().split("\nDATA\n")
    assert head.startswith("DATASET_COLORSTRIP\nSEPARATOR TAB\n") and "LEGEND_LABELS\tfir, [red]\toak" in head
    assert f"c\t{nth_colour(1)}\toak\n" in rows and "\nf\t" not in rows
    assert len(set(map(nth_colour, range(256)))) == 256


def test_the_table_of_changes_can_be_edited_and_given_back_as_rates(found):
    changes = pd.read_csv(written("changes.csv", "--changes"))
    assert changes["expected"].tolist() == pytest.approx([found.changes.iloc[0, 1], found.changes.iloc[1, 0]])
    changes.assign(rate=[0.1, 0.7]).to_csv("own.csv")
    table = pd.read_csv(written("out.csv", "--rates", "own.csv"))
    assert_allclose(table["P(oak)"], found.with_rates([[0, 0.1], [0.7, 0]]).marginals["oak"])
    assert pd.read_csv(written("out.csv", "--rates", "0.25", "--changes"))["rate"][0] == pytest.approx(0.25)


def test_the_comparison_and_the_summary_are_those_of_the_api(found):
    comparison = pd.read_csv(written("out.csv", "--comparison"), index_col="rates")
    assert comparison.loc["ER", "AIC"] == pytest.approx(2 - 2 * found.log_likelihood)
    assert pd.read_csv(written("out.csv", "--summary"))["name"].tolist() == found.summary.index.tolist()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("tree.nwk tips.csv --rates GTR", "Use auto, ER, F81, SYM or ARD"),
        ("tree.nwk tips.csv --rates tips.csv", "needs the columns from, to and rate"),
        ("tree.nwk tips.csv --unknown oak --unknown ?", "do not differ"),
        ("tree.nwk tips.csv -o tree.nwk", "is an input too"),
        ("tree.nwk", "needs a table of traits"),
        ("--example primates tips.csv", "tables of its own"),
    ],
)
def test_what_cannot_be_reconstructed_is_refused_with_its_cause(found, capsys, arguments, cause):
    assert main(["ancestors", *arguments.split()]) == 2
    assert cause in capsys.readouterr().err


def test_f81_on_hiv_reaches_the_best_known_likelihoods(data_dir):
    tree = treemrf.read_model(data_dir / "trees/hiv1c.nwk")
    for trait, best in (("Loc", -3692.227), ("RT:K103N", -672.835)):
        found = treemrf.reconstruct(tree, data_dir / "trees/hiv1c_traits.tab.gz", trait, "F81")
        assert (found.kind, found.log_likelihood) == ("F81", pytest.approx(best, abs=1e-3))


def test_a_rare_place_of_hiv_gets_ancestors_only_if_ard_is_asked_for(data_dir):
    files = data_dir / "trees/hiv1c.nwk", data_dir / "trees/hiv1c_traits.tab.gz"
    found = treemrf.reconstruct(*files, "Loc")
    assert found.kind == "SYM" and any("ARD: too few labels in “North America”" in n for n in found.notes)
    assert (found.marginals["North America"] > 0.5).sum() == 12  # Its tips.
    found = treemrf.reconstruct(*files, "Loc", "ARD")
    # The best of 100 climbs. Most climbs from random starts end over 15 lower.
    assert found.kind == "ARD" and found.log_likelihood > -3201.62
    assert "several peaks" in found.notes[-2] and "in “North America” rest" in found.notes[-1]


def test_the_example_has_its_traits_in_its_own_file(capsys):
    assert main(["ancestors", "--example", "islands", "--trait", "flight"]) == 0
    rows, notes = capsys.readouterr()
    assert "P(flightless)" in rows and len(rows.splitlines()) == 1 + 239 and "Labelled 120 vertices" in notes
