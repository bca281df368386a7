"""An Airflow connection as the path or URL that a config needs."""

import re
from urllib.parse import quote, urlencode

from memcensus.core.connections import airflow_connection
from memcensus.errors import InputError

# The extras that choose the server, the schema or the login, or secure the connection.
_OF_LIBPQ = re.compile(
    "ssl(mode|cert|key|password|rootcert|crl|sni)|gssencmode|channel_binding|krbsrvname|"
    "options|hostaddr|service|passfile|target_session_attrs|connect_timeout"
)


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
        given = {k: v for k, v in found.extra_dejson.items() if v and _OF_LIBPQ.fullmatch(k)}
        query = urlencode(given, quote_via=quote)
        database = quote(found.schema or "") + (f"?{query}" if query else "")
        return f"postgresql://{login + '@' if login else ''}{place}/{database}"
    return str(found.get_uri())
