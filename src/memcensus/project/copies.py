"""Making a copy of the installed project, and bringing one up to the installed release."""

import json
from pathlib import Path

from memcensus import __version__, files
from memcensus.errors import InputError
from memcensus.project import changes

_IGNORED = "dbt_project/target/\ndbt_project/logs/\ndbt_project/.user.yml\n*.duckdb*\n"


def _record(root: Path, hashes: dict[str, str]) -> None:
    record = {"format": changes.RECORD_FORMAT, "release": __version__, "files": hashes}
    files.write_atomically(root / changes.RECORD, json.dumps(record, indent=1) + "\n")


def copy(root: Path) -> int:
    """Copy the project out, and give the number of files."""
    if taken := [name for name in (*changes.FOLDERS, changes.RECORD) if (root / name).exists()]:
        raise InputError(
            f"{root} has {taken[0]} already; name another folder, or use `memcensus project update`"
        )
    release = changes.installed()
    try:
        changes.write(root, release)
        if not (root / ".gitignore").exists():
            (root / ".gitignore").write_text(_IGNORED)
        _record(root, changes.hashes(release))
    except OSError as error:
        raise InputError(f"cannot write {error.filename or root}: {error.strerror}") from None
    return len(release)


def update(root: Path) -> changes.Changes:
    """Replace the files that the user never changed, and give how things stood before."""
    found = changes.compare(root)
    try:
        for name in found.outdated:
            if name in found.release:
                # Half a file would pass for the user's edit.
                files.write_atomically(root / name, found.release[name].decode())
            else:
                (root / name).unlink()
        theirs = [name for name in found.conflicts if name in found.release]
        changes.write(root, {name + changes.THEIRS: found.release[name] for name in theirs})
        _record(root, changes.hashes(found.release))
    except OSError as error:
        raise InputError(f"cannot write {error.filename or root}: {error.strerror}") from None
    return found
