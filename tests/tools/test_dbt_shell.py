"""dbt by hand."""

import shutil
from contextlib import closing

import pytest

from memcensus.config import load_config
from memcensus.core import files, sql
from memcensus.errors import StepError
from memcensus.storage.home import Home
from memcensus.tools import dbt_shell
from tests.support.stores import fingerprint


@pytest.fixture
def moved(tutorial, tmp_path):
    return shutil.copytree(tutorial[0].home, tmp_path / "it's [moved]")


def query(folder, text):
    with closing(sql.connect(folder / "warehouse.duckdb")) as db:
        return db.execute(text).fetchall()


def test_dbt_builds_in_a_copy_while_a_run_holds_the_home(moved, cli, tmp_path):
    models = tmp_path / "project/dbt_project/models"
    models.mkdir(parents=True)
    (models / "mine.sql").write_text("select count(*) as n from {{ source('archive', 'serves') }}")
    (models / "broken.sql").write_text("select absent from {{ ref('mine') }}")
    (models / "hooked.sql").write_text(
        "{{ config(materialized='table', post_hook='insert into {{ this }} values (1)') }}"
        "from {{ ref('mine') }}"
    )
    (models / "marts").mkdir()
    (models / "marts/mistyped.sql").write_text("from {{ ref('mine') }}")
    (models / "marts/mistyped.yml").write_text(
        "models: [{name: mistyped, columns: [{name: n, data_type: varchar}]}]"
    )
    (tmp_path / "memcensus.yml").write_text("project: project")
    before = fingerprint(tmp_path / "project"), files.sha256(moved / "warehouse.duckdb")
    with Home(moved).locked():
        arguments = ["--config", "memcensus.yml", "run", "-s", "mine+", "--home", moved]
        done = cli("dbt", *arguments, DBT_ENGINE_TARGET="prod", DBT_PROFILES_DIR=str(tmp_path))
    assert done.returncode == 1, done.stderr
    assert "PASS=3 WARN=0 ERROR=2" in done.stdout and "models/broken.sql" in done.stdout
    assert "data type mismatch" in done.stdout
    assert query(moved / "work/dbt", "from hooked order by n") == [(1,), (60,)]
    assert ("mistyped",) not in query(moved / "work/dbt", "show tables")
    assert (fingerprint(tmp_path / "project"), files.sha256(moved / "warehouse.duckdb")) == before


def test_the_copy_reads_the_archive_of_a_moved_home(moved):
    with dbt_shell.prepared(load_config(home=moved)) as folder:
        assert query(folder, "select count(*) from archive.serves") == [(60,)]
        shutil.rmtree(moved / "archive/serves")
        with pytest.raises(Exception, match="moved"):
            query(folder, "select count(*) from archive.serves")


def test_the_copy_lasts_until_a_run_publishes_or_fresh_is_asked(moved):
    config = load_config(home=moved)

    def has_mine(**options):
        with dbt_shell.prepared(config, **options) as folder:
            found = ("mine",) in query(folder, "show tables")
            query(folder, "create or replace table mine as select 1")
        return found

    assert [has_mine(), has_mine(), has_mine(fresh=True)] == [False, True, False]
    shutil.copyfile(moved / "warehouse.duckdb", moved / "next").replace(moved / "warehouse.duckdb")
    assert not has_mine()
    with dbt_shell.prepared(config), pytest.raises(StepError, match="another `memcensus dbt`"):
        has_mine()


def test_a_home_with_no_warehouse_is_named_and_not_made(cli, tmp_path):
    done = cli("dbt", "run", "--home", "absent")
    assert done.returncode == 2 and "absent has no warehouse" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_the_version_is_not_compared_with_the_latest(cli):
    done = cli("dbt", "--version")
    assert done.returncode == 0 and "dbt-duckdb" in done.stdout and "latest" not in done.stdout
