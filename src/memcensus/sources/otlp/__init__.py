"""Retrieval spans in OpenTelemetry's files, by the GenAI or the OpenInference conventions."""

from pathlib import Path

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.readers.streams import File
from memcensus.sources.otlp import files, searches


def holds_traces(path: Path) -> bool:
    return files.holds_traces(path)


def spans_of(_spec: SourceSpec, file: File, _scratch: Path) -> files.Spans:
    return files.read(file)


def read(spec: SourceSpec, intake: Intake) -> None:
    searches.read(spec, intake)


SOURCE = SourceKind(
    read,
    recognise=holds_traces,
    keys=("complete", "since", "encoding", "max_decompressed_mb"),
    hints=searches.HINTS,
    reads="recognised_files",
    capabilities=searches.CAPABILITIES,
    blind_spots={"search": searches.SAMPLED, "other": searches.UNRECORDED},
)
