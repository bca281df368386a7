"""The power command."""

import json
from contextlib import ExitStack
from typing import Annotated

import typer

from memcensus.cli.options import ConfigFile, HomeFolder, Name, ProbesWithoutAgent, Week
from memcensus.errors import InputError

_LEAST, _MOST = 1e-9, 1e12


def _check(flag: str, value: float | None, *, is_share: bool = False, hint: str = "") -> None:
    if value is not None and not _LEAST <= value < (1 if is_share else _MOST):
        wanted = "a share above 0 and below 1" if is_share else f"from {_LEAST:g} to {_MOST:g}"
        raise InputError(f"{flag} must be {wanted}{hint}")


def power(
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    rate: Annotated[
        float | None,
        typer.Option(help="The share that a holdout withholds. Default: today's, or 0.1."),
    ] = None,
    effect: Annotated[
        float | None,
        typer.Option(help="The effect to look for, in the outcome's unit: 0.05 is 5 points."),
    ] = None,
    weeks: Annotated[
        list[int] | None,
        typer.Option(min=1, max=520, help="A length to try. Default: 1, 4, 12 and 26."),
    ] = None,
    baseline: Annotated[
        float | None, typer.Option(help="The share of tasks with a yes. Default: as logged.")
    ] = None,
    sd: Annotated[
        float | None, typer.Option(help="The standard deviation of an outcome that is a number.")
    ] = None,
    tasks_per_week: Annotated[
        float | None, typer.Option(help="The traffic to plan for. Default: the week's.")
    ] = None,
    dose: Annotated[
        list[float] | None, typer.Option(help="A dose of replay's bonus. Default: replay.doses.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    name: Name = None,
    week: Week = None,
    probes_without_agent: ProbesWithoutAgent = False,
) -> None:
    """Before a trial, say what effect this traffic could detect in how many weeks.

    It covers a two-arm trial, and a holdout of all memory or by kind and item. Where replay
    applies, it adds how many briefs a dose would change, and when the treated items age out.
    With --baseline or --sd it also works before any audit.
    """
    _check("--rate", rate, is_share=True, hint=", such as 0.1")
    if sd is None:
        _check("--baseline", baseline, is_share=True, hint=", such as 0.7; for a number, give --sd")
    _check("--sd", sd)
    _check("the size of --effect", effect and abs(effect))
    _check("--tasks-per-week", tasks_per_week)
    for each in filter(None, dose or []):
        _check("--dose", each)

    from memcensus.cli.console import say, waiting
    from memcensus.cli.homes import archive_of, reading_week
    from memcensus.config import load_config
    from memcensus.tools.power import lines, plan
    from memcensus.warehouse import published

    asked = plan.Asked(
        weeks or [1, 4, 12, 26], dose or [], rate, effect, baseline, sd, tasks_per_week
    )
    with ExitStack() as stack:
        try:
            config, _, manifest = archive_of(config_file, home, name, probes_without_agent)
        except InputError:
            if config_file or home or name or week or not (baseline or sd):
                raise
            config, db = load_config(), None
        else:
            audited = stack.enter_context(reading_week(config, manifest, week))
            db = stack.enter_context(published.opened(audited))
        with waiting("simulating"):
            found = plan.make(config, db, asked)
    if as_json:
        print(json.dumps(found, indent=1))
        return
    for line in lines.of(found):
        say(line)
