"""Search calls, and in later versions the ids that each returned."""

import itertools
import json
from collections.abc import Iterator

from memcensus.archive.intake import Intake
from memcensus.core import clock
from memcensus.readers import values
from memcensus.readers.jsonl import Record
from memcensus.readers.sqlite import Database

TABLE = "search_telemetry"
COLUMNS = ["ts"]
# has_semantic is left out: it stays 1 under lexical fallback, so it says nothing of the mode.
_OPTIONAL = ["results_count", "latency_ms", "top_chunk_ids", "requesting_agent"]


def _id_list(value: object) -> list[str]:
    try:
        parsed = json.loads(values.text(value))
    except (ValueError, RecursionError):
        raise values.Unreadable("is not valid JSON") from None
    return values.identifiers(parsed)


def read(db: Database, intake: Intake) -> None:
    present = [name for name in _OPTIONAL if name in db.columns(TABLE)]
    if "top_chunk_ids" in present:
        intake.observe("search", "events")
    intake.expect("searches", db.row(f"select count(*) from {TABLE}")[0])
    log_order = itertools.count(1)
    query = f"select rowid as row_id, {', '.join(COLUMNS + present)} from {TABLE} order by rowid"
    for raw in db.batches(query):
        for row in zip(*raw.values(), strict=True):
            fields = {name: value for name, value in zip(raw, row, strict=True) if value != b""}
            try:
                _take(Record(fields), intake, log_order)
            except values.Unreadable as error:
                intake.reject("searches", f"{TABLE} row {fields['row_id']}", str(error))


def _take(record: Record, intake: Intake, log_order: Iterator[int]) -> None:
    at = record.require(values.instant, "ts")
    request_id = f"search-{clock.iso(at)}-{record.require(values.identifier, 'row_id')}"
    agent = record.get(values.text, "requesting_agent")
    item_ids = record.get(_id_list, "top_chunk_ids")
    intake.add(
        "searches",
        searched_at=at,
        request_id=request_id,
        caller=agent,
        latency_ms=record.get(values.number, "latency_ms"),
        result_count=record.get(values.whole_number, "results_count"),
    )
    if item_ids is None:  # unknown results are not zero results
        return
    request = {"request_id": request_id, "surface": "search", "agent": agent}
    request["id_origin"] = "assigned"
    intake.expect("requests", 1)
    intake.expect("serves", len(item_ids))
    intake.add("requests", requested_at=at, is_probe=(agent or "").startswith("probe:"), **request)
    for rank, item_id in enumerate(item_ids, 1):
        intake.add(
            "serves", item_id=item_id, served_at=at, rank=rank, log_order=next(log_order), **request
        )
