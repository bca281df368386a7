"""A three-way comparison of a user's project, the files it was copied from, and this release."""

import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memcensus.core import bundle
from memcensus.errors import InputError

FOLDERS = ("dbt_project", "expectations")
# The hash of each file as it was copied out.
RECORD = "memcensus-project.json"
RECORD_FORMAT = 1
# On a conflict, an update writes the release's version beside the user's, with this suffix.
THEIRS = ".new"
_ESSENTIAL = (
    *(f"dbt_project/{name}" for name in ("dbt_project.yml", "profiles.yml", "models", "macros")),
    "dbt_project/report",
    "expectations/checks",
)
_DBT_OUTPUT = ("dbt_project/target", "dbt_project/logs")

# Contents by path from the project's root.
Files = dict[str, bytes]


def _names(root: Path, folder: str) -> Iterator[str]:
    for entry in os.scandir(root / folder):
        name = f"{folder}/{entry.name}"
        is_hidden = entry.name.startswith(".") and entry.name != ".dbtignore"
        if is_hidden or name in _DBT_OUTPUT or ".duckdb" in entry.name:
            continue
        yield from _names(root, name) if entry.is_dir() else [name]


def read(root: Path) -> Files:
    """The files that define a project, without those that dbt and editors leave in it."""
    try:
        names = [name for top in FOLDERS if (root / top).is_dir() for name in _names(root, top)]
        return {name: (root / name).read_bytes() for name in sorted(names)}
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


def write(root: Path, files: Files) -> None:
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def installed() -> Files:
    return read(bundle.ROOT)


def hashes(files: Files) -> dict[str, str]:
    # A change of line endings, as by a Git checkout, is not an edit.
    return {
        name: hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
        for name, content in files.items()
    }


def digest(files: Files) -> str:
    return hashlib.sha256(json.dumps(hashes(files), sort_keys=True).encode()).hexdigest()


def require_project(root: Path) -> None:
    make_one = "`memcensus project copy DIR` makes one"
    if not root.is_dir():
        raise InputError(f"the project {root} is not a folder; {make_one}")
    if (root / "dbt_project.yml").exists():
        raise InputError(f"the project is the folder that holds {root.name}/; name {root.parent}")
    if (root / RECORD).exists():
        if lost := [name for name in _ESSENTIAL if not (root / name).exists()]:
            raise InputError(
                f"the project {root} is incomplete: {lost[0]} is missing; "
                "restore it, or take it from a new `memcensus project copy`"
            )
    elif not any((root / name).is_dir() for name in FOLDERS):
        raise InputError(f"the project {root} has no dbt_project/ or expectations/; {make_one}")


def _recorded(root: Path) -> dict[str, str] | None:
    file = root / RECORD
    if not file.exists():
        return None
    try:
        record = json.loads(file.read_bytes())
        if record["format"] > RECORD_FORMAT:
            raise InputError(f"{file} was written by a later release; upgrade memcensus")
        return dict(record["files"])
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{file} is damaged; restore it from version control") from None


@dataclass(frozen=True)
class Changes:
    own: Files
    release: Files
    # None for a folder that was not made by copying: all its files are the user's.
    copied: dict[str, str] | None
    added: list[str]
    edited: list[str]
    deleted: list[str]
    # Changed by the release alone, and by both.
    outdated: list[str]
    conflicts: list[str]

    def merged(self) -> Files:
        """The release's files, with the user's changes overlaid."""
        kept = {name: content for name, content in self.release.items() if name not in self.deleted}
        return kept | {name: self.own[name] for name in self.added + self.edited}


def compare(root: Path) -> Changes:
    require_project(root)
    own, release, copied = read(root), installed(), _recorded(root)
    unmerged = {name.removesuffix(THEIRS) for name in own if name.endswith(THEIRS)}
    own = {name: content for name, content in own.items() if not name.endswith(THEIRS)}
    mine, theirs = hashes(own), hashes(release)
    base = copied if copied is not None else {name: theirs[name] for name in own if name in theirs}
    differing = sorted(name for name in mine | theirs if mine.get(name) != theirs.get(name))
    changed = [name for name in differing if mine.get(name) != base.get(name)]
    return Changes(
        own,
        release,
        copied,
        added=[name for name in changed if name not in base],
        edited=[name for name in changed if name in base and name in mine],
        deleted=[name for name in changed if name not in mine],
        outdated=[name for name in differing if name not in changed],
        conflicts=[
            name
            for name in changed
            if name in mine and (theirs.get(name) != base.get(name) or name in unmerged)
        ],
    )
