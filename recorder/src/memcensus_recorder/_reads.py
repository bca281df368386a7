"""Turning a call's result into events, and matching deliveries and uses to them."""

from __future__ import annotations

import os
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from itertools import compress
from typing import Any, NamedTuple, TypeVar

from memcensus_recorder import _caller, _holdout, _shapes
from memcensus_recorder._caller import Caller
from memcensus_recorder._holdout import Draw, Holdout
from memcensus_recorder._log import Event, Log, every_log, log_for, logger, warn_once
from memcensus_recorder._purposes import LOOKUP, SEARCH

T = TypeVar("T")
_REMEMBERED_READS = 10_000


class Span:
    """The time in which inner reads are not logged. A task that it started may outlive it."""

    def __enter__(self) -> None:
        self.is_open, self._outer = True, _span.get()
        _span.set(self)

    def __exit__(self, *_: object) -> None:
        self.is_open = False
        _span.set(self._outer)


class _Pause(Span):
    """One that the application began, and no wrapped method."""


_span: ContextVar[Span | None] = ContextVar("memcensus_span", default=None)


def is_paused() -> bool:
    span = _span.get()
    return span is not None and span.is_open


def is_inner() -> bool:
    """Whether a wrapped method is making this call."""
    return is_paused() and not isinstance(_span.get(), _Pause)


@contextmanager
def paused() -> Iterator[None]:
    """Leave this block's reads out, and withhold nothing, as for an export or an update."""
    with Span() if is_inner() else _Pause():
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
    holdout: Holdout | None = None
    purpose: str = SEARCH


class _Logged(NamedTuple):
    log: Log
    request_id: str
    id_prefix: str
    # id() of what the caller got.
    address: int
    # The kinds of event that have been matched to it.
    marks: set[str]
    # The event of a read that was logged without its results, since they seemed to reach nobody.
    unreached: Event | None


# The latest reads, by their caller and ids. It holds on to no result.
_recent: OrderedDict[int, tuple[_Logged, ...]] = OrderedDict()


def _event(read: Read, around: Caller) -> dict[str, Any]:
    user, conversation, agent, library_user = read.caller.otherwise(around)
    user = user or library_user
    filtered = None if user else _caller.user_in(read.where)
    return {
        "event": "read",
        "at": read.at,
        "id": read.log.new_id(),
        "call": read.call,
        "purpose": read.purpose,
        "user": user or filtered,
        "is_user_from_filter": True if filtered else None,
        "conversation": conversation,
        "agent": agent,
        "latency_ms": read.latency_ms,
    }


def add_failure(read: Read, error: str) -> None:
    read.log.add({**_event(read, _caller.current()), "error": error})


def _results(found: list[_shapes.Hit], prefix: str) -> Event:
    ids, scores, sizes, owners = zip(*found) if found else ((), (), (), ())
    return {
        "ids": [prefix + each for each in ids] if prefix else ids,
        "scores": scores if scores.count(None) < len(ids) else None,
        "sizes": sizes if sizes.count(None) < len(ids) else None,
        "owners": owners if any(owners) else None,
    }


def _add(
    read: Read, around: Caller, found: list[_shapes.Hit], draw: Draw | None, address: int
) -> None:
    event, prefix = _event(read, around), read.id_prefix
    if draw and read.holdout:
        event["holdout_rate"], event["holdout_design"] = read.holdout.rate, read.holdout.design
        event["withheld"] = [prefix + x[0] for x, kept in zip(found, draw.is_kept) if not kept]
        event["exempt"] = [prefix + each for each in draw.exempt] or None
        found = list(compress(found, draw.is_kept))
    unreached = None if read.purpose in (SEARCH, LOOKUP) else event
    if not unreached:
        event.update(_results(found, prefix))
    key = hash((around, tuple([hit[0] for hit in found])))
    logged = _Logged(read.log, event["id"], prefix, address, set(), unreached)
    _recent[key] = (*_recent.pop(key, ())[-15:], logged)
    if len(_recent) > _REMEMBERED_READS:
        _recent.popitem(last=False)
    read.log.add(event)


