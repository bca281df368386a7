"""The tutorial's own files, and what happens when they have a mistake."""

import shutil
from copy import deepcopy

import pytest

from memcensus import pipeline
from memcensus.errors import InputError, StepError
from memcensus.plan import Request
from memcensus.project import overlay
from memcensus.report import inherited
from memcensus.transform import project_lint
from memcensus.warehouse import models
from memcensus.warehouse.evidence import Basis, Evidence
from memcensus.warehouse.published import opened
from tests.support.stores import AS_OF, WEEK, checks, fingerprint
from tests.support.tutorial import FILES

MART = "dbt_project/models/own/important_summary.sql"
SEED = "dbt_project/seeds/factor.csv"
SECTION = "dbt_project/report/15_important.yml"
SUITE = "expectations/important_by_kind.yml"
CHECK = "expectations/checks/important_items_reached.yml"


def test_the_figure_the_table_and_the_check_are_in_the_report(tutorial):
    _, published = tutorial
    # Items 2 and 8 are important, and only 2 was served.
    figure = published.report["figures"]["important.unreached_share"]
    assert (figure["value"], figure["basis"]) == (
        0.5,
        "estimate",
    )  # as the counter gives only bounds
    assert published.report["tables"]["important_by_kind"] == [
        {"kind": "person", "items": 2, "unreached": 1, "unreached_share": 0.5}
    ]
    check = checks(published.report)["important_items_reached"]
    assert check["status"] == "warn"
    page = published.html_path.read_text()
    assert (
        "Important items with no record"
        in published.html_path.with_name("details.html").read_text()
    )
    assert "50% of the important person items have no record." in page


@pytest.mark.parametrize(
    ("below", "basis", "value"),
    [("estimate", "estimate", 0.5), ("not_measurable", "not_measurable", None)],
)
def test_a_figure_with_no_needs_is_no_surer_than_the_marts_below(tutorial, below, basis, value):
    config, published = tutorial
    report = deepcopy(published.report)
    del report["figures"]["important.unreached_share"]["reason"]
    del report["table_info"]["important_by_kind"]["reason"]
    with opened(config) as db:
        known, evidence = models.read(db), Evidence(db)
    evidence._known["exposure.described"] = [Basis(below, "The log has a gap.")]
    inherited.add_to(report, evidence, known, config.project)
    figure = report["figures"].pop("important.unreached_share")
    assert (figure["value"], figure["basis"], figure["reason"]) == (
        value,
        basis,
        "The log has a gap.",
    )
    assert report["table_info"]["important_by_kind"]["basis"] == basis
    assert bool(report["tables"]["important_by_kind"]) == bool(value)
    assert all(each == published.report["figures"][x] for x, each in report["figures"].items())


def test_the_next_run_sees_edits_and_a_broken_model_leaves_the_report(tutorial, tmp_path):
    original, _ = tutorial
    config = original.model_copy(update={"home": tmp_path / "home"})
    shutil.copytree(original.home, config.home)
    before = overlay.read(config.project)
    edits = {
        SEED: b"factor\n0.5\n",
        MART: before[MART].replace(b"select ", b"select (from {{ ref('factor') }}) * "),
        SECTION: before[SECTION].replace(b"label: Important", b"label: Vital"),
        CHECK: before[CHECK].replace(b"0.25", b"0.75"),
    }
    try:
        overlay.write(config.project, edits)
        report = pipeline.run(config, Request(WEEK, AS_OF)).report
        published = fingerprint(config.home / "reports")
        overlay.write(config.project, {MART: b"select * from {{ ref('absent') }}"})
        with pytest.raises(StepError, match=r"own/important_summary\.sql.*'absent'"):
            pipeline.run(config, Request(WEEK, AS_OF))
    finally:
        overlay.write(config.project, before)
        (config.project / SEED).unlink()
    figure = report["figures"]["important.unreached_share"]
    assert (figure["value"], figure["label"]) == (0.25, "Vital items with no record")
    assert checks(report)["important_items_reached"]["status"] == "pass"
    assert "seed.memcensus.factor" in (config.home / "reports/lineage/index.html").read_text()
    assert fingerprint(config.home / "reports") == published


@pytest.mark.parametrize(
    ("name", "right", "wrong", "cause"),
    [
        (SECTION, "id: important\n", "id: [\n", "not valid YAML"),
        (SECTION, "id: important_by_kind", "id: exposure_by_kind", "is taken, in 10_"),
        (SECTION, "value: important_summary", "value: important_sumary", "'important_summary'"),
        (SECTION, "summary.unreached_share", "summary.unreached", "no column 'unreached'"),
        (SECTION, "important_summary.unreached_share", "item_exposure.pain", "several rows"),
        (SECTION, "{important.unreached_share}", "{important.share}", "lead: there is no figure"),
        (SECTION, "unreached desc", "unread desc", "unread"),
        (SUITE, "- type:", "- typ:", "expectations.0.type"),
        (SUITE, "expectations:", "name: by_kind\nexpectations:", "no mart 'by_kind'"),
        (CHECK, "| share }}", "| shore }}", "shore"),
        (CHECK, "subject: kind", "needs: [corpse]", "did you mean 'corpus'"),
        (CHECK, "subject: kind", "expectations: {absent: [{type: t}]}", "no mart 'absent'"),
    ],
)
def test_a_mistake_is_named_with_the_users_file(tutorial, tmp_path, name, right, wrong, cause):
    broken = FILES[name].replace(right.encode(), wrong.encode())
    overlay.write(tmp_path, FILES | {name: broken})
    with pytest.raises(InputError, match=cause) as caught:
        project_lint.check_files(tmp_path)
        project_lint.check_marts(tmp_path, tutorial[0].home / "warehouse.duckdb")
    assert str(caught.value).startswith(str(tmp_path / name))
