"""Each finding's list is whole: it agrees with its sentence, its page and the raw input."""

import os
from datetime import date, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import pytest

from memcensus.plan import Request
from memcensus.report import charts
from memcensus.tools.demo import users
from tests.support import cases, raw_lists
from tests.support.models import quick_run
from tests.support.raw_lists import require_whole_lists
from tests.support.samples import NAMES, sources_of

pytestmark = pytest.mark.slow
SAMPLES = Path(os.environ.get("MEMCENSUS_SAMPLES", Path(__file__).parents[3] / "shared/data"))
CASES = sorted(each.parent for each in SAMPLES.glob("../cases/*/expected.json"))
END = datetime(2026, 3, 30)


@pytest.fixture(autouse=True)
def _without_charts():
    with patch.object(charts, "draw_all", lambda *_: {}):
        yield


@pytest.mark.parametrize("case", CASES, ids=lambda each: each.name)
def test_a_case(case, tmp_path):
    wanted, report = cases.audited(case, tmp_path)
    assert cases.faults(wanted, report) == []
    is_plain = "otlp" not in case.name and (case / "items.csv").exists()
    raw = raw_lists.Raw(case, report) if is_plain else None
    require_whole_lists(report, tmp_path / "home/reports" / report["week"], [case], raw)


def test_the_cases_are_there(samples):
    assert len(CASES) >= 45


@pytest.mark.parametrize("name", NAMES)
def test_a_sample(name, samples, tmp_path, configure):
    sources, request = sources_of(name, samples, tmp_path)
    done = quick_run(configure(tmp_path, sources), request)
    is_plain = (tmp_path / "items.jsonl").exists()
    raw = raw_lists.Raw(tmp_path, done.report, samples / name) if is_plain else None
    compared = require_whole_lists(done.report, done.html_path.parent, [samples / name], raw)
    assert compared == ({"owner_isolation", "stale_served", "low_reach"} if raw else set())


def test_the_many_user_demo_in_a_partial_week_after_a_missing_one_and_redefined(
    tmp_path, configure
):
    users.simulate(tmp_path, END)
    sources = ["items:items.jsonl", "serves:serves.jsonl", "outcomes:outcomes.jsonl"]

    def audit(week, as_of, shared):
        config = configure(tmp_path, sources, owners={"shared": shared})
        done = quick_run(config, Request(week, as_of, refresh=True))
        raw = raw_lists.Raw(tmp_path, done.report, shared=shared)
        compared = require_whole_lists(done.report, done.html_path.parent, [tmp_path], raw)
        return done, compared

    last, shared = date(2026, 3, 23), [users.SHARED_OWNER]
    audit(last - timedelta(14), END - timedelta(14), shared)
    partial, compared = audit(last, END - timedelta(3), shared)
    assert partial.report["partial"] and "owner_isolation" in compared
    whole, compared = audit(last, END, shared)
    assert compared == {"owner_isolation", "stale_served", "few_duplicates"}
    assert "2026-03-16 was not audited" in whole.report["changes"]["reason"]
    redefined, _ = audit(last, END, [])
    leaks = [
        next(x["list"]["rows"] for x in each.report["findings"] if x["id"] == "owner_isolation")
        for each in (partial, whole, redefined)
    ]
    assert leaks[0] < leaks[1] < leaks[2]
