"""An OpenClaw state folder: its notes, their index and the recall journal."""

from pathlib import Path

from memcensus.archive.intake import Intake
from memcensus.config.source_kinds import Capability, SourceKind
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers.sqlite import columns_by_table
from memcensus.sources.openclaw import index, journal, notes

_SIGNS = (
    *("openclaw.json", "state/openclaw.sqlite", "agents/*/agent/openclaw-agent.sqlite"),
    *("workspace/MEMORY.md", "workspace/memory", "memory/.dreams", "memory/main.sqlite"),
)


def is_state_folder(folder: Path) -> bool:
    if {"memory_index_chunks", "plugin_state_entries"} & columns_by_table(folder).keys():
        raise InputError(f"{folder} is a part of OpenClaw's state; name the whole state folder")
    return any(any(folder.glob(sign)) for sign in _SIGNS)


def read(spec: SourceSpec, intake: Intake) -> None:
    workspaces = notes.find_workspaces(spec.path, spec.workspace)
    databases = index.find_databases(spec.path)
    intake.observe("corpus", "snapshot")
    agents = len({agent for agent, _ in databases})
    stores = journal.read(spec.path, workspaces, intake, agents=agents, encoding=spec.encoding)
    notes.read(workspaces, intake, {x: (y.counts(x), y.totals()) for x, y in stores.items()})
    index.read(databases, workspaces, intake)


SOURCE = SourceKind(
    read,
    recognise=is_state_folder,
    keys=("workspace", "encoding"),
    hints={"workspace: /path/to/notes": "if it is outside the state folder"},
    capabilities=(
        Capability.HAS_CORPUS,
        Capability.COUNTS_RESULTS,
        Capability.MOVES_FILES,
        Capability.KEEPS_RECALL_STORE,
    ),
    blind_spots={
        "search": "OpenClaw journals searches only while dreaming is on (send it /dreaming on), "
        "and keeps its last 10,000 events, with 10 results each.",
        "empty_searches": "OpenClaw does not log a search that finds nothing.",
        "brief": "OpenClaw does not log the injection of MEMORY.md.",
    },
    words={"item": "note", "brief": "MEMORY.md load", "index": "the search index"},
    lacks=("ranked_briefs", "importance", "expiry", "supersession", "tombstones"),
)
