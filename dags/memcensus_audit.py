"""
### memcensus: the weekly audit of an agent-memory system

Reads the system's logs and corpus, and publishes which memories ever reached an agent.

#### Triage

| Red task | Meaning | Do |
|---|---|---|
| extract | A source is unreadable. Nothing was archived. | Mend it and clear the task. |
| transform | A dbt model failed. | Read the dbt log that the task names. |
| validate | The audit's numbers do not close. The last report stays. | See the runbook. |
| publish | The report could not be written. The last one stays. | Check the disk, then clear it. |
| health | The audit worked, and **the memory system failed a check**. | Read the report. |

Clearing any task is safe: a week keeps its snapshot, and no row is counted twice.
"""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, CronDataIntervalTimetable, Param, get_current_context, task
from airflow.sdk.exceptions import AirflowFailException

from memcensus.airflow_support import config_file, dag_id, no_futile_retry, request_from
from memcensus.config import load_config
from memcensus.plan import Plan

OPTIONAL_TEXT = ["null", "string"]


def audit_dag(file: Path) -> DAG:
    config = load_config(file)

    # Sources can be locked or mid-write, so reading them is worth the most retries.
    @task(retries=3)
    def extract() -> str:
        from memcensus.extract import extract

        with no_futile_retry():
            return extract(config, request_from(get_current_context())).model_dump_json()

    @task(retries=1)
    def transform(plan: Any) -> None:
        from memcensus.transform import transform

        with no_futile_retry():
            transform(config, Plan.model_validate_json(plan))

    @task(retries=0)
    def validate(plan: Any) -> list[str]:
        from memcensus.validate import validate

        results = validate(config, Plan.model_validate_json(plan))
        return [f"{each.id}: {each.observed or each.reason}" for each in results if each.is_failure]

    @task(retries=1)
    def publish(plan: Any) -> str:
        from memcensus.publish import publish

        with no_futile_retry():
            return str(publish(config, Plan.model_validate_json(plan)).html_path)

    # Beside publish, not before it: a failed health check fails the run and is still reported.
    @task(retries=0)
    def health(failures: Any) -> None:
        if failures:
            raise AirflowFailException(" ".join(failures))

    with DAG(
        dag_id(config),
        description="Which stored memories ever reach an agent",
        doc_md=__doc__,
        # A bare cron string would give an interval of zero width.
        schedule=CronDataIntervalTimetable(config.schedule, timezone="UTC"),
        start_date=datetime(2020, 1, 1, tzinfo=UTC),
        catchup=False,
        max_active_runs=1,
        default_args={"retry_delay": timedelta(minutes=2)},
        params={
            "week": Param(None, type=OPTIONAL_TEXT, description="First day, as YYYY-MM-DD."),
            "as_of": Param(None, type=OPTIONAL_TEXT, description="When a copied source was taken."),
            "refresh": Param(False, type="boolean", description="Replace the week's pin."),
        },
        tags={"memcensus"},
    ) as dag:
        plan = extract()
        failures = validate(plan)
        transform(plan) >> failures >> publish(plan)
        health(failures)
    return dag


dag = audit_dag(config_file())
