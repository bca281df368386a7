"""Step 1: read the sources and add what is new to the archive."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, datetime
from pathlib import Path

from memcensus.archive.intake import Intake
from memcensus.archive.load import LoadBuilder
from memcensus.archive.manifest import Manifest
from memcensus.archive.store import Archive
from memcensus.config import Config, source_kinds
from memcensus.core import clock, sql
from memcensus.core.home import Home
from memcensus.core.progress import Progress, log
from memcensus.errors import InputError
from memcensus.plan import (
    Plan,
    Request,
    choose_week,
    closed_weeks,
    make_plan,
    standing_pin,
    with_pin,
)
from memcensus.readers import replay_files as replay_inputs
from memcensus.sources import discovery

FEW_ROWS = 10


def extract(config: Config, request: Request, progress: Progress = log) -> Plan:
    """Archive one load and plan the audit. On any error the home stays as it was."""
    if request.backfill and request.week and (plan := _from_archive(config, request.week, request)):
        progress("nothing read; the week comes from the archive")
        return _with_source_labels(plan, config)
    as_of = _instant(request.as_of)
    with _loading(config, as_of, progress) as (builder, intakes):
        week = choose_week(builder.manifest, request, as_of)
        pin = standing_pin(builder.manifest, week, request)
        # A rerun's as-of is in the past, so today's corpus must not be archived with it.
        if pin is None or pin.snapshot_id is None:
            builder.add_snapshot(intakes)
        plan = make_plan(builder.manifest, week, request)
        builder.commit(with_pin(builder.manifest, plan))
    return _with_source_labels(plan, config)


def _with_source_labels(plan: Plan, config: Config) -> Plan:
    named = [(spec.kind, spec.label) for spec in discovery.with_kinds(config.sources)]
    return plan.model_copy(update={"sources": named})


def extract_only(config: Config, as_of: datetime | None = None, progress: Progress = log) -> None:
    """Archive one load between audits."""
    with _loading(config, _instant(as_of), progress) as (builder, intakes):
        builder.add_snapshot(intakes)
        builder.commit(builder.manifest)


def _from_archive(config: Config, week: date, request: Request) -> Plan | None:
    """A plan that reads no source, if the archive has a load from after the week's end."""
    home = Home(config.home)
    archive = Archive(home.archive)
    if not archive.manifest_path.exists():
        return None
    with home.locked():
        manifest = archive.open(config.name)
        if not manifest.loads or not closed_weeks(manifest, week, week):
            return None
        plan = make_plan(manifest, week, request)
        archive.save(with_pin(manifest, plan))
    return plan


def _instant(asked: datetime | None) -> datetime:
    # Taken before reading, so that every event before as-of is already in its log.
    return asked or clock.now().replace(microsecond=0)


@contextmanager
def _loading(
    config: Config, as_of: datetime, progress: Progress
) -> Iterator[tuple[LoadBuilder, list[Intake]]]:
    """A load with the sources' logs in it, under the home's lock, for the caller to commit."""
    _check_sources(config)
    home = Home(config.home)
    archive = Archive(home.archive)
    with home.scratch() as scratch:
        intakes = _read_sources(config, archive.open(config.name), scratch, progress)
        settings = {"memory_limit": f"{config.limits.memory_mb}MB", "temp_directory": str(scratch)}
        with home.locked(), closing(sql.connect(None, read_only=False, **settings)) as db:
            progress("archiving new rows")
            manifest = archive.open(config.name)
            archive.require_intact(manifest)
            builder = LoadBuilder(archive, manifest, db, scratch, as_of)
            for intake in intakes:
                builder.add_logs(intake)
            yield builder, intakes
    home.clear_old_work()
    ledger = builder.load.ledger
    progress(
        f"{sum(line.read for line in ledger):,} rows read, "
        f"{sum(line.archived for line in ledger):,} new, "
        f"{sum(line.rejected for line in ledger):,} unreadable"
    )


def _check_sources(config: Config) -> None:
    if not config.sources and not config.canary.is_enabled:
        raise InputError("no source given; name one as PATH or KIND:PATH, or use --config")
    for spec in config.sources:
        discovery.require_present(spec)
    if config.replay.enabled:
        replay_inputs.check(config.replay)


def _read_sources(
    config: Config, manifest: Manifest, scratch: Path, progress: Progress
) -> list[Intake]:
    intakes = []
    specs = [
        part for spec in discovery.with_kinds(config.sources) for part in discovery.expand(spec)
    ]
    for index, spec in enumerate(specs):
        cursor = manifest.cursors.get(spec.kind, {})
        intake = Intake(spec.kind, spec.label, scratch / str(index), cursor, progress)
        intake.keeps_one_liners = config.replay.needs_one_liners(config.policy, spec.kind)
        intake.store = config.store
        with closing(intake):
            source_kinds.get(spec.kind).read(spec, intake)
        _check_rejects(intake, config.limits.max_rejected_share)
        intakes.append(intake)
    return intakes


def _check_rejects(intake: Intake, max_share: float) -> None:
    for table, rejected in intake.rejected.items():
        read = intake.read[table] - intake.deferred[table]
        if rejected / read > max_share and (rejected > FEW_ROWS or rejected == read):
            raise InputError(
                f"{intake.label}: {rejected:,} of {read:,} rows are unreadable as {intake.kind} "
                f"({intake.first_reject[table]}); fix them or raise limits.max_rejected_share"
            )
