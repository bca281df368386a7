"""How the rows of a built warehouse's marts differ from those of the published one."""

from collections.abc import Iterator
from typing import Any

import duckdb

from memcensus.config import Config
from memcensus.core import formatting, sql
from memcensus.core.progress import Progress
from memcensus.core.sql import Connection, identifier
from memcensus.storage.home import Home
from memcensus.tools.preview.reports import Difference
from memcensus.warehouse import models, published

_EXAMPLES, _LONGEST_KEY = 5, 4
Columns = dict[str, str]


def _columns(db: Connection, database: str) -> dict[str, Columns]:
    found: dict[str, Columns] = {}
    query = """select table_name, column_name, data_type from duckdb_columns()
        where database_name = ? and schema_name = 'main' and not internal order by column_index"""
    for table, column, kind in db.execute(query, [database]).fetchall():
        found.setdefault(table, {})[column] = kind
    return found


def _rows(relation: str, columns: Columns, names: list[str]) -> str:
    def comparable(name: str) -> str:
        column = identifier(name)
        # Sums of floats depend on their order, which DuckDB's threads do not fix.
        is_float = columns[name] in ("DOUBLE", "FLOAT")
        return f"printf('%.9g', {column})" if is_float else f"{column}::varchar"

    listed = ", ".join(f"{comparable(name)} as {identifier(name)}" for name in names)
    return f"(select {listed} from {relation})"


def _key(db: Connection, sides: list[str], names: list[str]) -> list[str]:
    """The fewest leading columns that tell the rows apart."""
    for size in range(1, min(len(names), _LONGEST_KEY) + 1):
        listed = ", ".join(map(identifier, names[:size]))
        twice = (
            f"(select 1 from {x} group by {listed} having count(*) > 1 limit 1)" for x in sides
        )
        if not any(sql.count(db, each) for each in twice):
            return names[:size]
    return names


def _example(key: list[str], old: dict[str, Any], new: dict[str, Any], hidden: str) -> str:
    def cell(row: dict[str, Any], name: str) -> str:
        value = "(hidden)" if name.lower() == hidden else row[name]
        return "NULL" if value is None else formatting.clip(value, 80)

    named = ", ".join(f"{name} {cell(new or old, name)}" for name in key)
    if not old or not new:
        return f"{'added' if new else 'removed'}: {named}"
    moved = [
        f"{x} {cell(old, x)} \N{RIGHTWARDS ARROW} {cell(new, x)}" for x in new if old[x] != new[x]
    ]
    return f"changed: {named}: {', '.join(moved)}"


def _changed_rows(db: Connection, sides: list[str], names: list[str], hidden: str) -> Iterator[str]:
    old, new = sides
    digests = [f"select count(*), sum(hash(row)::hugeint) from {each} as row" for each in sides]
    if len({db.execute(each).fetchone() for each in digests}) == 1:
        return
    key = _key(db, sides, names)
    is_same = " and ".join(f"old.{x} is not distinct from new.{x}" for x in map(identifier, key))
    db.execute(f"""
        create or replace temp table differing as
        select old.__row as old, new.__row as new
        from (select *, row as __row from (from {old} except all from {new}) as row) as old
        full join (select *, row as __row from (from {new} except all from {old}) as row) as new
            on {is_same}
    """)
    ((added, removed, total),) = db.execute(
        "select count(*) - count(old), count(*) - count(new), count(*) from differing"
    ).fetchall()
    counts = {"changed": total - added - removed, "added": added, "removed": removed}
    yield ", ".join(f"{formatting.things(n, 'row')} {what}" for what, n in counts.items() if n)
    shown = db.execute(f"from differing order by coalesce(new, old) limit {_EXAMPLES}").fetchall()
    yield from (_example(key, was, now, hidden) for was, now in shown)


def _difference(db: Connection, name: str, old: Columns, new: Columns, hidden: str) -> Difference:
    relations = [f"{place}.{identifier(name)}" for place in ("published.main", "main")]
    sizes = [
        formatting.things(sql.count(db, relation), "row") if columns else None
        for relation, columns in zip(relations, (old, new), strict=True)
    ]
    details = []
    if old and new:
        details += [f"new column: {x}" for x in new if x not in old]
        details += [f"dropped column: {x}" for x in old if x not in new]
        details += [
            f"{x} was {old[x]}, and is {new[x]}" for x in new if old.get(x, new[x]) != new[x]
        ]
    if shared := [each for each in new if each in old]:
        sides = [_rows(relations[0], old, shared), _rows(relations[1], new, shared)]
        details += _changed_rows(db, sides, shared, hidden)
    return Difference("mart", name, sizes[0], sizes[1], details)


def differences(db: Connection, config: Config, progress: Progress) -> list[Difference]:
    ((built,),) = db.execute("select current_database()").fetchall()
    db.execute(f"attach {sql.literal(Home(config.home).warehouse)} as published (read_only)")
    before, after = _columns(db, "published"), _columns(db, built)
    known = models.read(db)
    db.execute("use published")
    known = models.read(db) | known
    db.execute(f"use {identifier(built)}")
    found, hidden = [], "" if config.report.titles else "title"
    for name in sorted(x for x in known if not known[x].is_internal and x not in published.HISTORY):
        progress(name)
        try:
            mart = _difference(db, name, before.get(name, {}), after.get(name, {}), hidden)
        except duckdb.Error as error:
            cause = f"It cannot be compared: {str(error).splitlines()[0]}"
            mart = Difference("mart", name, "unknown", "unknown", [cause])
        if mart.details or mart.before != mart.after:
            found.append(mart)
    return found
