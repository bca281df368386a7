"""The tables that replay fills. Their columns are declared in the dbt project, as sources."""

from functools import cache
from typing import Any

import pyarrow as pa

from memcensus.core import bundle
from memcensus.core.sql import Connection, identifier
from memcensus.core.yaml_models import read_mapping
from memcensus.warehouse.evidence import NOT_MEASURABLE

# Each rests on those before it, up to the bonus. The rest are separate experiments.
EVIDENCE = ("run", "states", "bonus", "times", "probes", "stages", "levers")


@cache
def _declared() -> dict[str, dict[str, str]]:
    (source,) = read_mapping(bundle.ROOT / "dbt_project/models/replay/replay.yml")["sources"]
    return {
        table["name"]: {column["name"]: column["data_type"] for column in table["columns"]}
        for table in source["tables"]
    }


def create(db: Connection) -> None:
    not_run = {"basis": NOT_MEASURABLE, "reason": "The replay step has not run."}
    replace(db, {"replay_evidence": [{"evidence_id": f"replay.{x}", **not_run} for x in EVIDENCE]})


def replace(db: Connection, content: dict[str, list[dict[str, Any]]]) -> None:
    """Replace all of them at once. A column that a row lacks is NULL."""
    db.begin()
    for name, columns in _declared().items():
        layout = ", ".join(f"{identifier(column)} {kind}" for column, kind in columns.items())
        db.execute(f"create or replace table {name} ({layout})")
        if rows := content.get(name):
            table = pa.table({column: [row.get(column) for row in rows] for column in columns})
            db.from_arrow(table).insert_into(name)
    db.commit()
