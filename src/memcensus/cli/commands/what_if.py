"""The what-if command."""

import json
from typing import Annotated, Any

import typer

from memcensus.cli.options import ConfigFile, HomeFolder, Name
from memcensus.errors import InputError


def _nested(setting: str) -> dict[str, Any]:
    import yaml

    key, has_value, text = setting.partition("=")
    try:
        value = yaml.safe_load(text)
    except yaml.YAMLError:
        has_value = ""
    if not has_value:
        raise InputError(f"--set {setting!r} is not KEY=VALUE, such as coverage.slots=4")
    for part in reversed(key.strip().removeprefix("policy.").split(".")):
        value = {part: value}
    return dict(value)


def what_if(
    config_file: ConfigFile = None,
    home: HomeFolder = None,
    week: Annotated[
        str | None, typer.Option(metavar="DATE", help="The week. Default: the latest published.")
    ] = None,
    slots: Annotated[int | None, typer.Option(help="Coverage slots in a brief.")] = None,
    pattern: Annotated[
        list[str] | None, typer.Option(help="Add a LIKE pattern to the global sub-pool.")
    ] = None,
    window: Annotated[
        float | None, typer.Option(metavar="DAYS", help="The global sub-pool's age window.")
    ] = None,
    floor: Annotated[float | None, typer.Option(help="The importance and pain floors.")] = None,
    access_half_life: Annotated[
        float | None, typer.Option(metavar="DAYS", help="Let the access term decay.")
    ] = None,
    rotation_penalty: Annotated[
        float | None, typer.Option(help="Lower the score of main items that were just served.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Change any key under the config's policy."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    name: Name = None,
) -> None:
    """Replay a week's real requests under a changed policy, and compare with today's.

    With no change given, it tries the standard levers. It exits 2 if today's policy does not
    reproduce the log.
    """
    from memcensus.cli import console
    from memcensus.cli.homes import archive_of
    from memcensus.config.policy import overlaid
    from memcensus.core import clock

    config, _, manifest = archive_of(config_file, home, name)
    flags = {
        "coverage.slots": slots,
        "coverage.global_patterns": pattern and config.policy.coverage.global_patterns + pattern,
        "coverage.global_window_days": window,
        "floor.importance": floor,
        "floor.pain": floor,
        "salience.access_half_life_days": access_half_life,
        "main.rotation_penalty": rotation_penalty,
    }
    given = [
        f"{key}={json.dumps(value)}" for key, value in flags.items() if value not in (None, [])
    ]
    changes: dict[str, Any] = {}
    for setting in given + (settings or []):
        changes = overlaid(changes, _nested(setting))

    from memcensus.tools import what_if as engine

    result = engine.what_if(config, manifest, clock.parse_week(week), changes, console.step)
    if as_json:
        print(json.dumps(result, indent=1))
    else:
        _show(result)


def _show(result: dict[str, Any]) -> None:
    from memcensus.cli.console import say
    from memcensus.core.formatting import cell

    say()
    say(
        (f"{result['system']}, week of {result['week']}", "bold"),
        f": replay reproduces {result['reproduced']:,} of {result['requests']:,} requests.",
    )
    if result["looped_requests"] < result["week_requests"]:
        say(
            f"The loop runs the last {result['looped_requests']:,} of the week's "
            f"{result['week_requests']:,} requests (replay.lever_requests and replay.max_requests)."
        )
    columns = {
        "distinct_items": "Distinct items",
        "top10_share": "Top-10 share",
        "mean_salience": "Mean salience",
        "salience_given_up": "Given up",
    }
    say((f"{'':<38}" + "".join(f"{heading:>16}" for heading in columns.values()), "bold"))
    for row in result["policies"]:
        say(f"{row['lever']:<38}", *(f"{cell(row.get(name), name):>16}" for name in columns))
        if "change" in row:
            say((f"  {row['change']}", "dim"))
    say("This is reach, not usefulness: nothing here shows that the added items would help.")


def register(app: typer.Typer) -> None:
    app.command("what-if")(what_if)
