"""A table or a query, on SQLite or Postgres. Both are streamed, and neither can write."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from memcensus.config.sources import SourceSpec
from memcensus.core.yaml_models import suggestion
from memcensus.errors import InputError, MemcensusError, StepError
from memcensus.readers import decoding
from memcensus.readers.json_values import Fault
from memcensus.readers.sqlite import columns_by_table, open_database
from memcensus.readers.tables.layout import Layout, column_key
from memcensus.readers.tables.rows import Row, Rows

_CONNECT_SECONDS = 15
_LOCK_SECONDS = 60
_FETCH_ROWS = 2000
_POSTGRES_COLUMNS = """
    select table_schema::text, table_name::text, array_agg(column_name::text)
    from information_schema.columns where table_schema = any(current_schemas(false)) group by 1, 2
"""


def _quoted(*parts: str) -> str:
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def quoted_table(name: str) -> str:
    """Of `table` or `schema.table`."""
    return _quoted(*name.split(".", 1))


def _only_table(tables: Mapping[str, Iterable[str]], layout: Layout) -> str:
    kind = layout.shape.kind
    fitting = [name for name, columns in tables.items() if layout.score(sorted(columns))]
    fitting = [name for name in fitting if column_key(name) == kind] or fitting
    if len(fitting) == 1:
        return fitting[0]
    found = f"tables {', '.join(fitting[:10])} could each" if fitting else "no table is seen to"
    raise InputError(f"{layout.label}: {found} hold {kind}; set table or query on the source")


def _rows(names: tuple[str, ...], cursor: Iterable[Sequence[Any]], layout: Layout) -> Rows:
    layout.require(names)
    for number, cells in enumerate(cursor, 1):
        yield Row(f"row {number}", names, cells)


def _rejecting_undecoded(rows: Rows, encoding: str) -> Rows:
    for row in rows:
        texts = [cell for cell in row.cells if type(cell) is str] if isinstance(row, Row) else []
        is_undecoded = any(not x.isascii() and decoding.UNDECODED.search(x) for x in texts)
        yield Fault(row.place, decoding.failure(encoding)) if is_undecoded else row


def read_sqlite(spec: SourceSpec, layout: Layout, scratch: Path | None) -> Rows:
    with open_database(spec.path, scratch) as db:
        query = spec.query
        if not query:
            if spec.table and spec.table.lower() not in map(str.lower, db.tables()):
                hint = suggestion(spec.table, db.tables())
                raise InputError(f"{spec.path} has no table {spec.table!r}; {hint}")
            tables = {} if spec.table else db.columns_by_table()
            query = f"select * from {_quoted(spec.table or _only_table(tables, layout))}"
        encoding = spec.encoding or decoding.UTF_8
        cursor = db.select(query, encoding)
        yield from _rejecting_undecoded(_rows(_names(cursor), cursor, layout), encoding)


@contextmanager
def postgres(url: str, label: str) -> Iterator[Any]:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict

    try:
        settings: dict[str, Any] = conninfo_to_dict(url)
        # An unescaped @ or / moves a piece of the password to where errors would show it.
        if any("@" in str(settings.get(key, "")).lstrip("@") for key in ("host", "port", "dbname")):
            raise psycopg.ProgrammingError
    except (psycopg.Error, UnicodeError):
        raise InputError(
            f"{label}: the url is not like postgresql://user:password@host:5432/database; "
            "in a password, write @ as %40, / as %2F and % as %25"
        ) from None
    defaults: dict[str, Any] = {
        "connect_timeout": _CONNECT_SECONDS,
        "application_name": "memcensus",
    }
    try:
        with closing(psycopg.connect(**(defaults | settings))) as connection:
            connection.read_only = True
            connection.execute(
                "set local timezone = 'UTC'; set local datestyle = 'ISO'; "
                f"set local client_encoding = 'UTF8'; set local lock_timeout = '{_LOCK_SECONDS}s'"
            )
            # As text, a time such as 'infinity' costs one row and not the whole table.
            for name in ("date", "timestamp", "timestamptz"):
                connection.adapters.register_loader(name, psycopg.types.string.TextLoader)
            yield connection
    except psycopg.Error as error:
        cause = error.diag.message_primary or str(error).partition("\n")[0]
        if password := str(settings.get("password") or ""):
            cause = cause.replace(password, "***").replace(quote(password, safe=""), "***")
        # A server that is down or busy may be back when the task is tried again.
        is_transient = isinstance(error, psycopg.OperationalError) and "FATAL" not in cause
        is_transient = is_transient or "the database system is" in cause or "too many" in cause
        failure: type[MemcensusError] = StepError if is_transient else InputError
        raise failure(f"{label}: {' '.join(cause.split())}") from None


def _postgres_tables(connection: Any) -> dict[str, set[str]]:
    return {name: set(columns) for _, name, columns in connection.execute(_POSTGRES_COLUMNS)}


@contextmanager
def streamed(connection: Any, query: str, *, binary: bool = False) -> Iterator[Any]:
    # A named cursor streams, and takes a single statement, which must be a query.
    with connection.cursor("memcensus", binary=binary) as cursor:
        cursor.itersize = _FETCH_ROWS
        yield cursor.execute(query.strip().rstrip(";").encode())


def _names(cursor: Any) -> tuple[str, ...]:
    return tuple(column[0] for column in cursor.description or ())


def read_postgres(spec: SourceSpec, url: str, layout: Layout) -> Rows:
    with postgres(url, layout.label) as connection:
        query = spec.query
        if not query:
            table = spec.table or _only_table(_postgres_tables(connection), layout)
            query = f"select * from {quoted_table(table)}"
        with streamed(connection, query) as cursor:
            yield from _rows(_names(cursor), cursor, layout)


def tables_at(url: str) -> dict[str, set[str]]:
    """The columns of each table on a Postgres server's search path."""
    with postgres(url, "Postgres") as connection:
        return _postgres_tables(connection)


def tables(spec: SourceSpec) -> dict[str, set[str]]:
    return tables_at(spec.url.get_secret_value()) if spec.url else columns_by_table(spec.path)


def select(spec: SourceSpec, query: str, scratch: Path | None = None) -> Iterator[dict[str, Any]]:
    """A query's rows by column name, for a store that has the same tables in both databases."""
    with ExitStack() as stack:
        if spec.url:
            connection = stack.enter_context(postgres(spec.url.get_secret_value(), spec.label))
            cursor = stack.enter_context(streamed(connection, query))
        else:
            cursor = stack.enter_context(open_database(spec.path, scratch)).select(query)
        names = _names(cursor)
        for cells in cursor:
            yield dict(zip(names, cells, strict=True))
