"""The commented config that `memcensus init` writes."""

import os
import re
from contextlib import closing, suppress
from pathlib import Path

import yaml

from memcensus.config import source_kinds
from memcensus.config.sources import SourceSpec
from memcensus.errors import InputError
from memcensus.readers.tables.formats import open_rows
from memcensus.readers.tables.layout import Layout
from memcensus.readers.tables.rows import Row
from memcensus.readers.tables.shapes import SHAPES
from memcensus.sources import discovery
from memcensus.storage import urls
from memcensus.tools.init.survey import Answer

URL_VARIABLE = "MEMCENSUS_DATABASE_URL"
_REST = """
# The archive and the reports. Back it up: sources expire what it keeps.
# home: memcensus-home/{name}

# When the Airflow DAG runs, in UTC. Its weekday starts the week.
# schedule: "0 3 * * mon"

# A second DAG looks for leaks between users on this schedule. So does `memcensus check`.
# extract_schedule: "0 * * * *"

# Where alerts go, as Apprise URLs.
# alerts: {{targets: ["slack://..."]}}

# Owners whose memories are meant for everyone.
# owners: {{shared: [handbook]}}

# Requests that are health checks, not an agent's work.
# probes: {{without_agent: true, agents: [monitor]}}

# Which outcome to analyse, and whether higher or lower is better.
# outcomes: {{name: success, better: higher}}

# The run stops when more than this share of a table is unreadable.
# limits: {{max_rejected_share: 0.25}}
"""


def _yaml(value: object) -> str:
    """On one line, whatever it holds, so that it cannot break out of a comment either."""
    if isinstance(value, list):
        return _yaml(value[0]) if len(value) == 1 else f"[{', '.join(map(_yaml, value))}]"
    plain = isinstance(value, str) and re.fullmatch(r"[A-Za-z_][\w./-]*", value, re.A)
    if plain and yaml.safe_load(str(value)) == value:
        return str(value)
    return yaml.safe_dump(value, default_style='"', width=float("inf"), allow_unicode=True).strip()


def name_for(spec: SourceSpec) -> str:
    stem = spec.path.name.partition(".")[0] or spec.path.name
    if spec.kind not in SHAPES:
        return spec.kind
    usable = re.sub(r"[^\w-]+", "-", spec.path.parent.name if spec.path.is_file() else stem)
    return usable.strip("-")[:80] or "memory"


def _recognised_columns(spec: SourceSpec) -> dict[str, str]:
    layout = Layout(SHAPES[spec.kind], {}, spec.label)
    with suppress(InputError), closing(open_rows(discovery.expand(spec)[0], layout)) as rows:
        layout.header = next((row.names for row in rows if isinstance(row, Row)), layout.header)
    return {name: column.name.strip() for name, column in layout.likeliest(layout.header).items()}


def _path(path: Path, folder: Path) -> str:
    if url := urls.source_url(path):
        return str(url)
    return os.path.relpath(path, folder) if path.is_relative_to(folder) else str(path)


def _source(spec: SourceSpec, folder: Path) -> list[str]:
    keys: dict[str, object] = (
        {"url": f"${{{URL_VARIABLE}}}"} if spec.url else {"path": _path(spec.path, folder)}
    )
    keys |= spec.model_dump(exclude={"kind", "path", "url", "exports"}, exclude_defaults=True)
    if spec.exports:
        keys["exports"] = [_path(each, folder) for each in spec.exports]
    lines = [f"  - kind: {spec.kind}"] + [f"    {key}: {_yaml(x)}" for key, x in keys.items()]
    if spec.kind in SHAPES:
        if spec.url:
            lines.append("    # query: select ...  # or table: NAME")
        found = _recognised_columns(spec)
        found |= {x[0]: "COLUMN" for x in SHAPES[spec.kind].needs if found.keys().isdisjoint(x)}
        pairs = ", ".join(f"{name}: {_yaml(column)}" for name, column in found.items())
        lines.append(f"    # columns: {{{pairs}}}")
    hints = source_kinds.get(spec.kind).hints.items()
    return lines + [
        f"    # {key:<27} # {why}" for key, why in hints if key.split(":")[0] not in keys
    ]


def config_text(name: str, specs: list[SourceSpec], answers: list[Answer], folder: Path) -> str:
    lines = [
        "# memcensus config. Paths are relative to this file, and ${VAR} reads the environment.",
        f"name: {_yaml(name)}",
        "",
        "sources:",
        *(line for spec in specs for line in _source(spec, folder)),
    ]
    if unanswered := [answer for answer in answers if not answer.is_answered]:
        lines += ["", "# These sources leave some questions open."]
        lines += [f"#   {answer.question}\n#     {answer.remark}" for answer in unanswered]
    return "\n".join(lines) + "\n" + _REST.format(name=name)
