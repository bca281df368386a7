"""A run that starts from the last run's totals gives what a full rebuild gives."""

import shutil
from contextlib import closing

import pytest

from memcensus import warehouse
from memcensus.archive.store import Archive
from memcensus.core import sql
from memcensus.extract import extract
from memcensus.plan import Request
from memcensus.project import overlay
from memcensus.transform import transform
from memcensus.warehouse import rollup
from tests.support.models import quick_run, without_dbt
from tests.support.stores import NO_REPLAY, at
from tests.support.weeks import System

CACHE = "cache/serve-rollup"


@pytest.fixture(scope="module")
def fourth_week(tmp_path_factory, configure):
    """The second week is published. Then come two more, and rows that belong to earlier ones."""
    folder = tmp_path_factory.mktemp("rollup")
    system = System(folder)
    probes = {"request_ids": ["probe", "late probe"]}
    config = configure(folder, system.sources, probes=probes, **NO_REPLAY)
    system.store.brief("probe", at(), [1, 2], agent=None)
    system.run_week()
    system.run_week()
    quick_run(config, Request(at(weeks=1).date(), at(weeks=2)))
    system.store.brief("late", at(days=1, minutes=1), [1, 777])
    system.store.brief("late probe", at(weeks=1, seconds=-1), [3])
    system.store.brief("on the old edge", at(weeks=1), [4])
    system.store.brief("on the new edge", at(weeks=3), [5])
    system.run_week()
    system.run_week()
    return config, extract(config, Request(at(weeks=3).date(), at(weeks=4)))


@pytest.fixture
def config(fourth_week, home):
    shutil.copytree(fourth_week[0].home, home)
    return fourth_week[0].model_copy(update={"home": home})


def carried_slots(config, plan):
    manifest = Archive(config.home / "archive").open(None).up_to(plan.load_id)
    with closing(sql.connect()) as db:
        db.execute("create schema audit")
        rollup.carry(db, config, plan, manifest)
        return db.sql("select coalesce(sum(slots), 0) from audit.rolled_serves").fetchall()[0][0]


@without_dbt()
def every_table(config, plan):
    transform(config, plan)
    with closing(sql.connect(warehouse.path_for(config, plan), read_only=True)) as db:
        names = [name for (name,) in db.sql("show tables").fetchall()]
        return {name: db.sql(f"from {name} order by all").fetchall() for name in names}


def test_every_table_equals_a_full_rebuild(config, fourth_week):
    plan = fourth_week[1]
    assert carried_slots(config, plan) == 2 + 2 * 7 * 6 * 4  # the shadow log has each brief too
    incremental = every_table(config, plan)
    (config.home / CACHE).unlink()
    assert carried_slots(config, plan) == 0
    assert incremental == every_table(config, plan)
    totals = [row for row in incremental["int_serve_rollup"] if row[0] == "nox-mem"]
    assert sum(row[5] for row in totals) == 2 + 3 * 7 * 6 * 4 + 4
    assert sorted(row[3] for row in totals if row[4]) == ["1", "2", "3"]


def test_totals_that_may_be_stale_are_passed_over(config, fourth_week, tmp_path):
    plan = fourth_week[1]
    assert not carried_slots(config, plan.model_copy(update={"week": at().date()}))
    probes = config.probes.model_copy(update={"request_ids": ["late"]})
    assert not carried_slots(config.model_copy(update={"probes": probes}), plan)
    overlay.write(tmp_path / "own", {"dbt_project/models/own.sql": b"select 1"})
    assert not carried_slots(config.model_copy(update={"project": tmp_path / "own"}), plan)

    assert carried_slots(config, plan)
    archive = Archive(config.home / "archive")
    manifest = archive.open(None)
    manifest.files("serves")[0].sha256 = "that of another archive's file"
    archive.save(manifest)
    assert not carried_slots(config, plan)


def test_a_damaged_file_is_passed_over(config, fourth_week):
    file = config.home / CACHE
    whole = file.read_bytes()
    for place in (9, 20, len(whole) // 2, len(whole) - 1):  # the day, the load, and the rows
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        assert not carried_slots(config, fourth_week[1])
    file.write_bytes(b"")
    assert not carried_slots(config, fourth_week[1])
