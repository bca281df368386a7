"""Each command, on a machine that has never seen the home."""

import json
import os
import shutil
from pathlib import Path

import pytest

from memcensus import pipeline
from memcensus.alerts import notify
from memcensus.errors import StepError
from memcensus.plan import Request
from memcensus.storage.home import Home
from tests.support import search_server
from tests.support.models import quick_run
from tests.support.s3_site import DAYS_7, log
from tests.support.stores import AS_OF, WEEK, fingerprint, write_lines
from tests.tools.test_forget import decoded

pytestmark = pytest.mark.slow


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
        files = filter(Path.is_file, folder.rglob("*"))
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
