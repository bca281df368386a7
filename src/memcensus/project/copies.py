"""Making a copy of the installed project, and updating one to the installed release."""

import json
from pathlib import Path

from memcensus import __version__
from memcensus.core import files
from memcensus.errors import InputError
from memcensus.project import overlay

_IGNORED = "dbt_project/target/\ndbt_project/logs/\ndbt_project/.user.yml\n*.duckdb*\n"


def _record(root: Path, hashes: dict[str, str]) -> None:
    record = {"format": overlay.RECORD_FORMAT, "release": __version__, "files": hashes}
    files.write_atomically(root / overlay.RECORD, json.dumps(record, indent=1) + "\n")


def copy(root: Path) -> int:
    """Copy the project out, and return the number of files."""
    if taken := [name for name in (*overlay.FOLDERS, overlay.RECORD) if (root / name).exists()]:
        raise InputError(
            f"{root} has {taken[0]} already; name another folder, or use `memcensus project update`"
        )
    release = overlay.installed()
    try:
        overlay.write(root, release)
        if not (root / ".gitignore").exists():
            (root / ".gitignore").write_text(_IGNORED)
        _record(root, overlay.hashes(release))
    except OSError as error:
        raise InputError(f"cannot write {error.filename or root}: {error.strerror}") from None
    return len(release)


def update(root: Path) -> overlay.Changes:
    """Replace the files that the user never changed, and return the comparison from before."""
    found = overlay.compare(root)
    try:
        for old, new in found.moved.items():
            (root / (old + overlay.THEIRS)).unlink(missing_ok=True)
            if new in found.own:
                (root / new).parent.mkdir(parents=True, exist_ok=True)
                (root / old).rename(root / new)
        for name in found.outdated:
            if name in found.release:
                # Atomic, because a half-written file would look like the user's edit.
                files.write_atomically(root / name, found.release[name].decode())
            else:
                (root / name).unlink()
        theirs = [name for name in found.conflicts if name in found.release]
        overlay.write(root, {name + overlay.THEIRS: found.release[name] for name in theirs})
        _record(root, overlay.hashes(found.release))
    except OSError as error:
        raise InputError(f"cannot write {error.filename or root}: {error.strerror}") from None
    return found
