"""Replay's tables in the warehouse. Their columns are declared in the dbt project, as sources."""

from functools import cache
from typing import Any

import pyarrow as pa

from memcensus.core.sql import Connection, identifier
from memcensus.core.yaml_models import read_mapping
from memcensus.project import folders
from memcensus.replay.findings import EVIDENCE, Findings


@cache
def _declared() -> dict[str, dict[str, str]]:
    (source,) = read_mapping(folders.folder("dbt_project") / "models/replay/replay.yml")["sources"]
    return {
        table["name"]: {column["name"]: column["data_type"] for column in table["columns"]}
        for table in source["tables"]
    }


def create(db: Connection) -> None:
    write(db, Findings().lack("The replay step has not run."))


def write(db: Connection, found: Findings) -> None:
    """Replace all of them at once. A column that a row lacks is NULL."""
    content: dict[str, list[dict[str, Any]]] = found.tables | {
        "replay_summary": [found.summary] if found.summary else [],
        "replay_evidence": [
            {"evidence_id": f"replay.{name}", **found.evidence[name]._asdict()} for name in EVIDENCE
        ],
    }
    db.begin()
    for name, columns in _declared().items():
        layout = ", ".join(f"{identifier(column)} {kind}" for column, kind in columns.items())
        db.execute(f"create or replace table {name} ({layout})")
        if rows := content.get(name):
            table = pa.table({column: [row.get(column) for row in rows] for column in columns})
            db.from_arrow(table).insert_into(name)
    db.commit()
