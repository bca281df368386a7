"""Errors that end a run with one line for the user."""

import errno
import os
import re
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path

_URL_PASSWORD = re.compile(r"(?<=://)([^/\s:@]*):[^\s]*@")
_NO_ROOM = "|".join(map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)))
# As DuckDB, and as Python and Arrow say it. dbt passes either on as text.
_FULL_DISK = (
    re.compile(rf'"(?P<path>[^"]+?)\\?": (?P<cause>{_NO_ROOM})'),
    re.compile(rf"\[[Ee]rrno \d+\] (?P<cause>{_NO_ROOM})(?:: (?:'.*' -> )?'(?P<path>[^']+)')?"),
)


class MemcensusError(Exception):
    exit_code = 3


class InputError(MemcensusError):
    """Bad usage, config or source data. Trying again will not help."""

    exit_code = 2


class StepError(MemcensusError):
    """A step could not finish, so nothing was published."""


class IntegrityError(StepError):
    """An integrity check failed, or the archive is damaged. Trying again will not help."""


class Overtaken(StepError):
    """Another writer changed the home first, so this write was not made."""


class TooLarge(Exception):
    """Replay would need more items in memory than `replay.max_items` allows."""


def _room(path: Path) -> float:
    """The free bytes of the disk that a path is or would be on."""
    for each in (path, *path.parents):
        with suppress(OSError, ValueError):
            disk = os.statvfs(each)
            if disk.f_flag & os.ST_RDONLY or not disk.f_blocks:
                break
            return 0 if disk.f_files and not disk.f_favail else disk.f_bavail * disk.f_frsize
    return float("inf")


def _paths_in_use(error: BaseException) -> list[Path]:
    """Those that the failed calls held, the innermost first."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    held = (each for frame in reversed(frames) for each in reversed(frame.f_locals.values()))
    return [each.absolute() for each in held if isinstance(each, Path)]


def full_disk(error: BaseException | str, *folders: Path) -> str | None:
    """One line with the path, if a write failed for lack of room. It may be in one of `folders`."""
    if not (found := next(filter(None, (x.search(str(error)) for x in _FULL_DISK)), None)):
        return None
    if found["path"]:
        return f"cannot write {found['path']}: {found['cause']}"
    # A write to an open file fails without the file's name.
    paths = [*folders, *([] if isinstance(error, str) else _paths_in_use(error))]
    paths.append(Path(tempfile.tempdir or "/tmp"))
    path = min(paths, key=_room) if found["cause"] == os.strerror(errno.ENOSPC) else paths[0]
    return f"cannot write to the disk of {path}: {found['cause']}"


def out_of_memory(error: BaseException | str) -> str | None:
    """One line with the setting to change. dbt passes DuckDB's error on as text."""
    # Only at the start, since any other error may quote a user's text.
    found = re.match(r"(?:Runtime Error.*\n\s*)?(Out of Memory Error: .*)", str(error))
    return found and f"{found[1]}; raise limits.memory_mb"


def describe(error: BaseException) -> str:
    """One line, with no password that a library may have put in a URL."""
    if not isinstance(error, MemcensusError) and (line := full_disk(error)):
        error = StepError(line)
    text = _URL_PASSWORD.sub(r"\1:***@", " ".join(str(error).split()))
    return text if isinstance(error, MemcensusError) else f"{type(error).__name__}: {text}"
