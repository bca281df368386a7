"""The check command, for the time between two audits."""

import typer

from memcensus.cli.options import AsOf, ConfigFile, HomeFolder, Name, Sources


def check(
    sources: Sources = None,
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    as_of: AsOf = None,
    name: Name = None,
) -> None:
    """Extract, look for leaks since the last audited week, and alert. It publishes nothing."""
    from memcensus.cli import console
    from memcensus.config import load_config
    from memcensus.core import clock

    config = load_config(config_file, sources=sources or (), home=home, name=name)
    asked = clock.parse_as_of(as_of)

    from memcensus import pipeline

    found = pipeline.check(config, asked, console.step, warm=True)
    console.warn(found.problems)
    console.checked(found, config)
    raise typer.Exit(found.exit_code)


def register(app: typer.Typer) -> None:
    app.command()(check)
