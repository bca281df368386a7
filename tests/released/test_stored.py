"""A home, a project copy and a DAG file of an earlier release."""

import json
import subprocess
import sys
from contextlib import closing

import pytest
from typer.testing import CliRunner

from memcensus import pipeline
from memcensus.archive.store import Archive
from memcensus.cli import app
from memcensus.config import load_config
from memcensus.core import sql
from memcensus.plan import Request
from memcensus.tools.demo.airflow import EmbeddedAirflow
from memcensus.tools.explain.audit import Audit
from tests.support.models import quick_run
from tests.support.stores import AS_OF, WEEK, at, checks, values

REPORT = "home/reports/2026-01-05/report.json"
# The release did not join a search's decomposed café.md to the corpus's composed one.
CORRECTED = {
    "search.distinct_live": 2,
    "search.served_then_deleted": 0,
    "exposure.live_union": 4,
    "exposure.no_record": 6,
}


@pytest.mark.slow
def test_its_home_and_project_give_its_figures_and_go_on(release):
    before = json.loads((release / REPORT).read_text())
    config = load_config(release / "acme.yml")
    after = pipeline.run(config, Request(WEEK, AS_OF)).report
    assert values(after)["own.slots"] == 8  # the logs were read again, and no row counts twice
    assert {name: values(after)[name] for name in CORRECTED} == CORRECTED
    assert values(before)["exposure.no_record"] == 7
    kept = [name for name in values(before) if not name.startswith(("search.", "exposure."))]
    assert [values(after)[name] for name in kept] == [values(before)[name] for name in kept]
    statuses = {name: check["status"] for name, check in checks(before).items()}
    now = {name: check["status"] for name, check in checks(after).items()}
    assert {name: now[name] for name in statuses} == statuses
    assert {now[name] for name in now.keys() - statuses} <= {"pass", "skipped"}

    (release / REPORT).write_text(json.dumps(before))
    plain = config.model_copy(update={"project": None})
    later = quick_run(plain, Request(at(weeks=1).date(), at(weeks=2))).report
    assert later["figures"]["corpus.live"]["previous"] == 10


def test_its_warehouse_gives_the_policy_that_it_was_built_with(release):
    with closing(sql.connect(release / "home/warehouse.duckdb")) as db:
        stored = Audit(db).policy.model_dump(exclude={"preset"})
    assert stored == load_config(release / "acme.yml").policy.model_dump(exclude={"preset"})


def test_explain_and_dbt_work_before_any_new_run(release, cli):
    archive = Archive(release / "home/archive")
    with closing(sql.connect(release / "home/warehouse.duckdb")) as db:  # unpacking moved the home
        for (view,) in db.sql(
            "select sql from duckdb_views where schema_name = 'archive'"
        ).fetchall():
            view = view.replace("/tmp/memcensus-release/home/archive", str(archive.root))
            db.execute(view.replace("CREATE VIEW", "CREATE OR REPLACE VIEW"))
    done = cli("explain", "3.md", "--config", release / "acme.yml", "--json")
    facts = json.loads(done.stdout)
    assert facts["verdict"].pop("reason") == "never_picked"
    assert facts["score"].pop("why_no_terms") is None
    assert facts == json.loads((release / "explain.json").read_text())
    done = cli("dbt", "--config", release / "acme.yml", "run", "--select", "+int_search_gaps")
    assert done.returncode == 0, done.stdout


@pytest.mark.slow
def test_its_dag_file_runs_and_its_plugin_loads(release, airflow_home):
    airflow = EmbeddedAirflow(airflow_home(release / "airflow"), release / "acme.yml")
    for name in ("dags", "plugins"):
        airflow.environment[f"AIRFLOW__CORE__{name.upper()}_FOLDER"] = str(release / name)
    assert airflow.run_dag("memcensus_acme", {"week": "2026-01-05"}), airflow.log.read_text()[
        -3000:
    ]
    assert values(json.loads((release / REPORT).read_text()))["exposure.no_record"] == 6
    load = "import memcensus_plugin, memcensus.scheduling.reports_app"
    subprocess.run(
        [sys.executable, "-c", load], cwd=release / "plugins", env=airflow.environment, check=True
    )


def test_its_home_is_a_row_of_the_fleet(release):
    now = "2026-01-13T00:00:00Z"
    done = CliRunner().invoke(app, ["fleet", str(release / "home"), "--now", now])
    row = done.stdout.splitlines()[1]
    assert done.exit_code == 0 and row.startswith("acme  ")
    assert "about 30%" in row and "as of 2026-01-12" in row and "One setting would widen" in row
