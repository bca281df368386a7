"""`loads`, `retract`, `repair` and `verify`, and dates that are mistyped."""

import json
from datetime import date, datetime, timedelta

import pytest
import yaml

from memcensus.archive import retract_and_repair
from memcensus.archive.outliers import first_day
from memcensus.core import clock
from tests.support.operation import System, briefs
from tests.support.stores import WEEK, NoxStore, archived, at, fingerprint

pytestmark = pytest.mark.slow

NEXT = {"week": WEEK + timedelta(days=7), "as_of": at(days=14)}
WHOLE = [(224, "exact"), (224, "exact"), (56, "exact")]
RUN = ("run", "--config", "acme.yml", "--week", WEEK, "--as-of", "2026-01-12T00:00:00Z")


@pytest.fixture
def system(tmp_path):
    return System(tmp_path)


@pytest.fixture
def configured(system):
    def write(*sources):
        listed = [each | {"path": str(each["path"])} for each in (system.corpus, *sources)]
        system.write("acme.yml", yaml.safe_dump({"home": "home", "sources": listed}))

    return write


def published(system, week=WEEK):
    report = json.loads((system.home.reports / str(week) / "report.json").read_text())
    return {name: (each["value"], each["basis"]) for name, each in report["figures"].items()}


def damage(system, table, at=0):
    file = system.archive.root / system.archive.open(None).files(table)[at].path
    file.write_bytes(file.read_bytes()[:-40])
    return file


def test_a_staging_log_is_listed_retracted_and_put_back(system, configured, command):
    # It has production's ids and times, and some of its rows.
    system.extract(system.log("staging.csv", briefs(shift=2)))
    configured(system.log("serves.csv", briefs()))
    command(*RUN)
    polluted = published(system)
    assert polluted["brief.slots"][0] == 336
    listed = command("loads", "--home", "home").stdout.splitlines()
    assert listed[0].startswith("1  as of 2026-01-12T00:00:00Z")
    assert listed[2].strip() == "serves:staging.csv, 2026-01-05 00:40 to 2026-01-11 21:40"

    done = command("retract", 1, "--home", "home")
    assert (done.returncode, f"--from {WEEK} --to {WEEK}" in done.stdout) == (0, True)
    assert "1  RETRACTED" in command("loads", "--home", "home").stdout
    command("backfill", "--config", "acme.yml")
    figures = published(system)
    assert [figures[f"brief.{x}"] for x in ("slots", "week.slots", "week.requests")] == WHOLE
    assert figures["corpus.live"] == (200, "exact")

    assert str(WEEK) in command("retract", 1, "--undo", "--home", "home").stdout
    assert system.audit(backfill=True)("brief.slots") == polluted["brief.slots"]
    refused = command("retract", 9, "--home", "home")
    assert (refused.returncode, "no load 9" in refused.stderr) == (2, True)


def test_rows_that_a_later_load_saw_outlast_the_retraction_of_the_one_that_stored_them(system):
    staging = system.log("staging.csv", briefs(request_id=lambda n: f"s{n}", agent="tester"))
    system.extract(system.log("serves.csv", briefs()), staging)
    system.extract(system.source("serves.csv"))
    system.retract(1)
    assert system.audit(backfill=True).counts == WHOLE


def test_a_cursor_does_not_skip_the_rows_of_a_retracted_load(system):
    store = NoxStore(system.folder / "m.db").chunk(1000)
    for number in range(56):
        store.brief(f"b{number}", at(hours=3 * number), range(number, number + 4))
        if number in (20, 40):
            system.extract(store.source, as_of=at(hours=3 * number + 1))
    system.retract(2)
    system.retract(1)
    assert system.audit(store.source).counts == WHOLE


@pytest.mark.parametrize("retracted", [[1], [2], [1, 2], [3]])
def test_later_snapshots_stay_whole(retracted, system):
    corpora = {1: range(10), 2: range(5, 30), 3: range(3, 20), 4: range(25)}
    for load_id, numbers in corpora.items():
        system.corpus = system.items(numbers)
        system.extract(as_of=at(days=load_id))
    for load_id in retracted:
        system.retract(load_id)
    state, changes = set(), archived(system.home.root, "items", "load_id, item_id, change")
    for load_id in (each for each in corpora if each not in retracted):
        corpus = {f"m{number}" for number in corpora[load_id]}
        expected = {(x, "added") for x in corpus - state} | {(x, "removed") for x in state - corpus}
        assert {row[1:] for row in changes if row[0] == load_id} == expected
        state = corpus
    assert not [row for row in changes if row[0] in retracted]
    assert system.audit()("corpus.live") == (25, "exact")


