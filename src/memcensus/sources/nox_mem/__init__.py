"""A nox-mem SQLite database: its chunks, its brief log and its search telemetry."""

from memcensus.archive.intake import Intake
from memcensus.config.sources import SourceSpec
from memcensus.readers.sqlite import open_database
from memcensus.sources.nox_mem import brief_log, chunks, telemetry


def read(spec: SourceSpec, intake: Intake) -> None:
    with open_database(spec.path, intake.folder) as db:
        parts = [chunks] + [part for part in (brief_log, telemetry) if db.columns(part.TABLE)]
        for part in parts:
            db.require(part.TABLE, part.COLUMNS)
        for part in parts:
            part.read(db, intake)
