"""A real scheduler, two Celery workers and a browser, over two systems and a broken config."""

import json
import shutil
from datetime import datetime, timedelta

import httpx
import pytest
import yaml

from memcensus.core import clock
from tests.live.cluster import SERVICES, Cluster, wait_for
from tests.support.postgres import running_postgres
from tests.support.servers import Webhook
from tests.support.stores import NO_REPLAY, NoxStore, write_lines

# The interval that unpausing starts: the last one that ended at 03:00 on a Monday.
_THEN = clock.now() - timedelta(hours=3)
WEEK = _THEN.date() - timedelta(days=_THEN.weekday() + 7)


def add_system(cluster, name, drops, **settings):
    store = NoxStore(cluster.folder / f"{name}.db", wal=True)
    store.chunks(range(1, 11), access_count=1, last_accessed_at=str(clock.now()))
    store.chunk(11, source_file="memory/entities/new.md", importance=1, created_at=str(clock.now()))
    sent = []
    for number in range(56):
        when = clock.midnight(WEEK) + timedelta(hours=6 * number - 7 * 24)
        items = [1 + number % 10, 1 + (number + 1) % 10]
        store.brief(f"b{number}", when, items)
        sent.append({"brief_id": f"b{number}", "item_ids": items[:1] if number in drops else items})
    deliveries = write_lines(cluster.folder / f"{name}.jsonl", sent)
    config = {
        "name": name,
        "sources": [store.source, f"deliveries:{deliveries}"],
        "alerts": {"targets": ["${conn:ops}"], "report_url": f"{cluster.url}/memcensus/{name}"},
    }
    (cluster.folder / "configs" / f"{name}.yml").write_text(
        yaml.safe_dump(config | NO_REPLAY | settings)
    )
    return store


def runs(cluster, dag):
    return cluster.api.get(f"/api/v2/dags/{dag}/dagRuns").json().get("dag_runs", [])


def finished(cluster, dag, count=1):
    def states():
        found = runs(cluster, dag)
        done = len(found) >= count and all(run["state"] in ("success", "failed") for run in found)
        return done and found

    return wait_for(f"{dag} to finish", states)


def unpause(cluster, dag):
    change = {"url": f"/api/v2/dags/{dag}", "json": {"is_paused": False}}
    wait_for(f"{dag} to be parsed", lambda: cluster.api.patch(**change).is_success)


def tasks(cluster, run):
    path = f"/api/v2/dags/{run['dag_id']}/dagRuns/{run['dag_run_id']}/taskInstances"
    return {
        task["task_id"]: task["state"] for task in cluster.api.get(path).json()["task_instances"]
    }


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not on PATH")
    with running_postgres() as url, Webhook() as webhook:
        cluster = Cluster(tmp_path_factory.mktemp("live"), url)
        cluster.webhook = webhook
        cluster.stores = [
            add_system(cluster, "well", [], extract_schedule="0 2 * * *"),
            add_system(cluster, "faulty", [40]),
            add_system(cluster, "typo", [], sorces=[]),
        ]
        try:
            cluster.start()
            secret = {"connection_id": "ops", "conn_type": "generic"}
            secret["password"] = webhook.target("s3cret")
            cluster.api.post("/api/v2/connections", json=secret).raise_for_status()
            for name in ("well", "faulty"):
                unpause(cluster, f"memcensus_{name}")
            cluster.first = {n: finished(cluster, f"memcensus_{n}")[0] for n in ("well", "faulty")}
            yield cluster
        finally:
            cluster.stop()


def alerts(cluster, name):
    return [each for each in cluster.webhook.messages if f"memcensus {name}:" in each["title"]]


def test_the_faulty_system_ends_failed_and_alerts_exactly_once(live):
    assert [run["state"] for run in live.first.values()] == ["success", "failed"]
    assert tasks(live, live.first["faulty"])["publish"] == "success"
    for worker in ("worker0", "worker1"):
        assert "succeeded" in (live.folder / "logs" / f"{worker}.log").read_text()
    events = live.api.get("/api/v2/assets/events").json()["asset_events"]
    assert sorted(event["extra"]["status"] for event in events) == ["fail", "pass"]

    again = {"logical_date": None, "conf": {"week": str(WEEK)}}
    live.api.post("/api/v2/dags/memcensus_faulty/dagRuns", json=again).raise_for_status()
    assert [run["state"] for run in finished(live, "memcensus_faulty", 2)] == ["failed"] * 2
    (alert,) = alerts(live, "faulty")
    assert "FAIL logged_vs_delivered" in alert["message"] and alerts(live, "well") == []
    assert live.api.get(alert["message"].split("Report: ")[1]).status_code == 200


