"""Making the marts independent of the archive's place, and of the warehouse's file name."""

from contextlib import suppress

import duckdb

from memcensus.core.sql import Connection, identifier
from memcensus.warehouse import models


def store_views(db: Connection, *, late: bool) -> None:
    """Replace each mart that is a view by its rows. Those of the figures wait for `late`."""
    listed = db.execute("select view_name from duckdb_views() where schema_name = 'main'")
    views = {name for (name,) in listed.fetchall()}
    # Each comes after those that it reads, so that none is computed twice.
    for name, model in models.read(db).items():
        if name not in views or model.is_internal or (model.reads_figures and not late):
            continue
        view = identifier(name)
        # Whatever reads a broken view reports it, with the check or figure that it belongs to.
        with suppress(duckdb.ProgrammingError, duckdb.DataError):
            _execute_frugally(db, f"create or replace table __stored as from {view}")
            db.execute(f"begin; drop view {view}; alter table __stored rename to {view}; commit")


def _execute_frugally(db: Connection, statement: str) -> None:
    """Each thread holds memory that DuckDB cannot spill, so one may do what two cannot."""
    try:
        db.execute(statement)
    except duckdb.OutOfMemoryException:
        db.execute(f"set threads = 1; {statement}; reset threads")
