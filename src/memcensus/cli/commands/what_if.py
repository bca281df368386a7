"""The what-if command."""

import json
import math
from typing import Annotated, Any

import typer

from memcensus.cli.options import ConfigFile, HomeFolder, Name, ProbesWithoutAgent
from memcensus.errors import InputError

_LARGEST_K = 1_000_000
_RESULT_COLUMNS = {
    "slots": "Slots",
    "tokens": "Tokens",
    "saved_share": "Saved",
    "recall_change": "Recall",
    "distinct_items": "Items",
    "items_lost": "Lost",
    "empty_requests": "Empty",
    "newly_empty": "Newly empty",
}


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
    k: Annotated[
        int | None,
        typer.Option("--k", help="This many results for each request. More needs the canary."),
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(help="Drop the results that score less.")
    ] = None,
    max_distance: Annotated[
        float | None, typer.Option(help="The same for scores where lower is better.")
    ] = None,
    drop_duplicates: Annotated[
        bool,
        typer.Option("--drop-duplicates", help="Drop a request's repeats of an owner's content."),
    ] = False,
    drop_stale: Annotated[
        bool, typer.Option("--drop-stale", help="Drop items that were superseded or expired.")
    ] = False,
    probes_without_agent: ProbesWithoutAgent = False,
) -> None:
    """Try a change on a week's real requests, and compare with today.

    --k, --min-score, --max-distance, --drop-duplicates and --drop-stale take results out of a log
    that has ranks or scores. The canary's last run gives their cost in recall, and the gain of a
    larger k. The other changes replay briefs under a changed policy. With no change given, it
    tries the standard levers. It exits 2 if nothing can show the change, or today's policy does
    not reproduce the log.
    """
    from memcensus.cli import console
    from memcensus.cli.homes import archive_of
    from memcensus.config.policy import overlaid
    from memcensus.core import clock

    config, _, manifest = archive_of(config_file, home, name, probes_without_agent)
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

    cuts = {"k": k, "min_score": min_score, "max_distance": max_distance}
    drops = {"drop_duplicates": drop_duplicates or None, "drop_stale": drop_stale or None}
    values = {key: value for key, value in (cuts | drops).items() if value is not None}
    _check(values, changes)

    from memcensus.tools import what_if as engine

    monday = clock.parse_week(week)
    if changes or (not values and engine.has_policy(config, manifest)):
        result = engine.what_if(config, manifest, monday, changes, console.step)
    else:
        result = engine.serving_less(config, manifest, monday, values, console.step)
    if as_json:
        print(json.dumps(result, indent=1))
    elif "policies" in result:
        _show(result)
    else:
        _show_results(result)


def _check(values: dict[str, float], changes: dict[str, Any]) -> None:
    flags = {key: f"--{key.replace('_', '-')}" for key in values}
    if values and changes:
        raise InputError(
            f"{next(iter(flags.values()))} takes results out of the log, and a change of policy "
            "composes briefs again; try them one at a time"
        )
    if not 1 <= values.get("k", 1) <= _LARGEST_K:
        raise InputError(f"--k must be from 1 to {_LARGEST_K:,}")
    if values.keys() >= {"min_score", "max_distance"}:
        raise InputError("give --min-score or --max-distance, not both")
    for key, value in values.items():
        if not math.isfinite(value):
            raise InputError(f"{flags[key]} must be a finite number")


def _show_results(result: dict[str, Any]) -> None:
    from memcensus.cli.console import say
    from memcensus.core.formatting import cell, things

    for surface, found in result["surfaces"].items():
        title = (f"{result['system']}, week of {result['week']}", "bold")
        say()
        if not (rows := found["levers"]):
            say(title, f": {found['reason']}")
            continue
        say(title, f": {things(rows[0]['requests'], f'{surface} request')}, without probes.")
        width = max(len(row["lever"]) for row in rows)
        columns = {
            name: (heading, max(map(len, [heading, *(cell(x[name], name) for x in rows)])) + 2)
            for name, heading in _RESULT_COLUMNS.items()
            if any(row[name] is not None for row in rows)
        }
        say((" " * width + "".join(x.rjust(room) for x, room in columns.values()), "bold"))
        for row in rows:
            cells = [cell(row[name], name).rjust(room) for name, (_, room) in columns.items()]
            say(row["lever"].ljust(width), *cells)
            if row["reason"]:
                say((f"  Not measurable: {row['reason']}", "dim"))
        if found["reason"]:
            say(f"{found['basis'].replace('_', ' ').capitalize()}: {found['reason']}")
    say()
    for row in result["recall"]:
        today, queries = row["recall_share"] - row["change_share"], f"{row['queries']:,}"
        noun = "labelled questions" if row["origin"] == "labelled" else "generated queries"
        change = f"from {today:.1%} to {row['recall_share']:.1%}"
        say(f"Recall on the canary's {queries} {noun} would go ", (change, "bold"), ".")
    say("A log cannot show a larger k, a lower threshold, or what would have filled a freed slot.")
    levers = [row for each in result["surfaces"].values() for row in each["levers"]]
    if unmeasured := [row for row in levers if row["recall_basis"] == "unmeasured"]:
        which = "" if len(unmeasured) == sum(bool(x["recall_basis"]) for x in levers) else " blank"
        say(f"The cost in recall of each{which} row is unmeasured. The canary measures it.")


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
