"""The home's warehouse, opened for a command that only reads it."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from memcensus.config import Config
from memcensus.core import sql
from memcensus.core.sql import Connection
from memcensus.errors import InputError, MemcensusError, StepError
from memcensus.storage.home import Home

Row = dict[str, Any]
# The marts that span all weeks.
HISTORY = ("figure_history", "figure_changes", "before_and_after")


@contextmanager
def opened(config: Config) -> Iterator[Connection]:
    home = Home(config.home)
    path = home.fetch(home.warehouse)
    if not path.is_file():
        raise InputError(f"{config.home} has no published audit; run memcensus run first")
    # Spilling elsewhere lets the home be read-only.
    with TemporaryDirectory(prefix="memcensus-") as spill:
        settings = {"memory_limit": f"{config.limits.memory_mb}MB", "temp_directory": spill}
        try:
            with closing(sql.connect(path, read_only=True, **settings)) as db:
                yield db
        except (duckdb.IOException, duckdb.CatalogException, duckdb.BinderException) as error:
            cause = str(error).splitlines()[0]
            cure = "If the home was moved, or last run by another release, run memcensus run again"
            if "lock" in cause.lower() and "file" in cause:
                cure = "Close the program that has it open for writing"
            raise StepError(f"cannot read {path}. {cure}. DuckDB says: {cause}") from None


def rows(db: Connection, query: str, **parameters: Any) -> list[Row]:
    result = db.execute(query, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def first(db: Connection, query: str, **parameters: Any) -> Row | None:
    return next(iter(rows(db, query, **parameters)), None)


def week_of(config: Config) -> date | None:
    """The week of the published warehouse, if there is one that opens."""
    with suppress(MemcensusError), opened(config) as db:
        week: date = db.execute("select week_start::date from audit.run").fetchall()[0][0]
        return week
    return None


def with_history_of(config: Config, built: Path) -> Path:
    """A copy of the published warehouse, with the figures of all weeks that `built` has."""
    copy = built.parent / "published" / built.name
    copy.parent.mkdir(exist_ok=True)
    shutil.copyfile(Home(config.home).warehouse, copy)
    with closing(sql.connect(copy)) as db:
        db.execute(f"attach {sql.literal(built)} as built (read_only)")
        for name in ("audit.figures", "audit.changes", *HISTORY):
            db.execute(f"create or replace table {name} as from built.{name}")
        db.execute("checkpoint")  # which fails on a full disk, where closing would not
    return copy
