import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import settings

from memcensus import pipeline
from memcensus.config import load_config
from memcensus.core import gc_tuning
from memcensus.extract import extract
from memcensus.plan import Request
from memcensus.project import overlay
from memcensus.tools.demo.airflow import EmbeddedAirflow
from memcensus.transform import dbt
from memcensus.validate import gx
from tests.support import commands, servers
from tests.support.models import quick_run
from tests.support.stores import AS_OF, NO_REPLAY, WEEK, healthy_system
from tests.support.tutorial import FILES

pytest_plugins = ["tests.support.reading"]
ROOT = Path(__file__).parent.parent
gc_tuning.collect_rarely()
# Workers take whole files in order, so the longest start first and none is left for last.
LONGEST_FIRST = (
    "test_mishaps",
    "test_operation",
    "test_upkeep",
    "test_whole",
    "test_stored",
    "test_tutorial",
    "test_run_step",
    "test_paper",
    "test_validate",
    "test_own_models",
    "test_history",
    "test_cli",
)


# A test that uses one of these fixtures is slow. Any other that loads dbt or GX needs the mark.
SLOW_FIXTURES = {"audit", "load", "cli", "command", "browser", "samples", "airflow_home", "webhook"}

settings.register_profile("full", derandomize=True, deadline=None, database=None)
settings.register_profile("fast", settings.get_profile("full"), max_examples=25)
settings.load_profile("full")


def pytest_configure(config):
    config.addinivalue_line("markers", "variant: of a test in CI; `make test-variants` runs it")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        # A shared fixture that writes a config goes on to audit it.
        used = [each[-1] for each in item._fixtureinfo.name2fixturedefs.values()]
        is_audited = any(x.scope != "function" and "configure" in x.argnames for x in used)
        is_slow = is_audited or SLOW_FIXTURES & set(item.fixturenames)
        if is_slow and not item.get_closest_marker("fast"):
            item.add_marker(pytest.mark.slow)
    items.sort(key=lambda item: not item.path.name.startswith(LONGEST_FIRST))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("slow") and not item.get_closest_marker("fast"):
            for owner, name in ((dbt, "_invoke"), (gx.Runner, "__init__")):
                patch.setattr(owner, name, lambda *_: pytest.fail("mark this test as slow"))
        return (yield)


@pytest.fixture(scope="session")
def airflow_home(tmp_path_factory):
    """Make a folder the home of a new Airflow. Its database is copied, since making one is slow."""
    first = tmp_path_factory.mktemp("airflow")
    EmbeddedAirflow(first, first).migrate()

    def make(folder):
        folder.mkdir()
        for file in first.glob("airflow.db*"):
            shutil.copy(file, folder)
        return folder

    return make


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory, worker_id):
    """Airflow writes to its home, and an audit to its cache. Neither may be the user's."""
    os.environ["AIRFLOW_HOME"] = str(tmp_path_factory.mktemp("airflow-home"))
    own = tmp_path_factory.getbasetemp()
    os.environ["MEMCENSUS_CACHE"] = str((own if worker_id == "master" else own.parent) / "cache")


@pytest.fixture(scope="session")
def samples():
    folder = Path(os.environ.get("MEMCENSUS_SAMPLES", ROOT.parent / "shared" / "data")).resolve()
    if not folder.is_dir():
        pytest.skip(f"no samples at {folder}; set MEMCENSUS_SAMPLES")
    return folder


@pytest.fixture(scope="session")
def configure():
    """Write a config into a folder and load it. Its home is the folder's `home`."""

    def write(folder, sources, **settings):
        file = folder / "memcensus.yml"
        file.write_text(yaml.safe_dump({"home": "home", "sources": sources, **settings}))
        return load_config(file)

    return write


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def load(tmp_path, configure):
    """Run the extract step alone."""

    def run(*sources, week=WEEK, as_of=AS_OF, refresh=True, **settings):
        return extract(
            configure(tmp_path, list(sources), **settings), Request(week, as_of, refresh)
        )

    return run


@pytest.fixture
def audit(tmp_path, configure):
    """Run the whole pipeline in this process, and give report.json. dbt runs only if asked."""

    def run(*sources, week=WEEK, as_of=AS_OF, refresh=False, with_dbt=False, **settings):
        config = configure(tmp_path, list(sources), **settings)
        return (pipeline.run if with_dbt else quick_run)(
            config, Request(week, as_of, refresh)
        ).report

    return run


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Like `cli`, but in this process and without dbt."""

    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        capsys.readouterr()
        status = commands.exit_status(tmp_path, *arguments)
        return subprocess.CompletedProcess(arguments, status, *capsys.readouterr())

    return run


@pytest.fixture
def cli(tmp_path):
    def run(*arguments, **environment):
        command = [sys.executable, "-m", "memcensus", *map(str, arguments)]
        env = os.environ | environment
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    return run


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def webhook():
    with servers.Webhook() as server:
        yield server


@pytest.fixture(scope="session")
def tutorial(tmp_path_factory, configure):
    """The config and the published week of someone who followed the tutorial."""
    folder = tmp_path_factory.mktemp("tutorial")
    command = [sys.executable, "-m", "memcensus", "project", "copy", "my-project"]
    subprocess.run(command, cwd=folder, check=True)
    overlay.write(folder / "my-project", FILES)
    _, sources = healthy_system(folder)
    config = configure(folder, sources, project="my-project", name="zebrafish", **NO_REPLAY)
    return config, pipeline.run(config, Request(WEEK, AS_OF))
