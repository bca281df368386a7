"""Step 1: read the sources and add what is new to the archive."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import date, datetime
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from memcensus.archive import gaps, retention
from memcensus.archive.intake import Intake
from memcensus.archive.load import LoadBuilder
from memcensus.archive.manifest import OWN, Manifest
from memcensus.archive.own_tables import Staged
from memcensus.archive.store import Archive
from memcensus.config import Config
from memcensus.config.source_kinds import Capability
from memcensus.config.sources import OWN_TABLE
from memcensus.core import clock, sql
from memcensus.core.clock import WEEK, midnight
from memcensus.core.formatting import things
from memcensus.core.progress import Progress, log
from memcensus.errors import InputError, Overtaken
from memcensus.extract import judging
from memcensus.extract.reading import Reader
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
from memcensus.sources import discovery, table
from memcensus.storage import permissions, source_copies
from memcensus.storage.home import Home

_P = ParamSpec("_P")
_T = TypeVar("_T")
_ATTEMPTS = 5
_NAMED_FILES = 5
_HARMLESS = re.compile(r"(^|/)(\.|~\$)")


def _redone(write: Callable[_P, _T]) -> Callable[_P, _T]:
    """A writer that was overtaken, as after a long pause, reads again and redoes its work."""

    @wraps(write)
    def attempts(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        for _ in range(_ATTEMPTS - 1):
            with suppress(Overtaken):
                return write(*args, **kwargs)
        return write(*args, **kwargs)

    return attempts


@_redone
def extract(config: Config, request: Request, progress: Progress = log) -> Plan:
    """Archive one load and plan the audit. On any error the home stays as it was."""
    if request.backfill and request.week and (plan := _from_archive(config, request.week, request)):
        progress("nothing read; the week comes from the archive")
        return plan
    as_of = _instant(request.as_of)
    with _loading(config, as_of, progress, config.privacy.retention_days) as builder:
        week = choose_week(builder.manifest, request, as_of)
        _keep_expired_report(config, builder.manifest, week)
        if _corrects_latest_week(builder, week, request):
            request = replace(request, refresh=True)
        pin = standing_pin(builder.manifest, week, request)
        # Today's corpus must not be archived with a rerun's as-of in the past. With none, the
        # week keeps its snapshot, and the new one shows whose the items served since then are.
        if pin is None or pin.snapshot_id is None or request.as_of is None:
            builder.add_snapshot(judging.judged(config, builder, progress))
        plan = make_plan(builder.manifest, week, request)
        builder.commit(with_pin(builder.manifest, plan))
    plan.notes += _warnings(builder.manifest)
    return plan


def _corrects_latest_week(builder: LoadBuilder, week: date, request: Request) -> bool:
    """Its pinned snapshot is of other sources than the config now names, so it cannot stand."""
    pin, now = builder.manifest.pins.get(week), builder.load
    if not pin or request.as_of or request.backfill or now.as_of >= midnight(week) + 2 * WEEK:
        return False
    if not any(Capability.HAS_CORPUS in x.capabilities for x in now.sources):
        return False
    then = next((x for x in builder.manifest.loads if x.as_of == pin.as_of), now)
    # A load of format 1 does not say which its sources were.
    return {x.id for x in then.sources} not in ({x.id for x in now.sources}, {""}, set())


@_redone
def extract_only(
    config: Config, as_of: datetime | None = None, progress: Progress = log
) -> list[str]:
    """Archive one load between audits, and give any warnings."""
    with _loading(config, _instant(as_of), progress) as builder:
        builder.add_snapshot(judging.judged(config, builder, progress))
        builder.commit(builder.manifest)
    before = builder.manifest.up_to(builder.load.load_id - 1)
    known = {gap.reason for x in before.active[-1:] for gap in gaps.find(before, x.as_of)}
    now = builder.load.as_of
    found = (x for x in gaps.find(builder.manifest, now) if (x.first_at or datetime.min) < now)
    new = dict.fromkeys(gap.reason for gap in found if gap.reason not in known)
    return [*_warnings(builder.manifest), *new]


def _warnings(manifest: Manifest) -> list[str]:
    load, found = manifest.loads[-1], []
    if load.is_far_ahead:
        found.append(
            f"As-of {clock.iso(load.as_of)} is in the future. If it is mistyped, run "
            f"`memcensus retract {load.load_id}`."
        )
    for source in load.sources:
        # The report's table has them all.
        named = [
            f"{name} {why}" for name, why in source.left_out.items() if not _HARMLESS.search(name)
        ]
        if named:
            more = f"; and {len(named) - _NAMED_FILES:,} more" * (len(named) > _NAMED_FILES)
            found.append(f"Not read: {'; '.join(named[:_NAMED_FILES])}{more}.")
    stored = {file.table for file in load.files}
    for name, own in load.tables.items():
        if own.remarks and OWN + name in stored:  # once for each version
            found.append(f"In {own.label}, {'; '.join(own.remarks)}.")
    return found


def _from_archive(config: Config, week: date, request: Request) -> Plan | None:
    """A plan that reads no source, if the archive has a load from after the week's end."""
    home = Home(config.home)
    home.refresh(rows=False)
    archive = Archive(home.archive)
    if not archive.manifest_path.exists():
        return None
    with home.locked():
        manifest = archive.open(config.name)
        if not closed_weeks(manifest, week, week):
            return None
        _keep_expired_report(config, manifest, week)
        plan = make_plan(manifest, week, request)
        archive.save(with_pin(manifest, plan))
    return plan


