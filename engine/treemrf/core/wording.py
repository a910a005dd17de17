"""Phrases that notes and errors share, and the parts of a survey's long names."""

import re
from collections import Counter
from collections.abc import Sequence

_LONGEST_QUOTE = 40
_EXAMPLES = 3
_SHORT_NAME = 20
# SurveyMonkey's two header rows give "item (question)" and its one "question - item". Google Forms, and
# a cell of several choices, give "question [item]".
_GRIDS = (
    re.compile(r"(?P<question>.{16,}) - (?P<item>.+)"),
    re.compile(r"(?P<item>.+?) \((?P<question>.{16,})\)"),
    re.compile(r"(?P<question>.+) \[(?P<item>.+)\]"),
)


class SkipNote(str):
    """A note on text that a reader skipped, and that ``keep_rows`` would keep."""


def counted(count: int, singular: str, plural: str | None = None) -> str:
    """Return "1 edge" or "1,200 edges"."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def quoted(text: str) -> str:
    """Return a piece of the user's file in quotes, on one line and of modest length."""
    short = " ".join(text[:_LONGEST_QUOTE].split())
    return f"“{short}…”" if len(text) > _LONGEST_QUOTE else f"“{short}”"


def examples(texts: Sequence[str]) -> str:
    """Return the first few texts, quoted."""
    return ", ".join(map(quoted, texts[:_EXAMPLES])) + (" and others" if len(texts) > _EXAMPLES else "")


def grid_items(names: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Return each name's question, if other names share it, and the rest of the name.

    >>> list(grid_items(["Do you ever eat [apples]", "Do you ever eat [pears]", "Age"]).values())
    [('Do you ever eat', 'apples'), ('Do you ever eat', 'pears'), ('', 'Age')]
    """
    parts = {name: ("", name) for name in names}
    for pattern in _GRIDS:
        whole = (name for name in names if len(name) > _SHORT_NAME and not parts[name][0])
        found = {name: match for name in whole if (match := pattern.fullmatch(name))}
        asked = Counter(match["question"] for match in found.values())
        parts |= {name: (m["question"], m["item"]) for name, m in found.items() if asked[m["question"]] > 1}
    return parts
