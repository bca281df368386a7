"""The DAGs. Airflow imports this at parse time, so tasks import what they need when they run."""

from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.sdk import (
    DAG,
    Asset,
    CronDataIntervalTimetable,
    CronTriggerTimetable,
    Param,
    get_current_context,
    task,
)
from airflow.sdk.exceptions import AirflowFailException

from memcensus.config import salvage_config
from memcensus.core import gc_tuning
from memcensus.core.progress import log
from memcensus.plan import Plan
from memcensus.scheduling.systems import System, find_systems
from memcensus.scheduling.tasks import CrashNotifier, no_futile_retry, request_from

TRIAGE = """
### memcensus: the weekly audit of an agent-memory system

Reads the system's logs and corpus, and publishes which memories ever reached an agent.

#### Triage

| Red task | Meaning | Do |
|---|---|---|
| canary | Its set-up is wrong. The audit went on without it. | Try `memcensus canary`. |
| extract | The config or a source is unreadable. Nothing is lost. | Fix it, and clear the task. |
| transform | A dbt model failed, or your project has a mistake. | Read the file it names. |
| replay | A candidates or rankings file is unreadable. | Fix it, and clear the task. |
| validate | The audit's numbers do not add up. The last report stays. | See the runbook. |
| publish | The report could not be written. The last one stays. | Check the disk, then clear it. |
| health | The audit worked, and **the memory system failed a check**. | Read the report. |

A run keeps the config and project that `extract` read, so after an edit, clear the whole run.
That is safe: the week keeps its snapshot, and no row or alert is repeated.
"""
_TEXT = ["null", "string"]


def build_dags() -> dict[str, DAG]:
    """The DAGs of every configured system, by id."""
    systems = find_systems()
    dags = [audit_dag(system) for system in systems]
    dags += [extract_dag(system) for system in systems if system.outline.extract_schedule]
    return {dag.dag_id: dag for dag in dags}


def _dag(system: System, dag_id: str, **settings: Any) -> DAG:
    defaults = {
        "retry_delay": timedelta(minutes=2),
        # Only one run is active at a time, so a hung task would block every later week.
        "execution_timeout": timedelta(minutes=system.outline.limits.task_minutes),
        "on_execute_callback": gc_tuning.collect_rarely,
        "on_failure_callback": CrashNotifier(system),
    }
    start = datetime(2020, 1, 1, tzinfo=UTC)
    settings |= {"doc_md": TRIAGE, "tags": {"memcensus"}, "default_args": defaults}
    return DAG(dag_id, start_date=start, catchup=False, max_active_runs=1, **settings)


def _run_step(system: System, plan: Any = None) -> Any:
    """Run the step that the current task is named for."""
    from memcensus.pipeline import run_step

    context = get_current_context()
    with no_futile_retry():
        if plan is None:
            return run_step("extract", system.config(), request_from(context))
        # The plan holds the rest of the config, so breaking the file mid-run has no effect.
        config = salvage_config(system.file, connections=True)
        return run_step(context["ti"].task_id, config, Plan.model_validate_json(plan))


def _note_success(system: System, step: str) -> None:
    from memcensus.alerts.notify import after_step

    for problem in after_step(system.config(), step):
        log(problem)


def audit_dag(system: System) -> DAG:
    report = Asset(name=f"{system.dag_id}_report", group="memcensus")

    # Its searches are real traffic, so it is never retried, and never run for a past week.
    @task(retries=0)
    def canary() -> None:
        from memcensus.tools.canary.canary import run_canary

        if not request_from(get_current_context()).backfill:
            log(run_canary(system.config(), folder=system.file.parent).verdict)
            _note_success(system, "canary")

    # Sources can be locked or mid-write, so reading them is worth the most retries.
    @task(retries=3, trigger_rule="all_done")
    def extract() -> str:
        return str(_run_step(system).model_dump_json())

    @task(retries=1)
    def transform(plan: Any) -> None:
        _run_step(system, plan)

    @task(retries=0)
    def validate(plan: Any) -> list[str]:
        results = _run_step(system, plan)
        return [f"{each.id}: {each.observed or each.reason}" for each in results if each.is_failure]

    @task(retries=1, outlets=[report])
    def publish(plan: Any) -> str:
        published = _run_step(system, plan)
        facts = {key: published.report[key] for key in ("week", "as_of", "status")}
        get_current_context()["outlet_events"][report].extra = facts
        return str(published.html_path)

    # Parallel to publish, so that a failed health check fails the run but is still reported.
    # Publishing sends its alert, so this task has no notifier.
    @task(retries=0, on_failure_callback=[])
    def health(failures: Any) -> None:
        if failures:
            raise AirflowFailException(" ".join(failures))

    with _dag(
        system,
        system.dag_id,
        description="Which stored memories ever reach an agent",
        # A bare cron string would give an interval of zero width.
        schedule=CronDataIntervalTimetable(system.outline.schedule, timezone="UTC"),
        params={
            "week": Param(None, type=_TEXT, description="First day, as YYYY-MM-DD."),
            "as_of": Param(None, type=_TEXT, description="When a copied source was taken."),
            "refresh": Param(False, type="boolean", description="Replace the week's pin."),
        },
    ) as dag:
        plan = extract()
        failures = validate(plan)
        transform(plan) >> transform.override(task_id="replay")(plan) >> failures >> publish(plan)
        verdict = health(failures)
        if system.has_canary:
            # A canary that cannot run fails the run through health, and does not stop the audit.
            canary() >> [plan, verdict]
    return dag


def extract_dag(system: System) -> DAG:
    @task(retries=3)
    def extract() -> None:
        from memcensus.extract import extract_only

        with no_futile_retry():
            extract_only(system.config())
        _note_success(system, "extract")

    schedule = CronTriggerTimetable(str(system.outline.extract_schedule), timezone="UTC")
    purpose = "Archives logs and a snapshot between audits"
    with _dag(system, f"{system.dag_id}.extract", description=purpose, schedule=schedule) as dag:
        extract()
    return dag
