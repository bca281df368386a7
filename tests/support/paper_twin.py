"""A nox-mem store with the counts published in "Spare capacity, narrow surface".

The figures are the paper's authors' (github.com/totobusnello/memoria-nox, MIT licence). Their
corpus is not public, so only the published totals are real here. How kind, age, importance and
exposure combine in one item is arbitrary, and no ranker chose the briefs.
"""

from collections import Counter
from datetime import datetime, timedelta
from itertools import cycle, islice

from tests.support.stores import NoxStore

FIRST_BRIEF = datetime(2026, 6, 4, 17, 51, 26)
WEEK_START = datetime(2026, 8, 20)
AS_OF = datetime(2026, 8, 28, 9, 52, 8)
DAY = timedelta(days=1)

# Each breakdown gives (live items, exposed items).
BY_KIND = {
    "other": (32920, 3515),
    "team": (15308, 3327),
    "distilled": (14456, 2822),
    "daily": (3231, 798),
    "graph_node": (1046, 282),
    "lesson": (53, 53),
    "project": (43, 36),
    "shared": (40, 13),
    "digest": (25, 15),
    "feedback": (17, 12),
    "test": (14, 14),
    "person": (14, 8),
    "decision": (11, 4),
    "pending": (6, 0),
    "procedure": (3, 0),
}
# One age in days stands for each cohort: over 12 weeks, 4 to 12, 1 to 4, and under 1.
BY_AGE = {120: (61325, 8893), 50: (4553, 1540), 14: (1213, 460), 3: (96, 6)}
BY_FLOOR = {False: (53799, 7519), True: (13388, 3380)}
LIVE, EXPOSED = 67187, 10899
BY_SURFACE = {"brief": 1144, "both": 491, "search": 9264}
SLOTS, DELETED, DELETED_IN_WEEK = 583763, 152, 52

# The three items that are in every brief: id, source date, access count and last access.
CONSTANT = [
    (116467, "2026-04-21", 911, "2026-07-17T21:46:25.131Z"),
    (112241, "2026-04-25", 414, "2026-05-30T02:29:58.164Z"),
    (116107, "2026-04-25", 363, "2026-07-29T12:08:57.017Z"),
]
# The rest of the week's rank curve, as {slots: items with that many}.
MAIN_CURVE = {1322: 5, 664: 5, 661: 5, 660: 14, 618: 2, 339: 1, 321: 1}
COVERAGE_CURVE = {52: 4, 51: 41, 50: 93, 49: 18, 48: 4}
POOL, ABOVE_CONSTANT_WITHOUT_ACCESS = 108, 43
WEEK_BRIEFS, BRIEFS_A_DAY, BRIEF_SIZE, COVERAGE_SLOTS = 4627, 672, 10, 2
PROBES = ["19:58:17", "19:58:17", "19:58:18", "20:28:55", "20:28:56"]


def write_twin(path):
    """Write the store, and give it as a source."""
    constant, pool = _constant_items(), _pool_items()
    exposed = constant + pool
    exposed += [{"id": 400_000 + n} for n in range(EXPOSED - len(exposed))]
    unexposed = [{"id": 500_000 + n, "surface": None} for n in range(LIVE - EXPOSED)]
    _fill(exposed, "surface", BY_SURFACE)
    for field, counts in {"kind": BY_KIND, "age": BY_AGE, "is_above_floor": BY_FLOOR}.items():
        _fill(exposed, field, {value: reached for value, (_, reached) in counts.items()})
        _fill(unexposed, field, {value: n - reached for value, (n, reached) in counts.items()})

    others = exposed[len(constant) + len(pool) :]
    served = [item["id"] for item in others if item["surface"] != "search"]
    briefs = _briefs([item["id"] for item in constant], [item["id"] for item in pool], served)
    store = NoxStore(path).sql("begin")
    store.db.executemany(
        f"insert into chunks values ({', '.join('?' * 12)})", map(_row, exposed + unexposed)
    )
    store.db.executemany(
        "insert into brief_log values (null, ?, 'global', ?, ?, ?)",
        (
            (item, agent, when, f"b{number}")
            for number, (when, agent, items) in enumerate(sorted(briefs, key=lambda x: x[0]))
            for item in items
        ),
    )
    store.sql("commit").db.close()
    return store.source


