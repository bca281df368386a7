from psycopg.conninfo import conninfo_to_dict

from memcensus.config.connections import connection_text
from memcensus.core import connections


def test_the_schema_and_the_certificates_of_a_connection_reach_libpq():
    kept = {"options": "-c search_path=acme", "sslmode": "verify-full", "sslrootcert": "/a b.pem"}
    fields = {"conn_type": "postgres", "host": "db", "extra": kept | {"cursor": "dictcursor"}}
    with connections.handed_over({"db": fields}):
        assert conninfo_to_dict(connection_text("db")) == kept | {"host": "db"}
