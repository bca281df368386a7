"""One entry of the config's `sources`. Airflow imports this at parse time, so it stays light."""

import codecs
import os
import re
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, PrivateAttr, SecretStr, field_validator, model_validator

from memcensus.config import source_kinds
from memcensus.core import clock
from memcensus.core.files import absolute
from memcensus.core.yaml_models import Strict, suggestion
from memcensus.storage import urls

AUTO = "auto"
OWN_TABLE = "table"
_URL = re.compile(r"([a-z][a-z0-9]*)(?:\+\w+)?://(.*)", re.S)
_KIND_AND_PATH = re.compile(r"([\w-]{2,}):(?!//)(.*)", re.S)


class SourceSpec(Strict):
    kind: str = AUTO
    path: Path = Path()
    url: SecretStr | None = None
    api_key: SecretStr | None = None
    query: str | None = Field(None, repr=False)
    table: str | None = None
    sheet: str | None = None
    project: str | None = None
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
    # Patterns such as memories.*.{owner}. The first that fits a namespace counts.
    namespace: list[str] = Field(default_factory=list)
    collection: str | None = None
    qualify_ids: bool = False
    # Files, folders or globs that add to what the store at `path` says of its items.
    exports: list[Path] = Field(default_factory=list)
    # What models call a table of the user's own, and the columns whose type is not inferred.
    name: str | None = None
    text_columns: list[str] = Field(default_factory=list)
    max_decompressed_mb: int | None = Field(None, ge=1)
    # For a kind that another package adds.
    options: dict[str, Any] = Field(default_factory=dict, repr=False)

    _name: str | None = PrivateAttr(None)

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        if isinstance(data, str):
            named = _KIND_AND_PATH.fullmatch(data)
            if named and (source_kinds.is_kind(named[1]) or not os.path.lexists(data)):
                data = {"kind": named[1], "path": named[2]}
            else:
                data = {"path": data}
        if not isinstance(data, dict):
            return data
        if not data.get("path") and not data.get("url"):
            raise ValueError("a source needs a path, as in items:corpus.csv")
        if data.get("path") and data.get("url"):
            raise ValueError("give a path or a url, not both")
        place = data.get("url") or data["path"]
        url = _URL.fullmatch(place) if isinstance(place, str) else None
        rest = {key: value for key, value in data.items() if key not in ("path", "url")}
        if urls.is_s3(place):
            return rest | {"path": place}
        if url is None:
            return data
        if url[1] == "sqlite":
            return rest | {"path": url[2].removeprefix("/")}
        kind = data.get("kind")
        is_known = isinstance(kind, str) and source_kinds.is_kind(kind)
        schemes = (
            source_kinds.get(str(kind)).schemes if is_known else source_kinds.SourceKind.schemes
        )
        if url[1] not in schemes:
            own = max(schemes, key=len)
            raise ValueError(f"cannot read {url[1]}://; a url is {own}://, sqlite:/// or s3://")
        return rest | {"url": f"{'postgresql' if url[1] == 'postgres' else url[1]}://{url[2]}"}

    @field_validator("path", "workspace", "exports")
    @classmethod
    def _copy_of_url(cls, value: Path | list[Path] | None) -> Path | list[Path] | None:
        if isinstance(value, list):
            return list(map(urls.source_path, value))
        return value and urls.source_path(value)

    @field_validator("kind")
    @classmethod
    def _known_kind(cls, kind: str) -> str:
        if kind != AUTO and not source_kinds.is_kind(kind):
            known = source_kinds.names()
            raise ValueError(f"unknown source kind {kind!r}; {suggestion(kind, known)}")
        return kind

    @field_validator("namespace", "exports", "text_columns", mode="before")
    @classmethod
    def _one_or_more(cls, value: Any) -> Any:
        if isinstance(value, dict):
            raise ValueError('put a pattern that starts with a brace in quotes, as in "{owner}"')
        return [value] if isinstance(value, str) else value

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
        # A key that would be ignored is refused.
        for key in (key for key, value in self if value and key not in ("kind", "path")):
            if self.kind == AUTO and key == "url":
                continue
            if self.kind == AUTO:
                raise ValueError(f"a source with {key} needs a kind, such as items or serves")
            if (taken := source_kinds.get(self.kind).keys) is not None and key not in taken:
                raise ValueError(f"{key} does not apply to a source of kind {self.kind}")
        if self.query and self.table:
            raise ValueError("give a query or a table, not both")
        if self.kind == OWN_TABLE and not re.fullmatch(r"[a-z][a-z0-9_]{0,62}", self.name or ""):
            raise ValueError(
                "a table source needs a name of up to 63 lower-case letters, digits and "
                "underscores that starts with a letter, as in name: teams"
            )
        return self

    @property
    def label(self) -> str:
        """Its name in reports and the archive. It never holds a secret."""
        # No part of a URL is shown: a password with an unescaped / or @ could be in any of them.
        name = self._name or self.path.name
        if self.url:
            name = "Postgres" if self.url.get_secret_value().startswith("postgres") else "Server"
        if self.table or self.query or (self.url and self.kind != AUTO):
            name += f" ({self.table or self.kind})"
        return name.encode(errors="replace").decode()

    def relative_to(self, folder: Path) -> "SourceSpec":
        if self.url:
            return self
        workspace = self.workspace and absolute(folder, self.workspace)
        exports = [absolute(folder, each) for each in self.exports]
        paths = {"path": absolute(folder, self.path), "workspace": workspace, "exports": exports}
        return self.model_copy(update=paths)

    def of_file(self, name: str, file: Path) -> "SourceSpec":
        """The same source, for one of the files that its folder or pattern holds."""
        part = self.model_copy(update={"path": file})
        part._name = name
        return part
