"""What the options of all commands have in common."""

import argparse
from collections.abc import Callable
from pathlib import Path

from treemrf.formats.text.standard_input import STANDARD_INPUT


def input_file(text: str) -> Path:
    return STANDARD_INPUT if text == "-" else Path(text)


def whole(least: int) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not text.isdecimal() or len(text) > 18 or int(text) < least:
            raise argparse.ArgumentTypeError(f"it must be a whole number of {least} or more, not {text!r}")
        return int(text)

    return convert


def add_output(command: argparse.ArgumentParser, more: str = "") -> None:
    command.add_argument("--json", action="store_true", help="write JSON, not CSV")
    command.add_argument(
        "-o",
        "--output",
        type=lambda text: None if text == "-" else Path(text),
        metavar="FILE",
        help=f"write to a .csv or .json file, whole or not at all{more}",
    )
