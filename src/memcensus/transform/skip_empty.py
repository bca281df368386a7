"""The models that would have no rows. dbt spends as long on an empty one as on any other.

Each model's compiled SQL is tried in memory, which takes DuckDB milliseconds. A source that is
large, or is filled later, has a stand-in that fails when it is read. So a query that succeeds has
its true rows, and one that fails is left to dbt and gets such a stand-in itself.
"""

from collections.abc import Mapping
from contextlib import suppress

import duckdb

from memcensus import warehouse
from memcensus.core import sql
from memcensus.core.sql import Connection, identifier
from memcensus.transform.compiled import Model

MOST_ROWS = 10_000


def _make_unknown(db: Connection, name: str, columns: Mapping[str, object]) -> None:
    # The error decides how many rows there are, so no query that needs them can avoid it.
    row = ", ".join(f"{identifier(column)} {kind}" for column, kind in columns.items())
    rows = f"unnest(cast(error('unknown') as struct({row})[]), max_depth := 2)"
    db.execute(f"create view {name} as select {rows}")


def _columns(db: Connection, query: str) -> dict[str, object]:
    relation = db.sql(query)
    return dict(zip(relation.columns, relation.types, strict=True))


def _is_empty(db: Connection, name: str, model: Model) -> bool:
    query = f"(\n{model.sql}\n)"
    # A contract's types may round a value, which the models after it then see.
    casts = [
        f"cast({identifier(x)} as {kind}) as {identifier(x)}" for x, kind in model.contract.items()
    ]
    query = f"select {', '.join(casts) or '*'} from {query}"
    try:
        ((rows,),) = db.execute(f"create table {name} as {query}").fetchall()
    except duckdb.Error:  # dbt names any fault that is the model's own
        with suppress(duckdb.Error):
            _make_unknown(db, name, model.contract or _columns(db, query))
        return False
    return not rows


def create_empty(db: Connection, models: Mapping[str, Model]) -> list[str]:
    """Create them in the warehouse, and give their names. `models` has parents first."""
    ((built,),) = db.execute("select current_database()").fetchall()
    db.execute("attach ':memory:' as trial; use trial; create schema archive; create schema audit")
    for source in sorted({name for each in models.values() for name in each.sources}):
        real = f"from {built}.{source}"
        if warehouse.is_filled_later(source) or _is_large(db, real):
            _make_unknown(db, source, _columns(db, real))
        else:
            db.execute(f"create table {source} as {real}")
    empty = [name for name, model in models.items() if _is_empty(db, name, model)]
    copies = (f"create table {built}.main.{name} as from trial.main.{name};" for name in empty)
    db.execute(f"begin; {''.join(copies)} commit; use {built}; detach trial")
    return empty


def _is_large(db: Connection, query: str) -> bool:
    return sql.count(db, f"({query} limit {MOST_ROWS + 1})") > MOST_ROWS
