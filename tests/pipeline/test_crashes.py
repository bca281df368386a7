"""After any mishap the last report is whole, and the next run is as if nothing had happened."""

import json
import shutil
import subprocess
import sys
import threading

import pytest

from memcensus import pipeline
from memcensus.config import load_config
from memcensus.extract import extract
from memcensus.plan import Request
from memcensus.transform import transform
from memcensus.validate import validate
from tests.support.stores import (
    AS_OF,
    WEEK,
    NoxStore,
    archived,
    at,
    fingerprint,
    healthy_system,
    values,
)

# Runs one step as an Airflow task would, and harms it at its nth progress message or file sync.
VICTIM = """
import importlib, itertools, os, resource, signal, sys
from pathlib import Path
from memcensus.config import load_config
from memcensus.plan import Plan, Request

name, harm, nth, plan = sys.argv[1:]
plan, calls, sync = Plan.model_validate_json(plan), itertools.count(1), os.fsync

def tick(*_):
    if next(calls) == int(nth):
        if harm == "fill":
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        else:
            os.kill(os.getpid(), signal.SIGKILL)

if harm == "kill at sync":
    os.fsync = lambda descriptor: (sync(descriptor), tick())
step = getattr(importlib.import_module(f"memcensus.{name}"), name)
argument = Request(plan.week, plan.as_of) if name == "extract" else plan
step(load_config(Path("memcensus.yml")), argument, print if harm == "kill at sync" else tick)
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory, configure):
    """A published week, a late brief that no run has seen, and the figures that include it."""
    folder = tmp_path_factory.mktemp("original")
    store, _ = healthy_system(folder)
    pipeline.run(configure(folder, ["nox-mem:memory.db"]), Request(WEEK, AS_OF))
    store.brief("late", at(days=2, minutes=1), [9, 10])
    undisturbed = tmp_path_factory.mktemp("undisturbed")
    shutil.copytree(folder, undisturbed, dirs_exist_ok=True)
    config = load_config(undisturbed / "memcensus.yml")
    return folder, values(pipeline.run(config, Request(WEEK, AS_OF)).report)


@pytest.fixture
def config(original, tmp_path):
    shutil.copytree(original[0], tmp_path, dirs_exist_ok=True)
    return load_config(tmp_path / "memcensus.yml")


def slots_in_each_file(folder):
    slots = json.loads((folder / "report.json").read_text())["figures"]["brief.slots"]["value"]
    assert f"| Brief slots logged | {slots} |" in (folder / "report.md").read_text()
    page = (folder / "report.html").read_text()
    assert f"logged {slots} slots" in page and page.rstrip().endswith("</html>")
    return slots


def test_each_step_can_be_killed_or_run_out_of_disk(original, config, tmp_path, home):
    week, request = home / "reports/2026-01-05", Request(WEEK, AS_OF)
    plan = extract(config.model_copy(update={"home": tmp_path / "other"}), request)

    def harm(step, how, nth):
        command = [sys.executable, "-c", VICTIM, step, how, str(nth), plan.model_dump_json()]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        assert done.returncode == (1 if how == "fill" else -9), done.stderr
        return slots_in_each_file(week)

    before = fingerprint(home / "reports")
    for mishap in [("kill", 2), ("fill", 3), ("kill at sync", 2), ("kill at sync", 5)]:
        assert harm("extract", *mishap) == 60
    plan = extract(config, request)
    assert harm("transform", "kill", 20) == harm("transform", "fill", 20) == 60
    transform(config, plan)
    assert harm("validate", "kill", 3) == 60
    validate(config, plan)
    assert harm("publish", "fill", 1) == harm("publish", "kill at sync", 2) == 60
    assert fingerprint(home / "reports") == before
    assert harm("publish", "kill at sync", 5) == 62
    assert values(pipeline.run(config, request).report) == original[1]


def test_two_runs_at_once(original, config, tmp_path, home):
    command = [sys.executable, "-m", "memcensus", "run", "--config", "memcensus.yml"]
    runs = [subprocess.Popen([*command, "--week", str(WEEK)], cwd=tmp_path) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert slots_in_each_file(home / "reports/2026-01-05") == 62
    assert values(json.loads((home / "reports/2026-01-05/report.json").read_text())) == original[1]


@pytest.mark.parametrize("brief_id", [True, False])
def test_a_source_that_is_being_written_to(brief_id, tmp_path, home, load):
    ready, stop, written = threading.Event(), threading.Event(), []

    def write():
        store = NoxStore(tmp_path / "m.db", wal=True, brief_id=brief_id).chunk(1)
        store.sql("pragma wal_autocheckpoint = 20")
        while not stop.wait(0.001):
            store.brief(f"b{len(written)}", at(seconds=len(written) // 3), [1, 2, 3, 4])
            written.append(1)
            ready.set()

    writer = threading.Thread(target=write)
    writer.start()
    try:
        assert ready.wait(30)
        for _ in range(5):
            load("nox-mem:m.db")
    finally:
        stop.set()
        writer.join()
    load("nox-mem:m.db")
    assert len(archived(home, "requests")) == len(written)
    assert len(set(archived(home, "serves", "request_id, item_id"))) == 4 * len(written)
    assert len(archived(home, "serves")) == 4 * len(written)
