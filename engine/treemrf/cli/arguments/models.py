"""The options of the commands that take a model."""

import argparse
from collections.abc import Callable
from pathlib import Path

from treemrf.cli.arguments.shared import add_output, input_file, whole


def add_model(command: argparse.ArgumentParser, *, with_tables: bool = True) -> None:
    add = command.add_argument_group("the model").add_argument
    add("--example", metavar="NAME", help="a model from `treemrf examples`, in place of a file")
    add("--tree", metavar="N", help="which of a file's trees: its number, from 1, or its title")
    add("--spanning-tree", action="store_true", help="take a spanning tree of a bare graph with cycles")
    add("--keep-rows", action="store_true", help="in an edge list, take comments and titles for names")
    command.set_defaults(noise=None)
    if with_tables:
        add("--noise", type=float, metavar="P", help="the chance that a label is wrong")
        add("--agreement", type=float, metavar="P", help="for a bare tree, the chance that neighbours agree")


def add_decompose(command: argparse.ArgumentParser) -> None:
    add_output(command, "; also .graphml or .nwk")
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
        type=input_file,
        metavar="FILE",
        help="check this decomposition (rows of vertex and parent, or a graph): give its summary, "
        "or name the rules that it breaks",
    )
    command.add_argument(
        "--mend",
        action="store_true",
        help="with --check: write that decomposition, mended to the least height",
    )
    command.add_argument("--seed", type=whole(0), default=0, metavar="N", help="for the method random")
    add_model(command, with_tables=False)


def add_predict(command: argparse.ArgumentParser) -> None:
    add_output(command)
    either = command.add_mutually_exclusive_group().add_argument
    either("--marginals", action="store_true", help="every marginal, after the STREAM if one is named")
    either("--summary", action="store_true", help="one row: ln P(labels), and the stream's loss and mistakes")
    command.add_argument("--expire-after", type=whole(1), metavar="N", help="a label lasts for N trials")
    add_model(command)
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


def add_ancestors(command: argparse.ArgumentParser) -> None:
    add_output(command, "; also .nex for FigTree, .nwk, or .txt for an iTOL colour strip")
    command.add_argument(
        "--rates",
        default="auto",
        metavar="R",
        help="ER, F81, SYM or ARD to fit (default: the best by AIC); or one rate, or a table like --changes",
    )
    either = command.add_mutually_exclusive_group().add_argument
    either("--comparison", action="store_true", help="each kind of rates, with its log-likelihood and AIC")
    either("--changes", action="store_true", help="the rate and expected changes between each two states")
    either("--summary", action="store_true", help="the summary tree: a row for each stretch of one state")
    _add_trait(command.add_argument_group("the trait").add_argument)
    add_model(command, with_tables=False)
