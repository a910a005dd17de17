"""What is cut out of a list of edges or neighbours before it is split, and the notes that say so."""

import re
from collections import Counter, defaultdict

from treemrf.core.wording import SkipNote, counted, examples
from treemrf.model.network import Model

_QUOTED = 4


class Comments:
    """Counts comments by kind, and keeps the first few of each. Its methods are for ``re.sub``."""

    def __init__(self) -> None:
        self._counts, self._first = Counter[str](), defaultdict[str, list[str]](list)

    def cut_line(self, line: re.Match[str]) -> str:
        return self._cut("comment line", line[0])

    def cut_end(self, end: re.Match[str]) -> str:
        """Cut a remark or attributes. The pattern's first group is a quoted name, which stays."""
        if end[1] or (text := end[0].strip()) == "{}":
            return end[1] or ""
        return self._cut("attribute list" if text.startswith("{") else "end-of-line remark", text)

    def notes(self) -> list[str]:
        notes = []
        for kind, count in self._counts.items():
            cut = f"{counted(count, kind)}: {examples(self._first[kind])}."
            notes.append(f"Ignored {cut}" if kind == "attribute list" else SkipNote(f"Skipped {cut}"))
        return notes

    def _cut(self, kind: str, text: str) -> str:
        self._counts[kind] += 1
        if self._counts[kind] <= _QUOTED:
            self._first[kind].append(text.strip())
        return ""


def has_skipped_text(model: Model) -> bool:
    """Return whether a model's notes tell of text that ``keep_rows`` would read as names."""
    return any(isinstance(note, SkipNote) for note in model.notes)
