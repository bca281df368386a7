"""One entry of the config's `sources`. Airflow imports this at parse time, so it stays light."""

import codecs
import os
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, PrivateAttr, SecretStr, field_validator, model_validator

from memcensus import sources
from memcensus.core import clock, globs
from memcensus.core.files import absolute
from memcensus.core.yaml_models import Strict, suggestion
from memcensus.errors import InputError
from memcensus.sources import KINDS, TABLE_KINDS

AUTO = "auto"
_URL = re.compile(r"([a-z][a-z0-9]*)(?:\+\w+)?://(.*)", re.S)
_KIND_AND_PATH = re.compile(r"([\w-]{2,}):(?!//)(.*)", re.S)
_MANY_FILES = (*TABLE_KINDS, "otlp", "nox-shadow-log")
_OF_TABLES = (
    *("url", "query", "table", "sheet", "columns", "delimiter", "list_separator", "decimal"),
    *("date_order", "timezone", "encoding"),
)
# The built-in kinds that take each key. A key that would be ignored is refused.
_TAKEN_BY = dict.fromkeys(_OF_TABLES, (*TABLE_KINDS, "index")) | {
    "surface": ("serves",),
    "complete": ("items", "serves", "otlp"),
    "since": ("serves", "otlp"),
    "workspace": ("openclaw",),
    "max_decompressed_mb": (*TABLE_KINDS, "otlp"),
    "options": (),
}


class SourceSpec(Strict):
    kind: str = AUTO
    path: Path = Path()
    url: SecretStr | None = None
    query: str | None = Field(None, repr=False)
    table: str | None = None
    sheet: str | None = None
    # A field's column, or None to leave out one that would be recognised.
    columns: dict[str, str | None] = Field(default_factory=dict)
    delimiter: str | None = Field(None, min_length=1, max_length=1)
    list_separator: str | None = Field(None, min_length=1)
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    timezone: str | None = None
    encoding: str | None = None
    surface: Literal["brief", "search"] | None = None
    complete: bool = False
    since: datetime | None = None
    workspace: Path | None = None
    max_decompressed_mb: int | None = Field(None, ge=1)
    # For a kind that another package adds.
    options: dict[str, Any] = Field(default_factory=dict, repr=False)

    _name: str | None = PrivateAttr(None)

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        if isinstance(data, str):
            named = _KIND_AND_PATH.fullmatch(data)
            if named and (sources.is_kind(named[1]) or not os.path.lexists(data)):
                data = {"kind": named[1], "path": named[2]}
            else:
                data = {"path": data}
        if not isinstance(data, dict):
            return data
        if not data.get("path") and not data.get("url"):
            raise ValueError("a source needs a path, as in nox-mem:memory.db")
        if data.get("path") and data.get("url"):
            raise ValueError("give a path or a url, not both")
        place = data.get("url") or data["path"]
        url = _URL.fullmatch(place) if isinstance(place, str) else None
        rest = {key: value for key, value in data.items() if key not in ("path", "url")}
        if url is None:
            return data
        if url[1] == "sqlite":
            return rest | {"path": url[2].removeprefix("/")}
        if url[1] not in ("postgres", "postgresql"):
            raise ValueError(f"cannot read {url[1]}://; a url is postgresql:// or sqlite:///")
        return rest | {"url": f"postgresql://{url[2]}"}

    @field_validator("kind")
    @classmethod
    def _known_kind(cls, kind: str) -> str:
        if kind != AUTO and not sources.is_kind(kind):
            known = [*KINDS, *sources.plugins()]
            raise ValueError(f"unknown source kind {kind!r}; {suggestion(kind, known)}")
        return kind

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str | None) -> str | None:
        try:
            return zone and ZoneInfo(zone).key
        except (KeyError, ValueError, OSError):
            raise ValueError(f"{zone!r} is not a time zone such as Europe/Lisbon") from None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            "".encode(encoding or "utf-8")
            return encoding and codecs.lookup(encoding).name
        except LookupError:
            raise ValueError(f"{encoding!r} is not an encoding such as cp1251") from None

    @field_validator("since")
    @classmethod
    def _in_utc(cls, since: datetime | None) -> datetime | None:
        return since and clock.to_utc(since)

    @model_validator(mode="after")
    def _keys_apply(self) -> Self:
        for key, kinds in _TAKEN_BY.items():
            if getattr(self, key) and self.kind not in kinds:
                if self.kind == AUTO:
                    raise ValueError(f"a source with {key} needs a kind, such as items or serves")
                if self.kind in KINDS:
                    raise ValueError(f"{key} does not apply to a source of kind {self.kind}")
        if self.query and self.table:
            raise ValueError("give a query or a table, not both")
        return self

    @property
    def label(self) -> str:
        """What reports and the archive call it. It never holds a secret."""
        # No part of a URL is shown: a password with an unescaped / or @ could be in any of them.
        name = "Postgres" if self.url else self._name or self.path.name
        if self.table or self.query or self.url:
            name += f" ({self.table or self.kind})"
        return name.encode(errors="replace").decode()

    def require_present(self) -> None:
        if self.url or self.path.exists():
            return
        what = "source" if self.kind == AUTO else f"{self.kind} source"
        if self.kind not in (AUTO, *_MANY_FILES) or not globs.is_pattern(self.path):
            raise InputError(f"{what} {self.path} does not exist")
        if not globs.matches(self.path):
            raise InputError(f"{what} {self.path} matches no file")

    def relative_to(self, folder: Path) -> "SourceSpec":
        """With absolute paths, and with its kind if that can be told already."""
        if self.url:
            return self
        workspace = self.workspace and absolute(folder, self.workspace)
        spec = self.model_copy(update={"path": absolute(folder, self.path), "workspace": workspace})
        if spec.kind == AUTO:
            # What is wrong with a source is the extract step's to say, not the config's.
            with suppress(InputError):
                if len(found := spec.recognised()) == 1:
                    return found[0]
        return spec

    def recognised(self) -> list["SourceSpec"]:
        """Itself, or when it has no kind, the sources that its path holds."""
        if self.kind != AUTO:
            return [self]
        from memcensus.sources.recognition import recognise

        self.require_present()
        return recognise(self.path)

    def expand(self) -> list["SourceSpec"]:
        """One spec for each file. The archive matches files against each other, so they may
        overlap."""
        return [part for spec in self.recognised() for part in spec._by_file()]

    def _by_file(self) -> list["SourceSpec"]:
        if self.url or self.kind not in _MANY_FILES or self.path.is_file():
            return [self]
        found = globs.matches(self.path)
        if self.kind == "otlp" and self.path.is_dir():
            is_traces = sources.module("otlp").holds_traces
            found = {name: file for name, file in found.items() if is_traces(file)}
        if not found:
            raise InputError(f"{self.path} holds no file that can be read as {self.kind}")
        parts = [self.model_copy(update={"path": file}) for file in found.values()]
        for name, part in zip(found, parts, strict=True):
            part._name = name
        return parts
