"""Whom a read is for."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple
from uuid import UUID

_CONVERSATION = ("thread_id", "session_id", "conversation_id")
# LangMem's, then LangGraph Platform's, which is a service's own where one calls for its users.
_LIBRARY_USER = ("langgraph_user_id", "langgraph_auth_user_id")


class Caller(NamedTuple):
    user: str | None = None
    conversation: str | None = None
    agent: str | None = None
    # It fills LangMem's namespaces, so a stated user comes first, and shows when it is wrong.
    library_user: str | None = None

    def otherwise(self, other: Caller) -> Caller:
        return Caller(
            self.user or other.user,
            self.conversation or other.conversation,
            self.agent or other.agent,
            self.library_user or other.library_user,
        )


NOBODY = Caller()
_stated: ContextVar[Caller] = ContextVar("memcensus_caller", default=NOBODY)


def name(value: object) -> str | None:
    """An id as text. Any other object's text might hold anything."""
    if isinstance(value, str):
        # Not str(value), which gives the name of an Enum's member.
        return str.__str__(value) or None
    return str(value) if type(value) is int or isinstance(value, UUID) else None


@contextmanager
def context(
    user: object = None, conversation: object = None, agent: object = None
) -> Iterator[None]:
    """Say whom the reads in this block are for. Each is a string, an integer or a UUID."""
    before = _stated.get()
    _stated.set(Caller(name(user), name(conversation), name(agent)).otherwise(before))
    try:
        yield
    finally:
        # A token cannot be reset in another context, where a web framework may end the block.
        _stated.set(before)


def _first(places: list[Any], keys: tuple[str, ...]) -> str | None:
    for place in places:
        for key in keys:
            value = place.get(key) if isinstance(place, dict) else getattr(place, key, None)
            if value is not None and (found := name(value)):
                return found
    return None


def of_config(config: Any) -> Caller:
    """From a LangChain run config, and the `context` that a LangGraph run was given."""
    if not isinstance(config, dict):
        return NOBODY
    configurable = config.get("configurable") or {}
    run_context = getattr(configurable.get("__pregel_runtime"), "context", None)
    places = [x for x in (configurable, run_context, config.get("metadata"), config) if x]
    user = _first(places, ("user_id",))
    library_user = None if user else _first([configurable], _LIBRARY_USER)
    return Caller(user, _first(places, _CONVERSATION), None, library_user)


def run_config() -> Any:
    runnables = sys.modules.get("langchain_core.runnables.config")
    config = getattr(runnables, "var_child_runnable_config", None)
    return config and config.get()


def current() -> Caller:
    config = run_config()
    return of_config(config).otherwise(_stated.get()) if config else _stated.get()


def is_known() -> bool:
    """Whether this code runs for someone: in a `context` block, or in a LangChain run."""
    return _stated.get() != NOBODY or isinstance(run_config(), dict)


def user_in(where: object) -> str | None:
    """The one user that a filter is limited to, in the syntax of Chroma, mem0 or LangGraph."""
    if not isinstance(where, Mapping):
        return None
    user = where.get("user_id")
    if isinstance(user, Mapping):
        user = user.get("$eq", user.get("eq"))
    if user is not None:
        return None if user == "*" else name(user)
    parts = where.get("$and") or where.get("AND")
    return next(filter(None, map(user_in, parts)), None) if isinstance(parts, list) else None
