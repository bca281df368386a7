import json
import re

import pytest

from memcensus.errors import InputError
from memcensus.tools.explain import lines
from memcensus.tools.explain.facts import explain
from tests.support.items_page import held
from tests.support.stores import AS_OF, at


def said(facts):
    """The verdict. The details are laid out too, so that every case passes through them."""
    assert all(details for _, details in lines.sections(facts))
    return " ".join(facts["verdict"]["says"])


def shown(facts):
    details = (x for title, lines_of in lines.sections(facts) for x in (title, *lines_of))
    return " ".join([said(facts), *details])


def test_an_item_below_the_cut_gets_its_gap_and_every_failed_condition(nox):
    facts = explain(nox, "notes/3.md")
    (pool,) = facts["cut"]["pools"]
    assert (pool["status"], pool["rank"], pool["last_item_id"]) == ("below_cut", 4, "2")
    assert pool["gap"] == pytest.approx(0.55 * 0.1)
    assert facts["verdict"]["status"] == "no_record" and "0.0550 less than 2" in said(facts)
    (sub_pool,) = explain(nox, "5")["coverage"]["sub_pools"]
    failed = {x["condition"]: x["value"] for x in sub_pool["conditions"] if not x["passes"]}
    assert failed.keys() == {"path", "age"} and failed["age"] is None


def test_a_duplicate_a_winner_and_an_item_that_takes_turns(nox):
    assert "near duplicate of 1" in said(explain(nox, "4"))
    winner = explain(nox, "1")
    assert "in 6 of the week's 6 session briefs" in said(winner) and "a place for ada" in said(
        winner
    )
    weeks = [(str(each["week"]), each["serves"]) for each in winner["brief"]["weeks"]]
    assert weeks == [("2025-12-22", 1), ("2026-01-05", 6)]
    assert (winner["brief"]["first_at"], winner["brief"]["last_at"]) == (at(days=-10), at(hours=5))
    assert "not delivered in 1 of the 3 requests" in said(explain(nox, "6"))
    assert "1 of 2 have waited longer" in shown(explain(nox, "7"))


def test_changed_deleted_and_log_only_items(nox):
    changed = explain(nox, "10")
    added, change = changed["snapshots"]["changes"]
    assert added["change"] == "added" and changed["verdict"]["status"] == "counted_only"
    assert {"field": "access_count", "before": 0, "after": 2} in change["fields"]
    assert "counter is 2" in said(changed) and "other words" not in str(changed)
    deleted = explain(nox, "9.md")
    assert (deleted["item"]["state"], deleted["item"]["gone_by"]) == ("deleted", AS_OF)
    assert "served it 1 time" in said(deleted) and deleted["score"]["basis"] == "not_measurable"
    assert "No snapshot holds this id" in said(explain(nox, "404"))


def test_the_audits_policy_counts_and_not_the_configs(nox):
    other = nox.model_copy(update={"policy": nox.policy.changed({"coverage": {"slots": 0}})})
    assert explain(other, "3") == explain(nox, "3")


def test_a_failed_gate_gives_no_cut_and_blames_no_condition(altered):
    config = altered("""update replay_summary set matched = 0;
        update replay_evidence set basis = 'not_measurable' where evidence_id <> 'replay.run'""")
    facts = explain(config, "3")
    assert facts["cut"]["basis"] == "not_measurable" and facts["score"]["basis"] == "estimate"
    assert "reproduces 0 of 6" in said(facts) and "coverage" not in said(facts).lower()
    assert facts["verdict"]["reason"] == "never_picked"


def test_an_unchecked_policy_is_called_that(altered):
    assert "has not checked" in said(explain(altered("delete from replay_summary"), "3"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("memory/entities/e.md", r"names 2 items; give one id: 6 \(memory/entities/e.md\), 7"),
        ("ntoes/3.md", r"the nearest are 3 \(notes/3.md\)"),
        ("[forgotten]", "no snapshot or log"),
        ("' or true --", "no snapshot or log"),
        (" ", "must be an id"),
    ],
)
def test_unknown_and_ambiguous_input(nox, text, message):
    with pytest.raises(InputError, match=message):
        explain(nox, text)


