import networkx as nx
import numpy as np
import pytest

from treemrf.core.errors import InputError
from treemrf.formats import is_bare, read_model


@pytest.mark.parametrize(
    "text",
    [
        "a b\nb c\nb d",
        "  a   b \nb\tc\n\nb d\n\n",
        "a\tb\t\nb\tc\t\nb\td\t\n",
        "a, b\nb, c\nb, d\n",
        "a|b\nb|c\nb|d\n",
        '"a" ; "b"\n"b" ; "c"\n"b" ; "d"\n',
        "sep=;\na;b\nb;c\nb;d\n",
        "# one, two, three\na b # first\n% more\nb c\n// end\nb d\n",
        "Source,Target\na,b\nb,c\nb,d\n",
        "node1 node2\na b\nb c\nb d\n",
        "u v\na b\nb c\nb d\n",
        "to,from\nb,a\nc,b\nd,b\n",
        '"","from","to"\n"1","a","b"\n"2","b","c"\n"3","b","d"\n',
        "Id,Type,Source,Target,Weight\n1,x,a,b,1\n2,x,b,c,1\n3,x,b,d,1\n",
        "Our tree, 2024;;\n;;\nfrom;to;weight\na;b;0,5\nb;c;1,5\n;;\nb;d;2\n",
        "The tree of our study\na b\nb c\nb d\n",
        "Report\nMade on 1 May\n\na,b\nb,c\nb,d\n",
        "our own tree\na b\nb c\nb d\n",
        "My tree\n\na b 1\nb c 2\nb d 3\n",
        "My tree\n\na b\nb c\nb d\n",
        "a,b\nb,c\nb,d\n\nSource: our survey\n",
        "a b 0,5\nb c 1,5\nb d 2,5\n",
        "a b\nb c 2\nb d\n",
        "boss,worker,years\na,b,1\nb,c,2\nb,d,3\n",
        "name,parent\na,\nb,a\nc,b\nd,b\n",
        "child,parent\na,NA\nb,a\nc,b\nd,b\n",
        "a -> b\nb -> c\nb -> d\n",
        "a binds b\nb binds c\nb blocks d\n",
        "a b\nb\tc\nb\td\n",
        "Boss,Worker\na,b\nb,c\nb,d\n",
        "```csv\na,b\nb,c\nb,d\n```\n",
        "#from to\na b #first\nb c\n#b e\nb d\n",
        "from,to,weight\na,b,1\nb,c,1\nb,d,1\nTotal,,3\n",
        "Edges\na b\nb c\nb d\n",
        "Pedigree\na,b\nb,c\nb,d\n",
        "(a, b)\n(b, c)\n(b, d)\n",
        ",a,b\n,b,c\n,b,d\n",
        "a b\nb a\nb c\nc c\nb d\na b\n",
    ],
)
def test_one_tree_saved_in_many_ways_is_one_tree(read, named_edges, text):
    model = read("a.txt", text)
    assert model.names == ["a", "b", "c", "d"]
    assert named_edges(model) == [("a", "b"), ("b", "c"), ("b", "d")]
    assert (model.lengths, model.noise) == (None, 0)


