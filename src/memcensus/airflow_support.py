"""What the DAG needs besides wiring. Airflow imports this at parse time, so it stays light."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from airflow.sdk.exceptions import AirflowFailException

from memcensus import clock
from memcensus.config import UNNAMED, Config
from memcensus.errors import InputError, IntegrityError
from memcensus.plan import Request


def config_file() -> Path:
    default = Path(os.environ.get("AIRFLOW_HOME", "~/airflow"), "memcensus.yml")
    return Path(os.environ.get("MEMCENSUS_CONFIG") or default).expanduser()


def dag_id(config: Config) -> str:
    return "memcensus_" + re.sub(r"[^\w.-]", "_", config.name or UNNAMED)


def request_from(context: Mapping[str, Any]) -> Request:
    """The week is the `week` param, else the data interval's, else the last full one.

    As-of is left to the moment of extraction: the interval's end would misdate the snapshot.
    """
    params = context["params"]
    week = clock.parse_week(params["week"] or None)
    as_of = clock.parse_as_of(params["as_of"] or None)
    # Manual and asset runs may have no interval at all.
    start, end = context.get("data_interval_start"), context.get("data_interval_end")
    if week is None and as_of is None and start and end and end > start:
        week = clock.to_utc(start).date()
    return Request(week, as_of, params["refresh"])


@contextmanager
def no_futile_retry() -> Iterator[None]:
    try:
        yield
    except (InputError, IntegrityError) as error:
        raise AirflowFailException(str(error)) from None
