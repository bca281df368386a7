"""The one module that calls dbt."""

import json
import os
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from memcensus.config import Config
from memcensus.core.progress import Progress, log
from memcensus.errors import StepError, full_disk, out_of_memory
from memcensus.project import assembly, folders
from memcensus.project import cache as project_cache
from memcensus.warehouse import FILE_NAME, RUN_RESULTS

_PARSE = "partial_parse.msgpack"
_LEFT_OUT = "memcensus_left_out"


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
        lines = (full_disk(x, output) or out_of_memory(x) for x in (cause, *errors))
        if line := next(filter(None, lines), None):
            raise StepError(line)
        hint = f"log: {output / 'dbt.log'}" if is_logged else "MEMCENSUS_DEBUG=1 keeps dbt's log"
        said = f"dbt failed: {' '.join(str(cause).split())}"
        raise StepError(f"{said} ({hint})" if results else said)  # only a run's folder is kept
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


def _parse(project: Path | None) -> Any:
    """dbt reads again only what differs from the parse that is kept: this version's, or else the
    shipped project's."""
    folder, version = folders.folder("dbt_project", project), project_cache.version_of(project)
    kept = project_cache.read(version, _PARSE)
    if not kept and project:
        kept = project_cache.read(project_cache.version_of(None), _PARSE)
    with TemporaryDirectory(prefix="memcensus-") as scratch:
        file = Path(scratch, _PARSE)
        if kept:
            file.write_bytes(kept)
        manifest = _invoke(["parse"], folder, file.parent)
        # A parse holds the paths of seeds, and a user's project is not always in one place.
        has_seeds = any(each.resource_type == "seed" for each in manifest.nodes.values())
        if not has_seeds and file.exists() and (new := file.read_bytes()) != kept:
            project_cache.write(version, _PARSE, new)
    return manifest


@cache
def _parsed(assembled: Path | None) -> Any:
    return _parse(assembled)


def parsed(project: Path | None) -> Any:
    """dbt's manifest of the project. A backfill builds many weeks from one."""
    return _parsed(project and assembly.assemble(project))


def compile_shipped() -> list[Any]:
    """The shipped models' nodes, with their compiled SQL. They read no warehouse to get it."""
    command = ["compile", "--no-introspect", "--no-populate-cache"]
    command += ["--select", "resource_type:model", "--indirect-selection", "empty"]
    manifest = parsed(None)
    with (
        TemporaryDirectory(prefix="memcensus-") as scratch,
        _environment(MEMCENSUS_WAREHOUSE=f"{scratch}/{FILE_NAME}"),
    ):
        done = _invoke(command, folders.folder("dbt_project"), Path(scratch), manifest)
    return [each.node for each in done.results]


def run(
    command: Sequence[str],
    warehouse: Path,
    config: Config,
    progress: Progress,
    without: Collection[str] = (),
) -> Any:
    """Run a dbt command against a warehouse file, and give its results other than hooks'."""

    def on_event(event: Any) -> None:
        if event.info.name == "LogStartLine":
            line = event.data
            progress(f"{line.node_info.node_name} ({line.index} of {line.total})")

    # Parsed apart from the run's file, whose path would void dbt's parse cache.
    project, manifest = folders.folder("dbt_project", config.project), parsed(config.project)
    memory_mb = str(config.limits.memory_mb)
    with (
        _environment(MEMCENSUS_WAREHOUSE=str(warehouse), MEMCENSUS_MEMORY_MB=memory_mb),
        _excluding(manifest, without) as exclusion,
    ):
        output, kept = warehouse.parent / "dbt", warehouse.with_name(RUN_RESULTS)
        results = _invoke([*command, *exclusion], project, output, manifest, [on_event], kept)
    return [x for x in getattr(results, "results", ()) if x.node.resource_type != "operation"]


@contextmanager
def _excluding(manifest: Any, models: Collection[str]) -> Iterator[list[str]]:
    """By a tag, since dbt searches the whole project for each name that it is given."""
    nodes = [x for x in manifest.nodes.values() if x.resource_type == "model" and x.name in models]
    for node in nodes:
        node.tags = [*node.tags, _LEFT_OUT]
    try:
        yield ["--exclude", f"tag:{_LEFT_OUT}"] if nodes else []
    finally:
        for node in nodes:
            node.tags = node.tags[:-1]


def docs(config: Config, warehouse: Path) -> str:
    """dbt's docs as one page, without the project's path."""
    output = warehouse.parent / "dbt"
    root = json.dumps(str(folders.folder("dbt_project", config.project)))[1:-1]
    # A new parse, since a run adds compiled SQL, which could hold users' data.
    _parse(config.project).write(str(file := output / "manifest.json"))
    # dbt puts it inside a script element, which a model's text must not be able to end.
    manifest = file.read_text(encoding="utf-8").replace(root, ".").replace("<", "\\u003c")
    file.write_text(manifest, encoding="utf-8")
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