@pytest.mark.parametrize("table", ["serves", "requests", "items"])
def test_after_a_repair_the_next_run_reads_what_the_source_still_has(table, system):
    log = system.log("serves.csv", briefs())
    system.audit(log)
    damage(system, table)
    retract_and_repair.repair(system.home, None)
    figures = system.audit(log)
    assert (figures.counts, figures("exposure.no_record")) == (WHOLE, (86, "exact"))


def test_repair_deletes_nothing_and_what_is_lost_gives_bounds(system, configured, command):
    system.extract(system.log("serves.csv", briefs(range(40))), as_of=at(days=5))
    configured(system.log("serves.csv", briefs(range(10, 56))))
    file = damage(system, "serves")
    content = file.read_bytes()
    failed = command(*RUN)
    assert (failed.returncode, "memcensus repair" in failed.stderr) == (3, True)

    done = command("repair", "--home", "home")
    assert (done.returncode, f"{file.name}, 160 rows of serves" in done.stdout) == (0, True)
    assert [each.read_bytes() for each in system.archive.damaged.iterdir()] == [content]
    assert command("verify", "--home", "home").returncode == 0
    assert command(*RUN).returncode == 0
    figures = published(system)
    assert figures["brief.week.slots"] == figures["brief.slots"] == (184, "lower_bound")
    assert figures["exposure.no_record"] == (106, "upper_bound")
    before = fingerprint(system.archive.root)
    assert command("repair", "--home", "home").stdout == "Nothing is damaged.\n"
    assert fingerprint(system.archive.root) == before


def test_a_snapshot_that_rests_on_a_lost_one_is_not_used(system):
    for day, numbers in ((1, range(10)), (7, range(20))):
        system.corpus = system.items(numbers)
        system.extract(as_of=at(days=day))
    damage(system, "items")
    assert retract_and_repair.repair(system.home, None)[1] == [1, 2]
    assert system.audit(backfill=True)("corpus.live") == (None, "not_measurable")
    assert system.audit()("corpus.live") == (20, "exact")


def test_a_lost_entry_fails_verify_and_is_repaired(system, command):
    system.extract(system.log("serves.csv", briefs()))
    data = json.loads(system.archive.manifest_path.read_text())
    del data["loads"][0]["files"][0]
    system.archive.manifest_path.write_text(json.dumps(data))
    failed = command("verify", "--home", "home")
    assert (failed.returncode, "an entry was lost" in failed.stderr) == (3, True)
    assert command("repair", "--home", "home").returncode == 0
    assert system.audit(backfill=True).counts == WHOLE


def test_a_manifest_that_is_older_than_its_files_fails_verify(system, command):
    system.extract(system.log("serves.csv", briefs(range(10))))
    old = system.archive.manifest_path.read_bytes()
    for count in (20, 30):
        system.extract(system.log("serves.csv", briefs(range(count))))
    system.archive.manifest_path.write_bytes(old)
    assert command("verify", "--home", "home").returncode == 3


def test_a_week_three_years_ahead_is_allowed_and_changes_no_real_week(
    system, configured, command, monkeypatch
):
    monkeypatch.setattr(clock, "now", lambda: at(days=14))
    configured(system.log("serves.csv", briefs()))
    command(*RUN)
    mistyped = command(
        "run", "--config", "acme.yml", "--week", "2029-01-05", "--as-of", "2029-01-12"
    )
    assert "As-of 2029-01-12T00:00:00Z is in the future" in mistyped.stdout
    figures = system.audit(system.log("serves.csv", briefs(range(112))), **NEXT)
    assert figures.counts == [(448, "exact"), *WHOLE[1:]]
    assert figures.plan.baseline_id == 1
    assert command("backfill", "--config", "acme.yml").stdout.count("Report: ") == 2
    assert "2029-01" not in (system.home.reports / "index.html").read_text()


def test_a_row_dated_2001_is_left_out_of_the_backfill(system, configured, command):
    configured(system.log("serves.csv", [briefs([99], ts=datetime(2001, 2, 3))[0], *briefs()]))
    command("extract", "--config", "acme.yml", "--as-of", "2026-01-12")
    done = command("backfill", "--config", "acme.yml")
    assert "1 row dated 2001-02-03" in done.stderr
    assert [each.name for each in system.home.reports.glob("2*")] == [str(WEEK)]


def test_a_busy_week_long_ago_is_no_outlier(system):
    system.extract(system.log("serves.csv", briefs(range(-900, -880)) + briefs()))
    assert first_day(system.archive, system.archive.open(None)) == (date(2025, 9, 14), [])
