"""The questions, and their answers in words and colours. Answers are made in a job."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from treemrf import TreeMRF
from treemrf.core.arrays import Floats, Ints
from treemrf.core.wording import counted
from treemrf.inference import ROUNDING, SOFT, Evidence, Insight, largest_move, likeliest_states, shifts
from treemrf_gui.canvas import Badges, LegendItem, Swatch
from treemrf_gui.inference.panes import Colouring
from treemrf_gui.inference.panes.captions import state_legend
from treemrf_gui.inference.state.branches import Branches, certain_colours
from treemrf_gui.inference.wording import node_html, number_text, state_html, state_text
from treemrf_gui.look import theme
from treemrf_gui.look.typography import shorten

_MOST_BADGES = 2000
_SHADES = 255


@dataclass(frozen=True, eq=False)
class Subject:
    """What a question may refer to: the vertex asked about, the last label's vertex and old λ, the pin."""

    target: int = -1
    last: tuple[int, Floats] | None = None
    pinned: tuple[TreeMRF, Evidence] | None = None


@dataclass(frozen=True, eq=False)
class Answer:
    """Rich text, then a ranking: each row is a vertex and its cells, under ``heads``."""

    text: str
    heads: Sequence[str] = ()
    rows: Sequence[tuple[int, Sequence[str]]] = ()
    colouring: Colouring | None = None
    states: Ints | None = None


@dataclass(frozen=True)
class Question:
    name: str
    text: str
    answer: Callable[[Insight, Subject], Answer]
    about_vertex: bool = False


def _last_label(insight: Insight, subject: Subject) -> Answer:
    if subject.last is None:
        return Answer("Set, change or delete a label to see which marginals it moves most.")
    vertex, before = subject.last
    name = f"<b>{node_html(insight.model, vertex)}</b>"
    label = _label(insight, vertex)
    what = f"The {label} label on {name}" if label else f"Deleting the label of {name}"
    return _moves(insight, insight.marginals_if(vertex, before), f"{what} moved", vertex)


def _since_pin(insight: Insight, subject: Subject) -> Answer:
    if subject.pinned is None:
        return Answer("Press Pin to keep the marginals as they are now. Then change labels or tables.")
    (then, evidence), now = subject.pinned, insight.model
    same_vertices = then.names is now.names or np.array_equal(then.edges, now.edges)
    if not (same_vertices and np.array_equal(then.state_counts, now.state_counts)):
        return Answer("The vertices or their states have changed since the pin. Press Pin to start again.")
    lead = f"Since the pin, made with {counted(len(evidence), 'label')}, the changes have moved"
    return _moves(insight, Insight(then, evidence).marginals, lead)


def _moves(insight: Insight, before: Floats, lead: str, but: int = -1) -> Answer:
    model, after = insight.model, insight.marginals
    moved = shifts(before, after)
    rows = []
    for vertex in insight.top(moved, but=but).tolist():
        state = largest_move(before[vertex], after[vertex])
        rows.append(
            (vertex, [state_html(model, vertex, state), _arrow(before[vertex, state], after[vertex, state])])
        )
    other = "other " * (but >= 0)
    if not rows:
        return Answer(f"{lead} no {other}marginal.")
    count = np.count_nonzero(moved > 0.01) - (but >= 0 and moved[but] > 0.01)
    text = f"{lead} {counted(int(count), other + 'marginal')} by more than 0.01. These moved most:"
    return Answer(text, ["State", "Before → now"], rows, _heat(moved, "unmoved", "moved most"))


def _influence(insight: Insight, subject: Subject) -> Answer:
    model, target = insight.model, subject.target
    name = f"<b>{node_html(model, target)}</b>"
    if not len(insight.labelled):
        return Answer(f"There are no labels yet. Label some vertices to see which matter to {name}.")
    bearing, marginal = insight.bearing(target), insight.marginals[target, : model.state_counts[target]]
    rows = []
    for vertex in insight.top(bearing.influence).tolist():
        without = bearing.without[bearing.labelled.searchsorted(vertex)]
        state = largest_move(without, marginal)
        move = _arrow(without[state], marginal[state])
        rows.append((vertex, [state_html(model, target, state), move]))
    if not rows:
        return Answer(f"No single label matters to {name}: delete any one, and its marginal stays as it is.")
    text = f"These labels move {name} most. Each is weighed by deleting it alone, with the others in place."
    return Answer(text, ["Favours", "Without → with"], rows)


