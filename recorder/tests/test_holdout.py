"""Which items a holdout withholds, and when it must not. No library is needed here."""

import copy
import itertools
import math
import os
import pickle
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

import memcensus_recorder as recorder
from memcensus_recorder import Holdout, _log

IDS = [f"m{n}" for n in range(8)]
# Of IDS in conversation "t1", at a rate of 0.5.
KEPT = ["m1", "m2", "m5", "m6"]
NEARLY_ALL = 1 - 1e-12


@pytest.fixture(autouse=True)
def _warns_again():
    _log.warn_once.cache_clear()


def serve(log, holdout, task="t1", results=IDS):
    return recorder.record(results, log, conversation=task, holdout=holdout)


def is_near(count, trials, chance):
    return abs(count - trials * chance) < 4 * math.sqrt(trials * chance * (1 - chance))


@pytest.mark.parametrize("off", [None, 0, Holdout(0)])
def test_it_is_off_unless_given_a_rate(log, off, caplog):
    assert serve(log, off) is IDS
    assert log.reads("ids withheld holdout_rate") == [(IDS, None, None)] and not caplog.text


def test_it_logs_what_it_served_and_withheld_with_the_rate_and_design(log):
    pairs = [(each, float(at)) for at, each in enumerate(IDS)]
    assert serve(log, 0.5, results=pairs) == [x for x in pairs if x[0] in KEPT]
    assert len(pairs) == len(IDS)
    assert log.reads("ids scores withheld holdout_rate holdout_design") == [
        (KEPT, [IDS.index(x) for x in KEPT], [x for x in IDS if x not in KEPT], 0.5, "item")
    ]


def test_a_task_keeps_its_draw_in_any_order_thread_and_process(log):
    assert serve(log, 0.5, results=tuple(reversed(IDS))) == tuple(reversed(KEPT))
    assert [x for x in IDS if serve(log, 0.5, results=[x])] == KEPT
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: serve(log, 0.5), range(32))) == [KEPT] * 32
    call = f"r.record({IDS}, {os.fspath(log)!r}, conversation='t1', holdout=0.5)"
    command = [sys.executable, "-c", f"import memcensus_recorder as r; print(*{call})"]
    assert subprocess.check_output(command, text=True).split() == KEPT


def test_items_tasks_and_salts_are_independent(log):
    tasks = range(4000)

    def withheld(holdout):
        return [set(IDS) - set(serve(log, holdout, task)) for task in tasks]

    first = withheld(Holdout(0.2))
    assert recorder.flush(30)
    second = withheld(Holdout(0.2, salt="second"))
    for item in IDS:
        assert is_near(sum(item in x for x in first), len(tasks), 0.2)
        for others in (second, [*first[1:], first[0]]):
            both = sum(item in x & y for x, y in zip(first, others, strict=True))
            assert is_near(both, len(tasks), 0.04)
    for pair in itertools.combinations(IDS, 2):
        assert is_near(sum(set(pair) <= x for x in first), len(tasks), 0.04)


def test_all_memory_goes_or_stays_together_except_the_exempt(log):
    holdout = Holdout(0.3, design="all", exempt="m0")
    served = Counter(tuple(serve(log, holdout, task)) for task in range(2000))
    assert set(served) == {("m0",), tuple(IDS)} and is_near(served["m0",], 2000, 0.3)
    assert log.reads("holdout_design exempt") == [("all", ["m0"])] * 2000


def test_an_item_is_exempt_if_the_function_says_so_or_fails(log, caplog):
    def is_allergy(item):
        recorder.record(["inner"], log)
        return item["kind"] == "allergy"

    found = [{"id": "a", "kind": "allergy"}, {"id": "b", "kind": "hobby"}, {"id": "c"}]
    assert serve(log, Holdout(NEARLY_ALL, exempt=is_allergy), results=found) == found[::2]
    assert serve(log, Holdout(NEARLY_ALL, exempt={7}), results=[7, 8]) == [7]
    assert log.reads("exempt withheld") == [(["a", "c"], ["b"]), (["7"], ["8"])]
    assert "exempt raises KeyError" in caplog.text


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        *(({"rate": x}, "must be at least 0") for x in (10, 1, -0.1, math.nan, "10%", None, True)),
        ({"rate": 0.9, "design": "kind"}, "'item' or 'all'"),
        ({"rate": 0.9, "salt": object()}, "salt"),
        ({"rate": 0.9, "exempt": [{"id": "m0"}]}, "exempt must be ids"),
    ],
)
def test_a_bad_setting_turns_it_off_with_a_warning(log, caplog, settings, says):
    assert serve(log, Holdout(**settings)) is IDS
    assert log.reads("holdout_rate") == [None] and says in caplog.text


