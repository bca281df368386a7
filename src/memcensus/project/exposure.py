"""The report as a dbt exposure, derived from the report's sections and the suites."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

import yaml

from memcensus.project.overlay import Files

FILE = "dbt_project/models/exposures.yml"
_REPLAY = "dbt_project/models/replay/replay.yml"
_TAGGED = re.compile(rb"""tags\s*=[^)]*['"]evidence['"]""")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_HEAD = """\
# Generated from report/ and the suites: by `make docs`, and by each run of a copied project.
exposures:
  - name: weekly_report
    label: Weekly report
    type: dashboard
    maturity: high
    description: The figures, tables and checks of the report's pages and of report.json.
    owner: {name: memcensus}
    depends_on:
"""


def _tables_in(path: PurePosixPath, content: Any) -> Iterator[str]:
    if path.parent.name == "expectations":
        yield content.get("name", path.stem)
    elif path.parent.name == "checks":
        yield from content.get("expectations") or {}
        yield from [content["list"]["model"]] if "list" in content else ()
    else:
        yield from (figure["value"].split(".")[0] for figure in content.get("figures", []))
        yield from (table.get("model") or table["id"] for table in content.get("tables", []))
        yield from (each["list"]["model"] for each in content.get("findings", []) if "list" in each)


def text(files: Files) -> str:
    paths = [PurePosixPath(name) for name in files]
    known = {
        path.stem: f"ref('{path.stem}')"
        for path in paths
        if path.is_relative_to("dbt_project/models") and path.suffix in (".sql", ".py")
    }
    read = {"audit_notes"}
    for path in paths:
        # A broken file is reported by the step that needs it, with its cause.
        with suppress(yaml.YAMLError, AttributeError, LookupError, TypeError, ValueError):
            if str(path) == _REPLAY:
                for table in yaml.load(files[_REPLAY], _LOADER)["sources"][0]["tables"]:
                    known[table["name"]] = f"source('replay', '{table['name']}')"
            elif path.suffix == ".yml" and str(path.parent) in (
                "dbt_project/report",
                "expectations",
                "expectations/checks",
            ):
                read.update(_tables_in(path, yaml.load(files[str(path)], _LOADER)))
        if path.suffix == ".sql" and _TAGGED.search(files[str(path)]):
            read.add(path.stem)
    used = [call for name, call in known.items() if name in read or name.endswith("_evidence")]
    return _HEAD + "".join(f"      - {call}\n" for call in sorted(used))
