"""Where the DAGs, the dbt project and the suites are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def folder(name: str) -> Path:
    """A top-level project folder: the wheel's bundled copy, else the checkout's."""
    bundled = _PACKAGE / "bundle" / name
    return bundled if bundled.is_dir() else _PACKAGE.parent.parent / name
