"""What each response really held, from anyone's table."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.core import arrays
from memcensus.readers.tables.batches import Batches
from memcensus.readers.tables.reader import HINTS, KEYS, TableReader
from memcensus.readers.tables.shapes import DELIVERIES


def row_for_each_item(rows: pa.Table) -> pa.Table:
    """In place of `item_ids`, where a row has that list."""
    lists, rows = rows["item_ids"].combine_chunks(), rows.drop_columns("item_ids")
    if lists.null_count == len(lists):
        return rows
    lengths = arrays.lengths(lists)
    # An empty response is evidence too: one row with no item.
    origin = np.repeat(np.arange(len(rows)), np.maximum(lengths, 1))
    rows = rows.take(origin)
    listed = arrays.spread(lists.flatten(), lengths[origin] > 0)
    is_list = pa.array(arrays.mask(lists.is_valid())[origin])
    item_ids = pc.if_else(is_list, listed, rows["item_id"])
    return rows.drop_columns("item_id").append_column("item_id", item_ids)


def count_lines(intake: Intake, table: str, lines: str, readable: int) -> None:
    """Ten ids to a readable line must not dilute the share of unreadable lines."""
    if rejected := intake.rejected[table]:
        intake.read[lines], intake.rejected[lines] = readable + rejected, rejected
        intake.first_reject[lines] = intake.first_reject[table]


def read(spec: SourceSpec, intake: Intake) -> None:
    intake.observe("deliveries", "events")
    records = 0
    for rows in Batches(TableReader(spec, intake, DELIVERIES)):
        records += len(rows)
        deliveries = row_for_each_item(rows)
        intake.expect("deliveries", len(deliveries))
        intake.write("deliveries", deliveries)
    count_lines(intake, "deliveries", "delivery records", records)


SOURCE = SourceKind(read, keys=KEYS, hints=HINTS, reads="files")
