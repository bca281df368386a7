"""Commands that maintain the archive."""

from typing import Annotated

import typer

from memcensus.cli.options import AsOf, ConfigFile, HomeFolder, Name, Sources
from memcensus.errors import IntegrityError


def extract(
    sources: Sources = None,
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    as_of: AsOf = None,
    name: Name = None,
) -> None:
    """Archive new log rows and a snapshot, with no report."""
    from memcensus import pipeline
    from memcensus.cli import console
    from memcensus.config import load_config
    from memcensus.core import clock

    config = load_config(config_file, sources=sources or (), home=home, name=name)
    console.warn(pipeline.run_extract(config, clock.parse_as_of(as_of), console.step))


def verify(config_file: ConfigFile = None, home: HomeFolder = None, name: Name = None) -> None:
    """Check every archive file against its hash. Exits 3 if one is missing or changed."""
    from memcensus.archive.store import RESTORE
    from memcensus.cli import console
    from memcensus.cli.homes import archive_of
    from memcensus.core.formatting import things

    _, archive, manifest = archive_of(config_file, home, name)
    damaged = [file for file in manifest.files() if not archive.is_intact(file)]
    for path in archive.paths(damaged):
        console.say(f"{'changed' if path.exists() else 'missing'}: {path}")
    for path in archive.unlisted(manifest):
        console.say(f"left by an unfinished load, and not used: {path}")
    files = things(len(manifest.files()), "file")
    if damaged:
        raise IntegrityError(f"{len(damaged)} of {files} damaged; {RESTORE}")
    rows = things(sum(file.rows for file in manifest.files()), "row")
    console.say(f"Every hash matches: {files}, {rows}, {things(len(manifest.loads), 'load')}.")


def forget(
    item: Annotated[str, typer.Argument(metavar="ITEM", help="The item's id.")],
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    name: Name = None,
) -> None:
    """Remove an item's text from the home, permanently. Its id, path and counts stay."""
    from memcensus.cli import console
    from memcensus.cli.homes import archive_of
    from memcensus.tools.forget import forget_everywhere

    config, _, _ = archive_of(config_file, home, name)
    forget_everywhere(config, item, console.step)
    console.say(f"The text of {item} is gone from {config.home}. Backups still hold it.")


def register(app: typer.Typer) -> None:
    for command in (extract, verify, forget):
        app.command()(command)
