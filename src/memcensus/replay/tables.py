"""Writing what a replay found to the warehouse."""

from typing import Any

from memcensus.core.sql import Connection
from memcensus.replay.findings import Findings
from memcensus.warehouse import replay_tables


def write(db: Connection, found: Findings) -> None:
    content: dict[str, list[dict[str, Any]]] = found.tables | {
        "replay_summary": [found.summary] if found.summary else [],
        "replay_evidence": [
            {"evidence_id": f"replay.{name}", **found.evidence[name]._asdict()}
            for name in replay_tables.EVIDENCE
        ],
    }
    replay_tables.replace(db, content)
