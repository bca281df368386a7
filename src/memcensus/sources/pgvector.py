"""A Postgres table with a pgvector column. Its index is tried too, against an exact search."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.content.vectors import Vector
from memcensus.core.sql import identifier, literal
from memcensus.core.yaml_models import suggestion
from memcensus.errors import InputError
from memcensus.readers import merge_keys
from memcensus.readers.jsonl import add_row
from memcensus.readers.tables import databases
from memcensus.sources import metadata
from memcensus.sources.metadata import MetadataReader, Stored

_TABLES = """
    select rows.oid::regclass::text, array_agg(attname::text order by attnum),
        array_agg(typname::text order by attnum),
        (select array_agg(attname::text) from pg_index
            inner join pg_attribute on attrelid = indrelid and attnum = any(indkey)
            where indrelid = rows.oid and indisprimary),
        (select min(opcname::text) from pg_index
            inner join pg_opclass on pg_opclass.oid = indclass[0]
            where indrelid = rows.oid and opcname ~ '^(vector|halfvec)_(cosine|l2|ip)_ops')
    from pg_class as rows
    inner join pg_attribute on attrelid = rows.oid and attnum > 0 and not attisdropped
    inner join pg_type on pg_type.oid = atttypid
    where relkind in ('r', 'p', 'v', 'm') and not relispartition
    group by rows.oid having bool_or(typname in ('vector', 'halfvec'))
