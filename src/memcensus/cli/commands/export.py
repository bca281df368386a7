"""The export command."""

import os
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from memcensus.cli.options import ConfigFile, HomeFolder, Name, ProbesWithoutAgent, Week, WithText
from memcensus.errors import InputError, StepError


def export(
    mart: Annotated[
        str | None, typer.Argument(metavar="[MART]", help="The mart. Without one, they are listed.")
    ] = None,
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Default: standard output."),
    ] = None,
    form: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="FORMAT", help="csv or parquet. Default: by the file's suffix."
        ),
    ] = None,
    grace_days: Annotated[
        float | None,
        typer.Option(
            metavar="DAYS",
            help="Leave out items stored for less than this. Default for important_no_record: 7.",
        ),
    ] = None,
    titles: Annotated[bool, typer.Option("--titles", help="Include items' titles.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace a file that is not an earlier export.")
    ] = False,
    name: Name = None,
    week: Week = None,
    probes_without_agent: ProbesWithoutAgent = False,
    stack: Annotated[
        bool, typer.Option("--stack", help="Add the columns system and week, so that files stack.")
    ] = False,
    text: WithText = False,
) -> None:
    """Write a mart of the last audit, or of another week, as CSV or Parquet."""
    from tempfile import TemporaryDirectory

    from memcensus.cli import console
    from memcensus.cli.homes import archive_of, reading_week
    from memcensus.core import formatting
    from memcensus.tools.export import marts, target, write
    from memcensus.warehouse import published

    output = None if output == Path("-") else output
    if mart is None and (output or form or grace_days is not None):
        raise InputError("name a mart to export; memcensus export alone lists them")
    form = target.format_of(form, output)
    config, _, manifest = archive_of(config_file, home, name, probes_without_agent)
    with (
        reading_week(config, manifest, week) as audited,
        published.opened(audited) as db,
        TemporaryDirectory(prefix="memcensus-") as folder,
    ):
        if mart is None:
            declared = marts.declared(config.project)
            for each in marts.names(db):
                about = " ".join(str(declared.get(each, {}).get("description") or "").split())
                console.say((f"{each:<31} ", "bold"), about)
            return
        selection = write.select(db, config, mart, grace_days, titles)
        if text:
            with console.waiting("reading the store"):
                selection = write.with_text(db, config, selection)
        if stack and mart not in published.HISTORY:
            selection = write.stacked(selection)
        path = Path(folder, "rows.csv")
        if output:
            path = target.checked(output, config, list(selection.types), force)
        with console.waiting("writing"):
            count = write.write(db, selection, form, path)
        if not output:
            _print(path)
        ((week,),) = db.execute("select week_start::date from audit.run").fetchall()
    for note in selection.notes:
        console.say(("note: ", "bold yellow"), note, stderr=True)
    where = f", in {output}" if output else ""
    console.say(f"{formatting.things(count, 'row')} of {mart}, week of {week}{where}", stderr=True)


def _print(path: Path) -> None:
    from memcensus.core.formatting import plain

    try:
        with path.open("rb") as rows:
            if sys.stdout.isatty():
                for line in rows:
                    print(plain(line.decode().removesuffix("\n")))
            else:
                shutil.copyfileobj(rows, sys.stdout.buffer)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader closed the pipe, as head does. The notes must still go to stderr.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exiting fails again
        raise StepError(f"cannot write to standard output: {error.strerror}") from None
