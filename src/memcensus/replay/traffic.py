"""The week's last requests, their log, and the part of the corpus that they could be served."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pyarrow as pa

from memcensus.config.policy import Policy
from memcensus.core import sql
from memcensus.core.sql import Connection
from memcensus.errors import TooLarge
from memcensus.replay import contenders
from memcensus.replay.corpus import NEVER, Corpus, Numbers
from memcensus.replay.main_pools import Ask
from memcensus.replay.snapshots import Snapshots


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


@dataclass(frozen=True)
class Reach:
    """What a replay will try, and so which items it must hold."""

    most_items: int
    policies: Sequence[Policy]
    item_ids: Sequence[str] = ()


# The start is a constant, so that files of earlier weeks are never read.
_LOG = "create or replace temp view replay_log as from int_brief_log where served_at >= {start}"
# Narrowed by time first: a busy week has too many requests to find each one's place.
_REQUESTS = """
    create or replace temp table replay_requests as
    with logged as (
        select * from int_week_requests semi join int_week_serves using (surface, request_id)
        where surface = 'brief'
    ),
    latest as (select requested_at from logged order by requested_at desc limit $most)
    select
        requests.request_id, requested_at, agent, scope, requests.is_probe,
        min(place) as first_place, count(*) as size
    from logged as requests join replay_log using (request_id)
    where requested_at >= (select min(requested_at) from latest)
    group by all order by first_place desc limit $most
"""
_ROWS = """
    create or replace temp table replay_rows as
    select * from replay_log
    where place >= (select min(first_place) from replay_requests)
        and (place <= (select max(first_place) from replay_requests)
            or request_id in (select request_id from replay_requests))
"""


class Traffic:
    """Raises TooLarge if it needs more items than `reach` allows. With no `reach` it loads all."""

    def __init__(self, db: Connection, most_requests: int, reach: Reach | None = None) -> None:
        self._db = db
        self._snapshots = Snapshots(db)
        self._corpora: dict[int, Corpus] = {}
        ((week_start,),) = db.execute("select week_start from audit.run").fetchall()
        db.execute(_LOG.format(start=f"timestamp {sql.literal(week_start)}"))
        db.execute(_REQUESTS, {"most": most_requests})
        db.execute(_ROWS)
        self.week_requests = sql.count(db, "int_week_requests where surface = 'brief'")
        self.is_capped = sql.count(db, "replay_requests") == most_requests < self.week_requests
        requests = db.execute("""
            select request_id, requested_at, is_probe,
                agent, scope, size, epoch_us(requested_at)::double
            from replay_requests order by first_place
        """).fetchall()
        asks = [Ask(*row[3:]) for row in requests]
        nearest = [self._snapshots.nearest(row[1]) for row in requests]
        clocks = [ask.clock for ask in asks]
        self.span = min(clocks, default=0), max(clocks, default=0)
        self.is_partial = self._number_items(reach, asks, set(nearest))
        self.ids = db.sql("select item_id from replay_ids order by item").to_arrow_table()[0]
        self._start = self._state_before()
        logged = self._read_rows()
        self.briefs = [
            Brief(key, at, ask, is_probe, *logged[key], snapshot_id)
            for (key, at, is_probe, *_), ask, snapshot_id in zip(
                requests, asks, nearest, strict=True
            )
        ]

    def items_by_id(self, ids: list[str]) -> dict[str, int]:
        query = "select item_id, item from replay_ids where item_id in (select unnest($ids))"
        return dict(self._db.execute(query, {"ids": ids}).fetchall()) if ids else {}

    def corpus(self, snapshot_id: int) -> Corpus:
        if snapshot_id not in self._corpora:
            rows = self._snapshots.numbered(snapshot_id)
            self._corpora[snapshot_id] = Corpus(rows, self.is_partial)
        return self._corpora[snapshot_id]

    def start(self) -> ServeState:
        """The state before the first replayed request."""
        return ServeState(self._start.last_served.copy(), self._start.without_probes.copy())

    def walk(self, briefs: list[Brief]) -> Iterator[tuple[Brief, ServeState]]:
        """Each brief with the state from all earlier log rows. The state is changed in place."""
        state, done = self.start(), 0
        for brief in briefs:
            items, times, organic = (column[done : brief.cut] for column in self._rows)
            np.maximum.at(state.last_served, items, times)
            np.maximum.at(state.without_probes, items, organic)
            done = brief.cut
            yield brief, state

    def _number_items(self, reach: Reach | None, asks: list[Ask], snapshots: set[int]) -> bool:
        """Make replay_ids, and return whether items were left out."""
        db = self._db
        known = f"stg_item_changes where snapshot_id <= {self._snapshots.newest}"
        if not reach or self._snapshots.items_ever_added() * len(snapshots) <= reach.most_items:
            self._snapshots.number(None, known, "replay_rows")
            return False
        most = reach.most_items // len(snapshots)
        callers = list({(ask.agent, ask.scope): ask for ask in asks}.values())
        held = []
        for snapshot_id in snapshots:
            with self._snapshots.batches(snapshot_id) as batches:
                held.append(contenders.sift(batches, reach.policies, callers, self.span, most))
        if reach.item_ids:
            named = f"select item_id from {known} and item_id in (select unnest($ids))"
            held.append(db.sql(named, params={"ids": list(reach.item_ids)}).to_arrow_table())
        logged = "replay_rows semi join replay_requests using (request_id)"
        self._snapshots.number(pa.concat_tables(held), logged)
        if sql.count(db, "replay_ids") > most:
            raise TooLarge
        return True

    def _state_before(self) -> ServeState:
        found = self._db.execute("""
            select item, epoch_us(max(last_served_at))::double as every,
                coalesce(epoch_us(max(last_organic_at))::double, '-inf') as organic
            from (
                from int_earlier_briefs
                union all
                select item_id, served_at, if(is_probe, null, served_at) from replay_log
                where place < (select min(first_place) from replay_requests)
            ) join replay_ids using (item_id)
            group by item
        """).fetchnumpy()
        state = ServeState(np.full(len(self.ids), NEVER), np.full(len(self.ids), NEVER))
        state.last_served[found["item"]] = found["every"]
        state.without_probes[found["item"]] = found["organic"]
        return state

    def _read_rows(self) -> dict[str, tuple[list[int], int]]:
        """Keep the log's rows, and return each replayed request's items and first row."""
        self._db.execute("""
            create or replace temp table replay_steps as
            select request_id, item, epoch_us(served_at)::double as clock, is_probe,
                row_number() over (order by place) - 1 as step
            from replay_rows join replay_ids using (item_id)
        """)
        rows = self._db.execute("""
            select item, clock, if(is_probe, '-inf', clock) as organic
            from replay_steps order by step
        """).fetchnumpy()
        self._rows = [np.asarray(column) for column in rows.values()]
        logged = self._db.execute("""
            select request_id, list(item order by step), min(step)
            from replay_steps semi join replay_requests using (request_id) group by request_id
        """).fetchall()
        return {request_id: (items, cut) for request_id, items, cut in logged}
