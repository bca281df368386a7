"""Retrieval spans in OpenTelemetry's files, by the GenAI or the OpenInference conventions."""

from pathlib import Path

from memcensus.config.source_kinds import SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.readers.streams import File
from memcensus.sources.otlp import files, searches


def spans_of(_spec: SourceSpec, file: File, _scratch: Path) -> files.Spans:
    return files.read(file)


SOURCE = SourceKind(
    searches.read,
    recognise=files.holds_traces,
    keys=("complete", "since", "encoding", "max_decompressed_mb"),
    hints=searches.HINTS,
    reads="recognised_files",
    capabilities=searches.CAPABILITIES,
    blind_spots={"search": searches.SAMPLED, "other": searches.UNRECORDED},
)
