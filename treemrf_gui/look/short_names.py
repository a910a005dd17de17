"""Labels for columns whose names are whole survey questions."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import dropwhile, takewhile
from textwrap import shorten

from treemrf.core.wording import grid_items, numbered

_SHORT = 20
_CROWD, _SHORT_IN_A_CROWD = 24, 26
_FILLER = re.compile(
    r"an?|the|of|any|these|this|following|is|are|do|does|did|have|has|will|would|your?"
    r"|what(?:'s)?|which|how|much|many|kind|type|typically|ever|please",
    re.IGNORECASE,
)


def short_names(names: Sequence[str], *, clipped: bool = True) -> list[str]:
    """Leave out of long names what they share with others, so that what tells them apart is seen.

    A question keeps its number. In a crowd, what is left is ``clipped`` too.

    >>> short_names(["Do you ever smoke cigars?", "Do you ever drink alcohol?", "Age"])
    ['…smoke cigars?', '…drink alcohol?', 'Age']
    """
    labels, tags = _items(names)
    parts = list(map(numbered, labels))
    labels = _endings([rest for _, rest in parts])
    if clipped and len(names) > _CROWD:
        labels = [
            _clipped(label, _SHORT_IN_A_CROWD - len(tag)) for label, tag in zip(labels, tags, strict=True)
        ]
    whole = zip(parts, labels, tags, strict=True)
    return _where_unique([number + label + tag for (number, _), label, tag in whole], names)


def item_names(names: Sequence[str]) -> list[str]:
    """Leave out a grid's question, and nothing else."""
    return _where_unique([label + tag for label, tag in zip(*_items(names), strict=True)], names)


def _items(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return each name's item and, if that is asked about twice, a word that tells which time."""
    parts = grid_items(names)
    uses = Counter(item for _, item in parts.values())
    words = Counter(word for question in dict(parts.values()) for word in set(question.split()))
    labels, tags = [], []
    for question, item in map(parts.__getitem__, names):
        word = min(question.split() or [""], key=lambda word: (_is_filler(word), words[word])).strip("?.,:")
        labels.append(item)
        tags.append(f" ({word})" if question and uses[item] > 1 else "")
    return labels, tags


def _clipped(label: str, most: int) -> str:
    """A question starts with words that say nothing, or ends with the item that it asks about."""
    if len(label) > most and "?" in label:
        question, _, item = label.rpartition(" - ")
        rest = item if "?" in question else " ".join(dropwhile(_is_filler, label.lstrip("…").split()))
        label = label if label.startswith(rest) else f"…{rest}"
    short = shorten(label, max(most, _SHORT // 2), placeholder="…")
    return short if 2 * len(short) > most else label


def _is_filler(word: str) -> bool:
    return _FILLER.fullmatch(word.strip("?.,:")) is not None


def _endings(labels: list[str]) -> list[str]:
    """Of labels that start alike, keep what follows."""
    alike: defaultdict[tuple[str, ...], dict[int, list[str]]] = defaultdict(dict)
    for index, label in enumerate(labels):
        if len(label) > _SHORT and len(words := label.split()) > 2:
            alike[tuple(words[:2])][index] = words
    endings = list(labels)
    for group in (group for group in alike.values() if len(set(map(tuple, group.values()))) > 1):
        places = zip(*(words[:-1] for words in group.values()), strict=False)
        shared = len(list(takewhile(lambda words: len(set(words)) == 1, places)))
        for index, words in group.items():
            endings[index] = "…" + " ".join(words[shared:])
    return endings


def _where_unique(labels: list[str], names: Sequence[str]) -> list[str]:
    uses = Counter(labels)
    return [label if uses[label] == 1 else name for label, name in zip(labels, names, strict=True)]
