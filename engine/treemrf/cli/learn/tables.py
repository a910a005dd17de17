"""The training and test rows that the options name."""

import re
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from treemrf.cli.arguments.learn import COLUMN_FORMS
from treemrf.cli.console import Console
from treemrf.columns.choices import ColumnChoice, TableOptions, Use
from treemrf.columns.table import Table
from treemrf.core.arrays import Floats
from treemrf.core.errors import InputError
from treemrf.core.wording import counted
from treemrf.examples import find_among
from treemrf.examples.tables import TABLE_EXAMPLES, Sample
from treemrf.formats import read_factors, sample_table
from treemrf.formats.reading import open_table
from treemrf.formats.tables.file import TableFile, arranged
from treemrf.formats.text.source import naming

_COLUMN = re.compile(r"(?P<name>.+?)=(?P<word>[a-z-]+)(?::(?P<value>.*))?", re.DOTALL)
_SWITCHES: dict[str, dict[str, Any]] = {
    "exact": {"exact": True},
    "blank-is-answer": {"blank_is_answer": True},
    "blank-is-blank": {"blank_is_answer": False},
    "decimal-comma": {"decimal_comma": True},
    "decimal-point": {"decimal_comma": False},
    "day-first": {"day_first": True},
    "month-first": {"day_first": False},
}


def open_rows(options: Namespace, console: Console) -> Sample:
    choices = TableOptions(
        header=options.header,
        separator=options.separator,
        keep_rows=options.keep_rows,
        weights=options.weights,
        test_share=options.test_share or 0.0,
        seed=options.row_seed,
        columns=_column_choices(options.column),
    )
    if options.test_sheet is not None and not options.test:
        raise InputError("--test-sheet chooses a sheet of the table that --test names.")
    sample = _whole(options, choices)
    console.note(sample.table.notes)
    table, test = arranged(sample.table, replace(choices, shuffle=options.shuffle or sample.shuffle))
    if options.test:
        file = open_table(options.test, options.encoding)
        test = file.table(replace(choices, sheet=_sheet(file, options.test_sheet)), like=table)
        console.note(f"{file.name}: {note}" for note in test.notes)
    return Sample(table, test=sample.test if test is None else test, window=sample.window)


def noted_loss(log_probs: Floats, test: Table, console: Console) -> float:
    """Note and return the mean log-loss of the test rows, each by its weight."""
    loss = -float(np.average(log_probs, weights=test.weights))
    console.note([f"The mean log-loss on {counted(len(test), 'test row')} is {loss:.6g}."])
    return loss


def _whole(options: Namespace, choices: TableOptions) -> Sample:
    if options.example is None and not options.sample:
        file = open_table(options.source, options.encoding)
        return Sample(file.table(replace(choices, sheet=_sheet(file, options.sheet))))
    if options.example is not None and options.sample:
        raise InputError("--sample draws rows from the file of a Bayesian network, not from an example.")
    if (
        options.column
        or options.separator
        or options.keep_rows
        or options.weights
        or options.sheet is not None
        or options.header is not None
    ):
        raise InputError(
            "--column, --sheet, --header, --separator, --keep-rows and --weights are for a table in a file."
        )
    if options.sample:
        with naming(options.source.name):
            return Sample(
                sample_table(read_factors(options.source, options.encoding), options.sample, options.row_seed)
            )
    return find_among(TABLE_EXAMPLES, options.example, "example table").build()


def _sheet(file: TableFile, wanted: str | None) -> str | None:
    """A name goes before a number, as sheets are often named for years."""
    numbered = {str(number): name for number, name in enumerate(file.sheet_names, 1)}
    return wanted if wanted is None or wanted in file.sheet_names else numbered.get(wanted, wanted)


def _column_choices(texts: Sequence[str]) -> dict[str, ColumnChoice]:
    """Several choices for one column add up."""
    choices: dict[str, ColumnChoice] = {}
    for text in texts:
        match = _COLUMN.fullmatch(text)
        known = choices.get(match["name"] if match else "", ColumnChoice())
        if not match or not (fields := _fields(match["word"], match["value"], known)):
            raise InputError(f"--column {text}: write NAME={', '.join(COLUMN_FORMS)}.")
        choices[match["name"]] = replace(known, **fields)
    return choices


def _fields(word: str, value: str | None, known: ColumnChoice) -> dict[str, Any] | None:
    if value is None:
        return {"use": word} if word in get_args(Use) else _SWITCHES.get(word)
    listed = tuple(filter(None, map(str.strip, value.split(";"))))
    if word in ("bins", "cap") and value.isdecimal() and len(value) < 10:
        return {"use": "bins" if word == "bins" else known.use, word: int(value)}
    if word == "merge" and len(listed) > 1:
        return {"merge": {**known.merge, **dict.fromkeys(listed, listed[0])}}
    if word in ("blanks", "answers", "cuts", "order"):
        return {word: (*(getattr(known, word) or ()), *listed)}
    return {"name": value} if word == "name" else None
