"""Step 6: write the report, move the run's warehouse into the home, and send alerts."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from memcensus import warehouse
from memcensus.alerts import metrics
from memcensus.alerts import notify as alerts
from memcensus.archive.pseudonyms import Pseudonyms
from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.core import clock, commands, files
from memcensus.core.progress import Progress, log
from memcensus.core.sql import Connection
from memcensus.core.yaml_models import validated
from memcensus.errors import MemcensusError
from memcensus.plan import Plan
from memcensus.project.checks import Verdict
from memcensus.report import (
    build,
    changes,
    drawing,
    findings,
    history,
    model,
    paging,
    prometheus,
    render,
    summaries,
    trends,
)
from memcensus.report.items import weeks as item_files
from memcensus.sources import live
from memcensus.storage.home import Home
from memcensus.warehouse import lineage, portable, published, rollup
from memcensus.warehouse.check_results import passed_results

_TEXT_CHARACTERS = 200


@dataclass(frozen=True)
class Published:
    report: dict[str, Any]
    html_path: Path
    alert_problems: list[str] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        return 1 if self.report["status"] == "fail" else 0


def compare(
    db: Connection, report: dict[str, Any], weeks: list[dict[str, Any]], project: Path | None
) -> None:
    """Add what depends on the published weeks: trends, changes and ranked findings."""
    history.record(db, [*weeks, report], project)
    trends.add_from(db, report, project)
    report["changes"] = changes.since_last_week(report, weeks, project)
    report["findings"] = findings.ranked(report, project)


def _write_metrics(config: Config, plan: Plan, report: dict[str, Any]) -> list[str]:
    """Only the latest week's, since a sample describes the present."""
    home, target = Home(config.home), config.alerts.prometheus
    if not target or plan.is_backfill:
        return []
    if paging.plausible(paging.published(home, summaries.NAME))[-1] != plan.week:
        return []
    return metrics.write(target.get_secret_value(), plan.system, prometheus.text(report))


def _verdicts(config: Config, plan: Plan, results: list[Verdict]) -> dict[str, Any]:
    """What alerts read of a report, for when there is none."""
    checks = [each.model_dump(exclude_none=True) for each in results]
    for check in filter(lambda each: "advice" in each, checks):
        check["advice"] = commands.runnable(check["advice"], config.flags())
    return {
        "week": plan.week.isoformat(),
        "as_of": clock.iso(plan.as_of),
        "partial": plan.is_partial,
        "checks": checks,
        "published": False,
    }


@contextmanager
def _alerting_anyway(config: Config, plan: Plan, results: list[Verdict]) -> Iterator[None]:
    """A failed check is news even if its report cannot be written."""
    try:
        yield
    except BaseException as error:  # Airflow's timeout is no Exception
        if not plan.is_backfill:
            for problem in alerts.after_report(config, _verdicts(config, plan, results)):
                error.add_note(problem)
        raise


def _texts(config: Config, report: dict[str, Any], item_ids: list[str]) -> pa.Table:
    """Without those of forgotten items and users, which the store may still have."""
    manifest = Archive(Home(config.home).archive).open(report["system"])
    names, forgotten = Pseudonyms(manifest), set(manifest.forgotten)
    try:
        rows = live.texts(config, [x for x in item_ids if x not in forgotten], _TEXT_CHARACTERS)
    except MemcensusError:
        report["notes"].append("The items' text is not shown, since the store could not be read.")
        return live.InMemory.schema("items").empty_table()
    owners = rows["owner_id"].to_pylist()
    return rows.filter(
        pa.array([not x or names.text(x, "user_id") == x for x in owners], pa.bool_())
    )


def _write(
    config: Config, plan: Plan, results: list[Verdict], progress: Progress
) -> dict[str, Any]:
    drawing.worker.start()
    home = Home(config.home)
    built = warehouse.path_for(config, plan)
    manifest = Archive(home.archive).open(plan.system).up_to(plan.load_id)
    # Everything is written before anything is replaced, so a full disk leaves the last report.
    draft = built.with_name("report")
    shutil.rmtree(draft, ignore_errors=True)
    with closing(warehouse.open_built(config, plan, read_only=False)) as db:
        draft.mkdir()
        report = build.build_report(db, config, plan, manifest, results)
        compare(db, report, summaries.read(home), config.project)
        portable.store_views(db, late=True)
        build.add_lists(db, config, report)
        progress("listing items")
        texts = partial(_texts, config, report) if config.report.text else None
        item_files.add(db, config, report, draft, texts)
        db.execute("checkpoint")  # on a full disk, closing would silently leave the rows in the log
    if (ran := built.with_name(warehouse.RUN_RESULTS)).exists():
        shutil.copy(ran, draft)
    lineage.publish(home, built)
    validated(model.Report, report, "report.json")
    progress("drawing charts")
    for name, text in render.week_files(report, config.project, home).items():
        (draft / name).write_text(text, encoding="utf-8")

    with home.locked():
        home.replace_folder(draft, home.reports / plan.week.isoformat())
        item_files.prune(home, config)
        paging.fetch_neighbours(home, plan.week)
        render.write_navigation(home, config.project)
        if plan.is_backfill and (published.week_of(config) or plan.week) > plan.week:
            files.move_into_place(published.with_history_of(config, built), home.warehouse)
        else:
            files.move_into_place(built, home.warehouse)
            rollup.publish(home, built)
    shutil.rmtree(built.parent, ignore_errors=True)
    return report


def publish(config: Config, plan: Plan, progress: Progress = log) -> Published:
    results = passed_results(config, plan)
    with _alerting_anyway(config, plan, results):
        report = _write(config, plan, results, progress)
    problems = [] if plan.is_backfill else alerts.after_report(config, report, results)
    problems += _write_metrics(config, plan, report)
    for problem in problems:
        progress(problem)
    progress(f"report for the week of {plan.week}")
    return Published(report, Home(config.home).reports / f"{plan.week}/report.html", problems)
