"""A dbt-duckdb plugin for plain dbt, which says what is missing when there is no warehouse."""

from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.flags import get_flags

from memcensus.core.sql import Connection

_NEED_DATA = ("build", "run", "show", "snapshot", "test")


class Plugin(BasePlugin):  # type: ignore[misc]
    def configure_connection(self, conn: Connection) -> None:
        found = conn.execute("from duckdb_schemas() where schema_name = 'archive'").fetchall()
        if not found and get_flags().WHICH in _NEED_DATA:
            raise RuntimeError(
                "These models read a warehouse that `memcensus run` or `memcensus demo` has made. "
                "Set MEMCENSUS_WAREHOUSE to a copy of HOME/warehouse.duckdb with the same file "
                "name, or run `memcensus dbt --home HOME ...`, which makes the copy for you."
            )
