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
    thin: Annotated[
        bool, typer.Option("--thin", help="Generate a DAG file that does not import memcensus.")
    ] = False,
    configs: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH",
            help="With --thin: a config or a folder of them. Default: as in Airflow.",
        ),
    ] = None,
    configs_at: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="With --thin: the configs' folder where the steps run."),
    ] = None,
    command: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT",
            help="With --thin: what starts memcensus. "
            "Default: this Python, or `memcensus` in a pod.",
        ),
    ] = None,
    image: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="With --thin: run each step in a pod of this image."),
    ] = None,
    pod: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="With --thin: KubernetesPodOperator's arguments, as YAML."
        ),
    ] = None,
) -> None:
    """Put the DAG file, and the plugin, into an existing Airflow."""
    import shlex
    import sys

    from memcensus.cli import console
    from memcensus.core import files
    from memcensus.core.yaml_models import read_mapping
    from memcensus.project import folders
    from memcensus.scheduling import thin as thin_file

    if thin and plugins:
        raise InputError("the plugin needs memcensus in Airflow's environment; leave out --plugins")
    if not thin and any(each is not None for each in (configs, configs_at, command, image, pod)):
        raise InputError("--configs, --configs-at, --command, --image and --pod need --thin")
    if thin:
        arguments = read_mapping(pod) if pod else {} if image else None
        if arguments is not None and image:
            arguments["image"] = image
        if command is None:
            here = shlex.join([sys.executable, "-m", "memcensus"])
            command = here if arguments is None else "memcensus"
        texts = {dags / thin_file.NAME: thin_file.source(configs, configs_at, command, arguments)}
    else:
        texts = {
            folder / file.name: file.read_text(encoding="utf-8")
            for name, folder in (("dags", dags), ("plugins", plugins))
            if folder
            for file in folders.folder(name).glob("*.py")
        }
    for path in texts:
        if path.parent.exists() and not path.parent.is_dir():
            raise InputError(f"{path.parent} is not a folder")
    for path, text in texts.items():
        files.write_output(path, text)
        console.say(str(path))
