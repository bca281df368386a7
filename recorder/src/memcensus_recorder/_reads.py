"""Turning a call's result into events, and matching deliveries to them."""

from __future__ import annotations

import os
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any, NamedTuple

from memcensus_recorder import _caller, _shapes
from memcensus_recorder._caller import Caller
from memcensus_recorder._log import Log, every_log, log_for, logger

_REMEMBERED_READS = 10_000


class Span:
    """The time in which inner reads are not logged. A task that it started may outlive it."""

    def __enter__(self) -> None:
        self.is_open, self._outer = True, _span.get()
        _span.set(self)

    def __exit__(self, *_: object) -> None:
        self.is_open = False
        _span.set(self._outer)


_span: ContextVar[Span | None] = ContextVar("memcensus_span", default=None)


def is_paused() -> bool:
    span = _span.get()
    return span is not None and span.is_open


@contextmanager
def paused() -> Iterator[None]:
    """Leave this block's reads out, as for an export or a health check."""
    with Span():
        yield


class Read(NamedTuple):
    """What is known of a read apart from its result."""

    log: Log
    at: float
    call: str
    latency_ms: float | None
    # From the call's own arguments.
    caller: Caller = _caller.NOBODY
    where: object = None
    id_prefix: str = ""


# The reads that await a delivery, by their caller and ids. It holds on to no result.
_undelivered: OrderedDict[int, tuple[tuple[Log, str, str], ...]] = OrderedDict()


def add(read: Read, found: list[_shapes.Hit] | None, error: str | None = None) -> None:
    around, request_id = _caller.current(), read.log.new_id()
    user, conversation, agent = read.caller.otherwise(around)
    filtered = None if user else _caller.user_in(read.where)
    event = {
        "event": "read",
        "at": read.at,
        "id": request_id,
        "call": read.call,
        "user": user or filtered,
        "is_user_from_filter": True if filtered else None,
        "conversation": conversation,
        "agent": agent,
        "latency_ms": read.latency_ms,
        "error": error,
    }
    if found is not None:
        ids, scores, sizes = zip(*found) if found else ((), (), ())
        event["ids"] = [read.id_prefix + each for each in ids] if read.id_prefix else ids
        event["scores"] = scores if scores.count(None) < len(ids) else None
        event["sizes"] = sizes if sizes.count(None) < len(ids) else None
        key = hash((around, ids))
        earlier = _undelivered.pop(key, ())[-15:]
        _undelivered[key] = (*earlier, (read.log, request_id, read.id_prefix))
        if len(_undelivered) > _REMEMBERED_READS:
            _undelivered.popitem(last=False)
    read.log.add(event)


def record(
    results: Any,
    folder: str | os.PathLike[str],
    *,
    user: object = None,
    conversation: object = None,
    latency_ms: float | None = None,
    error: BaseException | None = None,
    max_mb: float | None = None,
) -> None:
    """Log a read of any store.

    `results` is a list, best first, of ids, of (id, score) pairs, or of dicts with `id` and
    perhaps `score`. For a read that failed, give the exception as `error`.
    """
    if is_paused():
        return
    try:
        log, now = log_for(folder, max_mb), time.time()
    except Exception as failure:
        logger.warning("memcensus-recorder cannot use this folder: %s", type(failure).__name__)
        return
    try:
        caller = Caller(_caller.name(user), _caller.name(conversation))
        read = Read(log, now, "record", _shapes.number(latency_ms), caller)
        if error is not None:
            add(read, None, type(error).__name__)
        else:
            for found in _shapes.hits(results, takes_ids=True):
                add(read, found)
    except Exception:
        log.drop("read", "unknown_shape", now)


def _deliver(kept: list[str], reads: list[tuple[str, ...]]) -> None:
    returned = {each for ids in reads for each in ids}
    others = [each for each in kept if each not in returned]
    if any(len(each.split()) > 1 for each in others):
        raise _shapes.UnknownShape  # a memory's text, given in place of its id
    for ids in reads:
        key = hash((_caller.current(), ids))
        *earlier, (log, request_id, prefix) = _undelivered.pop(key)
        if earlier:
            _undelivered[key] = tuple(earlier)
        own, others = [each for each in kept if each in ids] + others, []
        event = {"event": "delivery", "at": time.time(), "id": request_id}
        log.add({**event, "ids": [prefix + each for each in own]})


def delivered(items: Any, *, of: Any) -> None:
    """Say which items went into the prompt. `of` is what the read returned, whole and in order.

    `items` is a list of the result's items, or of their ids.
    """
    if is_paused():
        return
    try:
        kept = [hit[0] for found in _shapes.hits(items, takes_ids=True) for hit in found]
        reads = [tuple(hit[0] for hit in found) for found in _shapes.hits(of, takes_ids=True)]
        _deliver(kept, reads)
    except Exception as error:
        reason = "unknown_read" if isinstance(error, KeyError) else "unknown_shape"
        for log in every_log():
            with suppress(Exception):
                log.drop("delivery", reason, time.time())
