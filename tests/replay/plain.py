"""The nox-mem brief written the slow, obvious way, to hold the composer to."""

import math
import re
from datetime import UTC
from itertools import zip_longest

import pyarrow as pa

TIMES = ("dated_at", "created_at", "updated_at", "last_accessed_at")
BY_KIND = {"lesson": 0.90, "daily": 0.50}


def microseconds(at):
    return at.replace(tzinfo=UTC).timestamp() * 1e6


def as_table(items):
    types = dict.fromkeys(TIMES, pa.timestamp("us"))
    table = {name: pa.array([item[name] for item in items], types.get(name)) for name in items[0]}
    flags = {"is_present": [True] * len(items), "is_last_access_unreadable": [False] * len(items)}
    return pa.table(table | flags)


def known(value, default):
    return default if value is None else value


def salience(item, now):
    recency = 1
    if (item["retention_days"] or 0) > 0:
        age = (now - (item["last_accessed_at"] or item["dated_at"])).total_seconds() / 86400
        recency = 1 if age <= 0 else 2 ** (-age / item["retention_days"])
    importance = known(item["importance"], BY_KIND.get(item["kind"], 0.4))
    access = min(1, math.log(1 + item["access_count"]) / math.log(1000))
    return 0.55 * importance + 0.15 * recency + 0.10 * known(item["pain"], 0.2) + 0.20 * access


def proxy(item):
    accessed = 0.1 if item["access_count"] else 0
    return 0.55 * known(item["importance"], 0.5) + 0.10 * known(item["pain"], 0.2) + accessed


def repeats(one, other):
    a, b = (
        {
            word
            for word in re.split(r"[^a-z0-9.]+", f"{x['title']} {x['one_liner']}")
            if len(word) > 3
        }
        for x in (one, other)
    )
    same = (one["title"], one["one_liner"]) == (other["title"], other["one_liner"])
    return same or (min(len(a), len(b)) >= 3 and len(a & b) / min(len(a), len(b)) >= 0.6)


def brief(items, agent, scope, n, now, last_served, cuts, bonus):
    score = {at: salience(item, now) for at, item in enumerate(items) if item["created_at"] <= now}

    def under(prefixes):
        return [at for at in score if items[at]["path"].lower().startswith(tuple(prefixes or [""]))]

    def main_pool(prefixes):
        def order(at):
            return -proxy(items[at]), -microseconds(items[at]["updated_at"]), at

        return sorted(sorted(under(prefixes), key=order)[: cuts[0]], key=lambda at: -score[at])

    def sub_pool(prefixes, days):
        found = [
            at
            for at in under(prefixes)
            if max(items[at]["importance"] or 0, items[at]["pain"] or 0) >= 0.7
            and (now - items[at]["dated_at"]).total_seconds() <= days * 86400
        ]
        kept = sorted(found, key=lambda at: (last_served[at], -proxy(items[at]), at))[: cuts[1]]
        return sorted(kept, key=lambda at: (last_served[at], -(score[at] + bonus.get(at, 0))))

    own = [f"sessions/{agent}/"] if agent else []
    scoped = [f"{scope}/"] if scope != "global" else []
    pools = [(main_pool(own), (n + 1) // 2), (main_pool(scoped), n // 2)]
    pools = pools if agent else [(main_pool(scoped), n)]
    merged = sorted((at for pool, _ in pools for at in pool), key=lambda at: -score[at])
    pairs = zip_longest(sub_pool(own + scoped, 7), sub_pool(["memory/entities/"], 30))
    coverage = list(dict.fromkeys(at for pair in pairs for at in pair if at is not None))

    def phases(pins, slots):
        taken = []

        def take(candidates, picks, size):
            for at in candidates:
                is_free = not any(at == had or repeats(items[at], items[had]) for had in taken)
                if picks > 0 and len(taken) < size and is_free:
                    taken.append(at)
                    picks -= 1

        take([at for at in merged if at in pins], n, n)
        for pool, quota in pools:
            take(pool, quota, n - slots)
        take(merged, n, n - slots)
        take(coverage, slots, n)
        take(merged, n, n)
        return sorted(taken, key=lambda at: -score[at])

    return phases({at for at in phases(set(), 0) if (items[at]["pain"] or 0) >= 0.9}, 2)
