"""Secrets and conflicts in an audit, and the text that people need in order to review them."""

import json
import random
import re
from unittest.mock import patch

import pytest

from memcensus.content.judge import Judge
from tests.support.credentials import credentials
from tests.support.stores import at, checks, values, write_lines
from tests.tools.test_forget import holders

MODEL = "cross-encoder/nli-deberta-v3-xsmall"
KEY, _ = credentials(random.Random(0))["GitHub"]
TEXTS = {
    "key": f"Quokka's deploy token is {KEY}",
    "old": "Is allergic to penicillin",
    "new": "Is not allergic to penicillin",
    "city": "The user lives in Lisbon",
    "town": "Lisbon is where the user lives",
    "tea": "Prefers green tea",
}
SOURCES = "items:items.jsonl", "serves:serves.jsonl"


@pytest.fixture
def store(tmp_path):
    def write(*served):
        rows = [
            {"id": name, "user_id": "ana", "text": text, "created_at": f"2025-06-0{day}"}
            for day, (name, text) in enumerate(TEXTS.items(), 1)
        ]
        write_lines(tmp_path / "items.jsonl", rows)
        log = [
            {"request_id": n, "ts": str(at(days=n)), "surface": "search", "user_id": "ana"}
            | {"item_ids": ids.split()}
            for n, ids in enumerate(served)
        ]
        write_lines(tmp_path / "serves.jsonl", log)

    return write


def test_a_stored_secret_warns_a_served_one_fails_and_neither_is_kept(store, audit, home):
    store("tea")
    report = audit(*SOURCES)
    assert checks(report)["no_secrets"]["status"] == "warn"
    assert "Conflicts were not looked for" in checks(report)["few_conflicts"]["reason"]
    store("tea", "key", "key tea")
    check = checks(audit(*SOURCES, refresh=True))["no_secrets"]
    assert check["status"] == "fail" and check["sample"][0]["recipient_ids"] == "ana"
    assert "reached 2 requests of 1 user, from 2026-01-06 to 2026-01-07" in check["observed"]
    assert not holders(home, re.compile(f"{KEY[4:20]}|penicillin|Quokka"))


@pytest.mark.parametrize("what", [["key"], ["--owner", "ana"], ["--text"]])
def test_text_is_shown_only_when_asked_masked_and_forgotten(store, audit, home, command, what):
    store("key")
    audit(*SOURCES, report={"text": True})
    assert holders(home, re.compile("Quokka")) == {"reports/2026-01-05/items.html"}
    config = ("--config", "memcensus.yml")
    for words in (("explain", "key"), ("export", "item_flags")):
        assert "Quokka" not in command(*words, *config).stdout
        assert "Quokka's deploy token is [secret]" in command(*words, *config, "--text").stdout
    assert not holders(home, re.compile(KEY[4:20]))
    assert command("forget", *what, *config).returncode == 0
    assert not holders(home, re.compile("Quokka"))
    audit(*SOURCES, report={"text": True})
    assert bool(holders(home, re.compile("Quokka"))) == (what == ["--text"])


def test_the_judge_finds_a_conflict_within_its_budget_and_remembers(store, audit, command):
    pytest.importorskip("transformers", reason="run make install-judge")
    store("old new tea", "old", "city town")
    with patch.object(Judge, "verdicts", autospec=True, side_effect=Judge.verdicts) as asked:
        first = audit(*SOURCES, judge={"model": MODEL, "max_pairs": 2})
        report = audit(*SOURCES, judge={"model": MODEL}, refresh=True)
    read = [pair for call in asked.call_args_list for pair in call.args[1]]
    assert len(read) == len(set(read)) == report["figures"]["flags.judged_share"]["denominator"]
    assert (
        values(first)["flags.judged_share"] == 2 / len(read) < values(report)["flags.judged_share"]
    )

    check = checks(report)["few_conflicts"]
    assert check["sample"] == [
        {"item_id": "old", "newer_item_id": "new", "with_both": 1, "with_older_only": 1}
    ]
    pairs = {(x["item_id"], x["flag"]) for x in report["tables"]["item_flags"]} - {
        ("key", "secret")
    }
    assert pairs == {
        ("old", "conflict"),
        ("new", "conflict"),
        ("city", "paraphrase"),
        ("town", "paraphrase"),
    }
    found = json.loads(
        command("explain", "old", "--config", "memcensus.yml", "--text", "--json").stdout
    )
    assert found["texts"] == {name: TEXTS[name] for name in ("old", "new")}
    assert found["flags"]["flags"][0]["says"].endswith("contradicts new, which is newer.")
    listed = command("export", "actions", "--config", "memcensus.yml").stdout
    assert listed.count('"review"') == 5 and "retire" not in listed
