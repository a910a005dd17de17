"""Labels from a table: one column names vertices, and another gives their trait."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np

from treemrf.columns.profile import FEW_VALUES, spread
from treemrf.columns.raw import Column, RawTable
from treemrf.columns.values import heading_words, is_blank
from treemrf.core.arrays import Ints
from treemrf.core.errors import InputError
from treemrf.core.wording import examples, quoted
from treemrf.formats.labels.labelling import Labelling, labels_of
from treemrf.formats.labels.name_matching import NO_VERTEX, find_tips, find_vertex
from treemrf.formats.labels.trait_cells import (
    TraitChoice,
    Values,
    probability_columns,
    read_probabilities,
    read_trait,
    sum_to_one,
)
from treemrf.formats.tables.file import TableFile
from treemrf.formats.text.source import naming
from treemrf.formats.trees.characters import open_traits
from treemrf.formats.vocabulary import VERTEX_HEADINGS
from treemrf.model.names import find_name
from treemrf.model.network import Model

_AUTOMATIC = TraitChoice()
_NAME_WORDS = frozenset({*VERTEX_HEADINGS, "names", "tips", "taxa", "species", "strain", "sample"}) - {"id"}
_NEARLY_AS_MANY = 0.75


def label_by_trait(
    model: Model,
    path: str | Path,
    trait: str | None = None,
    names: str | None = None,
    *,
    fit: bool = False,
    encoding: str | None = None,
    values: Values = "auto",
    unknown: Sequence[str] | None = None,
    ambiguous: bool | None = None,
) -> Labelling:
    """Label a model from two columns of a table, which are guessed unless they are given by their headings.

    A tree without tables of its own takes the trait's values as its states. ``fit`` then fits its agreement.
    The last three arguments are those of `TraitChoice`. The table may be the matrix of a NEXUS file.
    """
    table = TraitTable.best(model, open_traits(path, encoding))
    name_column = table.name_column if names is None else table.column(names)
    trait_column = table.guess_trait(name_column) if trait is None else table.column(trait)
    labelling = table.label(name_column, trait_column, TraitChoice(values, unknown, ambiguous))
    return labelling.fitted() if fit else labelling


class TraitTable:
    """A table beside a model. ``name_column`` is the one that names the most vertices, about ``matches``."""

    def __init__(self, model: Model, file: TableFile, sheet: str | None = None) -> None:
        self.model, self.file, self.sheet_name = model, file, sheet
        self._vertices: dict[int, Ints] = {}
        self.raw = file.raw(sheet, None)
        self.name_column, self.matches = self._likeliest_names(self.raw)
        if (header := self._has_header()) != self.raw.has_header:
            self.raw = file.raw(sheet, header)
            self.name_column, self.matches = self._likeliest_names(self.raw)
        if len(self.raw.columns) < 2:
            raise InputError(f"{self.raw.name} has one column, but labels need a name and a trait.")

    @classmethod
    def best(cls, model: Model, file: TableFile) -> "TraitTable":
        """Return the table or, of a workbook, the sheet that names the most vertices."""
        tables = []
        for sheet in file.sheet_names:
            with suppress(InputError):
                tables.append(cls(model, file, sheet))
        return max(tables, key=lambda table: table.matches) if tables else cls(model, file)

    def on(self, model: Model) -> "TraitTable":
        """Return the same table beside another model."""
        table = copy(self)
        table.model = model
        if model.names is not self.model.names:
            table._vertices = {}
        return table

    def column(self, heading: str) -> int:
        """Return the column with this heading, or else the only one that fits loosely."""
        if (index := find_name(self.raw.names, heading)) is None:
            known = examples(self.raw.names)
            raise InputError(f"{self.raw.name} has no column {quoted(heading)}: its columns are {known}.")
        return index

    def guess_trait(self, names: int) -> int:
        """Return the first column that holds the model's own states, or else the first with a few values."""
        states = {state for kind in self.model.states.kinds[:1000] for state in kind}
        demerits = {}
        for index, column in enumerate(self.raw.columns):
            used = np.flatnonzero(column.counts())[:1000].tolist()
            answers = {text for code in used if not is_blank(text := column.values[code])}
            fits = self.model.rates is None and bool(answers) and answers <= states
            demerits[index] = (
                not fits,
                len(answers) < 2,
                len(answers) == self.raw.rows,
                max(len(answers), FEW_VALUES),
            )
        del demerits[names]
        return min(demerits, key=demerits.__getitem__)

    def label(self, names: int, trait: int, choice: TraitChoice = _AUTOMATIC) -> Labelling:
        """Return the labels that two columns give. They are all the labels: none of the model's is kept."""
        with naming(self.raw.name):
            return self._label(names, self.raw.columns[names], self.raw.columns[trait], choice)

    def _label(self, index: int, names: Column, trait: Column, choice: TraitChoice) -> Labelling:
        if names is trait:
            raise InputError("the names and the trait must be two different columns.")
        if index not in self._vertices:
            self._vertices[index] = find_tips(self.model, names.values)
        vertex_of = self._vertices[index]
        absent = np.flatnonzero((vertex_of == NO_VERTEX) & (names.counts() > 0)).tolist()
        unmatched = [names.values[code] for code in absent if names.values[code]]
        matched = vertex_of[names.codes] != NO_VERTEX
        if not matched.any():
            last = [self.model.names[v] for v in range(self.model.n)[-4:]]
            raise InputError(
                f"no name in the column {quoted(names.name)} is a vertex. "
                f"It has {examples(unmatched) or 'none'}, and the tree has {examples(last)}."
            )
        vertices, shares = vertex_of[names.codes[matched]], {}
        if choice.values == "probabilities" or (choice.values == "auto" and probability_columns([trait])):
            shares = probability_columns([column for column in self.raw.columns if column is not names])
        if choice.values == "probabilities" or sum_to_one(shares):
            reading = read_probabilities(self.model, vertices, {s: p[matched] for s, p in shares.items()})
            title = "state"
        else:
            reading = read_trait(self.model, vertices, replace(trait, codes=trait.codes[matched]), choice)
            title = trait.name
        evidence, remarks = labels_of(vertices, reading)
        return Labelling(reading.model, evidence, title, unmatched, reading.remarks + remarks, names.name)

    def _likeliest_names(self, raw: RawTable) -> tuple[int, float]:
        """Row numbers match numbered tips by accident, so they give way to a column nearly as good."""

        def matches(column: Column) -> float:
            sample = spread(list(column.values))
            found = np.count_nonzero(find_tips(self.model, sample) != NO_VERTEX)
            return float(found * len(column.values) / max(len(sample), 1))

        def merits(index: int) -> tuple[bool, float, bool]:
            column = raw.columns[index]
            headed = not _NAME_WORDS.isdisjoint(heading_words(column.name))
            return headed or not _counts_rows(column), estimates[index], headed

        estimates = list(map(matches, raw.columns))
        enough = _NEARLY_AS_MANY * max(estimates)
        best = max((index for index, estimate in enumerate(estimates) if estimate >= enough), key=merits)
        return best, estimates[best]

    def _has_header(self) -> bool:
        """The tree knows better than the table alone whether the first row is a record."""
        raw = self.raw
        names = raw.columns[self.name_column]
        if raw.has_header:
            return find_vertex(self.model, names.name) == NO_VERTEX or names.name in names.values
        if not raw.rows or find_tips(self.model, names.texts(slice(1)))[0] != NO_VERTEX:
            return False
        return all(np.count_nonzero(column.codes == column.codes[0]) == 1 for column in raw.columns)


def _counts_rows(column: Column) -> bool:
    """Return whether a column rises as row numbers do, also after some rows were filtered out."""
    texts = column.texts(slice(1000))
    return all(text.isdecimal() and len(text) < 10 for text in texts) and texts == sorted(set(texts), key=int)
