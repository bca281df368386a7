"""What a read is for: an answer, an item by its key, a write that follows, or an export."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import Any, NamedTuple

from memcensus_recorder import _caller
from memcensus_recorder._caller import Caller
from memcensus_recorder._log import warn_once

SEARCH, LOOKUP, WRITE, EXPORT = "search", "lookup", "write", "export"
# How a read names what it wants.
QUERY, KEY, LISTING = "query", "key", "listing"
# LangMem's modules that read in order to write, and their methods that only pass a result on.
LANGMEM_WRITERS = frozenset(("langmem.knowledge.extraction", "langmem.prompts.stateful"))
_LANGMEM_READERS = ("search", "asearch", "get", "aget")
_MEM0_WRITERS = ("add", "update", "delete", "delete_all")
# A listing that asks for this many is not meant for a prompt.
_LARGE_PAGE = 100


class Origin(NamedTuple):
    """What is known of a call that a library makes on its own."""

    is_writer: bool = False
    caller: Caller = _caller.NOBODY


origin: ContextVar[Origin] = ContextVar("memcensus_origin", default=Origin())  # noqa: B039
is_answering: ContextVar[bool] = ContextVar("memcensus_answering", default=False)


@contextmanager
def answering() -> Iterator[None]:
    """Say that this block's reads only fill a prompt: none is an export, or decides a write."""
    before = is_answering.get()
    is_answering.set(True)
    try:
        yield
    finally:
        is_answering.set(before)


def of_langmem(frame: FrameType) -> Origin:
    while frame.f_code.co_name.startswith("<") and frame.f_back:  # a comprehension
        frame = frame.f_back
    is_writer = frame.f_code.co_name not in _LANGMEM_READERS
    # Outside a graph, the config that a manager was given is in no context variable.
    return Origin(is_writer, _caller.of_config(frame.f_locals.get("config")))


def is_in_mem0_write(frame: FrameType | None) -> bool:
    """For a wrapped vector store that is the back end of a mem0 which is not wrapped."""
    while frame and str(frame.f_globals.get("__name__")).startswith("mem0."):
        if frame.f_code.co_name in _MEM0_WRITERS:
            return True
        frame = frame.f_back
    return False


def _is_export(name: str, arguments: Mapping[str, Any]) -> bool:
    if is_answering.get():
        return False
    if arguments.get("show_expired"):
        return True
    if origin.get().caller != _caller.NOBODY or _caller.is_known():
        return False
    sizes = (arguments.get(x) for x in ("limit", "top_k", "page_size"))
    size = next((x for x in sizes if isinstance(x, int)), None)
    if size is None and "get" in name:
        warn_once(f"takes `{name}` for an export; if it fills a prompt, use context(user=)")
        return True
    return (size or 0) >= _LARGE_PAGE or bool(arguments.get("offset"))


def of_read(name: str, form: str, arguments: Mapping[str, Any]) -> str:
    if origin.get().is_writer:
        return WRITE
    if form == LISTING and _is_export(name, arguments):
        return EXPORT
    return LOOKUP if form == KEY or "get" in name else SEARCH