def _keep_expired_report(config: Config, manifest: Manifest, week: date) -> None:
    home, limit = Home(config.home), manifest.expired_before
    if limit and week < limit.date() and home.has(home.reports / f"{week}/report.json"):
        raise InputError(
            f"the week of {week} cannot be audited again: its rows from before {limit:%Y-%m-%d} "
            "are deleted, and its report would lose its figures; name later weeks only"
        )


def _set_permissions(home: Home, config: Config) -> None:
    permissions.establish(home.root, config.privacy.readable_by)
    metrics = config.alerts.prometheus
    if metrics and Path(metrics.get_secret_value()).is_relative_to(home.root):
        permissions.let_through(home.root)


def _instant(asked: datetime | None) -> datetime:
    # Taken before reading, so that every event before as-of is already in its log.
    return asked or clock.now().replace(microsecond=0)


@contextmanager
def _loading(
    config: Config, as_of: datetime, progress: Progress, retention_days: int | None = None
) -> Iterator[LoadBuilder]:
    """A load with the sources' logs in it, under the home's lock, for the caller to commit.

    Only an audit gives `retention_days`, since the warehouse reads the files that it replaces.
    """
    _check_sources(config)
    home = Home(config.home)
    home.refresh(rows=False)
    archive = Archive(home.archive)
    with home.scratch() as scratch:
        before = archive.open(config.name)
        if not home.url:
            _set_permissions(home, config)
        specs = [spec for spec in config.sources if spec.kind != OWN_TABLE]
        before.expired_before = retention.limit(before, retention_days, as_of)
        reader = Reader(config, before, scratch, progress)
        tables, sources = _own_tables(config, scratch, progress), reader.read(specs)
        settings = {"memory_limit": f"{config.limits.memory_mb}MB", "temp_directory": str(scratch)}
        with home.locked(), closing(sql.connect(None, read_only=False, **settings)) as db:
            progress("archiving new rows")
            manifest = archive.open(config.name)
            archive.require_intact(manifest)
            limit = retention.limit(manifest, retention_days, as_of)
            if (manifest.pseudonyms, limit) != (before.pseudonyms, before.expired_before):
                raise Overtaken(f"rows were deleted from {home} during this extract")
            if limit and retention_days:
                retention.expire(archive, manifest, limit, scratch)
            builder = LoadBuilder(
                archive, manifest, db, scratch, as_of, titles=config.report.titles
            )
            builder.add_sources(sources)
            for staged in tables:
                builder.add_own_table(staged)
            yield builder
    home.clear_old_work()
    ledger = builder.load.ledger
    unchanged = sum(not part.intake for each in sources for part in each.parts)
    progress(
        f"{sum(line.read for line in ledger):,} rows read, "
        f"{sum(line.archived for line in ledger):,} new, "
        f"{sum(line.rejected for line in ledger):,} unreadable"
        + f"; {things(unchanged, 'file')} unchanged" * bool(unchanged)
        + "".join(f"; {each.name} has {things(each.rows, 'row')}" for each in tables)
    )


def _own_tables(config: Config, scratch: Path, progress: Progress) -> list[Staged]:
    return [
        table.stage(
            spec, Intake(spec.kind, spec.label, scratch / f"{OWN}{spec.name}", {}, progress)
        )
        for spec in config.sources
        if spec.kind == OWN_TABLE
    ]


def _check_sources(config: Config) -> None:
    if not config.sources and not config.canary.is_enabled:
        raise InputError("no source given; name one as PATH or KIND:PATH, or use --config")
    for name, times in Counter(x.name for x in config.sources if x.kind == OWN_TABLE).items():
        if times > 1:
            raise InputError(f"{times} table sources are named {name}; give each its own name")
    source_copies.fetch(config.read_paths())
    for spec in config.sources:
        discovery.require_present(spec)
    if config.replay.enabled:
        replay_inputs.check(config.replay)
