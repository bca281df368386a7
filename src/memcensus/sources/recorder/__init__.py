"""The folder that memcensus-recorder writes. docs/guides/recorder.md has the format."""

import os
import re
import sys
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.core import clock
from memcensus.errors import InputError
from memcensus.readers import values
from memcensus.readers.json_values import Fault, Value, json_line, json_lines
from memcensus.readers.jsonl import Fields, add_row, objects, rejecting
from memcensus.readers.streams import File, UnreadableFileError
from memcensus.readers.tables import labels
from memcensus.sources.recorder.runs import Runs
from memcensus.sources.recorder.writers import Writers
from memcensus.sources.search_log import RequestLog

VERSION = 2
_EVENTS = ("read", "write", "delivery", "use", "outcome", "dropped", "running", "closed")
_FILE = re.compile(r"memcensus-(?P<began>\d{8}T\d{6})Z-(?P<run>[0-9a-f]{12})-\d+.*\.jsonl")
_DELETED_UNTIL = re.compile(r"memcensus-deleted-until-(\d{17})")
_AHEAD = re.compile(r'"(?:write|delivery)"')
_PURPOSES = ("search", "lookup", "write", "export")
_LARGE_PAGE = 100


def _named(folder: Path, pattern: re.Pattern[str]) -> list[tuple[Path, re.Match[str]]]:
    return [
        (x, found) for x in sorted(folder.glob("memcensus-*")) if (found := pattern.match(x.name))
    ]


def _recognise(path: Path) -> bool | Path:
    return path.parent if _FILE.match(path.name) else bool(_named(path, _FILE))


def _scores(value: object) -> dict[int | None, float]:
    if not isinstance(value, list):
        raise values.refuse(value, "a list of scores")
    return {rank: values.number(x) for rank, x in enumerate(value, 1) if x is not None}


def _owners(value: object) -> dict[int, str | None]:
    if not isinstance(value, list):
        raise values.refuse(value, "a list of owners")
    return {rank: labels.label(x) for rank, x in enumerate(value, 1) if x is not None}


def _purpose(line: Fields, results: int, *, has_caller: bool) -> str:
    if stated := line.get(labels.keyword, "purpose"):
        if stated not in _PURPOSES:
            raise values.Unreadable("purpose is not one that the recorder writes")
        return stated
    # Format 1 has only the method's name.
    call, is_ranked = line.get(values.text, "call") or "", line.has("scores", "holdout_rate")
    is_listing = call == "get_all" or (
        results >= _LARGE_PAGE and not is_ranked and call != "record"
    )
    if is_listing and not has_caller:
        return "export"
    is_by_key = "get" in call or ("batch" in call and results <= 1 and not is_ranked)
    return "lookup" if is_by_key else "search"


def _holdout_rows(kept: list[str], line: Fields) -> list[dict[str, object]]:
    if not line.has("holdout_rate"):
        return []
    rate = line.require(values.number, "holdout_rate")
    design = line.require(labels.keyword, "holdout_design")
    withheld = line.require(values.identifiers, "withheld")
    exempt = line.get(values.identifiers, "exempt") or []
    return [
        {
            "item_id": item_id,
            "is_withheld": is_withheld,
            "holdout_rate": 0.0 if item_id in exempt else rate,
            "design": design,
        }
        for is_withheld, ids in ((False, kept), (True, withheld))
        for item_id in dict.fromkeys(ids)
    ]


