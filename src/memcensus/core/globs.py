"""Expanding a folder or a glob pattern into files."""

# Path's tests raise in a folder that may not be searched, where those of os.path say no.
# ruff: noqa: PTH110, PTH112, PTH113, PTH114

import os
import re
from pathlib import Path
from typing import NamedTuple

from memcensus.errors import InputError

DATA_SUFFIX = r"\.(csv|tsv|json|jsonl|ndjson|parquet|xlsx)"
# Rotation adds a number or a date, as in serves.jsonl.1 or serves.csv-20260105.gz.
_DATA_FILE = re.compile(rf"{DATA_SUFFIX}([.-][\d_T-]+)?(\.gz)?$", re.I)


class Contents(NamedTuple):
    """Each key is a name below the folder, or below the fixed part of the pattern."""

    files: dict[str, Path]
    # The reason for each entry that is not among the files.
    left_out: dict[str, str]
    # Those of them that may hide data.
    unopened: list[str]


def is_pattern(path: Path) -> bool:
    return any(mark in str(path) for mark in "*?[")


def has_data_name(file: Path) -> bool:
    return bool(_DATA_FILE.search(file.name))


def matches(path: Path) -> dict[str, Path]:
    """A pattern's files, or those of a folder that are named as data."""
    files = contents(path).files
    return {name: x for name, x in files.items() if has_data_name(x)} if path.is_dir() else files


def contents(path: Path) -> Contents:
    """Everything in a folder, or that a pattern matches, but for a memcensus home."""
    if path.is_dir():
        base, entries = path, _walk(path)
    else:
        # Folders that exist are taken as they are, even with brackets in their names.
        base = next(parent for parent in path.parents if parent.is_dir())
        entries = _glob(base, path)
    # Hidden files and Excel's lock files are never data, unless the pattern asks for them.
    asks_for_hidden = any(part.startswith(".") for part in path.relative_to(base).parts)
    found = Contents({}, {}, [])
    for entry in sorted(entries):
        relative = entry.relative_to(base)
        name = relative.as_posix()
        if not asks_for_hidden and any(map(_is_hidden, relative.parts)):
            found.left_out[name] = "is a lock file" if entry.name[0] == "~" else "is hidden"
        elif os.path.isfile(entry):
            found.files[name] = entry
        elif not os.path.isdir(entry):
            is_there = os.path.exists(entry)
            found.left_out[name] = "is not a regular file" if is_there else "cannot be opened"
            found.unopened.extend([] if is_there else [name])
        elif not entry.is_symlink():
            found.left_out[name] = "is a folder that cannot be opened"
            found.unopened.append(name)
        else:
            found.left_out[name] = "is a link to a folder, which is not followed"
            found.unopened.extend([] if entry.resolve().is_relative_to(base.resolve()) else [name])
    return found


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$"))


def _is_home(folder: Path) -> bool:
    """A home among the data is skipped, or its archive would be read as a source."""
    return os.path.exists(folder / "archive" / "manifest.json")


def _walk(base: Path) -> list[Path]:
    """The files, and the folders that are not entered."""
    found: list[Path] = []
    errors: list[OSError] = []
    for parent, folders, files in os.walk(base, onerror=errors.append):
        below = [x for name in folders if not _is_home(x := Path(parent, name))]
        closed = {x for x in below if _is_hidden(x.name) or os.path.islink(x)}
        folders[:] = [x.name for x in below if x not in closed]
        found += [*closed, *(Path(parent, name) for name in files)]
    return found + [Path(error.filename) for error in errors]


def _glob(base: Path, pattern: Path) -> list[Path]:
    try:
        found = [x for x in base.glob(str(pattern.relative_to(base))) if not os.path.isdir(x)]
    except ValueError as error:
        raise InputError(f"{pattern} is not a usable pattern: {error}") from None
    folders = {parent for file in found for parent in file.parents if base in parent.parents}
    homes = set(filter(_is_home, folders))
    return [file for file in found if homes.isdisjoint(file.parents)]
