"""Telling apart the requests that share an id: after a restart, or from two hosts.

The archive has a row of `requests` wherever a file began a request. Rows with one id are one
request if they are of one instant and caller, or on the two sides of a rotation. Of several
requests, the first keeps the id, and the others are `ID #2`, `ID #3` and so on.
"""

from memcensus.archive.manifest import Gap, Manifest
from memcensus.archive.requests import LONGEST_REQUEST, with_restarts
from memcensus.archive.tables import SURFACES, TABLES
from memcensus.core import sql
from memcensus.core.sql import Connection, literal

_ID = "surface, request_id"
_CALL = f"source, {_ID}, caller"
# Who asked, as far as every request with the id says so.
_CALLER = "hash(if(has_agents, agent, ''), if(has_users, user_id, ''))"
# The rows of one request may be written this far apart, and this far across a rotation.
_AT_ONCE, _AT_ROTATION = "interval 50 millisecond", "interval 2 second"


def resolve(
    db: Connection, manifest: Manifest, requests: str, numbered: dict[str, str]
) -> tuple[dict[str, str], list[Gap]]:
    """Queries in place of the tables that have such ids, and the times where doubt remains."""
    # The canary's own calls are no log, and share their ids with the log on purpose.
    kinds = {
        x.source for load in manifest.loads for x in load.observations if x.evidence == "events"
    }
    is_log = f"source in [{', '.join(map(literal, kinds or ['']))}]"
    db.execute(f"""
        create or replace table archive.repeated_ids as
        select {_ID} from {requests} where {is_log} group by all having count(*) > 1
    """)
    if not sql.count(db, "archive.repeated_ids"):
        return {}, []
    is_repeated = f"{is_log} and ({_ID}) in (select ({_ID}) from archive.repeated_ids)"
    _find_starts(db, manifest, f"(from {requests} where {is_repeated})")
    _name_requests(db, f"(from {numbered['serves']} where {is_repeated})")
    queries = {
        "requests": f"""(
            from {requests} where not coalesce({is_repeated}, false) union all by name
            select * replace (own_id as request_id) from archive.named_requests
        )"""
    }
    gaps = _merged_requests(db)
    if sql.count(db, "archive.named_requests where own_id <> request_id"):
        queries["serves"] = f"""(
            from {numbered["serves"]} where not coalesce({is_repeated}, false) union all by name
            select * replace (own_id as request_id) from archive.named_serves
        )"""
        queries["deliveries"] = _name_responses(db, "deliveries", numbered["deliveries"])
        for table in (x for x in TABLES.values() if x.follows_up and manifest.files(x.name)):
            item = "" if "item_id" in table.columns else f"{table.follows_up} as item_id, "
            rows = f"""(
                select *, {table.time} as delivered_at, {item}null::varchar as agent
                from {numbered[table.name]}
            )"""
            queries[table.name] = _name_responses(db, table.name, rows)
        if sql.count(db, "archive.named_deliveries where delivered_at is null"):
            reason = "Request ids repeat, and deliveries have no time to tell them apart. Log one."
            gaps.append(
                Gap(
                    cause="shared",
                    reason=reason,
                    source=None,
                    subject="deliveries",
                    may_overcount=True,
                )
            )
    return queries, gaps


def _find_starts(db: Connection, manifest: Manifest, requests: str) -> None:
    """Fill `starts` with each time at which a caller began to use an id."""
    spans = [
        x for each in manifest.readings() for name, x in each.spans.items() if name in SURFACES
    ]
    db.execute("create or replace temp table edges (is_end boolean, edge timestamp)")
    for is_end, times in ((False, {x.first_at for x in spans}), (True, {x.last_at for x in spans})):
        listed = ", ".join(map(literal, times))
        db.execute(f"insert into edges select {is_end}, unnest([{listed}]::timestamp[])")
    retracted = [0, *(load.load_id for load in manifest.loads if load.is_retracted)]
    in_order = f"(partition by {_CALL} order by requested_at, load_id)"
    db.execute(f"""
        create or replace temp table starts as
        with callers as (
            select *, bool_and(agent is not null) over (partition by source, {_ID}) as has_agents,
                bool_and(user_id is not null) over (partition by source, {_ID}) as has_users,
                {_CALLER} as caller
            from {requests}
        ),
        ends as (
            select callers.*, coalesce(edge - requested_at <= {_AT_ROTATION}, false) as ends_file,
                requested_at in (select edge from edges where not is_end) as begins_file
            from callers asof left join (from edges where is_end) on requested_at <= edge
        ),
        marked as (
            select *, requested_at - lag(requested_at) over {in_order} as pause,
                begins_file and lag(ends_file) over {in_order}
                    or ends_file and lag(begins_file) over {in_order} as is_rotated,
                -- One of the two files may have cut its times to the minute.
                requested_at - date_trunc('minute', requested_at) as past_minute,
                pause is null or pause > {_AT_ONCE} and not (
                    is_rotated and (pause <= {_AT_ROTATION} or pause = past_minute)
                ) as is_start
            from ends
        )
        select {_CALL}, began_at, bool_and(has_agents) as has_agents,
            bool_and(has_users) as has_users, count(*) as pieces, max(slots) as most_slots,
            sum(slots) as all_slots,
            min(load_id) = max(load_id) as is_of_one_load,
            bool_or(ends_file) and bool_or(begins_file) as is_rotated,
            -- A later reading corrects an earlier one.
            unnest(arg_max(
                {{'agent': agent, 'scope': scope, 'id_origin': id_origin, 'is_probe': is_probe,
                    'user_id': user_id, 'session_id': session_id, 'load_id': load_id}},
                (load_id not in {retracted}, load_id, is_probe is true)
            ))
        from (
            select *, max(if(is_start, requested_at, null)) over {in_order} as began_at from marked
        )
        group by {_CALL}, began_at
    """)


