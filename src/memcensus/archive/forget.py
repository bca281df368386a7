"""Blanking an item's text. It is the one change that the archive makes to stored files."""

import uuid
from contextlib import closing
from unicodedata import normalize

from memcensus.archive.store import PARQUET, Archive
from memcensus.archive.tables import TABLES, Table
from memcensus.core import files, sql
from memcensus.core.home import Home
from memcensus.core.sql import literal, read_parquet
from memcensus.errors import InputError

# A placeholder, not NULL, so that counts of items with a description do not change.
MARK = "[forgotten]"
_TEXT_COLUMNS = ("name", "description", "title", "one_liner")


def without_text(table: Table, rows: str, item_ids: list[str]) -> str:
    """A query over `rows` in which those items' text is blanked."""
    if table.name != "items" or not item_ids:
        return f"select * from {rows}"
    listed = (
        f"nfc_normalize(item_id) in ({', '.join(literal(normalize('NFC', x)) for x in item_ids)})"
    )
    blanked = (
        f"case when {listed} and {name} is not null then '{MARK}' else {name} end as {name}"
        for name in _TEXT_COLUMNS
    )
    return f"select * replace ({', '.join(blanked)}) from {rows}"


def forget(home: Home, system: str | None, item_id: str) -> int:
    """Rewrite the files that hold the item, and return how many there were."""
    archive = Archive(home.archive)
    archive.open_existing(system)
    with home.scratch() as scratch, home.locked(), closing(sql.connect()) as db:
        manifest = archive.open(system)
        archive.require_intact(manifest)
        rewritten = 0
        for file in manifest.files("items"):
            rows = read_parquet(archive.paths([file]))
            if not sql.count(
                db, f"{rows} where nfc_normalize(item_id) = nfc_normalize({literal(item_id)})"
            ):
                continue
            draft = scratch / "items.parquet"
            query = without_text(TABLES["items"], rows, [item_id])
            db.execute(f"copy ({query}) to {literal(draft)} ({PARQUET})")
            # A new name, so that the old manifest stays valid until the new one replaces it.
            file.path = f"{file.path.partition('-')[0]}-{uuid.uuid4().hex[:8]}.parquet"
            file.sha256 = files.sha256(draft)
            files.move_into_place(draft, archive.root / file.path)
            rewritten += 1
        if not rewritten:
            raise InputError(f"no snapshot in {archive.root} has an item {item_id!r}")
        manifest.forgotten = sorted({*manifest.forgotten, item_id})
        archive.save(manifest)
        for path in archive.unlisted(manifest):
            if path.parent.name == "items":
                path.unlink()
    return rewritten
