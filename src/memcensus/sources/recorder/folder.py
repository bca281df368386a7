"""The files in the recorder's folder."""

import os
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from memcensus.archive.manifest import Prefix, Resume
from memcensus.errors import InputError
from memcensus.readers import values

_FILE = re.compile(r"memcensus-(?P<began>\d{8}T\d{6})Z-(?P<run>[0-9a-f]{12})-\d+.*\.jsonl")
_DELETED_UNTIL = re.compile(r"memcensus-deleted-until-(\d{17})")


class Listed(NamedTuple):
    path: Path
    run: str
    began: datetime
    size: int
    earlier: Prefix | None


def _named(folder: Path, pattern: re.Pattern[str]) -> list[tuple[Path, re.Match[str]]]:
    return [
        (x, found) for x in sorted(folder.glob("memcensus-*")) if (found := pattern.match(x.name))
    ]


def recognise(path: Path) -> bool | Path:
    return path.parent if _FILE.match(path.name) else bool(_named(path, _FILE))


def deleted_until(folder: Path) -> datetime | None:
    marks = (values.from_epoch(int(x[1])) for _, x in _named(folder, _DELETED_UNTIL))
    return max(filter(None, marks), default=None)


def check_access(path: Path) -> None:
    if not os.access(path, os.R_OK | os.X_OK * path.is_dir()) and path.exists():
        raise InputError(
            f"this user may not read {path}. Run the audit as the application's user, or give the "
            "application MEMCENSUS_RECORDER_READERS=group, share a group with it, and run "
            "chmod -R g+rX on its folder"
        )


def listed(folder: Path, earlier: Resume | None) -> list[Listed]:
    found = []
    for path, name in _named(folder, _FILE):
        check_access(path)
        with suppress(FileNotFoundError):
            began, size = datetime.fromisoformat(name["began"]), path.stat().st_size
            prefix = earlier.files.get(path.name) if earlier else None
            found.append(Listed(path, name["run"], began, size, prefix))
    return found