def _name_requests(db: Connection, serves: str) -> None:
    placed = f"""(
        select serves.*, began_at from (
            select serves.*, {_CALLER} as caller
            from {serves} as serves
            left join (select distinct source, {_ID}, has_agents, has_users from starts)
                using (source, {_ID})
        ) as serves
        asof left join starts on serves.source = starts.source and serves.surface = starts.surface
            and serves.request_id = starts.request_id and serves.caller = starts.caller
            and serves.served_at >= starts.began_at
    )"""
    db.execute(f"""
        create or replace temp table placed as from {with_restarts(placed, f"{_CALL}, began_at")};

        create or replace table archive.named_requests as
        select starts.*, coalesce(restart, 1) as restart, coalesce(lists.slots, 0) as slots,
            coalesce(if(restart > 1, first_at, null), began_at) as requested_at,
            row_number() over (
                partition by {_ID} order by began_at, source, caller, restart
            ) as nth,
            if(nth = 1, request_id, request_id || ' #' || nth) as own_id
        from starts left join (
            select {_CALL}, began_at, restart, min(served_at) as first_at, count(*) as slots
            from placed group by all
        ) as lists using ({_CALL}, began_at);

        create or replace table archive.named_serves as
        select placed.*, coalesce(named.own_id, request_id) as own_id
        from placed left join archive.named_requests as named using ({_CALL}, began_at, restart)
    """)


def _merged_requests(db: Connection) -> list[Gap]:
    """Two files gave other items for one id at one instant, and no ranks tell two lists apart."""
    found = db.execute(f"""
        select source, surface, not is_of_one_load, min(request_id), min(began_at), max(began_at)
        from (
            select {_CALL}, began_at, is_of_one_load from archive.named_requests
            where pieces > 1 and not is_rotated group by all
            having sum(slots) > max(most_slots)
                and (max(restart) = 1
                    or (max(restart) = max(pieces) and sum(slots) < max(all_slots)))
        )
        group by all
    """).fetchall()
    return [
        Gap(
            cause="shared",
            reason=f"Two files give different items for one request id and time, such as "
            f"{example!r:.80}. They may be two requests. Log ids that are unique.",
            source=kind,
            subject=surface,
            first_at=first_at,
            last_at=last_at,
            may_overcount=is_edited,
        )
        for kind, surface, is_edited, example, first_at, last_at in found
    ]


def _name_responses(db: Connection, table: str, deliveries: str) -> str:
    """A response is to the latest request with its id. Of several then, to the one most like it."""
    is_reused = "request_id in (select request_id from archive.named_requests where nth > 1)"
    in_order = "(partition by request_id order by requested_at, own_id)"
    db.execute(f"""
        create or replace table archive.named_{table} as
        with calls as materialized (
            select *, max(if(is_start, requested_at, null)) over {in_order} as wave from (
                select request_id, own_id, agent, requested_at, coalesce(
                    requested_at - lag(requested_at) over {in_order} > {LONGEST_REQUEST}, true
                ) as is_start
                from archive.named_requests where {is_reused}
            )
        ),
        served as materialized (
            select request_id, own_id, item_id,
                row_number() over (partition by request_id, item_id order by min(served_at), own_id)
                    as copy
            from archive.named_serves group by request_id, own_id, item_id
        ),
        sent as materialized (
            select sent.*, wave, row_number() over (
                partition by sent.request_id, item_id, delivered_at order by number
            ) as copy
            from (from {deliveries} where {is_reused}) as sent
            asof left join calls on sent.request_id = calls.request_id
                and sent.delivered_at + interval 5 second >= calls.requested_at
        ),
        options as (
            select sent.number, sent.copy, calls.own_id, served.item_id is not null as is_served,
                coalesce(sent.agent <> calls.agent, false) as is_other_agent,
                calls.requested_at > delivered_at + interval 1 second as is_later,
                abs(epoch_us(delivered_at) - epoch_us(calls.requested_at)) as distance,
                count(served.item_id) over (partition by calls.own_id, delivered_at, sent.agent)
                    as overlap
            from sent join calls using (request_id, wave)
            left join served on calls.own_id = served.own_id and sent.item_id = served.item_id
        ),
        ranked as (
            select *, row_number() over (
                partition by number
                order by is_other_agent, is_later, is_served desc, overlap desc, distance, own_id
            ) as place, count(*) over (partition by number) as choices
            from options
        )
        select sent.* exclude (wave, copy),
            coalesce(ranked.own_id, served.own_id, sent.request_id) as own_id
        from sent
        left join ranked on sent.number = ranked.number and place = least(sent.copy, choices)
        left join served on sent.delivered_at is null and sent.request_id = served.request_id
            and sent.item_id = served.item_id and sent.copy = served.copy
    """)
    return f"""(
        from {deliveries} where not coalesce({is_reused}, false) union all by name
        select * replace (own_id as request_id) from archive.named_{table}
    )"""
