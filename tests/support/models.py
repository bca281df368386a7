"""Run the dbt project's models on a DuckDB connection, without dbt and its start-up time."""

from contextlib import closing
from functools import cache

import jinja2
import yaml

from memcensus import warehouse
from memcensus.archive.store import Archive
from memcensus.config import load_config
from memcensus.core import bundle, sql
from memcensus.core.home import Home
from memcensus.extract import extract
from memcensus.plan import Request
from memcensus.publish import publish
from memcensus.replay.step import replay
from memcensus.validate import validate
from tests.support.stores import AS_OF, WEEK

PROJECT = bundle.ROOT / "dbt_project"
_JINJA = jinja2.Environment(undefined=jinja2.StrictUndefined, extensions=["jinja2.ext.do"])


@cache
def _macros():
    texts = (file.read_text() for file in sorted(PROJECT.glob("macros/*.sql")))
    # Only dbt can parse a materialization.
    return "".join(text for text in texts if "{% materialization" not in text)


def _source(name, table):
    return f"{'main' if name == 'replay' else name}.{table}"


@cache
def _module():
    return _JINJA.from_string(_macros(), globals={"source": _source}).module


@cache
def render(name):
    """A model's SQL, and the names of the models that it refers to."""
    (file,) = PROJECT.glob(f"models/**/{name}.sql")
    parents = []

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
            db.execute(f"create table {name} as {query}")
            present.add(name)


def _tables(db):
    return {name for (name,) in db.execute("show tables").fetchall()}


def run(name, db):
    """A model's result, as a DuckDB relation.

    A table or view in `db` stands in for the model of its name. Any other model that is needed
    is built first, as a table, so a test can supply its rows at any depth.
    """
    query, parents = render(name)
    _build(parents, db, _tables(db))
    return db.sql(query)


def rows(name, db):
    """A model's result, as a list of dicts."""
    return run(name, db).to_arrow_table().to_pylist()


def _prepared(folder, sources, week, as_of, settings):
    file = folder / "memcensus.yml"
    file.write_text(yaml.safe_dump({"home": "home", "sources": list(sources), **settings}))
    config = load_config(file)
    plan = extract(config, Request(week, as_of))
    path = warehouse.path_for(config, plan)
    path.parent.mkdir(parents=True)
    warehouse.prepare(path, config, plan, Archive(Home(config.home).archive).open(plan.system))
    return config, plan, sql.connect(path)


def extracted(folder, *sources, week=WEEK, as_of=AS_OF, **settings):
    """Extract the sources, and connect to a warehouse in which no model is built yet."""
    return _prepared(folder, sources, week, as_of, settings)[2]


def quick_audit(folder, *sources, week=WEEK, as_of=AS_OF, **settings):
    """report.json from the real steps, except that the models' SQL runs without dbt.

    Use it to test what the marts and checks say of an input. Use the `audit` fixture for what
    dbt itself does, such as contracts, data tests and a project's changes.
    """
    config, plan, db = _prepared(folder, sources, week, as_of, settings)
    with closing(db):
        _build(sorted(each.stem for each in PROJECT.glob("models/**/*.sql")), db, _tables(db))
    replay(config, plan)
    validate(config, plan)
    return publish(config, plan).report
