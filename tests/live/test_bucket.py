"""Homes and sources in a real S3 server. A "machine" is a cache folder that no other has."""

import json
import logging
import os
import shutil
import subprocess
import sys
import threading
from datetime import timedelta
from pathlib import Path
from tempfile import mkdtemp

import pytest
import yaml

from memcensus import pipeline
from memcensus.alerts import notify
from memcensus.archive.store import Archive
from memcensus.config import load_config
from memcensus.errors import InputError, StepError
from memcensus.plan import STEPS, Plan, Request
from memcensus.project import copies, overlay
from memcensus.storage import lease, places
from memcensus.storage.home import Home
from tests.support import search_server
from tests.support.models import quick_run, without_dbt
from tests.support.s3 import running_s3
from tests.support.s3_proxy import Proxy
from tests.support.stores import (
    AS_OF,
    NO_REPLAY,
    WEEK,
    NoxStore,
    archived,
    at,
    fingerprint,
    healthy_system,
    values,
    write_lines,
)
from tests.support.tutorial import FILES
from tests.tools.test_forget import decoded

pytestmark = pytest.mark.slow
DAYS_7 = timedelta(days=7)


@pytest.fixture(scope="module")
def server():
    with running_s3() as running:
        yield running


class Site:
    """One system with a home in the bucket."""

    def __init__(self, server, proxy, folder, patch):
        self.server, self.proxy, self.folder, self._patch = server, proxy, folder, patch
        self.url, self.files, self.file = server.url(), server.files(), folder / "memcensus.yml"
        for name, value in (server.environment | {"AWS_ENDPOINT_URL": proxy.endpoint}).items():
            patch.setenv(name, value)
        self.machine()

    def machine(self, cache=None):
        cache = cache or Path(mkdtemp(prefix="cache ", dir=self.folder))
        self._patch.setenv("MEMCENSUS_CACHE", str(cache))
        return cache

    def configure(self, sources, **settings):
        settings = {"home": self.url, "sources": sources, **NO_REPLAY, **settings}
        self.file.write_text(yaml.safe_dump(settings))
        return self.config

    @property
    def config(self):
        return load_config(self.file)

    def names(self, url=None):
        start = (url or self.url).removeprefix("s3://") + "/"
        return {name.removeprefix(start) for name in self.files.find(start)}

    def read(self, name):
        return self.files.cat_file(f"{self.url}/{name}")

    def downloaded(self):
        folder = Path(mkdtemp(dir=self.folder))
        self.files.get(f"{self.url}/", str(folder), recursive=True)
        return folder

    def calls(self, method):
        """The names that were asked for since the last look."""
        start = self.url.removeprefix("s3://") + "/"
        found = [x.path for x in self.proxy.calls if x.method == method and "/" in x.path]
        self.proxy.calls.clear()
        return {name.removeprefix(start) for name in found} - {".lock"}

    def take(self, home):
        for name in filter(Path.is_file, home.rglob("[!.]*")):
            if not name.is_relative_to(home / "cache/dbt"):
                self.files.put_file(str(name), f"{self.url}/{name.relative_to(home)}")


@pytest.fixture
def site(server, tmp_path, monkeypatch):
    with Proxy(server) as proxy:
        yield Site(server, proxy, tmp_path, monkeypatch)


@pytest.fixture(scope="module")
def local(tmp_path_factory, configure):
    """Two weeks in a local home: its sources, its folder and the reports."""
    folder = tmp_path_factory.mktemp("local")
    _, sources = healthy_system(folder)
    config = configure(folder, sources, **NO_REPLAY)
    weeks = [Request(WEEK + n * DAYS_7, AS_OF + n * DAYS_7) for n in range(2)]
    return sources, config.home, [quick_run(config, each).report for each in weeks]


@pytest.fixture
def audited(site, local):
    """The same two weeks, in a bucket."""
    site.take(local[1])
    site.configure(local[0])
    return site


