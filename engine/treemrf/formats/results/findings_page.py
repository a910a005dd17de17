"""The findings as one HTML page that needs no other file, in plain words."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from treemrf.core.arguments import as_path, check_type
from treemrf.core.progress import report
from treemrf.core.wording import counted, grid_items, numbered
from treemrf.findings import LIKELY, Findings, Prediction
from treemrf.findings.cells import Name, column_index, state_index
from treemrf.formats.results.links_picture import links_picture
from treemrf.formats.results.markup import (
    Figure,
    Html,
    Question,
    by_question,
    number,
    page,
    percent,
    table,
    tag,
)
from treemrf.formats.text.output import writing_text

REPORT_EXTENSIONS = (".html", ".htm")

_MOST_LINKS, _MOST_CROSS_TABLES, _MOST_MOVED, _MOST_LISTED = 200, 30, 6, 10
_LEAST_MOVE = 0.005  # Less is lost in whole percentages.
_ROWS_FOR_BLANKS = 2000


def write_report(
    findings: Findings,
    path: str | Path,
    what_if: Mapping[Any, Name] | None = None,
    *,
    target: Name | None = None,
    title: str = "",
) -> None:
    """Write the page. It shows ``what_if``, or else an example, and how well a ``target`` is predicted.

    The target is by default that of the findings, and the ``title`` the name of their table.
    """
    check_type(findings, "findings", Findings)
    path, source = as_path(path), findings.table.source
    title = title or f"Findings in {source.name if source else 'the table'}"
    target = findings.target if target is None else target
    parts = [
        tag("h1", title),
        *_overview(findings),
        *_links(findings),
        *_what_if(findings, what_if or _example(findings)),
        *(() if target is None else _prediction(findings.prediction(target), _numbered_items(findings))),
        *_groups(findings),
        *_rows(findings),
        *_blanks(findings),
    ]
    with writing_text(path) as file:
        file.write(page(title, parts))


def _folded(summary: str, *parts: str) -> Html:
    return tag("details", tag("summary", summary), *parts)


def _list(texts: list[str]) -> Html:
    return tag("ul", *(tag("li", text) for text in texts))


def _numbered_items(findings: Findings) -> dict[str, str]:
    """A grid's item needs no question where its number says which that is."""
    return {name: item for name, (_, item) in grid_items(findings.table.names).items() if numbered(name)[0]}


def _answers(findings: Findings, frame: Any, cells: Callable[[Any], list[str]]) -> Iterator[Sequence[str]]:
    """Yield a line for each answer: its column, itself and these cells. A grid's question comes once."""
    for question, lines in by_question(frame, grid_items(findings.table.names)):
        if question:
            yield Question(question)
        for each in lines:
            yield [
                tag("div", each.column, class_="item") if question else each.column,
                each.answer,
                *cells(each),
            ]


def _overview(findings: Findings) -> Iterator[Html]:
    rows, links, groups = findings.table, findings.links, len(findings.group_sizes)
    yield tag(
        "p",
        f"{counted(len(rows), 'row')} and {counted(len(rows.names), 'column')} show ",
        f"{counted(len(links), 'link')}, {(links['probability'] < LIKELY).sum():,} of them doubtful, ",
        f"and {counted(groups, 'group')} of rows. Each share is among those who answered that column.",
        " Shares use the rows' weights; numbers of rows do not." * (rows.weights is not None),
    )
    yield tag(
        "p",
        tag("b", "Links are not causes. "),
        "They say that answers go together in this table. Either may lead to the other, or something else "
        "to both. Changing one answer need not change another.",
        class_="warning",
    )
    if rows.notes:
        yield _folded("How the table was read", _list(rows.notes))


