"""Each long job of the window on a large input: how long it takes, and how long it holds the event loop."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QApplication

from benchmarks.desk import Desk, open_desk
from benchmarks.inputs import REAL_TREE, grouped_table, write_edge_list, write_survey, write_traits
from benchmarks.measure import Row, real_file

_LONGEST_STALL = 0.1
_LONGEST_EXPORT = 4
_VERTICES = _ROWS = 10**6

_ACTIONS = {
    "Change the method": "method.centroid",
    "Undo that": "undo",
    "Change the layout": "layout.radial",
    "Verify": "weights.verify",
    "The most probable labelling": "insight.most-probable",
    "Where to label next": "insight.next",
    "Contradicted labels": "insight.conflicts",
    "Add a vertex": "edit.add",
    "Remove it": "edit.remove",
    "Fit the agreement": "labels.fit",
    "Draw a stream": "stream.draw",
}
_BUDGETS = {"edit.add": 1, "edit.remove": 1, "labels.fit": 3}
_EXPORTS = {
    "export.marginals": ["csv"],
    "export.model": ["uai", "bif", "graphml"],
    "export.decomposition": ["nwk"],
    "export.picture": ["png", "svg", "pdf"],
    "export.animation": ["gif"],
}
_LEARNING_EXPORTS = {"export.curves": ["csv"], "export.picture": ["svg"], "export.animation": ["gif"]}


def rows(rng: np.random.Generator) -> Iterator[Row]:
    with open_desk() as desk:
        if real := real_file(REAL_TREE):
            yield from _timed(desk, "Open and draw the Newick of 108,652", _opening(desk, real), 1.5)
            yield from _phylogram(desk, real, rng)
        yield from _inference(desk, rng)
        yield from _findings(desk, rng)
        yield from _learning(desk, rng)


def _phylogram(desk: Desk, tree: Path, rng: np.random.Generator) -> Iterator[Row]:
    write_traits(traits := desk.folder / "traits.tsv", tree, 10, rng)
    desk.window.open_example("starter")
    desk.settle()
    opening = partial(desk.window.open_files, [tree, traits])
    yield from _timed(desk, "Open that Newick as a phylogram, with a table of traits", opening)
    yield from _timed(desk, "Label it by a trait of 10 states", QApplication.activeModalWidget().accept)
    assert (
        desk.inference.state.document.input.layout.phylogram and len(desk.inference.state.labelled) > 50_000
    )


def _inference(desk: Desk, rng: np.random.Generator) -> Iterator[Row]:
    write_edge_list(desk.folder / "edges.csv", _VERTICES, rng)
    yield from _timed(desk, "Open and draw an edge list of 10⁶", _opening(desk, "edges.csv"), 3)
    for vertex in rng.integers(_VERTICES, size=9).tolist():
        desk.click(vertex)
    desk.settle()
    yield from _exports(desk, _EXPORTS, "n = 10⁶")
    for title in ("Weights", "Marginals", "Model", "Lab"):
        yield from _timed(desk, f"Show the {title} page, n = 10⁶", partial(desk.show_page, title))
    for work, action in _ACTIONS.items():
        yield from _timed(desk, f"{work}, n = 10⁶", partial(desk.do, action), _BUDGETS.get(action))
    yield from _keeping(desk, "tree.treemrf", "n = 10⁶")


def _findings(desk: Desk, rng: np.random.Generator) -> Iterator[Row]:
    codes, work = grouped_table(10_000, 100, rng).codes, "Open 10,000 × 100 in Findings"
    answers = pd.DataFrame(np.array([*"abcdefgh", ""])[codes]).add_prefix("q")
    answers.to_csv(desk.folder / "groups.csv", index=False)
    desk.do("analyse.example")
    desk.settle(lambda: desk.window.findings.tab is not None and desk.window.findings.tab.state.loaded)
    desk.settle()
    state = desk.window.findings.tab.state
    first, stall = desk.measure(
        _opening(desk, "groups.csv"),
        lambda: len(state.document.table) == len(codes) and "links" in state.computation.found,
    )
    rest, later_stall = desk.measure(lambda: None)
    assert {"groups", "what_if", "rows"} <= {*state.computation.found}
    yield Row(f"{work}, until the links show", first, budget=1)
    yield Row(f"{work}, until all is filled in", first + rest, budget=10)
    yield Row(f"{work}: longest stall", max(stall, later_stall), budget=_LONGEST_STALL)


def _learning(desk: Desk, rng: np.random.Generator) -> Iterator[Row]:
    desk.window.open_example("starter")
    desk.settle()
    if bbc := real_file("density/bbc.train.data.gz"):
        yield from _timed(desk, "Open bbc and compute every curve", _opening(desk, bbc))
    write_survey(desk.folder / "survey.csv", _ROWS, 50, rng, mixed=True)
    yield from _timed(desk, "Open a table of 10⁶ × 50 and compute every curve", _opening(desk, "survey.csv"))
    desk.do("playback.last")
    desk.settle()
    yield from _exports(desk, _LEARNING_EXPORTS, "10⁶ rows")
    yield from _keeping(desk, "table.treemrf", "10⁶ rows")


def _exports(desk: Desk, formats: dict[str, list[str]], size: str) -> Iterator[Row]:
    for action, extensions in formats.items():
        for extension in extensions:
            what = action.partition(".")[2]
            path = desk.folder / f"{what}.{extension}"
            yield from _timed(
                desk,
                f"Export the {what} as .{extension}, {size}",
                desk.choose_file(action, path),
                _LONGEST_EXPORT,
            )
            path.unlink()


def _keeping(desk: Desk, name: str, size: str) -> Iterator[Row]:
    yield from _timed(desk, f"Save, {size}", desk.choose_file("save-as", name))
    yield from _timed(desk, f"Reopen, {size}", _opening(desk, name))


def _opening(desk: Desk, name: object) -> Callable[[], None]:
    return partial(desk.window.open_files, [desk.folder / str(name)])


def _timed(desk: Desk, work: str, start: Callable[[], object], budget: float | None = None) -> Iterator[Row]:
    whole, stall = desk.measure(start)
    yield Row(work, whole, budget=budget)
    yield Row(f"{work}: longest stall", stall, budget=_LONGEST_STALL)
