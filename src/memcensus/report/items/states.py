"""Each item's state and the main reason for it, for `explain` and for the items page."""

from collections.abc import Iterator, Mapping
from string import Template

from memcensus.core.sql import Connection
from memcensus.warehouse import models, published
from memcensus.warehouse.evidence import NOT_MEASURABLE, Evidence
from memcensus.warehouse.published import Row

WORDS = {
    "item": "item",
    "items": "items",
    "brief": "brief",
    "briefs": "briefs",
    "search": "search",
    "searches": "searches",
    "no_record": "no record",
    "index": "the index file",
}
_PASSED_OVER = "Coverage slots pass it over: "
# An item's reason is the first of these whose condition holds.
REASONS = {
    "served_after_deletion": (
        "state = 'deleted' and greatest(brief_last_at, search_last_at) > gone_by",
        "It was still served after it was deleted.",
    ),
    "deleted": ("state = 'deleted'", "It is gone from the store."),
    "newer_than_audit": (
        "state = 'newer_than_audit'",
        "It was first seen after the snapshot of this audit.",
    ),
    "only_indexed": (
        "state = 'in_no_snapshot' and coalesce(listing, retrieval) is not null",
        "It has an entry in an index, but it is not in the store.",
    ),
    "in_no_snapshot": (
        "state = 'in_no_snapshot' and $has_corpus",
        "No snapshot holds this id: it was deleted before one was taken, or the sources do not "
        "use the same ids.",
    ),
    "probes_only": (
        "status = 'served_this_week' and organic_requests = 0",
        "Only probes were served it this week.",
    ),
    "served_stale": (
        "status = 'served_this_week' and (is_superseded or is_expired)",
        "It was served this week, and is now replaced or expired.",
    ),
    "in_both": (
        "brief_requests > 0 and search_requests > 0",
        "It is in this week's {briefs} and {searches}.",
    ),
    "in_briefs": ("brief_requests > 0", "It is in this week's {briefs}."),
    "in_searches": ("search_requests > 0", "It is in this week's {searches}."),
    "delivered_unlogged": ("unlogged > 0", "It was delivered this week without being logged."),
    "superseded": ("is_superseded", "Another {item} has replaced it."),
    "expired": ("is_expired", "It is past its expiry."),
    "not_listed": ("listing = 'not in the index'", "It is not in {index}."),
    "beyond_cap": (
        "listing = 'past the loading cap'",
        "Its entry in {index} lies past the loading cap.",
    ),
    "not_indexed": ("retrieval = 'not in the index'", "It is not in the retrieval index."),
    "no_vector": ("retrieval = 'no vector'", "It has no vector in the retrieval index."),
    "reingested": (
        "earlier_item_id is not null",
        "The same content has a record under an earlier id.",
    ),
    "waits_its_turn": (
        "has_pool and (is_in_pool or is_in_unrouted_pool)",
        "It is in the coverage pool, whose {items} take turns.",
    ),
    "outside_paths": (
        "has_pool and not is_on_path",
        _PASSED_OVER + "its path matches none of the pool's patterns.",
    ),
    "below_floor": (
        "has_pool and not is_above_floor",
        _PASSED_OVER + "its importance and pain are below the floor.",
    ),
    "undated": ("has_pool and age_days is null", _PASSED_OVER + "it has no readable date."),
    "too_old": ("has_pool", _PASSED_OVER + "it is older than the pool's window."),
    "not_this_week": (
        "status = 'served_at_another_time'",
        "It has been served, but not in this week.",
    ),
    "counted_only": (
        "status = 'counted_only'",
        "Its counter shows that it was picked up, though no log does.",
    ),
    "never_picked": ("status = 'no_record'", "No log or counter shows that it reached an agent."),
    "not_measurable": ("true", "The sources do not show whether it is served."),
}
# The evidence that each of the query's switches needs.
_NEEDS = {
    "has_corpus": ["corpus"],
    "has_briefs": ["brief.events"],
    "has_searches": ["search.events"],
    "has_brief_ids": ["brief.events", "brief.ids"],
    "has_search_ids": ["search.events", "search.ids"],
    "has_search_reach": ["search.reach"],
    "has_exposure": ["exposure.reached"],
    "has_deliveries": ["delivery", "delivery.records"],
    "has_indexes": ["index"],
    "has_policy": ["salience", "pool", "corpus"],
}
_QUERY = """
    with versions as (
        select items.*, loads.as_of as seen_at,
            items.load_id <= coalesce(run.snapshot_id, 0) as is_audited,
            -- The last version that is not a removal, from the audited snapshots if they have one.
            (change <> 'removed')::int * 2e12 + is_audited::int * 1e12 + items.load_id as recency
        from archive.items as items
        semi join {wanted} using (item_id)
        join audit.loads as loads using (load_id)
        cross join audit.run as run
    ),
    stored as (
        select item_id, bool_or(is_audited) as is_audited,
            arg_max_null(path, recency) as path,
            coalesce(arg_max_null(kind, recency), '(none)') as kind,
            arg_max_null(coalesce(title, name), recency) as title,
            arg_max_null(owner_id, recency) as owner,
            arg_max_null(created_at, recency) as created_at,
            arg_max_null(access_count, recency) as stored_count,
            arg_max_null(last_accessed_at, recency) as last_accessed_at,
            min(seen_at) as first_seen_at,
            max(seen_at) filter (is_audited and change = 'changed') as changed_at,
            coalesce(arg_max_null(deleted_at, recency), max(seen_at) filter (is_audited)) as last_at
        from versions group by item_id
    ),
    serves as (
        select item_id, {totals} from int_serve_totals semi join {wanted} using (item_id)
        group by item_id
    ),
    week as (
        select item_id,
            sum(requests) filter (surface = 'brief' and $has_briefs)::bigint as brief_requests,
            sum(requests) filter (surface = 'search' and $has_searches)::bigint as search_requests,
            sum(organic_requests) as organic_requests
        from week_items semi join {wanted} using (item_id) group by item_id
    ),
    mismatches as (
        select item_id, count(*) filter (is_dropped) as dropped,
            count(*) filter (not is_dropped) as unlogged
        from (
            select unnest(string_split(dropped_ids, ', ')), true from delivery_requests
            union all
            select unnest(string_split(unlogged_ids, ', ')), false from delivery_requests
        ) as listed (item_id, is_dropped)
        where $has_deliveries group by item_id
    ),
    indexed as (
        select item_id, min(problem) filter (index_name = 'listing') as listing,
            min(problem) filter (index_name = 'retrieval') as retrieval
        from index_items where $has_indexes and problem is not null group by item_id
    ),
    live as (from item_exposure semi join {wanted} using (item_id)),
    system as (
        select
            exists (from audit.observations where evidence = 'counter')
                and exists (from item_exposure where access_count > 0) as has_counter,
            -- A request with no paths of its own draws its local sub-pool from the whole corpus.
            exists (
                from (
                    select distinct agent, scope from int_week_requests
                    where surface = 'brief' and not is_probe
                )
                where not exists (
                    from audit.path_patterns
                    where role = 'agent' and agent <> ''
                        or role = 'scope' and scope not in ('', global_scope)
                )
            ) as has_unrouted,
            local_window_days
        from audit.policy
    ),
    facts as (
        select item_id, stored.* exclude (item_id, is_audited, stored_count, last_at),
            serves.* exclude (item_id), week.* exclude (item_id), mismatches.* exclude (item_id),
            indexed.* exclude (item_id), stale.is_superseded, stale.is_expired,
            reingested_items.earlier_item_id,
            live.age_days, live.importance, live.pain, live.is_above_floor,
            case
                when live.item_id is not null then 'live'
                when stored.is_audited then 'deleted'
                when stored.item_id is not null then 'newer_than_audit'
                else 'in_no_snapshot'
            end as state,
            if(state = 'deleted', stored.last_at, null) as gone_by,
            if(has_counter, stored_count, null) as counter,
            case
                when brief_requests > 0 or search_requests > 0 then 'served_this_week'
                when brief_serves > 0 or search_serves > 0 then 'served_at_another_time'
                when if(state = 'live' and $has_exposure, live.is_exposed, counter > 0)
                    then 'counted_only'
                when unlogged > 0 then 'delivered_unlogged'
                when state = 'live' then if($has_exposure, 'no_record', 'not_measurable')
                -- Where the log's ids are not the corpus's, a missing row proves nothing.
                when $has_brief_ids or $has_search_ids or $has_search_reach and counter is not null
                    then 'no_record'
                else 'not_measurable'
            end as status,
            $has_policy and state = 'live' as has_pool,
            pool_items.item_id is not null as is_in_pool,
            has_unrouted and live.is_above_floor and live.age_days <= local_window_days
                as is_in_unrouted_pool,
            coalesce(live.path in (select path from int_pool_paths), false) as is_on_path
        from {wanted}
        left join stored using (item_id)
        left join live using (item_id)
        left join serves using (item_id)
        left join week using (item_id)
        left join mismatches using (item_id)
        left join indexed using (item_id)
        left join int_stale_items as stale using (item_id)
        left join reingested_items using (item_id)
        left join pool_items using (item_id)
        cross join system
    )
    select *, case {reasons} end as reason from facts
"""


