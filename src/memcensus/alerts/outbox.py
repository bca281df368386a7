"""Alert state: open problems and unsent notices, kept in the home's alerts.json."""

from datetime import date
from typing import Any, Literal

from pydantic import BaseModel

from memcensus.config.alerts import Severity, Target
from memcensus.project.checks import Check


class Problem(BaseModel):
    severity: Severity
    subjects: list[str] = []


class Notice(BaseModel):
    kind: Literal["check", "crash", "recovery"]
    severity: Severity
    name: str
    text: str
    advice: str | None = None
    week: date | None = None
    sent_to: list[str] = []

    def is_due(self, target: Target) -> bool:
        return target.hears(self.severity) and target.key not in self.sent_to


class Outbox(BaseModel):
    # The latest closed week that was audited. Reports of older weeks send no alerts.
    week: date | None = None
    checks: dict[str, Problem] = {}
    crashed_steps: list[str] = []
    pending: list[Notice] = []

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

    def note_report(self, report: dict[str, Any], catalog: dict[str, Check]) -> None:
        week = date.fromisoformat(report["week"])
        if self.week and week < self.week:
            return
        if not report["partial"]:
            self.week = week
        for check in report["checks"]:
            # A skipped check has no evidence either way, so an open problem stays open.
            if check["status"] == "pass":
                self._note_pass(check, week)
            elif check["status"] != "skipped":
                self._note_failure(check, catalog[check["id"]], week)

    def _note_pass(self, check: dict[str, Any], week: date) -> None:
        if known := self.checks.pop(check["id"], None):
            text = f"It passes again. {check['title']}."
            self.pending.append(
                Notice(
                    kind="recovery", severity=known.severity, name=check["id"], text=text, week=week
                )
            )

    def _note_failure(self, check: dict[str, Any], definition: Check, week: date) -> None:
        severity: Severity = "warn" if check["status"] == "warn" else "fail"
        subjects = []
        if definition.alerts_per_subject and definition.subject:
            subjects = [str(row[definition.subject]) for row in check["sample"]]
        known = self.checks.get(check["id"])
        # Keep the worst severity, so that every target that got the failure gets the recovery.
        worst = "fail" if known and known.severity == "fail" else severity
        self.checks[check["id"]] = Problem(severity=worst, subjects=subjects)
        if known is None or worst != known.severity or set(subjects) - set(known.subjects):
            self.pending.append(
                Notice(
                    kind="check",
                    severity=severity,
                    name=check["id"],
                    text=check.get("observed") or check["reason"],
                    advice=check.get("advice"),
                    week=week,
                )
            )
