# Named by profiles.yml. The macro require_warehouse now does what this plugin did.
from dbt.adapters.duckdb.plugins import BasePlugin as Plugin  # noqa: F401
