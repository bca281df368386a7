"""A small healthy system that runs week by week, and can be given faults for one of them."""

import json
import random

from tests.support.stores import NoxStore, at


class System:
    def __init__(self, folder):
        self.store = NoxStore(folder / "memory.db")
        self.sent, self.shadow = folder / "sent.jsonl", folder / "shadow.ndjson"
        self.sources = [
            self.store.source,
            f"deliveries:{self.sent}",
            f"nox-shadow-log:{self.shadow}",
        ]
        self.random = random.Random(3)
        self.live, self.purged, self.last_id, self.day = [], [], 0, 0
        for _ in range(100):
            self.add("imports", at(days=-200))
        for day in range(-10, 0):
            self.add("sessions/ada", at(days=day, hours=23))

    def add(self, folder, when, **fields):
        self.last_id += 1
        self.live.append(self.last_id)
        path = f"{folder}/{self.last_id}.md"
        self.store.chunk(self.last_id, source_file=path, created_at=str(when), **fields)

    def delete(self, count):
        for item in self.random.sample(self.live[:60], count):
            self.live.remove(item)
            self.purged.append(item)
            self.store.sql("delete from chunks where id = ?", item)

    def run_week(self, *faults):
        ghost = self.purged[-1] if self.purged else None
        if "counter_monotonic" in faults:
            self.store.sql("update chunks set access_count = 0 where id % 2 = 0")
        # A bad value in a snapshot can be mended. A log's rejected row stands for good.
        pain = "oops" if "rows_readable" in faults else None
        self.store.sql("update chunks set pain = ? where id = 100", pain)
        if "log_append_only" in faults:
            self.store.sql("delete from brief_log where id < 50")
        for weekday in range(7):
            if not ("log_gaps" in faults and weekday == 3):
                for hour in range(1, 23, 4):
                    first = weekday == 1 and hour == 1
                    self.brief(at(days=self.day, hours=hour), faults, ghost, is_marked=first)
            evening = at(days=self.day, hours=23)
            if "instrument_alive" not in faults:
                self.store.sql(
                    "update chunks set access_count = access_count + 1, last_accessed_at = ? "
                    "where id = ?",
                    str(evening),
                    self.random.choice(self.live[60:]),
                )
            if "ingestion_fresh" not in faults:
                self.add("sessions/ada", evening)
            self.add("memory/entities", evening, importance=0.9)
            self.day += 1
        self.delete(40 if "mass_deletion" in faults else 1)
        if "pool_exhausted" in faults:
            entities = self.store.db.execute("select id from chunks where importance > 0.7")
            self.log(at(days=self.day, minutes=-5), [row[0] for row in entities])

    def brief(self, when, faults, ghost, is_marked):
        items = self.random.sample(self.live, 4)
        if "frozen_top" in faults:
            items = [self.live[0], *self.random.sample(self.live[1:], 3)]
        if is_marked:
            items[1] = ghost if "served_after_deletion" in faults else items[1]
            items[2] = 999_999 if "unknown_served_ids" in faults else items[2]
            items = items[:3] if "short_requests" in faults else items
        self.log(when, items, drop=is_marked and "logged_vs_delivered" in faults)
        # With this fault the log holds the treated set, while the shadow log claims the control.
        arms = [items, [*items[:-1], 0]]
        control, treated = reversed(arms) if "shadow_not_served" in faults else arms
        record = {"ts": str(when), "modo": "shadow", "servido": "controle", "agent": "ada"}
        self.write(
            self.shadow, json.dumps(record | {"ids_controle": control, "ids_tratado": treated})
        )

    def log(self, when, items, drop=False):
        self.store.brief(str(when), when, items)
        sent = {"brief_id": str(when), "ts": str(when), "item_ids": items[:-1] if drop else items}
        self.write(self.sent, json.dumps(sent))

    def write(self, file, line):
        with file.open("a") as stream:
            stream.write(line + "\n")
