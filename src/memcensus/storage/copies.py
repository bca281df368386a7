"""Local copies of objects, with a ledger that tells which side has changed since."""

import json
import os
import shutil
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from memcensus.storage.bucket import Bucket, Entry, in_parallel


class _Line(NamedTuple):
    etag: str
    stamp: str | None
    # Otherwise the file is a placeholder: it has the object's size, and none of its content.
    is_whole: bool = True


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
    def __init__(
        self, bucket: Bucket, root: Path, drafts: Path, adapt: Callable[[Path], None] | None
    ) -> None:
        self.bucket, self.root, self._drafts, self._adapt = bucket, root, drafts, adapt
        self.lines: dict[str, _Line] = {}

    def _stamp(self, name: str) -> str | None:
        with suppress(OSError):
            facts = (self.root / name).stat()
            return f"{facts.st_ino} {facts.st_size} {facts.st_mtime_ns}"
        return None

    def is_changed(self, name: str) -> bool:
        """On this side, since it was last copied in either direction."""
        return name not in self.lines or self.lines[name].stamp != self._stamp(name)

    def is_current(self, name: str, entry: Entry) -> bool:
        return not self.is_changed(name) and self.lines[name].etag == entry.etag

    def note(self, name: str, etag: str, *, is_whole: bool = True) -> None:
        self.lines[name] = _Line(etag, self._stamp(name), is_whole)

    def _draft(self, name: str) -> Path:
        (folder := self._drafts / uuid.uuid4().hex).mkdir(parents=True)
        return folder / Path(name).name  # DuckDB names a database after its file

    def downloaded(self, name: str) -> tuple[Path, str] | None:
        """A draft for `place`, and its ETag. None if the object is gone."""
        draft = self._draft(name)
        try:
            with draft.open("wb") as stream:
                etag, _ = self.bucket.download(name, stream)
                stream.flush()
                os.fsync(stream.fileno())
        except FileNotFoundError:
            return None
        if self._adapt:
            self._adapt(draft)
        return draft, etag

    def place(self, name: str, draft: Path, etag: str, *, is_whole: bool = True) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        draft.replace(self.root / name)
        self.note(name, etag, is_whole=is_whole)

    def remove(self, name: str) -> None:
        self.lines.pop(name, None)
        (self.root / name).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (self.root / parent).rmdir()

    def get(self, names: Iterable[str]) -> None:
        def one(name: str) -> None:
            found = self.downloaded(name)
            self.place(name, *found) if found else self.remove(name)

        in_parallel(one, names)

    def pull(
        self,
        there: Mapping[str, Entry],
        here: Collection[str],
        is_needed: Callable[[str], bool] = lambda _: True,
    ) -> list[str]:
        """Make this side match. Gives the names that were downloaded; others get placeholders."""
        for name in set(here) - set(there):
            self.remove(name)
        wanted = []
        for name, entry in there.items():
            is_current = self.is_current(name, entry)
            if is_needed(name):
                wanted += [] if is_current and self.lines[name].is_whole else [name]
            elif not is_current:
                with (draft := self._draft(name)).open("wb") as stream:
                    stream.truncate(entry.size)
                self.place(name, draft, entry.etag, is_whole=False)
        self.get(wanted)
        return wanted

    def put(self, names: Iterable[str]) -> None:
        in_parallel(lambda x: self.note(x, self.bucket.upload(x, self.root / x)), names)

    def delete(self, names: Collection[str]) -> None:
        self.bucket.delete(names)
        for name in names:
            self.lines.pop(name, None)


@contextmanager
def opened(
    bucket: Bucket, root: Path, state: Path, adapt: Callable[[Path], None] | None = None
) -> Iterator[Copies]:
    """`state` is a folder for the ledger and for downloads. One process at a time may use it."""
    ledger, drafts = state / "ledger.json", state / "drafts"
    copies = Copies(bucket, root, drafts, adapt)
    with suppress(OSError, ValueError, TypeError, AttributeError):  # it only saves downloads
        copies.lines = {name: _Line(*x) for name, x in json.loads(ledger.read_bytes()).items()}
    before = dict(copies.lines)
    try:
        yield copies
    finally:
        if copies.lines != before:
            drafts.mkdir(parents=True, exist_ok=True)
            (drafts / ledger.name).write_text(json.dumps(copies.lines))
            (drafts / ledger.name).replace(ledger)
        shutil.rmtree(drafts, ignore_errors=True)
