"""The folder that memcensus-recorder writes. docs/recorder.md has the format."""

import re
from datetime import datetime
from pathlib import Path

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers import values
from memcensus.readers.json_values import Fault, json_lines
from memcensus.readers.jsonl import Fields, add_row, objects, rejecting
from memcensus.readers.streams import File, UnreadableFileError
from memcensus.readers.tables import labels
from memcensus.sources.recorder.runs import Runs
from memcensus.sources.search_log import RequestLog

VERSION = 1
_EVENTS = ("read", "delivery", "dropped", "running", "closed")
_FILE = re.compile(r"memcensus-(?P<began>\d{8}T\d{6})Z-(?P<run>[0-9a-f]{12})-\d+.*\.jsonl")
_DELETED_UNTIL = re.compile(r"memcensus-deleted-until-(\d{17})")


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


class _Events:
    def __init__(self, intake: Intake) -> None:
        self.runs = Runs()
        self._intake = intake
        self._log = RequestLog(intake)
        # A line is written again when its file is deleted under its writer, and people copy files.
        self._seen: dict[str, set[str]] = {"read": set(), "delivery": set()}

    def add(self, run: str, line: Fields) -> None:
        if (version := line.require(values.whole_number, "v")) > VERSION:
            raise InputError(
                f"{self._intake.label} has lines of format {version}, and this release reads "
                f"format {VERSION}; upgrade memcensus"
            )
        event, at = line.require(values.text, "event"), line.require(values.instant, "at")
        if event not in _EVENTS:
            raise values.Unreadable("event is not one that the recorder writes")
        if self.runs.mark(run, at, is_last=event == "closed"):
            add_row(self._intake, "sessions", session_id=run, seen_at=at, event="running")
        if event == "dropped":
            self.runs.add_drop(run, at, line)
        elif event in self._seen:
            request_id = line.require(values.identifier, "id")
            if request_id not in self._seen[event]:
                (self._read if event == "read" else self._delivery)(request_id, at, line)
                self._seen[event].add(request_id)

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
        self._log.add(
            request,
            at,
            None if ids is None else enumerate(ids, 1),
            line.get(_scores, "scores"),
            result_count=None if ids is None else len(ids),
            latency_ms=line.get(values.number, "latency_ms"),
            error=error,
        )

    def _delivery(self, request_id: str, at: datetime, line: Fields) -> None:
        ids: list[str | None] = [*line.require(values.identifiers, "ids")]
        for item_id in ids or [None]:
            add_row(
                self._intake, "deliveries", request_id=request_id, item_id=item_id, delivered_at=at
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
    if not (files := _named(spec.path, _FILE)):
        raise InputError(
            f"{spec.path} holds no file of the recorder; run the application that writes it, and "
            "check that it may write there"
        )
    intake.observe("search", "events", is_complete=spec.complete, since=spec.since)
    intake.expect("searches", 0)
    events, label = _Events(intake), intake.label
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
    marks = (values.from_epoch(int(x[1])) for _, x in _named(spec.path, _DELETED_UNTIL))
    intake.uptime = events.runs.uptime(max(filter(None, marks), default=None))
    if intake.read["deliveries"]:
        intake.observe("deliveries", "events")


SOURCE = SourceKind(
    read,
    recognise=_recognise,
    keys=("complete", "since"),
    hints={"complete: true": "if every read since the store's first was recorded"},
    capabilities=(Capability.COUNTS_RESULTS,),
    blind_spots={
        "other": "The recorder sees only the reads that pass through a wrapped object. Where it "
        "takes the user from a search's filter, a wrong filter does not show as a leak.",
    },
)
