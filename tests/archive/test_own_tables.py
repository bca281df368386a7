"""Which version of a user's own table a week sees, and how models come to read it."""

from contextlib import closing
from datetime import timedelta

import pytest

from memcensus import pipeline
from memcensus.archive import retract_and_repair
from memcensus.config import Config
from memcensus.core import sql
from memcensus.errors import InputError
from memcensus.extract import extract, extract_only
from memcensus.plan import Request
from memcensus.project import own_sources
from memcensus.tools import dbt_shell, loads
from memcensus.warehouse import own_tables
from tests.support.operation import System, briefs
from tests.support.stores import AS_OF, WEEK

LATER, NEXT = AS_OF + timedelta(days=7), WEEK + timedelta(days=7)


@pytest.fixture
def system(tmp_path):
    return System(tmp_path)


def teams(system, text):
    return {"kind": "table", "name": "teams", "path": system.write("teams.csv", text)}


def seen(system, *sources, week=WEEK, read=("teams",), **request):
    plan = extract(system.config(*sources), Request(week, **request))
    with closing(sql.connect()) as db:
        db.execute("create schema audit")
        own_tables.attach(db, system.archive, system.archive.open(None), plan, read)
        return db.sql("from own.teams").fetchall(), own_tables.notes(db)


def test_a_week_keeps_its_version_until_it_is_refreshed(system):
    assert seen(system, teams(system, "team\nred\n"), as_of=AS_OF) == ([("red",)], [])
    changed = teams(system, "team,cost\nblue,2\n")
    assert seen(system, changed, as_of=AS_OF)[0] == [("red", None)]
    assert seen(system, changed, week=NEXT, as_of=LATER)[0] == [("blue", 2)]
    assert seen(system, backfill=True) == ([("red", None)], [])
    assert seen(system, changed, as_of=LATER, refresh=True)[0] == [("blue", 2)]
    assert len(system.archive.open(None).files("own.teams")) == 2


def test_a_week_before_the_first_load_says_so_if_it_reads_the_table(system):
    system.extract()
    with pytest.raises(InputError, match=r"name: teams.*memcensus extract"):
        seen(system, backfill=True)
    system.extract(teams(system, "team\nred\n"), as_of=LATER)
    system.extract(teams(system, "team\nblue\n"), as_of=LATER + timedelta(days=1))
    rows, (note,) = seen(system, backfill=True)
    assert rows == [("red",)] and "earliest version" in note
    assert seen(system, backfill=True, read=())[1] == []


def test_a_column_with_no_value_has_the_type_that_it_had(system):
    system.extract(teams(system, "team,cost\nred,2\n"), as_of=AS_OF - timedelta(days=1))
    plan = extract(system.config(teams(system, "team,cost,note\n")), Request(WEEK, AS_OF))
    with closing(sql.connect()) as db:
        own_tables.create(db, system.archive, system.archive.open(None), WEEK, plan.as_of)
        assert db.sql("from own.teams").types == ["VARCHAR", "BIGINT", "VARCHAR"]


def test_retracting_and_repairing(system):
    system.extract(teams(system, "team\nred\n"), as_of=AS_OF - timedelta(days=1))
    blue = teams(system, "team\nblue\n")
    seen(system, blue, as_of=AS_OF)
    system.extract(blue, as_of=LATER)
    manifest = system.archive.open(None)
    assert "     table:teams.csv as teams, 1 row, stored before" in loads.overview(manifest)
    assert system.archive.unlisted(manifest) == []
    (system.archive.root / manifest.files("own.teams")[1].path).write_bytes(b"")
    assert retract_and_repair.repair(system.home, None)[1] == []
    rows, (note,) = seen(system, backfill=True)
    assert rows == [("red",)] and "damaged" in note
    system.extract(blue, system.log("log.csv", briefs()), as_of=LATER)
    assert seen(system, backfill=True) == ([("blue",)], [])
    for load_id in (2, 3, 4):
        system.retract(load_id)
    assert seen(system, as_of=AS_OF) == ([("red",)], [])


def test_a_table_alone_takes_no_snapshot_and_names_are_unique(system):
    system.extract()
    source = teams(system, "team\nred\n")
    extract_only(Config(home=system.home.root, sources=[source]), LATER)
    assert [load.load_id for load in system.archive.open(None).snapshots()] == [1]
    with pytest.raises(InputError, match="2 table sources are named teams"):
        system.extract(source, source | {"path": system.corpus["path"]})


def test_only_undeclared_tables_are_declared():
    files = {
        "m.sql": b"{{ source('own', 'a') }} {{ source(\"own\",'b') }} {# source('own', 'c') #}",
        "m.yml": b"sources: [{name: own, tables: [{name: a}]}]",
    }
    (text,) = own_sources.declaration(files).values()
    assert own_sources.declared({"x.yml": text}) == {"b"}


@pytest.mark.slow
def test_a_model_reads_it_in_an_audit_and_in_the_dbt_shell(system):
    models = "project/dbt_project/models"
    system.write(
        f"{models}/team_costs.sql",
        "select * from {{ source('own', 'teams') }} join {{ source('own', 'costs') }} using (team)",
    )
    system.write(
        f"{models}/team_costs.yml",
        "sources: [{name: own, tables: [{name: costs, columns: [{name: team, tests: [unique]}]}]}]",
    )
    costs = {"kind": "table", "name": "costs", "path": system.write("c.csv", "team,cost\nred,2\n")}
    config = system.config(teams(system, "owner,team\n007,red\n"), costs)
    config = config.model_copy(update={"project": system.folder / "project"})
    system.extract()
    extract_only(config, LATER)
    pipeline.run(config, Request(WEEK, backfill=True))
    with closing(sql.connect(system.home.warehouse, read_only=True)) as db:
        assert db.sql("from team_costs").fetchall() == [("007", "red", 2)]
    report = (system.home.reports / str(WEEK) / "report.json").read_text()
    assert report.count("earliest version") == 2

    system.extract(costs | {"name": "prices"}, as_of=LATER)
    with dbt_shell.prepared(config) as folder:
        assert "prices" in (folder / "models/memcensus_own_sources.yml").read_text()
        with closing(sql.connect(folder / "warehouse.duckdb")) as db:
            assert db.sql("from own.prices").fetchall() == [("red", 2)]
