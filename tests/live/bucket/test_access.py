"""Credentials, policies, and readers that keep no mirror."""

import json
import logging
import re

import pytest

from memcensus import pipeline
from memcensus.errors import InputError
from memcensus.plan import Request
from memcensus.report.render import FLEET_LINK
from memcensus.storage import places
from tests.support.models import quick_run
from tests.support.s3_proxy import Proxy
from tests.support.s3_site import log, served
from tests.support.stores import AS_OF, WEEK, healthy_system

pytestmark = pytest.mark.slow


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
        assert places.Folder("s3://store@audits").read("ready") == b"ready"
    assert own.calls and not site.proxy.calls


def test_a_bucket_that_does_not_exist_is_named(site, command):
    done = command("extract", log(site.folder, "a"), "--home", "s3://no-such-bucket/acme")
    assert done.returncode == 2
    assert "the bucket of s3://no-such-bucket/acme does not exist" in done.stderr


def test_places_reads_a_home_with_no_mirror(audited, local):
    cache = audited.machine()
    for home in map(places.Folder, (local[1], audited.url)):
        assert home.names("reports/") == sorted(x.name for x in (local[1] / "reports").iterdir())
        assert home.names("report/") is None
        assert json.loads(home.read(f"reports/{WEEK}/report.json")) == local[2][0]
    assert {"ready", audited.url.rpartition("/")[2]} <= {*places.Folder("s3://audits").names()}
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
        shown = re.sub(rb'<a href="[./]+">All systems</a>', FLEET_LINK.encode(), answer.content)
        assert shown == audited.read(f"reports/{name}")
        assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
    for name in ("%2e%2e/archive/manifest.json", "/etc/x.json", "none.html", str(WEEK)):
        assert client.get(f"/memcensus/{name}").status_code == 404
    audited.proxy.before = lambda *_: True
    assert client.get(f"/memcensus/{page}").status_code == 502
