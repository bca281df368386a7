"""The user's own tables. Each version is stored whole, once, and loads name it by its hash."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from memcensus.archive.manifest import OWN, File, Load, Manifest, OwnTable
from memcensus.archive.tables import Table
from memcensus.archive.uncommitted import Drafts
from memcensus.core import files


class Staged(NamedTuple):
    name: str
    label: str
    draft: Path
    rows: int
    remarks: list[str]
    guessed_encoding: str | None


class Version(NamedTuple):
    load: Load
    file: File


def add(drafts: Drafts, staged: Staged) -> None:
    name, sha256 = staged.name, files.sha256(staged.draft)
    if all(file.sha256 != sha256 for file in drafts.before.files(OWN + name)):
        drafts.add(Table(OWN + name, {}, ()), staged.draft, staged.rows)
    drafts.load.tables[name] = OwnTable(
        label=staged.label,
        sha256=sha256,
        rows=staged.rows,
        remarks=staged.remarks,
        guessed_encoding=staged.guessed_encoding,
    )


def names(manifest: Manifest) -> list[str]:
    return sorted({name for load in manifest.active for name in load.tables})


def _current(loads: list[Load], as_of: datetime) -> Load:
    """The last load by that instant, or else the first one after it."""
    in_order = sorted(loads, key=lambda load: load.as_of)
    return next((load for load in reversed(in_order) if load.as_of <= as_of), in_order[0])


def current(manifest: Manifest, as_of: datetime) -> dict[str, int]:
    """By table, the load whose version applies at that instant."""
    return {
        name: _current([x for x in manifest.active if name in x.tables], as_of).load_id
        for name in names(manifest)
    }


def versions(manifest: Manifest, name: str) -> dict[int, Version]:
    """By load, those that can be read. A lost one is back once any load stores the same rows."""
    stored = {file.sha256: file for file in manifest.files(OWN + name)}
    return {
        load.load_id: Version(load, stored[load.tables[name].sha256])
        for load in manifest.active
        if name in load.tables and load.tables[name].sha256 in stored
    }


def nearest(readable: Mapping[int, Version], as_of: datetime) -> Version:
    return readable[_current([each.load for each in readable.values()], as_of).load_id]
