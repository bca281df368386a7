"""`memcensus dbt` works on copies of the project and the warehouse, never on the published one.

They are under `work/`, which `forget` and the clean-up of old runs delete.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from memcensus import warehouse
from memcensus.archive.manifest import Manifest
from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.core import sql
from memcensus.errors import InputError, StepError, full_disk
from memcensus.project import folders, overlay, own_sources
from memcensus.storage.home import Home
from memcensus.warehouse import own_tables

_STAMP = ".copied-from"
_KEPT = ("target", "logs", "dbt_packages", _STAMP, ".lock")


@contextmanager
def prepared(config: Config, *, fresh: bool = False) -> Iterator[Path]:
    home = Home(config.home)
    home.refresh()
    if not home.fetch(home.warehouse).is_file():
        raise InputError(
            f"{home} has no warehouse; `memcensus run` or `memcensus demo` makes one, "
            "and --home or --config says where it is"
        )
    manifest = Archive(home.archive).open(config.name)  # refuses another system's home
    folder = home.work("dbt")
    # Not the home's lock: a scheduled run must never wait for someone's query.
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise StepError(f"another `memcensus dbt` is at work in {folder}") from None
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from None
    try:
        _copy_warehouse(home, folder, fresh)
        tables = _add_own_tables(home, folder, manifest)
        _copy_project(folders.folder("dbt_project", config.project), folder, home, tables)
        yield folder
    finally:
        lock.release()
        home.restrict()


def environment(config: Config, folder: Path) -> dict[str, str]:
    """Environment variables that point dbt at the folder, overriding the shell's."""
    settings = {
        "PROJECT_DIR": str(folder),
        "PROFILES_DIR": str(folder),
        "PROFILE": "memcensus",
        "TARGET": "audit",
        "TARGET_PATH": str(folder / "target"),
        "LOG_PATH": str(folder / "logs"),
    }
    return {
        "MEMCENSUS_WAREHOUSE": str(folder / Home(config.home).warehouse.name),
        "MEMCENSUS_MEMORY_MB": str(config.limits.memory_mb),
        **{f"DBT_{name}": value for name, value in settings.items()},
    }


def _add_own_tables(home: Home, folder: Path, manifest: Manifest) -> list[str]:
    """As the published week sees them, with those that were first archived since."""
    if not any(load.tables for load in manifest.loads):
        return []
    try:
        with closing(sql.connect(folder / home.warehouse.name)) as db:
            ((week, as_of),) = db.execute(
                "select week_start::date, as_of from audit.run"
            ).fetchall()
            return list(own_tables.create(db, Archive(home.archive), manifest, week, as_of))
    except duckdb.Error as error:
        raise StepError(f"cannot add your tables to the copy in {folder}: {error}") from None


def _copy_project(project: Path, folder: Path, home: Home, tables: list[str]) -> None:
    files = overlay.read(project.parent)
    own_tables.require(own_sources.called(files) - own_sources.declared(files), tables)
    for path in folder.iterdir():
        if path.name not in _KEPT and not path.name.startswith(home.warehouse.name):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    for name, content in (files | own_sources.declaration(files, tables)).items():
        if name.startswith(f"{project.name}/"):
            overlay.write(folder, {name.partition("/")[2]: content})


def _copy_warehouse(home: Home, folder: Path, fresh: bool) -> None:
    """Copy the published warehouse, unless the last copy was made from the same version."""
    copy, stamp = folder / home.warehouse.name, folder / _STAMP
    # Publishing renames a new file into place, so an open one stays whole.
    with home.warehouse.open("rb") as published:
        facts = os.fstat(published.fileno())
        version = f"{home.root} {facts.st_size} {facts.st_mtime_ns}"
        if not fresh and copy.exists() and stamp.exists() and stamp.read_text() == version:
            return
        for stale in (stamp, copy, folder / f"{copy.name}.wal"):
            stale.unlink(missing_ok=True)
        try:
            with copy.open("wb") as target:
                shutil.copyfileobj(published, target)
            # The home may have been moved, or the warehouse built by an earlier release.
            with closing(sql.connect(copy)) as db:
                ((load_id,),) = db.execute("select load_id from audit.run").fetchall()
                archive = Archive(home.archive)
                warehouse.attach_archive(db, archive, archive.open(None).up_to(load_id))
        except (OSError, duckdb.Error) as error:
            copy.unlink(missing_ok=True)
            raise StepError(full_disk(error) or f"cannot copy {home.warehouse}: {error}") from None
    stamp.write_text(version)
