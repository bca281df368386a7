"""Making the marts independent of the archive's place, and of the warehouse's file name."""

from contextlib import suppress

import duckdb

from memcensus.core.sql import Connection, identifier
from memcensus.warehouse import models


def store_views(db: Connection, *, late: bool) -> None:
    """Replace each mart that is a view by its rows. Late ones wait until their input is final."""
    known = models.read(db)
    views = db.execute("select view_name from duckdb_views() where schema_name = 'main'")
    for name in (name for (name,) in views.fetchall() if name in known):
        if known[name].is_internal or (known[name].is_late and not late):
            continue
        view = identifier(name)
        # Whatever reads a broken view reports it, with the check or figure that it belongs to.
        with suppress(duckdb.ProgrammingError, duckdb.DataError):
            db.execute(f"create or replace table __stored as from {view}")
            db.execute(f"begin; drop view {view}; alter table __stored rename to {view}; commit")
