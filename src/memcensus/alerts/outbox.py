"""Alert state: open problems and unsent notices, kept in the home's alerts.json."""

import re
from collections.abc import Callable
from datetime import date, datetime
from typing import Any, Literal

from pydantic import BaseModel

from memcensus.config.alerts import Severity, Target
from memcensus.core import clock
from memcensus.warehouse.failing_rows import item_column

# Errors quote the values that they refuse. A misspelt key is no user's text.
_QUOTED = re.compile(
    r"""(?<!\w)(?<!unknown key )(?<!did you mean )(['"])(?:\\.|.)*?(?:\1(?!\w)|$)""", re.S
)


class Problem(BaseModel):
    severity: Severity
    # Hashes of those that the last audit found, and those told since.
    subjects: list[str] = []
    # The as-of of the last check between audits that found it.
    checked_at: datetime | None = None
    # A mistyped week may have opened it, so a real week's failure is still news.
    is_unconfirmed: bool = False


class Notice(BaseModel):
    kind: Literal["check", "crash", "recovery"]
    severity: Severity
    name: str
    # It holds no id, and no other text from the system. `details` may.
    text: str
    details: str | None = None
    advice: str | None = None
    week: date | None = None
    # False if no report has it. `week` is then the first day that was judged.
    is_published: bool = True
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
            said: dict[str, Any] = {"text": _unquoted(cause), "details": cause, "advice": advice}
            self.pending.append(Notice(kind="crash", severity="fail", name=step, **said))

    def note_working(self, steps: list[str]) -> None:
        for step in steps:
            if step in self.crashed_steps:
                self.crashed_steps.remove(step)
                text = "The step works again."
                self.pending.append(Notice(kind="recovery", severity="fail", name=step, text=text))

    def note_report(
        self, report: dict[str, Any], last_closed_week: Callable[[], date | None]
    ) -> None:
        """`last_closed_week` gives the latest one that was published after its end."""
        week, now = date.fromisoformat(report["week"]), clock.now()
        if self.week and not has_ended(self.week):
            self._go_back(last_closed_week())
        if self._is_followed(week, last_closed_week):
            return
        checks, is_published = report["checks"], report.get("published", True)
        if self._is_overtaken(week):
            # Those judge the time since the week's end too, so their failures may be news.
            checks = [x for x in checks if x.get("is_urgent") and x["status"] != "pass"]
        else:
            # Publishing also reports the checks when it fails, and has then not recovered.
            unproven = {"canary", "check"} | (set() if is_published else {"publish"})
            self.note_working([step for step in self.crashed_steps if step not in unproven])
        if week > now.date():
            return
        if report["partial"] or not has_ended(week):
            self.open_week = week
        else:
            self.week = week
        as_of = clock.from_iso(report.get("as_of", "")) or now
        for check in checks:
            known = self.checks.get(check["id"])
            # An audit with an earlier as-of has not seen what a check found since.
            is_behind = bool(known and known.checked_at and known.checked_at > as_of)
            if check["status"] not in ("pass", "skipped"):
                self._note_failure(check, week, is_published, is_behind)
            elif not known or is_behind:
                continue
            elif check["status"] == "pass":
                self._note_pass(check, week)
            else:
                # With no evidence either way the problem stays open, but its return is news.
                known.subjects = []

    def note_check(self, checks: list[dict[str, Any]], since: date, as_of: datetime) -> None:
        """A check between audits opens a problem. Only an audit's whole week closes one."""
        self.note_working(["check"])
        for check in checks if since <= clock.now().date() else ():
            if check["status"] not in ("pass", "skipped"):
                self._note_failure(check, since, is_published=False, keeps_subjects=True)
                self.checks[check["id"]].checked_at = min(as_of, clock.now())

    def is_old(self, week: date, last_closed_week: Callable[[], date | None]) -> bool:
        """Whether a later week says how the system is now."""
        return self._is_followed(week, last_closed_week) or self._is_overtaken(week)

    def _is_followed(self, week: date, last_closed_week: Callable[[], date | None]) -> bool:
        noted = self.week if self.week and has_ended(self.week) else None
        # The outbox misses weeks that were backfilled, or audited before there was a target.
        return any(later and week < later for later in (noted, last_closed_week()))

    def _is_overtaken(self, week: date) -> bool:
        """A week's first audit is news, even if the next has been looked at early."""
        return week == self.week and week < (self.open_week or week)

    def _go_back(self, week: date | None) -> None:
        """Undo a mistyped week that an earlier release took for the latest."""
        self.week, self.open_week, today = week, None, clock.now().date()
        self.pending = [each for each in self.pending if not each.week or each.week <= today]
        for problem in self.checks.values():
            problem.is_unconfirmed = True

    def _note_pass(self, check: dict[str, Any], week: date) -> None:
        severity = self.checks.pop(check["id"]).severity
        text = f"It passes again. {check['title']}."
        self.pending.append(
            Notice(kind="recovery", severity=severity, name=check["id"], text=text, week=week)
        )

    def _note_failure(
        self, check: dict[str, Any], week: date, is_published: bool, keeps_subjects: bool
    ) -> None:
        severity: Severity = "warn" if check["status"] == "warn" else "fail"
        known, subjects = self.checks.get(check["id"]), set(check.get("subjects", ()))
        # Keep the worst severity, so that every target that got the failure gets the recovery.
        worst = "fail" if known and known.severity == "fail" else severity
        problem = self.checks[check["id"]] = Problem(severity=worst, subjects=sorted(subjects))
        if known and keeps_subjects:
            problem.subjects = sorted({*subjects, *known.subjects})
            problem.checked_at = known.checked_at
        is_new = known is None or known.is_unconfirmed or worst != known.severity
        if is_new or (known and subjects - set(known.subjects)):
            self.pending.append(
                Notice(
                    kind="check",
                    severity=severity,
                    name=check["id"],
                    text=_what_failed(check, check.get("counts") or _unquoted(check.get("reason"))),
                    details=_what_failed(check, check.get("observed") or check.get("reason")),
                    advice=check.get("advice"),
                    week=week,
                    is_published=is_published,
                    has_items="file" in check and bool(item_column(check["listed"])),
                )
            )


def has_ended(week: date, at: datetime | None = None) -> bool:
    return clock.midnight(week) + clock.WEEK <= (at or clock.now())


def _unquoted(text: str | None) -> str:
    return _QUOTED.sub("[hidden]", text or "")


def _what_failed(check: dict[str, Any], found: str | None) -> str:
    if check["status"] == "error" or not check.get("problem"):
        return found or "It did not pass."
    return f"{check['problem'].rstrip('.')}. {found}"
