"""A three-way comparison of a user's project, the files it was copied from, and this release."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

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
_MODELS = "dbt_project/models/"
_REF = re.compile(rb"""\bref\(\s*['"](\w+)['"]""")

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
    # The user's changed files that the release has moved, from the old path to the new.
    # All else here names them by the new.
    moved: dict[str, str]

    def merged(self) -> Files:
        """The release's files, with the user's changes overlaid."""
        kept = {name: content for name, content in self.release.items() if name not in self.deleted}
        return kept | {name: self.own[name] for name in self.added + self.edited}


def _moves(own: Files, release: Files, copied: dict[str, str] | None) -> dict[str, str]:
    """dbt knows a model by its file's name, so a change follows the file to another folder."""
    arrived = [x for x in release if x.startswith(_MODELS) and x not in own | (copied or {})]
    if copied is None:  # only a model's own files can be told from the user's by their names
        models = {PurePosixPath(x).stem for x in arrived if x.endswith(".sql")}
        changed = [x for x in own if PurePosixPath(x).stem in models]
    else:
        mine = hashes(own)
        changed = [x for x in copied if mine.get(x) != copied[x] or x + THEIRS in own]
    found = {}
    for old in (x for x in changed if x.startswith(_MODELS) and x not in release):
        places = [x for x in arrived if x.endswith(f"/{PurePosixPath(old).name}")]
        if len(places) == 1:
            found[old] = places[0]
    return found


def _still_read(own: Files, changed: list[str], release: Files) -> list[str]:
    """The models that the release has dropped, but that the user's files read."""
    shipped = {PurePosixPath(x).name for x in (*release, *changed)}
    dropped = {
        path.stem: str(path)
        for path in map(PurePosixPath, own)
        if path.suffix == ".sql" and path.name not in shipped
    }
    readers = list(changed)
    for reader in readers:  # which grows, since a dropped model may read another
        names = (name.decode() for name in _REF.findall(own.get(reader, b"")))
        readers += [dropped.pop(name) for name in names if name in dropped]
    return readers[len(changed) :]


def compare(root: Path) -> Changes:
    require_project(root)
    own, release, copied = read(root), installed(), _recorded(root)
    moved = _moves(own, release, copied)
    unmerged = {moved.get(y := x.removesuffix(THEIRS), y) for x in own if x.endswith(THEIRS)}
    own = {moved.get(x, x): content for x, content in own.items() if not x.endswith(THEIRS)}
    mine, theirs = hashes(own), hashes(release)
    if copied is None:
        base = {name: theirs[name] for name in own if name in theirs}
    else:
        base = {moved.get(name, name): value for name, value in copied.items()}
    differing = sorted(name for name in mine | theirs if mine.get(name) != theirs.get(name))
    changed = [name for name in differing if mine.get(name) != base.get(name)]
    for name in _still_read(own, changed, release):  # it becomes one of the user's own
        del base[name]
        changed.append(name)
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
        moved=moved,
    )
