"""Which kind of table a set of columns is."""

import re
from collections.abc import Sequence
from typing import Any

from memcensus.errors import InputError
from memcensus.readers.tables.layout import Column, Layout, column_key
from memcensus.readers.tables.shapes import SHAPES

# What a table's or a file's name may say. The first that fits counts.
_NAMES = {
    "outcomes": r"outcome",
    "uses": r"(?<![a-z])(use[sd]|citations|cited)(?![a-z])",
    "deliveries": r"deliver|(?<![a-z])sent",
    "searches": r"search|quer(y|ies)",
    "serves": r"serve[sd]|brief|recall|retriev|inject|access|(?<![a-z])logs?(?![a-z])",
    "items": r"item|corpus|memor|chunk|note|doc|fact",
}
_OF_A_LOG = {"item_ids", "request_id", "surface", "rank", "query"}
_OF_A_CORPUS = {"content", "kind", "importance", "access_count", "updated_at", "title", "path"}
_OF_SEARCHES = {"latency_ms", "latency_s", "mode_requested", "mode_used", "result_count"}


def kind_by_name(name: str) -> str | None:
    return next((kind for kind, words in _NAMES.items() if re.search(words, name.lower())), None)


def _is_of_outcomes(found: dict[str, dict[str, Column]], named: str | None) -> bool:
    if not (outcomes := found["outcomes"]) or named == "outcomes":
        return bool(outcomes)
    # Other logs have a score or a success too, and a bare `id` may be the row's own.
    listed = [x for name, x in found["serves"].items() if name in ("item_id", "item_ids")]
    if any(column_key(x.name) != "id" for x in listed) or found["searches"].keys() & _OF_SEARCHES:
        return False
    is_plain = column_key(outcomes["value"].name) not in ("score", "result", "rating")
    is_other = named or found["items"].keys() & _OF_A_CORPUS
    return not is_other and (is_plain or "arm" in outcomes)


def _is_of_uses(found: dict[str, dict[str, Column]], named: str | None) -> bool:
    uses = found["uses"]
    if "used_ids" in uses:
        # Beside the ids that were served, they are a column of that log.
        return not found["serves"] or not uses.keys() & {"item_id", "item_ids"}
    time = uses.get("used_at")
    is_timed_so = time and kind_by_name(time.name) == "uses"
    return bool(uses and (named == "uses" or is_timed_so))


def guess(name: str, names: Sequence[str]) -> list[dict[str, Any]]:
    """The sources that a table gives, as config keys. A search log with ids gives two."""
    # CrewAI's long-term store. What it remembers of a task is under `metadata`.
    if {"id", "task_description", "metadata", "datetime"} <= set(names):
        return [{"kind": "items", "columns": {"content": "metadata"}}]
    layouts = {kind: Layout(shape, {}, name) for kind, shape in SHAPES.items()}
    found = {kind: x.likeliest(names) if x.score(names) else {} for kind, x in layouts.items()}
    items, serves, deliveries = found["items"], found["serves"], found["deliveries"]
    named = kind_by_name(name)
    if _is_of_outcomes(found, named):
        return [{"kind": "outcomes"}]
    if _is_of_uses(found, named):
        return [{"kind": "uses"}]
    if deliveries:
        sent = deliveries.get("delivered_at")
        if (
            named == "deliveries"
            or not serves
            or (sent and kind_by_name(sent.name) == "deliveries")
        ):
            return [{"kind": "deliveries"}]

    listed = serves["item_ids"].name if "item_ids" in serves else None
    calls = [x for x in found["searches"].values() if x.field.name in _OF_SEARCHES]
    has_calls = any(column.name != listed for column in calls)
    # In a log of calls, a bare `id` is the call's own.
    is_own_id = "item_id" in serves and column_key(serves["item_id"].name) == "id"
    if found["searches"] and (has_calls or named == "searches") and (not serves or is_own_id):
        return [{"kind": "searches"}]

    is_log = bool(serves.keys() & _OF_A_LOG) or named in ("serves", "searches")
    if serves and not is_log and named != "items" and not items.keys() & _OF_A_CORPUS:
        time = column_key((serves.get("served_at") or serves["date"]).name)
        is_log = not time.startswith("created")
        if is_log and "agent" not in serves and column_key(serves["item_id"].name) == "id":
            raise InputError(f"{name} could be items or serves; say which, as in serves:{name}")
    if serves and "served_at" in serves and kind_by_name(serves["served_at"].name) == "serves":
        is_log = True

    if serves and is_log:
        if named != "searches" and not has_calls:
            return [{"kind": "serves"}]
        if "surface" in serves or any("brief" in column_key(each) for each in (name, *names)):
            return [{"kind": "serves"}]
        calls_too = [{"kind": "searches"}] if has_calls and listed else []
        return [{"kind": "serves", "surface": "search"}, *calls_too]
    return [{"kind": "items"}] if items else []
