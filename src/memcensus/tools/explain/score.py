"""A live item's score, and the conditions of the coverage pool."""

import pyarrow as pa

from memcensus.replay.corpus import is_like
from memcensus.replay.main_pools import Ask, own_patterns
from memcensus.tools.explain.audit import Audit, is_known, lacking
from memcensus.warehouse import models
from memcensus.warehouse.published import Row


def score(audit: Audit, item: Row) -> Row:
    section = audit.basis("salience", "corpus")
    if not is_known(section):
        return section
    (own,) = audit.rows("from item_salience where item_id = $id", id=item["item_id"])
    (place,) = audit.rows(
        """select 1 + count(*) filter (salience > $own) as rank,
            count(*) filter (salience = $own) - 1 as tied_with, count(*) as items
        from item_salience""",
        own=own["salience"],
    )
    unfollowed = models.why_not_copied(audit.db, models.OF_SCORE)
    terms = [
        {
            "term": name,
            "value": own[f"{name}_term"],
            "weight": weight,
            "adds": weight * own[f"{name}_term"],
            "is_default": name in ("importance", "pain") and item[name] is None,
        }
        for name, weight in audit.policy.salience.weights
        if not unfollowed
    ]
    kept = ("salience", "salience_without_access", "salience_never_accessed", "never_decays")
    split = {"terms": terms, "why_no_terms": unfollowed}
    return _with_caveat(audit, section) | {x: own[x] for x in kept} | place | split


def _with_caveat(audit: Audit, section: Row) -> Row:
    if is_known(audit.fidelity):
        return section
    return {"basis": "estimate", "reason": f"This is by the policy. {audit.fidelity['reason']}"}


def matches(path: str | None, patterns: tuple[str, ...]) -> bool:
    return bool(is_like(pa.chunked_array([[path or ""]]), patterns)[0])


def coverage(audit: Audit, item: Row) -> Row:
    section = audit.basis("pool", "corpus")
    if not is_known(section):
        return section
    if reason := models.why_not_copied(audit.db, models.OF_POOL):
        return lacking(reason)
    policy, path = audit.policy, item["path"]
    (live,) = audit.rows(
        """select item_exposure.*, in_global, in_local
        from item_exposure left join pool_items using (item_id) where item_id = $id""",
        id=item["item_id"],
    )
    by_caller = [
        (sum(own_patterns(policy.routing, Ask(each["agent"], each["scope"], 0, 0)), ()), each)
        for each in audit.callers
        if each["surface"] == "brief"
    ]
    local = tuple(dict.fromkeys(pattern for own, _ in by_caller for pattern in own))
    rules = {
        "global": (tuple(policy.coverage.global_patterns), policy.coverage.global_window_days),
        "local": (local, policy.coverage.local_window_days),
    }
    sub_pools = [
        _sub_pool(
            audit, live, name, [each for each in listed if matches(path, (each,))], listed, days
        )
        for name, (listed, days) in rules.items()
        if listed
    ]
    # A request with no paths of its own draws its local sub-pool from the whole corpus.
    if any(not own and each["organic_requests"] for own, each in by_caller):
        unrouted = _sub_pool(audit, live, "unrouted", ["%"], ("%",), rules["local"][1])
        if unrouted["is_eligible"] or not sub_pools:
            sub_pools.append(unrouted)
    is_eligible = any(each["is_eligible"] for each in sub_pools)
    return _with_caveat(audit, section) | {"is_eligible": is_eligible, "sub_pools": sub_pools}


def _sub_pool(
    audit: Audit, live: Row, name: str, matched: list[str], patterns: tuple[str, ...], days: float
) -> Row:
    age = live["age_days"]
    conditions = [
        {
            "condition": "path",
            "passes": bool(matched),
            "value": live["path"],
            "limit": matched or list(patterns),
        },
        {
            "condition": "floor",
            "passes": live["is_above_floor"],
            "value": {name: live[name] for name in ("importance", "pain")},
            "limit": dict(audit.policy.floor),
        },
        {
            "condition": "age",
            "passes": age is not None and age <= days,
            "value": age,
            "limit": days,
        },
    ]
    # pool_items leaves out the unrouted sub-pool.
    is_eligible = bool(live.get(f"in_{name}", all(each["passes"] for each in conditions)))
    found = {"sub_pool": name, "is_eligible": is_eligible, "conditions": conditions}
    if is_eligible and name != "unrouted" and is_known(audit.basis("brief.reach")):
        waits = audit.db.sql(
            f"""select coalesce(path, '') as path, coalesce(last_brief_at, '-infinity')
                < coalesce($own::timestamp, '-infinity') as is_ahead
            from pool_items where in_{name}""",
            params={"own": live["last_brief_at"]},
        ).to_arrow_table()
        # Each caller has a local sub-pool of its own.
        rivals = waits.filter(is_like(waits["path"], patterns if name == "global" else matched))
        found |= {"items": len(rivals), "waited_longer": sum(rivals["is_ahead"].to_pylist())}
    return found
