"""Who received an item, what it did for them, and what duplicates or replaces it."""

from memcensus.core import sql
from memcensus.tools.explain.audit import Audit, is_known, lacking
from memcensus.warehouse.published import Row

_MOST_LISTED = 1000
# The stored fields of the other live items.
_OTHERS = """(
    from archive.items semi join (
        select item_id, version_id as load_id from item_status where state = 'live'
    ) using (item_id, load_id)
    where item_id <> $id
)"""


def sections(audit: Audit, item: Row, stored: Row) -> dict[str, Row]:
    found = {"recipients": _recipients(audit, item["owner"]), **_effect(audit, item["item_id"])}
    corpus = audit.basis("corpus")
    if item["state"] in ("live", "deleted"):
        return found | {
            "duplicates": _duplicates(audit, stored, corpus),
            "replacement": _replacement(audit, item, stored, corpus),
        }
    section = lacking("No snapshot of this audit holds it.") if is_known(corpus) else corpus
    return found | {"duplicates": section, "replacement": section}


def _effect(audit: Audit, item_id: str) -> dict[str, Row]:
    """No section for an item that no holdout has selected."""
    row = audit.first(
        "select * exclude (item_id) rename (reason as reason_unknown) from item_effects "
        "where item_id = $id",
        id=item_id,
    )
    return {"effect": audit.basis("holdout.logged") | row} if row else {}


def _logs(audit: Audit, *needs: str) -> Row:
    """The basis of a count over every surface that is logged."""
    logged = [x for x in ("brief", "search") if is_known(audit.basis(f"{x}.events"))]
    if not logged:
        return lacking("No {brief} or {search} is logged.".format_map(audit.words))
    return audit.basis(*(f"{surface}.{need}" for surface in logged for need in needs))


def _recipients(audit: Audit, owner: str | None) -> Row:
    rows = audit.rows(
        """select user_id as user, agent, count(*) as serves,
            nullif(count(distinct session_id), 0) as sessions,
            min(served_at) as first_at, max(served_at) as last_at
        from own_serves group by all order by last_at desc, user_id, agent"""
    )
    # Where the log's ids are not the corpus's, a missing row proves nothing.
    section = _logs(audit, "events", *([] if rows else ["ids"]))
    if not is_known(section):
        return section
    is_shared = bool(audit.first("from audit.shared_owners where owner_id = $owner", owner=owner))
    others = audit.rows(
        """select user_id from own_serves
        where user_owner_id <> $owner and (has_alias or user_id <> $owner)
        group by all order by max(served_at) desc, user_id""",
        owner=None if is_shared else owner,
    )
    return section | {
        "owner": owner,
        "is_shared": is_shared,
        "users": len({each["user"] for each in rows} - {None}),
        "other_users": len(others),
        "other_user_ids": [each["user_id"] for each in others[:_MOST_LISTED]],
        "callers": len(rows),
        "latest": rows[:_MOST_LISTED],
    }


def _duplicates(audit: Audit, stored: Row, section: Row) -> Row:
    if stored["content_hash"] is None:
        return lacking("No source gives its content.")
    if stored["size"] == 0:
        return lacking("It has no content to compare.")
    rows = audit.rows(
        f"""select item_id, created_at, count(*) over () as items from {_OTHERS}
        where content_hash = $hash and owner_id is not distinct from $owner
        order by created_at, item_id limit {_MOST_LISTED}""",
        hash=stored["content_hash"],
        owner=stored["owner_id"],
        id=stored["item_id"],
    )
    oldest = [{name: each[name] for name in ("item_id", "created_at")} for each in rows]
    items = rows[0]["items"] if rows else 0
    return section | {"owner": stored["owner_id"], "items": items, "oldest": oldest}


def _replacement(audit: Audit, item: Row, stored: Row, section: Row) -> Row:
    if not audit.first(
        """select 1 from archive.items where load_id <= $snapshot and (
            superseded_by_id is not null or len(supersedes_ids) > 0 or expires_at is not null
        ) limit 1""",
        snapshot=audit.run["snapshot_id"],
    ):
        return lacking(f"No {audit.words['item']} is marked as superseded, or has an expiry.")
    item_id, named, expires_at = item["item_id"], stored["superseded_by_id"], stored["expires_at"]
    # The mart says whether and since when it is stale. These queries only name items.
    successors = audit.rows(
        f"""select item_id, created_at from {_OTHERS}
        where item_id = $named or list_contains(supersedes_ids, $id)
        order by created_at, item_id""",
        id=item_id,
        named=named,
    )
    marked = audit.rows(f"select item_id from {_OTHERS} where superseded_by_id = $id", id=item_id)
    replaces = {*(stored["supersedes_ids"] or []), *(each["item_id"] for each in marked)}
    stale_at = min(filter(None, [item["replaced_at"], item["expired_at"]]), default=None)
    stale_serves = None
    if stale_at and is_known(_logs(audit, "events", "ids")):
        stale_serves = sql.count(audit.db, f"own_serves where served_at >= {sql.literal(stale_at)}")
    is_named_live = named in (item_id, *(each["item_id"] for each in successors))
    return section | {
        "replaced_by": successors,
        **{name: item[name] for name in ("replaced_at", "is_dated", "latest_id", "ambiguity")},
        "missing_successor": None if is_named_live else named,
        "replaces": sorted(replaces - {item_id}),
        # Some stores write "never" as zero.
        "expires_at": expires_at if expires_at and expires_at.year > 1970 else None,
        "has_expired": item["expired_at"] is not None,
        "stale_at": stale_at,
        "stale_serves": stale_serves,
    }


def flags(audit: Audit, item_id: str) -> Row | None:
    query = "select flag, other_item_id, says from item_flags where item_id = $id order by all"
    found = audit.rows(query, id=item_id)
    return {"basis": "exact", "reason": None, "flags": found} if found else None
