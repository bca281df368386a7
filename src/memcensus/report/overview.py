"""The overview at the top of the page, of report.md and of the terminal's summary."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memcensus.core import formatting
from memcensus.report import findings, health, questions, sentences, view, wording
from memcensus.report.view import Report

DETAILS = "details.html"
LEVELS = {
    "fail": "Failed",
    "error": "Error",
    "warn": "Warning",
    "info": "Observation",
    "gap": "Blind spot",
}
_CHANGES = {
    "started": ("New", None),
    "worsened": ("Worse", "fail"),
    "eased": ("Eased", "warn"),
    "recovered": ("Recovered", "pass"),
    "unchecked": ("No longer checked", "skipped"),
}
_SURFACES = {"brief": "briefs", "search": "searches"}
_EXPLAINED = {"briefs": "briefs (context sent unasked)"}
# A number and its sentence. The first that is known is shown.
_OUTCOMES = (
    (
        "{trial.effect}",
        "Treatment less control, with a 95% interval from {trial.low} to {trial.high}.",
    ),
    ("{outcomes.mean}", "The mean of {outcome_summary[0].name}, over {outcomes.count} outcomes."),
)
# The rows of corpus_partition, by `part_order`.
_PARTS = {1: "{Brief} only", 2: "Both", 3: "{Search} only", 4: "{No_record}"}


@dataclass(frozen=True)
class Reach:
    figure: view.Figure | None
    # Out of how many and on which surfaces, or else why it is not measurable.
    text: str
    parts: list[dict[str, Any]]


@dataclass(frozen=True)
class Outcome:
    number: str
    text: str


@dataclass(frozen=True)
class Change:
    label: str
    tone: str
    text: str
    address: str | None = None


@dataclass(frozen=True)
class Overview:
    answers: list[questions.Answer]
    health: health.Health
    # It leads only where a system has briefs.
    reach: Reach | None
    changes: list[Change]
    # Why there is no change to list, or no comparison.
    changes_note: str | None
    findings: list[findings.Finding]
    # It takes the place of the reach, where outcomes are all that was given.
    outcome: Outcome | None = None


def of(report: Report, project: Path | None = None) -> Overview:
    reach = _reach(report) if wording.has_briefs(report) else None
    answers, (listed, note) = questions.answers(report, project), changes(report)
    return Overview(
        answers, health.of(report), reach, listed, note, report["findings"], _outcome(report)
    )


def changes(report: Report) -> tuple[list[Change], str | None]:
    """What changed, and why nothing did or nothing is compared."""
    found, changed = report["findings"], report["changes"]
    shown = {each["id"] for each in view.checks(report)}
    # A problem must not vanish unannounced, even if its check no longer applies.
    checks = [x for x in changed["checks"] if x["id"] in shown or x["before"] != "pass"]
    listed = [_check_change(each, found) for each in checks]
    # Days are compared even where weeks are not.
    if "reason" in changed:
        moved = (x for x in found if x["id"] == "signals_stable" and x["level"] != "error")
        listed += [Change("Moved", x["level"], x["title"], f"#finding-{x['id']}") for x in moved]
    listed += [_figure_change(report["figures"][name]) for name in changed["figures"]]
    if redefined := [x for x in changed.get("redefined", []) if view.figure(report, x)]:
        counted = formatting.things(len(redefined), "figure")
        text = f"{counted} not compared, after an edit of the project or config"
        listed.append(Change("Redefined", "skipped", text, f"{DETAILS}#edits"))
    quiet = None if checks else "No check changed its result."
    quiet = quiet if listed else "No check changed its result, and no key figure moved much."
    return listed, changed.get("reason", quiet)


def _outcome(report: Report) -> Outcome | None:
    if not view.has_only_outcomes(report):
        return None
    for templates in _OUTCOMES:
        number, text = (sentences.fill(report, each) for each in templates)
        if number and text:
            return Outcome(number, text)
    reason = sentences.fill(report, "{outcomes.mean:reason}")
    return Outcome("Not measurable", reason) if reason else None


def _reach(report: Report) -> Reach:
    figure = view.figure(report, view.REACH)
    if figure is None:
        reason = sentences.fill(report, "{exposure.live_union:reason}")
        return Reach(None, reason or "The report has no figure for it.", [])
    words = view.words(report)
    seen = [x for name, x in _SURFACES.items() if view.figure(report, f"{name}.distinct_live")]
    text = f"{figure.label}."
    if share := sentences.fill(report, "{exposure.live_union} of {corpus.live}"):
        live, reached = (
            report["figures"][x]["value"] for x in ("corpus.live", "exposure.live_union")
        )
        noun, verb = words["item" if live == 1 else "items"], "was" if reached == 1 else "were"
        routes = " or ".join(_EXPLAINED.get(words[each], words[each]) for each in seen)
        text = f"{share} {noun} {verb} ever selected{routes and ' by '}{routes}."
    unseen = " or ".join(
        words[plural]
        for name, plural in _SURFACES.items()
        if plural not in seen
        and report["figures"].get(f"{name}.distinct_live", {}).get("applies", True)
    )
    text += f" Nothing is on record for {unseen}." if unseen else ""
    whole, established = (
        report["figures"].get(f"exposure.{name}", {}).get("value")
        for name in ("no_record_share", "established_no_record_share")
    )
    # Items that nobody expects a search to return can make a healthy reach look low.
    if whole is not None and established is not None and whole - established >= 0.1:
        rest = sentences.fill(report, ": {exposure.established_no_record} of {corpus.established}")
        left_out = f"without new, machine-written and always-loaded {words['items']}"
        text += f" {words['No_record']}{rest}, {left_out}." if rest else ""
    parts = [
        row | {"part": _PARTS[row["part_order"]].format_map(words)}
        for row in report["tables"].get("corpus_partition", [])
    ]
    return Reach(figure, text, parts)


def _check_change(change: dict[str, Any], found: list[findings.Finding]) -> Change:
    label, tone = _CHANGES[change["change"]]
    finding = next((each for each in found if each["id"] == change["id"]), None)
    address = f"#finding-{change['id']}" if finding else f"{DETAILS}#checks"
    if change.get("is_redefined"):
        text = f"{change['title']}: {change['now']} under its new rule, was {change['before']}"
        return Change("Redefined", "skipped", text, address)
    if finding is None:
        return Change(label, tone or change["now"], change["title"], address)
    # The check was skipped last week, so the problem may not be new.
    label = "Newly seen" if change["before"] == "skipped" else label
    return Change(label, tone or change["now"], finding["title"], address)


def _figure_change(entry: dict[str, Any]) -> Change:
    before, now = (formatting.figure(entry, entry[key]) for key in ("previous", "value"))
    basis, earlier = entry["basis"], entry["previous_basis"]
    before = sentences.QUALIFIERS.get(earlier, "") + before
    text = f"{entry['label']}, from {before} to {sentences.QUALIFIERS.get(basis, '')}{now}"
    return Change("Up" if entry["change"] > 0 else "Down", "moved", text)
