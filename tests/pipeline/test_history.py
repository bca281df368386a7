import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from memcensus import pipeline
from memcensus.archive.store import Archive
from memcensus.core import sql
from memcensus.plan import Request
from tests.support.models import quick_audit, quick_run
from tests.support.stores import NoxStore, archived, at, checks, fingerprint, values


@pytest.fixture(scope="module")
def history(tmp_path_factory, configure):
    """Weeks 0, 1 and 3 are audited, with an extract in the middle of week 1."""
    folder = tmp_path_factory.mktemp("history")
    store = NoxStore(folder / "m.db").chunks(range(1, 31)).chunk(2, access_count=4)
    config = configure(folder, [store.source], report={"titles": True})
    reports = {}

    def close_week(week):
        store.brief(f"w{week}", at(weeks=week, days=1), [1, 3] if week == 0 else [1])
        if week != 2:
            request = Request(at(weeks=week).date(), at(weeks=week + 1))
            reports[week] = quick_run(config, request).report

    close_week(0)
    store.chunk(2, access_count=7).chunk(4, access_count=2).chunk(40)
    pipeline.run_extract(config, at(weeks=1, days=3))
    store.sql("delete from chunks where id = 4").sql("update chunks set id = 50 where id = 3")
    close_week(1)
    store.chunk(41)
    close_week(2)
    close_week(3)
    return folder, reports


@pytest.fixture
def copy(history, tmp_path):
    shutil.copytree(history[0], tmp_path, dirs_exist_ok=True)
    return tmp_path


def test_snapshots_give_the_weeks_changes(history):
    first, second = values(history[1][0]), values(history[1][1])
    expected = {
        "corpus.week.added": 2,
        "corpus.week.deleted": 2,
        "corpus.week.reingested": 1,
        "exposure.no_record_reingested": 1,
        "search.week.counted_items": 2,
        "search.week.counter_rise": 5,
        "search.served_then_deleted": 1,
    }
    assert {name: second[name] for name in expected} == expected
    assert {first[name] for name in expected} == {None}
    distinct = history[1][1]["figures"]["brief.week.distinct"]
    assert (distinct["previous"], distinct["change"]) == (2, -1)


@pytest.mark.parametrize(("before", "status"), [(0, "skipped"), (3, "warn")])
@pytest.mark.slow
def test_a_dead_counter_does_not_pass_as_monotonic(before, status, tmp_path, load):
    store = NoxStore(tmp_path / "m.db").chunk(1, access_count=before)
    load(store.source)
    report = quick_audit(
        tmp_path, store.chunk(1).source, week=at(weeks=1).date(), as_of=at(weeks=2)
    )
    assert checks(report)["counter_monotonic"]["status"] == status


def test_a_week_that_was_not_audited_is_a_gap(history):
    report = history[1][3]
    trend = [row["value"] for row in report["tables"]["trend"] if row["figure"] == "corpus.live"]
    assert trend == [30, 30, None, 31]
    assert "previous" not in report["figures"]["corpus.live"]
    assert "too far from this week's ends" in report["figures"]["corpus.week.added"]["reason"]
    assert checks(report)["mass_deletion"]["status"] == "pass"
    assert "not audited" in (history[0] / "home/reports/index.html").read_text()


def test_backfill_needs_no_source_and_says_when_the_corpus_is_borrowed(
    history, copy, command, home
):
    (copy / "m.db").unlink()
    shutil.rmtree(home / "reports")
    done = command("backfill", "--home", home, "--from", "2026-01-12", "--to", "2026-01-19")
    assert done.returncode == 0, done.stderr
    own, borrowed = (json.loads(f.read_text()) for f in sorted(home.glob("reports/*/report.json")))
    assert values(own) == values(history[1][1])
    assert "No snapshot was archived for this week" in borrowed["notes"][0]
    assert borrowed["figures"]["corpus.live"]["basis"] == "estimate"
    assert "previous" not in borrowed["figures"]["corpus.live"]
    assert borrowed["figures"]["brief.week.slots"]["previous"] == 1
    # The warehouse stays at the latest week, and its history has the week that was missing.
    with closing(sql.connect(home / "warehouse.duckdb")) as db:
        assert db.execute("select week_start from audit.run").fetchall() == [(at(weeks=3),)]
        weeks = db.execute("select distinct week from figure_history").fetchall()
    assert (at(weeks=2).date(),) in weeks


def test_verify_names_a_changed_file(copy, command, home):
    assert command("verify", "--home", home).returncode == 0
    victim = next(home.glob("archive/serves/*"))
    victim.write_bytes(victim.read_bytes() + b"x")
    done = command("verify", "--home", home)
    assert (done.returncode, done.stdout) == (3, f"changed: {victim}\n")
    assert command("verify", "--home", "elsewhere").returncode == 2


@pytest.mark.slow
def test_forget_removes_text_for_good_and_keeps_counts(history, copy, command, home):
    before = fingerprint(home / "archive")
    assert command("forget", "no-such-item", "--home", home).returncode == 2
    assert fingerprint(home / "archive") == before

    assert command("forget", "1", "--home", home).returncode == 0
    assert command("extract", "nox-mem:m.db", "--home", home).returncode == 0
    texts = [
        row[1:] for row in archived(home, "items", "item_id, title, one_liner") if row[0] == "1"
    ]
    assert len(texts) == 1 and set(texts[0]) == {"[forgotten]"}
    assert Archive(home / "archive").unlisted(Archive(home / "archive").open(None)) == []
    old = json.loads((home / "reports/2026-01-05/report.json").read_text())
    assert old["tables"]["week_items"][0]["title"] == "[forgotten]"
    assert (home / "warehouse.duckdb").exists()
    again = quick_audit(copy, "nox-mem:m.db", week=at(weeks=3).date(), as_of=None)
    assert values(again) == values(history[1][3])


@pytest.mark.slow
@pytest.mark.parametrize(
    "fixture", sorted(Path(__file__).parents[1].glob("fixtures/archive-format-*"))
)
def test_an_archive_of_every_released_format_opens_whole(fixture, tmp_path, home, configure):
    shutil.copytree(fixture / "archive", home / "archive")
    expected = json.loads((fixture / "expected.json").read_text())
    assert {table: len(archived(home, table)) for table in expected["rows"]} == expected["rows"]
    request = Request(at(weeks=1).date(), backfill=True)
    found = values(quick_run(configure(tmp_path, []), request).report)
    assert {name: found[name] for name in expected["figures"]} == pytest.approx(expected["figures"])
