"""The command that shows many systems at once."""

import json
import os
from datetime import timedelta
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from memcensus.errors import InputError


def fleet(
    homes: Annotated[
        list[str],
        typer.Argument(metavar="HOME...", help="A home, a folder of homes, or a pattern."),
    ],
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write an offline page.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    report_url: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Where each reports folder is served, for links. {system} stands for the name.",
        ),
    ] = None,
    grace_hours: Annotated[
        int, typer.Option(min=0, max=100_000, metavar="N", help="How late a report may be.")
    ] = 24,
    now: Annotated[
        str | None, typer.Option(metavar="INSTANT", help="Judge lateness at this time.")
    ] = None,
) -> None:
    """Show each system's health, reach, top finding and last run, worst first.

    Exits 1 if one has failed a check, has stopped reporting, or cannot be read.
    """
    from memcensus.cli import console
    from memcensus.core import clock, files
    from memcensus.report import fleet as systems
    from memcensus.storage import urls

    at = clock.from_iso(now) if now else clock.now().replace(microsecond=0)
    if at is None:
        raise InputError(f"--now {now!r} is not an instant such as 2026-08-24T00:00:00Z")
    if report_url and not report_url.lower().startswith(("http://", "https://", "/")):
        raise InputError("--report-url must begin with http://, https:// or /")
    if not all(each.strip() for each in homes):
        raise InputError("a HOME is empty; a variable may be unset")
    if html and urls.is_s3(html):
        raise InputError("--html takes a local file")
    page = html and files.absolute(Path.cwd(), html)

    def member(home: str) -> systems.Member:
        link = report_url and report_url.rstrip("/")
        if not link and not urls.is_s3(home):
            folder = Path(home, "reports")
            # Relative, so that the page still works when it is served or moved with the homes.
            link = quote(os.fsencode(os.path.relpath(folder, page.parent))) if page else None
            link = link or folder.as_uri()
        return systems.Member(home, home.rpartition("/")[2], link)

    places = [
        str(urls.parse(x) if urls.is_s3(x) else files.absolute(Path.cwd(), urls.home_path(x)))
        for x in homes
    ]
    with console.waiting("reading the homes"):
        found = systems.found_in(places, member, at, timedelta(hours=grace_hours))
    if as_json:
        print(json.dumps(systems.as_json(found), indent=1))
    else:
        console.fleet_table(found)
    if page:
        from memcensus.report import render

        files.write_output(page, render.fleet_page(found))
        console.say(f"Page: {page}", stderr=as_json)
    raise typer.Exit(int(found.needs_attention))
