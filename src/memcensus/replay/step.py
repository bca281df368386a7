"""Step 3: replay the week's requests, and add the results to the run's warehouse."""

from collections.abc import Iterable
from contextlib import closing, suppress

from memcensus import warehouse
from memcensus.config import Config
from memcensus.core import sql
from memcensus.core.progress import Progress, log
from memcensus.core.sql import Connection
from memcensus.errors import TooLarge
from memcensus.plan import Plan
from memcensus.readers import replay_files
from memcensus.replay import experiments, levers, rankings, tables
from memcensus.replay.findings import Findings
from memcensus.replay.model import Model
from memcensus.replay.traffic import Reach, Traffic
from memcensus.warehouse import models
from memcensus.warehouse.evidence import Basis

NO_POLICY = (
    "No policy is set for this system, so its briefs cannot be composed again. Describe it "
    "under policy, or give the ranker's own lists as replay.rankings."
)
NO_CORPUS = "Replay needs the corpus, and no source gives it."
NO_BRIEF = "No brief is logged in this week, so there is none to replay."
# The dbt models that the composer reads.
MODELS = "+int_week_serves +int_brief_log +int_earlier_briefs +stg_item_changes"


def replay(config: Config, plan: Plan, progress: Progress = log) -> None:
    with closing(open_warehouse(config, plan)) as db:
        found = findings(db, config, progress)
        tables.write(db, found)
    if summary := found.summary:
        progress(f"{summary['reproduced']:,} of {summary['requests']:,} requests reproduced")
    else:
        progress(f"skipped. {found.evidence['run'].reason}")


def open_warehouse(config: Config, plan: Plan) -> Connection:
    return warehouse.open_built(config, plan, read_only=False)


def min_fidelity(config: Config) -> float:
    """The check's threshold also decides whether the experiments run, so the two agree."""
    return config.threshold("replay_fidelity") or 0


def todays_model(
    db: Connection, config: Config, changes: Iterable[levers.Changes] = ()
) -> Model | str:
    """The policy applied to the week's traffic, or the reason why replay cannot run.

    It holds the items that the experiments and the changed policies need.
    """
    if not sql.count(db, "audit.policy where has_salience"):
        return NO_POLICY
    if reason := models.why_not_copied(db, (*models.OF_SCORE, *models.OF_POOL)):
        return reason
    if not sql.count(db, "audit.run where snapshot_id is not null"):
        return NO_CORPUS
    if not sql.count(db, "int_week_serves where surface = 'brief'"):
        return NO_BRIEF
    settings, policy = config.replay, config.policy
    policies = [policy, *experiments.without_stages(policy).values(), *map(policy.changed, changes)]
    candidates = replay_files.read_candidates(settings.candidates) if settings.candidates else []
    reach = Reach(settings.max_items, policies, [each.item_id for each in candidates])
    return Model(Traffic(db, settings.max_requests, reach), policy)


def findings(db: Connection, config: Config, progress: Progress) -> Findings:
    settings, found = config.replay, Findings()
    if not settings.enabled:
        return found.not_measurable("Replay is turned off in the config.")
    try:
        if settings.rankings:
            return rankings.run(db, settings.rankings, settings, min_fidelity(config))
        return _composed(db, config, progress)
    except TooLarge:
        return found.not_measurable(settings.too_large("Replaying this week"))


def _composed(db: Connection, config: Config, progress: Progress) -> Findings:
    settings, found = config.replay, Findings()
    standard = levers.standard(config.policy) if settings.levers else {}
    no_levers = settings.too_large("Trying the levers")
    try:
        model = todays_model(db, config, standard.values())
    except TooLarge:
        if not standard:
            raise
        model, standard = todays_model(db, config), {}
    if isinstance(model, str):
        return found.not_measurable(model)

    progress(f"composing {len(model.traffic.briefs):,} briefs again")
    if states := experiments.reproduced_states(model, found, settings, min_fidelity(config)):
        marked = sql.count(db, "int_week_requests where surface = 'brief' and is_probe")
        knows_probes = bool(marked or sql.count(db, "audit.run where has_probe_rule"))
        experiments.run(model, states, found, settings, knows_probes, progress)
        if standard:
            with suppress(TooLarge):
                _add_levers(model, standard, found, settings.lever_requests, progress)
    found.not_measurable(
        "No probe rule is set. Set probes in the config, or pass --probes-without-agent.", "probes"
    )
    reason = no_levers if settings.levers else "The levers are turned off in the config."
    return found.not_measurable(reason, "levers")


def _add_levers(
    model: Model, tried: dict[str, levers.Changes], found: Findings, most: int, progress: Progress
) -> None:
    ranked = found.tables["levers"] = levers.compare(model, tried, progress, most)
    found.summary |= {
        "lever": ranked[1]["lever"],
        "today_items": ranked[0]["distinct_items"],
        "lever_items": ranked[1]["distinct_items"],
    }
    reason = "The loop holds requests and searches as they were, whatever a brief holds."
    traffic = model.traffic
    if traffic.is_capped or most < len(traffic.briefs):
        reason += (
            f" It runs only the last {min(most, len(traffic.briefs)):,} of the week's "
            f"{traffic.week_requests:,} requests, so a whole week would reach more. "
            "To run more, raise replay.lever_requests and replay.max_requests."
        )
    found.evidence["levers"] = Basis("estimate", reason)
