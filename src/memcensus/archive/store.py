"""Opening, reading and checking an archive on disk."""

import hashlib
import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memcensus.archive.manifest import FORMAT_VERSION, File, Manifest
from memcensus.archive.migration import from_format_1
from memcensus.archive.tables import Table
from memcensus.config import UNNAMED
from memcensus.core import files, sql
from memcensus.errors import InputError, IntegrityError
from memcensus.storage.home import Home

RESTORE = "restore the archive folder from a backup"
REPAIR = "restore it from a backup, or run `memcensus repair`"
PARQUET = "format parquet, parquet_version v2, compression zstd, compression_level 1"


def numbered(paths: Sequence[Path], starts: Sequence[int]) -> str:
    """These files' rows, each with a `number` that counts on from its file's start."""
    number = f"({list(starts)}::bigint[])[file_index::bigint + 1] + file_row_number"
    return f"select *, {number} as number from {sql.read_parquet(list(paths))}"


def relation(
    table: Table,
    paths: list[Path],
    old_paths: Sequence[Path] = (),
    starts: Mapping[Path, int] | None = None,
) -> str:
    """A subquery with every column of the table, even those that older files lack.

    The ids in `old_paths` may be in any Unicode form, and come out in NFC like the rest.
    With `starts`, rows have their `number`.
    """
    nulls = ", ".join(f"null::{kind} as {name}" for name, kind in table.stored_columns.items())
    parts = [f"select {nulls}{'' if starts is None else ', null::bigint as number'} where false"]
    if paths and starts:
        parts.append(numbered(paths, [starts[path] for path in paths]))
    elif paths:
        parts.append(f"select * from {sql.read_parquet(paths)}")
    if old_paths:
        old, composed = relation(table, list(old_paths), starts=starts), []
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


def _checksum(data: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Archive:
    root: Path

    @property
    def manifest_path(self) -> Path:
        return self.root / "manifest.json"

    @property
    def spare_path(self) -> Path:
        """A copy of the manifest, which only `repair` reads."""
        return self.root / "manifest.spare.json"

    @property
    def damaged(self) -> Path:
        return self.root / "damaged"

    def read(self, path: Path) -> Manifest:
        try:
            data = json.loads(path.read_bytes())
            if data["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{self.root} is in archive format {data['format_version']}, and this "
                    f"memcensus reads up to {FORMAT_VERSION}; upgrade memcensus"
                )
            checksum = data.pop("checksum", None)
            if data["format_version"] == 1 and not checksum:
                return from_format_1(Manifest.model_validate(data))
            if checksum != _checksum(data):
                raise IntegrityError(
                    f"{path} does not match its checksum, so an entry was lost or changed; {REPAIR}"
                )
            # Format 3 only added to the manifest, so the next save is the whole migration.
            return Manifest.model_validate(data | {"format_version": FORMAT_VERSION})
        except FileNotFoundError:
            raise IntegrityError(f"{path} is missing; {REPAIR}") from None
        except (ValueError, KeyError, TypeError):
            raise IntegrityError(f"{path} is damaged; {REPAIR}") from None

    def open(self, system: str | None) -> Manifest:
        """The manifest, or an empty one for a new home. Refuses another system's home."""
        if not self.manifest_path.exists() and not any(self.root.glob("*/*.parquet")):
            return Manifest(system=system or UNNAMED)
        manifest = self.read(self.manifest_path)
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
        data = manifest.model_dump(mode="json")
        text = json.dumps(data | {"checksum": _checksum(data)}, separators=(",", ":")) + "\n"
        # The spare is first, so that it is never the older of the two.
        for path in (self.spare_path, self.manifest_path):
            files.write_atomically(path, text)
        Home(self.root.parent).send()

    def replace(self, file: File, draft: Path) -> None:
        """Under a new name, so that the old manifest stays valid until the new one is saved."""
        folder, _, name = file.path.rpartition("/")
        file.path = f"{folder}/{name.partition('-')[0]}-{uuid.uuid4().hex[:8]}.parquet"
        file.sha256 = files.sha256(draft)
        files.move_into_place(draft, self.root / file.path)

    def paths(self, listed: list[File]) -> list[Path]:
        return [self.root / file.path for file in listed]

    def rows(
        self,
        table: Table,
        listed: list[File],
        drafts: Mapping[str, Path] = {},
        *,
        with_numbers: bool = False,
    ) -> str:
        """A subquery over these files. `drafts` has the paths of those not yet committed."""
        at = {drafts.get(file.path, self.root / file.path): file for file in listed}
        new = [path for path, file in at.items() if file.has_nfc_ids]
        old = [path for path, file in at.items() if not file.has_nfc_ids]
        starts = {path: file.first_row or 0 for path, file in at.items()}
        return relation(table, new, old, starts if with_numbers else None)

    def is_intact(self, file: File) -> bool:
        path = self.root / file.path
        return path.is_file() and files.sha256(path) == file.sha256

    def unlisted(self, manifest: Manifest) -> list[Path]:
        """Files left by a load that crashed before its commit. Nothing reads them."""
        stored = {x for x in self.root.glob("*/*.parquet") if x.parent != self.damaged}
        return sorted(stored - set(self.paths(manifest.files())))

    def require_intact(self, manifest: Manifest) -> None:
        for file in manifest.files():
            if not self.is_intact(file):
                raise IntegrityError(
                    f"extract_reconciles failed: {self.root / file.path} is missing or does not "
                    f"match its hash; {REPAIR}"
                )
