"""Reading a pickle that a store wrote, without running it."""

import io
import pickle
from collections.abc import Collection
from typing import Any

from memcensus.readers.values import Unreadable


class _Inert:
    """Stands in for each class that is allowed, and only holds its fields."""

    fields: Any = None

    # A pickle that aims this at the class itself fails for want of an argument.
    def __setstate__(self, state: Any) -> None:
        self.fields = state.get("__dict__", state)


class _Unpickler(pickle.Unpickler):
    allowed: Collection[str] = ()

    def find_class(self, module: str, name: str) -> type:
        if f"{module}.{name}" not in self.allowed:
            raise Unreadable(
                f"is a pickle that would run {f'{module}.{name}'!r:.80}, and is refused"
            )
        return _Inert


def fields(data: bytes, allowed: Collection[str] = ()) -> dict[str, Any]:
    """Of a pickled dict, or of an object of one of the `allowed` classes."""
    unpickler = _Unpickler(io.BytesIO(data))
    unpickler.allowed = allowed
    try:
        found = unpickler.load()
    except Unreadable:
        raise
    except Exception:  # a damaged pickle can raise anything
        raise Unreadable("is a damaged pickle") from None
    if not isinstance(found := found.fields if isinstance(found, _Inert) else found, dict):
        raise Unreadable("is a pickle of something else")
    return found