def log(folder, name, rows=3):
    lines = [
        {"served_at": str(at(hours=n)), "request_id": f"{name}{n}", "item_id": name}
        for n in range(rows)
    ]
    return f"serves:{write_lines(folder / f'{name}.jsonl', lines)}"


def extracting(site, name, code="pass"):
    """On another machine."""
    program = f"{code}; from memcensus.cli import main; main()"
    arguments = ["extract", log(site.folder, name), "--home", site.url]
    cache = {"MEMCENSUS_CACHE": str(site.folder / f"cache-{name}")}
    return subprocess.Popen([sys.executable, "-c", program, *arguments], env=os.environ | cache)


def served(site):
    site.machine()
    (home := Home(load_config(home=site.url).home)).refresh()
    archive = Archive(home.archive)
    archive.require_intact(archive.open(None))
    return [item for (item,) in archived(home.root, "serves", "item_id")]


def test_each_step_on_a_new_machine_gives_a_local_run_s_figures(site, tutorial):
    """With real dbt, a project of the user's own, and sources in the bucket."""
    config, expected = tutorial
    sources = []
    for spec in config.sources:
        site.files.put_file(str(spec.path), url := f"{site.url}-data/{spec.path.name}")
        sources.append(f"{spec.kind}:{url}")
    copies.copy(project := site.folder / "project")
    overlay.write(project, FILES)
    site.configure(sources, project="project", name="zebrafish")
    given = Request(WEEK, AS_OF)
    for step in STEPS:
        cache = site.machine()
        result = pipeline.run_step(step, site.config, given)
        shutil.rmtree(cache)
        if step == "extract":
            text = result.model_dump_json()
            assert str(cache) not in text
            given = Plan.model_validate_json(text)
            # The run keeps the version that it began with.
            (project / "dbt_project/models/broken.sql").write_text("select from from")
    assert values(json.loads(site.read(f"reports/{WEEK}/report.json"))) == values(expected.report)
    kept = {x for x in site.names() if not x.startswith(("archive/", "work/project-", "."))}
    home = {str(x.relative_to(config.home)) for x in config.home.rglob("[!.]*") if x.is_file()}
    assert kept == {x for x in home if not x.startswith(("archive/", "work/", "cache/dbt/"))}


def test_a_week_downloads_no_old_report_and_a_warm_cache_only_what_is_new(audited):
    third, fourth = (Request(WEEK + n * DAYS_7, AS_OF + n * DAYS_7) for n in (2, 3))
    quick_run(audited.config, third)
    fetched = {x for x in audited.calls("GET") if not x.startswith(("archive/", "cache/"))}
    before = WEEK + DAYS_7
    assert fetched == {
        "reports/lineage/index.html",
        *(f"reports/{week}/summary.json" for week in (WEEK, before)),
        *(f"reports/{before}/report.{form}" for form in ("html", "md")),
    }
    assert f"../{third.week}/report.html".encode() in audited.read(f"reports/{before}/report.html")
    assert all(str(x).encode() in audited.read("reports/index.html") for x in (WEEK, third.week))
    quick_run(audited.config, fourth)
    assert not audited.calls("GET")
    assert not any(name.startswith("work/") for name in audited.names())


def test_old_lists_are_pruned_from_a_machine_that_never_had_them(audited, local):
    config = audited.configure(local[0], report={"keep_items_weeks": 1})
    quick_run(config, Request(WEEK + 2 * DAYS_7, AS_OF + 2 * DAYS_7))
    assert {x.split("/")[1] for x in audited.names() if "/lists/" in x} == {str(WEEK + 2 * DAYS_7)}
    old = json.loads(audited.read(f"reports/{WEEK}/report.json"))
    assert values(old) == values(local[2][0])
    assert "items_page" not in old
    assert b"\0" not in b"".join(audited.read(x) for x in audited.names() if "reports/" in x)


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


