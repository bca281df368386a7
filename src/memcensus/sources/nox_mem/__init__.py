"""A nox-mem SQLite database: its chunks, its brief log and its search telemetry."""

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.readers.sqlite import has_table, open_database
from memcensus.sources.nox_mem import brief_log, chunks, telemetry


def read(spec: SourceSpec, intake: Intake) -> None:
    with open_database(spec.path, intake.folder) as db:
        parts = [chunks] + [part for part in (brief_log, telemetry) if db.columns(part.TABLE)]
        for part in parts:
            db.require(part.TABLE, part.COLUMNS)
        for part in parts:
            part.read(db, intake)


SOURCE = SourceKind(
    read,
    recognise=has_table("chunks", "chunk_text", "source_file", "chunk_type", "pain"),
    capabilities=(
        Capability.HAS_CORPUS,
        Capability.LOGS_IN_ORDER,
        Capability.FOLLOWS_DEFAULT_POLICY,
    ),
    blind_spots={
        "unlogged": "nox-mem's nox_mem_primer tool serves chunks with no counter and no log. "
        "The figures are of what is on record, so what it served is outside their bounds."
    },
    words={"item": "chunk", "brief": "session brief"},
    lacks=("expiry", "supersession", "tombstones"),
)
