"""Wording that the verdict and the details share."""

from datetime import datetime
from typing import Any

from memcensus.warehouse.published import Row

# The system's own, by the usual ones.
Words = dict[str, str]


def value(it: Any) -> str:
    if isinstance(it, datetime):
        return f"{it:%Y-%m-%d %H:%M} UTC"
    if isinstance(it, float):
        return f"{it:.10g}"
    return "none" if it is None else f"{it:,}" if isinstance(it, int) else str(it)


def gap(size: float) -> str:
    """Never rounded to zero, since a gap of zero is a tie."""
    return f"{size:.4f}" if size >= 0.00005 else f"{size:.1e}"


def listed(names: list[str], most: int = 6, total: int = 0) -> str:
    """`total` is for names that are only the first of more."""
    rest = (total or len(names)) - most
    more = f" and {rest:,} more" if rest > 0 else ""
    return ", ".join(names[:most]) + more


def caller(place: Row) -> str:
    name = place["agent"] or "no agent"
    return f"{name} ({place['scope']})" if place["scope"] not in (None, "global") else str(name)


def recipient(row: Row) -> str:
    named = [f"{key} {row[key]}" for key in ("user", "agent") if row[key] is not None]
    return ", ".join(named) or "no user or agent logged"


def standing(place: Row, words: Words) -> str:
    """What follows "it" for one row of the cut."""
    status, last = place["status"], place.get("last_item_id")
    pins, (item, items, brief) = "", (words[x] for x in ("item", "items", "brief"))
    if place.get("is_held_by_pins"):
        pins = f"; high-pain {items} hold all of this pool's places"
    if status == "in_brief":
        return f"makes the {brief}"
    if status == "below_cut":
        return f"scores {gap(place['gap'])} less than {last}, the last {item} that gets in{pins}"
    if status == "outside_shortlist":
        return (
            f"scores enough, but misses the shortlist of {place['shortlist']:,}, which is drawn up "
            "first by importance, pain and past access"
        )
    if status == "duplicate":
        return f"scores enough, but is skipped as a near duplicate of {place['duplicate_of']}"
    if status == "loses_tie":
        return f"ties with {last}, the last {item} that gets in, and loses the tie-break"
    if status == "no_room":
        rest = f", since high-pain {items}, other pools and coverage slots fill the {brief}"
        return f"finds no room{pins or rest}"
    return f"lies under no path that the {brief} draws from"


def condition(row: Row) -> str:
    own, limit, passes = row["value"], row["limit"], row["passes"]
    if row["condition"] == "path":
        return f"its path matches {'' if passes else 'none of '}{listed(limit)}"
    if row["condition"] == "floor":
        shown = {name: "not stored" if it is None else value(it) for name, it in own.items()}
        both = [f"{name} is {it} (floor {value(limit[name])})" for name, it in shown.items()]
        return "its " + " and its ".join(both)
    if own is None:
        return f"it has no readable date to hold against the window of {value(limit)} days"
    age = f"{own:,.1f}" if abs(own - limit) >= 0.1 else f"{own:,.4f}"
    return f"it is {age} days old (window {value(limit)})"
