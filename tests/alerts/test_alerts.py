import json
import logging
from datetime import date, timedelta

import pytest
from apprise import Apprise

from memcensus.alerts import notify
from memcensus.alerts.fitting import fit
from memcensus.core import clock
from memcensus.errors import InputError
from memcensus.project import checks
from memcensus.validate import for_alerts
from tests.support.servers import Mailbox, free_port
from tests.support.stores import NO_REPLAY, NoxStore, at, healthy_system

HOSTILE = "<!channel> @all <b>x</b> [a](http://x.test) *b*\r\nBcc: x@example.com"


def report(week="2026-01-05", *, sample=(), subjects=(), observed="It was seen.", **statuses):
    found = {"observed": observed, "counts": observed, "sample": sample, "subjects": subjects}
    results = [{"id": name, "title": name, "status": x} | found for name, x in statuses.items()]
    return {"week": week, "partial": False, "checks": results}


@pytest.fixture
def alerting(tmp_path, configure):
    return lambda *targets, **more: configure(
        tmp_path, [], name="acme", alerts={"targets": list(targets), **more}
    )


def titles(webhook, path="/all"):
    found = [each["title"] for each in webhook.messages if each["path"] == path]
    return [title.removeprefix("memcensus acme: ") for title in found]


def test_a_problem_is_told_once_by_severity_and_so_is_its_end(alerting, webhook):
    config = alerting(webhook.target("all"), {"url": webhook.target("pager"), "severity": "fail"})
    for each in [
        report(frozen_top="pass"),
        report(frozen_top="warn", log_gaps="warn"),
        report(frozen_top="warn", log_gaps="warn"),  # a rerun
        report("2026-01-12", frozen_top="fail", log_gaps="skipped"),
        report("2026-01-05", frozen_top="pass", log_gaps="pass"),  # an old week
        report("2026-01-19", frozen_top="warn", log_gaps="pass"),
        report("2026-01-26", frozen_top="pass", log_gaps="pass"),
    ]:
        assert notify.after_report(config, each) == []
    assert titles(webhook) == ["2 warnings", "1 failed check", "1 recovered", "1 recovered"]
    assert titles(webhook, "/pager") == ["1 failed check", "1 recovered"]


def test_a_target_gets_the_checks_that_it_chose(alerting, webhook):
    config = alerting(
        {"url": webhook.target("team"), "checks": ["log_gaps"]},
        {"url": webhook.target("rest"), "except_checks": ["log_gaps"]},
    )
    notify.after_report(config, report(frozen_top="fail", log_gaps="warn"))
    notify.after_crash(config, "extract", "It broke.")
    notify.after_report(config, report("2026-01-12", frozen_top="fail", log_gaps="pass"))
    assert titles(webhook, "/team") == ["1 warning", "1 recovered"]
    rest = [each["message"] for each in webhook.messages if each["path"] == "/rest"]
    assert len(rest) == 3 and "frozen_top" in rest[0] and "log_gaps" not in str(rest)
    with pytest.raises(InputError, match="did you mean 'log_gaps'"):
        alerting({"url": webhook.target("team"), "checks": ["log_gap"]})


def test_a_second_feed_that_stops_is_news(alerting, webhook):
    config = alerting(webhook.target("all"))
    for prefixes in ("a", "a", "ab", "b"):
        rows = [{"path_prefix": prefix} for prefix in prefixes]
        subjects = for_alerts.subjects(checks.catalog()["ingestion_fresh"], rows)
        notify.after_report(config, report(subjects=subjects, ingestion_fresh="warn"))
    assert len(webhook.messages) == 2


def test_an_alert_links_to_a_checks_items_where_there_is_room(alerting, webhook, home):
    (home / "reports/2026-01-05").mkdir(parents=True)
    for name in ("report.html", "items.html"):
        (home / "reports/2026-01-05" / name).touch()
    failed = report(sample=[{"item_id": "7"}], frozen_top="warn", log_gaps="warn")
    failed["checks"][0]["file"] = failed["checks"][1]["file"] = "lists/any.csv"
    failed["checks"][1]["sample"] = [{"day": "2026-01-06"}]
    notify.after_report(alerting(webhook.target("all"), report_url="https://x.test/a"), failed)
    assert webhook.messages[0]["message"].split("\n\n")[2:] == [
        "Items: https://x.test/a/2026-01-05/items.html#list=frozen_top",
        "Report: https://x.test/a/2026-01-05/report.html",
    ]
    service = Apprise.instantiate(webhook.target("all"))
    service.body_maxlen = 30
    assert fit(service, "", ["Seen."], "link", ["one", "x" * 30])[1].split() == [
        "Seen.",
        "one",
        "Report:",
        "link",
    ]


