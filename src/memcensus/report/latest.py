"""Finding homes, and reading the summary of one's latest week. No other file is opened."""

import json
import re
from contextlib import suppress
from datetime import date
from fnmatch import fnmatchcase

from memcensus.report import paging, summaries
from memcensus.report.view import Report
from memcensus.storage.places import Folder


class NoSummary(Exception):
    def __init__(self, state: str, cause: str) -> None:
        super().__init__(cause)
        self.state = state


def summary(home: str) -> Report:
    folder, weeks = Folder(home), []
    for name in folder.names("reports/") or ():
        with suppress(ValueError):
            weeks += [date.fromisoformat(name)] if fnmatchcase(name, "????-??-??") else []
    for week in reversed(paging.plausible(weeks)):
        name = f"reports/{week}/{summaries.NAME}"
        # An older week must not stand in for a damaged one: it may pass where this one fails.
        try:
            found: Report = json.loads(folder.read(name))
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
            raise NoSummary("damaged", f"{name} is not JSON. Run that week again.") from None
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            # In a bucket a week's pages come first, and it is not published until report.json is.
            if "report.json" not in (folder.names(f"reports/{week}/") or ()):
                continue
            raise NoSummary("damaged", f"{name} is missing. Run that week again.") from None
        return found
    if folder.names() is None:
        raise NoSummary("missing", "There is no such folder.")
    raise NoSummary("empty", "No week is published in it.")


def inside(place: str) -> list[str]:
    """What a folder holds, or what matches the pattern that ends a path."""
    parent, _, pattern = place.rpartition("/")
    if (names := Folder(place).names()) is not None:
        parent, pattern = place, "*"
    elif set("*?[") & set(pattern):
        names = Folder(parent or "/").names(start=re.split(r"[*?\[]", pattern)[0])
    shown = (x for x in names or () if not x.startswith(".") and x != "lost+found")
    return [f"{parent}/{name}" for name in shown if fnmatchcase(name, pattern)]
