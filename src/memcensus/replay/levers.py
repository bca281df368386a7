"""The week's requests in closed loop under a changed policy: each pick feeds the next state."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from memcensus.config.policy import Policy
from memcensus.core.progress import Progress
from memcensus.replay.bonus import Rows
from memcensus.replay.model import Model
from memcensus.replay.traffic import Brief

Changes = dict[str, Any]
TODAY = "Today's policy"


def standard(policy: Policy) -> dict[str, Changes]:
    coverage, floor = policy.coverage, policy.floor
    levers: dict[str, Changes] = {
        "Two more coverage slots": {"coverage": {"slots": coverage.slots + 2}},
        "Let the access term halve in 30 days": {"salience": {"access_half_life_days": 30}},
        "Rotate the main pool": {"main": {"rotation_penalty": policy.main.rotation_penalty + 0.1}},
    }
    if coverage.slots:
        windows = {
            "global_window_days": 3 * coverage.global_window_days,
            "local_window_days": 3 * coverage.local_window_days,
        }
        lower = {name: round(max(0, value - 0.2), 6) for name, value in floor}
        levers |= {
            "Open the coverage pool to every path": {"coverage": {"global_patterns": ["%"]}},
            "Triple the age windows": {"coverage": windows},
            "Lower the floors by 0.2": {"floor": lower},
        }
    return {name: change for name, change in levers.items() if policy.changed(change) != policy}


def _settings(changes: Changes, prefix: str = "") -> Iterator[str]:
    for key, value in changes.items():
        if isinstance(value, dict):
            yield from _settings(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}={json.dumps(value, ensure_ascii=False).removesuffix('.0')}"


def _closed_loop(today: Model, model: Model, briefs: list[Brief]) -> dict[str, Any]:
    last_served = next(today.traffic.walk(briefs))[1].last_served
    slots: Counter[int] = Counter()
    salience = 0.0
    for brief in briefs:
        served = model.served(brief, last_served)
        items = np.array(served, dtype=np.intp)
        last_served[items] = np.maximum(last_served[items], brief.ask.clock)
        slots.update(served)
        # Scored by today's formula, so that a changed formula cannot inflate its own result.
        salience += float(today.composer(brief).main.scorer.at(items, brief.ask.clock).sum())
    total = slots.total()
    return {
        "distinct_items": len(slots),
        "top10_share": sum(count for _, count in slots.most_common(10)) / total if total else None,
        "mean_salience": salience / total if total else None,
    }


def compare(
    today: Model, levers: dict[str, Changes], progress: Progress, most: int | None = None
) -> Rows:
    """Today's policy first, then the levers, widest reach first, on the last `most` requests."""
    briefs = today.traffic.briefs[-(most or 0) :]
    progress("closed loop: today's policy")
    base = _closed_loop(today, today, briefs)
    rows = []
    for name, changes in levers.items():
        progress(f"closed loop: {name.lower()}")
        found = _closed_loop(today, today.under(today.policy.changed(changes)), briefs)
        means = base["mean_salience"], found["mean_salience"]
        rows.append(
            found
            | {
                "lever": name,
                "change": " ".join(_settings(changes)),
                "items_gained": found["distinct_items"] - base["distinct_items"],
                "salience_given_up": None if None in means else means[0] - means[1],
            }
        )
    rows.sort(key=lambda row: (-row["distinct_items"], row["top10_share"] or 0))
    return [row | {"rank": rank} for rank, row in enumerate([base | {"lever": TODAY}, *rows])]
