"""The project's fixed text as one report says it: in its words, and about what its system has."""

import json
import re
from pathlib import Path
from typing import Any, TypeVar

from memcensus.core.words import PLURALS
from memcensus.report import layout, sentences

Report = dict[str, Any]
_Spec = TypeVar("_Spec", layout.Section, layout.Table, layout.Chart)
_OF_BRIEFS = ("Brief only", "Both")
_OPENING_LOG = re.compile(r"(?:^|(?<=\. ))The (brief|search) log ")


def has_briefs(report: Report) -> bool:
    return bool(report["figures"].get("brief.slots", {}).get("applies", True))


def put_into(report: Report) -> None:
    """Word the checks, and complete the commands that notes and reasons print."""
    for check in report["checks"]:
        for key in check.keys() & {"title", "why", "advice"}:
            check[key] = sentences.fixed(report, check[key])
    report["notes"] = [_quoting(report, note) for note in report["notes"]]
    for entry in (*report["checks"], *report["figures"].values(), *report["table_info"].values()):
        if "reason" in entry:
            entry["reason"] = _quoting(report, entry["reason"])
    for gap in report["tables"].get("archive_gaps", []):
        gap["reason"] = _quoting(report, gap["reason"])


def _quoting(report: Report, text: str) -> str:
    """A mart's sentence may quote users' text, so only a log that it opens with is renamed."""

    def rename(match: re.Match[str]) -> str:
        plural = PLURALS[match[1]]
        own = report["words"][plural]
        return match[0] if own.endswith(plural) else f"The log of {own} "

    return sentences.runnable(report, _OPENING_LOG.sub(rename, text))


def sections(report: Report, project: Path | None = None) -> list[layout.Section]:
    """The sections without what does not apply. Sentences are worded when they are filled in."""

    def worded(spec: _Spec, /, **more: Any) -> _Spec:
        texts = {key: getattr(spec, key, None) for key in ("title", "note", "caveat")}
        own = {key: sentences.fixed(report, text) for key, text in texts.items() if text}
        return spec.model_copy(update=own | more)

    def applies(part: str, name: str) -> bool:
        return bool(report[part].get(name, {}).get("applies", True))

    return [
        worded(
            section,
            figures=[each for each in section.figures if applies("figures", each.id)],
            charts=[worded(x, spec=_with_legend(report, x.spec)) for x in section.charts],
            tables=[
                worded(x, columns={k: sentences.fixed(report, v) for k, v in x.columns.items()})
                for x in section.tables
                if applies("table_info", x.id)
            ],
        )
        for section in layout.sections(project)
    ]


def _with_legend(report: Report, spec: dict[str, Any]) -> dict[str, Any]:
    """Fit the labels of a colour scale that the chart itself lists to the system."""
    color = spec.get("encoding", {}).get("color", {})
    listed = (color.get("scale") or {}).get("domain")
    names = [x for x in listed if isinstance(x, str)] if isinstance(listed, list) else []
    labels = {x: own for x in names if (own := sentences.fixed(report, x)) != x}
    shown = [x for x in names if has_briefs(report) or x not in _OF_BRIEFS]
    if (not labels and shown == names) or color.get("legend", {}) is None:
        return spec
    legend = {"labelExpr": f"{json.dumps(labels)}[datum.label] || datum.label", "columns": 2}
    legend |= {"values": shown} if shown != names else {}
    color = color | {"legend": legend | color.get("legend", {})}
    return spec | {"encoding": spec["encoding"] | {"color": color}}
