"""Which week a run audits, from which snapshot, as of when."""

import uuid
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from pydantic import BaseModel, Field

from memcensus.archive import own_tables
from memcensus.archive.manifest import Load, Manifest, Pin
from memcensus.config.sources import OWN_TABLE
from memcensus.core.clock import WEEK, iso, midnight
from memcensus.errors import InputError

STEPS = ("extract", "transform", "replay", "late_build", "validate", "publish")


@dataclass(frozen=True)
class Request:
    """What the user asked for. None leaves the choice to the defaults."""

    week: date | None = None
    as_of: datetime | None = None
    refresh: bool = False
    # Rebuild a past week from the archive, and read no source.
    backfill: bool = False

    @property
    def named_week(self) -> date | None:
        """The week, or else the last full one before as-of."""
        if self.week or not self.as_of:
            return self.week
        return self.as_of.date() - timedelta(days=self.as_of.weekday()) - WEEK


class Plan(BaseModel):
    """All that later steps need from extract. It passes between Airflow tasks as JSON."""

    run_id: str = Field(default_factory=lambda: uuid.uuid4().hex[:12])
    system: str
    week: date
    as_of: datetime
    load_id: int
    snapshot_id: int | None
    # The snapshot that the week's changes are counted from.
    baseline_id: int | None = None
    # By table of the user's own, the load whose version the week sees.
    tables: dict[str, int] = {}
    is_backfill: bool = False
    # A check between audits: only the urgent checks, from `week` until as-of, however long that is.
    is_check: bool = False
    # Where the latest full week is audited, the urgent checks also judge the time up to this.
    checked_until: datetime | None = None
    notes: list[str] = []
    # The kind and the label of each source of the newest load.
    sources: list[tuple[str, str]] = []
    # The config and project that extract read. Every later step uses these versions.
    settings: dict[str, Any] | None = None
    project_digest: str = ""

    @property
    def week_start(self) -> datetime:
        return midnight(self.week)

    @property
    def week_end(self) -> datetime:
        return max(self.week_start, self.as_of) if self.is_check else self.week_start + WEEK

    @property
    def is_partial(self) -> bool:
        return self.as_of < self.week_end

    @property
    def is_late(self) -> bool:
        """As-of is so long after the week that cumulative figures describe another one."""
        return self.as_of >= self.week_end + WEEK


def choose_week(manifest: Manifest, request: Request, as_of: datetime) -> date:
    if request.week:
        if midnight(request.week) >= as_of and not standing_pin(manifest, request.week, request):
            raise InputError(f"week {request.week} has not begun at as-of {iso(as_of)}")
        return request.week
    monday = as_of.date() - timedelta(days=as_of.weekday())
    first = min((file.first_at for file in manifest.files() if file.first_at), default=None)
    only_current_has_events = first is not None and midnight(monday) <= first < as_of
    return monday if only_current_has_events else monday - WEEK


def standing_pin(manifest: Manifest, week: date, request: Request) -> Pin | None:
    return None if request.refresh else manifest.pins.get(week)


def _as_of(manifest: Manifest, week_end: datetime, request: Request) -> datetime:
    """The newest load's as-of. For a past week, that of the first snapshot after it."""
    latest = manifest.active[-1].as_of
    is_current = request.as_of or request.refresh or latest < week_end + WEEK
    if is_current and not request.backfill:
        return latest
    after = [each.as_of for each in manifest.snapshots() if each.as_of >= week_end]
    return min(after, default=week_end)


def _nearest(snapshots: list[Load], instant: datetime) -> Load | None:
    return min(reversed(snapshots), key=lambda each: abs(each.as_of - instant), default=None)


def _baseline(manifest: Manifest, week: date, snapshot: Load) -> Load | None:
    earlier = [each for each in manifest.snapshots() if each.as_of < snapshot.as_of]
    # Starting where last week's audit ended leaves no change uncounted, and none counted twice.
    pin = manifest.pins.get(week - WEEK)
    pinned = (each for each in earlier if pin and each.load_id == pin.snapshot_id)
    return next(pinned, None) or _nearest(earlier, midnight(week))


