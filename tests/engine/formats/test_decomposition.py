import json

import networkx as nx
import numpy as np
import pytest

from tests.oracles import random_model
from treemrf import InputError, decompose, generate
from treemrf.core.errors import BrokenRule
from treemrf.formats.decomposition import read_cover, write_cover

PARENTS = [1, 3, 1, -1, 5, 3, 5]
AWKWARD_NAMES = ["=1+1", 'a,"b"', "<b>x</b>", "né 木", "it's", "a_b", "NA", "parent", "-1", "#7", "root", "0"]


def parents_in(tmp_path, text, model=None):
    (tmp_path / "d.csv").write_text(text, "utf-8")
    return read_cover(tmp_path / "d.csv", model or generate("path", 7)).parent.tolist()


@pytest.mark.parametrize(
    "text",
    [
        "vertex,parent\nv0,v1\nv1,v3\nv2,v1\nv3,\nv4,v5\nv5,v3\nv6,v5\n",
        "v3,\nv1,v3\nv5,v3\nv2,v1\nv4,v5\n",
        "v1 v3\nv5 v3\nv2 v1\nv4 v5\n",
        "v3 v1\nv3 v5\nv1 v2\nv5 v4\n",
        "My decomposition\n\nParent;Child\nv3;v1\nv3;v5\n\nv1;v2\nv5;v4\n",
        "node_id\tdepth\tparentId\n3\t1\t-1\n1\t2\t3\n5\t2\t3\n2\t3\t1\n4\t3\t5\n",
        ",vertex,parent\n0,3,\n1,1,3.0\n2,5,3.0\n3,2,1.0\n4,4,5.0\n",
        "v,p\nv3,None\nv1,v3\nv5,v3\nv2,v1\nv4,v5\nv4,v5\n",
        "3,3\n1,3\n5,3\n2,1\n4,5\n",
    ],
)
def test_a_table_gives_the_same_decomposition_however_it_was_saved(tmp_path, text):
    assert parents_in(tmp_path, text) == PARENTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("vertex,parent\nv3,\nv1,w3\n", r"d.csv, line 3: the tree has no vertex named .w3"),
        ("vertex,parent\nv3,\nv9,v3\n", r"d.csv, line 3: the tree has no vertex named .v9"),
        ("vertex,parent\nv3,\nv1,\n", "column of parents is empty"),
        ("v3\nv1\nv5\n", "two columns"),
        ("a,b,c\nv1,v3,2\nv5,v3,2\n", "Head two of them"),
    ],
)
def test_a_table_that_cannot_be_matched_to_the_tree_says_where(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        parents_in(tmp_path, text)


def test_a_vertex_with_two_parents_breaks_the_first_rule(tmp_path):
    with pytest.raises(BrokenRule, match=r"d.csv: Rule 1.*v2 is listed both under v1 and under v3") as caught:
        parents_in(tmp_path, "vertex,parent\nv2,v1\nv2,v3\nv1,v3\n")
    assert caught.value.vertices == (1, 3, 2)


@pytest.mark.parametrize("name", ["d.csv", "d.csv.gz", "d.graphml", "d.nwk"])
def test_a_forest_with_awkward_names_is_read_back(tmp_path, name):
    model = random_model(np.random.default_rng(1), 12, split=0.25).replace(names=AWKWARD_NAMES)
    cover = decompose(model, "random")
    write_cover(model, cover, tmp_path / name)
    assert read_cover(tmp_path / name, model).parent.tolist() == cover.parent.tolist()


def test_networkx_reads_the_graphml_as_edges_from_parent_to_child(tmp_path):
    model = generate("path", 7)
    write_cover(model, decompose(model), tmp_path / "d.graphml")
    graph = nx.read_graphml(tmp_path / "d.graphml")
    edges = {tuple(graph.nodes[end]["label"] for end in edge) for edge in graph.edges}
    assert edges == {(f"v{above}", f"v{vertex}") for vertex, above in enumerate(PARENTS) if above >= 0}


def test_newick_of_any_depth_is_written_and_read(tmp_path):
    model = generate("path", 200_000)
    write_cover(model, decompose(model, "rooted"), tmp_path / "d.nwk")
    assert (tmp_path / "d.nwk").read_text().endswith(")v2)v1)v0;\n")
    assert read_cover(tmp_path / "d.nwk", model).height == 200_000


def test_an_unknown_extension_is_refused_and_nothing_is_written(tmp_path):
    model = generate("path", 3)
    with pytest.raises(InputError, match=r"\.csv, \.graphml or \.nwk"):
        write_cover(model, decompose(model), tmp_path / "d.pdf")
    assert not list(tmp_path.iterdir())


TREE = nx.DiGraph((above, vertex) for vertex, above in enumerate(PARENTS) if above >= 0)
OR_NONE = [None if above < 0 else above for above in PARENTS]


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("d.txt", lambda path: np.savetxt(path, PARENTS)),
        ("d.txt", lambda path: np.savetxt(path, PARENTS, "%d", header="parent", comments="")),
        ("d.txt", lambda path: np.savetxt(path, list(enumerate(PARENTS)))),
        ("d.json", lambda path: path.write_text(json.dumps(OR_NONE))),
        ("d.json", lambda path: path.write_text(json.dumps(dict(enumerate(OR_NONE))))),
        ("d.json", lambda path: path.write_text(json.dumps(nx.tree_data(TREE, 3)))),
        ("d.gml", lambda path: nx.write_gml(TREE, path)),
    ],
)
def test_a_decomposition_is_read_as_numpy_json_and_networkx_save_it(tmp_path, name, write):
    write(tmp_path / name)
    assert read_cover(tmp_path / name, generate("path", 7)).parent.tolist() == PARENTS


def test_a_list_of_parents_counts_from_one_if_the_tree_does(tmp_path):
    model = generate("path", 7).replace(names=range(1, 8))
    assert parents_in(tmp_path, "".join(f"{above + 1}\n" for above in PARENTS), model) == PARENTS


def test_a_json_mapping_keeps_the_case_of_its_names(tmp_path):
    (tmp_path / "d.json").write_text('{"A": "b", "a": "b", "b": null}')
    model = generate("path", 3).replace(names="Aba")
    assert read_cover(tmp_path / "d.json", model).parent.tolist() == [1, -1, 1]


def test_the_headings_of_streams_and_edge_lists_head_a_decomposition_too(tmp_path):
    rows = "".join(f"{above},1,{vertex}\n" for vertex, above in enumerate(PARENTS))
    assert parents_in(tmp_path, "Ancestor,size,Variable\n" + rows) == PARENTS
