"""Apprise's plug-ins for real services, each pointed at a server on loopback."""

import json
import re
from urllib.parse import urlsplit

import pytest
import requests
from apprise.plugins import discord, opsgenie, pagerduty, pagertree, splunk
from markdown_it import MarkdownIt

from memcensus.alerts import channels, notify
from memcensus.config.alerts import Target
from memcensus.project import checks
from tests.alerts.test_alerts import HOSTILE, alerting, report  # noqa: F401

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
    text = message.get("content") or message["embeds"][0]["description"]
    assert text.index(f"FAIL {failure}") < text.index("WARN")
    link = f"[Report]({LINK})" if "markdown" in options else f"Report: {LINK}"
    assert text.endswith(f"{11 - text.count('WARN')} more notices left out.\n\n{link}")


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


ITEMS = "https://audits.example/_my_acme_/2026-01-05/items.html#list=log_gaps"
TEAMS = f"workflows://teams.example/{'w' * 32}/{'s' * 43}"
CHATS = {
    TEAMS: f"[Items]({ITEMS})",
    "gchat://space/key/token": f"<{ITEMS}|Items>",
    f"wxteams://{'t' * 80}": f"[Items]({ITEMS})",
    f"rocket://{'a' * 17}/{'b' * 48}@chat.example/#ops": f"[Items]({ITEMS})",
    f"{DISCORD}?format=markdown": f"[Items]({ITEMS})",
    "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ?format=markdown": f"<{ITEMS}|Items>",
    "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ": f"Items: {ITEMS}",
    "tgram://123456789:abcdefg_hijklmnop/100": f"Items: {ITEMS}",
    "tgram://123456789:abcdefg_hijklmnop/100?format=markdown": f"[Items]({ITEMS})",
    f"mmost://chat.example/{'t' * 26}": f"Items: {ITEMS}",
    f"zulip://bot@acme/{'t' * 32}/ops": f"Items: {ITEMS}",
    f"matrix://{'t' * 64}?mode=t2bot": f"Items: {ITEMS}",
    DISCORD: f"Items: {ITEMS}",
}


@pytest.fixture
def posted(monkeypatch):
    """Send an alert, and give the text that would have left the machine."""

    def send(url, paragraph, link):
        def request(session, method, url, **keys):
            sent.append(keys.get("data") or keys.get("json"))
            response = requests.Response()
            response.status_code, response._content = 200, b"ok"
            return response

        sent = []
        monkeypatch.setattr(requests.Session, "request", request)
        target, more = Target(url=url), [f"Items: {ITEMS}"]
        assert channels.send(target, "memcensus a_b", [paragraph], link, "info", None, more) is None
        (payload,) = sent
        return json.loads(payload) if isinstance(payload, str | bytes) else payload

    return send


def strings(payload):
    if isinstance(payload, dict | list):
        parts = payload.values() if isinstance(payload, dict) else payload
        return "\n".join(map(strings, parts))
    return str(payload)


@pytest.mark.parametrize("url", CHATS, ids=lambda url: re.sub(r"://[^?]*", "", url))
def test_a_chat_gets_links_that_open(url, posted):
    text = strings(posted(url, "FAIL log_gaps (week of 2026-01-05): 1.5 days.", LINK))
    assert CHATS[url] in text and LINK in text
    # Telegram's dialect wants its own escapes.
    assert "FAIL log_gaps (week of 2026-01-05)" in text or url.startswith("tgram")


@pytest.mark.parametrize("url", [TEAMS, "json://chat.example?format=markdown"])
@pytest.mark.parametrize(
    ("link", "shown"),
    [
        ("https://a.example/x (1)/r.html", '<a href="https://a.example/x%20%281%29/r.html">'),
        ("file:///srv/_a_/r.html", "<code>file:///srv/_a_/r.html</code>"),
    ],
)
def test_in_markdown_only_our_links_are_markup(url, link, shown, posted):
    payload = posted(url, f"FAIL x: {HOSTILE} __init__ \\_a_ `b` &amp;", link)
    text = payload.get("message") or payload["attachments"][0]["content"]["body"][-1]["text"]
    notice, _, links = MarkdownIt().render(text).removeprefix("<p>").partition("</p>")
    assert "<" not in notice and "&amp;amp;" in notice and shown in links
