"""A warehouse's views name the archive's files by absolute paths, which differ between machines."""

import re
from contextlib import closing, suppress
from pathlib import Path

import duckdb

from memcensus.core import sql

_TEXT = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*\"""")
_FILE = re.compile(r"'/.*/archive/([\w.]+/\d{6}-\w+\.parquet)'", re.S)


def point_at(warehouse: Path, archive: Path) -> None:
    def moved(text: re.Match[str]) -> str:
        file = _FILE.fullmatch(text[0])
        return sql.file_literal(archive / file[1]) if file else text[0]

    # Whatever reads a damaged warehouse, or a view of a lost file, reports it.
    with suppress(duckdb.Error), closing(sql.connect(warehouse)) as db:
        for (old,) in db.execute("select sql from duckdb_views() where not internal").fetchall():
            if (new := _TEXT.sub(moved, old)) != old:
                with suppress(duckdb.Error):
                    db.execute(new.replace("CREATE VIEW", "CREATE OR REPLACE VIEW", 1))
