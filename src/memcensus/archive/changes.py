"""How a snapshot's row differs from the one that was stored before it, as SQL."""

from memcensus.archive import redaction
from memcensus.archive.tables import Table

# Extract works these out, so a new release may alter them for an item that is as it was.
_WORKED_OUT = ("signature", "merge_key", "attributes", "one_liner")


def digest(table: Table, *, titles: bool = True) -> str:
    """Rows are compared by two 64-bit hashes, so that a join holds keys and not whole rows.

    Text counts as its hash, so that the rows of a release that stored it compare equal. With
    `titles`, a row whose title is stored also differs from one that has only its hash.
    """
    values = {name: name for name in table.columns} | redaction.compared(table.name, titles=False)
    stated = ", ".join(x for name, x in values.items() if name not in _WORKED_OUT)
    own = [x for name, x in values.items() if name in _WORKED_OUT]
    own += redaction.TEXT_COLUMNS[:-1] if titles and table.name == "items" else ()
    return f"{{'stated': hash({stated}), 'worked_out': hash({', '.join(['0', *own])})}}"


def label(now: str, before: str) -> str:
    """From two digests, of which a missing row's is NULL. NULL if the row is the same."""
    return f"""case
        when {now} is not distinct from {before} then null
        when {before} is null then 'added'
        when {now} is null then 'removed'
        when {now}.stated <> {before}.stated then 'changed'
        else 'refreshed'
    end"""
