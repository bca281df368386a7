import shutil

import pytest
import yaml

from memcensus.errors import InputError
from memcensus.project import folders
from memcensus.report import conditions, health, layout
from tests.report.reports import completed, draft, reach, write


def found(*given, **more):
    return {each["id"]: each for each in completed(draft(*given, **more))["findings"]}


def test_a_healthy_system_that_is_hardly_reached_has_a_next_step():
    (finding,) = found(reach(1000, 30, is_bound=True), {"log_gaps": "pass"}).values()
    assert finding["says"] == (
        "At least 970 of 1,000 items have no record of being served. "
        "New, machine-written and always-loaded ones are not counted."
    )
    assert finding["next_step"].startswith("Pick one from the list")
    assert finding["caveats"] == ["A counter stands in for a log."]
    assert found(reach(1000, 900)) == {}


@pytest.mark.parametrize(
    ("condition", "left", "right", "holds"),
    [
        ("a >= 5", "exact", None, True),
        ("a >= 5.1", "exact", None, False),
        ("a >= 5", "lower_bound", None, True),
        ("a >= 5", "estimate", None, True),
        ("a >= 5", "upper_bound", None, False),
        ("a <= 5", "upper_bound", None, True),
        ("a <= 5", "lower_bound", None, False),
        ("a <= 5", "not_measurable", None, False),
        ("a >= 0.5 * b", "exact", "upper_bound", True),
        ("a >= 0.5 * b", "exact", "lower_bound", False),
        ("a <= 0.5 * b", "exact", "upper_bound", False),
        ("a >= 0.5 * b", "exact", "not_measurable", False),
        ("a is measurable", "upper_bound", None, True),
        ("a is not measurable", "upper_bound", None, False),
        ("a is not measurable", "not_measurable", None, True),
        ("c is not measurable", "exact", None, False),
    ],
)
def test_a_condition_holds_only_where_the_basis_shows_it(condition, left, right, holds):
    figures = {"a": {"value": 5, "basis": left}, "b": {"value": 10, "basis": right}}
    assert conditions.parse(condition).holds(figures) is holds


@pytest.mark.parametrize(
    ("figures", "results", "expected"),
    [
        ({}, {}, ["no_corpus"]),
        ({"corpus.live": 0}, {}, ["empty_corpus"]),
        ({"corpus.live": 35}, {}, ["reach_unknown"]),
        ({"corpus.live": 35}, {"served_ids_match": "warn"}, ["served_ids_match"]),
    ],
)
def test_unknown_reach_names_its_one_cause(figures, results, expected):
    assert list(found(figures, results)) == expected


def test_low_reach_says_how_many_such_items_came_back():
    figures = reach(1000, 30) | {"exposure.comeback_days": 28, "exposure.comeback_share": 0.45}
    assert "no record 28 days ago, 45" in found(figures)["low_reach"]["says"]


def test_failures_lead_then_new_warnings_then_old_ones_then_observations():
    standing = {"ingestion_fresh": "warn", "frozen_top": "warn", "logged_vs_delivered": "fail"}
    figures = reach(1000, 30) | {"floor.established": 100, "floor.established_no_record": 60}
    last = draft(figures, standing | {"links_resolve": "pass"})
    report = completed(draft(figures, standing | {"links_resolve": "warn"}, week=1), last)
    assert [each["id"] for each in report["findings"]] == [
        "logged_vs_delivered",
        "links_resolve",
        "ingestion_fresh",
        "frozen_top",
        "important_unreached",
        "low_reach",
    ]


def test_a_check_that_broke_does_not_announce_its_problem():
    broken = {"status": "error", "observed": None, "reason": "cannot read it"}
    finding = found(reach(10, 9), {"mass_deletion": broken})["mass_deletion"]
    assert finding["title"].startswith("A check could not run")
    assert finding["says"] == "cannot read it" and "restore" not in finding["next_step"]


