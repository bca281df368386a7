import json
import sys
from datetime import timedelta

import httpx
import pytest

from memcensus.config.retrieval import Canary
from memcensus.core import clock
from memcensus.errors import InputError
from memcensus.tools.canary.answers import NoAnswer, parsed, reply
from memcensus.tools.canary.canary import run_canary
from tests.support.models import quick_audit
from tests.support.notes import write
from tests.support.search_server import PARAPHRASES, RECORDS, serving
from tests.support.stores import NoxStore, at, checks, values, write_lines

PROBES = [{"target": name, "paraphrase": text} for name, text in PARAPHRASES.items()]
SEMANTIC_S = 0.3
TIMEOUTS = [(0.03, "fail"), (5, "pass")]


def this_week():
    return {"week": clock.now().date() - timedelta(days=3), "as_of": None}


@pytest.fixture
def canary(tmp_path, configure):
    write(tmp_path / "notes", RECORDS)

    def run(**settings):
        config = configure(tmp_path, ["markdown:notes"], canary={"probes": PROBES, **settings})
        return run_canary(config)

    return run


@pytest.mark.parametrize(("timeout_s", "status"), TIMEOUTS)
@pytest.mark.slow
def test_the_log_alone_shows_a_timeout_that_is_too_short(timeout_s, status, tmp_path):
    log = tmp_path / "searches.jsonl"
    with serving(log, timeout_s=timeout_s, semantic_s=SEMANTIC_S) as url:
        for text in RECORDS.values():
            assert httpx.get(url, params={"q": text}, trust_env=False).json()["results"]
    when = this_week() | {"as_of": clock.now() + timedelta(seconds=1)}
    report = quick_audit(tmp_path, f"searches:{log}", retrieval={"timeout_s": timeout_s}, **when)
    assert checks(report)["semantic_fallback"]["status"] == status
    headroom = report["figures"]["retrieval.timeout_headroom_s"]
    if status == "fail":
        assert (headroom["value"], headroom["basis"]) == (0, "upper_bound")
        assert values(report)["retrieval.censored_calls"] == len(RECORDS)
        assert values(report)["retrieval.fallback_share"] == 1
        assert checks(report)["timeout_headroom"]["status"] == "warn"
    else:
        assert headroom["basis"] == "exact" and 0 < headroom["value"] <= timeout_s - SEMANTIC_S
        assert checks(report)["timeout_headroom"]["status"] == "pass"


@pytest.mark.slow
def test_the_canary_alone_shows_it_too_and_its_hits_are_not_exposure(tmp_path, home, canary):
    verdicts = ["lexical only", "semantic works"]
    for (timeout_s, status), verdict in zip(TIMEOUTS, verdicts, strict=True):
        with serving(tmp_path / "unread", timeout_s=timeout_s, semantic_s=SEMANTIC_S) as url:
            assert canary(url=url + "?q={query}").verdict == verdict
        report = quick_audit(tmp_path, "markdown:notes", **this_week())
        assert checks(report)["semantic_fallback"]["status"] == status
        assert verdict in report["figures"]["canary.control_share"]["universe"]
        assert values(report)["search.distinct_live"] is None
    assert values(report)["canary.paraphrase_share"] == 0.8
    kept = (home / "canary.jsonl").read_text()
    assert "pager.md" in kept and "weekends" not in kept and "Fridays" not in kept


@pytest.mark.slow
def test_one_bad_day_fails_and_a_rare_cut_off_leaves_the_percentile_exact(tmp_path):
    def calls(day, count, used, latency_ms):
        line = {"mode_requested": "hybrid", "mode_used": used, "latency_ms": latency_ms}
        return [{"at": str(at(days=day, minutes=n)), **line} for n in range(count)]

    lines = (
        calls(0, 200, "hybrid", 27_000) + calls(1, 15, "hybrid", 9) + calls(1, 5, "bm25", 30_020)
    )
    report = quick_audit(
        tmp_path,
        f"searches:{write_lines(tmp_path / 's.jsonl', lines)}",
        retrieval={"timeout_s": 30},
    )
    assert [day["fallback_share"] for day in report["tables"]["retrieval_days"]] == [0, 0.25]
    assert (
        "5 of 20 calls for semantic ranking on 2026-01-06"
        in (checks(report)["semantic_fallback"]["observed"])
    )
    headroom = report["figures"]["retrieval.timeout_headroom_s"]
    assert (headroom["value"], headroom["basis"]) == (3, "exact")
    assert checks(report)["timeout_headroom"]["status"] == "warn"


