"""The steps in order. The command line and the DAG both go through `run_step`."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from memcensus import warehouse
from memcensus.alerts import notify
from memcensus.config import Config
from memcensus.core import files
from memcensus.core.home import Home
from memcensus.core.progress import Progress, log
from memcensus.extract import extract, extract_only
from memcensus.pipeline import project_version, warm_process
from memcensus.plan import STEPS, Plan, Request
from memcensus.publish import Published, publish
from memcensus.replay.step import replay
from memcensus.report import history
from memcensus.transform import dbt, finish, transform
from memcensus.validate import gx, validate

# Shows a step by its name, and gives the function that takes its progress messages.
Step = Callable[[str], AbstractContextManager[Progress]]


def _replay(config: Config, plan: Plan, progress: Progress) -> None:
    replay(config, plan, progress)
    finish(config, plan, progress)


_WORK: dict[str, warm_process.Work] = dict(
    zip(STEPS[1:], (transform, _replay, validate, publish), strict=True)
)


def run_step(name: str, config: Config, given: Request | Plan, progress: Progress = log) -> Any:
    """Run one step. `extract` takes a Request, and gives the Plan that the other steps take.

    `validate` gives the checks' results, and `publish` a Published.
    """
    if isinstance(given, Request) != (name == "extract") or name not in STEPS:
        raise ValueError(f"extract takes a Request, and {', '.join(STEPS[1:])} take its Plan")
    if isinstance(given, Request):
        return project_version.held(config, extract(config, given, progress))
    config = project_version.restored(config, given)
    with project_version.naming_conflicts(config) if name == "transform" else nullcontext():
        return _WORK[name](config, given, progress)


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


def run(
    config: Config,
    request: Request,
    step: Step = _quiet,
    *,
    ahead: bool = False,
    warm: bool = False,
) -> Published:
    """Audit one week. `ahead` has no effect.

    With `warm`, dbt and Great Expectations load in processes of their own, while earlier steps
    run. The program's main module must then be safe to import.
    """
    # Backfills send no alerts.
    watched = step if request.backfill else partial(_alerting, config, step=step)
    work: dict[str, Callable[..., Any]] = {name: partial(run_step, name) for name in STEPS}
    with ExitStack() as stack:

        def start(name: str, warm_up: Callable[[], object]) -> None:
            if warm:
                work[name] = stack.enter_context(warm_process.started(work[name], warm_up))

        with watched("extract") as progress:
            scratch = Path(stack.enter_context(TemporaryDirectory(prefix="memcensus-")))
            start("transform", partial(dbt.parse_early, config, scratch))
            plan = work["extract"](config, request, progress)
        start("validate", gx.load_library)
        for name in STEPS[1:]:
            with watched(name) as progress:
                published: Published = work[name](config, plan, progress)
    return published


def run_extract(config: Config, as_of: datetime | None, step: Step = _quiet) -> list[str]:
    """Extract between audits, and give any warnings and problems with sending alerts."""
    with _alerting(config, "extract", step) as progress:
        warnings = extract_only(config, as_of, progress)
    return warnings + notify.after_step(config, "extract")


def rebuild_warehouse(config: Config, request: Request | Plan, step: Step = _quiet) -> None:
    """Make the home's warehouse anew for a published week, and leave its report as it is."""
    plan = request if isinstance(request, Plan) else run_step("extract", config, request)
    for name in STEPS[1:-1]:
        with step(name) as progress:
            run_step(name, config, plan, progress)
    with closing(warehouse.open_built(config, plan, read_only=False)) as db:
        history.restore(db, config)
    built = warehouse.path_for(config, plan)
    files.move_into_place(built, Home(config.home).warehouse)
    shutil.rmtree(built.parent)
