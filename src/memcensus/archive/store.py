"""Opening, reading and checking an archive on disk."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from memcensus.archive.manifest import FORMAT_VERSION, File, Manifest
from memcensus.archive.tables import Table
from memcensus.config import UNNAMED
from memcensus.core import files, sql
from memcensus.errors import InputError, IntegrityError

RESTORE = "restore the archive folder from a backup"
PARQUET = "format parquet, parquet_version v2, compression zstd, compression_level 1"


def relation(table: Table, paths: list[Path], old_paths: Sequence[Path] = ()) -> str:
    """A subquery with every column of the table, even those that older files lack.

    The ids in `old_paths` may be in any Unicode form, and come out in NFC like the rest.
    """
    nulls = ", ".join(f"null::{kind} as {name}" for name, kind in table.stored_columns.items())
    parts = [f"select {nulls} where false"]
    if paths:
        parts.append(f"select * from {sql.read_parquet(paths)}")
    if old_paths:
        old, composed = relation(table, list(old_paths)), []
        for name in table.ids:
            is_list = name.endswith("_ids")
            value = f"[nfc_normalize(x) for x in {name}]" if is_list else f"nfc_normalize({name})"
            if table.is_snapshot and name in table.key:
                # Two ids that differ only in Unicode form must not collapse into one key.
                twins = f"select {name} from {old} where strlen({name}) > length({name})"
                value = f"if({value} in ({twins}), {name}, {value})"
            composed.append(f"{value} as {name}")
        parts.append(
            f"select * {'replace (' + ', '.join(composed) + ')' if composed else ''} from {old}"
        )
    return f"({' union all by name '.join(parts)})"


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

    def rows(self, table: Table, listed: list[File], drafts: Mapping[str, Path] = {}) -> str:
        """A subquery over these files. `drafts` has the paths of those not yet committed."""
        new = [drafts.get(x.path, self.root / x.path) for x in listed if x.has_nfc_ids]
        return relation(table, new, self.paths([x for x in listed if not x.has_nfc_ids]))

    def is_intact(self, file: File) -> bool:
        path = self.root / file.path
        return path.is_file() and files.sha256(path) == file.sha256

    def unlisted(self, manifest: Manifest) -> list[Path]:
        """Files left by a load that crashed before its commit. Nothing reads them."""
        return sorted(set(self.root.glob("*/*.parquet")) - set(self.paths(manifest.files())))

    def require_intact(self, manifest: Manifest) -> None:
        for file in manifest.files():
            if not self.is_intact(file):
                raise IntegrityError(
                    f"extract_reconciles failed: {self.root / file.path} is missing or does not "
                    f"match its hash; {RESTORE}"
                )
