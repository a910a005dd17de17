"""The command's arguments. Nothing heavy is imported, so that --help is instant."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from treemrf import __version__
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

COLUMN_FORMS = (
    *("categories", "bins", "bins:N", "cuts:A;B", "choices", "aside", "cap:N", "blanks:A;B", "answers:A;B"),
    *(
        "blank-is-answer",
        "blank-is-blank",
        "exact",
        "merge:A;B",
        "order:A;B",
        "name:NEW",
        "day-first",
        "month-first",
    ),
)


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
        command.add_argument("files", nargs="*", type=_input_file, help=argparse.SUPPRESS)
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


def _place_files(command: _Parser, options: argparse.Namespace, wanted: Sequence[str]) -> None:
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


def _input_file(text: str) -> Path:
    return STANDARD_INPUT if text == "-" else Path(text)


def _whole(least: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not text.isdecimal() or len(text) > 18 or int(text) < least:
            raise argparse.ArgumentTypeError(f"it must be a whole number of {least} or more, not {text!r}")
        return int(text)

    return convert


def _add_output(command: _Parser, more: str = "") -> None:
    command.add_argument("--json", action="store_true", help="write JSON, not CSV")
    command.add_argument(
        "-o",
        "--output",
        type=lambda text: None if text == "-" else Path(text),
        metavar="FILE",
        help=f"write to a .csv or .json file, whole or not at all{more}",
    )


def _add_model(command: _Parser, *, with_tables: bool = True) -> None:
    add = command.add_argument_group("the model").add_argument
    add("--example", metavar="NAME", help="a model from `treemrf examples`, in place of a file")
    add("--tree", metavar="N", help="which of a file's trees: its number, from 1, or its title")
    add("--spanning-tree", action="store_true", help="take a spanning tree of a bare graph with cycles")
    add("--keep-rows", action="store_true", help="in an edge list, take comments and titles for names")
    command.set_defaults(noise=None)
    if with_tables:
        add("--noise", type=float, metavar="P", help="the chance that a label is wrong")
        add("--agreement", type=float, metavar="P", help="for a bare tree, the chance that neighbours agree")


def _decompose(command: _Parser) -> None:
    _add_output(command, "; also .graphml or .nwk")
    command.add_argument("--summary", action="store_true", help="one row: the height against the optimum")
    either = command.add_mutually_exclusive_group().add_argument
    either(
        "--method",
        metavar="NAME",
        help="optimal, cubic, ranking, centroid, rooted, centred or random; "
        "for a network cheapest, min-fill, rounds or random",
    )
    either(
        "--check",
        type=_input_file,
        metavar="FILE",
        help="check this decomposition (rows of vertex and parent, or a graph): give its summary, "
        "or name the first rule that it breaks",
    )
    command.add_argument(
        "--mend",
        action="store_true",
        help="with --check: write that decomposition, mended to the least height",
    )
    command.add_argument("--seed", type=_whole(0), default=0, metavar="N", help="for the method random")
    _add_model(command, with_tables=False)


def _predict(command: _Parser) -> None:
    _add_output(command)
    either = command.add_mutually_exclusive_group().add_argument
    either("--marginals", action="store_true", help="every marginal, after the STREAM if one is named")
    either("--summary", action="store_true", help="one row: ln P(labels), and the stream's loss and mistakes")
    command.add_argument("--expire-after", type=_whole(1), metavar="N", help="a label lasts for N trials")
    _add_model(command)
    add = command.add_argument_group("labels to start from").add_argument
    add("--labels", type=Path, metavar="FILE", help="a UAI .evid file, or a table of names and traits")
    _add_trait(add)
    add("--fit", action="store_true", help="fit a bare tree's agreement to the labels")


def _add_trait(add: Callable[..., object]) -> None:
    add("--trait", metavar="COLUMN", help="the table's column of labels (default: guessed)")
    add("--names", metavar="COLUMN", help="its column of vertex names (default: guessed)")
    add(
        "--values",
        choices=("auto", "categories", "bins", "probabilities"),
        default="auto",
        help="states, numbers to put into bins, or a column of probabilities for each state",
    )
    add("--unknown", action="append", metavar="TEXT", help="only this text gives no label; may be repeated")
    add("--ambiguous", action=argparse.BooleanOptionalAction, help="whether A&B, A|B and A/B mean A or B")


def _ancestors(command: _Parser) -> None:
    _add_output(command, "; also .nex for FigTree, .nwk, or .txt for an iTOL colour strip")
    command.add_argument(
        "--rates",
        default="auto",
        metavar="R",
        help="ER, F81, SYM or ARD to fit, or all for the best by AIC (default: the best of those that are "
        "quick); or one rate, or a table like --changes",
    )
    either = command.add_mutually_exclusive_group().add_argument
    either("--comparison", action="store_true", help="each kind of rates, with its log-likelihood and AIC")
    either("--changes", action="store_true", help="the rate and expected changes between each two states")
    either("--summary", action="store_true", help="the summary tree: a row for each stretch of one state")
    _add_trait(command.add_argument_group("the trait").add_argument)
    _add_model(command, with_tables=False)


def _add_findings(command: _Parser) -> None:
    findings = command.add_argument_group("the findings")
    add, either = findings.add_argument, findings.add_mutually_exclusive_group().add_argument
    add("--target", metavar="COLUMN", help="say how well this column is predicted, in place of the links")
    either("--predict", type=_input_file, metavar="ROWS", help="write this table with the target predicted")
    either("--what-if", action="append", metavar="COLUMN=ANSWER", help="fix an answer; may be repeated")
    either(
        "--show",
        type=str.casefold,
        choices=("links", "groups", "rows", "unusual", "blanks", "confusion", "columns"),
        metavar="PART",
        help="links, groups, rows (the table with columns added), unusual, blanks, confusion or columns",
    )
    add(
        "--groups",
        type=lambda text: text if text == "auto" else _whole(1)(text),
        metavar="N",
        help="the number of groups, or auto; with this, --test and --save-model take the groups too",
    )
    for rule in ("require", "forbid"):
        add(f"--{rule}", nargs=2, action="append", metavar="COLUMN", help=f"{rule} the link of two columns")
    add("--report", type=Path, metavar="FILE", help="also write all findings as one .html page")


def _learn(command: _Parser) -> None:
    _add_output(command)
    either = command.add_mutually_exclusive_group().add_argument
    either("--curves", action="store_true", help="each round's loss and regret, in place of the edges")
    either("--summary", action="store_true", help="one row: edges, loss, regret and test loss")
    command.add_argument(
        "--save-model",
        type=Path,
        metavar="FILE",
        help="also write the forest as .graphml, .bif, .net or .uai",
    )

    rows = command.add_argument_group("the rows")
    add = rows.add_argument
    add("--example", metavar="NAME", help="a table from `treemrf examples`, in place of a file")
    add("--sheet", metavar="NAME", help="a workbook's sheet: its name, or its number from 1")
    add("--separator", metavar="MARK", help="between cells: a character, tab or space (default: found)")
    add("--keep-rows", action="store_true", help="take totals, footers and further headers for records")
    add("--header", action=argparse.BooleanOptionalAction, help="whether there is one (default: guessed)")
    add(
        "--column",
        action="append",
        default=[],
        metavar="NAME=USE",
        help=f"how to read a column: {', '.join(COLUMN_FORMS)}; may be repeated",
    )
    add(
        "--weights",
        metavar="NAME",
        help="the column that counts or weighs the rows, or none (default: found)",
    )
    add("--sample", type=_whole(1), metavar="ROWS", help="TABLE is a Bayesian network: draw rows from it")
    either = rows.add_mutually_exclusive_group().add_argument
    either("--test", type=_input_file, metavar="FILE", help="test on the rows of this table")
    either("--test-share", type=float, metavar="P", help="hold out this share of the rows, such as 0.2")
    add("--test-sheet", metavar="NAME", help="the sheet of the test table")
    add("--shuffle", action="store_true", help="learn from the rows in a random order")
    add(
        "--row-seed",
        type=_whole(0),
        default=0,
        metavar="N",
        help="seeds the drawing, split and order of rows",
    )

    _add_findings(command)
    add = command.add_argument_group("the game, which any of these but --seed plays").add_argument
    add(
        "--learner",
        type=str.casefold,
        choices=("fpl", "average", "mixture"),
        help="play the game with one perturbed forest, the average of all forests, or groups of rows",
    )
    add("--perturbation", type=float, metavar="X", help="its size over √t; 0 follows the leader (default 1)")
    add("--pseudocount", type=float, metavar="X", help="added to every count (default 0.5)")
    add("--window", type=_whole(0), metavar="ROWS", help="count only the latest rows; 0 counts all")
    add("--seed", type=_whole(0), metavar="N", help="seeds the perturbation, groups and folds (default 0)")
    add("--redraw", action="store_true", help="draw the perturbation anew in each round")
    add("--worst-case", action="store_true", help="perturb as much as the regret bound needs")
    add("--spanning", action="store_true", help="learn a spanning tree, even where an edge does not pay")
    add("--chow-liu", action="store_true", help="learn from all rows at once; --curves adds its test loss")


_COMMANDS: dict[str, tuple[Sequence[str], str, str, Callable[[_Parser], None]]] = {
    "decompose": (
        ["MODEL"],
        "decompose a model, or check a decomposition",
        f"Writes each vertex with its parent in the decomposition. {_MODEL}",
        _decompose,
    ),
    "predict": (
        ["MODEL", "[STREAM|ROWS]"],
        "answer a stream of labels or a table of records, or give every marginal",
        "STREAM has rows of vertex and label; an empty label deletes. Each vertex is predicted, and then "
        "told its label. A stream on standard input is answered line by line, without end. In JSON each "
        "answer is an object on a line of its own. ROWS has a column for each variable that is known, "
        "and is answered a row each. "
        f"With neither, writes every marginal. {_MODEL}",
        _predict,
    ),
    "learn": (
        ["TABLE"],
        "find the links in a table, predict a column, or play the game",
        "Writes the links, strongest first. TABLE is CSV, TSV, a workbook or ARFF.",
        _learn,
    ),
    "ancestors": (
        ["TREE", "[TRAITS]"],
        "reconstruct a trait's ancestral states",
        "Fits rates of change to the tips' labels, and writes each vertex's parent and probable states. "
        "TRAITS is a table with a column of tip names, unless TREE is a NEXUS file with a matrix.",
        _ancestors,
    ),
    "convert": (
        ["MODEL", "OUT"],
        "write a model in another format",
        f"OUT ends in .graphml, .bif, .net or .uai, and .gz after that packs it. {_MODEL}",
        _add_model,
    ),
    "examples": ([], "list the bundled models and tables", "Use one with --example NAME.", _add_output),
}
