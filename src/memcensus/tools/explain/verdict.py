"""The answer in plain words: what the logs and counters show, and then why."""

from collections.abc import Iterator

from memcensus.core.formatting import things
from memcensus.report.items import states
from memcensus.tools.explain import phrases
from memcensus.tools.explain.audit import is_known
from memcensus.tools.explain.phrases import value
from memcensus.warehouse.published import Row

_PLURALS = {"brief": "briefs", "search": "searches"}
_NEAREST_FIRST = ("duplicate", "outside_shortlist", "loses_tie", "below_cut", "no_room")
_AMBIGUITIES = {
    "cycle": "Its replacements form a cycle, so none is the latest.",
    "other_owner": "Its replacement belongs to another owner, so review it before you retire it.",
    "missing": "It is marked as superseded by an item that is not in the store.",
}


def verdict(facts: Row, state: Row) -> Row:
    status = state["status"]
    says = [*_state(facts), *_record(facts, status), *_delivery(facts["delivery"])]
    says += _recipients(facts.get("recipients", {}))
    says += _staleness(facts.get("replacement", {}))
    says += _duplicates(facts.get("duplicates", {}))
    if facts["item"]["state"] == "live":
        says += _by_policy(facts)
    says += _by_store(facts, status)
    return {"status": status, "reason": state["reason"], "says": says}


def _state(facts: Row) -> Iterator[str]:
    item = facts["item"]
    if item["state"] == "deleted":
        yield f"Deleted: it was gone from the store by {value(item['gone_by'])}."
        if any(
            (facts[name].get("last_at") or item["gone_by"]) > item["gone_by"] for name in _PLURALS
        ):
            yield "It was still served after that."
    elif item["state"] == "newer_than_audit":
        yield "It was first seen after the snapshot of this audit, so a later one will cover it."
    elif item["state"] == "in_no_snapshot" and is_known(facts["snapshots"]):
        yield (
            "No snapshot holds this id: it was deleted before one was taken, or the sources do not "
            "use the same ids."
        )
    elif item["state"] == "in_no_snapshot":
        yield "Only a log knows this id, since no source gives the corpus."


def _record(facts: Row, status: str) -> Iterator[str]:
    if status == "not_measurable":
        is_live = facts["item"]["state"] == "live"
        reason = facts["exposure" if is_live else "brief"]["reason"]
        yield f"Whether it is served is not measurable. {reason}"
        return
    if status == "no_record":
        yield "There is no record that it ever reached an agent."
    for surface, plural in _PLURALS.items():
        log = facts[surface]
        bound = "at least " if log["basis"] == "lower_bound" else ""
        if inside := log.get("week_requests_with_it"):
            probes = "" if log["week_organic_requests_with_it"] else ", all of them probes"
            total = things(log["week_requests"], surface, plural)
            yield f"Served: it is in {inside:,} of the week's {total}{probes}."
        elif log.get("serves"):
            yield (
                f"No {surface} of this week holds it, but {plural} have served it "
                f"{bound}{things(log['serves'], 'time')}, last on {value(log['last_at'])}."
            )
        elif surface == "brief" and is_known(log) and status != "no_record":
            yield "No logged brief holds it."
    if status == "counted_only":
        count = facts["counter"].get("access_count")
        yield (
            f"Its search counter {f'is {count:,}' if count else 'was once above zero'}, so a "
            "search has picked it up, though no log shows it being returned."
        )
    if status == "no_record":
        yield from _caveats(facts)


def _caveats(facts: Row) -> Iterator[str]:
    is_search_seen = is_known(facts["search"]) or is_known(facts["counter"])
    yield from states.caveats(facts["brief"]["basis"], is_search_seen, facts["exposure"]["basis"])
    if earlier := facts["exposure"].get("earlier_item_id"):
        yield f"The same content does have a record, under its earlier id {earlier}."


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


def _by_policy(facts: Row) -> Iterator[str]:
    score, cut, coverage = facts["score"], facts["cut"], facts["coverage"]
    if not is_known(score):
        return
    if not is_known(cut):
        yield f"Its distance from the cut is not measurable. {cut['reason']}"
        return
    if not cut["is_confirmed"]:
        yield "What follows is by the policy, which replay has not checked against the log."
    winners = list(
        dict.fromkeys(phrases.caller(x) for x in cut["pools"] if x["status"] == "in_brief")
    )
    placed = [each for each in cut["pools"] if each["status"] in _NEAREST_FIRST]
    if winners:
        yield f"Its score of {score['salience']:.4f} wins it a place for {phrases.listed(winners)}."
        return
    if placed:
        best = min(
            placed,
            key=lambda x: (
                _NEAREST_FIRST.index(x["status"]),
                x["is_held_by_pins"],
                abs(x["gap"] or 0),
            ),
        )
        yield (
            f"By score it wins no place. It comes nearest for {phrases.caller(best)}, where it "
            f"ranks {best['rank']:,} of {best['items']:,} and {phrases.standing(best)}."
        )
    else:
        yield "By score it wins no place, since it lies under no path that a caller draws from."
    if is_known(coverage) and coverage["sub_pools"]:
        yield _coverage(coverage["sub_pools"])


def _coverage(sub_pools: list[Row]) -> str:
    def failed(sub_pool: Row) -> list[Row]:
        return [each for each in sub_pool["conditions"] if not each["passes"]]

    # Describe the sub-pool whose paths it matches, if there is one.
    best = min(sub_pools, key=lambda x: (not x["conditions"][0]["passes"], len(failed(x))))
    if not best["is_eligible"]:
        return f"Coverage slots pass it over: {'; '.join(map(phrases.condition, failed(best)))}."
    queue = ""
    if "items" in best:
        queue = f", and {best['waited_longer']:,} of its {best['items']:,} have waited longer"
    return f"It is in the {best['sub_pool']} coverage sub-pool, whose items take turns{queue}."


def _by_store(facts: Row, status: str) -> Iterator[str]:
    for entry in facts["indexes"].get("entries", []):
        name = phrases.INDEXES.get(entry["index_name"], entry["index_name"])
        problems = {
            "names no record": f"It still has an entry in {name}.",
            "not in the index": f"It is not in {name}.",
            "past the loading cap": f"Its entry in {name} lies past the loading cap.",
            "changed since indexing": f"It has changed since {name} took it in.",
            "no vector": f"It has no vector in {name}.",
        }
        if entry["problem"] in problems:
            yield problems[entry["problem"]]
    links = facts["links"]
    if broken := [each["item_id"] for each in links.get("dangling_in", [])]:
        yield f"Links to it remain in {phrases.listed(broken)}."
    is_unseen = status in ("no_record", "not_measurable")
    if is_known(links) and is_unseen and facts["item"]["state"] == "live":
        if served := [each["item_id"] for each in links["in"] if each["is_exposed"]]:
            yield f"An agent could follow a link to it from {phrases.listed(served)}."
        elif links["in"]:
            yield f"It is linked from {things(len(links['in']), 'other record')}."
        else:
            yield "No other record links to it."
