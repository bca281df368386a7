import json
import shutil
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from memcensus import warehouse
from memcensus.core import sql
from memcensus.errors import InputError, IntegrityError, TooLarge
from memcensus.extract import extract
from memcensus.plan import Request
from memcensus.readers.replay_files import read_candidates, read_rankings
from memcensus.replay.step import replay
from memcensus.tools.demo.fleet import Fleet
from memcensus.transform import transform
from memcensus.validate import validate
from tests.support.models import quick_run, without_dbt
from tests.support.stores import (
    AS_OF,
    START,
    WEEK,
    NoxStore,
    archived,
    at,
    checks,
    values,
    write_lines,
)


@pytest.fixture(scope="module")
def fleet(tmp_path_factory, configure):
    """A week in which items are ingested, searched and deleted, with one snapshot at its end."""
    folder = tmp_path_factory.mktemp("fleet")
    with closing(Fleet(folder, START)) as simulated:
        simulated.run_days(7)
    config = configure(folder, ["nox-mem:memory.db"], probes={"without_agent": True})
    return folder, quick_run(config, Request(WEEK, AS_OF)).report


def test_a_changing_corpus_still_gives_a_ceiling(fleet):
    report = fleet[1]
    by_day = [row["reproduced_share"] for row in report["tables"]["fidelity_by_day"]]
    assert len(by_day) == 7 and by_day[0] < 0.75 <= by_day[-1]
    ceiling = report["figures"]["replay.ceiling"]
    assert ceiling["basis"] == "estimate" and "seeded sample of the pool" in ceiling["reason"]
    assert 0 < ceiling["value"] == values(report)["replay.ceiling_states"] / ceiling["denominator"]
    assert ceiling["denominator"] == values(report)["replay.matched"]
    assert checks(report)["replay_fidelity"]["status"] == "pass"
    assert report["tables"]["replay_misses"][0]["only_logged"]


def test_levers_are_ranked_and_what_if_agrees(fleet, command):
    folder, report = fleet
    today, *levers = report["tables"]["levers"]
    reach = [row["distinct_items"] for row in levers]
    assert len(levers) == 6 and reach == sorted(reach, reverse=True)
    assert reach[0] > today["distinct_items"]

    config = ["--config", folder / "memcensus.yml"]
    done = command("what-if", *config, "--floor", "0.5", "--json")
    assert done.returncode == 0, done.stderr
    lowered = next(row for row in levers if "floor" in row["change"])
    found = json.loads(done.stdout)["policies"]
    assert [row["distinct_items"] for row in found] == [
        x["distinct_items"] for x in (today, lowered)
    ]
    assert found[1]["salience_given_up"] == lowered["salience_given_up"] > 0
    done = command("what-if", *config, "--set", "coverage.slot=4")
    assert done.returncode == 2 and "did you mean 'slots'" in done.stderr


def test_a_ranker_that_changed_midweek_gives_the_earlier_stretch(fleet, tmp_path, audit):
    shutil.copy(fleet[0] / "memory.db", tmp_path)
    with closing(sqlite3.connect(tmp_path / "memory.db")) as db, db:
        spoilt = str(AS_OF - timedelta(hours=8))
        db.execute("update brief_log set chunk_id = id % 3000 + 1 where served_at > ?", [spoilt])
    report = audit("nox-mem:memory.db", replay={"states": 60, "levers": False, "draws": 0})
    states = report["figures"]["replay.states"]
    assert states["universe"].rpartition(" to ")[2] < spoilt.replace(" ", "T")
    assert "latest stretch" in report["figures"]["replay.ceiling"]["reason"]


@pytest.fixture(scope="module")
def by_score(tmp_path_factory, configure):
    """A system that serves its three most important items, built up to the replay step."""
    folder = tmp_path_factory.mktemp("by_score")
    store = NoxStore(folder / "m.db")
    for item in range(1, 9):
        store.chunk(item, importance=item / 10, source_file=f"memory/entities/{item}.md")
    store.chunk(9, importance=0.1, pain=0.8, source_file="memory/entities/9.md")
    for hour in range(12):
        store.brief(f"b{hour}", at(hours=hour), [8, 7, 6])
    config = configure(folder, [store.source])
    plan = extract(config, Request(WEEK, AS_OF))
    without_dbt()(transform)(config, plan)

    def run(**settings):
        changed = configure(folder, [store.source], **settings)
        replay(changed, plan)
        with closing(sql.connect(warehouse.path_for(config, plan))) as db:
            (summary,) = db.sql("from replay_summary").to_arrow_table().to_pylist() or [None]
            return summary, {
                row[0]: row[1:] for row in db.execute("from replay_evidence").fetchall()
            }

    return run, config, plan


