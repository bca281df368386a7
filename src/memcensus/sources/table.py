"""Any table of the user's own, for their dbt models."""

import pyarrow.parquet as pq

from memcensus.archive.intake import Intake
from memcensus.archive.own_tables import Staged
from memcensus.config.source_kinds import SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.readers.tables import whole
from memcensus.readers.tables.reader import KEYS


def stage(spec: SourceSpec, intake: Intake) -> Staged:
    rows, remarks = whole.read(spec, intake)
    draft = intake.folder / "own.parquet"
    # Equal rows give equal bytes, so the file's hash says whether the table has changed.
    pq.write_table(rows.combine_chunks(), draft, compression="zstd", store_schema=False)
    return Staged(spec.name or "", spec.label, draft, len(rows), remarks, intake.guessed_encoding)


def read(spec: SourceSpec, intake: Intake) -> None:
    """A trial reading. The table has no rows for the archive's logs or its snapshot."""
    stage(spec, intake)


SOURCE = SourceKind(read, keys={*KEYS, "name", "text_columns"} - {"columns", "list_separator"})