def test_a_rate_may_come_from_the_environment(log):
    assert serve(log, "0.5") == serve(log, Decimal("0.5")) == KEPT


def test_a_read_with_no_task_or_in_a_pause_is_left_whole(log, caplog):
    assert serve(log, NEARLY_ALL, task=None) is IDS
    with recorder.paused():
        assert serve(log, NEARLY_ALL) is IDS
    assert log.reads("ids holdout_rate") == [(IDS, None)] and "no conversation" in caplog.text


def test_an_unknown_shape_is_left_whole_whatever_the_draw(log):
    for result in (iter(IDS), [*IDS, object()]):
        assert serve(log, NEARLY_ALL, results=result) is result
    for result in ({"ids": IDS, "new_column": IDS}, {"ids": IDS, "uris": IDS[:1]}):
        for rate in (NEARLY_ALL, 1e-12):
            assert serve(log, rate, results=result) is result
    assert log.reads("ids holdout_rate") == [(IDS, None)] * 4
    assert log.drops() == {"unknown_shape": 2}


def test_nothing_is_withheld_while_the_log_cannot_be_written(log, caplog):
    log.path.write_text("a file in the way")
    recorder.record([], log)
    assert recorder.flush(30)
    assert serve(log, 0.5) is IDS and "while it cannot write" in caplog.text
    log.path.unlink()
    assert recorder.flush(30)
    assert serve(log, 0.5) == KEPT


def test_the_first_read_waits_to_learn_that(log, monkeypatch):
    monkeypatch.setattr(_log, "FIRST_WRITE_WAIT_S", 30)
    log.path.write_text("a file in the way")
    assert serve(log, 0.5) is IDS


@pytest.mark.parametrize("limit", ["STALLED_AFTER_S", "MAX_QUEUED"])
def test_nothing_is_withheld_behind_a_stalled_disk(log, monkeypatch, limit):
    assert serve(log, 0.5) == KEPT and recorder.flush(30)
    is_writing, may_go_on = threading.Event(), threading.Event()
    monkeypatch.setattr(
        _log.log_for(log)._files, "append", lambda _: (is_writing.set(), may_go_on.wait(30))
    )
    recorder.record([], log)
    assert is_writing.wait(30)
    monkeypatch.setattr(_log, limit, 0)
    served = serve(log, 0.5)
    may_go_on.set()
    assert served is IDS


def test_nothing_is_withheld_from_a_result_too_large_to_log(log):
    many = list(range(20_000))
    assert recorder.record(many, log, conversation="t1", max_mb=1, holdout=0.5) is many


def test_a_copy_draws_the_same_unless_its_exemptions_would_be_lost(log):
    holdout = Holdout(0.5, exempt=lambda _: False)
    assert serve(log, copy.deepcopy(holdout)) == KEPT
    assert serve(log, pickle.loads(pickle.dumps(Holdout(0.5)))) == KEPT
    assert serve(log, pickle.loads(pickle.dumps(holdout))) is IDS


def test_delivery_and_use_join_the_read_by_what_it_served(log):
    found = serve(log, 0.5)
    recorder.delivered(found, of=found)
    recorder.used([], of=found)
    recorder.used(found[:1], of=found)
    recorder.used(["a secret memory"], of=found)
    recorder.used([], of=["never read"])
    (request_id,) = log.reads("id")
    marks = [(x["id"], x["ids"]) for kind in ("delivery", "use") for x in log.events(kind)]
    assert marks == [(request_id, KEPT), (request_id, []), (request_id, KEPT[:1])]
    assert log.drops() == {"unknown_shape": 1, "unknown_read": 1} and "secret" not in log.text


def test_an_outcome_needs_a_number_and_a_conversation(log):
    with recorder.context(conversation="t1"):
        recorder.outcome(True, log, name="success")
        recorder.outcome(3, log, conversation=2, denominator=4, arm="control")
        for value in (None, "secret", math.nan):
            recorder.outcome(value, log)
    recorder.outcome(0, log)
    recorder.outcome(0, None)
    fields = ("conversation", "name", "value", "denominator", "arm")
    assert [tuple(map(x.get, fields)) for x in log.events("outcome")] == [
        ("t1", "success", 1, None, None),
        ("2", None, 3, 4, "control"),
    ]
    assert log.drops() == {"not_a_number": 3, "no_conversation": 1}
