"""The recall journal. One search writes up to two events, and the results of both were served."""

import hashlib
import heapq
import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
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
from memcensus.sources.openclaw import recalls
from memcensus.sources.openclaw.notes import MAIN, Workspace, note_path
from memcensus.sources.openclaw.recalls import Entry
from memcensus.sources.search_log import RequestLog

_STATE = "state/openclaw.sqlite"
_OLDER_JOURNAL = "memory/.dreams/events.jsonl"
_ENTRIES = "from plugin_state_entries where plugin_id = 'memory-core'"
_RECORDED = "memory.recall.recorded"
# The key under which each type counts its results, however few of them the journal kept.
_COUNTS = {_RECORDED: "resultCount", "memory.recall.skipped": "skippedResultCount"}
_BACKGROUND_QUERY = "__dreaming_"


class Result(NamedTuple):
    # None for a result that is no note.
    note: str | None
    score: float | None


class Event(NamedTuple):
    at: datetime
    # A hash of the time and the query, which the events of one search share.
    search: str
    type: str
    results: list[Result]
    # Results that the journal did not keep; None if it does not say how many.
    lost: int | None

    @property
    def notes(self) -> list[str]:
        return [each.note for each in self.results if each.note]


@dataclass
class _Journal:
    events: list[Event] = field(default_factory=list)
    # When dreaming's own queries ran, which shows how long it has been on.
    dreamt_at: list[datetime] = field(default_factory=list)
    recalls: list[Entry] = field(default_factory=list)


def _result(result: dict[str, Any]) -> Result:
    note = note_path(Fields(result).require(values.identifier_as_written, "path"))
    with suppress(values.Unreadable):
        return Result(note, values.number(result.get("score")))
    return Result(note, None)


def _ranked(events: list[Event]) -> list[tuple[int | None, Result]]:
    """Each event keeps the search's order, and only the scores show how two were interleaved."""
    lists = [event.results for event in events if event.results]
    if len(lists) > 1 and any(x.score is None for each in lists for x in each):
        return [(None, Result(x.note, None)) for each in lists for x in each]
    return list(enumerate(heapq.merge(*lists, key=lambda x: -(x.score or 0)), 1))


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
    count = event.get(_COUNTS[kind])
    lost = max(0, count - len(results)) if isinstance(count, int) and count < 2**31 else None
    if lost is None and not (event.get("storageTruncated") or entry.get("storageTruncated")):
        lost = 0
    search = hashlib.sha256(json.dumps([clock.iso(at), query]).encode()).hexdigest()[:8]
    return Event(at, search, kind, list(map(_result, results)), lost)


def _parsed(place: str, text: object) -> Value | Fault:
    try:
        return Value(place, values.from_json(text))
    except values.Unreadable:
        return Fault(place, "not valid JSON")


def _journal(entries: Iterable[Value | Fault], intake: Intake) -> _Journal:
    journal = _Journal()
    for place, entry in objects(entries, intake, "requests"):
        with rejecting(intake, "requests", place):
            if event := _event(entry):
                journal.events.append(event)
            else:
                with suppress(values.Unreadable):
                    other = Fields(entry.get("event", entry))
                    journal.dreamt_at.append(other.require(values.instant, "timestamp"))
    return journal


def _original_folders(stored: Iterable[dict[str, Any]], workspaces: list[Workspace]) -> set[str]:
    """Where workspaces may have been. The state folder may since have been copied."""
    folders = {str(each.folder.resolve()) for each in workspaces}
    folders |= {str(entry.get("workspaceDir")).replace("\\", "/") for entry in stored}
    folders |= {each.origin for each in workspaces if each.origin}
    near = {x for path in map(PurePosixPath, folders) for x in (path, path.parent)}
    return (
        folders
        | {str(x / each.folder.name) for x in near for each in workspaces}
        | {*map(str, near)}
    )


def _is_key_of(folder: str | None, key: str) -> bool:
    return bool(
        folder and hashlib.sha256(folder.encode(errors="replace")).hexdigest().startswith(key)
    )


