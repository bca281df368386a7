"""The events in transcripts that can bring a memory to the model."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from memcensus.archive.intake import Intake
from memcensus.errors import InputError
from memcensus.readers import values
from memcensus.readers.json_values import MAX_VALUE_CHARACTERS, json_lines
from memcensus.readers.jsonl import Fields, objects, rejecting
from memcensus.readers.markdown.names import composed
from memcensus.readers.streams import File
from memcensus.sources.claude_code.shell import printed_files

_NOTICE = re.compile(r"^[> ]*WARNING: MEMORY\.md is", re.M)
_UNCHANGED = re.compile(r"\D{0,80}unchanged since", re.I)
_VERSION = re.compile(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})")
_WRITES_INDEX = re.compile(r"(?:>|\btee\b)[^|;&\n]*MEMORY\.md")
_PRINTS = re.compile(r"\b(?:cat|head|tail|sed|grep|rg)\b(?! *[<>])")
_OPENING_LINES = 100


class Event(NamedTuple):
    channel: Literal["index", "relevant_memories", "read"]
    event_id: str
    at: datetime
    agent: str
    # As on the machine that wrote the transcript, with forward slashes.
    paths: list[str]
    # The index as delivered.
    text: str = ""


class Touch(NamedTuple):
    """A call of a tool other than Read, which may have written the index or shown a record."""

    at: datetime
    is_write: bool
    # Its path or its command.
    text: str


@dataclass
class Transcript:
    session_id: str
    events: list[Event] = field(default_factory=list)
    touches: list[Touch] = field(default_factory=list)
    # The main agent's first reply of each day.
    replies: dict[date, datetime] = field(default_factory=dict)
    version: tuple[int, ...] | None = None
    has_instructions: bool = False
    has_lost_rows: bool = False
    modified_at: datetime | None = None

    @property
    def index_paths(self) -> list[str]:
        return [path for each in self.events if each.channel == "index" for path in each.paths]


def read_folder(
    folder: Path, prefix: str, intake: Intake, encoding: str | None
) -> Iterator[Transcript]:
    label = intake.label
    for file in sorted(folder.rglob("*.jsonl")):
        relative = file.relative_to(folder)
        if relative.parts[0] == "memory" or "tool-results" in relative.parts or not file.is_file():
            continue
        intake.label = composed(prefix + relative.as_posix())
        found = _read_file(file, intake, encoding)
        if len(relative.parts) > 1:  # a subagent's, which is no session
            found.replies.clear()
        yield found
    intake.label = label


def distinct(events: Iterable[Event]) -> list[Event]:
    """Oldest first. A resumed or forked session repeats its parent's records."""
    once: dict[tuple[str, str], Event] = {}
    for event in events:
        once.setdefault((event.channel, event.event_id), event)
    return sorted(once.values(), key=lambda event: event.at)


def first_index(path: Path) -> list[str]:
    """The paths of the index that a session began with. Only the transcript's start is read."""
    with suppress(OSError), path.open("rb") as stream:
        for line in islice(stream, _OPENING_LINES):
            if b'"AutoMem"' in line:
                with suppress(ValueError, RecursionError):
                    files = _objects(_field(_field(json.loads(line), "attachment"), "files"))
                    if found := [_path(x.get("path")) for x in files if x.get("type") == "AutoMem"]:
                        return found
    return []


def modified_at(path: Path) -> datetime | None:
    with suppress(OSError):
        return values.from_epoch(path.stat().st_mtime)
    return None


def _read_file(path: Path, intake: Intake, encoding: str | None) -> Transcript:
    # A line may hold whole images.
    file = File(path, encoding, intake=intake, max_line_characters=MAX_VALUE_CHARACTERS)
    found, rejected = Transcript(composed(path.stem)), intake.rejected.total()
    asked: dict[str, list[str]] = {}
    try:
        for place, record in objects(json_lines(file), intake, "serves"):
            with rejecting(intake, "serves", place):
                found.events += [*_attachments(record), *_reads(record, asked)]
            with suppress(values.Unreadable):
                _note_activity(record, found)
    except InputError:
        if path.exists():  # or else it has expired since the folder was listed
            raise
    found.has_lost_rows = intake.rejected.total() > rejected
    found.modified_at = modified_at(path)
    return found