@pytest.mark.parametrize(
    "arguments",
    [
        ["loads"],
        ["verify"],
        ["repair"],
        ["explain", "1"],
        ["explain", "1", "--week", WEEK],
        ["export", "item_exposure"],
        ["power"],
        ["preview"],
        ["dbt", "-q", "show", "--inline", "select count(*) from archive.serves"],
    ],
    ids=lambda arguments: " ".join(map(str, arguments[:3])),
)
def test_a_command_on_a_new_machine_prints_what_it_does_locally(audited, local, command, arguments):
    shutil.copytree(local[1], home := audited.folder / "home")
    expected = command(*arguments, "--config", audited.file, "--home", home)
    before = audited.names()
    found = command(*arguments, "--config", audited.file, "--home", audited.url)
    assert expected.returncode == found.returncode == 0, found.stderr
    assert found.stdout == expected.stdout.replace(str(home), audited.url)
    assert audited.names() - {".lock"} == before
    if arguments == ["loads"]:
        assert not any(name.endswith((".parquet", ".duckdb")) for name in audited.calls("GET"))


def test_what_if_replays_the_bucket_s_requests(audited, command):
    done = command("what-if", "--week", WEEK, "--config", audited.file)
    # No ranker chose this store's briefs.
    assert done.returncode == 2 and "Replay reproduces 0 of 30" in done.stderr


def test_retract_and_backfill_from_two_machines(audited, command):
    said = command("retract", 2, "--home", audited.url).stdout
    assert f"`memcensus retract 2 --undo --home {audited.url}`" in said
    assert str(WEEK + DAYS_7) in said
    audited.machine()
    assert "RETRACTED" in command("loads", "--home", audited.url).stdout
    command("retract", 2, "--undo", "--home", audited.url)
    audited.machine()
    done = command("backfill", "--home", audited.url, "--from", WEEK, "--to", WEEK)
    assert f"Report: {audited.url}/reports/{WEEK}/report.html" in done.stdout
    for name in ("report.json", "report.html", "items.html"):
        assert b"s3-homes" not in audited.read(f"reports/{WEEK}/{name}")
    audited.machine()
    assert f"week of {WEEK + DAYS_7}" in command("explain", 1, "--home", audited.url).stdout


def test_damage_in_the_cache_is_no_loss_and_damage_in_the_bucket_is_found(audited, command):
    assert command("verify", "--config", audited.file).returncode == 0
    (name,) = (x for x in audited.names() if x.startswith("archive/serves/"))
    facts = (copy := audited.config.home / name).stat()
    copy.write_bytes(b"x" * facts.st_size)
    os.utime(copy, ns=(facts.st_atime_ns, facts.st_mtime_ns))
    assert command("repair", "--config", audited.file).stdout == "Nothing is damaged.\n"
    audited.files.pipe_file(f"{audited.url}/{name}", b"broken")
    audited.files.pipe_file(f"{audited.url}/archive/manifest.json", b"{")
    assert (
        f"Lost: {name.removeprefix('archive/')}"
        in command("repair", "--config", audited.file).stdout
    )
    assert name not in audited.names()
    assert audited.read(f"archive/damaged/serves-{Path(name).name}") == b"broken"
    audited.machine()
    assert command("verify", "--config", audited.file).returncode == 0


def test_forget_deletes_in_the_bucket_and_a_stale_mirror_drops_it(site, command):
    def holders(folder):
        # A mirror's placeholder is all zeros, and no decoder opens it.
        files = [x for x in folder.rglob("*") if x.is_file() and any(x.read_bytes())]
        return {x.suffix for x in files if "quagga" in "".join(decoded(x))}

    items = [{"id": "a", "title": "The quagga"}, {"id": "b", "title": "Another"}]
    sources = [f"items:{write_lines(site.folder / 'items.jsonl', items)}", log(site.folder, "b")]
    stale = site.machine()
    quick_run(site.configure(sources, report={"titles": True}), Request(WEEK, AS_OF))
    site.files.pipe_file(f"{site.url}/work/failed/dbt.log", b"quagga")
    Home(site.config.home).get_work("failed")
    assert {".parquet", ".html", ".log"} <= holders(stale) == holders(site.downloaded())
    own = site.machine()
    assert command("forget", "a", "--config", site.file).returncode == 0
    assert not holders(site.downloaded()) | holders(own)
    site.machine(stale)
    command("loads", "--config", site.file)
    assert not holders(stale)
    assert command("explain", "a", "--config", site.file).returncode == 0


