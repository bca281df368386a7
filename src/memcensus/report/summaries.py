"""A small summary.json beside each report.json, so that trends and the index read no old table."""

import json
from contextlib import suppress
from pathlib import Path

from memcensus.core import files
from memcensus.report import overview
from memcensus.report.view import Report
from memcensus.storage.home import Home

NAME = "summary.json"
_WEEK_KEYS = ("system", "week", "as_of", "partial", "late", "simulated", "status")
_FIGURE_KEYS = ("value", "basis", "label", "unit", "definition", "denominator", "applies")
_CHECK_KEYS = ("id", "kind", "status", "applies", "definition", "blind_spot")
_DAMAGE = (OSError, ValueError, LookupError, TypeError, AttributeError)


def _only(entry: Report, keys: tuple[str, ...]) -> Report:
    return {key: entry[key] for key in keys if key in entry}


def of(report: Report, report_bytes: int) -> Report:
    """The subset of the report that trends and the index need, with the same keys."""
    listed, note = overview.changes(report) if "changes" in report else ([], None)
    return {key: report[key] for key in _WEEK_KEYS} | {
        "changed": [f"{each.label}: {each.text}" for each in listed] or [*filter(None, [note])],
        **_only(report, ("items_page", "words")),
        "report_bytes": report_bytes,
        "provenance": _only(
            report["provenance"], ("snapshot_as_of", "generated_at", "schedule", "fleet_url")
        ),
        "figures": {name: _only(each, _FIGURE_KEYS) for name, each in report["figures"].items()},
        "checks": [_only(each, _CHECK_KEYS) for each in report["checks"]],
        "findings": [_only(each, ("id", "title")) for each in report.get("findings", [])[:1]],
    }


def text(summary: Report) -> str:
    return json.dumps(summary, separators=(",", ":")) + "\n"


def _saved(file: Path, size: int) -> Report | None:
    with suppress(*_DAMAGE):
        summary: Report = json.loads(file.with_name(NAME).read_bytes())
        # Detect a stale summary: a replaced report.json nearly always has a different size.
        if summary["report_bytes"] == size:
            return summary
    return None


def read(home: Home, *, mend: bool = False) -> list[Report]:
    """Each published week, oldest first. `mend` saves missing summaries, under the home's lock."""
    weeks = []
    for file, size in home.in_each_week("report.json").items():
        if summary := _saved(file, size):
            weeks.append(summary)
            continue
        # Reports can be rebuilt, so a damaged old one must not stop this week's.
        with suppress(*_DAMAGE):
            content = home.fetch(file).read_bytes()
            weeks.append(of(json.loads(content), len(content)))
            if mend:
                files.write_atomically(file.with_name(NAME), text(weeks[-1]))
    return weeks
