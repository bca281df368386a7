"""No chart stops a report, nothing in publishing stops an alert, and a full disk is one line."""

import errno
import json
import os
import resource
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from memcensus import pipeline, publish
from memcensus.alerts import notify
from memcensus.core import files
from memcensus.errors import StepError, describe, full_disk
from memcensus.plan import STEPS, Request
from memcensus.readers.streams import File
from memcensus.report import build, render
from memcensus.transform import dbt
from tests.support.models import without_dbt
from tests.support.stores import AS_OF, NO_REPLAY, WEEK
from tests.support.users import System

# Publishes through the API in a daemonic process, as a Celery worker would.
IN_A_WORKER = """
import multiprocessing, pathlib, resource, sys, memcensus
def work():
    resource.setrlimit(resource.RLIMIT_AS, (32 << 30, 32 << 30))
    config = memcensus.load_config(pathlib.Path("memcensus.yml"))
    memcensus.run_step("publish", config, memcensus.Plan.model_validate_json(sys.argv[1]))
worker = multiprocessing.get_context("fork").Process(target=work, daemon=True)
worker.start(), worker.join(), sys.exit(worker.exitcode)
"""


@pytest.fixture
def leak(tmp_path, configure, webhook):
    """The config and the plan of a week with a leak, which only needs publishing."""
    sources = list(System(users=4, items=5, a_day=5).ask("u0", ["u1-0"]).sources(tmp_path))
    alerts = {"targets": [webhook.target("all")], "heartbeat_url": webhook.target("beat", "http")}
    config = configure(tmp_path, sources, alerts=alerts, **NO_REPLAY)
    plan = pipeline.run_step("extract", config, Request(WEEK, AS_OF))
    with without_dbt():
        for step in STEPS[1:-1]:
            pipeline.run_step(step, config, plan)
    return config, plan


@contextmanager
def files_of_at_most(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_limit_on_virtual_memory_costs_only_the_charts(leak, webhook, tmp_path, home):
    command = [sys.executable, "-c", IN_A_WORKER, leak[1].model_dump_json()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    page = (home / f"reports/{WEEK}/details.html").read_text()
    assert "This chart is missing: the chart library stopped" in page
    (alert,) = webhook.messages
    assert "FAIL owner_isolation" in alert["message"] and "report.html" in alert["message"]


@pytest.mark.parametrize(
    ("module", "name", "error"),
    [(build, "build_report", KeyboardInterrupt), (render, "week_files", ValueError)],
)
def test_a_leak_is_alerted_though_its_report_fails(module, name, error, leak, webhook, monkeypatch):
    def fail(*_):
        raise error

    monkeypatch.setattr(module, name, fail)
    with pytest.raises(error):
        pipeline.run_step("publish", *leak)
    (alert,) = webhook.messages
    assert "FAIL owner_isolation" in alert["message"] and not webhook.pings


def test_a_full_disk_in_publishing_alerts_the_leak_and_no_recovery(leak, webhook, home):
    config, plan = leak
    for _ in range(2):
        # The limit ends with DuckDB's headers. Inside a block, it would tear a write in place.
        with files_of_at_most(3 * 4096), pytest.raises(StepError) as failure:
            pipeline.run_step("publish", config, plan)
        assert str(failure.value).startswith("cannot write") and str(home) in str(failure.value)
        notify.after_crash(config, "publish", failure.value)
    assert [each["message"].split()[0] for each in webhook.messages] == ["FAIL", "CRASH"]
    assert "owner_isolation" in webhook.messages[0]["message"] and not webhook.pings


def test_a_backfill_that_fails_alerts_nobody(leak, webhook, monkeypatch):
    monkeypatch.setattr(build, "build_report", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        publish.publish(leak[0], leak[1].model_copy(update={"is_backfill": True}))
    assert not webhook.messages


WRITERS = {
    "python": lambda path: files.write_atomically(path, "x" * 9000),
    "arrow": lambda path: pq.write_table(pa.table({"n": range(9000)}), path),
    "duckdb": lambda path: duckdb.connect().execute(f"copy (from range(9000)) to '{path}'"),
    "database": lambda path: duckdb.connect(path).execute("create table t as from range(9000)"),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_each_library_s_failed_write_is_one_line_with_the_path(writer, tmp_path):
    with files_of_at_most(100), pytest.raises((OSError, duckdb.Error)) as failure:
        WRITERS[writer](tmp_path / "rows")
    start, _, end = describe(failure.value).partition(f" {tmp_path}/")
    assert start in ("cannot write", "cannot write to the disk of")
    assert end.endswith(": File too large") and "rows" in end and "\\" not in end


@pytest.mark.slow
def test_dbt_s_failed_write_is_one_line_with_the_path(tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "dbt_project.yml").write_text("{name: small, profile: small}")
    output = {"type": "duckdb", "path": str(tmp_path / "rows.duckdb")}
    (project / "profiles.yml").write_text(json.dumps({"small": {"outputs": {"audit": output}}}))
    (project / "models").mkdir()
    (project / "models/numbers.sql").write_text("from range(9000)")
    manifest = dbt._invoke(["parse"], project, tmp_path / "out")
    duckdb.connect(output["path"]).close()
    with files_of_at_most(64), pytest.raises(StepError) as failure:
        dbt._invoke(["run"], project, tmp_path / "out", manifest)
    assert str(failure.value) == f"cannot write to the disk of {tmp_path}/out: File too large"


def test_of_several_disks_the_full_one_is_named(tmp_path, monkeypatch):
    def copy(target, source):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def disk(path):
        free = 0 if path == Path("/full") else 1000
        if len(path.parts) > 2:
            raise FileNotFoundError
        return os.statvfs_result((4096, 4096, 1000, free, free, 9, 9, 9, 0, 255))

    with pytest.raises(OSError, match="No space") as failure:
        copy(Path("/full/new/a"), Path("/roomy/a"))
    monkeypatch.setattr(os, "statvfs", disk)
    expected = "cannot write to the disk of /full/new/a: No space left on device"
    assert describe(failure.value) == expected


def test_a_full_disk_is_not_taken_for_a_bad_source_nor_a_source_s_text_for_a_full_disk(tmp_path):
    (source := tmp_path / "log.jsonl").write_text("{}")
    with pytest.raises(OSError, match="too large"), files_of_at_most(1), File(source).binary():
        (tmp_path / "rows").write_text("rows")
    assert full_disk(ValueError("Could not convert 'No space left on device' to INT")) is None