def test_alert_state_is_shared_and_an_alert_needs_no_bucket(site, webhook):
    site.configure([log(site.folder, "a")], alerts={"targets": [webhook.target("ops")]})
    for _ in range(2):
        site.machine()
        assert not notify.after_crash(site.config, "extract", "boom")
    assert len(webhook.messages) == 1
    site.machine()
    pipeline.run_extract(site.config, None)
    assert "works again" in webhook.messages[1]["message"]
    site.proxy.before = lambda *_: True
    with pytest.raises(StepError):
        pipeline.run_extract(site.config, None)
    assert f"cannot reach {site.url}" in webhook.messages[2]["message"]


def test_canary_calls_from_two_machines_add_up(site, command):
    (notes := site.folder / "notes").mkdir()
    for name, text in search_server.RECORDS.items():
        site.files.pipe_file(f"{site.url}-notes/{name}", text.encode())
    probes = [{"target": k, "paraphrase": v} for k, v in search_server.PARAPHRASES.items()]
    with search_server.serving(notes / "log", timeout_s=5, semantic_s=0) as address:
        canary = {"url": address + "?q={query}", "probes": probes}
        site.configure([f"markdown:{site.url}-notes"], canary=canary)
        calls = []
        for _ in range(2):
            site.machine()
            done = command("canary", "--config", site.file, "--json")
            assert done.returncode == 0, done.stderr
            calls += json.loads(done.stdout)["calls"]
    assert list(map(json.loads, site.read("canary.jsonl").splitlines())) == calls
    assert len(json.loads(site.read("archive/manifest.json"))["loads"]) == 2


@pytest.mark.parametrize("place", ["logs", "logs/", "logs/*.jsonl", "**/[ab].jsonl"])
def test_a_source_s_folder_or_pattern_follows_the_bucket(site, place):
    data = f"{site.url}-data"

    def put(name, where="logs"):
        site.files.put_file(log(site.folder, name)[7:], f"{data}/{where}/{name}.jsonl")

    put("a"), put("z", "logs-old")
    site.configure([f"serves:{data}/{place}"])
    pipeline.run_extract(site.config, None)
    put("b"), site.calls("GET")
    pipeline.run_extract(site.config, None)
    assert site.calls("GET") == {f"{data[5:]}/logs/b.jsonl"}
    site.files.rm_file(f"{data}/logs/a.jsonl")
    pipeline.run_extract(site.config, None)
    site.machine()
    pipeline.run_extract(site.config, None)
    loads = json.loads(site.read("archive/manifest.json"))["loads"]
    assert len({load["sources"][0]["id"] for load in loads}) == 1
    assert [sum(z - a for a, z in x["sources"][0]["readings"]) for x in loads] == [1, 2, 1, 1]
    assert served(site) == sorted("ab" * 3)
    assert site.names(data) == {"logs/b.jsonl", "logs-old/z.jsonl"}


@pytest.mark.parametrize(
    ("place", "allowed"),
    [(x, "logs/*") for x in ("logs", "logs/", "logs/*.jsonl", "logs/a.jsonl")]
    + [("logs/a.jsonl", "logs/a.jsonl")],
)
def test_a_source_and_a_home_need_rights_only_below_their_prefixes(site, place, allowed):
    data, key = f"{site.url}-data", site.url.rpartition("/")[2]
    site.files.put_file(log(site.folder, "a")[7:], f"{data}/logs/a.jsonl")
    site.proxy.allowed = [f"{key}/*", f"{key}-data/{allowed}"]
    pipeline.run_extract(site.configure([f"serves:{data}/{place}"]), None)
    assert served(site) == list("aaa")


