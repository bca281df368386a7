"""Choosing the memories to ask for, and making a query of each."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from itertools import groupby, islice, zip_longest
from operator import attrgetter

from memcensus.tools.canary.store import Item, Store, digest

# With five words, scores are spread like those of real questions. With three they run lower, and
# a threshold seems to cost twice what it does.
_WORDS = 5
_SHORT, _LONG = 4, 30
# An embedding model reads only the start of a long text.
_START = 1000
# Scripts that put no spaces between words. A few characters stand for a word there.
_UNSPACED = re.compile("[\u0e00-\u0eff\u0f00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]")
_PIECE = 3
# Part of a value that is stored as JSON, and no part of what it says.
_JSON_KEY = re.compile(r'"[\w -]{1,40}"\s*:')
_ESCAPE = re.compile(r"(\\u[0-9a-fA-F]{4})+|\\[nrt]")
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.S)


def _unescaped(found: re.Match[str]) -> str:
    units = found[0].encode().decode("unicode_escape")
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def words(text: str) -> list[str]:
    """Runs of letters, digits and marks. `\\w` would cut a Hindi or Thai word at each vowel."""
    runs = groupby(text, lambda character: unicodedata.category(character)[0] in "LMN")
    return ["".join(run) for is_word, run in runs if is_word]


def _pieces(word: str) -> Iterator[str]:
    if not _UNSPACED.search(word):
        yield word
        return
    letters: list[str] = []
    for character in word:
        if letters and unicodedata.category(character)[0] == "M":
            letters[-1] += character
        else:
            letters.append(character)
    yield from ("".join(letters[at : at + _PIECE]) for at in range(0, len(letters), _PIECE))


def query_for(text: str) -> str:
    """Some of the text's longer words. The text alone decides which, so they never change."""
    start = _FRONT_MATTER.sub("", text)[:_START]
    if start.lstrip().startswith(("{", "[")):
        start = _ESCAPE.sub(_unescaped, _JSON_KEY.sub(" ", start))
    spelt = (piece for word in words(start) for piece in _pieces(word))
    every = [word for word in dict.fromkeys(spelt) if len(word) <= _LONG]
    telling = [word for word in every if len(word.encode()) >= _SHORT]
    telling = telling if len(telling) > 1 else every
    count = min(_WORDS, max(2, len(telling) // 2 + 1))
    chosen = sorted(telling, key=lambda word: digest(word, start))[:count]
    return " ".join(word for word in telling if word in chosen)


def respelt(item: Item, query: str) -> str | None:
    """For one item in eight. An embedding model reads past a doubled letter, and an index not."""
    is_chosen = item.key[-1] in "01" and not _UNSPACED.search(query)
    return " ".join(word + word[-1] for word in query.split()) if is_chosen else None


def _in_turns(items: list[Item], group: Callable[[Item], object]) -> Iterator[Item]:
    groups = defaultdict(list)
    for item in items:
        groups[group(item)].append(item)
    return (item for turn in zip_longest(*groups.values()) for item in turn if item)


def choose(
    store: Store, can_ask: Callable[[Item], bool], size: int, before: Collection[str], now: datetime
) -> list[Item]:
    """One copy of each chosen memory, in an order of which any first part is a fair sample.

    `before` has the keys that the last run asked for. They stay, up to a quarter over `size`.
    """
    usable = [
        item
        for _, copies in sorted(store.copies.items())
        for item in islice((x for x in copies if not store.is_stale(x, now)), 1)
        if item.text and item.role is None and can_ask(item)
    ]
    dated = (item for item in usable if item.created_at)
    # A tenth each, so that small owners, rare kinds and the latest writes are there.
    strata = (
        _in_turns(usable, attrgetter("owner_id")),
        _in_turns(usable, attrgetter("kind")),
        sorted(dated, key=attrgetter("created_at"), reverse=True),
    )
    picked = [item for stratum in strata for item in islice(stratum, size // 10)]
    wanted = [*dict.fromkeys(item.key for item in picked + usable[:size])][:size]
    kept = [item.key for item in usable if item.key in before]
    new = [key for key in wanted if key not in before][: max(size // 4, size - len(kept))]
    staying = sorted(kept, key=lambda key: key not in wanted)[: size + size // 4 - len(new)]
    chosen = {*staying, *new}
    return [item for item in usable if item.key in chosen and query_for(item.text or "")]
