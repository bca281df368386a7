"""The results of a run's checks, which validate saves beside its warehouse for publish."""

from pathlib import Path

from pydantic import TypeAdapter

from memcensus import warehouse
from memcensus.config import Config
from memcensus.core import files
from memcensus.errors import IntegrityError, StepError
from memcensus.plan import Plan
from memcensus.project.checks import Verdict

_RESULTS = TypeAdapter(list[Verdict])


def clear(config: Config, plan: Plan) -> None:
    _results_path(config, plan).unlink(missing_ok=True)


def save(config: Config, plan: Plan, results: list[Verdict]) -> None:
    """It raises if an integrity check has failed."""
    files.write_atomically(_results_path(config, plan), _RESULTS.dump_json(results).decode())
    _require_integrity(results)


def passed_results(config: Config, plan: Plan) -> list[Verdict]:
    """The saved results of a run that may be published."""
    path = _results_path(config, plan)
    if not path.exists():
        raise StepError("this run has no validation results; run transform and validate again")
    results = _RESULTS.validate_json(path.read_bytes())
    _require_integrity(results)
    return results


def _results_path(config: Config, plan: Plan) -> Path:
    return warehouse.path_for(config, plan).with_name("checks.json")


def _require_integrity(results: list[Verdict]) -> None:
    broken = [each for each in results if each.kind == "integrity" and each.is_failure]
    if broken:
        causes = "; ".join(f"{each.id} failed: {each.observed or each.reason}" for each in broken)
        raise IntegrityError(f"{causes}. {broken[0].advice}")
