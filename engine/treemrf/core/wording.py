"""Phrases that notes and errors share, and the parts of a survey's long names."""

import re
from collections import Counter
from collections.abc import Sequence

_LONGEST_QUOTE = 40
_EXAMPLES = 3
_SHORT_NAME = 20
# SurveyMonkey's two header rows give "item (question)" and its one "question - item". Google Forms, and
# a cell of several choices, give "question [item]". People write "question: item".
_GRIDS = (
    re.compile(r"(?P<question>.{16,}) - (?P<item>.+)"),
    re.compile(r"(?P<item>.+?) \((?P<question>.{16,})\)"),
    re.compile(r"(?P<question>.+) \[(?P<item>.+)\]"),
    re.compile(r"(?P<question>.{16,}?): (?P<item>.+)"),
)
_NUMBER = re.compile(
    r"(?:(?:[a-z]{1,3}|question )?\d+[a-z]?(?:[._]\d+)*(?:[.):]| [-–])|q\d\w*) +(?=\S)", re.IGNORECASE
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


def numbered(name: str) -> tuple[str, str]:
    """Return a question's number, if it starts with one, and the rest.

    >>> numbered("Q5_1 - Your age"), numbered("5 a day")
    (('Q5_1 - ', 'Your age'), ('', '5 a day'))
    """
    end = match.end() if (match := _NUMBER.match(name)) else 0
    return name[:end], name[end:]


def grid_items(names: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Return each name's question, if other names share it, and the rest of the name, with its number.

    >>> list(grid_items(["Do you ever eat [apples]", "Do you ever eat [pears]", "Age"]).values())
    [('Do you ever eat', 'apples'), ('Do you ever eat', 'pears'), ('', 'Age')]
    """
    parts = {name: ("", name) for name in names}
    for pattern in _GRIDS:
        whole = (name for name in names if len(name) > _SHORT_NAME and not parts[name][0])
        found = {name: match for name in whole if (match := pattern.fullmatch(numbered(name)[1]))}
        asked = Counter(match["question"] for match in found.values())
        for name, match in found.items():
            if asked[match["question"]] > 1:
                parts[name] = match["question"], numbered(name)[0] + match["item"]
    return parts
