"""What the snapshots and the logs hold of one item. An `item` is its row of item_status."""

from memcensus.archive.redaction import MARK, label_key
from memcensus.tools.explain.audit import Audit, is_known, lacking
from memcensus.warehouse.published import Row

_FIELDS = (
    *("path", "kind", "importance", "pain", "access_count", "retention_days", "size"),
    *("created_at", "updated_at", "content_at", "last_accessed_at", "deleted_at"),
)
# A change to these is reported, but never their text.
_NAMED_ONLY = {"content_hash": "content", "name_key": "name", "title_key": "title"}


def versions(audit: Audit, item_id: str) -> dict[int, Row]:
    """By load."""
    rows = audit.rows(
        f"""select items.*, loads.as_of as seen_at,
            {label_key("name")} as name_key, {label_key("title")} as title_key
        from archive.items as items join audit.loads as loads using (load_id)
        where item_id = $id order by load_id""",
        id=item_id,
    )
    return {each["load_id"]: each for each in rows}


def identity(item: Row, stored: Row, with_title: bool) -> Row:
    own = ["state", *["title"] * with_title, *["gone_by"] * (item["state"] == "deleted")]
    fields = {name: stored.get(name) for name in _FIELDS}
    return {"item_id": item["item_id"]} | fields | {name: item[name] for name in own}


def snapshots(audit: Audit, every: dict[int, Row]) -> Row:
    section = audit.basis("corpus")
    if not is_known(section):
        return section
    changes = []
    before: Row = {}
    for now in (each for load_id, each in every.items() if load_id <= audit.run["snapshot_id"]):
        fields = _differences(before, now) if before and now["change"] == "changed" else []
        if now["change"] != "refreshed":
            changes.append({"seen_at": now["seen_at"], "change": now["change"], "fields": fields})
        before = now
    return section | {"snapshots": audit.run["snapshots"], "changes": changes}


def _differences(before: Row, now: Row) -> list[Row]:
    shown = [
        {"field": name, "before": before[name], "after": now[name]}
        for name in _FIELDS
        if before[name] != now[name]
    ]
    return shown + [
        {"field": label}
        for name, label in _NAMED_ONLY.items()
        if before[name] != now[name] and now[name.removesuffix("_key")] != MARK
    ]


def serves(audit: Audit, item: Row, surface: str) -> Row:
    """Weeks begin on the audited week's first day."""
    total = item[f"{surface}_serves"]
    # Where the log's ids are not the corpus's, a missing row proves nothing.
    section = audit.basis(f"{surface}.events", *([] if total else [f"{surface}.ids"]))
    if not is_known(section):
        return section
    weeks = audit.rows(
        """select time_bucket(interval 7 day, served_at, $start::timestamp)::date as week,
            count(*) as serves
        from own_serves where surface = $surface and not is_cut group by all order by week""",
        surface=surface,
        start=audit.run["week_start"],
    )
    organic = audit.first(
        "select organic_requests from week_items where surface = $surface and item_id = $id",
        surface=surface,
        id=item["item_id"],
    )
    return section | {
        "week_requests": sum(x["requests"] for x in audit.callers if x["surface"] == surface),
        "week_requests_with_it": item[f"{surface}_requests"] or 0,
        "week_organic_requests_with_it": organic["organic_requests"] if organic else 0,
        "serves": total or 0,
        "first_at": item[f"{surface}_first_at"],
        "last_at": item[f"{surface}_last_at"],
        "weeks": weeks,
    }


def counter(audit: Audit, item: Row, stored: Row) -> Row:
    if item["counter"] is not None:
        found = {"access_count": item["counter"], "last_accessed_at": item["last_accessed_at"]}
        return audit.basis("search.reach") | found
    if not audit.first("from audit.observations where evidence = 'counter'"):
        return lacking("No source keeps an access counter.")
    if stored.get("access_count") is None:
        return lacking("No snapshot has a count for it.")
    return lacking("The counter is zero everywhere, as a dead one would be.")


def exposure(audit: Audit, item: Row) -> Row:
    section = audit.basis("exposure.reached")
    flags = "select is_exposed, in_brief, in_search from item_exposure where item_id = $id"
    if not (found := audit.first(flags, id=item["item_id"])):
        return lacking(f"The census counts only the {audit.words['items']} of the snapshot.")
    found["earlier_item_id"] = item["earlier_item_id"]
    return section | found if is_known(section) else section


def use(audit: Audit, item_id: str) -> dict[str, Row]:
    """No section for a system that has no use records."""
    if not audit.first("from use_summary"):
        return {}
    section = audit.basis("use.ever")
    if not is_known(section):
        return {"use": section}
    counts = audit.first(
        """select recorded_slots, used_slots, week_recorded_slots, week_used_slots, last_used_at
        from item_use where item_id = $id""",
        id=item_id,
    )
    unknown = lacking("No request that was served it has a use record.")
    return {"use": section | counts if counts else unknown}


def delivery(audit: Audit, item: Row) -> Row:
    section = audit.basis("delivery", "delivery.records")
    if not is_known(section):
        return section
    (logged,) = audit.rows("""select count(*) as logged from delivery_requests
        where request_id in (select request_id from own_serves)""")
    return section | logged | {name: item[name] or 0 for name in ("dropped", "unlogged")}
