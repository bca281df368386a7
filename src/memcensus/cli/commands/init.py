"""The init command, which writes a first config."""

import shlex
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from memcensus.cli.options import Name
from memcensus.errors import InputError


def init(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="PATH...", help="Stores, logs or an application's folder, as [KIND:]PATH."
        ),
    ],
    config_file: Annotated[
        Path, typer.Option("--config", "--output", metavar="FILE", help="The config to write.")
    ] = Path("memcensus.yml"),
    name: Name = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    canary: Annotated[
        bool, typer.Option("--canary", help="Turn the canary on. It makes real searches.")
    ] = False,
) -> None:
    """Recognise sources, write a config for them, and say which questions they can answer."""
    from memcensus.cli import console
    from memcensus.config import load_config, source_kinds
    from memcensus.core import files
    from memcensus.storage import source_copies
    from memcensus.tools.init import application, canary_script, starter
    from memcensus.tools.init.survey import CONTEXT, Survey

    target = files.absolute(Path.cwd(), config_file)
    if target.exists() and not force:
        raise InputError(f"{config_file} exists; pass --force to replace it, or --config FILE")
    given = load_config(sources=paths, name=name).sources
    source_copies.fetch(spec.path for spec in given)
    survey, failure = Survey(), None
    specs, remarks = application.sources(given)
    try:
        with console.step("read") as progress:
            for spec in specs:
                survey.take(spec, progress)
        for at, spec in enumerate(specs):
            if proposal := source_kinds.get(spec.kind).propose(spec, survey.users):
                specs[at] = spec.model_copy(update=proposal.keys)
                remarks.append(proposal.reason)
                # Its keys may be what gives the items their owners.
                with console.waiting(f"reading {spec.kind} again"):
                    (again := Survey()).take(specs[at], lambda _: None)
                survey.owners |= again.owners
    except InputError as error:
        # The fix is often a key on the source, so write the config anyway.
        failure = error
    answers = [] if failure else survey.answers()
    text = starter.config_text(name or starter.name_for(specs[0]), specs, answers, target.parent)
    script = canary_script.script_for(specs, bool(survey.owners), target.parent)
    if script:
        text += canary_script.config_text(script, target.parent, is_on=canary)
        if script.text:
            files.write_output(script.path, script.text)
    files.write_output(target, text)
    if failure:
        raise InputError(f"{failure}. Wrote {config_file}, where the source's keys can be set")

    for line in survey.found + remarks:
        console.say(line)
    for kind in dict.fromkeys(spec.kind for spec in specs):
        if limits := " ".join(source_kinds.get(kind).blind_spots.values()):
            console.say((limits, "dim"))
    for heading, is_answered in (("It can answer", True), ("It cannot answer yet", False)):
        if group := [answer for answer in answers if answer.is_answered == is_answered]:
            console.say()
            console.say((f"{heading}:", "bold"))
        for answer in group:
            console.say(f"  {answer.question}")
            if answer.remark:
                console.say((f"    {answer.remark}", "dim"))
    console.say()
    names = (source_kinds.get(spec.kind).wrapped_as for spec in specs)
    if (wrapped := next(filter(None, names), None)) and not survey.has_reads:
        console.say("To record reads in a Python application, import memcensus_recorder and add:")
        console.say((f'  {wrapped} = memcensus_recorder.wrap({wrapped}, "memory-reads")', "bold"))
        console.say("Say who asks, unless the run's config does, so that leaks show:")
        console.say((f"  {CONTEXT}", "bold"))
        console.say("Then run init again, with that folder too.")
        console.say()
    if script or canary:
        for line in canary_script.next_steps(script, config_file, is_on=canary):
            console.say(line)
        console.say()
    if any(spec.url for spec in specs):
        console.say(f"The URL is not in the config. Put it in {starter.URL_VARIABLE}.")
    command = f"memcensus run --config {shlex.quote(str(config_file))}{_week(survey.last_event_at)}"
    console.say(f"Wrote {config_file}. Next: ", (command, "bold"))


def _week(last_event_at: datetime | None) -> str:
    """An old export has nothing in the week that `run` would choose."""
    from memcensus.core import clock

    if last_event_at is None or last_event_at > clock.now() - clock.WEEK:
        return ""
    return f" --week {last_event_at.date() - timedelta(days=last_event_at.weekday())}"
