"""What a task does, the command that does it elsewhere, and the file that calls that command."""

import ast
import json
import logging
import subprocess
import sys
from datetime import timedelta

import pytest

from memcensus.plan import STEPS
from memcensus.scheduling import steps
from memcensus.scheduling.systems import system_of
from memcensus.storage.home import Home
from tests.support.models import without_dbt
from tests.support.stores import AS_OF, NO_REPLAY, WEEK, at, healthy_system, values

ASKED = {"week": str(WEEK), "as_of": f"{AS_OF}Z"}


@pytest.fixture
def answer(tmp_path):
    return lambda name, **given: steps.answer(system_of(tmp_path / "memcensus.yml"), name, given)


@pytest.mark.slow
@without_dbt()
def test_a_published_run_is_taken_up_at_any_step(tmp_path, configure, answer, home, caplog):
    store, sources = healthy_system(tmp_path)
    store.brief("b3", at(hours=16), [9])
    configure(tmp_path, sources, alerts={"report_url": "https://x.test/a"}, **NO_REPLAY)
    plan, file = answer("extract", **ASKED)["plan"], home / f"reports/{WEEK}/report.json"
    answers = {name: answer(name, plan=plan) for name in STEPS[1:]}
    assert [each.get("error") for each in answers.values()] == [None] * 5
    assert answers["replay"]["has_late_build"] is False
    first = values(json.loads(file.read_text()))
    file.unlink()

    caplog.clear()
    with caplog.at_level(logging.INFO, "memcensus"):
        checked = answer("validate", plan=plan, cleared=True)
    assert checked["report"] == f"https://x.test/a/{WEEK}/report.html"
    assert "1 result logged and never delivered" in checked["failures"][0]
    assert "FAIL logged_vs_delivered" in caplog.text
    assert "doing transform and replay again" in caplog.text
    assert answer("publish", plan=plan, cleared=True)["status"] == "fail"
    assert values(json.loads(file.read_text())) == first

    answer("extract", week=str(WEEK), as_of=f"{AS_OF + timedelta(hours=1)}Z", refresh=True)
    refused = answer("publish", plan=plan, cleared=True)
    assert "another snapshot or as-of" in refused["error"] and not refused["retry"]
    assert "start again from extract" in refused["error"]


@pytest.mark.parametrize(
    ("name", "given", "cause"),
    [
        ("valdate", {}, "did you mean 'validate'"),
        ("extract", {"wek": "x"}, "did you mean 'week'"),
        ("extract", {"week": "monday"}, "not a date"),
        ("validate", {}, "has no plan"),
        ("validate", {"plan": "{}"}, "not one that extract gave"),
    ],
)
def test_bad_input_is_an_answer_that_names_the_cause(
    tmp_path, configure, answer, name, given, cause
):
    configure(tmp_path, [])
    found = answer(name, **given)
    assert cause in found["error"] and (found["code"], found["retry"]) == (2, False)


def test_a_connection_that_was_not_handed_over_says_what_to_do(tmp_path, answer):
    (tmp_path / "memcensus.yml").write_text("sources: ['items:${conn:db}']")
    assert "install --thin` again" in answer("extract", connections={})["error"]
    assert "db (NotFound)" in answer("extract", connections={"db": "NotFound"})["error"]


@pytest.mark.slow
def test_the_command_answers_in_json_and_ends_with_its_caller(tmp_path, configure, home):
    configure(tmp_path, healthy_system(tmp_path)[1])
    command = [sys.executable, "-m", "memcensus", "step", "extract", "--config", "memcensus.yml"]
    given = {"cwd": tmp_path, "capture_output": True, "text": True, "timeout": 300}
    outline = {"outline": {"schedule": "0 9 * * tue"}}
    done = subprocess.run(command, input=json.dumps(ASKED | outline, indent=1), **given)
    assert json.loads(json.loads(done.stdout)["plan"])["week"] == str(WEEK)
    assert "WARNING The config and the DAG file differ in schedule" in done.stderr
    with Home(home).locked():  # which it would wait for
        done = subprocess.run([*command, "--attached"], input="{}\n", **given)
    assert (done.returncode, done.stdout) == (3, "")


def test_install_makes_its_folders(command, tmp_path):
    assert command("airflow", "install", "--dags", "a/dags", "--plugins", "a/b").returncode == 0
    assert sorted(x.name for x in tmp_path.glob("a/*/*")) == [
        "memcensus_audit.py",
        "memcensus_plugin.py",
    ]


def test_the_thin_file_imports_only_airflow_and_holds_no_secret(command, tmp_path, monkeypatch):
    monkeypatch.setenv("HOOK", "json://127.0.0.1/s3cret")
    (tmp_path / "a.yml").write_text(
        "home: s3://aws@bucket/a\nsources: ['serves:s3://logs@bucket/b']\n"
        "alerts: {targets: ['${HOOK}', '${conn:ops}']}  # ${conn:old}"
    )
    options = ["--thin", "--configs", "a.yml", "--configs-at", "/etc/x", "--command", "'a b' c"]
    assert command("airflow", "install", "--dags", "dags", *options).returncode == 0
    text = (tmp_path / "dags/memcensus_audit.py").read_text()
    runner, (system,) = (ast.literal_eval(node.value) for node in ast.parse(text).body[:2])
    assert (runner["command"], system["config"]) == (["a b", "c"], "/etc/x/a.yml")
    assert system["connections"] == ["aws", "logs", "ops"] and "s3cret" not in text
    imports = [x for x in ast.walk(ast.parse(text)) if isinstance(x, ast.Import | ast.ImportFrom)]
    names = {getattr(x, "module", x.names[0].name).partition(".")[0] for x in imports}
    assert names - sys.stdlib_module_names == {"airflow"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--thin", "--plugins", "p"], "leave out --plugins"),
        (["--image", "x"], "need --thin"),
        (["--thin", "--configs", "absent"], "absent holds no config"),
        (["--thin", "--command", "'"], "cannot be split"),
        (["--thin", "--pod", "pod.json"], "sets cmds itself"),
        (["--plugins", "pod.json"], "not a folder"),
    ],
)
def test_install_refuses_what_would_not_work(command, tmp_path, options, cause):
    (tmp_path / "pod.json").write_text('{"cmds": []}')
    done = command("airflow", "install", "--dags", "dags", *options)
    assert done.returncode == 2 and cause in done.stderr and not (tmp_path / "dags").exists()