def make_plan(manifest: Manifest, week: date, request: Request) -> Plan:
    """Plan an audit of the archive's current content."""
    pin = standing_pin(manifest, week, request)
    as_of = pin.as_of if pin else _as_of(manifest, midnight(week) + WEEK, request)
    pinned = (each for each in manifest.snapshots() if pin and each.load_id == pin.snapshot_id)
    snapshot = next(pinned, None) or _nearest(manifest.snapshots(), as_of)
    newest = manifest.active[-1]
    plan = Plan(
        system=manifest.system,
        week=week,
        as_of=as_of,
        load_id=newest.load_id,
        sources=[(each.kind, each.label) for each in newest.sources]
        + [(OWN_TABLE, each.label) for each in newest.tables.values()],
        tables=own_tables.current(manifest, as_of) | (pin.tables if pin else {}),
        snapshot_id=snapshot.load_id if snapshot else None,
        is_backfill=request.backfill,
    )
    if not request.backfill and plan.week_end < newest.as_of < plan.week_end + WEEK:
        plan.checked_until = newest.as_of
    if pin and not request.backfill:
        asked = f", not the {iso(request.as_of)} asked for" if request.as_of else ""
        plan.notes.append(
            f"This week was audited before, so it keeps that run's snapshot and its as-of of "
            f"{iso(as_of)}{asked if request.as_of != as_of else ''}. --refresh replaces both."
        )
        plan.notes += [
            f"The table {name} has changed, and this week keeps the version of load {x.load_id}. "
            "--refresh takes the new one."
            for name, now in newest.tables.items()
            for x in manifest.active
            if x.load_id == plan.tables[name] and x.tables[name].sha256 != now.sha256
        ]
    if snapshot and (plan.is_late or snapshot.as_of != as_of):
        plan.notes.append(
            f"No snapshot was archived for this week. Corpus, salience and pool figures use the "
            f"one of {iso(snapshot.as_of)} and describe that moment."
        )
    elif snapshot and (baseline := _baseline(manifest, week, snapshot)):
        plan.baseline_id = baseline.load_id
    return plan


def plan_check(manifest: Manifest, audited: date | None) -> Plan:
    """Plan a check of the time since the `audited` week, or else since the last full week began."""
    as_of = manifest.active[-1].as_of
    first = audited + WEEK if audited else week_of(manifest, as_of.date()) - WEEK
    plan = make_plan(manifest, first, Request(first, as_of, refresh=True))
    return plan.model_copy(update={"is_check": True, "checked_until": None, "notes": []})


def _weekday(manifest: Manifest) -> int:
    """The day on which this system's weeks begin, going by the latest that is not mistyped."""
    seen_until = max(map(manifest.seen_until, manifest.active))
    return max((x for x in manifest.pins if midnight(x) < seen_until), default=date.min).weekday()


def week_of(manifest: Manifest, day: date) -> date:
    return day - timedelta(days=(day.weekday() - _weekday(manifest)) % 7)


def closed_weeks(manifest: Manifest, first: date | None, last: date | None) -> list[date]:
    """The weeks from `first` to `last` that ended by the archive's latest as-of."""
    if not manifest.active:
        return []
    if first is None:
        known = [file.first_at for file in manifest.files() if file.first_at]
        first = week_of(manifest, min(known or [x.as_of - WEEK for x in manifest.active]).date())
    seen_until = max(x.as_of if last else manifest.seen_until(x) for x in manifest.active)
    weeks = []
    while midnight(first) + WEEK <= seen_until and first <= (last or first):
        weeks.append(first)
        first += WEEK
    return weeks


def with_pin(manifest: Manifest, plan: Plan) -> Manifest:
    """A closed week keeps its snapshot and as-of from now on. An open one has no pin."""
    pins = {week: pin for week, pin in manifest.pins.items() if week != plan.week}
    if not plan.is_partial:
        pins[plan.week] = Pin(snapshot_id=plan.snapshot_id, as_of=plan.as_of, tables=plan.tables)
    return manifest.model_copy(update={"pins": dict(sorted(pins.items()))})
