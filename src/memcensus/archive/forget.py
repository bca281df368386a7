"""Blanking an item's text. It is the one change that the archive makes to stored files."""

import uuid
from contextlib import closing
from pathlib import Path

from memcensus.archive import redaction, traces
from memcensus.archive.redaction import MARK as MARK
from memcensus.archive.store import PARQUET, Archive
from memcensus.archive.tables import Table
from memcensus.core import files, sql
from memcensus.core.home import Home
from memcensus.core.sql import literal, read_parquet

_WITH_TEXT = ("items", "links", "rejects")


def without_text(table: Table, rows: str, item_ids: list[str]) -> str:
    """A query over `rows`, in their order, without the text that `manifest.forgotten` lists."""
    return _replacing(redaction.columns(table.name, item_ids) if item_ids else {}, rows)


def _replacing(blanked: dict[str, str], rows: str) -> str:
    listed = ", ".join(f"{value} as {name}" for name, value in blanked.items())
    return f"select * {f'replace ({listed}) ' if listed else ''}from {rows}"


def forget(home: Home, system: str | None, item_id: str) -> int:
    """Rewrite the files that hold the item's text, and return how many there were."""
    rewritten = rewrite(home, system, find(home, system, item_id).entries)
    remove_old_files(home, system)
    return rewritten


def find(home: Home, system: str | None, item_id: str, **settings: str) -> traces.Traces:
    archive = Archive(home.archive)
    manifest = archive.open_existing(system)
    archive.require_intact(manifest)
    with home.scratch() as scratch:
        return traces.find(archive, manifest, item_id, temp_directory=str(scratch), **settings)


def rewrite(home: Home, system: str | None, entries: list[str]) -> int:
    """List blanked copies in the manifest. The old files stay, since the warehouse reads them."""
    archive = Archive(home.archive)
    with home.scratch() as scratch, home.locked(), closing(sql.connect()) as db:
        manifest = archive.open(system)
        manifest.forgotten = sorted({*manifest.forgotten, *entries})
        rewritten = 0
        for file in (file for table in _WITH_TEXT for file in manifest.files(table)):
            rows = read_parquet(archive.paths([file]))
            # An older file lacks the columns that were added since.
            held = db.sql(f"from {rows}").columns
            every = redaction.columns(file.table, manifest.forgotten)
            blanked = {name: value for name, value in every.items() if name in held}
            differs = " or ".join(f"{new} is distinct from {old}" for old, new in blanked.items())
            if not sql.count(db, f"{rows} where {differs}"):
                continue
            draft = scratch / "blanked.parquet"
            db.execute(f"copy ({_replacing(blanked, rows)}) to {literal(draft)} ({PARQUET})")
            # A new name, so that the old manifest stays valid until the new one replaces it.
            file.path = f"{file.path.partition('-')[0]}-{uuid.uuid4().hex[:8]}.parquet"
            file.sha256 = files.sha256(draft)
            files.move_into_place(draft, archive.root / file.path)
            rewritten += 1
        archive.save(manifest)
    return rewritten


def remove_old_files(home: Home, system: str | None) -> list[Path]:
    """Delete the unlisted and the damaged files that can hold text, and return the damaged."""
    archive = Archive(home.archive)
    with home.locked():
        unlisted = archive.unlisted(archive.open(system))
        damaged = [path for name in _WITH_TEXT for path in archive.root.glob(f"damaged/{name}-*")]
        for path in damaged + [path for path in unlisted if path.parent.name in _WITH_TEXT]:
            path.unlink()
    return sorted(damaged)
