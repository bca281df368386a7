"""The answer in plain words: the reason that item_status gives, and the figures behind it."""

from collections.abc import Iterator

from memcensus.core.formatting import things
from memcensus.core.words import PLURALS
from memcensus.report.items import caveats
from memcensus.tools.explain import phrases
from memcensus.tools.explain.audit import Audit, is_known
from memcensus.tools.explain.phrases import Words, value
from memcensus.warehouse.published import Row

_NEAREST_FIRST = ("duplicate", "outside_shortlist", "loses_tie", "below_cut", "no_room")
_AMBIGUITIES = {
    "cycle": "Its replacements form a cycle, so none is the latest.",
    "other_owner": "Its replacement belongs to another owner, so review it before you retire it.",
    "missing": "The replacement that it names is not in the store.",
}


def verdict(audit: Audit, item: Row, facts: Row) -> Row:
    says = [
        item["explanation"],
        *_record(audit, item, facts),
        *_delivery(facts["delivery"]),
        *_recipients(facts["recipients"]),
        *_staleness(facts["replacement"]),
        *_duplicates(facts["duplicates"]),
        *_by_score(facts["score"], facts["cut"], audit.words),
        *_links(item, facts["links"], audit.words),
    ]
    return {"status": item["status"], "reason": item["reason"], "says": says}


def _record(audit: Audit, item: Row, facts: Row) -> Iterator[str]:
    words = audit.words
    if item["gone_by"]:
        yield f"Deleted by {value(item['gone_by'])}."
    if item["earlier_item_id"]:
        yield f"Its content was served under the id {item['earlier_item_id']}."
    if item["status"] == "not_measurable":
        reason = facts["exposure" if item["state"] == "live" else "brief"]["reason"]
        yield f"Whether it is served is not measurable. {reason}"
    elif item["status"] == "no_record":
        if item["reason"] != "never_picked":
            yield "There is no record that it ever reached an agent."
        yield from caveats.of_no_record(audit.db, audit.evidence, words)
    elif item["status"] == "counted_only":
        count = f"is {item['counter']:,}" if item["counter"] else "was once above zero"
        yield f"Its access counter {count}."
    for surface in ("brief", "search"):
        log, one, many = facts[surface], words[surface], words[PLURALS[surface]]
        if inside := log.get("week_requests_with_it"):
            probes = "" if log["week_organic_requests_with_it"] else ", all of them probes"
            total = things(log["week_requests"], one, many)
            yield f"Served: it is in {inside:,} of the week's {total}{probes}."
        elif log.get("serves"):
            bound = "at least " if log["basis"] == "lower_bound" else ""
            yield (
                f"No {one} of this week holds it, but {many} have served it "
                f"{bound}{things(log['serves'], 'time')}, last on {value(log['last_at'])}."
            )


def _delivery(delivery: Row) -> Iterator[str]:
    if dropped := delivery.get("dropped"):
        bound = "up to " if delivery["basis"] == "upper_bound" else ""
        yield (
            f"It was logged but not delivered in {bound}{dropped:,} of the "
            f"{things(delivery['logged'], 'request')} that could be compared."
        )
    if unlogged := delivery.get("unlogged"):
        yield f"It was delivered {things(unlogged, 'time')} this week without being logged."


def _recipients(found: Row) -> Iterator[str]:
    if others := found.get("other_users"):
        names = phrases.listed(found["other_user_ids"], total=others)
        yield (
            f"It belongs to {found['owner']}, and was served to "
            f"{things(others, 'other user')}: {names}."
        )
    elif found.get("users"):
        last = next((each for each in found["latest"] if each["user"] is not None), None)
        when = f", last to {last['user']} on {value(last['last_at'])}" if last else ""
        yield f"The log shows it served to {things(found['users'], 'user')}{when}."


def _staleness(found: Row) -> Iterator[str]:
    if successors := found.get("replaced_by"):
        when = f"{'on' if found['is_dated'] else 'no later than'} {value(found['replaced_at'])}"
        names = phrases.listed([each["item_id"] for each in successors])
        yield f"It was replaced {when} by {names}."
    if ambiguity := found.get("ambiguity"):
        yield _AMBIGUITIES[ambiguity]
    if found.get("has_expired"):
        yield f"It expired on {value(found['expires_at'])}."
    if serves := found.get("stale_serves"):
        yield f"The log has {things(serves, 'serve')} of it since it became stale."


def _duplicates(found: Row) -> Iterator[str]:
    if items := found.get("items"):
        names = phrases.listed([each["item_id"] for each in found["oldest"]], total=items)
        yield f"It has {things(items, 'live duplicate')}: {names}."
        if found["owner"] is None:
            yield "No owner is recorded, so in a store with several users they may be another's."


def _by_score(score: Row, cut: Row, words: Words) -> Iterator[str]:
    def distance(place: Row) -> tuple[int, bool, float]:
        status = _NEAREST_FIRST.index(place["status"])
        return status, place["is_held_by_pins"], abs(place["gap"] or 0)

    if not is_known(score):
        return
    if not is_known(cut):
        yield f"Its distance from the cut is not measurable. {cut['reason']}"
        return
    if not cut["is_confirmed"]:
        yield "What follows is by the policy, which replay has not checked against the log."
    if winners := [*{phrases.caller(x): x for x in cut["pools"] if x["status"] == "in_brief"}]:
        yield f"Its score of {score['salience']:.4f} wins it a place for {phrases.listed(winners)}."
    elif placed := [each for each in cut["pools"] if each["status"] in _NEAREST_FIRST]:
        best = min(placed, key=distance)
        yield (
            f"It comes nearest to a place for {phrases.caller(best)}, where it ranks "
            f"{best['rank']:,} of {best['items']:,} and {phrases.standing(best, words)}."
        )
    else:
        yield "By score it wins no place, since it lies under no path that a caller draws from."


def _links(item: Row, links: Row, words: Words) -> Iterator[str]:
    if broken := [each["item_id"] for each in links.get("dangling_in", [])]:
        yield f"Links to it remain in {phrases.listed(broken)}."
    is_unseen = item["status"] in ("no_record", "not_measurable")
    if is_known(links) and is_unseen and item["state"] == "live":
        if served := [each["item_id"] for each in links["in"] if each["is_exposed"]]:
            yield f"An agent could follow a link to it from {phrases.listed(served)}."
        elif links["in"]:
            yield f"It is linked from {things(len(links['in']), words['item'], words['items'])}."
        else:
            yield f"No other {words['item']} links to it."
