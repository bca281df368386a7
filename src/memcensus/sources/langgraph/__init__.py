"""A LangGraph store, in SQLite or Postgres. An item's id is `prefix/key`."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, Proposal, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.content.vectors import Vector
from memcensus.errors import InputError
from memcensus.readers import merge_keys, values
from memcensus.readers.json_values import Fault
from memcensus.readers.sqlite import columns_by_table
from memcensus.readers.tables import databases
from memcensus.readers.tables.layout import column_key
from memcensus.sources import metadata
from memcensus.sources.langgraph import namespaces
from memcensus.sources.metadata import MetadataReader, Stored

Row = dict[str, Any]
_COLUMNS = {"prefix", "key", "value", "created_at", "updated_at"}
# A store that was set up before items could expire has no expires_at.
_TIMES = ("created_at", "updated_at", "expires_at")
_SAMPLED_VALUES = 1000


def _has_store(tables: Mapping[str, set[str]]) -> bool:
    return tables.get("store", set()) >= _COLUMNS


def _select(spec: SourceSpec, what: str, scratch: Path | None) -> Iterator[dict[str, Any]]:
    table = databases.quoted_table(spec.table or "store")
    return databases.select(spec, f"select {what} from {table}", scratch)


def _prefixes(spec: SourceSpec, scratch: Path | None = None) -> set[str]:
    return {str(row["prefix"]) for row in _select(spec, "distinct prefix", scratch)}


def _qualified(prefixes: set[str], prefix: str, key: str) -> str:
    """A key may have slashes too, so only a known namespace before one makes it a whole id."""
    is_whole = any(key[: slash.start()] in prefixes for slash in re.finditer("/", key))
    return key if is_whole else f"{prefix}/{key}"


def _value(cell: object) -> dict[str, Any]:
    value = values.from_json(cell) if isinstance(cell, str | bytes) else cell
    if not isinstance(value, dict):
        raise values.Unreadable("is not a JSON object")
    # LangMem writes {"kind": "Memory", "content": {"content": ...}}, or a schema's own fields.
    if isinstance(inner := value.get("content"), dict):
        return value | (inner if inner.keys() == {"content"} else {"content": _as_text(inner)})
    return value


def _as_text(value: dict[str, Any]) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _whole_text(key: str, value: dict[str, Any]) -> str:
    """For a value with no text. {"on": true} under two chosen keys is two facts, not a copy."""
    return _as_text({key: value} if merge_keys.key_meaning(key) else value)


def _rows(spec: SourceSpec, scratch: Path | None, with_vectors: bool) -> Iterator[list[Row]]:
    """An item's row, once for each of its vectors."""
    if not with_vectors:
        return ([row] for row in _select(spec, "*", scratch))
    table = spec.table or "store"
    rows = databases.select(
        spec,
        f"""select items.*, field_name, embedding, vectors.updated_at as embedded_at
        from {databases.quoted_table(table)} as items
        left join {databases.quoted_table(f"{table}_vectors")} as vectors
            on items.prefix = vectors.prefix and items.key = vectors.key
        order by items.prefix, items.key""",
        scratch,
    )
    return (list(own) for _, own in groupby(rows, itemgetter("prefix", "key")))


def _vectors(rows: list[Row], value: dict[str, Any]) -> Iterator[Vector]:
    for row in (each for each in rows if each.get("embedding") is not None):
        # `$` is the whole value. Of a path into it, the text is not known.
        field = row["field_name"]
        text = _as_text(value) if field == "$" else value.get(field)
        with suppress(values.Unreadable):
            vector = values.vector(row["embedding"])
            at = values.instant(row["embedded_at"]) if row["embedded_at"] else None
            yield Vector(vector, text if isinstance(text, str) else "", piece=field, embedded_at=at)


