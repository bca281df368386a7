"""Which methods of each library are reads, and where their arguments say whom they are for."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from memcensus_recorder import _shapes
from memcensus_recorder._purposes import KEY, LISTING, QUERY


@dataclass(frozen=True, eq=False)
class Library:
    # Each read, with the position of its filter if that may be given without its name.
    reads: dict[str, int | None]
    # Their own look-ups in a wrapped store never reach the caller.
    writes: tuple[str, ...] = ()
    # Writes that look for themselves at what is stored, so no earlier search decides them.
    merges: tuple[str, ...] = ()
    # Other names by which code writes to it.
    also_writes: tuple[str, ...] = ()
    # Methods that give an object which is wrapped in turn.
    factories: tuple[str, ...] = ()

    @cached_property
    def write_names(self) -> frozenset[str]:
        return frozenset(self.writes + self.also_writes) - frozenset(self.merges)


def _with_async(reads: dict[str, int | None]) -> dict[str, int | None]:
    return {**reads, **{f"a{name}": position for name, position in reads.items()}}


_VECTOR_WRITES = (
    *("add_texts", "aadd_texts", "add_documents", "aadd_documents"),
    *("update_document", "update_documents", "delete", "adelete"),
)
BATCHES = ("batch", "abatch")
STORE = Library(
    _with_async({"search": None, "get": None, "batch": None}),
    writes=("put", "aput", "delete", "adelete"),
    also_writes=("PutOp",),
)
RETRIEVER = Library(_with_async({"invoke": None}), also_writes=_VECTOR_WRITES)
MEM0 = Library(
    {"search": 1, "get_all": 0, "get": None},
    writes=("add", "update", "delete", "delete_all", "batch_update", "batch_delete"),
    merges=("add",),
)
COLLECTION = Library(
    {"query": 6, "get": 1, "search": None}, writes=("add", "upsert", "update", "delete")
)
VECTOR_STORE = Library(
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
    writes=_VECTOR_WRITES,
    factories=("as_retriever",),
)
# By a base class's package and name, so that no library is imported.
QDRANT = Library({"query_points": None, "retrieve": None}, writes=("upsert", "delete"))
_NODE_RETRIEVER = Library(_with_async({"retrieve": None}), also_writes=("insert", "insert_nodes"))
_BY_BASE = {
    ("qdrant_client", "QdrantClient"): QDRANT,
    ("qdrant_client", "AsyncQdrantClient"): QDRANT,
    ("llama_index", "BaseRetriever"): _NODE_RETRIEVER,
    ("langgraph", "BaseStore"): STORE,
    ("langchain_core", "BaseRetriever"): RETRIEVER,
    ("langchain_core", "VectorStore"): VECTOR_STORE,
    ("chromadb", "Collection"): COLLECTION,
    ("chromadb", "AsyncCollection"): COLLECTION,
    ("mem0", "Memory"): MEM0,
    ("mem0", "AsyncMemory"): MEM0,
    ("mem0", "MemoryClient"): MEM0,
    ("mem0", "AsyncMemoryClient"): MEM0,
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
    # Qdrant's and LlamaIndex's filters are lists of conditions, each on one key.
    if conditions := getattr(kwargs.get("query_filter"), "must", None):
        listed = conditions if isinstance(conditions, list) else [conditions]
        matches = ((getattr(x, "key", None), getattr(x, "match", None)) for x in listed)
        return {key: getattr(match, "value", None) for key, match in matches}
    own = getattr(target, "__dict__", {}).get("_filters")
    if own and getattr(own.condition, "value", "and") == "and":
        return {x.key: x.value for x in own.filters if getattr(x, "operator", "") == "=="}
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
    if library_of(target) is not COLLECTION:
        raise LookupError("no Chroma collection")
    return str(target.name)


def form_of_operation(operation: Any) -> str | None:
    """Of a LangGraph batch. None if it is no read."""
    kind = type(operation).__name__
    if kind == "SearchOp":
        return QUERY if operation.query else LISTING
    return KEY if kind == "GetOp" else None


def form_of(library: Library, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    if name == "get_all":
        return LISTING
    if name == "get" and library in (COLLECTION, VECTOR_STORE):
        return LISTING if (args[0] if args else kwargs.get("ids")) is None else KEY
    if "get" in name or (library is QDRANT and name == "retrieve"):
        return KEY
    if library is QDRANT:
        return LISTING if (args[1] if args[1:] else kwargs.get("query")) is None else QUERY
    if name == "search" and library is COLLECTION:
        given = args[0] if args else kwargs["searches"]
        searches = given if isinstance(given, list) else [given]
        return LISTING if any(getattr(x, "_rank", None) is None for x in searches) else QUERY
    return LISTING if library is STORE and not kwargs.get("query") else QUERY


def written_ids(
    library: Library, name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any], result: Any
) -> list[Any]:
    if name in BATCHES:
        operations = args[0] if args else kwargs["ops"]
        puts = (x for x in operations if type(x).__name__ == "PutOp")
        return [_shapes.store_id(x.namespace, x.key) for x in puts]
    if library is STORE:
        given = {**dict(zip(("namespace", "key"), args)), **kwargs}
        return [_shapes.store_id(given["namespace"], given["key"])]
    if library is MEM0 and name == "add":
        entries = result.get("results", []) if isinstance(result, dict) else result
        return [x.get("id") for x in entries]
    if library is QDRANT:
        given = args[1] if args[1:] else kwargs.get("points", kwargs.get("points_selector"))
        listed = getattr(given, "ids", None) or getattr(given, "points", given)
        return [getattr(x, "id", x) for x in listed] if isinstance(listed, list) else []
    if "add_" in name:
        return list(result or [])
    named = (kwargs.get(x) for x in ("ids", "memory_id", "document_id"))
    ids = args[0] if args else next(filter(None, named), [])
    return list(ids) if isinstance(ids, (list, tuple)) else [ids]


def is_own_batch(store: object) -> bool:
    """An async LangGraph store runs its callers' reads again, as batches, in a task of its own."""
    task = getattr(store, "_task", None)
    try:
        return task is not None and task is sys.modules["asyncio"].current_task()
    except (KeyError, RuntimeError):
        return False
