"""All that the last audit knows of one item. This is what `explain --json` prints."""

from memcensus.config import Config
from memcensus.sources import live
from memcensus.tools.explain import cut, history, links, lookup, relations, score
from memcensus.tools.explain.audit import Audit, is_known, lacking
from memcensus.tools.explain.verdict import verdict
from memcensus.warehouse import published
from memcensus.warehouse.published import Row

_TEXT_CHARACTERS = 2000
# The log is read once, for all the sections.
_OWN_SERVES = "create temp table own_serves as from item_serves where item_id = $id"


def explain(config: Config, text: str, *, titles: bool = False) -> Row:
    with published.opened(config) as db:
        audit = Audit(db)
        item_id = lookup.find(audit, text)
        (item,) = audit.rows("from item_status where item_id = $id", id=item_id)
        db.execute(_OWN_SERVES, {"id": item_id})
        versions = history.versions(audit, item_id)
        stored = versions.get(item["version_id"], {})
        identity = history.identity(item, stored, titles or config.report.titles)
        facts = {
            "item": identity,
            "exposure": history.exposure(audit, item),
            **_by_policy(audit, identity, config),
            "flags": relations.flags(audit, item_id),
            "links": links.links(audit, item_id),
            "indexes": links.indexes(audit, item_id),
            "snapshots": history.snapshots(audit, versions),
            "brief": history.serves(audit, item, "brief"),
            "search": history.serves(audit, item, "search"),
            "counter": history.counter(audit, item, stored),
            "delivery": history.delivery(audit, item),
            **history.use(audit, item_id),
            **relations.sections(audit, item, stored),
        }
        said = {"words": audit.words, "verdict": verdict(audit, item, facts)}
    run = audit.run
    about = {"system": run["system"], "week": run["week_start"].date(), "as_of": run["as_of"]}
    return {"schema": 1, **about, **said, **facts}


def _by_policy(audit: Audit, item: Row, config: Config) -> Row:
    if item["state"] != "live":
        basis = audit.basis("salience", "corpus")
        not_live = lacking(f"Only live {audit.words['items']} are scored.")
        return dict.fromkeys(("score", "cut", "coverage"), not_live if is_known(basis) else basis)
    return {
        "score": score.score(audit, item),
        "cut": cut.cut(audit, item, config.replay),
        "coverage": score.coverage(audit, item),
    }


def texts(config: Config, facts: Row) -> dict[str, str]:
    """Of the item, and then of those that it is flagged with, as the store has them now."""
    others = (each["other_item_id"] for each in (facts["flags"] or {}).get("flags", ()))
    ids = [facts["item"]["item_id"], *filter(None, others)]
    found = {x["item_id"]: x["text"] for x in live.texts(config, ids, _TEXT_CHARACTERS).to_pylist()}
    return {item_id: found.get(item_id, "(not in the store now)") for item_id in ids}
