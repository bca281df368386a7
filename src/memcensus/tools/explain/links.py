"""An item's links, and what the indexes hold of it."""

from memcensus.tools.explain.audit import Audit, is_known
from memcensus.warehouse.published import Row

_LINKED = """
    select {other} as item_id, is_exposed
    from item_links left join item_exposure on item_id = {other}
    where {own} = $id order by item_id
"""


def links(audit: Audit, item_id: str) -> Row:
    section = audit.basis("store")
    if not is_known(section):
        return section
    found = {
        "in": audit.rows(_LINKED.format(own="to_item_id", other="from_item_id"), id=item_id),
        "out": audit.rows(_LINKED.format(own="from_item_id", other="to_item_id"), id=item_id),
    }
    if not is_known(audit.basis("exposure.reached")):
        for row in found["in"] + found["out"]:
            row["is_exposed"] = None
    dangling = """select target, nearest_item_id, deleted_item_id from dangling_links
        where from_item_id = $id order by target"""
    broken = """select distinct from_item_id as item_id from dangling_links
        where deleted_item_id = $id order by item_id"""
    return (
        section
        | found
        | {
            "dangling_out": audit.rows(dangling, id=item_id),
            "dangling_in": audit.rows(broken, id=item_id),
        }
    )


def indexes(audit: Audit, item_id: str) -> Row:
    section = audit.basis("index")
    if not is_known(section):
        return section
    query = """select index_name, is_indexed, position, chunks, has_vector, is_beyond_cap,
            is_stale, problem
        from index_items where item_id = $id order by index_name"""
    return section | {"entries": audit.rows(query, id=item_id)}
