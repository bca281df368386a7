"""The command line. Commands import what they need, so that --help stays quick."""

import os
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from memcensus import __version__
from memcensus.cli import commands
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


for _module in pkgutil.iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{_module.name}").register(app)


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
