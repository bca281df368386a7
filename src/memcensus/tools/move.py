"""Moving a home between folders and buckets. The manifest goes last, so it can be run again."""

import shutil
from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from memcensus.archive.store import Archive
from memcensus.core import files
from memcensus.core.progress import Progress, log
from memcensus.errors import InputError, IntegrityError
from memcensus.storage import archive_views, mirror
from memcensus.storage.bucket import Bucket, in_parallel
from memcensus.storage.home import Home


class Moved(NamedTuple):
    files: int
    size: int


def _names(home: Home) -> set[str]:
    here = {name for lock in mirror.KEPT for name in mirror.local_names(home.root, lock)}
    return here | {str(file.relative_to(home.root)) for file in home.not_downloaded()}


def _require_free(source: Home, target: Home) -> None:
    """It may hold only what an earlier try at this move left."""

    def is_copied(name: str) -> bool:
        own, other = source.root / name, target.root / name
        return own.is_file() and files.sha256(own) == files.sha256(target.fetch(other))

    # A warehouse's bytes depend on its place. It is copied after a file of the archive.
    held = _names(target)
    compared = sorted(held - {mirror.WAREHOUSE}) or held
    if other := next((name for name in compared if not is_copied(name)), None):
        raise InputError(
            f"{target} holds another home, or another state of this one (its {other} differs); "
            "nothing was changed. Move to an empty place"
        )


def _copy(source: Home, target: Home, names: Collection[str], progress: Progress) -> None:
    for name in sorted(names, key=lambda name: (name == mirror.WAREHOUSE, name)):
        progress(f"copying {name}")
        with target.scratch() as scratch:
            draft = scratch / name.rpartition("/")[2]
            shutil.copyfile(source.root / name, draft)
            if files.sha256(draft) != files.sha256(source.root / name):
                raise IntegrityError(f"the copy of {name} differs; {source} is as it was")
            if name == mirror.WAREHOUSE:
                archive_views.point_at(draft, target.archive)
            files.move_into_place(draft, target.root / name)
    if not target.url:
        return
    progress("uploading")
    for lock in mirror.KEPT:
        target.send(lock)
    bucket = Bucket(target.url)

    def is_stored(name: str) -> bool:
        with NamedTemporaryFile(dir=target.root) as copy:
            bucket.get(name, Path(copy.name))
            return files.sha256(Path(copy.name)) == files.sha256(target.root / name)

    progress("reading back")
    verdicts = zip(names, in_parallel(is_stored, names), strict=True)
    if wrong := [name for name, is_right in verdicts if not is_right]:
        bucket.delete(wrong)
        raise IntegrityError(f"{target}/{wrong[0]} came back changed; {source} is as it was")


def move(source: Home, target: Home, *, delete: bool = False, progress: Progress = log) -> Moved:
    places = [
        x.url._replace(connection=None) if x.url else x.root.resolve() for x in (source, target)
    ]
    if places[0] == places[1]:
        raise InputError(f"{source} and {target} are one place")
    archive = Archive(source.archive)
    source.refresh(anew=True)
    if not archive.open(None).loads:
        raise InputError(f"{source} has no archive to move")
    with ExitStack() as stack:
        stack.enter_context(target.scratch())  # which refuses a place that cannot be a home
        for home in sorted((source, target), key=str):
            for lock in mirror.KEPT:
                stack.enter_context(home.locked(lock))
        progress("reading")
        source.fetch(source.root)
        archive.require_intact(archive.open(None))
        _require_free(source, target)
        names = _names(source)
        moved = Moved(len(names), sum((source.root / name).stat().st_size for name in names))
        _copy(source, target, names - {mirror.MANIFEST}, progress)
        _copy(source, target, [mirror.MANIFEST], progress)
        if delete:
            for name in (*(x for kept in mirror.KEPT.values() for x in kept[0]), "cache"):
                shutil.rmtree(source.root / name, ignore_errors=True)
            for name in names:
                (source.root / name).unlink(missing_ok=True)
            source.drop_work()
    return moved
