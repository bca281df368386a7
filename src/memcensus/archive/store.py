"""Opening, reading and checking an archive on disk."""

import json
from dataclasses import dataclass
from pathlib import Path

from memcensus.archive.manifest import FORMAT_VERSION, File, Manifest
from memcensus.archive.tables import Table
from memcensus.config import UNNAMED
from memcensus.core import files, sql
from memcensus.errors import InputError, IntegrityError

RESTORE = "restore the archive folder from a backup"
PARQUET = "format parquet, parquet_version v2, compression zstd, compression_level 1"


def relation(table: Table, paths: list[Path]) -> str:
    """A subquery with every column of the table, even those that older files lack."""
    nulls = ", ".join(f"null::{kind} as {name}" for name, kind in table.stored_columns.items())
    query = f"select {nulls} where false"
    if paths:
        query += f" union all by name select * from {sql.read_parquet(paths)}"
    return f"({query})"


@dataclass(frozen=True)
class Archive:
    root: Path

    @property
    def manifest_path(self) -> Path:
        return self.root / "manifest.json"

    def open(self, system: str | None) -> Manifest:
        """The manifest, or an empty one for a new home. Refuses another system's home."""
        if not self.manifest_path.exists():
            if any(self.root.glob("*/*.parquet")):
                raise IntegrityError(f"{self.manifest_path} is missing; {RESTORE}")
            return Manifest(system=system or UNNAMED)
        try:
            data = json.loads(self.manifest_path.read_bytes())
            if data["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{self.root} is in archive format {data['format_version']}, and this "
                    f"memcensus reads up to {FORMAT_VERSION}; upgrade memcensus"
                )
            manifest = Manifest.model_validate(data)
        except (ValueError, KeyError, TypeError):
            raise IntegrityError(f"{self.manifest_path} is damaged; {RESTORE}") from None
        if system not in (None, manifest.system):
            raise InputError(
                f"{self.root.parent} is the home of {manifest.system!r}, not {system!r}; "
                "give each system a home of its own"
            )
        return manifest

    def open_existing(self, system: str | None) -> Manifest:
        manifest = self.open(system)
        if not manifest.loads:
            raise InputError(f"{self.root.parent} has no archive; give --home or --config")
        return manifest

    def save(self, manifest: Manifest) -> None:
        files.write_atomically(self.manifest_path, manifest.model_dump_json(indent=1) + "\n")

    def paths(self, listed: list[File]) -> list[Path]:
        return [self.root / file.path for file in listed]

    def is_intact(self, file: File) -> bool:
        path = self.root / file.path
        return path.is_file() and files.sha256(path) == file.sha256

    def unlisted(self, manifest: Manifest) -> list[Path]:
        """Files that a load wrote before it died. Nothing reads them."""
        return sorted(set(self.root.glob("*/*.parquet")) - set(self.paths(manifest.files())))

    def require_intact(self, manifest: Manifest) -> None:
        for file in manifest.files():
            if not self.is_intact(file):
                raise IntegrityError(
                    f"extract_reconciles failed: {self.root / file.path} is missing or does not "
                    f"match its hash; {RESTORE}"
                )
