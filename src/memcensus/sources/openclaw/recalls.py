"""The short-term recall store, from which dreaming promotes notes.

It evicts entries, so its counts can fall. They are no access counter, and add nothing to reach.
"""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from memcensus.core import clock
from memcensus.readers import values
from memcensus.readers.jsonl import Fields
from memcensus.sources.openclaw.notes import Workspace, note_path

_MOST_ENTRIES = 512
_OLDER_STORE = "memory/.dreams/short-term-recall.json"


class Entry(NamedTuple):
    note: str | None
    recalls: int
    # Dreaming sets this too, when it adds an entry that nothing has recalled.
    touched_at: datetime


def entries(stored: Iterable[object]) -> list[Entry]:
    """None are given if one is unreadable, since its note would seem never to be recalled."""
    found = []
    for each in stored:
        if not isinstance(each, dict) or not isinstance(count := each.get("recallCount"), int):
            return []
        try:
            at = Fields(each).require(values.instant, "lastrecalledat")
        except values.Unreadable:
            return []
        found.append(Entry(note_path(str(each.get("path"))), min(count, 2**31), at))
    return found


def older_entries(workspace: Workspace) -> list[Entry]:
    try:
        stored = values.from_json((workspace.folder / _OLDER_STORE).read_text("utf-8", "replace"))
    except (OSError, values.Unreadable):
        return []
    listed = stored.get("entries") if isinstance(stored, dict) else None
    return entries(listed.values()) if isinstance(listed, dict) else []


class Store(NamedTuple):
    entries: list[Entry]
    # The notes that the journal says were written to the store. It skips the others by design.
    recorded: Collection[str]
    # The journal's first event, dreaming's own included.
    first_event_at: datetime | None

    def counts(self, workspace: Workspace) -> dict[str, int]:
        counts = dict.fromkeys(map(workspace.item_id, self.recorded), 0)
        for entry in self.entries:
            if entry.note:
                item_id = workspace.item_id(entry.note)
                counts[item_id] = counts.get(item_id, 0) + entry.recalls
        return counts

    def totals(self) -> dict[str, Any]:
        times = [entry.touched_at for entry in self.entries]
        recalled = max((x.touched_at for x in self.entries if x.recalls > 0), default=None)
        return {
            "entries": len(self.entries),
            "is_full": len(self.entries) >= _MOST_ENTRIES,
            "since": clock.iso(min(filter(None, [*times, self.first_event_at]))),
            "touched_at": clock.iso(max(times)),
            "recalled_at": recalled and clock.iso(recalled),
        }
