"""A model's text as UAI, BIF or Hugin NET. Each writer adds to ``notes`` what the format cannot hold."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import pairwise, product
from operator import ne
from urllib.parse import quote

import numpy as np

from treemrf.core.arrays import Ints, offsets_of
from treemrf.core.progress import batches
from treemrf.core.wording import counted
from treemrf.formats.networks.conditionals import conditional_factors, own_factors
from treemrf.formats.networks.declarations import SPELLING
from treemrf.formats.networks.uai_order import transposed
from treemrf.formats.text.numbers import run_texts
from treemrf.model.factors import Factors
from treemrf.model.network import Model, Network

_BIF_KEYWORDS = "network|variable|probability|property|type|discrete|table|default"
_NET_KEYWORDS = "net|node|potential|data|states|continuous|decision|utility|function|class|instance"
_IDENTIFIER = re.compile(rf"(?!(?:{_BIF_KEYWORDS}|{_NET_KEYWORDS})\Z)[A-Za-z_]\w*+", re.ASCII)
_WORD = re.compile(rf"(?!(?:{_BIF_KEYWORDS})\Z)[A-Za-z_][\w.-]*+", re.ASCII)
_WORD_OR_NUMBER = re.compile(rf"{_WORD.pattern}|[+-]?\d{{1,9}}", re.ASCII)
_STRING = re.compile(r'(?:(?!["\\])[ -~])++')
_NOT_IN_WORD = re.compile(r"\W+", re.ASCII)
_BODIES_KEPT = 16


def uai_pieces(model: Model, notes: list[str]) -> Iterator[str]:
    factors = own_factors(model)
    if isinstance(model, Network) and not model.bayesian:  # In this order pyAgrum agrees with the standard.
        factors = transposed(factors, lambda scope: np.argsort(scope)[::-1].tolist())
    numbered = all(name == str(vertex) for vertex, name in enumerate(model.names))
    kinds = (model.states.kinds[kind] for kind in np.unique(model.states.kind_of))
    if not (numbered and all(kind == tuple(map(str, range(len(kind)))) for kind in kinds)):
        notes.append("UAI holds no names: vertices and states are numbered from 0, in their order.")
    if _agrum_misreads(factors, model.bayesian):
        notes.append(
            "The tables are in the order that UAI defines. pyAgrum 3.3 reads them in another, so give it BIF."
        )
    yield f"{'BAYES' if model.bayesian else 'MARKOV'}\n{model.n}\n"
    for part in batches(model.n, "Writing the variables"):
        yield " " * bool(part.start) + " ".join(map(str, model.state_counts[part].tolist()))
    yield f"\n{len(factors)}\n"
    for part in batches(len(factors), "Writing the scopes"):
        scopes = run_texts(factors.scopes, factors.scope_offsets[part.start : part.stop + 1])
        yield "".join(map("{} {}\n".format, factors.arities[part].tolist(), scopes))
    for part in batches(len(factors), "Writing the tables"):
        bounds = factors.value_offsets[part.start : part.stop + 1]
        yield "".join(map("\n{}\n{}\n".format, np.diff(bounds).tolist(), run_texts(factors.values, bounds)))


def bif_pieces(model: Model, notes: list[str]) -> Iterator[str]:
    factors = conditional_factors(model)
    names, kinds, spellings = _respelled(model, _WORD, _WORD_OR_NUMBER, notes)
    yield "network model {\n}\n"
    declared, body = list(map(_bif_states, kinds)), lru_cache(_BODIES_KEPT)(partial(_bif_body, kinds))
    for vertex, (name, kind) in enumerate(zip(names, model.states.kind_of.tolist(), strict=True)):
        spelling = f"  property {SPELLING} = {spellings[vertex]};\n" if vertex in spellings else ""
        yield f"variable {name} {{\n{declared[kind]}{spelling}}}\n"
    for child, parents, parent_kinds, rows in _tables(factors, names, model.states.kind_of, ", "):
        given = " | " + ", ".join(parents) if parents else ""
        yield f"probability ( {child}{given} ) {{\n{body(parent_kinds) % rows}}}\n"


def _bif_states(own: tuple[str, ...]) -> str:
    return f"  type discrete [ {len(own)} ] {{ {', '.join(own)} }};\n"


def _bif_body(kinds: Sequence[tuple[str, ...]], parents: tuple[int, ...]) -> str:
    """Return the lines of a table whose parents have these kinds of states, with %s for each row."""
    keys = (f"({', '.join(key)})" for key in product(*(kinds[kind] for kind in parents)))
    return "".join(f"  {key} %s;\n" for key in (keys if parents else ["table"]))


def net_pieces(model: Model, notes: list[str]) -> Iterator[str]:
    factors = conditional_factors(model)
    names, kinds, spellings = _respelled(model, _IDENTIFIER, _STRING, notes)
    yield "net\n{\n}\n"
    listed = [" ".join(f'"{state}"' for state in own) for own in kinds]
    for vertex, (name, kind) in enumerate(zip(names, model.states.kind_of.tolist(), strict=True)):
        spelling = f'  {SPELLING} = "{spellings[vertex]}";\n' if vertex in spellings else ""
        yield f"node {name}\n{{\n  states = ({listed[kind]});\n{spelling}}}\n"
    for child, parents, parent_kinds, rows in _tables(factors, names, model.states.kind_of, " "):
        groups = [f"({row})" for row in rows]
        for count in (len(kinds[kind]) for kind in reversed(parent_kinds)):
            groups = [
                "(" + "\n    ".join(groups[at : at + count]) + ")" for at in range(0, len(groups), count)
            ]
        given = " | " * bool(parents) + " ".join(parents)
        yield f"potential ({child}{given})\n{{\n  data = {groups[0]};\n}}\n"


def _tables(
    factors: Factors, names: list[str], kind_of: Ints, separator: str
) -> Iterator[tuple[str, list[str], tuple[int, ...], tuple[str, ...]]]:
    """Yield each table's child, its parents, their kinds of states, and its rows."""
    for part in batches(len(factors), "Writing the tables"):
        bounds = factors.scope_offsets[part.start : part.stop + 1]
        scopes = factors.scopes[bounds[0] : bounds[-1]]
        named, kinds = list(map(names.__getitem__, scopes.tolist())), tuple(kind_of[scopes].tolist())
        starts = factors.value_offsets[part.start : part.stop + 1]
        widths = factors.state_counts[factors.scopes[bounds[1:] - 1]]
        heights = np.diff(starts) // widths
        rows = tuple(run_texts(factors.values, starts[0] + offsets_of(np.repeat(widths, heights)), separator))
        spans = pairwise((bounds - bounds[0]).tolist()), pairwise(offsets_of(heights).tolist())
        for (start, end), (top, bottom) in zip(*spans, strict=True):
            yield named[end - 1], named[start : end - 1], kinds[start : end - 1], rows[top:bottom]


