"""Tables on any number of variables, in flat arrays."""

from collections.abc import Sequence
from functools import cached_property
from graphlib import CycleError as DirectedCycle
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from treemrf.core.arrays import Floats, Immutable, Ints, frozen, offsets_of, spans
from treemrf.core.errors import CycleError, InputError
from treemrf.model.names import LazySequence

ROW_ROUNDING = 0.02
"""How far from 1 a row of rounded probabilities may sum."""

_EXACT = 1e-12


class Factor(NamedTuple):
    """A table with an axis for each variable of its scope."""

    scope: tuple[int, ...]
    table: Floats


class Factors(LazySequence[Factor], Immutable):
    """``scopes`` holds the variables of all factors end to end, ``arities[f]`` of them for factor f.

    ``values`` holds their tables, in each of which the last variable changes fastest. It is not copied.
    """

    def __init__(self, state_counts: Ints, scopes: Ints, arities: Ints, values: Floats) -> None:
        self.state_counts, self.scopes, self.arities = (
            frozen(np.array(each, np.int32)) for each in (state_counts, scopes, arities)
        )
        self.values = frozen(np.ascontiguousarray(values, np.float64).reshape(-1))
        self.scope_offsets = frozen(offsets_of(self.arities))
        sizes = np.ones(len(self.arities))
        np.multiply.at(sizes, self.owners, self.state_counts[self.scopes].astype(np.float64))
        if sizes.sum() != len(self.values):
            raise InputError(f"The tables need {sizes.sum():,.0f} entries, not {len(self.values):,}.")
        self.value_offsets = frozen(offsets_of(sizes.astype(np.int64)))

    def __len__(self) -> int:
        return len(self.arities)

    def _item(self, index: int) -> Factor:
        scope = self.scopes[self.scope_offsets[index] : self.scope_offsets[index + 1]]
        table = self.values[self.value_offsets[index] : self.value_offsets[index + 1]]
        return Factor(tuple(scope.tolist()), table.reshape(self.state_counts[scope]))

    def __eq__(self, other: object) -> bool:
        parts = ("state_counts", "scopes", "arities", "values")
        return isinstance(other, Factors) and all(
            np.array_equal(getattr(self, part), getattr(other, part)) for part in parts
        )

    @cached_property
    def owners(self) -> Ints:
        """The factor of each entry of ``scopes``."""
        return frozen(np.repeat(np.arange(len(self.arities)), self.arities))

    @property
    def last(self) -> Ints:
        """The last variable of each factor. None may be empty."""
        return self.scopes[self.scope_offsets[1:] - 1]

    def take(self, indices: Ints) -> "Factors":
        """Return those at these indices, in that order."""
        scopes = self.scopes[spans(self.scope_offsets[indices], self.arities[indices])]
        values = self.values[spans(self.value_offsets[indices], np.diff(self.value_offsets)[indices])]
        return Factors(self.state_counts, scopes, self.arities[indices], values)

    def pairs(self) -> Ints:
        """Return each two variables that share a factor, once, where they first do."""
        places = np.arange(len(self.scopes))
        later = self.scope_offsets[self.owners + 1] - places - 1
        pairs = np.stack([np.repeat(self.scopes, later), self.scopes[spans(places + 1, later)]], axis=1)
        keys = pairs.min(axis=1).astype(np.int64) * len(self.state_counts) + pairs.max(axis=1)
        return np.take(pairs, np.sort(np.unique(keys, return_index=True)[1]), axis=0)

    def log_products(self, rows: Ints) -> Floats:
        """Return ln of the product of the factors at each row of state indices, none of them blank."""
        places = np.tile(self.value_offsets[:-1], (len(rows), 1))
        strides = np.ones(len(self), np.int64)
        for back in range(1, self.arities.max(initial=0) + 1):
            wide = np.flatnonzero(self.arities >= back)
            variables = self.scopes[self.scope_offsets[wide + 1] - back]
            places[:, wide] += rows[:, variables] * strides[wide]
            strides[wide] *= self.state_counts[variables]
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.values[places]).sum(axis=1))

    def row_sums(self) -> tuple[Ints, Floats]:
        """Return the last variable and the sum of each row of each table."""
        owners = np.repeat(self.last, np.diff(self.value_offsets) // self.state_counts[self.last])
        with np.errstate(over="ignore"):
            return owners, np.add.reduceat(self.values, offsets_of(self.state_counts[owners])[:-1])

    def check(self, names: Sequence[str]) -> None:
        """Refuse a variable that is twice in a scope, and an entry that is negative or not finite."""
        keys = np.sort(self.owners * len(names) + self.scopes)
        for key in keys[1:][keys[1:] == keys[:-1]][:1].tolist():
            raise InputError(f"A table has {names[key % len(names)]} on two of its axes.")
        for entry in np.flatnonzero(~((self.values >= 0) & (self.values < np.inf)))[:1].tolist():
            scope = self[int(self.value_offsets.searchsorted(entry, side="right")) - 1].scope
            raise InputError(
                f"The table of {', '.join(names[v] for v in scope)} holds {self.values[entry]}; "
                "entries must be finite and not negative."
            )

    def as_conditionals(self, names: Sequence[str]) -> "Factors":
        """Return table v as that of variable v, with the rounding taken out of its rows.

        A row of zeros stays, and means that those states of the parents never occur.
        """
        if not self.arities.all():
            raise InputError("In a Bayesian network every table belongs to a variable.")
        tables = np.bincount(self.last, minlength=len(names))
        for v in np.flatnonzero(tables != 1)[:1].tolist():
            raise InputError(f"{names[v]} has {tables[v]} conditional tables, and it needs one.")
        own = self.take(np.argsort(self.last))
        owners, sums = own.row_sums()
        for row in np.flatnonzero((np.abs(sums - 1) > ROW_ROUNDING) & (sums > 0))[:1].tolist():
            raise InputError(
                f"A row of the table of {names[owners[row]]} sums to {sums[row]:g}, not 1. "
                "Its own states belong on the last axis."
            )
        scale = np.repeat(
            np.where((sums > 0) & (np.abs(sums - 1) > _EXACT), sums, 1), own.state_counts[owners]
        )
        return Factors(own.state_counts, own.scopes, own.arities, own.values / scale)

    def parents_first(self, names: Sequence[str]) -> Ints:
        """Return the variables of `as_conditionals` so that each comes after its parents."""
        if (self.scopes <= self.owners).all():
            return np.arange(len(self))
        above, bounds = self.scopes.tolist(), self.scope_offsets.tolist()
        sorter = TopologicalSorter({v: above[bounds[v] : bounds[v + 1] - 1] for v in range(len(self))})
        try:
            return np.array(list(sorter.static_order()))
        except DirectedCycle as error:
            cycle = [names[v] for v in error.args[1]]
            path = " → ".join(cycle if len(cycle) < 12 else [*cycle[:10], "…", cycle[-1]])
            message = f"{path}: in a Bayesian network no variable may be its own ancestor."
            raise CycleError(message, error.args[1][:-1]) from None
