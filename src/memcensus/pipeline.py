"""The steps in order. The DAG calls the same functions, one to a task."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime
from functools import partial

from memcensus import files, validate_ahead, warehouse
from memcensus.alerts import notify
from memcensus.config import Config
from memcensus.extract import extract, extract_only
from memcensus.home import Home
from memcensus.plan import Plan, Request
from memcensus.progress import Progress, log
from memcensus.project import runs
from memcensus.publish import Published, publish
from memcensus.replay.step import replay
from memcensus.transform import transform
from memcensus.validate import validate

Step = Callable[[str], AbstractContextManager[Progress]]


def _quiet(_: str) -> AbstractContextManager[Progress]:
    return nullcontext(log)


@contextmanager
def _alerting(config: Config, name: str, step: Step) -> Iterator[Progress]:
    try:
        with step(name) as progress:
            yield progress
    except Exception as error:
        for problem in notify.after_crash(config, name, error):
            error.add_note(problem)
        raise


def _build(config: Config, plan: Plan, step: Step, check: validate_ahead.Validate) -> None:
    """The steps that take a plan to a validated warehouse."""
    with step("transform") as progress, runs.naming_conflicts(config):
        transform(config, plan, progress)
    with step("replay") as progress:
        replay(config, plan, progress)
    with step("validate") as progress:
        check(config, plan, progress)


def run(config: Config, request: Request, step: Step = _quiet, *, ahead: bool = False) -> Published:
    """`ahead` suits a process that makes one run: validate starts up beside dbt."""
    # A backfill is someone's own doing, about the past: it wakes nobody.
    watched = step if request.backfill else partial(_alerting, config, step=step)
    with watched("extract") as progress:
        plan = extract(config, request, progress)
        plan, config = runs.noted(config, plan), runs.pinned(config)
    with validate_ahead.started() if ahead else nullcontext(validate) as check:
        _build(config, plan, watched, check)
    with watched("publish") as progress:
        return publish(config, plan, progress)


def run_extract(config: Config, as_of: datetime | None, step: Step = _quiet) -> list[str]:
    """Extract between audits, and give any problems with sending alerts."""
    with _alerting(config, "extract", step) as progress:
        extract_only(config, as_of, progress)
    return notify.after_step(config, "extract")


def rebuild_warehouse(config: Config, request: Request, step: Step = _quiet) -> None:
    """Make the home's warehouse anew for a published week, and leave its report as it is."""
    plan, config = extract(config, request), runs.pinned(config)
    _build(config, plan, step, validate)
    built = warehouse.path_for(config, plan)
    files.move_into_place(built, Home(config.home).warehouse)
    shutil.rmtree(built.parent)
