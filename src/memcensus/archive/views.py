"""The archive as the audit sees it: views over the rows that count."""

from collections.abc import Iterator

from memcensus.archive import active_rows, changes, ranges, reused_ids
from memcensus.archive.gathered import Stored
from memcensus.archive.manifest import Gap, Manifest
from memcensus.archive.requests import LONGEST_REQUEST
from memcensus.archive.store import Archive
from memcensus.archive.tables import SURFACE_LOGS, TABLES, Table
from memcensus.core.sql import Connection

_REQUEST = "source, surface, request_id"


def create(db: Connection, archive: Archive, manifest: Manifest) -> tuple[list[str], list[Gap]]:
    """Make a view of each table in the schema `archive`.

    Gives the tables whose view is not simply their files, and the gaps that their rows show.
    """
    counting = ranges.minus(active_rows.counted(manifest), manifest.expired)
    tables = {x: Stored(db, archive, table, manifest.files(x)) for x, table in TABLES.items()}
    stored = {name: each.rows() for name, each in tables.items()}
    rows, numbered = dict(stored), {}
    for name, table in TABLES.items():
        if table.is_snapshot:
            rows[name] = _snapshots(db, table, stored[name], manifest)
            continue
        numbered[name] = tables[name].rows(with_numbers=True)
        own = ranges.union(*(x.numbers for x in manifest.files(name) if not x.follows_serves))
        if unwanted := ranges.minus(own, counting):
            numbered[name] = tables[name].without(unwanted)
            rows[name] = f"(select * exclude (number) from {numbered[name]})"
    gaps: list[Gap] = []
    is_lost = any(file.table in SURFACE_LOGS for file in manifest.lost_files())
    if is_lost or manifest.expired or any(rows[name] != stored[name] for name in SURFACE_LOGS):
        rows["requests"] = _requests(db, manifest, stored, rows)
        gaps += _unmarked(db, manifest)
    renamed, doubts = reused_ids.resolve(db, manifest, rows["requests"], numbered)
    rows |= renamed
    for name, table in TABLES.items():
        query = f"select {', '.join(table.stored_columns)} from {rows[name]}"
        if table.has_corrections:
            query = _with_last_load(db, manifest, table, renamed.get(name, numbered[name]))
        db.execute(f"create or replace view archive.{name} as {query}")
    return [name for name in TABLES if rows[name] != stored[name]], gaps + doubts


def _with_last_load(db: Connection, manifest: Manifest, table: Table, numbered: str) -> str:
    """A value that is changed and changed back is stored once, so `load_id` cannot order them."""
    every, runs = manifest.readings(), []
    left = ranges.union(*(file.numbers for file in manifest.files(table.name)))
    loads = manifest.active[::-1]
    unseen = active_rows.last_seen(active_rows.readings_of(x.sources, every) for x in loads)
    for load, readings in zip(loads, unseen, strict=True):
        if left and (seen := ranges.common(left, active_rows.rows_of(readings))):
            runs += [[start, end, load.load_id] for start, end in seen]
            left = ranges.minus(left, seen)
    columns = f"{', '.join(table.stored_columns)}, number"
    if not runs:
        return f"select {columns}, load_id as last_load_id from {numbered}"
    db.execute(f"""
        create or replace table archive.seen_{table.name} as
        select run[1] as first_row, run[2] as end_row, run[3] as seen_in
        from unnest('{runs}'::bigint[][]) as runs(run)
    """)
    return f"""
        select {columns}, if(number < end_row, seen_in, load_id) as last_load_id
        from {numbered} asof left join archive.seen_{table.name} on number >= first_row
    """