@pytest.mark.parametrize("data", [True, False, ["weight"]])
def test_what_networkx_writes_is_read(tmp_path, data):
    tree = nx.random_labeled_tree(1500, seed=1)
    nx.set_edge_attributes(tree, 0.5, "weight")
    nx.write_edgelist(tree, tmp_path / "a.edges", data=data)
    model = read_model(tmp_path / "a.edges")
    assert model.names == [str(v) for v in range(1500)]
    assert nx.utils.edges_equal(model.edges.tolist(), tree.edges)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("New York,Los Angeles\nNew York,San Jose\n", ["New York", "Los Angeles", "San Jose"]),
        ('"a,""b""",=1+1\n=1+1,<b>x</b>\n', ['a,"b"', "=1+1", "<b>x</b>"]),
        ('"New York" Boston\nBoston "Los Angeles"\n', ["New York", "Boston", "Los Angeles"]),
        ("node1 node2\nnode3 node4\n", ["node1", "node2", "node3", "node4"]),
        ("parent child\nchild grandchild\n", ["parent", "child", "grandchild"]),
        ("v1 v2\nv2 v3\n", ["v1", "v2", "v3"]),
        ("NA 01\n01 1\n1 1.0\n", ["NA", "01", "1", "1.0"]),
        ("10 2\n2 1\n", ["1", "2", "10"]),
        ("3\n0 1\n1 2\n", ["0", "1", "2"]),
        ("4 3\n0 1\n1 2\n1 3\n", ["0", "1", "2", "3"]),
        ("4 3\n1 2 0.5\n2 3 1\n2 4 2\n", ["1", "2", "3", "4"]),
        ("4 3\n3 2\n2 1\n1 0\n", ["0", "1", "2", "3", "4"]),
        ("n3\nn1 n2\n", ["n3", "n1", "n2"]),
        ("(0, 0) (0, 1) {}\n(0, 1) (1, 1) {}\n", ["(0, 0)", "(0, 1)", "(1, 1)"]),
        ("(0, 0),(0, 1)\n(0, 1),(1, 1)\n", ["(0, 0)", "(0, 1)", "(1, 1)"]),
        ("from,to\n'=1+1,b\n", ["=1+1", "b"]),
        ("x,y\n0,1\n1,2\n", ["0", "1", "2"]),
        ("a b\nc\nd e\nf\n", ["a", "b", "c", "d", "e", "f"]),
        ("hub,a\nhub,b\nhub,c\nhub,d\n", ["hub", "a", "b", "c", "d"]),
        ("a,b\nc,d\n", ["a", "b", "c", "d"]),
        ("# tags\n#art,#oil\n#oil,#canvas\n", ["#art", "#oil", "#canvas"]),
        ("Zoe\u0308,a\nZo\xeb,b\n", ["Zo\xeb", "a", "b"]),
        ("id,parent\n2,1\n1,-1\n3,1\n", ["1", "2", "3"]),
        ("child,parent\nNA,Africa\nWindhoek,NA\n", ["Africa", "NA", "Windhoek"]),
        ("a b", ["a", "b"]),
        ("7 8\n\n0 1\n1 2\n", ["0", "1", "2", "7", "8"]),
        ("A B\nC D 1\nD E 2\n", ["A", "B", "C", "D", "E"]),
        ("a b NA\nb c 1\nc d 2\n", ["a", "b", "c", "d"]),
    ],
)
def test_every_name_becomes_a_vertex_as_written(read, text, names):
    assert read("a.txt", text).names == names


def test_a_word_after_many_numbers_keeps_every_edge(read, named_edges):
    edges = [(str(v + 1), str(v)) for v in range(1200)] + [("0", "end")]
    assert named_edges(read("a.txt", "\n\n".join(map(" ".join, edges)))) == edges


def test_a_column_called_length_gives_branch_lengths(read):
    model = read("a.csv", "from;to;Branch length\na;b;0,5\nb;c;1\nc;b;2\nb;d;NA\n")
    np.testing.assert_array_equal(model.lengths, [0.5, 1.5, np.nan])


def test_notes_say_what_was_decided(read):
    notes = " ".join(read("a.txt", "a b 1\nb a 1\nb b 2\nc\n").notes)
    for decision in ("third column", "1 repeated", "to itself", "no edge", "0.9"):
        assert decision in notes


def test_two_spellings_that_split_the_tree_are_pointed_out(read):
    assert "“Bern” and “BERN”" in read("a.csv", "from,to\nThun,Bern\nBERN,Biel\n").notes[0]


def test_a_no_break_space_does_not_split_a_vertex(read):
    model = read("a.csv", "from,to\nNew\xa0York,Boston\nNew York,Albany\nAlbany,St\xa0Paul\n")
    assert model.names == ["New York", "Boston", "Albany", "St\xa0Paul"]
    assert model.edges.tolist() == [[0, 1], [0, 2], [2, 3]]
    assert "Took a no-break space for a plain one in 1 name: “New York”." in model.notes


