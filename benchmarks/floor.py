"""What any pipeline on this stack must spend: the two imports, and reading the rows.

python -m benchmarks.floor FILE [--after ID]
"""

import argparse
import importlib
import os
import sqlite3
from pathlib import Path

_CHUNKS = """
select id, chunk_text, source_file, chunk_type, source_date, created_at, updated_at, access_count,
    last_accessed_at, importance, pain, retention_days
from chunks"""
_LOG = "select id, chunk_id, scope, agent, served_at, brief_id from brief_log where id > ?"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--after", type=int, default=0, help="the last log row already read")
    given = parser.parse_args()
    for module in ("dbt.cli.main", "great_expectations"):
        importlib.import_module(module)
    db = sqlite3.connect(f"{given.file.resolve().as_uri()}?mode=ro", uri=True)
    for rows in (db.execute(_CHUNKS), db.execute(_LOG, [given.after])):
        while rows.fetchmany(1000):
            pass
    os._exit(0)  # taking those modules down again would flatter the ratios


if __name__ == "__main__":
    main()