class _Events:
    def __init__(self, intake: Intake) -> None:
        self.runs = Runs()
        self.writers = Writers()
        self._delivered: dict[str, tuple[str, ...]] = {}
        self._began = clock.now()
        self._intake = intake
        self._log = RequestLog(intake)
        # A line is written again when its file is deleted under its writer, and people copy files.
        self._seen: dict[str, set[str]] = defaultdict(set)
        self._readers = {
            "read": self._read,
            "delivery": self._delivery,
            "use": self._use,
            "outcome": self._outcome,
        }

    def look_ahead(self, line: Fields) -> None:
        """Note what a read in any file may depend on."""
        event = line.require(values.text, "event")
        if event == "delivery":
            ids = map(sys.intern, line.require(values.identifiers, "ids"))
            self._delivered.setdefault(line.require(values.identifier, "id"), tuple(ids))
        elif event == "write":
            self.writers.add(line.require(values.instant, "at"), line)
        elif event == "dropped" and line.get(values.text, "of") == "write":
            self.writers.lose(*(line.require(values.instant, x) for x in ("at", "until")))

    def add(self, run: str, line: Fields) -> None:
        if (version := line.require(values.whole_number, "v")) > VERSION:
            raise InputError(
                f"{self._intake.label} has lines of format {version}, and this release reads "
                f"format {VERSION}; upgrade memcensus"
            )
        event, at = line.require(values.text, "event"), line.require(values.instant, "at")
        if event not in _EVENTS:
            raise values.Unreadable("event is not one that the recorder writes")
        # Written since the writes were read, so left for the next extract.
        if self._began < at <= clock.now():
            return
        if self.runs.mark(run, at, is_last=event == "closed"):
            add_row(self._intake, "sessions", session_id=run, seen_at=at, event="running")
        if event == "dropped":
            self.runs.add_drop(run, at, line)
        elif event == "write":
            line.require(values.identifiers, "ids")
        elif event == "read" and line.get(labels.keyword, "purpose") in ("write", "export"):
            return  # if it was delivered after all, it is logged again as a lookup
        elif event in self._readers:
            event_id = line.require(values.identifier, "id")
            # A read may have several uses.
            key = f"{event_id} {at}" if event == "use" else event_id
            if key not in self._seen[event]:
                self._readers[event](event_id, at, line)
                self._seen[event].add(key)

    def _read(self, request_id: str, at: datetime, line: Fields) -> None:
        error = line.get(labels.error_class, "error")
        ids = None if line.has("error") else line.require(values.identifiers, "ids")
        request = {
            "request_id": request_id,
            "id_origin": "logged",
            "user_id": line.get(values.identifier, "user"),
            "session_id": line.get(values.identifier, "conversation"),
            "agent": line.get(values.text, "agent"),
        }
        drawn = _holdout_rows(ids or [], line)
        scores, owners = line.get(_scores, "scores"), line.get(_owners, "owners") or {}
        latency_ms = line.get(values.number, "latency_ms")
        is_from_filter = bool(line.get(labels.switch, "is_user_from_filter"))
        callers = (None if is_from_filter else request["user_id"], request["session_id"])
        delivered = self._delivered.get(request_id)
        has_caller = any((*callers, request["agent"], delivered is not None))
        purpose = _purpose(line, len(ids or []), has_caller=has_caller)
        if purpose == "search":
            count = None if ids is None else len(ids)
            self._log.add(request, at, None, result_count=count, latency_ms=latency_ms, error=error)
        # A lookup that finds nothing reaches nobody, and is no empty search.
        if ids is None or not (purpose == "search" or (purpose == "lookup" and (ids or drawn))):
            return
        ranked = list(enumerate(ids, 1))
        self._log.add_request(
            request | {"surface": "search", "purpose": purpose},
            at,
            ranked,
            scores,
            {
                rank: {
                    "owner_id": owners.get(rank),
                    "writer_id": self.writers.last(x, at),
                    "is_cut": None if delivered is None else x not in delivered,
                }
                for rank, x in ranked
            },
            is_user_from_filter=is_from_filter,
        )
        shared = {"request_id": request_id, "session_id": request["session_id"], "requested_at": at}
        for row in drawn:
            add_row(self._intake, "holdouts", **shared, **row)

    def _delivery(self, request_id: str, at: datetime, line: Fields) -> None:
        ids: list[str | None] = [*line.require(values.identifiers, "ids")]
        for item_id in ids or [None]:
            add_row(
                self._intake, "deliveries", request_id=request_id, item_id=item_id, delivered_at=at
            )

    def _use(self, request_id: str, at: datetime, line: Fields) -> None:
        ids: list[str | None] = [*line.require(values.identifiers, "ids")]
        shared = {"request_id": request_id, "used_at": at, "origin": "logged", "is_used": True}
        for item_id in ids or [None]:
            add_row(self._intake, "uses", item_id=item_id, **shared)

    def _outcome(self, _: str, at: datetime, line: Fields) -> None:
        add_row(
            self._intake,
            "outcomes",
            session_id=line.require(values.identifier, "conversation"),
            outcome_at=at,
            name=line.get(values.text, "name"),
            value=line.require(values.number, "value"),
            denominator=line.get(values.number, "denominator"),
            arm=line.get(labels.keyword, "arm"),
        )


