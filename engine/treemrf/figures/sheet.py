"""A figure: panels side by side, each with a title above and a legend below."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from treemrf.core.arguments import as_path
from treemrf.formats.results.markup import Html, svg, tag
from treemrf.formats.text.output import check_output, writing_text

INK, MUTED, LINE, PAPER, ERROR = "#1d2430", "#5b6573", "#8c96a5", "#ffffff", "#c0182b"
TYPE = 12

_MARGIN, _GAP, _HEAD, _LEGEND_ROW, _LEAST_WIDTH = 14, 36, 46, 20, 220


@dataclass(frozen=True)
class Panel:
    """``marks`` lie between (0, 0) and (``width``, ``height``). A legend's key is a mark round (0, 0)."""

    marks: Sequence[Html]
    width: float
    height: float
    title: str = ""
    subtitle: str = ""
    legend: Sequence[tuple[Html, str]] = ()


@dataclass(frozen=True, repr=False)
class Figure:
    """A picture that shows in a notebook. ``svg`` is its text."""

    svg: str
    title: str

    def save(self, path: str | Path) -> None:
        """Write it to a ``.svg`` file, whole or not at all."""
        check_output(as_path(path), [".svg"], ())
        with writing_text(path) as file:
            file.write(self.svg + "\n")

    def __repr__(self) -> str:
        return f"<Figure: {self.title}>"

    def _repr_svg_(self) -> str:
        return self.svg


def width_of(words: str, size: float = TYPE) -> float:
    """Return a generous guess, since the font is the viewer's."""
    return size * sum(map(_letter_width, words))


def clipped(words: str, most: int = 40) -> str:
    words = " ".join(words.split())
    return words if len(words) <= most else f"{words[: most // 2]}…{words[1 - (most + 1) // 2 :]}"


def text(words: str, x: float, y: float, **style: object) -> Html:
    """Return a line of text whose middle is at height ``y``."""
    return tag("text", words, x=x, y=y + 0.35 * TYPE, **style)


def moved(x: float, y: float, *marks: str) -> Html:
    return tag("g", *marks, transform=f"translate({x:.1f} {y:.1f})")


def figure_of(*panels: Panel) -> Figure:
    parts, left, bottom = [], float(_MARGIN), 0.0
    foot = _MARGIN + _HEAD + max(panel.height for panel in panels) + _LEGEND_ROW
    for panel in panels:
        keys = [22 + width_of(words) for _, words in panel.legend]
        width = max(panel.width, width_of(panel.title, 16), width_of(panel.subtitle), _LEAST_WIDTH, *keys)
        parts += [
            text(panel.title, left, _MARGIN + 8, font_size=14, font_weight="bold"),
            text(panel.subtitle, left, _MARGIN + 26, fill=MUTED),
            moved(left + (width - panel.width) / 2, _MARGIN + _HEAD, *panel.marks),
        ]
        x, y = 0.0, foot
        for (key, words), needed in zip(panel.legend, keys, strict=True):
            x, y = (0, y + _LEGEND_ROW) if x + needed > width else (x, y)
            parts.append(moved(left + x + 7, y, key, text(words, 12, 0, fill=MUTED)))
            x += needed + 10
        left, bottom = left + width + _GAP, max(bottom, y + _MARGIN + 4)
    title = " | ".join(f"{panel.title}, {panel.subtitle}" for panel in panels)
    right = left - _GAP + _MARGIN
    paper = tag("rect", width=right, height=bottom, fill=PAPER)  # Qt's viewers would read 100% as 100 pixels.
    return Figure(svg(right, bottom, title, paper, *parts, font_size=TYPE, fill=INK), title)


def _letter_width(letter: str) -> float:
    if letter in "mwMW@%" or unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    return 0.36 if letter in " .,:;'ijlftI()" else 0.72 if letter.isupper() else 0.63
