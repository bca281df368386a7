"""The explain command."""

import json
from typing import Annotated

import typer

from memcensus.cli.options import ConfigFile, HomeFolder, Name, ProbesWithoutAgent, Week


def explain(
    item: Annotated[
        str, typer.Argument(metavar="ITEM", help="An id, or a path or name that only one item has.")
    ],
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    titles: Annotated[bool, typer.Option("--titles", help="Show the item's title.")] = False,
    name: Name = None,
    week: Week = None,
    probes_without_agent: ProbesWithoutAgent = False,
) -> None:
    """Say why a memory is or is not served, as of the last audit or of another week."""
    from memcensus.cli.console import say
    from memcensus.cli.homes import archive_of, reading_week
    from memcensus.core import formatting
    from memcensus.tools.explain import facts, lines, phrases

    config, _, manifest = archive_of(config_file, home, name, probes_without_agent)
    with reading_week(config, manifest, week) as audited:
        found = facts.explain(audited, item, titles=titles)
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
