"""The folders that a run reads."""

from pathlib import Path

from memcensus.core import bundle
from memcensus.project import overlay
from memcensus.project.assembly import assemble


def folder(name: str, project: Path | None = None) -> Path:
    """One of the bundle's folders, with a project's changes overlaid."""
    return (assemble(project) if project else bundle.ROOT) / name


def digest_in_use(project: Path | None) -> str:
    """The digest of what a run reads: the installed project, with any changes overlaid."""
    return overlay.digest(overlay.read(folder("dbt_project", project).parent))
