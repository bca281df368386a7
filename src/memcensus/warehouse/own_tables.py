"""The user's own tables in the schema `own`, each in the version that the week sees."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime

import pyarrow as pa
import pyarrow.parquet as pq

from memcensus.archive import own_tables
from memcensus.archive.manifest import Manifest
from memcensus.archive.own_tables import Version
from memcensus.archive.store import Archive
from memcensus.core import clock, sql
from memcensus.core.sql import Connection, identifier, read_parquet
from memcensus.errors import InputError
from memcensus.plan import Plan
from memcensus.project.own_sources import SOURCE


def _query(archive: Archive, version: Version, readable: Mapping[int, Version]) -> str:
    """Columns that were added since are NULL, so that today's models build on an old version."""
    paths = [*dict.fromkeys(archive.root / x.file.path for x in [version, *readable.values()])]
    newest = archive.root / readable[max(readable)].file.path
    own = {x.name.lower(): x for x in pq.read_schema(paths[0])}
    added = {x.name.lower(): x for x in pq.read_schema(newest) if x.name.lower() not in own}
    columns = []
    for key, field in (own | added).items():
        name = value = identifier(field.name)
        if key in added or field.type == pa.null():
            # A column with no value has the type that it last had with one.
            typed = (
                f"(select {name} from {read_parquet([path])} limit 0)"
                for path in [newest, *reversed(paths)]
                if any(x.name.lower() == key and x.type != pa.null() for x in pq.read_schema(path))
            )
            value = next(typed, "null::varchar")
        columns.append(f"{value} as {name}")
    return f"select {', '.join(columns)} from {read_parquet(paths[:1])}"


def create(
    db: Connection,
    archive: Archive,
    manifest: Manifest,
    week: date,
    as_of: datetime,
    planned: Mapping[str, int] = {},
) -> dict[str, list[str]]:
    """Make the tables, and give each one's notes for the report."""
    pin = manifest.pins.get(week)
    pinned = pin.tables if pin and pin.as_of == as_of else {}
    wanted = own_tables.current(manifest, as_of) | dict(planned or pinned)
    db.execute(f"create schema if not exists {SOURCE}")
    found = {}
    for name, load_id in wanted.items():
        if not (readable := own_tables.versions(manifest, name)):
            continue
        version = readable.get(load_id) or own_tables.nearest(readable, as_of)
        try:
            query = _query(archive, version, readable)
        except (OSError, pa.ArrowException):
            archive.require_intact(manifest)
            raise
        db.execute(f"create or replace table {SOURCE}.{identifier(name)} as {query}")
        is_lost = load_id not in readable and any(x.load_id == load_id for x in manifest.active)
        found[name] = list(_notes(name, version, as_of, is_lost=is_lost))
    return found


def _notes(name: str, version: Version, as_of: datetime, *, is_lost: bool) -> Iterator[str]:
    taken = clock.iso(version.load.as_of)
    if is_lost:
        yield f"This week's version of the table {name} was damaged. Models read that of {taken}."
    elif version.load.as_of > as_of:
        yield (
            f"The table {name} was first archived after this week's as-of. Models read its "
            f"earliest version, of {taken}."
        )
    if encoding := version.load.tables[name].guessed_encoding:
        yield (
            f"The table {name} is not UTF-8, and was read as {encoding}, which is a guess. "
            "Set encoding on the source."
        )


def require(read: Iterable[str], archived: Iterable[str]) -> None:
    archived = sorted(archived)
    for name in sorted(set(read) - set(archived)):
        has = f" It has {', '.join(archived)}." * bool(archived)
        raise InputError(
            f"the project reads source('{SOURCE}', '{name}'), and the archive has no such table."
            f"{has} Add {{kind: table, name: {name.lower()}, path: FILE}} to sources in the "
            "config, and run `memcensus extract`"
        )


def attach(
    db: Connection, archive: Archive, manifest: Manifest, plan: Plan, read: Iterable[str]
) -> None:
    """For a run, in which models or tests read the tables that `read` names."""
    found = create(db, archive, manifest, plan.week, plan.as_of, plan.tables)
    require(read := sorted(read), found)
    listed = [note for name in read for note in found[name]]
    db.execute("create table audit.own_notes as select unnest(?::varchar[]) as note", [listed])


def notes(db: Connection) -> list[str]:
    if not sql.count(
        db, "duckdb_tables() where (schema_name, table_name) = ('audit', 'own_notes')"
    ):
        return []
    return [note for (note,) in db.execute("from audit.own_notes").fetchall()]
