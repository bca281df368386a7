"""A seeded fleet of agents over a nox-mem database, whose briefs come from the composer."""

import json
import random
import sqlite3
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path, PurePosixPath

import numpy as np
import pyarrow as pa

from memcensus.config.policy import Policy
from memcensus.core import clock
from memcensus.readers import columns
from memcensus.readers.first_line import one_liner
from memcensus.replay.composer import Composer
from memcensus.replay.corpus import NEVER, SECOND, Corpus
from memcensus.replay.main_pools import Ask

AGENTS = ("planner", "coder", "support", "analyst")
BRIEF_SIZE = 10
SHIFT = timedelta(hours=12)
_SCHEMA = """
    pragma journal_mode = wal;
    pragma synchronous = off;
    create table chunks (
        id integer primary key autoincrement, source_file text not null, chunk_text text not null,
        chunk_type text not null, source_date text, created_at text, updated_at text,
        access_count integer default 0, last_accessed_at text, importance real, pain real,
        retention_days integer);
    create table brief_log (
        id integer primary key, chunk_id integer not null, scope text not null, agent text,
        served_at text not null, brief_id text);
    create table search_telemetry (
        id integer primary key, ts text, results_count integer, has_semantic integer,
        latency_ms integer, top_chunk_ids text, requesting_agent text);
"""
# kind: folder, items at the start, typical importance, retention in days
_KINDS = {
    "other": ("archive/imports", 1900, 0.40, None),
    "team": ("shared/team", 800, 0.55, None),
    "distilled": ("sessions/{agent}", 700, 0.62, 90),
    "daily": ("memory/daily", 320, 0.45, 30),
    "project": ("memory/projects", 60, 0.72, 365),
    "person": ("memory/entities", 45, 0.78, None),
    "lesson": ("memory/entities", 40, 0.82, 180),
    "decision": ("memory/decisions", 14, 0.74, 365),
    "procedure": ("shared/runbooks", 6, 0.50, None),
}
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Fleet:
    def __init__(self, folder: Path, start: datetime, seed: int = 0) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.database = folder / "memory.db"
        self.deliveries = folder / "deliveries.jsonl"
        self.now = start
        self.random = random.Random(seed)
        self.db = sqlite3.connect(self.database)
        self.db.executescript(_SCHEMA)
        self._last_served: dict[int, float] = {}
        self.searches_per_shift = 12
        # Agents whose sessions are no longer ingested.
        self.stalled_feeds: set[str] = set()
        for kind, (_, count, _, _) in _KINDS.items():
            for _ in range(count):
                self.ingest(kind, start - timedelta(days=self.random.uniform(1, 200)))
        self.db.commit()

    def close(self) -> None:
        self.db.close()

    def ingest(self, kind: str, at: datetime, agent: str | None = None) -> int:
        folder, _, importance, retention = _KINDS[kind]
        folder = folder.format(agent=agent or self.random.choice(AGENTS))
        words = ["".join(self.random.choices(_SYLLABLES, k=3)) for _ in range(8)]
        stamp = at.isoformat(" ", "seconds")
        cursor = self.db.execute(
            "insert into chunks values (null, ?, ?, ?, ?, ?, ?, 0, null, ?, ?, ?)",
            (
                f"{folder}/{words[0]}.md",
                f"{' '.join(words[1:5])}\n{' '.join(words[5:])}",
                *(kind, stamp[:10], stamp, stamp),
                round(importance + self.random.uniform(-0.1, 0.1), 2),
                self.random.choice([0.2] * 30 + [0.5, 0.8]),
                retention,
            ),
        )
        return cursor.lastrowid or 0

    def plant_old_incidents(self) -> None:
        """Three notes that were searched for often, months ago, and have ranked first since."""
        for days_ago, searches in ((45, 900), (80, 420), (110, 350)):
            then = self.now - timedelta(days=days_ago)
            self.db.execute(
                "update chunks set importance = 0.8, pain = 1, access_count = ?, "
                "last_accessed_at = ? where id = ?",
                (searches, clock.iso(then), self.ingest("team", then - timedelta(days=9))),
            )

    def run_days(self, days: int) -> None:
        """Each day has two shifts. The corpus changes between them, and briefs run all through."""
        for _ in range(2 * days):
            self._maintain()
            self._search()
            self._serve_briefs()
            self.db.commit()
            self.now += SHIFT

    def _maintain(self) -> None:
        if self.now.hour:
            return
        for agent in AGENTS:
            if agent not in self.stalled_feeds:
                self.ingest("distilled", self.now, agent)
        for kind in ("daily", "daily", "lesson", self.random.choice(["other", "team", "person"])):
            self.ingest(kind, self.now)
        expired = self.db.execute(
            "select id from chunks where chunk_type in ('daily', 'distilled') and created_at < ?",
            [str(self.now - timedelta(days=30))],
        )
        self.db.executemany("delete from chunks where id = ?", self.random.sample(list(expired), 3))

    def _search(self) -> None:
        ids = [row[0] for row in self.db.execute("select id from chunks order by id * 7919 % 4001")]
        for second in range(self.searches_per_shift):
            at = self.now + timedelta(seconds=second * 7)
            # A few topics draw most searches. The counter also rises for results not returned.
            places = (int(len(ids) * self.random.random() ** 9) for _ in range(7))
            kept = list(dict.fromkeys(ids[place] for place in places))
            self.db.executemany(
                "update chunks set access_count = access_count + 1, last_accessed_at = ? "
                "where id = ?",
                [(clock.iso(at), item) for item in kept],
            )
            latency, agent = self.random.randint(40, 400), self.random.choice(AGENTS)
            self.db.execute(
                "insert into search_telemetry values (null, ?, ?, 1, ?, ?, ?)",
                (str(at), len(kept[:5]), latency, json.dumps(kept[:5]), agent),
            )

    def _corpus(self) -> tuple[list[int], Corpus]:
        ids, paths, texts, kinds, dated, created, updated, *scores = zip(
            *self.db.execute("select * from chunks order by id"), strict=True
        )
        counts, accessed, importance, pain, retention = scores
        rows = {
            "path": paths,
            "kind": kinds,
            "title": [PurePosixPath(path).stem for path in paths],
            "one_liner": [one_liner(text) for text in texts],
            "dated_at": columns.instants(dated).array,
            "created_at": columns.instants(created).array,
            "updated_at": columns.instants(updated).array,
            "last_accessed_at": columns.instants(accessed).array,
            "access_count": counts,
            "importance": importance,
            "pain": pain,
            "retention_days": retention,
            "is_last_access_unreadable": [False] * len(ids),
            "is_present": [True] * len(ids),
        }
        return list(ids), Corpus(pa.table(rows))

    def _serve_briefs(self) -> None:
        ids, corpus = self._corpus()
        composer = Composer(corpus, Policy(), (_clock(self.now), _clock(self.now + SHIFT)))
        last_served = np.array([self._last_served.get(item, NEVER) for item in ids])
        with self.deliveries.open("a") as deliveries:
            for at, agent in self._schedule():
                ask = Ask(agent, "global", BRIEF_SIZE if agent else BRIEF_SIZE // 2, _clock(at))
                served = composer.in_final_order(
                    composer.slate(ask, last_served).serve().served, ask
                )
                last_served[served] = ask.clock
                items = [ids[each] for each in served]
                self._last_served |= dict.fromkeys(items, ask.clock)
                brief_id = str(uuid.UUID(int=self.random.getrandbits(128)))
                self.db.executemany(
                    "insert into brief_log values (null, ?, 'global', ?, ?, ?)",
                    [(item, agent, str(at), brief_id) for item in items],
                )
                record = {"brief_id": brief_id, "delivered_at": clock.iso(at), "item_ids": items}
                deliveries.write(json.dumps(record) + "\n")

    def _schedule(self) -> Iterator[tuple[datetime, str | None]]:
        """Agents start in an hourly burst, so some share a second. A probe runs once a shift."""
        for hour in range(SHIFT // timedelta(hours=1)):
            at = self.now + timedelta(hours=hour, minutes=7)
            for agent in AGENTS:
                at += timedelta(seconds=self.random.choice([0, 1, 1]))
                yield at, agent
        yield at + timedelta(minutes=30), None


def _clock(at: datetime) -> float:
    return at.replace(tzinfo=UTC).timestamp() * SECOND
