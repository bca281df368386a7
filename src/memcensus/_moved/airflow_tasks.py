"""The task helpers that the DAG file of release 0.1.0 imports."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from airflow.sdk import BaseNotifier
from airflow.sdk.exceptions import AirflowFailException

from memcensus.errors import InputError, IntegrityError, describe
from memcensus.plan import Request
from memcensus.scheduling import graph
from memcensus.scheduling.dags import in_process
from memcensus.scheduling.systems import System


def request_from(context: Mapping[str, Any]) -> Request:
    from memcensus.scheduling.steps import Given

    return Given(**graph.asked_in(context)).request()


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
        graph.crash_notifier(partial(in_process, self.system))(context)
