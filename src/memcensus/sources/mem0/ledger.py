"""mem0's history ledger, replayed into the corpus and its deletions."""

import os
from datetime import datetime
from pathlib import Path
from typing import Any

from memcensus.archive.intake import Intake
from memcensus.readers import values
from memcensus.readers.json_values import Fault
from memcensus.readers.jsonl import Fields, leave_out
from memcensus.readers.sqlite import has_table, open_database
from memcensus.readers.tables.labels import fingerprint
from memcensus.sources.item_rows import LONG_AGO

# The table of the Python library and of the TypeScript one, with its event and its new text.
_TABLES = {"history": ("event", "new_memory"), "memory_history": ("action", "new_value")}


def is_ledger(path: Path) -> bool:
    return any(has_table(table, "memory_id", *own)(path) for table, own in _TABLES.items())


def default_path() -> Path:
    # Path.expanduser raises for an account with no home, as in many containers.
    folder = os.environ.get("MEM0_DIR") or os.path.expanduser("~/.mem0")  # noqa: PTH111
    return Path(folder, "history.db")


def is_shared(path: Path) -> bool:
    """Whether it is where all of an account's applications write, unless they name another file."""
    real = path.resolve()
    is_named_so = any(each.match(".mem0/history.db") for each in (path, real))
    return is_named_so or real == default_path().resolve()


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


def replay(path: Path, intake: Intake) -> dict[str, dict[str, Any]]:
    """Each item that the ledger has ever held, by its id."""
    items: dict[str, dict[str, Any]] = {}
    latest = LONG_AGO
    with open_database(path, intake.folder) as db:
        fitting = (table for table, own in _TABLES.items() if db.columns(table) >= set(own))
        table = next(fitting, "history")
        event_column, text_column = _TABLES[table]
        columns = ["memory_id", event_column, text_column, "created_at", "updated_at"]
        db.require(table, columns)
        # The order of writing decides, since some rows have no time.
        for row in db.rows(f"select rowid as row_id, {', '.join(columns)} from {table} order by 1"):
            try:
                item_id = Fields(row).require(values.identifier, "memory_id")
                event = Fields(row).require(_event, event_column)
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
            if isinstance(text := row[text_column], bytes):
                item |= fingerprint(text)
    return items
