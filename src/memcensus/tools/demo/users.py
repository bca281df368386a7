"""A seeded assistant that searches each user's memories, with the faults that such systems have."""

import json
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from memcensus.core import clock

Row = dict[str, Any]

USERS = ("ana", "ben", "chen", "dara", "eli", "fay", "gus", "hana", "ivo", "jun", "kai", "lea")
SHARED_OWNER = "handbook"
DAYS = 21
RESULTS = 5
_SEARCHES_A_DAY = 60
# One user's searches go to an empty namespace, and another never comes back.
_MISROUTED, _DORMANT = "dara", "fay"
# Days before the end: a release drops one agent's user filter, and later the embedding key expires.
_LEAK_DAYS, _OUTAGE_DAYS = 5, 1
# A holdout runs all along. One handbook entry is out of date, and spoils the tasks that get it.
HARMFUL = f"{SHARED_OWNER}-0"
_HOLDOUT_RATE = 0.2
_SUCCESS, _SUCCESS_IF_HARMED = 0.8, 0.35
_VERBS = ("Prefers", "Avoids", "Asked about", "Booked", "Recommends", "Is saving for", "Cancelled")
_THINGS = (
    "night trains",
    "a standing desk",
    "Greek food",
    "piano lessons",
    "a tent",
    "aisle seats",
)
_PLACES = ("Lisbon", "Osaka", "Leeds", "Quito", "Tartu", "Accra", "Perth", "Graz", "Pune")


def _memories(owner: str, end: datetime, draw: random.Random) -> list[Row]:
    facts = [f"{verb} {thing} in {to}" for verb in _VERBS for thing in _THINGS for to in _PLACES]
    items: list[Row] = []

    def add(content: str, earliest: int, latest: int) -> Row:
        created_at = clock.iso(end - timedelta(days=draw.randint(latest, earliest)))
        item = {"id": f"{owner}-{len(items)}", "user_id": owner, "content": content}
        items.append(item | {"type": "preference", "created_at": created_at, "superseded_by": None})
        return items[-1]

    chosen = draw.sample(facts, 34)
    for fact in chosen[:24]:
        add(fact, 120, 60)
    for fact in chosen[28:]:
        add(fact, DAYS, 1)
    # The writer stores some facts again, and marks old ones as replaced. Search ignores both.
    for fact in chosen[:3] * 3:
        add(fact, 59, DAYS + 1)
    for old, fact in zip(items[3:7], chosen[24:28], strict=True):
        old["superseded_by"] = add(fact, 59, DAYS + 1)["id"]
    return items


def _searches(stored: dict[str, list[Row]], end: datetime, draw: random.Random) -> Iterator[Row]:
    active = [user for user in USERS if user != _DORMANT]
    for number in range(DAYS * _SEARCHES_A_DAY):
        days_left = DAYS - (number + draw.random()) / _SEARCHES_A_DAY
        user, agent = draw.choice(active), draw.choice(["chat", "chat", "chat", "planner"])
        owners = [user]
        if agent == "planner" and days_left < _LEAK_DAYS:
            owners = active
        now = clock.iso(end - timedelta(days=days_left))
        pool = [item for owner in owners for item in stored[owner] if item["created_at"] < now]
        # Copies match a query equally well, so they come back together.
        scores = {item["content"]: draw.random() for item in pool}
        ranked = sorted((scores[item["content"]], item["id"]) for item in pool)
        found = [item_id for _, item_id in ranked[: RESULTS - 1]]
        entry = draw.choice(stored[SHARED_OWNER][:24])["id"]
        found.append(HARMFUL if number % 2 else entry)
        if user == _MISROUTED or days_left < _OUTAGE_DAYS or draw.random() < 0.05:
            found = []
        yield {
            "request_id": f"search-{number}",
            "ts": now,
            "surface": "search",
            "session_id": f"task-{number}",
            "agent": agent,
            "user_id": user,
            "item_ids": found,
        }


def _with_holdout(search: Row, draw: random.Random) -> Row:
    withheld = [each for each in search["item_ids"] if draw.random() < _HOLDOUT_RATE]
    kept = [each for each in search["item_ids"] if each not in withheld]
    used = [each for each in kept if draw.random() < 0.4]
    holdout = {"withheld_ids": withheld, "holdout_rate": _HOLDOUT_RATE, "holdout_design": "item"}
    return search | {"item_ids": kept, "used_ids": used} | holdout


def _outcome(search: Row, draw: random.Random) -> Row:
    chance = _SUCCESS_IF_HARMED if HARMFUL in search["item_ids"] else _SUCCESS
    task = {"session_id": search["session_id"], "ts": search["ts"]}
    return task | {"name": "success", "value": int(draw.random() < chance)}


def simulate(folder: Path, end: datetime) -> None:
    """Write the items, serves and outcomes as JSON Lines, for the three weeks before `end`."""
    draw = random.Random(0)
    stored = {owner: _memories(owner, end, draw) for owner in (*USERS, SHARED_OWNER)}
    stored[USERS[1]][10]["content"] = "Said that the password for the shared router is tr0mbone!42"
    searches = list(_searches(stored, end, draw))
    serves = [_with_holdout(each, draw) for each in searches]
    tables = {
        "items": [item for items in stored.values() for item in items],
        "serves": serves,
        "outcomes": [_outcome(each, draw) for each in serves],
    }
    for name, rows in tables.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
