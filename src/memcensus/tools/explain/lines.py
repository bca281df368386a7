"""An explanation's details as text, section by section."""

from collections.abc import Callable, Iterator

from memcensus.core.formatting import things
from memcensus.report.items.caveats import capital
from memcensus.tools.explain import phrases
from memcensus.tools.explain.audit import is_known
from memcensus.tools.explain.phrases import value
from memcensus.warehouse.published import Row

_LAST_ROWS = 12
_POOLS = {"agent": "the agent's pool", "scope": "the scope's pool", "corpus": "the whole corpus"}


def _score(score: Row) -> Iterator[str]:
    ties = f", tied with {score['tied_with']:,}" if score["tied_with"] else ""
    yield f"{score['salience']:.4f}, rank {score['rank']:,} of {score['items']:,}{ties}"
    if score["why_no_terms"]:
        yield f"Its terms are not shown. {score['why_no_terms']}"
    for term in score["terms"]:
        note = "  (not stored, so the default)" if term["is_default"] else ""
        if term["term"] == "recency" and score["never_decays"]:
            note = "  (it never decays)"
        product = f"{term['value']:.4f} \N{MULTIPLICATION SIGN} {term['weight']:<4g}"
        yield f"{term['term']:<11}{product} = {term['adds']:.4f}{note}"
    if score["salience_never_accessed"] != score["salience"]:
        yield (
            f"{score['salience_without_access']:.4f} with its access count at zero, "
            f"{score['salience_never_accessed']:.4f} had it never been accessed"
        )


def _cut(cut: Row) -> Iterator[str]:
    alike: dict[str, list[str]] = {}
    for place in cut["pools"]:
        text = f"it {phrases.standing(place, cut['words'])}"
        if place["status"] == "in_brief" and (place["gap"] or 0) < 0:
            text += f", {phrases.gap(-place['gap'])} above {place['last_item_id']}"
        if place["pool"]:
            rank = f"rank {place['rank']:,} of {place['items']:,} in {_POOLS[place['pool']]}"
            text = f"{rank}; {text}"
        if (place.get("shortlist_rank") or 0) > (place.get("shortlist") or 0):
            text += f" (rank {place['shortlist_rank']:,} for a shortlist of {place['shortlist']:,})"
        alike.setdefault(text, []).append(phrases.caller(place))
    for text, callers in alike.items():
        yield f"{phrases.listed(callers)}: {text}"
    if others := cut["callers"] - cut["callers_checked"]:
        yield f"Not checked: {things(others, 'quieter caller')}."


def _coverage(coverage: Row) -> Iterator[str]:
    for each in coverage["sub_pools"]:
        state = "eligible" if each["is_eligible"] else "not eligible"
        if "items" in each:
            state += f"; {each['waited_longer']:,} of {each['items']:,} have waited longer"
        yield f"{each['sub_pool']} sub-pool: {state}"
        for row in each["conditions"]:
            yield f"  {'passes' if row['passes'] else 'FAILS ':<7}{phrases.condition(row)}"
    if not coverage["sub_pools"]:
        yield "No pattern applies to the week's callers, so there is no sub-pool."


def _links(links: Row) -> Iterator[str]:
    unseen = f" ({links['words']['no_record']})"
    for way in ("in", "out"):
        names = [x["item_id"] + unseen * (x["is_exposed"] is False) for x in links[way]]
        yield f"{len(names):,} {way}" + (f": {phrases.listed(names, 10)}" if names else "")
    if targets := [each["target"] for each in links["dangling_out"]]:
        yield f"{len(targets):,} out to nothing: {phrases.listed(targets, 10)}"


def _indexes(indexes: Row) -> Iterator[str]:
    names = {"listing": indexes["words"]["index"], "retrieval": "the retrieval index"}
    for entry in indexes["entries"]:
        details = [
            f"{key} {entry[key]:,}" for key in ("position", "chunks") if entry[key] is not None
        ]
        name = names.get(entry["index_name"], entry["index_name"])
        yield f"{name}: {', '.join([entry['problem'] or 'listed', *details])}"
    if not indexes["entries"]:
        yield "no entry"


def _latest(lines: list[str]) -> Iterator[str]:
    if len(lines) > _LAST_ROWS:
        yield f"({len(lines) - _LAST_ROWS:,} earlier ones are in --json)"
    yield from lines[-_LAST_ROWS:]


def _snapshots(history: Row) -> Iterator[str]:
    def field(row: Row) -> str:
        move = f" {value(row['before'])} to {value(row['after'])}" if "after" in row else ""
        return f"{row['field']}{move}"

    lines = [
        f"{value(each['seen_at'])}  {each['change'].replace('added', 'first seen')}"
        + (f": {', '.join(map(field, each['fields']))}" if each["fields"] else "")
        for each in history["changes"]
    ]
    yield from _latest(lines or [f"absent from {things(history['snapshots'], 'snapshot')}"])


def _serves(log: Row) -> Iterator[str]:
    if not log["serves"]:
        yield "none logged"
        return
    yield f"{log['serves']:,} logged, first {value(log['first_at'])}, last {value(log['last_at'])}"
    yield from _latest([f"week of {each['week']}  {each['serves']:,}" for each in log["weeks"]])


