"""Whether a write may follow a read, from the code that waits for its result.

It errs towards yes, since that only costs a holdout some reads.
"""

from __future__ import annotations

import dis
import inspect
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from memcensus_recorder import _caller

# These only pass a call on, to another thread or task.
_PLUMBING = (
    *("asyncio.", "concurrent.", "threading."),
    *("memcensus_recorder.", "langchain_core.runnables.config."),
)
_STORE_METHODS = ("search", "asearch", "batch", "abatch")
_LIBRARIES = ("langgraph", "langchain", "langmem", "chromadb")
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep  # noqa: PTH120
_REMEMBERED_PLACES = 10_000

# The names that some code uses, and what they stand for.
_Body = tuple[Iterable[str], dict[str, Any]]
_places: dict[tuple[int, int, frozenset[str]], tuple[CodeType, bool]] = {}


def _module(scope: dict[str, Any]) -> str:
    return f"{scope.get('__name__')}."


def _is_own(code: CodeType, scope: dict[str, Any], package: str) -> bool:
    """The application's code is not installed, or is in the package that made the read."""
    file = code.co_filename
    is_installed = "-packages" in file or file.startswith((_STANDARD_LIBRARY, "<frozen"))
    module = _module(scope)
    return module.startswith(package) or not (is_installed or module.startswith(_PLUMBING))


def _names(code: CodeType, after: int = -1) -> Iterator[str]:
    for each in dis.get_instructions(code):
        if each.offset <= after:
            continue
        if isinstance(each.argval, CodeType):
            yield from _names(each.argval)
        elif each.opname.startswith("LOAD_") and each.opname != "LOAD_CONST":
            yield from each.argval if isinstance(each.argval, tuple) else [each.argval]


def _functions(names: set[str], scope: dict[str, Any]) -> Iterator[Any]:
    """What the names may call: the scope's functions, and its classes', objects' and modules'."""
    holders = [x for x in scope.values() if issubclass(type(x), (type, ModuleType))]
    holders += [x for name in names & scope.keys() for x in type(scope[name]).__mro__]
    for members in (scope, *map(vars, holders)):
        for member in map(members.get, names):
            if type(member) in (staticmethod, classmethod):
                member = getattr(member, "__func__", None)
            if type(member) is FunctionType:
                yield inspect.unwrap(member)


def _body(function: Any) -> _Body:
    scope = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with suppress(ValueError):  # not assigned yet
            scope[name] = cell.cell_contents
    if inspect.ismethod(function):
        scope["self"] = function.__self__
    return _names(function.__code__), scope


def _names_a_write(body: _Body, writes: frozenset[str], package: str) -> bool:
    waiting, seen = [body], set()
    while waiting:
        given, scope = waiting.pop()
        if (names := set(given)) & writes:
            return True
        for function in _functions(names, scope):
            code = getattr(function, "__code__", None)
            if code and code not in seen and _is_own(code, function.__globals__, package):
                seen.add(code)
                waiting.append(_body(function))
    return False


def _may_write(
    place: tuple[CodeType, int], body: Callable[[], _Body], writes: frozenset[str], package: str
) -> bool:
    # By address, since hashing code is slow. The entry keeps the code alive.
    key = id(place[0]), place[1], writes
    if not (known := _places.get(key)):
        if len(_places) >= _REMEMBERED_PLACES:
            _places.clear()
        known = _places[key] = place[0], _names_a_write(body(), writes, package)
    return known[1]


def _steps(step: Any) -> Iterator[Any]:
    """The functions of a graph's nodes, tools and subgraphs."""
    for name in ("nodes", "tools_by_name"):
        for part in getattr(step, name, {}).values():
            yield from _steps(getattr(part, "bound", part))
    for name in ("func", "afunc", "coroutine"):
        if (function := getattr(step, name, None)) and hasattr(function, "__code__"):
            yield function if inspect.ismethod(function) else inspect.unwrap(function)


def _why_in_graph(writes: frozenset[str], package: str) -> str | None:
    config = _caller.run_config()
    configurable = (config.get("configurable") if isinstance(config, dict) else None) or {}
    if "checkpoint_ns" not in configurable:
        return None
    if "|" in configurable["checkpoint_ns"]:
        return "it is in a subgraph, and the outer graph may write after it"
    # LangGraph has no public way from a run to its nodes. If this one goes, nothing is withheld.
    run = configurable["__pregel_call"].keywords["schedule_task"].__self__
    for step in (x for node in run.nodes.values() for x in _steps(node.bound)):
        if _may_write((step.__code__, -1), partial(_body, step), writes, package):
            return f"its graph's {step.__name__} may write after it"
    return None


def _rest(frame: FrameType, package: str) -> _Body:
    if not _is_own(frame.f_code, frame.f_globals, package):
        return (), {}
    return _names(frame.f_code, frame.f_lasti), {**frame.f_globals, **frame.f_locals}


def _is_side_task(frame: FrameType) -> bool:
    """Whether the frame begins a task that the frames beyond it do not wait for."""
    outer = frame.f_back
    if not frame.f_code.co_flags & inspect.CO_COROUTINE:
        return False
    if outer and outer.f_code.co_flags & inspect.CO_COROUTINE:
        return False
    while outer and (_module(outer.f_globals), outer.f_code.co_name) != ("asyncio.runners.", "run"):
        outer = outer.f_back
    given = outer.f_locals if outer else {}
    return getattr(given.get("coro") or given.get("main"), "cr_frame", None) is not frame


def _why(frame: FrameType | None, writes: frozenset[str]) -> str | None:
    package, has_caller = "", False
    while frame:
        code, module = frame.f_code, _module(frame.f_globals)
        if module.startswith("langchain_core.tools."):
            return "an agent's tool makes it, and the agent may write next"
        if module.startswith("mem0."):
            return "mem0 makes it; wrap mem0's own object"
        if not module.startswith(_PLUMBING):
            has_caller |= code.co_name not in _STORE_METHODS or code.co_varnames[:1] != ("self",)
            if not module.startswith(_LIBRARIES):
                package = package or f"{module.partition('.')[0]}."
                rest = partial(_rest, frame, package)
                if _may_write((code, frame.f_lasti), rest, writes, package):
                    return f"{module}{code.co_name} may write after it"
        if not has_caller and _is_side_task(frame):
            break
        frame = frame.f_back
    if not has_caller:
        return "its caller is in another thread or task"
    return _why_in_graph(writes, package or "__main__.")


def why_it_may_write(frame: FrameType, writes: frozenset[str]) -> str | None:
    """`writes` is the names of the store's methods that write."""
    try:
        return _why(frame, writes)
    except Exception:
        return "the code around it cannot be read"
