"""Alert state: open problems and unsent notices, kept in the home's alerts.json."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import Any, Literal

from pydantic import BaseModel

from memcensus.config.alerts import Severity, Target
from memcensus.core import clock
from memcensus.project.checks import Check
from memcensus.warehouse.failing_rows import item_column

# A week further ahead than this, of both the clock and the last audited week, is a mistake.
_FURTHEST_AHEAD = timedelta(weeks=26)


class Problem(BaseModel):
    severity: Severity
    subjects: list[str] = []
    # A mistyped week may have opened it, so a real week's failure is still news.
    is_unconfirmed: bool = False


class Notice(BaseModel):
    kind: Literal["check", "crash", "recovery"]
    severity: Severity
    name: str
    text: str
    advice: str | None = None
    week: date | None = None
    # The week's items page lists the items that failed.
    has_items: bool = False
    sent_to: list[str] = []

    @property
    def problem(self) -> str:
        """The same for a problem and for its recovery."""
        return f"{'check' if self.week else 'step'}-{self.name}"

    def is_due(self, target: Target) -> bool:
        check = self.name if self.week else None
        return target.hears(self.severity, check) and target.key not in self.sent_to


class Outbox(BaseModel):
    # The latest closed week that was audited. Reports of older weeks send no alerts.
    week: date | None = None
    # The latest that was audited before its end.
    open_week: date | None = None
    checks: dict[str, Problem] = {}
    crashed_steps: list[str] = []
    pending: list[Notice] = []
    # Sets this home's incidents apart from those of other homes.
    incident_prefix: str | None = None

    def note_crash(self, step: str, cause: str) -> None:
        if step not in self.crashed_steps:
            self.crashed_steps.append(step)
            advice = "The last report stays until this is mended."
            self.pending.append(
                Notice(kind="crash", severity="fail", name=step, text=cause, advice=advice)
            )

    def note_working(self, steps: list[str]) -> None:
        for step in steps:
            if step in self.crashed_steps:
                self.crashed_steps.remove(step)
                text = "The step works again."
                self.pending.append(Notice(kind="recovery", severity="fail", name=step, text=text))

    def note_report(
        self,
        report: dict[str, Any],
        catalog: dict[str, Check],
        last_closed_week: Callable[[date], date | None] = lambda _: None,
    ) -> None:
        """`last_closed_week` gives the latest one that was published, up to a date."""
        week, today = date.fromisoformat(report["week"]), clock.now().date()
        if self._holds_mistyped_week(week):
            self._go_back(today + _FURTHEST_AHEAD, last_closed_week)
        if self.is_old(week, last_closed_week):
            return
        self.note_working([step for step in self.crashed_steps if step != "canary"])
        if week - max(self.week or today, today) > _FURTHEST_AHEAD:
            return
        if report["partial"]:
            self.open_week = week
        else:
            self.week = week
        for check in report["checks"]:
            # A skipped check has no evidence either way, so an open problem stays open.
            if check["status"] == "pass":
                self._note_pass(check, week)
            elif check["status"] != "skipped":
                self._note_failure(check, catalog.get(check["id"]), week)

    def is_old(self, week: date, last_closed_week: Callable[[date], date | None]) -> bool:
        """Whether a later week says how the system is now."""
        noted = None if self._holds_mistyped_week(week) else self.week
        # The outbox misses weeks that were backfilled, or audited before there was a target.
        published = last_closed_week(clock.now().date())
        if any(later and week < later for later in (noted, published)):
            return True
        # A week's first audit is news, even if the next has been looked at early.
        return week == noted and week < (self.open_week or week)

    def _holds_mistyped_week(self, week: date) -> bool:
        today = clock.now().date()
        is_real = week <= today + _FURTHEST_AHEAD
        return bool(self.week and is_real and self.week - max(week, today) > _FURTHEST_AHEAD)

    def _go_back(self, limit: date, last_closed_week: Callable[[date], date | None]) -> None:
        """Undo a mistyped week that an earlier release took for the latest."""
        self.week = last_closed_week(limit)
        self.pending = [each for each in self.pending if not each.week or each.week <= limit]
        for problem in self.checks.values():
            problem.is_unconfirmed = True

    def _note_pass(self, check: dict[str, Any], week: date) -> None:
        if known := self.checks.pop(check["id"], None):
            text = f"It passes again. {check['title']}."
            self.pending.append(
                Notice(
                    kind="recovery", severity=known.severity, name=check["id"], text=text, week=week
                )
            )

    def _note_failure(self, check: dict[str, Any], definition: Check | None, week: date) -> None:
        severity: Severity = "warn" if check["status"] == "warn" else "fail"
        subjects = []
        if definition and definition.alerts_per_subject and definition.subject:
            subjects = [str(row[definition.subject]) for row in check["sample"]]
        known = self.checks.get(check["id"])
        # Keep the worst severity, so that every target that got the failure gets the recovery.
        worst = "fail" if known and known.severity == "fail" else severity
        self.checks[check["id"]] = Problem(severity=worst, subjects=subjects)
        is_new = known is None or known.is_unconfirmed or worst != known.severity
        if is_new or (known and set(subjects) - set(known.subjects)):
            self.pending.append(
                Notice(
                    kind="check",
                    severity=severity,
                    name=check["id"],
                    text=_what_failed(check),
                    advice=check.get("advice"),
                    week=week,
                    has_items="file" in check and bool(item_column(check["sample"][0])),
                )
            )


def _what_failed(check: dict[str, Any]) -> str:
    found: str = check.get("observed") or check["reason"]
    if check["status"] == "error" or not check.get("problem"):
        return found
    # A dbt test observes only a count of rows, which does not say what is wrong with them.
    return f"{check['problem'].rstrip('.')}. {found}"
