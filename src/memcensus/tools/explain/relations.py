"""Who received an item, what it did for them, and what duplicates or replaces it."""

from datetime import datetime

from memcensus.config.owners import USER
from memcensus.tools.explain import history
from memcensus.tools.explain.audit import Audit, is_known, lacking
from memcensus.warehouse.published import Row

_MOST_LISTED = 1000
_SERVES = """(
    select serves.* from stg_serves as serves
    semi join int_event_logs using (source, surface)
    where served_at < $as_of and (
        item_id = $id or item_id in (select hashed_id from int_hashed_ids where item_id = $id)
    )
)"""


def sections(audit: Audit, item_id: str, versions: list[Row]) -> dict[str, Row]:
    stored = [each for each in history.audited(audit, versions) if each["change"] != "removed"]
    item = stored[-1] if stored else None
    found = {"recipients": _recipients(audit, item_id, item["owner_id"] if item else None)}
    found |= _effect(audit, item_id)
    corpus = audit.basis("corpus")
    if item and is_known(corpus):
        return found | {
            "duplicates": _duplicates(audit, item, corpus),
            "replacement": _replacement(audit, item, corpus),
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
    logged = audit.rows("select distinct surface from int_event_logs order by all")
    if not logged:
        return lacking("No brief or search is logged.")
    return audit.basis(*(f"{x['surface']}.{need}" for x in logged for need in needs))


def _other_than(audit: Audit, owner: str, users: list[str]) -> list[str]:
    (pattern,) = (x["pattern"] for x in audit.rows("from audit.owners"))
    aliases = {x["user_id"]: x["owner_id"] for x in audit.rows("from audit.owner_aliases")}
    own = {x: [aliases[x]] if x in aliases else [x, pattern.replace(USER, x)] for x in users}
    return [each for each in users if owner not in own[each]]


def _recipients(audit: Audit, item_id: str, owner: str | None) -> Row:
    rows = audit.rows(
        f"""select user_id as user, agent, count(*) as serves,
            count(distinct session_id) as sessions,
            min(served_at) as first_at, max(served_at) as last_at
        from {_SERVES} group by all order by last_at desc, user_id, agent""",
        id=item_id,
        as_of=audit.as_of,
    )
    # Where the log's ids are not the corpus's, a missing row proves nothing.
    section = _logs(audit, "events", *([] if rows else ["ids"]))
    if not is_known(section):
        return section
    users = list(dict.fromkeys(each["user"] for each in rows if each["user"] is not None))
    is_shared = bool(audit.first("from audit.shared_owners where owner_id = $owner", owner=owner))
    others = [] if owner is None or is_shared else _other_than(audit, owner, users)
    return section | {
        "owner": owner,
        "is_shared": is_shared,
        "users": len(users),
        "other_users": len(others),
        "other_user_ids": others[:_MOST_LISTED],
        "callers": len(rows),
        "latest": [x | {"sessions": x["sessions"] or None} for x in rows[:_MOST_LISTED]],
    }


def _duplicates(audit: Audit, item: Row, section: Row) -> Row:
    if item["content_hash"] is None:
        return lacking("No source gives its content.")
    if item["size"] == 0:
        return lacking("It has no content to compare.")
    rows = audit.rows(
        """select item_id, created_at, count(*) over () as items from int_live_item_details
        where content_hash = $hash and owner_id is not distinct from $owner and item_id <> $id
        order by created_at, item_id limit $most""",
        hash=item["content_hash"],
        owner=item["owner_id"],
        id=item["item_id"],
        most=_MOST_LISTED,
    )
    oldest = [{name: each[name] for name in ("item_id", "created_at")} for each in rows]
    return section | {
        "owner": item["owner_id"],
        "items": rows[0]["items"] if rows else 0,
        "oldest": oldest,
    }


def _replacement(audit: Audit, item: Row, section: Row) -> Row:
    if not audit.first(
        """select 1 from stg_item_details where snapshot_id <= $snapshot and (
            superseded_by_id is not null or len(supersedes_ids) > 0 or expires_at is not null
        ) limit 1""",
        snapshot=audit.run["snapshot_id"],
    ):
        return lacking("No item is marked as superseded, or has an expiry.")
    item_id, named, expires_at = item["item_id"], item["superseded_by_id"], item["expires_at"]
    # The model says whether and since when it is stale. The other queries only name items.
    stale = audit.first("from int_stale_items where item_id = $id", id=item_id) or {}
    successors = audit.rows(
        """select item_id, created_at from int_live_item_details
        where item_id <> $id and (item_id = $named or list_contains(supersedes_ids, $id))
        order by created_at, item_id""",
        id=item_id,
        named=named,
    )
    marked = audit.rows(
        "select item_id from int_live_item_details where superseded_by_id = $id", id=item_id
    )
    replaces = {*(item["supersedes_ids"] or []), *(each["item_id"] for each in marked)}
    has_expired = stale.get("is_expired", False)
    times = [stale.get("replaced_at"), expires_at if has_expired else None]
    stale_at = min(filter(None, times), default=None)
    is_named_live = named in (item_id, *(each["item_id"] for each in successors))
    return section | {
        "replaced_by": successors,
        **{name: stale.get(name) for name in ("replaced_at", "is_dated", "latest_id", "ambiguity")},
        "missing_successor": None if is_named_live else named,
        "replaces": sorted(replaces - {item_id}),
        # Some stores write "never" as zero.
        "expires_at": expires_at if expires_at and expires_at.year > 1970 else None,
        "has_expired": has_expired,
        "stale_at": stale_at,
        "stale_serves": _serves_since(audit, item_id, stale_at) if stale_at else None,
    }


def _serves_since(audit: Audit, item_id: str, since: datetime) -> int | None:
    if not is_known(_logs(audit, "events", "ids")):
        return None
    (found,) = audit.rows(
        f"select count(*) as serves from {_SERVES} where served_at >= $since",
        id=item_id,
        as_of=audit.as_of,
        since=since,
    )
    return int(found["serves"])
