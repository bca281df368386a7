"""One audit of a project with what data engineers add: tests, edits, and models on late tables."""

import shutil
from contextlib import closing

import pytest

from memcensus import pipeline, warehouse
from memcensus.core import sql
from memcensus.errors import InputError, IntegrityError
from memcensus.plan import Request
from memcensus.project import overlay
from memcensus.project.checks import Override
from memcensus.tools.explain.facts import explain
from memcensus.tools.export import marts, write
from memcensus.transform import data_tests, dbt, definitions
from memcensus.warehouse import models, published
from memcensus.warehouse.evidence import Evidence
from tests.support.stores import AS_OF, WEEK, checks, healthy_system

OWN = "dbt_project/models/own/"
TABLE = "{{ config(materialized='table') }} "
CHECK = "kind: health\ntitle: T\nrule: R\nwhy: W\nadvice: A\n"
NOTE = "k from 3 to <b>5"
SALIENCE = "dbt_project/macros/salience.sql"


def _suite(check, kind, arguments):
    return f"expectations: [{{type: {kind}, kwargs: {arguments}, meta: {{check: {check}}}}}]"


FILES = {
    OWN + "replayed.sql": TABLE + "from {{ source('replay', 'replay_summary') }}",
    OWN + "live_by_week.sql": TABLE
    + "select week, value from {{ ref('figure_history') }} where figure_id = 'corpus.live'",
    OWN + "nothing.sql": "select 1 as n where false",
    OWN + "int_kinds.sql": "select distinct kind from {{ ref('item_exposure') }}",
    OWN + "legal_evidence.sql": "select 'no evidence mart' as remark",
    OWN + "trust.sql": "{{ config(tags='evidence') }} "
    "select 'own' as evidence_id, 'estimate' as basis, 'Guessed.' as reason",
    OWN + "own.yml": """
models:
  - name: int_kinds
    columns:
      - name: kind
        data_tests:
          - not_null
          - accepted_values:
              name: only_people
              arguments: {values: [person]}
              config: {severity: warn, meta: {advice: Ask the owner.}}
""",
    "dbt_project/tests/none_unserved.sql": "select item_id from {{ ref('item_exposure') }} "
    "where not is_exposed",
    "dbt_project/tests/broken.sql": "select absent from {{ ref('item_exposure') }}",
    "dbt_project/tests/muted.sql": "select 1 from {{ ref('item_exposure') }}",
    "dbt_project/tests/replay_ran.sql": "{{ config(tags='integrity') }} "
    "select 1 where not exists (from {{ ref('replayed') }})",
    "dbt_project/tests/never_replayed.sql": "select requests from {{ ref('replayed') }}",
    "expectations/checks/has_rows.yml": CHECK,
    "expectations/nothing.yml": _suite(
        "has_rows", "expect_table_row_count_to_be_between", "{min_value: 1}"
    ),
    "expectations/checks/many_replayed.yml": CHECK,
    "expectations/replayed.yml": _suite(
        "many_replayed", "expect_column_values_to_be_between", "{column: requests, min_value: 31}"
    ),
    "dbt_project/report/99_own.yml": """
id: own
title: Own
figures:
  - {id: own.replayed, label: L, value: replayed.requests, universe: U, needs: [own]}
""",
    # Neither a comment nor another layout is an edit.
    SALIENCE: "{# ours #}\n"
    + overlay.installed()[SALIENCE].decode().replace("0,\n", "0, -- floor\n\n"),
}


def _configured(folder, configure, files, **settings):
    overlay.write(folder / "own", {name: text.encode() for name, text in files.items()})
    return configure(folder, healthy_system(folder)[1], project="own", **settings)


@pytest.fixture(scope="module")
def audited(tmp_path_factory, configure):
    folder = tmp_path_factory.mktemp("own")
    settings = {"checks": {"muted": {"severity": "off"}}, "changes": [{"date": WEEK, "note": NOTE}]}
    config = _configured(folder, configure, FILES, **settings)
    return config, pipeline.run(config, Request(WEEK, AS_OF))


def test_each_dbt_test_is_a_check_of_its_name(audited):
    found = checks(audited[1].report)
    names = ("not_null_int_kinds_kind", "only_people", "none_unserved", "broken", "muted")
    assert [found[x]["status"] for x in names] == ["pass", "warn", "fail", "error", "skipped"]
    assert found["none_unserved"]["sample"] == [{"item_id": x} for x in ("10", "8", "9")]
    assert found["none_unserved"]["observed"] == "It found 3 faulty rows."
    assert found["only_people"]["advice"] == "Ask the owner."
    assert '"absent" not found' in found["broken"]["reason"]
    assert audited[1].exit_code == 1
    assert "The dbt test none_unserved found faulty rows" in audited[1].html_path.read_text()


def test_what_reads_replay_has_its_rows_and_is_checked(audited):
    report = audited[1].report
    found, figure = checks(report), report["figures"]["own.replayed"]
    assert (figure["value"], figure["basis"]) == (30, "estimate")
    assert (found["replay_ran"]["kind"], found["replay_ran"]["status"]) == ("integrity", "pass")
    assert found["never_replayed"]["sample"] == [{"requests": 30}]
    assert (found["many_replayed"]["status"], found["many_replayed"]["failing_rows"]) == ("fail", 1)


