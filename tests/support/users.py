"""A seeded, healthy system with many users, whose rows a test may then spoil."""

import random
from datetime import timedelta

import pyarrow as pa

from memcensus.core import sql
from memcensus.warehouse.evidence import Evidence
from tests.support import models
from tests.support.stores import AS_OF, START, at, write_lines

_OWN_MODELS = (
    "users_evidence",
    "isolation_evidence",
    "check_owner_isolation",
    "check_owners_served",
    "check_searches_find_results",
)
# Stand-ins for the models below those about users, which cost most of an audit's time.
_BELOW = f"""
    create schema audit;
    create table audit.run as select timestamp '{START}' as week_start, 9 as snapshot_id,
        timestamp '{AS_OF}' as window_end, window_end as as_of, window_end as checked_until,
        null::timestamp as last_audit_as_of, false as probes_without_agent;
    create table audit.loads as from (values (1, timestamp '{START}', 1), (2, '{AS_OF}', 1))
        as loads(load_id, as_of, snapshot_items);
    create table audit.probes as select null::text as request_id, 'monitor' as agent;
    create table audit.shared_owners as select 'everyone' as owner_id;
    create table audit.owners as select '{{user}}' as pattern, false as unowned_are_shared;
    create table audit.owner_aliases (user_id text, owner_id text);
    create table audit.exceptions (check_id text, subject text, owner text, last_day date);
    create table int_hashed_ids (hashed_id text, item_id text);
    create table audit.settings as
        select 'checks.searches_find_results.threshold' as key, 0.3 as value;
    create table audit.source_kinds (kind text, capability text);
    create table audit.blind_spots (kind text, subject text, note text);
    create table archive_gaps (subject text, is_in_week boolean, reason text);
    create table stg_holdouts (request_id text, is_withheld boolean);
    create table int_named_probes (source text, surface text, request_id text);
    create table int_canary_calls (request_id text, is_reported boolean);
    create table int_canary_echoes (request_id text);
    create table int_event_logs as select 'log' as source, 'search' as surface,
        (select max(ts) from requests) as last_event_at;
    create table int_surfaces as select 'search' as surface;
    create table exposure_evidence as
        select 'exposure.reached' as evidence_id, 'exact' as basis, null::text as reason;
    create table concentration_evidence as from exposure_evidence limit 0;
    create table stg_item_details as select id as item_id, user_id as owner_id, created_at, tokens,
        40 as size, coalesce(snapshot, 1) as snapshot_id, coalesce(change, 'added') as change,
        deleted_at from items;
    create table int_live_item_details as from stg_item_details
        qualify snapshot_id = max(snapshot_id) over (partition by item_id)
            and change <> 'removed' and deleted_at is null;
    create view int_live_items as from int_live_item_details;
    create table exposure_summary as select count(*) as live_items from int_live_items;
    create table item_exposure as select item_id,
        item_id in (select unnest(item_ids) from requests) as is_exposed from int_live_items;
    create table stg_requests as select *, 'log' as source, ts as requested_at,
        null::text as scope, null::text as session_id, len(item_ids) as slots,
        1 as load_id, false as is_lookup from requests;
    create table int_week_requests as select *, agent = 'monitor' as is_probe
        from stg_requests where ts >= '{START}';
    create table int_week_serves as select *, unnest(item_ids) as item_id from int_week_requests;
    create table stg_serves as select *, ts as served_at, unnest(item_ids) as item_id,
        false as is_cut from stg_requests;
    create table stg_searches as select 'calls' as source, request_id, ts as searched_at,
        result_count, agent as caller from searches;
"""
_TEXT, _TIME, _WHOLE = pa.string(), pa.timestamp("us"), pa.int64()
_CALL = {"request_id": _TEXT, "ts": _TIME, "agent": _TEXT}
_SCHEMAS = {
    "items": dict.fromkeys(("id", "user_id", "change"), _TEXT)
    | {"created_at": _TIME, "deleted_at": _TIME, "tokens": _WHOLE, "snapshot": _WHOLE},
    "requests": _CALL
    | {"surface": _TEXT, "user_id": _TEXT, "item_ids": pa.list_(_TEXT)}
    # What a recorder adds, here for all of a request's items.
    | {"owner_id": _TEXT, "writer_id": _TEXT, "is_user_from_filter": pa.bool_()},
    "searches": _CALL | {"result_count": _WHOLE},
}


