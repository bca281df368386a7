"""The thin DAG file, in an Airflow that is installed with its own dependencies alone."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from memcensus.plan import STEPS
from tests.live.cluster import thin_command
from tests.support.servers import free_port
from tests.support.stores import NO_REPLAY, archived, at, healthy_system, values, write_lines

pytestmark = pytest.mark.variant


class Airflow:
    def __init__(self, folder):
        self.folder, self.python = folder, folder / "venv/bin/python"
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("AIRFLOW", "PYTHON"))}
        self.env |= {"AIRFLOW_HOME": str(folder), "AIRFLOW__CORE__LOAD_EXAMPLES": "false"}
        self.run(sys.executable, "-m", "uv", "venv", "--python", sys.executable, "venv")
        # dbt cannot be installed beside this pathspec.
        self.install(f"apache-airflow=={version('apache-airflow')}", "pathspec>=1")
        self.run(self.python, "-m", "airflow", "db", "migrate")

    def run(self, *command, status=0):
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout[-6000:] + done.stderr[-3000:]
        return done.stdout + done.stderr

    def install(self, *packages):
        options = ["--compile-bytecode", "--python", self.python]
        self.run(sys.executable, "-m", "uv", "pip", "install", *options, *packages)

    def generate(self, configs, *options):
        command = [sys.executable, "-m", "memcensus", "airflow", "install", "--thin"]
        options = ["--dags", self.folder / "dags", "--configs", configs, *options]
        subprocess.run([*command, *options, "--command", thin_command()], check=True)

    def run_dag(self, dag, *arguments, status=0):
        """Its log, and the states of its tasks."""
        log = self.run(self.python, "-m", "airflow", "dags", "test", dag, *arguments, status=status)
        query = "select task_id, state from task_instance where dag_id = ?"
        with sqlite3.connect(self.folder / "airflow.db") as db:
            assert "s3cret" not in log + "".join(db.iterdump())
            return log, dict(db.execute(query, [dag]))


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    yield Airflow(folder)
    shutil.rmtree(folder / "venv")


@pytest.fixture
def configs(tmp_path, airflow, webhook):
    """A system whose store and alert target are connections, and one whose config is broken."""
    store, sources = healthy_system(tmp_path)
    store.brief("b3", at(hours=16), [9])
    store.db.close()
    (place := tmp_path / "s3cret").mkdir()
    connection = {"conn_type": "fs", "extra": {"path": str(shutil.copy(store.path, place))}}
    airflow.env["AIRFLOW_CONN_STORE"] = json.dumps(connection)
    airflow.env["AIRFLOW_CONN_OPS"] = json.dumps({"password": webhook.target("s3cret")})

    def write(name):
        rows = (f"s{x},{at(minutes=x)},{1 + x % 5}" for x in range(6000))
        log = write_lines(tmp_path / "log.csv", ["request_id,served_at,item_id", *rows])
        sources.append({"kind": "serves", "path": str(log), "surface": "search"})
        alerts = {"alerts": {"targets": ["${conn:ops}"]}}
        config = {"name": name, "home": "home", "extract_schedule": "@daily", **alerts, **NO_REPLAY}
        config |= {"sources": ["nox-mem:${conn:store}", *sources[1:]]}
        (tmp_path / "one.yml").write_text(yaml.safe_dump(config))
        (tmp_path / "typo.yml").write_text(yaml.safe_dump({"name": f"{name}2", "x": 1, **alerts}))
        return sources

    return write


def test_a_command_runs_each_step(airflow, configs, tmp_path, webhook, audit):
    for name in ("memcensus", "dbt", "duckdb"):
        assert "No module" in airflow.run(airflow.python, "-c", f"import {name}", status=1)
    sources = configs("acme")
    airflow.generate(tmp_path)
    params = json.dumps({"week": "2026-01-05", "as_of": "2026-01-12T00:00:00Z"})
    log, tasks = airflow.run_dag("memcensus_acme", "--conf", params, status=1)
    assert tasks == dict.fromkeys(STEPS, "success") | {"health": "failed"}
    assert "FAIL logged_vs_delivered" in log
    (alert,) = webhook.messages
    assert "FAIL logged_vs_delivered" in alert["message"]

    assert airflow.run_dag("memcensus_acme2", status=1)[1]["extract"] == "failed"
    assert "CRASH extract" in webhook.messages[1]["message"]
    report = json.loads((tmp_path / "home/reports/2026-01-05/report.json").read_text())
    assert values(report) == values(audit(*sources, home="direct", **NO_REPLAY))


def test_a_pod_gets_its_input_from_a_secret_that_is_then_deleted(
    airflow, configs, tmp_path, webhook
):
    """The operator is the real one. The cluster is `kubelet.py`, which runs a pod as a process."""
    airflow.install("apache-airflow-providers-cncf-kubernetes")
    (settings := airflow.folder / "config").mkdir(exist_ok=True)
    shutil.copy(Path(__file__).with_name("kubelet.py"), settings / "airflow_local_settings.py")
    nowhere = {
        "current-context": "x",
        "contexts": [{"name": "x", "context": {"cluster": "x"}}],
        "clusters": [{"name": "x", "cluster": {"server": f"http://127.0.0.1:{free_port()}"}}],
    }
    (kubeconfig := tmp_path / "kubeconfig").write_text(json.dumps(nowhere))
    pod = {"namespace": "audits", "in_cluster": False, "config_file": str(kubeconfig)}
    (tmp_path / "pod.json").write_text(json.dumps(pod))
    configs("pods")
    airflow.generate(tmp_path, "--image", "memcensus:local", "--pod", tmp_path / "pod.json")

    _, tasks = airflow.run_dag("memcensus_pods.extract")
    assert tasks == dict.fromkeys(("extract", "check", "health"), "success")
    assert len(archived(tmp_path / "home", "serves")) > 6000
    airflow.run_dag("memcensus_pods2", status=1)
    assert "unknown key 'x'" in webhook.messages[0]["message"]
    pods = [json.loads(each.read_text()) for each in airflow.folder.glob("pods/*")]
    # Extract and check; then the broken config's extract and its alert.
    assert len(pods) == 4 and "s3cret" not in str(pods)
    assert {each["spec"]["containers"][0]["image"] for each in pods} == {"memcensus:local"}
    assert list(airflow.folder.glob("secrets/*")) == []
