"""The waste models over rows that a test gives, with no extract and none of the other marts."""

import json

import pyarrow as pa

from memcensus.archive.tables import TABLES
from memcensus.project.checks import catalog
from memcensus.sources.item_rows import RETIRING
from tests.support import models
from tests.support.stores import AS_OF, START, at

CHECKS = ("few_duplicates", "stale_served", "tokens_spread", "deletions_marked", "kinds_stable")
_SLOTS = pa.schema(
    {"surface": pa.string(), "request_id": pa.string(), "item_id": pa.string()}
    | {"requested_at": pa.timestamp("us"), "is_probe": pa.bool_(), "user_id": pa.string()}
)
_ITEMS = TABLES["items"].schema
for _name, _type in {"change": pa.string(), "source": pa.string(), "load_id": pa.int64()}.items():
    _ITEMS = _ITEMS.append(pa.field(_name, _type))
_STAND_INS = f"""
    update audit.run set baseline_id = 1, snapshot_id = 2;
    create or replace table audit.loads as
    from values (1::bigint, timestamp '{START}', 1), (2, timestamp '{AS_OF}', 1)
        as loads (load_id, as_of, snapshot_items);
    create table changes as from archive.items limit 0;
    create or replace view archive.items as from main.changes;
    create table int_week_serves (surface text, request_id text, item_id text,
        requested_at timestamp, is_probe boolean, user_id text);
    create view int_week_requests as
    select distinct * exclude (item_id), 'serves' as source, null::text as session_id
    from int_week_serves;
    create view stg_requests as select *, false as is_lookup, null as agent from int_week_requests;
    create table int_named_probes (source text, surface text, request_id text);
    create table int_canary_echoes (request_id text);
    create view week_items as
    select surface, item_id, true as is_live, count(*) filter (not is_probe) as organic_slots,
        count(distinct request_id) filter (not is_probe) as organic_requests
    from int_week_serves group by all;
    create view history_summary as select count(*) as baseline_items from changes where load_id = 1;
    create view int_surfaces as select unnest(['brief', 'search']) as surface;
    create table int_record_versions (item_id text, twin_id text, is_live boolean default true);
    create view store_records as from int_record_versions;
    create table index_items (item_id text, index_name text, problem text, position bigint);
    create table int_index_entries (item_id text, index_name text, chunks bigint);
"""


def item(item_id, **fields):
    row = {"item_id": item_id, "content_hash": item_id, "size": 80, "kind": "fact"}
    row |= {"merge_key": "one scope", "attributes": json.dumps({"declared": RETIRING})}
    return row | {"created_at": at(days=-30), "source": "items"} | fields


def request(number, item_ids, when=None, **fields):
    row = {"surface": "search", "request_id": str(number), "requested_at": when or at(days=3)}
    return [row | {"item_id": each, "is_probe": False} | fields for each in item_ids]


def _judged_column(check):
    return catalog()[check].expectations[f"check_{check}"][0].kwargs["column"]


class World:
    def __init__(self, folder):
        (folder / "items.csv").write_text("id\na\n")
        self.db = models.extracted(folder, "items:items.csv")
        self.db.execute(_STAND_INS)
        models.build(self.db, "stg_item_changes", "stg_item_details")
        self.db.execute("begin")

    def set(self, items, slots=(), before=None, sql=None):
        """Replace the week: its last snapshot, its slots, and its first if that differs."""
        first = {x["item_id"]: x for x in (items if before is None else before)}
        last = {x["item_id"]: x for x in items}
        changes = [x | {"change": "added", "load_id": 1} for x in first.values()]
        for key in first.keys() | last.keys():
            if first.get(key) != last.get(key):
                change = "removed" if key not in last else "changed" if key in first else "added"
                row = last.get(key, {"item_id": key, "source": "items"})
                changes.append(row | {"change": change, "load_id": 2})
        self.db.execute("rollback; begin")
        for table, rows in {
            "changes": pa.Table.from_pylist(changes, _ITEMS),
            "int_week_serves": pa.Table.from_pylist(list(slots), _SLOTS),
        }.items():
            self.db.register("given", rows)
            self.db.execute(f"insert into {table} by name from given")
        if sql:
            self.db.execute(sql)
        return self

    def rows(self, model):
        models.build(self.db, model)
        return self.db.sql(f"from {model}").to_arrow_table().to_pylist()

    def one(self, model, columns):
        (row,) = self.rows(model)
        return tuple(row[name] for name in columns.split())

    def actions(self):
        return {x["item_id"]: (x["action"], x["keep_id"]) for x in self.rows("actions")}

    def bases(self, evidence_id):
        return {x["basis"] for x in self.rows("waste_evidence") if x["evidence_id"] == evidence_id}

    def alarms(self, *checks):
        return {
            check
            for check in checks or CHECKS
            for row in self.rows(f"check_{check}")
            if (row[_judged_column(check)] or 0) > catalog()[check].threshold
        }
