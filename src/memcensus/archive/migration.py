"""Format 1 as today's. Only the manifest changes, so the next save is the whole migration."""

import hashlib
from collections import Counter

from memcensus.archive import ranges
from memcensus.archive.manifest import FORMAT_VERSION, File, Load, Manifest, Reading, Source, Span
from memcensus.archive.tables import TABLES


def _unlisted(load: Load) -> list[File]:
    """Stand-ins for the files that the ledger counts and the manifest does not list."""
    short: Counter[str] = Counter()
    for line in load.ledger:
        short[line.table] += line.archived
    for file in load.files:
        short[file.table] -= file.rows
    return [
        File(table=name, path=f"{name}/{load.load_id:06d}-unlisted.parquet", rows=rows, sha256="")
        for name, rows in (+short).items()
    ]


def hash_cursors(manifest: Manifest) -> None:
    """Format 1 kept a log's last row in its cursor, where later ones keep that row's hash."""
    for cursors in (manifest.cursors, *(load.cursors for load in manifest.loads)):
        for cursor in (x for own in cursors.values() for x in own.values()):
            if isinstance(cursor, dict) and str(row := cursor.get("last_row")).startswith("("):
                cursor["last_row"] = hashlib.sha256(str(row).encode()).hexdigest()


def from_format_1(manifest: Manifest) -> Manifest:
    """Format 1 knew only the rows that a load stored, so those are all that its readings hold."""
    row = number = 0
    for load in manifest.loads:
        load.files += _unlisted(load)
        for file in load.files:
            if not TABLES[file.table].is_snapshot:
                file.first_row, row = row, row + file.rows
        rows = ranges.union(*(file.numbers for file in load.files))
        serves = (x for x in load.files if x.table == "serves")
        times = [time for file in serves for time in (file.first_at, file.last_at) if time]
        spans = {"serves": Span(first_at=min(times), last_at=max(times))} if times else {}
        kinds = [x.source for x in load.ledger] + [x.source for x in load.observations]
        for kind in dict.fromkeys(kinds):
            seen = [each for each in load.observations if each.source == kind]
            load.readings.append(
                Reading(number=number, name=kind, rows=rows, spans=spans, observations=seen)
            )
            load.sources.append(Source(kind=kind, label=kind, readings=[(number, number + 1)]))
            number += 1
    if manifest.loads:
        manifest.loads[-1].cursors = manifest.cursors
    manifest.format_version = FORMAT_VERSION
    return manifest