def _agrum_misreads(factors: Factors, bayesian: bool) -> bool:
    """It has the first parent change faster than the others, and in MARKOV the lowest variable fastest."""
    if bayesian:
        return bool(factors.arities.max() > 2)
    return bool((np.diff(factors.scopes)[np.diff(factors.owners) == 0] > 0).any())


def _respelled(
    model: Model, as_name: re.Pattern[str], as_state: re.Pattern[str], notes: list[str]
) -> tuple[list[str], list[tuple[str, ...]], dict[int, str]]:
    """Return names and kinds of states that the format takes, and the exact ones of variables that differ."""
    own, kinds, kind_of = list(model.names), model.states.kinds, model.states.kind_of
    names, plain = _plain_words(own, as_name), [tuple(_plain_words(kind, as_state)) for kind in kinds]
    exact = [" ".join(map(_quoted, kind)) for kind in kinds]
    differ = np.array(list(map(ne, plain, kinds)))[kind_of]
    spellings = {}
    for part in batches(model.n, "Writing the variables"):
        differ[part] |= np.array(list(map(ne, names[part], own[part])))
        for vertex in (part.start + np.flatnonzero(differ[part])).tolist():
            spellings[vertex] = f"{_quoted(own[vertex])} {exact[kind_of[vertex]]}"
    if spellings:
        notes.append(
            f"Names here are plain words, so other programs will see {counted(len(spellings), 'variable')} "
            "with a simplified name or states. This app reads the exact ones back."
        )
    return names, plain, spellings


def _quoted(text: str) -> str:
    return text if text.isascii() and text.isalnum() else quote(text, safe="", errors="replace")


def _plain_words(names: Sequence[str], allowed: re.Pattern[str]) -> list[str]:
    """Return unique names that every reader takes, changing only those that must change."""
    words = list(names)
    odd = [index for index, word in enumerate(words) if not allowed.fullmatch(word)]
    taken = set(words) if odd else set()
    for index in odd:
        word = _NOT_IN_WORD.sub("_", words[index])
        word = word if _IDENTIFIER.fullmatch(word) else f"_{word}"
        while word in taken:
            word = f"{word}_{index}"
        taken.add(word)
        words[index] = word
    return words
