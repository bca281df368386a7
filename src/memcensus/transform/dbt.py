"""The one module that calls dbt."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from memcensus.config import Config
from memcensus.core.progress import Progress, log
from memcensus.errors import StepError, full_disk
from memcensus.project import folders
from memcensus.storage.home import Home
from memcensus.warehouse import RUN_RESULTS


class _Parse(NamedTuple):
    manifest: Any
    # manifest.json, from before any run has added compiled SQL, which could hold users' data.
    json: str


# By project folder. Parsing costs seconds, and a backfill builds many weeks in one process.
_parses: dict[Path, _Parse] = {}


@contextmanager
def _environment(**values: str) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)


def _invoke(
    command: Sequence[str],
    project: Path,
    output: Path,
    manifest: Any = None,
    callbacks: Sequence[Callable[[Any], None]] = (),
    results: Path | None = None,
) -> Any:
    """dbt's result. However a user's test ends, that is a result. Any other failure raises."""
    from dbt.adapters.duckdb.connections import DuckDBConnectionManager
    from dbt.cli.main import dbtRunner

    is_logged = bool(os.environ.get("MEMCENSUS_DEBUG"))
    arguments = [
        *command,
        *("--project-dir", str(project), "--profiles-dir", str(project), "--target", "audit"),
        *("--target-path", str(output), "--log-path", str(output), "--log-level", "none"),
        *("--no-send-anonymous-usage-stats", "--no-write-json", "--no-use-colors"),
        *("--log-level-file", "debug" if is_logged else "none"),
    ]
    try:
        outcome = dbtRunner(manifest, list(callbacks)).invoke(arguments)
    finally:
        # dbt keeps the file locked otherwise.
        DuckDBConnectionManager.close_all_connections()
    if results and hasattr(outcome.result, "results"):
        _add_results(outcome.result, results)
    errors = [
        x.message
        for x in getattr(outcome.result, "results", ())
        if x.status == "error" and (x.node.resource_type != "test" or "keys" in x.node.tags)
    ]
    if cause := outcome.exception or next(iter(errors), None):
        if line := next(filter(None, (full_disk(x, output) for x in (cause, *errors))), None):
            raise StepError(line)
        hint = f"log: {output / 'dbt.log'}" if is_logged else "MEMCENSUS_DEBUG=1 keeps dbt's log"
        raise StepError(f"dbt failed: {' '.join(str(cause).split())} ({hint})")
    return outcome.result


def _add_results(invocation: Any, file: Path) -> None:
    """A run calls dbt several times, and its run_results.json has the nodes of them all."""
    with TemporaryDirectory() as folder:
        invocation.write(own := f"{folder}/{file.name}")
        new = json.loads(Path(own).read_bytes())
    for result in new["results"]:
        result["compiled_code"] = None  # it could hold users' data
    # The arguments are mostly this machine's paths.
    kept = new | {"args": {"which": "build"}, "results": [], "elapsed_time": 0}
    if file.exists():
        kept = json.loads(file.read_bytes())
    nodes = {each["unique_id"]: each for each in kept["results"] + new["results"]}
    elapsed = kept["elapsed_time"] + new["elapsed_time"]
    whole = kept | {"results": list(nodes.values()), "elapsed_time": elapsed}
    file.write_text(json.dumps(whole), encoding="utf-8")


def _parse(config: Config, cache: Path | None = None) -> _Parse:
    project = folders.folder("dbt_project", config.project)
    if project not in _parses:
        # dbt's cache holds the paths of seeds, and a user's project is not always in one place.
        command = ["parse", *(["--no-partial-parse"] if any(project.rglob("*.csv")) else [])]
        manifest = _invoke(command, project, cache or Home(config.home).cache / "dbt")
        with TemporaryDirectory() as folder:
            manifest.write(file := f"{folder}/manifest.json")
            _parses[project] = _Parse(manifest, Path(file).read_text(encoding="utf-8"))
    return _parses[project]


def parse_early(config: Config, scratch: Path) -> None:
    """Parse while extract runs. That may yet fail, so a new home is not written to."""
    _parse(config, None if Home(config.home).archive.exists() else scratch)


def parsed(config: Config) -> Any:
    """dbt's manifest of the project."""
    return _parse(config).manifest


def run(command: Sequence[str], warehouse: Path, config: Config, progress: Progress) -> Any:
    """Run a dbt command against a warehouse file, and give its results other than hooks'."""

    def on_event(event: Any) -> None:
        if event.info.name == "LogStartLine":
            line = event.data
            progress(f"{line.node_info.node_name} ({line.index} of {line.total})")

    # Parsed apart from the run's file, whose path would void dbt's parse cache.
    project, manifest = folders.folder("dbt_project", config.project), parsed(config)
    memory_mb = str(config.limits.memory_mb)
    with _environment(MEMCENSUS_WAREHOUSE=str(warehouse), MEMCENSUS_MEMORY_MB=memory_mb):
        output, kept = warehouse.parent / "dbt", warehouse.with_name(RUN_RESULTS)
        results = _invoke(command, project, output, manifest, [on_event], kept)
    return [x for x in getattr(results, "results", ()) if x.node.resource_type != "operation"]


def docs(config: Config, warehouse: Path) -> str:
    """dbt's docs as one page, without the project's path."""
    output = warehouse.parent / "dbt"
    root = json.dumps(str(folders.folder("dbt_project", config.project)))[1:-1]
    # dbt puts it inside a script element, which a model's text must not be able to end.
    manifest = _parse(config).json.replace(root, ".").replace("<", "\\u003c")
    output.mkdir(exist_ok=True)
    (output / "manifest.json").write_text(manifest, encoding="utf-8")
    run(["docs", "generate", "--static", "--no-compile"], warehouse, config, log)
    return (output / "static_index.html").read_text(encoding="utf-8")


def command_line(arguments: list[str], environment: dict[str, str]) -> int:
    """Hand this process to dbt's own command line, and give its exit status."""
    for name in environment:  # dbt has a second name for each setting, which would win
        os.environ.pop(name.replace("DBT_", "DBT_ENGINE_"), None)
    os.environ.update(environment, DO_NOT_TRACK="1", DBT_SEND_ANONYMOUS_USAGE_STATS="false")
    from dbt.cli.main import cli

    sys.argv = ["dbt", *arguments]  # dbt reads it as well as its arguments
    try:
        cli(arguments, prog_name="memcensus dbt")
    except SystemExit as end:
        return int(end.code or 0)
    return 0
