"""A real scheduler, two Celery workers that share no folder, a bucket and a browser.

Three systems are audited for two weeks. `faulty` and the broken `typo` use the thin DAG file.
"""

import json
import re
from datetime import datetime, timedelta

import httpx
import psycopg
import pytest
import yaml

from memcensus import pipeline
from memcensus.config import load_config
from memcensus.core import clock
from memcensus.plan import STEPS, Request
from tests.live.cluster import SERVICES, WORKERS, Trap, prepared, wait_for
from tests.support.s3 import BUCKET
from tests.support.servers import Webhook
from tests.support.stores import NO_REPLAY, NoxStore, archived, checks, values, write_lines

pytestmark = pytest.mark.slow
# The interval that unpausing starts: the last one that ended at 03:00 on a Monday.
_THEN = clock.now() - timedelta(hours=3)
WEEK = _THEN.date() - timedelta(days=_THEN.weekday() + 7)
BEFORE, EARLIEST = WEEK - timedelta(days=7), WEEK - timedelta(days=14)
BIG_LOG_ROWS = 60_000


def small_system(folder, drops):
    store, sent = NoxStore(folder / "memory.db"), []
    store.chunks(range(1, 11), access_count=1, last_accessed_at=str(clock.now()))
    store.chunk(11, source_file="memory/entities/new.md", importance=1, created_at=str(clock.now()))
    for number in range(84):
        when = clock.midnight(EARLIEST) + timedelta(hours=6 * number)
        items = [1 + number % 10, 1 + (number + 1) % 10]
        store.brief(f"b{number}", when, items)
        sent.append({"brief_id": f"b{number}", "item_ids": items[:1] if number in drops else items})
    store.db.close()
    write_lines(folder / "sent.jsonl", sent)
    return {"nox-mem": "memory.db", "deliveries": "sent.jsonl"}


