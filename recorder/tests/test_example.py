"""The README's path: the wheel in an application, then `memcensus init` and `memcensus run`."""

import importlib.metadata
import importlib.util
import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import fmean

import pytest

import memcensus_recorder

EXAMPLE = Path(__file__).parents[2] / "examples/langgraph-assistant/app.py"


def test_the_wheel_is_installed_alone():
    assert Path(memcensus_recorder.__file__).is_relative_to(sys.prefix)
    assert Path(memcensus_recorder.__file__).with_name("py.typed").exists()
    assert not importlib.metadata.requires("memcensus-recorder")
    assert not importlib.util.find_spec("memcensus")


@pytest.fixture
def run(tmp_path, monkeypatch):
    def in_a_copy(*command, status=0):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    shutil.copytree(EXAMPLE.parent, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    return in_a_copy


def audit(run, folder):
    run(os.environ["MEMCENSUS"], "init", ".")
    # The planted leak fails a health check.
    run(os.environ["MEMCENSUS"], "run", "--config", "memcensus.yml", status=1)
    (file,) = {x.resolve() for x in folder.rglob("report.json")}
    return json.loads(file.read_text())


def test_the_readmes_loop_catches_a_changed_model_and_names_it(run, monkeypatch):
    memcensus, config = os.environ["MEMCENSUS"], ("--config", "memcensus.yml")
    run(sys.executable, "app.py")
    run(memcensus, "init", ".", "--canary")
    assert "100.0%" in run(memcensus, "canary", *config, "--save", "recall.json")
    monkeypatch.setenv("EMBEDDING_MODEL", "v2")
    assert "recall fell" in run(memcensus, "canary", *config, "--against", "recall.json", status=1)
    asked = ("coffee", "--query", "black coffee", "--user", "ana")
    assert "change of embedding model" in run(memcensus, "explain", *config, *asked)


def test_the_report_equals_what_the_application_saw(run, tmp_path):
    turns = [json.loads(line) for line in run(sys.executable, "app.py").splitlines()]
    report = audit(run, tmp_path)
    memories = runpy.run_path(str(EXAMPLE))["MEMORIES"]
    slots = [(turn["user"], name) for turn in turns for name in turn["found"]]
    saw = {
        "corpus.live": len(memories),
        "corpus.duplicates": len(memories) - len({(x[0], x[3]) for x in memories}),
        "owners.count": len({x[0] for x in memories}),
        "owners.week.users": len({turn["user"] for turn in turns}),
        "owners.week.cross_slots": sum(not name.startswith(f"{user}/") for user, name in slots),
        "search.week.requests": len(turns),
        "search.week.empty": sum(not turn["found"] for turn in turns),
        "search.week.slots": sum(len(turn["shown"]) for turn in turns),
        "use.week.slots": sum(bool(turn["shown"]) for turn in turns),
        "delivery.dropped": len(slots) - sum(len(turn["shown"]) for turn in turns),
    }
    assert all(saw.values())
    figures = {name: (x["value"], x["basis"]) for name, x in report["figures"].items()}
    assert {x: figures[x] for x in saw} == {x: (value, "exact") for x, value in saw.items()}
    assert figures["exposure.live_union"][0] == len({x for turn in turns for x in turn["shown"]})
    assert figures["delivery.unlogged"] == (0, "exact")
    failed = {x["id"] for x in report["checks"] if x["status"] == "fail"}
    assert failed == {"owner_isolation"}


def test_the_audit_of_a_holdout_finds_the_memory_that_hurts_and_no_other(run, tmp_path):
    turns = [json.loads(line) for line in run(sys.executable, "app.py", "--holdout").splitlines()]
    report = audit(run, tmp_path)
    planted = runpy.run_path(str(EXAMPLE))["OUT_OF_DATE"]
    rows = {x["item_id"].removeprefix("memories."): x for x in report["tables"]["item_effects"]}
    verdicts = {name: x["verdict"] for name, x in rows.items() if x["verdict"] != "unknown"}
    assert verdicts == {planted: "hurts"} and len(rows) == 10

    # Each of these conversations selected it.
    arms = {True: [], False: []}
    for turn in turns:
        if (turn["user"], turn["topic"]) == ("chen", "work"):
            arms[planted in turn["found"]].append(turn["satisfied"])
    found = rows[planted]
    assert (found["kept"], found["withheld"]) == (len(arms[True]), len(arms[False]))
    assert found["effect"] == pytest.approx(fmean(arms[True]) - fmean(arms[False]))
    assert found["low"] < 0.25 - 0.8 < found["high"]
    assert all(x["found"] for x in turns if (x["user"], x["topic"]) == ("bo", "food"))
    checks = {x["id"]: x["status"] for x in report["checks"]}
    assert (checks["holdout_balanced"], checks["no_item_hurts"]) == ("pass", "warn")
