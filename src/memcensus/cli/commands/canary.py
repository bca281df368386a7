"""The search canary."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from memcensus.cli.options import ConfigFile, HomeFolder


def canary(
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    save: Annotated[
        Path | None,
        typer.Option("--save", metavar="FILE", help="Write a baseline. It holds no text."),
    ] = None,
    against: Annotated[
        Path | None,
        typer.Option(
            "--against", metavar="FILE", help="Compare with a baseline, and not with the archive."
        ),
    ] = None,
    style: Annotated[
        Literal["text", "markdown", "json"],
        typer.Option("--format", help="text, markdown for a pull request, or json."),
    ] = "text",
    as_json: Annotated[bool, typer.Option("--json", help="Short for `--format json`.")] = False,
) -> None:
    """Ask the live search for a sample of its memories, and say whether recall fell.

    These are real searches, and can raise the system's access counters. Exit status: 0 passed; 1
    recall fell, another owner's item came back, or the probes failed; 2 bad usage, or a search that
    hangs or dies.
    """
    from memcensus.cli import console
    from memcensus.config import load_config
    from memcensus.tools.canary import output
    from memcensus.tools.canary.canary import run_canary

    config, folder = load_config(config_file, home=home), config_file and config_file.parent
    with console.step("canary") as progress:
        result = run_canary(config, progress, folder, against=against, save=save)
    if as_json or style == "json":
        print(json.dumps(output.as_json(result), indent=1))
    elif style == "markdown":
        print(output.markdown(result, config.retrieval.timeout_s), end="")
    else:
        for line in output.lines(result, config.retrieval.timeout_s):
            console.say(line)
    raise typer.Exit(int(result.has_failed))
