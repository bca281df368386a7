"""Which items the page holds, and their data as JSON. DuckDB writes it: there may be 100,000."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from memcensus.config import Config
from memcensus.core import sql
from memcensus.core.sql import Connection, identifier, literal
from memcensus.report.build import MOST_TABLE_ROWS
from memcensus.report.items.lists import Listing
from memcensus.report.links import names_item
from memcensus.report.view import USUAL_ROOM, Report
from memcensus.warehouse.evidence import Evidence

LONGEST_TEXT = 300
_MOST_NAMED = 10
_REASONS = ("reason", "explanation")
# The page's states. An item that is not live has its `state` there, and any other its `status`.
STATES = {
    "served_this_week": "served this week",
    "served_at_another_time": "served at another time",
    "counted_only": "counted only",
    "delivered_unlogged": "delivered unlogged",
    "no_record": "{no_record}",
    "not_measurable": "not measurable",
    "deleted": "deleted",
    "in_no_snapshot": "in no snapshot",
    "newer_than_audit": "newer than the audit",
}
_TIMES = (
    *("created_at", "first_seen_at", "changed_at", "gone_by", "last_accessed_at"),
    *("brief_first_at", "brief_last_at", "search_first_at", "search_last_at"),
    *("replaced_at", "expired_at"),
)
_VALUES = (
    *("brief_serves", "brief_requests", "search_serves", "search_requests", "counter"),
    *("dropped", "unlogged", "importance", "pain", "salience", "links_in", "links_out"),
    *("listing", "retrieval", "is_dated", "latest_id", "earlier_item_id", "actions"),
    *("recorded_slots", "used_slots", "effect", "flags", "copies", "recipients"),
)
# What only an opened item shows. The page parses one line of these when it is asked for.
DETAILS = (*_TIMES, *_VALUES)


@dataclass(frozen=True)
class Listed:
    # How many items and rows the whole list has.
    items: int
    rows: int
    columns: list[str]
    # JSON: for each row that the page holds, its item's place in the arrays, and then its cells.
    cells: str


@dataclass(frozen=True)
class Rows:
    items: int
    total: int
    # The sentence of each reason that occurs. The column has their places.
    reasons: dict[str, str]
    # JSON: an array for each column.
    columns: str
    lists: dict[str, Listed]
    # A line for each item, of JSON values between tabs.
    details: str


# Gives the `item_id` and `text` of those of these items that may be shown.
Texts = Callable[[list[str]], pa.Table]


def read(
    db: Connection, config: Config, report: Report, listings: list[Listing], texts: Texts | None
) -> Rows:
    evidence = Evidence(db)
    total = _choose(db, config.report.max_items, listings)
    db.execute(f"""
        create temp table shown as
        select chosen.rowid as place, item_status.*,
            round(scores.salience, 4) as salience, records.links_in, records.links_out,
            todo.action, todo.actions, todo.keep_id, uses.recorded_slots, uses.used_slots,
            effects.effect, flagged.flags, copies.copies, recipients.recipients
        from item_status
        join chosen using (item_id)
        left join (from item_salience semi join chosen using (item_id)) as scores using (item_id)
        left join store_records as records using (item_id)
        left join (from item_use where {evidence.weakest(["use.ever"]).is_measurable}) as uses
            using (item_id)
        left join (
            select item_id, string_agg(action, ' ' order by action) as action,
                list([action, reason, keep_id] order by action) as actions, min(keep_id) as keep_id
            from actions semi join chosen using (item_id) group by item_id
        ) as todo using (item_id)
        left join (
            select item_id, struct_pack(verdict, reason, in_words) as effect
            from item_effects
        ) as effects using (item_id)
        left join (
            select item_id, list([flag, says, other_item_id] order by flag, other_item_id) as flags
            from item_flags semi join chosen using (item_id) group by item_id
        ) as flagged using (item_id)
        left join (
            select unnest(ids) as item_id, copies from (
                select list_prepend(same_as_item_id, list(item_id order by item_id)) as ids,
                    struct_pack(others := count(*), item_id := ids[:{_MOST_NAMED}]) as copies
                from item_copies group by same_as_item_id
            )
        ) as copies using (item_id)
        left join (
            select item_id, struct_pack(
                total := count(*),
                latest := max_by(
                    struct_pack(user_id, agent, serves, last_at := epoch(last_at)::bigint),
                    last_at, {_MOST_NAMED}
                )
            ) as recipients
            from (
                select item_id, user_id, agent, count(*) as serves, max(served_at) as last_at
                from item_serves semi join chosen using (item_id)
                where served_at >= timestamp {literal(report["week"])} and not is_cut
                    and coalesce(user_id, agent) is not null
                group by all
            ) group by item_id
        ) as recipients using (item_id)
        order by place
    """)
    if not config.report.titles:
        db.execute("update shown set title = null")
    if texts:
        named = [item_id for (item_id,) in db.execute("select item_id from ranked").fetchall()]
        db.register("texts", texts(named))
        db.execute(
            "update shown set title = texts.text from texts where shown.item_id = texts.item_id"
        )
        db.unregister("texts")
    said = db.execute("select distinct reason, explanation from shown order by explanation")
    reasons = dict(said.fetchall())
    state = "if(state = 'live', status, state)"
    columns = {
        "id": "item_id",
        "title": _clipped("title"),
        "path": _clipped("nullif(path, item_id)"),
        "kind": "kind",
        "owner": "owner",
        "age": "floor(age_days)::bigint",
        "state": _code(state if evidence.weakest(["corpus"]).is_measurable else "status", STATES),
        "reason": _code("reason", reasons),
        "action": "action",
        "keep": "keep_id",
    }
    arrays = [f'"{name}":[{_joined(db, _json(x), ",")}]' for name, x in columns.items()]
    cells = [f"epoch({name})::bigint::varchar" for name in _TIMES]
    cells += [f"to_json({name})::varchar" for name in _VALUES]
    line = f"concat({', chr(9), '.join(cells)})"
    return Rows(
        items=sql.count(db, "shown"),
        total=total,
        reasons=reasons,
        columns="{" + ",".join(arrays) + "}",
        lists={x.id: _listed(db, x, config.report.max_items) for x in listings if x.item_column},
        details=_joined(db, line, "\n"),
    )


def _is_urgent(listing: Listing) -> bool:
    return listing.is_of_finding or listing.id == "actions"


def _listed(db: Connection, listing: Listing, most: int) -> Listed:
    item = f"own.{identifier(listing.item_column or '')}"
    counts = f"select count(distinct {item}), count({item}) from {listing.table} as own"
    ((items, rows),) = db.execute(counts).fetchall()
    # A long list that is only for reference would double the page's size.
    shown = listing.headings if _is_urgent(listing) or rows <= MOST_TABLE_ROWS else {}
    columns = [x for x in shown if x not in (listing.item_column, "title")]
    # The page has each item's own reason already, and 0 stands for it.
    reason = "if(own.{0}::varchar = shown.explanation, to_json(0), to_json(own.{0}))"
    own = ((reason if x in _REASONS else "own.{}").format(identifier(x)) for x in columns)
    cells = ", ".join(["shown.place", *own])
    query = f"""(
        select json_array({cells})::varchar as cells
        from {listing.table} as own join shown on {item}::varchar = shown.item_id
        order by own.rowid limit {most}
    )"""
    text = _joined(db, "cells", ",", query)
    return Listed(items, rows, columns, f"[{text}]")


def _choose(db: Connection, most: int, listings: list[Listing]) -> int:
    """Make the tables `ranked` and `chosen`, and count the items there are to choose from."""
    db.execute("create temp table named (item_id varchar, position bigint, tier int)")
    for each in listings:
        tier = int(not _is_urgent(each))
        if each.item_column:
            column = identifier(each.item_column)
            db.execute(f"""
                insert into named select {column}::varchar, rowid, {tier} from {each.table}
            """)
        # The other items of the rows that a report may show, such as the copy to keep.
        if others := [x for x in each.columns if names_item(x) and x != each.item_column]:
            ids = ", ".join(f"{identifier(name)}::varchar" for name in others)
            db.execute(f"""
                insert into named select unnest([{ids}]), rowid, {tier}
                from {each.table} where rowid < {MOST_TABLE_ROWS}
            """)
    db.execute(f"""
        create temp table ranked as
        -- The first rows of every list are in the report, which links to them.
        select item_id, min(if(position < {USUAL_ROOM.rows}, 0, 1 + tier) * 1e12 + position) as rank
        from named where item_id is not null group by item_id;

        create temp view known as
        select item_id, state from item_status
        -- Of the items that are newer than the audit, only those that it has met.
        where state <> 'newer_than_audit' or item_id in (select item_id from ranked)
            or coalesce(brief_serves, search_serves, unlogged) is not null;

        create temp table chosen as
        select item_id from (
            from known left join ranked using (item_id)
            order by rank nulls last, state <> 'live', hash(item_id) limit {most}
        )
        order by try_cast(item_id as bigint), item_id
    """)
    return sql.count(db, "known")


def _clipped(text: str) -> str:
    return f"if(length({text}) > {LONGEST_TEXT}, left({text}, {LONGEST_TEXT - 1}) || '…', {text})"


def _code(value: str, names: Iterable[str]) -> str:
    return f"list_position([{', '.join(map(literal, names))}], {value}) - 1"


def _json(value: str) -> str:
    return f"coalesce(to_json({value})::varchar, 'null')"


def _joined(db: Connection, text: str, separator: str, rows: str = "shown") -> str:
    """Arrow joins the rows in the table's order, where an ordered aggregate would sort again."""
    texts = db.sql(f"select {text} from {rows}").to_arrow_table().column(0).cast(pa.large_string())
    whole = pa.LargeListArray.from_arrays([0, len(texts)], texts.combine_chunks())
    return str(pc.binary_join(whole, pa.scalar(separator, pa.large_string()))[0].as_py())
