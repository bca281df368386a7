"""The folder that memcensus-recorder writes. docs/guides/recorder.md has the format."""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from functools import cache, partial

from memcensus.archive.intake import Intake
from memcensus.archive.manifest import Prefix, Resume
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers import values
from memcensus.readers.bookmark import Bookmark, StartOver
from memcensus.readers.json_values import Fault, json_lines
from memcensus.readers.jsonl import Fields, add_row, objects, rejecting
from memcensus.readers.streams import File, UnreadableFileError
from memcensus.readers.tables import labels
from memcensus.sources.recorder.ahead import Ahead
from memcensus.sources.recorder.folder import Listed, check_access, deleted_until, listed, recognise
from memcensus.sources.recorder.runs import Runs
from memcensus.sources.search_log import RequestLog

VERSION = 2
_EVENTS = ("read", "write", "delivery", "use", "outcome", "dropped", "running", "closed")
_PURPOSES = ("search", "lookup", "write", "export")
_LARGE_PAGE = 100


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
    def __init__(self, intake: Intake, runs: Runs, ahead: Callable[[], Ahead]) -> None:
        self._runs = runs
        self._ahead = cache(ahead)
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

    def add(self, run: str, line: Fields) -> None:
        if (version := line.require(values.whole_number, "v")) > VERSION:
            raise InputError(
                f"{self._intake.label} has lines of format {version}, and this release reads "
                f"format {VERSION}; upgrade memcensus"
            )
        event, at = line.require(values.text, "event"), line.require(values.instant, "at")
        if event not in _EVENTS:
            raise values.Unreadable("event is not one that the recorder writes")
        if self._runs.mark(run, at, is_last=event == "closed"):
            add_row(self._intake, "sessions", session_id=run, seen_at=at, event="running")
        if event == "dropped":
            self._runs.add_drop(run, at, line)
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
        ahead, error = self._ahead(), line.get(labels.error_class, "error")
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
        delivered = ahead.delivered.get(request_id)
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
                    "writer_id": ahead.writers.last(x, at),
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


def _read_file(each: Listed, events: _Events, intake: Intake) -> Prefix | None:
    file = File(each.path, "utf-8", intake=intake)
    # Lines that come while the folder is read wait, since their writes may not have been seen.
    file.bookmark = mark = Bookmark(each.earlier, None if file.packing else each.size)
    # An unfinished last line is still being written, or its run was killed, which is a gap.
    whole = (x for x in json_lines(file) if not (isinstance(x, Fault) and x.is_open))
    for place, value in objects(whole, intake, "searches"):
        with rejecting(intake, "searches", place):
            events.add(each.run, Fields(value))
    return mark.reached


def read(spec: SourceSpec, intake: Intake) -> None:
    if not spec.path.is_dir():
        raise InputError(f"{spec.path} is not a folder; name the folder that the recorder writes")
    check_access(spec.path)
    if not (files := listed(spec.path, intake.earlier)):
        raise InputError(
            f"{spec.path} holds no file of the recorder; run the application that writes it, and "
            "check that it may write there"
        )
    intake.observe("search", "events", is_complete=spec.complete, since=spec.since)
    intake.expect("searches", 0)
    intake.may_repeat, label = True, intake.label
    earlier = intake.earlier or Resume(files={})
    is_rotated = str(deleted_until(spec.path)) != earlier.state.get("deleted_until")
    has_rejects = earlier.state.get("has_rejects", False)
    if earlier.files.keys() - {x.path.name for x in files} and (has_rejects or not is_rotated):
        raise StartOver("a file is gone")
    present = {x.run for x in files}
    runs = Runs({x: run for x, run in earlier.state.get("runs", {}).items() if x in present})
    events, reached = _Events(intake, runs, partial(Ahead, spec.path, files)), {}
    for each in files:
        intake.label = f"{label}/{each.path.name}"
        # On a full disk, an empty file may be all that a run leaves.
        runs.begin(each.run, each.began)
        try:
            if prefix := _read_file(each, events, intake):
                reached[each.path.name] = prefix
        except UnreadableFileError:
            if each.path.exists():
                raise
    intake.label = label
    # Looked for last, since rotation goes on while the files are read.
    until = deleted_until(spec.path)
    intake.uptime = runs.uptime(until)
    has_rejects |= any(intake.rejected.values())
    state = {"runs": runs.saved(), "deleted_until": str(until), "has_rejects": has_rejects}
    intake.resume = Resume(files=reached, state=state)
    for table in ("deliveries", "uses", "outcomes"):
        if intake.read[table]:
            intake.observe(table, "events")


SOURCE = SourceKind(
    read,
    recognise=recognise,
    keys=("complete", "since"),
    hints={"complete: true": "if every read since the store's first was recorded"},
    capabilities=(Capability.COUNTS_RESULTS, Capability.WRAPS_STORE),
    blind_spots={
        "other": "The recorder sees only the reads that pass through a wrapped object. It takes "
        "a listing, such as get_all, for an export unless it knows whom that was for.",
    },
)