def _stored(
    spec: SourceSpec, scratch: Path | None, prefixes: set[str], with_vectors: bool = False
) -> Iterator[Stored | Fault]:
    with_vectors = with_vectors and f"{spec.table or 'store'}_vectors" in databases.tables(spec)
    for number, rows in enumerate(_rows(spec, scratch, with_vectors), 1):
        row = rows[0]
        if missing := _COLUMNS - row.keys():
            raise InputError(f"{spec.label}: the store has no column {', '.join(sorted(missing))}")
        prefix, key, place = str(row["prefix"]), str(row["key"]), f"store row {number}"
        try:
            value = _value(row["value"])
        except values.Unreadable as error:
            yield Fault(place, f"value {error}")
            continue
        own = {name: row[name] for name in _TIMES if name in row}
        own["content"] = _whole_text(key, value)
        own["owner"] = namespaces.owner(spec.namespace, prefix)
        scope = prefix, merge_keys.key_meaning(key)
        qualify = partial(_qualified, prefixes, prefix)
        yield Stored(
            place, f"{prefix}/{key}", value, own, value, scope, qualify, [*_vectors(rows, value)]
        )


def read(spec: SourceSpec, intake: Intake) -> None:
    namespaces.check(spec.namespace, spec.label)
    prefixes = _prefixes(spec, intake.folder)
    owners = (namespaces.owner(spec.namespace, prefix) for prefix in prefixes)
    if spec.namespace and prefixes and not any(owners):
        raise InputError(
            f"{spec.label}: namespace {' or '.join(spec.namespace)} fits none of the store's "
            f"namespaces, such as {min(prefixes)!r:.80}"
        )
    stored = partial(_stored, spec, intake.folder, prefixes, bool(intake.vectors))
    # Searches are scoped by namespace, so it outranks a key that is merely called `owner`.
    reader = MetadataReader(spec, intake, stored, only_if_mapped=["owner"] * bool(spec.namespace))
    reader.add_all()


def _values_name_users(spec: SourceSpec) -> bool:
    """A guess from the namespace must not replace what the application itself says."""
    sample = list(islice(_stored(spec, None, set()), _SAMPLED_VALUES))
    keys = (map(column_key, each.metadata) for each in sample if isinstance(each, Stored))
    return 2 * sum("userid" in each for each in keys) > len(sample)


def _propose(spec: SourceSpec, users: Collection[str]) -> Proposal | None:
    prefixes = _prefixes(spec)
    if _values_name_users(spec) or not (patterns := namespaces.likeliest(prefixes, users)):
        return None
    owners = sorted({x for prefix in prefixes if (x := namespaces.owner(patterns, prefix))})
    named = ", ".join(owners[:3]) + f" and {len(owners) - 3:,} more" * (len(owners) > 3)
    return Proposal(
        {"namespace": patterns},
        f"Namespaces are read as {' or '.join(patterns)}, so the owners are {named}. "
        "If those are not your users, change `namespace` in the config.",
    )


def _searched_with(spec: SourceSpec, has_owners: bool) -> str:
    start, has_owner, _ = (spec.namespace or [""])[0].partition("{owner}")
    # What a `*` stands for is for the user to fill in.
    segments = ["..." if x == "*" else repr(x) for x in start.split(".") if x]
    namespace = "".join(f"{x}, " for x in [*segments, *['"{user}"'] * bool(has_owner)])
    key = spec.columns.get("owner") or "user_id"
    where = f', filter={{{key!r}: "{{user}}"}}' * (has_owners and not has_owner)
    return f"namespace=({namespace.strip()}){where}, limit=10"


SOURCE = SourceKind(
    read,
    recognise=lambda path: _has_store(columns_by_table(path)),
    recognise_tables=_has_store,
    keys=("url", "table", "namespace", *metadata.KEYS),
    hints={'namespace: "memories.{owner}"': "the segment that names the user"} | metadata.HINTS,
    capabilities=(Capability.HAS_CORPUS, Capability.HIDES_OWNERS, Capability.GUESSES_MARKS),
    blind_spots={
        "search": "A LangGraph store records no read.",
        "other": "It keeps no trace of a deleted item.",
    },
    propose=_propose,
    wrapped_as="store",
    searched_with=_searched_with,
    words={"item": "memory", "items": "memories"},
    lacks=("briefs", "importance", "tombstones"),
)
