"""The canary's recall, as a gate: what fails it, what does not, and what it says."""

import json
import subprocess
import sys
import time
from datetime import timedelta

import pytest

from memcensus.errors import InputError
from memcensus.tools.canary import output, sample
from memcensus.tools.canary.canary import run_canary
from tests.support import searched
from tests.support.stores import START, write_lines

ITEMS = list(searched.memories(300))


def ids(holds):
    return [each["id"] for each in ITEMS if holds(each)]


@pytest.fixture
def app(tmp_path, configure):
    """Set the application up, and run the canary on it."""

    def run(items=ITEMS, canary=(), how=(), config=(), **settings):
        searched.store(tmp_path, items, **settings)
        own = searched.CANARY | dict(canary)
        loaded = configure(tmp_path, ["items:items.jsonl"], canary=own, **dict(config))
        return run_canary(loaded, folder=tmp_path, **dict(how))

    return run


@pytest.fixture
def gate(app, tmp_path):
    def run(items=ITEMS, canary=(), before=ITEMS, **settings):
        assert not app(before, canary, {"save": tmp_path / "base.json"}).has_failed
        return app(items, canary, {"against": tmp_path / "base.json"}, **settings)

    return run


def drops(result):
    return [(each.origin, each.test) for each in result.comparisons if each.is_drop]


@pytest.mark.parametrize(
    "text",
    [
        "Ana books an aisle seat on long flights, and never checks a bag.",
        "Анна всегда выбирает место у прохода на дальних рейсах.",  # noqa: RUF001
        "安娜在长途航班上总是选择靠过道的座位",
        "アンナは長距離便ではいつも通路側の席を選びます",
        "แอนนาเลือกที่นั่งริมทางเดินเสมอในเที่ยวบินระยะไกล",
        "अन्ना लंबी उड़ानों में हमेशा गलियारे वाली सीट चुनती है",
        "تختار آنا دائما مقعدا بجانب الممر في الرحلات الطويلة",
    ],
)
def test_a_query_is_a_part_of_its_memory_in_any_script(text):
    words = sample.query_for(text).split()
    assert 2 <= len(words) <= 5 and all(word in text for word in words)
    assert len("".join(words)) < 0.75 * len(text)
    stored_as_json = sample.query_for(json.dumps({"preference": text})).split()
    assert stored_as_json and all(word in text for word in stored_as_json)


def test_the_sample_spans_the_store_and_stays_while_its_items_do(app, tmp_path):
    rare = ITEMS[0] | {"id": "rare", "user_id": "zed", "kind": "rule", "text": "wholly other words"}
    file, small = tmp_path / "base.json", {"sample": 100}
    first = app([*ITEMS, rare], small, {"save": file}).run.by_origin["generated"].values()
    assert len(first) == 100 and {"rare", "m299"} <= {each.item_id for each in first}
    assert all(each.user_id == each.owner_id for each in first)
    later = app([*ITEMS, rare, *searched.memories(20, 300)], small, {"against": file}).run.answers
    assert {each.query_id for each in first} < {each.query_id for each in later}
    assert "quokka" not in file.read_text() and not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    ("damage", "shared"),
    [
        ({"other_model": ids(lambda x: int(x["id"][1:]) % 11 == 3)}, None),
        ({"threshold": 0.7}, None),
        ({"unindexed": ids(lambda x: x["user_id"] == "bo")}, "60 of the 60 belong to bo"),
        ({"hidden_kind": "event"}, "43 of the 43 are of the kind event"),
        (
            {"other_model": ids(lambda x: x["created_at"] >= "2025-10-01")},
            "48 of the 48 were written on or after 1 October 2025",
        ),
    ],
)
def test_a_drop_fails_and_names_what_the_lost_share(gate, damage, shared):
    result = gate(**damage)
    assert result.has_failed and drops(result) == [("generated", "step")]
    assert [*result.comparisons[0].shares.values()] == [shared] * bool(shared)
    assert f"- {result.comparisons[0].lost[0].item_id}: " in output.markdown(result, None)


def test_writes_deletes_edits_and_new_ids_are_no_drop(gate):
    edited = [each | {"text": each["text"] + " now"} for each in ITEMS[:20]]
    renamed = [each | {"id": f"new-{each['id']}"} for each in ITEMS[20:150]]
    result = gate([*edited, *renamed, *ITEMS[165:], *searched.memories(60, 300)])
    assert not result.has_failed and result.comparisons[0].queries == 265


