"""Getting an Airflow connection: from Airflow, or from the thin DAG that started this step."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from memcensus.errors import InputError

# By id, a connection's fields, or the kind of error that Airflow gave for it.
HandedOver = Mapping[str, Mapping[str, Any] | str]
_FIELDS = ("conn_type", "host", "login", "password", "schema", "port")
_handed_over: HandedOver | None = None


@contextmanager
def handed_over(connections: HandedOver | None) -> Iterator[None]:
    """With None, Airflow is asked as usual."""
    global _handed_over
    _handed_over = connections
    try:
        yield
    finally:
        _handed_over = None


def airflow_connection(connection_id: str) -> Any:
    cause = "the DAG file does not name it; run `memcensus airflow install --thin` again"
    given = (_handed_over or {}).get(connection_id, cause)
    if not isinstance(given, str):
        fields = {name: given.get(name) for name in _FIELDS}
        extra = given.get("extra") or {}
        return SimpleNamespace(**fields, extra_dejson=extra, get_uri=lambda: given.get("uri"))
    cause = given
    if _handed_over is None or f"AIRFLOW_CONN_{connection_id.upper()}" in os.environ:
        from airflow.sdk import Connection

        try:
            return Connection.get(connection_id)
        except Exception as error:  # each secrets backend has errors of its own
            cause = type(error).__name__
    raise InputError(f"cannot get the Airflow connection {connection_id} ({cause})")
