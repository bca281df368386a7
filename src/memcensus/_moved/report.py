"""Released functions of `memcensus.report` whose code is gone."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import networkx as nx  # type: ignore[import-untyped]

from memcensus.report import changes, findings, graph
from memcensus.report.view import Report
from memcensus.warehouse.evidence import NOT_MEASURABLE


def changes_of(report: Report, project: Path | None = None) -> dict[str, Any]:
    return report.get("changes") or changes.since_last_week(report, [], project)


def findings_of(report: Report, project: Path | None = None) -> list[findings.Finding]:
    return report["findings"] if "findings" in report else findings.ranked(report, project)


def not_measurable(report: Report) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name, entry in (*report["figures"].items(), *report["table_info"].items()):
        if entry["basis"] == NOT_MEASURABLE:
            groups[entry["reason"]].append(name)
    return dict(groups)


def components(neighbours: list[list[int]]) -> list[list[int]]:
    return graph.components(nx.Graph(dict(enumerate(neighbours))))


def place(neighbours: list[list[int]], group: list[int]) -> Any:
    return graph.positions(nx.Graph(dict(enumerate(neighbours))), group)
