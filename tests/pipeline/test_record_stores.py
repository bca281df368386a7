"""Whole runs over stores of Markdown records."""

import json
import shutil
import unicodedata

import duckdb
import pytest

from benchmarks.linked_store import write_store
from memcensus.errors import InputError
from memcensus.plan import Request
from tests.support.models import quick_audit, quick_run
from tests.support.notes import brief, note, read, transcript, write
from tests.support.stores import AS_OF, WEEK, at, checks, values

SECRET = "the vault code is kept under the doormat"


def figures(report, expected):
    return {name: values(report)[name] for name in expected}


def column(report, table, name="item_id"):
    return [row[name] for row in report["tables"][table]]


def test_the_claude_code_sample_matches_its_truth(samples, audit):
    truth = json.loads((samples / "claude-code/truth.json").read_text())
    planted, surfaces = truth["planted_defects"], truth["by_surface"]
    project = samples / "claude-code/projects" / truth["slug"]
    report = audit(f"claude-code:{project}", week=at(days=350).date(), as_of=at(days=357))
    expected = {
        "store.records": truth["live_count"],
        "brief.distinct_live": surfaces["index"]["distinct_served_live_count"],
        "brief.slots": surfaces["index"]["total_returned"],
        "search.distinct_live": surfaces["read"]["distinct_served_live_count"],
        "search.slots": surfaces["read"]["total_returned"],
        "search.served_then_deleted": len(planted["read_then_deleted"]["ids"]),
        "exposure.no_record": truth["never_served_count"],
        "store.index_beyond_cap": 0,
    }
    assert figures(report, expected) == expected
    for check, defect in [
        ("index_in_sync", "not_in_index"),
        ("index_links_resolve", "index_points_to_missing"),
        ("unique_tokens", "duplicate_name"),
    ]:
        named = sorted(row["item_id"] for row in checks(report)[check]["sample"])
        assert named == planted[defect]["ids"]
    dangling = report["tables"]["dangling_links"]
    pairs = [{"file": row["from_item_id"], "target": row["target"]} for row in dangling]
    assert sorted(pairs, key=str) == sorted(planted["dangling_wiki_links"]["links"], key=str)
    assert checks(report)["links_resolve"]["status"] == "pass"


@pytest.mark.slow
def test_foams_guide_gives_no_link_from_its_code_samples(samples, tmp_path):
    report = quick_audit(tmp_path, f"markdown:{samples / 'foam/notes'}")
    assert (values(report)["store.records"], report["tables"]["rejected_rows"]) == (75, [])
    assert column(report, "dangling_links", "target") == ["cli-grep"]
    assert column(report, "dangling_links", "nearest_item_id") == ["tools/cli/grep.md"]


@pytest.mark.slow
def test_an_index_past_its_cap_and_transcripts_that_expire(tmp_path):
    names = [f"m{number:03}" for number in range(230)]
    lines = [f"- [{name}]({name}.md) — hook" for name in names]
    files = {f"{name}.md": note(f"Fact about {name} only.", name=name) for name in names}
    files["m000.md"] = note("See [[m229]], [[m001]] and [[unwritten]].", name="m000")
    files["Odd.md"] = note("Read under another spelling.")
    project = tmp_path / "renamed"
    write(project / "memory", files | {"MEMORY.md": "\n".join(lines)})

    root, when = "C:\\Users\\a\\.claude\\projects\\slug\\memory", at(days=1).isoformat()
    cut = "\n".join(lines[:200]) + f'\n\n> WARNING: MEMORY.md is 230 lines. Cut at "{lines[200]}"'
    first = transcript(
        brief("b0", when, cut, root),
        read("ok", when, f"{root}\\m210.md"),
        read("case", when, f"{root}\\odd.md"),
        read("again", when, f"{root}\\m210.md", content="File unchanged since last read."),
        read("failed", when, f"{root}\\m211.md", is_error=True),
        read("written", when, f"{root}\\m212.md", tool="Write"),
        read("namesake", when, "C:\\repo\\memory\\m213.md"),
        read("other", when, root.replace("slug", "other") + "\\m214.md"),
        read("index", when, f"{root}\\MEMORY.md"),
    )
    recalled = {"type": "relevant_memories", "memories": [{"path": f"{root}\\m220.md"}]}
    sessions = {
        "first.jsonl": first,
        "resumed.jsonl": first + 'oops\n{"type": "half',
        "first/subagents/a.jsonl": transcript(read("sub", when, f"{root}\\m215.md")),
        "rest.jsonl": transcript(
            *(brief(f"b{number}", when, cut, root) for number in range(1, 25)),
            [{"type": "attachment", "uuid": "r", "timestamp": when, "attachment": recalled}],
        ),
    }
    report = quick_audit(tmp_path, f"claude-code:{write(project, sessions)}")
    expected = {
        "store.index_beyond_cap": 30,
        "store.unindexed": 1,
        "brief.distinct_live": 201,
        "brief.slots": 25 * 200 + 1,
        "search.slots": 3,
        "exposure.no_record": 27,
        "exposure.linked_reach": 1,
        "extract.rejected": 1,
    }
    assert figures(report, expected) == expected
    assert column(report, "index_beyond_cap") == [f"{name}.md" for name in names[200:]]
    assert (
        "m229.md"
        in (tmp_path / "home/reports/2026-01-05/report.md").read_text().split("can never load")[-1]
    )
    assert checks(report)["frozen_top"]["status"] == "skipped"
    assert checks(report)["links_resolve"]["status"] == "pass"

    shutil.rmtree(project / "first")
    for gone in ("rest.jsonl", "memory/m001.md", "memory/Odd.md"):
        (project / gone).unlink()
    report = quick_audit(
        tmp_path, f"claude-code:{project}", week=at(days=7).date(), as_of=at(days=14)
    )
    expected = {"brief.slots": 5001, "search.slots": 3, "store.index_dangling": 1}
    assert figures(report, expected) == expected
    assert column(report, "dangling_links", "deleted_item_id") == ["m001.md", None]
    assert checks(report)["links_resolve"]["status"] == "warn"


