"""The weekly audit of each agent-memory system in MEMCENSUS_CONFIG, and its check between audits.

A runner takes a task's name and its input, and gives the answer of `memcensus step`. The thin DAG
file is this one with another ending, so all that is above the last lines imports only Airflow.
"""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.sdk import (
    DAG,
    Asset,
    BaseOperatorLink,
    CronDataIntervalTimetable,
    CronTriggerTimetable,
    Param,
    get_current_context,
    task,
)
from airflow.sdk.exceptions import AirflowFailException

Context = Mapping[str, Any]
Runner = Callable[[str, dict[str, Any], Context], dict[str, Any]]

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
| late_build | A model of yours that reads replay or figures failed. | Read the file it names. |
| validate | The audit's numbers do not add up. The last report stays. | See the runbook. |
| publish | The report could not be written. The last one stays. | Check the home, then clear it. |
| check | The search for leaks between audits could not run. | Try `memcensus check`. |
| health | **The memory system failed a check.** | Read the report, or run `memcensus check`. |

Any task may be cleared: the week keeps its snapshot, no row or alert is repeated, and a cleared run
sends no crash alert. A run keeps the config and project that `extract` read, so after an edit,
clear `extract` and the tasks after it.
"""
_TEXT = ["null", "string"]
_log = logging.getLogger("memcensus")


@dataclass(frozen=True)
class Outline:
    """What shapes a system's DAGs. Its config holds the rest, and only the steps read that."""

    dag_id: str
    schedule: str
    extract_schedule: str | None
    task_minutes: float
    has_canary: bool


class StepFailed(Exception):
    """A failure that a retry may mend."""


class ReportLink(BaseOperatorLink):
    """A button on the task's page."""

    name = "Report"

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        return str(getattr(operator, "report_url", ""))


def is_backfill(context: Context) -> bool:
    return bool(context["dag_run"].run_type == "backfill")


def is_cleared(context: Context) -> bool:
    return bool(getattr(context["dag_run"], "clear_number", 0))


def asked_in(context: Context) -> dict[str, Any]:
    """The week is the `week` param, else the data interval's, else the last full one.

    As-of is left to the moment of extraction: the interval's end would misdate the snapshot.
    """
    params = context["params"]
    week, as_of = params.get("week") or None, params.get("as_of") or None
    # Manual and asset runs may have no interval at all.
    start, end = context.get("data_interval_start"), context.get("data_interval_end")
    if week is None and as_of is None and start and end and end > start:
        week = start.astimezone(UTC).date().isoformat()
    refresh = params.get("refresh", False)
    return {"week": week, "as_of": as_of, "refresh": refresh, "backfill": is_backfill(context)}


def _run(runner: Runner, step: str | None = None, **given: Any) -> dict[str, Any]:
    """Run a step: by default, the one that the current task is named for."""
    context: Context = get_current_context()
    given = asked_in(context) | {"cleared": is_cleared(context)} | given
    answer = runner(step or context["ti"].task_id, given, context)
    if "error" in answer:
        raise (StepFailed if answer["retry"] else AirflowFailException)(answer["error"])
    return answer


def crash_notifier(runner: Runner) -> Callable[[Context], None]:
    def notify(context: Context) -> None:
        # Whoever cleared a task is watching it.
        if is_backfill(context) or is_cleared(context):
            return
        # A task that was killed leaves no exception.
        error = context.get("exception") or "The task was killed or lost; see its log in Airflow."
        is_worded = isinstance(error, str | StepFailed | AirflowFailException)
        cause = str(error) if is_worded else f"{type(error).__name__}: {error}"
        given = asked_in(context) | {"task": context["ti"].task_id, "cause": cause}
        if problem := runner("alert", given, context).get("error"):
            _log.error("No crash alert was sent: %s", problem)

    return notify


def _link_to(report: str) -> None:
    _log.info("Report: %s", report)
    if report.startswith(("http://", "https://", "/")):
        context: Context = get_current_context()
        context["ti"].task.report_url = report


def _dag(outline: Outline, runner: Runner, dag_id: str, **settings: Any) -> DAG:
    defaults = {
        "retry_delay": timedelta(minutes=2),
        # Only one run is active at a time, so a hung task would block every later week.
        "execution_timeout": timedelta(minutes=outline.task_minutes),
        "on_failure_callback": crash_notifier(runner),
    }
    start = datetime(2020, 1, 1, tzinfo=UTC)
    settings |= {"doc_md": TRIAGE, "tags": {"memcensus"}, "default_args": defaults}
    return DAG(dag_id, start_date=start, catchup=False, max_active_runs=1, **settings)


