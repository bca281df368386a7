"""The Great Expectations suites in a project. A suite is named for the table that it checks.

Those in loads/ are named for a table of the archive, and check the rows of its new loads.
"""

from pathlib import Path
from typing import Any

from memcensus.core.yaml_models import read_mapping
from memcensus.errors import StepError
from memcensus.project import checks, folders

Expectation = dict[str, Any]
Suites = dict[str, dict[str, list[Expectation]]]


def load(project: Path | None = None) -> Suites:
    """Expectations by check id and table. Each names its check under `meta`."""
    found: Suites = {check: {} for check in checks.catalog(project)}
    folder = folders.folder("expectations", project)
    for file in sorted([*folder.glob("*.yml"), *folder.glob("loads/*.yml")]):
        suite = read_mapping(file)
        for expectation in suite.get("expectations") or []:
            check = (expectation.get("meta") or {}).get("check")
            if check not in found:
                raise StepError(f"{file}: meta.check is {check!r}, which checks/ does not define")
            found[check].setdefault(suite.get("name", file.stem), []).append(expectation)
    if unused := [check for check, tables in found.items() if not tables]:
        raise StepError(f"no suite has an expectation for the check {unused[0]}")
    return found
