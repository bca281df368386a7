"""A Claude Code project folder: the store in memory/, and what its transcripts show was served."""

from pathlib import Path

from memcensus.archive.intake import Intake
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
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
    resolver = markdown.read_store(memory, intake, settings)
    # Here a store with no index file has an empty index: no session is told of any record.
    intake.expect("index_entries", 0)

    # Transcripts expire, so neither log is known to be complete.
    intake.observe("brief", "events")
    intake.observe("search", "events")
    events = transcripts.read_events(spec.path, intake)
    serves.add(events, spec.path.resolve().name, resolver, intake, settings)


def _hint(folder: Path) -> str:
    if folder.name == "memory":
        return f"name the project's folder, {folder.parent}"
    below = sorted([*folder.glob("*/memory"), *folder.glob("projects/*/memory")])
    if below:
        return f"name one project's folder, such as {below[0].parent}"
    return "name a folder projects/<slug> of Claude Code that has memories"
