"""After any mishap the last report is whole, and the next run is as if nothing had happened."""

import json
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from memcensus.config import load_config
from memcensus.extract import extract
from memcensus.plan import Request
from memcensus.transform import transform
from memcensus.validate import validate
from tests.support.models import quick_run, without_dbt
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

pytestmark = pytest.mark.slow

# Runs one step as an Airflow task would, once for each mishap, and harms it at a named point.
# A point is a pattern for a progress message, or for "before" or "after" and a file's target.
VICTIM = """
import importlib, os, resource, signal, sys
from fnmatch import fnmatch
from pathlib import Path
from memcensus.config import load_config
from memcensus.core import files
from memcensus.plan import Plan, Request

name, plan, *mishaps = sys.argv[1:]
plan, config = Plan.model_validate_json(plan), load_config(Path("memcensus.yml"))
limits = resource.getrlimit(resource.RLIMIT_FSIZE)
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)

def passing(here):
    global point
    if point and fnmatch(here, point):
        print(mishap, flush=True)
        point = None
        if harm == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))

def watched(move):
    def run(source, target):
        passing(f"before {os.path.relpath(target, config.home)}")
        move(source, target)
        passing(f"after {os.path.relpath(target, config.home)}")
    return run

files.move_into_place = watched(files.move_into_place)
files.replace_folder = watched(files.replace_folder)
step = getattr(importlib.import_module(f"memcensus.{name}"), name)
for mishap in mishaps:
    harm, point = mishap.split(": ", 1)
    try:
        step(config, Request(plan.week, plan.as_of) if name == "extract" else plan, passing)
    except Exception:
        if point:
            raise
    else:
        sys.exit(f"the step finished in spite of {mishap}")
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory, configure):
    """A published week, a late brief that no run has seen, and the figures that include it."""
    folder = tmp_path_factory.mktemp("original")
    store, _ = healthy_system(folder)
    quick_run(configure(folder, ["nox-mem:memory.db"]), Request(WEEK, AS_OF))
    store.brief("late", at(days=2, minutes=1), [9, 10])
    undisturbed = tmp_path_factory.mktemp("undisturbed")
    shutil.copytree(folder, undisturbed, dirs_exist_ok=True)
    config = load_config(undisturbed / "memcensus.yml")
    return folder, values(quick_run(config, Request(WEEK, AS_OF)).report)


@pytest.fixture
def config(original, tmp_path):
    shutil.copytree(original[0], tmp_path, dirs_exist_ok=True)
    return load_config(tmp_path / "memcensus.yml")


def slots_in_each_file(folder):
    slots = json.loads((folder / "report.json").read_text())["figures"]["brief.slots"]["value"]
    assert f"| Session brief slots logged | {slots} |" in (folder / "report.md").read_text()
    pages = [(folder / name).read_text() for name in ("report.html", "details.html")]
    assert f'slots logged</th>\n<td class="number"><b>{slots}</b>' in pages[1]
    assert all(page.rstrip().endswith("</html>") for page in pages)
    return slots


def test_each_step_can_be_killed_or_run_out_of_disk(original, config, tmp_path, home):
    week, request = home / "reports/2026-01-05", Request(WEEK, AS_OF)
    plan = extract(config.model_copy(update={"home": tmp_path / "other"}), request)

    def harm(step, *mishaps):
        command = [sys.executable, "-c", VICTIM, step, plan.model_dump_json(), *mishaps]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        reached = tuple(done.stdout.splitlines())
        assert (reached, done.returncode) == (mishaps, -signal.SIGKILL), done.stderr
        return slots_in_each_file(week)

    before, serves = fingerprint(home / "reports"), archived(home, "serves")
    assert harm("extract", "kill: memory.db: *") == 60
    assert harm("extract", "fill: archiving new rows", "kill: after archive/*.parquet") == 60
    assert harm("extract", "kill: before archive/manifest.json") == 60
    assert archived(home, "serves") == serves
    plan = extract(config, request)
    assert harm("transform", "fill: *int_live_items*", "kill: *int_live_items*") == 60
    without_dbt()(transform)(config, plan)
    assert harm("validate", "kill: before */checks.json") == 60
    validate(config, plan)
    assert harm("publish", "fill: drawing charts", "kill: before reports/2026-01-05") == 60
    assert fingerprint(home / "reports") == before
    assert harm("publish", "kill: after reports/2026-01-05") == 62
    assert values(quick_run(config, request).report) == original[1]


def test_two_runs_at_once(original, config, tmp_path, home):
    script = (
        "import sys, pathlib, memcensus; from tests.support import models\n"
        "config = memcensus.load_config(pathlib.Path(sys.argv[1]))\n"
        "models.quick_run(config, memcensus.Request(models.WEEK))"
    )
    command = [sys.executable, "-c", script, tmp_path / "memcensus.yml"]
    runs = [subprocess.Popen(command, cwd=Path(__file__).parents[2]) for _ in range(2)]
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
