"""What a finding's list must hold, worked out from plain item and serve tables."""

import csv
import json
import re
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from pathlib import Path

from tests.support.items_page import listed


def _rows(folder, name):
    if (file := folder / f"{name}.csv").exists():
        return list(csv.DictReader(file.read_text().splitlines()))
    file = folder / f"{name}.jsonl"
    return [*map(json.loads, file.read_text().splitlines())] if file.exists() else []


def _instant(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


class Raw:
    """Each method that is named after a finding gives its rows, as tuples of `COLUMNS`."""

    def __init__(self, folder, report, serves=None, shared=()):
        self.as_of, self.start = _instant(report["as_of"]), _instant(report["week"])
        self.end = min(self.as_of, self.start + timedelta(7))
        self.stored = {x["id"]: x for x in _rows(folder, "items")}
        self.items = {name: x for name, x in self.stored.items() if not x.get("deleted_at")}
        self.before = {x["id"]: x for x in _rows(folder, "before") if not x.get("deleted_at")}
        self._requests, self._shared = _rows(serves or folder, "serves"), shared

    @cached_property
    def slots(self):
        found = ((_instant(x["ts"]), x, item) for x in self._requests for item in x["item_ids"])
        return [each for each in found if each[0] < self.as_of]

    def _owner(self, item):
        row = self.stored.get(item, {})
        return row.get("user_id") or row.get("owner")

    def owner_isolation(self):
        return [
            (item, owner, request["user_id"], request["request_id"])
            for at, request, item in self.slots
            if at >= self.start
            and (owner := self._owner(item)) not in (None, request["user_id"], *self._shared)
        ]

    def few_duplicates(self):
        """Any one of a group may be kept, so the texts are compared and not the ids."""
        texts = Counter(self.text(item) for item in self.items)
        return [text for text, copies in texts.items() for _ in range(copies - 1)]

    def text(self, item):
        return self._owner(item), self.items[item]["content"]

    def stale_served(self):
        successors = {name: x.get("superseded_by") for name, x in self.items.items()}
        for name, row in self.items.items():
            successors |= {row["supersedes"]: name} if row.get("supersedes") else {}
        ends = {
            name: _instant(self.items[name].get("invalid_at") or self.items[new]["created_at"])
            for name, new in successors.items()
            if name in self.items and new in self.items
        }
        in_week = ((at, item) for at, _, item in self.slots if self.start <= at < self.end)
        late = Counter(item for at, item in in_week if item in ends and at >= ends[item])
        return [(item, str(slots)) for item, slots in late.items()]

    def low_reach(self):
        served, newest = {item for *_, item in self.slots}, self.as_of - timedelta(7)
        born = {name: x.get("created_at") or str(date.min) for name, x in self.items.items()}
        return [(x,) for x in self.items if x not in served and _instant(born[x]) <= newest]

    def kinds_stable(self):
        pairs = ((x, old["type"], self.items[x]["type"]) for x, old in self.before.items())
        return [each for each in pairs if each[1] != each[2]]

    def deletions_marked(self):
        return [(item,) for item in self.before if item not in self.stored]


COLUMNS = {
    "owner_isolation": ("item_id", "owner_id", "user_id", "request_id"),
    "few_duplicates": (),
    "stale_served": ("item_id", "slots"),
    "low_reach": ("item_id",),
    "kinds_stable": ("item_id", "earlier_kind", "later_kind"),
    "deletions_marked": ("item_id",),
}


def numbers(finding):
    found = re.findall(r"\d[\d,]*", f"{finding['title']} {finding['says']}")
    return {each.replace(",", "") for each in found}


def require_whole_lists(report, week_folder, inputs, raw=None):
    """Gives the findings whose rows `raw` worked out."""
    files = [x for y in inputs for x in y.rglob("*") if "home" not in x.relative_to(y).parts]
    held = b"\n".join(bytes(x) + b"\n" + x.read_bytes() for x in files if x.is_file())
    page = (week_folder / "items.html").read_text()
    on_page = json.loads(re.search(r'id="about">([^<]*)<', page)[1])["lists"]
    checks, compared = {each["id"]: each for each in report["checks"]}, set()
    for finding in report["findings"]:
        name = finding["id"]
        entry = (
            finding.get("list")
            or checks.get(name)
            or report["table_info"].get(finding.get("table"))
        )
        if not entry or "file" not in entry:
            assert finding["level"] in ("gap", "info"), name
            continue
        rows = listed(week_folder / entry["file"])
        assert len(rows) == entry.get("rows", entry.get("failing_rows")), name
        if ids := {row["item_id"] for row in rows if row.get("item_id")}:
            if name != "loads_whole":  # it counts lines, and names the file
                assert str(len(ids)) in numbers(finding), finding
            assert on_page[Path(entry["file"]).stem]["named"] == len(ids), name
            assert [x for x in ids if x.rpartition("/")[2].encode() not in held] == [], name
        if raw and name in COLUMNS:
            columns = COLUMNS[name]
            found = (tuple(row[x] for x in columns) or raw.text(row["item_id"]) for row in rows)
            assert Counter(found) == Counter(getattr(raw, name)()), name
            compared.add(name)
    return compared