def test_under_such_a_policy_a_week_is_published_and_read_and_a_refusal_is_no_absence(
    audited, command
):
    key = audited.url.rpartition("/")[2]
    audited.proxy.allowed = [f"{key}/*", f"{key}-empty/*"]
    assert command("run", "--config", audited.file, "--week", WEEK).returncode == 0
    assert '"state": "overdue"' in command("fleet", audited.url, "--json").stdout
    audited.proxy.allowed += [f"{key[:-1]}*"]
    assert '"state": "overdue"' in command("fleet", f"{audited.url[:-1]}*", "--json").stdout
    audited.proxy.allowed.pop()
    for source, cause in [
        (f"{audited.url}-empty", "does not exist"),
        ("s3://audits/x", "no access"),
    ]:
        assert cause in command("extract", f"serves:{source}", "--home", "home").stderr


def test_a_sqlite_source_is_read_with_its_log_into_a_local_home(site, command):
    store = NoxStore(site.folder / "memory.db", wal=True).chunks([1, 2]).brief("b", at(), [1, 2])
    for name in ("memory.db", "memory.db-wal"):
        site.files.put_file(str(store.path.with_name(name)), f"{site.url}/{name}")
    assert command("init", f"{site.url}/memory.db", "--config", "new.yml").returncode == 0
    assert f'path: "{site.url}/memory.db"' in (site.folder / "new.yml").read_text()
    assert command("extract", "--config", "new.yml", "--home", "home").returncode == 0
    assert archived(site.folder / "home", "serves", "item_id") == [("1",), ("2",)]
    missing = command("extract", f"{site.url}/other.db", "--home", "home")
    assert f"source {site.url}/other.db does not exist" in missing.stderr


def test_a_home_moves_into_a_bucket_and_back_and_never_onto_another(site, local, command):
    def kept(home):
        found = fingerprint(home).items()
        return {k: v for k, v in found if v and k.startswith(("archive", "reports", "alerts"))}

    shutil.copytree(local[1], home := site.folder / "home")
    (home / "alerts.json").write_text("{}")
    before, rows = kept(home), command("export", "item_exposure", "--home", home).stdout
    site.proxy.before = lambda how, path: how == "PUT" and path.endswith("report.json")
    assert command("move", home, site.url, "--delete").returncode == 3
    assert kept(home) == before
    assert "archive/manifest.json" not in site.names()
    site.proxy.before = lambda *_: False
    done = command("move", home, site.url, "--delete")
    assert done.returncode == 0, done.stderr
    assert not kept(home)
    assert kept(site.downloaded()) == before

    command("extract", log(site.folder, "a"), "--home", "other")
    other = kept(site.folder / "other")
    for pair in (("other", site.url), (site.url, "other")):
        refused = command("move", *pair, "--delete")
        assert (refused.returncode, "holds another home" in refused.stderr) == (2, True)
    assert (kept(site.folder / "other"), kept(site.downloaded())) == (other, before)

    cache = site.machine()
    assert command("move", site.url, "back", "--delete").returncode == 0
    shutil.rmtree(cache)
    assert kept(site.folder / "back") == before
    assert site.names() == {".lock", ".alertslock"}
    assert command("export", "item_exposure", "--home", "back").stdout == rows
    assert command("explain", 1, "--home", "back").returncode == 0