def test_an_exact_copy_counts_as_found(gate):
    copies = [each | {"id": f"copy-{each['id']}"} for each in ITEMS]
    assert not gate([*ITEMS, *copies], unindexed=ids(bool)).has_failed


def test_memories_that_were_never_found_or_are_gone_fail_too(gate):
    new = list(searched.memories(15, 300))
    assert drops(gate([*ITEMS, *new], unindexed=[x["id"] for x in new])) == [("generated", "new")]
    assert drops(gate(ITEMS[:150])) == [("generated", "gone")]


def test_a_fallback_to_keywords_fails_though_the_usual_queries_hold(gate):
    result = gate(keywords=True)
    assert drops(result) == [("respelt", "step")] and not result.comparisons[0].lost


def test_a_search_that_never_finds_anything_fails_with_no_baseline(app, tmp_path):
    result = app(how={"save": tmp_path / "base.json"}, threshold=2)
    assert drops(result) == [("generated", "nothing")] and not (tmp_path / "base.json").exists()


def test_another_owners_item_fails_the_run(gate):
    result = gate(leaks=True)
    assert result.has_failed and ("ana", "bo") in result.leaks and not drops(result)
    assert all(user != owner for user, owner in result.leaks)


@pytest.mark.parametrize("form", ["jsonl", "csv"])
def test_labelled_questions_are_scored_and_a_deleted_memory_says_so(gate, tmp_path, form):
    rows = [
        {"query": x["text"], "user": x["user_id"], "expected_ids": [x["id"]]} for x in ITEMS[:20]
    ]
    saved = [f"{x['query']};{x['user']};{x['expected_ids'][0]}" for x in rows]
    file = tmp_path / f"questions.{form}"
    write_lines(file, rows if form == "jsonl" else ["Tests", "", "Query;User;Expected IDs", *saved])
    result = gate(ITEMS[10:], {"queries": file.name})
    assert drops(result) == [("labelled", "step")]
    assert output.as_json(result)["recall"] == {"labelled": 0.5, "generated": 1}
    assert "10 questions are lost because the expected memories were deleted" in output.markdown(
        result, None
    )


@pytest.mark.slow
def test_a_slow_decay_fails_and_a_fault_lasts_until_it_is_accepted(app):
    def week(number, lost, **config):
        at = START + timedelta(weeks=number)
        return drops(app(how={"at": at}, config=config, unindexed=ids(bool)[:lost]))

    decay = [week(number, 6 * number) for number in range(4)]
    assert decay == [[], [], [], [("generated", "slow")]]
    assert week(4, 100) == week(5, 100) == [("generated", "step")]
    changes = [{"date": str((START + timedelta(weeks=5)).date()), "note": "a smaller index"}]
    assert week(6, 100, changes=changes) == []


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("hangs", "at query 3, the search gave no answer within 1 s"),
        ("dies", "ended with status 1; its last line on standard error was 'out of memory'"),
        ("noise", "printed 'Loading the model...'"),
    ],
)
def test_a_search_that_misbehaves_gets_a_clear_error(app, tmp_path, fault, message):
    with pytest.raises(InputError, match=message):
        app(canary={"wait_s": 1}, how={"save": tmp_path / "base.json"}, fault=fault)


def test_the_limits_of_rate_and_time_hold(app, tmp_path):
    started = time.monotonic()
    limits = {"max_per_second": 20, "max_minutes": 0.01}
    result = app(canary=limits, how={"save": tmp_path / "base.json"})
    assert 0 < len(result.run.answers) <= 1 + 20 * (time.monotonic() - started) < 300
    assert "not sent within canary.max_minutes" in result.notes[0]


def test_a_file_that_is_no_baseline_is_neither_read_nor_replaced(app, tmp_path):
    (file := tmp_path / "notes.json").write_text("{}")
    for way in ("save", "against"):
        with pytest.raises(InputError, match="baseline"):
            app(how={way: file})
    assert file.read_text() == "{}"


def test_the_gate_needs_no_warehouse_and_no_airflow(gate, tmp_path):
    gate(hidden_kind="event")
    command = [sys.executable, "-X", "importtime", "-m", "memcensus", "canary", "--format"]
    command += ["markdown", "--config", "memcensus.yml", "--against", "base.json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "**Failed: recall fell.**" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and imported.isdisjoint({"dbt", "airflow", "great_expectations"})