def _withhold(
    read: Read, task: str | None, result: T, queries: list[list[_shapes.Hit]]
) -> tuple[T, list[Draw]]:
    """Whether a read takes part never depends on its draw, or the arms would differ by more."""
    if not read.holdout:
        return result, []
    if not task:
        warn_once("withholds nothing from a read with no conversation; use context(conversation=)")
        return result, []
    ids = [[hit[0] for hit in found] for found in queries]
    # At most: an id is written twice, and JSON spells a character in up to 12 bytes.
    size = max(24 * len("".join(x)) + (24 * len(read.id_prefix) + 50) * len(x) for x in ids)
    if not read.log.can_take(len(ids), size):
        warn_once(f"withholds nothing while it cannot write to {read.log.folder}")
        return result, []
    try:
        with Span():  # the exempt function may read memories too
            draws = [
                read.holdout.draw(task, each, read.id_prefix, partial(_shapes.items, result, at))
                for at, each in enumerate(ids)
            ]
        smaller = _shapes.without(result, [each.is_kept for each in draws])
    except Exception:
        warn_once(f"cannot take items out of this {type(result).__name__}, and withholds none")
        return result, []
    return (result if all(all(each.is_kept) for each in draws) else smaller), draws


def add(read: Read, result: T, *, takes_ids: bool = False) -> T:
    """Log a result, and give what the caller gets of it."""
    around, queries = _caller.current(), _shapes.hits(result, takes_ids=takes_ids)
    task = read.caller.conversation or around.conversation
    served, draws = _withhold(read, task, result, queries)
    for at, found in enumerate(queries):
        _add(read, around, found, draws[at] if draws else None, id(served))
    return served


def usable_log(folder: str | os.PathLike[str], max_mb: float | None = None) -> Log | None:
    try:
        return log_for(folder, max_mb)
    except Exception as failure:
        logger.warning("memcensus-recorder cannot use this folder: %s", type(failure).__name__)
        return None


def record(
    results: T,
    folder: str | os.PathLike[str],
    *,
    user: object = None,
    conversation: object = None,
    latency_ms: float | None = None,
    error: BaseException | None = None,
    max_mb: float | None = None,
    holdout: Holdout | float | None = None,
) -> T:
    """Log a read of any store, and return its results, less those that `holdout` withholds.

    `results` is a list, best first, of ids, of (id, score) pairs, or of dicts with `id` and
    perhaps `score`, and `user_id` or `owner`. For a read that failed, give its `error`.
    """
    if is_paused() or not (log := usable_log(folder, max_mb)):
        return results
    now = time.time()
    try:
        caller = Caller(_caller.name(user), _caller.name(conversation))
        latency_ms, holdout = _shapes.number(latency_ms), _holdout.running(holdout)
        read = Read(log, now, "record", latency_ms, caller, holdout=holdout)
        if error is None:
            return add(read, results, takes_ids=True)
        add_failure(read, type(error).__name__)
    except Exception:
        log.drop("read", "unknown_shape", now)
    return results


def _match(kind: str, ids: tuple[str, ...], address: int) -> _Logged:
    """The caller's latest read of these ids that has no such event yet."""
    reads = _recent[hash((_caller.current(), ids))]
    if kind == "use":
        # A use may be told in several calls, which must not spill over to earlier, equal reads.
        reads = tuple(x for x in reads if x.address == address)[-1:] or reads
    for read in reversed(reads):
        if kind not in read.marks:
            read.marks.add(kind)
            return read
    if kind == "use":
        return reads[-1]
    raise KeyError


def _mark(kind: str, items: Any, of: Any) -> None:
    if is_paused():
        return
    try:
        named = [hit[0] for found in _shapes.hits(items, takes_ids=True) for hit in found]
        queries = _shapes.hits(of, takes_ids=True)
        reads = [tuple(hit[0] for hit in found) for found in queries]
        returned = {each for ids in reads for each in ids}
        others = [each for each in named if each not in returned]
        if any(len(each.split()) > 1 for each in others):
            raise _shapes.UnknownShape  # a memory's text, given in place of its id
        for ids, found in zip(reads, queries):
            log, request_id, prefix, _, marks, unreached = _match(kind, ids, id(of))
            if unreached and "read" not in marks:
                marks.add("read")
                log.add({**unreached, "purpose": LOOKUP, **_results(found, prefix)})
            own, others = [each for each in named if each in ids] + others, []
            event = {"event": kind, "at": time.time(), "id": request_id}
            log.add({**event, "ids": [prefix + each for each in own]})
    except Exception as error:
        reason = "unknown_read" if isinstance(error, KeyError) else "unknown_shape"
        for log in every_log():
            with suppress(Exception):
                log.drop(kind, reason, time.time())


def delivered(items: Any, *, of: Any) -> None:
    """Say which items went into the prompt. `of` is what the read returned, whole and in order.

    `items` is a list of the result's items, or of their ids.
    """
    _mark("delivery", items, of)


def used(items: Any, *, of: Any) -> None:
    """Say which items the answer drew on, as for `delivered`. An empty list says that none was."""
    _mark("use", items, of)
