"""
### memcensus: the weekly audit of an agent-memory system

Reads the system's logs and corpus, and publishes which memories ever reached an agent.

#### Triage

| Red task | Meaning | Do |
|---|---|---|
| canary | Its set-up is wrong. The audit went on without it. | Try `memcensus canary`. |
| extract | The config or a source is unreadable. Nothing is lost. | Mend it, and clear the task. |
| transform | A dbt model failed, or your project has a mistake. | Read the file it names. |
| replay | A candidates or rankings file is unreadable. | Mend it, and clear the task. |
| validate | The audit's numbers do not close. The last report stays. | See the runbook. |
| publish | The report could not be written. The last one stays. | Check the disk, then clear it. |
| health | The audit worked, and **the memory system failed a check**. | Read the report. |

Clearing a whole run is safe: the week keeps its snapshot, and no row or alert is repeated.
"""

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

from memcensus.core import gc_tuning
from memcensus.core.progress import log
from memcensus.pipeline import project_version
from memcensus.plan import Plan
from memcensus.scheduling.systems import System, find_systems
from memcensus.scheduling.tasks import CrashNotifier, no_futile_retry, request_from

OPTIONAL_TEXT = ["null", "string"]


def shared_settings(system: System) -> dict[str, Any]:
    return {
        "doc_md": __doc__,
        "start_date": datetime(2020, 1, 1, tzinfo=UTC),
        "catchup": False,
        "max_active_runs": 1,
        "tags": {"memcensus"},
        "default_args": {
            "retry_delay": timedelta(minutes=2),
            "on_execute_callback": gc_tuning.collect_rarely,
            "on_failure_callback": CrashNotifier(system),
        },
    }


def audit_dag(system: System) -> DAG:
    report = Asset(name=f"{system.dag_id}_report", group="memcensus")

    # Its searches are real traffic, so it is never retried, and never run for a past week.
    @task(retries=0)
    def canary() -> None:
        from memcensus.alerts.notify import after_step
        from memcensus.tools.canary.canary import run_canary

        if not request_from(get_current_context()).backfill:
            config = system.config()
            log(run_canary(config, folder=system.file.parent).verdict)
            for problem in after_step(config, "canary"):
                log(problem)

    # Sources can be locked or mid-write, so reading them is worth the most retries.
    @task(retries=3, trigger_rule="all_done")
    def extract() -> str:
        from memcensus.extract import extract

        with no_futile_retry():
            config = system.config()
            plan = extract(config, request_from(get_current_context()))
            return project_version.noted(config, plan).model_dump_json()

    @task(retries=1)
    def transform(plan: Any) -> None:
        from memcensus.transform import transform

        with no_futile_retry():
            config = project_version.pinned(system.config())
            with project_version.naming_conflicts(config):
                transform(config, Plan.model_validate_json(plan))

    @task(retries=1)
    def replay(plan: Any) -> None:
        from memcensus.replay.step import replay

        with no_futile_retry():
            replay(system.config(), Plan.model_validate_json(plan))

    @task(retries=0)
    def validate(plan: Any) -> list[str]:
        from memcensus.validate import validate

        results = validate(project_version.pinned(system.config()), Plan.model_validate_json(plan))
        return [f"{each.id}: {each.observed or each.reason}" for each in results if each.is_failure]

    @task(retries=1, outlets=[report])
    def publish(plan: Any) -> str:
        from memcensus.publish import publish

        with no_futile_retry():
            published = publish(
                project_version.pinned(system.config()), Plan.model_validate_json(plan)
            )
        facts = {key: published.report[key] for key in ("week", "as_of", "status")}
        get_current_context()["outlet_events"][report].extra = facts
        return str(published.html_path)

    # Beside publish, not before it: a failed health check fails the run and is still reported.
    # Publishing sends its alert, so this task has no notifier.
    @task(retries=0, on_failure_callback=[])
    def health(failures: Any) -> None:
        if failures:
            raise AirflowFailException(" ".join(failures))

    with DAG(
        system.dag_id,
        description="Which stored memories ever reach an agent",
        # A bare cron string would give an interval of zero width.
        schedule=CronDataIntervalTimetable(system.outline.schedule, timezone="UTC"),
        params={
            "week": Param(None, type=OPTIONAL_TEXT, description="First day, as YYYY-MM-DD."),
            "as_of": Param(None, type=OPTIONAL_TEXT, description="When a copied source was taken."),
            "refresh": Param(False, type="boolean", description="Replace the week's pin."),
        },
        **shared_settings(system),
    ) as dag:
        plan = extract()
        failures = validate(plan)
        transform(plan) >> replay(plan) >> failures >> publish(plan)
        verdict = health(failures)
        if system.has_canary:
            # A canary that cannot run fails the run through health, and does not stop the audit.
            canary() >> [plan, verdict]
    return dag


def extract_dag(system: System, schedule: str) -> DAG:
    @task(retries=3)
    def extract() -> None:
        from memcensus.alerts.notify import after_step
        from memcensus.extract import extract_only

        with no_futile_retry():
            config = system.config()
            extract_only(config)
        for problem in after_step(config, "extract"):
            log(problem)

    with DAG(
        f"{system.dag_id}.extract",
        description="Archives logs and a snapshot between audits",
        schedule=CronTriggerTimetable(schedule, timezone="UTC"),
        **shared_settings(system),
    ) as dag:
        extract()
    return dag


for each in find_systems():
    globals()[each.dag_id] = audit_dag(each)
    if each.outline.extract_schedule:
        globals()[f"{each.dag_id}.extract"] = extract_dag(each, each.outline.extract_schedule)
