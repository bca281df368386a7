"""One entry of the config's `sources`. Airflow imports this at parse time, so it stays light."""

from pathlib import Path
from typing import Any

from pydantic import field_validator, model_validator

from memcensus.errors import InputError
from memcensus.files import absolute
from memcensus.sources import KINDS
from memcensus.yaml_files import Strict, suggestion


class SourceSpec(Strict):
    kind: str
    path: Path

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        if not isinstance(data, str):
            return data
        kind, _, path = data.partition(":")
        if not path:
            raise ValueError(f"{data!r} is not KIND:PATH, such as nox-mem:memory.db")
        return {"kind": kind, "path": path}

    @field_validator("kind")
    @classmethod
    def _known_kind(cls, kind: str) -> str:
        if kind not in KINDS:
            raise ValueError(f"unknown source kind {kind!r}; {suggestion(kind, KINDS)}")
        return kind

    @property
    def label(self) -> str:
        """What reports and the archive call it. It never holds a secret."""
        return self.path.name.encode(errors="replace").decode()

    def require_present(self) -> None:
        if not self.path.exists():
            raise InputError(f"{self.kind} source {self.path} does not exist")

    def relative_to(self, folder: Path) -> "SourceSpec":
        return self.model_copy(update={"path": absolute(folder, self.path)})
