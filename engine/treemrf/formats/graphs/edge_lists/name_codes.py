"""Turning a long run of vertex names into integers."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from operator import ne
from typing import Any

import numpy as np

from treemrf.columns.values import is_number
from treemrf.core.arrays import Ints
from treemrf.core.limits import MAX_VERTICES, check_limit
from treemrf.core.progress import batches, report
from treemrf.formats.text.saved_cells import as_typed
from treemrf.model.names import Listed, Numbered

BLANK = -1
NO_BREAK = "\N{NO-BREAK SPACE}"

_MOST_WORDS = 3
_SLICE = 20_000
_WORTH_THE_IMPORT = 300_000
_INTEGER = r"(?:0|[1-9][0-9]{0,14}+)"
_ONE_INTEGER = re.compile(_INTEGER)
_INTEGERS = re.compile(rf"(?:{_INTEGER}?+,)*+")


class NameCodes:
    """Gives equal names equal codes: by value while all are plain integers, else in order of appearance."""

    def __init__(self) -> None:
        self._numbers: list[Ints] | None = [np.empty(0, np.int64)]
        self._names = [""]  # This makes the blank the first of all.
        self._packed: list[Any] = []
        self._added, self._next_count = 0, MAX_VERTICES

    def add(self, names: list[str]) -> None:
        """Append names, of which the empty ones get the code `BLANK`. Too many vertices are refused."""
        if self._added > self._next_count:
            self._check_count()
        self._added += len(names)
        if self._numbers is not None:
            text = ",".join(names) + ","
            if _INTEGERS.fullmatch(text) and text.count(",") == len(names):
                filled = ",".join(name or str(BLANK) for name in names) if "" in names else text[:-1]
                self._numbers.append(np.fromstring(filled, np.int64, sep=","))
                return
            for numbers in self._numbers:
                self._keep("" if number == BLANK else str(number) for number in numbers.tolist())
            self._numbers = None
        self._keep(names)

    def finish(self) -> tuple[Ints, Sequence[str]]:
        """Return the code of each name that was added, and the name of each code. Call it once."""
        if self._numbers is not None:
            distinct, codes = np.unique(np.concatenate([[BLANK], *self._numbers]), return_inverse=True)
            return codes[1:] - 1, _as_names(distinct[1:])
        if not self._packed:
            code_of = {name: code for code, name in enumerate(dict.fromkeys(self._names), BLANK)}
            return np.array([code_of[name] for name in self._names[1:]], np.int32), Listed(list(code_of)[1:])
        self._pack()
        coded = _arrow().concat_arrays(self._packed).dictionary_encode()
        check_limit(len(coded.dictionary) - 1, MAX_VERTICES, "vertices")
        slices = batches(len(names := coded.dictionary[1:]), "Reading the names", _SLICE)
        listed = chain.from_iterable(names[part].to_numpy(zero_copy_only=False).tolist() for part in slices)
        return np.asarray(np.from_dlpack(coded.indices)[1:] - 1, np.int32), Listed(listed)

    def _check_count(self) -> None:
        """Count again once the limit could have been passed, but seldom enough that the work stays linear."""
        if self._numbers is not None:
            count = len(np.unique(np.concatenate([[BLANK], *self._numbers]))) - 1
        else:
            self._pack()
            count = len(_arrow().chunked_array(self._packed).unique()) - 1
        check_limit(count, MAX_VERTICES, "vertices")
        self._next_count = self._added + max(MAX_VERTICES - count, self._added // 4)

    def _keep(self, names: Iterable[str]) -> None:
        self._names += names
        if len(self._names) > (_SLICE if self._packed else _WORTH_THE_IMPORT):
            self._pack()

    def _pack(self) -> None:
        """A dictionary of millions of names would wait on memory for each, and pyarrow's waits far less."""
        self._packed.append(_arrow().array(self._names, _arrow().large_string()))
        self._names = []


def _arrow() -> Any:
    import pyarrow  # slow to import

    return pyarrow


def without_decimals(pairs: Ints, names: Sequence[str]) -> tuple[Ints, Sequence[str]]:
    """Read 12.0 as 12 if a program has saved a whole column of whole numbers in that way."""
    plain: list[str] = []
    words: list[int] = []  # a heading, or a marker such as NA
    for code, name in enumerate(() if isinstance(names, Numbered) else names):
        if code % _SLICE == 0:
            report("Reading the names", code / len(names))
        plain.append(as_typed(name) if is_number(name) else name)
        if not _ONE_INTEGER.fullmatch(plain[-1].removeprefix("-")):
            words.append(code)
            if is_number(name) or len(words) > _MOST_WORDS:
                return pairs, names
    decimal = np.fromiter(map(ne, plain, names), np.bool_)
    if not decimal.any():
        return pairs, names
    merged, merged_names = _renamed(pairs, plain)
    columns = (decimal[column[~np.isin(column, [BLANK, *words])]] for column in pairs.T)
    mixed = any(column.any() and not column.all() for column in columns)
    loops = (merged[:, 0] == merged[:, 1]) & (pairs[:, 0] != pairs[:, 1])
    return (pairs, names) if mixed or loops.any() else (merged, merged_names)


def with_plain_spaces(pairs: Ints, names: Sequence[str]) -> tuple[Ints, Sequence[str], list[str]]:
    """Take a name with a no-break space for its twin with a plain one, and return those twins too."""
    twins = {name.replace(NO_BREAK, " ") for name in names if NO_BREAK in name}.intersection(names)
    spaced = [plain if (plain := name.replace(NO_BREAK, " ")) in twins else name for name in names]
    return *_renamed(pairs, spaced), sorted(twins)


def keep_names(names: Sequence[str], kept: Ints) -> tuple[Ints, Sequence[str]]:
    """Return the kept codes and their names, in numerical order if all of those are integers."""
    if len(kept) == len(names):
        return kept, names
    chosen = [names[code] for code in kept.tolist()]
    if not all(_ONE_INTEGER.fullmatch(name) for name in chosen):
        return kept, chosen
    numbers = np.fromiter((int(name) for name in chosen), np.int64, len(chosen))
    return kept[np.argsort(numbers)], _as_names(np.sort(numbers))


def _renamed(pairs: Ints, names: list[str]) -> tuple[Ints, Sequence[str]]:
    """Give each code its new name. Codes whose names are now equal become one."""
    again = NameCodes()
    again.add(names)
    codes, distinct = again.finish()
    return np.append(codes, BLANK)[pairs], distinct


def _as_names(ascending: Ints) -> Sequence[str]:
    check_limit(len(ascending), MAX_VERTICES, "vertices")
    if len(ascending) and ascending[-1] == len(ascending) - 1:
        return Numbered(len(ascending), "")
    return [str(number) for number in ascending.tolist()]
