"""The demo: simulate a week, audit it, and go on to the next."""

import json
import shutil
import sys
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

from memcensus import pipeline
from memcensus.archive.store import Archive
from memcensus.config import UNNAMED, load_config
from memcensus.core import clock
from memcensus.errors import InputError, StepError
from memcensus.plan import Request
from memcensus.publish import Published
from memcensus.storage.home import Home
from memcensus.tools.canary import canary
from memcensus.tools.demo import search, users
from memcensus.tools.demo.airflow import EmbeddedAirflow
from memcensus.tools.demo.fleet import Fleet

NAME = "demo"
START = datetime(2026, 3, 2)
WEEKS = 4
_FOLDER = "simulated-fleet"
_CONFIG = f"""\
name: {NAME}
simulated: true
home: ..
sources: ["nox-mem:memory.db", "deliveries:deliveries.jsonl"]
probes: {{without_agent: true}}
report: {{titles: true}}
"""
_USERS_FOLDER = "simulated-users"
_USERS_CONFIG = f"""\
name: {NAME}-users
simulated: true
home: home
sources: ["items:items.jsonl", "serves:serves.jsonl", "outcomes:outcomes.jsonl"]
owners: {{shared: [{users.SHARED_OWNER}]}}
canary:
  command: {json.dumps([sys.executable, "search.py", "items.jsonl", "model.txt"])}
  stream: true
"""


def _clear(home: Home) -> Path:
    """Remove an earlier demo, and refuse any other home."""
    folder = home.root / _FOLDER
    made = [home.archive, home.reports, home.warehouse]
    is_demo = folder.is_dir() and Archive(home.archive).open(None).system in (NAME, UNNAMED)
    if not is_demo and any(path.exists() for path in made):
        raise InputError(f"{home.root} holds a real audit; give the demo another --home")
    if home.root.exists() and not home.root.is_dir():
        raise InputError(f"cannot use {home.root} as a home: it is a file")
    for path in (home.archive, home.reports, folder, home.root / _USERS_FOLDER):
        shutil.rmtree(path, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def run_demo(root: Path | None, step: pipeline.Step, *, through_airflow: bool) -> Published:
    home = Home(load_config(home=root, name=NAME).home)
    folder = _clear(home)
    config_file = folder / "memcensus.yml"
    config_file.write_text(_CONFIG)
    config = load_config(config_file)

    with closing(Fleet(folder, START)) as fleet:
        fleet.plant_old_incidents()
        for number in range(1, WEEKS + 1):
            week = fleet.now.date()
            with step("simulate") as progress:
                progress(f"week {number} of {WEEKS}")
                if number == WEEKS:
                    fleet.stalled_feeds.add("support")
                fleet.run_days(7)
            if number < WEEKS or not through_airflow:
                published = pipeline.run(config, Request(week, fleet.now), step)
    if not through_airflow:
        return published

    with step("airflow") as progress:
        airflow = EmbeddedAirflow(folder / "airflow", config_file)
        progress("creating its database")
        airflow.migrate()
        progress("running the DAG")
        params = {"week": week.isoformat(), "as_of": clock.iso(fleet.now)}
        if not airflow.run_dag(f"memcensus_{NAME}", params):
            raise StepError(f"the DAG run failed; see {airflow.log}")
        progress(f"the DAG memcensus_{NAME} succeeded")
    reports = home.reports / week.isoformat()
    return Published(json.loads((reports / "report.json").read_bytes()), reports / "report.html")


def run_users_demo(root: Path | None, step: pipeline.Step, judge: str | None = None) -> Published:
    """Audit the many-user system, in a home of its own inside the one that `run_demo` made."""
    folder = load_config(home=root, name=NAME).home / _USERS_FOLDER
    folder.mkdir(parents=True)
    end = START + timedelta(weeks=WEEKS)
    with step("simulate") as progress:
        progress(f"an assistant with {len(users.USERS)} users")
        users.simulate(folder, end)
    config_file = folder / "memcensus.yml"
    judged = f"judge: {json.dumps({'model': judge, 'max_pairs': 500})}\n" if judge else ""
    config_file.write_text(_USERS_CONFIG + judged)
    config = load_config(config_file)
    shutil.copy(search.__file__, folder)
    # A release changes the embedding model, and leaves the stored vectors as they were.
    for weeks_ago, model in ((1, search.FIRST_MODEL), (0, "small-2")):
        (folder / "model.txt").write_text(model)
        at = end - timedelta(weeks=weeks_ago)
        with step("canary") as progress:
            canary.run_canary(config, progress, folder, at=at)
    return pipeline.run(config, Request((end - timedelta(weeks=1)).date(), end), step)
