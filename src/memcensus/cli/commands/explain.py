"""The explain command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memcensus.cli.options import ConfigFile, HomeFolder, Name, ProbesWithoutAgent, Week, WithText
from memcensus.errors import InputError

if TYPE_CHECKING:
    from memcensus.config import Config


def explain(
    item: Annotated[
        str | None,
        typer.Argument(
            metavar="[ITEM]",
            help="An id, or a path or name that only one item has. With --query, also a few of "
            "its words.",
        ),
    ] = None,
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    titles: Annotated[bool, typer.Option("--titles", help="Show the item's title.")] = False,
    name: Name = None,
    week: Week = None,
    probes_without_agent: ProbesWithoutAgent = False,
    query: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Ask the live search, by way of the config's canary."),
    ] = None,
    user: Annotated[str | None, typer.Option(metavar="ID", help="Who asks the query.")] = None,
    text: WithText = False,
) -> None:
    """Say why a memory is or is not served, as of an audit, or why a query misses it now."""
    if query is not None:
        if week or not query.strip():
            raise InputError("--query asks the search as it is now, so give it words and no --week")
        from memcensus.config import load_config

        config = load_config(config_file, home=home, name=name)
        _ask(config, config_file and config_file.parent, query, user, item, as_json=as_json)
        return
    if item is None or user is not None:
        raise InputError("give an ITEM, or --query TEXT to ask the live search as a --user")

    from memcensus.cli.console import say, waiting
    from memcensus.cli.homes import archive_of, reading_week
    from memcensus.core import formatting
    from memcensus.tools.explain import facts, lines, phrases

    config, _, manifest = archive_of(config_file, home, name, probes_without_agent)
    with reading_week(config, manifest, week) as audited, waiting("reading"):
        found = facts.explain(audited, item, titles=titles)
        if text:
            found["texts"] = facts.texts(config, found)
    if as_json:
        print(json.dumps(found, indent=1, default=lambda at: formatting.jsonable({"": at})[""]))
        return
    say((lines.heading(found["item"]), "bold"))
    say(
        (
            f"{found['system']}, week of {found['week']}, as of {phrases.value(found['as_of'])}",
            "dim",
        )
    )
    say()
    for at, sentence in enumerate(found["verdict"]["says"]):
        say((sentence, "" if at else "bold"))
    for title, details in lines.sections(found):
        say()
        say((title, "bold"))
        for line in details:
            say(f"  {line}")


def _ask(
    config: "Config",
    folder: Path | None,
    query: str,
    user: str | None,
    item: str | None,
    *,
    as_json: bool,
) -> None:
    from memcensus.cli import console
    from memcensus.tools.canary import lookup

    with console.step("search") as progress:
        found = lookup.explain(config, query, user, item, progress, folder)
    if as_json:
        print(json.dumps(found, indent=1))
        return
    for line in lookup.lines(found):
        console.say(line)
