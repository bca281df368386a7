"""How far an item's row of item_status can be trusted, for the items page and for `explain`."""

from collections.abc import Iterator, Mapping

from memcensus.core.sql import Connection
from memcensus.report.applicability import has_briefs
from memcensus.warehouse import published
from memcensus.warehouse.evidence import NOT_MEASURABLE, Evidence
from memcensus.warehouse.published import Row
from memcensus.warehouse.system import System

_SHORT = ("estimate", "lower_bound")


def of_policy(db: Connection, evidence: Evidence, words: Mapping[str, str]) -> Row:
    """Whether the policy describes the system, as far as replay has shown."""
    summary = published.first(db, "from replay_summary")
    # A ranker's own lists have no order, and say nothing about the policy.
    if not summary or summary["in_order"] is None or summary["fidelity"] is None:
        why = "" if summary else f" {evidence.weakest(['replay.run']).reason}"
        reason = f"Replay has not checked the policy against the log.{why}"
        return {"basis": "estimate", "reason": reason, "is_confirmed": False}
    found = f"replay reproduces {summary['matched']:,} of {summary['states']:,} {words['briefs']}"
    if not evidence.weakest(["replay.states"]).is_measurable:
        reason = f"The policy does not describe this system: {found}."
        return {"basis": NOT_MEASURABLE, "reason": reason, "is_confirmed": False}
    reason = f"Each {words['brief']} is composed at as-of under the policy, with which {found}."
    return {"basis": "estimate", "reason": reason, "is_confirmed": True}


def of_no_record(db: Connection, evidence: Evidence, words: Mapping[str, str]) -> Iterator[str]:
    """Why an item with no record may still have been served."""
    brief = evidence.weakest(["brief.events", "brief.ids"]).basis
    if brief == NOT_MEASURABLE and has_briefs(System(db), evidence):
        yield f"{capital(words['briefs'])} are not observed, so one may have held it."
    if not evidence.weakest(["search.reach"]).is_measurable:
        yield f"{capital(words['searches'])} are not observed, so one may have returned it."
    if evidence.weakest(["exposure.reached"]).basis in _SHORT or brief == "lower_bound":
        yield "The record is incomplete, so it may have been served unseen."


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
