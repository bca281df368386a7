"""The command line. Commands import what they need, so that --help stays quick."""

import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from memcensus import __version__
from memcensus.cli.commands import (
    archive,
    audit,
    canary,
    dbt,
    deployment,
    explain,
    export,
    fleet,
    gate,
    init,
    move,
    power,
    preview,
    project,
    step,
    what_if,
)
from memcensus.core import gc_tuning
from memcensus.errors import MemcensusError, describe

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"memcensus {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Audit which stored memories ever reach an AI agent.

    Exit status: 0 published, 1 published with a failed health check, 2 bad usage or input,
    3 not published.
    """


def _add(group: typer.Typer, *commands: Callable[..., None]) -> None:
    for command in commands:
        group.command()(command)


def _group(name: str, purpose: str) -> typer.Typer:
    app.add_typer(group := typer.Typer(help=purpose, no_args_is_help=True), name=name)
    return group


_add(app, init.init, audit.run, audit.demo, audit.backfill, archive.extract, archive.check)
_add(app, explain.explain, export.export, fleet.fleet, preview.preview, what_if.what_if)
_add(app, archive.loads, archive.retract, archive.verify, archive.repair, archive.forget, move.move)
_add(app, power.power, canary.canary, gate.gate, step.step)
app.command(add_help_option=False, context_settings={"ignore_unknown_options": True})(dbt.dbt)
_add(_group("alerts", "Try the alert set-up."), deployment.test)
_add(_group("airflow", "Add memcensus to an Airflow."), deployment.install)
_own = _group("project", "Keep your own marts, checks and figures.")
_add(_own, project.copy, project.status, project.update)


def main() -> None:
    gc_tuning.collect_rarely()
    try:
        app(prog_name="memcensus")
    except Exception as error:
        # Python's own status for a crash is 1, which here means "published".
        if os.environ.get("MEMCENSUS_DEBUG"):
            import traceback

            traceback.print_exc()
        from memcensus.cli import console

        is_known = isinstance(error, MemcensusError)
        console.error(describe(error) + ("" if is_known else " (MEMCENSUS_DEBUG=1 shows where)"))
        console.warn(getattr(error, "__notes__", []))
        sys.exit(error.exit_code if isinstance(error, MemcensusError) else 3)
