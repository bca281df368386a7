"""The recall journal. One search writes up to two events, and the results of both were served."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from memcensus.archive.intake import Intake
from memcensus.core import clock
from memcensus.readers import values
from memcensus.readers.json_values import Fault, Value, json_lines
from memcensus.readers.jsonl import Fields, leave_out, objects, rejecting
from memcensus.readers.sqlite import Database, open_database
from memcensus.readers.streams import File
from memcensus.sources.openclaw.notes import MAIN, Workspace, note_path
from memcensus.sources.search_log import RequestLog

_STATE = "state/openclaw.sqlite"
_OLDER_JOURNAL = "memory/.dreams/events.jsonl"
_ENTRIES = "from plugin_state_entries where plugin_id = 'memory-core'"
# The key under which each type counts its results, however few of them the journal kept.
_COUNTS = {"memory.recall.recorded": "resultCount", "memory.recall.skipped": "skippedResultCount"}
_BACKGROUND_QUERY = "__dreaming_"


class Event(NamedTuple):
    at: datetime
    # A hash of the time and the query, which the events of one search share.
    search: str
    type: str
    notes: list[str]
    # Results that the journal did not keep; None if it does not say how many.
    lost: int | None


def _event(entry: dict[str, Any]) -> Event | None:
    event = entry.get("event", entry)
    if not isinstance(event, dict):
        raise values.Unreadable("not a JSON object")
    kind, query = str(event.get("type")), str(event.get("query"))
    if kind not in _COUNTS or query.startswith(_BACKGROUND_QUERY):
        return None
    at = Fields(event).require(values.instant, "timestamp")
    results = event.get("results")
    if not isinstance(results, list) or not all(isinstance(each, dict) for each in results):
        raise values.Unreadable("results is not a list of objects")
    paths = [
        note_path(Fields(each).require(values.identifier_as_written, "path")) for each in results
    ]
    count = event.get(_COUNTS[kind])
    lost = max(0, count - len(results)) if isinstance(count, int) and count < 2**31 else None
    if lost is None and not (event.get("storageTruncated") or entry.get("storageTruncated")):
        lost = 0
    search = hashlib.sha256(json.dumps([clock.iso(at), query]).encode()).hexdigest()[:8]
    return Event(at, search, kind, [path for path in paths if path], lost)


def _parsed(place: str, text: object) -> Value | Fault:
    try:
        return Value(place, values.from_json(text))
    except values.Unreadable:
        return Fault(place, "not valid JSON")


def _events(entries: Iterable[Value | Fault], intake: Intake) -> list[Event]:
    events = []
    for place, entry in objects(entries, intake, "requests"):
        with rejecting(intake, "requests", place):
            if event := _event(entry):
                events.append(event)
    return events


def _original_folders(db: Database, workspaces: list[Workspace]) -> set[str]:
    """Where workspaces may have been. The state folder may since have been copied."""
    folders = {str(each.folder.resolve()) for each in workspaces}
    for row in db.rows(f"select value_json {_ENTRIES} and namespace = 'short-term-recall'"):
        entry = _parsed("", row["value_json"])
        if isinstance(entry, Value) and isinstance(entry.value, dict):
            folders.add(str(entry.value.get("workspaceDir")).replace("\\", "/"))
    parents = {PurePosixPath(folder).parent for folder in folders}
    return folders | {str(parent / x.folder.name) for parent in parents for x in workspaces}


def _owner(
    key: str, events: list[Event], folders: set[str], workspaces: list[Workspace], agents: int
) -> Workspace | None:
    """The workspace of the journal whose keys begin with this hash of a folder."""
    if len(workspaces) == 1 and agents <= 1:
        return workspaces[0]
    for folder in folders:
        if hashlib.sha256(folder.encode(errors="replace")).hexdigest().startswith(key):
            for workspace in workspaces:
                if workspace.folder.name == PurePosixPath(folder).name:
                    return workspace
    served = {note for event in events for note in event.notes}
    held = {x: sum((x.folder / note).is_file() for note in served) for x in workspaces}
    best = [workspace for workspace, notes in held.items() if notes == max(held.values())]
    return best[0] if len(best) == 1 and 2 * held[best[0]] > len(served) else None


def _from_database(
    db: Database, workspaces: list[Workspace], intake: Intake, agents: int
) -> dict[Workspace, list[Event]]:
    journals: dict[str, list[Value | Fault]] = defaultdict(list)
    query = f"select entry_key, value_json {_ENTRIES} and namespace = 'memory-host.events'"
    for row in db.rows(f"{query} order by entry_key"):
        key = values.blob(row["entry_key"] or b"")
        journals[key.partition(":")[0]].append(_parsed(f"entry {key}", row["value_json"]))
    folders = _original_folders(db, workspaces)
    found: dict[Workspace, list[Event]] = defaultdict(list)
    for key, entries in journals.items():
        events = _events(entries, intake)
        if owner := _owner(key, events, folders, workspaces, agents if len(journals) > 1 else 1):
            found[owner] += events
        elif events:
            reason = f"its {len(events):,} events are of a workspace that is not in this folder"
            leave_out(intake, "requests", Fault(f"journal {key}", reason))
    return found


def _searches(events: list[Event]) -> dict[str, list[Event]]:
    """Events by request id. A type that comes again at the same instant is another search."""
    copies: Counter[tuple[str, str]] = Counter()
    searches = defaultdict(list)
    for event in events:
        copies[event.search, event.type] += 1
        copy = copies[event.search, event.type]
        searches[f"{clock.iso(event.at)}-{event.search}-{copy}"].append(event)
    return searches


def read(
    state: Path,
    workspaces: list[Workspace],
    intake: Intake,
    *,
    agents: int,
    encoding: str | None = None,
) -> None:
    # The journal is capped, so it is never known to be complete.
    intake.observe("search", "events")
    label, log = intake.label, RequestLog(intake)
    current: dict[Workspace, list[Event]] = {}
    if (state / _STATE).exists():
        intake.label = _STATE
        with open_database(state / _STATE, intake.folder) as db:
            if db.columns("plugin_state_entries"):
                current = _from_database(db, workspaces, intake, agents)
    for workspace in workspaces:
        searches = {}
        if (older := workspace.folder / _OLDER_JOURNAL).exists():
            intake.label = workspace.item_id(_OLDER_JOURNAL)
            searches = _searches(_events(json_lines(File(older, encoding, intake=intake)), intake))
        # An upgrade copies the older journal, less the results past the cap. Each counts once.
        for request_id, events in _searches(current.get(workspace, [])).items():
            by_type = {event.type: event for event in events + searches.get(request_id, [])}
            searches[request_id] = list(by_type.values())
        for request_id, events in searches.items():
            ids = [workspace.item_id(note) for event in events for note in event.notes]
            lost = [event.lost for event in events if event.lost is not None]
            own_id = request_id if workspace.agent == MAIN else f"{request_id}-{workspace.agent}"
            log.add(
                {"request_id": own_id, "id_origin": "assigned", "agent": workspace.agent},
                events[0].at,
                [(None, item_id) for item_id in ids],
                result_count=len(ids) + sum(lost) if len(lost) == len(events) else None,
            )
    intake.label = label
