"""How a snapshot's row differs from the one that was stored before it, as SQL."""

from memcensus.archive.tables import Table

# Extract works these out, so a new release may alter them for an item that is as it was.
_WORKED_OUT = ("signature", "merge_key", "attributes")


def digest(table: Table) -> str:
    """Rows are compared by two 64-bit hashes, so that a join holds keys and not whole rows."""
    stated = ", ".join(x for x in table.columns if x not in _WORKED_OUT)
    worked_out = "".join(f", {x}" for x in table.columns if x in _WORKED_OUT)
    return f"{{'stated': hash({stated}), 'worked_out': hash(0{worked_out})}}"


def label(now: str, before: str) -> str:
    """From two digests, of which a missing row's is NULL. NULL if the row is the same."""
    return f"""case
        when {now} is not distinct from {before} then null
        when {before} is null then 'added'
        when {now} is null then 'removed'
        when {now}.stated <> {before}.stated then 'changed'
        else 'refreshed'
    end"""
