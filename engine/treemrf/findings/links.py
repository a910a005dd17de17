"""The links: the most probable forest of the columns, and how probable each of its edges is."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treemrf.columns.table import Table
from treemrf.core.arguments import as_list
from treemrf.core.arrays import Floats, Ints
from treemrf.core.errors import CycleError, InputError
from treemrf.core.showing import Brief
from treemrf.core.wording import examples, quoted
from treemrf.findings.cells import Name, column_index, cross_counts, mutual_information, shares_of
from treemrf.findings.evidence import pair_evidence
from treemrf.findings.link_prior import edge_probabilities, learned_gains
from treemrf.learning.mixture.scores import Rules, best_forest
from treemrf.model.tree import Forest, preorder

Pairs = Iterable[tuple[Name, Name]]

LIKELY = 0.9
"""A link that is less probable than this is doubtful."""

_CERTAIN_NATS = 100
_LEAST_RIVAL = 0.01
_MOST_RIVALS = 5


@dataclass(frozen=True, eq=False, repr=False)
class CrossTable(Brief):
    """One column's answers down and another's across, in the rows that have both.

    ``counts`` are numbers of rows. ``shares`` use the weights, and each of their lines sums to 1.
    """

    counts: pd.DataFrame
    shares: pd.DataFrame


class Links:
    """``forest`` is the maximum forest of ln W, and ``ranked`` its edges from the most W down.

    ``probabilities`` is (n, n), over all forests.
    """

    def __init__(self, table: Table, rules: Rules) -> None:
        self._table, n = table, len(table.names)
        gains, odds = learned_gains(pair_evidence(table), n)
        # That most columns are linked is no reason to show a link: its own Bayes factor must still pass n.
        self.forest = best_forest(gains - np.log(max(odds, 1)), rules)
        for (one, other), gain in (
            (rules.required.T, np.abs(gains).max() + _CERTAIN_NATS),
            (rules.forbidden.T, -np.inf),
        ):
            gains[one, other] = gains[other, one] = gain
        self.probabilities = edge_probabilities(gains)
        self._gains = gains
        self.ranked = self.forest.edges[np.argsort(-gains[tuple(self.forest.edges.T)], kind="stable")]
        self.frame = self.describe(self.forest.edges, "strength")

    def describe(self, pairs: Ints, by: str) -> pd.DataFrame:
        """Return a row for each of the (e, 2) pairs of columns, with the most of ``by`` first."""
        table = self._table
        frame = pd.DataFrame(
            {
                "source": pd.Series([table.names[i] for i in pairs[:, 0]], dtype=str),
                "target": pd.Series([table.names[j] for j in pairs[:, 1]], dtype=str),
                "probability": self.probabilities[pairs[:, 0], pairs[:, 1]],
                "strength": np.array(
                    [mutual_information(_counts(table, i, j, table.weights)) for i, j in pairs]
                ),
                "rows": np.array([_counts(table, i, j, None).sum() for i, j in pairs], np.int64),
            }
        )
        return frame.sort_values(by, ascending=False, kind="stable", ignore_index=True)

    def rivals(self, one: int, other: int) -> pd.DataFrame:
        """Return the most probable pairs that would join what this link joins, were it taken away."""
        parent = self.forest.parent
        if parent[one] != other and parent[other] != one:
            names = self._table.names
            raise InputError(f"{quoted(names[one])} and {quoted(names[other])} are not linked.")
        order, _, size = preorder(parent)
        place, child = np.argsort(order), one if parent[one] == other else other
        root = next(v for v in order[place[child] :: -1] if parent[v] < 0)
        below, tree = (order[place[v] : place[v] + size[v]] for v in (child, root))
        above = np.setdiff1d(tree, below)
        across = np.ix_(below, above)
        # A pair that is far weaker than this link owes its probability to replacing another.
        close = self._gains[across] - self._gains[one, other] >= np.log(_LEAST_RIVAL)
        lower, upper = np.nonzero(close & (self.probabilities[across] >= _LEAST_RIVAL))
        pairs = np.sort(np.stack([below[lower], above[upper]], axis=1), axis=1)
        pairs = pairs[(pairs != sorted((one, other))).any(axis=1)]
        return self.describe(pairs, "probability").head(_MOST_RIVALS)


def cross_table(table: Table, down: int, across: int) -> CrossTable:
    index, columns = (pd.Index(table.states[j], name=table.names[j]) for j in (down, across))
    counts, weighted = (_counts(table, down, across, weights) for weights in (None, table.weights))
    return CrossTable(pd.DataFrame(counts, index, columns), pd.DataFrame(shares_of(weighted), index, columns))


def checked_rules(table: Table, required: Pairs, forbidden: Pairs) -> Rules:
    """Refuse links that no forest could obey."""
    must, must_not = _pairs(table, required, "required"), _pairs(table, forbidden, "forbidden")
    for one, other in must & must_not:
        names = f"{quoted(table.names[one])} and {quoted(table.names[other])}"
        raise InputError(f"The link between {names} is both required and forbidden.")
    rules = Rules(*(np.array(sorted(pairs), np.int64).reshape(-1, 2) for pairs in (must, must_not)))
    try:
        Forest(len(table.names), rules.required)
    except CycleError as error:
        names = examples([table.names[j] for j in error.cycle])
        raise InputError(f"The required links make a loop through {names}. Leave one out.") from None
    return rules


def _pairs(table: Table, pairs: Pairs, kind: str) -> set[tuple[int, ...]]:
    found = set()
    for pair in as_list(pairs, f"{kind} links"):
        is_pair = isinstance(pair, Iterable) and not isinstance(pair, str)
        ends = {column_index(table, column) for column in pair} if is_pair else set()
        if len(ends) != 2:
            raise InputError(f"A {kind} link is a pair of two different columns, not {pair!r}.")
        found.add(tuple(sorted(ends)))
    return found


def _counts(table: Table, one: int, other: int, weights: Floats | None) -> Floats:
    shape = len(table.states[one]), len(table.states[other])
    return cross_counts(table.codes[:, one], table.codes[:, other], shape, weights)
