"""The folder that holds one system's archive, warehouse and reports."""

import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from memcensus.errors import InputError, StepError

LOCK_WAIT_SECONDS = 3600
WORK_KEPT_SECONDS = 2 * 86400


@dataclass(frozen=True)
class Home:
    root: Path

    @property
    def archive(self) -> Path:
        return self.root / "archive"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse.duckdb"

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    def work(self, run_id: str) -> Path:
        """A run's own folder, so that two runs never build in one file."""
        return self.root / "work" / run_id

    @contextmanager
    def locked(self, purpose: str = "") -> Iterator[None]:
        try:
            with FileLock(self.root / f".{purpose}lock", timeout=LOCK_WAIT_SECONDS):
                yield
        except Timeout:
            raise StepError(f"another run has held {self.root} for an hour") from None

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder on the home's disk. A home created only for it is removed too."""
        path = self.work(f"scratch-{uuid.uuid4().hex}")
        created = [parent for parent in path.parents if not parent.exists()]
        try:
            path.mkdir(parents=True)
        except (NotADirectoryError, FileExistsError, PermissionError) as error:
            raise InputError(f"cannot use {self.root} as a home: {error.strerror}") from None
        try:
            yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)
            if self.root in created and not self.archive.exists():
                (self.root / ".lock").unlink(missing_ok=True)
            for parent in created:
                with suppress(OSError):
                    parent.rmdir()

    def clear_old_work(self) -> None:
        """Delete old work folders. A failed run's is kept for a while, for debugging."""
        for path in (self.root / "work").glob("*"):
            with suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > WORK_KEPT_SECONDS:
                    shutil.rmtree(path, ignore_errors=True)