def _counter(counter: Row) -> Iterator[str]:
    last = counter["last_accessed_at"]
    yield f"{counter['access_count']:,}" + (f", last moved {value(last)}" if last else "")


def _delivery(delivery: Row) -> Iterator[str]:
    yield (
        f"logged in {things(delivery['logged'], 'compared request')}, dropped from "
        f"{delivery['dropped']:,}; delivered unlogged in {delivery['unlogged']:,}"
    )


def _use(use: Row) -> Iterator[str]:
    last = f", last {value(use['last_used_at'])}" if use["last_used_at"] else ""
    slots = things(use["recorded_slots"], "serve")
    yield f"used in {use['used_slots']:,} of {slots} with a use record{last}"
    if use["week_recorded_slots"]:
        yield f"this week, in {use['week_used_slots']:,} of {use['week_recorded_slots']:,}"


def _recipients(found: Row) -> Iterator[str]:
    if found["owner"] is not None:
        shared = ", whose items any user may be served" * found["is_shared"]
        yield f"its owner is {found['owner']}{shared}"
    for row in found["latest"][:_LAST_ROWS]:
        sessions = f" in {things(row['sessions'], 'session')}" if row["sessions"] else ""
        when = value(row["last_at"])
        when = f"first {value(row['first_at'])}, last {when}" if row["serves"] > 1 else when
        yield f"{phrases.recipient(row)}: {things(row['serves'], 'serve')}{sessions}, {when}"
    if found["callers"] > _LAST_ROWS:
        yield f"(and {found['callers'] - _LAST_ROWS:,} earlier; --json lists more)"
    if not found["callers"]:
        yield "none logged"


def _created(row: Row) -> str:
    when = f", created {value(row['created_at'])}" if row["created_at"] else ""
    return f"{row['item_id']}{when}"


def _duplicates(found: Row) -> Iterator[str]:
    yield from map(_created, found["oldest"][:_LAST_ROWS])
    if found["items"] > _LAST_ROWS:
        yield f"(and {found['items'] - _LAST_ROWS:,} more; --json lists more)"
    if not found["items"]:
        yield f"no other live {found['words']['item']} has the same owner and content"


def _replacement(found: Row) -> Iterator[str]:
    yield from (f"replaced by {_created(each)}" for each in found["replaced_by"][:_LAST_ROWS])
    if missing := found["missing_successor"]:
        yield f"marked as replaced by {missing}, which is not live"
    elif not found["replaced_by"]:
        yield f"no live {found['words']['item']} replaces it"
    if found["replaces"]:
        yield f"replaces {phrases.listed(found['replaces'], 10)}"
    if found["expires_at"]:
        yield f"{'expired' if found['has_expired'] else 'expires'} {value(found['expires_at'])}"


def _effect(found: Row) -> Iterator[str]:
    yield found["verdict"] + (f": {found['reason_unknown']}" if found["reason_unknown"] else "")
    if found["low"] is not None:
        yield "it changes the outcome by {effect:.3g} ({low:.3g} to {high:.3g})".format_map(found)
    yield f"kept in {things(found['kept'], 'task')}, withheld in {found['withheld']:,}"


def _flags(found: Row) -> Iterator[str]:
    yield from (f"{each['flag']}: {each['says']}" for each in found["flags"])


_SECTIONS: dict[str, tuple[str, Callable[[Row], Iterator[str]]]] = {
    "flags": ("Flags", _flags),
    "effect": ("In the holdout", _effect),
    "score": ("Score", _score),
    "cut": ("Distance from the cut", _cut),
    "coverage": ("Coverage pool", _coverage),
    "links": ("Links", _links),
    "indexes": ("Indexes", _indexes),
    "snapshots": ("Snapshots", _snapshots),
    "brief": ("Serves in {briefs}", _serves),
    "search": ("Serves in {searches}", _serves),
    "recipients": ("Recipients", _recipients),
    "duplicates": ("Duplicates", _duplicates),
    "replacement": ("Replacement and expiry", _replacement),
    "counter": ("Access counter", _counter),
    "delivery": ("Delivery this week", _delivery),
    "use": ("Use", _use),
}


def heading(item: Row) -> str:
    path = item["path"] if item["path"] != item["item_id"] else None
    kind = item["kind"] and f"({item['kind']})"
    return "  ".join(filter(None, [item["item_id"], path, kind, item.get("title")]))


def sections(facts: Row) -> Iterator[tuple[str, list[str]]]:
    """Titles with their lines. What is not measurable is grouped in the last."""
    lacking: dict[str, list[str]] = {}
    words = facts["words"]
    if texts := facts.get("texts"):
        yield "Text", [f"{item_id}: {text}" for item_id, text in texts.items()]
    for key, (template, lines_of) in _SECTIONS.items():
        title = template.format_map(words)
        if (section := facts.get(key)) is None:
            continue
        if not is_known(section):
            lacking.setdefault(section["reason"], []).append(title[0].lower() + title[1:])
            continue
        basis = section["basis"].replace("_", " ").capitalize()
        caveat = [f"{basis}: {section['reason']}"] if section["reason"] else []
        yield title, [*lines_of(section | {"words": words}), *caveat]
    if lacking:
        lines = [f"{capital(', '.join(names))}: {why}" for why, names in lacking.items()]
        yield "Not measurable", lines