def _links(findings: Findings) -> Iterator[Html]:
    names, links = findings.table.names, findings.links
    yield tag("h2", "Links")
    for kind, pairs in findings.rules._asdict().items():
        if len(pairs):
            yield tag("p", f"These links were {kind} beforehand, whatever the rows say:")
            yield _list([f"{names[one]} — {names[other]}" for one, other in pairs])
    if links.empty:
        yield tag("p", "No link was found.")
        return
    shown = links.head(_MOST_LINKS)
    yield tag(
        "p",
        "Each column is linked to the one that it hangs from; which is on top means nothing. A thicker "
        f"branch is a stronger link. A dashed orange one is doubtful: under {LIKELY:.0%} probable. ",
        f"Only the {len(shown)} strongest are shown." * (len(shown) < len(links)),
    )
    yield links_picture(shown)
    if alone := [name for name, degree in zip(names, findings.forest.degrees, strict=True) if not degree]:
        yield _folded(f"{counted(len(alone), 'column')} with no link", _list(alone))
    yield tag(
        "p",
        "Probability is how sure it is that the two are linked directly, and not through others. Strength is "
        "how much one tells about the other, in nats: 0 is nothing, and 0.69 settles an even yes or no. "
        "Rows counts those that answer both.",
    )
    items = _numbered_items(findings)
    listed = shown.assign(
        **{end: [items.get(name, name) for name in shown[end]] for end in ("source", "target")}
    )
    yield link_table(listed[:_MOST_LISTED])
    if len(rest := listed[_MOST_LISTED:]):
        yield _folded(counted(len(rest), "weaker link"), link_table(rest))
    crossed = _cross_tables(findings, shown[:_MOST_CROSS_TABLES])
    yield _folded("The strongest links' answers against each other", *crossed)


def _cross_tables(findings: Findings, links: Any) -> Iterator[Html]:
    for link in links.itertuples():
        report("Writing the report")
        cross = findings.cross_table(link.source, link.target)
        lines = zip(cross.counts.index, cross.counts.to_numpy(), cross.shares.to_numpy(), strict=True)
        cells = (
            [answer, *(Figure(f"{n:,} ({percent(p)})") for n, p in zip(counts, shares, strict=True))]
            for answer, counts, shares in lines
        )
        parts = [tag("p", "Rows, and their share of each line."), table(["", *cross.counts.columns], cells)]
        if link.probability < LIKELY and len(rivals := findings.rivals(link.source, link.target)):
            parts += [tag("p", "These might stand in its place:"), link_table(rivals)]
        yield _folded(f"{link.source} (down) — {link.target} (across)", *parts)


def link_table(links: Any) -> Html:
    lines = links.itertuples(index=False)
    cells = ([a, b, percent(min(p, 0.999)), number(nats, 3), number(rows)] for a, b, p, nats, rows in lines)
    return table(["Column", "Linked to", "Probability", "Strength", "Rows"], cells)


def _example(findings: Findings) -> dict[str, str]:
    """Return the answer nearest to a third of the rows, in the column with the most links."""
    if findings.links.empty:
        return {}
    column = int(findings.forest.degrees.argmax())
    counts = findings.cross_table(column, column).counts.sum(axis=1)
    return {findings.table.names[column]: (counts[counts > 0] - counts.sum() / 3).abs().idxmax()}


def _what_if(findings: Findings, fixed: Mapping[Any, Name]) -> Iterator[Html]:
    if not fixed:
        return
    rows, moves = findings.table, findings.what_if(fixed)
    answers = {column_index(rows, column): answer for column, answer in fixed.items()}
    yield tag("h2", "What if")
    yield tag("p", f"{counted(findings.matching(fixed), 'row')} answered:")
    yield _list([f"{rows.names[j]} = {rows.states[j][state_index(rows, j, a)]}" for j, a in answers.items()])
    if skipped := moves["column"][~moves["applies"]].unique().tolist():
        yield _folded(f"{counted(len(skipped), 'column')} that they were not asked", _list(skipped))
    moves = moves[moves["moved"] >= _LEAST_MOVE]
    if moves.empty:
        yield tag("p", "No other column then moves.")
        return
    yield tag(
        "p",
        "These columns then move most. The estimate starts from a model of all rows, which is steady where "
        "few match, and follows the matching rows as far as they contradict it. The interval is the range, "
        "at 95%, that the matching rows leave open.",
    )
    for column in moves["column"].unique()[:_MOST_MOVED]:
        own = moves[moves["column"] == column]
        yield tag("h3", f"{column} ({counted(own['rows'].iloc[0], 'matching row')})")
        yield table(
            ["Answer", "Estimate", "Matching rows", "Interval", "Everyone", ""],
            (
                [
                    *(each.answer, percent(each.estimate), percent(each.observed)),
                    Figure(f"{percent(each.low)} to {percent(each.high)}" if each.rows else "–"),
                    percent(each.everyone),
                    f"The model alone disagrees: {percent(each.model)}" if each.disagree else "",
                ]
                for each in own.itertuples()
            ),
        )