def _extract(runner: Runner, step: str) -> Any:
    # Sources can be locked or mid-write, so reading them is worth the most retries.
    @task(retries=3, trigger_rule="all_done")
    def extract() -> Any:
        return _run(runner, step).get("plan")

    return extract()


def _health(failures: Any, linked_by: str | None = None) -> Any:
    """Add the task that is red when the memory system is. Its alert is sent elsewhere."""

    @task(retries=0, on_failure_callback=[])
    def health(failures: Any) -> None:
        for failure in failures or ():
            _log.error("FAIL %s", failure)
        if link := linked_by and get_current_context()["ti"].xcom_pull(linked_by, key="report"):
            _link_to(link)
        if failures:
            raise AirflowFailException(" ".join(failures))

    return health(failures)


def _audit_dag(outline: Outline, runner: Runner) -> DAG:
    report = Asset(name=f"{outline.dag_id}_report", group="memcensus")

    # Its searches are real traffic, so it is never retried, and never run for a past week.
    @task(retries=0)
    def canary() -> None:
        if not is_backfill(get_current_context()):
            _run(runner)

    @task(retries=1)
    def transform(plan: Any) -> None:
        _run(runner, plan=plan)

    @task(retries=1)
    def replay(plan: Any) -> Any:
        return _run(runner, plan=plan)["has_late_build"]

    # Most projects have no late model, and then no process or pod is started for the step.
    @task(retries=1)
    def late_build(plan: Any, has_work: Any) -> None:
        if has_work:
            _run(runner, plan=plan)

    # A failed check is never retried. A bucket that was out of reach is.
    @task(retries=1)
    def validate(plan: Any) -> Any:
        answer = _run(runner, plan=plan)
        get_current_context()["ti"].xcom_push("report", answer["report"])
        _link_to(answer["report"])
        return answer["failures"]

    @task(retries=2, outlets=[report])
    def publish(plan: Any) -> Any:
        answer = _run(runner, plan=plan)
        facts = {key: answer[key] for key in ("week", "as_of", "status")}
        get_current_context()["outlet_events"][report].extra = facts
        _link_to(answer["report"])
        return answer["file"]

    with _dag(
        outline,
        runner,
        outline.dag_id,
        description="Which stored memories ever reach an agent",
        # A bare cron string would give an interval of zero width.
        schedule=CronDataIntervalTimetable(outline.schedule, timezone="UTC"),
        params={
            "week": Param(None, type=_TEXT, description="First day, as YYYY-MM-DD."),
            "as_of": Param(None, type=_TEXT, description="When a copied source was taken."),
            "refresh": Param(False, type="boolean", description="Replace the week's pin."),
        },
    ) as dag:
        plan = _extract(runner, "extract")
        replayed, failures = replay(plan), validate(plan)
        transform(plan) >> replayed
        late_build(plan, replayed) >> failures >> publish(plan)
        # Parallel to publish, so that a failed health check fails the run but is still reported.
        verdict = _health(failures, linked_by="validate")
        if outline.has_canary:
            # A canary that cannot run fails the run through health, and does not stop the audit.
            canary() >> [plan, verdict]
    for name in ("validate", "publish", "health"):
        dag.get_task(name).operator_extra_links = (ReportLink(),)
    return dag


def _extract_dag(outline: Outline, runner: Runner) -> DAG:
    @task(retries=1)
    def check() -> Any:
        return [] if is_backfill(get_current_context()) else _run(runner)["failures"]

    with _dag(
        outline,
        runner,
        f"{outline.dag_id}.extract",
        description="Archives logs and a snapshot between audits, and looks for leaks",
        schedule=CronTriggerTimetable(str(outline.extract_schedule), timezone="UTC"),
    ) as dag:
        _health(_extract(runner, "archive") >> check())
    return dag


def dags_of(outline: Outline, runner: Runner) -> dict[str, DAG]:
    """A system's DAGs, by id."""
    makers = [_audit_dag, _extract_dag] if outline.extract_schedule else [_audit_dag]
    return {dag.dag_id: dag for dag in (make(outline, runner) for make in makers)}


# Each step runs in its task's process.
from memcensus.scheduling.dags import systems  # noqa: E402

for _outline, _runner in systems():
    globals().update(dags_of(Outline(**_outline), _runner))
