"""Running dbt in this process."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from memcensus.config import Config
from memcensus.core.home import Home
from memcensus.core.progress import Progress
from memcensus.errors import StepError
from memcensus.project import folders

# Parsing costs seconds, and a backfill or the demo builds many weeks in one process.
_parsed: dict[Path, Any] = {}
_PARSE_CACHE = "partial_parse.msgpack"
# Where an early parse left dbt's cache, which the home has yet to get.
_early_caches: list[Path] = []


@contextmanager
def _environment(**values: str) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


def _invoke(
    command: Sequence[str],
    project: Path,
    output: Path,
    manifest: Any = None,
    on_event: Callable[[Any], None] | None = None,
) -> Any:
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
        outcome = dbtRunner(manifest, [on_event] if on_event else []).invoke(arguments)
    finally:
        # dbt keeps the file locked otherwise.
        DuckDBConnectionManager.close_all_connections()
    if outcome.success:
        return outcome.result
    failed = [each for each in outcome.result or [] if each.status in ("error", "fail")]
    cause = failed[0].message if failed else outcome.exception
    log = f"log: {output / 'dbt.log'}" if is_logged else "MEMCENSUS_DEBUG=1 keeps dbt's log"
    raise StepError(f"dbt failed: {' '.join(str(cause).split())} ({log})")


def parse_early(config: Config, scratch: Path) -> None:
    """Parse while extract runs. That may yet fail, and the home must then be as it was."""
    with suppress(OSError):
        shutil.copy(Home(config.home).cache / "dbt" / _PARSE_CACHE, scratch)
    project = folders.folder("dbt_project", config.project)
    _parsed[project] = _invoke(["parse"], project, scratch)
    _early_caches.append(scratch / _PARSE_CACHE)


def parsed(config: Config) -> Any:
    """dbt's manifest of the project."""
    project = folders.folder("dbt_project", config.project)
    cache = Home(config.home).cache / "dbt"
    while _early_caches:
        with suppress(OSError):  # dbt parses afresh where its cache is missing or cut short
            made = _early_caches.pop()
            cache.mkdir(parents=True, exist_ok=True)
            shutil.copy(made, cache)
    if project not in _parsed:
        # Parsed apart from any one run's file, whose path would void dbt's parse cache.
        _parsed[project] = _invoke(["parse"], project, cache)
    return _parsed[project]


def run(command: Sequence[str], warehouse: Path, config: Config, progress: Progress) -> Any:
    """Run a dbt command against a warehouse file. dbt writes nothing in the project folder."""
    project = folders.folder("dbt_project", config.project)

    def on_event(event: Any) -> None:
        if event.info.name == "LogStartLine":
            line = event.data
            progress(f"{line.node_info.node_name} ({line.index} of {line.total})")

    progress("reading the dbt project")
    manifest = parsed(config)
    memory_mb = str(config.limits.memory_mb)
    with _environment(MEMCENSUS_WAREHOUSE=str(warehouse), MEMCENSUS_MEMORY_MB=memory_mb):
        return _invoke(command, project, warehouse.parent / "dbt", manifest, on_event)
