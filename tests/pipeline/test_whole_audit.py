"""One audit through every step, and dbt's unit tests on its warehouse."""

import shutil

import pytest

from memcensus import Request, run
from memcensus.transform import dbt
from tests.support.stores import AS_OF, WEEK, checks, healthy_system, values


@pytest.fixture(scope="module")
def audited(tmp_path_factory, configure):
    folder = tmp_path_factory.mktemp("whole")
    config = configure(folder, healthy_system(folder)[1])
    return config, run(config, Request(WEEK, AS_OF))


@pytest.mark.fast
def test_a_healthy_week_is_published(audited):
    _, published = audited
    figures = values(published.report)
    assert (figures["corpus.live"], figures["brief.slots"]) == (9, 60)
    assert (figures["brief.coverage"], figures["brief.served_then_deleted"]) == (5 / 9, 1)
    keys = checks(published.report)["keys_unique"]
    assert keys["status"] == "pass" and keys["examined_rows"] > 10
    assert published.exit_code == 0 and "have held 56% of them" in published.html_path.read_text()


def test_the_dbt_unit_tests_pass(audited, tmp_path):
    config, _ = audited
    copy = shutil.copy(config.home / "warehouse.duckdb", tmp_path / "warehouse.duckdb")
    results = dbt.run(["test", "--select", "test_type:unit"], copy, config, lambda _: None)
    assert len(results) > 40
    assert [each.message for each in results if each.status != "pass"] == []
