"""Seeing what an edit moves, before it is published."""

import json
from dataclasses import asdict
from enum import StrEnum, auto
from typing import Annotated

import typer

from memcensus.cli.options import ConfigFile, HomeFolder, Name, ProbesWithoutAgent, Week
from memcensus.errors import MemcensusError


class Format(StrEnum):
    TEXT = auto()
    MARKDOWN = auto()
    JSON = auto()


def preview(
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    week: Week = None,
    weeks: Annotated[
        int, typer.Option(metavar="N", min=1, help="Build this many weeks, going back.")
    ] = 1,
    form: Annotated[
        Format, typer.Option("--format", help="text, markdown for a pull request, or json.")
    ] = Format.TEXT,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 on any change.")] = False,
    name: Name = None,
    probes_without_agent: ProbesWithoutAgent = False,
) -> None:
    """Say what today's project and config would change. It publishes nothing and alerts nobody.

    Exit status: 0 no check gets worse; 1 one would start to warn or fail; 2 bad usage or input;
    3 the audit would not be published.
    """
    from memcensus.cli import console
    from memcensus.cli.homes import archive_of
    from memcensus.core import clock, formatting

    try:
        config, _, manifest = archive_of(config_file, home, name, probes_without_agent)

        from memcensus.tools import preview as tool
        from memcensus.tools.preview import output

        chosen = tool.weeks_to_build(config, manifest, clock.parse_week(week), weeks)
        found = [tool.preview(config, manifest, x, console.step, warm=weeks == 1) for x in chosen]
    except MemcensusError as error:
        if form == Format.MARKDOWN:
            cause = formatting.markdown(formatting.prose(error))
            print(f"## memcensus preview\n\n**The audit would not be published.** {cause}")
        raise
    if form == Format.JSON:
        print(json.dumps({"weeks": list(map(asdict, found))}, indent=1, default=str))
    elif form == Format.MARKDOWN:
        print(output.markdown(found), end="")
    else:
        for line in output.lines(found):
            console.say(line)
    raise typer.Exit(any(strict or x.is_worse for each in found for x in each.differences))
