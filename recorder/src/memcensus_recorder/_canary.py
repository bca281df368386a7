"""Answering `memcensus canary`: a line of JSON in for each query, and a line of ids out."""

from __future__ import annotations

import inspect
import json
import os
import sys
from typing import Any

from memcensus_recorder import _libraries, _reads, _shapes

USER = "{user}"
_SEARCHED = (
    *(_libraries.STORE, _libraries.MEM0, _libraries.COLLECTION),
    *(_libraries.RETRIEVER, _libraries.VECTOR_STORE),
)
_THRESHOLDS = ("threshold", "score_threshold")


def _for_user(setting: Any, user: str | None) -> Any:
    if isinstance(setting, dict):
        return {key: _for_user(each, user) for key, each in setting.items()}
    if type(setting) in (list, tuple):
        return type(setting)(_for_user(each, user) for each in setting)
    if isinstance(setting, str) and USER in setting:
        if user is None:
            raise ValueError("the query has no user, since the store's items have no owner")
        return setting.replace(USER, user)
    return setting


def _search(target: Any, request: dict[str, Any], settings: dict[str, Any]) -> Any:
    """A deeper search has no threshold, so that it shows what one cuts off."""
    query, user, k = request["query"], request.get("user"), request.get("k")
    library, is_wide = (
        _libraries.library_of(_libraries.innermost(target)),
        request.get("unfiltered"),
    )
    if library is None:
        return target(query, user, k)
    if library is _libraries.RETRIEVER and hasattr(target, "vectorstore"):
        settings = {**target.search_kwargs, **settings}
        if k and target.search_type != "mmr":
            target, library = target.vectorstore, _libraries.VECTOR_STORE
    given = _for_user(settings, user)
    left_out = (_THRESHOLDS if k else ()) + (("filter", "filters", "where") if is_wide else ())
    given = {name: each for name, each in given.items() if name not in left_out}

    def deeper(**changed: Any) -> dict[str, Any]:
        return {**given, **changed} if k else given

    if library is _libraries.STORE:
        namespace = tuple(given.pop("namespace"))
        return target.search(namespace, query=query, **{"refresh_ttl": False, **deeper(limit=k)})
    if library is _libraries.MEM0:
        given = given if user is None else {"filters": {"user_id": user}, **given}
        return target.search(query, **deeper(top_k=k, threshold=0))
    if library is _libraries.COLLECTION:
        return target.query(query_texts=[query], **deeper(n_results=k))
    if library is _libraries.VECTOR_STORE:
        return target.similarity_search_with_score(query, **deeper(k=k))
    # Another retriever may not know `k`, and there is no telling its filters from its other keys.
    request["unfiltered"] = False
    return target.invoke(query, **(deeper(k=k) if hasattr(target, "vectorstore") else given))


def answer_canary(target: Any, *, qualify_ids: bool = False, **settings: Any) -> None:
    """Answer queries from standard input until it ends. None of them is recorded.

    `target` is a LangGraph store, a mem0 memory, a Chroma collection, or a LangChain retriever or
    vector store. `settings` are the keywords that the application searches with, in which "{user}"
    stands for who asks. Or it is a function of (query, user, k), where a k of None is its own.
    """
    import asyncio  # slow to import, and every application imports this module

    library = _libraries.library_of(_libraries.innermost(target))
    is_library = library is not None
    if library not in _SEARCHED and (is_library or not callable(target)):
        raise TypeError(
            f"cannot search a {type(target).__name__}; give a function of (query, user, k)"
        )
    prefix = f"{_libraries.collection_name(target)}/" if qualify_ids else ""
    # What the application prints, or has printed and not flushed, goes to standard error.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    loop = asyncio.new_event_loop()
    for line in sys.stdin:
        request = json.loads(line)
        answer: dict[str, Any]
        try:
            with _reads.paused():
                result = _search(target, request, settings)
                result = loop.run_until_complete(result) if inspect.isawaitable(result) else result
            (hits,) = _shapes.hits(result, takes_ids=not is_library)
            answer = {"ids": [prefix + x[0] for x in hits], "scores": [x[1] for x in hits]}
            if is_library and request.get("unfiltered"):
                answer["unfiltered"] = True
        except _shapes.UnknownShape:
            answer = {"error": "ValueError: a result has no id"}
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(answer), file=answers, flush=True)
    loop.close()
