"""One consistent, read-only view of a SQLite file that may be in use."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from memcensus.archive.intake import BATCH_ROWS
from memcensus.errors import InputError, StepError
from memcensus.readers import decoding
from memcensus.readers.streams import File

MAGIC = b"SQLite format 3\0"
SUFFIXES = (".db", ".sqlite", ".sqlite3")
_BUSY_WAIT_SECONDS = 30
_REMEMBERED: ContextVar[dict[Path, dict[str, set[str]]]] = ContextVar("remembered")


class Database:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self.path = path

    def columns(self, table: str) -> set[str]:
        """The table's columns; none if there is no such table."""
        rows = self._connection.execute("select name from pragma_table_info(?)", [table])
        return {name.decode(errors="replace").lower() for (name,) in rows}

    def tables(self) -> list[str]:
        """Tables and views. Virtual tables are left out, as most need an extension."""
        rows = self._connection.execute("""
            select name from sqlite_master
            where type in ('table', 'view') and sql not like 'create virtual%' order by name
        """)
        return [name.decode(errors="replace") for (name,) in rows]

    def columns_by_table(self) -> dict[str, set[str]]:
        found = {}
        for name in self.tables():
            with suppress(sqlite3.OperationalError):  # a view over an extension's table
                found[name] = self.columns(name)
        return found

    def select(self, query: str, encoding: str = decoding.UTF_8) -> sqlite3.Cursor:
        """Run a user's query, which may do nothing but read. From here on, text is decoded."""
        self._connection.text_factory = lambda data: data.decode(encoding, decoding.ESCAPE)
        is_select = None

        def authorize(action: int, *_: object) -> int:
            # The first action tells what the statement is. A virtual table such as json_each then
            # asks for writes that it never makes, and that the read-only connection would refuse.
            nonlocal is_select
            is_select = action == sqlite3.SQLITE_SELECT if is_select is None else is_select
            is_allowed = is_select and action != sqlite3.SQLITE_ATTACH
            return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY

        self._connection.set_authorizer(authorize)
        return self._connection.execute(query)

    def require(self, table: str, columns: Sequence[str]) -> None:
        present = self.columns(table)
        if not present:
            raise InputError(f"{self.path} has no table {table}")
        if missing := [name for name in columns if name not in present]:
            raise InputError(f"{self.path}: table {table} has no column {', '.join(missing)}")

    def row(self, query: str, *parameters: object) -> Any:
        return self._connection.execute(query, parameters).fetchone()

    def rows(self, query: str) -> Iterator[dict[str, Any]]:
        """The query's rows by column name. Text comes as bytes."""
        cursor = self._connection.execute(query)
        names = [column[0].lower() for column in cursor.description]
        return (dict(zip(names, row, strict=True)) for row in cursor)

    def batches(
        self, query: str, *parameters: object, rows: int = BATCH_ROWS
    ) -> Iterator[dict[str, Sequence[Any]]]:
        """The query's result as columns by name. Text comes as bytes."""
        cursor = self._connection.execute(query, parameters)
        names = [column[0].lower() for column in cursor.description]
        while batch := cursor.fetchmany(rows):
            yield dict(zip(names, zip(*batch, strict=True), strict=True))


def _stamp(*paths: Path) -> list[tuple[int, int]]:
    return [(stat.st_size, stat.st_mtime_ns) for stat in (path.stat() for path in paths)]


def _is_wal(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            header = stream.read(20)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(header) < 20 or not header.startswith(MAGIC):
        raise InputError(f"{path} is not a SQLite database")
    return header[18] == 2


@contextmanager
def open_database(path: Path, scratch: Path | None = None) -> Iterator[Database]:
    with TemporaryDirectory(dir=scratch) as folder, _opened(path, Path(folder)) as db:
        yield db


@contextmanager
def _opened(path: Path, scratch: Path) -> Iterator[Database]:
    """Open for reading, in one transaction, without creating a file beside the database.

    Even a read-only connection leaves -wal and -shm files behind if they were absent. Without
    them nobody has the database open, so it is read unlocked and checked for changes afterwards.
    """
    is_wal = _is_wal(path)
    real = path.resolve()
    wal, shm = (real.with_name(real.name + suffix) for suffix in ("-wal", "-shm"))
    target, flags, unlocked = real, "mode=ro", []
    if is_wal and not wal.exists():
        flags, unlocked = "immutable=1", [real]
    elif is_wal and not shm.exists():
        target, unlocked = scratch / "copy.db", [real, wal]
    before = _stamp(*unlocked)
    if target != real:
        shutil.copyfile(real, target)
        shutil.copyfile(wal, scratch / "copy.db-wal")
    changed = StepError(f"{path} changed while it was being read; run again")
    try:
        uri = f"{target.as_uri()}?{flags}"
        opened = sqlite3.connect(uri, timeout=_BUSY_WAIT_SECONDS, uri=True, check_same_thread=False)
        with closing(opened) as connection:
            connection.text_factory = bytes
            connection.execute("pragma query_only = true")
            connection.execute("begin")
            yield Database(connection, path)
    except sqlite3.DatabaseError as error:
        if _stamp(*unlocked) != before:
            raise changed from None
        name = getattr(error, "sqlite_errorname", "")
        # SQLite words a refusal in several ways, and not always with the same code.
        if name == "SQLITE_AUTH" or str(error) == "not authorized":
            raise InputError(f"{path}: the query may only read") from None
        if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
            raise StepError(f"{path} stayed locked by its writer; run again") from None
        raise InputError(f"cannot read {path}: {error}") from None
    if _stamp(*unlocked) != before:
        raise changed


def is_database(path: Path) -> bool:
    return path.is_file() and File(path).head(len(MAGIC)) == MAGIC


def databases_in(folder: Path) -> list[Path]:
    return [x for x in sorted(folder.iterdir()) if x.suffix in SUFFIXES]


@contextmanager
def remembering_columns() -> Iterator[None]:
    """Inside this, `columns_by_table` opens each database once."""
    token = _REMEMBERED.set({})
    try:
        yield
    finally:
        _REMEMBERED.reset(token)


def columns_by_table(path: Path) -> dict[str, set[str]]:
    """Empty for a path that is not a SQLite database."""
    known = _REMEMBERED.get({})
    if path not in known and is_database(path):
        with open_database(path) as db:
            known[path] = db.columns_by_table()
    return known.setdefault(path, {})


def has_table(name: str, *columns: str) -> Callable[[Path], bool]:
    """A test of whether a path is a database with this table, to recognise a source by."""
    return lambda path: set(columns) <= columns_by_table(path).get(name, set())
