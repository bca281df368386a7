"""What each task does, with JSON in and out. The DAG calls it, and so does `memcensus step`."""

import logging
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from pydantic import Field

from memcensus import pipeline
from memcensus.alerts import digest, notify
from memcensus.config import Config, salvage_config
from memcensus.core import clock, commands, connections, formatting
from memcensus.core.progress import log
from memcensus.core.yaml_models import Strict, suggestion, validated
from memcensus.errors import InputError, IntegrityError, MemcensusError, describe
from memcensus.plan import Plan, Request
from memcensus.project.checks import Verdict
from memcensus.scheduling.systems import System
from memcensus.storage import urls

Answer = dict[str, Any]
_log = logging.getLogger("memcensus")


class Given(Strict):
    """A step's input. docs/guides/deployment.md says which step takes what."""

    week: str | None = None
    as_of: str | None = None
    refresh: bool = False
    backfill: bool = False
    plan: str | None = None
    cleared: bool = False
    # Where the reports are served, unless the config says.
    report_url: str | None = None
    # For an alert: the task that failed, and why.
    task: str | None = None
    cause: str | None = None
    # From a thin DAG file.
    connections: dict[str, dict[str, Any] | str] | None = Field(None, repr=False)
    outline: dict[str, Any] | None = None

    def request(self) -> Request:
        week, as_of = clock.parse_week(self.week), clock.parse_as_of(self.as_of)
        return Request(week, as_of, self.refresh, self.backfill)

    def required(self, key: str) -> str:
        if not (value := getattr(self, key)):
            raise InputError(f"this step's input has no {key}; start again from extract")
        return str(value)


def answer(system: System, name: str, data: object) -> Answer:
    """A failure is an answer too: its `error`, its exit `code`, and whether to `retry`."""
    try:
        if name not in _STEPS:
            raise InputError(f"unknown step {name!r}; {suggestion(name, _STEPS)}")
        given = validated(Given, data, "the step's input")
        with connections.handed_over(given.connections):
            return {"step": name} | _STEPS[name](system, given)
    except Exception as error:
        return failure(name, error)


def failure(name: str, error: Exception) -> Answer:
    is_known = isinstance(error, MemcensusError)
    if not is_known:  # the frames alone: a library's message may hold a password
        _log.error("%s", "".join(traceback.format_tb(error.__traceback__)).rstrip())
    for line in (describe(error), *getattr(error, "__notes__", ())):
        _log.error("%s", line)
    return {
        "step": name,
        "error": describe(error),
        "code": error.exit_code if isinstance(error, MemcensusError) else 3,
        "retry": not isinstance(error, InputError | IntegrityError),
    }


def _warn(problems: list[str]) -> None:
    for problem in problems:
        _log.warning("%s", problem)


def _canary(system: System, _: Given) -> Answer:
    from memcensus.tools.canary import output
    from memcensus.tools.canary.canary import run_canary

    config = system.config()
    log(verdict := output.verdict(run_canary(config, lambda _: None, system.file.parent)))
    _warn(notify.after_step(config, "canary"))
    return {"verdict": verdict}


def _note_old_dag_file(system: System, given: Given) -> None:
    now = system.dag_settings()
    if changed := [key for key, then in (given.outline or {}).items() if now.get(key) != then]:
        cure = "Run `memcensus airflow install --thin` again."
        _warn([f"The config and the DAG file differ in {', '.join(changed)}. {cure}"])


def _extract(system: System, given: Given) -> Answer:
    config = system.config()
    _note_old_dag_file(system, given)
    plan = pipeline.run_step("extract", config, given.request())
    _warn(plan.notes)
    return {"plan": plan.model_dump_json()}


def _archive(system: System, given: Given) -> Answer:
    config = system.config()
    _note_old_dag_file(system, given)
    _warn(pipeline.archive(config, given.request().as_of))
    return {}


def _later_step(name: str, system: System, given: Given) -> tuple[Config, Plan, Any]:
    try:
        plan = Plan.model_validate_json(given.required("plan"))
    except ValueError:
        raise InputError("this step's plan is not one that extract gave") from None
    # The plan holds the rest of the config, so breaking the file mid-run has no effect.
    config = salvage_config(system.file, connections=True)
    return config, plan, pipeline.run_step(name, config, plan, cleared=given.cleared)


def _build(name: str, system: System, given: Given) -> Answer:
    _later_step(name, system, given)
    return {}


def _replay(system: System, given: Given) -> Answer:
    *_, has_late_build = _later_step("replay", system, given)
    return {"has_late_build": has_late_build}


def _report_address(config: Config, plan: Plan, given: Given) -> str:
    return digest.address(config, f"{plan.week}/report.html", given.report_url)


def _failures(config: Config, results: list[Verdict]) -> list[str]:
    """Log each problem. Airflow shows and forwards these, so they are as private as an alert."""
    failures = []
    for each in (x for x in results if x.status not in ("pass", "skipped")):
        found = formatting.plain(f"{each.id}: {each.counts or each.reason}")
        advice = commands.runnable(each.advice or "", config.flags())
        level = logging.ERROR if each.is_failure else logging.WARNING
        _log.log(level, "%s %s %s", each.status.upper(), found, advice)
        failures += [found] * each.is_failure
    return failures


def _validate(system: System, given: Given) -> Answer:
    config, plan, results = _later_step("validate", system, given)
    return {"failures": _failures(config, results), "report": _report_address(config, plan, given)}


def _check(system: System, _: Given) -> Answer:
    found = pipeline.check_archive(config := system.config())
    _warn(found.problems + [x.reason for x in found.results if x.blind_spot and x.reason])
    return {"failures": _failures(config, found.results)}


def _publish(system: System, given: Given) -> Answer:
    config, plan, published = _later_step("publish", system, given)
    facts = {key: published.report[key] for key in ("week", "as_of", "status")}
    return facts | {
        "file": urls.shown(published.html_path),
        "report": _report_address(config, plan, given),
    }


def _alert(system: System, given: Given) -> Answer:
    week = None
    with suppress(InputError):  # a mistyped week may be the very cause
        week = given.request().named_week
    config, cause = salvage_config(system.file, connections=True), given.required("cause")
    # Airflow's own errors have not been through `describe`, which hides passwords in URLs.
    cause = describe(MemcensusError(cause))
    _warn(notify.after_crash(config, given.required("task"), cause, week))
    return {}


_STEPS: dict[str, Callable[[System, Given], Answer]] = {
    "canary": _canary,
    "extract": _extract,
    "archive": _archive,
    "check": _check,
    "transform": partial(_build, "transform"),
    "replay": _replay,
    "late_build": partial(_build, "late_build"),
    "validate": _validate,
    "publish": _publish,
    "alert": _alert,
}
