"""The folder's files: appending to this process's own, and keeping all within the limit."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from pathlib import Path

_PREFIX, _SUFFIX = "memcensus-", ".jsonl"
# An empty file, whose name says how new the newest deleted line may have been.
_DELETED_UNTIL = "memcensus-deleted-until-"
# An empty file, which tells every later process that the application writes in conversations.
_OWN_WRITES = "memcensus-application-writes"
_BLOCK = 4096
READERS = "MEMCENSUS_RECORDER_READERS"
FILE_MODES = {"owner": 0o600, "group": 0o640, "everyone": 0o644}


class Files:
    """No descriptor stays open, so a fork or a daemon that closes them all does no harm."""

    def __init__(self, folder: Path, run: str, limit: int, mode: int) -> None:
        self.limit = limit
        self._mode = mode
        self._folder = folder
        self._run = run
        self._number = 0
        self._path: Path | None = None
        self._size = 0
        self._written_at = 0.0
        self._allowance = 0

    @property
    def step(self) -> int:
        """How much a process writes before it looks at the folder's size again."""
        return self.limit // 1024

    @property
    def largest_file(self) -> int:
        return self.limit // 32

    def append(self, lines: bytes) -> None:
        """Write all of the lines, or none and raise OSError."""
        if len(lines) > self._allowance:
            self._allowance = 0
            self._make_room(len(lines))
            self._allowance = max(self.step, len(lines))
        self._allowance -= len(lines)
        if self._size + len(lines) > self.largest_file:
            self._path = None
        try:
            self._write(lines)
        except FileNotFoundError:
            # Another process's rotation took the file, or someone removed the folder.
            if self._path and self._size:
                self._mark_deleted(self._written_at)
            self._path = None
            self._write(lines)

    def share_own_writes(self, is_seen: bool) -> bool:
        """Whether this process or another has seen such a write."""
        if not (is_marked := (self._folder / _OWN_WRITES).exists()) and is_seen:
            self._create(_OWN_WRITES)
        return is_seen or is_marked

    def _create(self, name: str) -> Path:
        """Nothing is ever more open than its mode, and the umask does not narrow that."""
        folder_mode = self._mode | (self._mode & 0o444) >> 2
        for folder in reversed(
            [x for x in (self._folder, *self._folder.parents) if not x.exists()]
        ):
            folder.mkdir(folder_mode, exist_ok=True)
            with suppress(OSError):  # some file systems have no modes
                folder.chmod(folder.stat().st_mode | folder_mode)
        path = self._folder / name
        path.touch(self._mode)
        with suppress(OSError):
            path.chmod(self._mode)
        return path

    def _new_file(self) -> Path:
        self._number += 1
        began = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime(time.time()))
        path = self._create(f"{_PREFIX}{began}-{self._run}-{self._number:06d}{_SUFFIX}")
        self._size, self._allowance = 0, self._allowance - _BLOCK
        return path

    def _write(self, lines: bytes) -> None:
        path = self._path = self._path or self._new_file()
        with path.open("r+b", buffering=0) as file:
            file.seek(0, os.SEEK_END)
            size, rest = file.tell(), memoryview(lines)
            try:
                while rest:
                    rest = rest[file.write(rest) :]
            except OSError:
                with suppress(OSError):
                    file.truncate(size)
                raise
        # If it was deleted meanwhile the lines are written again. The audit counts each once.
        path.stat()
        self._size, self._written_at = size + len(lines), time.time()

    def _make_room(self, needed: int) -> None:
        """Delete the oldest files. An eighth of the limit is left for other processes' steps."""
        files = []
        for path in self._folder.glob(f"{_PREFIX}*{_SUFFIX}"):
            with suppress(FileNotFoundError):
                status = path.stat()
                files.append((status.st_mtime, (status.st_size // _BLOCK + 1) * _BLOCK, path))
        excess = sum(size for _, size, _ in files) + needed - self.limit * 7 // 8
        for _, size, path in sorted(files):
            if excess <= 0:
                break
            excess -= size
            with suppress(FileNotFoundError):
                # Once it is renamed its writer adds nothing, so its time is final.
                taken = path.rename(path.with_stem(f"{path.stem.removesuffix('-old')}-old"))
                self._mark_deleted(taken.stat().st_mtime)
                taken.unlink()

    def _mark_deleted(self, until: float) -> None:
        self._create(f"{_DELETED_UNTIL}{int(until * 1e6):017d}")
        for older in sorted(self._folder.glob(f"{_DELETED_UNTIL}*"))[:-1]:
            older.unlink(missing_ok=True)
