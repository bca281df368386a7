"""Each check passes on a healthy warehouse, and fails once that is corrupted."""

import os
import shutil
from contextlib import closing
from functools import partial

import pyarrow as pa
import pytest

from memcensus import warehouse
from memcensus.core import sql
from memcensus.errors import IntegrityError, StepError
from memcensus.extract import extract
from memcensus.pipeline import warm_process
from memcensus.plan import Request
from memcensus.project.checks import Override
from memcensus.publish import publish
from memcensus.transform import transform
from memcensus.validate import gx, validate
from tests.support.stores import AS_OF, WEEK, fingerprint, healthy_system


@pytest.fixture(scope="module")
def built(tmp_path_factory, configure):
    folder = tmp_path_factory.mktemp("built")
    config = configure(folder, healthy_system(folder)[1])
    plan = extract(config, Request(WEEK, AS_OF))
    transform(config, plan)
    return config, plan


@pytest.fixture
def corrupt(built, request):
    """A copy of the built run, with a statement applied to its warehouse."""
    config, original = built

    def run(statement, **overrides):
        plan = original.model_copy(update={"run_id": f"copy-{id(request)}"})
        path = warehouse.path_for(config, plan)
        path.parent.mkdir(exist_ok=True)
        shutil.copy(warehouse.path_for(config, original), path)
        with closing(sql.connect(path)) as db:
            db.execute(statement)
        changed = {name: Override(**fields) for name, fields in overrides.items()}
        return config.model_copy(update={"checks": changed}), plan

    return run


def statuses(run):
    return {result.id: result.status for result in validate(*run)}


def test_a_healthy_system_passes(corrupt):
    found = statuses(corrupt("select 1"))
    assert set(found.values()) <= {"pass", "skipped"}
    for check in [*(row[0] for row in BROKEN), *(row[0] for row in UNWELL)]:
        assert found[check] == "pass"


BROKEN = [
    ("extract_reconciles", "update audit.ledger set read = read + 1 where table_name = 'serves'"),
    ("extract_reconciles", "update audit.files set is_intact = false where table_name = 'items'"),
    ("corpus_partition", "update exposure_summary set no_record = no_record + 1"),
    ("corpus_partition", "update exposure_summary set live_union = null, no_record = null"),
    ("corpus_partition", "delete from exposure_by_kind where kind = 'person'"),
    ("deleted_chunk_accounting", "update surface_summary set served_then_deleted = 0"),
    (
        "deleted_chunk_accounting",  # as if the log had been joined to the corpus first
        "update surface_summary set served_then_deleted = 0, distinct_items = distinct_live",
    ),
    ("deleted_chunk_accounting", "update audit.loads set snapshot_items = 10"),
    ("slot_accounting", "delete from week_items where not is_live"),
    ("keys_unique", "update audit.dbt_tests set status = 'fail', failures = 1"),
    ("shares_in_range", "update week_summary set top10_share = 1.01"),
    ("slot_accounting", "drop table week_days"),
]
UNWELL = [
    ("logged_vs_delivered", "fail", "update delivery_requests set mismatched_slots = 1"),
    ("frozen_top", "warn", "update week_items set organic_request_share = 1 where item_id = '1'"),
    ("pool_exhausted", "warn", "update pool_summary set never_served = 0"),
    ("pool_exhausted", "warn", "update pool_summary set never_served = 0, eligible = 0"),
]


@pytest.mark.parametrize(("check", "statement"), BROKEN)
def test_a_failed_integrity_check_keeps_the_last_report(check, statement, corrupt, built):
    reports = built[0].home / "reports"
    if not reports.exists():
        good = corrupt("select 1")
        validate(*good)
        publish(*good)
    before = fingerprint(reports)
    run = corrupt(statement)
    for step in (validate, publish):
        with pytest.raises(IntegrityError, match=f"{check} failed"):
            step(*run)
    assert fingerprint(reports) == before


@pytest.mark.parametrize(("check", "status", "statement"), UNWELL)
def test_a_failed_health_check_is_published(check, status, statement, corrupt):
    run = corrupt(statement)
    assert statuses(run)[check] == status
    published = publish(*run)
    first = published.report["checks"][0]
    assert (first["id"], published.report["status"]) == (check, status)
    assert first["observed"] and first["why"] and first["advice"] and first["sample"]
    assert published.exit_code == (1 if status == "fail" else 0)


@pytest.mark.parametrize(
    ("override", "status"),
    [
        ({"severity": "fail"}, "fail"),
        ({"severity": "off"}, "skipped"),
        ({"threshold": 1.1}, "pass"),
        ({"exceptions": [{"subject": "1", "reason": "the house rules"}]}, "pass"),
        ({"exceptions": [{"subject": "2", "reason": "another item"}]}, "warn"),
    ],
)
def test_the_config_tunes_a_health_check(override, status, corrupt):
    assert statuses(corrupt(UNWELL[1][2], frozen_top=override))["frozen_top"] == status


@pytest.mark.parametrize(
    "statement",
    ["delete from delivery_requests", "update delivery_requests set mismatched_slots = null"],
)
def test_nothing_to_examine_is_not_a_pass(statement, corrupt):
    assert statuses(corrupt(statement))["logged_vs_delivered"] == "skipped"


@pytest.mark.slow
@pytest.mark.parametrize(
    "expectation",
    [
        {"type": "expect_column_values_to_be_uniqe", "kwargs": {"column": "a"}},
        {"type": "expect_column_values_to_be_unique", "kwargs": {"column": "absent"}},
    ],
)
def test_a_misspelt_expectation_is_an_error(expectation):
    (outcome,) = gx.Runner().run("t", [expectation], pa.table({"a": [1]}), {})
    assert outcome.error and not outcome.success


def test_a_failure_crosses_from_the_early_process(corrupt):
    early = warm_process.started(validate, gx.load_library)
    with early as check, pytest.raises(IntegrityError, match="shares_in_range"):
        check(*corrupt("update week_summary set top10_share = 2"), print)


def test_an_early_process_that_dies_is_named(built):
    early = warm_process.started(validate, partial(os._exit, 9))
    with early as check, pytest.raises(StepError, match="process died"):
        check(*built, print)
