"""What the command line prints. Progress goes to stderr and results to stdout."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

from memcensus import formats
from memcensus.progress import Progress

_STYLES = {"pass": "green", "warn": "yellow", "fail": "red", "error": "red"}
_SECONDS_BETWEEN_LOG_LINES = 10


def say(*parts: str | tuple[str, str], stderr: bool = False) -> None:
    """Print text or (text, style) pairs. Nothing in them is read as markup."""
    safe = [
        formats.plain(part) if isinstance(part, str) else (formats.plain(part[0]), part[1])
        for part in parts
    ]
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
        status.update(Text(f"{name:<10}{formats.plain(message)}"))
        if not console.is_terminal and time.monotonic() > next_line:
            next_line = time.monotonic() + _SECONDS_BETWEEN_LOG_LINES
            say(f"  {name:<10}{message}", stderr=True)

    with console.status(name) as status:
        yield update
    took = f" ({time.monotonic() - started:.1f} s)"
    say(("\N{CHECK MARK} ", "green"), f"{name:<10}{latest}", (took, "dim"), stderr=True)


def summary(report: dict[str, Any], path: Path, project: Path | None = None) -> None:
    from memcensus.report import view

    labels = [label for label in ("partial", "simulated") if report[label]]
    title = f"{report['system']}, week of {report['week']}, as of {report['as_of']}"
    say()
    say((title, "bold"), f" ({', '.join(labels)})" if labels else "")
    for note in report["notes"]:
        say(f"  Note: {note}")
    for figure in view.headlines(report, project):
        change = (f"  {figure.change or ''}".rstrip(), "dim")
        say(f"  {figure.label:<42} ", figure.qualifier, (figure.number, "bold"), change)
    missing: dict[str, list[str]] = {}
    for entry in (report["figures"][each] for each in view.headline_ids(project)[: view.HEADLINES]):
        if entry["value"] is None:
            missing.setdefault(entry["reason"], []).append(entry["label"].lower())
    for reason, names in missing.items():
        say((f"  Not measurable ({'; '.join(names)}): {reason}", "dim"))
    say()
    for check in view.findings(report):
        badge = (f"{check['status'].upper():<5} ", f"bold {_STYLES[check['status']]}")
        say(badge, f"{check['id']}: {check.get('observed') or check['reason']}")
    say((f"{view.verdict(report)}.", _STYLES[report["status"]]))
    say(f"Report: {path}")