def big_system(folder):
    write_lines(folder / "items.csv", ["item_id", *(f"m{x}" for x in range(600))])
    gap, start = timedelta(days=14) / (BIG_LOG_ROWS // 4), clock.midnight(BEFORE)
    rows = (f"r{x // 4},{start + x // 4 * gap},m{x * 7 % 500}" for x in range(BIG_LOG_ROWS))
    write_lines(folder / "serves.csv", ["request_id,served_at,item_id", *rows])
    return {"items": "items.csv", "serves": "serves.csv"}


def add_system(cluster, name, make, *, thin=False, **settings):
    """Its sources go into the bucket. A second config reads them from disk, into a local home."""
    (folder := cluster.folder / "local" / name).mkdir(parents=True)
    sources, config = make(folder), {"name": name} | NO_REPLAY | settings
    local = config | {"home": "home", "sources": [f"{k}:{v}" for k, v in sources.items()]}
    (folder / "local.yml").write_text(yaml.safe_dump(local))
    for file in sources.values():
        cluster.s3.files().put_file(str(folder / file), f"{BUCKET}/sources/{name}/{file}")
    bucket = f"s3://store@{BUCKET}" if thin else f"s3://{BUCKET}"
    config |= {
        "home": f"{bucket}/homes/{name}",
        "sources": [f"{kind}:{bucket}/sources/{name}/{file}" for kind, file in sources.items()],
        "alerts": {"targets": ["${conn:ops}"], "report_url": f"{cluster.url}/memcensus/{name}"},
    }
    cluster.add_config(config, thin=thin)


def begin_two_weeks(cluster, dag):
    """The first week is run by hand, and the scheduler then starts the second."""
    cluster.pause(dag)
    # Of two queued runs, the scheduler starts the one that was due first.
    due = clock.iso(clock.midnight(WEEK))
    cluster.trigger(dag, due, week=str(BEFORE), as_of=due)
    cluster.pause(dag, False)


def states(cluster, run):
    return {name: task["state"] for name, task in cluster.tasks(run).items()}


def report(cluster, name, week):
    return json.loads(cluster.s3.files().cat(f"{BUCKET}/homes/{name}/reports/{week}/report.json"))


def alerts(cluster, name):
    return [each for each in cluster.webhook.messages if f"memcensus {name}:" in each["title"]]


def logged(cluster, run, task):
    return [line for lines in cluster.logs(run, task).values() for line in lines]


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with prepared(tmp_path_factory.mktemp("live")) as cluster, Webhook() as webhook:
        cluster.webhook, s3 = webhook, cluster.s3
        add_system(cluster, "well", lambda x: small_system(x, []), extract_schedule="0 2 * * *")
        add_system(cluster, "faulty", lambda x: small_system(x, [68]), thin=True)
        add_system(cluster, "typo", lambda x: small_system(x, []), thin=True, sorces=[])
        add_system(cluster, "big", big_system)
        cluster.traps = [
            Trap(f"GET {BUCKET}/sources/big/serves.csv"),
            Trap(f"PUT {BUCKET}/homes/big/reports/{WEEK}/report.html"),
        ]
        cluster.start()
        cluster.add_connection("ops", "generic", password=webhook.target("s3cret"))
        extra = {"endpoint_url": s3.endpoint}
        cluster.add_connection("store", "aws", extra, login=s3.key, password=s3.secret)
        for name in ("well", "faulty"):
            begin_two_weeks(cluster, f"memcensus_{name}")
        cluster.first = {n: cluster.finished(f"memcensus_{n}", 2) for n in ("well", "faulty")}
        yield cluster


@pytest.fixture(scope="module")
def mishaps(live):
    """`big` loses a worker in the first week's extract, and the bucket in the second's publish."""
    dag, seen = "memcensus_big", {}
    reading, publishing = live.traps
    with publishing:
        with reading:
            begin_two_weeks(live, dag)
            live.kill(wait_for("the log to be fetched", lambda: reading.caught_by))
        live.start_worker(WORKERS[-1])
        wait_for("the second week's report to be sent", lambda: publishing.caught_by)
        # Paused, so that the retries are not spent while the server starts again.
        live.pause(dag)
        live.s3.stop()
    run = live.runs(dag)[-1]
    wait_for("publish to fail", lambda: states(live, run)["publish"] != "running")
    seen["publish"] = states(live, run)["publish"]
    live.s3.start()
    seen["reports"] = live.s3.files().glob(f"{BUCKET}/homes/big/reports/*/report.json")
    live.pause(dag, False)
    return seen | {"runs": live.finished(dag, 2)}


def test_the_faulty_week_ends_failed_and_alerts_exactly_once(live):
    ends = {name: [run["state"] for run in runs] for name, runs in live.first.items()}
    assert ends == {"well": ["success", "success"], "faulty": ["success", "failed"]}
    others = {"health": "failed"}
    assert states(live, live.first["faulty"][1]) == dict.fromkeys(STEPS, "success") | others
    events = live.api.get("/api/v2/assets/events").json()["asset_events"]
    facts = {(x["source_dag_id"], x["extra"]["week"]): x["extra"]["status"] for x in events}
    assert facts["memcensus_faulty", str(WEEK)] == "fail"
    assert facts["memcensus_well", str(WEEK)] == "pass"
    (alert,) = alerts(live, "faulty")
    assert "FAIL logged_vs_delivered" in alert["message"] and alerts(live, "well") == []
    assert live.api.get(alert["message"].split("Report: ")[1]).status_code == 200


def test_a_task_logs_its_failed_checks_and_links_to_its_report(live):
    run, link = live.first["faulty"][1], f"{live.url}/memcensus/faulty/{WEEK}/report.html"
    for task in ("validate", "health"):
        errors = [x["event"] for x in logged(live, run, task) if x.get("level") == "error"]
        assert re.match(
            "FAIL logged_vs_delivered: .* 1 result logged and never delivered", errors[0]
        )
    for task in ("validate", "publish", "health"):
        assert live.of_run(run, f"taskInstances/{task}/links")["extra_links"] == {"Report": link}
    lines = logged(live, live.first["well"][1], "validate")
    assert len(lines) < 30 and "great_expectations" not in json.dumps(lines)
    ran = live.api.get(link.replace("report.html", "run_results.json")).json()["results"]
    assert {(each["unique_id"].split(".")[0], each["status"]) for each in ran} >= {
        ("model", "success"),
        ("test", "pass"),
    }


def test_a_killed_worker_and_a_stopped_bucket_cost_only_retries(live, mishaps):
    assert [run["state"] for run in mishaps["runs"]] == ["success", "success"]
    first, second = map(live.tasks, mishaps["runs"])
    assert first["extract"]["try_number"] > 1

    assert (mishaps["publish"], second["publish"]["try_number"]) == ("up_for_retry", 2)
    assert mishaps["reports"] == [f"{BUCKET}/homes/big/reports/{BEFORE}/report.json"]
    assert "CRASH" not in json.dumps(alerts(live, "big"))
    assert [x for x in live.s3.files().find(f"{BUCKET}/homes/big") if "/work/" in x] == []


def test_the_steps_of_one_run_pass_between_workers(live, mishaps):
    runs = [*live.first["well"], *live.first["faulty"], *mishaps["runs"]]
    assert max(len({x for step in STEPS for x in live.logs(run, step)}) for run in runs) > 1


def test_clearing_a_finished_task_works_and_pages_nobody(live):
    told = len(live.webhook.messages)
    # The second is an old week, whose passed check would read as a recovery.
    cleared = [(live.first["well"][1], "validate"), (live.first["faulty"][0], "publish")]
    for run, task in cleared:
        chosen = {"dag_run_id": run["dag_run_id"], "task_ids": [task], "include_downstream": True}
        path = f"dags/{run['dag_id']}/clearTaskInstances"
        live.post(path, **chosen, dry_run=False, only_failed=False)
    for run, task in cleared:
        live.finished(run["dag_id"], 2)
        tasks = live.tasks(run)
        assert {tasks[x]["state"] for x in (task, "publish", "health")} == {"success"}
        assert tasks[task]["try_number"] == 2
    assert live.webhook.messages[told:] == []


def test_a_broken_config_fails_alone_and_says_so(live):
    for dag in ("memcensus_typo", "memcensus_well.extract"):
        live.pause(dag, False)
    live.trigger("memcensus_well.extract")
    (run,) = live.finished("memcensus_typo")
    assert [name for name, state in states(live, run).items() if state == "failed"] == ["extract"]
    (alert,) = wait_for("the alert", lambda: alerts(live, "typo"))
    assert "CRASH extract" in alert["message"] and "did you mean 'sources'" in alert["message"]
    assert {run["state"] for run in live.finished("memcensus_well.extract")} == {"success"}
    live.pause("memcensus_well.extract")


def test_an_airflow_backfill_reads_no_source(live):
    live.s3.files().rm(f"{BUCKET}/sources/well/memory.db")
    start = clock.midnight(EARLIEST)
    span = {"from_date": clock.iso(start), "to_date": clock.iso(start + timedelta(days=1))}
    live.post("backfills", dag_id="memcensus_well", **span)
    assert {run["state"] for run in live.finished("memcensus_well", 3)} == {"success"}
    figures = report(live, "well", EARLIEST)["figures"]
    assert figures["brief.week.requests"]["value"] == 28
    assert figures["corpus.live"]["basis"] == "estimate"


def test_reports_are_behind_the_login_and_nothing_else_is_served(live):
    page = f"/memcensus/faulty/{WEEK}/report.html"
    beside = [page.replace("report.html", x) for x in ("items.html", "lists/week_items.csv")]
    paths = (page, *beside, "/memcensus/")
    assert {httpx.get(live.url + x, timeout=120).status_code for x in paths} == {401}
    assert {live.api.get(each).status_code for each in beside} == {200}
    assert f'href="faulty/{WEEK}/report.html"' in live.api.get("/memcensus/").text
    for outside in ("%2e%2e/alerts.json", "..%2falerts.json", "..%2farchive/manifest.json"):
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
    frame.locator(f'a[href="faulty/{WEEK}/report.html"]').first.click()
    assert "1 result logged and never delivered" in frame.locator(".finding").first.inner_text()
    page.screenshot(path=live.folder / "report.png")
    page.frames[-1].evaluate("location = 'items.html#list=week_items'")
    page.frames[-1].wait_for_url(re.compile("items.html"))
    for name in ("Download CSV", "The whole list as CSV"):
        with page.expect_download() as download:
            frame.get_by_text(name).click()
        assert "item_id" in download.value.path().read_text()
    frame.get_by_role("link", name="Report", exact=True).click()
    frame.locator(".finding").first.wait_for()
    page.goto(f"{live.url}/memcensus/faulty/lineage/index.html")
    page.get_by_text("The models behind the memory audit").wait_for()
    assert page.evaluate("window.origin") == "null"
    run = live.first["faulty"][1]["dag_run_id"]
    page.goto(f"{live.url}/dags/memcensus_faulty/runs/{run}/tasks/validate/details")
    link = page.get_by_role("link", name="Report", exact=True).get_attribute("href")
    page.screenshot(path=live.folder / "task.png")
    assert link == f"{live.url}/memcensus/faulty/{WEEK}/report.html"


def test_the_health_checks_pass(live):
    for name in ("dag-processor", "scheduler"):
        live.run(name, *SERVICES[name]["healthcheck"]["test"][1:])
    kind, *command = SERVICES["api-server"]["healthcheck"]["test"]
    live.run("api-server", *(part.replace("http://127.0.0.1:8080", live.url) for part in command))
    kind, script = SERVICES["worker"]["healthcheck"]["test"]
    assert kind == "CMD-SHELL"
    worker = min(set(WORKERS) & set(live.processes))
    script = script.replace("celery@$$(hostname)", f"{worker}@local")
    live.run(worker, "sh", "-c", f"{script} --timeout 60")


def test_no_secret_is_in_a_log_an_xcom_a_cache_or_the_bucket(live):
    secret = re.compile(f"s3cret|{live.s3.secret}".encode())
    files = [file for file in live.folder.rglob("*") if file.is_file()]
    assert [file for file in files if secret.search(file.read_bytes())] == []
    stored = live.s3.files().cat(live.s3.files().find(f"{BUCKET}/homes"))
    assert stored and [name for name, content in stored.items() if secret.search(content)] == []
    with psycopg.connect(live.postgres_url) as db:
        for table in ("xcom", "rendered_task_instance_fields", "serialized_dag", "dag_code"):
            rows = db.execute(f"select row_to_json(t)::text from {table} as t").fetchall()
            assert rows and not secret.search(str(rows).encode()), table


@pytest.mark.parametrize("name", ["well", "faulty", "big"])
def test_it_ends_with_the_figures_of_a_local_run(live, mishaps, name, tmp_path):
    config = load_config(live.folder / "local" / name / "local.yml")
    for week in (BEFORE, WEEK):
        theirs = report(live, name, week)
        as_of = datetime.fromisoformat(theirs["as_of"]).replace(tzinfo=None)
        ours = pipeline.run(config, Request(week, as_of)).report
        assert values(theirs) == values(ours) and values(ours)["corpus.live"] > 0
        assert [x["status"] for x in checks(theirs).values()] == [
            x["status"] for x in checks(ours).values()
        ]
    if name == "big":
        live.s3.files().get(f"{BUCKET}/homes/big/archive", str(tmp_path), recursive=True)
        rows = archived(tmp_path, "serves")
        assert len(rows) == BIG_LOG_ROWS and rows == archived(config.home, "serves")