"""
_OPERATORS = {"cosine": "<=>", "l2": "<->", "ip": "<#>"}
# The columns in which mem0 and LangChain keep an item's keys.
_OF_KEYS = ("payload", "cmetadata", "langchain_metadata", "metadata", "metadata_")
_IDS = ("custom_id", "id", "langchain_id", "uuid")
_OWNERS_TRIED, _SEARCHES, _RESULTS = 20, 3, 10


class _Table(NamedTuple):
    name: str
    columns: list[str]
    key: str
    vector: str
    vector_type: str
    # That of its approximate index, if it has one.
    operator: str | None
    keys_in: str | None


def _table(connection: Any, spec: SourceSpec) -> _Table:
    found = {row[0].replace('"', ""): row for row in connection.execute(_TABLES)}
    own = [
        x
        for x in found
        if metadata.is_read(spec.model_copy(update={"collection": spec.table}), x, found)
    ]
    if spec.table and not own:
        own = [x for x in found if x == spec.table.removeprefix("public.")]
    if len(own) != 1:
        hint = (
            suggestion(spec.table or "", sorted(found)) if found else "no table has a vector column"
        )
        what = f"has no table {spec.table!r} of vectors" if spec.table else "needs a `table`"
        raise InputError(f"{spec.label} {what}; {hint}")
    name, columns, types, primary, index = found[own[0]]
    vectors = {x: y for x, y in zip(columns, types, strict=True) if y in ("vector", "halfvec")}
    vector = spec.columns.get("vector") or next(iter(vectors))
    keys = [spec.columns.get("item_id"), *_IDS[:1], *(primary if len(primary or ()) == 1 else _IDS)]
    key = next((each for each in keys if each in columns), None)
    if not key or vector not in vectors:
        missing = "item_id" if vector in vectors else "vector"
        raise InputError(
            f"{spec.label}: name the column for {missing}, as columns: {{{missing}: COLUMN}}"
        )
    plain = [each for each in columns if each not in vectors]
    operator = index and _OPERATORS[index.split("_")[1]]
    keys_in = next((each for each in _OF_KEYS if each in columns), None)
    return _Table(name, plain, key, vector, vectors[vector], operator, keys_in)


def _of_collection(spec: SourceSpec, table: _Table) -> str:
    if not spec.collection or "collection_id" not in table.columns:
        return "true"
    named = f"select uuid from langchain_pg_collection where name = {literal(spec.collection)}"
    return f"collection_id = ({named})"


def _stored(spec: SourceSpec, table: _Table, with_vectors: bool) -> Iterator[Stored]:
    assert spec.url
    cells = ", ".join(f"rows.{identifier(name)}" for name in table.columns)
    vector = f"vector_send({identifier(table.vector)}::vector)" if with_vectors else "null"
    query = f"""select (select to_json(cells)::text from (select {cells}) as cells), {vector}
        from {table.name} as rows where {_of_collection(spec, table)}"""
    with (
        databases.postgres(spec.url.get_secret_value(), spec.label) as connection,
        databases.streamed(connection, query, binary=True) as cursor,
    ):
        for number, (text, data) in enumerate(cursor, 1):
            row = json.loads(text)
            item_id, inner = row.pop(table.key), row.pop(table.keys_in, None)
            written = (inner if isinstance(inner, dict) else {}) | row
            index = str(row.get("collection_id") or "")
            # After its width come its floats, most significant byte first.
            vectors = [Vector(np.frombuffer(data, ">f4", offset=4), None, index)] if data else []
            scope = (merge_keys.id_meaning(str(item_id)),)
            yield Stored(f"row {number}", item_id, written, {}, written, scope, vectors=vectors)


def _try_index(
    spec: SourceSpec, table: _Table, owner_key: str, ids: Mapping[str | None, list[str]]
) -> Iterator[dict[str, Any]]:
    """Search as an application does, by the plan that Postgres chooses, and then exactly."""
    assert spec.url
    vector, key = identifier(table.vector), identifier(table.key)
    column = identifier(owner_key)
    if owner_key not in table.columns and table.keys_in:
        column = f"{identifier(table.keys_in)} ->> {literal(owner_key)}"
    draw = random.Random(0)
    owners = draw.sample(sorted(ids, key=str), min(len(ids), _OWNERS_TRIED))
    with databases.postgres(spec.url.get_secret_value(), spec.label) as connection:

        def found(query: str, *given: object) -> list[Any]:
            return [row[0] for row in connection.execute(query, given or None, prepare=False)]

        for owner in owners:
            own = f"{column} = {literal(owner)}" if owner else "true"
            where = f"where {own} and {_of_collection(spec, table)}".replace("%", "%%")
            counts = np.zeros(3, int)
            asked = draw.sample(ids[owner], min(len(ids[owner]), _SEARCHES))
            for item_id in asked:
                (query,) = found(
                    f"select {vector}::text from {table.name} where {key} = %s", item_id
                )
                distance = f"{vector} {table.operator} {literal(query)}::{table.vector_type}"
                search = f"select {distance} from {table.name} {where} order by"
                # An index serves only the bare operator. Distances are compared, so ties agree.
                usual, exact = (
                    [
                        x
                        for x in found(f"{search} {order} limit %s", _RESULTS)
                        if x is not None and x == x
                    ]
                    for order in (distance, f"({distance}) + 0")
                )
                counts += len(exact), len(usual), sum(x <= max(exact, default=x) for x in usual)
            totals = dict(zip(("expected", "returned", "matched"), counts.tolist(), strict=True))
            yield {"index_name": table.name, "owner_id": owner, "searches": len(asked), **totals}


def read(spec: SourceSpec, intake: Intake) -> None:
    if not spec.url:
        raise InputError("a pgvector source needs a url, as in pgvector:postgresql://host/database")
    with databases.postgres(spec.url.get_secret_value(), spec.label) as connection:
        table = _table(connection, spec)
    of_keys = {x: each for x, each in spec.columns.items() if x not in ("item_id", "vector")}
    stored = partial(_stored, spec, table, bool(intake.vectors))
    reader = MetadataReader(spec.model_copy(update={"columns": of_keys}), intake, stored)
    ids = defaultdict(list)
    for batch in reader.batches():
        items = batch.rows.select(["item_id", "owner_id"]).to_pylist()
        for item, vectors in zip(items, batch.vectors, strict=True):
            if any(each.values.any() for each in vectors):
                ids[item["owner_id"]].append(item["item_id"])
        batch.add_to(intake)
    owner_key = intake.columns.get("owner", "user_id")
    for trial in _try_index(spec, table, owner_key, ids) if table.operator else ():
        add_row(intake, "index_trials", **trial)


def _has_store(tables: Mapping[str, set[str]]) -> bool:
    known = ({"id", "vector", "payload"}, {"embedding", "cmetadata"}, {"embedding", "langchain_id"})
    return any(columns >= each for columns in tables.values() for each in known)


SOURCE = SourceKind(
    read,
    recognise_tables=_has_store,
    keys=("url", "table", "collection", *metadata.KEYS),
    hints={"table: memories": "where several tables have vectors"} | metadata.HINTS,
    capabilities=(Capability.HAS_CORPUS, Capability.HIDES_OWNERS, Capability.GUESSES_MARKS),
    blind_spots={
        "search": "Postgres records no search's results.",
        "other": "It keeps no trace of a deleted item.",
    },
    wrapped_as="memory",
    words={"item": "memory", "items": "memories"},
    lacks=("briefs", "importance", "tombstones"),
)
