"""What the command line prints. Progress goes to stderr and results to stdout."""

import re
import textwrap
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.text import Text

from memcensus.core import clock, commands, formatting
from memcensus.core.progress import Progress
from memcensus.storage import urls

if TYPE_CHECKING:
    from memcensus.config import Config
    from memcensus.pipeline import Checked
    from memcensus.report.fleet import Fleet

_STYLES = {"pass": "green", "warn": "yellow", "fail": "red", "error": "red"}
_SECONDS_BETWEEN_LOG_LINES = 10
_FINDINGS = 3
_ROWS = 10


def _shown(text: str) -> str:
    return formatting.plain(urls.shown(text))


def say(*parts: str | tuple[str, str], stderr: bool = False) -> None:
    """Print text or (text, style) pairs. Nothing in them is read as markup."""
    safe = [_shown(part) if isinstance(part, str) else (_shown(part[0]), part[1]) for part in parts]
    Console(stderr=stderr, soft_wrap=True).print(Text.assemble(*safe))


def error(message: str) -> None:
    say(("error: ", "bold red"), message, stderr=True)


def warn(problems: list[str]) -> None:
    for problem in problems:
        say(("warning: ", "bold yellow"), problem, stderr=True)


@contextmanager
def step(name: str) -> Iterator[Progress]:
    """Show a step's progress: a spinner on a terminal, an occasional line in a log."""
    console = Console(stderr=True)
    started = time.monotonic()
    next_line = started + _SECONDS_BETWEEN_LOG_LINES
    latest = ""

    def update(message: str) -> None:
        nonlocal latest, next_line
        latest = message
        status.update(Text(f"{name:<11}{formatting.plain(message)}"))
        if not console.is_terminal and time.monotonic() > next_line:
            next_line = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES
            say(f"  {name:<11}{message}", stderr=True)

    with console.status(name) as status:
        yield update
    took = f" ({time.monotonic() - started:.1f} s)"
    say(("\N{CHECK MARK} ", "green"), f"{name:<11}{latest}", (took, "dim"), stderr=True)


@contextmanager
def waiting(what: str) -> Iterator[None]:
    """A spinner on a terminal, for work that is often too quick to be a step."""
    with Console(stderr=True).status(what):
        yield


def summary(report: dict[str, Any], path: Path, project: Path | None = None) -> None:
    from memcensus.report import overview, view

    lead = overview.of(report, project)
    labels = [label for label in ("partial", "simulated") if report[label]]
    title = f"{report['system']}, week of {report['week']}, as of {report['as_of']}"
    say()
    say((title, "bold"), f" ({', '.join(labels)})" if labels else "")
    for note in report["notes"]:
        _field("Note", note)
    answers = [
        " ".join(filter(None, (f"{x.headline}.", x.text, x.unchecked))) for x in lead.answers
    ]
    for each, text in zip(lead.answers, answers, strict=True):
        _field(each.label, commands.short(text), _STYLES.get(each.tone, ""))
    changes = [f"{each.label}: {each.text}" for each in lead.changes]
    for at, line in enumerate(filter(None, [*changes, lead.changes_note])):
        _field("" if at else "Changes", line)
    _field("Health", f"{view.verdict(report)}.", _STYLES.get(lead.health.tone, ""))
    if lead.outcome:
        _field("Outcome", f"{lead.outcome.number}. {lead.outcome.text}")
    elif lead.reach:
        reach = lead.reach.figure
        share = f"{reach.qualifier}{reach.number}".capitalize() if reach else "Not measurable"
        _field("Reach", f"{share}. {lead.reach.text}")

    # The first finding in full, and the next if they are failures.
    first = [x for x in lead.findings[:_FINDINGS] if x["rank"] == 1 or x["level"] == "fail"]
    for finding in first:
        level, name = overview.LEVELS[finding["level"]], f"  {finding['id']}"
        badge = (f"{finding['rank']}. {level}: ", f"bold {_STYLES.get(finding['level'], 'cyan')}")
        say()
        say(badge, (finding["title"], "bold"), (name, "dim"))
        _field("", finding["says"], indent=3)
        _field("", f"Next: {commands.short(finding['next_step'])}", indent=3, whole=True)
    say()
    if rest := [each for each in lead.findings if each not in first]:
        for finding in rest:
            level = overview.LEVELS[finding["level"]]
            say(f"{finding['rank']}. {level}: {finding['title']}", (f"  {finding['id']}", "dim"))
        say()
    headlines = view.headlines(report, project)
    width = max((len(each.label) for each in headlines), default=0)
    for figure in headlines:
        change = (f"  {figure.change or ''}".rstrip(), "dim")
        say(f"  {figure.label:<{width}}  ", figure.qualifier, (figure.number, "bold"), change)
    steps = [*answers, *(each["next_step"] for each in first)]
    if reminder := commands.reminder(steps, report["provenance"].get("flags", {})):
        say((reminder, "dim"))
    say(f"Report: {path}")


