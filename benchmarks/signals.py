"""How often the monitor alarms on a healthy system, and how soon it names a fault.

python -m benchmarks.signals [--systems 300]

It simulates each day's totals, and runs the SQL that dbt compiles for signal_changes.
"""

import argparse
from collections.abc import Iterator
from contextlib import closing
from datetime import date, timedelta
from typing import Any, NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

from tests.support import models

MONDAY = date(2026, 6, 1)


class Signal(NamedTuple):
    form: str
    usual: float
    # The factor of its fault.
    fault: float
    # How much one observation varies, over the mean. And how many there are to a request.
    spread: float = 0
    per_request: float = 1
    matters: float = 1.5
    is_vital: bool = False


SIGNALS = {
    "requests": Signal("count", 1, 0.5),
    "written": Signal("count", 1, 0.5, per_request=0.3),
    "deleted": Signal("count", 1, 2, per_request=0.1),
    "empty": Signal("share", 0.15, 2, is_vital=True),
    "outcome": Signal("share", 0.7, 0.5, per_request=0.5, matters=1.3, is_vital=True),
    "use": Signal("share", 0.5, 0.5, is_vital=True),
    "results": Signal("mean", 4.5, 0.5, 0.25, matters=1.3, is_vital=True),
    "top_score": Signal("mean", 0.6, 0.5, 0.25, matters=1.3, is_vital=True),
    "tokens": Signal("mean", 400, 2, 0.8),
    "latency": Signal("mean", 120, 2, 0.7),
    "size": Signal("mean", 150, 0.5, 0.6, 0.3),
}


def _days(draw: Any, weekly: int, count: int, fault: str, since: int) -> Iterator[dict[str, Any]]:
    weekend, growth = draw.uniform(0.2, 1), draw.uniform(1, 1.06) ** (1 / 7)
    days = np.arange(-count + 7, 7)
    traffic = np.where(days % 7 > 4, weekend, 1) * growth ** days.astype(float)
    traffic *= weekly / traffic[-7:].sum() * draw.lognormal(0, 0.1, count)
    for start in np.flatnonzero(draw.random(count) < 1 / 40):  # holidays, of up to four days
        traffic[start : start + draw.integers(1, 5)] *= draw.uniform(0.2, 0.6)
    # On a day in fifteen, one user with ways of their own adds up to as much again.
    burst = (draw.random(count) < 1 / 15) * draw.uniform(0.2, 1, count)
    requests: list[int] = []
    for name, signal in SIGNALS.items():
        factor = np.where((name == fault) & (days >= since), signal.fault, 1)
        is_count = signal.form == "count"
        counts = draw.poisson(
            traffic * (1 + burst) * signal.per_request * (factor if is_count else 1)
        )
        own = (
            (1 + burst * draw.lognormal(0, 0.5, count))
            / (1 + burst)
            * draw.lognormal(0, 0.04, count)
        )
        mean, seen = signal.usual * factor * own, np.maximum(counts, 1)
        if signal.form == "share":
            values = draw.binomial(counts, np.minimum(mean, 1)) / seen
        else:
            shape = seen / max(signal.spread, 0.1) ** 2
            values = counts if is_count else draw.gamma(shape, mean / shape)
        about = {"signal": name, "segment": "", "label": name, "may_drift": not is_count}
        about |= {"worse": "up" if signal.fault > 1 else "down"} | signal._asdict()
        follows = requests if is_count and requests else [None] * count
        requests = requests or counts.tolist()
        for at, day in enumerate(days.tolist()):
            facts = {"value": float(values[at]), "count": int(counts[at]), "follows": follows[at]}
            yield about | facts | {"day": MONDAY + timedelta(day)}


def _worse(db: Any, rows: Iterator[dict[str, Any]]) -> dict[str, int]:
    db.register("daily_signals", pa.Table.from_pylist(list(rows)))
    found = models.rows("signal_changes", db)
    return {x["signal"]: (x["since_day"] - MONDAY).days for x in found if x["verdict"] == "worse"}


def _warehouse() -> Any:
    db = duckdb.connect(config={"threads": 1})
    db.execute(f"""
        create schema audit;
        create table audit.run as select timestamp '{MONDAY}' as week_start;
        create table audit.changes (changed_on date, note varchar)
    """)
    return db


def false_alarms(weekly: int, systems: int, seed: int = 0) -> float:
    draw = np.random.default_rng([seed, weekly])
    with closing(_warehouse()) as db:
        weeks = (_days(draw, weekly, 7 * draw.integers(3, 15), "", 0) for _ in range(systems))
        return float(np.mean([bool(_worse(db, rows)) for rows in weeks]))


def named(fault: str, onsets: range, systems: int, seed: int = 0) -> tuple[float, float]:
    """The shares that are named, and named with their day. Day 0 is the audited week's first."""
    draw, errors = np.random.default_rng([seed, len(fault)]), []
    with closing(_warehouse()) as db:
        for _ in range(systems):
            since = int(draw.choice(onsets))
            found = _worse(db, _days(draw, 1000, 7 * draw.integers(5, 15), fault, since))
            errors.append(abs(found.get(fault, np.inf) - since))
    return float(np.isfinite(errors).mean()), float((np.array(errors) <= 1).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--systems", type=int, default=300)
    parser.add_argument("--seed", type=int, default=2)
    given = parser.parse_args()
    for weekly in (20, 200, 1000, 10_000, 100_000):
        share = false_alarms(weekly, given.systems, given.seed)
        print(f"{weekly:,} requests a week: {share:.1%} of healthy weeks alarm", flush=True)
    print("| Signal | After seven days | With its day | By the audit of its own week |")
    print("|---|--:|--:|--:|")
    for fault in SIGNALS:
        after, dated = named(fault, range(1), given.systems // 5, given.seed)
        own, _ = named(fault, range(7), given.systems // 5, given.seed)
        print(f"| {fault} | {after:.0%} | {dated:.0%} | {own:.0%} |", flush=True)


if __name__ == "__main__":
    main()
