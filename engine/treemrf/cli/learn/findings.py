"""``treemrf learn`` without any option of the game."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from treemrf.cli.console import Console
from treemrf.cli.learn.tables import noted_loss, open_rows
from treemrf.cli.output import Output, check_destination, one_row, saving
from treemrf.columns.choices import TableOptions
from treemrf.columns.table import Table
from treemrf.core.errors import InputError
from treemrf.core.wording import counted
from treemrf.findings import LIKELY, Findings
from treemrf.formats.reading import open_table
from treemrf.formats.results.columns import Columns
from treemrf.formats.results.findings_page import REPORT_EXTENSIONS, write_report
from treemrf.formats.results.frames import frame_columns
from treemrf.formats.writers import MODEL_WRITERS, write_model
from treemrf.model.names import find_name

_FIGURES = ("column", "rows", "accuracy", "baseline_accuracy", "log_loss", "baseline_log_loss")


def run(options: Namespace, console: Console) -> None:
    inputs = [options.source, options.test, options.predict]
    output = Output(options, console, inputs)
    if options.save_model:
        check_destination(options.save_model, [extension for _, extension in MODEL_WRITERS], inputs)
    if options.report:
        check_destination(options.report, REPORT_EXTENSIONS, inputs)
    if options.target is None and (options.predict or options.show in ("confusion", "columns")):
        raise InputError("Name the column to predict with --target.")
    sample = open_rows(options, console)
    table, seed = sample.table, options.seed or 0
    rules: dict[str, Any] = {"required": options.require or (), "forbidden": options.forbid or ()}
    findings = Findings(table, options.groups or "auto", options.target, seed, **rules)
    fixed = _fixed(table, options.what_if or ())
    findings.matching(fixed)  # A wrong name is refused before any work.

    results = _results(findings, fixed, options, console)
    # Unless groups are asked for, the model that is tested and saved is the forest of the links.
    kept = findings if options.groups else Findings(table, 1, **rules)
    if (test := sample.test) is not None:
        noted_loss(kept.log_prob(test), test, console)
    if options.report:
        with saving():
            write_report(findings, options.report, fixed)
    if options.save_model:
        model = kept.model
        with saving():
            console.note([*model.notes, *write_model(model, options.save_model)])
    output.write(results)


def _results(findings: Findings, fixed: dict[str, str], options: Namespace, console: Console) -> Columns:
    if options.what_if:
        console.note([f"{counted(findings.matching(fixed), 'row matches', 'rows match')}."])
        return frame_columns(findings.what_if(fixed))
    if options.predict:
        file = open_table(options.predict)
        rows = file.table(TableOptions(header=options.header, weights=False), findings.table, findings.target)
        console.note(f"{file.name}: {note}" for note in rows.notes)
        return frame_columns(findings.prediction(options.target).predicted(rows))
    if options.target is not None and options.show is None:
        return one_row({name: getattr(findings.prediction(options.target), name) for name in _FIGURES})
    return frame_columns(_shown(findings, options, console))


def _shown(findings: Findings, options: Namespace, console: Console) -> Any:
    match options.show:
        case "groups":
            sizes = findings.group_sizes.rename(columns={"rows": "group_rows", "share": "group_share"})
            return sizes.merge(findings.group_traits.astype({"group": int, "rows": "Int64"}), "left", "group")
        case "rows":
            return findings.annotated()
        case "unusual":
            return findings.unusual().drop(columns="row")
        case "blanks":
            return findings.blanks().drop(columns="row")
        case "columns":
            return findings.prediction(options.target).columns
        case "confusion":
            return findings.prediction(options.target).confusion.stack().reset_index(name="rows")
    table, links = findings.table, findings.links
    size = f"{counted(len(table), 'row')} of {counted(len(table.names), 'column')}"
    doubtful = (links["probability"] < LIKELY).sum()
    console.note([f"Found {counted(len(links), 'link')} in {size}, {doubtful:,} of them doubtful."])
    return links


def _fixed(table: Table, texts: Sequence[str]) -> dict[str, str]:
    """A name or an answer may hold an equals sign too."""
    fixed = {}
    for text in texts:
        splits = [(text[:at], text[at + 1 :]) for at, mark in enumerate(text) if mark == "="]
        if not splits:
            raise InputError(f"--what-if {text}: write COLUMN=ANSWER.")
        column, answer = next((s for s in splits if find_name(table.names, s[0]) is not None), splits[0])
        fixed[column] = answer
    return fixed
