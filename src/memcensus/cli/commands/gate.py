"""The merge gate."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from memcensus.cli.options import ConfigFile


def gate(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="INCOMING... STORE",
            help="Folders or files of incoming records, and last the store's folder.",
        ),
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    stamp: Annotated[
        bool, typer.Option("--stamp", help="Write an id into each incoming file that has none.")
    ] = False,
    verify: Annotated[
        bool,
        typer.Option(
            "--verify",
            help="After the merge, check that every token survived. INCOMING may be saved JSON.",
        ),
    ] = False,
    commit: Annotated[
        str | None,
        typer.Option(
            "--git",
            metavar="COMMIT",
            help="Take STORE alone, and judge its staged changes against this commit.",
        ),
    ] = None,
    base: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="The store as the writer copied it, to catch stale edits."
        ),
    ] = None,
    claims: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            envvar="MEMCENSUS_CLAIMS",
            help="A file that concurrent writers share. It lists what each has passed.",
        ),
    ] = None,
    id_field: Annotated[
        str | None, typer.Option(metavar="KEY", help="The frontmatter key of ids. Default: id.")
    ] = None,
    config_file: ConfigFile = None,
) -> None:
    """Check that incoming records can be merged into a store without overwriting any.

    Exit status: 0 every file is new, unchanged or an update; 1 a conflict or an unresolved file;
    2 bad usage.
    """
    from memcensus.cli import console
    from memcensus.config.store import Store
    from memcensus.core import formatting
    from memcensus.core.yaml_models import validated
    from memcensus.tools.gate import output
    from memcensus.tools.gate.run import Options, run_gate

    settings = Store()
    if config_file:
        from memcensus.config import load_config

        settings = load_config(config_file).store
    if id_field is not None:
        settings = validated(Store, settings.model_dump() | {"id_field": id_field}, None)
    options = Options(paths[:-1], paths[-1], commit, base, claims, stamp, verify)
    with console.waiting("comparing the records"):
        result = run_gate(options, settings)
    lines = map(formatting.plain, output.as_text(result))
    text = json.dumps(result, indent=1) if as_json else "\n".join(lines)
    # A hook may run in an ASCII locale.
    print(text.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding))
    raise typer.Exit(0 if result["status"] == "pass" else 1)
