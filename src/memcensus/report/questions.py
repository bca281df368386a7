"""The two questions that checks answer on a report's first screen."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memcensus.project.checks import OFF, catalog
from memcensus.report import sentences, view, wording
from memcensus.report.view import Report

_RECALL = (
    "It finds the memory for {recall.labelled} of the labelled questions.",
    "It finds {recall.generated} of a sample by a few of their own words.",
)
_NO_USERS = (
    "No source names a user, so leaks were not looked for. If it has several, add a log with each "
    "request's `user_id`, as the recorder writes."
)
# A short label, the question, and its answers for a failure and for a warning.
_QUESTIONS = {
    "exposure": ("Exposed", "Is anyone's data exposed?", "Yes", "It may be"),
    "recall": ("Findable", "Can the agent find what it stored?", "No", "Not all of it"),
}


@dataclass(frozen=True)
class Answer:
    label: str
    question: str
    tone: str
    headline: str
    text: str
    # What could not be checked, and the step that would allow it.
    unchecked: str = ""
    anchor: str | None = None


def _calm(report: Report, checks: list[dict[str, Any]], is_open: bool) -> tuple[str, list[str]]:
    """The headline and its sentences, where no check has a finding."""
    passed = [f"{each['title']}." for each in checks if each["status"] == "pass"]
    # Only asking the search shows that it works. The other checks can show that it does not.
    if any(each["id"] == "recall_held" for each in checks):
        level = [*filter(None, (sentences.fill(report, each) for each in _RECALL))][:1]
        if is_open:
            return "Not compared yet" if level else "Not checked", level
        return "As well as before", level
    if is_open:
        return "Only partly checked" if passed else "Not checked", passed
    return "No sign of trouble", passed


def _may_have_users(report: Report) -> bool:
    """Whether a store that an application searches gives the leak check nothing to go by."""
    leaks: Report = next((x for x in report["checks"] if x["id"] == "owner_isolation"), {})
    is_personal = wording.has_briefs(report) or report["provenance"].get("folders")
    return leaks.get("applies") is False and leaks["reason"] != OFF and not is_personal


def answers(report: Report, project: Path | None) -> list[Answer]:
    known, found = catalog(project), []
    for name, (label, question, failed, warned) in _QUESTIONS.items():
        own = [
            x for x in view.checks(report) if x["id"] in known and known[x["id"]].answers == name
        ]
        decisive = [each for each in own if each["id"] == "recall_held"] or own
        unmade = [x["reason"] for x in decisive if x["status"] in ("skipped", "error")]
        unchecked = " ".join(dict.fromkeys(unmade))
        if name == "exposure" and not unmade and _may_have_users(report):
            unchecked = _NO_USERS
        raised = {each["id"] for each in own if each["status"] in ("fail", "warn")}
        anchor = None
        if problems := [each for each in report["findings"] if each["id"] in raised]:
            tone, said = problems[0]["level"], [f"{each['title']}." for each in problems]
            headline, anchor = failed if tone == "fail" else warned, f"finding-{problems[0]['id']}"
        else:
            tone, (headline, said) = (
                "skipped" if unmade else "pass",
                _calm(report, own, bool(unmade)),
            )
        if own:
            found.append(Answer(label, question, tone, headline, " ".join(said), unchecked, anchor))
    return found
