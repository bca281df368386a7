"""The docs' way to split a system by tenant finds leaks, and gives safe advice."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from memcensus.plan import Request
from tests.support import models
from tests.support.stores import AS_OF, WEEK, at, checks, values

GUIDE = Path(__file__).parents[2] / "docs/guides/deployment.md"


@pytest.mark.slow
@pytest.mark.parametrize(("tenant", "status", "items"), [("acme", "fail", 9), ("zed", "pass", 5)])
def test_a_part_finds_the_leak_that_it_received_and_cleans_up_only_its_own(
    tmp_path, configure, tenant, status, items
):
    with closing(sqlite3.connect(tmp_path / "app.db")) as db, db:
        db.execute("create table memories (id, user_id, tenant, text)")
        db.execute("create table reads (request_id, ts, surface, user_id, item_id, tenant)")
        for own, n in ((x, n) for x in ("acme", "zed") for n in range(5)):
            text = f"Lives at number {max(n, 1)} of the high street"
            row = [f"{own}{n}", f"{own}-ana", own, text]
            db.execute("insert into memories values (?, ?, ?, ?)", row)
            item = f"zed{n}" if n < 3 else f"{own}{n}"
            row = [f"r-{own}{n}", str(at(days=n)), f"{own}-ana", item, own]
            db.execute("insert into reads values (?, ?, 'search', ?, ?, ?)", row)
        db.execute("insert into memories values ('old', 'bob', null, 'From before tenants')")
        row = ["r-old", str(at(days=5)), "acme-ana", "old", "acme"]
        db.execute("insert into reads values (?, ?, 'search', ?, ?, ?)", row)
    example = re.search(r"# memcensus/acme.yml\n(.*?)```", GUIDE.read_text(), re.S)[1]
    sources = yaml.safe_load(example.replace("acme", tenant))["sources"]
    report = models.quick_run(configure(tmp_path, sources), Request(WEEK, AS_OF)).report
    assert checks(report)["owner_isolation"]["status"] == status
    assert values(report)["corpus.live"] == items
    listed = [(x["item_id"], x["action"], x["keep_id"]) for x in report["tables"]["actions"]]
    assert listed == [(f"{tenant}1", "merge", f"{tenant}0")]
