"""Step 3: replay the week's requests, and add the results to the run's warehouse."""

from contextlib import closing

from memcensus import checks, database, warehouse
from memcensus.config import Config
from memcensus.database import Connection
from memcensus.evidence import Basis
from memcensus.plan import Plan
from memcensus.progress import Progress, log
from memcensus.replay import experiments, levers, rankings, tables
from memcensus.replay.findings import Findings
from memcensus.replay.model import Model
from memcensus.replay.traffic import Traffic

# The dbt models that the composer reads.
MODELS = "+int_week_serves +stg_item_changes"


def replay(config: Config, plan: Plan, progress: Progress = log) -> None:
    with closing(open_warehouse(config, plan)) as db:
        found = _findings(db, config, progress)
        tables.write(db, found)
    if summary := found.summary:
        progress(f"{summary['reproduced']:,} of {summary['requests']:,} requests reproduced")
    else:
        progress(f"skipped. {found.evidence['run'].reason}")


def open_warehouse(config: Config, plan: Plan) -> Connection:
    path = warehouse.built_for(config, plan)
    return database.connect(path, read_only=False, memory_limit=f"{config.limits.memory_mb}MB")


def min_fidelity(config: Config) -> float:
    """The check's threshold is also the gate, so that the two cannot disagree."""
    own = config.checks.get("replay_fidelity", checks.Override()).threshold
    default = checks.catalog(config.project)["replay_fidelity"].threshold
    return own if own is not None else default or 0


def todays_model(db: Connection, config: Config) -> Model | str:
    """The policy over the week's traffic, or why there can be none."""
    if not database.count(db, "audit.policy where has_salience"):
        return (
            "No policy is set for this system, so its briefs cannot be composed again. Describe it "
            "under policy, or give the ranker's own lists as replay.rankings."
        )
    if not database.count(db, "audit.run where snapshot_id is not null"):
        return "Replay needs the corpus, and no source gives it."
    if not database.count(db, "int_week_serves where surface = 'brief'"):
        return "No brief is logged in this week, so there is none to replay."
    return Model(Traffic(db, config.replay.max_requests), config.policy)


def _findings(db: Connection, config: Config, progress: Progress) -> Findings:
    settings, found = config.replay, Findings()
    if not settings.enabled:
        return found.lack("Replay is turned off in the config.")
    if settings.rankings:
        return rankings.run(db, settings.rankings, settings, min_fidelity(config))
    model = todays_model(db, config)
    if isinstance(model, str):
        return found.lack(model)

    progress(f"composing {len(model.traffic.briefs):,} briefs again")
    if states := experiments.gated_states(model, found, settings, min_fidelity(config)):
        knows_probes = bool(database.count(db, "audit.run where has_probe_rule"))
        experiments.run(model, states, found, settings, knows_probes, progress)
        if settings.levers:
            ranked = levers.compare(model, levers.standard(config.policy), progress)
            found.tables["levers"] = ranked
            found.summary |= {
                "lever": ranked[1]["lever"],
                "today_items": ranked[0]["distinct_items"],
                "lever_items": ranked[1]["distinct_items"],
            }
            reason = "The loop holds requests and searches as they were, whatever a brief holds."
            found.evidence["levers"] = Basis("estimate", reason)
    found.lack(
        "No probe rule is set. Set probes in the config, or pass --probes-without-agent.", "probes"
    )
    return found.lack("The levers are turned off in the config.", "levers")
