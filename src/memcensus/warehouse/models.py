"""What the project says of its models, kept in the warehouse for the steps that load no dbt."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from memcensus.core import sql
from memcensus.core.sql import Connection

# Replay and `explain` repeat these models' rules in Python.
OF_SCORE, OF_POOL = ("item_salience",), ("int_pool_paths", "pool_items")
_SAVED = "(database_name, schema_name, table_name) = (current_database(), 'audit', 'models')"


class Model(BaseModel):
    """A dbt model or seed, or a table that replay fills."""

    name: str
    tags: list[str] = []
    meta: dict[str, Any] = {}
    # `meta.unit` of each column that has one.
    units: dict[str, str] = {}
    # Staging and intermediate models: their columns may change, and they hold items' first lines.
    is_internal: bool = False
    # It reads replay's tables or the week's figures, which are filled after transform.
    is_late: bool = False
    reads_figures: bool = False
    # The models that it reads, if it is one of the user's, or is edited.
    parents: list[str] = []
    # The user's files that define it: its own and its macros', and then its ancestors' too.
    own_edits: list[str] = []
    edits: list[str] = []
    # A hash of those files and of the settings that it reads. Empty where all is as shipped.
    definition: str = ""


def fingerprint(*parts: object) -> str:
    """A short hash, or nothing if all the parts are empty."""
    text = json.dumps(parts, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:12] if any(parts) else ""


def save(db: Connection, models: Iterable[Model]) -> None:
    listed = json.dumps([each.model_dump(mode="json", exclude_defaults=True) for each in models])
    db.execute("create or replace table audit.models as select ? as as_json", [listed])


def read(db: Connection) -> dict[str, Model]:
    if sql.count(db, "duckdb_tables() where " + _SAVED):
        ((listed,),) = db.execute("from audit.models").fetchall()
        return {each["name"]: Model(**each) for each in json.loads(listed)}
    # Release 0.1.0 went by names.
    names = (name for (name,) in db.execute("show tables").fetchall())
    return {x: Model(name=x, is_internal=x.startswith(("stg_", "int_"))) for x in names}


def why_not_copied(db: Connection, names: Iterable[str]) -> str | None:
    """Why Python's copy of these models' rule must give no number: the project has edited them."""
    known = read(db)
    edits = sorted({file for name in names if name in known for file in known[name].own_edits})
    if not edits:
        return None
    return (
        f"The project edits {' and '.join(edits)}, and this is computed in Python, which cannot "
        "follow that edit. Make the change under policy in the config, or in a model of your own."
    )
