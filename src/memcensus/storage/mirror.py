"""The local mirror of a home in a bucket. The bucket is the truth, and the mirror a cache of it.

`pull` downloads what every run reads. Old reports and the warehouse get placeholders, which have
the right names and sizes, so code that reads one calls `fetched` first. Writers work on the mirror
inside `transaction`, which sends what they changed.
"""

import json
import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from memcensus.core import files
from memcensus.errors import InputError, StepError
from memcensus.storage import copies, lease, permissions, urls
from memcensus.storage.bucket import Bucket, Entry, Overtaken, in_parallel

WAIT_SECONDS = 3600
MANIFEST, _SPARE = "archive/manifest.json", "archive/manifest.spare.json"
WAREHOUSE = "warehouse.duckdb"
ALERTS = "alerts"
# By lock: the folders, and the single files, that it guards.
KEPT = {
    "": (("archive", "reports"), (WAREHOUSE, "canary.jsonl", "cache/serve-rollup")),
    ALERTS: (("alerts",), ("alerts.json",)),
}
_ALWAYS_READ = re.compile(r"archive/(?!damaged/).*|.*/summary\.json|reports/lineage/.*|cache/.*")
_STATE = ".mirror"
_ATTEMPTS = 5
_T = TypeVar("_T")
# The transactions in progress: by mirror and lock, the function that renews its lease.
_leases: ContextVar[dict[tuple[Path, str], Callable[[], None]]] = ContextVar("leases")


def listing(bucket: Bucket, purpose: str) -> dict[str, Entry]:
    folders, single = KEPT[purpose]
    starts = tuple(f"{folder}/" for folder in folders)
    return {
        name: entry
        for part in in_parallel(bucket.listing, (*starts, *single))
        for name, entry in part.items()
        if (name in single or name.startswith(starts)) and "/." not in name
    }


def local_names(root: Path, purpose: str) -> set[str]:
    folders, single = KEPT[purpose]
    return copies.names_in(root, folders) | {name for name in single if (root / name).is_file()}


def _forgotten(manifest: Path) -> object:
    with suppress(OSError, ValueError, LookupError, TypeError):
        data = json.loads(manifest.read_bytes())
        return data["forgotten"], data.get("pseudonyms", [])
    return None


def _turn(name: str) -> int:
    """When a file is sent. report.json makes a week published, so it follows the week's pages."""
    if name.endswith("/summary.json") or name == "reports/index.html":
        return 2
    return 1 if name.endswith("/report.json") else 0


