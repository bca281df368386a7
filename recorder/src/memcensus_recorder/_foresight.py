"""Whether a write may follow a read, from the code that waits for its result.

It errs towards yes, since that only costs a holdout some reads.
"""

from __future__ import annotations

import dis
import inspect
import os
from collections.abc import Iterable, Iterator
from types import CodeType, FrameType
from typing import Any

# These only pass a call on, to another thread or task.
_PLUMBING = ("asyncio.", "concurrent.", "threading.", "memcensus_recorder.")
_PLUMBING += ("langchain_core.runnables.config.",)
_STORE_METHODS = ("search", "asearch", "batch", "abatch")
_LIBRARIES = ("langgraph", "langchain", "langmem", "chromadb")
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep  # noqa: PTH120
_REMEMBERED_PLACES = 10_000

_places: dict[tuple[CodeType, int, frozenset[str]], bool] = {}


def _module(scope: dict[str, Any]) -> str:
    return f"{scope.get('__name__')}."


def _is_own(code: CodeType, scope: dict[str, Any], package: str) -> bool:
    """The application's code is not installed, or is in the package that made the read."""
    file = code.co_filename
    is_installed = "-packages" in file or file.startswith((_STANDARD_LIBRARY, "<frozen"))
    return not is_installed or _module(scope).startswith(package)


def _names(code: CodeType, after: int = -1) -> Iterator[str]:
    for each in dis.get_instructions(code):
        if each.offset > after and each.opcode in dis.hasname:
            yield each.argval
        elif each.offset > after and isinstance(each.argval, CodeType):
            yield from _names(each.argval)


def _functions(names: set[str], scope: dict[str, Any]) -> Iterator[Any]:
    """What the names may call: the module's functions, and those of its classes and imports."""
    holders = [x for x in list(scope.values()) if issubclass(type(x), (type, type(os)))]
    holders += [type(scope[x]) for x in names if x in scope]
    for members in (scope, *map(vars, holders)):
        for member in map(members.get, names):
            if issubclass(type(member), (staticmethod, classmethod)):
                member = member.__func__  # type: ignore[union-attr]
            if type(member) is type(_module):
                yield inspect.unwrap(member)


def _names_a_write(frame: FrameType, writes: frozenset[str], package: str) -> bool:
    waiting: list[tuple[Iterable[str], dict[str, Any]]]
    waiting, seen = [(_names(frame.f_code, frame.f_lasti), frame.f_globals)], set()
    while waiting:
        given, scope = waiting.pop()
        if (names := set(given)) & writes:
            return True
        for function in _functions(names, scope):
            code = getattr(function, "__code__", None)
            if code and code not in seen and _is_own(code, function.__globals__, package):
                seen.add(code)
                waiting.append((_names(code), function.__globals__))
    return False


def why_it_may_write(frame: FrameType | None, writes: frozenset[str]) -> str | None:
    """`writes` is the names of the store's methods that write."""
    package, has_caller = "", False
    while frame:
        code, module = frame.f_code, _module(frame.f_globals)
        if module.startswith("langchain_core.tools."):
            return "an agent's tool makes it, and the agent may write next"
        if module.startswith("mem0."):
            return "mem0 makes it; wrap mem0's own object"
        is_store = code.co_name in _STORE_METHODS and code.co_varnames[:1] == ("self",)
        if not module.startswith(_PLUMBING):
            has_caller = has_caller or not is_store
            if not module.startswith(_LIBRARIES):
                package = package or f"{module.partition('.')[0]}."
                if (place := (code, frame.f_lasti, writes)) not in _places:
                    if len(_places) >= _REMEMBERED_PLACES:
                        _places.clear()
                    is_own = _is_own(code, frame.f_globals, package)
                    _places[place] = is_own and _names_a_write(frame, writes, package)
                if _places.get(place, True):
                    return f"{module}{code.co_name} may write after it"
        frame = frame.f_back
    return None if has_caller else "its caller is in another thread or task"
