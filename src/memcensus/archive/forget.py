"""Taking text and ids out of the stored files. Their rows keep their order."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from memcensus.archive import forget_targets, migration, redaction
from memcensus.archive.manifest import Manifest
from memcensus.archive.pseudonyms import Pseudonyms
from memcensus.archive.redaction import MARK as MARK
from memcensus.archive.store import PARQUET, Archive
from memcensus.archive.tables import TABLES, Table
from memcensus.core import sql
from memcensus.core.sql import literal, read_parquet
from memcensus.storage.home import Home

_WITH_TEXT = [name for name, table in TABLES.items() if table.has_text]


def without_text(table: Table, rows: str, item_ids: list[str]) -> str:
    """A query over `rows`, in their order, without the text that `manifest.forgotten` lists."""
    if table.name == "rejects":
        # First, so that a placeholder's hash is not of the quoted value.
        rows = f"({replacing(redaction.hashed(table.name), rows)})"
    return replacing(redaction.columns(table.name, item_ids) if item_ids else {}, rows)


def replacing(blanked: dict[str, str], rows: str) -> str:
    listed = ", ".join(f"{value} as {name}" for name, value in blanked.items())
    return f"select * {f'replace ({listed}) ' if listed else ''}from {rows}"


def forget(home: Home, system: str | None, item_id: str) -> int:
    """Rewrite the files that hold the item's text, and return how many there were."""
    rewritten = rewrite(home, system, find(home, system, item_id).enter)
    remove_old_files(home, system)
    return rewritten


def find(home: Home, system: str | None, item_id: str, **settings: str) -> forget_targets.Traces:
    with forget_targets.searching(home, system, **settings) as (db, manifest):
        return forget_targets.of_item(db, manifest, item_id)


def rewrite(
    home: Home, system: str | None, enter: Callable[[Manifest], None], *, titles: bool = True
) -> int:
    """Have `enter` add to what is forgotten, and list copies that lack it in the manifest.

    The old files stay, since the warehouse reads them. The copies also lack the text that earlier
    releases archived, but for `titles`.
    """
    archive = Archive(home.archive)
    with home.scratch() as scratch, home.locked(), closing(sql.connect()) as db:
        manifest = archive.open(system)
        enter(manifest)
        migration.hash_cursors(manifest)
        names, rewritten = Pseudonyms(manifest), 0
        manifest.forgotten = sorted(set(names.data(manifest.forgotten, "item_id")))
        for load in manifest.loads:
            names.label(load.sources, load.readings)
            for gap in load.gaps:
                gap.reason = names.text(gap.reason, "", True)
        for file in manifest.files():
            path = stored = archive.root / file.path
            if names:
                path = names.file(path, scratch / "renamed", is_own=file.is_own)
            if file.table in _WITH_TEXT:
                hashed = redaction.hashed(file.table, titles=titles)
                path = _changed(db, path, hashed, scratch / "hashed")
                if manifest.forgotten:
                    blanked = redaction.columns(file.table, manifest.forgotten)
                    path = _changed(db, path, blanked, scratch / "blanked")
            if path != stored:
                was = file.sha256
                archive.replace(file, path)
                rewritten += 1
                for version in (x for load in manifest.loads for x in load.tables.values()):
                    version.sha256 = file.sha256 if version.sha256 == was else version.sha256
        archive.save(manifest)
    return rewritten


def _changed(db: sql.Connection, path: Path, new: dict[str, str], draft: Path) -> Path:
    rows = read_parquet([path])
    # An older file lacks the columns that were added since.
    held = db.sql(f"from {rows}").columns
    rows = rows if "owner_id" in held else f"(select *, null::varchar as owner_id from {rows})"
    new = {name: value for name, value in new.items() if name in held}
    differs = " or ".join(f"{value} is distinct from {name}" for name, value in new.items())
    if not new or not sql.count(db, f"{rows} where {differs}"):
        return path
    query = f"select {', '.join(held)} from ({replacing(new, rows)})"
    db.execute(f"copy ({query}) to {literal(draft)} ({PARQUET})")
    return draft


def remove_old_files(home: Home, system: str | None) -> list[Path]:
    """Delete the unlisted files, and the damaged that can hold what is forgotten. Gives those."""
    archive = Archive(home.archive)
    with home.locked():
        manifest = archive.open(system)
        # Any file may hold an id.
        starts = [""] if manifest.pseudonyms else _WITH_TEXT
        damaged = [path for start in starts for path in archive.damaged.glob(f"{start}*")]
        for path in damaged + archive.unlisted(manifest):
            path.unlink()
    return sorted(damaged)