def test_a_lever_is_named_only_when_it_gains_much():
    levers = {"levers": [{"lever": "Today"}, {"lever": "Rotate", "change": "penalty=0.1"}]}
    today = reach(10, 9) | {"levers.today_items": (100, "estimate")}
    assert found(today | {"levers.best_items": (110, "estimate")}, {}, levers) == {}
    says = found(today | {"levers.best_items": (300, "estimate")}, {}, levers)["best_lever"]["says"]
    assert all(part in says for part in ("Rotate", "about 100", "about 300", "penalty=0.1"))


def test_a_small_pool_and_concentration_give_way_to_their_checks():
    figures = reach(1000, 900) | {"brief.coverage": 0.1, "search.coverage": 0.9, "search.slots": 9}
    figures |= {"pool.share": 0.02, "pool.eligible": 20}
    figures |= {"brief.week.top10_share": 0.6, "brief.week.requests": 50}
    funnel = {"pool_levers": [{"condition": "age window", "admitted_if_relaxed": 1200}]}
    alone = found(figures, {}, funnel)
    assert list(alone) == ["small_pool", "concentrated_briefs"]
    assert alone["small_pool"]["says"].endswith("the age window alone would admit 1,200 more.")
    warned = {"pool_exhausted": "warn", "frozen_top": "warn"}
    assert list(found(figures, warned, funnel)) == list(warned)


@pytest.mark.parametrize(
    ("statuses", "line", "tone"),
    [
        ("pass pass skipped n/a", "No check failed; 2 of 3 health checks passed, and 1", "pass"),
        ("pass skipped skipped", "No check failed; 1 of 3", "skipped"),
        ("skipped n/a", "Nothing could be checked; 0 of 1 health check passed", "skipped"),
        ("error fail warn", "2 checks failed, 1 warning; 0 of 3", "fail"),
    ],
)
def test_the_verdict_counts_only_checks_that_apply(statuses, line, tone):
    results = [
        {"kind": "health", "status": each.replace("n/a", "skipped"), "applies": each != "n/a"}
        for each in statuses.split()
    ]
    counted = health.of({"checks": [*results, {"kind": "integrity", "status": "pass"}]})
    assert f"{counted.headline}; {counted.detail}".startswith(line) and counted.tone == tone


OWN = {
    "id": "too_big",
    "title": "The store is over budget",
    "when": "corpus.live >= 500",
    "says": "It holds {corpus.live} items.",
    "why": "We pay by the item.",
    "next_step": "Run `prune <all>`.",
}


def project_with(folder, finding):
    shutil.copytree(folders.folder("dbt_project") / "report", folder / "dbt_project/report")
    shutil.copytree(folders.folder("expectations"), folder / "expectations")
    section = {"id": "own", "title": "Own", "findings": [finding]}
    (folder / "dbt_project/report/99_own.yml").write_text(yaml.safe_dump(section))
    return folder


def test_a_project_adds_a_finding_in_yaml(tmp_path):
    project = project_with(tmp_path, OWN)
    report = completed(draft(reach(1000, 900), project=project), project=project)
    assert [each["says"] for each in report["findings"]] == ["It holds 1,000 items."]
    page = write(tmp_path / "reports", report, project).read_text()
    assert "Run <code>prune &lt;all&gt;</code>." in page
    assert found(reach(1000, 900)) == {}


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"when": "corpus.life >= 1"}, "unknown figure 'corpus.life'; did you mean 'corpus.live'"),
        ({"when": "corpus.live > 1"}, "cannot read the condition"),
        ({"says": "{lever[0].lever}"}, "unknown table 'lever'"),
        ({"says": "{week_items[0].title}"}, "cannot quote a title"),
        ({"title": "{corpus.live} items"}, "only `says` can quote"),
        ({"id": "frozen_top"}, "another finding or check"),
    ],
)
def test_a_faulty_finding_is_refused_with_its_file(fault, message, tmp_path):
    with pytest.raises(InputError, match=rf"99_own\.yml.*{message}"):
        layout.sections(project_with(tmp_path, OWN | fault))