def _constant_items():
    shared = {"kind": "team", "age": 120, "is_above_floor": True, "surface": "both"}
    return [
        shared
        | {"id": id, "importance": 0.8, "pain": 1, "dated": dated, "count": count, "last": last}
        for id, dated, count, last in CONSTANT
    ]


def _pool_items():
    shared = {"folder": "memory/entities", "age": 14, "is_above_floor": True, "surface": "brief"}
    pool = [shared | {"id": 300_000 + n} for n in range(POOL)]
    # This pain scores 0.695 without access, just above the constant items' 0.69.
    for item in pool[:ABOVE_CONSTANT_WITHOUT_ACCESS]:
        item["pain"] = 0.5
    # The constant items rank 1, 3 and 4 by salience, so one item scores between them.
    pool[0] |= {"surface": "both", "count": 500}
    return pool


def _fill(items, field, totals):
    """Set the field where it is missing, so that its values come to these totals."""
    left = Counter(totals) - Counter(item[field] for item in items if field in item)
    missing = [item for item in items if field not in item]
    for item, value in zip(missing, left.elements(), strict=True):
        item[field] = value


def _row(item):
    created = AS_OF - item["age"] * DAY
    is_searched = item["surface"] in ("search", "both")
    return (
        item["id"],
        f"{item.get('folder', 'notes')}/{item['id']}.md",
        f"memory{item['id']}",
        item["kind"],
        item.get("dated"),
        str(created),
        str(created),
        item.get("count", int(is_searched)),
        item.get("last", str(AS_OF - DAY) if is_searched else None),
        item.get("importance", 0.9 if item["is_above_floor"] else 0.4),
        item.get("pain"),
        None,
    )


def _briefs(constant, pool, served):
    """Every brief as (time, agent, ids). `served` has the other live ids that some brief holds."""
    live, deleted = iter(served), iter(range(1, DELETED + 1))
    main = _slots(live, MAIN_CURVE)
    coverage = _slots(iter([*pool, *islice(deleted, DELETED_IN_WEEK)]), COVERAGE_CURVE)
    # A probe has five items. One of them is served to nobody else in the week.
    probes = [
        (f"2026-08-26 {time}", None, [*constant, pool[number], next(live)])
        for number, time in enumerate(PROBES)
    ]
    left = main + coverage - Counter(pool[: len(PROBES)])

    # On the last two days the coverage slots go round the pool, and only the pool.
    week, rotation = [], cycle(pool)
    main_slots = BRIEFS_A_DAY * (BRIEF_SIZE - len(constant) - COVERAGE_SLOTS)
    for day in (5, 6):
        slots = Counter(list(main.elements())[day::7][:main_slots])
        slots.update(islice(rotation, BRIEFS_A_DAY * COVERAGE_SLOTS))
        left -= slots
        week += _timed(_deal(constant, slots, BRIEFS_A_DAY), WEEK_START + day * DAY, DAY)
    week += _timed(_deal(constant, left, WEEK_BRIEFS - len(week)), WEEK_START, 5 * DAY)

    # The rest of the log falls on both sides of the week, and goes round the remaining ids.
    count = SLOTS - sum(len(items) for _, _, items in week + probes)
    ids = list(islice(cycle([*live, *deleted]), count))
    rest = [ids[start : start + BRIEF_SIZE] for start in range(0, count, BRIEF_SIZE)]
    before = _timed(rest[BRIEFS_A_DAY:], FIRST_BRIEF, WEEK_START - FIRST_BRIEF)
    return before + week + probes + _timed(rest[:BRIEFS_A_DAY], WEEK_START + 7 * DAY, DAY)


def _slots(ids, curve):
    """Slots by id, for as many of the ids as the curve has places."""
    return Counter({next(ids): slots for slots in Counter(curve).elements()})


def _deal(constant, slots, briefs):
    """An id's slots are adjacent and go to successive briefs, so no brief holds it twice."""
    ids = list(slots.elements())
    return [constant + ids[number::briefs] for number in range(briefs)]


def _timed(briefs, start, span):
    times = (start + span * number / len(briefs) for number in range(len(briefs)))
    return [(f"{when:%F %T}", "ada", ids) for when, ids in zip(times, briefs, strict=True)]
