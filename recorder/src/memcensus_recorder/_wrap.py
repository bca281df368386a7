"""Making an object log its reads.

The object's class is changed to a subclass. So it is still the same object, with the same state
and type checks, wherever the application has already put it.
"""

from __future__ import annotations

import copyreg
import inspect
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from functools import lru_cache, wraps
from types import MethodType
from typing import Any, NamedTuple, TypeVar

from memcensus_recorder import _caller, _foresight, _holdout, _libraries, _purposes, _reads
from memcensus_recorder._holdout import Holdout
from memcensus_recorder._libraries import Library
from memcensus_recorder._log import Log, log_for, logger, warn_once

T = TypeVar("T")
_ORIGINAL = "__memcensus_original__"
_IDS_IN_A_LINE = 100


class _Options(NamedTuple):
    log: Log
    qualify_ids: bool
    holdout: Holdout | None


class _Method(NamedTuple):
    options: _Options
    library: Library
    name: str


def _listed(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, Any]:
    """A batch's operations may be a generator, and are needed again afterwards."""
    return (
        tuple(list(x) if isinstance(x, Iterator) else x for x in args),
        {k: list(x) if isinstance(x, Iterator) else x for k, x in kwargs.items()},
    )


def _prefix(options: _Options, target: object) -> str:
    return f"{_libraries.collection_name(target)}/" if options.qualify_ids else ""


