"""An OpenClaw state folder: its notes, their index and the recall journal."""

from pathlib import Path

from memcensus.archive.intake import Intake
from memcensus.config.sources import SourceSpec
from memcensus.sources.openclaw import index, journal, notes

_SIGNS = (
    *("openclaw.json", "state/openclaw.sqlite", "agents/*/agent/openclaw-agent.sqlite"),
    *("workspace/MEMORY.md", "workspace/memory", "memory/.dreams", "memory/main.sqlite"),
)

CANNOT_SEE = (
    "The journal keeps the last 10,000 events, with 10 results each. It logs neither searches "
    "that find nothing nor the injection of MEMORY.md."
)


def is_state_folder(folder: Path) -> bool:
    return any(any(folder.glob(sign)) for sign in _SIGNS)


def read(spec: SourceSpec, intake: Intake) -> None:
    workspaces = notes.find_workspaces(spec.path, spec.workspace)
    databases = index.find_databases(spec.path)
    intake.observe("corpus", "snapshot")
    notes.read(workspaces, intake)
    index.read(databases, workspaces, intake)
    journal.read(spec.path, workspaces, intake, agents=len({agent for agent, _ in databases}))
