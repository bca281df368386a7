"""What extract hands to a load: each source with its files, parsed or known to be unchanged."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from memcensus.archive.intake import Intake, staging_writer
from memcensus.archive.manifest import Reading, Source
from memcensus.archive.tables import Table
from memcensus.core.sql import read_parquet

_LEAST_ROWS_IN_GROUP = 10_000


@dataclass
class Part:
    """One file, folder or database. With no `intake`, its reading is an earlier load's."""

    reading: Reading
    # For an unchanged file too: a snapshot needs every file of the corpus once one has changed.
    parse: Callable[[], Intake]
    intake: Intake | None = None
    # The same content as the settings of earlier sources read it, by their ids.
    as_before: dict[str, Intake] = field(default_factory=dict)
    # With this, the intake has only what the log has gained since.
    follows: Reading | None = None


def reading_of(intake: Intake, digest: str | None = None) -> Reading:
    """What is known of a parsed file before its rows are matched."""
    is_open = bool(intake.deferred.total())
    return Reading(
        name=intake.label,
        # Whether a last line is whole can depend on the file's age.
        digest=None if is_open or intake.waits_for_others else digest,
        observations=[*dict.fromkeys(intake.observations)],
        guessed_encoding=intake.guessed_encoding,
        is_numbered=bool(intake.continuity),
        # Rows that are deferred for another reason come with a gap of their own.
        is_open=is_open and not intake.gaps,
        is_cut_short=intake.is_cut_short,
        gaps=intake.gaps,
        uptime=intake.uptime,
        resume=intake.resume,
    )


@dataclass
class SourceParts:
    source: Source
    parts: list[Part]


def ready_files(intakes: list[Intake], table: Table, load_id: int) -> dict[int, Path]:
    """By part, the staged files that are fit to be archived as they are."""
    found = {}
    for at, each in enumerate(intakes):
        is_file = table.name in each.staged and table.name not in each.in_memory
        if is_file and table.time and not table.own_columns and each.load_id == load_id:
            layout = pq.read_metadata(each.staged[table.name])
            if layout.num_rows >= _LEAST_ROWS_IN_GROUP * max(1, layout.num_row_groups):
                found[at] = each.staged[table.name]
    return found


def staged(intakes: list[Intake], table: Table, scratch: Path) -> str:
    """A subquery over the intakes' rows, each with its intake's index as `part`, and a `number`."""
    small = [
        (at, x.in_memory[table.name]) for at, x in enumerate(intakes) if table.name in x.in_memory
    ]
    large = [
        (at, each.staged[table.name])
        for at, each in enumerate(intakes)
        if table.name in each.staged and table.name not in each.in_memory
    ]
    schema = table.schema.append(pa.field("part", pa.int64()))
    batches = [
        batch.append_column("part", pa.repeat(at, len(batch)))
        for at, held in small
        for batch in held
    ]
    shared = scratch / f"{uuid.uuid4().hex}.parquet"
    with staging_writer(shared, schema) as writer:
        if batches:
            writer.write_table(pa.concat_tables(batches).combine_chunks())
    paths = [shared, *(path for _, path in large)]
    parts = [0, *(at for at, _ in large)]
    own = "".join(f", null::{kind} as {name}" for name, kind in table.own_columns.items())
    # A part has 2**40 numbers to itself.
    return f"""(
        select *, (part << 40) + place as number {own} from (
            select {", ".join(table.columns)}, file_row_number as place,
                coalesce(part, ({parts}::bigint[])[file_index::bigint + 1]) as part
            from {read_parquet(paths)}
        )
    )"""
