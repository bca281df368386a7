"""Trying a change of policy, or of what is served, on an archived week. Nothing is published."""

from collections.abc import Collection
from contextlib import closing
from datetime import date
from typing import Any

from memcensus import warehouse
from memcensus.archive.manifest import Manifest
from memcensus.archive.store import Archive
from memcensus.archive.tables import TABLES
from memcensus.config import Config
from memcensus.core import formatting, sql
from memcensus.core.clock import WEEK
from memcensus.errors import InputError, TooLarge
from memcensus.pipeline import Step
from memcensus.pipeline.unpublished import built, planned
from memcensus.plan import Plan
from memcensus.replay import experiments, levers, step
from memcensus.replay.findings import Findings
from memcensus.storage.home import Home
from memcensus.warehouse import published
from memcensus.warehouse.evidence import Evidence

_RESULT_MODELS = (
    "+result_levers_evidence +concentration_evidence +archive_evidence +week_callers +recall_curve"
)
_RESULT_NEEDS = ("result_levers", "request_ids", "result_shares")


def what_if(
    config: Config, manifest: Manifest, week: date | None, changes: levers.Changes, show: Step
) -> dict[str, Any]:
    """Today's policy beside the changed one, or beside the standard levers if none is given."""
    config.policy.changed(changes)  # refuses a bad key before the slow part
    plan = planned(config, manifest, week)
    if not config.policy.applies_to({each.source for each in manifest.observations()}):
        raise InputError(step.NO_POLICY)
    if plan.snapshot_id is None:
        raise InputError(step.NO_CORPUS)
    if not _logged(config, manifest, plan, "brief")[0]:
        raise InputError(step.NO_BRIEF)
    with (
        built(config, manifest, week, show, select=step.MODELS) as plan,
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


def _logged(config: Config, manifest: Manifest, plan: Plan, surface: str = "%") -> tuple[int, ...]:
    """At most how many slots the week has, how many of them have a rank, and how many a score."""
    home, table = Home(config.home), TABLES["serves"]
    home.refresh()
    archive = Archive(home.archive)
    archive.require_intact(manifest)
    times = " and ".join(map(sql.literal, (plan.week_start, plan.week_start + WEEK)))
    with closing(sql.connect()) as db:
        (counts,) = db.execute(f"""
            select count(*), count(rank), count(score)
            from {archive.rows(table, manifest.files(table.name))}
            where served_at between {times} and surface like '{surface}'
        """).fetchall()
    return counts


def _why_not(config: Config, manifest: Manifest, plan: Plan, keys: Collection[str]) -> str | None:
    """What the archive shows before any model is built. The models know more reasons."""
    if manifest.files("recall"):  # the canary's answers can show what a log cannot
        return None
    slots, ranks, scores = _logged(config, manifest, plan)
    if not slots:
        return f"No request with a result is logged in the week of {plan.week}."
    if not ranks and not scores:
        return "No result of this week has ranks or scores. Log each request's results in order."
    if not scores and ("min_score" in keys or "max_distance" in keys):
        return "No result has a score. Log the score of each."
    return None


def _refusal(
    config: Config, manifest: Manifest, values: dict[str, float], reasons: list[str]
) -> InputError:
    if not values and not has_policy(config, manifest):
        reasons.append("To replay briefs instead, log them and describe them under policy.")
    return InputError(" ".join(dict.fromkeys(reasons)))


def has_policy(config: Config, manifest: Manifest) -> bool:
    """Whether there are briefs, and a policy by which replay could compose them."""
    seen = manifest.observations()
    has_briefs = any(each.subject == "brief" for each in seen)
    return has_briefs and config.policy.applies_to({each.source for each in seen})


def serving_less(
    config: Config, manifest: Manifest, week: date | None, values: dict[str, float], show: Step
) -> dict[str, Any]:
    """Each surface's logged results beside what these values, or the standard levers, leave."""
    if why := _why_not(config, manifest, planned(config, manifest, week), values):
        raise _refusal(config, manifest, values, [why])
    with (
        built(config, manifest, week, show, select=_RESULT_MODELS, what_if=values) as plan,
        closing(warehouse.open_built(config, plan)) as db,
    ):
        evidence, surfaces = Evidence(db), {}
        rows = published.rows(db, "select * exclude (caveat) from result_levers order by step")
        logged = published.rows(db, "select distinct surface from week_callers order by all")
        recall = published.rows(
            db, "from recall_curve where setting = 'asked' order by origin desc"
        )
    for surface in (each["surface"] for each in logged):
        basis = evidence.weakest(f"{surface}.{need}" for need in _RESULT_NEEDS)
        own = [formatting.jsonable(row) for row in rows if row["surface"] == surface]
        surfaces[surface] = basis._asdict() | {"levers": own if basis.is_measurable else []}
    tried = [row for each in surfaces.values() for row in each["levers"][1:]]
    if all(row["slots"] is None for row in tried) and not recall:
        reasons = [each["reason"] for each in tried or surfaces.values()]
        none = f"No request is logged in the week of {plan.week}."
        raise _refusal(config, manifest, values, reasons or [none])
    return {"system": plan.system, "week": str(plan.week), "surfaces": surfaces, "recall": recall}
