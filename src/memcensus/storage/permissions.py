"""Who may read a home.

Not by a umask, which belongs to the whole process, and so to any program that calls the API. The
home's folder is closed before anything is written, and what is in it is given its mode afterwards.
"""

import os
import stat
from contextlib import suppress
from pathlib import Path

from memcensus.errors import InputError

# An empty file, whose mode is that of the home's files. So `chmod -R` changes the rule too.
RULE = ".permissions"
MODES = {"owner": 0o600, "group": 0o640, "everyone": 0o644}
_OWN = {
    *("archive", "reports", "work", "cache", "alerts", ".mirror", ".lock", ".alertslock", RULE),
    *("warehouse.duckdb", "warehouse.duckdb.wal", "alerts.json", "canary.jsonl"),
}


def mode_of(root: Path) -> int | None:
    """None for a home that an earlier release made, whose modes are left alone."""
    with suppress(OSError):
        return (root / RULE).stat().st_mode & 0o666
    return None


def establish(root: Path, readable_by: str | None = None) -> None:
    """Give a new home its rule, or change the rule of any home."""
    wanted, held = MODES[readable_by or "owner"], mode_of(root)
    if readable_by is None and (held is not None or (root / "archive").exists()):
        return
    # Any right of the group to write is the user's own doing, and stays.
    if held is not None and held & 0o044 == wanted & 0o044:
        return
    try:
        root.mkdir(parents=True, exist_ok=True)
        (root / RULE).touch(wanted)
        _set(root / RULE, wanted)
        # A folder that also holds other things, such as a source, is not ours to close.
        is_own = all(x.name in _OWN or x.name.startswith(".alerts") for x in root.iterdir())
        if is_own or (held == MODES["owner"] and not root.stat().st_mode & 0o077):
            _set(root, wanted)
        else:
            (root / "work").mkdir(0o700, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot use {root} as a home: {error.strerror}") from None
    apply(root)


def let_through(root: Path) -> None:
    """Let others reach a file in the home's folder that is not the home's own."""
    with suppress(OSError):
        root.chmod(stat.S_IMODE(root.stat().st_mode) | 0o011)


def apply(root: Path) -> None:
    if (mode := mode_of(root)) is None:
        return
    for name in _OWN:
        _set(root / name, mode)
        for folder, folders, files in os.walk(root / name):
            for each in (*folders, *files):
                _set(Path(folder, each), mode)


def _set(path: Path, mode: int) -> None:
    # Another run may delete the file, and another account may own it.
    with suppress(OSError):
        held = path.lstat().st_mode
        runs = (mode & 0o044) >> 2 if held & stat.S_IXUSR else 0
        # The owner's rights stay, as does a folder's setgid bit.
        wanted = stat.S_IMODE(held) & ~0o077 | mode & 0o066 | runs
        if wanted != stat.S_IMODE(held) and not stat.S_ISLNK(held):
            path.chmod(wanted)