def _next_label(insight: Insight, subject: Subject) -> Answer:
    name = f"<b>{node_html(insight.model, subject.target)}</b>"
    information = insight.bearing(subject.target).information
    best = insight.top(information, but=subject.target).tolist()
    if not best:
        return Answer(f"No label on an unlabelled vertex elsewhere would tell anything more about {name}.")
    rows = [(vertex, [f"{_number(information[vertex] / math.log(2))} bits"]) for vertex in best]
    text = f"Apart from {name} itself, a label on these would tell most about it, on average:"
    heat = _heat(information.clip(max=information[best[0]]), "tells nothing", "tells most")
    return Answer(text, ["Mutual information"], rows, heat)


def _conflicts(insight: Insight, subject: Subject) -> Answer:
    if len(insight.labelled) < 2:
        return Answer("Label at least two vertices to see whether the labels speak against each other.")
    support, rows = insight.support(), []
    for vertex in insight.top(support.conflict).tolist():
        row = support.labelled.searchsorted(vertex)
        move = f"{number_text(support.log_alone[row])} → {number_text(support.log_given_others[row])}"
        rows.append((vertex, [_label(insight, vertex), move]))
    if not rows:
        return Answer("None: the other labels make no label less likely than it is on its own.")
    count = f"{np.count_nonzero(support.conflict > ROUNDING):,} of {len(insight.labelled):,} labels"
    text = f"The others make {count} less likely. These fall by the largest factor:"
    return Answer(text, ["Label", "Alone → with others"], rows)


def _most_probable(insight: Insight, subject: Subject) -> Answer:
    model, labels = insight.model, insight.evidence.labels
    states, log_chance = insight.most_probable()
    rows = []
    for vertex in insight.top(insight.shortfall(states)).tolist():
        alone = likeliest_states(insight.marginals[vertex])[0]
        cells = [
            f"{state_html(model, vertex, state)} ({_number(insight.marginals[vertex, state])})"
            for state in (states[vertex], alone)
        ]
        rows.append((vertex, cells))
    chance = number_text(log_chance)
    text = f"No labelling is likelier than the one on the tree. Its probability is <b>{chance}</b>. "
    if rows:
        text += "It is not every vertex's own likeliest state:"
    else:
        text += "It also gives each vertex a state that is likeliest on its own."

    def badge(vertex: int) -> str:
        label, names = int(labels[vertex]), model.states[vertex]
        best = shorten(state_text(names[states[vertex]]), 8)
        if label == states[vertex]:
            return best
        given = shorten(state_text(names[label]), 8) if label >= 0 else "soft" * (label == SOFT)
        return f"{given} ({best})".strip()

    colours = certain_colours(states, model.states)
    badges = Badges(np.arange(model.n) if model.n <= _MOST_BADGES else insight.labelled, badge)
    legend = [*state_legend(model), LegendItem("inferred", Swatch.BADGE, mark="( )")]
    colouring = Colouring(colours, legend, badges, Branches(colours, np.unique(states).tolist()))
    return Answer(text, ["Here", "On its own"], rows, colouring, states)


def _label(insight: Insight, vertex: int) -> str:
    label = int(insight.evidence.labels[vertex])
    return state_html(insight.model, vertex, label) if label >= 0 else "soft" * (label == SOFT)


def _number(value: float) -> str:
    return number_text(math.log(value)) if value > 0 else "0"


def _arrow(before: float, after: float) -> str:
    """Return both probabilities with as many decimals as it takes to tell them apart."""
    decimals = next((count for count in range(3, 9) if round(before, count) != round(after, count)), 9)
    return f"{before:.{decimals}f} → {after:.{decimals}f}"


def _heat(scores: Floats, least: str, most: str) -> Colouring:
    colours = theme.palette()
    ramp = theme.blend(colours.vertex, colours.entering, np.linspace(0, 1, _SHADES + 1))
    shades = (scores / scores.max() * _SHADES).astype(np.intp)
    legend = [LegendItem(least, colour=colours.vertex), LegendItem(most, colour=colours.entering)]
    return Colouring(ramp.take(shades), legend)


QUESTIONS = (
    Question("last", "What did the last label change?", _last_label),
    Question("influence", "Which labels move this vertex?", _influence, about_vertex=True),
    Question("next", "Where would a label tell most?", _next_label, about_vertex=True),
    Question("conflicts", "Which labels are contradicted?", _conflicts),
    Question("most-probable", "Which labelling is most probable?", _most_probable),
    Question("pinned", "What has changed since the pin?", _since_pin),
)
