"""What dbt compiles the shipped project to. It runs once for each version of the project."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from filelock import FileLock

from memcensus.core import bundle

PROJECT = bundle.ROOT / "dbt_project"
_CACHE = Path(__file__).parents[2] / ".dbt_cache"
# The macros that tests call, and how many arguments they give.
_MACROS = {
    "chi_square_limit": 2,
    "detectable_effect": 3,
    "effect_alpha": 2,
    "link_key": 1,
    "name_key": 1,
    "t_quantile": 1,
}


class Model(NamedTuple):
    sql: str
    parents: list[str]
    materialized: str


def _version():
    files = [Path(__file__), *PROJECT.glob("*.yml")]
    files += [x for top in ("models", "macros") for x in PROJECT.glob(f"{top}/**/*.*")]
    held = [version("dbt-core"), *((str(x), x.read_bytes()) for x in sorted(files))]
    return hashlib.sha256(repr(held).encode()).hexdigest()[:16]


def _compile(folder):
    project = shutil.copytree(PROJECT, folder / "project", ignore=shutil.ignore_patterns("target"))
    (project / "analyses").mkdir(exist_ok=True)
    for name, count in _MACROS.items():
        arguments = ", ".join(f"'<{place}>'" for place in range(count))
        (project / f"analyses/{name}.sql").write_text(f"{{{{ {name}({arguments}) }}}}")
    command = [Path(sys.executable).with_name("dbt"), "compile", "--no-introspect", "--quiet"]
    command += ["--select", "resource_type:model", "resource_type:analysis"]
    command += ["--indirect-selection", "empty"]
    environment = os.environ | {"MEMCENSUS_WAREHOUSE": str(folder / "compiled.duckdb")}
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    nodes = json.loads((project / "target/manifest.json").read_bytes())["nodes"].values()
    # Unqualified, a name finds a test's own table, in a database of any name.
    return {
        f"{node['resource_type']}.{node['name']}": Model(
            node["compiled_code"].replace('"compiled"."main".', "").replace('"compiled".', ""),
            [each["name"] for each in node["refs"]],
            node["config"]["materialized"],
        )
        for node in nodes
        if node.get("compiled")
    }


@cache
def _nodes():
    _CACHE.mkdir(exist_ok=True)
    file = _CACHE / f"{_version()}.json"
    with FileLock(_CACHE / "lock"):
        if not file.exists():
            for older in _CACHE.glob("*.json"):
                older.unlink()
            with TemporaryDirectory() as folder:
                file.write_text(json.dumps(_compile(Path(folder))))
        return {name: Model(*each) for name, each in json.loads(file.read_bytes()).items()}


@cache
def models():
    return {x.removeprefix("model."): y for x, y in _nodes().items() if x.startswith("model.")}


def macro(name, *arguments):
    """A macro's SQL. Each argument is an SQL expression."""
    text = _nodes()[f"analysis.{name}"].sql
    for place, argument in enumerate(arguments):
        text = text.replace(f"<{place}>", str(argument))
    return text
