"""Paths, and atomic file writes."""

import ctypes
import hashlib
import os
import shutil
import uuid
from pathlib import Path

from memcensus.errors import InputError

_HERE, _EXCHANGE = -100, 2  # AT_FDCWD and RENAME_EXCHANGE


def absolute(folder: Path, path: Path) -> Path:
    return Path(os.path.abspath(folder / path.expanduser()))  # noqa: PTH100 (keeps symlinks)


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def move_into_place(source: Path, target: Path) -> None:
    _sync(source)
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
    _sync(target.parent)


def replace_folder(source: Path, target: Path) -> None:
    """Replace a folder of files: atomically on Linux, and elsewhere file by file."""
    for file in source.rglob("*"):
        _sync(file)
    target.parent.mkdir(parents=True, exist_ok=True)
    exchange = getattr(ctypes.CDLL(None), "renameat2", None)
    if not target.exists():
        source.rename(target)
    elif not exchange or exchange(_HERE, bytes(source), _HERE, bytes(target), _EXCHANGE) != 0:
        for folder in [each for each in target.iterdir() if each.is_dir()]:
            shutil.rmtree(folder)
        for file in sorted(source.iterdir()):
            file.replace(target / file.name)
    _sync(target.parent)


def write_atomically(target: Path, text: str) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex}")
    try:
        draft.write_text(text, encoding="utf-8")
        move_into_place(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def write_output(target: Path, text: str) -> None:
    """Write a file that the user named, so that a failure is theirs to mend."""
    try:
        write_atomically(target, text)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from None
