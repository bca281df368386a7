"""mem0's history ledger, replayed into the corpus and its deletions. It records no search."""

from datetime import datetime
from typing import Any

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.readers import values
from memcensus.readers.json_values import Fault
from memcensus.readers.jsonl import Fields, leave_out
from memcensus.readers.sqlite import has_table, open_database
from memcensus.readers.tables.labels import fingerprint
from memcensus.sources.items import LONG_AGO

_COLUMNS = ["memory_id", "event", "new_memory", "created_at", "updated_at"]


def _event(value: object) -> str:
    if (event := values.text(value).strip().upper()) not in ("ADD", "UPDATE", "DELETE", "NONE"):
        raise values.refuse(value, "ADD, UPDATE or DELETE")
    return event


def _time(row: dict[str, Any], name: str, intake: Intake) -> datetime | None:
    try:
        return values.instant(row[name]) if row[name] else None
    except values.Unreadable as error:
        intake.reject("items", f"history row {row['row_id']}", f"{name} {error}", row_kept=True)
        return None


def read(spec: SourceSpec, intake: Intake) -> None:
    intake.observe("corpus", "snapshot")
    items: dict[str, dict[str, Any]] = {}
    latest = LONG_AGO
    with open_database(spec.path, intake.folder) as db:
        db.require("history", _COLUMNS)
        # The order of writing decides, since some rows have no time.
        for row in db.rows(
            f"select rowid as row_id, {', '.join(_COLUMNS)} from history order by 1"
        ):
            try:
                item_id = Fields(row).require(values.identifier, "memory_id")
                event = Fields(row).require(_event, "event")
            except values.Unreadable as error:
                leave_out(intake, "items", Fault(f"history row {row['row_id']}", str(error)))
                continue
            if event == "NONE":
                continue
            created_at, at = (_time(row, name, intake) for name in ("created_at", "updated_at"))
            latest = max(latest, created_at or latest, at or latest)
            item = items.setdefault(item_id, {"item_id": item_id})
            item["created_at"] = (
                item.get("created_at") or created_at or (event == "ADD" and at) or None
            )
            if event == "DELETE":
                # An undated deletion came after the rows before it, and that is all that is known.
                item |= {"deleted_at": at or latest, "unreadable": None if at else ["deleted_at"]}
                continue
            item |= {"updated_at": at or created_at, "deleted_at": None, "unreadable": None}
            if isinstance(text := row["new_memory"], bytes):
                item |= fingerprint(text)
    intake.expect("items", len(items))
    for item in items.values():
        intake.add("items", **item)


SOURCE = SourceKind(
    read,
    recognise=has_table("history", "memory_id", "new_memory", "event"),
    capabilities=(Capability.HAS_CORPUS, Capability.KEEPS_TOMBSTONES, Capability.HIDES_OWNERS),
    blind_spots={
        "search": "mem0 itself records no search.",
        "other": "It records no injection either, so it shows only what is stored.",
    },
)
