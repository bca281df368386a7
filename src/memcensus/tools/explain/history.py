"""What the snapshots and the logs hold of one item."""

from memcensus.archive.redaction import HASHED, MARK, label_key
from memcensus.tools.explain.audit import Audit, is_known, lacking
from memcensus.warehouse.published import Row

_SHOWN = ("path", "kind", "importance", "pain", "access_count", "retention_days", "size")
_TIMES = ("created_at", "updated_at", "content_at", "last_accessed_at", "deleted_at")
# A change to these is reported, but never their text.
_NAMED_ONLY = {"content_hash": "content", "name_key": "name", "title_key": "title"}


def versions(audit: Audit, item_id: str) -> list[Row]:
    return audit.rows(
        f"""select items.*, loads.as_of as seen_at,
            {label_key("name")} as name_key, {label_key("title")} as title_key
        from archive.items as items join audit.loads as loads using (load_id)
        where item_id = $id order by load_id""",
        id=item_id,
    )


def audited(audit: Audit, every: list[Row]) -> list[Row]:
    """The versions up to the audit's snapshot."""
    return [each for each in every if each["load_id"] <= (audit.run["snapshot_id"] or 0)]


def identity(audit: Audit, item_id: str, every: list[Row], with_title: bool) -> Row:
    known = audited(audit, every)
    stored = [each for each in known or every if each["change"] != "removed"]
    last = stored[-1] if stored else {}
    item = {"item_id": item_id} | {name: last.get(name) for name in (*_SHOWN, *_TIMES)}
    if with_title:
        title = last.get("title") or last.get("name")
        item["title"] = None if title and title.startswith(HASHED) else title
    state = audit.state(item_id)
    gone = {"gone_by": state["gone_by"]} if state["state"] == "deleted" else {}
    return item | {"state": state["state"]} | gone


def snapshots(audit: Audit, every: list[Row]) -> Row:
    section = audit.basis("corpus")
    if not is_known(section):
        return section
    changes = []
    before: Row = {}
    for now in audited(audit, every):
        fields = _differences(before, now) if before and now["change"] == "changed" else []
        if now["change"] != "refreshed":
            changes.append({"seen_at": now["seen_at"], "change": now["change"], "fields": fields})
        before = now
    return section | {"snapshots": audit.run["snapshots"], "changes": changes}


def _differences(before: Row, now: Row) -> list[Row]:
    shown = [
        {"field": name, "before": before[name], "after": now[name]}
        for name in (*_SHOWN, *_TIMES)
        if before[name] != now[name]
    ]
    return shown + [
        {"field": label}
        for name, label in _NAMED_ONLY.items()
        if before[name] != now[name] and now[name.removesuffix("_key")] != MARK
    ]


def serves(audit: Audit, item_id: str) -> dict[str, Row]:
    """By surface. Weeks begin on the audited week's first day."""
    weeks = audit.rows(
        """select surface,
            time_bucket(interval 7 day, served_at, $start::timestamp)::date as week,
            count(*) as serves, min(served_at) as first_at, max(served_at) as last_at
        from int_serves where item_id = $id group by all order by week""",
        id=item_id,
        start=audit.run["week_start"],
    )
    return {
        surface: _surface(audit, item_id, surface, [x for x in weeks if x["surface"] == surface])
        for surface in ("brief", "search")
    }


def _surface(audit: Audit, item_id: str, surface: str, weeks: list[Row]) -> Row:
    # Where the log's ids are not the corpus's, a missing row proves nothing.
    section = audit.basis(f"{surface}.events", *([] if weeks else [f"{surface}.ids"]))
    if not is_known(section):
        return section
    (week,) = audit.rows(
        """select count(*) as week_requests,
            coalesce((select requests from week_items
                where surface = $surface and item_id = $id), 0) as week_requests_with_it,
            coalesce((select organic_requests from week_items
                where surface = $surface and item_id = $id), 0) as week_organic_requests_with_it
        from int_week_requests where surface = $surface""",
        surface=surface,
        id=item_id,
    )
    return (
        section
        | week
        | {
            "serves": sum(each["serves"] for each in weeks),
            "first_at": weeks[0]["first_at"] if weeks else None,
            "last_at": weeks[-1]["last_at"] if weeks else None,
            "weeks": [{"week": each["week"], "serves": each["serves"]} for each in weeks],
        }
    )


def counter(audit: Audit, item: Row) -> Row:
    if not audit.first("from audit.observations where evidence = 'counter'"):
        return lacking("No source keeps an access counter.")
    if item["access_count"] is None:
        return lacking("No snapshot has a count for this item.")
    if not audit.first("select 1 from item_exposure where access_count > 0 limit 1"):
        return lacking("The counter is zero for every live item, as a dead one would be.")
    section = audit.basis("search.reach")
    return section | {name: item[name] for name in ("access_count", "last_accessed_at")}


def exposure(audit: Audit, item_id: str) -> Row:
    """A live item's exposure flags, as the audit computed them."""
    section = audit.basis("exposure.reached")
    found = audit.first(
        """select is_exposed, in_brief, in_search, earlier_item_id
        from item_exposure left join reingested_items using (item_id) where item_id = $id""",
        id=item_id,
    )
    if not found:
        return lacking("The census counts only the items of the snapshot.")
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


def delivery(audit: Audit, item_id: str) -> Row:
    section = audit.basis("delivery", "delivery.records")
    if not is_known(section):
        return section
    (counts,) = audit.rows(
        """with logged as (
            select contains(', ' || dropped_ids || ', ', ', ' || $id || ', ') as is_dropped
            from delivery_requests
            where request_id in (select request_id from int_week_serves where item_id = $id)
        )
        select count(*) as logged, count(*) filter (is_dropped) as dropped,
            (select count(*) from delivery_requests
                where contains(', ' || unlogged_ids || ', ', ', ' || $id || ', ')) as unlogged
        from logged""",
        id=item_id,
    )
    return section | counts