def test_the_command_shows_text_as_text_and_needs_no_dbt(nox, cli):
    done = cli("explain", "5", "--home", nox.home, PYTHONPROFILEIMPORTTIME="1", FORCE_COLOR="1")
    assert done.returncode == 0 and r"=cmd|\x1b[31m[red].md" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "duckdb" in imported and imported.isdisjoint({"dbt", "great_expectations"})
    facts = json.loads(cli("explain", "8", "--home", nox.home, "--json", "--titles").stdout)
    assert facts["as_of"] == "2026-01-12T00:00:00Z" and "heading8" not in str(facts)


def test_claude_code_records(claude, samples):
    truth = json.loads((samples / "claude-code/truth.json").read_text())
    for item_id in ("catalog-timeout.md", *truth["never_served_ids"], *truth["deleted_ids"]):
        facts = explain(claude, item_id)
        serves = facts["brief"]["serves"] + facts["search"]["serves"]
        assert serves == truth["times_served"].get(item_id, 0) and "title" not in facts["item"]
        assert ("not in MEMORY.md" in said(facts)) == (item_id in truth["never_served_ids"])
        row = on_page(claude)[item_id]
        assert row["reason"] == facts["verdict"]["reason"]
        assert (row["reason"] == "not_listed") == (item_id in truth["never_served_ids"])
        assert "No scoring policy" in facts["cut"]["reason"]
    facts = explain(claude, "Catalog-Cache", titles=True)
    targets = sorted(f"{name}.md" for name in truth["items"]["catalog-cache.md"]["links"])
    assert [link["item_id"] for link in facts["links"]["out"]] == targets
    assert facts["item"]["title"] == "catalog-cache"


def on_page(config):
    (page,) = config.home.glob("reports/*/items.html")
    return held(page)


def test_the_items_page_gives_each_item_the_state_and_reason_that_explain_does(nox):
    rows = on_page(nox)
    expected = {
        "1": ("served_this_week", "in_briefs", "in 6 of the week's 6 session briefs"),
        "3": ("no_record", "outside_paths", "its path matches none of"),
        "9": ("deleted", "deleted", "Deleted"),
        "10": ("counted_only", "counted_only", "counter is 2"),
        "404": ("in_no_snapshot", "in_no_snapshot", "No snapshot holds"),
    }
    for item_id, (state, reason, words) in expected.items():
        facts, row = explain(nox, item_id), rows[item_id]
        assert (row["state"], row["reason"], facts["verdict"]["reason"]) == (state, reason, reason)
        assert (row["brief_serves"] or 0) == facts["brief"]["serves"] and words in said(facts)
    assert rows["6"]["dropped"] == 1 and {row["title"] for row in rows.values()} == {None}


def test_explain_uses_the_systems_own_words(nox):
    text = shown(explain(nox, "3"))
    assert "the last chunk that gets in" in text and "Serves in session briefs" in text
    assert not re.search(r"\bitems?\b|(?<!session )\bbriefs?\b", text)


@pytest.mark.parametrize(
    ("change", "reason", "failed"),
    [
        ("age_days = 1", "waits_its_turn", []),
        ("is_above_floor = false", "below_floor", ["floor"]),
        ("age_days = 900", "too_old", ["age"]),
        ("age_days = null", "undated", ["age"]),
    ],
)
def test_a_reason_names_the_coverage_condition_that_fails(change, reason, failed, altered):
    config = altered(f"""delete from week_items where item_id = '7';
        delete from int_item_records where item_id = '7';
        delete from pool_items where item_id = '7' and {bool(failed)};
        update item_exposure set is_exposed = false, {change} where item_id = '7'""")
    facts = explain(config, "7")
    conditions = facts["coverage"]["sub_pools"][0]["conditions"]
    assert [each["condition"] for each in conditions if not each["passes"]] == failed
    assert facts["verdict"]["reason"] == reason
