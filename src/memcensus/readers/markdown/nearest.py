"""The name nearest to one that is not there."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from memcensus.readers.markdown.names import caseless, stem

# No look-up compares more names than this, however large the store.
SHORTLIST = 1000
_FINALISTS = 100
_SEPARATORS = str.maketrans("-_.", "   ")
_SHORTEST_SLIP = 5


def _trigrams(name: str) -> list[str]:
    padded = f" {name} "
    return sorted({padded[start : start + 3] for start in range(len(name))})


def _letters(name: str) -> str:
    """Without separators, but for those between two numbers."""
    return re.sub(r"(?<!\d) +| +(?!\d)", "", name)


def _is_slip(one: str, other: str) -> bool:
    """One long word lacks a letter, or has two swapped. Another letter may make another name."""
    if len(one.split()) != len(other.split()):
        return False
    pairs = [(x, y) for x, y in zip(one.split(), other.split(), strict=True) if x != y]
    return len(pairs) == 1 and all(
        (x + y).isalpha()
        and min(len(x), len(y)) >= _SHORTEST_SLIP
        and OSA.distance(x, y) == 1
        and (len(x) != len(y) or sorted(x) == sorted(y))
        for x, y in pairs
    )


class Match(NamedTuple):
    item_id: str
    # From 0 to 1.
    alike: float
    # The name is that record's, spelt wrongly.
    is_misspelt: bool


class Nearest:
    def __init__(self, spellings: dict[str, str]) -> None:
        self._names = [name.translate(_SEPARATORS) for name in spellings]
        self._ids = list(spellings.values())

    @cached_property
    def _by_letters(self) -> dict[str, str]:
        return {_letters(name): x for name, x in zip(self._names, self._ids, strict=True)}

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for number, name in enumerate(self._names):
            for trigram in _trigrams(name):
                holders[trigram].append(number)
        return dict(holders)

    def _shortlist(self, name: str) -> list[int]:
        """The names that share the most of this one's rarest trigrams."""
        if len(self._names) <= SHORTLIST:
            return list(range(len(self._names)))
        votes: Counter[int] = Counter()
        room = SHORTLIST
        for holders in sorted((self._holders.get(each, []) for each in _trigrams(name)), key=len):
            votes.update(holders[:room])
            if (room := room - len(holders)) <= 0:
                break
        return [number for number, _ in votes.most_common(_FINALISTS)] or list(range(_FINALISTS))

    def to(self, target: str, origin: str) -> Match | None:
        """The nearest record other than `origin`."""
        name = caseless(stem(target)).translate(_SEPARATORS)
        if (same := self._by_letters.get(_letters(name), origin)) != origin:
            return Match(same, 1.0, is_misspelt=True)
        choices = {
            number: self._names[number]
            for number in self._shortlist(name)
            if self._ids[number] != origin
        }
        scorers = (fuzz.ratio, fuzz.token_sort_ratio)
        best = [process.extractOne(name, choices, scorer=scorer) for scorer in scorers]
        found = max(filter(None, best), key=lambda each: each[1], default=None)
        if not found:
            return None
        return Match(self._ids[found[2]], round(found[1] / 100, 2), _is_slip(name, found[0]))
