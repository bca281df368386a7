"""A system's own words and runnable commands, in the report's fixed text."""

import shlex
from pathlib import Path

import duckdb
import pytest

from memcensus.cli import console
from memcensus.config import load_config
from memcensus.core import commands, words
from memcensus.project import checks
from memcensus.report import advice, sentences
from memcensus.warehouse.system import System
from tests.report.reports import completed, draft, reach
from tests.support.printed import commands_in

OWN = words.completed(
    {"item": "memory", "items": "memories", "brief": "opening brief", "search": "MEMORY.md load"}
    | {"no_record": "never loaded", "index": "MEMORY.md"}
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("An item, the item's id, items' ids.", "A memory, the memory's id, memories' ids."),
        ("Briefs: a brief or a search.", "Opening briefs: an opening brief or a MEMORY.md load."),
        ("2 items have no record of being served.", "2 memories were never loaded."),
        ("Items with no record", "Memories never loaded"),
        ("No record", "Never loaded"),
        ("The index file names no record.", "MEMORY.md names no record."),
        ("`export items` {search.slots} item_id items:a.csv docs/items.md briefly", None),
    ],
)
def test_fixed_text_takes_the_systems_words(text, expected):
    assert words.reword(text, OWN) == (expected or text)
    assert words.reword(text, None) == text


def test_users_text_is_never_reworded():
    name = "an item in 1 briefs"
    figures = {"corpus.live": 9, "sessions.unread_items": 5, "sessions.only_listed_items": 1}
    tables = {"unread_items": [{"item_id": name}]}
    report = completed(draft(figures | {"exposure.no_record": 1}, tables=tables, words=OWN))
    assert next(x["says"] for x in report["findings"] if x["id"] == "items_unread") == (
        f"Of 9 memories, 5 were never opened, such as {name}. "
        "Of those, 1 memory was listed in MEMORY.md, and 1 memory was never loaded."
    )
    assert sentences.fill(report, "Our {corpus.live} items.") == "Our 9 items."
    rows = [{"item_id": name, "target": "search", "deleted_item_id": None}]
    seen = checks.catalog()["links_resolve"].describe(rows, 1, OWN)
    assert seen == f"1 link leads to no memory. The first is search, in {name}."


def system(*seen):
    db = duckdb.connect()
    db.execute("create schema audit; create table audit.ledger (source text)")
    db.execute("create table audit.observations (source text, subject text, evidence text)")
    db.executemany("insert into audit.observations values (?, ?, 'events')", seen)
    return System(db)


def test_a_word_is_dropped_where_a_second_source_means_something_else():
    own = [("claude-code", each) for each in ("corpus", "brief", "search")]
    assert system(*own).words()["searches"] == "file reads"
    mixed = system(*own, ("serves", "search")).words()
    assert [mixed[x] for x in ("item", "search", "no_record")] == [
        "topic file",
        "search",
        "no record",
    ]
    assert system(("removed-plug-in", "corpus")).words() == words.USUAL


def test_a_command_gets_the_flags_that_it_takes_and_lacks():
    flags = {"--home": "/a b/it's", "--probes-without-agent": None, "--week": "2026-01-05"}
    text = "`memcensus export a`, `memcensus retract 3`, `memcensus gate STORE STORE`, `export`"
    once = commands.runnable(text, flags)
    assert commands_in(once) == [
        ["export", "a", "--home", "/a b/it's", "--probes-without-agent", "--week", "2026-01-05"],
        ["retract", "3", "--home", "/a b/it's"],
        ["gate", "STORE", "STORE"],
    ]
    assert commands.runnable(once, flags) == once


def test_the_flags_name_all_that_the_config_file_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.yml").write_text("home: h")
    Path("bare.yml").write_text("name: acme")
    assert load_config(Path("own.yml")).flags() == {"--config": f"{tmp_path}/own.yml"}
    assert load_config(Path("bare.yml")).flags()["--home"] == f"{tmp_path}/memcensus-home/acme"
    assert load_config(Path("own.yml"), home=Path("x"), name="b").flags() == {
        "--config": f"{tmp_path}/own.yml",
        "--home": f"{tmp_path}/x",
        "--name": "b",
    }


def test_the_terminal_neither_wraps_nor_cuts_a_command(capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("COLUMNS", "60")
    home = "/long folder" * 60
    advice = f"Run `memcensus explain ITEM --home {shlex.quote(home)} --week 2026-01-05`."
    report = draft(reach(1000, 30), {"frozen_top": {"status": "warn", "advice": advice}})
    report["provenance"]["flags"] = {"--home": home}
    console.summary(completed(report), Path("report.html"))
    printed = capsys.readouterr().out
    assert (
        "`memcensus explain ITEM --week 2026-01-05`" in printed
        and printed.count("/long folder") == 60
    )
    assert f"Add to each command: --home {shlex.quote(home)}" in printed


def advised(name, rows, *statements):
    db = duckdb.connect()
    db.execute("create schema audit; create table audit.ledger as select 'own' as source")
    db.execute("create table audit.source_kinds (kind text, capability text)")
    for each in statements:
        db.execute(each)
    report = draft(results={name: {"status": "warn", "sample": rows}})
    advice.fit(db, report, checks.catalog())
    return report["checks"][0]["advice"], report["notes"]


@pytest.mark.parametrize(
    ("rank", "pain", "best_share", "said", "unsaid"),
    [
        (1, 1.0, 0.47, ["even without their accesses", "pinned", "stronger rotation"], "lift"),
        (30, 0.2, 0.30, ["accesses lift them", "found a setting"], "pinned"),
    ],
)
def test_a_frozen_tops_advice_follows_ranks_pins_and_levers(rank, pain, best_share, said, unsaid):
    text, notes = advised(
        "frozen_top",
        [{"item_id": "1", "salience_rank": 1, "rank_without_access_best": rank}],
        f"create table item_exposure as select '1' as item_id, {pain} as pain",
        """create table audit.policy as
        select true as has_salience, '{"main": {"pin_pain": 0.9}}' as as_json""",
        f"create table levers as from (values (0, 0.48), (1, {best_share})) t(rank, top10_share)",
    )
    assert all(each in text for each in said) and unsaid not in text and not notes


def test_stamping_is_advised_only_where_ids_would_help():
    rows = [{"problem": "no unique token"}]
    whole = "insert into audit.source_kinds values ('own', 'delivers_whole_index')"
    assert "--stamp" in advised("unique_tokens", rows)[0]
    assert "--stamp" not in advised("unique_tokens", rows, whole)[0]
    assert "--stamp" not in advised("unique_tokens", [{"problem": "a shared name"}])[0]


def test_a_case_that_cannot_run_leaves_the_general_advice_and_says_so():
    text, (note,) = advised("unique_tokens", [{"renamed": 1}])
    assert text == checks.catalog()["unique_tokens"].advice and "unique_tokens" in note
