"""Which of a request's items the agent used, from anyone's table."""

import pyarrow as pa
import pyarrow.compute as pc

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.core import arrays
from memcensus.readers.tables.batches import Batches
from memcensus.readers.tables.reader import HINTS, KEYS, TableReader
from memcensus.readers.tables.shapes import USES
from memcensus.sources.deliveries import count_lines, row_for_each_item

_COLUMNS = ["request_id", "used_at", "item_id", "item_ids", "is_used"]


def _uses(rows: pa.Table) -> pa.Table:
    """A row's `used_ids` take the place of its other ids."""
    has_list = rows["used_ids"].is_valid()
    own = rows.select(_COLUMNS[:3])
    own = own.append_column("item_ids", pc.coalesce(rows["used_ids"], rows["item_ids"]))
    own = own.append_column("is_used", pc.or_(has_list, rows["is_used"].fill_null(True)))
    found = row_for_each_item(own)
    return found.append_column("origin", pa.repeat("logged", len(found)))


def _with_a_record(rows: pa.Table) -> pa.Table:
    return rows.filter(pc.or_(rows["used_ids"].is_valid(), rows["is_used"].is_valid()))


def of_serves(rows: pa.Table) -> pa.Table | None:
    """The uses that rows of a serves log state. A row that states none is unknown."""
    if rows["used_ids"].null_count == rows["is_used"].null_count == len(rows):
        return None
    if "item_ids" not in rows.column_names:
        rows = rows.append_column("item_ids", pa.nulls(len(rows), arrays.TEXTS))
    return _uses(_with_a_record(rows.rename_columns({"served_at": "used_at"})))


def read(spec: SourceSpec, intake: Intake) -> None:
    intake.observe("uses", "events")
    reader, records = TableReader(spec, intake, USES), 0
    for rows in Batches(reader):
        records += len(rows)
        # Beside either column, the other ids are those that were served.
        is_marked = bool(reader.fields_seen & {"used_ids", "is_used"})
        found = _uses(_with_a_record(rows) if is_marked else rows)
        intake.expect("uses", len(found))
        intake.write("uses", found)
    count_lines(intake, "uses", "use records", records)


SOURCE = SourceKind(read, keys=KEYS, hints=HINTS, reads="files")
