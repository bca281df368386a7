"""Failures that OpenClaw's users report, on generated state folders."""

import json
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from memcensus.report import overview
from memcensus.sources.openclaw.settings import Settings
from tests.sources.test_openclaw import event, index, sha
from tests.support import judging, models
from tests.support.stores import AS_OF, at, checks, values

pytestmark = pytest.mark.slow

ORIGIN = "/srv/claw/workspace"


def stamp(days):
    return f"{(AS_OF - timedelta(days=days)).isoformat()}Z"


def note(days):
    return f"memory/{stamp(days)[:10]}.md"


def search(days, *paths, kind="recorded", **more):
    results = [{"path": path, "score": 1 / rank} for rank, path in enumerate(paths, 1)]
    return event(kind, 0, **{"results": results} | more) | {"timestamp": stamp(days)}


def entry(path, recalls, days):
    return {"path": path, "recallCount": recalls, "lastRecalledAt": stamp(days), "snippet": "x"}


DAYS = range(1, 31)
NOTES = ["MEMORY.md", *map(note, DAYS)]
SEARCHES = [search(day / 2, note(15 + day % 15), note(15 + day % 7)) for day in DAYS]
DREAMS = [search(day, note(day), query="__dreaming_light") for day in range(1, 15)]


@pytest.fixture
def claw(tmp_path, write):
    def make(events=(), store=(), notes=NOTES, origin=ORIGIN):
        for path in notes:
            write(f"claw/workspace/{path}", path)
        (tmp_path / "claw/state").mkdir()
        rows = [("memory-host.events", {"event": each}) for each in events]
        rows += [("short-term-recall", {"value": each}) for each in store]
        with closing(sqlite3.connect(tmp_path / "claw/state/openclaw.sqlite")) as db, db:
            db.execute(
                "create table plugin_state_entries (plugin_id, namespace, entry_key, value_json)"
            )
            db.executemany(
                "insert into plugin_state_entries values ('memory-core', ?, ?, ?)",
                [(x, f"{sha(origin)[:24]}:{n}", json.dumps(y)) for n, (x, y) in enumerate(rows)],
            )
        return tmp_path / "claw"

    return make


@pytest.mark.parametrize(
    ("events", "store", "check", "words"),
    [
        (
            DREAMS,
            [entry(note(x), 0, 1 + x % 3) for x in DAYS],
            "instrument_alive",
            "all 30 entries",
        ),
        (SEARCHES, [entry(note(x), 2, 20) for x in DAYS], "instrument_alive", "is frozen"),
        (SEARCHES, [entry("memory/.dreams/a.txt", 0, 1)] * 512, "counter_agrees", "full, at 512"),
        (SEARCHES + DREAMS, [entry(note(x), int(x >= 15), 0.5) for x in DAYS], None, ""),
        (DREAMS[:2], [entry(note(x), 0, 1) for x in DAYS], None, ""),
        (
            [*DREAMS, *(search(x / 2, "MEMORY.md", kind="skipped") for x in DAYS)],
            [entry(note(x), 0, 1) for x in DAYS],
            None,
            "",
        ),
    ],
    ids=["dead", "frozen", "evicted", "healthy", "young", "only skipped results"],
)
def test_the_recall_store_is_held_against_the_journal(events, store, check, words, claw, tmp_path):
    with closing(models.extracted(tmp_path, f"openclaw:{claw(events, store)}")) as db:
        said = judging.alarms(db, ["instrument_alive", "counter_agrees", "ingestion_fresh"])
    assert list(said) == [check] * bool(check)
    assert words in said.get(check, "")


def test_the_older_recall_store_is_read_and_a_damaged_one_is_not_judged(claw, write, reading):
    state, older = claw(notes=[note(1)]), "claw/workspace/memory/.dreams/short-term-recall.json"
    entries = {"a": entry(note(1), 2, 1), "b": entry(note(1), 3, 1)}
    write(older, json.dumps({"entries": entries}))
    assert json.loads(*reading("openclaw", state)("items", "attributes"))["recalls"] == 5
    write(older, json.dumps({"entries": entries | {"c": {"recallCount": "many"}}}))
    assert reading("openclaw", state)("items", "attributes") == [None]


