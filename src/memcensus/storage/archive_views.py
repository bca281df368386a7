"""A warehouse's views name the archive's files by absolute paths, which differ between machines."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb

from memcensus.core import sql
from memcensus.errors import full_disk

_TEXT = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*\"""")
_FILE = re.compile(r"'/.*/archive/([\w.]+/\d{6}-\w+\.parquet)'", re.S)


@contextmanager
def _unless_disk_is_full() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        if full_disk(error):
            raise


def point_at(warehouse: Path, archive: Path) -> None:
    def moved(text: re.Match[str]) -> str:
        file = _FILE.fullmatch(text[0])
        return sql.file_literal(archive / file[1]) if file else text[0]

    # Whatever reads a damaged warehouse, or a view of a lost file, reports it.
    with _unless_disk_is_full(), closing(sql.connect(warehouse)) as db:
        for (old,) in db.execute("select sql from duckdb_views() where not internal").fetchall():
            if (new := _TEXT.sub(moved, old)) != old:
                with _unless_disk_is_full():
                    db.execute(new.replace("CREATE VIEW", "CREATE OR REPLACE VIEW", 1))
        db.execute("checkpoint")
