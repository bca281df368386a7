"""The DAG in a real Airflow, in processes of its own."""

import json
import sqlite3
import subprocess
import sys
from datetime import datetime, timedelta

import pytest

from memcensus.core import clock
from memcensus.errors import InputError
from memcensus.plan import STEPS
from memcensus.scheduling.systems import find_systems
from memcensus.tools.demo.airflow import EmbeddedAirflow
from tests.support import search_server as server
from tests.support.notes import write
from tests.support.stores import at, checks, healthy_system, values
from tests.support.users import System

DESCRIBE = """
import json, sys
from airflow.dag_processing.dagbag import DagBag
before = set(sys.modules)
bag = DagBag()
heavy = {"dbt", "duckdb", "great_expectations", "pandas", "pyarrow"} & (set(sys.modules) - before)
dag = bag.dags["memcensus_acme"]
print(json.dumps({
    "errors": bag.import_errors,
    "ids": sorted(bag.dags),
    "outlets": [asset.name for asset in dag.get_task("publish").outlets],
    "heavy": sorted(heavy),
    "graph": {task.task_id: sorted(task.upstream_task_ids) for task in dag.tasks},
    "retries": {task.task_id: task.retries for task in dag.tasks},
    "minutes": sorted({
        task.execution_timeout.seconds / 60 for each in bag.dags.values() for task in each.tasks
    }),
    "timetable": type(dag.timetable).__name__,
    "active": dag.max_active_runs,
}))
"""


@pytest.fixture(scope="module")
def system(tmp_path_factory, airflow_home):
    folder = tmp_path_factory.mktemp("dag")
    store, sources = healthy_system(folder)
    config = {"name": "acme", "home": "home", "extract_schedule": "@daily"}
    config["limits"] = {"task_minutes": 20}
    config["sources"] = ["nox-mem:${conn:store}", sources[1]]
    (folder / "acme.yml").write_text(json.dumps(config))
    (folder / "garbled.yml").write_text("name: [")
    (folder / "copy.yml").write_text("name: acme")
    airflow = EmbeddedAirflow(airflow_home(folder / "airflow"), folder)
    connection = {"conn_type": "fs", "extra": {"path": str(store.path)}}
    airflow.environment["AIRFLOW_CONN_STORE"] = json.dumps(connection)
    return folder, store, sources, airflow


def run_airflow(airflow, *arguments):
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=airflow.environment, capture_output=True, text=True)


def last_run(folder):
    db = sqlite3.connect(folder / "airflow" / "airflow.db")
    run_id, state = db.execute("select run_id, state from dag_run order by id desc").fetchone()
    tasks = db.execute("select task_id, state from task_instance where run_id = ?", [run_id])
    return state, dict(tasks)


def test_the_dag_is_wired_in_order_and_parses_without_heavy_imports(system):
    done = run_airflow(system[3], "-c", DESCRIBE)
    dag = json.loads(done.stdout.splitlines()[-1])
    assert (dag["errors"], dag["heavy"], dag["active"]) == ({}, [], 1)
    assert dag["ids"] == [
        "memcensus_acme",
        "memcensus_acme.extract",
        "memcensus_acme_again",
        "memcensus_garbled",
    ]
    assert dag["outlets"] == ["memcensus_acme_report"]
    assert dag["minutes"] == [20, 180]
    assert dag["timetable"] == "CronDataIntervalTimetable"
    assert dag["graph"] == {
        "extract": [],
        "transform": ["extract"],
        "replay": ["extract", "transform"],
        "late_build": ["extract", "replay"],
        "validate": ["extract", "late_build"],
        "publish": ["extract", "validate"],
        "health": ["validate"],
    }
    assert dag["retries"]["extract"] > 0 == dag["retries"]["health"]


def test_the_dag_audits_its_interval_and_a_failed_health_check_fails_the_run(system, audit):
    folder, store, sources, airflow = system
    store.brief("b3", at(hours=16), [9])
    # The week comes from the interval that ends before this date.
    done = run_airflow(airflow, "-m", "airflow", "dags", "test", "memcensus_acme", "2026-01-13")
    state, tasks = last_run(folder)
    report = json.loads((folder / "home/reports/2026-01-05/report.json").read_text())
    assert (done.returncode, state) == (1, "failed")
    assert tasks == dict.fromkeys(STEPS, "success") | {"health": "failed"}
    assert "FAIL logged_vs_delivered" in done.stdout
    assert "great_expectations" not in done.stdout + done.stderr
    ran = json.loads((folder / "home/reports/2026-01-05/run_results.json").read_text())["results"]
    assert {each["status"] for each in ran} == {"success", "pass"}
    assert {each["compiled_code"] for each in ran} == {None}
    assert report["figures"]["delivery.dropped"]["value"] == 1
    direct = audit(*sources, as_of=datetime.fromisoformat(report["as_of"]).replace(tzinfo=None))
    assert values(report) == values(direct)


def test_a_broken_config_fails_its_own_dag_and_alerts_through_a_connection(system, webhook):
    folder, _, _, airflow = system
    (folder / "typo.yml").write_text("name: typo\nsorces: []\nalerts: {targets: ['${conn:ops}']}")
    airflow.environment["AIRFLOW_CONN_OPS"] = json.dumps({"password": webhook.target("s3cret")})
    assert not airflow.run_dag("memcensus_typo", {})
    (alert,) = webhook.messages
    assert "CRASH extract" in alert["message"] and "did you mean 'sources'" in alert["message"]
    assert "s3cret" not in airflow.log.read_text()


def test_the_extract_dag_finds_a_leak_and_alerts(system, webhook, tmp_path):
    folder, _, _, airflow = system
    people = System(users=2, items=2, a_day=0).ask("u0", ["u1-0"], clock.now() - timedelta(hours=1))
    config = {
        "name": "people",
        "sources": [*people.sources(tmp_path)],
        "extract_schedule": "@hourly",
        "alerts": {"targets": [webhook.target("all")]},
    }
    (folder / "people.yml").write_text(json.dumps(config))
    assert not airflow.run_dag("memcensus_people.extract", {})
    (alert,) = webhook.messages
    assert "FAIL owner_isolation" in alert["message"] and "u0" not in alert["message"]
    tasks = last_run(folder)[1]
    assert [tasks[x] for x in ("extract", "check", "health")] == ["success", "success", "failed"]
    assert not (folder / "memcensus-home/people/reports").exists()


def test_with_no_config_one_dag_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMCENSUS_CONFIG", str(tmp_path / "absent"))
    (system,) = find_systems()
    with pytest.raises(InputError, match="absent holds no config"):
        system.config()


def test_the_canary_task_finds_a_fallback_in_the_same_run(system, tmp_path):
    folder, _, _, airflow = system
    write(tmp_path / "notes", server.RECORDS)
    with server.serving(tmp_path / "log.jsonl", timeout_s=0.01, semantic_s=0.2) as address:
        probes = [{"target": name, "paraphrase": text} for name, text in server.PARAPHRASES.items()]
        config = {
            "name": "notes",
            "sources": [f"markdown:{tmp_path / 'notes'}"],
            "canary": {"url": f"{address}?q={{query}}", "probes": probes},
        }
        (folder / "notes.yml").write_text(json.dumps(config))
        assert not airflow.run_dag("memcensus_notes", {})
    (report,) = folder.glob("memcensus-home/notes/reports/*/report.json")
    assert checks(json.loads(report.read_text()))["semantic_fallback"]["status"] == "fail"
