"""The spans that Arize Phoenix stores or exports. They are counted as those of `otlp` are."""

from pathlib import Path

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers import sqlite
from memcensus.readers.streams import File
from memcensus.sources.otlp import searches
from memcensus.sources.otlp.files import Spans
from memcensus.sources.phoenix import annotations, database, exports


def _recognise(path: Path) -> bool:
    if not path.is_file():
        return False
    if tables := sqlite.columns_by_table(path):
        return database.has_spans(tables)
    return exports.is_export(File(path)) or exports.has_annotations(File(path))


def read(spec: SourceSpec, intake: Intake) -> None:
    file = File(spec.path, spec.encoding, spec.max_decompressed_mb)
    if spec.url or sqlite.is_database(spec.path):
        searches.read(spec, intake)
        annotations.add(intake, database.annotations(spec, intake.folder))
    elif exports.has_annotations(file):
        annotations.read_export(spec, intake)
    else:
        searches.read(spec, intake)


def spans_of(spec: SourceSpec, file: File, scratch: Path) -> Spans:
    if spec.url or sqlite.is_database(spec.path):
        return database.read(spec, scratch)
    if spec.project:
        raise InputError(
            f"{spec.path} is an export, which names no project; name the database, or no project"
        )
    return exports.read(file)


SOURCE = SourceKind(
    read,
    recognise=_recognise,
    recognise_tables=database.has_spans,
    keys=("url", "project", "complete", "since", "encoding", "max_decompressed_mb"),
    hints={"project: default": "if the database has searches of several", **searches.HINTS},
    reads="recognised_files",
    capabilities=searches.CAPABILITIES,
    blind_spots={"search": searches.SAMPLED, "other": searches.UNRECORDED},
)
