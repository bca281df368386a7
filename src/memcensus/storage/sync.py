"""Local copies of objects, with a ledger that tells which side has changed since.

A copy is whole, or it is not there: the ledger alone knows of an object that was not downloaded.
"""

import json
import os
import shutil
import uuid
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memcensus.core import files
from memcensus.storage.bucket import Bucket, Entry, in_parallel

_LEDGER = "copies.json"


class Line(NamedTuple):
    etag: str
    size: int
    modified: float
    # The local file when it was last copied in either direction. None if it never was.
    stamp: str | None = None


def ledger(state: Path) -> dict[str, Line]:
    with suppress(OSError, ValueError, TypeError, AttributeError):  # a pull makes it again
        return {name: Line(*x) for name, x in json.loads((state / _LEDGER).read_bytes()).items()}
    return {}


def names_in(root: Path, folders: Iterable[str], *, hidden: bool = False) -> set[str]:
    """The files at any depth in these folders, by their names below the root."""
    found = (
        Path(parent, name).relative_to(root).as_posix()
        for folder in folders
        for parent, _, names in os.walk(root / folder)
        for name in names
    )
    return {name for name in found if hidden or "/." not in f"/{name}"}


class Copies:
    """`state` is a folder for the ledger and for downloads. One process at a time may use it."""

    def __init__(
        self, bucket: Bucket, root: Path, state: Path, adapt: Callable[[Path], None] | None = None
    ) -> None:
        self.bucket, self.root, self._state, self._adapt = bucket, root, state, adapt
        self.lines = ledger(state)
        self._saved = dict(self.lines)

    def close(self) -> None:
        shutil.rmtree(self._state / "drafts", ignore_errors=True)
        if self.lines != self._saved:
            files.write_atomically(self._state / _LEDGER, json.dumps(self.lines))

    def _stamp(self, name: str) -> str | None:
        with suppress(OSError):
            facts = (self.root / name).stat()
            return f"{facts.st_ino} {facts.st_size} {facts.st_mtime_ns}"
        return None

    def is_changed(self, name: str) -> bool:
        """Whether it was written or deleted on this side."""
        return name not in self.lines or self.lines[name].stamp != self._stamp(name)

    def is_current(self, name: str, entry: Entry) -> bool:
        return not self.is_changed(name) and self.lines[name].etag == entry.etag

    def note(self, name: str, etag: str) -> None:
        facts = (self.root / name).stat()
        self.lines[name] = Line(etag, facts.st_size, facts.st_mtime, self._stamp(name))

    def place(self, name: str, etag: str, fill: Callable[[Path], object]) -> None:
        # In a folder of its own, as DuckDB names a database after its file.
        (folder := self._state / "drafts" / uuid.uuid4().hex).mkdir(parents=True)
        fill(draft := folder / Path(name).name)
        if self._adapt:
            self._adapt(draft)
        files.move_into_place(draft, self.root / name)
        self.note(name, etag)

    def _remove(self, name: str) -> None:
        self.lines.pop(name, None)
        (self.root / name).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (self.root / parent).rmdir()

    def get(self, names: Iterable[str]) -> None:
        """Each gets the ETag of the earlier listing, so the next pull sees a change since then."""

        def download(name: str, draft: Path) -> None:
            self.bucket.get(name, draft)
            os.utime(draft, (self.lines[name].modified,) * 2)  # some sources date an item by it

        def unless_gone(name: str) -> str | None:
            with suppress(FileNotFoundError):
                self.place(name, self.lines[name].etag, partial(download, name))
                return None
            return name

        for name in filter(None, in_parallel(unless_gone, names)):
            self._remove(name)

    def pull(
        self,
        there: Mapping[str, Entry],
        here: Collection[str],
        is_needed: Callable[[str], bool] = lambda _: True,
    ) -> None:
        """Make this side match, without downloading what is not needed now."""
        stale = {name: Line(*x) for name, x in there.items() if not self.is_current(name, x)}
        for name in here:
            if name not in there or (name in stale and not is_needed(name)):
                self._remove(name)
        self.lines |= stale
        self.get([x for x in there if not self.lines[x].stamp and is_needed(x)])

    def put(self, names: Iterable[str]) -> None:
        in_parallel(lambda x: self.note(x, self.bucket.put(x, self.root / x)), names)

    def delete(self, names: Collection[str]) -> None:
        self.bucket.delete(names)
        for name in names:
            self.lines.pop(name, None)
