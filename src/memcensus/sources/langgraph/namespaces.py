"""Patterns such as memories.*.{owner}, which say whose a namespace is."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from memcensus.errors import InputError

_OWNER = "{owner}"
# Segments that say what a namespace holds, and not whose it is.
_TOPIC = re.compile(
    r"(\w+[_-])?(memor(y|ies)|(user|profile|pref|preference|fact|note|episode|instruction|todo"
    r"|setting|doc|document|agent|assistant|org|chat|example|triple|file|collection)s?"
    r"|semantic|episodic|procedural|filesystem|shared|global|public|system)",
    re.I,
)


def check(patterns: Iterable[str], label: str) -> None:
    for pattern in patterns:
        if re.findall(r"\{.*?\}", pattern) != [_OWNER]:
            raise InputError(
                f"{label}: namespace {pattern!r} must have {_OWNER} once, and * for any other "
                f"segment that varies, as in memories.*.{_OWNER}"
            )


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    body = re.escape(pattern).replace(r"\*", "[^.]*").replace(re.escape(_OWNER), "([^.]+)")
    # As in a search, a namespace includes those below it.
    return re.compile(rf"{body}(?:\.|\Z)")


def owner(patterns: Iterable[str], prefix: str) -> str | None:
    return next((found[1] for x in patterns if (found := _compiled(x).match(prefix))), None)


class _Guess(NamedTuple):
    """One segment of namespaces that are alike. The fields are its evidence, best first."""

    users: int
    follows_users: bool
    variety: int
    pattern: str
    names: frozenset[str]


def _guesses(family: list[list[str]], users: Collection[str]) -> Iterator[_Guess]:
    segments = [frozenset(each) for each in zip(*family, strict=True)]
    is_topic = [bool(_TOPIC.fullmatch(each)) for each in family[0]]
    parts = [min(x) if is_topic[at] and len(x) == 1 else "*" for at, x in enumerate(segments)]
    for at, names in enumerate(segments):
        follows_users = at > 0 and segments[at - 1] <= {"user", "users"}
        known = len(names.intersection(users))
        if not is_topic[at] and (known or follows_users or len(names) > 1):
            pattern = ".".join([*parts[:at], _OWNER, *parts[at + 1 :]])
            yield _Guess(known, follows_users, len(names), pattern, names)


def likeliest(prefixes: Iterable[str], users: Collection[str]) -> list[str]:
    """The owner is the segment that has the logs' users, or follows `users`, or varies most."""
    families = defaultdict(list)
    for segments in (prefix.split(".") for prefix in prefixes):
        is_topic = [bool(_TOPIC.fullmatch(each)) for each in segments]
        families[segments[0] if is_topic[0] else "", *is_topic].append(segments)
    best = max((x for each in families.values() for x in _guesses(each, users)), default=None)
    if best is None:
        return []
    # Other namespaces have an owner only where they name one of the same people.
    people = best.names.union(users)
    guesses = (max(_guesses(family, people), default=None) for family in families.values())
    found = {guess.pattern for guess in guesses if guess and guess.users}
    found = {x for x in found if not any(x.startswith(f"{other}.") for other in found)}
    # The most particular first, since the first that fits counts.
    return sorted(found, key=lambda x: (x.count("*") - x.count("."), -x.count("."), x))
