"""Finding homes, and reading the summary of one's latest week. No other file is opened."""

import json
import re
import threading
from contextlib import suppress
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path

from memcensus.report import paging, summaries
from memcensus.report.view import Report
from memcensus.storage import urls
from memcensus.storage.bucket import Bucket

# Homes are read in threads, which would otherwise each make a client of their own.
_connecting = threading.Lock()


class NoSummary(Exception):
    def __init__(self, state: str, cause: str) -> None:
        super().__init__(cause)
        self.state = state


class _Folder:
    """On a disk or in a bucket. A bucket is read directly, with no mirror."""

    def __init__(self, place: str) -> None:
        self._path = Path(place)
        with _connecting:
            self._bucket = Bucket(urls.parse(place)) if urls.is_s3(place) else None

    def names(self, below: str = "", start: str = "") -> list[str] | None:
        """None if there is no such folder. `below` ends in a slash.

        A bucket is asked only for names with this `start`, which may be all that its policy allows.
        """
        if self._bucket:
            listed = self._bucket.listing(below + start, deep=False)
            return sorted({name.removeprefix(below).rstrip("/") for name in listed}) or None
        try:
            return sorted(each.name for each in (self._path / below).iterdir())
        except (FileNotFoundError, NotADirectoryError):
            return None

    def read(self, name: str) -> bytes:
        return self._bucket.read(name) if self._bucket else (self._path / name).read_bytes()


def summary(home: str) -> Report:
    folder, weeks = _Folder(home), []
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
    if (names := _Folder(place).names()) is not None:
        parent, pattern = place, "*"
    elif set("*?[") & set(pattern):
        names = _Folder(parent or "/").names(start=re.split(r"[*?\[]", pattern)[0])
    shown = (x for x in names or () if not x.startswith(".") and x != "lost+found")
    return [f"{parent}/{name}" for name in shown if fnmatchcase(name, pattern)]
