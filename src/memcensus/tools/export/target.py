"""Where an export may be written."""

import csv
import fnmatch
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from memcensus.config import Config
from memcensus.errors import InputError
from memcensus.storage.home import Home

FORMATS = ("csv", "parquet")
_SUFFIXES = {".csv": "csv", ".parquet": "parquet", ".pq": "parquet"}


def format_of(asked: str | None, output: Path | None) -> str:
    implied = _SUFFIXES.get(output.suffix.lower()) if output else None
    asked = asked and asked.lower()
    if asked and asked not in FORMATS:
        raise InputError(f"--format is csv or parquet, not {asked!r}")
    if asked and implied and asked != implied:
        raise InputError(f"--format {asked} does not agree with the name {output}")
    if output and not (asked or implied):
        raise InputError(f"{output} ends in neither .csv nor .parquet, so give --format")
    if asked == "parquet" and not output:
        raise InputError("Parquet needs a file; give --output")
    return asked or implied or "csv"


def checked(output: Path, config: Config, columns: list[str], force: bool) -> Path:
    """The resolved output path. Refuses one that memcensus reads or manages."""
    path = output.expanduser().resolve()
    for what, kept in _protected_paths(config):
        kept = kept.resolve()
        if path.is_relative_to(kept) or fnmatch.fnmatchcase(
            str(path), str(kept).replace("**/", "*")
        ):
            raise InputError(f"will not write {output}, which is in {what}; choose another place")
    if any(x.name == "archive" and (x / "manifest.json").exists() for x in path.parents):
        raise InputError(f"will not write {output}, which is in an archive; choose another place")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {output}: the folder {path.parent} does not exist")
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {output}: it is not a plain file")
    # The archive does not record where its sources are, so any other file could be one.
    if path.exists() and path.stat().st_size and not force and _columns(path) != _untitled(columns):
        raise InputError(f"{output} is not an earlier export of this mart; --force replaces it")
    return path


def _protected_paths(config: Config) -> Iterator[tuple[str, Path]]:
    home = Home(config.home)
    yield "the archive", home.archive
    for path in (home.warehouse, home.reports, home.cache, home.root / "work"):
        yield "the home's own files", path
    for each in config.read_paths():
        yield f"the source {each}", each


def _untitled(columns: list[str]) -> list[str]:
    return [name for name in columns if name != "title"]


def _columns(path: Path) -> list[str] | None:
    with suppress(pa.ArrowException, OSError):
        return _untitled(pq.read_schema(path).names)
    with suppress(OSError, csv.Error), path.open(encoding="utf-8-sig", errors="replace") as stream:
        return _untitled(next(csv.reader([stream.readline(100_000)])))
    return None
