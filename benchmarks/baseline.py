"""The headline census in plain SQLite queries, printed as JSON under the report's figure ids.

python -m benchmarks.baseline FILE WEEK
"""

import argparse
import json
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

_CORPUS = """
with flagged as (
    select access_count > 0 as in_search, importance >= 0.7 or pain >= 0.7 as is_important,
        exists (select 1 from brief_log where chunk_id = chunks.id) as in_brief
    from chunks
)
select count(*) as "corpus.live", sum(in_brief) as "brief.distinct_live",
    sum(in_search) as "search.distinct_live", sum(in_brief or in_search) as "exposure.live_union",
    sum(not (in_brief or in_search)) as "exposure.no_record", sum(is_important) as "floor.items",
    sum(is_important and not (in_brief or in_search)) as "floor.no_record"
from flagged"""
_LOG = """
select count(*) as "brief.slots", count(distinct chunk_id) as "brief.distinct" from brief_log"""
_WEEK = """
with week as materialized (
    select chunk_id, brief_id from brief_log where served_at >= :start and served_at < :end
),
items as (select count(*) as slots from week group by chunk_id),
briefs as (select count(distinct brief_id) as requests from week)
select (select requests from briefs) as "brief.week.requests", sum(slots) as "brief.week.slots",
    count(*) as "brief.week.distinct",
    sum(slots = (select requests from briefs)) as "brief.week.in_every_request",
    (select sum(slots) from (select slots from items order by slots desc limit 10)) * 1.0
        / sum(slots) as "brief.week.top10_share"
from items"""


def census(path: Path, week: date) -> dict[str, float]:
    bounds = {"start": str(week), "end": str(week + timedelta(days=7))}
    figures: dict[str, float] = {}
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
        db.row_factory = sqlite3.Row
        for query in (_CORPUS, _LOG, _WEEK):
            figures |= dict(db.execute(query, bounds).fetchone())
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("week", type=date.fromisoformat)
    given = parser.parse_args()
    print(json.dumps(census(given.file, given.week)))


if __name__ == "__main__":
    main()
