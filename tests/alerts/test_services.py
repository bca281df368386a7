"""Apprise's plug-ins for real services, each pointed at a server on loopback."""

import json
from urllib.parse import urlsplit

import pytest
import requests
from apprise.plugins import discord, opsgenie, pagerduty, pagertree, splunk

from memcensus.alerts import channels, notify
from memcensus.config.alerts import Target
from memcensus.project import checks
from tests.alerts.test_alerts import alerting, report  # noqa: F401

DISCORD = f"discord://{'1' * 18}/{'t' * 64}"
PAGERDUTY = "pagerduty://routing@apikey"
LINK = "https://audits.example/acme/2026-01-05/report.html"


@pytest.fixture(autouse=True)
def on_loopback(webhook, monkeypatch):
    url, request = webhook.target("api", "http"), requests.Session.request

    def only_loopback(session, method, url, **keys):
        assert urlsplit(url).hostname == "127.0.0.1"
        return request(session, method, url, **keys)

    monkeypatch.setattr(requests.Session, "request", only_loopback)
    monkeypatch.setitem(pagerduty.PAGERDUTY_API_LOOKUP, "us", url)
    monkeypatch.setitem(opsgenie.OPSGENIE_API_LOOKUP, "us", url)
    for service in (discord.NotifyDiscord, pagertree.NotifyPagerTree, splunk.NotifySplunk):
        monkeypatch.setattr(service, "notify_url", url)
    webhook.accepts = lambda body: (
        len(body.get("content", "")) <= 2000
        and all(len(each["description"]) <= 2000 for each in body.get("embeds", []))
        and len(body.get("payload", {}).get("summary", "").encode()) <= 1024
        and len(body.get("dedup_key", "")) <= 255
    )


@pytest.fixture
def linked(alerting, home):  # noqa: F811
    (home / "reports/2026-01-05").mkdir(parents=True)
    (home / "reports/2026-01-05/report.html").touch()
    return lambda target: alerting(target, report_url="https://audits.example/acme")


@pytest.mark.parametrize("options", ["", "?format=markdown&fields=no", "?overflow=truncate"])
def test_a_long_digest_keeps_the_worst_the_count_and_the_link(options, linked, webhook):
    *warnings, failure = list(checks.catalog(None))[:12]
    statuses = dict.fromkeys(warnings, "warn") | {failure: "fail"}
    config = linked(DISCORD + options)
    assert notify.after_report(config, report(observed="a_b.# " * 70, **statuses)) == []
    (message,) = webhook.messages
    text = (message.get("content") or message["embeds"][0]["description"]).replace("\\", "")
    assert text.index(f"FAIL {failure}") < text.index("WARN")
    assert text.endswith(f"{11 - text.count('WARN')} more notices left out.\n\nReport: {LINK}")


def test_one_notice_that_is_too_long_is_cut(linked, webhook):
    assert (
        notify.after_report(linked(PAGERDUTY), report(observed="語" * 900, log_gaps="fail")) == []
    )
    summary = webhook.messages[0]["payload"]["summary"]
    assert "FAIL log_gaps" in summary and summary.endswith(f"語...\n\nReport: {LINK}")


@pytest.mark.parametrize("limit", [30, 50, 67, 100, 160, 280])
def test_a_very_short_limit_keeps_the_link_while_it_fits(limit, webhook, monkeypatch):
    monkeypatch.setattr(pagerduty.NotifyPagerDuty, "body_maxlen", limit)
    assert channels.send(Target(url=PAGERDUTY), "t" * 90, ["x" * 500] * 3, LINK, "info") is None
    summary = webhook.messages[0]["payload"]["summary"]
    assert len(summary) <= limit and (LINK in summary) == (limit >= len(LINK))


@pytest.mark.parametrize(
    ("url", "key", "action", "resolve"),
    [
        (PAGERDUTY, "dedup_key", "event_action", "resolve"),
        (f"{PAGERDUTY}?dedup=mine&action=trigger", "dedup_key", "event_action", "resolve"),
        ("pagertree://int_abcdefgh", "id", "event_type", "resolve"),
        ("splunk://routing@apikey", "entity_id", "message_type", "RECOVERY"),
    ],
)
def test_a_recovery_resolves_its_own_incident(url, key, action, resolve, linked, webhook):
    config, still_open = linked(url), []
    for tell in [
        lambda: notify.after_crash(config, "extract", "no source"),
        lambda: notify.after_report(config, report(frozen_top="warn", log_gaps="fail")),
        lambda: notify.after_report(config, report(frozen_top="fail", log_gaps="pass")),
        lambda: notify.after_report(config, report(frozen_top="pass", log_gaps="pass")),
    ]:
        assert tell() == []
        latest = {each[key]: each[action] for each in webhook.messages}
        still_open.append([x.rpartition("-")[2] for x in latest if latest[x] != resolve])
    assert still_open == [["extract"], ["frozen_top", "log_gaps"], ["frozen_top"], []]


@pytest.mark.parametrize("options", ["", "?entity=memory"])
def test_opsgenie_closes_the_alert_that_it_opened(options, linked, webhook):
    config = linked(f"opsgenie://apikey{options}")
    notify.after_report(config, report(frozen_top="fail", log_gaps="fail"))
    assert notify.after_report(config, report(frozen_top="pass", log_gaps="fail")) == []
    paths = [each["path"].partition("?")[0] for each in webhook.messages]
    assert paths == ["/api", "/api", "/api/id1/close"]


def test_a_recovery_waits_for_its_problem_and_holds_up_no_other(linked, webhook):
    config = linked(PAGERDUTY)
    webhook.accepts = lambda body: "frozen_top" not in json.dumps(body.get("payload"))
    notify.after_report(config, report(frozen_top="fail"))
    assert len(notify.after_report(config, report(frozen_top="pass", log_gaps="fail"))) == 1
    webhook.accepts = lambda _: True
    assert notify.after_step(config, "extract") == []
    assert [(x["dedup_key"].rpartition("-")[2], x["event_action"]) for x in webhook.messages] == [
        ("log_gaps", "trigger"),
        ("frozen_top", "trigger"),
        ("frozen_top", "resolve"),
    ]


def test_an_incident_belongs_to_its_home_wherever_that_moves(linked, webhook, home):
    config = linked(PAGERDUTY)
    notify.after_crash(config, "extract", "no source")
    notify.after_crash(config.model_copy(update={"home": home / "other"}), "extract", "no source")
    moved = home.rename(home.with_name("moved"))
    notify.after_step(config.model_copy(update={"home": moved}), "extract")
    opened, other, resolved = (each["dedup_key"] for each in webhook.messages)
    assert opened == resolved != other


def test_an_incident_opens_even_when_the_home_cannot_be_written(alerting, webhook, home):  # noqa: F811
    home.write_text("a file, not a folder")
    assert notify.after_crash(alerting(PAGERDUTY, "opsgenie://apikey"), "extract", "lost") == []
    assert len(webhook.messages) == 2