def _note_activity(record: dict[str, Any], found: Transcript) -> None:
    if not found.version and (version := _VERSION.match(str(record.get("version")))):
        found.version = tuple(map(int, version.groups()))
    found.has_instructions |= _field(record.get("attachment"), "type") == "instructions"
    message = record.get("message")
    # The program writes a synthetic reply itself, when no model was reached.
    if record.get("type") != "assistant" or _field(message, "model") == "<synthetic>":
        return
    at = Fields(record).require(values.instant, "timestamp")
    if not record.get("isSidechain"):
        found.replies.setdefault(at.date(), at)
    for block in _objects(_field(message, "content")):
        name, given = block.get("name"), block.get("input")
        if name in ("Write", "Grep"):
            path = _path(_field(given, "file_path") or _field(given, "path"))
            found.touches.append(Touch(at, name == "Write", path))
        elif name == "Bash" and isinstance(command := _field(given, "command"), str):
            is_write = bool(_WRITES_INDEX.search(command))
            if is_write or _PRINTS.search(command):
                found.touches.append(Touch(at, is_write, _path(command)))


def _field(holder: object, key: str) -> Any:
    return holder.get(key) if isinstance(holder, dict) else None


def _objects(listed: object) -> list[dict[str, Any]]:
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _path(value: object) -> str:
    return composed(value).replace("\\", "/") if isinstance(value, str) else ""


def _origin(record: dict[str, Any], event_id: object) -> tuple[str, datetime, str]:
    at = Fields(record).require(values.instant, "timestamp")
    name = composed(str(event_id or f"{record.get('sessionId')}-{at.isoformat()}"))
    return name, at, "subagent" if record.get("isSidechain") else "main"


def _attachments(record: dict[str, Any]) -> Iterator[Event]:
    attachment = record.get("attachment")
    kind = _field(attachment, "type")
    if kind == "instructions":
        files = [x for x in _objects(_field(attachment, "files")) if x.get("type") == "AutoMem"]
        if files:
            if not all(isinstance(each.get("content"), str) for each in files):
                raise values.Unreadable("the delivered index has no content")
            # The notice of a cut quotes the first line that was not delivered.
            text = "\n".join(_NOTICE.split(composed(each["content"]))[0] for each in files)
            paths = [_path(each.get("path")) for each in files]
            yield Event("index", *_origin(record, record.get("uuid")), paths, text)
    elif kind == "relevant_memories":
        paths = [_path(each.get("path")) for each in _objects(_field(attachment, "memories"))]
        yield Event("relevant_memories", *_origin(record, record.get("uuid")), paths)


def _reads(record: dict[str, Any], asked: dict[str, list[str]]) -> Iterator[Event]:
    if record.get("type") not in ("user", "assistant"):
        return  # api-request-blob and its like repeat what was delivered
    for block in _objects(_field(record.get("message"), "content")):
        if block.get("type") == "tool_use" and block.get("name") == "Read":
            asked[str(block.get("id"))] = [_path(_field(block.get("input"), "file_path"))]
        elif block.get("type") == "tool_use" and block.get("name") == "Bash":
            command = composed(str(_field(block.get("input"), "command")))
            asked[str(block.get("id"))] = printed_files(command, _path(record.get("cwd")))
        elif block.get("type") == "tool_result":
            paths = asked.pop(str(block.get("tool_use_id")), [])
            if any(paths) and not block.get("is_error") and not _is_repeat(record, block):
                yield Event("read", *_origin(record, block["tool_use_id"]), paths)


def _is_repeat(record: dict[str, Any], result: dict[str, Any]) -> bool:
    """A second read of an unchanged file is answered with a note, and none of the file."""
    if kind := _field(record.get("toolUseResult"), "type"):
        return bool(kind == "file_unchanged")
    content = result.get("content")
    text = content if isinstance(content, str) else _field([*_objects(content), None][0], "text")
    return isinstance(text, str) and bool(_UNCHANGED.match(text))
