"""How a task went."""

from __future__ import annotations

import os
import time

from memcensus_recorder import _caller, _shapes
from memcensus_recorder._reads import usable_log


def _number(value: object) -> float:
    # numpy's booleans are no numbers to Python.
    found = _shapes.number(value.item() if hasattr(value, "item") else value)
    if found is None:
        raise ValueError
    return found


def outcome(
    value: float,
    folder: str | os.PathLike[str],
    *,
    name: str | None = None,
    conversation: object = None,
    denominator: float | None = None,
    arm: str | None = None,
) -> None:
    """Log how a conversation went: true or false, a number, or `value` out of `denominator`.

    Inside the run or a `context` block, `conversation` may be left out. Any process may call it,
    at any later time. `arm` is "treatment" or "control", in a trial that you randomise yourself.
    """
    if not (log := usable_log(folder)):
        return
    now = time.time()
    try:
        task = (
            _caller.current().conversation if conversation is None else _caller.name(conversation)
        )
        event = {
            "event": "outcome",
            "at": now,
            "id": log.new_id(),
            "conversation": task,
            "name": _caller.name(name),
            "value": _number(value),
            "denominator": None if denominator is None else _number(denominator),
            "arm": _caller.name(arm),
        }
    except Exception:
        log.drop("outcome", "not_a_number", now)
        return
    if task:
        log.add(event)
    else:
        log.drop("outcome", "no_conversation", now)
