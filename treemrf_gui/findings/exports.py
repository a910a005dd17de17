"""What the Findings tab writes. Each file is made in a job, which computes whatever is still missing."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from treemrf import formats
from treemrf.columns.table import Table
from treemrf.formats.results.columns import write_results
from treemrf.formats.results.findings_page import write_report
from treemrf.formats.results.frames import frame_columns
from treemrf.formats.tables.file import TABLE_FILTER, TableFile
from treemrf_gui.export import menus
from treemrf_gui.export.menus import MODELS, PICTURES, TABLE_KINDS, TABLES, export_actions, export_table
from treemrf_gui.export.pictures import Still, picture_writer
from treemrf_gui.findings.state.document import Document
from treemrf_gui.findings.state.store import FindingsState
from treemrf_gui.shell import file_dialogs
from treemrf_gui.shell.actions import Action
from treemrf_gui.shell.tab import Tab

_LONGEST_PAGE = 16_000  # Qt paints 32,767 pixels at most, and a PNG has two for each on screen.
_MOST_PIXELS = 16_000_000


def actions(tab: Tab, state: FindingsState, picture: QWidget) -> list[Action]:
    def of_document(export: Callable[[Tab, Document], object]) -> Callable[[Tab], object]:
        return lambda tab: export(tab, state.document)

    def draw(tab: Tab) -> None:
        if picture.height() <= _LONGEST_PAGE and picture.width() * picture.height() <= _MOST_PIXELS:
            menus.export_picture(tab, {"Links": [picture]})
            return

        def write(path: Path) -> None:
            file_dialogs.write_in_job(tab, path, picture_writer(Still.of([picture]), path))

        name, kinds = menus.suggested(tab, "links"), [("SVG drawing", ".svg")]
        file_dialogs.ask_to_export(tab, "Export a picture: one this large must be SVG", name, kinds, write)

    whole = "Your table, with each row’s group, its surprise and its blanks filled in"
    rows = (
        ("report", "&Report…", of_document(_report), "All the findings as one web page", PICTURES),
        ("picture", "&Picture…", draw, "The forest of links, as PNG, SVG or PDF", PICTURES),
        ("links", "&Links…", of_document(_links), "The links that are drawn, as CSV or JSON", TABLES),
        ("table", "Your &table, with findings…", of_document(_table), whole, TABLES),
        ("predictions", "Predictions for another &file…", of_document(_predictions),
         "Open a table with the same columns, and save it with the prediction for each row", TABLES),
        ("model", "M&odel…", of_document(_model), "The model behind What if, as a network", MODELS),
    )  # fmt: skip
    return export_actions(tab, rows)


def _report(tab: Tab, document: Document) -> None:
    choices, title = document.choices, f"Findings in {document.source.title}"

    def write(path: Path) -> None:
        write_report(document.findings, path, dict(choices.fixed), target=choices.target or None, title=title)

    name = menus.suggested(tab, "report")
    file_dialogs.save_as(tab, "Save the report", name, [("Web page", ".html")], write)


def _links(tab: Tab, document: Document) -> None:
    export_table(tab, "links", lambda: frame_columns(document.findings.links))


def _table(tab: Tab, document: Document) -> None:
    export_table(tab, "table with findings", lambda: frame_columns(document.findings.annotated()))


def _model(tab: Tab, document: Document) -> None:
    def write(path: Path) -> list[str]:
        return formats.write_model(document.findings.marked_model, path)

    file_dialogs.save_as(tab, "Export the model", menus.suggested(tab, "model"), formats.MODEL_WRITERS, write)


def _predictions(tab: Tab, document: Document) -> None:
    def read(path: Path) -> Table:
        options = replace(document.source.options, sheet=None, separator=None, encoding=None)
        return TableFile.open(path).table(options, document.table, document.choices.target)

    def write(rows: Table, path: Path) -> list[str]:
        predicted = document.findings.prediction(document.choices.target).predicted(rows)
        write_results(frame_columns(predicted), path)
        return rows.notes

    def ask_where(source: Path, rows: Table) -> None:
        name = f"{file_dialogs.file_stem(source.name)} predicted"
        file_dialogs.save_as(tab, "Save the predictions", name, TABLE_KINDS, partial(write, rows))

    def opened(path: Path) -> None:
        title = f"Opening {path.name}"
        tab.jobs.submit("findings.other", partial(read, path), partial(ask_where, path), title=title)

    file_dialogs.ask_to_open(tab, "Open the rows to predict", (TABLE_FILTER, "All files (*)"), opened)
