"""One Markdown file as a record: its frontmatter and its body."""

import hashlib
import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import yaml

from memcensus.core import clock
from memcensus.readers import decoding
from memcensus.readers.markdown.names import composed

_OPENING = re.compile(r"\s*\n---[ \t]*\n|---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$\n?", re.M)
_KEY_AND_VALUE = re.compile(r"^([ \t]*)([\w-]+):(?:[ \t]+(.*))?$", re.M)
_NULLS = ("", "~", "null", "Null", "NULL")
# The C parser is ten times faster, but crashes the process on very deep nesting.
_LONGEST_FOR_C_PARSER = 4000


@dataclass
class Record:
    item_id: str
    size: int
    content_hash: str
    text: str = ""
    body: str = ""
    # Frontmatter, with keys in lower case and every scalar as written: 007 stays 007.
    fields: dict[str, Any] = field(default_factory=dict)
    problem: str | None = None
    guessed_encoding: str | None = None

    def value(self, *keys: str) -> str | None:
        """The first of these keys that holds text, at the top or under `metadata`."""
        for level in (self.fields, self.fields.get("metadata")):
            for key in keys if isinstance(level, dict) else ():
                found = level.get(key.lower()) if level else None
                if isinstance(found, list) and found:
                    found = found[0]
                if isinstance(found, str) and found.strip() not in _NULLS:
                    return composed(found.strip())
        return None

    def instant(self, *keys: str) -> datetime | None:
        return clock.from_iso(self.value(*keys) or "")

    @property
    def name(self) -> str | None:
        return self.value("name")

    @property
    def updated_at(self) -> datetime | None:
        return self.instant("modified", "updated", "updated_at")

    @property
    def aliases(self) -> list[str]:
        given = self.fields.get("aliases") or self.fields.get("alias") or []
        listed = given.split(",") if isinstance(given, str) else given
        return [each for each in listed if isinstance(each, str) and each.strip()]


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str | None]:
    """A file's text with plain line ends, and what was wrong with its encoding."""
    used = encoding or decoding.detect([data])
    text, problem = decoding.decode(data, used), None
    if not text.isascii() and decoding.UNDECODED.search(text):
        problem = decoding.failure(used)
    if "\0" in text:
        if text.count("\0") > max(3, len(text) // 1000):
            return "", "holds binary data, not text"
        text, problem = text.replace("\0", ""), "has a NUL character, which was left out"
    return text.replace("\r\n", "\n").replace("\r", "\n"), problem


def frontmatter_end(text: str) -> int:
    """Where the body begins, or 0 with no closed frontmatter."""
    opening = _OPENING.match(text)
    closing = _CLOSING.search(text, opening.end()) if opening else None
    return closing.end() if closing else 0


def parse(item_id: str, data: bytes, encoding: str | None = None) -> Record:
    """Never fails: what cannot be read is named in `problem`."""
    used = encoding or decoding.detect([data])
    text, problem = decode(data, used)
    text = composed(text)
    record = Record(item_id, len(data), hashlib.sha256(data).hexdigest(), text, text, {}, problem)
    record.guessed_encoding = decoding.guess(used, encoding)
    if record.guessed_encoding and not problem and not used.lower().startswith("utf"):
        problem = record.problem = f"is not UTF-8, and was read as {used}"
    if not (opening := _OPENING.match(text)):
        return record
    if closing := _CLOSING.search(text, opening.end()):
        header, record.body = text[opening.end() : closing.start()], text[closing.end() :]
        record.fields, broken = _frontmatter(header, text.count("\n", 0, opening.end()))
        record.problem = problem or broken
    elif _KEY_AND_VALUE.match(text, opening.end()):
        header, _, record.body = text[opening.end() :].partition("\n\n")
        record.fields = _salvage(header)
        record.problem = "has frontmatter with no closing ---"
    return record


def _frontmatter(header: str, lines_before: int) -> tuple[dict[str, Any], str | None]:
    is_short = yaml.__with_libyaml__ and len(header) < _LONGEST_FOR_C_PARSER
    try:
        fields = yaml.load(header, yaml.CBaseLoader if is_short else yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        # The parser's own message would quote the record.
        mark = getattr(error, "problem_mark", None)
        place = f" at line {lines_before + mark.line + 1}" if mark else ""
        return _salvage(header), f"has frontmatter that is not valid YAML{place}"
    if not fields:
        return {}, None
    if not isinstance(fields, dict):
        return {}, "has frontmatter that is not keys and values"
    return {key.lower(): value for key, value in fields.items()}, None


def _salvage(header: str) -> dict[str, Any]:
    """The `key: value` lines. The usual fault is one unquoted colon, and the rest is sound."""
    fields: dict[str, Any] = {"metadata": {}}
    parent = None
    for indent, key, value in _KEY_AND_VALUE.findall(header):
        if not indent:
            parent = key.lower()
        if value and (not indent or parent == "metadata"):
            level = fields["metadata"] if indent else fields
            level.setdefault(key.lower(), value.strip().strip("\"'"))
    return fields
