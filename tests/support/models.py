"""Run the SQL that dbt compiled on a DuckDB connection, without dbt's time for each model."""

from contextlib import closing, contextmanager
from unittest.mock import patch

import yaml

from memcensus import pipeline, warehouse
from memcensus.archive.store import Archive
from memcensus.config import load_config
from memcensus.core import sql
from memcensus.extract import extract
from memcensus.plan import Request
from memcensus.storage.home import Home
from memcensus.transform import dbt
from tests.support import compiled
from tests.support.stores import AS_OF, WEEK

PROJECT = compiled.PROJECT


def render(name):
    """A model's SQL, and the names of the models that it refers to."""
    model = compiled.models()[name]
    return model.sql, model.parents


def _build(names, db, present):
    for name in names:
        if name not in present:
            model = compiled.models()[name]
            _build(model.parents, db, present)
            db.execute(f"create {model.materialized} {name} as {model.sql}")
            present.add(name)


def _tables(db):
    return {name for (name,) in db.execute("show tables").fetchall()}


def build(db, *names):
    _build(names, db, _tables(db))


def run(name, db):
    """A model's result, as a DuckDB relation.

    A table or view in `db` stands in for the model of its name. Any other model that is needed
    is built first, so a test can supply its rows at any depth.
    """
    query, parents = render(name)
    _build(parents, db, _tables(db))
    return db.sql(query)


def rows(name, db):
    """A model's result, as a list of dicts."""
    return run(name, db).to_arrow_table().to_pylist()


def _configured(folder, sources, settings):
    file = folder / "memcensus.yml"
    file.write_text(yaml.safe_dump({"home": "home", "sources": list(sources), **settings}))
    return load_config(file)


def extracted(folder, *sources, week=WEEK, as_of=AS_OF, **settings):
    """Extract the sources, and connect to a warehouse in which no model is built yet."""
    config = _configured(folder, sources, settings)
    plan = extract(config, Request(week, as_of))
    path = warehouse.path_for(config, plan)
    path.parent.mkdir(parents=True)
    warehouse.prepare(path, config, plan, Archive(Home(config.home).archive).open(plan.system))
    return sql.connect(path)


@contextmanager
def without_dbt():
    """Run the real steps, but have transform run the SQL that dbt compiled, and not dbt itself.

    Use it to test what the marts and checks say of an input. It does not do what dbt adds:
    contracts, data tests, the lineage page and a project's changes. It builds the empty models too.
    """

    def run_compiled(command, path, config, _, without=()):
        assert not config.project, "a project needs dbt"
        if command[0] != "build":
            return []
        with closing(sql.connect(path)) as db:
            build(db, *compiled.models())
        return list(compiled.models())

    with (
        patch.object(dbt, "run", run_compiled),
        patch.object(dbt, "docs", lambda *_: ""),
        patch("memcensus.transform.compiled.models", lambda _=None: {}),
    ):
        yield


@without_dbt()
def quick_run(config, request):
    return pipeline.run(config, request)


def quick_audit(folder, *sources, week=WEEK, as_of=AS_OF, **settings):
    """report.json, without dbt."""
    return quick_run(_configured(folder, sources, settings), Request(week, as_of)).report
