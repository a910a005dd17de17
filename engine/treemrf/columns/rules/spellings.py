"""Different text is a different answer, unless it is plainly the same one."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from treemrf.columns.decided import Remark, keys_of
from treemrf.columns.profile import Profile, spread
from treemrf.columns.rules.ordering import ordered
from treemrf.columns.scales import Scale
from treemrf.columns.values import Key, folded, narrowed
from treemrf.core.arrays import Ints
from treemrf.core.wording import quoted

POOL = "(other)"

_MOST = 1000
_GENOTYPE = re.compile(r"(?:([A-Za-z])\1)+", re.IGNORECASE)
_ODD_CASE = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]")
_FRACTION = {False: re.compile(r"\.(\d+)"), True: re.compile(r",(\d+)")}
_SIGNS = re.compile(r"[$€£¥₹%]")


def signs_in(texts: Sequence[str]) -> list[str]:
    """Return the different currency and percent signs of these numbers."""
    return sorted(set(_SIGNS.findall("".join(spread(texts)))))


def spelled_as_codes(profile: Profile) -> bool:
    """Return whether the way that numbers are written matters: 3.10 beside 3.1, or $5 beside €5."""
    if profile.scale is None or not profile.is_numeric or profile.column.numeric:
        return False
    fractions: defaultdict[float, set[str]] = defaultdict(set)
    for text, value in zip(profile.texts[:_MOST], profile.values[:_MOST].tolist(), strict=True):
        fractions[value].update(_FRACTION[profile.scale.comma].findall(text))
    if len(small := [value for value in fractions if abs(value) < 1]) == 1:  # 0.5 and 0.50 number nothing
        del fractions[small[0]]
    return any(len(written) > 1 for written in fractions.values()) or len(signs_in(profile.texts)) > 1


def case_matters(texts: Sequence[str]) -> bool:
    """Return whether letter case tells answers apart, as in AaBb and AABB, or mW and MW."""
    if all(map(_GENOTYPE.fullmatch, texts)):
        return True
    if not (odd := list(filter(_ODD_CASE.search, texts))):
        return False
    spellings = Counter(map(folded, {" ".join(text.split()) for text in texts}))
    return any(spellings[folded(text)] > 1 for text in odd)


class Groups:
    """Answers that are the same but for their spelling. Each is named by its commonest."""

    def __init__(
        self, profile: Profile, chosen: Ints, scale: Scale | None, keeps_case: bool, *, declared: bool = False
    ) -> None:
        column, texts = profile.column, [profile.texts[i] for i in chosen.tolist()]
        keys = keys_of(texts, profile.values[chosen].tolist() if scale else None, keeps_case)
        self.scale, self.keeps_case, self._in_order = scale, keeps_case, declared
        self._spelling: dict[Key, tuple[int, str]] = {}
        self._example: tuple[str, ...] = ()
        totals: dict[Key, int] = {}
        if declared:  # A state that nobody chose is a state still.
            absent = {"", *column.missing, *profile.blanked}
            totals = {text: 0 for text in column.values if text not in absent}
        for key, text, count in zip(keys, texts, profile.counts[chosen].tolist(), strict=True):
            totals[key] = totals.get(key, 0) + count
            known = self._spelling.setdefault(key, (-count, text))
            if known[1] != text:
                self._spelling[key] = min(known, (-count, text))
                self._example = self._example or (known[1], text)
        self.keys, self.counts = list(totals), np.array(list(totals.values()), np.int64)

    def states(self, cap: int, first: int = 0) -> tuple[tuple[str, ...], dict[Key, int], list[Remark]]:
        """Return up to ``cap`` state names, each group's state counted from ``first``, and what was done."""
        kept, said = list(range(len(self.keys))), []
        if self._example:
            cells = int(self.counts.sum()) + sum(count for count, _ in self._spelling.values())
            example = " and ".join(map(quoted, self._example))
            said.append(Remark(f"spellings merged, such as {example}", cells, "spellings"))
        if len(kept) > cap:
            tied = np.flatnonzero(self.counts >= np.sort(self.counts)[1 - cap])
            ranked = tied[np.argsort(-self.counts[tied], kind="stable")][:10_000].tolist()
            kept = sorted(sorted(ranked, key=lambda i: (-self.counts[i], str(self.keys[i])))[: cap - 1])
            pooled = f"the {len(self.keys) - len(kept):,} rarest of {len(self.keys):,} values pooled"
            said.append(Remark(pooled, int(self.counts.sum() - self.counts[kept].sum())))
        keys = [self.keys[i] for i in kept]
        if not self._in_order:
            keys = ordered(keys)
        state_of = dict.fromkeys(self.keys, first + len(keys)) | {
            key: first + i for i, key in enumerate(keys)
        }
        return (*map(self._name, keys), *([POOL] if len(keys) < len(self.keys) else [])), state_of, said

    def _name(self, key: Key) -> str:
        if isinstance(key, str):
            return key if self.keeps_case else " ".join(self._spelling[key][1].split())
        assert self.scale is not None
        text = self._spelling[key][1]
        dressed = self.scale.kind == "numbers" and narrowed(text).upper().replace("E+", "").strip(
            "-−0123456789.,E"
        )
        return text if dressed else self.scale.spell(key)
