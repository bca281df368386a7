"""What each sample's report says, and that its commands run. nox-mem's is in test_samples.py."""

import json
from contextlib import closing
from unittest.mock import patch

import pytest

from memcensus.core import sql
from memcensus.project import checks as definitions
from memcensus.project import suites
from memcensus.report import advice, charts
from tests.support import printed
from tests.support.models import quick_run
from tests.support.samples import NAMES, sources_of
from tests.support.stores import checks

pytestmark = pytest.mark.slow
OF_BRIEFS = {"frozen_top", "short_requests", "pool_exhausted", "replay_fidelity"}
OF_SEARCH = {"semantic_fallback", "timeout_headroom", "search_answers"}


@pytest.fixture(scope="module")
def audits(samples, tmp_path_factory, configure):
    found = {}
    for name in NAMES:
        folder = tmp_path_factory.mktemp("samples") / f"Ann's {name}"
        folder.mkdir()
        sources, request = sources_of(name, samples, folder)
        with patch.object(charts, "draw_all", lambda *_: {}):
            found[name] = quick_run(configure(folder, sources), request)
    return found


def text_of(published):
    return published.html_path.with_suffix(".md").read_text()


def test_every_printed_command_runs_from_another_folder(audits, command):
    done = set()
    for published in audits.values():
        printed.run_all(command, published.html_path.parents[2], done)
    assert done >= {"explain ITEM", "export actions", "what-if --k 3"}


@pytest.mark.parametrize(
    ("name", "meaningless", "loggable"),
    [
        (
            "claude-code",
            OF_BRIEFS | OF_SEARCH | {"counter_monotonic", "logged_vs_delivered", "log_append_only"},
            {"mass_deletion", "log_gaps"},
        ),
        ("openclaw", OF_BRIEFS, OF_SEARCH | {"searches_find_results", "logged_vs_delivered"}),
        ("mcp-memory-service", OF_BRIEFS, OF_SEARCH | {"counter_monotonic"}),
        ("langgraph", OF_BRIEFS | {"counter_monotonic"}, OF_SEARCH | {"logged_vs_delivered"}),
        ("foam", {"counter_monotonic", "index_in_sync", "frozen_top"}, OF_SEARCH),
    ],
)
def test_only_a_check_that_could_apply_lacks_evidence(audits, name, meaningless, loggable):
    results = checks(audits[name].report)
    assert {results[each]["status"] for each in meaningless | loggable} == {"skipped"}
    assert {each for each in meaningless | loggable if results[each]["applies"]} == loggable


def test_a_missing_log_is_named_and_a_missing_part_is_not(audits):
    missing = text_of(audits["langgraph"]).partition("## Not measurable")[2].partition("## ")[0]
    assert "Search health" in missing and "Delivery" in missing
    assert not [x for x in ("Salience", "Replay", "Shadow", "Index", "Loading") if x in missing]
    assert "does not log the injection" in text_of(audits["openclaw"])


def test_claude_codes_report_names_the_unread_files_in_its_own_words(audits, samples):
    truth = json.loads((samples / "claude-code/truth.json").read_text())
    unread = set(truth["live_ids"]) - set(truth["by_surface"]["read"]["served_live_ids"])
    report, text = audits["claude-code"].report, text_of(audits["claude-code"])
    assert {row["item_id"] for row in report["tables"]["unread_items"]} == unread
    found = {each["id"]: each for each in report["findings"]}
    assert f"at most {len(unread)} were never opened" in found["items_unread"]["says"]
    assert "2 topic files were never loaded" in found["items_unread"]["says"]
    assert found["index_in_sync"]["next_step"].startswith("Add a line to MEMORY.md")
    assert report["notes"][0].startswith("The log of MEMORY.md loads begins")
    shown = text.partition("## Checks")[0]
    assert not [x for x in ("embedding", "--stamp", "canary", "policy in", "pain") if x in shown]
    assert checks(report)["links_resolve"]["status"] == "pass"
    assert "lead nowhere: 3. Of those, 3 may be to a topic file that is yet to be" in text
    assert "yet to be written" not in text_of(audits["foam"])


def test_every_shipped_case_can_run(audits):
    """With the columns of its check's sample, and no failing row."""
    catalog, tables, held = definitions.catalog(), suites.load(None), {}
    path = audits["claude-code"].html_path.parents[2] / "warehouse.duckdb"
    with closing(sql.connect(path, read_only=True)) as db:
        for name, check in catalog.items():
            for case in check.cases:
                columns = ", ".join(check.sample)
                rows = db.sql(f"select {columns} from {next(iter(tables[name]))} limit 0")
                db.register("failing", rows.to_arrow_table())
                held.setdefault(name, []).append(advice.holds(db, case))
    assert held["index_in_sync"] == [False] * 4 and held["unknown_served_ids"] == [True]