def _requests(
    db: Connection, manifest: Manifest, stored: dict[str, str], rows: dict[str, str]
) -> str:
    """A request counts while its serves do. Serves that are left with none get one."""
    lost = [x.load_id for x in manifest.loads for f in x.files if f.is_lost and f.table == "serves"]
    db.execute(f"""
        create or replace table archive.counted_requests as
        with kept as materialized (
            select requests.* from {stored["requests"]} as requests
            semi join {rows["serves"]} as serves
                on (requests.source, requests.surface, requests.request_id, requests.requested_at)
                    = (serves.source, serves.surface, serves.request_id, serves.served_at)
                and (serves.agent is null or serves.agent = requests.agent)
                and (serves.user_id is null or serves.user_id = requests.user_id)
            where slots is distinct from 0
        ),
        orphans as (
            select serves.* from {rows["serves"]} as serves anti join kept
                on serves.source = kept.source and serves.surface = kept.surface
                and serves.request_id = kept.request_id
                and serves.served_at - kept.requested_at between interval 0 second
                    -- Format 1 has one request for all rows with an id.
                    and if(kept.slots is null, interval 100 year, {LONGEST_REQUEST})
        )
        from kept
        union all by name
        from {rows["requests"]} where slots = 0
        union all by name
        from {rows["requests"]} anti join {stored["serves"]} using ({_REQUEST})
        where slots is null and requested_at is not null and load_id not in {[0, *lost]}
        union all by name
        select {_REQUEST}, served_at as requested_at, agent, scope, user_id, session_id,
            id_origin, load_id, true as is_implied
        from orphans
        qualify coalesce(
            served_at - lag(served_at) over (partition by {_REQUEST}, agent order by served_at)
                > {LONGEST_REQUEST},
            true
        )
    """)
    return "archive.counted_requests"


def _unmarked(db: Connection, manifest: Manifest) -> Iterator[Gap]:
    """Requests that are made from their serves lack what a lost file said of them."""
    for file in (each for each in manifest.lost_files() if each.has_marks):
        found = db.execute(
            """select surface, min(requested_at), max(requested_at) from archive.counted_requests
            where is_implied and requested_at between ? and ? group by surface""",
            [file.first_at, file.last_at],
        )
        for surface, first_at, last_at in found.fetchall():
            yield Gap(
                cause="damaged",
                reason=f"The archive's file {file.path} was damaged. It told probes and requests "
                "with one id apart.",
                source=file.source,
                subject=surface,
                first_at=first_at,
                last_at=last_at,
                may_overcount=True,
            )


def _snapshots(db: Connection, table: Table, stored: str, manifest: Manifest) -> str:
    """Each snapshot is stored as changes, so those of one that is out of use pass to the next."""
    usable = [load.load_id for load in manifest.snapshots()]
    unused = [x.load_id for x in manifest.loads if x.snapshot and x.load_id not in usable]
    if not unused or not manifest.files(table.name):
        return stored
    keys = ", ".join(table.key)
    is_same = " and ".join(f"stored.{x} is not distinct from moved.{x}" for x in table.key)
    before = f"over (partition by {keys} order by load_id)"
    db.execute(f"""
        create or replace table archive.moved_{table.name}_keys as
        select distinct {keys} from {stored} where load_id in {unused};

        create or replace table archive.moved_{table.name} as
        with placed as (
            select stored.* replace (next.load_id as load_id)
            from (
                from {stored} as stored
                semi join archive.moved_{table.name}_keys as moved on {is_same}
            ) as stored
            asof join (select unnest({usable}::bigint[]) as load_id) as next
                on stored.load_id <= next.load_id
            qualify stored.load_id = max(stored.load_id) over (partition by {keys}, next.load_id)
        ),
        states as (
            select *, if(change = 'removed', null, {changes.digest(table)}) as state,
                lag(state) {before} as earlier
            from placed
        )
        select * exclude (state, earlier) replace (
            {changes.label("state", "earlier")} as change
        )
        from states where state is distinct from earlier
    """)
    return f"""(
        from {stored} as stored anti join archive.moved_{table.name}_keys as moved on {is_same}
        union all by name from archive.moved_{table.name}
    )"""
