"""Commands for setting up unattended runs."""

from pathlib import Path
from typing import Annotated

import typer

from memcensus.cli.options import ConfigFile, HomeFolder
from memcensus.errors import InputError, StepError


def test(config_file: ConfigFile = None, home: HomeFolder = None) -> None:
    """Send a test message to every target, and ping the heartbeat. Exits 3 if one fails."""
    from memcensus.alerts import notify
    from memcensus.cli import console
    from memcensus.config import load_config

    results = notify.try_out(load_config(config_file, home=home))
    if not results:
        raise InputError("nothing to test; give a --config that has alerts.targets")
    for name, cause in results:
        console.say(f"{name}: {cause or 'delivered'}")
    if failed := sum(cause is not None for _, cause in results):
        raise StepError(f"{failed} of {len(results)} could not be delivered")


def install(
    dags: Annotated[Path, typer.Option(metavar="DIR", help="Airflow's DAGs folder.")],
    plugins: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Its plugins folder, for the reports view.")
    ] = None,
) -> None:
    """Copy the DAG file, and the plugin, into an existing Airflow."""
    import shutil

    from memcensus.cli import console
    from memcensus.project import folders

    targets = {name: path for name, path in (("dags", dags), ("plugins", plugins)) if path}
    for path in targets.values():
        if not path.is_dir():
            raise InputError(f"{path} is not a folder")
    for name, path in targets.items():
        for file in folders.folder(name).glob("*.py"):
            console.say(str(shutil.copyfile(file, path / file.name)))


def register(app: typer.Typer) -> None:
    for name, purpose, command in (
        ("alerts", "Try the alert set-up.", test),
        ("airflow", "Add memcensus to an Airflow.", install),
    ):
        group = typer.Typer(help=purpose, no_args_is_help=True)
        group.command()(command)
        app.add_typer(group, name=name)
