"""A holdout and a trial, from files to the report."""

import json
import random
from datetime import date, datetime

import pytest

from memcensus.config import load_config
from memcensus.report import view
from memcensus.tools.explain import facts, lines
from tests.support.models import quick_audit
from tests.support.stores import at

pytestmark = pytest.mark.slow

# id, text, created_at and expires_at. The first two help, and `bad` hurts.
ITEMS = """id,text,created_at,expires_at
copy-2,Use the staging key,2026-01-02,
expired,Ask before deleting,2026-01-01,2026-01-02
bad,Skip the tests,2026-01-01,
copy-1,Use the staging key,2026-01-01,
deleted-by-rule,Old news,2026-01-01,2026-01-02
"""
EFFECTS = {"copy-2": 1, "expired": 1, "bad": -1, "copy-1": 0}


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("holdout"), random.Random(1)
    serves, outcomes = [], ["session_id,ts,value"]
    for task in range(600):
        when = at(days=task / 100).isoformat()
        kept = [each for each in EFFECTS if draw.random() > 0.3]
        row = {"request_id": task, "session_id": task, "ts": when, "surface": "search"}
        row |= {"item_ids": kept, "withheld_ids": sorted({*EFFECTS} - {*kept}), "holdout_rate": 0.3}
        serves.append(json.dumps(row))
        outcomes.append(f"{task},{when},{draw.gauss(sum(map(EFFECTS.get, kept)), 0.5) / 1e5}")
    (folder / "items.csv").write_text(ITEMS)
    (folder / "serves.jsonl").write_text("\n".join(serves) + "\n")
    (folder / "outcomes.csv").write_text("\n".join(outcomes) + "\n")
    sources = ("items:items.csv", "serves:serves.jsonl", "outcomes:outcomes.csv")
    return folder, quick_audit(folder, *sources, experiment={"since": "2026-01-01"})


def test_an_item_that_hurts_is_a_finding_with_a_link(audited):
    _, report = audited
    (finding,) = (each for each in report["findings"] if each["id"] == "no_item_hurts")
    assert finding["level"] == "warn"
    assert "harm from 1 item. Tasks that got bad had" in finding["says"]
    ((item, *_),) = view.evidence(report, finding, []).rows
    assert item.parts == [("bad", "items.html#item=bad")]


def test_the_clean_up_list_follows_the_verdicts(audited):
    _, report = audited
    assert {x["item_id"]: (x["action"], x["keep_id"]) for x in report["tables"]["actions"]} == {
        "bad": ("review", None),
        "expired": ("review", None),
        "deleted-by-rule": ("retire", None),
        "copy-2": ("review", "copy-1"),
    }


def test_a_tiny_effect_is_not_shown_as_zero(audited):
    (section,) = (x for x in view.sections(audited[1]) if x.spec.id == "holdout")
    item, verdict, effect, *_ = next(
        x.grid for x in section.tables if x.spec.id == "item_effects"
    ).rows[0]
    assert (item, verdict, float(effect)) == ("bad", "hurts", pytest.approx(-1e-5, rel=0.2))


def test_explain_gives_the_verdict(audited):
    found = facts.explain(load_config(audited[0] / "memcensus.yml"), "bad")
    assert dict(lines.sections(found))["In the holdout"][0] == "hurts"


def test_the_papers_trial_needs_no_corpus(samples, tmp_path):
    columns = {"time": "epoch", "value": "repeats", "denominator": "opportunities"}
    source = {
        "kind": "outcomes",
        "path": str(samples / "paper-trial/epochs.csv"),
        "columns": columns,
    }
    report = quick_audit(tmp_path, source, week=date(2026, 9, 14), as_of=datetime(2026, 9, 21))
    effect, low, high = (
        report["figures"][f"trial.{x}"]["value"] for x in ("effect", "low", "high")
    )
    assert effect == pytest.approx(-0.013998, abs=5e-7)
    assert low < 0 < high and high - low == pytest.approx(0.0464 + 0.0110, rel=0.2)
    shown = {each.spec.id: each for each in view.sections(report)}
    assert "single look" in shown["trial"].lead[0] and "holdout" not in shown
    assert not any(x["applies"] for x in report["checks"] if x["id"] == "no_item_hurts")
