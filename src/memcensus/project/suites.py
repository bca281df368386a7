"""The expectations of a project's checks: in each check's file, or in suites of their own.

A suite is named for the table that it checks. Those in loads/ are named for a table of the
archive, and check the rows of its new loads.
"""

from pathlib import Path
from typing import Any

from memcensus.core.yaml_models import read_mapping
from memcensus.errors import StepError
from memcensus.project import checks, folders

Expectation = dict[str, Any]
Suites = dict[str, dict[str, list[Expectation]]]


def _in_file(name: str, check: checks.Check) -> dict[str, list[Expectation]]:
    if check.expectations is None:
        check = checks.catalog().get(name, check)
    return {
        table: [each.model_dump() | {"meta": {"check": name}} for each in listed]
        for table, listed in (check.expectations or {}).items()
    }


def load(project: Path | None = None) -> Suites:
    """Expectations by check id and table. Each names its check under `meta`.

    A suite's file replaces what the checks that it names expect of the table of that file's name.
    """
    found = {name: _in_file(name, check) for name, check in checks.catalog(project).items()}
    folder, apart = folders.folder("expectations", project), []
    for file in sorted([*folder.glob("*.yml"), *folder.glob("loads/*.yml")]):
        suite = read_mapping(file)
        for expectation in suite.get("expectations") or []:
            check = (expectation.get("meta") or {}).get("check")
            if check not in found:
                raise StepError(f"{file}: meta.check is {check!r}, which checks/ does not define")
            found[check].pop(file.stem, None)
            apart.append((check, suite.get("name", file.stem), expectation))
    for check, table, expectation in apart:
        found[check].setdefault(table, []).append(expectation)
    if unused := [check for check, tables in found.items() if not any(tables.values())]:
        raise StepError(f"{folder}/checks/{unused[0]}.yml has no expectations, nor has any suite")
    return found