def test_a_graph_with_a_cycle_is_a_network_whose_neighbours_agree(read):
    graph = read("a.txt", "x a\na b\nb c\nc a\na c\n")
    assert is_bare(graph) and graph.factors[3].table.round(9).tolist() == [[0.9, 0.1], [0.1, 0.9]]
    assert len(graph.edges) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,age,city,job\nann,31,Oslo,vet\nbob,45,Rome,cook\n", "table of records"),
        ("name,age\nann,31\nbob,45\ncy,31\n", "table of records"),
        ("name,colour\nann,red\nbob,blue\n", "table of records"),
        ("name,origin\nford,US\nfiat,Italy\ndodge,US\n", "table of records"),
        ("var1,var2,var3,var4\n0,1,1,0\n1,1,0,0\n", "table of records"),
        ("0,1\n1,1\n0,0\n1,0\n" * 3, "table of records"),
        ("a,b\nb,c\nc,d,e,f\nd,g\n", "line 3: 4 cells"),
        ("a,b\nb,c\nc;d\nd,e\n", "line 3: “c;d” is one cell"),
        ('a,b\nb,c\n"c,d\nd,e\n', "line 3: a quote is not closed"),
        ('from,to,length\n"a\na",b,1\nb,c,far\n', "line 4: “far” is not a branch length"),
        ("0,1,0\n1,0,1\n0,1,0\n", "table of records"),
        ("a b\nb,c\nc,d\nd,e\n", "line 1: “a b” is one cell"),
        ("source,target\n", "no edges"),
        ("a\nb\nc\n", "no edges"),
    ],
)
def test_what_is_no_edge_list_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read("a.csv", text)


@pytest.mark.parametrize(("name", "n"), [("phylo_tree.edges", 344), ("weighted_wordnet.edges.gz", 74_374)])
def test_published_lists_have_their_stated_size(data_dir, name, n):
    model = read_model(data_dir / "trees" / name)
    assert (model.n, len(model.edges), model.lengths) == (n, n - 1, None)


@pytest.mark.parametrize(
    "text",
    [
        ",id,parent\n0,0,\n1,1,0.0\n2,2,1.0\n3,3,1.0\n",
        "".join(f"{a:.18e} {b:.18e}\n" for a, b in [(0, 1), (1, 2), (1, 3)]),
    ],
)
def test_whole_numbers_that_pandas_or_numpy_saved_as_decimals_name_the_same_vertices(read, text):
    model = read("a.txt", text)
    assert model.names == ["0", "1", "2", "3"] and model.edges.tolist() == [[0, 1], [1, 2], [1, 3]]


def test_section_numbers_are_not_taken_for_decimals(read):
    assert read("a.txt", "1 1.0\n1 1.1\n1.1 1.10\n").names == ["1", "1.0", "1.1", "1.10"]


def test_comment_lines_are_counted_and_quoted(tmp_path):
    (path := tmp_path / "a.edges").write_text("# roads\na b\nb c\n% c d\n")
    assert read_model(path).notes[0] == "Skipped 2 comment lines: “# roads”, “% c d”."


@pytest.mark.parametrize(
    ("name", "text", "note", "skipped"),
    [
        ("a.edges", "a b\nb c\n% c\n", "Skipped 1 comment line: “% c”.", {"%"}),
        ("a.txt", "a\tb\nb\tc\nc\td # e\n", "Skipped 1 end-of-line remark: “# e”.", {"d # e"}),
        ("a.edges", "4 3\na b\nb c\nc d\n", "Took line 1 for the numbers", {"4", "3"}),
        ("a.csv", "Our roads\n\na,b\nb,c\n", "Skipped 1 line above the list: “Our roads”.", {"Our roads"}),
        ("a.csv", "a,b\nb,c\n\nTotal\n", "Skipped 1 line below the list: “Total”.", {"Total"}),
        ("a.adjlist", "a b c\n#d a\n", "Skipped 1 comment line: “#d a”.", {"#d"}),
        ("a.adjlist", 'a b "c#"\nb d#\n', "Skipped 1 end-of-line remark: “#”.", {"d#"}),
    ],
)
def test_what_is_skipped_is_counted_and_can_be_kept(tmp_path, name, text, note, skipped):
    (path := tmp_path / name).write_text(text)
    usual, whole = read_model(path), read_model(path, keep_rows=True)
    assert any(said.startswith(note) for said in usual.notes)
    assert set(whole.names) - set(usual.names) == skipped
    assert not any(said.startswith(("Skipped", "Took")) for said in whole.notes)


def test_the_attributes_of_networkx_are_counted_unless_they_are_empty(tmp_path):
    (path := tmp_path / "a.edges").write_text("a b {'weight': 2}\nb c {}\n")
    for keep_rows in (False, True):
        assert read_model(path, keep_rows=keep_rows).notes[0] == "Ignored 1 attribute list: “{'weight': 2}”."
