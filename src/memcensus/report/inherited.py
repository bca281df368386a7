"""The basis of a project's figure or table that names no evidence: that of the marts below it."""

from collections.abc import Iterator
from pathlib import Path

from memcensus.report import layout
from memcensus.report.view import Report
from memcensus.warehouse.evidence import NOT_MEASURABLE, Basis, Evidence
from memcensus.warehouse.models import Model


def _entries(project: Path | None) -> Iterator[tuple[str, str, layout.Figure | layout.Table]]:
    """Each with its key in report.json, and its mart."""
    for section in layout.sections(project):
        yield from (("figures", x.value.partition(".")[0], x) for x in section.figures)
        yield from (("table_info", x.model or x.id, x) for x in section.tables)


def add_to(
    report: Report, evidence: Evidence, known: dict[str, Model], project: Path | None
) -> None:
    shipped, entries = {(key, x.id) for key, _, x in _entries(None)}, list(_entries(project))

    def bases(mart: str) -> list[Basis]:
        """Of the nearest marts that have a basis. A column that is not measurable is only NULL."""
        if not (model := known.get(mart)):
            return []
        parts = [x.needs for _, name, x in entries if name == mart and x.needs]
        if needs := model.meta.get("needs"):
            parts = [[needs] if isinstance(needs, str) else needs]
        if found := [evidence.weakest(each) for each in parts]:
            return [each for each in found if each.is_measurable] or found[:1]
        return [basis for parent in model.parents for basis in bases(parent)]

    for key, mart, spec in entries:
        entry = report[key][spec.id]
        if (key, spec.id) in shipped or "needs" in spec.model_fields_set or "reason" in entry:
            continue
        found = bases(mart)
        if not (inexact := [each for each in found if each.basis != "exact"]):
            continue
        entry["reason"] = " ".join(dict.fromkeys(each.reason or "" for each in inexact))
        if any(each.is_measurable for each in found):
            entry["basis"] = "estimate"  # the project's SQL may turn a bound around
        elif key == "figures":
            entry |= {"basis": NOT_MEASURABLE, "value": None}
            for name in ("numerator", "denominator"):
                entry.pop(name, None)
        else:
            entry |= {"basis": NOT_MEASURABLE, "rows": None}
            report["tables"][spec.id] = []
