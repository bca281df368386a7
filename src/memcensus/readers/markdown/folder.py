"""Finding and reading the records under a folder."""

import errno
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from memcensus.config.store import Store
from memcensus.errors import InputError
from memcensus.readers.markdown import names, records
from memcensus.readers.markdown.records import Record

MAX_BYTES = 16_000_000


@dataclass
class Folder:
    records: list[Record] = field(default_factory=list)
    files: dict[str, Path] = field(default_factory=dict)
    index_file: Path | None = None
    # Why each of these paths was left out.
    skipped: dict[str, str] = field(default_factory=dict)
    # The caseless names of the files that are not Markdown. A wiki link may name one.
    other_names: set[str] = field(default_factory=set)


def is_ignored(path: str, settings: Store) -> bool:
    parts = path.split("/")
    if any(part.startswith(".") or part == "node_modules" for part in parts):
        return True
    return any(
        fnmatchcase("/".join(parts[:depth]), pattern.strip("/"))
        for pattern in settings.ignore
        for depth in range(1, len(parts) + 1)
    )


def is_index(path: str, settings: Store) -> bool:
    return names.composed(path) == names.composed(settings.index_file)


def read_folder(root: Path, settings: Store, encoding: str | None = None) -> Folder:
    try:
        os.scandir(root).close()
    except OSError as error:
        raise InputError(f"cannot read {root} as a folder of records: {error.strerror}") from None
    folder = Folder()
    found = dict(_walk(root, "", root.resolve(), settings, folder))
    for path in sorted(found):
        if is_index(path, settings):
            folder.index_file = found[path]
            continue
        item_id = names.composed(path)
        if item_id != path and (item_id in found or item_id in folder.files):
            folder.skipped[path] = "has the name of another file, in a different Unicode form"
        elif record := read_file(found[path], item_id, folder, encoding):
            folder.records.append(record)
    folder.records.sort(key=lambda record: record.item_id)
    return folder


def read_file(
    file: Path, item_id: str, folder: Folder, encoding: str | None = None
) -> Record | None:
    try:
        with file.open("rb") as stream:
            if os.fstat(stream.fileno()).st_size > MAX_BYTES:
                folder.skipped[item_id] = f"is over {MAX_BYTES // 10**6} MB"
                return None
            data = stream.read()
    except OSError as error:
        folder.skipped[item_id] = f"cannot be read: {error.strerror}"
        return None
    folder.files[item_id] = file
    return records.parse(item_id, data, encoding)


def _walk(
    here: Path, prefix: str, root: Path, settings: Store, folder: Folder
) -> Iterator[tuple[str, Path]]:
    skipped = folder.skipped
    try:
        entries = list(os.scandir(here))
    except OSError as error:
        skipped[names.composed(prefix)] = f"cannot be read: {error.strerror}"
        return
    for entry in entries:
        path, file = prefix + entry.name, here / entry.name
        if is_ignored(path, settings):
            continue
        if entry.is_symlink() and (reason := _refuse_link(file, root)):
            skipped[names.composed(path)] = reason
        elif entry.is_dir(follow_symlinks=False):
            yield from _walk(file, path + "/", root, settings, folder)
        elif names.is_markdown(path) or is_index(path, settings):
            if entry.is_file():
                yield path, file
            else:
                skipped[names.composed(path)] = "is not a regular file"
        else:
            folder.other_names.add(names.caseless(entry.name))


def _refuse_link(link: Path, root: Path) -> str | None:
    """Only a link to a file outside the store is followed, so no record is read twice."""
    try:
        target = Path(os.path.realpath(link, strict=True))
    except OSError as error:
        if error.errno == errno.ELOOP:
            return "is a symbolic link that loops"
        return "is a symbolic link to nothing" if names.is_markdown(link.name) else None
    if target.is_dir():
        if link.parent.resolve().is_relative_to(target):
            return "is a symbolic link that loops"
        return "is a symbolic link to a folder, which is not followed"
    if names.is_markdown(link.name) and target.is_relative_to(root):
        return "is a symbolic link to another file of the store"
    return None