def test_a_broken_config_fails_alone_and_says_so(live):
    for dag in ("memcensus_typo", "memcensus_well.extract"):
        unpause(live, dag)
    assert finished(live, "memcensus_typo")[0]["state"] == "failed"
    assert (
        "did you mean 'sources'"
        in wait_for("the alert", lambda: alerts(live, "typo"))[0]["message"]
    )
    live.api.post("/api/v2/dags/memcensus_well.extract/dagRuns", json={"logical_date": None})
    assert {run["state"] for run in finished(live, "memcensus_well.extract")} == {"success"}


def test_an_airflow_backfill_reads_no_source(live):
    live.stores[0].path.rename(live.folder / "moved.db")
    start = datetime.combine(WEEK - timedelta(days=7), datetime.min.time())
    span = {"from_date": clock.iso(start), "to_date": clock.iso(start + timedelta(days=1))}
    live.api.post("/api/v2/backfills", json={"dag_id": "memcensus_well", **span}).raise_for_status()
    assert {run["state"] for run in finished(live, "memcensus_well", 2)} == {"success"}
    report = json.loads(
        (live.folder / f"homes/well/reports/{start.date()}/report.json").read_text()
    )
    assert report["figures"]["brief.week.requests"]["value"] == 28
    assert report["figures"]["corpus.live"]["basis"] == "estimate"


def test_reports_are_behind_the_login_and_nothing_else_is_served(live):
    page = f"/memcensus/faulty/{WEEK}/report.html"
    beside = [page.replace("report.html", x) for x in ("items.html", "lists/week_items.csv")]
    assert {httpx.get(live.url + x).status_code for x in (page, *beside, "/memcensus/")} == {401}
    assert {live.api.get(each).status_code for each in beside} == {200}
    assert f'href="faulty/{WEEK}/report.html"' in live.api.get("/memcensus/").text
    home = live.folder / "homes/faulty"
    (home / "reports/link.json").symlink_to(home / "archive/manifest.json")
    for outside in ("link.json", "%2e%2e/alerts.json", "..%2falerts.json", f"{home}/alerts.json"):
        assert live.api.get(f"/memcensus/faulty/{outside}").status_code == 404


def test_a_script_runs_only_by_its_hash_or_in_a_sandbox(live):
    report, items, lineage = (
        live.api.get(f"/memcensus/faulty/{page}").headers["Content-Security-Policy"]
        for page in (f"{WEEK}/report.html", f"{WEEK}/items.html", "lineage/index.html")
    )
    assert "script-src" not in report
    assert items.startswith("default-src 'none'; script-src 'sha256-")
    assert lineage.startswith("sandbox allow-scripts; default-src 'none';")


def test_a_browser_sees_the_report_inside_airflow(live, browser):
    page = browser.new_page(viewport={"width": 1300, "height": 900})
    page.set_default_timeout(120_000)
    page.goto(live.url)
    page.locator("input[name=username]").fill("admin")
    page.locator("input[name=password]").fill(live.secrets["ADMIN_PASSWORD"])
    page.locator("button[type=submit]").click()
    page.get_by_role("button", name="Browse").click()
    page.get_by_text("Memory audits").click()
    frame = page.frame_locator("iframe")
    frame.get_by_role("link", name="faulty").click()
    frame.get_by_role("link", name=str(WEEK)).click()
    assert "1 slot logged and never delivered" in frame.locator(".finding").first.inner_text()
    page.screenshot(path=live.folder / "report.png")
    page.frames[-1].evaluate("location = 'items.html#list=week_items'")
    for name in ("Download CSV", "The whole list as CSV"):
        with page.expect_download() as download:
            frame.get_by_text(name).click()
        assert "item_id" in download.value.path().read_text()
    frame.get_by_role("link", name="Report", exact=True).click()
    frame.locator(".finding").first.wait_for()
    page.goto(f"{live.url}/memcensus/faulty/lineage/index.html")
    page.get_by_text("The models behind the memory audit").wait_for()
    assert page.evaluate("window.origin") == "null"


def test_the_health_checks_pass_and_no_secret_was_written(live):
    for name in ("dag-processor", "scheduler"):
        live.run(*SERVICES[name]["healthcheck"]["test"][1:])
    kind, *command = SERVICES["api-server"]["healthcheck"]["test"]
    live.run(*(part.replace("http://127.0.0.1:8080", live.url) for part in command))
    kind, script = SERVICES["worker"]["healthcheck"]["test"]
    assert kind == "CMD-SHELL"
    live.run("sh", "-c", script.replace("celery@$$(hostname)", "worker0@local"))

    folders = [live.folder / name for name in ("logs", "homes", "airflow/logs")]
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    assert [file for file in files if b"s3cret" in file.read_bytes()] == []
