"""A Claude Code project folder: the store in memory/, and what its transcripts show was served."""

from pathlib import Path

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers.streams import File
from memcensus.sources import markdown
from memcensus.sources.claude_code import serves, transcripts

INDEX_MAX_LINES = 200
INDEX_MAX_CHARACTERS = 25_000


def read(spec: SourceSpec, intake: Intake) -> None:
    memory = spec.path / "memory"
    if not memory.is_dir():
        raise InputError(f"{spec.path} has no memory/ folder; {_hint(spec.path)}")
    given = intake.store
    caps = {
        "index_max_lines": given.index_max_lines or INDEX_MAX_LINES,
        "index_max_characters": given.index_max_characters or INDEX_MAX_CHARACTERS,
    }
    settings = given.model_copy(update=caps)
    resolver = markdown.read_store(memory, intake, settings, spec.encoding)
    # Here a store with no index file has an empty index: no session is told of any record.
    intake.expect("index_entries", 0)

    # Transcripts expire, so neither log is known to be complete.
    intake.observe("brief", "events")
    intake.observe("search", "events")
    events = transcripts.read_events(spec.path, intake, spec.encoding)
    serves.add(events, spec.path.resolve().name, resolver, intake, settings)


def _hint(folder: Path) -> str:
    if folder.name == "memory":
        return f"name the project's folder, {folder.parent}"
    below = sorted([*folder.glob("*/memory"), *folder.glob("projects/*/memory")])
    if below:
        return f"name one project's folder, such as {below[0].parent}"
    return "name a folder projects/<slug> of Claude Code that has memories"


def _has_transcripts(folder: Path) -> bool:
    return any(x.is_file() and b'"sessionId"' in File(x).head() for x in folder.glob("*.jsonl"))


def _recognise(path: Path) -> bool | Path:
    if (path / "memory").is_dir() and (path.parent.name == "projects" or _has_transcripts(path)):
        return True
    projects = sorted(filter(_has_transcripts, (x.parent for x in path.glob("projects/*/memory"))))
    if len(projects) > 1:
        raise InputError(f"{path} holds {len(projects)} projects; name one, as {projects[0]}")
    return projects[0] if projects else False


SOURCE = SourceKind(
    read,
    recognise=_recognise,
    keys=("encoding",),
    capabilities=(
        Capability.HAS_CORPUS,
        Capability.IS_RECORD_STORE,
        Capability.CAPS_INDEX,
        Capability.DELIVERS_WHOLE_INDEX,
        Capability.ALLOWS_UNWRITTEN_LINKS,
    ),
    records_folder="memory",
)
