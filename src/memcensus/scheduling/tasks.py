"""Task helpers: turning a DAG run into a Request, and handling a task's failure."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from airflow.sdk import BaseNotifier
from airflow.sdk.exceptions import AirflowFailException

from memcensus.config import salvage_config
from memcensus.core import clock
from memcensus.errors import InputError, IntegrityError, describe
from memcensus.plan import Request
from memcensus.scheduling.systems import System


def _is_backfill(context: Mapping[str, Any]) -> bool:
    return bool(context["dag_run"].run_type == "backfill")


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
    return Request(week, as_of, params["refresh"], _is_backfill(context))


@contextmanager
def no_futile_retry() -> Iterator[None]:
    try:
        yield
    except (InputError, IntegrityError) as error:
        raise AirflowFailException(describe(error)) from None


class CrashNotifier(BaseNotifier):
    """Alerts the system's targets when a task has failed for the last time."""

    def __init__(self, system: System) -> None:
        super().__init__()
        self.system = system

    def notify(self, context: Mapping[str, Any]) -> None:
        from memcensus.alerts import notify

        if _is_backfill(context):
            return
        # A task that was killed leaves no exception.
        error = context.get("exception") or "The task was killed or lost; see its log in Airflow."
        cause = str(error) if isinstance(error, AirflowFailException) else error
        config = salvage_config(self.system.file, connections=True)
        for problem in notify.after_crash(config, context["ti"].task_id, cause):
            self.log.warning("%s", problem)
