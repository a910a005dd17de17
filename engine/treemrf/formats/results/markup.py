"""Pieces of HTML and SVG. Plain text is escaped wherever it is put in, and `Html` is not."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from treemrf.formats.text.markup import escape

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1d2430; background: #fff; max-width: 62rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d5dae2 } h3 { margin: 1.4rem 0 .3rem; font-size: 1rem }
table { border-collapse: collapse; margin: .6rem 0; font-size: .9rem; display: block; overflow-x: auto }
th, td { padding: .25rem .6rem; text-align: left; vertical-align: top; border-bottom: 1px solid #e4e8ee;
  overflow-wrap: break-word }
th { background: #f2f4f8 }
.figure { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.question { color: #566070; border-bottom: 0; padding-bottom: 0 } .item { padding-left: 1rem }
.warning { background: #fff6e0; border-left: 4px solid #e69f00; padding: .6rem .9rem }
details details { margin-left: 1.2rem }
summary { cursor: pointer; margin: .3rem 0 }
"""


class Html(str):
    """Text that is already markup."""


class Figure(str):
    """A cell that is set as a number."""


class Question(str):
    """A line of a table that is one cell, over the items of a grid."""


def joined(parts: Iterable[str]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(part) for part in parts))


def tag(name: str, *parts: str, **attributes: object) -> Html:
    """Return an element. In an attribute's name, _ stands for - and is dropped at the end.

    >>> tag("p", "a < b", tag("b", "!"), class_="warning")
    '<p class="warning">a &lt; b<b>!</b></p>'
    """
    names = (key.rstrip("_").replace("_", "-") for key in attributes)
    written = "".join(
        f' {key}="{_value(value)}"' for key, value in zip(names, attributes.values(), strict=True)
    )
    return Html(f"<{name}{written}>{joined(parts)}</{name}>")


def svg(width: float, height: float, label: str, *parts: str, **style: object) -> Html:
    """Return a picture that can stand in a page or in a file of its own."""
    size = {"width": round(width), "height": round(height), "viewBox": f"0 0 {round(width)} {round(height)}"}
    common = {
        "xmlns": "http://www.w3.org/2000/svg",
        "role": "img",
        "font_family": "Helvetica, Arial, sans-serif",
    }
    return tag(
        "svg", *parts, **common, aria_label=label, style="max-width: 100%; height: auto", **size, **style
    )


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> Html:
    def cell(text: str) -> Html:
        return tag("td", text, class_="figure") if isinstance(text, Figure) else tag("td", text)

    def line(row: Sequence[str]) -> Html:
        if isinstance(row, Question):
            return tag("tr", tag("td", row, class_="question", colspan=len(heads)))
        return tag("tr", *map(cell, row))

    head = tag("tr", *(tag("th", text) for text in heads))
    return tag("table", head, *(Html(f"\n{line(row)}") for row in rows))


def by_question(frame: Any, parts: Mapping[str, tuple[str, str]]) -> list[tuple[str, list[Any]]]:
    """Return the frame's lines question by question, each ``column`` cut to its item as in `grid_items`."""
    found: dict[tuple[str, str], list[Any]] = {}
    for each in frame.itertuples():
        question, item = parts[each.column]
        found.setdefault((question, "" if question else item), []).append(each._replace(column=item))
    return [(question, lines) for (question, _), lines in found.items()]


def page(title: str, parts: Iterable[str]) -> str:
    body = "\n".join(joined([part]) for part in parts)
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{tag('title', title)}<style>{_STYLE}</style></head>\n<body>\n{body}\n</body></html>\n"
    )


def percent(share: float) -> Figure:
    """Only none is 0%, and only all is 100%.

    >>> [percent(share) for share in (0, 0.001, 0.384, 0.999, float("nan"))]
    ['0%', '<1%', '38%', '>99%', '–']
    """
    if share != share:
        return Figure("–")
    return Figure("<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 - 1e-12 else f"{share:.0%}")


def number(value: float, decimals: int = 0) -> Figure:
    return Figure(f"{value:z,.{decimals}f}".replace("-", "−"))


def _value(value: object) -> str:
    return f"{round(value, 2):g}" if isinstance(value, float) else escape(str(value))