def _look_ahead(path: Path, events: _Events) -> None:
    """It parses few of the lines, and leaves any fault for `_read_file` to report."""
    file = File(path, "utf-8")
    with suppress(UnreadableFileError):
        for number, text in enumerate(file.lines(), 1):
            if _AHEAD.search(text) and isinstance(found := json_line(file, number, text), Value):
                with suppress(values.Unreadable):
                    events.look_ahead(Fields(found.value if isinstance(found.value, dict) else {}))


def _deleted_until(folder: Path) -> datetime | None:
    marks = (values.from_epoch(int(x[1])) for _, x in _named(folder, _DELETED_UNTIL))
    return max(filter(None, marks), default=None)


def _check_access(path: Path) -> None:
    if not os.access(path, os.R_OK | os.X_OK * path.is_dir()) and path.exists():
        raise InputError(
            f"this user may not read {path}. Run the audit as the application's user, or give the "
            "application MEMCENSUS_RECORDER_READERS=group, share a group with it, and run "
            "chmod -R g+rX on its folder"
        )


def _read_file(path: Path, run: str, events: _Events, intake: Intake) -> None:
    # An unfinished last line is still being written, or its run was killed, which is a gap.
    lines = json_lines(File(path, "utf-8", intake=intake))
    whole = (x for x in lines if not (isinstance(x, Fault) and x.is_open))
    for place, value in objects(whole, intake, "searches"):
        with rejecting(intake, "searches", place):
            events.add(run, Fields(value))


def read(spec: SourceSpec, intake: Intake) -> None:
    if not spec.path.is_dir():
        raise InputError(f"{spec.path} is not a folder; name the folder that the recorder writes")
    _check_access(spec.path)
    if not (files := _named(spec.path, _FILE)):
        raise InputError(
            f"{spec.path} holds no file of the recorder; run the application that writes it, and "
            "check that it may write there"
        )
    intake.observe("search", "events", is_complete=spec.complete, since=spec.since)
    intake.expect("searches", 0)
    events, label = _Events(intake), intake.label
    for path, _ in files:
        _check_access(path)
        _look_ahead(path, events)
    if until := _deleted_until(spec.path):
        events.writers.lose(datetime.min, until)
    for path, name in files:
        intake.label = f"{label}/{path.name}"
        # On a full disk, an empty file may be all that a run leaves.
        events.runs.begin(name["run"], datetime.fromisoformat(name["began"]))
        try:
            _read_file(path, name["run"], events, intake)
        except UnreadableFileError:
            if path.exists():
                raise
    intake.label = label
    # Looked for last, since rotation goes on while the files are read.
    intake.uptime = events.runs.uptime(_deleted_until(spec.path))
    for table in ("deliveries", "uses", "outcomes"):
        if intake.read[table]:
            intake.observe(table, "events")


SOURCE = SourceKind(
    read,
    recognise=_recognise,
    keys=("complete", "since"),
    hints={"complete: true": "if every read since the store's first was recorded"},
    capabilities=(Capability.COUNTS_RESULTS, Capability.WRAPS_STORE),
    blind_spots={
        "other": "The recorder sees only the reads that pass through a wrapped object. It takes "
        "a listing, such as get_all, for an export unless it knows whom that was for.",
    },
)
