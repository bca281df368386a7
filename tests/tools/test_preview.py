"""Two published weeks, a marked change, and previews of edits to the config."""

import csv
import json
import shutil

import pytest

from memcensus import pipeline
from memcensus.plan import Request
from tests.support.models import quick_run
from tests.support.stores import NO_REPLAY, NoxStore, at, fingerprint

FLAGS = ("--config", "memcensus.yml")


@pytest.fixture(scope="module")
def published(tmp_path_factory, configure):
    """The store has 10 items and then 20. In the second week, item 1 is in most briefs."""
    folder = tmp_path_factory.mktemp("preview")
    store = NoxStore(folder / "m.db")
    change = {"date": at(weeks=1).date(), "note": "a new feed"}
    config = configure(folder, [store.source], changes=[change], **NO_REPLAY)
    for week in range(2):
        store.chunks(range(1, 10 * week + 11))
        for number in range(28):
            items = [1 if week and number % 4 else 2 + number % 7]
            store.brief(f"b{week}-{number}", at(weeks=week, hours=6 * number + 1), items)
        run = quick_run(config, Request(at(weeks=week).date(), at(weeks=week + 1)))
    store.brief("later", at(weeks=2, days=1), [9])
    pipeline.run_extract(config, at(weeks=2, days=2))
    return folder, run


@pytest.fixture
def copy(published, tmp_path):
    shutil.copytree(published[0], tmp_path, dirs_exist_ok=True)
    return tmp_path


def test_a_marked_change_has_a_line_on_the_trends_and_a_table(published):
    run = published[1]
    rows = {row["figure_id"]: row for row in run.report["tables"]["before_and_after"]}
    live = rows["corpus.live"]
    assert (live["mean_before"], live["mean_after"], live["difference"]) == (10, 20, 10)
    page = run.html_path.with_name("details.html").read_text()
    assert "Change 1, 12 January 2026: a new feed" in page and "This shows no cause" in page
    assert 'stroke-dasharray="3,3"' in page
    assert "| 10 (1 week) | 20 (1 week) | up 10 |" in run.html_path.with_suffix(".md").read_text()


def test_with_no_edit_nothing_would_change_even_after_a_later_load(copy, command):
    done = command("preview", *FLAGS, "--strict")
    assert (done.returncode, done.stdout) == (0, "Week of 2026-01-12: nothing would change\n")


def test_a_setting_shows_its_rows_and_the_weeks_in_which_a_threshold_would_fire(copy, command):
    before = [fingerprint(copy / "home" / name) for name in ("reports", "archive")]
    with (copy / "memcensus.yml").open("a") as config:
        config.write("policy: {floor: {importance: 0}}\nchecks: {frozen_top: {threshold: 0.5}}\n")
    done = command("preview", *FLAGS, "--weeks", 2, "--format", "json")
    latest, first = (
        {(x["kind"], x["id"]): x for x in week["differences"]}
        for week in json.loads(done.stdout)["weeks"]
    )
    assert done.returncode == 1
    assert latest["check", "frozen_top"]["is_worse"] and ("check", "frozen_top") not in first
    assert latest["mart", "item_exposure"]["details"][:2] == [
        "20 rows changed",
        "changed: item_id 1: is_above_floor false \N{RIGHTWARDS ARROW} true",
    ]
    assert before == [fingerprint(copy / "home" / name) for name in ("reports", "archive")]


def test_the_history_of_all_weeks_is_exported(copy, command):
    rows = csv.DictReader(command("export", "figure_history", *FLAGS).stdout.splitlines())
    live = [row for row in rows if row["figure_id"] == "corpus.live"]
    assert sorted((x["week"], float(x["value"]), x["basis"]) for x in live) == [
        ("2026-01-05", 10, "exact"),
        ("2026-01-12", 20, "exact"),
    ]
