"""``treemrf learn`` with an option of the game."""

from argparse import Namespace
from dataclasses import fields, replace

from treemrf.cli.console import Console
from treemrf.cli.learn.tables import noted_loss, open_rows
from treemrf.cli.output import Output, check_destination, one_row, saving
from treemrf.columns.table import Table
from treemrf.core.errors import InputError
from treemrf.core.progress import report
from treemrf.core.wording import counted
from treemrf.formats.results.columns import Columns
from treemrf.formats.results.reports import curve_columns, edge_columns
from treemrf.formats.writers import MODEL_WRITERS, write_model
from treemrf.learning import Run, Settings, Structure, TableRun, batch_curves, batch_structure, chow_liu
from treemrf.learning.learners import new_run
from treemrf.model.mrf import TreeMRF


def run(options: Namespace, console: Console) -> None:
    inputs = [options.source, options.test]
    output = Output(options, console, inputs)
    if options.save_model:
        check_destination(options.save_model, [extension for _, extension in MODEL_WRITERS], inputs)
    if options.learner not in (None, "fpl") and (options.save_model or options.chow_liu):
        option = "--save-model" if options.save_model else "--chow-liu"
        raise InputError(f"{option} is for one forest, so it does not go with --learner {options.learner}.")
    settings = _settings(options)
    sample = open_rows(options, console)
    table, test, window = sample.table, sample.test, sample.window
    if options.learner not in (None, "fpl"):
        output.write(_play(new_run(options.learner, table, settings, test), options))
        return
    if options.chow_liu and options.curves and test is None:
        raise InputError("Chow-Liu's curve is its test loss, so it needs --test or --test-share.")
    if window and options.window is None and (options.curves or not options.chow_liu):
        settings = replace(settings, window=window)
        console.note([f"This example counts the latest {window:,} rows; --window 0 counts all."])

    if not options.chow_liu:  # The game is played on whole rows, so its figures are about those.
        table, test = table.unit_rows(), None if test is None else test.unit_rows()
    structure, model = _final_forest(table, settings, options.chow_liu)
    figures = _describe(model, table, test, console)
    results: Columns = edge_columns(table.names, structure)
    if options.curves:
        batch = batch_curves(table, test, settings.pseudocount) if options.chow_liu else None
        results = curve_columns(Run(table, settings, test).compute(), batch)
    elif options.summary:
        if not options.chow_liu:
            figures |= _totals(Run(table, settings).compute())
        results = one_row(figures)
    if options.save_model:
        with saving():
            console.note(write_model(model, options.save_model))
    output.write(results)


def _play(run: TableRun, options: Namespace) -> Columns:
    """Return what is asked of a learner that has more than one forest's tables."""
    if options.curves:
        return curve_columns(run.compute())
    if not options.summary:
        return edge_columns(run.table.names, run.final_edges())
    run.compute()
    figures: dict[str, float] = {"rows": run.rows, "columns": len(run.table.names)}
    if run.test is not None and run.test_loss is not None:
        figures |= {"test_rows": len(run.test), "test_loss": float(run.test_loss[-1])}
    return one_row(figures | _totals(run))


def _totals(run: TableRun) -> dict[str, float]:
    return {"total_loss": float(run.loss.sum()), "regret": float(run.regret[-1])}


def _settings(options: Namespace) -> Settings:
    chosen = {field.name: getattr(options, field.name) for field in fields(Settings)}
    chosen["window"] = options.window or None
    if options.chow_liu and options.window and not options.curves:
        raise InputError("Chow-Liu counts all rows, so it takes no --window.")
    return Settings(**{name: value for name, value in chosen.items() if value is not None})


def _final_forest(table: Table, settings: Settings, in_batch: bool) -> tuple[Structure, TreeMRF]:
    """The online learner's follows from the counts, so no round has to be played for it."""
    report("Finding the forest")
    if in_batch:
        return batch_structure(table), chow_liu(table, settings.pseudocount)
    final = Run(table, settings).cursor().seek(len(table))
    return final.leading, final.leader()


def _describe(model: TreeMRF, table: Table, test: Table | None, console: Console) -> dict[str, float]:
    """Note what was learned and how well it tests, and return the same as figures."""
    figures: dict[str, float] = {"rows": len(table), "columns": model.n, "edges": len(model.edges)}
    edges, rows = counted(len(model.edges), "edge"), counted(len(table), "row")
    console.note([f"Learned {edges} from {rows} of {counted(model.n, 'column')}."])
    if test is not None:
        figures |= {
            "test_rows": len(test),
            "test_loss": noted_loss(model.log_prob(test.codes), test, console),
        }
    return figures
