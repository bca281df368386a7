"""An Airflow connection as the path or URL that a config needs."""

from urllib.parse import quote

from memcensus.core.bucket import airflow_connection
from memcensus.errors import InputError


def connection_text(connection_id: str) -> str:
    found = airflow_connection(connection_id)
    if found.password and "://" in found.password and not found.login:
        return str(found.password)
    if found.conn_type in ("fs", "sqlite"):
        if path := found.extra_dejson.get("path") or found.host:
            return str(path)
        raise InputError(f"the Airflow connection {connection_id} has neither a path nor a host")
    if found.conn_type == "postgres":
        login = ":".join(quote(part, safe="") for part in (found.login, found.password) if part)
        place = f"{found.host or ''}{f':{found.port}' if found.port else ''}"
        mode = found.extra_dejson.get("sslmode")
        database = quote(found.schema or "") + (f"?sslmode={quote(mode)}" if mode else "")
        return f"postgresql://{login + '@' if login else ''}{place}/{database}"
    return str(found.get_uri())
