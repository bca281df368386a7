"""A nox-mem database of any multiple of the paper's size, which can be grown week by week.

python -m benchmarks.stores FILE [--scale 10] [--weeks 12]

Its briefs have the paper's shape, but no ranker chose them, so it fails replay's gate.
"""

import argparse
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from pathlib import Path

PAPER_ITEMS = 67_187
PAPER_SLOTS = 583_763
PAPER_WEEKS = 12
START = datetime(2026, 1, 5)
WEEK = timedelta(days=7)

_SCHEMA = """
create table chunks (
    id integer primary key autoincrement, source_file text not null, chunk_text text not null,
    chunk_type text not null, source_date text, created_at text, updated_at text,
    access_count integer, last_accessed_at text, importance real, retention_days integer,
    pain real);
create table brief_log (
    id integer primary key, chunk_id integer not null, scope text not null, agent text,
    served_at text not null, brief_id text);
"""

# Multiplying by a large prime scatters values, and gives the same store every time.
_ADD_ITEMS = """
with recursive numbers (n) as (select :first union all select n + 1 from numbers where n < :last),
drawn as materialized (
    select n, n * 2654435761 % 1000003 as lot,
        datetime(:until - 1 - (:last - n) * :span / (:last - :first + 1), 'unixepoch') as born
    from numbers
)
insert into chunks
select n,
    case
        when lot % 200 = 0 then 'memory/entities/' || n || '.md'
        when lot % 5 = 0 then 'sessions/agent' || (n / 20 % 6) || '/' || (n / 20) || '.md'
        else 'archive/topic' || (n / 20 % 40) || '/' || (n / 20) || '.md'
    end,
    '## Note ' || n || ' on matter' || lot || ' and case' || (lot * 7 % 99991) || char(10)
        || printf('%.*c', 100 + lot % 200, 'x'),
    'kind' || (lot % 16 * (lot % 13) / 12),
    substr(born, 1, 10), born, born,
    case when lot % 7 = 0 then 1 + lot % 40 else 0 end,
    case when lot % 7 = 0 then born end,
    case when lot % 11 < 3 then 0.8 else 0.4 end,
    case when lot % 3 > 0 then 90 end,
    0.2
from drawn
"""

# Three items in every brief, five that are the agent's own, and two from a pool that drifts.
_ADD_BRIEFS = """
with recursive numbers (n) as (select 0 union all select n + 1 from numbers where n < :briefs - 1),
briefs as materialized (
    select n, 'agent' || (n % 6) as agent,
        datetime(:start + n * 604800 / :briefs, 'unixepoch') as at,
        printf('%08x-%04x-4%03x-8%03x-%012x', (n + :start) * 2654435761 % 4294967291, :week,
            n * 7919 % 4093, n * 104729 % 4091, (n * 2654435761 + :start) * 97 % 281474976710597
        ) as brief_id
    from numbers
),
slots (slot) as (values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9))
insert into brief_log
select null,
    case
        when slot < 3 then 1 + slot
        when slot < 8 then 1 + slot + 5 * (n % 6)
        else 100 + 7 * (:week * :pool * 3 / 4 + (2 * n + slot) % :pool)
    end,
    'global', agent, at, brief_id
from briefs cross join slots
"""


@dataclass
class Store:
    path: Path
    scale: float
    weeks: int = 0

    @property
    def as_of(self) -> datetime:
        return START + self.weeks * WEEK

    @property
    def last_week(self) -> date:
        return (self.as_of - WEEK).date()

    @property
    def items(self) -> int:
        return round(PAPER_ITEMS * self.scale)

    def create(self, weeks: int = PAPER_WEEKS) -> "Store":
        with closing(self._connect()) as db, db:
            db.executescript(_SCHEMA)
            for _ in range(weeks):
                self._add_briefs(db)
            self._add_items(db, self.items, 26 * WEEK)
            db.execute("create index idx_brief_log_chunk on brief_log (chunk_id, served_at)")
        return self

    def add_week(self) -> None:
        """A week of briefs, in which 0.5% of items go, as many come, and 1% are searched."""
        with closing(self._connect()) as db, db:
            self._add_briefs(db)
            gone = db.execute("delete from chunks where id > 99 and id % 200 = ?", [self.weeks])
            self._add_items(db, gone.rowcount, WEEK)
            db.execute(
                "update chunks set access_count = access_count + 1, last_accessed_at = ? "
                "where id % 100 = ? and created_at < ?",
                [str(self.as_of - WEEK / 2), self.weeks % 7, str(self.as_of - WEEK)],
            )

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self.path)
        db.executescript("""
            pragma journal_mode = off; pragma synchronous = off;
            pragma cache_size = -1000000; pragma threads = 2""")
        return db

    def _add_items(self, db: sqlite3.Connection, count: int, span: timedelta) -> None:
        first = db.execute("select coalesce(max(seq), 0) + 1 from sqlite_sequence").fetchone()[0]
        values = {"first": first, "last": first + count - 1, "until": _seconds(self.as_of)}
        if count:
            db.execute(_ADD_ITEMS, values | {"span": int(span.total_seconds())})

    def _add_briefs(self, db: sqlite3.Connection) -> None:
        briefs = round(PAPER_SLOTS * self.scale / PAPER_WEEKS / 10)
        values = {"briefs": briefs, "pool": max(2, round(190 * self.scale)), "week": self.weeks}
        db.execute(_ADD_BRIEFS, values | {"start": _seconds(self.as_of)})
        self.weeks += 1


def _seconds(instant: datetime) -> int:
    return int((instant - datetime(1970, 1, 1)).total_seconds())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--weeks", type=int, default=PAPER_WEEKS)
    given = parser.parse_args()
    if given.file.exists():
        parser.error(f"{given.file} exists")
    store = Store(given.file, given.scale).create(given.weeks)
    print(f"nox-mem:{store.path} --week {store.last_week} --as-of {store.as_of.isoformat()}Z")


if __name__ == "__main__":
    main()
