"""Time a whole audit of a store with many users, at each size.

python -m benchmarks.many_users [--items N ...] [--memory-mb N] [--folder DIR]

An owner has ten items, and there are ten slots for each item, all in the audited week.
"""

import argparse
import json
import sys
import tempfile
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.measure import Measured, heading, module, row
from benchmarks.scale import STEPS
from memcensus.core import sql

WEEK = date(2026, 3, 2)
RESULTS = 5
_WEEK_US = 7 * 86_400 * 10**6
# An owner's second item is a copy of their first, and their fourth replaces their third.
_COPY, _SUPERSEDED = 1, 2
_EMPTY_SHARE, _LEAK_SHARE = 0.05, 0.001


def generate(folder: Path, items: int, owners: int, slots: int) -> dict[str, int]:
    """Write one week's files, and give the true figures. Item i is owner i % owners's."""
    draw = np.random.default_rng(0)
    filled = slots // RESULTS
    requests = round(filled / (1 - _EMPTY_SHARE))
    is_empty = draw.permutation(requests) >= filled
    is_leak = ~is_empty & (draw.random(requests) < _LEAK_SHARE)
    users = draw.integers(owners, size=requests)
    # The last slot of a leaking request holds the next user's item.
    log = {
        "n": np.arange(requests),
        "user": users,
        "first": draw.integers(items // owners, size=requests),
        "is_empty": is_empty,
        "last_owner": (users + is_leak) % owners,
    }
    with closing(sql.connect()) as db:
        db.register("log", pa.table(log))
        db.execute(f"""
            copy (
                select 'm' || i as id, 'u' || i % {owners} as user_id, 'fact' as type,
                    'Note ' || regexp_replace(
                        md5(if(i // {owners} = {_COPY}, i - {owners}, i)::text),
                        '(....)', '\\1 ', 'g'
                    ) as content,
                    timestamp '{WEEK}' - interval 90 day + to_seconds(i * 5000000 // {items})
                        as created_at,
                    if(i // {owners} = {_SUPERSEDED}, 'm' || i + {owners}, null) as superseded_by
                from range({items}) as items(i)
            ) to {sql.literal(folder / "items.csv")};
            copy (
                select 'r' || n as request_id, 'search' as surface, 'u' || "user" as user_id,
                    timestamp '{WEEK}' + to_microseconds(n * {_WEEK_US // requests}) as ts,
                    if(is_empty, [], [
                        'm' || ("first" + k) % {items // owners} * {owners}
                            + if(k = {RESULTS - 1}, last_owner, "user")
                        for k in range({RESULTS})
                    ]) as item_ids,
                    if(is_empty, [], [
                        round(0.9 - k / 10 - hash(n, k) % 100 / 1000, 4) for k in range({RESULTS})
                    ]) as scores
                from log
            ) to {sql.literal(folder / "serves.jsonl")} (format json)
        """)
    return {
        "corpus.live": items,
        "corpus.duplicates": owners,
        "corpus.superseded": owners,
        "owners.count": owners,
        "owners.week.users": len(np.unique(users)),
        "owners.week.cross_slots": int(is_leak.sum()),
        "owners.week.cross_requests": int(is_leak.sum()),
        "search.week.requests": requests,
        "search.week.slots": filled * RESULTS,
        "search.week.empty": requests - filled,
    }


def audit(folder: Path, items: int, owners: int, slots: int, memory_mb: int) -> Measured:
    expected = generate(folder, items, owners, slots)
    sources = [{"kind": x.partition(".")[0], "path": x} for x in ("items.csv", "serves.jsonl")]
    settings = {"home": "home", "sources": sources, "limits": {"memory_mb": memory_mb}}
    (config := folder / "memcensus.yml").write_text(json.dumps(settings))
    flags = "--config", config, "--week", WEEK, "--as-of", f"{WEEK + timedelta(7)}T00:00:00Z"
    # 1 is a published report with a failed check, which the leak gives.
    run = module("memcensus", "run", *flags, exit_codes=(0, 1))
    figures = json.loads((folder / f"home/reports/{WEEK}/report.json").read_text())["figures"]
    for name, value in expected.items():
        if (found := figures[name]["value"]) != value:
            sys.exit(f"{name} is {found} in the report, and {value} by the generator")
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, nargs="+", default=[100_000, 1_000_000, 10_000_000])
    parser.add_argument("--memory-mb", type=int, default=4096, help="as limits.memory_mb")
    parser.add_argument("--folder", type=Path, help="where stores are made")
    given = parser.parse_args()
    if min(given.items) < 40:
        parser.error("give at least 40 items")
    heading("Items", "Slots", *map(str.capitalize, STEPS), "Whole run", "Peak MB")
    for items in given.items:
        with tempfile.TemporaryDirectory(dir=given.folder) as folder:
            run = audit(Path(folder), items, items // 10, items * 10, given.memory_mb)
        times = (f"{x:.1f}" for x in (*map(run.steps.__getitem__, STEPS), run.seconds))
        row(f"{items:,}", f"{items * 10:,}", *times, f"{run.peak_mb:,.0f}")


if __name__ == "__main__":
    main()
