"""Search calls from anyone's table: when, how long, in which mode, with how many results."""

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.readers.jsonl import add_row
from memcensus.readers.tables.reader import HINTS, KEYS, TableReader
from memcensus.readers.tables.shapes import SEARCHES


def read(spec: SourceSpec, intake: Intake) -> None:
    table = TableReader(spec, intake, SEARCHES)
    for record in table.records():
        if "latency_s" in record:
            record.setdefault("latency_ms", record.pop("latency_s"))
        table.keep()
        add_row(intake, "searches", **record)


SOURCE = SourceKind(read, keys=KEYS, hints=HINTS, reads="files")
