"""The spans that Arize Phoenix stores or exports. They are counted as those of `otlp` are."""

from pathlib import Path

from memcensus.config.source_kinds import SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers import sqlite
from memcensus.readers.streams import File
from memcensus.sources.otlp import searches
from memcensus.sources.otlp.files import Spans
from memcensus.sources.phoenix import database, exports


def _recognise(path: Path) -> bool:
    return path.is_file() and (
        database.has_spans(sqlite.columns_by_table(path)) or exports.is_export(File(path))
    )


def spans_of(spec: SourceSpec, file: File, scratch: Path) -> Spans:
    if spec.url or file.head(len(sqlite.MAGIC)) == sqlite.MAGIC:
        return database.read(spec, scratch)
    if spec.project:
        raise InputError(
            f"{spec.path} is an export, which names no project; name the database, or no project"
        )
    return exports.read(file)


SOURCE = SourceKind(
    searches.read,
    recognise=_recognise,
    recognise_tables=database.has_spans,
    keys=("url", "project", "complete", "since", "encoding", "max_decompressed_mb"),
    hints={"project: default": "if the database has searches of several", **searches.HINTS},
    reads="recognised_files",
    capabilities=searches.CAPABILITIES,
    blind_spots={"search": searches.SAMPLED, "other": searches.UNRECORDED},
)
