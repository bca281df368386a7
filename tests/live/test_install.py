"""Installs with no constraints, used outside the checkout and read-only.

The git URL installs the last commit, and with OTHER_PYTHON where that is set.
"""

import json
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from memcensus.project import overlay
from tests.support.stores import checks
from tests.support.tutorial import FILES, follow

ROOT = Path(__file__).parents[2]
# A mount, because file modes do not stop root.
READ_ONLY = 'mount --bind "$0" "$0" && mount -o remount,ro,bind "$0" && exec "$@"'
RUN_DAG = """
import pathlib, sys
from memcensus.tools.demo.airflow import EmbeddedAirflow
fleet = pathlib.Path(sys.argv[1])
airflow = EmbeddedAirflow(fleet / "airflow", fleet / "memcensus.yml")
sys.exit(not airflow.run_dag("memcensus_demo", {"week": sys.argv[2]}))
"""


class Install:
    def __init__(self, folder, python, requirement, *, with_uv=False):
        self.folder, self.venv = folder, folder / "venv"
        own = ("PYTHON", "MEMCENSUS", "AIRFLOW", "DBT", "VIRTUAL_ENV", "PYTEST")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        self.env["PATH"] = f"{self.venv / 'bin'}{os.pathsep}{self.env['PATH']}"
        self.guard = []
        self.run(python, "-m", "venv", *["--without-pip"] * with_uv, self.venv)
        pip, target = ["pip"], []
        if with_uv:
            pip, target = [sys.executable, "-m", "uv", "pip"], ["--python", self.venv]
            # uv compiles no bytecode, and the install will be read-only.
            self.env["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
        self.run(*pip, "install", *target, "--quiet", requirement)
        self.run(*pip, "check", *target)
        self.installed = self.listing()
        # Where no namespace can be made, the listing still shows any write.
        guard = ["unshare", "--map-root-user", "--mount", "sh", "-c", READ_ONLY, self.venv]
        if shutil.which("unshare") and subprocess.run([*guard, "true"]).returncode == 0:
            self.guard = guard
            assert "Read-only" in self.run("touch", self.venv / "probe", status=1)
        (folder / "user").mkdir()
        self.env["HOME"] = str(folder / "user")
        self.env.pop("XDG_CACHE_HOME", None)

    def listing(self):
        return {path: path.lstat().st_mtime_ns for path in self.venv.rglob("*")}

    def run(self, *command, cwd=".", status=0, **environment):
        done = subprocess.run(
            [*self.guard, *command],
            cwd=self.folder / cwd,
            env=self.env | environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout + done.stderr

    def latest(self):
        return json.loads(max(self.folder.glob("home/reports/*/report.json")).read_text())

    def run_demo(self):
        assert "memcensus_demo succeeded" in self.run(
            "memcensus", "demo", "--airflow", "--home", "home"
        )
        assert self.latest()["figures"]["corpus.live"]["value"] > 0
        assert (self.folder / "home/reports/lineage/index.html").is_file()


@pytest.fixture
def folder(tmp_path):
    yield tmp_path
    shutil.rmtree(tmp_path / "venv", ignore_errors=True)  # over a gigabyte


@pytest.fixture
def wheel(folder):
    build = [sys.executable, "-m", "uv", "build", "--quiet", "--wheel", "--out-dir", "dist", ROOT]
    subprocess.run(build, cwd=folder, check=True)
    return next(folder.glob("dist/*.whl"))


def test_a_wheel_runs_the_demo_the_dag_and_the_tutorial(folder, wheel):
    install = Install(folder, sys.executable, wheel, with_uv=True)
    install.run_demo()
    (folder / "tutorial").mkdir()
    follow(partial(install.run, cwd="tutorial"), folder / "tutorial")
    assert install.listing() == install.installed


@pytest.mark.variant
def test_with_plain_pip_an_edited_project_runs_in_the_dag_and_in_dbt(folder, wheel):
    install = Install(folder, sys.executable, wheel)
    install.run_demo()

    install.run("memcensus", "project", "copy", "my-project")
    overlay.write(folder / "my-project", FILES)
    fleet = folder / "home/simulated-fleet"
    with (fleet / "memcensus.yml").open("a") as config:
        config.write("project: ../../my-project\n")
    install.run("python", "-c", RUN_DAG, fleet, install.latest()["week"])
    assert install.latest()["figures"]["important.unreached_share"]["value"] is not None
    assert checks(install.latest())["important_items_reached"]["examined_rows"] > 0

    (folder / "home").rename(folder / "moved")
    assert "ERROR=0" in install.run("memcensus", "dbt", "--home", "moved", "build")
    project = "my-project/dbt_project"
    assert "Set MEMCENSUS_WAREHOUSE" in install.run("dbt", "build", cwd=project, status=2)
    copy = str(folder / "moved/work/dbt/warehouse.duckdb")
    assert "ERROR=0" in install.run("dbt", "build", cwd=project, MEMCENSUS_WAREHOUSE=copy)
    install.run("dbt", "docs", "generate", cwd=project, MEMCENSUS_WAREHOUSE=copy)
    assert "important_summary" in (folder / project / "target/catalog.json").read_text()
    assert install.listing() == install.installed


@pytest.mark.variant
def test_a_git_url_runs_the_demo_and_the_dag(folder):
    python = os.environ.get("OTHER_PYTHON", sys.executable)
    install = Install(folder, python, f"git+{ROOT.as_uri()}")
    install.run_demo()
    assert install.listing() == install.installed
