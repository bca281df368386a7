"""Which items a task is not given. It depends only on the salt, the task and the item's id."""

from __future__ import annotations

import inspect
import pickle
from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import Any, NamedTuple

from memcensus_recorder import _caller, _shapes
from memcensus_recorder._log import warn_once

_DESIGNS = ("item", "all")


class Draw(NamedTuple):
    """Of one read's results."""

    is_kept: list[bool]
    exempt: list[str]


def _rate(given: Any) -> float:
    try:
        rate = _shapes.number(float(given) if isinstance(given, str) else given)
    except (ValueError, OverflowError):
        rate = None
    if rate is None or not 0 <= rate < 1:
        raise ValueError(f"the rate is {given!r}, and must be at least 0 and below 1, such as 0.1")
    return rate


def _exempt_ids(given: Any) -> frozenset[str | None]:
    is_many = isinstance(given, Iterable) and not isinstance(given, (str, bytes))
    ids = frozenset(map(_caller.name, given if is_many else [given]))
    if None in ids:
        raise ValueError("exempt must be ids, or a function of an item")
    return ids


class Holdout:
    """An experiment, for `wrap` or `record`. It changes what the agent sees.

    With design "item", each result is withheld from a share `rate` of the conversations. With
    "all", that share of the conversations gets no memory. A new `salt` draws them afresh.
    `exempt` is the ids that are always served, or a function that is true of such an item.
    A read that may lead to a write is left whole, and so is one with no query unless `lookups`
    is true. A bad argument turns the holdout off, with a warning.
    """

    def __init__(
        self,
        rate: float,
        *,
        design: str = "item",
        salt: str | int = "",
        exempt: Iterable[object] | Callable[[Any], object] | None = None,
        lookups: bool = False,
    ) -> None:
        self.rate, self.design, self.lookups = 0.0, "item", lookups is True
        self._salt = _caller.name(salt) or ""
        self._ids: frozenset[str | None] = frozenset()
        self._is_exempt = exempt if callable(exempt) else None
        try:
            if design not in _DESIGNS:
                raise ValueError(f"the design is {design!r}, and must be 'item' or 'all'")
            if salt and not self._salt:
                raise ValueError("the salt must be a string or an integer")
            if inspect.iscoroutinefunction(exempt):
                raise ValueError("exempt cannot be an async function")
            if exempt is not None and not callable(exempt):
                self._ids = _exempt_ids(exempt)
            self.design, self.rate = design, _rate(rate)
        except Exception as error:
            warn_once(f"withholds nothing: {error}")

    # Equal settings share one wrapping class, however often an application builds them.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Holdout) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.rate, self.design, self._salt))

    def __deepcopy__(self, _: object) -> Holdout:
        return self

    def __getstate__(self) -> dict[str, Any]:
        try:
            pickle.dumps(self._is_exempt)
        except Exception:
            warn_once("withholds nothing in a pickled copy: its exempt function cannot be pickled")
            return {**vars(self), "rate": 0.0, "_is_exempt": None}
        return vars(self)

    def _asks_to_serve(self, item: Any) -> bool:
        try:
            return bool(self._is_exempt and self._is_exempt(item))
        except Exception as error:
            warn_once(f"serves each item for which exempt raises {type(error).__name__}")
            return True

    def draw(self, task: str, ids: list[str], prefix: str, items: Callable[[], list[Any]]) -> Draw:
        """Changing this hash would move the tasks of running experiments to the other arm."""
        seed = f"{self.design}:{len(self._salt)}:{self._salt}:{len(task)}:{task}:"
        below = int(self.rate * 2**64).to_bytes(8, "big")
        seeded, kept = blake2b(seed.encode(), digest_size=8), []
        if self.design == "all":
            kept = [seeded.digest() >= below] * len(ids)
        else:
            seeded.update(prefix.encode())
            for each in ids:
                digest = seeded.copy()
                digest.update(each.encode())
                kept.append(digest.digest() >= below)
        exempt = []
        if self._is_exempt:
            exempt = [x for x, item in zip(ids, items()) if self._asks_to_serve(item)]
        elif self._ids:
            exempt = [x for x in ids if x in self._ids or prefix + x in self._ids]
        if exempt:
            kept = [flag or each in exempt for flag, each in zip(kept, ids)]
        return Draw(kept, exempt)


def running(given: Holdout | float | None) -> Holdout | None:
    """A number alone is a rate."""
    holdout = given if given is None or isinstance(given, Holdout) else Holdout(given)
    return holdout if holdout and holdout.rate else None
