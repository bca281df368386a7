"""What each response really held: JSON Lines with a request id and item ids."""

from memcensus.archive.intake import Intake
from memcensus.sources import values
from memcensus.sources.jsonl import Record, read_lines
from memcensus.sources.spec import SourceSpec

_ONE_ITEM = ("item_id", "chunk_id", "memory_id")


def read(spec: SourceSpec, intake: Intake) -> None:
    def take(record: Record) -> None:
        request_id = record.require(values.identifier, "request_id", "brief_id")
        if record.has(*_ONE_ITEM):
            item_ids = [record.require(values.identifier, *_ONE_ITEM)]
        else:
            item_ids = record.require(values.identifiers, "item_ids", "chunk_ids", "memory_ids")
        delivered_at = record.get(values.instant, "delivered_at", "ts", "timestamp")
        agent = record.get(values.text, "agent")
        intake.expect("deliveries", max(1, len(item_ids)))
        # An empty response is evidence too: one row with no item.
        for item_id in item_ids or (None,):
            intake.add(
                "deliveries",
                request_id=request_id,
                item_id=item_id,
                delivered_at=delivered_at,
                agent=agent,
            )

    intake.observe("deliveries", "events")
    read_lines(spec.path, intake, "deliveries", take)