def checked(found: "Checked", config: "Config") -> None:
    plan = found.plan
    say()
    say((f"{plan.system}, from {plan.week} to {clock.iso(plan.as_of)}", "bold"))
    for result in found.results:
        status = (f"{result.status.upper()} ", f"bold {_STYLES.get(result.status, 'cyan')}")
        say(status, (result.id, "bold"), f": {result.blind_spot}" if result.blind_spot else "")
        _field("", result.observed or result.reason or f"{result.title}.", indent=3, whole=True)
        for row in result.sample[:_ROWS]:
            say("   ", ", ".join(f"{name} {formatting.cell(x, name)}" for name, x in row.items()))
        if result.failing_rows > _ROWS:
            say(f"   And {formatting.count(result.failing_rows - _ROWS)} more.")
    if any(each.failing_rows for each in found.results):
        advice = "For a report, with the whole list and what to do: `memcensus run`"
        say(commands.runnable(advice, config.flags()))


def fleet_table(fleet: "Fleet") -> None:
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for heading in ("System", "Health", "Reach", "Last run", "Top finding"):
        table.add_column(heading, overflow="fold")
    names = [row.system for row in fleet.rows]
    for row in fleet.rows:
        name = row.system if row.week and names.count(row.system) == 1 else row.home
        reach, last, said = "", "", row.problem
        if week := row.week:
            name += f" ({', '.join(week.labels)})" if week.labels else ""
            reach = f"{week.reach.qualifier}{week.reach.number}" if week.reach else "not measurable"
            last, said = fleet.last_run(week), said or (week.finding or {}).get("title")
        cells = [Text(formatting.prose(x)) for x in (name, row.headline, reach, last, said or "")]
        if row.is_silent:
            cells[1] = Text(row.headline.upper(), "bold reverse red")
        cells[1].stylize(_STYLES.get(row.tone, ""))
        table.add_row(*cells)
    # In a log or a mail each system stays on one line.
    console = Console() if Console().is_terminal else Console(width=2000)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))
    say()
    totals = ", ".join(text for text, _ in fleet.totals)
    say(f"{formatting.things(len(fleet.rows), 'system')}: {totals}.")


def _field(label: str, text: str, style: str = "", indent: int = 9, whole: bool = False) -> None:
    """Text beside a label. On a terminal it wraps under itself; in a log it stays one line."""
    console, text = Console(), formatting.plain(text) if whole else formatting.prose(text)
    width = max(20, min(console.width, 100) - indent)
    # A command stays on one line, so that it can be copied. `plain` has escaped any other NUL.
    joined = re.sub("`[^`]*`", lambda command: command[0].replace(" ", "\0"), text)
    wrapped = textwrap.wrap(joined, width, break_on_hyphens=False, break_long_words=False)
    for at, line in enumerate(wrapped if console.is_terminal else [text]):
        say((f"{'' if at else label:<{indent}}", "bold"), (line.replace("\0", " "), style))
