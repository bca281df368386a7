"""The ids in a search's answer. Nothing else of it is kept."""

import json
import re
from typing import Any

from memcensus.config.retrieval import Canary
from memcensus.readers import decoding, values

_LIST_KEYS = ("results", "hits", "items", "matches", "memories", "documents", "ids", "data")
_ID_KEYS = ("item_id", "id", "_id", "memory_id", "chunk_id", "path", "file", "source", "name")
_LONGEST_ID = 300
_FILE = re.compile(r"(.+?\.(?:md|markdown))(?:[:#\s]|$)", re.I)


class NoAnswer(Exception):
    """Why a query got no ids. The message is archived, so it quotes no query, answer or address."""


def read_ids(answer: bytes, settings: Canary) -> list[str]:
    text = decoding.decode(answer).strip()
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    if not text.startswith(("{", "[")):
        return [_as_id(_first_field(line)) for line in lines]
    try:
        results = _results(json.loads(text), settings)
    except (ValueError, RecursionError):
        try:
            results = [json.loads(line) for line in lines]
        except (ValueError, RecursionError):
            raise NoAnswer("the answer is not valid JSON") from None
    return [_id_of(result, settings.id_key) for result in results]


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
    # Stores that take a batch of queries answer with a list for each.
    return found[0] if len(found) == 1 and isinstance(found[0], list) else found


def _id_of(result: Any, id_key: str | None) -> str:
    if isinstance(result, dict | list):
        given = (_at(result, key) for key in ([id_key] if id_key else _ID_KEYS))
        result = next((each for each in given if each is not None), None)
    return _as_id(result)


def _as_id(value: Any) -> str:
    try:
        found = values.identifier(value)
    except values.Unreadable:
        raise NoAnswer("a result has no id; see canary.id_key") from None
    if len(found) > _LONGEST_ID or (len(found.split()) > 1 and not _FILE.fullmatch(found)):
        raise NoAnswer("a result is text, not an id; see canary.id_key, or print one id a line")
    return found