def test_an_unsent_alert_stays_pending_for_that_target_alone(alerting, webhook, caplog, home):
    caplog.set_level(logging.DEBUG)
    with Mailbox() as mail:
        beat = webhook.target("b3at", "http")
        config = alerting(webhook.target("s3cret"), mail.target, heartbeat_url=beat)
        webhook.status = 503
        problems = notify.after_report(config, report(frozen_top="warn"))
        assert ["stays pending" in problems[0], "status 503" in problems[1]] == [True, True]
        kept = (home / "alerts.json").read_text()
        webhook.status = 200
        for _ in range(2):
            assert notify.after_report(config, report(frozen_top="warn")) == []
    assert (len(webhook.messages), len(mail.messages), webhook.pings) == (1, 1, ["/b3at"] * 2)
    written = caplog.text + kept + str(problems) + repr(config)
    assert "s3cret" not in written and "b3at" not in written


def test_the_alert_of_a_dbt_test_says_its_problem(alerting, webhook):
    failed = report(observed="It found 1 faulty row.", has_team="fail")
    failed["checks"][0]["problem"] = "A kind has no team"
    notify.after_report(alerting(webhook.target("hook")), failed)
    assert "A kind has no team. It found 1 faulty row." in webhook.messages[0]["message"]


def test_a_dbt_test_that_could_not_run_does_not_claim_its_problem(alerting, webhook):
    broken = report(observed=None, has_team="error")
    broken["checks"][0] |= {"problem": "A kind has no team", "reason": "It has no such column."}
    notify.after_report(alerting(webhook.target("hook")), broken)
    assert "(week of 2026-01-05): It has no such column." in webhook.messages[0]["message"]


def test_users_text_stays_text_in_mail_and_chat(alerting, webhook):
    with Mailbox() as mail:
        mails = mail.target, f"{mail.target}&format=html"
        config = alerting(*mails, webhook.target("hook"), webhook.target("token", "mmost"))
        notify.after_report(config, report(observed=HOSTILE, frozen_top="warn"))
    message, as_html = mail.messages
    assert message.get_body(["html"]) is None and message["Bcc"] is None
    assert "<b>x</b>" in message.get_body(["plain"]).get_content()
    page = as_html.get_body(["html"]).get_content()
    assert "&lt;b&gt;x&lt;/b&gt;" in page and "<b>" not in page
    hook, chat = webhook.messages
    assert "<b>x</b> [a](http://x.test)" in hook["message"]
    assert not [sign for sign in ("<!channel>", "@all", "](", "://", "*b*") if sign in chat["text"]]


def test_a_crash_is_told_even_when_the_home_cannot_be_written(alerting, webhook, home):
    home.write_text("a file, not a folder")
    error = OSError("cannot reach postgresql://ada:hunter2@db/x")
    assert notify.after_crash(alerting(webhook.target("all")), "extract", error) == []
    assert "postgresql://ada:***@db/x" in webhook.messages[0]["message"]


def test_runs_alert_on_a_crash_its_end_and_a_failed_check(tmp_path, webhook, audit):
    store, sources = healthy_system(tmp_path)
    alerts = {"targets": [webhook.target("all")], "report_url": "https://audits.example/acme/"}
    for _ in range(2):
        with pytest.raises(InputError):
            audit("nox-mem:absent.db", name="acme", alerts=alerts)
    store.brief("b3", at(hours=16), [9])
    audit(*sources, name="acme", alerts=alerts, **NO_REPLAY)
    assert titles(webhook) == ["1 crashed step", "1 failed check, 1 recovered"]
    assert "absent.db does not exist" in webhook.messages[0]["message"]
    digest = webhook.messages[1]["message"]
    assert "1 result logged and never delivered" in digest
    assert digest.endswith("Report: https://audits.example/acme/2026-01-05/report.html")


def test_alerts_test_reports_each_target(alerting, webhook, cli):
    closed = f"json://127.0.0.1:{free_port()}/s3cret"
    alerting(webhook.target("all"), closed, heartbeat_url=webhook.target("beat", "http"))
    done = cli("alerts", "test", "--config", "memcensus.yml")
    assert done.returncode == 3
    assert [line.split(": ")[1] == "delivered" for line in done.stdout.splitlines()] == [1, 0, 1]
    assert titles(webhook) == ["test"] and "s3cret" not in done.stdout + done.stderr


def test_another_systems_home_gets_no_alert_state(tmp_path, alerting, webhook, load, home):
    load(NoxStore(tmp_path / "m.db").chunk(1).source, name="other")
    notify.after_crash(alerting(webhook.target("all")), "extract", "wrong home")
    assert len(webhook.messages) == 1 and not (home / "alerts.json").exists()


def test_a_recovery_is_not_told_once_its_problem_is_back(alerting, webhook):
    config = alerting(webhook.target("all"))
    for status, answer in [("warn", 200), ("pass", 503), ("warn", 200)]:
        webhook.status = answer
        notify.after_report(config, report(frozen_top=status))
    assert titles(webhook) == ["1 warning", "1 warning"]


def weeks_ahead(count):
    return (clock.now().date() + timedelta(weeks=count)).isoformat()


