"""Trying a change of policy on a week that is in the archive. Nothing is published."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from typing import Any

from memcensus import warehouse
from memcensus.archive.manifest import Manifest
from memcensus.config import Config
from memcensus.core.home import Home
from memcensus.errors import InputError, TooLarge
from memcensus.pipeline import Step
from memcensus.plan import Plan, Request, choose_week, make_plan
from memcensus.replay import experiments, levers, step
from memcensus.replay.findings import Findings
from memcensus.report import summaries
from memcensus.transform import transform


@contextmanager
def _built(config: Config, manifest: Manifest, week: date | None, show: Step) -> Iterator[Plan]:
    if week is None and (reports := summaries.read(Home(config.home).reports)):
        week = date.fromisoformat(reports[-1]["week"])
    request = Request(week)
    plan = make_plan(manifest, choose_week(manifest, request, manifest.active[-1].as_of), request)
    try:
        with show("transform") as progress:
            transform(config, plan, progress, select=step.MODELS)
        yield plan
    finally:
        shutil.rmtree(warehouse.path_for(config, plan).parent, ignore_errors=True)


def what_if(
    config: Config, manifest: Manifest, week: date | None, changes: levers.Changes, show: Step
) -> dict[str, Any]:
    """Today's policy beside the changed one, or beside the standard levers if none is given."""
    config.policy.changed(changes)  # refuses a bad key before the slow part
    with (
        _built(config, manifest, week, show) as plan,
        closing(step.open_warehouse(config, plan)) as db,
        show("replay") as progress,
    ):
        tried = {"Changed policy": changes} if changes else levers.standard(config.policy)
        found = Findings()
        try:
            model = step.todays_model(db, config, tried.values())
            if isinstance(model, str):
                raise InputError(model)
            if not experiments.reproduced_states(
                model, found, config.replay, step.min_fidelity(config)
            ):
                hint = found.summary.get("hint", "")
                raise InputError(f"{found.evidence['states'].reason} {hint}")
            rows = levers.compare(model, tried, progress, config.replay.lever_requests)
        except TooLarge:
            raise InputError(config.replay.too_large("Trying this policy")) from None
        looped = min(len(model.traffic.briefs), config.replay.lever_requests)
        progress(f"{looped:,} requests, {len(rows)} policies")
    counts = {name: found.summary[name] for name in ("requests", "reproduced")}
    counts |= {"week_requests": model.traffic.week_requests, "looped_requests": looped}
    return {"system": plan.system, "week": str(plan.week), **counts, "policies": rows}
