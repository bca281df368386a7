"""A week built from the archive in a scratch folder. It reads no source and publishes nothing."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import date

from memcensus import warehouse
from memcensus.archive.manifest import Manifest
from memcensus.config import Config
from memcensus.pipeline import Step, project_version, steps_on_one_machine, warm_process
from memcensus.plan import STEPS, Plan, Request, choose_week, make_plan
from memcensus.report import summaries
from memcensus.storage.home import Home
from memcensus.transform import transform
from memcensus.validate import gx


def planned(config: Config, manifest: Manifest, week: date | None) -> Plan:
    """The week is by default the latest published, and keeps its pin."""
    if week is None and (reports := summaries.read(Home(config.home))):
        week = date.fromisoformat(reports[-1]["week"])
    request = Request(week)
    return make_plan(manifest, choose_week(manifest, request, manifest.active[-1].as_of), request)


@contextmanager
def built(
    config: Config,
    manifest: Manifest,
    week: date | None,
    step: Step,
    *,
    through: str = "transform",
    select: str | None = None,
    what_if: Mapping[str, float] | None = None,
    warm: bool = False,
) -> Iterator[Plan]:
    """Run the steps from transform to `through`, under today's config and project.

    The warehouse is at `warehouse.path_for(config, plan)` until the block ends.
    """
    plan, config = planned(config, manifest, week), project_version.with_pseudonyms(config)
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, warehouse.path_for(config, plan).parent, ignore_errors=True)
        work = steps_on_one_machine()
        if warm:
            started = warm_process.started(work["validate"], gx.load_library)
            work["validate"] = stack.enter_context(started)
        with step("transform") as progress:
            transform(config, plan, progress, select, what_if)
        for name in STEPS[2:-1][: STEPS.index(through) - 1]:
            with step(name) as progress:
                work[name](config, plan, progress)
        yield plan
