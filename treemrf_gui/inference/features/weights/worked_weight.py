"""Writes out one weight of one node: its entries, its meaning and its arithmetic."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from treemrf import Stream
from treemrf.inference import Explanation, Formula, Operand
from treemrf.inference.explaining.formula import Terms
from treemrf_gui.inference.features.weights.entries import FIGURES, entries_html, terms_html
from treemrf_gui.inference.features.weights.meanings import NAMES, meaning
from treemrf_gui.inference.linked_text import LinkedText, grid, paragraph
from treemrf_gui.inference.state.store import InferenceState
from treemrf_gui.inference.wording import node_html, number_text, state_html
from treemrf_gui.look.rich_text import muted
from treemrf_gui.look.theme import Space

_INDEX = "<i>x</i>"
_COMMA = ",\N{WORD JOINER}"  # No line may break inside a subscript.
_CHIPS = {"prior": "P₀", "marginal": "P"}


@dataclass(frozen=True)
class WeightEntry:
    """One entry of one weight of one node. Whatever is left empty takes a default."""

    node: int = -1
    symbol: str = ""
    entry: tuple[int, ...] = ()


@dataclass(frozen=True)
class Working:
    """The numbers behind one entry."""

    node: Explanation
    place: WeightEntry
    formula: Formula


def work_out(stream: Stream, place: WeightEntry, via: int) -> Working:
    """Any thread may ask. Where none is chosen, take the node's chief weight and its largest entry."""
    node, symbol, entry = Explanation(stream, place.node, via), place.symbol, place.entry
    if symbol not in node.symbols:
        symbol, entry = next(each for each in "αβγw" if each in node.symbols), ()
    log = node.weight(symbol).log
    if len(entry) != log.ndim:
        entry = tuple(map(int, np.unravel_index(log.argmax(), log.shape)))
    formula = node.formula(symbol, entry)
    formula.largest_terms(1)  # It keeps their ranking.
    return Working(node, WeightEntry(node.node, symbol, entry), formula)


