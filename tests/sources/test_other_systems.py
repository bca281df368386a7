"""Stores that the real programs wrote, against what each can show."""

import json
from datetime import UTC, date, datetime
from functools import partial

import pytest

from memcensus.sources.recognition import recognise
from tests.sources.test_ledgers import store
from tests.sources.test_openclaw import EVENTS, NOTES, journal
from tests.sources.test_otlp import DOCUMENTS, GENAI, batch
from tests.support import models, notes
from tests.support.stores import NoxStore, at, checks, healthy_system, values, write_lines

pytestmark = pytest.mark.slow

WEEK = {"week": date(2026, 12, 21), "as_of": datetime(2026, 12, 28)}


@pytest.fixture
def truth(samples):
    return lambda system: json.loads((samples / system / "truth.json").read_text())


def assert_matches(report, visible):
    found = values(report)
    assert found["corpus.live"] == visible["live_count"]
    assert found["search.distinct_live"] == visible["distinct_served_live_count"]
    assert found["exposure.no_record"] == visible["never_served_count"]
    assert found["search.served_then_deleted"] == len(visible["served_but_not_live_ids"])
    slots = {row["item_id"]: row["slots"] for row in report["tables"]["week_items"]}
    assert slots == visible["times_served"]
    top = sorted(slots.values())[-10:]
    assert found["search.week.top10_share"] == pytest.approx(sum(top) / visible["total_returned"])
    assert found["search.week.gini_corpus"] > found["search.week.gini_served"] > 0
    assert report["tables"]["lorenz_curve"]
    assert report["figures"]["brief.slots"]["basis"] == "not_measurable"
    assert report["figures"]["search.week.requests"]["basis"] == "lower_bound"


def test_openclaw(samples, truth, audit):
    report = audit(str(samples / "openclaw"), **WEEK)
    assert_matches(report, truth("openclaw")["visible_in_journal"])
    assert (values(report)["store.index_stale"], values(report)["store.unindexed"]) == (1, 1)
    assert checks(report)["search_results_recorded"]["status"] == "pass"


def test_otlp(samples, truth, audit):
    report = audit(str(samples / "otlp"), **WEEK)
    assert_matches(report, truth("otlp")["visible_in_file"])
    planted = truth("otlp")["planted_defects"]
    listed = report["tables"]["incomplete_searches"]
    assert [(row["request_id"][-16:], row["is_truncated"]) for row in listed] == [
        (planted["over_attribute_limit"]["span_id"], True),
        (planted["no_documents_attribute"]["span_id"], False),
    ]
    assert checks(report)["search_results_recorded"]["status"] == "warn"


def test_mcp_memory_service_over_two_weeks(samples, truth, tmp_path, audit):
    later = {"week": date(2026, 12, 28), "as_of": datetime(2027, 1, 4)}
    weeks = [("week1", partial(models.quick_audit, tmp_path), WEEK), ("week2", audit, later)]
    for name, run, when in weeks:
        report = run(str(samples / "mcp-memory-service" / f"{name}.db"), **when)
        expected, counted = (
            truth("mcp-memory-service")[name],
            report["figures"]["search.distinct_live"],
        )
        assert counted["value"] == expected["counter_view"]["live_with_count_above_zero"]
        assert counted["basis"] == "estimate"
        assert values(report)["corpus.live"] == expected["live_count"]
        assert values(report)["search.served_then_deleted"] == len(
            expected["served_but_not_live_ids"]
        )


def test_mem0_shows_no_exposure_alone_or_beside_a_foreign_log(samples, tmp_path, audit):
    ledger = str(samples / "mem0" / "history.db")
    alone = models.quick_audit(tmp_path, ledger, **WEEK)
    assert (values(alone)["corpus.live"], values(alone)["corpus.deleted"]) == (35, 5)
    assert "No source records what reaches" in alone["figures"]["exposure.no_record"]["reason"]

    beside = audit(ledger, f"otlp:{samples}/otlp", **WEEK)
    for name in ("exposure.no_record", "search.served_then_deleted", "search.week.distinct_live"):
        assert values(beside)[name] is None
        assert "Only 0 of the 88 ids in the search log" in beside["figures"][name]["reason"]
    assert values(beside)["search.week.distinct"] == 88
    assert checks(beside)["served_ids_match"]["status"] == "warn"


# The samples are not in the repository. The tests below show the same on small stores of our own.


def mem0_store(path):
    when = str(at(days=1))
    rows = [("a", "ADD", "x", when, None), ("b", "ADD", "y", when, None)]
    rows += [("b", "DELETE", None, when, when)]
    return store(path, "history", "memory_id, event, new_memory, created_at, updated_at", rows)


def mcp_store(path):
    when, counted = at(days=1).replace(tzinfo=UTC).timestamp(), '{"access_count": 2}'
    rows = [
        ("read", "x", "note", counted, when, None),
        ("unread", "y", "note", "{}", when, None),
        ("gone", "z", "note", counted, when, when),
    ]
    columns = "content_hash, content, memory_type, metadata, created_at, deleted_at"
    return store(path, "memories", columns, rows)


def openclaw_folder(path):
    notes.write(path / "workspace", NOTES)
    journal(path, {str(path / "workspace"): EVENTS})
    return path


def claude_project(path):
    root, when = "/home/a/.claude/projects/slug/memory", at(days=1).isoformat()
    session = notes.transcript([{"sessionId": "s"}], notes.read("r", when, f"{root}/gone.md"))
    records = {f"memory/{name}.md": notes.note(name, name="same") for name in ("one", "two")}
    return notes.write(path, records | {"s.jsonl": session})


