"""From what a library returns to ids, scores, sizes and owners. Nothing else is kept.

`without` goes the other way, and gives a result of the same shape with fewer items.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Mapping
from decimal import Decimal
from itertools import compress
from numbers import Real
from typing import Any, Optional

from memcensus_recorder._caller import name

# An id, a score, the text's size in bytes, and the owner.
Hit = tuple[str, Optional[float], Optional[int], Optional[str]]

# Chroma's parallel lists, each with its name in a row, and the keys that say which were asked for.
_COLUMNS = {
    "ids": "id",
    "documents": "document",
    "metadatas": "metadata",
    "embeddings": "embedding",
    "distances": "distance",
    "scores": "score",
    "uris": "uri",
    "data": "data",
}
_NOT_COLUMNS = ("included", "select")


class UnknownShape(Exception):
    pass


def number(value: Any) -> float | None:
    if value is None or not isinstance(value, (float, Real, Decimal)):
        return None
    return found if math.isfinite(found := float(value)) else None


def _size(value: object) -> int | None:
    """Of a text, or of all the texts in a structure."""
    if isinstance(value, str):
        return len(value) if value.isascii() else len(value.encode(errors="replace"))
    if isinstance(value, (dict, list)):
        parts = value.values() if isinstance(value, dict) else value
        return sum(filter(None, map(_size, parts)))
    return None


def _id(value: object) -> str:
    if found := name(value):
        return found
    raise UnknownShape


def _owner(fields: object) -> str | None:
    """Only `user_id`: an application's own `owner` may be a ticket's, or a dog's."""
    user = fields.get("user_id") if isinstance(fields, dict) else None
    return None if user is None else name(user)


def _hit(item: Any, takes_ids: bool) -> Hit:
    if isinstance(item, dict):
        owner = _owner(item) or name(item.get("owner")) or _owner(item.get("metadata"))
        return _id(item.get("id")), number(item.get("score")), _size(item.get("memory")), owner
    if isinstance(item, tuple) and len(item) == 2:
        item_id, _, size, owner = _hit(item[0], takes_ids)
        return item_id, number(item[1]), size, owner
    # Before the others, since a missing attribute is slow to find in a pydantic model.
    if hasattr(item, "page_content"):
        fields = item.metadata
        item_id = _id(getattr(item, "id", None) or fields.get("id"))
        # A reranker leaves its score there.
        score = number(fields.get("relevance_score"))
        return item_id, score, _size(item.page_content), _owner(fields)
    if isinstance(getattr(item, "namespace", None), tuple):
        score = number(getattr(item, "score", None))
        return store_id(item.namespace, item.key), score, _size(item.value), _owner(item.value)
    if hasattr(item, "payload") and hasattr(item, "id"):  # Qdrant's point
        fields = item.payload or {}
        size = _size(fields.get("data") or fields.get("page_content") or fields.get("text"))
        owner = _owner(fields) or _owner(fields.get("metadata"))
        return _id(item.id), number(getattr(item, "score", None)), size, owner
    # LlamaIndex's. A UUID has a `node` too.
    if hasattr(getattr(item, "node", None), "node_id"):
        node = item.node
        return (
            _id(node.node_id),
            number(item.score),
            _size(node.get_content()),
            _owner(node.metadata),
        )
    if takes_ids:
        return _id(item), None, None, None
    raise UnknownShape


def store_id(namespace: tuple[str, ...], key: object) -> str:
    return f"{'.'.join(namespace)}/{key}"


def _column(ids: list[Any], *others: Any) -> list[Hit]:
    rows = zip(ids, *([None] * len(ids) if x is None else x for x in others))
    return [(_id(x), number(score), _size(text), _owner(fields)) for x, score, text, fields in rows]


def _is_nested(result: Mapping[str, Any]) -> bool:
    return bool(result["ids"]) and isinstance(result["ids"][0], list)


def _is_list(result: object) -> bool:
    is_pair = isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], float)
    return isinstance(result, (list, tuple)) and not is_pair


def _of_chroma(result: Mapping[str, Any]) -> list[list[Hit]]:
    ids, texts = result["ids"], result.get("documents")
    scores = result.get("distances") or result.get("scores")
    others = (scores, texts, result.get("metadatas"))
    if not _is_nested(result):
        return [_column(ids, *others)]
    return [_column(each, *(x and x[at] for x in others)) for at, each in enumerate(ids)]


def hits(result: Any, *, takes_ids: bool = False) -> list[list[Hit]]:
    """A list for each query that the result answers.

    A bare string is an id only with `takes_ids`: in a library's result it may be a memory's text.
    """
    if isinstance(result, dict):
        if "ids" in result:
            return _of_chroma(result)
        result = result.get("results", result)
    elif not isinstance(result, list):
        result = getattr(result, "points", result)
    if result is None:
        return [[]]
    return [[_hit(item, takes_ids) for item in (result if _is_list(result) else [result])]]


def items(result: Any, query: int) -> list[Any]:
    """One query's items, without their scores. Of Chroma's lists, a dict for each row."""
    if isinstance(result, dict):
        if "ids" in result:
            given = {row: result[x] for x, row in _COLUMNS.items() if result.get(x) is not None}
            if _is_nested(result):
                given = {row: x[query] for row, x in given.items() if x[query] is not None}
            return [dict(zip(given, values)) for values in zip(*given.values())]
        result = result.get("results", result)
    result = getattr(result, "points", result)
    found = [] if result is None else result if _is_list(result) else [result]
    return [x[0] if isinstance(x, tuple) and len(x) == 2 else x for x in found]


def _kept(values: Any, is_kept: list[bool]) -> Any:
    if values is None:
        return None
    if len(values) != len(is_kept):
        raise UnknownShape
    if type(values) in (list, tuple):
        return type(values)(compress(values, is_kept))
    if isinstance(values, list):
        values = copy.copy(values)
        values[:] = list(compress(values, is_kept))
        return values
    if hasattr(values, "ndim"):  # numpy, for embeddings
        return values[list(compress(range(len(is_kept)), is_kept))]
    raise UnknownShape


def without(result: Any, is_kept: list[list[bool]]) -> Any:
    """A copy with only the kept items of each query. A library may share `result` among callers."""
    if isinstance(result, dict) and "ids" in result:
        smaller, is_nested = copy.copy(result), _is_nested(result)
        for key, column in result.items():
            if column is None or key in _NOT_COLUMNS:
                continue
            if key not in _COLUMNS or (is_nested and len(column) != len(is_kept)):
                raise UnknownShape
            parts = list(map(_kept, column if is_nested else [column], is_kept))
            smaller[key] = parts if is_nested else parts[0]
        return smaller
    if isinstance(result, dict) and "results" in result:
        smaller = copy.copy(result)
        smaller["results"] = without(result["results"], is_kept)
        return smaller
    if hasattr(result, "points"):
        return result.model_copy(update={"points": _kept(result.points, is_kept[0])})
    if _is_list(result):
        return _kept(result, is_kept[0])
    return result if all(is_kept[0]) else None
