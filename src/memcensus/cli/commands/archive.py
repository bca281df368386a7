"""Commands that fill and maintain the archive, between audits."""

from typing import Annotated

import typer

from memcensus.cli.options import AsOf, ConfigFile, HomeFolder, Name, Sources
from memcensus.core import commands
from memcensus.errors import InputError, IntegrityError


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
    problems = pipeline.run_extract(config, clock.parse_as_of(as_of), console.step)
    console.warn([commands.runnable(each, config.flags()) for each in problems])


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


def verify(config_file: ConfigFile = None, home: HomeFolder = None, name: Name = None) -> None:
    """Check every archive file against its hash. Exits 3 if one is missing or changed."""
    from memcensus.archive.store import REPAIR
    from memcensus.cli import console
    from memcensus.cli.homes import archive_of
    from memcensus.core.formatting import things

    config, archive, manifest = archive_of(config_file, home, name, anew=True)
    with console.waiting("checking the hashes"):
        damaged = [file for file in manifest.files() if not archive.is_intact(file)]
    for path in archive.paths(damaged):
        console.say(f"{'changed' if path.exists() else 'missing'}: {path}")
    files = things(len(manifest.files()), "file")
    if damaged:
        cure = commands.runnable(REPAIR, config.flags())
        raise IntegrityError(f"{len(damaged)} of {files} damaged; {cure}")
    # A load that was killed has the next number. Any higher one is of a load that is not listed.
    beyond = f"{manifest.loads[-1].load_id + 2:06d}"
    for path in archive.unlisted(manifest):
        if path.name[:6].isdigit() and path.name >= beyond:
            raise IntegrityError(
                f"{archive.manifest_path} is older than {path}; restore the newest"
            )
        console.say(f"left by an unfinished load, and not used: {path}")
    rows = things(sum(file.rows for file in manifest.files()), "row")
    console.say(f"Every hash matches: {files}, {rows}, {things(len(manifest.loads), 'load')}.")


def loads(
    load: Annotated[
        int | None, typer.Argument(metavar="LOAD", help="List this load's files instead.")
    ] = None,
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    name: Name = None,
) -> None:
    """List the archive's loads by number, each with its sources."""
    from memcensus.cli import console
    from memcensus.cli.homes import archive_of
    from memcensus.tools import loads as listing

    _, _, manifest = archive_of(config_file, home, name, rows=False)
    for line in listing.overview(manifest) if load is None else listing.files(manifest, load):
        console.say(line)


def retract(
    load: Annotated[int, typer.Argument(metavar="LOAD", help="Its number in `memcensus loads`.")],
    undo: Annotated[bool, typer.Option("--undo", help="Put the load back.")] = False,
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    name: Name = None,
) -> None:
    """Take a load out of every later figure. Nothing is deleted."""
    from memcensus.cli import console
    from memcensus.cli.homes import archive_of
    from memcensus.tools import loads as listing

    config, _, _ = archive_of(config_file, home, name)
    for line in listing.retract(config, load, undo=undo):
        console.say(commands.runnable(line, config.flags()))


def repair(config_file: ConfigFile = None, home: HomeFolder = None, name: Name = None) -> None:
    """Set damaged archive files aside, and say what was lost. Nothing is deleted."""
    from memcensus.cli import console
    from memcensus.config import load_config
    from memcensus.tools import loads as listing

    with console.waiting("checking the hashes"):
        for line in listing.repair(load_config(config_file, home=home, name=name)):
            console.say(line)


def forget(
    item: Annotated[str | None, typer.Argument(metavar="ITEM", help="The item's id.")] = None,
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    name: Name = None,
    owner: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Forget this user instead, and their items' text."),
    ] = None,
    text: Annotated[
        bool, typer.Option("--text", help="Purge the text that an earlier release archived.")
    ] = False,
) -> None:
    """Remove an item's text, or a user, from the home, permanently. The figures stay."""
    from memcensus.cli import console
    from memcensus.cli.homes import archive_of
    from memcensus.tools import forget as forgetting

    if (item is not None) + (owner is not None) + text != 1:
        raise InputError("give one of ITEM, --owner and --text")
    config, _, manifest = archive_of(config_file, home, name)
    if owner is not None:
        pseudonym = forgetting.forget_owner(config, owner, console.step)
        done = f"{owner} is now {pseudonym} in"
    elif item is not None:
        forgetting.forget_everywhere(config, item, console.step)
        done = f"The text of {item} is gone from"
    else:
        forgetting.forget_text(config, console.step)
        done = "The text that earlier releases archived is gone from"
    console.say(f"{done} {config.home}. Backups are not changed.")
    if own := ", ".join(sorted({table for load in manifest.loads for table in load.tables})):
        console.say(f"Your own tables were not searched for text, and keep any they hold: {own}.")
