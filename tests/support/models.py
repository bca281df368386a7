"""Run the dbt project's models on a DuckDB connection, without dbt and its start-up time."""

from functools import cache

import jinja2

from memcensus.core import bundle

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


def run(name, db):
    """A model's result, as a DuckDB relation.

    A table or view in `db` stands in for the model of its name. Any other model that is needed
    is built first, as a table, so a test can supply its rows at any depth.
    """
    query, parents = render(name)
    for parent in parents:
        if (parent,) not in db.execute("show tables").fetchall():
            run(parent, db).to_table(parent)
    return db.sql(query)


def rows(name, db):
    """A model's result, as a list of dicts."""
    return run(name, db).to_arrow_table().to_pylist()