def _owner(
    key: str, served: set[str], folders: set[str], workspaces: list[Workspace], agents: int
) -> Workspace | None:
    """The workspace of the entries whose keys begin with this hash of a folder."""
    if len(workspaces) == 1 and agents <= 1:
        return workspaces[0]
    for workspace in workspaces:
        if _is_key_of(workspace.origin, key) or _is_key_of(str(workspace.folder.resolve()), key):
            return workspace
    for folder in folders:
        if _is_key_of(folder, key):
            for workspace in workspaces:
                if workspace.folder.name == PurePosixPath(folder).name:
                    return workspace
    held = {x: sum((x.folder / note).is_file() for note in served) for x in workspaces}
    best = [workspace for workspace, notes in held.items() if notes == max(held.values())]
    return best[0] if len(best) == 1 and 2 * held[best[0]] > len(served) else None


def _by_folder(db: Database, namespace: str) -> dict[str, list[Value | Fault]]:
    found: dict[str, list[Value | Fault]] = defaultdict(list)
    query = f"select entry_key, value_json {_ENTRIES} and namespace = '{namespace}'"
    for row in db.rows(f"{query} order by entry_key"):
        key = values.blob(row["entry_key"] or b"")
        found[key.partition(":")[0]].append(_parsed(f"entry {key}", row["value_json"]))
    return found


def _from_database(
    db: Database, workspaces: list[Workspace], intake: Intake, agents: int
) -> dict[Workspace, _Journal]:
    journals = _by_folder(db, "memory-host.events")
    stores = {
        key: [x.value if isinstance(x, Value) and isinstance(x.value, dict) else {} for x in rows]
        for key, rows in _by_folder(db, "short-term-recall").items()
    }
    folders = _original_folders((x for rows in stores.values() for x in rows), workspaces)
    found: dict[Workspace, _Journal] = defaultdict(_Journal)
    for key, entries in journals.items():
        journal = _journal(entries, intake)
        served = {note for event in journal.events for note in event.notes}
        if owner := _owner(key, served, folders, workspaces, agents if len(journals) > 1 else 1):
            found[owner].events += journal.events
            found[owner].dreamt_at += journal.dreamt_at
        elif events := len(journal.events):
            reason = f"its {events:,} events are of a workspace that is not in this folder"
            leave_out(intake, "requests", Fault(f"journal {key}", reason))
    for key, rows in stores.items():
        held = recalls.entries(row.get("value") for row in rows)
        notes = {entry.note for entry in held if entry.note}
        if owner := _owner(key, notes, folders, workspaces, agents if len(stores) > 1 else 1):
            found[owner].recalls += held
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
) -> dict[Workspace, recalls.Store]:
    """Archive the searches, and give the recall store of each workspace that has one."""
    # The journal is capped, so it is never known to be complete.
    intake.observe("search", "events")
    label, log = intake.label, RequestLog(intake)
    current: dict[Workspace, _Journal] = {}
    stores = {}
    if (state / _STATE).exists():
        intake.label = _STATE
        with open_database(state / _STATE, intake.folder) as db:
            if db.columns("plugin_state_entries"):
                current = _from_database(db, workspaces, intake, agents)
    for workspace in workspaces:
        journal, earlier = current.get(workspace, _Journal()), _Journal()
        if (older := workspace.folder / _OLDER_JOURNAL).exists():
            intake.label = workspace.item_id(_OLDER_JOURNAL)
            earlier = _journal(json_lines(File(older, encoding, intake=intake)), intake)
        if held := journal.recalls or recalls.older_entries(workspace):
            every = journal.events + earlier.events
            recorded = {note for x in every if x.type == _RECORDED for note in x.notes}
            times = [*journal.dreamt_at, *earlier.dreamt_at, *(x.at for x in every)]
            stores[workspace] = recalls.Store(held, recorded, min(times, default=None))
        searches = _searches(earlier.events)
        # An upgrade copies the older journal, less the results past the cap. Each counts once.
        for request_id, events in _searches(journal.events).items():
            by_type = {event.type: event for event in events + searches.get(request_id, [])}
            searches[request_id] = list(by_type.values())
        for request_id, events in searches.items():
            ranked = _ranked(events)
            ids = [(rank, workspace.item_id(x.note)) for rank, x in ranked if x.note]
            lost = [event.lost for event in events if event.lost is not None]
            own_id = request_id if workspace.agent == MAIN else f"{request_id}-{workspace.agent}"
            log.add(
                {"request_id": own_id, "id_origin": "assigned", "agent": workspace.agent},
                events[0].at,
                ids,
                {rank: x.score for rank, x in ranked if x.score is not None},
                result_count=len(ids) + sum(lost) if len(lost) == len(events) else None,
            )
    intake.label = label
    return stores
