"""The command's arguments. Nothing heavy is imported, so that --help is instant."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from treemrf import __version__
from treemrf.cli.arguments.learn import add_learn
from treemrf.cli.arguments.models import add_ancestors, add_decompose, add_model, add_predict
from treemrf.cli.arguments.shared import add_output, input_file
from treemrf.core.errors import InputError
from treemrf.formats.text.standard_input import STANDARD_INPUT

_MODEL = "MODEL is BIF, XMLBIF, NET, XDSL, UAI, Newick, NEXUS, GraphML, GML, JSON, edges or a workspace."
_EPILOG = """\
Results go to standard output as CSV, and notes to standard error. Any file may
be gzipped. Bad input gives one message and exit status 2.

try:
  treemrf decompose --example path --summary
  echo v3,+1 | treemrf predict --example starter
  treemrf learn --example penguins
  treemrf predict --help"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """Return the options: ``source`` is the model or table, and ``second`` the file after it."""
    parser = _Parser(
        prog="treemrf",
        description="Exact inference on tree graphical models, and online learning of forests.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"treemrf {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True, prog="treemrf")
    for name, (files, summary, more, add_options) in _COMMANDS.items():
        command = commands.add_parser(
            name,
            usage=" ".join(["%(prog)s", *files, "[options]"]),
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}. {more}",
            allow_abbrev=False,
        )
        command.add_argument("files", nargs="*", type=input_file, help=argparse.SUPPRESS)
        command.add_argument("-q", "--quiet", action="store_true", help="no notes and no progress")
        if files:
            command.add_argument(
                "--encoding", metavar="NAME", help="of the text files, such as cp1252 (default: found)"
            )
        command.set_defaults(command=name, example=None)
        add_options(command)
    if not argv or argv[0] not in _COMMANDS:
        parser.parse_args(argv or ["--help"])
    # Only a parser without subcommands lets options stand between files.
    command = commands.choices[argv[0]]
    options: argparse.Namespace = command.parse_intermixed_args(argv[1:])
    _place_files(command, options, _COMMANDS[argv[0]][0])
    if list(vars(options).values()).count(STANDARD_INPUT) > 1:
        raise InputError("Two files cannot both be standard input.")
    return options


def _place_files(
    command: argparse.ArgumentParser, options: argparse.Namespace, wanted: Sequence[str]
) -> None:
    """An example takes the place of the first file."""
    files: list[Path | None] = [None] * (options.example is not None) + options.files
    if len(files) > len(wanted):
        extra = files[len(wanted)]
        reason = f", as --example takes the place of {wanted[0]}" if options.example else ""
        command.error(f"{'-' if extra == STANDARD_INPUT else extra} is one file too many{reason}")
    for name in wanted[len(files) :]:
        if not name.startswith("["):
            command.error(f"{name} is missing" + ("" if files else ": give a file, or --example NAME"))
    options.source, options.second = [*files, None, None][:2]


_COMMANDS: dict[str, tuple[Sequence[str], str, str, Callable[[argparse.ArgumentParser], None]]] = {
    "decompose": (
        ["MODEL"],
        "decompose a model, or check a decomposition",
        f"Writes each vertex with its parent in the decomposition. {_MODEL}",
        add_decompose,
    ),
    "predict": (
        ["MODEL", "[STREAM|ROWS]"],
        "answer a stream of labels or a table of records, or give every marginal",
        "STREAM has rows of vertex and label; an empty label deletes. Each vertex is predicted, and then "
        "told its label. A stream on standard input is answered line by line, without end. In JSON each "
        "answer is an object on a line of its own. ROWS has a column for each variable that is known, "
        "and is answered a row each. "
        f"With neither, writes every marginal. {_MODEL}",
        add_predict,
    ),
    "learn": (
        ["TABLE"],
        "find the links in a table, predict a column, or play the game",
        "Writes the links, strongest first. TABLE is CSV, TSV, a workbook or ARFF.",
        add_learn,
    ),
    "ancestors": (
        ["TREE", "[TRAITS]"],
        "reconstruct a trait's ancestral states",
        "Fits rates of change to the tips' labels, and writes each vertex's parent and probable states. "
        "TRAITS is a table with a column of tip names, unless TREE is a NEXUS file with a matrix.",
        add_ancestors,
    ),
    "convert": (
        ["MODEL", "OUT"],
        "write a model in another format",
        f"OUT ends in .graphml, .bif, .net or .uai, and .gz after that packs it. {_MODEL}",
        add_model,
    ),
    "examples": ([], "list the bundled models and tables", "Use one with --example NAME.", add_output),
}