def test_low_fidelity_withholds_everything_and_hints_at_the_cause(by_score):
    summary, evidence = by_score[0]()
    assert (summary["matched"], summary["ceiling"], summary["lever"]) == (0, None, None)
    assert evidence["replay.bonus"][0] == "not_measurable"
    assert "the channel seems to be off" in summary["hint"]


def test_the_top_k_preset_reproduces_and_has_no_ceiling(by_score):
    summary, evidence = by_score[0](policy={"preset": "top-k"})
    assert (summary["in_order"], summary["ceiling"]) == (12, None)
    assert "no coverage slots" in evidence["replay.bonus"][1]
    assert summary["lever_items"] > summary["today_items"] == 3


def test_a_rankers_own_lists_give_a_ceiling(by_score, tmp_path):
    run, config, plan = by_score
    # Item 5 ties on the key with the last pick in 4 of 10 lists, 0.086 behind it.
    rows = [
        f"b{hour},{item},{key},{score},2"
        for hour in range(10)
        for item, key, score in [(8, "", 0), (7, 3, 0.5), (5, 3 if hour < 4 else 4, 0.414)]
    ]
    lists = write_lines(
        tmp_path / "lists.csv", ["request_id,id,key,score,slots", *rows, "b11,1,1,1,1"]
    )
    candidates = write_lines(tmp_path / "candidates.csv", ["g,S2,5"])
    summary, evidence = run(replay={"rankings": str(lists), "candidates": str(candidates)})
    assert (summary["states"], summary["matched"], summary["ceiling"]) == (11, 10, 0.4)
    assert summary["saturation_dose"] == pytest.approx(4)
    assert summary["tie_cut_share"] == 0.4 and "not times" in evidence["replay.times"][1]

    assert {each.id: each.status for each in validate(config, plan)}["replay_controls"] == "pass"
    with closing(sql.connect(warehouse.path_for(config, plan))) as db:
        db.execute("update dose_response set moved = 1 where dose = 0")
    with pytest.raises(IntegrityError, match="replay_controls failed"):
        validate(config, plan)


@pytest.mark.parametrize(
    "settings", [{"replay": {"enabled": False}}, {"policy": {"preset": "none"}}]
)
def test_first_lines_are_archived_only_for_replay(settings, tmp_path, home, load):
    store = NoxStore(tmp_path / "m.db").chunk(1)
    load(store.source, **settings)
    load(store.source)
    assert archived(home, "items", "one_liner[:10]", "load_id") == [(None,), ("[hashed 8 ",)]


@pytest.mark.parametrize(
    "text",
    [
        "a|b,S2,007\n",
        "Candidates;;\r\nGroup;Severity;Item ID\r\n\r\na|b;s2;007\r\n",
        "id\tgroup\tseverity\n007\ta|b\tS2",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_candidates_read_the_same_however_they_were_saved(text, encoding, tmp_path):
    (tmp_path / "c.csv").write_bytes(text.encode(encoding))
    assert read_candidates(tmp_path / "c.csv") == [("a|b", 0.5, "007")]


def test_a_bad_file_is_refused_before_anything_is_archived(tmp_path, home, load):
    write_lines(tmp_path / "c.csv", ["g,S2,1", "g,S9,2"])
    with pytest.raises(InputError, match="line 2: severity is not S1, S2, S3 or S4"):
        load(NoxStore(tmp_path / "m.db").chunk(1).source, replay={"candidates": "c.csv"})
    assert not home.exists()
    with pytest.raises(InputError, match="line 2: keys must be all numbers or all times"):
        read_rankings(write_lines(tmp_path / "r.csv", ["r,1,5,1,1", "r,2,2026-01-01,1,1"]), {"r"})


def test_only_the_last_lists_that_fit_are_held(tmp_path):
    rows = [f"{request},{item},,1,1" for item in (1, 2) for request in "cadb"]
    path = write_lines(tmp_path / "r.csv", rows)
    for limits in ({"most": 2}, {"most_rows": 5}):
        found = read_rankings(path, list("abcd"), **limits)
        assert {key: len(each.entries) for key, each in found.items()} == {"c": 2, "d": 2}
    with pytest.raises(TooLarge):
        read_rankings(path, list("abcd"), most_rows=1)
