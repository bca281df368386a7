"""Search calls from anyone's table: when, how long, in which mode, with how many results."""

import pyarrow.compute as pc

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.readers.tables.batches import Batches
from memcensus.readers.tables.reader import HINTS, KEYS, TableReader
from memcensus.readers.tables.shapes import SEARCHES


def read(spec: SourceSpec, intake: Intake) -> None:
    for rows in Batches(TableReader(spec, intake, SEARCHES)):
        latency = pc.coalesce(rows["latency_ms"], rows["latency_s"])
        rows = rows.drop_columns(["latency_ms", "latency_s"]).append_column("latency_ms", latency)
        intake.expect("searches", len(rows))
        intake.write("searches", rows)


SOURCE = SourceKind(read, keys=KEYS, hints=HINTS, reads="files")
