"""The options of ``treemrf learn``: the rows, the findings and the game."""

import argparse
from pathlib import Path

from treemrf.cli.arguments.shared import add_output, input_file, whole

COLUMN_FORMS = (
    "categories", "bins", "bins:N", "cuts:A;B", "choices", "aside", "cap:N", "blanks:A;B", "answers:A;B",
    "blank-is-answer", "blank-is-blank", "exact", "merge:A;B", "order:A;B", "name:NEW", "day-first",
    "month-first",
    "decimal-comma",
    "decimal-point",
)  # fmt: skip


def _add_findings(command: argparse.ArgumentParser) -> None:
    findings = command.add_argument_group("the findings")
    add, either = findings.add_argument, findings.add_mutually_exclusive_group().add_argument
    add("--target", metavar="COLUMN", help="say how well this column is predicted, in place of the links")
    either("--predict", type=input_file, metavar="ROWS", help="write this table with the target predicted")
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
        type=lambda text: text if text == "auto" else whole(1)(text),
        metavar="N",
        help="the number of groups, or auto; with this, --test and --save-model take the groups too",
    )
    for rule in ("require", "forbid"):
        add(f"--{rule}", nargs=2, action="append", metavar="COLUMN", help=f"{rule} the link of two columns")
    add("--report", type=Path, metavar="FILE", help="also write all findings as one .html page")


def add_learn(command: argparse.ArgumentParser) -> None:
    add_output(command)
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
    add("--sample", type=whole(1), metavar="ROWS", help="TABLE is a Bayesian network: draw rows from it")
    either = rows.add_mutually_exclusive_group().add_argument
    either("--test", type=input_file, metavar="FILE", help="test on the rows of this table")
    either("--test-share", type=float, metavar="P", help="hold out this share of the rows, such as 0.2")
    add("--test-sheet", metavar="NAME", help="the sheet of the test table")
    add("--shuffle", action="store_true", help="learn from the rows in a random order")
    add(
        "--row-seed",
        type=whole(0),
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
    add("--window", type=whole(0), metavar="ROWS", help="count only the latest rows; 0 counts all")
    add("--seed", type=whole(0), metavar="N", help="seeds the perturbation, groups and folds (default 0)")
    add("--redraw", action="store_true", help="draw the perturbation anew in each round")
    add("--worst-case", action="store_true", help="perturb as much as the regret bound needs")
    add("--spanning", action="store_true", help="learn a spanning tree, even where an edge does not pay")
    add("--chow-liu", action="store_true", help="learn from all rows at once; --curves adds its test loss")