def test_an_airflow_connection_s_keys_reach_no_log_and_no_file(site, monkeypatch, caplog):
    key, secret = site.server.key, site.server.secret
    extra = {"endpoint_url": site.proxy.endpoint}
    connection = {"conn_type": "aws", "login": key, "password": secret, "extra": extra}
    monkeypatch.setenv("AIRFLOW_CONN_STORE", json.dumps(connection))
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    _, sources = healthy_system(site.folder)
    with pytest.raises(InputError, match=f"no access to {site.url} .*AWS_ACCESS_KEY_ID") as refusal:
        quick_run(site.configure(sources), Request(WEEK, AS_OF))
    caplog.set_level(logging.DEBUG)
    config = site.configure(sources, home=site.url.replace("://", "://store@"))
    plan = pipeline.run_step("extract", config, Request(WEEK, AS_OF))
    quick_run(config, Request(WEEK, AS_OF))
    texts = [*map(site.read, site.names()), plan.model_dump_json().encode(), caplog.text.encode()]
    texts += [str(refusal.value).encode()]
    assert len(texts) > 20
    assert not any(word.encode() in text for word in (key, secret) for text in texts)


def test_a_connection_s_own_s3_endpoint_gets_the_requests(site, monkeypatch):
    with Proxy(site.server) as own:
        extra = {"service_config": {"s3": {"endpoint_url": own.endpoint}}}
        extra |= {"config_kwargs": {"s3": {"addressing_style": "path"}}}
        monkeypatch.setenv("AIRFLOW_CONN_STORE", json.dumps({"conn_type": "aws", "extra": extra}))
        assert places.read("s3://store@audits/ready") == b"ready"
    assert own.calls and not site.proxy.calls


def test_a_bucket_that_does_not_exist_is_named(site, command):
    done = command("extract", log(site.folder, "a"), "--home", "s3://no-such-bucket/acme")
    assert done.returncode == 2
    assert "the bucket of s3://no-such-bucket/acme does not exist" in done.stderr


def test_a_file_larger_than_one_request_goes_up_and_down_whole(site):
    content = os.urandom(1 << 20) * 40
    (folder := Home(load_config(home=site.url).home).work("big")).mkdir(parents=True)
    (folder / "rows").write_bytes(content)
    Home(load_config(home=site.url).home).put_work("big")
    site.machine()
    assert (Home(load_config(home=site.url).home).get_work("big") / "rows").read_bytes() == content


def test_places_reads_a_home_with_no_mirror(audited, local):
    cache = audited.machine()
    for home in (local[1], audited.url, audited.config.home):
        assert places.names(f"{home}/reports") == sorted(os.listdir(local[1] / "reports"))  # noqa: PTH208
        assert places.names(f"{home}/report") is None
        assert json.loads(places.read(f"{home}/reports/{WEEK}/report.json")) == local[2][0]
    assert not list(cache.iterdir())


def test_the_reports_view_serves_the_bucket_to_those_who_are_logged_in(audited, monkeypatch):
    from fastapi.testclient import TestClient

    from memcensus.scheduling import reports_app, systems

    client, page = TestClient(reports_app.app), f"{WEEK}/report.html"
    assert client.get(f"/memcensus/{page}").status_code == 401
    from airflow.api_fastapi.core_api.security import get_user

    monkeypatch.setenv("MEMCENSUS_CONFIG", str(audited.file))
    monkeypatch.setitem(reports_app.app.dependency_overrides, get_user, lambda: "reader")
    readable = {each.slug: each for each in systems.find_systems()}
    monkeypatch.setattr(reports_app, "_readable", lambda _: readable)
    for name in (page, "index.html", f"{WEEK}/items.html", f"{WEEK}/lists/week_items.csv"):
        answer = client.get(f"/memcensus/{name}")
        assert answer.content == audited.read(f"reports/{name}")
        assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
    for name in ("%2e%2e/archive/manifest.json", "/etc/x.json", "none.html", str(WEEK)):
        assert client.get(f"/memcensus/{name}").status_code == 404
    audited.proxy.before = lambda *_: True
    assert client.get(f"/memcensus/{page}").status_code == 502
