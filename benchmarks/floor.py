"""What any program on this stack must spend: loading its libraries, and reading the rows.

python -m benchmarks.floor [--stack] [--nox FILE [--after ID]] [--copy FOLDER] [--read PATH]
"""

import argparse
import csv
import importlib
import json
import os
import sqlite3
from collections import deque
from pathlib import Path

_CHUNKS = """
select id, chunk_text, source_file, chunk_type, source_date, created_at, updated_at, access_count,
    last_accessed_at, importance, pain, retention_days
from chunks"""
_LOG = "select id, chunk_id, scope, agent, served_at, brief_id from brief_log where id > ?"
_COPY = """
copy (select * exclude (content), sha256(content) from 'items.csv') to 'floor-1.parquet';
copy (select * replace (unnest(item_ids) as item_ids, unnest(scores) as scores) from 'serves.jsonl')
    to 'floor-2.parquet'"""


def _opened(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)


def _read(path: Path) -> None:
    """Every record, as Python's own libraries give it."""
    for file in filter(Path.is_file, [path, *path.rglob("*")]):
        if file.suffix in (".db", ".sqlite", ".sqlite3"):
            db = _opened(file)
            for (name,) in db.execute("select name from sqlite_master where type = 'table'"):
                deque(db.execute(f'select * from "{name}"'), 0)
        else:
            with file.open() as lines:
                parsed = {".csv": csv.reader(lines), ".jsonl": map(json.loads, lines)}
                deque(parsed.get(file.suffix, lines), 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stack", action="store_true", help="import dbt and Great Expectations")
    parser.add_argument("--nox", type=Path, help="fetch a nox-mem database's rows")
    parser.add_argument("--after", type=int, default=0, help="its last log row already read")
    parser.add_argument("--copy", type=Path, help="copy benchmarks.many_users' files to Parquet")
    parser.add_argument(
        "--read", help="import extract's libraries, and read a path or mem0's table"
    )
    given = parser.parse_args()
    libraries = ["dbt.cli.main", "great_expectations"] * given.stack
    for module in libraries + ["duckdb", "pyarrow.parquet", "pydantic.main"] * bool(given.read):
        importlib.import_module(module)
    if given.nox:
        db = _opened(given.nox)
        for rows in (db.execute(_CHUNKS), db.execute(_LOG, [given.after])):
            while rows.fetchmany(1000):
                pass
    if given.copy:
        os.chdir(given.copy)
        importlib.import_module("duckdb").execute(_COPY)
    if given.read and given.read.startswith("postgresql:"):
        deque(importlib.import_module("psycopg").connect(given.read).execute("table mem0"), 0)
    elif given.read:
        _read(Path(given.read))
    os._exit(0)  # taking those modules down again would flatter the ratios


if __name__ == "__main__":
    main()
