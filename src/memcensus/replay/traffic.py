"""The week's requests, their log, and the snapshots around them, from the warehouse."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
import pyarrow as pa

from memcensus.database import Connection
from memcensus.replay.corpus import NEVER, Corpus, Numbers
from memcensus.replay.main_pools import Ask


@dataclass(frozen=True)
class Brief:
    request_id: str
    at: datetime
    ask: Ask
    is_probe: bool
    logged: list[int]
    # How many rows of the replayed log come before its first.
    cut: int
    snapshot_id: int


@dataclass
class ServeState:
    """When each item was last served, with the probes' rows and without them."""

    last_served: Numbers
    without_probes: Numbers


# Other logs' row order may be anything, so there it only breaks ties in time.
_LOG = """
    create or replace temp view replay_log as
    select
        serves.request_id, serves.item_id, serves.served_at,
        (case when source <> 'nox-mem' then epoch_us(served_at) else 0 end,
            serves.load_id, log_order) as place,
        coalesce(
            (run.probes_without_agent and agent is null)
            or request_id in (select request_id from audit.probes)
            or agent in (select agent from audit.probes),
            false
        ) as is_probe
    from int_serves as serves, audit.run as run
    where surface = 'brief'
"""
_REQUESTS = """
    create or replace temp table replay_requests as
    select
        requests.request_id, requested_at, agent, scope, requests.is_probe,
        min(place) as first_place, max(place) as last_place
    from int_week_requests as requests join replay_log using (request_id)
    where surface = 'brief' and served_at >= (select week_start from audit.run)
    group by all order by first_place desc limit $most
"""
_ROWS = """
    create or replace temp table replay_rows as
    select * from replay_log
    where place >= (select min(first_place) from replay_requests)
        and place <= (select max(last_place) from replay_requests)
"""
# One numbering for all snapshots, in the audited system's own order of ids.
_IDS = """
    create or replace temp table replay_ids as
    select item_id, row_number() over (order by try_cast(item_id as hugeint), item_id) - 1 as item
    from (
        select item_id from stg_item_changes where snapshot_id <= $newest
        union select item_id from replay_rows
    )
"""
# Items born since the snapshot are taken from the next one: they were there to be served.
_CORPUS = """
    with latest as (
        select item_id, max(snapshot_id) filter (snapshot_id <= $snapshot) as own,
            max(snapshot_id) filter (snapshot_id <= $next) as later
        from stg_item_changes group by item_id
    ),
    rows as (
        select changes.* from stg_item_changes as changes join latest
            on changes.item_id = latest.item_id and snapshot_id = coalesce(own, later)
        where change <> 'removed' and coalesce(deleted_at > $as_of, true)
    )
    select rows.* exclude (item_id, change, snapshot_id, content_hash, deleted_at),
        rows.item_id is not null as is_present
    from replay_ids left join rows using (item_id) order by item
"""


class Traffic:
    def __init__(self, db: Connection, most_requests: int) -> None:
        self._db = db
        self._corpora: dict[int, Corpus] = {}
        # None later than the run's own, so that a rerun gives the same figures.
        self._snapshots = db.execute("""
            select arg_max(loads.load_id, (loads.load_id = snapshot_id, loads.load_id)), loads.as_of
            from audit.loads as loads, audit.run as run
            where snapshot_items is not null and loads.as_of <= snapshot_as_of
                and loads.load_id <= snapshot_id
            group by loads.as_of order by loads.as_of
        """).fetchall()
        db.execute(_LOG)
        db.execute(_REQUESTS, {"most": most_requests})
        db.execute(_ROWS)
        db.execute(_IDS, {"newest": max(load_id for load_id, _ in self._snapshots)})
        self._rows = db.execute("""
            select request_id, item, epoch_us(served_at)::double, is_probe
            from replay_rows join replay_ids using (item_id) order by place
        """).fetchall()
        self.briefs = self._briefs()
        clocks = [brief.ask.clock for brief in self.briefs]
        self.span = min(clocks, default=0), max(clocks, default=0)

    @cached_property
    def ids(self) -> pa.ChunkedArray:
        return self._db.sql("select item_id from replay_ids order by item").to_arrow_table()[0]

    def items_by_id(self, ids: list[str]) -> dict[str, int]:
        query = "select item_id, item from replay_ids where item_id in (select unnest($ids))"
        return dict(self._db.execute(query, {"ids": ids}).fetchall()) if ids else {}

    def corpus(self, snapshot_id: int) -> Corpus:
        if snapshot_id not in self._corpora:
            at = next(at for at, each in enumerate(self._snapshots) if each[0] == snapshot_id)
            later = self._snapshots[min(at + 1, len(self._snapshots) - 1)][0]
            keys = {"snapshot": snapshot_id, "next": later, "as_of": self._snapshots[at][1]}
            self._corpora[snapshot_id] = Corpus(self._db.sql(_CORPUS, params=keys).to_arrow_table())
        return self._corpora[snapshot_id]

    @cached_property
    def _start(self) -> ServeState:
        found = self._db.execute("""
            select item, epoch_us(max(served_at))::double as every,
                coalesce(epoch_us(max(served_at) filter (not is_probe))::double, '-inf') as organic
            from replay_log join replay_ids using (item_id)
            where place < (select min(first_place) from replay_requests) group by item
        """).fetchnumpy()
        state = ServeState(np.full(len(self.ids), NEVER), np.full(len(self.ids), NEVER))
        state.last_served[found["item"]] = found["every"]
        state.without_probes[found["item"]] = found["organic"]
        return state

    def start(self) -> ServeState:
        """The state before the first replayed request."""
        return ServeState(self._start.last_served.copy(), self._start.without_probes.copy())

    def walk(self, briefs: list[Brief]) -> Iterator[tuple[Brief, ServeState]]:
        """Each brief with the log before it, cut by log order. The state is changed in place."""
        state, done = self.start(), 0
        for brief in briefs:
            for _, item, at, is_probe in self._rows[done : brief.cut]:
                state.last_served[item] = max(state.last_served[item], at)
                if not is_probe:
                    state.without_probes[item] = max(state.without_probes[item], at)
            done = brief.cut
            yield brief, state

    def _briefs(self) -> list[Brief]:
        logged: dict[str, list[int]] = {}
        cuts: dict[str, int] = {}
        for cut, (request_id, item, _, _) in enumerate(self._rows):
            cuts.setdefault(request_id, cut)
            logged.setdefault(request_id, []).append(item)
        requests = self._db.execute("""
            select request_id, requested_at, agent, scope, epoch_us(requested_at)::double, is_probe
            from replay_requests order by first_place
        """).fetchall()
        return [
            Brief(
                request_id=key,
                at=at,
                ask=Ask(agent, scope, len(logged[key]), clock),
                is_probe=is_probe,
                logged=logged[key],
                cut=cuts[key],
                snapshot_id=self._nearest_snapshot(at),
            )
            for key, at, agent, scope, clock, is_probe in requests
        ]

    def _nearest_snapshot(self, at: datetime) -> int:
        after = bisect_left(self._snapshots, at, key=lambda each: each[1])
        around = self._snapshots[max(0, after - 1) : after + 1]
        return int(min(reversed(around), key=lambda each: abs(each[1] - at))[0])
