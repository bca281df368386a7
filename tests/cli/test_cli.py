import json
import sqlite3
from contextlib import closing

import pytest

from tests.support import printed
from tests.support.raw_lists import require_whole_lists
from tests.support.stores import NoxStore, checks, fingerprint, healthy_system, values

WHEN = ["--week", "2026-01-05", "--as-of", "2026-01-12T00:00:00Z", "--home", "home"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nox-mem:absent.db"], "absent.db does not exist"),
        (["nox-mem:notes.txt"], "notes.txt is not a SQLite database"),
        (["nox-mem:old.db"], "table chunks has no column pain"),
        (["nox-mem:good.db", "deliveries:notes.txt"], "line 1: not valid JSON"),
        (["--config", "bad.yml"], "unknown key 'probs'; did you mean 'probes'?"),
        (["nox-mem:good.db", "--as-of", "noon"], "as-of 'noon' is not an instant"),
        ([], "no source given"),
    ],
)
def test_bad_input_gives_one_line_and_leaves_the_home(
    arguments, cause, cli, command, tmp_path, home, load
):
    (tmp_path / "notes.txt").write_text("plain text\n")
    (tmp_path / "bad.yml").write_text("probs: {}")
    NoxStore(tmp_path / "old.db").sql("alter table chunks drop column pain")
    good = NoxStore(tmp_path / "good.db").chunk(1)

    done = cli("run", *WHEN, *arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert cause in done.stderr
    assert not home.exists()

    load(good.source)
    before = fingerprint(home)
    assert command("run", *WHEN, *arguments).returncode == 2
    assert fingerprint(home) == before


def test_another_time_zone_and_a_second_run_give_the_same_report(cli, tmp_path, home, audit):
    _, sources = healthy_system(tmp_path)
    done = cli("run", *sources, *WHEN, TZ="Pacific/Kiritimati")
    assert done.returncode == 0, done.stderr
    assert all(step in done.stderr for step in ("extract", "transform", "validate", "publish"))
    assert "Warning" not in done.stderr
    assert done.stdout.endswith(f"Report: {home}/reports/2026-01-05/report.html\n")
    first = json.loads((home / "reports/2026-01-05/report.json").read_text())
    second = audit(*sources)
    assert (first["figures"], first["tables"]) == (second["figures"], second["tables"])
    assert values(first)["brief.coverage"] == 5 / 9


def test_the_demo_is_labelled_warns_and_exits_0(command, home):
    done = command("demo", "--home", home)
    assert done.returncode == 0, done.stderr
    assert "(simulated)" in done.stdout
    reports = sorted(home.glob("reports/*/report.json"))
    assert len(reports) == 4
    found = checks(json.loads(reports[-1].read_text()))
    warned = {name for name, check in found.items() if check["status"] == "warn"}
    assert warned == {"frozen_top", "pool_exhausted", "ingestion_fresh", "signals_stable"}
    assert "Simulated data" in reports[-1].with_suffix(".html").read_text()
    assert "Failed: 134 memories were served to other users" in done.stdout
    (with_users,) = home.glob("simulated-users/home/reports/*/report.json")
    found = checks(json.loads(with_users.read_text()))
    assert found["owners_served"]["status"] == "warn"
    failing = ("searches_find_results", "recall_held", "no_secrets", "signals_stable")
    assert {found[x]["status"] for x in failing} == {"fail"}
    effects = json.loads(with_users.read_text())["tables"]["item_effects"]
    verdicts = {x["item_id"]: x["verdict"] for x in effects if x["verdict"] != "unknown"}
    assert verdicts == {"handbook-0": "hurts"}
    assert "1 memory makes outcomes worse" in done.stdout
    assert "Simulated data" in with_users.with_suffix(".html").read_text()
    planned = command("power", "--home", home).stdout
    assert "Briefs changed" in planned and "The first ages out in" in planned
    ran = printed.run_all(command, home)
    assert {"what-if", "what-if --rotation-penalty 0.3"} <= ran
    assert "explain ITEM --query TEXT --user ID" in printed.run_all(command, with_users.parents[2])
    raw = home / "simulated-fleet"
    with closing(sqlite3.connect(raw / "memory.db")) as db:
        (raw / "dump.sql").write_text("".join(db.iterdump()))
    for file in reports:
        require_whole_lists(json.loads(file.read_text()), file.parent, [raw])
    row = json.loads(reports[-1].read_text())["tables"]["important_no_record"][0]
    assert row["title"] and "older than the pool's window" in row["reason"]


def test_the_demo_refuses_a_real_home(cli, tmp_path, home, load):
    load(NoxStore(tmp_path / "m.db").chunk(1).source)
    before = fingerprint(home)
    assert cli("demo", "--home", home).returncode == 2
    assert fingerprint(home) == before
