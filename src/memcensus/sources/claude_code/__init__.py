"""A Claude Code project folder: the store in memory/, and what its transcripts show was served."""

from itertools import islice
from pathlib import Path

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers.streams import File
from memcensus.sources import markdown
from memcensus.sources.claude_code import projects, serves, sessions

INDEX_MAX_LINES = 200
INDEX_MAX_CHARACTERS = 25_000


def read(spec: SourceSpec, intake: Intake) -> None:
    project = spec.path.parent if _is_in_project(spec.path) else spec.path
    memory = spec.workspace or project / "memory"
    is_store = project.name == "memory" or (project / intake.store.index_file).is_file()
    if is_store and not spec.workspace and not memory.is_dir():
        memory = project
    if not memory.is_dir():
        raise InputError(f"{memory} is not a folder; {_hint(spec.path)}")
    given = intake.store
    caps = {
        "index_max_lines": given.index_max_lines or INDEX_MAX_LINES,
        "index_max_characters": given.index_max_characters or INDEX_MAX_CHARACTERS,
    }
    settings = given.model_copy(update=caps)
    resolver = markdown.read_store(memory, intake, settings, spec.encoding, strips=True)
    # Here a store with no index file has an empty index: no session is told of any record.
    intake.expect("index_entries", 0)

    # Transcripts expire, so neither log is known to be complete.
    intake.observe("brief", "events")
    intake.observe("search", "events")
    if memory != project:
        found = projects.Project(project.resolve(), memory, intake, spec.encoding)
        serves.add_events(found.events, found.is_memory, resolver, intake, settings)
        sessions.add(found, intake, settings)


def _is_in_project(folder: Path) -> bool:
    return folder.name == "memory" and _is_project(folder.parent)


def _is_project(folder: Path) -> bool:
    is_placed = folder.parent.name == "projects" and projects.SLUG.match(folder.name)
    return bool(is_placed) or _has_transcripts(folder)


def _is_memory_folder(folder: Path) -> bool:
    """It has an index, and lies in .claude/ or has a record that Claude Code stamped."""
    if not (folder / "MEMORY.md").is_file():
        return False
    above = [each.name for each in folder.absolute().parents[:2]]
    if ".claude" in above and "worktrees" not in above:
        return True
    notes = islice(filter(Path.is_file, folder.glob("*.md")), 50)
    return any(b"originSessionId:" in File(note).head(2048) for note in notes)


def _hint(folder: Path) -> str:
    below = sorted([*folder.glob("*/memory"), *folder.glob("projects/*/memory")])
    if below:
        return f"name one project's folder, such as {below[0].parent}"
    return (
        "name the folder projects/<slug> of the repository itself, or give the source a "
        "`workspace` if autoMemoryDirectory has moved its memory"
    )


def _has_transcripts(folder: Path) -> bool:
    return any(x.is_file() and b'"sessionId"' in File(x).head() for x in folder.glob("*.jsonl"))


def _recognise(path: Path) -> bool | Path:
    if (path / "memory").is_dir() and (path.parent.name == "projects" or _has_transcripts(path)):
        return True
    if path.is_dir() and _is_in_project(path):
        return path.parent
    found = sorted(filter(_has_transcripts, (x.parent for x in path.glob("projects/*/memory"))))
    if len(found) > 1:
        raise InputError(f"{path} holds {len(found)} projects; name one, as {found[0]}")
    return found[0] if found else _is_memory_folder(path)


SOURCE = SourceKind(
    read,
    recognise=_recognise,
    keys=("encoding", "workspace"),
    hints={"workspace: /path/to/memory": "if autoMemoryDirectory moves it out of the project"},
    capabilities=(
        Capability.HAS_CORPUS,
        Capability.IS_RECORD_STORE,
        Capability.CAPS_INDEX,
        Capability.DELIVERS_WHOLE_INDEX,
        Capability.ALLOWS_UNWRITTEN_LINKS,
    ),
    blind_spots={
        "brief": "Claude Code shows what it loads and reads in the transcripts in projects/<slug>, "
        "and deletes those after 30 days.",
        "search": "A file is read when Read, cat, head, tail or sed names it. Grep is no read.",
    },
    records_folder="memory",
    words={
        "item": "topic file",
        "brief": "MEMORY.md load",
        "search": "file read",
        "no_record": "never loaded",
        "index": "MEMORY.md",
    },
    # Its transcripts are what the model received.
    lacks=(
        *("ranked_briefs", "ranked_search", "separate_delivery", "growing_log"),
        *("importance", "expiry", "supersession", "tombstones"),
    ),
)
