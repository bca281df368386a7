"""A system in operation: its logs, its home, and a quick way to its figures."""

import csv
import io
from functools import partial
from types import SimpleNamespace

from memcensus import warehouse
from memcensus.archive import retract_and_repair
from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.core import sql
from memcensus.extract import extract, extract_only
from memcensus.plan import Request
from memcensus.report import build, layout
from memcensus.storage.home import Home
from memcensus.warehouse.evidence import Evidence
from tests.support import models
from tests.support.stores import AS_OF, WEEK, at

ITEMS = 200
COLUMNS = ("request_id", "ts", "agent", "item_id")
_EVIDENCE = ("exposure", "concentration", "history", "archive", "users")
_IDENTITIES = (
    "check_extract_reconciles",
    "check_slot_accounting",
    "check_deleted_chunk_accounting",
)


def briefs(numbers=range(56), *, shift=0, **fields):
    """Four rows for each brief. A week has 56, three hours apart."""
    return [
        {
            "request_id": f"b{number}",
            "ts": at(hours=3 * number, minutes=40, seconds=7, milliseconds=number * 137 % 999 + 1),
            "agent": "ada",
            "item_id": f"m{(number * 2 + slot + shift) % ITEMS}",
            "rank": slot + 1,
        }
        | {name: value(number) if callable(value) else value for name, value in fields.items()}
        for number in numbers
        for slot in range(4)
    ]


def as_csv(rows, columns=COLUMNS, precision="milliseconds"):
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    for row in rows:
        cells = (row[name] for name in columns)
        writer.writerow(x.isoformat(timespec=precision) if hasattr(x, "hour") else x for x in cells)
    return text.getvalue()


class System:
    def __init__(self, folder):
        self.folder = folder
        self.home = Home(folder / "home")
        self.archive = Archive(self.home.archive)
        self.corpus = self.items(range(ITEMS))

    def write(self, name, content):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def items(self, numbers, name="items.csv"):
        file = self.write(name, "id,kind\n" + "".join(f"m{each},note\n" for each in numbers))
        return {"kind": "items", "path": file}

    def source(self, name, kind="serves", **keys):
        complete = {"complete": True} if kind == "serves" else {}
        return {"kind": kind, "path": self.folder / name, **complete, **keys}

    def log(self, name, rows, columns=COLUMNS, precision="milliseconds", **keys):
        self.write(name, as_csv(rows, columns, precision))
        return self.source(name, **keys)

    def config(self, *sources):
        data = {"home": self.home.root, "sources": [self.corpus, *sources]}
        return Config.model_validate(data | {"replay": {"enabled": False}})

    def extract(self, *sources, as_of=AS_OF):
        return extract_only(self.config(*sources), as_of)

    def retract(self, load_id, undo=False):
        assert retract_and_repair.retract(self.home, None, load_id, undo=undo)

    def audit(self, *sources, week=WEEK, as_of=AS_OF, backfill=False):
        """Extract, and give a function from a figure's id to its value and basis."""
        config = self.config(*sources)
        plan = extract(config, Request(week, None if backfill else as_of, backfill=backfill))
        path = warehouse.path_for(config, plan)
        path.parent.mkdir(parents=True)
        warehouse.prepare(path, config, plan, self.archive.open(None))
        return Figures(sql.connect(path, threads="1"), plan)


class Figures:
    def __init__(self, db, plan):
        self.db, self.plan = db, plan
        models.build(db, *(f"{name}_evidence" for name in _EVIDENCE))
        for check in _IDENTITIES[: 3 if plan.snapshot_id else 2]:
            assert [x for x in models.rows(check, db) if x["left_side"] != x["right_side"]] == []

    def entry(self, figure_id):
        figure = next(each for each in layout.figures(None) if each.id == figure_id)
        models.build(self.db, figure.value.partition(".")[0])
        if "delivery" in figure.needs:
            models.build(self.db, "delivery_evidence")
        read, parts = partial(build._rows, self.db), SimpleNamespace(apply_to=lambda *_: True)
        return build._figure(read, Evidence(self.db), parts, figure, {})

    def __call__(self, figure_id):
        entry = self.entry(figure_id)
        return entry["value"], entry["basis"]

    def reason(self, figure_id):
        return self.entry(figure_id)["reason"]

    @property
    def counts(self):
        """The slots of all time, and the week's slots and requests."""
        return [self(f"brief.{name}") for name in ("slots", "week.slots", "week.requests")]
