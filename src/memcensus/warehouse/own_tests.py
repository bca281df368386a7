"""The results of a user's dbt tests, which validate reports as checks."""

import json
from collections.abc import Iterable

from pydantic import BaseModel

from memcensus.core import sql
from memcensus.core.sql import Connection
from memcensus.project.checks import Check


class OwnTest(BaseModel):
    id: str
    check: Check
    # It reads what is filled after transform, so the replay step runs it.
    is_late: bool
    definition: str = ""
    # dbt's: pass, warn, fail or error.
    status: str = "error"
    message: str | None = "It reads what the replay step makes, and that has not run."
    failures: int = 0
    # The table in which dbt stored the failing rows.
    relation: str | None = None


def save(db: Connection, tests: Iterable[OwnTest]) -> None:
    listed = json.dumps([each.model_dump(mode="json", by_alias=True) for each in tests])
    db.execute("create or replace table audit.own_tests as select ? as as_json", [listed])


def read(db: Connection) -> list[OwnTest]:
    if not sql.count(
        db, "duckdb_tables() where schema_name = 'audit' and table_name = 'own_tests'"
    ):
        return []
    ((listed,),) = db.execute("from audit.own_tests").fetchall()
    return [OwnTest(**each) for each in json.loads(listed)]
