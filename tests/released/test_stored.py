"""A home, a project copy and a DAG file of each earlier release."""

import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from memcensus import pipeline
from memcensus.cli import app
from memcensus.config import load_config
from memcensus.errors import StepError
from memcensus.plan import Request
from memcensus.project import assembly, copies, overlay, suites
from memcensus.tools.demo.airflow import EmbeddedAirflow
from tests.released.conftest import RELEASES
from tests.support.models import quick_run
from tests.support.stores import AS_OF, WEEK, at, checks, values

REPORT = "home/reports/2026-01-05/report.json"
# Release 0.1.0 did not join a search's decomposed café.md to the corpus's composed one.
CORRECTED = {
    "search.distinct_live": 2,
    "search.served_then_deleted": 0,
    "exposure.live_union": 4,
    "exposure.no_record": 6,
}


def upgrade(release):
    """The changelog's steps. The user's edits change nothing, so a merge is the release's file."""
    CliRunner().invoke(app, ["project", "update", str(release / "project")])
    for theirs in (release / "project").rglob(f"*{overlay.THEIRS}"):
        theirs.replace(str(theirs).removesuffix(overlay.THEIRS))


@pytest.mark.slow
def test_its_home_and_project_give_its_figures_and_go_on(release, cli):
    before = json.loads((release / REPORT).read_text())
    upgrade(release)
    config = load_config(release / "acme.yml")
    after = pipeline.run(config, Request(WEEK, AS_OF)).report
    assert values(after)["own.slots"] == 8  # the logs were read again, and no row counts twice
    assert {name: values(after)[name] for name in CORRECTED} == CORRECTED
    kept = [name for name in values(before) if not name.startswith(("search.", "exposure."))]
    assert [values(after)[name] for name in kept] == [values(before)[name] for name in kept]
    statuses = {name: check["status"] for name, check in checks(before).items()}
    now = {name: check["status"] for name, check in checks(after).items()}
    assert {name: now[name] for name in statuses} == statuses
    assert {now[name] for name in now.keys() - statuses} <= {"pass", "skipped"}
    done = cli("explain", "3.md", "--config", release / "acme.yml", "--json")
    assert json.loads(done.stdout)["verdict"]["reason"] == "never_picked"

    (release / REPORT).write_text(json.dumps(before))
    plain = config.model_copy(update={"project": None})
    later = quick_run(plain, Request(at(weeks=1).date(), at(weeks=2))).report
    assert later["figures"]["corpus.live"]["previous"] == 10


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES[-1:], indirect=True)
def test_an_edit_that_hides_a_new_column_is_named(release):
    with pytest.raises(StepError) as raised:
        pipeline.run(load_config(release / "acme.yml"), Request(WEEK, AS_OF))
    (note,) = raised.value.__notes__
    assert "stg_serves.sql" in note and "memcensus project update" in note


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES[-1:], indirect=True)
def test_its_project_works_with_edits_of_moved_files_and_reads_of_dropped_models(release):
    models = release / "project/dbt_project/models"
    edited = models / "staging/stg_serves.sql"
    edited.write_text(edited.read_text()[:-1])
    moved = [*models.glob("marts/*/check_*"), *models.glob("marts/*/int_*")]
    for file in [*moved, models / "marts/checks/unit_tests.yml"]:
        file.write_text(file.read_text() + "\n")
    (models / "own_slots.sql").write_text("select count(*) n from {{ ref('stg_serve_details') }}")
    emptied = models / "marts/checks/check_rows_readable.sql"
    emptied.write_text(f"from ({emptied.read_text()}) where false")
    report = pipeline.run(load_config(release / "acme.yml"), Request(WEEK, AS_OF)).report
    assert values(report)["own.slots"] == 8 and values(report)["exposure.no_record"] == 6
    assert checks(report)["rows_readable"]["status"] == "skipped"


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES[-1:], indirect=True)
def test_its_dag_file_runs_and_its_plugin_loads(release, airflow_home):
    # The project is not updated. Only its edit of this model is undone.
    edited = release / "project/dbt_project/models/staging/stg_serves.sql"
    edited.write_text(edited.read_text()[:-1])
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


def test_its_edited_suites_and_checks_take_effect(release):
    folder = release / "project/expectations"
    suite, check = folder / "check_frozen_top.yml", folder / "checks/pool_exhausted.yml"
    suite.write_text(suite.read_text().replace("strict_max: true", "strict_max: false"))
    check.write_text(check.read_text() + "# An edit, of a file that has no expectations.\n")
    rule = {"type": "expect_table_row_count_to_equal", "meta": {"check": "mass_deletion"}}
    more = {"name": "check_mass_deletion", "expectations": [rule]}
    (folder / "more.yml").write_text(json.dumps(more))
    wanted = suites.load()
    wanted["frozen_top"]["check_frozen_top"][0]["kwargs"]["strict_max"] = False
    wanted["mass_deletion"]["check_mass_deletion"].append(rule)
    assert suites.load(assembly.assemble(release / "project")) == wanted
    copies.update(release / "project")
    assert suites.load(assembly.assemble(release / "project")) == wanted


def test_its_home_is_a_row_of_the_fleet(release):
    now = "2026-01-13T00:00:00Z"
    done = CliRunner().invoke(app, ["fleet", str(release / "home"), "--now", now])
    row = done.stdout.splitlines()[1]
    assert done.exit_code == 0 and row.startswith("acme  ")
    share = values(json.loads((release / REPORT).read_text()))["exposure.reached_share"]
    assert f"about {share:.0%}" in row and "One setting would widen" in row
