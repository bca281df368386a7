"""What `loads`, `retract` and `repair` tell their user."""

from collections.abc import Iterator
from datetime import datetime

from memcensus.archive import active_rows, retract_and_repair
from memcensus.archive.gap_detection import hull
from memcensus.archive.manifest import OWN, Load, Manifest, Reading
from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.core import clock
from memcensus.core.formatting import things
from memcensus.plan import closed_weeks
from memcensus.report import render
from memcensus.storage.home import Home


def _times(first: datetime | None, last: datetime | None) -> str:
    return f", {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M}" if first and last else ""


def _content(readings: list[Reading]) -> str:
    return _times(*hull(readings) or (None, None))


def _own_table(load: Load, name: str) -> str:
    own, is_new = load.tables[name], any(file.table == OWN + name for file in load.files)
    return (
        f"table:{own.label} as {name}, {things(own.rows, 'row')}{', stored before' * (not is_new)}"
    )


def overview(manifest: Manifest) -> Iterator[str]:
    every = manifest.readings()
    for load in manifest.loads:
        facts = [
            f"as of {clock.iso(load.as_of)}",
            f"extracted {load.extracted_at:%Y-%m-%d %H:%M}",
            f"{things(sum(line.read for line in load.ledger), 'row')} read",
            f"{sum(line.archived for line in load.ledger):,} new",
        ]
        if "items" in load.snapshot:
            size = things(load.snapshot["items"], "item")
            facts.append(f"snapshot of {size}{' (lost)' * load.is_snapshot_lost}")
        facts += ["replaces rows read under other settings"] * any(
            x.replaces for x in load.readings
        )
        facts += [f"{file.path} lost" for file in load.files if file.is_lost]
        yield f"{load.load_id}  {'RETRACTED, ' * load.is_retracted}{', '.join(facts)}"
        for source in load.sources:
            readings = active_rows.readings_of([source], every)
            count = f", {things(len(readings), 'file')}" * (len(readings) > 1)
            left_out = f", {len(source.left_out):,} left out" * bool(source.left_out)
            # Format 1 kept neither a source's name nor its own times.
            about = f":{source.label}{count}{left_out}{_content(readings)}" if source.id else ""
            yield f"     {source.kind}{about}"
        yield from (f"     {_own_table(load, name)}" for name in load.tables)


def files(manifest: Manifest, load_id: int) -> Iterator[str]:
    load = retract_and_repair.find_load(manifest, load_id)
    parsed = {each.number for each in load.readings}
    for source in load.sources:
        yield f"{source.kind}:{source.label}"
        for each in active_rows.readings_of([source] if source.id else [], manifest.readings()):
            rows = "".join(f", {read:,} {table}" for table, (read, _) in each.counts.items())
            marks = ", cut short" * each.is_cut_short + ", unchanged" * (each.number not in parsed)
            yield f"  {each.name}{rows}{_content([each])}{marks}"
        yield from (f"  {name}, not read: {reason}" for name, reason in source.left_out.items())
    for name, own in load.tables.items():
        yield _own_table(load, name)
        yield from (f"  {remark}" for remark in own.remarks)


def retract(config: Config, load_id: int, *, undo: bool) -> Iterator[str]:
    home = Home(config.home)
    if not retract_and_repair.retract(home, config.name, load_id, undo=undo):
        yield f"Load {load_id} {'is not retracted' if undo else 'is retracted already'}."
        return
    back = f"`memcensus retract {load_id} --undo` puts it back."
    yield f"Load {load_id} counts again." if undo else f"Load {load_id} is retracted. {back}"
    manifest = Archive(home.archive).open(config.name)
    load = retract_and_repair.find_load(manifest, load_id)
    span = hull(active_rows.readings_of(load.sources, manifest.readings()))
    pinned = {str(x) for x, pin in manifest.pins.items() if load_id in pin.tables.values()}
    weeks = [
        report["week"]
        for report in render.published(home)
        if (undo or report["provenance"]["load_id"] >= load_id)
        if (span and clock.iso(span[0]) < report["as_of"])
        or (load.snapshot and (undo or (report["provenance"]["snapshot_id"] or 0) >= load_id))
        or report["week"] in pinned
        or (load.tables and clock.iso(load.as_of) == report["as_of"])
    ]
    closed = {str(x) for x in closed_weeks(manifest, None, None)}
    if not weeks:
        yield "No published week is affected."
    if again := [week for week in weeks if week in closed]:
        command = f"memcensus backfill --from {again[0]} --to {again[-1]}"
        yield f"Rebuild the published weeks of {', '.join(again)}, with `{command}`."
    for week in (week for week in weeks if week not in closed):
        yield (
            f"No other load covers the published week of {week}. Rebuild it with `memcensus run "
            f"--week {week}`, or delete {home.reports / week}."
        )


def repair(config: Config) -> Iterator[str]:
    home = Home(config.home)
    home.refresh(anew=True)
    archive = Archive(home.archive)
    if is_mended := retract_and_repair.mend_manifest(home):
        yield f"{archive.manifest_path} was damaged. Its spare copy took its place."
    archive.open_existing(config.name)
    damaged, snapshots = retract_and_repair.repair(home, config.name)
    for file in damaged:
        rows = things(file.rows, "row")
        yield f"Lost: {file.path}, {rows} of {file.table}{_times(file.first_at, file.last_at)}."
    if snapshots:
        numbers = ", ".join(map(str, snapshots))
        yield f"Lost with it: the snapshot of {'loads' if snapshots[1:] else 'load'} {numbers}."
    if any(file.is_own for file in damaged):
        yield (
            "A week that saw a lost version of a table reads another and says so, until a load "
            "has the same rows again."
        )
    if damaged:
        yield (
            f"What was left of it is in {archive.damaged}. The next run reads again what the "
            "sources still have. Figures that need the rest become bounds or estimates."
        )
    elif not is_mended:
        yield "Nothing is damaged."
