"""DuckDB connections and SQL quoting."""

from pathlib import Path

import duckdb

Connection = duckdb.DuckDBPyConnection


def connect(path: Path | None = None, *, read_only: bool = False, **settings: str) -> Connection:
    # Extensions are downloads, and an audit makes no network request.
    connection = duckdb.connect(
        str(path or ":memory:"),
        read_only=read_only,
        config={"autoinstall_known_extensions": False, **settings},
    )
    connection.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
    return connection


def literal(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def json_path(key: str) -> str:
    """A literal path to exactly this key of an object."""
    return literal("/" + key.replace("~", "~0").replace("/", "~1"))


def file_literal(path: Path) -> str:
    """Exactly this file, whatever characters its folders hold."""
    return literal(str(path).translate({ord(char): f"[{char}]" for char in "[*?"}))


def read_parquet(paths: list[Path]) -> str:
    """A table expression over exactly these files."""
    files = ", ".join(map(file_literal, paths))
    return f"read_parquet([{files}], union_by_name = true, hive_partitioning = false)"


def count(connection: Connection, relation: str) -> int:
    return int(connection.execute(f"select count(*) from {relation}").fetchall()[0][0])
