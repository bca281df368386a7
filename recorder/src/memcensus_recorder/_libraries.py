"""Which methods of each library are reads, and where their arguments say whom they are for."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, eq=False)
class Library:
    # Each read, with the position of its filter if that may be given without its name.
    reads: dict[str, int | None]
    # Methods whose own look-ups in a wrapped store never reach the caller.
    writes: tuple[str, ...] = ()
    # Methods that give an object which is wrapped in turn.
    factories: tuple[str, ...] = ()


def _with_async(reads: dict[str, int | None]) -> dict[str, int | None]:
    return {**reads, **{f"a{name}": position for name, position in reads.items()}}


STORE = Library(_with_async({"search": None, "get": None, "batch": None}))
RETRIEVER = Library(_with_async({"invoke": None}))
_MEM0 = Library(
    {"search": 1, "get_all": 0, "get": None}, writes=("add", "update", "delete", "delete_all")
)
_COLLECTION = Library({"query": 6, "get": 1, "search": None})
_VECTOR_STORE = Library(
    _with_async(
        {
            "search": None,
            "get": 1,
            "get_by_ids": None,
            "hybrid_search": None,
            "similarity_search": 2,
            "similarity_search_with_score": 2,
            "similarity_search_with_relevance_scores": None,
            "similarity_search_with_vectors": 2,
            "similarity_search_by_vector": 2,
            "similarity_search_by_vector_with_relevance_scores": 2,
            "similarity_search_by_image": 2,
            "similarity_search_by_image_with_relevance_score": 2,
            "max_marginal_relevance_search": 4,
            "max_marginal_relevance_search_by_vector": 4,
        }
    ),
    factories=("as_retriever",),
)
# By a base class's package and name, so that no library is imported.
_BY_BASE = {
    ("langgraph", "BaseStore"): STORE,
    ("langchain_core", "BaseRetriever"): RETRIEVER,
    ("langchain_core", "VectorStore"): _VECTOR_STORE,
    ("chromadb", "Collection"): _COLLECTION,
    ("chromadb", "AsyncCollection"): _COLLECTION,
    ("mem0", "Memory"): _MEM0,
    ("mem0", "AsyncMemory"): _MEM0,
    ("mem0", "MemoryClient"): _MEM0,
    ("mem0", "AsyncMemoryClient"): _MEM0,
}
# What `with_config`, `with_retry` and `configurable_fields` put around a retriever.
_HOLDERS = {
    ("langchain_core", "RunnableBindingBase"): "bound",
    ("langchain_core", "RunnableConfigurableFields"): "default",
}


def _bases(target: object) -> list[tuple[str, str]]:
    return [(x.__module__.partition(".")[0], x.__name__) for x in type(target).__mro__]


def library_of(target: object) -> Library | None:
    return next((_BY_BASE[x] for x in _bases(target) if x in _BY_BASE), None)


def innermost(target: object) -> object:
    held = next((_HOLDERS[x] for x in _bases(target) if x in _HOLDERS), None)
    return innermost(getattr(target, held)) if held else target


def filter_of(
    target: object, position: int | None, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> object:
    given = kwargs.get("filter") or kwargs.get("filters") or kwargs.get("where")
    given = given or kwargs.get("options")
    if given is None and position is not None and position < len(args):
        given = args[position]
    if given is None and "user_id" in kwargs:  # mem0 before version 2
        return {"user_id": kwargs["user_id"]}
    if given is None:
        return (getattr(target, "__dict__", {}).get("search_kwargs") or {}).get("filter")
    # The hosted mem0 clients take their filters inside an options object.
    return getattr(given, "filters", given)


def collection_name(target: Any) -> str:
    for inner in ("_collection", "vectorstore", "base_retriever", "retriever"):
        if hasattr(target, inner):
            return collection_name(getattr(target, inner))
    if library_of(target) is not _COLLECTION:
        raise LookupError("no Chroma collection")
    return str(target.name)


def is_read(operation: object) -> bool:
    """Of a LangGraph batch."""
    return type(operation).__name__ in ("SearchOp", "GetOp")


def is_lookup(library: Library, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    """Whether a read has no query. Its caller may then take a missing item for one not stored."""
    if "get" in name:
        return True
    if name not in ("search", "asearch"):
        return False
    if library is _COLLECTION:
        given = args[0] if args else kwargs["searches"]
        searches = given if isinstance(given, list) else [given]
        return any(getattr(each, "_rank", None) is None for each in searches)
    return library is STORE and not kwargs.get("query")


def is_own_batch(store: object) -> bool:
    """An async LangGraph store runs its callers' reads again, as batches, in a task of its own."""
    task = getattr(store, "_task", None)
    try:
        return task is not None and task is sys.modules["asyncio"].current_task()
    except (KeyError, RuntimeError):
        return False