@pytest.mark.parametrize("ahead", [1, 10, 156])
def test_a_week_that_has_not_begun_changes_no_alert(alerting, webhook, ahead):
    config = alerting(webhook.target("all"))
    notify.after_report(config, report(weeks_ahead(-1), frozen_top="warn", log_gaps="pass"))
    mistyped = report(weeks_ahead(ahead), frozen_top="pass", log_gaps="fail")
    assert "has not begun" in notify.after_report(config, mistyped)[0]
    notify.after_report(config, report(weeks_ahead(-2), frozen_top="pass", log_gaps="fail"))
    notify.after_report(config, report(weeks_ahead(0), frozen_top="warn", log_gaps="fail"))
    assert titles(webhook) == ["1 warning", "1 failed check"]


def test_this_week_dated_as_ended_does_not_silence_the_last(alerting, webhook, write):
    config = alerting(webhook.target("all"))
    write(f"home/reports/{weeks_ahead(0)}/report.json", json.dumps({"partial": False}))
    notify.after_report(config, report(weeks_ahead(0), log_gaps="pass"))
    notify.after_report(config, report(weeks_ahead(-1), log_gaps="fail"))
    assert titles(webhook) == ["1 failed check"]


def test_a_report_that_was_dated_ahead_silences_nothing_once_its_week_is_past(
    alerting, webhook, write
):
    early = {"partial": False, "provenance": {"generated_at": "2025-11-03T00:00:00Z"}}
    write("home/reports/2026-01-12/report.json", json.dumps(early))
    notify.after_report(alerting(webhook.target("all")), report(log_gaps="fail"))
    assert titles(webhook) == ["1 failed check"]


def test_a_crash_alert_quotes_no_value_unless_its_target_asks(alerting, webhook, home):
    error = InputError("""serves.csv, line 3: the log's user "ana@x.test" has 'it\\'s bad' here""")
    notify.after_crash(alerting(webhook.target("all")), "extract", error)
    assert "line 3: the log's user [hidden] has [hidden] here" in webhook.messages[0]["message"]
    notify.after_crash(alerting({"url": webhook.target("all"), "details": True}), "replay", error)
    assert "ana@x.test" in webhook.messages[1]["message"]
    typo = "unknown key 'sorces'; did you mean 'sources'?"
    notify.after_crash(alerting(webhook.target("all")), "validate", typo)
    assert typo in webhook.messages[2]["message"]


def test_a_home_that_is_stuck_on_a_mistyped_week_goes_on(alerting, webhook, write):
    config, mistyped = alerting(webhook.target("all")), weeks_ahead(156)
    for week, is_partial in [(weeks_ahead(-2), False), (weeks_ahead(0), True), (mistyped, False)]:
        write(f"home/reports/{week}/report.json", json.dumps({"partial": is_partial}))
    unsent = {"kind": "recovery", "severity": "fail", "name": "x", "text": "", "week": mistyped}
    problems = {name: {"severity": "fail", "subjects": []} for name in ("frozen_top", "log_gaps")}
    state = {"week": mistyped, "checks": problems, "crashed_steps": [], "pending": [unsent]}
    write("home/alerts.json", json.dumps(state))
    notify.after_report(config, report(weeks_ahead(-3), frozen_top="pass", log_gaps="pass"))
    assert webhook.messages == []
    for _ in range(2):
        notify.after_report(config, report(weeks_ahead(-1), frozen_top="fail", log_gaps="pass"))
    assert titles(webhook) == ["1 failed check, 1 recovered"]


def test_an_old_week_alerts_on_no_check_crash_or_recovery(alerting, webhook, write):
    config = alerting(webhook.target("all"))
    # As after a backfill, or before the config had a target: the outbox has not seen this week.
    write("home/reports/2026-01-12/report.json", json.dumps({"partial": False}))
    notify.after_crash(config, "transform", "It broke.", date(2026, 1, 5))
    notify.after_report(config, report(frozen_top="fail"))
    assert webhook.messages == []
    notify.after_crash(config, "transform", "It broke.", date(2026, 1, 19))
    notify.after_report(config, report(frozen_top="fail"))
    assert titles(webhook) == ["1 crashed step"]


def test_a_week_alerts_once_but_not_again_when_the_next_was_audited_early(alerting, webhook):
    config, early = alerting(webhook.target("all")), {"partial": True}
    for each in [
        report("2026-01-12", log_gaps="pass") | early,
        report(log_gaps="pass", frozen_top="warn"),
        report("2026-01-12", log_gaps="fail") | early,
        report(log_gaps="pass", frozen_top="warn"),
    ]:
        notify.after_report(config, each)
    assert titles(webhook) == ["1 warning", "1 failed check"]


def test_a_rerun_of_an_old_week_that_crashes_is_silent(tmp_path, webhook, audit, write):
    write("home/reports/2026-01-12/report.json", json.dumps({"partial": False}))
    for week in (date(2026, 1, 5), date(2026, 1, 12)):
        assert webhook.messages == []
        with pytest.raises(InputError):
            audit("nox-mem:absent.db", week=week, alerts={"targets": [webhook.target("all")]})
    assert len(webhook.messages) == 1
