"""Handing this process to dbt's command line, with nothing sent over the network."""

import os
import sys
from importlib.metadata import version


def _versions() -> str:
    return "\n".join(f"{name} {version(name)}" for name in ("dbt-core", "dbt-duckdb"))


def run(arguments: list[str], environment: dict[str, str]) -> int:
    for name in environment:  # dbt has a second name for each setting, which would win
        os.environ.pop(name.replace("DBT_", "DBT_ENGINE_"), None)
    os.environ.update(environment, DO_NOT_TRACK="1", DBT_SEND_ANONYMOUS_USAGE_STATS="false")

    from dbt.cli import main, params

    # dbt's own answer asks PyPI for the latest release, and no setting turns that off.
    params.get_version_information = _versions
    sys.argv = ["dbt", *arguments]  # dbt reads it as well as its arguments
    try:
        main.cli(arguments, prog_name="memcensus dbt")
    except SystemExit as end:
        return int(end.code or 0)
    return 0