@pytest.mark.parametrize(
    ("folder", "own", "origin"),
    [
        ("claw/workspace/scout", "", f"{ORIGIN}/scout"),
        ("claw/teams/b", "workspace: '/srv/claw/teams/b/',", "/srv/claw/teams/b"),
        ("outside", "workspace: '{tmp}/outside'", "{tmp}/outside"),
    ],
)
def test_a_teams_searches_go_to_their_own_notes(
    folder, own, origin, claw, write, tmp_path, reading
):
    own, origin = (each.replace("{tmp}", str(tmp_path)) for each in (own, origin))
    state = claw([search(1, note(1))], notes=[note(1)], origin=origin)
    write(f"{folder}/{note(1)}", "theirs")
    write(
        "claw/openclaw.json",
        f"""{{ // it's JSON5
        agents: {{defaults: {{workspace: "{ORIGIN}"}},
        list: [{{id: 'scout', {own}}}, /* a */ ]}}}}""",
    )
    found = reading("openclaw", state)
    assert found("items", "item_id") == [note(1), f"workspace-scout/{note(1)}"]
    assert found("serves", "agent item_id") == [("scout", f"workspace-scout/{note(1)}")]


def test_no_notes_are_lost_when_the_main_agent_has_a_subfolder(claw, reading):
    found = reading("openclaw", claw(notes=["MEMORY.md", "main/USER.md"]))
    assert found("items", "item_id") == ["USER.md", "workspace-shared/MEMORY.md"]


@pytest.mark.parametrize(
    ("text", "cap"),
    [
        ("{url: 'http://a/,}', agents: {defaults: {bootstrapMaxChars: 9,},}}", 9),
        ('{"agents": {"entries": {"main": {"bootstrapMaxChars": 7}}}}', 7),
        ("{}", 20_000),
        ("{agents: {$include: './more.json5'}}", None),
        ("{agents", None),
    ],
)
def test_the_cap_comes_from_the_settings(text, cap, write):
    assert Settings(write("openclaw.json", text).parent).caps("main").file == cap


def test_roles_and_what_lies_beyond_the_cap(claw, write, reading):
    state = claw(notes=["memory/a.md", "memory/dreaming/rem/b.md"])
    write("claw/workspace/MEMORY.md", ("é" * 97 + "😀\n") * 250)
    write("claw/workspace/USER.md", "a" * 4000 + "\n")
    assert reading("openclaw", state)("items", "role characters_beyond_cap lines_beyond_cap") == [
        ("always_loaded", 5000, 50),
        ("always_loaded", 0, 0),
        (None, None, None),
        ("machine_written", None, None),
    ]


def version(number):
    return {"meta": {"lastTouchedVersion": number}}


FULL = {"AGENTS.md": 19_000, "SOUL.md": 19_000, "IDENTITY.md": 10_000, "MEMORY.md": 15_000}
TIGHT = {"agents": {"defaults": {"bootstrapTotalMaxChars": 5000}}}
ANA, BO = "users/ana/USER.md", "users/bo/USER.md"


@pytest.mark.parametrize(
    ("settings", "sizes", "lost"),
    [
        ({}, {"USER.md": 4500, "MEMORY.md": 20_000}, {"USER.md": 500}),
        ({}, FULL, {"MEMORY.md": 3000}),
        ({}, FULL | {"USER.md": 9000}, {"USER.md": 5000, "MEMORY.md": 7000}),
        ({}, FULL | {ANA: 4001, BO: 1000}, {ANA: 4001, "MEMORY.md": 4000}),
        ({}, FULL | {"AGENTS.md": 50_000}, {}),
        (TIGHT, {"SOUL.md": 4950, "MEMORY.md": 30}, {"MEMORY.md": 30}),
        (TIGHT, {"USER.md": 3000, ANA: 2500, "MEMORY.md": 2000}, {ANA: 2500}),
        (version("2026.4.14"), FULL | {"USER.md": 9000}, {}),
        (version("2026.5.2-beta.1"), {"USER.md": 9000, "MEMORY.md": 12_500}, {"MEMORY.md": 500}),
        ({"$include": "x"}, {"USER.md": 4500, "MEMORY.md": 90_000}, {"USER.md": 500}),
    ],
)
def test_injected_files_share_a_budget(settings, sizes, lost, claw, write, reading):
    state = claw(notes=["memory/a.md"])
    write("claw/openclaw.json", json.dumps(settings))
    for path, size in sizes.items():
        write(f"claw/workspace/{path}", "a" * size)
    found = reading("openclaw", state)
    cuts = (
        x for name in ("items", "index_files") for x in found(name, "path characters_beyond_cap")
    )
    assert {path: cut for path, cut in cuts if cut} == lost