class WorkedWeight:
    """``go`` is called with the `WeightEntry` that a link leads to."""

    def __init__(
        self,
        state: InferenceState,
        text: LinkedText,
        working: Working,
        scaled: bool,
        go: Callable[[WeightEntry], object],
    ) -> None:
        self._state, self._model, self._text, self._node = state, state.model, text, working.node
        self._place, self._scaled, self._go = working.place, scaled, go
        self._formula = working.formula
        self._is_network, self.abridged = state.cover.elimination is not None, False

    def html(self) -> str:
        symbol, entry = self._place.symbol, self._place.entry
        arithmetic = self._arithmetic(self._formula)
        sentence = paragraph(meaning(self._state, self._node, symbol, entry))
        return paragraph(self._family(), 0) + self._chips() + arithmetic + sentence + self._entries()

    def _link(self, html: str, place: WeightEntry, tooltip: str, chosen: bool = False) -> str:
        return self._text.link(html, partial(self._go, place), tooltip, chosen=chosen)

    def _node_link(self, node: int) -> str:
        name = node_html(self._model, node, 14) if node < self._model.n else "edge"
        return self._link(name, WeightEntry(node), "Go to this node")

    def _family(self) -> str:
        node = self._node
        if self._is_network:
            kind = f"exposure {len(node.boundary)}" if node.boundary else "root"
        else:
            kind = "edge leaf" if node.is_edge else ("root", "in C₁", "in C₂")[len(node.boundary)]
        boundary = ", ".join(map(self._node_link, node.boundary))
        facts = muted(f"· {kind} · {'boundary' if boundary else 'no boundary'}")
        first = f"<b>{node_html(self._model, node.node)}</b> {facts} {boundary}"
        sides = zip("◁▷", (node.left, node.right), strict=True)
        children = [f"{muted(mark)}&nbsp;{self._node_link(child)}" for mark, child in sides if child >= 0]
        if node.hanging:
            more = node.hanging_count - len(node.hanging)
            names = ", ".join(map(self._node_link, node.hanging)) + (f" and {more:,} more" if more else "")
            children.append(names if self._is_network else f"{muted('C₁:')}&nbsp;{names}")
        return first + (f"<br>{muted('Children')} {' &nbsp;'.join(children)}" if children else "")

    def _chips(self) -> str:
        cells = []
        for symbol in self._node.symbols:
            place = WeightEntry(self._node.node, symbol)
            chip = f"&nbsp;{_CHIPS.get(symbol, symbol)}&nbsp;"
            cells.append(self._link(chip, place, NAMES[symbol], symbol == self._place.symbol))
        cell = 'style="white-space: nowrap; padding-right: 3px"'
        return grid([cells], f'style="margin-top: {Space.SMALL}px"', cell)

    def _entries(self) -> str:
        node, place = self._node, self._place

        def link(html: str, entry: tuple[int, ...]) -> str:
            return self._link(html, replace(place, entry=entry), "Explain this entry", entry == place.entry)

        logs = node.weight(place.symbol).log - self._scaled * node.log_scale(place.symbol)
        html, self.abridged = entries_html(
            self._model, node.axes(place.symbol), logs, place.entry, link, self._text
        )
        return html

    def _summed(self, formula: Formula) -> dict[int, str]:
        """Return the vertices that a formula sums over, and what stands for the state of each."""
        if isinstance(formula.terms, Terms):
            summed = formula.terms.summed
            letters = "xyz" if len(summed) <= 3 else [f"x{place + 1}" for place in range(len(summed))]
            return {vertex: f"<i>{letter}</i>" for vertex, letter in zip(summed, letters, strict=False)}
        if len(formula.terms) == 1:
            return {}
        return {formula.terms[0][0].axes[-1 if formula.result.symbol[0] == "ε" else 0]: _INDEX}

    def _arithmetic(self, formula: Formula) -> str:
        result = formula.result
        value = f"<b>{self._number(result)}</b>"
        if not formula.terms:
            return paragraph(f"{self._name(result)} = {self._given(result)}{value}", Space.TIGHT)
        summed = self._summed(formula)
        general = self._product(formula.terms[0], lambda each: self._name(each, summed))
        general = f"Σ<sub>{', '.join(summed.values())}</sub> " * bool(summed) + general
        general += self._division(formula, self._name)

        terms = terms_html(formula, lambda term: self._product(term, self._number), scaled=self._scaled)
        terms[-1] += self._division(formula, self._number)
        lines = [f"= {terms[0]}", *(f"+ {term}" for term in terms[1:])]
        if self._scaled and abs(formula.log_rescaling) > 1e-9:
            raw = number_text(result.log_value(True) + formula.log_rescaling, FIGURES)
            divisor = number_text(formula.log_rescaling, FIGURES)
            lines += [f"= {raw}", f"{muted('scaled:')} {raw} ÷ {divisor} = {value}"]
        else:
            lines.append(f"= {value}")
        if any(each.log == -math.inf for each in formula.divisors):
            lines[-1] += " " + muted("(0 ÷ 0 counts as 0)")
        indented = f'<p style="margin: 2px 0 0 {Space.LARGE}px">{"<br>".join(lines)}</p>'
        if self._is_network and summed:
            over = ", ".join(
                f"{letter} over {node_html(self._model, each)}" for each, letter in summed.items()
            )
            indented += paragraph(muted(f"The sum runs {over}."), Space.TIGHT)
        return paragraph(f"{self._name(result)} = {general}", Space.TIGHT) + indented

    def _given(self, result: Operand) -> str:
        """Return how λ follows from the label noise η."""
        label, k = self._state.label(result.node), int(self._model.state_counts[result.node])
        if result.symbol != "λ" or not isinstance(label, int) or k == 1:
            return ""
        noise = f"{self._model.noise:.6g}"
        if label == result.entry[0]:
            return f"1 − noise = 1 − {noise} = "
        return f"noise ÷ other states = {noise} ÷ {k - 1} = "

    def _product(self, factors: Sequence[Operand], write: Callable[[Operand], str]) -> str:
        return " · ".join(self._operand_link(each, write(each)) for each in factors)

    def _division(self, formula: Formula, write: Callable[[Operand], str]) -> str:
        if not formula.divisors:
            return ""
        product = self._product(formula.divisors, write)
        return f" ÷ ({product})" if len(formula.divisors) > 1 else f" ÷ {product}"

    def _operand_link(self, operand: Operand, html: str) -> str:
        if operand.symbol in ("joint", "Πα", "Π", "table"):
            return html
        place = WeightEntry(operand.node, operand.symbol.removeprefix("Σ"), operand.entry)
        return self._link(html, place, "Go to where this comes from")

    def _number(self, operand: Operand) -> str:
        return number_text(operand.log_value(self._scaled), FIGURES)

    def _table_name(self, operand: Operand, summed: Mapping[int, str]) -> str:
        """Return a network's own table as P(wet=yes | rain), or as ψ where it is no probability."""
        model = self._model
        events = [
            f"{node_html(model, vertex)}={summed.get(vertex) or state_html(model, vertex, state)}"
            for vertex, state in zip(operand.axes, operand.entry, strict=True)
        ]
        if not model.bayesian:
            return f"ψ({', '.join(events)})"
        return f"P({' | '.join(filter(None, [events[-1], ', '.join(events[:-1])]))})"

    def _name(self, operand: Operand, summed: Mapping[int, str] | None = None) -> str:
        """Return an operand in symbols, with those of ``summed`` for the states that are summed over."""
        summed = summed or {}
        if operand.symbol == "table":
            return self._table_name(operand, summed)
        if operand.symbol == "Π":
            return f"Π({operand.count:,} more)"
        model, node = self._model, node_html(self._model, operand.node, 18 if self._is_network else 12)
        pairs = zip(operand.axes, operand.entry, strict=True)
        states = [summed.get(vertex) or state_html(model, vertex, state) for vertex, state in pairs]
        if operand.symbol in ("prior", "joint", "marginal"):
            named = zip(operand.axes, states, strict=True)
            event = ", ".join(f"{node_html(model, vertex, 12)}={state}" for vertex, state in named)
            return f"P({event} | labels)" if operand.symbol == "marginal" else f"P₀({event})"
        if operand.symbol == "Σρ":
            return f"Σ<sub>{_INDEX}</sub>&nbsp;ρ<sub>{_INDEX}</sub>({node})"
        if operand.node >= model.n and not self._node.is_edge:
            node = f"{'◁' if operand.node == self._node.left else '▷'}&nbsp;edge"
        if operand.symbol == "Πα":
            node = f"{operand.count:,} more"
        return f"{operand.symbol}<sub>{(_COMMA if len(states) < 3 else ', ').join(states)}</sub>({node})"
