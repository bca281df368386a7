"""The health checks' results, counted and summarised."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from memcensus.core import formatting

_UNASKED = {
    "no_secrets": "secrets not looked for",
    "owner_isolation": "leaks not ruled out",
    "recall_held": "recall not confirmed",
}


@dataclass(frozen=True)
class Health:
    failed: int
    warned: int
    passed: int
    # Checks that lacked evidence, and those that are about a part that this system does not have.
    unmade: int
    inapplicable: int
    # What the headline must say beside a lack of failures.
    blind_spots: tuple[str, ...] = ()
    # The first screen's questions that stay open. They do not change the tone.
    unasked: tuple[str, ...] = ()

    @property
    def made(self) -> int:
        return self.failed + self.warned + self.passed

    @property
    def tone(self) -> str:
        if self.failed or self.warned:
            return "fail" if self.failed else "warn"
        # Green would mislead unless more checks passed than lacked evidence.
        return "pass" if self.passed > self.unmade and not self.blind_spots else "skipped"

    @property
    def headline(self) -> str:
        parts = [f"{formatting.things(self.failed, 'check')} failed"] if self.failed else []
        parts += [formatting.things(self.warned, "warning")] if self.warned else []
        calm = ["No check failed", *self.unasked] if self.made else ["Nothing could be checked"]
        parts = parts or calm
        return ", ".join([*parts, *self.blind_spots])

    @property
    def detail(self) -> str:
        total = formatting.things(self.made + self.unmade, "health check")
        unmade = f", and {self.unmade} lacked evidence" if self.unmade else ""
        return f"{self.passed} of {total} passed{unmade}"


def of(report: dict[str, Any]) -> Health:
    counts = Counter(
        check["status"] if check.get("applies", True) else "inapplicable"
        for check in report["checks"]
        if check["kind"] == "health"
    )
    failed = counts["fail"] + counts["error"]
    warned, passed, unmade, other = (counts[x] for x in ("warn", "pass", "skipped", "inapplicable"))
    blind = tuple(check["blind_spot"] for check in report["checks"] if "blind_spot" in check)
    unasked = tuple(
        _UNASKED[check["id"]]
        for check in report["checks"]
        if check["status"] == "skipped" and check.get("applies", True)
        if check.get("id") in _UNASKED and "blind_spot" not in check
    )
    return Health(failed, warned, passed, unmade, other, blind, unasked)
