"""What each response really held, from anyone's table."""

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.readers.tables.reader import HINTS, KEYS, TableReader
from memcensus.readers.tables.shapes import DELIVERIES

_LINES = "delivery records"


def read(spec: SourceSpec, intake: Intake) -> None:
    intake.observe("deliveries", "events")
    table = TableReader(spec, intake, DELIVERIES)
    records = 0
    for record in table.records():
        records += 1
        held = record.pop("item_ids", record.pop("item_id", None))
        # An empty response is evidence too: one row with no item.
        item_ids = (held or [None]) if isinstance(held, list) else [held]
        table.keep()
        intake.expect("deliveries", len(item_ids))
        for item_id in item_ids:
            intake.add("deliveries", item_id=item_id, **record)
    if rejected := intake.rejected["deliveries"]:
        # Ten ids to a readable line must not dilute the share of unreadable lines.
        intake.read[_LINES], intake.rejected[_LINES] = records + rejected, rejected
        intake.first_reject[_LINES] = intake.first_reject["deliveries"]


SOURCE = SourceKind(read, keys=KEYS, hints=HINTS, reads="files")