class System:
    def __init__(self, seed=0, users=6, items=12, a_day=30, days=21, age_days=60, miss=0.0):
        """`miss` is the usual share of empty searches. Users differ in it, and in their traffic."""
        self.random = draw = random.Random(seed)
        names = [f"u{number}" for number in range(users)]
        born = AS_OF - timedelta(days=age_days)
        self.items, self.requests, self.searches = [], [], []
        owned = {name: [] for name in names}
        for name in names:
            for number in range(items):
                created_at = born + timedelta(days=draw.uniform(0, min(age_days, 10)))
                owned[name].append((f"{name}-{number}", created_at))
                self.items.append(
                    {"id": f"{name}-{number}", "user_id": name, "created_at": created_at}
                )
        misses = {name: miss * draw.uniform(0.5, 1.5) for name in names}
        weights = [draw.uniform(1, 3) for _ in names]
        for _ in range(a_day * days):
            (name,) = draw.choices(names, weights)
            when = AS_OF - timedelta(days=draw.uniform(0, days))
            held = [item for item, created_at in owned[name] if created_at < when]
            found = [] if draw.random() < misses[name] else draw.sample(held, min(3, len(held)))
            self.ask(name, found, when)
        self.requests.sort(key=lambda each: each["ts"])

    def ask(self, user, item_ids, when=None, agent="main", **recorded):
        number = len(self.requests)
        self.requests.append(
            {
                "request_id": f"r{number}",
                "ts": when or at(days=3, seconds=number * 7.001),
                "surface": "search",
                "agent": agent,
                "user_id": user,
                "item_ids": item_ids,
            }
            | recorded
        )
        return self

    def since(self, day=0):
        return [each for each in self.requests if each["ts"] >= at(days=day)]

    def repeat(self, requests, **delay):
        for each in requests:
            self.ask(each["user_id"], each["item_ids"], each["ts"] + timedelta(**delay))

    def count_results(self):
        self.searches = [
            {name: each[name] for name in _CALL} | {"result_count": len(each["item_ids"])}
            for each in self.requests
        ]

    def sources(self, folder):
        tables = {"items": self.items, "serves": self.requests, "searches": self.searches}
        for kind, rows in tables.items():
            if rows:
                texts = [
                    {k: str(v) if k in ("ts", "created_at") else v for k, v in row.items()}
                    for row in rows
                ]
                yield f"{kind}:{write_lines(folder / f'{kind}.jsonl', texts)}"

    def marts(self, settings="", only=_OWN_MODELS):
        """`settings` is SQL that changes the audit's tables."""
        db = sql.connect(threads="1")
        for name, schema in _SCHEMAS.items():
            db.register(name, pa.Table.from_pylist(getattr(self, name), pa.schema(schema)))
        db.execute(_BELOW + settings)
        models.build(db, *only)
        return Marts(db)

    def isolation(self, settings=""):
        """The status of owner_isolation."""
        marts = self.marts(settings, ("isolation_evidence", "check_owner_isolation"))
        if marts.rows("check_owner_isolation"):
            return "fail"
        if marts.basis("owners.isolation") == "exact":
            return "pass"
        return "skipped" if marts.basis("owners.isolation_seen") == "exact" else "blind"


class Marts:
    def __init__(self, db):
        self._db, self._evidence = db, Evidence(db)

    def rows(self, relation):
        return self._db.sql(f"from {relation}").to_arrow_table().to_pylist()

    def basis(self, evidence_id):
        return self._evidence.weakest([evidence_id]).basis

    def cross(self):
        return self.rows("owner_summary")[0]["cross_slots"], self.basis("owners.cross")

    def alarms(self):
        faults = {
            "owner_isolation": "check_owner_isolation",
            "owners_served": "check_owners_served where relative_share < 0.25",
            "searches_find_results": "check_searches_find_results where rise or week_share > 0.9",
            "requests_logged_once": "request_summary where unexplained_share > 0.02",
        }
        return {name for name, relation in faults.items() if self.rows(relation)}
