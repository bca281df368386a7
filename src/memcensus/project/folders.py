"""Where the DAGs, the dbt project and the suites are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent


def folder(name: str, project: Path | None = None) -> Path:
    """A top-level folder: the wheel's or the checkout's, with a project's changes laid over it."""
    if project:
        from memcensus.project.assembly import assemble

        return assemble(project) / name
    bundled = _PACKAGE / "bundle" / name
    return bundled if bundled.is_dir() else _PACKAGE.parent.parent / name