def test_a_messy_store_costs_named_findings_and_archives_no_text(tmp_path, home, audit):
    whole = {"description": "d", "type": "project"}
    advice = "Always drain the queue before a deploy, or half of the jobs will run twice over"
    files = {
        "bom.md": "\ufeff" + note(f"[[CAFÉ]] [[bom]] {SECRET}", **whole).replace("\n", "\r\n"),
        unicodedata.normalize("NFD", "café.md"): note("[x](bom.md) [[bom]] ![[a.png]]", **whole),
        "broken.md": note("[[Gatewy]] [x](gatewy.md) [[MEMORY]]", description="a: b", type="x"),
        "gateway.md": note(
            "**Why:** speed\n\n**How to apply:** always", description="d", type="lesson", id="A"
        ),
        "lesson.md": note("**Why:** it hurt [[<b>&]]", description="d", type="feedback", id="a"),
        "twin-1.md": note(f"{advice}.", **whole),
        "twin-2.md": note(f"{advice}, again.", **whole),
        "MEMORY.md": "- [C](caf%C3%A9.md)\n- [G](./Gateway.md)\n",
    }
    store = write(tmp_path / "store", files)
    (store / "loop").symlink_to(store)
    report = audit(f"markdown:{store}", with_dbt=True)
    expected = {
        "store.records": 7,
        "store.links": 2,
        "store.dangling_links": 2,
        "store.isolated": 5,
        "store.components": 1,
        "store.incomplete": 1,
        "store.near_duplicates": 1,
        "store.duplicate_ids": 1,
        "store.unindexed": 5,
        "store.index_dangling": 0,
        "gate.unresolved": 1,
        "store.index_beyond_cap": None,
        "store.dangling_by_deletion": None,
        "exposure.linked_reach": None,
    }
    assert figures(report, expected) == expected
    assert sorted(column(report, "rejected_rows", "location")) == ["broken.md", "loop"]
    assert column(report, "dangling_links", "nearest_item_id")[0] == "gateway.md"
    assert "<b>&" not in (home / "reports/2026-01-05/report.html").read_text()
    for file in home.rglob("*.parquet"):
        assert "doormat" not in str(duckdb.read_parquet(str(file)).fetchall())


@pytest.fixture(scope="module")
def generated(tmp_path_factory, configure):
    folder = tmp_path_factory.mktemp("generated")
    write_store(folder / "store", records=867, links=1315, words=40)
    return quick_run(configure(folder, ["markdown:store"]), Request(WEEK, AS_OF))


def test_a_generated_store_reports_what_was_generated(generated):
    expected = {"store.records": 867, "store.links": 1315, "store.dangling_links": 18}
    assert figures(generated.report, expected) == expected
    sizes = column(generated.report, "store_components", "records")
    assert sum(sizes) + values(generated.report)["store.isolated"] == 867


def test_the_graph_shows_every_record_apart_and_no_label_covers_another(generated, browser):
    page = browser.new_page(viewport={"width": 1200, "height": 900})
    page.goto(generated.html_path.with_name("details.html").as_uri())
    boxes = "all => all.map(each => each.getBoundingClientRect().toJSON())"
    dots = page.locator("#chart-graph circle").evaluate_all(boxes)
    labels = page.locator("#chart-graph text").evaluate_all(boxes)
    assert len(dots) == 867 and len(labels) > 10
    assert len({(dot["x"] // 4, dot["y"] // 4) for dot in dots}) > 0.97 * 867
    for number, one in enumerate(labels):
        for other in labels[:number]:
            is_apart = one["left"] > other["right"] or other["left"] > one["right"]
            assert is_apart or abs(one["y"] - other["y"]) > 12
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("claude-code:projects", "such as .*projects/slug"),
        ("claude-code:photos", "of the repository itself"),
        ("markdown:projects/slug/memory/a.md", "as a folder of records"),
        ("markdown:photos", "holds no Markdown file"),
    ],
)
def test_the_wrong_folder_is_refused_with_a_hint(source, message, tmp_path, load):
    write(tmp_path, {"projects/slug/memory/a.md": "x", "photos/a.png": "x"})
    with pytest.raises(InputError, match=message):
        load(source)
