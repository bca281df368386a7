"""Two forms of one log may round a search's time differently. The archived time then stands."""

from memcensus.archive.matching import Matcher
from memcensus.archive.tables import TABLES, Table
from memcensus.core import sql


def find(matcher: Matcher, searches: str) -> bool:
    """Fill `rounded` with the staged searches that are archived under another time or latency."""
    table, db = TABLES["searches"], matcher.drafts.db
    if not (listed := matcher.drafts.files(table)):
        return False
    db.execute(f"""
        create or replace temp table rounded as
        select staged.request_id as rounded_id, staged.searched_at as staged_at,
            unnest(arg_min(
                {{'stored_at': stored.searched_at, 'stored_ms': stored.latency_ms}},
                (stored.searched_at <> staged.searched_at, stored.number)
            ))
        from {searches} as staged join {matcher.pool(table, listed)} as stored using (request_id)
        where abs(epoch_us(staged.searched_at) - epoch_us(stored.searched_at)) <= 1
        group by staged.request_id, staged.searched_at
        having not bool_or(
            (staged.searched_at, staged.latency_ms) = (stored.searched_at, stored.latency_ms)
        )
    """)
    return sql.count(db, "rounded") > 0


def as_archived(table: Table, staged: str) -> str:
    if not table.time or "request_id" not in table.columns:
        return staged
    latency = ", if(stored_at is null, latency_ms, stored_ms) as latency_ms"
    return f"""(
        select staged.* replace (
            coalesce(stored_at, {table.time}) as {table.time}
            {latency if "latency_ms" in table.columns else ""}
        )
        from {staged} as staged
        left join rounded on request_id = rounded_id and {table.time} = staged_at
    )"""
