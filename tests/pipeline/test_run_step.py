"""A run uses one version of the config and the project, in whichever process each step runs."""

import shutil

import pytest

from memcensus.errors import InputError, IntegrityError
from memcensus.pipeline import project_version, run_step
from memcensus.plan import STEPS, Plan, Request
from memcensus.project import overlay
from tests.support.stores import AS_OF, NO_REPLAY, WEEK, checks, healthy_system, values

MODEL = "dbt_project/models/answer.sql"
SECTION = b"{id: own, title: Own, figures: [{id: own.n, label: N, value: answer.n, universe: U}]}"


@pytest.fixture
def begin(tmp_path, configure):
    """Extract with a project of these files, and give the config and the plan as a task gets it."""

    def run(files, **settings):
        overlay.write(tmp_path / "own", files)
        config = configure(tmp_path, healthy_system(tmp_path)[1], project="own", **settings)
        plan = run_step("extract", config, Request(WEEK, AS_OF))
        return config, Plan.model_validate_json(plan.model_dump_json())

    return run


@pytest.mark.slow
def test_edits_after_extract_do_not_reach_the_run(begin, tmp_path, configure):
    files = {MODEL: b"select 1 as n", "dbt_project/report/15_own.yml": SECTION}
    _, plan = begin(files, checks={"frozen_top": {"threshold": 0.2}}, **NO_REPLAY)
    overlay.write(tmp_path / "own", {MODEL: b"select 2 as n"})
    edited = configure(
        tmp_path, [], project="own", name="other", checks={"frozen_top": {"threshold": 0.9}}
    )
    for name in STEPS[1:]:
        published = run_step(name, edited, plan)
    report = published.report
    assert (values(report)["own.n"], checks(report)["frozen_top"]["threshold"]) == (1, 0.2)
    assert "turned off" in checks(report)["replay_fidelity"]["reason"]


def test_the_plan_restores_the_config_and_holds_no_secret(begin):
    secrets = {
        "alerts": {"targets": ["json://127.0.0.1/s3cret"]},
        "canary": {
            "url": "http://127.0.0.1/s3cret?q={query}",
            "top_k": 3,
            "probes": [{"target": "a", "paraphrase": "b"}],
        },
    }
    config, plan = begin({MODEL: b"select 1"}, policy={"floor": {"pain": 0.5}}, **secrets)
    assert "s3cret" not in plan.model_dump_json()
    restored = project_version.restored(config, plan)
    rest = {"exclude": {"project", "canary"}}
    assert restored.model_dump(**rest) == config.model_dump(**rest)
    assert restored.canary.top_k == 3
    assert not restored.policy.applies_to({"items"})  # which depends on the keys that were set


def test_a_run_whose_copy_is_gone_goes_on_only_if_nothing_was_edited(begin, tmp_path, home):
    config, plan = begin({MODEL: b"select 1"})
    shutil.rmtree(home / "work")
    assert project_version.restored(config, plan).project == tmp_path / "own"
    overlay.write(tmp_path / "own", {MODEL: b"select 2"})
    with pytest.raises(InputError, match="has changed since this run began"):
        run_step("transform", config, plan)


@pytest.mark.slow
def test_a_repeated_key_fails_its_dbt_test_and_nothing_is_published(begin, home):
    name = "dbt_project/models/marts/salience/salience_ranks.sql"
    twice = b"select ranks.* from (" + overlay.installed()[name] + b") as ranks, range(2)"
    config, plan = begin({name: twice}, **NO_REPLAY)
    run_step("transform", config, plan)
    for step in ("validate", "publish"):
        with pytest.raises(
            IntegrityError, match="keys_unique failed: unique_salience_ranks_item_id"
        ):
            run_step(step, config, plan)
    assert not (home / "reports").exists()


def test_a_step_refuses_the_wrong_input(tmp_path, configure):
    with pytest.raises(ValueError, match="extract takes a Request"):
        run_step("transform", configure(tmp_path, []), Request())
