"""Making an object log its reads.

The object's class is changed to a subclass. So it is still the same object, with the same state
and type checks, wherever the application has already put it.
"""

from __future__ import annotations

import copyreg
import inspect
import os
import time
from collections.abc import Callable, Iterator
from functools import lru_cache, wraps
from typing import Any, NamedTuple, TypeVar

from memcensus_recorder import _caller, _holdout, _libraries, _reads
from memcensus_recorder._holdout import Holdout
from memcensus_recorder._libraries import Library
from memcensus_recorder._log import Log, log_for, logger, warn_once

T = TypeVar("T")
_ORIGINAL = "__memcensus_original__"


class _Options(NamedTuple):
    log: Log
    qualify_ids: bool
    holdout: Holdout | None


class _Method(NamedTuple):
    options: _Options
    library: Library
    name: str


class _Call(_reads.Span):
    """One call of a read method. Every result passes through `finish`."""

    def __init__(
        self, method: _Method, target: object, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> None:
        self._method, self._target = method, target
        self._is_batch = method.name in ("batch", "abatch")
        if self._is_batch:
            # The operations may be a generator, and are needed again afterwards.
            args = tuple(list(x) if isinstance(x, Iterator) else x for x in args)
            kwargs = {k: list(x) if isinstance(x, Iterator) else x for k, x in kwargs.items()}
        self.args, self.kwargs = args, kwargs
        self._at, self._began = time.time(), time.perf_counter()

    def __exit__(self, kind: Any = None, *_: object) -> None:
        super().__exit__()
        if kind:
            # Only the class: a message may quote the query.
            self._log(None, kind.__name__)

    def finish(self, result: T) -> T:
        served: T = self._log(result, None)
        return served

    def _log(self, result: Any, error: str | None) -> Any:
        latency_ms = round((time.perf_counter() - self._began) * 1000, 3)
        (log, qualify_ids, _), library, name = self._method
        served = result
        try:
            prefix = f"{_libraries.collection_name(self._target)}/" if qualify_ids else ""
            caller = _caller.NOBODY
            if library is _libraries.RETRIEVER:
                config = self.args[1] if len(self.args) > 1 else self.kwargs.get("config")
                caller = _caller.of_config(config)
            for at, where, is_lookup in self._parts():
                holdout = self._holdout(is_lookup)
                read = _reads.Read(log, self._at, name, latency_ms, caller, where, prefix, holdout)
                if error:
                    _reads.add_failure(read, error)
                elif at is None:
                    served = _reads.add(read, result)
                elif (part := _reads.add(read, result[at])) is not result[at]:
                    served = [*served[:at], part, *served[at + 1 :]]
        except Exception:
            log.drop("read", "unknown_shape", self._at)
        return served

    def _holdout(self, is_lookup: bool) -> Holdout | None:
        holdout = self._method.options.holdout
        if holdout and is_lookup and not holdout.lookups:
            warn_once("withholds nothing from reads with no query; see Holdout's `lookups`")
            return None
        return holdout

    def _parts(self) -> list[tuple[int | None, object, bool]]:
        """Of each read in the call: its place in a batch, its filter, and if it is a look-up."""
        _, library, name = self._method
        if not self._is_batch:
            where = _libraries.filter_of(self._target, library.reads[name], self.args, self.kwargs)
            return [(None, where, _libraries.is_lookup(library, name, self.args, self.kwargs))]
        operations = self.args[0] if self.args else self.kwargs["ops"]
        return [
            (at, getattr(operation, "filter", None), not getattr(operation, "query", None))
            for at, operation in enumerate(operations)
            if _libraries.is_read(operation)
        ]


def _logging(original: Any, method: _Method) -> Callable[..., Any]:
    def read(self: object, /, *args: Any, **kwargs: Any) -> Any:
        if _reads.is_paused():
            return original(self, *args, **kwargs)
        call = _Call(method, self, args, kwargs)
        with call:
            result = original(self, *call.args, **call.kwargs)
        return call.finish(result)

    async def aread(self: object, /, *args: Any, **kwargs: Any) -> Any:
        if _reads.is_paused():
            return await original(self, *args, **kwargs)
        if method.name == "abatch" and _libraries.is_own_batch(self):
            with _reads.Span():
                return await original(self, *args, **kwargs)
        call = _Call(method, self, args, kwargs)
        with call:
            result = await original(self, *call.args, **call.kwargs)
        return call.finish(result)

    return wraps(original)(aread if inspect.iscoroutinefunction(original) else read)


def _pausing(original: Any) -> Callable[..., Any]:
    def write(*args: Any, **kwargs: Any) -> Any:
        with _reads.Span():
            return original(*args, **kwargs)

    async def awrite(*args: Any, **kwargs: Any) -> Any:
        with _reads.Span():
            return await original(*args, **kwargs)

    return wraps(original)(awrite if inspect.iscoroutinefunction(original) else write)


def _wrapping(original: Any, options: _Options) -> Callable[..., Any]:
    @wraps(original)
    def make(*args: Any, **kwargs: Any) -> Any:
        log, qualify_ids, holdout = options
        return wrap(original(*args, **kwargs), log.folder, qualify_ids=qualify_ids, holdout=holdout)

    return make


def _restored(
    base: Any,
    args: tuple[Any, ...],
    folder: str,
    qualify: bool,
    mb: float,
    holdout: Holdout | None = None,
) -> object:
    return wrap(base.__new__(base, *args), folder, qualify_ids=qualify, max_mb=mb, holdout=holdout)


def _pickling(base: Any, options: _Options) -> Callable[..., Any]:
    """Pickle finds a class by its name, and would find the original."""

    def reduce(self: object, protocol: int) -> Any:
        make, args, *state = base.__reduce_ex__(self, max(protocol, 2))
        if make is not copyreg.__newobj__:  # type: ignore[attr-defined]
            return (base if make is type(self) else make, args, *state)
        log, qualify_ids, holdout = options
        settings = (log.folder, qualify_ids, log.limit / 1e6, holdout)
        return (_restored, (base, args[1:], *settings), *state)

    return reduce


@lru_cache(maxsize=256)
def _subclass(base: Any, library: Library, options: _Options) -> Any:
    def present(names: Any) -> list[tuple[str, Any]]:
        return [(x, getattr(base, x)) for x in names if inspect.isfunction(getattr(base, x, None))]

    members = {
        # With no new slot, an instance of the base can become one of the subclass.
        "__slots__": (),
        "__module__": base.__module__,
        "__qualname__": base.__qualname__,
        "__doc__": base.__doc__,
        "__reduce_ex__": _pickling(base, options),
        _ORIGINAL: base,
        **{x: _logging(old, _Method(options, library, x)) for x, old in present(library.reads)},
        **{x: _pausing(old) for x, old in present(library.writes)},
        **{x: _wrapping(old, options) for x, old in present(library.factories)},
    }
    return type(base)(base.__name__, (base,), members)


def wrap(
    target: T,
    folder: str | os.PathLike[str],
    *,
    qualify_ids: bool = False,
    max_mb: float | None = None,
    holdout: Holdout | float | None = None,
) -> T:
    """Make `target` log its reads to `folder`, and return it.

    It is a LangGraph store, a mem0 client, a Chroma collection, or a LangChain vector store or
    retriever. `qualify_ids` writes Chroma's ids as `collection/id`. `max_mb` limits the folder,
    and is 256 unless given. `holdout` withholds some results, for an experiment. Any other object
    is returned as it is, with a warning.
    """
    try:
        inner = _libraries.innermost(target)
        if not (library := _libraries.library_of(inner)):
            raise TypeError("it is of no known library; use memcensus_recorder.record")
        log = log_for(folder, max_mb)
        base = vars(type(inner)).get(_ORIGINAL, type(inner))
        options = _Options(log, qualify_ids, _holdout.running(holdout))
        object.__setattr__(inner, "__class__", _subclass(base, library, options))
        log.start()
        if options.holdout:
            log.can_take()  # so that no read waits for the first write
    except Exception as error:
        logger.warning("memcensus-recorder does not record %s: %s", type(target).__name__, error)
    return target