def query(db: Connection, evidence: Evidence, wanted: str) -> str:
    """A row for each id in the column `item_id` of the relation that is named `wanted`."""
    totals = [
        f"{total} filter (surface = '{surface}' and $has_{plural}){cast} as {surface}_{name}"
        for surface, plural in (("brief", "briefs"), ("search", "searches"))
        for name, total, cast in (
            ("serves", "sum(slots)", "::bigint"),
            ("first_at", "min(first_served_at)", ""),
            ("last_at", "max(last_served_at)", ""),
        )
    ]
    text = _QUERY.format(
        wanted=wanted,
        totals=", ".join(totals),
        reasons=" ".join(f"when {when} then '{name}'" for name, (when, _) in REASONS.items()),
    )
    switches = {name: evidence.weakest(needs).is_measurable for name, needs in _NEEDS.items()}
    switches["has_policy"] &= fidelity(db, evidence)["basis"] != NOT_MEASURABLE
    switches["has_policy"] &= not models.why_not_copied(db, models.OF_POOL)
    return Template(text).substitute(switches)


def sentence(reason: str, words: Mapping[str, str] = WORDS) -> str:
    return REASONS[reason][1].format_map(words)


def fidelity(db: Connection, evidence: Evidence) -> Row:
    """Whether the policy describes the system, as far as replay has shown."""
    summary = published.first(db, "from replay_summary")
    # A ranker's own lists have no order, and say nothing about the policy.
    if not summary or summary["in_order"] is None or summary["fidelity"] is None:
        why = "" if summary else f" {evidence.weakest(['replay.run']).reason}"
        reason = f"Replay has not checked the policy against the log.{why}"
        return {"basis": "estimate", "reason": reason, "is_confirmed": False}
    found = f"replay reproduces {summary['matched']:,} of {summary['states']:,} briefs"
    if not evidence.weakest(["replay.states"]).is_measurable:
        reason = f"The policy does not describe this system: {found}."
        return {"basis": NOT_MEASURABLE, "reason": reason, "is_confirmed": False}
    reason = f"Each brief is composed at as-of under the policy, with which {found}."
    return {"basis": "estimate", "reason": reason, "is_confirmed": True}


def caveats(
    brief: str, is_search_seen: bool, exposure: str, words: Mapping[str, str] = WORDS
) -> Iterator[str]:
    """Why an item with no record may still have been served. `brief` and `exposure` are bases."""
    if brief == NOT_MEASURABLE:
        yield f"{capital(words['briefs'])} are not observed, so one may have held it."
    if not is_search_seen:
        yield f"{capital(words['searches'])} are not observed, so one may have returned it."
    if exposure == "estimate" or brief == "lower_bound":
        yield "The record is incomplete, so it may have been served unseen."


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
