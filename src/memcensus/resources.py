"""Where the DAGs, the dbt project and the suites are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def folder(name: str, project: Path | None = None) -> Path:
    """A top-level folder: the user's project's, else the wheel's, else the checkout's."""
    if project:
        return project / name
    bundled = _PACKAGE / "bundle" / name
    return bundled if bundled.is_dir() else _PACKAGE.parent.parent / name
