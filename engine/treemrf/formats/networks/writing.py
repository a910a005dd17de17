"""A model's text as UAI, BIF or Hugin NET. Each writer adds to ``notes`` what the format cannot hold."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import count, pairwise, product, repeat
from operator import ne
from urllib.parse import quote

import numpy as np

from treemrf.core.arrays import Ints, offsets_of, spans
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
_FORMS_KEPT = 16

Kinds = Sequence[tuple[str, ...]]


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
    declared = [f"  type discrete [ {len(own)} ] {{ {', '.join(own)} }};\n" for own in kinds]
    exact = {vertex: f"  property {SPELLING} = {text};\n" for vertex, text in spellings.items()}
    yield from _variables("variable {} {{\n{}{}}}\n", names, declared, model.states.kind_of, exact)
    yield from _tables(factors, names, kinds, model.states.kind_of, ", ", _bif_form)


def _bif_form(parents: Kinds) -> str:
    keys = [f"({', '.join(key)})" for key in product(*parents)] if parents else ["table"]
    given = " | " * bool(parents) + ", ".join(["%s"] * len(parents))
    return f"probability ( %s{given} ) {{\n" + "".join(f"  {key} %s;\n" for key in keys) + "}\n"


def net_pieces(model: Model, notes: list[str]) -> Iterator[str]:
    factors = conditional_factors(model)
    names, kinds, spellings = _respelled(model, _IDENTIFIER, _STRING, notes)
    yield "net\n{\n}\n"
    listed = [" ".join(f'"{state}"' for state in own) for own in kinds]
    exact = {vertex: f'  {SPELLING} = "{text}";\n' for vertex, text in spellings.items()}
    yield from _variables("node {}\n{{\n  states = ({});\n{}}}\n", names, listed, model.states.kind_of, exact)
    yield from _tables(factors, names, kinds, model.states.kind_of, " ", _net_form)


def _net_form(parents: Kinds) -> str:
    data, given = "(%s)", " |" * bool(parents) + " %s" * len(parents)
    for states in reversed(parents):
        data = "(" + "\n    ".join([data] * len(states)) + ")"
    return f"potential (%s{given})\n{{\n  data = {data};\n}}\n"


def _variables(
    form: str, names: list[str], declared: list[str], kind_of: Ints, exact: dict[int, str]
) -> Iterator[str]:
    """Fill in a form for each variable: its name, its kind of states as ``declared``, and any exact text."""
    for part in batches(len(names), "Writing the variables"):
        states = map(declared.__getitem__, kind_of[part].tolist())
        yield "".join(map(form.format, names[part], states, map(exact.get, count(part.start), repeat(""))))


def _tables(
    factors: Factors,
    names: list[str],
    kinds: Kinds,
    kind_of: Ints,
    separator: str,
    form: Callable[[Kinds], str],
) -> Iterator[str]:
    """Fill in each table's ``form``, given its parents' states. It has %s for child, parents and rows."""
    form_of = lru_cache(_FORMS_KEPT)(lambda own: form([kinds[kind] for kind in own]))
    for part in batches(len(factors), "Writing the tables"):
        bounds, starts = (
            each[part.start : part.stop + 1] for each in (factors.scope_offsets, factors.value_offsets)
        )
        scopes, bounds, arities = factors.scopes[bounds[0] : bounds[-1]], bounds - bounds[0], np.diff(bounds)
        widths = factors.state_counts[scopes[bounds[1:] - 1]]
        heights = np.diff(starts) // widths
        first = offsets_of(arities + heights)[:-1]
        places = spans(first + 1, arities)
        places[bounds[1:] - 1] = first
        texts = np.empty(len(scopes) + heights.sum(), object)
        texts[places] = list(map(names.__getitem__, scopes.tolist()))
        row_bounds = starts[0] + offsets_of(np.repeat(widths, heights))
        texts[spans(first + arities, heights)] = run_texts(factors.values, row_bounds, separator)
        own = tuple(kind_of[scopes].tolist())
        forms = [form_of(own[start : end - 1]) for start, end in pairwise(bounds.tolist())]
        yield "".join(forms) % tuple(texts.tolist())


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
