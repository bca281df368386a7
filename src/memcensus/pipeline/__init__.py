"""The steps in order. The command line and the DAG both go through `run_step`."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import partial
from typing import Any, cast

import pyarrow as pa

from memcensus import warehouse
from memcensus.alerts import notify
from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.core import files
from memcensus.core.progress import Progress, log
from memcensus.errors import MemcensusError, StepError, full_disk, out_of_memory
from memcensus.extract import extract, extract_only
from memcensus.late_build import has_work, late_build
from memcensus.pipeline import expiry, project_version, resuming, warm_process, work_sync
from memcensus.plan import STEPS, Plan, Request, plan_check
from memcensus.project.checks import Verdict
from memcensus.publish import Published, publish
from memcensus.replay.step import replay
from memcensus.report import history
from memcensus.storage import source_copies, urls
from memcensus.storage.home import Home
from memcensus.transform import transform, warm_up
from memcensus.validate import gx, validate

# Shows a step by its name, and gives the function that takes its progress messages.
Step = Callable[[str], AbstractContextManager[Progress]]


def _replay(config: Config, plan: Plan, progress: Progress) -> bool:
    if config.replay.enabled:
        source_copies.fetch([config.replay.candidates, config.replay.rankings])
    replay(config, plan, progress)
    return has_work(config, plan)


def _publish(config: Config, plan: Plan, progress: Progress) -> Published:
    published = publish(config, plan, progress)
    expiry.finish(config, plan)
    return published


_WORK: dict[str, warm_process.Work] = dict(
    zip(STEPS[1:], (transform, _replay, late_build, validate, _publish), strict=True)
)


def run_step(
    name: str,
    config: Config,
    given: Request | Plan,
    progress: Progress = log,
    *,
    one_machine: bool = False,
    cleared: bool = False,
) -> Any:
    """Run one step. `extract` takes a Request, and gives the Plan that the other steps take.

    `replay` gives whether `late_build` has work, `validate` the checks' results, and `publish` a
    Published. With a home in a bucket, each step needs only the bucket. `one_machine` leaves a
    run's work in the local cache instead.

    A step first repeats those before it whose results are gone, as they are after publishing.
    With `cleared`, it refuses a plan that a later run has made out of date.
    """
    if isinstance(given, Request) != (name == "extract") or name not in STEPS:
        raise ValueError(f"extract takes a Request, and {', '.join(STEPS[1:])} take its Plan")
    with ExitStack() as stack:
        stack.enter_context(_naming_urls())
        stack.callback(Home(config.home).restrict)
        if isinstance(given, Request):
            plan = extract(config, given, progress)
            pa.default_memory_pool().release_unused()  # the next step may be another process's
            return project_version.held(config, plan, one_machine=one_machine)
        if not one_machine:
            stack.enter_context(work_sync.around(name, project_version.home(config, given), given))
        config = project_version.restored(config, given)
        if cleared:
            resuming.require_current(config, given)
        due = resuming.steps_through(name, config, given)
        # A scheduler may leave out the late build.
        if earlier := [each for each in due[:-1] if each != "late_build"]:
            progress(f"this run's files are gone; doing {' and '.join(earlier)} again")
        for step in due:
            with project_version.naming_conflicts(config) if step == "transform" else nullcontext():
                result = _WORK[step](config, given, progress)
            resuming.note_done(step, config, given)
        return result


def steps_on_one_machine() -> dict[str, Callable[..., Any]]:
    return {name: partial(run_step, name, one_machine=True) for name in STEPS}


@contextmanager
def _naming_urls() -> Iterator[None]:
    try:
        yield
    except MemcensusError as error:
        error.args = tuple(map(urls.shown, error.args))
        raise
    except Exception as error:
        if line := full_disk(error) or out_of_memory(error):
            raise StepError(line) from error
        raise


def _quiet(_: str) -> AbstractContextManager[Progress]:
    return nullcontext(log)


@contextmanager
def _alerting(
    config: Config, name: str, step: Step, week: date | None = None
) -> Iterator[Progress]:
    try:
        with step(name) as progress:
            yield progress
    except Exception as error:
        for problem in notify.after_crash(config, name, error, week):
            error.add_note(problem)
        raise


def run(
    config: Config,
    request: Request,
    step: Step = _quiet,
    *,
    warm: bool = False,
) -> Published:
    """Audit one week.

    With `warm`, dbt and Great Expectations load in processes of their own, while earlier steps
    run. The program's main module must then be safe to import.
    """
    # Backfills send no alerts.
    alerting = partial(_alerting, config, step=step, week=request.named_week)
    watched = step if request.backfill else alerting
    work = steps_on_one_machine()
    with ExitStack() as stack:

        def start(name: str, load: Callable[[], object]) -> None:
            if warm:
                work[name] = stack.enter_context(warm_process.started(work[name], load))

        with watched("extract") as progress:
            start("transform", partial(warm_up, config))
            plan = work["extract"](config, request, progress)
        start("validate", gx.load_library)
        for name in STEPS[1:]:
            with watched(name) as progress:
                published: Published = work[name](config, plan, progress)
    return published


def run_extract(config: Config, as_of: datetime | None, step: Step = _quiet) -> list[str]:
    """Extract between audits, and give any warnings and problems with sending alerts."""
    with _alerting(config, "extract", step) as progress:
        return archive(config, as_of, progress)


def archive(config: Config, as_of: datetime | None, progress: Progress = log) -> list[str]:
    """As `run_extract`, for a caller that sends the crash alert itself."""
    with _naming_urls():
        warnings = extract_only(config, as_of, progress)
    return warnings + notify.after_step(config, "extract")


@dataclass(frozen=True)
class Checked:
    plan: Plan
    results: list[Verdict]
    problems: list[str]

    @property
    def exit_code(self) -> int:
        return int(any(each.is_failure for each in self.results))


def check(
    config: Config, as_of: datetime | None = None, step: Step = _quiet, *, warm: bool = False
) -> Checked:
    """Extract, judge the time since the last audited week by the urgent checks, and alert."""
    work: dict[str, warm_process.Work] = {"transform": transform, "validate": validate}
    with ExitStack() as stack:
        loads: dict[str, Callable[[], object]] = {
            "transform": partial(warm_up, config),
            "validate": gx.load_library,
        }
        for name in work if warm else ():
            work[name] = stack.enter_context(warm_process.started(work[name], loads[name]))
        warnings = run_extract(config, as_of, step)
        with _alerting(config, "check", step) as progress:
            found = check_archive(config, progress, **work)
    return replace(found, problems=warnings + found.problems)


def check_archive(
    config: Config,
    progress: Progress = log,
    transform: warm_process.Work = transform,
    validate: warm_process.Work = validate,
) -> Checked:
    """As `check`, of what is archived, for a caller that sends the crash alert itself."""
    home = Home(config.home)
    with _naming_urls():
        home.refresh()
        manifest = Archive(home.archive).open_existing(config.name)
        plan = plan_check(manifest, notify.last_closed_week(home))
        plan = project_version.held(config, plan, one_machine=True)
        held = project_version.restored(config, plan)
        try:
            transform(held, plan, progress)
            results = cast(list[Verdict], validate(held, plan, progress))
        finally:
            shutil.rmtree(home.work(plan.run_id), ignore_errors=True)
    return Checked(plan, results, notify.after_check(config, plan, results))


def rebuild_warehouse(config: Config, request: Request | Plan, step: Step = _quiet) -> None:
    """Make the home's warehouse anew for a published week, and leave its report as it is."""
    work, home = steps_on_one_machine(), Home(config.home)
    plan = request if isinstance(request, Plan) else work["extract"](config, request)
    for name in STEPS[1:-1]:
        with step(name) as progress:
            work[name](config, plan, progress)
    with closing(warehouse.open_built(config, plan, read_only=False)) as db:
        history.restore(db, config)
        db.execute("checkpoint")  # which fails on a full disk, where closing would not
    built = warehouse.path_for(config, plan)
    with home.locked():
        files.move_into_place(built, home.warehouse)
    shutil.rmtree(built.parent)
