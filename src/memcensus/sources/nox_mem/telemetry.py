"""Search calls, and in later versions the ids that each returned."""

from memcensus.archive.intake import Intake
from memcensus.core import clock
from memcensus.readers import values
from memcensus.readers.jsonl import Fields, rejecting
from memcensus.readers.sqlite import Database
from memcensus.sources.search_log import RequestLog

TABLE = "search_telemetry"
COLUMNS = ["ts"]
# has_semantic is left out: it stays 1 under lexical fallback, so it says nothing of the mode.
_OPTIONAL = ["results_count", "latency_ms", "top_chunk_ids", "requesting_agent"]


def read(db: Database, intake: Intake) -> None:
    present = [name for name in _OPTIONAL if name in db.columns(TABLE)]
    if "top_chunk_ids" in present:
        intake.observe("search", "events")
    intake.expect("searches", 0)
    log = RequestLog(intake)
    query = f"select rowid as row_id, {', '.join(COLUMNS + present)} from {TABLE} order by rowid"
    for row in db.rows(query):
        with rejecting(intake, "searches", f"{TABLE} row {row['row_id']}"):
            _take(Fields({name: value for name, value in row.items() if value != b""}), log)
    # The ledger must close against the table's own count.
    intake.read["searches"] = db.row(f"select count(*) from {TABLE}")[0]


def _take(row: Fields, log: RequestLog) -> None:
    at = row.require(values.instant, "ts")
    request_id = f"search-{clock.iso(at)}-{row.require(values.identifier, 'row_id')}"
    agent = row.get(values.text, "requesting_agent")
    item_ids = row.get(lambda cell: values.identifiers(values.from_json(cell)), "top_chunk_ids")
    is_probe = (agent or "").startswith("probe:")
    log.add(
        {"request_id": request_id, "agent": agent, "id_origin": "assigned", "is_probe": is_probe},
        at,
        None if item_ids is None else enumerate(item_ids, 1),
        latency_ms=row.get(values.number, "latency_ms"),
        result_count=row.get(values.whole_number, "results_count"),
    )
