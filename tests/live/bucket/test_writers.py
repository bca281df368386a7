"""Writers that race, are killed or lose the server."""

import json
import subprocess
import sys
import threading

import pytest

from memcensus import pipeline
from memcensus.errors import InputError, StepError
from memcensus.plan import STEPS, Request
from memcensus.storage import lease
from tests.support.models import without_dbt
from tests.support.s3_site import DAYS_7, extracting, log, served
from tests.support.stores import AS_OF, WEEK

pytestmark = pytest.mark.slow


def test_racing_writers_lose_nothing(site):
    writers = [extracting(site, name) for name in "abcd"]
    assert [each.wait() for each in writers] == [0] * 4
    assert served(site) == sorted("abcd" * 3)


@pytest.mark.parametrize("name", ["manifest.spare.json", "manifest.json"])
def test_a_writer_that_is_overtaken_at_its_commit_redoes_its_load(site, name):
    """As after a pause that outlasts its lock: only the conditional write protects the rival."""
    pipeline.run_extract(site.configure([log(site.folder, "a")]), None)
    rivals = []

    def overtake(method, path):
        if method == "PUT" and path.endswith(name) and not rivals:
            code = "from memcensus.storage import lease; lease.EXPIRY_SECONDS = -1"
            rivals.append(extracting(site, "b", code))
            rivals[0].wait()

    site.proxy.before = overtake
    pipeline.run_extract(site.configure([log(site.folder, "c")]), None)
    assert rivals[0].wait() == 0
    assert served(site) == sorted("abc" * 3)


def test_a_commit_whose_answer_is_lost_counts_once(site):
    pipeline.run_extract(site.configure([log(site.folder, "a")]), None)
    faults = [True]
    site.proxy.after = lambda how, x: (
        how == "PUT" and "manifest.json" in x and faults and faults.pop()
    )
    pipeline.run_extract(site.configure([log(site.folder, "b")]), None)
    assert not faults
    assert len(json.loads(site.read("archive/manifest.json"))["loads"]) == 2


@pytest.mark.parametrize("name", [".parquet", "manifest.spare.json"])
def test_a_killed_writer_leaves_nothing_visible_and_its_lock_expires(site, name, monkeypatch):
    pipeline.run_extract(site.configure([log(site.folder, "a")]), None)
    site.proxy.after = lambda how, path: how == "PUT" and path.endswith(name) and writer.kill()
    writer = extracting(site, "b")
    assert writer.wait() == -9
    site.proxy.after = lambda *_: False
    assert site.read(".lock")
    assert served(site) == ["a"] * 3
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 2)
    pipeline.run_extract(site.configure([log(site.folder, "b")]), None)
    assert served(site) == sorted("ab" * 3)


def test_a_store_that_ignores_conditions_is_refused_before_any_load(site):
    site.proxy.ignores_conditions = True
    with pytest.raises(InputError, match="does not honour conditional writes"):
        pipeline.run_extract(site.configure([log(site.folder, "a")]), None)
    assert site.names() == {".lock"}


@without_dbt()
def test_a_publish_that_loses_the_server_keeps_the_last_report_and_a_retry_mends_it(audited):
    week = WEEK + 2 * DAYS_7
    plan = pipeline.run_step("extract", audited.config, Request(week, AS_OF + 2 * DAYS_7))
    for step in STEPS[1:-1]:
        pipeline.run_step(step, audited.config, plan)
    kept = ("reports/index.html", f"reports/{WEEK + DAYS_7}/report.json")
    before = list(map(audited.read, kept))
    for last in (f"{week}/items.html", f"{week}/report.json"):
        stopped = threading.Event()

        def stop(method, path, last=last, stopped=stopped):
            if method == "PUT" and path.endswith(last):
                stopped.set()
            return stopped.is_set()

        audited.proxy.before = stop
        with pytest.raises(StepError, match=f"cannot reach {audited.url} "):
            pipeline.run_step("publish", audited.config, plan)
        assert list(map(audited.read, kept)) == before
        assert not {f"reports/{week}/{x}.json" for x in ("report", "summary")} & audited.names()
    audited.proxy.before = lambda *_: False
    published = pipeline.run_step("publish", audited.config, plan)
    assert json.loads(audited.read(f"reports/{week}/report.json")) == published.report
    assert str(week).encode() in audited.read("reports/index.html")
    assert not any(name.startswith("work/") for name in audited.names())


def test_two_publishers_at_once_both_reach_the_index(audited):
    weeks, runs = [WEEK + n * DAYS_7 for n in (2, 3)], []
    with without_dbt():
        for week in weeks:
            plan = pipeline.run_step("extract", audited.config, Request(week, AS_OF + 3 * DAYS_7))
            for step in STEPS[1:-1]:
                pipeline.run_step(step, audited.config, plan)
            runs.append(plan.model_dump_json())
    code = (
        "import sys, pathlib; from memcensus import config, pipeline, plan; "
        "pipeline.run_step('publish', config.load_config(pathlib.Path(sys.argv[1])), "
        "plan.Plan.model_validate_json(sys.argv[2]))"
    )
    publishers = []
    for plan in runs:
        audited.machine()
        publishers.append(subprocess.Popen([sys.executable, "-c", code, audited.file, plan]))
    assert [each.wait() for each in publishers] == [0, 0]
    for week, other in (weeks, weeks[::-1]):
        assert f"{week}/report.html".encode() in audited.read("reports/index.html")
        assert f"../{other}/report.html".encode() in audited.read(f"reports/{week}/report.html")