def test_a_flag_that_cannot_tell_is_not_measurable_and_a_dead_search_is_down(
    tmp_path, canary, audit
):
    with serving(tmp_path / "unread", timeout_s=1, semantic_s=0) as url:
        pass
    run = canary(url=url + "?key=s3cret&q={query}")
    assert run.verdict == "down" and "s3cret" not in (tmp_path / "home/canary.jsonl").read_text()
    store = NoxStore(tmp_path / "m.db").chunk(1)
    store.sql("create table search_telemetry (ts, has_semantic, latency_ms, top_chunk_ids)")
    for when, ids in [(clock.now() - timedelta(hours=1), [1]), (run.calls[0].at[:19], [])]:
        store.sql(f"insert into search_telemetry values ('{when}', 1, 30000, '{ids}')")
    when = this_week() | {"as_of": clock.now() + timedelta(seconds=1)}
    report = audit(store.source, retrieval={"timeout_s": 30}, **when)
    assert [values(report)[x] for x in ("retrieval.calls", "search.week.requests")] == [2, 1]
    assert values(report)["retrieval.fallback_share"] is None
    statuses = [
        checks(report)[name]["status"] for name in ("semantic_fallback", "timeout_headroom")
    ]
    assert statuses == ["skipped", "skipped"]
    assert checks(report)["search_answers"]["status"] == "warn"


@pytest.mark.slow
def test_a_post_reaches_the_named_host_whatever_the_proxy(tmp_path, canary, monkeypatch):
    with (
        serving(tmp_path / "proxy", timeout_s=5, semantic_s=0) as proxy,
        serving(tmp_path / "log", timeout_s=5, semantic_s=0) as url,
    ):
        monkeypatch.setenv("http_proxy", proxy.removesuffix("/search"))
        monkeypatch.setenv("no_proxy", "")
        assert canary(url=url, body={"q": "{query}"}).verdict == "semantic works"
    assert not (tmp_path / "proxy").exists()


@pytest.mark.parametrize("arguments", [["{query}"], []])
def test_a_command_gets_the_query_as_data(arguments, tmp_path, configure, cli):
    query = "why $(touch x); \"quoted\" 'too' {query} & more"
    script = (
        "import sys; query = sys.argv[1] if sys.argv[1:] else input()\n"
        "print(query, file=open('seen', 'a'))\n"
        "print(7 if 'why' in query or 'exact' in query else '')"
    )
    (tmp_path / "search.py").write_text(script)
    probe = {"target": 7, "paraphrase": query, "text": "exact wording"}
    command = [sys.executable, "search.py", *arguments]
    configure(tmp_path, [], canary={"command": command, "probes": [probe]})
    done = cli("canary", "--config", "memcensus.yml", "--json")
    assert (done.returncode, json.loads(done.stdout)["verdict"]) == (0, "semantic works")
    assert query in (tmp_path / "seen").read_text().splitlines()
    assert not (tmp_path / "x").exists()


def test_an_engine_that_pads_its_results_cannot_pass_by_luck(canary):
    script = (
        f"import sys; records = {RECORDS!r}; asked = set(sys.argv[1].split())\n"
        "for name in sorted(records, key=lambda x: -len(asked & {*records[x].lower().split()})):\n"
        "    print(name)"
    )
    run = canary(command=[sys.executable, "-S", "-c", script, "{query}"])
    assert all(call.rank for call in run.calls if call.query == "paraphrase")
    assert run.verdict == "lexical only"


def test_a_command_that_hangs_is_stopped(canary):
    hang = [sys.executable, "-S", "-c", "import time; time.sleep(60)"]
    run = canary(command=hang, wait_s=0.1, probes=PROBES[:1])
    assert (run.verdict, run.calls[-1].error) == ("down", "no answer within 0.1 s")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "the canary is off"),
        ({"command": ["sh", "-c", "search {query}"]}, "an argument of its own"),
        ({"command": ["sh", "-c", "{query}"]}, "an argument of its own"),
        ({"url": "http://{query}/"}, "only after its host"),
        ({"url": "file:///{query}"}, "must begin with http"),
        ({"command": ["./absent"]}, "cannot run ./absent"),
        ({"probes": [{"target": "pager", "paraphrase": "Alerting"}]}, "shares 'alerting'"),
        ({"probes": [{"target": "pager", "paraphrase": "--force"}]}, "may not begin"),
        ({"probes": [{"target": "absent", "paraphrase": "x"}]}, "no Markdown source has text"),
    ],
)
def test_a_bad_canary_sends_nothing(settings, message, home, canary):
    command = {"command": ["./absent"]} if "probes" in settings else {}
    with pytest.raises(InputError, match=message):
        canary(**command, **settings)
    assert not home.exists()


@pytest.mark.parametrize(
    ("answer", "keys", "expected"),
    [
        ("", {}, []),
        ("7\t0.9\nmy note.md:3:its text\n", {}, ["7", "my note.md"]),
        ('[7, "b"]', {}, ["7", "b"]),
        ('{"hits": {"hits": [{"_id": "a"}]}}', {}, ["a"]),
        ('{"ids": [["a", "b"]]}', {}, ["a", "b"]),
        ('{"id": "a"}\n{"id": "b"}', {}, ["a", "b"]),
        ('{"x": [{"id": 1, "m": {"f": "a"}}]}', {"results_key": "x", "id_key": "m.f"}, ["a"]),
        ('{"error": "no key"}', {}, None),
        ("The text of a memory.", {}, None),
    ],
)
def test_ids_are_read_from_the_usual_answers(answer, keys, expected):
    def read_ids(raw, settings):
        return reply(parsed(raw), settings, ()).ids

    if expected is None:
        with pytest.raises(NoAnswer):
            read_ids(answer.encode(), Canary(**keys))
    else:
        assert read_ids(answer.encode(), Canary(**keys)) == expected
