"""Keeps the module paths and names of earlier releases working. Nothing here is for new code.

`table.py` says where each went. A name whose code is gone has a delegate in this package.
"""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from operator import attrgetter
from types import ModuleType
from typing import Any

from memcensus._moved.table import MODULES, NAMES

_ROOT = "memcensus."


def _new_path(old: str) -> str | None:
    package, _, module = old.rpartition(".")
    return MODULES.get(old) or (f"{MODULES[package]}.{module}" if package in MODULES else None)


def _find(module: str, name: str) -> Any:
    """What the table has in place of a name that left a module."""
    target = NAMES[module].get(name)
    if target is None:
        raise AttributeError(f"module {_ROOT + module!r} has no attribute {name!r}")
    place, _, new_name = (module + target if target.startswith(":") else target).partition(":")
    return attrgetter(new_name or name.rpartition(".")[2])(import_module(_ROOT + place))


class _Alias(Loader):
    """Gives the old path the very module that the new one has."""

    def exec_module(self, module: ModuleType) -> None:
        new = _new_path(module.__name__.removeprefix(_ROOT))
        sys.modules[module.__name__] = import_module(f"{_ROOT}{new}")


class _WithOldNames(SourceFileLoader):
    """Loads a module as usual. The names that left it are imported only when they are used."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        path = module.__name__.removeprefix(_ROOT)
        find = vars(module)["__getattr__"] = partial(_find, path)
        for name in (name for name in NAMES[path] if "." in name):
            owner, method = name.split(".")
            bound = property(lambda instance, name=name: partial(find(name), instance))  # type: ignore[misc]
            setattr(getattr(module, owner), method, bound)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, _: Any = None) -> ModuleSpec | None:
        if not name.startswith(_ROOT):
            return None
        own = name.removeprefix(_ROOT)
        if new := _new_path(own):
            return find_spec(_ROOT + new) and ModuleSpec(name, _Alias())
        if own in NAMES and (spec := PathFinder.find_spec(name, path)):
            spec.loader = _WithOldNames(name, str(spec.origin))
            return spec
        return None


def install() -> None:
    # First, or a file in a moved package would load a second time under its old path.
    sys.meta_path.insert(0, _Finder())