def test_a_dropped_user_file_is_cut_and_two_chunks_of_a_note_are_no_copies(claw, write, tmp_path):
    state = claw([search(day, "MEMORY.md", "MEMORY.md") for day in range(1, 6)])
    index(state / "memory/main.sqlite", "files", "chunks", "[]")
    write("claw/workspace/MEMORY.md", "a" * 800)
    write(f"claw/workspace/{ANA}", "a" * 4001)
    with closing(models.extracted(tmp_path, f"openclaw:{state}")) as db:
        cut = models.run("loaded_files", db).filter("is_cut").select("item_id, is_index")
        assert cut.fetchall() == [(ANA, False)]
        slots = models.run("int_lever_slots", db).select("place, tokens, is_duplicate")
        assert set(slots.fetchall()) == {(1, 100, False), (2, 100, False)}


def test_the_two_events_of_a_search_are_ranked_by_their_scores(claw, reading):
    def scored(days, kind, scores):
        results = [{"path": path, "score": score} for path, score in scores.items()]
        return search(days, kind=kind) | {"results": results}

    events = [
        scored(3, "recorded", {note(1): 0.9, "memory/.dreams/a.txt": 0.6, note(2): 0.4}),
        scored(3, "skipped", {"MEMORY.md": 0.7}),
        # Diversity may put a lower score first.
        scored(2, "recorded", {note(3): 0.2, note(4): 0.3}),
        scored(1, "recorded", {note(5): "high"}),
        scored(1, "skipped", {"MEMORY.md": 0.7}),
    ]
    assert reading("openclaw", claw(events))("serves", "item_id rank score") == [
        *[(note(1), 1, 0.9), ("MEMORY.md", 2, 0.7), (note(2), 4, 0.4)],
        *[(note(3), 1, 0.2), (note(4), 2, 0.3)],
        *[(note(5), None, None), ("MEMORY.md", None, None)],
    ]


def test_a_note_is_moved_only_if_it_was_never_seen_beside_its_namesake(claw, tmp_path, load):
    names = ["archive/kept.md", "both.md", "old/both.md", "later.md", "dreaming/rem/dream.md"]
    names += ["a/twice.md", "b/twice.md", "old/served.md", "draft.md"]
    served = [
        "kept.md",
        "both.md",
        "later.md",
        "dream.md",
        "twice.md",
        "served.md",
        "old/served.md",
    ]
    state = claw(
        [search(9, *(f"memory/{x}" for x in served))], notes=[f"memory/{x}" for x in names]
    )
    load(f"openclaw:{state}", as_of=at(days=1))
    (state / "workspace/memory/both.md").unlink()
    (state / "workspace/memory/later.md").rename(state / "workspace/memory/old/later.md")
    (state / "workspace/memory/draft.md").rename(state / "workspace/memory/renamed.md")
    with closing(models.extracted(tmp_path, f"openclaw:{state}")) as db:
        assert dict(models.run("int_hashed_ids", db).fetchall()) == {
            "memory/draft.md": "memory/renamed.md",
            "memory/kept.md": "memory/archive/kept.md",
            "memory/later.md": "memory/old/later.md",
        }


@pytest.mark.slow
def test_moved_notes_and_dream_reports_are_no_low_reach(claw, tmp_path):
    moved = [note(x).replace("memory/", "memory/archive/") for x in range(15, 31)]
    dreams = [note(x).replace("memory/", "memory/dreaming/rem/") for x in DAYS]
    state = claw(SEARCHES, notes=["MEMORY.md", note(2), *moved, *dreams])
    report = models.quick_audit(tmp_path, f"openclaw:{state}")
    expected = {
        "corpus.live": 48,
        "search.served_then_deleted": 0,
        "search.distinct_live": 15,
        "exposure.no_record": 33,
        "corpus.established": 16,
        "exposure.established_no_record": 1,
    }
    assert {name: values(report)[name] for name in expected} == expected
    assert report["findings"] == []
    assert "No record: at most 1 of 16, without new" in overview.of(report).reach.text


@pytest.mark.slow
def test_an_empty_index_is_named_and_so_is_the_missing_journal(claw, write, tmp_path):
    state = claw()
    with closing(sqlite3.connect(write("claw/agents/main/agent/openclaw-agent.sqlite", ""))) as db:
        db.execute("create table memory_index_sources (path, hash)")
        db.execute("create table memory_index_chunks (path, model)")
    report = models.quick_audit(tmp_path, f"openclaw:{state}")
    assert (values(report)["index.files"], values(report)["store.unindexed"]) == (0, 31)
    assert checks(report)["index_in_sync"]["status"] == "warn"
    found = {each["id"]: each for each in report["findings"]}
    assert len(found) == 3 and found["index_empty"]["title"] == "The search index is empty"
    assert any("only while dreaming is on" in each["says"] for each in found.values())
