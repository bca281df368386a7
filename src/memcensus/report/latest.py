"""Finding homes, and reading the summary of one's latest week. No other file is opened."""

import json
from contextlib import suppress
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path

from memcensus.report import paging, summaries
from memcensus.report.view import Report


class NoSummary(Exception):
    def __init__(self, state: str, cause: str) -> None:
        super().__init__(cause)
        self.state = state


def _names(folder: str) -> list[str] | None:
    """None if there is no such folder."""
    try:
        return sorted(each.name for each in Path(folder).iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return None


def _read(file: str) -> bytes:
    return Path(file).read_bytes()


def summary(home: str) -> Report:
    weeks = []
    for name in _names(f"{home}/reports") or ():
        with suppress(ValueError):
            weeks += [date.fromisoformat(name)] if fnmatchcase(name, "????-??-??") else []
    if not weeks:
        if _names(home) is None:
            raise NoSummary("missing", "There is no such folder.")
        raise NoSummary("empty", "No week is published in it.")
    # An older week must not stand in for a damaged one: it may pass where this one fails.
    name = f"reports/{paging.plausible(weeks)[-1]}/{summaries.NAME}"
    try:
        found: Report = json.loads(_read(f"{home}/{name}"))
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        raise NoSummary("damaged", f"{name} is missing. Run that week again.") from None
    except (ValueError, RecursionError):
        raise NoSummary("damaged", f"{name} is not JSON. Run that week again.") from None
    return found


def inside(place: str) -> list[str]:
    """What a folder holds, or what matches the pattern that ends a path."""
    parent, _, pattern = place.rpartition("/")
    if (names := _names(place)) is not None:
        parent, pattern = place, "*"
    elif set("*?[") & set(pattern):
        names = _names(parent or "/")
    shown = (x for x in names or () if not x.startswith(".") and x != "lost+found")
    return [f"{parent}/{name}" for name in shown if fnmatchcase(name, pattern)]
