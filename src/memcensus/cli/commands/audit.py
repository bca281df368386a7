"""Commands that publish a report."""

from pathlib import Path
from typing import Annotated

import typer

from memcensus.cli.options import AsOf, ConfigFile, HomeFolder, Name, ProbesWithoutAgent, Sources
from memcensus.errors import InputError


def run(
    sources: Sources = None,
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    week: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="The week's first day. Default: the last full week."),
    ] = None,
    as_of: AsOf = None,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Replace the week's pinned snapshot and as-of.")
    ] = False,
    name: Name = None,
    probes_without_agent: ProbesWithoutAgent = False,
    prometheus: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Write metrics to this file, folder or URL."),
    ] = None,
) -> None:
    """Audit one week: extract, transform, replay, validate and publish."""
    from memcensus.cli import console
    from memcensus.config import load_config
    from memcensus.core import clock

    config = load_config(
        config_file,
        sources=sources or (),
        home=home,
        name=name,
        probes_without_agent=probes_without_agent,
    )
    alerts = config.alerts.with_prometheus(prometheus, Path.cwd())
    config = config.model_copy(update={"alerts": alerts})
    asked = clock.parse_week(week), clock.parse_as_of(as_of)

    from memcensus import pipeline
    from memcensus.plan import Request

    published = pipeline.run(config, Request(*asked, refresh), console.step, warm=True)
    console.warn(published.alert_problems)
    console.summary(published.report, published.html_path, config.project)
    raise typer.Exit(published.exit_code)


def demo(
    home: HomeFolder = None,
    airflow: Annotated[
        bool, typer.Option("--airflow", help="Audit the last week through the Airflow DAG.")
    ] = False,
    judge: Annotated[
        str | None,
        typer.Option("--judge", metavar="MODEL", help="Look for conflicts with this model."),
    ] = None,
) -> None:
    """Simulate a small fleet for a few weeks, and an assistant with a holdout, and audit both."""
    from memcensus.cli import console
    from memcensus.tools.demo import bucket
    from memcensus.tools.demo.run import run_demo, run_users_demo

    target = bucket.free_home(home)
    home = None if target else home
    published = run_demo(home, console.step, through_airflow=airflow)
    with_users = run_users_demo(home, console.step, judge)
    for each in (published, with_users):
        console.summary(each.report, each.html_path)
    for url in bucket.copy([published, with_users], target, console.step) if target else ():
        console.say(f"Copied to {url}")
    # The second system's leak and lost recall fail checks on purpose, and the demo still succeeds.
    raise typer.Exit(published.exit_code)


def backfill(
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    first: Annotated[
        str | None,
        typer.Option("--from", metavar="DATE", help="The first week. Default: the logs' first."),
    ] = None,
    last: Annotated[
        str | None,
        typer.Option("--to", metavar="DATE", help="The last week. Default: the last closed one."),
    ] = None,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Choose each week's snapshot and as-of anew.")
    ] = False,
    name: Name = None,
) -> None:
    """Rebuild past weeks' reports from the archive. It reads no source and sends no alert."""
    from memcensus.cli import console
    from memcensus.cli.homes import archive_of
    from memcensus.core import clock

    config, archive, manifest = archive_of(config_file, home, name)

    from memcensus import pipeline
    from memcensus.archive.outliers import first_day
    from memcensus.core.formatting import things
    from memcensus.plan import Request, closed_weeks, week_of

    start = clock.parse_week(first)
    if start is None and manifest.active:
        day, outliers = first_day(archive, manifest)
        start = day and week_of(manifest, day)
        if named := [f"{things(rows, 'row')} dated {when}" for when, rows in outliers]:
            listed = ", ".join(named[:10]) + ", and more" * (len(named) > 10)
            console.warn([f"left out of the plan as outliers: {listed}; --from includes them"])
    weeks = closed_weeks(manifest, start, clock.parse_week(last))
    if not weeks:
        raise InputError("the archive holds no closed week in that range")
    worst = 0
    for week in weeks:
        published = pipeline.run(config, Request(week, None, refresh, backfill=True), console.step)
        console.summary(published.report, published.html_path, config.project)
        worst = max(worst, published.exit_code)
    raise typer.Exit(worst)
