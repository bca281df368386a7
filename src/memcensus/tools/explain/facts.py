"""All that the last audit knows of one item. This is what `explain --json` prints."""

from memcensus.config import Config
from memcensus.tools.explain import cut, history, links, lookup, relations, score
from memcensus.tools.explain.audit import Audit, is_known, lacking
from memcensus.tools.explain.verdict import verdict
from memcensus.warehouse import published
from memcensus.warehouse.published import Row


def explain(config: Config, text: str, *, titles: bool = False) -> Row:
    with published.opened(config) as db:
        audit = Audit(db)
        item_id = lookup.find(audit, text)
        versions = history.versions(audit, item_id)
        item = history.identity(audit, item_id, versions, titles or config.report.titles)
        facts = {
            "item": item,
            "exposure": history.exposure(audit, item_id),
            **_by_policy(audit, item, config),
            "links": links.links(audit, item_id),
            "indexes": links.indexes(audit, item_id),
            "snapshots": history.snapshots(audit, versions),
            **history.serves(audit, item_id),
            "counter": history.counter(audit, item),
            "delivery": history.delivery(audit, item_id),
            **history.use(audit, item_id),
            **relations.sections(audit, item_id, versions),
        }
        state = audit.state(item_id)
    run = audit.run
    about = {"system": run["system"], "week": run["week_start"].date(), "as_of": run["as_of"]}
    return {"schema": 1, **about, "verdict": verdict(facts, state), **facts}


def _by_policy(audit: Audit, item: Row, config: Config) -> Row:
    if item["state"] != "live":
        basis = audit.basis("salience", "corpus")
        section = lacking("Only a live item is scored.") if is_known(basis) else basis
        return dict.fromkeys(("score", "cut", "coverage"), section)
    return {
        "score": score.score(audit, item),
        "cut": cut.cut(audit, item, config.replay),
        "coverage": score.coverage(audit, item),
    }
