"""What each page shows, as plain data, and the job function that fetches it from the engine."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from treemrf import MISSING
from treemrf.findings import LIKELY, CrossTable, Prediction
from treemrf_gui.findings.state.document import Document
from treemrf_gui.findings.state.outline import Outline, outline
from treemrf_gui.findings.state.snapshot import Pair, ordered

_UNUSUAL_ROWS = 20
_MOST_BLANKS = 60
_MOST_COLUMNS = 12
_MOST_ANSWERS = 100


class Link(NamedTuple):
    source: str
    target: str
    probability: float
    strength: float
    rows: int

    @property
    def pair(self) -> Pair:
        return ordered((self.source, self.target))


@dataclass(frozen=True, eq=False)
class Links:
    """``by_pair`` has the strongest first."""

    frame: pd.DataFrame
    by_pair: dict[Pair, Link]
    outline: Outline


@dataclass(frozen=True, eq=False)
class Crossing:
    pair: Pair
    table: CrossTable
    link: Link | None
    rivals: list[Link]


@dataclass(frozen=True, eq=False)
class Groups:
    sizes: pd.DataFrame
    traits: pd.DataFrame


@dataclass(frozen=True, eq=False)
class WhatIf:
    """``whole`` has every column, and ``shown`` the one that is watched and as many as fill a page."""

    matching: int
    whole: pd.DataFrame
    shown: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Rows:
    """``blanks`` counts the blank cells, of which ``not_asked`` did not apply."""

    unusual: pd.DataFrame
    first_blanks: pd.DataFrame
    blanks: int
    not_asked: int


def links(document: Document, pair: Pair | None) -> Links:
    frame = document.findings.links
    found = {link.pair: link for link in _as_links(frame)}
    return Links(frame, found, outline(document.table.names, list(found)))


def crossing(document: Document, pair: Pair | None) -> Crossing | None:
    findings = document.findings
    every = _as_links(findings.links)
    if pair is None and every:
        pair = every[0].source, every[0].target
    if pair is None:
        return None
    link = next((each for each in every if each.pair == ordered(pair)), None)
    rivals = _as_links(findings.rivals(*pair)) if link and link.probability < LIKELY else []
    return Crossing(pair, findings.cross_table(*pair), link, rivals)


def groups(document: Document, pair: Pair | None) -> Groups:
    return Groups(document.findings.group_sizes, document.findings.group_traits)


def what_if(document: Document, pair: Pair | None) -> WhatIf:
    fixed = dict(document.choices.fixed)
    whole = document.findings.what_if(fixed)
    if not fixed:  # Nothing has moved, so the file's order is the useful one.
        place = {name: index for index, name in enumerate(document.table.names)}
        whole = whole.sort_values("column", key=lambda names: names.map(place), kind="stable")
    is_watched = whole["column"] == document.choices.watched
    others = whole[~is_watched & whole["applies"]]
    first = others["column"].head(_MOST_ANSWERS).unique()[:_MOST_COLUMNS]
    shown = pd.concat([whole[is_watched & whole["applies"]], others[others["column"].isin(first)]])
    return WhatIf(document.findings.matching(fixed), whole, shown)


def prediction(document: Document, pair: Pair | None) -> Prediction | None:
    target = document.choices.target
    return document.findings.prediction(target) if target else None


def rows(document: Document, pair: Pair | None) -> Rows:
    findings, table = document.findings, document.table
    blank, not_asked = table.codes == MISSING, findings.not_asked()
    some = np.flatnonzero((blank & ~not_asked).any(axis=1))[:_MOST_BLANKS]
    some = some[np.unique(table.source_rows[some], return_index=True)[1]]
    blanks = findings.blanks(table.take(some)).head(_MOST_BLANKS) if len(some) else pd.DataFrame()
    return Rows(findings.unusual(_UNUSUAL_ROWS), blanks, int(blank.sum()), int(not_asked.sum()))


def _as_links(frame: pd.DataFrame) -> list[Link]:
    return [Link(*row) for row in frame[list(Link._fields)].itertuples(index=False)]
