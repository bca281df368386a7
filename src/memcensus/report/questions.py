"""The two questions that a report answers before all else."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memcensus.project.checks import catalog
from memcensus.report import sentences, view
from memcensus.report.view import Report

_RECALL = (
    "It finds the memory for {recall.labelled} of the labelled questions.",
    "It finds {recall.generated} of a sample by a few of their own words.",
)


@dataclass(frozen=True)
class Answer:
    label: str
    question: str
    tone: str
    headline: str
    text: str
    anchor: str = "checks"


def _passed(checks: list[dict[str, Any]]) -> list[str]:
    return [f"{each['title']}." for each in checks if each["status"] == "pass"]


def _exposure(report: Report, checks: list[dict[str, Any]]) -> tuple[str, str, list[str]]:
    """Tone, headline and sentences, where no check has a finding."""
    unmade = [each["reason"] for each in checks if each["status"] in ("skipped", "error")]
    if not unmade:
        return "pass", "No", _passed(checks)
    headline = "Only partly checked" if _passed(checks) else "Not checked"
    return "skipped", headline, [*_passed(checks), unmade[0]]


def _recall(report: Report, checks: list[dict[str, Any]]) -> tuple[str, str, list[str]]:
    """Only asking the search shows a yes. The other checks can show a no."""
    (held,) = [each for each in checks if each["id"] == "recall_held"] or [{}]
    level = [*filter(None, (sentences.fill(report, each) for each in _RECALL))][:1]
    if held.get("status") == "pass":
        return "pass", "As well as before", level
    return (
        "skipped",
        "Not compared yet" if level else "Not checked",
        [*level, held.get("reason", "")],
    )


# A short label, the question, its answers for a failure and a warning, and for neither.
_QUESTIONS = {
    "exposure": ("Exposed", "Is anyone's data exposed?", "Yes", "It may be", _exposure),
    "recall": ("Findable", "Can the agent find what it stored?", "No", "Not all of it", _recall),
}


def answers(report: Report, project: Path | None) -> list[Answer]:
    known, found = catalog(project), []
    for name, (label, question, failed, warned, otherwise) in _QUESTIONS.items():
        own = [
            x for x in view.checks(report) if x["id"] in known and known[x["id"]].answers == name
        ]
        raised = {each["id"] for each in own if each["status"] in ("fail", "warn")}
        if problems := [each for each in report["findings"] if each["id"] in raised]:
            tone, text = problems[0]["level"], " ".join(f"{each['title']}." for each in problems)
            headline, anchor = failed if tone == "fail" else warned, f"finding-{problems[0]['id']}"
            found.append(Answer(label, question, tone, headline, text, anchor))
        elif own and (said := otherwise(report, own))[2] != [""]:
            found.append(Answer(label, question, *said[:2], " ".join(said[2])))
    return found
