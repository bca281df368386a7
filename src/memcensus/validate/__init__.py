"""Step 5: run the checks on the run's warehouse. A failed integrity check stops publication."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from memcensus import warehouse
from memcensus.config import Config
from memcensus.core import formatting
from memcensus.core.progress import Progress, log
from memcensus.core.sql import Connection, identifier
from memcensus.plan import Plan
from memcensus.project import checks, suites
from memcensus.project.checks import Check, Override, Verdict
from memcensus.validate import for_alerts, gx, loads
from memcensus.warehouse import check_results, failing_rows, own_tests, portable
from memcensus.warehouse.evidence import Evidence
from memcensus.warehouse.system import System

SAMPLE_ROWS = 100
# These have an answer for no rows: a count or a sum is 0, and a value that must occur is missing.
_JUDGES_NO_ROWS = re.compile(r"expect_table_|_(count|sum)_|_to_exist|_to_(contain|equal)_set")


@dataclass
class _Findings:
    examined: int = 0
    is_judged: bool = False
    failing: list[dict[str, Any]] = field(default_factory=list)
    failed_expectations: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


@dataclass
class _Inputs:
    db: Connection
    by_check: suites.Suites
    new: loads.NewLoads
    folder: Path

    def of(
        self, check_id: str, check: Check, override: Override
    ) -> Iterator[tuple[str, list[suites.Expectation], Callable[[], pa.Table]]]:
        """Each table that a check examines, its expectations, and a function that reads it."""
        new, excepted = self.new, [each.subject for each in override.exceptions]
        load_ids = new.blocking if check.kind == "integrity" else new.examined
        for table, expectations in self.by_check[check_id].items():
            if loads.is_archived(table):
                yield table, expectations, partial(new.rows, table, load_ids, excepted)
            else:
                yield table, expectations, partial(_read, self.db, table, check, override)
        for table, expectations in self.by_check.get(check.takes_over or "", {}).items():
            yield table, expectations, partial(new.rows, table, load_ids - new.blocking, excepted)


def validate(config: Config, plan: Plan, progress: Progress = log) -> list[Verdict]:
    check_results.clear(config, plan)
    progress("loading Great Expectations")
    runner = gx.Runner()
    results, folder = [], warehouse.path_for(config, plan).parent
    progress("making the checks")
    with closing(warehouse.open_built(config, plan, read_only=False)) as db:
        portable.store_views(db, late=False)
        evidence, by_check = Evidence(db), suites.load(config.project)
        if plan.is_check:
            by_check = {x: by_check[x] for x in checks.urgent(config.project)}
        with closing(loads.NewLoads(db, config, plan, by_check)) as new:
            for check_id in by_check:
                inputs = _Inputs(db, by_check, new, folder)
                results.append(_judge(check_id, config, plan, inputs, evidence, runner))
        results += [_of_test(db, each, config, evidence, folder) for each in own_tests.read(db)]
    check_results.save(config, plan, results)
    made = sum(result.status != "skipped" for result in results)
    progress(f"{formatting.things(made, 'check')} made, {len(results) - made} skipped")
    return results


def _judge(
    check_id: str,
    config: Config,
    plan: Plan,
    inputs: _Inputs,
    evidence: Evidence,
    runner: gx.Runner,
) -> Verdict:
    check, override = (
        checks.catalog(config.project)[check_id],
        config.checks.get(check_id, Override()),
    )
    threshold = config.threshold(check_id)
    result = Verdict(
        id=check_id,
        kind=check.kind,
        title=check.title,
        status="skipped",
        threshold=threshold,
        is_urgent=check.urgent,
        exceptions=[x.model_dump(mode="json", exclude_none=True) for x in override.exceptions],
    )
    # These rows have no time of their own, so an exception covers the weeks that it reaches into.
    standing = [x for x in override.exceptions if (x.until or plan.week) >= plan.week]
    override = override.model_copy(
        update={"exceptions": [] if check.applies_own_exceptions else standing}
    )
    basis = evidence.weakest(check.needs)
    if override.severity in ("off", False):
        result.reason = checks.OFF
        return result
    if not basis.is_measurable:
        result.reason = basis.reason
        return result

    found = _Findings()
    parameters = {} if threshold is None else {check_id: threshold}
    for table, expectations, read in inputs.of(check_id, check, override):
        try:
            rows = read()
        except duckdb.Error as error:
            found.errors.append(f"cannot read {table}: {str(error).splitlines()[0]}")
            continue
        _examine(found, table, rows, expectations, parameters, runner)

    result.examined_rows, result.failing_rows = found.examined, len(found.failing)
    if found.errors:
        result.status, result.reason = "error", found.errors[0]
    elif found.failed_expectations:
        # A table with a column `severity` only warns while all its failing rows say so.
        is_mild = {row.get("severity") for row in found.failing} == {"warn"}
        severity = override.severity or ("warn" if is_mild else check.severity)
        result.status = "warn" if severity == "warn" else "fail"
        words = System(inputs.db).words()
        result.observed = _describe(check, found, threshold, words)
        result.counts = for_alerts.counts(check, found.failing, threshold, words) or result.observed
        result.problem = for_alerts.problem(check, found.failing, threshold, words)
        result.subjects = for_alerts.subjects(check, found.failing)
        result.sample = [
            {column: row[column] for column in check.sample} if check.sample else row
            for row in found.failing[:SAMPLE_ROWS]
        ]
        if len(found.failing) > SAMPLE_ROWS:
            failing_rows.save(inputs.folder, check_id, found.failing, check.sample)
    elif not (proof := evidence.weakest(check.passes_with)).is_measurable:
        result.reason = proof.reason
        if check.blind_spot and not evidence.weakest([check.blind_spot.without]).is_measurable:
            result.blind_spot = check.blind_spot.headline
    elif found.is_judged or check.lists_faults:
        result.status = "pass"
    else:
        result.reason = "No row is left to examine." if override.exceptions else check.when_empty
    if result.status not in ("pass", "skipped"):
        result.why, result.advice = check.why, check.advice
    return result


def _of_test(
    db: Connection, test: own_tests.OwnTest, config: Config, evidence: Evidence, folder: Path
) -> Verdict:
    check, severity = test.check, config.checks.get(test.id, Override()).severity
    result = Verdict(
        id=test.id, kind=check.kind, title=check.title, problem=check.problem, status="skipped"
    )
    basis = evidence.weakest(check.needs)
    if severity in ("off", False):
        result.reason = checks.OFF
    elif test.status == "error":
        result.status, result.reason = "error", test.message
    elif not basis.is_measurable:
        result.reason = basis.reason
    elif test.status == "pass":
        result.status = "pass"
    else:
        result.status = "warn" if (severity or test.status) == "warn" else "fail"
        result.failing_rows = test.failures
        result.counts = result.observed = (
            f"It found {formatting.things(test.failures, 'faulty row')}."
        )
        if test.relation:
            rows = db.sql(f"from {test.relation} order by all").to_arrow_table()
            if "title" in rows.column_names and not config.report.titles:
                rows = rows.drop_columns("title")
            result.sample = list(map(formatting.jsonable, rows[:SAMPLE_ROWS].to_pylist()))
            failing_rows.save_table(folder, test.id, rows)
    if result.status not in ("pass", "skipped"):
        result.why, result.advice = check.why, check.advice
    return result


def _read(db: Connection, table: str, check: Check, override: Override) -> pa.Table:
    query = f"select * from {identifier(table)}"
    excepted = []
    if check.subject and override.exceptions:
        query += f" where not coalesce(list_contains(?, {check.subject}::varchar), false)"
        named = [each.subject for each in override.exceptions]
        excepted = [named + [x for each in named for x in check.former_subjects.get(each, [])]]
    return db.sql(f"{query} order by {check.sample_order}", params=excepted).to_arrow_table()


def _examine(
    found: _Findings,
    table: str,
    rows: pa.Table,
    expectations: list[suites.Expectation],
    parameters: dict[str, float],
    runner: gx.Runner,
) -> None:
    # An empty table or an all-NULL column would pass nearly anything else, so it is not examined.
    runnable = [
        each
        for each in expectations
        if (len(rows) and not _is_blank(rows, each))
        or (_JUDGES_NO_ROWS.search(each["type"]) and not loads.is_archived(table))
    ]
    if not runnable:
        return
    found.examined += len(rows)
    found.is_judged = True
    outcomes = runner.run(table, runnable, rows, parameters)
    found.errors += [f"{each.label}: {each.error}" for each in outcomes if each.error]
    found.failed_expectations += sorted(each.label for each in outcomes if not each.success)
    if loads.is_archived(table):
        found.failing += loads.faults(table, rows, outcomes)
    elif failing := sorted({row for each in outcomes for row in each.failing_rows}):
        found.failing += map(formatting.jsonable, rows.take(failing).to_pylist())


def _is_blank(rows: pa.Table, expectation: suites.Expectation) -> bool:
    column = expectation.get("kwargs", {}).get("column")
    is_about_nulls = "null" in expectation["type"]
    return (
        not is_about_nulls and column in rows.column_names and rows[column].null_count == len(rows)
    )


def _describe(
    check: Check, found: _Findings, threshold: float | None, words: dict[str, str]
) -> str:
    if check.seen and found.failing:
        return check.describe(found.failing, threshold, words)
    broken = [row for row in found.failing if "identity" in row]
    sides = [
        f"{row['identity']} ({row['left_side']} against {row['right_side']})" for row in broken
    ]
    return ", ".join(sides[:3] or found.failed_expectations)
