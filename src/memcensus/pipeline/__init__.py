"""The steps in order. The DAG calls the same functions, one to a task."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from memcensus import warehouse
from memcensus.alerts import notify
from memcensus.config import Config
from memcensus.core import files
from memcensus.core.home import Home
from memcensus.core.progress import Progress, log
from memcensus.errors import MemcensusError
from memcensus.extract import extract, extract_only
from memcensus.pipeline import project_version
from memcensus.pipeline import warm_process as early
from memcensus.plan import Plan, Request
from memcensus.publish import Published, publish
from memcensus.replay.step import replay
from memcensus.transform import dbt, transform
from memcensus.validate import gx, validate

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


@contextmanager
def _early_transform(config: Config) -> Iterator[early.Work]:
    with suppress(MemcensusError):  # a broken project must not stop the logs being archived
        config = project_version.pinned(config)
    with TemporaryDirectory(prefix="memcensus-") as scratch:
        warm_up = partial(dbt.parse_early, config, Path(scratch))
        with early.started(transform, warm_up) as work:
            yield work


def _build(
    config: Config,
    plan: Plan,
    step: Step,
    build: early.Work = transform,
    check: early.Work = validate,
) -> None:
    """The steps that take a plan to a validated warehouse."""
    with step("transform") as progress, project_version.naming_conflicts(config):
        build(config, plan, progress)
    with step("replay") as progress:
        replay(config, plan, progress)
    with step("validate") as progress:
        check(config, plan, progress)


def run(config: Config, request: Request, step: Step = _quiet, *, ahead: bool = False) -> Published:
    """`ahead` suits a process that makes one run: dbt and validate load beside earlier steps."""
    ahead = ahead and not os.environ.get("MEMCENSUS_DEBUG")  # which wants one traceback
    # A backfill is someone's own doing, about the past: it wakes nobody.
    watched = step if request.backfill else partial(_alerting, config, step=step)
    with ExitStack() as stack:
        with watched("extract") as progress:
            build = stack.enter_context(_early_transform(config)) if ahead else transform
            plan = extract(config, request, progress)
            plan, config = project_version.noted(config, plan), project_version.pinned(config)
        check = stack.enter_context(early.started(validate, gx.Runner)) if ahead else validate
        _build(config, plan, watched, build, check)
    with watched("publish") as progress:
        return publish(config, plan, progress)


def run_extract(config: Config, as_of: datetime | None, step: Step = _quiet) -> list[str]:
    """Extract between audits, and give any problems with sending alerts."""
    with _alerting(config, "extract", step) as progress:
        extract_only(config, as_of, progress)
    return notify.after_step(config, "extract")


def rebuild_warehouse(config: Config, request: Request, step: Step = _quiet) -> None:
    """Make the home's warehouse anew for a published week, and leave its report as it is."""
    plan, config = extract(config, request), project_version.pinned(config)
    _build(config, plan, step)
    built = warehouse.path_for(config, plan)
    files.move_into_place(built, Home(config.home).warehouse)
    shutil.rmtree(built.parent)
