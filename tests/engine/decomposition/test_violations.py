from collections import Counter

import networkx as nx
import numpy as np
import pytest

from tests.oracles import graph_of, random_network
from treemrf import BrokenRule, TreeMRF, cover_from_parents, find_violations, generate


def by_definition(model, parent):
    """Return the parted neighbours, the children that hang too low, and the heads with a wide boundary."""
    graph, down = graph_of(model), nx.DiGraph((p, v) for v, p in enumerate(parent) if p >= 0)
    down.add_nodes_from(range(model.n))
    under = [nx.descendants(down, v) | {v} for v in range(model.n)]
    parted = [(a, b) for a, b in graph.edges if a not in under[b] and b not in under[a]]
    blamed = {nx.lowest_common_ancestor(down, a, b) for a, b in parted}
    low = {v for p, v in down.edges if p not in blamed and not under[v] & set(graph[p])}
    wide = {
        v
        for v, inside in enumerate(under)
        if nx.is_connected(graph.subgraph(inside)) and len(nx.node_boundary(graph, inside)) > 2
    }
    return set(map(frozenset, parted)), low, wide if isinstance(model, TreeMRF) else set(), under


def test_every_violation_is_listed_and_no_other():
    rng, seen = np.random.default_rng(0), Counter()
    for trial in range(150):
        n = int(rng.integers(2, 14))
        model = generate("random", n, seed=trial) if trial % 3 else random_network(rng, n)
        order, parent = rng.permutation(n), np.full(n, -1)
        for place in range(1, n):
            parent[order[place]] = np.append(order, -1)[
                place - 1 if rng.random() < 0.8 else rng.integers(-1, place)
            ]
        found, (parted, low, wide, under) = (
            find_violations(model, parent),
            by_definition(model, parent.tolist()),
        )
        assert {frozenset(each.vertices[:2]) for each in found if each.rule == 3} == parted
        assert {each.head for each in found if each.rule == 4} == low
        assert {each.head for each in found if each.rule == 5} == wide
        assert len(found) == len(parted) + len(low) + len(wide)
        for each in found:
            assert set(found.component(each.head).tolist()) == under[each.head]
            seen[each.rule] += 1
    assert min(seen[rule] for rule in (3, 4, 5)) > 10


def test_each_missing_vertex_and_each_cycle_is_listed_and_what_is_left_is_a_forest():
    parents = {"v1": "v2", "v2": "v3", "v3": "v1", "v4": "v3", "v5": "v5"}
    with pytest.raises(BrokenRule) as caught:
        cover_from_parents(generate("path", 9), parents)
    found = caught.value.violations
    assert [(each.rule, each.vertices) for each in found] == [(1, (6,)), (1, (7,)), (2, (1, 2, 3)), (2, (5,))]
    assert found.parent.tolist() == [1, -1, 3, 1, 3, -1, -1, -1, 7]
    assert str(caught.value) == found[0].message


def test_no_path_is_advised_to_a_boundary_vertex_that_is_only_misplaced():
    spider = TreeMRF([[0, 1], [1, 2], [2, 3], [2, 4]], [[1, 1]] * 5, [[[2, 1], [1, 2]]] * 4)
    parted, wide = find_violations(spider, [-1, 2, 3, 0, 3])  # v4 belongs under v2, not beside it
    assert (parted.rule, wide.rule, set(wide.vertices)) == (3, 5, {0, 3, 4})
    assert "split on the path" not in wide.message