class Mirror:
    def __init__(self, root: Path, url: urls.Url, purpose: str = "") -> None:
        self.root, self.bucket, self._purpose = root, Bucket(url), purpose
        self._state = root / _STATE / (purpose or "home")
        private_folder(root.parent)
        permissions.establish(root, "owner")
        self.lock = FileLock(root / f".{purpose}lock", WAIT_SECONDS, is_singleton=True)

    def _adapt(self, file: Path) -> None:
        if file.name == WAREHOUSE:
            from memcensus.storage import archive_views  # which imports DuckDB

            archive_views.point_at(file, self.root / "archive")

    @contextmanager
    def _copies(self) -> Iterator[copies.Copies]:
        with self.lock, copies.opened(self.bucket, self.root, self._state, self._adapt) as held:
            yield held

    def pull(self, *, rows: bool = True, anew: bool = False) -> None:
        """Without `rows`, Parquet files stay in the bucket. `anew` trusts no earlier download."""
        with self._copies() as held:
            there, manifest = listing(self.bucket, self._purpose), None
            if anew:
                held.lines = {k: v for k, v in held.lines.items() if not k.startswith("archive/")}
            if MANIFEST in there and not held.is_current(MANIFEST, there[MANIFEST]):
                manifest = held.downloaded(MANIFEST)
                # A listing that is later than the manifest has all of its files.
                there = listing(self.bucket, self._purpose)
            if manifest and _forgotten(self.root / MANIFEST) not in (None, _forgotten(manifest[0])):
                self._drop_derived()
            here = local_names(self.root, self._purpose) | set(held.lines)
            skipped = {x for x in there if x == MANIFEST or (x.endswith(".parquet") and not rows)}
            held.pull(
                {name: entry for name, entry in there.items() if name not in skipped},
                here - skipped,
                lambda name: bool(self._purpose or _ALWAYS_READ.fullmatch(name)),
            )
            if manifest:
                held.place(MANIFEST, *manifest)

    def _drop_derived(self) -> None:
        """Another machine ran `forget`, and these may hold the text."""
        for folder in (self.root / "work").glob("*"):
            if not folder.name.startswith("scratch-"):
                shutil.rmtree(folder, ignore_errors=True)
        # Whoever holds that lock has the bucket's version already.
        with suppress(Timeout), FileLock(self.root / f".{ALERTS}lock", timeout=0):
            (self.root / "alerts.json").unlink(missing_ok=True)

    def fetch(self, path: Path) -> None:
        """Fill the placeholder at a path, or those in a folder."""
        start = f"{path.relative_to(self.root).as_posix()}/"
        with self._copies() as held:
            lacking = (name for name, line in held.lines.items() if not line.is_whole)
            held.get([x for x in lacking if f"{x}/".startswith(start) and not held.is_changed(x)])

    def push(self) -> None:
        if not (renew := _leases.get({}).get((self.root, self._purpose))):
            raise StepError(f"{self.bucket.url} is not locked by this run")
        with self._copies() as held:
            here = local_names(self.root, self._purpose)
            changed, gone = set(filter(held.is_changed, here)), set(held.lines) - here
            commits = [name for name in (_SPARE, MANIFEST) if name in changed]
            for turn in sorted({_turn(name) for name in changed.difference(commits)}):
                renew()
                held.put([name for name in changed.difference(commits) if _turn(name) == turn])
            if commits or gone:
                renew()
            for name in commits:
                etag = held.lines[name].etag if name in held.lines else None
                held.note(name, self.bucket.swap(name, (self.root / name).read_bytes(), etag))
            held.delete(gone)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """After an error nothing more is sent, and the next pull undoes the local changes."""
        with self.lock:
            if not (name := self._state / "holder").exists():
                files.write_atomically(name, uuid.uuid4().hex)
            lock = f".{self._purpose}lock"
            with lease.held(self.bucket, lock, name.read_text(), WAIT_SECONDS) as renew:
                token = _leases.set(_leases.get({}) | {(self.root, self._purpose): renew})
                try:
                    self.pull()
                    yield
                    self.push()
                finally:
                    _leases.reset(token)

    def _work(self, name: str) -> AbstractContextManager[copies.Copies]:
        return copies.opened(self.bucket, self.root, self.root / name / _STATE, self._adapt)

    def put_folder(self, name: str, is_kept: Callable[[str], bool]) -> None:
        with self._work(name) as held:
            there = self.bucket.listing(f"{name}/")
            here = {x for x in copies.names_in(self.root, [name]) if is_kept(x[len(name) + 1 :])}
            held.delete(set(there) - here)
            held.put([x for x in here if x not in there or not held.is_current(x, there[x])])

    def get_folder(self, name: str) -> None:
        with self.lock, self._work(name) as held:
            held.pull(self.bucket.listing(f"{name}/"), copies.names_in(self.root, [name]))


def private_folder(folder: Path) -> None:
    """Copies are for this user only, as the bucket may be."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
    except OSError as error:
        raise InputError(
            f"cannot use {folder.parent} as a cache: {error.strerror}; set MEMCENSUS_CACHE"
        ) from None


def of(path: Path, purpose: str = "") -> Mirror | None:
    """The mirror that a path is in. None for a path in a local home."""
    root = urls.mirror_of(path)
    url = root and urls.home_url(root)
    return Mirror(root, url, purpose) if root and url else None


def fetched(path: Path) -> Path:
    """A file or folder of any home, with its content."""
    if mirror := of(path):
        mirror.fetch(path)
    return path


def send(path: Path, purpose: str = "") -> None:
    """Send the changes to a path's home now, and not at the end of the transaction."""
    if mirror := of(path, purpose):
        mirror.push()


def redone(write: Callable[[], _T]) -> _T:
    """A writer that was overtaken, as after a long pause, reads again and redoes its work."""
    for _ in range(_ATTEMPTS - 1):
        with suppress(Overtaken):
            return write()
    return write()
