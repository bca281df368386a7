"""Patterns such as memories.*.{owner}, which say whose a namespace is."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache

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


def _pattern(family: list[list[str]], users: set[str]) -> str | None:
    segments = [set(each) for each in zip(*family, strict=True)]
    is_topic = [bool(_TOPIC.fullmatch(each)) for each in family[0]]

    def evidence(at: int) -> tuple[int, bool, int]:
        is_announced = at > 0 and segments[at - 1] <= {"user", "users"}
        return len(segments[at] & users), is_announced, len(segments[at])

    best = max((at for at, x in enumerate(is_topic) if not x), key=evidence, default=None)
    if best is None or evidence(best) == (0, False, 1):
        return None
    parts = [min(x) if is_topic[at] and len(x) == 1 else "*" for at, x in enumerate(segments)]
    return ".".join([*parts[:best], _OWNER, *parts[best + 1 :]])


def likeliest(prefixes: Iterable[str], users: Collection[str]) -> list[str]:
    """The owner is the segment that has the logs' users, or follows `users`, or varies most."""
    families = defaultdict(list)
    for segments in (prefix.split(".") for prefix in prefixes):
        families[tuple(bool(_TOPIC.fullmatch(x)) for x in segments)].append(segments)
    known = set(users)
    named = [x for x in families.values() if any(not known.isdisjoint(each) for each in x)]
    found = {x for family in named or families.values() if (x := _pattern(family, known))}
    found = {x for x in found if not any(x.startswith(f"{other}.") for other in found)}
    # The most particular first, since the first that fits counts.
    return sorted(found, key=lambda x: (x.count("*") - x.count("."), -x.count("."), x))
