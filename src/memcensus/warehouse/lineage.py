"""The lineage page: dbt's docs, published beside the reports."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from memcensus import __version__
from memcensus.config import Config
from memcensus.core import files
from memcensus.project import folders
from memcensus.storage.home import Home

PAGE = "lineage/index.html"
# The page is a script, so it may run. It may load and send nothing.
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; "
    "img-src data:; font-src data:; base-uri 'none'; form-action 'none'"
)
SERVED_POLICY = f"sandbox allow-scripts; {POLICY}"
_DRAFT = "lineage.html"
_NODE = re.compile(rb'"unique_id": ?"((model|seed|source)\.[\w.]*\.(\w+))"')


def write(config: Config, warehouse: Path, generate: Callable[[Config, Path], str]) -> None:
    """Write the page beside a run's warehouse, unless the published one is of the same project."""
    facts = repr((folders.digest_in_use(config.project), __version__, version("dbt-core"), POLICY))
    stamp = f"<!doctype html><!-- {hashlib.sha256(facts.encode()).hexdigest()} -->\n"
    with suppress(OSError), (Home(config.home).reports / PAGE).open("rb") as published:
        if published.readline() == stamp.encode():
            return
    policy = f'<head><meta http-equiv="Content-Security-Policy" content="{POLICY}">'
    page = generate(config, warehouse).removeprefix("<!doctype html>").replace("<head>", policy, 1)
    warehouse.with_name(_DRAFT).write_text(stamp + page, encoding="utf-8")


def addresses(reports: Path) -> dict[str, str]:
    """By name, the address from the reports folder of each table that the published page has."""
    try:
        nodes = [
            [x.decode() for x in node] for node in _NODE.findall((reports / PAGE).read_bytes())
        ]
    except OSError:
        return {}
    # A model may have the name of a table of the archive. The report reads the model.
    nodes.sort(key=lambda node: node[1] != "source")
    return {name: f"{PAGE}#!/{kind}/{unique_id}" for unique_id, kind, name in nodes}


def publish(home: Home, warehouse: Path) -> None:
    if (page := warehouse.with_name(_DRAFT)).exists():
        with home.locked():
            files.move_into_place(page, home.reports / PAGE)
