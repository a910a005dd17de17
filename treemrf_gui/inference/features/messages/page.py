"""The Messages page: the message on show in numbers or, in a race, what each method costs."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QVBoxLayout

from treemrf.inference import Formula, Operand, Weight
from treemrf.inference.explaining.messages import MessageTrace
from treemrf_gui.inference.features.messages.arrows import phase_colour
from treemrf_gui.inference.features.messages.bar import RACE, MessageBar
from treemrf_gui.inference.features.messages.wording import message_name
from treemrf_gui.inference.features.weights.entries import FIGURES, entries_html, terms_html
from treemrf_gui.inference.linked_text import LinkedText, LivePage, grid, paragraph
from treemrf_gui.inference.tab import InferenceTab
from treemrf_gui.inference.wording import node_html, number_text, probability_text, state_html
from treemrf_gui.look.rich_text import muted
from treemrf_gui.look.theme import Space
from treemrf_gui.widgets.boxes import FLUSH, filled

_INDEX = "<i>x</i>"
_KEY = "ψ is the edge's table, φ the vertex's own, and λ its label: 1 if it has none."
_ROOTED = (
    "The <b>rooted</b> method keeps the collected messages. After a label it sends again only those from "
    "that vertex to the root, and distributes only along the path to a vertex that is asked about. So it "
    "costs the tree's depth, where belief propagation costs its size."
)


class MessagesPage(LivePage):
    def __init__(self, tab: InferenceTab, bar: MessageBar) -> None:
        super().__init__()
        self._state, self._bar = tab.state, bar
        self._chosen = 0
        self.text = LinkedText("The message on show")
        filled(QVBoxLayout(self), self.text, margins=FLUSH)
        bar.changed.connect(self.invalidate)
        tab.state.selection_changed.connect(self.invalidate)

    def refresh(self) -> None:
        trace, position = self._bar.trace, self._bar.transport.position
        if trace is None:
            html = muted("Working…")
        elif self._bar.mode == RACE:
            html = self._costs(trace)
        elif position == 0 or self._bar.is_hurried():
            html = self._outline(trace)
        elif position > len(trace):
            html = self._belief(trace, self._bar.subject) + paragraph(muted(_ROOTED))
        else:
            html = self._message(trace, position - 1)
        self.text.show_html(html)

    def _outline(self, trace: MessageTrace) -> str:
        return (
            paragraph(f"{_phase(True)}: {trace.collected:,} messages go from the leaves to the root.", 0)
            + paragraph(f"{_phase(False)}: as many come back. Then every marginal is known.")
            + paragraph(_ROOTED)
        )

    def _costs(self, trace: MessageTrace) -> str:
        path, cover = self._bar.path, self._state.cover
        rows = [
            ["", muted("The label"), muted("Then a marginal")],
            ["Belief propagation", f"<b>{len(trace):,}</b>", "ready"],
            ["rooted", f"<b>{trace.depth[path[0]]:,}</b>", f"up to {trace.depth.max():,}"],
            [cover.method, f"<b>{len(path):,}</b>", f"up to {cover.height:,}"],
        ]
        rows = rows[:-1] if cover.method == "rooted" else rows
        return (
            paragraph(f"Messages or nodes for a label on <b>{node_html(trace.model, int(path[0]))}</b>:", 0)
            + grid(rows, 'width="100%" cellpadding="2" style="margin-top: 4px"')
            + paragraph(
                f"Belief propagation {_phase(True, 'collects')} and {_phase(False, 'distributes')}, and then "
                "knows every marginal. For just one, half of its messages would do. With k states a message "
                "takes about k² products, and a node up to k³."
            )
            + paragraph(_ROOTED)
            + paragraph(muted("Label any vertex to race again."))
        )

    def _message(self, trace: MessageTrace, index: int) -> str:
        sender, receiver = int(trace.senders[index]), int(trace.receivers[index])
        weight = trace.message(index)
        state = min(self._chosen, len(weight.log) - 1)
        one, other = node_html(trace.model, sender), node_html(trace.model, receiver)
        return (
            paragraph(f"{_phase(index < trace.collected)} · <b>{message_name(trace, index, 18)}</b>", 0)
            + self._arithmetic(trace, trace.formula(index, state), sender)
            + paragraph(
                f"The weight of all tables and labels on {one}'s side of the edge, if {other} is "
                f"{state_html(trace.model, receiver, state)}. The sum runs over the states of {one}."
            )
            + self._entries(trace, receiver, weight, state)
            + paragraph(muted(_KEY))
        )

    def _belief(self, trace: MessageTrace, vertex: int) -> str:
        weight, name = trace.belief(vertex), node_html(trace.model, vertex)
        state = min(self._chosen, len(weight.log) - 1)
        event = f"{name}={state_html(trace.model, vertex, state)}"
        return (
            paragraph(f"<b>The belief of {name}</b> {muted('· select any vertex')}", 0)
            + self._arithmetic(trace, trace.belief_formula(vertex, state), -1)
            + paragraph(
                f"Scaled to sum to 1, it gives P({event} | labels) = "
                f"<b>{probability_text(trace.marginal(vertex)[state])}</b>."
            )
            + self._entries(trace, vertex, weight, state)
        )

    def _entries(self, trace: MessageTrace, vertex: int, weight: Weight, state: int) -> str:
        def link(html: str, entry: tuple[int, ...]) -> str:
            explain = partial(self._explain, self._bar.transport.position, entry[0])
            return self.text.link(html, explain, "Explain this entry", chosen=entry[0] == state)

        return entries_html(trace.model, [vertex], weight.log, (state,), link, self.text)[0]

    def _explain(self, position: int, state: int) -> None:
        self._chosen = state
        self._bar.transport.seek(position)
        self.invalidate()

    def _arithmetic(self, trace: MessageTrace, formula: Formula, summed: int) -> str:
        general = " · ".join(self._link(each, _name(trace, each, summed)) for each in formula.terms[0])

        def product(term: Sequence[Operand]) -> str:
            return " · ".join(self._link(each, number_text(each.log, FIGURES)) for each in term)

        terms = terms_html(formula, product, scaled=False)
        sign = f"Σ<sub>{_INDEX}</sub> " * (summed >= 0)
        lines = f"= {'<br>+ '.join(terms)}<br>= <b>{number_text(formula.result.log, FIGURES)}</b>"
        return (
            paragraph(f"{_name(trace, formula.result, -1)} =<br>{sign}{general}")
            + f'<p style="margin: 2px 0 0 {Space.LARGE}px">{lines}</p>'
        )

    def _link(self, operand: Operand, html: str) -> str:
        if operand.symbol != "m":
            return html
        explain = partial(self._explain, operand.node + 1, operand.entry[0])
        return self.text.link(html, explain, "Go to this message")


def _phase(collecting: bool, word: str = "") -> str:
    word = word or ("Collect" if collecting else "Distribute")
    return f'<b style="color: {phase_colour(collecting)}">{word}</b>'


def _name(trace: MessageTrace, operand: Operand, summed: int) -> str:
    pairs = zip(operand.axes, operand.entry, strict=True)
    states = [_INDEX if at == summed else state_html(trace.model, at, state) for at, state in pairs]
    if operand.symbol == "m":
        owner = message_name(trace, operand.node)
    elif operand.symbol == "Πm":
        owner = f"{operand.count:,} more"
    else:
        owner = ",&nbsp;".join(node_html(trace.model, vertex, 12) for vertex in operand.axes)
    subscript = ",\N{WORD JOINER}".join(states)
    return f"{operand.symbol}<sub>{subscript}</sub>({owner})"
