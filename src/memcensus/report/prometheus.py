"""A report's figures and check statuses in Prometheus's text format."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime

from memcensus.core import clock
from memcensus.report import freshness
from memcensus.report.view import Report

_STATUSES = ("pass", "warn", "fail", "error", "skipped")
_SECONDS = {"ms": 0.001, "s": 1, "minutes": 60, "hours": 3600, "days": 86400, "weeks": 604800}
# Prometheus keeps these suffixes for counters, summaries and histograms.
_RESERVED = ("count", "total", "sum", "bucket", "created", "info")
_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", '"': r"\""})

# A metric's name, its help, its labels besides `system`, and its value.
Sample = tuple[str, str, dict[str, str], float]


def _named(figure_id: str, unit: str) -> tuple[str, float]:
    """A figure's metric, which ends in its base unit, and the factor that gives that unit."""
    words = re.findall("[a-z0-9]+", figure_id.lower()) or ["figure"]
    words = ["count" if each == "counter" else each for each in words]  # a name holds no type
    if unit in ("share", "ratio"):
        return "_".join([*(x for x in words if x not in ("share", "ratio")), "ratio"]), 1
    if words[-1] in _SECONDS:
        return "_".join([*words[:-1], "seconds"]), _SECONDS[words[-1]]
    return "_".join([*words[:-1], "number"] if words[-1] in _RESERVED else words), 1


def _samples(report: Report) -> Iterator[Sample]:
    week_start = clock.midnight(date.fromisoformat(report["week"]))
    instants: list[tuple[str, str, datetime | None]] = [
        ("last_run", "When the latest report was made.", freshness.made_at(report)),
        ("next_run", "When the next report is due.", freshness.next_due(report)),
        ("as_of", "The time that the report describes.", freshness.instant(report["as_of"])),
        ("week_start", "When the audited week began.", week_start),
    ]
    for name, purpose, at in instants:
        if at:
            yield f"{name}_timestamp_seconds", purpose, {}, at.replace(tzinfo=UTC).timestamp()
    yield "week_partial", "1 if the audited week had not ended.", {}, report["partial"]
    yield "simulated", "1 if the data describe no real system.", {}, report["simulated"]
    for check in report["checks"]:
        for status in _STATUSES if check.get("applies", True) else ():
            labels = {"check": check["id"], "kind": check["kind"], "status": status}
            yield "check_status", "1 for the check's status.", labels, status == check["status"]
    for figure_id, figure in report["figures"].items():
        if figure["value"] is not None:
            name, factor = _named(figure_id, figure["unit"])
            # Not its label: the textfile collector needs one help text for all systems' files.
            purpose = "A figure of the weekly audit. Its basis says whether it is exact or a bound."
            labels = {"figure": figure_id, "basis": figure["basis"]}
            yield name, purpose, labels, figure["value"] * factor


def text(report: Report) -> str:
    families: dict[str, list[str]] = defaultdict(list)
    for short, purpose, labels, value in _samples(report):
        name = f"memcensus_{short}"
        lines = families[name]
        lines += [] if lines else [f"# HELP {name} {purpose}", f"# TYPE {name} gauge"]
        pairs = ({"system": report["system"]} | labels).items()
        listed = ",".join(f'{key}="{each.translate(_ESCAPES)}"' for key, each in pairs)
        lines.append(f"{name}{{{listed}}} {repr(float(value)).removesuffix('.0')}")
    return "".join(f"{line}\n" for lines in families.values() for line in lines)