class _Call(_reads.Span):
    """One call of a read method. Every result passes through `finish`."""

    def __init__(
        self, method: _Method, target: object, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> None:
        self._method, self._target = method, target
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
        options, library, name = self._method
        log, served = options.log, result
        try:
            prefix, caller = _prefix(options, self._target), _purposes.origin.get().caller
            if library is _libraries.RETRIEVER:
                config = self.args[1] if len(self.args) > 1 else self.kwargs.get("config")
                caller = _caller.of_config(config)
            # Past this method, the one that called it, and the wrapper.
            is_writer = library is not _libraries.STORE and _purposes.is_in_mem0_write(
                sys._getframe(2).f_back
            )
            for at, where, form, arguments in self._parts():
                purpose = _purposes.WRITE if is_writer else _purposes.of_read(name, form, arguments)
                holdout = options.holdout and self._holdout(options.holdout, form, purpose)
                read = _reads.Read(
                    log, self._at, name, latency_ms, caller, where, prefix, holdout, purpose
                )
                if error:
                    _reads.add_failure(read, error)
                elif at is None:
                    served = _reads.add(read, result)
                elif (part := _reads.add(read, result[at])) is not result[at]:
                    served = [*served[:at], part, *served[at + 1 :]]
        except Exception:
            log.drop("read", "unknown_shape", self._at)
        return served

    def _holdout(self, holdout: Holdout, form: str, purpose: str) -> Holdout | None:
        """It takes part only in a read that leads to no write."""
        options, library, _ = self._method
        why: str | None
        if purpose in (_purposes.WRITE, _purposes.EXPORT):
            return None
        if form != _purposes.QUERY and not holdout.lookups:
            warn_once("withholds nothing from reads with no query; see Holdout's `lookups`")
            return None
        if _purposes.is_answering.get():
            return holdout
        if form == _purposes.KEY:
            why = "it is by key, and its caller may store what seems to be missing"
        elif options.log.has_own_writes:
            why = "the application writes during conversations"
        else:
            why = _foresight.why_it_may_write(sys._getframe(), library.write_names)
        if why:
            warn_once(
                f"withholds nothing from a read: {why}. If it only fills a prompt, use answering()"
            )
        return None if why else holdout

    def _parts(self) -> list[tuple[int | None, object, str, dict[str, Any]]]:
        """Of each read in the call: its place in a batch, its filter, form and arguments."""
        _, library, name = self._method
        args, kwargs = self.args, self.kwargs
        if name not in _libraries.BATCHES:
            where = _libraries.filter_of(self._target, library.reads[name], args, kwargs)
            return [(None, where, _libraries.form_of(library, name, args, kwargs), kwargs)]
        return [
            (at, getattr(operation, "filter", None), form, operation._asdict())
            for at, operation in enumerate(args[0] if args else kwargs["ops"])
            if (form := _libraries.form_of_operation(operation))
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


def _log_write(
    method: _Method, at: float, target: object, args: Any, kwargs: Any, result: object
) -> None:
    """The audit takes an item with no known owner to be that of the user it was written for."""
    options, library, name = method
    log, origin = options.log, _purposes.origin.get()
    try:
        given = _libraries.written_ids(library, name, args, kwargs, result)
        if name in _libraries.BATCHES and not given:
            return
        caller = origin.caller.otherwise(_caller.current())
        is_own = not (origin.is_writer or name in library.merges or _reads.is_paused())
        if is_own and caller.conversation:
            log.has_own_writes = True
        user = None if "delete" in name else caller.user or caller.library_user
        prefix = _prefix(options, target)
        ids = [prefix + x for x in map(_caller.name, given) if x]
        # A bulk load for nobody would only push reads out of the folder.
        if user or len(ids) <= _IDS_IN_A_LINE:
            for start in range(0, len(ids), _IDS_IN_A_LINE):
                part = ids[start : start + _IDS_IN_A_LINE]
                log.add({"event": "write", "at": at, "user": user, "ids": part})
    except Exception:
        log.drop("write", "unknown_shape", at)


def _writing(original: Any, method: _Method) -> Callable[..., Any]:
    is_batch = method.name in _libraries.BATCHES
    # A batch's reads are logged too.
    inner: Any = nullcontext if is_batch else _reads.Span

    def write(self: object, /, *args: Any, **kwargs: Any) -> Any:
        if _reads.is_inner():
            return original(self, *args, **kwargs)
        at, (args, kwargs) = time.time(), _listed(args, kwargs) if is_batch else (args, kwargs)
        with inner():
            result = original(self, *args, **kwargs)
        _log_write(method, at, self, args, kwargs, result)
        return result

    async def awrite(self: object, /, *args: Any, **kwargs: Any) -> Any:
        if _reads.is_inner() or (is_batch and _libraries.is_own_batch(self)):
            return await original(self, *args, **kwargs)
        at, (args, kwargs) = time.time(), _listed(args, kwargs) if is_batch else (args, kwargs)
        with inner():
            result = await original(self, *args, **kwargs)
        _log_write(method, at, self, args, kwargs, result)
        return result

    return wraps(original)(awrite if inspect.iscoroutinefunction(original) else write)


def _with_origin(function: Any, origin: _purposes.Origin) -> Any:
    def call(*args: Any, **kwargs: Any) -> Any:
        token = _purposes.origin.set(origin)
        try:
            return function(*args, **kwargs)
        finally:
            _purposes.origin.reset(token)

    async def acall(*args: Any, **kwargs: Any) -> Any:
        before = _purposes.origin.get()
        _purposes.origin.set(origin)
        try:
            return await function(*args, **kwargs)
        finally:
            _purposes.origin.set(before)

    return wraps(function)(acall if inspect.iscoroutinefunction(function) else call)


class _StoreMethod:
    """A method that notices when LangMem takes it.

    LangMem hands a store's methods to other threads and tasks, so it is not on the stack when
    they run. It is when it looks them up.
    """

    def __init__(self, function: Any) -> None:
        self._function = function

    def __get__(self, store: object, _: object = None) -> Any:
        function, frame = self._function, sys._getframe().f_back
        if frame and frame.f_globals.get("__name__") in _purposes.LANGMEM_WRITERS:
            with suppress(Exception):
                function = _with_origin(function, _purposes.of_langmem(frame))
        return function if store is None else MethodType(function, store)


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

    methods = {x: _logging(old, _Method(options, library, x)) for x, old in present(library.reads)}
    batches = [(x, methods[x]) for x in _libraries.BATCHES if x in methods]
    for name, old in present(library.writes) + batches:
        methods[name] = _writing(old, _Method(options, library, name))
    members = {
        # With no new slot, an instance of the base can become one of the subclass.
        "__slots__": (),
        "__module__": base.__module__,
        "__qualname__": base.__qualname__,
        "__doc__": base.__doc__,
        "__reduce_ex__": _pickling(base, options),
        _ORIGINAL: base,
        **{
            x: _StoreMethod(new) if library is _libraries.STORE else new
            for x, new in methods.items()
        },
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
