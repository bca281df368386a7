"""How two reports of one week differ in their figures, checks and findings."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from memcensus.core import formatting
from memcensus.report import changes, sentences
from memcensus.report.view import Report

Entry = dict[str, Any]


@dataclass(frozen=True)
class Difference:
    kind: Literal["check", "figure", "finding", "mart"]
    id: str
    # None where that side does not have it.
    before: str | None
    after: str | None
    details: list[str] = field(default_factory=list)
    # A check that would start to warn or fail.
    is_worse: bool = False


def _pairs(before: dict[str, Entry], after: dict[str, Entry]) -> Iterator[tuple[str, Entry, Entry]]:
    return ((name, before.get(name, {}), after.get(name, {})) for name in after | before)


def _by_id(entries: list[Entry]) -> dict[str, Entry]:
    return {each["id"]: each for each in entries}


def _shown(figure: Entry, *, in_full: bool = False) -> str | None:
    if not figure or figure["value"] is None:
        return "not measurable" if figure else None
    number = figure["value"] if in_full else formatting.in_unit(figure["value"], figure["unit"])
    return f"{sentences.QUALIFIERS.get(figure['basis'], '')}{number}"


def _figures(before: Report, after: Report) -> Iterator[Difference]:
    for name, old, new in _pairs(before["figures"], after["figures"]):
        values = old.get("value"), new.get("value")
        # Sums of floats depend on their order, which DuckDB's threads do not fix.
        is_same = values[0] == values[1] or (None not in values and math.isclose(*values))  # type: ignore[arg-type]
        if not is_same or old.get("basis") != new.get("basis"):
            in_full = _shown(old) == _shown(new)
            shown = _shown(old, in_full=in_full), _shown(new, in_full=in_full)
            yield Difference("figure", name, *shown, [(new or old)["label"]])


def _status(check: Entry) -> str | None:
    rows = check.get("failing_rows")
    counted = f" ({formatting.things(rows, 'row')})" if rows else ""
    return check["status"] + counted if check else None


def _checks(before: list[Entry], after: list[Entry]) -> Iterator[Difference]:
    for name, old, new in _pairs(_by_id(before), _by_id(after)):
        if _status(old) != _status(new):
            statuses = old.get("status", "skipped"), new.get("status", "skipped")
            is_worse = changes.transition(*statuses) in ("started", "worsened")
            said = [new[key] for key in ("observed", "reason") if new.get(key)]
            yield Difference("check", name, _status(old), _status(new), said[:1], is_worse)


def _findings(before: Report, after: Report) -> Iterator[Difference]:
    for name, old, new in _pairs(_by_id(before.get("findings", [])), _by_id(after["findings"])):
        if any(old.get(key) != new.get(key) for key in ("level", "says")):
            said = [
                (new or old)["title"],
                *([new["says"]] if new.get("source") == "census" else []),
            ]
            yield Difference("finding", name, old.get("level"), new.get("level"), said)


def differences(before: Report | None, after: Report) -> list[Difference]:
    if before is None:
        return [each for each in _checks([], after["checks"]) if each.is_worse]
    checks = _checks(before["checks"], after["checks"])
    return [*checks, *_figures(before, after), *_findings(before, after)]
