"""The events in transcripts that can bring a memory to the model."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from memcensus.archive.intake import Intake
from memcensus.errors import InputError
from memcensus.readers import values
from memcensus.readers.json_values import MAX_VALUE_CHARACTERS, json_lines
from memcensus.readers.jsonl import Fields, objects, rejecting
from memcensus.readers.markdown.names import composed
from memcensus.readers.streams import File

_NOTICE = re.compile(r"^[> ]*WARNING: MEMORY\.md is", re.M)
_UNCHANGED = re.compile(r"\D{0,80}unchanged since", re.I)


class Event(NamedTuple):
    channel: Literal["index", "relevant_memories", "read"]
    event_id: str
    at: datetime
    agent: str
    # As on the machine that wrote the transcript, with forward slashes.
    paths: list[str]
    # The index as delivered.
    text: str = ""


def read_events(project: Path, intake: Intake, encoding: str | None = None) -> list[Event]:
    """Each event once, oldest first. A resumed or forked session repeats its parent's records."""
    label = intake.label
    events: dict[tuple[str, str], Event] = {}
    for file in sorted(project.rglob("*.jsonl")):
        relative = file.relative_to(project)
        if relative.parts[0] == "memory" or "tool-results" in relative.parts:
            continue
        intake.label = composed(relative.as_posix())
        for event in _read_file(file, intake, encoding) if file.is_file() else ():
            events.setdefault((event.channel, event.event_id), event)
    intake.label = label
    return sorted(events.values(), key=lambda event: event.at)


def _read_file(path: Path, intake: Intake, encoding: str | None) -> Iterator[Event]:
    # A line may hold whole images.
    file = File(path, encoding, intake=intake, max_line_characters=MAX_VALUE_CHARACTERS)
    asked: dict[str, str] = {}
    try:
        for place, record in objects(json_lines(file), intake, "serves"):
            with rejecting(intake, "serves", place):
                yield from _attachments(record)
                yield from _reads(record, asked)
    except InputError:
        if path.exists():  # or else it has expired since the folder was listed
            raise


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


def _reads(record: dict[str, Any], asked: dict[str, str]) -> Iterator[Event]:
    if record.get("type") not in ("user", "assistant"):
        return  # api-request-blob and its like repeat what was delivered
    for block in _objects(_field(record.get("message"), "content")):
        if block.get("type") == "tool_use" and block.get("name") == "Read":
            asked[str(block.get("id"))] = _path(_field(block.get("input"), "file_path"))
        elif block.get("type") == "tool_result":
            path = asked.pop(str(block.get("tool_use_id")), None)
            if path and not block.get("is_error") and not _is_repeat(record, block):
                yield Event("read", *_origin(record, block["tool_use_id"]), [path])


def _is_repeat(record: dict[str, Any], result: dict[str, Any]) -> bool:
    """A second read of an unchanged file is answered with a note, and none of the file."""
    if kind := _field(record.get("toolUseResult"), "type"):
        return bool(kind == "file_unchanged")
    content = result.get("content")
    text = content if isinstance(content, str) else _field([*_objects(content), None][0], "text")
    return isinstance(text, str) and bool(_UNCHANGED.match(text))
