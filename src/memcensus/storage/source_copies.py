"""Local copies of sources that are in a bucket. The bucket is only read."""

import re
import shutil
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock

from memcensus.storage import mirror, sync, urls
from memcensus.storage.bucket import Bucket, Entry, Refused

# A database's newest rows may be in one of these.
_JOURNALS = "(-wal|-journal)?"


def _selector(key: str) -> Callable[[str], object]:
    """Whether an object is this file, is in this folder, or matches this pattern."""
    from fsspec.utils import glob_translate

    literal = re.compile(f"{re.escape(key)}({_JOURNALS}|/.*)" if key else ".*", re.S)
    try:
        pattern = re.compile(glob_translate(key))
    except (ValueError, re.error):  # discovery says what is wrong with it
        pattern = literal
    return lambda name: literal.fullmatch(name) or pattern.match(re.sub(f"{_JOURNALS}$", "", name))


def _fixed_start(key: str) -> str:
    return re.split(r"[*?\[]", key)[0]


def _listing(bucket: Bucket, key: str) -> dict[str, Entry]:
    """A policy for the prefix `logs/*` lets us list `logs/`, and not `logs`."""
    if not key or _fixed_start(key) != key:
        return bucket.listing(_fixed_start(key))
    try:
        found = bucket.listing(f"{key}/")
    except Refused:
        return bucket.listing(key)
    with suppress(Refused):  # then it is no file, but an empty folder
        found = found or bucket.listing(key)
    return found


def _objects(bucket: Bucket, url: urls.Url) -> dict[str, Entry]:
    """Those of a whole bucket that a source's URL names."""
    listed, selects = _listing(bucket, url.key), _selector(url.key)
    # A home among the data is not a source.
    homes = tuple(
        name.removesuffix(mirror.MANIFEST)
        for name in listed
        if name.endswith(f"/{mirror.MANIFEST}") and name != f"{url.key}/{mirror.MANIFEST}"
    )
    return {k: v for k, v in listed.items() if selects(k) and not k.startswith(homes)}


def _fetch(url: urls.Url) -> None:
    root = urls.source_path(str(url._replace(key="")))
    mirror.private_folder(root.parent)
    state, start = root.with_name(f".{root.name}"), _fixed_start(url.key)
    bucket, selects = Bucket(url._replace(key="")), _selector(url.key)
    with FileLock(state / "lock"), closing(sync.Copies(bucket, root, state)) as held:
        here = sync.names_in(root, [start.rpartition("/")[0]], hidden=True)
        held.pull(_objects(bucket, url), set(filter(selects, here)))


def fetch(paths: Iterable[Path | None]) -> None:
    """Bring the copies up to date. A local path is passed over."""
    for path in dict.fromkeys(filter(None, paths)):
        if url := urls.source_url(path):
            _fetch(url)


def drop(paths: Iterable[Path | None]) -> None:
    for path in filter(None, paths):
        if url := urls.source_url(path):
            root = urls.source_path(str(url._replace(key="")))
            for name in filter(_selector(url.key), sync.names_in(root, [""], hidden=True)):
                (root / name).unlink(missing_ok=True)
            shutil.rmtree(root.with_name(f".{root.name}") / "drafts", ignore_errors=True)
