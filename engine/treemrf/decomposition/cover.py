"""A decomposition tree D, and the boundaries and children that follow from it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from treemrf.core.arguments import check_type
from treemrf.core.arrays import Bools, Floats, Immutable, Ints, frozen
from treemrf.core.errors import InputError
from treemrf.core.jit import kernel
from treemrf.core.showing import ShownAsSvg
from treemrf.decomposition.ranks import unconstrained_ranks
from treemrf.model.elimination.tree import Elimination
from treemrf.model.names import Names
from treemrf.model.network import Model, Network, check_model
from treemrf.model.tree import Forest, preorder


class _Tree(NamedTuple):
    forest: Forest
    state_counts: Ints
    names: Names


class Cover(Immutable, ShownAsSvg):
    """A hierarchical cover of a model's graph in which every vertex splits one component. It never changes.

    These have an entry per vertex:

    - ``names``: those of the model that it was made for.
    - ``parent``: the parent p in D, -1 at a root. ``depth`` is 1 at a root, and ``height`` is the largest.
    - ``order``, ``position``, ``size``: a preorder of D, each vertex's place in it, its component's size.
    - ``exposures``, ``entries``: the vertices of its `boundary`, and their joint states with its own.

    ``exposure`` and ``largest_table`` are the largest of those. ``lower_bound`` is a height that no cover
    goes below: on a tree χ*, the least with no limit on exposure.

    A network's cover has an ``elimination``. That of a tree has a ``forest`` and these:

    - ``far``: the second boundary vertex y of a node in C2, and -1 in C1 and at a root.
    - ``left``, ``right``: the ◁ and ▷ child; -1 where that is an edge or does not exist.
    - ``edge_parent``: the node of D from which each edge hangs as a leaf.

    The constructor trusts ``parent``; `cover_from_parents` checks it.
    """

    def __init__(self, model: Model | _Tree, parent: Ints, method: str) -> None:
        self.method, self.names, self._state_counts = method, model.names, model.state_counts
        self.elimination: Elimination | None = None
        if isinstance(model, Network):
            self._cover_network(model, parent)
        else:
            self._cover_forest(model.forest, parent)
        self.height, self.exposure = int(self.depth.max()), int(self.exposures.max())

    def _cover_network(self, model: Network, parent: Ints) -> None:
        tree = vars(model).get("elimination")
        if tree is None or not np.array_equal(tree.parent, parent):
            with model.named_if_too_large():
                tree = Elimination(model.state_counts, model.edges, parent)
                tree.check_fits()
        self.elimination, self.parent, self.position = tree, tree.parent, tree.position
        self.order, self.depth, self.size = tree.order, tree.depth, tree.size
        self.exposures = frozen(np.diff(tree.first) - 1)
        self.lower_bound = int(model.factors.arities.max(initial=1))

    def _cover_forest(self, forest: Forest, parent: Ints) -> None:
        self._forest, self.parent = forest, frozen(np.array(parent, np.int32))
        self.order, self.depth, self.size = map(frozen, preorder(self.parent))
        self.lower_bound = int(unconstrained_ranks(forest).max()) + 1
        exposure, far, position = np.zeros((3, forest.n), np.int32)
        left, right = np.full((2, forest.n), -1, np.int32)
        edge_parent = np.empty(len(forest.edges), np.int32)
        _find_boundaries(forest.edges, self.parent, self.order, self.depth, edge_parent, exposure, far)
        _find_children(self.parent, self.order, far, left, right, position)
        self.far, self.left, self.right = frozen(far), frozen(left), frozen(right)
        self.edge_parent, self.position = frozen(edge_parent), frozen(position)
        self.exposures = frozen(exposure)

    def with_parents(self, parent: Ints, method: str) -> "Cover":
        """Return another cover of the same tree."""
        return Cover(_Tree(self.forest, self._state_counts, self.names), parent, method)

    @property
    def forest(self) -> Forest:
        if self.elimination is not None:
            raise InputError("This needs the decomposition of a tree, not that of a network with loops.")
        return self._forest

    @cached_property
    def entries(self) -> Floats:
        if self.elimination is not None:
            return self.elimination.entries
        counts = np.append(self._state_counts, 1.0)
        return frozen(np.asarray(counts[:-1] * counts[self.parent] * counts[self.far]))

    @property
    def largest_table(self) -> int:
        return int(self.entries.max())

    @property
    def path_entries(self) -> float:
        """The mean number of entries on an ancestor path, which is about what a trial costs."""
        return float(np.dot(self.entries, self.size) / len(self.size))

    def __repr__(self) -> str:
        if self.elimination is not None:
            sizes = f"exposure {self.exposure}, largest table {self.largest_table:,}"
            return f"<Cover: {self.method}, height {self.height}, {sizes}>"
        return f"<Cover: {self.method}, height {self.height}, lower bound {self.lower_bound}>"

    def path(self, vertex: int) -> Ints:
        """Return the vertex and its ancestors in D, the root last."""
        path = np.empty(self.depth[vertex], np.int32)
        _climb(self.parent, int(vertex), path)
        return path

    def component(self, vertex: int) -> Ints:
        """Return the vertices of the component that this vertex splits, without its boundary."""
        start = self.position[vertex]
        return self.order[start : start + self.size[vertex]]

    def inside(self, vertex: int) -> Bools:
        """Return, for every vertex, whether it is in the component that this one splits."""
        start = self.position[vertex]
        return np.asarray((self.position >= start) & (self.position < start + self.size[vertex]))

    def deepest_path(self) -> Ints:
        """Return a longest path down D, the root first. It has ``height`` vertices."""
        return self.path(int(self.depth.argmax()))[::-1]

    def split_order(self) -> Ints:
        """Return the vertices in an order in which they can split: level by level, from the root."""
        levels = self.depth.astype(np.min_scalar_type(self.height))  # Short integers sort in linear time.
        return self.order.take(np.argsort(levels.take(self.order), kind="stable"))

    def boundary(self, vertex: int) -> tuple[int, ...]:
        """Return the ancestors at which the component meets the rest of the graph, the parent first."""
        if (tree := self.elimination) is not None:
            return tuple(tree.axes[tree.first[vertex] : tree.first[vertex + 1] - 1][::-1].tolist())
        return tuple(int(end) for end in (self.parent[vertex], self.far[vertex]) if end >= 0)


def cover_on(model: Model, cover: Cover) -> Cover:
    """Return the cover for this model, whose edges must be those of its graph, in any order."""
    check_model(model)
    check_type(cover, "decomposition", Cover)
    if isinstance(model, Network):
        if cover.elimination is None or len(cover.parent) != model.n:
            raise InputError("The decomposition belongs to another model.")
        edges = cover.elimination.edges
        if not same_edges(edges, model.edges):
            raise InputError("The decomposition belongs to another network.")
    elif cover.elimination is not None or not (
        cover.forest is model.forest or np.array_equal(cover.forest.parent, model.forest.parent)
    ):
        raise InputError("The decomposition belongs to another tree.")
    else:
        edges = cover.forest.edges
    pairs = (edges, model.edges), (cover._state_counts, model.state_counts)
    same = all(mine is theirs or np.array_equal(mine, theirs) for mine, theirs in pairs)
    return cover if same else Cover(model, cover.parent, cover.method)


def same_edges(one: Ints, other: Ints) -> bool:
    """Return whether two lists have the same edges, in any order and either way round."""
    return one is other or np.array_equal(_sorted_edges(one), _sorted_edges(other))


def _sorted_edges(edges: Ints) -> Ints:
    return np.asarray(np.sort(edges.min(axis=1).astype(np.int64) << 32 | edges.max(axis=1)))


@kernel
def _find_boundaries(
    edges: Ints, parent: Ints, order: Ints, depth: Ints, edge_parent: Ints, exposure: Ints, far: Ints
) -> None:
    # An edge leaves every component from its deeper end up to, but not including, its other end.
    # So sums over subtrees count the boundary vertices, and XOR over subtrees names them.
    for edge in range(len(edges)):
        deep, shallow = edges[edge, 0], edges[edge, 1]
        if depth[deep] < depth[shallow]:
            deep, shallow = shallow, deep
        edge_parent[edge] = deep
        exposure[deep] += 1
        exposure[shallow] -= 1
        far[deep] ^= shallow
        far[shallow] ^= shallow
    for position in range(len(order) - 1, -1, -1):
        vertex = order[position]
        above = parent[vertex]
        if above >= 0:
            exposure[above] += exposure[vertex]
            far[above] ^= far[vertex]
        far[vertex] = far[vertex] ^ above if exposure[vertex] == 2 else -1


@kernel
def _find_children(parent: Ints, order: Ints, far: Ints, left: Ints, right: Ints, position: Ints) -> None:
    for index in range(len(order)):
        position[order[index]] = index
    for vertex in range(len(parent)):
        above = parent[vertex]
        if far[vertex] >= 0 and far[vertex] == parent[above]:
            left[above] = vertex
        elif far[vertex] >= 0:
            right[above] = vertex


@kernel
def _climb(parent: Ints, vertex: int, path: Ints) -> None:
    for index in range(len(path)):
        path[index] = vertex
        vertex = parent[vertex]
