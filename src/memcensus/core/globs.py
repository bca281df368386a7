"""Expanding a folder or a glob pattern into files."""

import re
from pathlib import Path

from memcensus.errors import InputError

# Rotation adds a number or a date, as in serves.jsonl.1 or serves.csv-20260105.gz.
_DATA_FILE = re.compile(r"\.(csv|tsv|json|jsonl|ndjson|parquet|xlsx)([.-][\d_T-]+)?(\.gz)?$", re.I)


def is_pattern(path: Path) -> bool:
    return any(mark in str(path) for mark in "*?[")


def matches(path: Path) -> dict[str, Path]:
    """Files by their name below the folder, or below the fixed part of the pattern."""
    if path.is_dir():
        base = path
        found = [file for file in path.rglob("*") if _DATA_FILE.search(file.name)]
    else:
        # Folders that exist are taken as they are, even with brackets in their names.
        base = next(parent for parent in path.parents if parent.is_dir())
        try:
            found = list(base.glob(str(path.relative_to(base))))
        except ValueError as error:
            raise InputError(f"{path} is not a usable pattern: {error}") from None
    # Skip any memcensus home among the data, or its archive would be read as a source.
    folders = {parent for file in found for parent in file.parents if base in parent.parents}
    homes = {folder for folder in folders if (folder / "archive" / "manifest.json").exists()}
    found = [file for file in sorted(found) if file.is_file() and homes.isdisjoint(file.parents)]
    named = {file.relative_to(base): file for file in found}
    # Hidden files and Excel's lock files are never data, unless the pattern asks for them.
    asked = {part[:1] for part in path.relative_to(base).parts}
    return {
        name.as_posix(): file
        for name, file in named.items()
        if "." in asked or not any(part.startswith((".", "~$")) for part in name.parts)
    }
