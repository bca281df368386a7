"""What a retrieval index holds, from anyone's table: a row for each chunk, or for each file."""

import re

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.readers.tables.layout import Field, Shape
from memcensus.readers.tables.reader import KEYS, ParsedRow, TableReader

INDEX = Shape(
    "index_entries",
    (
        Field("item_id", "id", "path file file_path source_file", "source doc_id", is_vital=True),
        Field("chunks", "whole", "chunk_count n_chunks num_chunks"),
        # A column named only `hash` is as often the chunk's, and would make every file stale.
        Field("content_hash", "label", "file_hash file_sha256 source_hash"),
        Field("has_vector", "switch", "has_embedding embedded"),
        Field("indexed_at", "time"),
    ),
    needs=(("item_id",),),
    is_log=False,
)
_SHA_256 = re.compile(r"[0-9a-fA-F]{64}")


def read(spec: SourceSpec, intake: Intake) -> None:
    table = TableReader(spec, intake, INDEX)
    files: dict[str, list[ParsedRow]] = {}
    for record in table.records():
        if "content_hash" in record and not _SHA_256.fullmatch(record["content_hash"]):
            table.unreadable["content_hash"] = "the file's hash is not SHA-256 in hex"
            del record["content_hash"]
        table.keep()
        files.setdefault(record["item_id"].removeprefix("./"), []).append(record)

    intake.expect("index_entries", len(files))
    for item_id, rows in files.items():
        counts = [row.get("chunks") if "chunks" in table.fields_seen else 1 for row in rows]
        flags = [row["has_vector"] for row in rows if "has_vector" in row]
        hashes = sorted({row["content_hash"].lower() for row in rows if "content_hash" in row})
        intake.add(
            "index_entries",
            index_name="retrieval",
            item_id=item_id,
            chunks=None if None in counts else sum(filter(None, counts)),
            # Chunks of two versions match no file, so the entry counts as stale.
            content_hash=" ".join(hashes) or None,
            has_vector=all(flags) if flags else None,
        )


SOURCE = SourceKind(read, keys=KEYS)
