"""The folder that holds one system's archive, warehouse and reports.

For a home in a bucket, the folder is its mirror, which may lack old reports, the warehouse and the
canary's log. So `Home` is asked to list, fetch and remove those, and the disk is not.
"""

import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from memcensus.core import files
from memcensus.errors import InputError, StepError
from memcensus.storage import mirror, permissions, urls

WORK_KEPT_SECONDS = 2 * 86400


@dataclass(frozen=True)
class Home:
    root: Path

    def __str__(self) -> str:
        return str(self.url or self.root)

    @property
    def url(self) -> urls.Url | None:
        return urls.home_url(self.root)

    def _mirror(self, purpose: str = "") -> mirror.Mirror | None:
        return mirror.Mirror(self.root, url, purpose) if (url := self.url) else None

    def refresh(self, *, rows: bool = True, anew: bool = False) -> None:
        """Call it before reading a home that may be in a bucket. See `Mirror.pull`."""
        if copy := self._mirror():
            copy.pull(rows=rows, anew=anew)
            self.restrict()

    def not_downloaded(self) -> dict[Path, int]:
        """The sizes of the files that only the bucket has, as of the last refresh."""
        return mirror.not_downloaded(self.root) if self.url else {}

    def has(self, file: Path) -> bool:
        return file.is_file() or file in self.not_downloaded()

    def in_each_week(self, pattern: str) -> dict[Path, int]:
        """The sizes of the files that match in the folder of any week, oldest week first."""
        pattern = f"????-??-??/{pattern}"
        found = {k: x for k, x in self.not_downloaded().items() if k.match(f"reports/{pattern}")}
        for file in self.reports.glob(pattern):
            with suppress(FileNotFoundError):
                found[file] = file.stat().st_size
        return dict(sorted(found.items()))

    def fetch(self, path: Path) -> Path:
        """Have a file, or all of a folder, on this machine. What the home lacks stays absent."""
        if not path.is_file() and (copy := self._mirror()):
            copy.fetch(path)
        return path

    def remove(self, path: Path) -> None:
        """Delete a file or a folder, if there is one. Hold the lock."""
        with suppress(FileNotFoundError):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        if copy := self._mirror():
            copy.discard(path)

    def replace_folder(self, draft: Path, folder: Path) -> None:
        """Hold the lock."""
        files.replace_folder(draft, folder)
        if copy := self._mirror():
            copy.discard(folder)

    def send(self, purpose: str = "") -> None:
        """Send the changes to the bucket now, and not when the lock is released."""
        if copy := self._mirror(purpose):
            copy.push()

    def restrict(self) -> None:
        """Give the files that were just written the home's mode."""
        permissions.apply(self.root)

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

    def put_work(self, name: str, is_kept: Callable[[str], bool] = bool) -> None:
        """Make the bucket's work/NAME equal to this machine's. A local home needs nothing."""
        self.restrict()
        if copy := self._mirror():
            copy.put_folder(f"work/{name}", is_kept)

    def get_work(self, name: str) -> Path:
        """Make this machine's work/NAME equal to the bucket's, and give its path."""
        if copy := self._mirror():
            copy.get_folder(f"work/{name}")
        return self.work(name)

    def drop_work(self, name: str = "") -> None:
        """Delete work/NAME, or all of work/, here and in the bucket."""
        if copy := self._mirror():
            copy.bucket.delete(copy.bucket.listing(f"work/{name}".rstrip("/") + "/"))
        with suppress(FileNotFoundError):
            shutil.rmtree(self.work(name))

    @contextmanager
    def locked(self, purpose: str = "") -> Iterator[None]:
        """In a bucket, the mirror is brought up to date first, and its changes are sent last."""
        copy, file = self._mirror(purpose), self.root / f".{purpose}lock"
        permissions.establish(self.root)
        try:
            with copy.transaction() if copy else FileLock(file, timeout=mirror.WAIT_SECONDS):
                yield
        except Timeout:
            raise StepError(f"another run has held {self} for an hour") from None
        finally:
            self.restrict()

    def locked_here(self) -> AbstractContextManager[object]:
        """Against the other runs on this machine only."""
        return copy.lock if (copy := self._mirror()) else self.locked()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder on the home's disk. A home created only for it is removed too."""
        path = self.work(f"scratch-{uuid.uuid4().hex}")
        created = [parent for parent in path.parents if not parent.exists()]
        permissions.establish(self.root)
        try:
            path.mkdir(0o700, parents=True)
        except (NotADirectoryError, FileExistsError, PermissionError) as error:
            raise InputError(f"cannot use {self.root} as a home: {error.strerror}") from None
        try:
            yield path
        finally:
            shutil.rmtree(path, ignore_errors=True)
            if self.root in created and not self.archive.exists():
                for name in (".lock", permissions.RULE):
                    (self.root / name).unlink(missing_ok=True)
            for parent in created:
                # Where the home's folder is open, work/ stays, as it closes what runs write in it.
                with suppress(OSError):
                    if not self.archive.exists() or self.root.stat().st_mode & 0o077 == 0:
                        parent.rmdir()

    def clear_old_work(self, *, in_bucket: bool = True) -> None:
        """Delete old work folders. A failed run's is kept for a while, for debugging."""
        for path in (self.root / "work").glob("*"):
            with suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > WORK_KEPT_SECONDS:
                    shutil.rmtree(path, ignore_errors=True)
        if in_bucket and (copy := self._mirror()):
            listed, limit = copy.bucket.listing("work/"), time.time() - WORK_KEPT_SECONDS
            in_use = {name.split("/")[1] for name, x in listed.items() if x.modified > limit}
            copy.bucket.delete([name for name in listed if name.split("/")[1] not in in_use])
