"""The name nearest to one that is not there."""

from collections import Counter, defaultdict
from functools import cached_property

from rapidfuzz import fuzz, process

from memcensus.readers.markdown.names import caseless, stem

# No look-up compares more names than this, however large the store.
SHORTLIST = 1000
_FINALISTS = 100
_SEPARATORS = str.maketrans("-_.", "   ")


def _trigrams(name: str) -> list[str]:
    padded = f" {name} "
    return sorted({padded[start : start + 3] for start in range(len(name))})


class Nearest:
    def __init__(self, spellings: dict[str, str]) -> None:
        self._names = [name.translate(_SEPARATORS) for name in spellings]
        self._ids = list(spellings.values())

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

    def to(self, target: str, origin: str) -> tuple[str, float] | None:
        """The nearest record other than `origin`, and how alike the names are, from 0 to 1."""
        name = caseless(stem(target)).translate(_SEPARATORS)
        choices = {
            number: self._names[number]
            for number in self._shortlist(name)
            if self._ids[number] != origin
        }
        scorers = (fuzz.ratio, fuzz.token_sort_ratio)
        best = [process.extractOne(name, choices, scorer=scorer) for scorer in scorers]
        found = max(filter(None, best), key=lambda each: each[1], default=None)
        return (self._ids[found[2]], round(found[1] / 100, 2)) if found else None
