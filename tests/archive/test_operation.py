"""Whatever is done to a log and its archive, a figure is the truth or bounds it as it says."""

import bz2
import gzip
import lzma
import os
import random
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta

import pytest

from memcensus.archive import retract_and_repair
from memcensus.plan import closed_weeks
from tests.support.operation import ITEMS, System, as_csv, briefs
from tests.support.stores import START, WEEK, at

pytestmark = pytest.mark.slow

SEEDS = int(os.environ.get("MEMCENSUS_SEEDS", "6"))
PACKERS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}
COLUMNS = ("request_id", "ts", "agent", "item_id", "ref")


@dataclass
class LogFile:
    rows: list = field(default_factory=list)
    suffix: str = ""
    precision: str = "milliseconds"
    is_cut: bool = False


class World:
    """A true log with a brief every three hours, the files that hold it, and an operator."""

    def __init__(self, folder, seed):
        self.chance = random.Random(seed)
        self.system = System(folder)
        self.truth = []
        self.files = [LogFile()]
        self.first_id = 0
        self.settings = {}
        self.staging_loads = set()
        # The loads that took the log's times for another zone's, and so hold nothing true.
        self.shifted_loads = set()
        self.has_lost_rows = False
        self.history = []
        self.grow(30)
        self.extract()

    @property
    def now(self):
        return at(hours=3 * len(self.truth) // 4)

    @property
    def manifest(self):
        return self.system.archive.open(None)

    def grow(self, count=None):
        first = len(self.truth) // 4
        numbers = range(first, first + (count or self.chance.randint(3, 25)))
        rows = briefs(numbers, request_id=lambda number: number - self.first_id)
        rows = [row | {"ref": row["item_id"]} for row in rows]
        self.truth += rows
        self.files[0].rows += rows

    def deploy(self):
        self.first_id = len(self.truth) // 4

    def rotate(self):
        # Now and then in the middle of a request.
        cut = len(self.files[0].rows) - self.chance.choice([0, 0, 2])
        moved, self.files[0].rows[cut:] = self.files[0].rows[cut:], []
        self.files.insert(0, LogFile(moved))

    def compress(self):
        for file in self.files[1:]:
            file.suffix = file.suffix or self.chance.choice([*PACKERS])

    def cut(self):
        if packed := [x for x in self.files if x.suffix == ".gz" and len(x.rows) > 20]:
            self.chance.choice(packed).is_cut = self.has_lost_rows = True

    def prune(self):
        if self.files[1:]:
            self.has_lost_rows = True
            self.files.pop()

    def export_again(self):
        oldest = next((x.rows[0] for x in reversed(self.files) if x.rows), self.truth[-1])
        start = self.chance.choice([0, self.truth.index(oldest)])
        precision = self.chance.choice(["milliseconds", "seconds", "minutes"])
        self.files = [LogFile(), LogFile(self.truth[start:], precision=precision)]

    def reconfigure(self):
        # Each is another way to say the same, so the truth does not move.
        same = [{}, {"timezone": "Atlantic/Reykjavik"}, {"columns": {"item_id": "ref"}}]
        self.settings = self.chance.choice([*same, {"columns": {"agent": None}}])

    def misconfigure(self):
        """A run with the wrong time zone, and its correction."""
        self.system.extract(self.source() | {"timezone": "Atlantic/Azores"}, as_of=self.now)
        self.extract()
        self.shifted_loads.add(self.manifest.loads[-1].load_id)

    def load_staging(self):
        rows = briefs(range(len(self.truth) // 4 - 20, len(self.truth) // 4), shift=3)
        self.system.extract(self.source(), self.system.log("staging.csv", rows), as_of=self.now)
        self.staging_loads.add(load_id := self.manifest.loads[-1].load_id)
        if self.chance.random() < 0.5:
            self.extract()
        self.system.retract(load_id)

    def retract(self):
        kept = self.staging_loads | self.shifted_loads
        load = self.chance.choice([x for x in self.manifest.loads if x.load_id not in kept])
        self.system.retract(load.load_id, undo=load.is_retracted)

    def damage(self):
        path = self.system.archive.root / self.chance.choice(self.manifest.files()).path
        path.write_bytes(path.read_bytes()[:100]) if self.chance.random() < 0.5 else path.unlink()
        retract_and_repair.repair(self.system.home, None)

    def source(self):
        for stale in self.system.folder.glob("logs/*"):
            stale.unlink()
        for number, file in enumerate(self.files):
            content = PACKERS[file.suffix](as_csv(file.rows, COLUMNS, file.precision).encode())
            name = f"logs/serves.csv{f'.{number}' * bool(number)}{file.suffix}"
            self.system.write(name, content[: len(content) * 2 // 3] if file.is_cut else content)
        return self.system.source("logs", **self.settings)

    def extract(self):
        self.system.extract(self.source(), as_of=self.now)

    def act(self):
        actions = [self.grow] * 4 + [self.rotate, self.extract] * 2
        actions += [self.deploy, self.compress, self.cut, self.prune, self.export_again]
        actions += [
            self.reconfigure,
            self.misconfigure,
            self.load_staging,
            self.retract,
            self.damage,
        ]
        action = self.chance.choice(actions)
        self.history.append(action.__name__)
        action()

    def true_figures(self, plan):
        rows = [row for row in self.truth if row["ts"] < plan.as_of]
        week = [row for row in rows if plan.week_start <= row["ts"] < plan.week_end]
        served, counts = {x["item_id"] for x in rows}, Counter(x["item_id"] for x in week)
        return {
            "corpus.live": ITEMS,
            "brief.slots": len(rows),
            "brief.distinct": len(served),
            "brief.coverage": len(served) / ITEMS,
            "exposure.no_record": ITEMS - len(served),
            "brief.week.slots": len(week),
            "brief.week.requests": len(week) // 4,
            "brief.week.distinct": len(counts),
            "brief.week.top10_share": sum(x for _, x in counts.most_common(10)) / len(week),
        }

    def check(self, *, backfill=False):
        """Gives the bases."""
        week = WEEK + (self.now - START - timedelta(hours=1)) // timedelta(days=7) * timedelta(
            days=7
        )
        if backfill and (weeks := closed_weeks(self.manifest, WEEK, None)):
            figures = self.system.audit(week=self.chance.choice(weeks), backfill=True)
        else:
            figures = self.system.audit(self.source(), week=week, as_of=self.now)
        bases = set()
        for name, truth in self.true_figures(figures.plan).items():
            value, basis = figures(name)
            holds = {"exact": "__eq__", "lower_bound": "__le__", "upper_bound": "__ge__"}
            if basis in holds:
                found, true = round(float(value), 9), round(float(truth), 9)
                assert getattr(found, holds[basis])(true), (
                    name,
                    value,
                    basis,
                    truth,
                    str(self.history),
                )
            bases.add(basis)
        self.history.append(figures.db.sql("select reason from archive_gaps").fetchall())
        return bases


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_figure_is_true_or_a_true_bound(seed, tmp_path):
    world = World(tmp_path, seed)
    for _ in range(3):
        for _ in range(7):
            world.act()
        bases = world.check(backfill=world.chance.random() < 0.4)
        if not world.has_lost_rows and not {"retract", "damage", "load_staging"} & set(
            map(str, world.history)
        ):
            assert bases <= {"exact"}, str(world.history)
    # Bounds are no way out: once the whole log has been read again, all is exact.
    world.grow()
    world.files = [LogFile(world.truth)]
    assert world.check() == {"exact"}, str(world.history)