def test_the_report_names_the_edits_that_a_figure_rests_on(audited):
    config, report = audited[0], audited[1].report
    assert report["figures"]["own.replayed"]["edits"] == ["models/own/replayed.sql"]
    assert report["figures"]["corpus.live"]["definition"] == "shipped"
    assert report["provenance"]["project"]["folder"] == str(config.project)
    assert report["provenance"]["project"]["files"] == sorted(FILES)
    assert report["provenance"]["config"]["keys"] == ["checks"]
    found = checks(report)
    own = {name for name in found if found[name]["definition"] != "shipped"}
    assert {"muted", "has_rows", "only_people"} <= own and "log_gaps" not in own


def test_a_change_with_no_week_before_it_is_listed_and_not_compared(audited):
    page = audited[1].html_path.with_name("details.html").read_text()
    assert "k from 3 to &lt;b&gt;5" in page and "There is nothing to compare until" in page


def test_an_export_can_carry_its_system_and_week(audited):
    config = audited[0]
    with published.opened(config) as db:
        stacked = write.stacked(write.select(db, config, "live_by_week", None, False))
        assert list(stacked.types) == ["system", "audit_week", "week", "value"]
        assert db.execute(f"from {stacked.rows}").fetchall() == [("default", WEEK, WEEK, 9)]
        assert {"int_kinds", "figure_history"} <= set(marts.names(db))


def test_a_row_count_is_judged_on_an_empty_table(audited):
    check = checks(audited[1].report)["has_rows"]
    assert check["status"] == "fail" and check["observed"].endswith("found 0")


def test_a_model_reads_the_weeks_own_figures(audited):
    with published.opened(audited[0]) as db:
        assert db.execute("from live_by_week").fetchall() == [(WEEK, 9)]


def test_every_mart_opens_under_another_name_without_the_archive(audited, tmp_path):
    home = audited[0].home
    shutil.copy(home / "warehouse.duckdb", tmp_path / "copy.duckdb")
    (home / "archive").rename(home / "away")
    try:
        with closing(sql.connect(tmp_path / "copy.duckdb", read_only=True)) as db:
            marts = [name for name, model in models.read(db).items() if not model.is_internal]
            rows = {name: len(db.execute(f"from {name}").fetchall()) for name in marts}
    finally:
        (home / "away").rename(home / "archive")
    assert rows["int_kinds"] == 2 and rows["check_slot_accounting"] and rows["figure_changes"]
    assert "int_serves" not in rows


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"only_peple": Override(severity="off")}, "did you mean 'only_people'"),
        ({"only_people": Override(threshold=1)}, "takes only a severity"),
        ({"replay_ran": Override(severity="off")}, "is an integrity check"),
    ],
)
def test_the_config_may_set_only_a_tests_severity(audited, overrides, cause):
    with pytest.raises(InputError, match=cause):
        config = audited[0].model_copy(update={"checks": overrides})
        data_tests.declared(config, definitions.of(dbt.parsed(config.project), config)[1])


def test_a_setting_redefines_only_the_models_that_read_it(audited, configure, tmp_path):
    config = audited[0]
    floor = configure(tmp_path, [], policy={"floor": {"pain": 0.1}}).policy
    before, after = (
        {x.name: x.definition for x in definitions.of(dbt.parsed(config.project), each)[0]}
        for each in (config, config.model_copy(update={"policy": floor}))
    )
    changed = {name for name in before if before[name] != after[name]}
    assert {"item_exposure", "exposure_summary"} <= changed and "int_serves" not in changed


@pytest.fixture(scope="module")
def edited(tmp_path_factory, configure):
    """Salience is halved, and a test that is tagged integrity needs replay."""
    files = {name: text for name, text in FILES.items() if "replay" in name and "exp" not in name}
    files[SALIENCE] = FILES[SALIENCE].replace("least(1,", "0.5 * least(1,")
    config = _configured(tmp_path_factory.mktemp("edited"), configure, files)
    plan = pipeline.run_step("extract", config, Request(WEEK, AS_OF))
    for step in ("transform", "replay"):
        pipeline.run_step(step, config, plan)
    return config, plan


def test_replay_gives_no_number_for_a_formula_that_it_cannot_follow(edited):
    with closing(warehouse.open_built(*edited)) as db:
        basis = Evidence(db).weakest(["replay.run"])
        assert not basis.is_measurable and "edits macros/salience.sql" in basis.reason
        assert not sql.count(db, "replay_summary")
        known = models.read(db)
    assert known["salience_ranks"].edits == ["macros/salience.sql"]
    assert not known["item_exposure"].edits


def test_explain_follows_the_edit_or_gives_no_number(edited):
    config, plan = edited
    facts = explain(config.model_copy(update={"home": warehouse.path_for(*edited).parent}), "2")
    with closing(warehouse.open_built(config, plan)) as db:
        ((salience,),) = db.execute(
            "select salience from item_salience where item_id = '2'"
        ).fetchall()
    assert (facts["score"]["salience"], facts["score"]["terms"]) == (salience, [])
    assert "edits macros/salience.sql" in facts["score"]["why_no_terms"]
    assert facts["cut"]["basis"] == "not_measurable"


def test_a_failed_test_that_is_tagged_integrity_blocks_publication(edited):
    for step in ("validate", "publish"):
        with pytest.raises(IntegrityError, match="replay_ran failed: It found 1 faulty row"):
            pipeline.run_step(step, *edited)
    assert not (edited[0].home / "reports").exists()
