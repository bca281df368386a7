"""dbt's own command line, on a home."""

from typing import Annotated

import typer

from memcensus.cli.options import ConfigFile, HomeFolder, Name

_HELP = {"--help", "-h"}
_VERSION = {"--version", "-V", "-v"}


def dbt(
    context: typer.Context,
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[COMMAND]...", help="A dbt command and its flags."),
    ] = None,
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    name: Name = None,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Drop what earlier dbt commands built in the copy.")
    ] = False,
) -> None:
    """Run any dbt command on a copy of a home's warehouse. Output and exit status are dbt's."""
    if not arguments or arguments[0] in _HELP:
        print(context.get_help())
        raise typer.Exit(0 if arguments else 2)

    if _VERSION & set(arguments):  # dbt itself would query PyPI for the latest release
        from importlib.metadata import version

        print(*(f"{each} {version(each)}" for each in ("dbt-core", "dbt-duckdb")), sep="\n")
        raise typer.Exit
    from memcensus.cli import console
    from memcensus.config import load_config
    from memcensus.tools import dbt_shell
    from memcensus.transform.dbt import command_line

    if _HELP & set(arguments):
        raise typer.Exit(command_line(arguments, {}))
    config = load_config(config_file, home=home, name=name)
    if arguments[:2] == ["docs", "serve"]:  # long-running, so it must not hold the lock
        with dbt_shell.prepared(config, fresh=fresh) as folder:
            settings = dbt_shell.environment(config, folder)
        raise typer.Exit(command_line(arguments, settings))
    with dbt_shell.prepared(config, fresh=fresh) as folder:
        console.say((f"dbt works on a copy of the warehouse, in {folder}", "dim"), stderr=True)
        status = command_line(arguments, dbt_shell.environment(config, folder))
    raise typer.Exit(status)
