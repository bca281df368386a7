"""Run the dbt project's models on a DuckDB connection, without dbt and its start-up time."""

from contextlib import closing, contextmanager
from copy import deepcopy
from functools import cache
from unittest.mock import patch

import jinja2
import yaml

from memcensus import pipeline, warehouse
from memcensus.archive.store import Archive
from memcensus.config import load_config
from memcensus.core import bundle, sql
from memcensus.extract import extract
from memcensus.plan import Request
from memcensus.storage.home import Home
from memcensus.transform import dbt
from memcensus.validate import gx
from tests.support.stores import AS_OF, WEEK

PROJECT = bundle.ROOT / "dbt_project"
_JINJA = jinja2.Environment(undefined=jinja2.StrictUndefined, extensions=["jinja2.ext.do"])


@cache
def _macros():
    return "".join(file.read_text() for file in sorted(PROJECT.glob("macros/*.sql")))


def _source(name, table):
    return f"{'main' if name == 'replay' else name}.{table}"


@cache
def _module():
    return _JINJA.from_string(_macros(), globals={"source": _source}).module


@cache
def _files():
    return {file.stem: file for file in sorted(PROJECT.glob("models/**/*.sql"))}


@cache
def render(name):
    """A model's SQL, and the names of the models that it refers to."""
    file, parents = _files()[name], []

    def ref(parent):
        parents.append(parent)
        return parent

    context = vars(_module()) | {"ref": ref, "source": _source, "config": lambda **_: ""}
    return _JINJA.from_string(file.read_text()).render(context), parents


def _build(names, db, present):
    for name in names:
        if name not in present:
            query, parents = render(name)
            _build(parents, db, present)
            file = _files()[name]
            is_view = file.parent.name in ("staging", "checks") or "='view'" in file.read_text()
            db.execute(f"create {'view' if is_view else 'table'} {name} as {query}")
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


_judge, _judged, _left_out = gx.Runner.run, {}, set()


def _judge_once(runner, name, expectations, rows, parameters):
    """Great Expectations is half of an audit's time, and most audits share many small marts."""
    if len(rows) > 200:
        return _judge(runner, name, expectations, rows, parameters)
    key = repr((name, expectations, parameters, rows.schema.types, rows.to_pydict()))
    if key not in _judged:
        _judged[key] = _judge(runner, name, expectations, rows, parameters)
    return deepcopy(_judged[key])


@contextmanager
def without_dbt():
    """Run the real steps, but have transform run the models' SQL directly, five times faster.

    Use it to test what the marts and checks say of an input. It does not do what dbt adds:
    contracts, data tests, the lineage page and a project's changes.
    """

    def build(command, path, config, _):
        assert not config.project, "a project needs dbt"
        names = sorted(_files())
        with closing(sql.connect(path)) as db:
            # The first audit to leave out a set of marts tests that they would be empty.
            is_new = "--exclude" in command and command[-1] not in _left_out
            unfed = command[-1].split() if is_new else []
            _left_out.add(command[-1])
            for name in unfed:
                db.execute(f"drop table {name}")
            _build(names, db, _tables(db))
            with_rows = [name for name in unfed if db.sql(f"from {name} limit 1").fetchall()]
            assert not with_rows, f"feeds.yml is wrong about {with_rows}"
        return names if command[0] == "build" else []

    with (
        patch.object(dbt, "run", build),
        patch.object(dbt, "docs", lambda *_: ""),
        patch.object(gx.Runner, "run", _judge_once),
    ):
        yield


@without_dbt()
def quick_run(config, request):
    return pipeline.run(config, request)


def quick_audit(folder, *sources, week=WEEK, as_of=AS_OF, **settings):
    """report.json, without dbt."""
    return quick_run(_configured(folder, sources, settings), Request(week, as_of)).report
