"""What is made from a project's files alone, kept in the user's cache for each version of them.

Nothing here comes from an audited system. A cache that cannot be used only costs time.
"""

import hashlib
import os
import shutil
import uuid
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from memcensus import __version__
from memcensus.core import files
from memcensus.project import folders
from memcensus.storage import urls

_VERSIONS_KEPT = 20


@cache
def _libraries() -> list[str]:
    return [__version__, version("dbt-core"), version("dbt-duckdb")]


def version_of(project: Path | None) -> str:
    facts = repr((folders.digest_in_use(project), _libraries()))
    return hashlib.sha256(facts.encode()).hexdigest()[:32]


def _root() -> Path:
    root = urls.cache_folder() / "projects"
    root.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    root.mkdir(mode=0o700, exist_ok=True)
    # It holds SQL that a run executes, so another user's folder will not do.
    facts = root.lstat()
    if facts.st_uid != os.getuid() or facts.st_mode & 0o077:
        raise PermissionError(root)
    return root


def read(project_version: str, name: str) -> bytes | None:
    with suppress(OSError):
        folder = _root() / project_version
        content = (folder / name).read_bytes()
        with suppress(OSError):
            os.utime(folder)
        return content
    return None


def write(project_version: str, name: str, content: bytes) -> None:
    """Other runs may be writing the same. Those versions go that were used longest ago."""
    with suppress(OSError):
        folder = _root() / project_version
        folder.mkdir(mode=0o700, exist_ok=True)
        draft = folder / f".{uuid.uuid4().hex}"
        draft.write_bytes(content)
        files.move_into_place(draft, folder / name)
        by_use = sorted(folder.parent.iterdir(), key=lambda each: each.stat().st_mtime)
        for old in by_use[:-_VERSIONS_KEPT]:
            shutil.rmtree(old)