def _prediction(found: Prediction, items: Mapping[str, str]) -> Iterator[Html]:
    yield tag("h2", f"Predicting: {found.column}")
    yield tag(
        "p",
        f"Each of the {found.rows:,} rows that answer it was predicted by a model that had not seen it. ",
        tag("b", f"{found.accuracy:.1%} were right"),
        f"; always guessing the commonest answer gets {found.baseline_accuracy:.1%}. The log-loss, which "
        f"counts how sure each guess was, is {found.log_loss:.3f} against {found.baseline_log_loss:.3f}. "
        "Lower is better.",
    )
    confusion = found.confusion
    yield table(
        ["True answer", *(f"Predicted: {answer}" for answer in confusion.columns)],
        ([answer, *map(number, counts)] for answer, counts in confusion.iterrows()),
    )
    yield tag("h3", "The columns that matter")
    if found.columns.empty:
        yield tag("p", "No column clearly tells about it.")
        return
    yield tag("p", "What each tells by itself, and adds to all the others, in nats.")
    lines = found.columns.head(_MOST_LISTED).itertuples(index=False)
    yield table(
        ["Column", "Alone", "Adds"], ([items.get(c, c), number(a, 3), number(b, 3)] for c, a, b in lines)
    )


def _groups(findings: Findings) -> Iterator[Html]:
    sizes, traits = findings.group_sizes, findings.group_traits
    yield tag("h2", "Groups")
    if len(sizes) == 1:
        yield tag("p", "The rows are taken as one group.")
        return
    yield tag("p", "A group is a kind of row that answers alike. It is a summary, without sharp borders.")
    for group, rows, share in sizes.itertuples(index=False):
        yield tag("h3", f"Group {group}: {counted(rows, 'row')}, {percent(share)}")
        own = traits[traits["group"] == group]
        cells = [
            *_answers(findings, own, lambda it: [percent(it.share), number(it.rows), percent(it.everyone)])
        ]
        heads = ["Column", "Answer", "This group", "Of rows", "Everyone"]
        yield table(heads, cells) if cells else tag("p", "No single answer sets it apart.")


def _rows(findings: Findings) -> Iterator[Html]:
    yield tag("h2", "Unusual rows")
    if (unusual := findings.unusual(_MOST_LISTED)).empty:
        yield tag("p", "No row stands out by answers that do not go together.")
        return
    yield tag(
        "p",
        "Records count from 1, without the header. Surprise is how far a row is less probable than usual, "
        "in nats. Probability is that of the answer, given the rest of its row. Unusual need not mean wrong.",
    )
    for (record, surprise), own in unusual.groupby(["record", "surprise"], sort=False):
        yield tag("h3", f"Record {record:,}: surprise {surprise:.1f}")
        cells = _answers(findings, own, lambda each: [percent(each.probability), each.expected])
        yield table(["Column", "Answer", "Probability", "Expected"], cells)


def _blanks(findings: Findings) -> Iterator[Html]:
    if not (count := int((findings.table.codes < 0).sum())):
        return
    yield tag("h2", "Blanks")
    said = f"{counted(count, 'cell is', 'cells are')} blank."
    if not_asked := int(findings.not_asked().sum()):
        said += f" In {not_asked:,}, the row’s other answers show that the question did not apply."
    yield tag("p", said)
    if len(blanks := findings.blanks(findings.table.take(slice(_ROWS_FOR_BLANKS))).head(_MOST_LISTED)):
        yield tag("p", "The first that are filled follow. The exported table has them all.")
        cells = _answers(findings, blanks, lambda it: [number(it.record), percent(it.probability)])
        yield table(["Column", "Likeliest answer", "Record", "Probability"], cells)
    if skipped := findings.much_skipped:
        yield _folded(f"{counted(len(skipped), 'column')} that many left blank", _list(skipped))
