"""The ids and scores in a search's answer. Nothing else of it is kept."""

import json
import math
import re
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

from memcensus.config.retrieval import Canary
from memcensus.errors import InputError
from memcensus.readers import decoding, values

_LIST_KEYS = ("results", "hits", "items", "matches", "memories", "documents", "ids", "data")
_ID_KEYS = ("item_id", "id", "_id", "memory_id", "chunk_id", "path", "file", "source", "name")
_SCORE_KEYS = ("score", "_score", "similarity", "relevance_score", "distance")
_LONGEST_ID = 300
MOST_BYTES = 16_000_000
_ERROR = re.compile(r"\w{0,60}(Error|Exception)")
# Holds the results of an answer that has one a line. No JSON key equals it.
_LINES = object()
_FILE = re.compile(r"(.+?\.(?:md|markdown))(?:[:#\s]|$)", re.I)


class NoAnswer(Exception):
    """Why a query got no ids. The message is archived, so it quotes no query, answer or address.

    `said` is the search's own message, which is only shown.
    """

    def __init__(self, why: str, said: str = "") -> None:
        super().__init__(why)
        self.said = said


class CannotRun(InputError):
    def __init__(self, program: str, error: OSError) -> None:
        super().__init__(f"canary: cannot run {program}: {error.strerror}")


class Reply(NamedTuple):
    ids: list[str]
    scores: list[float | None]
    # The search says that it left out its filters, as it was asked to.
    is_unfiltered: bool = False

    @property
    def is_distance(self) -> bool | None:
        known = [each for each in self.scores if each is not None]
        return known[0] < known[-1] if known and known[0] != known[-1] else None


def parsed(answer: bytes) -> Any:
    """A command's or an address's answer: JSON, JSON Lines, or one id a line."""
    text = decoding.decode(answer).strip()
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if not text.startswith(("{", "[")):
        return {_LINES: [_first_field(line) for line in lines]}
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        try:
            return {_LINES: [json.loads(line) for line in lines]}
        except (ValueError, RecursionError):
            raise NoAnswer("the answer is not valid JSON") from None


def reply(answer: Any, settings: Canary, known: Container[str]) -> Reply:
    """`known` are the store's ids, which count as ids however much they look like text."""
    fields = answer if isinstance(answer, dict) else {}
    if settings.stream and fields.get("error"):
        said = str(fields["error"])
        name = said.partition(":")[0]
        raise NoAnswer(f"the search raised {name if _ERROR.fullmatch(name) else 'an error'}", said)
    results = fields[_LINES] if _LINES in fields else _results(answer, settings)
    beside = fields.get("scores") or fields.get("distances")
    beside = _unbatched(beside) if isinstance(beside, list) else []
    scores = beside if len(beside) == len(results) else [_first(x, _SCORE_KEYS) for x in results]
    return Reply(
        [_id_of(result, settings.id_key, known) for result in results],
        [float(x) if isinstance(x, int | float) and math.isfinite(x) else None for x in scores],
        fields.get("unfiltered") is True,
    )


def _first_field(line: str) -> str:
    return match[1] if (match := _FILE.match(line)) else line.split("\t")[0]


def _at(value: Any, dotted: str) -> Any:
    for key in dotted.split("."):
        if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value


def _results(answer: Any, settings: Canary) -> list[Any]:
    found = _at(answer, settings.results_key) if settings.results_key else answer
    while isinstance(found, dict) and not settings.results_key:
        key = next((key for key in _LIST_KEYS if isinstance(found.get(key), list | dict)), None)
        if key is None and any(_at(found, each) for each in [settings.id_key or "id", "path"]):
            return [found]  # JSON Lines with a single result
        found = found.get(key)
    if not isinstance(found, list):
        raise NoAnswer("the answer has no list of results; see canary.results_key")
    return _unbatched(found)


def _unbatched(found: list[Any]) -> list[Any]:
    """Stores that take a batch of queries answer with a list for each."""
    return found[0] if len(found) == 1 and isinstance(found[0], list) else found


def _first(result: Any, keys: Iterable[str]) -> Any:
    return next((each for key in keys if (each := _at(result, key)) is not None), None)


def _id_of(result: Any, id_key: str | None, known: Container[str]) -> str:
    if isinstance(result, dict | list):
        result = _first(result, [id_key] if id_key else _ID_KEYS)
    try:
        found = values.identifier(result)
    except values.Unreadable:
        raise NoAnswer("a result has no id; see canary.id_key") from None
    is_text = len(found.split()) > 1 and not _FILE.fullmatch(found)
    if found not in known and (len(found) > _LONGEST_ID or is_text):
        raise NoAnswer("a result is text, not an id; see canary.id_key, or print one id a line")
    return found
