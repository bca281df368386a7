"""From what a library returns to ids, scores and sizes. Nothing else of a result is kept."""

from __future__ import annotations

import math
from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, Optional

from memcensus_recorder._caller import name

# An id, a score, and the text's size in bytes.
Hit = tuple[str, Optional[float], Optional[int]]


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


def _hit(item: Any, takes_ids: bool) -> Hit:
    if isinstance(item, dict):
        return _id(item.get("id")), number(item.get("score")), _size(item.get("memory"))
    if isinstance(item, tuple) and len(item) == 2:
        item_id, _, size = _hit(item[0], takes_ids)
        return item_id, number(item[1]), size
    # Before the others, since a missing attribute is slow to find in a pydantic model.
    if hasattr(item, "page_content"):
        item_id = _id(getattr(item, "id", None) or item.metadata.get("id"))
        # A reranker leaves its score there.
        return item_id, number(item.metadata.get("relevance_score")), _size(item.page_content)
    if isinstance(namespace := getattr(item, "namespace", None), tuple):
        item_id = f"{'.'.join(namespace)}/{item.key}"
        return item_id, number(getattr(item, "score", None)), _size(item.value)
    if takes_ids:
        return _id(item), None, None
    raise UnknownShape


def _column(ids: list[Any], scores: Any, texts: Any) -> list[Hit]:
    nothing = [None] * len(ids)
    rows = zip(ids, nothing if scores is None else scores, nothing if texts is None else texts)
    return [(_id(item_id), number(score), _size(text)) for item_id, score, text in rows]


def _of_chroma(result: Mapping[str, Any]) -> list[list[Hit]]:
    ids, texts = result["ids"], result.get("documents")
    scores = result.get("distances") or result.get("scores")
    if not ids or not isinstance(ids[0], list):
        return [_column(ids, scores, texts)]
    return [_column(x, scores and scores[at], texts and texts[at]) for at, x in enumerate(ids)]


def hits(result: Any, *, takes_ids: bool = False) -> list[list[Hit]]:
    """A list for each query that the result answers.

    A bare string is an id only with `takes_ids`: in a library's result it may be a memory's text.
    """
    if isinstance(result, dict):
        if "ids" in result:
            return _of_chroma(result)
        result = result.get("results", result)
    if result is None:
        return [[]]
    is_pair = isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], float)
    items = result if isinstance(result, (list, tuple)) and not is_pair else [result]
    return [[_hit(item, takes_ids) for item in items]]
