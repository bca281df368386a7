"""The local mirror of a home in a bucket. The bucket is the truth, and the mirror a cache of it.

`pull` downloads what every run reads, and `fetch` an old report or the warehouse. Writers work on
the mirror inside `transaction`, which sends what they changed.
"""

import json
import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from filelock import FileLock, Timeout

from memcensus.core import files
from memcensus.errors import InputError, StepError
from memcensus.storage import lease, permissions, sync, urls
from memcensus.storage.bucket import Bucket, Entry, in_parallel

WAIT_SECONDS = 3600
MANIFEST, _SPARE = "archive/manifest.json", "archive/manifest.spare.json"
WAREHOUSE = "warehouse.duckdb"
ALERTS = "alerts"
# By lock: the folders, and the single files, that it guards.
KEPT = {
    "": (("archive", "reports"), (WAREHOUSE, "canary.jsonl", "cache/serve-rollup")),
    ALERTS: (("alerts",), ("alerts.json",)),
}
_ALWAYS_READ = re.compile(r"(alerts|archive/|cache/|reports/lineage/).*|.*/summary\.json")
_STATE = ".mirror"
# The transactions in progress: by mirror and lock, the function that renews its lease.
_leases: ContextVar[dict[tuple[Path, str], Callable[[], None]]] = ContextVar("leases")


def local_names(root: Path, purpose: str) -> set[str]:
    folders, single = KEPT[purpose]
    return sync.names_in(root, folders) | {name for name in single if (root / name).is_file()}


def _forgotten(manifest: Callable[[], bytes]) -> object:
    with suppress(OSError, ValueError, LookupError, TypeError):
        data = json.loads(manifest())
        return data["forgotten"], data.get("pseudonyms", [])
    return None


def not_downloaded(root: Path) -> dict[Path, int]:
    lines = sync.ledger(root / _STATE / "home").items()
    return {root / name: line.size for name, line in lines if line.stamp is None}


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

    def _opened(self, state: Path) -> AbstractContextManager[sync.Copies]:
        return closing(sync.Copies(self.bucket, self.root, state, self._adapt))

    @contextmanager
    def _copies(self) -> Iterator[sync.Copies]:
        with self.lock, self._opened(self._state) as held:
            yield held

    def _listing(self) -> dict[str, Entry]:
        folders, single = KEPT[self._purpose]
        starts = tuple(f"{folder}/" for folder in folders)
        return {
            name: entry
            for part in in_parallel(self.bucket.listing, (*starts, *single))
            for name, entry in part.items()
            if (name in single or name.startswith(starts)) and "/." not in name
        }

    def pull(self, *, rows: bool = True, anew: bool = False) -> None:
        """Without `rows`, Parquet files stay in the bucket. `anew` trusts no earlier download."""
        with self._copies() as held:
            there, manifest = self._listing(), None
            if anew:
                held.lines = {k: v for k, v in held.lines.items() if not k.startswith("archive/")}
            if MANIFEST in there and not held.is_current(MANIFEST, there[MANIFEST]):
                with suppress(FileNotFoundError):
                    manifest = self.bucket.read(MANIFEST)
                # A listing that is later than the manifest has all of its files.
                there = self._listing()
            here = local_names(self.root, self._purpose) | set(held.lines)
            if there.pop(MANIFEST, None):
                here.discard(MANIFEST)
            before = manifest and _forgotten((self.root / MANIFEST).read_bytes)
            if manifest and before not in (None, _forgotten(lambda: manifest.content)):
                self._drop_derived()
            held.pull(
                there,
                here,
                lambda x: bool(_ALWAYS_READ.fullmatch(x)) and (rows or ".parquet" not in x),
            )
            if manifest:
                held.place(MANIFEST, manifest.etag, lambda x: x.write_bytes(manifest.content))

    def _drop_derived(self) -> None:
        """Another machine ran `forget`, and these may hold the text."""
        for folder in (self.root / "work").glob("*"):
            if not folder.name.startswith("scratch-"):
                shutil.rmtree(folder, ignore_errors=True)
        # Whoever holds that lock has the bucket's version already.
        with suppress(Timeout), FileLock(self.root / f".{ALERTS}lock", timeout=0):
            (self.root / "alerts.json").unlink(missing_ok=True)

    def _absent(self, held: sync.Copies, path: Path) -> list[str]:
        """The file, or those in the folder, that only the bucket has."""
        absent = (x for x, line in held.lines.items() if line.stamp is None)
        below = (x for x in absent if f"{self.root}/{x}/".startswith(f"{path}/"))
        return [x for x in below if not held.is_changed(x)]

    def fetch(self, path: Path) -> None:
        with self._copies() as held:
            held.get(self._absent(held, path))

    def discard(self, path: Path) -> None:
        """Have `push` delete what `fetch` would bring."""
        with self._copies() as held:
            for name in self._absent(held, path):
                held.lines[name] = held.lines[name]._replace(stamp="deleted")

    def push(self) -> None:
        if not (renew := _leases.get({}).get((self.root, self._purpose))):
            raise StepError(f"{self.bucket.url} is not locked by this run")
        with self._copies() as held:
            here = local_names(self.root, self._purpose)
            changed = set(filter(held.is_changed, here))
            gone = set(filter(held.is_changed, set(held.lines) - here))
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

    def put_folder(self, name: str, is_kept: Callable[[str], bool]) -> None:
        with self._opened(self.root / name / _STATE) as held:
            there = self.bucket.listing(f"{name}/")
            here = {x for x in sync.names_in(self.root, [name]) if is_kept(x[len(name) + 1 :])}
            held.delete(set(there) - here)
            held.put([x for x in here if x not in there or not held.is_current(x, there[x])])

    def get_folder(self, name: str) -> None:
        with self.lock, self._opened(self.root / name / _STATE) as held:
            held.pull(self.bucket.listing(f"{name}/"), sync.names_in(self.root, [name]))


def private_folder(folder: Path) -> None:
    """Copies are for this user only, as the bucket may be."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
    except OSError as error:
        raise InputError(
            f"cannot use {folder.parent} as a cache: {error.strerror}; set MEMCENSUS_CACHE"
        ) from None
