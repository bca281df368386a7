"""The folder that a run reads: the installed project, with the user's changes overlaid.

Its name is a content hash, so nothing that is cached by its path can go stale.
"""

import atexit
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from memcensus.errors import InputError, MemcensusError
from memcensus.project import exposure, overlay, own_sources

# Marks an assembled folder, and holds the path of the user's.
_ORIGIN = ".origin"
GENERATED = (_ORIGIN, exposure.FILE, own_sources.FILE)


@cache
def _scratch() -> Path:
    # Not in the project or the home: commands that only read must work where those are read-only.
    folder = tempfile.mkdtemp(prefix="memcensus-project-")
    # A TemporaryDirectory's own hook may be among those that Airflow drops when it forks a task.
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def origin(project: Path) -> Path:
    marker = project / _ORIGIN
    return Path(marker.read_text(encoding="utf-8")) if marker.is_file() else project


def assemble(project: Path) -> Path:
    if origin(project) != project:
        return project
    found = overlay.compare(project)
    files = found.merged() | {_ORIGIN: str(project).encode()}
    folder = _scratch() / overlay.digest(files)[:16]
    if not (folder / _ORIGIN).exists():  # which is written last
        if exposure.FILE in files and exposure.FILE not in found.edited:
            files[exposure.FILE] = exposure.text(files).encode()
        overlay.write(folder, own_sources.declaration(files) | files)
    return folder


def keep(assembled: Path, target: Path) -> None:
    """Copy an assembled folder to where other processes can read it, unless it is there."""
    if not target.exists():
        draft = target.with_suffix(".draft")
        shutil.copytree(assembled, draft, dirs_exist_ok=True)
        draft.rename(target)
    target.touch()


@contextmanager
def reading(project: Path) -> Iterator[Path]:
    """The assembled folder. An error about a file in it names the user's file instead."""
    folder = assemble(project)
    try:
        yield folder
    except MemcensusError as error:
        raise InputError(str(error).replace(str(folder), str(origin(folder)))) from None
