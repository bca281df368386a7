"""A Chroma store, from version 0.4 on."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.content.vectors import Vector
from memcensus.errors import InputError
from memcensus.readers import decoding, merge_keys
from memcensus.readers.sqlite import Database, has_table, open_database
from memcensus.sources import metadata
from memcensus.sources.chroma.segments import Segment
from memcensus.sources.metadata import MetadataReader, Stored

_FILE = "chroma.sqlite3"
_DOCUMENT = "chroma:document"
_LISTS = "embedding_metadata_array"
_is_store = has_table("embeddings", "segment_id", "embedding_id", "seq_id")


def _text(cell: Any) -> Any:
    return cell.decode(errors=decoding.ESCAPE) if isinstance(cell, bytes) else cell


def _segments(spec: SourceSpec, db: Database) -> dict[str, str]:
    """The name of each segment's collection, for those that are to be read."""
    rows = db.rows("""
        select segments.id, collections.name
        from segments inner join collections on segments.collection = collections.id
    """)
    names = {_text(row["id"]): _text(row["name"]) for row in rows}
    metadata.require_collection(spec, names.values())
    return {x: names[x] for x in names if metadata.is_read(spec, names[x], names.values())}


def _value(db: Database, table: str) -> str:
    """The first releases have no bool_value."""
    names = [name for name in sorted(db.columns(table)) if name.endswith("_value")]
    return f"coalesce({', '.join(names)}) as value"


def _lists(db: Database) -> dict[int, dict[str, list[Any]]]:
    found: dict[int, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    if db.columns(_LISTS):
        for row in db.rows(f"select id, key, {_value(db, _LISTS)} from {_LISTS} order by rowid"):
            found[row["id"]][_text(row["key"])].append(_text(row["value"]))
    return found


def _qualified(collections: set[str], collection: str, item_id: str) -> str:
    head, slash, _ = item_id.partition("/")
    return item_id if slash and head in collections else f"{collection}/{item_id}"


def _stored(spec: SourceSpec, db: Database, folder: Path | None) -> Iterator[Stored]:
    """With vectors, if the `folder` of their files is given."""

    @cache
    def vectors_of(segment: str) -> Segment:
        assert folder
        return Segment(
            db, folder, _text(db.row("select collection from segments where id = ?", segment)[0])
        )

    segments, lists = _segments(spec, db), _lists(db)
    collections = set(segments.values())
    homes: dict[str, str] = {}
    rows = db.rows(f"""
        select embeddings.id, segment_id, embedding_id, created_at, key,
            {_value(db, "embedding_metadata")}
        from embeddings left join embedding_metadata on embeddings.id = embedding_metadata.id
        order by embeddings.id
    """)
    for number, group in groupby(rows, lambda row: row["id"]):
        first, *others = group
        if not (collection := segments.get(_text(first["segment_id"]))):
            continue
        item_id = f"{collection}/" * spec.qualify_ids + _text(first["embedding_id"])
        if item_id in homes:
            raise metadata.clash(spec, item_id, homes[item_id], collection)
        homes[item_id] = collection
        keys = {_text(x["key"]): _text(x["value"]) for x in (first, *others) if x["key"]}
        written = keys | lists.get(number, {})
        if _DOCUMENT in keys:
            keys["content"] = keys.pop(_DOCUMENT)
        segment, name = _text(first["segment_id"]), _text(first["embedding_id"])
        yield Stored(
            f"embeddings row {number}",
            item_id,
            keys | lists.get(number, {}),
            {"created_at": first["created_at"]},
            written,
            # Two tenants' collections may have one name, and never one segment.
            (segment, merge_keys.id_meaning(name)),
            partial(_qualified, collections, collection) if spec.qualify_ids else str,
            [Vector(vectors_of(segment)[name], index_name=collection)] if folder else [],
        )


def read(spec: SourceSpec, intake: Intake) -> None:
    file = spec.path / _FILE if spec.path.is_dir() else spec.path
    if not file.exists():
        raise InputError(f"{spec.path} has no {_FILE}, which Chroma writes from version 0.4 on")
    with open_database(file, intake.folder) as db:
        db.require("embeddings", ["segment_id", "embedding_id", "created_at"])
        db.require("embedding_metadata", ["key", "string_value", "int_value"])
        stored = partial(_stored, spec, db, file.parent if intake.vectors else None)
        MetadataReader(spec, intake, stored).add_all()


def _recognise(path: Path) -> bool:
    return _is_store(path / _FILE if path.is_dir() else path)


def _searched_with(spec: SourceSpec, has_owners: bool) -> str:
    where = f'where={{{spec.columns.get("owner") or "user_id"!r}: "{{user}}"}}, ' * has_owners
    return f"{where}n_results=10" + ", qualify_ids=True" * spec.qualify_ids


SOURCE = SourceKind(
    read,
    recognise=_recognise,
    keys=("collection", "qualify_ids", *metadata.KEYS),
    hints={
        "collection: memories": "to read only one",
        "qualify_ids: true": "ids become collection/id; set it in the recorder too",
    }
    | metadata.HINTS,
    capabilities=(Capability.HAS_CORPUS, Capability.HIDES_OWNERS, Capability.GUESSES_MARKS),
    blind_spots={
        "search": "Chroma records no query.",
        "other": "It keeps no lasting trace of a deleted item.",
    },
    wrapped_as="collection",
    searched_with=_searched_with,
    words={"item": "memory", "items": "memories"},
    lacks=("briefs", "importance", "tombstones"),
)