def traces(path):
    spans = [
        batch(GENAI | {DOCUMENTS: [{"id": "first"}, {"id": "second"}]}, "01"),
        batch(GENAI | {DOCUMENTS: '[{"id": "cut"}, {"id": "sh'}, "02"),
        batch(GENAI, "03"),
    ]
    return write_lines(path, spans)


def shadow_log(path):
    record = {"servido": "controle", "agent": "ada", "ids_controle": [1, 2]}
    arms = enumerate([[1, 2], [1, 3]])
    return write_lines(path, [record | {"ts": str(at(hours=n)), "ids_tratado": x} for n, x in arms])


def column(db, model, name, where="true"):
    return [
        row[0] for row in models.run(model, db).filter(where).select(name).order("1").fetchall()
    ]


def basis(db, evidence_id):
    return column(db, "exposure_evidence", "basis", f"evidence_id = '{evidence_id}'")[0]


def test_each_built_in_source_is_recognised(tmp_path):
    def folder(name):
        (tmp_path / name).mkdir()
        return tmp_path / name

    healthy_system(folder("nox"))
    traces(notes.write(folder("otlp"), {"items.csv": "id,text\na,b\n"}) / "t.jsonl")
    expected = {
        tmp_path / "nox": ["nox-mem", "deliveries"],
        shadow_log(tmp_path / "s.ndjson"): ["nox-shadow-log"],
        openclaw_folder(folder("claw")): ["openclaw"],
        mcp_store(tmp_path / "m.db"): ["mcp-memory-service"],
        mem0_store(folder("mem0") / "history.db").parent: ["mem0"],
        tmp_path / "otlp": ["items", "otlp"],
        tmp_path / "otlp/*.jsonl": ["otlp"],
        claude_project(tmp_path / "claude/projects/slug"): ["claude-code"],
        tmp_path / "claude": ["claude-code"],
        notes.write(folder("notes"), {"a.md": "x"}): ["markdown"],
    }
    assert {path: [x.kind for x in recognise(path)] for path in expected} == expected


def test_mem0_counts_its_deletions_and_a_foreign_log_is_not_joined(tmp_path):
    sources = [f"mem0:{mem0_store(tmp_path / 'h.db')}", f"otlp:{traces(tmp_path / 't.jsonl')}"]
    with models.extracted(tmp_path, *sources) as db:
        assert column(db, "item_exposure", "item_id") == ["a"]
        assert column(db, "deleted_summary", "items") == [1]
        assert column(db, "served_id_match", "is_mismatched") == [True]
        assert basis(db, "exposure.unreached") == "not_measurable"


def test_mcps_counter_is_an_estimate_and_outlives_its_item(tmp_path):
    with models.extracted(tmp_path, f"mcp-memory-service:{mcp_store(tmp_path / 'm.db')}") as db:
        assert column(db, "item_exposure", "item_id", "in_search") == ["read"]
        assert column(db, "surface_summary", "served_then_deleted", "surface = 'search'") == [1]
        assert basis(db, "search.reach") == "estimate"


def test_openclaws_journal_is_a_lower_bound_and_shows_what_it_cut(tmp_path):
    with models.extracted(tmp_path, f"openclaw:{openclaw_folder(tmp_path / 'claw')}") as db:
        assert column(db, "item_exposure", "item_id", "not is_exposed") == ["memory/deep/x.md"]
        assert column(db, "surface_summary", "served_then_deleted", "surface = 'search'") == [1]
        assert column(db, "search_record_summary", "(searches, truncated)") == [(2, 1)]
        assert basis(db, "search.events") == "lower_bound"
        assert basis(db, "brief.events") == "not_measurable"


def test_traces_list_the_searches_whose_results_are_cut_or_absent(tmp_path):
    with models.extracted(tmp_path, f"otlp:{traces(tmp_path / 't.jsonl')}") as db:
        listed = column(db, "incomplete_searches", "(request_id, is_truncated)")
        assert listed == [("aa-02", True), ("aa-03", False)]
        assert column(db, "search_record_summary", "(searches, incomplete)") == [(3, 2)]


def test_a_shadow_log_alone_gives_the_briefs_and_no_corpus(tmp_path):
    with models.extracted(tmp_path, f"nox-shadow-log:{shadow_log(tmp_path / 's.ndjson')}") as db:
        assert column(db, "week_items", "(item_id, slots)") == [("1", 2), ("2", 2)]
        assert column(db, "shadow_summary", "(states, moved, churn)") == [(2, 1, 1)]
        assert basis(db, "corpus") == "not_measurable"


def test_claude_code_keeps_the_read_of_a_deleted_record_and_shows_a_shared_name(tmp_path):
    with models.extracted(tmp_path, f"claude-code:{claude_project(tmp_path / 'slug')}") as db:
        assert column(db, "surface_summary", "served_then_deleted", "surface = 'search'") == [1]
        shared = column(db, "check_unique_tokens", "item_id", "problem = 'a shared name'")
        assert shared == ["one.md", "two.md"]


def test_a_schedule_and_a_probe_show_in_a_brief_log(tmp_path):
    log = NoxStore(tmp_path / "m.db").chunk(1).brief("probe", at(minutes=30), [1], agent=None)
    for hour in range(60):
        log.brief(f"b{hour}", at(hours=hour + 1, minutes=7), [1])
    with models.extracted(tmp_path, log.source) as db:
        assert column(db, "requests_by_minute", "minute_of_hour", "is_fixed") == [7]
        assert column(db, "suspected_probes", "request_id") == ["probe"]
