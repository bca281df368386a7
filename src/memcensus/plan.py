"""Which week a run audits, from which snapshot, as of when."""

import uuid
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from pydantic import BaseModel, Field

from memcensus.archive.manifest import Manifest, Pin
from memcensus.clock import WEEK, iso, midnight
from memcensus.errors import InputError


@dataclass(frozen=True)
class Request:
    """What the user asked for. None leaves the choice to the defaults."""

    week: date | None = None
    as_of: datetime | None = None
    refresh: bool = False


class Plan(BaseModel):
    """All that later steps need from extract. It passes between Airflow tasks as JSON."""

    run_id: str = Field(default_factory=lambda: uuid.uuid4().hex[:12])
    system: str
    week: date
    as_of: datetime
    load_id: int
    snapshot_id: int | None
    notes: list[str] = []

    @property
    def week_start(self) -> datetime:
        return midnight(self.week)

    @property
    def week_end(self) -> datetime:
        return self.week_start + WEEK

    @property
    def is_partial(self) -> bool:
        return self.as_of < self.week_end


def choose_week(manifest: Manifest, request: Request, as_of: datetime) -> date:
    if request.week:
        if midnight(request.week) >= as_of and request.week not in manifest.pins:
            raise InputError(f"week {request.week} has not begun at as-of {iso(as_of)}")
        return request.week
    monday = as_of.date() - timedelta(days=as_of.weekday())
    first = min((file.first_at for file in manifest.files() if file.first_at), default=None)
    only_current_has_events = first is not None and midnight(monday) <= first < as_of
    return monday if only_current_has_events else monday - WEEK


def standing_pin(manifest: Manifest, week: date, request: Request) -> Pin | None:
    return None if request.refresh else manifest.pins.get(week)


def make_plan(manifest: Manifest, week: date, request: Request) -> Plan:
    """Plan an audit of the archive as it stands, its newest load being this run's."""
    load = manifest.loads[-1]
    week_end = midnight(week) + WEEK
    snapshots = manifest.snapshots()
    pin = standing_pin(manifest, week, request)
    notes = []

    as_of = load.as_of
    if pin:
        as_of = pin.as_of
        asked = f", not the {iso(request.as_of)} asked for" if request.as_of else ""
        notes.append(
            f"This week was audited before, so it keeps that run's snapshot and its as-of of "
            f"{iso(as_of)}{asked if request.as_of != as_of else ''}. --refresh replaces both."
        )
    elif not request.as_of and not request.refresh and as_of >= week_end + WEEK:
        # A past week is described best by the first snapshot taken after it closed.
        after = [each.as_of for each in snapshots if week_end <= each.as_of <= as_of]
        as_of = min(after, default=as_of)

    if pin and pin.snapshot_id is not None:
        snapshot = next(each for each in snapshots if each.load_id == pin.snapshot_id)
    elif snapshots:
        snapshot = min(reversed(snapshots), key=lambda each: abs(each.as_of - as_of))
    else:
        snapshot = None

    if snapshot and (snapshot.as_of != as_of or as_of >= week_end + WEEK):
        notes.append(
            f"No snapshot was archived for this week. Corpus, salience and pool figures use the "
            f"one of {iso(snapshot.as_of.replace(microsecond=0))} and describe that moment."
        )
    return Plan(
        system=manifest.system,
        week=week,
        as_of=as_of,
        load_id=load.load_id,
        snapshot_id=snapshot.load_id if snapshot else None,
        notes=notes,
    )


def with_pin(manifest: Manifest, plan: Plan) -> Manifest:
    """A closed week keeps its snapshot and as-of from now on. An open one has no pin."""
    pins = {week: pin for week, pin in manifest.pins.items() if week != plan.week}
    if not plan.is_partial:
        pins[plan.week] = Pin(snapshot_id=plan.snapshot_id, as_of=plan.as_of)
    return manifest.model_copy(update={"pins": dict(sorted(pins.items()))})
