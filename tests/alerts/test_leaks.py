"""A leak is an incident: it is told at once, for each new pair, and without the users' ids."""

import json
from datetime import timedelta

import pytest

from memcensus import pipeline
from memcensus.core import clock
from memcensus.errors import InputError
from memcensus.plan import Request
from memcensus.project import checks as catalog
from memcensus.validate import for_alerts
from tests.support import models
from tests.support.stores import AS_OF, NO_REPLAY, WEEK, at, checks, values
from tests.support.users import System

ANA = "ana@example.com"


@pytest.fixture
def system():
    made = System(users=4, items=4, a_day=5, days=7)
    made.items.append({"id": f"memories.{ANA}/city", "user_id": ANA})
    return made


@pytest.fixture
def config_of(tmp_path, configure, webhook, system):
    chosen = {"checks": ["owner_isolation"]}
    targets = [
        {"url": webhook.target("all")} | chosen,
        {"url": webhook.target("privacy"), "details": True} | chosen,
    ]
    return lambda **more: configure(
        tmp_path, [*system.sources(tmp_path)], alerts={"targets": targets}, **NO_REPLAY, **more
    )


def told(webhook, path="/all"):
    return [each["message"] for each in webhook.messages if each["path"] == path]


def test_each_new_pair_is_told_once_by_a_check_or_an_audit(system, config_of, webhook, home):
    def check(**later):
        with models.without_dbt():
            return pipeline.check(config_of(), AS_OF + timedelta(**later)).exit_code

    def audit(week=WEEK, **later):
        return models.quick_run(config_of(), Request(week, AS_OF + timedelta(**later))).report

    assert (checks(audit(hours=3))["owner_isolation"]["status"], check(hours=4)) == ("pass", 0)
    published = (home / f"reports/{WEEK}/report.json").read_bytes()
    system.ask("u0", [f"memories.{ANA}/city"], at(days=7, hours=4, minutes=30))
    assert (check(hours=5), check(hours=6), len(told(webhook))) == (1, 1, 1)
    assert (
        "(since 2026-01-12): 1 memory was served to other users. 1 request by" in told(webhook)[0]
    )
    assert (home / f"reports/{WEEK}/report.json").read_bytes() == published
    assert [x.name for x in (home / "reports").glob("2*")] == [str(WEEK)]

    # A rerun of the pinned week names a leak of an hour ago, and its figures stay the week's.
    system.ask("u1", ["u2-0"], at(days=8))
    report = audit(days=1, hours=1)
    assert checks(report)["owner_isolation"]["failing_rows"] == 2 and report["status"] == "fail"
    assert (values(report)["owners.week.cross_slots"], len(told(webhook))) == (0, 2)

    audit(WEEK + timedelta(weeks=1), weeks=1)
    assert (check(weeks=1, hours=1), len(told(webhook))) == (0, 2)
    # More pairs than a report's sample holds, of which the last alone is new the second time.
    for number in range(150):
        system.ask(f"guest{number:03}", ["u3-0"], at(days=15, seconds=number))
    assert (check(days=9), len(told(webhook))) == (1, 3)
    system.ask("zoe", ["u3-0"], at(days=16, minutes=1))
    assert (check(days=10), len(told(webhook))) == (1, 4)

    private = json.dumps(told(webhook)) + (home / "alerts.json").read_text()
    assert [x for x in (ANA, "u0", "guest", "zoe") if x in private] == []
    assert f"User u0 got 1 from {ANA}" in told(webhook, "/privacy")[0]


def test_a_rerun_names_the_leak_of_an_item_that_is_newer_than_its_snapshot(system, config_of):
    now = clock.now().replace(microsecond=0)
    week = now.date() - timedelta(days=8)
    models.quick_run(config_of(), Request(week, now - timedelta(hours=2)))
    system.items.append({"id": "new", "user_id": "u1"})
    system.ask("u0", ["new"], now - timedelta(hours=1))
    report = models.quick_run(config_of(), Request(week)).report
    assert [x["example_item_id"] for x in checks(report)["owner_isolation"]["sample"]] == ["new"]
    assert values(report)["corpus.live"] == len(system.items) - 1


def test_a_leak_whose_log_comes_after_its_weeks_audit_is_still_told(system, config_of, webhook):
    def audit(weeks):
        later = timedelta(weeks=weeks)
        report = models.quick_run(config_of(), Request(WEEK + later, AS_OF + later)).report
        return checks(report)["owner_isolation"]["status"]

    assert audit(0) == "pass"
    system.ask("u0", ["u1-0"], at(days=6, hours=23)).ask("u0", ["u0-0"], at(days=15))
    assert (audit(1), len(told(webhook))) == ("fail", 1)
    assert (audit(2), "RECOVERED" in told(webhook)[1]) == ("pass", True)


def test_an_exception_ends_and_one_with_no_limit_says_why_it_covers_nothing(system, config_of):
    system.ask("u0", ["u1-0"], at(days=1)).ask("u2", ["u1-0"], at(days=1))
    system.ask("u0", ["u3-0"], at(days=4))
    exceptions = [
        {"subject": "u0", "until": "2026-01-06", "reason": "Mended."},
        {"subject": "u2", "reason": "Mended."},
    ]
    config = config_of(checks={"owner_isolation": {"exceptions": exceptions}})
    found = checks(models.quick_run(config, Request(WEEK, AS_OF)).report)["owner_isolation"]
    assert [(x["user_id"], x["owner_id"]) for x in found["sample"]] == [("u0", "u3"), ("u2", "u1")]
    assert "no `owner` and no `until`" in found["advice"]
    with pytest.raises(InputError, match="take no owner"):
        config_of(checks={"frozen_top": {"exceptions": [exceptions[1] | {"owner": "u1"}]}})


def test_the_console_and_the_first_screen_say_where_leaks_cannot_be_checked(
    system, config_of, command, home
):
    for each in system.requests:
        each["user_id"] = None
    config_of()
    dated = "--config", "memcensus.yml", "--as-of", str(AS_OF)
    line = "Log the `user_id` of each request."
    for done in (command("check", *dated), command("run", *dated)):
        assert done.returncode == 0 and "leaks not ruled out" in done.stdout and line in done.stdout
    report = json.loads((home / f"reports/{WEEK}/report.json").read_text())
    assert next(x["id"] for x in report["findings"] if x["level"] != "warn") == "isolation_unknown"
    assert "leaks not ruled out" in (home / f"reports/{WEEK}/report.html").read_text()
    assert "leaks not ruled out" in (home / "reports/index.html").read_text()


@pytest.mark.slow
def test_check_builds_its_own_models_with_dbt(system, config_of, cli):
    system.ask("u0", ["u1-0"])
    config_of()
    done = cli("check", "--config", "memcensus.yml", "--as-of", AS_OF)
    assert done.returncode == 1 and "User u0 got 1 from u1" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("check", "row", "said"),
    [
        (
            "links_resolve",
            {"target": "Ana. Has HIV", "item_id": "ana.md", "deleted_item_id": None},
            "1 link leads to no item.",
        ),
        (
            "owners_served",
            {"owner": ANA, "items_owned": 4, "empty_requests": 9, "requests": 9, "others_share": 1},
            "User [hidden] has 4 memories, and 9 of their 9 requests returned nothing. Other users "
            "got results 100% of the time.",
        ),
        ("index_links_resolve", {"item_id": "2026-01-05"}, "does not hold, such as [hidden]."),
    ],
)
def test_an_alert_keeps_the_counts_and_hides_the_text(check, row, said):
    assert for_alerts.counts(catalog.catalog()[check], [row], 0, {}).endswith(said)
