"""Retracting a load, and setting damaged files aside. Neither deletes anything."""

import uuid
from pathlib import Path

from memcensus.archive.manifest import File, Load, Manifest
from memcensus.archive.store import RESTORE, Archive
from memcensus.archive.tables import TABLES
from memcensus.errors import InputError, IntegrityError
from memcensus.storage.home import Home


def find_load(manifest: Manifest, load_id: int) -> Load:
    if not (found := [load for load in manifest.loads if load.load_id == load_id]):
        raise InputError(f"there is no load {load_id}; `memcensus loads` lists them")
    return found[0]


def _reset_cursors(manifest: Manifest) -> None:
    manifest.cursors = {kind: x for load in manifest.active for kind, x in load.cursors.items()}
    manifest.must_reread = sorted({x.kind for load in manifest.loads for x in load.sources})


def retract(home: Home, system: str | None, load_id: int, *, undo: bool = False) -> bool:
    """False if the load was in that state already."""
    archive = Archive(home.archive)
    with home.locked():
        manifest = archive.open(system)
        load = find_load(manifest, load_id)
        if load.is_retracted != undo:
            return False
        load.is_retracted = not undo
        if undo:
            if not load.is_snapshot_lost:
                manifest.pins = dict(sorted((manifest.pins | load.pins).items()))
            load.pins = {}
        else:
            as_ofs = {each.as_of for each in manifest.active}
            load.pins = {
                week: pin
                for week, pin in manifest.pins.items()
                if pin.snapshot_id == load_id
                or (pin.as_of == load.as_of and pin.as_of not in as_ofs)
            }
            manifest.pins = {x: pin for x, pin in manifest.pins.items() if x not in load.pins}
        _reset_cursors(manifest)
        archive.save(manifest)
    return True


def _set_aside(archive: Archive, path: Path, name: str) -> None:
    if path.is_file():
        archive.damaged.mkdir(exist_ok=True)
        target = archive.damaged / name
        path.replace(
            target.with_name(f"{name}.{uuid.uuid4().hex[:8]}") if target.exists() else target
        )


def mend_manifest(home: Home) -> bool:
    """Put the spare in the place of a damaged manifest. False if the manifest is whole."""
    archive = Archive(home.archive)
    try:
        archive.open(None)
    except IntegrityError:
        with home.locked():
            try:
                manifest = archive.read(archive.spare_path)
            except IntegrityError:
                raise IntegrityError(
                    f"{archive.manifest_path} is damaged, and there is no whole spare; {RESTORE}"
                ) from None
            _set_aside(archive, archive.manifest_path, archive.manifest_path.name)
            archive.save(manifest)
        return True
    return False


def repair(home: Home, system: str | None) -> tuple[list[File], list[int]]:
    """Gives the files that were damaged, and the loads whose snapshots went with them."""
    archive = Archive(home.archive)
    with home.locked():
        manifest = archive.open(system)
        whole = {load.load_id for load in manifest.snapshots()}
        damaged = [(x, file) for x in manifest.loads for file in x.files if not file.is_lost]
        damaged = [(load, file) for load, file in damaged if not archive.is_intact(file)]
        for load, file in damaged:
            file.is_lost = True
            if file.is_own:
                continue
            # A snapshot is stored as changes, so it needs every one before it.
            for later in (x for x in manifest.loads if x.snapshot and x.load_id >= load.load_id):
                is_needed = TABLES[file.table].is_snapshot or (later is load and not file.numbers)
                later.is_snapshot_lost |= is_needed
        gone = whole - {load.load_id for load in manifest.snapshots()}
        if damaged:
            manifest.pins = {
                x: pin for x, pin in manifest.pins.items() if pin.snapshot_id not in gone
            }
            _reset_cursors(manifest)
            archive.save(manifest)
        # After the save, and for every lost file, so that a killed repair can be run again.
        for file in (x for load in manifest.loads for x in load.files if x.is_lost):
            _set_aside(archive, archive.root / file.path, file.path.replace("/", "-"))
    return [file for _, file in damaged], sorted(gone)
