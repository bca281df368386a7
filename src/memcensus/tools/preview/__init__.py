"""What today's project and config would change in published weeks. It publishes nothing."""

import json
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import date

from memcensus import warehouse
from memcensus.archive.manifest import Manifest
from memcensus.config import Config
from memcensus.core import formatting
from memcensus.core.clock import WEEK
from memcensus.errors import InputError
from memcensus.pipeline import Step, unpublished
from memcensus.plan import closed_weeks
from memcensus.report import build, findings, summaries
from memcensus.report.view import Report
from memcensus.storage.home import Home
from memcensus.tools.preview import marts, reports
from memcensus.tools.preview.reports import Difference
from memcensus.warehouse import published
from memcensus.warehouse.check_results import passed_results


@dataclass
class Week:
    week: date
    notes: list[str] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)


def weeks_to_build(config: Config, manifest: Manifest, last: date | None, count: int) -> list[date]:
    """Up to `count` weeks that the archive covers, latest first."""
    reported = [date.fromisoformat(x["week"]) for x in summaries.read(Home(config.home))]
    known = {*reported, *closed_weeks(manifest, None, None)}
    last = last or max(reported or known, default=None)
    if last is None:
        raise InputError("the archive holds no week yet; run memcensus run first")
    earlier = sorted((x for x in known if x < last and not (last - x) % WEEK), reverse=True)
    return [last, *earlier][:count]


def _published(config: Config, week: date) -> Report | None:
    home = Home(config.home)
    with suppress(OSError, ValueError):
        report: Report = json.loads(home.fetch(home.reports / f"{week}/report.json").read_bytes())
        return report
    return None


def _as_then(manifest: Manifest, load_id: int) -> Manifest:
    """Without later loads, whose rows would pass for effects of the edit, unless it needs them."""
    then = manifest.up_to(load_id)
    had, has = ({name for load in each.active for name in load.tables} for each in (then, manifest))
    return then if then.active and had == has else manifest


def preview(config: Config, manifest: Manifest, week: date, step: Step, *, warm: bool) -> Week:
    before, found = _published(config, week), Week(week)
    if before:
        manifest = _as_then(manifest, before["provenance"]["load_id"])
    with (
        unpublished.built(config, manifest, week, step, through="validate", warm=warm) as plan,
        closing(warehouse.open_built(config, plan, read_only=False)) as db,
        step("compare") as progress,
    ):
        after = build.build_report(db, config, plan, manifest, passed_results(config, plan))
        after["findings"] = findings.ranked(after, config.project)
        found.differences = reports.differences(before, after)
        if published.week_of(config) == week:
            found.differences += marts.differences(db, config, progress)
        progress(f"week of {week}: {formatting.things(len(found.differences), 'difference')}")
    if before is None:
        found.notes.append("This week has no report, so only the checks that fire are listed.")
        return found
    was, now = before["provenance"], after["provenance"]
    if was["load_id"] != now["load_id"]:
        found.notes.append(
            f"Its report read the archive up to load {was['load_id']}, and this reads up to "
            f"{now['load_id']}, so rows that came later may cause differences too."
        )
    if (release := was["versions"]["memcensus"]) != now["versions"]["memcensus"]:
        found.notes.append(f"Its report is of memcensus {release}, which may differ too.")
    return found
