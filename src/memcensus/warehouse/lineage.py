"""The lineage page: dbt's docs, published beside the reports."""

import re
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from memcensus.config import Config
from memcensus.core import files, sql
from memcensus.project import cache, own_sources
from memcensus.storage.home import Home
from memcensus.warehouse import models

PAGE = "lineage/index.html"
# The page is a script, so it may run. It may load and send nothing.
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; "
    "img-src data:; font-src data:; base-uri 'none'; form-action 'none'"
)
SERVED_POLICY = f"sandbox allow-scripts; {POLICY}"
_DRAFT = "lineage.html"
_MODEL = re.compile(rb'"unique_id": ?"(model\.[\w.]*\.(\w+))"')
_WAY_BACK = (
    b'<a href="../index.html" style="position: fixed; z-index: 9999; left: 12px; bottom: 12px; '
    b'padding: 8px 16px; border-radius: 8px; background: #1d5fb4; color: #fff">'
    b"Back to the reports</a>"
)


def _name_in_cache(warehouse: Path) -> str | None:
    """The page lists each model's columns, so only homes with the same columns share one.

    The columns of a user's own tables come from their data, and are not for the cache.
    """
    with closing(sql.connect(warehouse, read_only=True)) as db:
        columns = db.execute("""
            select schema_name, table_name, column_name, data_type from duckdb_columns()
            where schema_name in ('main', 'own') and not internal order by all
        """).fetchall()
    has_own = any(schema == own_sources.SOURCE for schema, *_ in columns)
    return None if has_own else f"lineage-{models.fingerprint(columns)}.html"


def write(config: Config, warehouse: Path, generate: Callable[[Config, Path], str]) -> None:
    """Write the page beside a run's warehouse, unless the published one is of the same project."""
    version = cache.version_of(config.project)
    stamp = f"<!doctype html><!-- {version} -->\n".encode()
    with suppress(OSError), (Home(config.home).reports / PAGE).open("rb") as published:
        if published.readline() == stamp:
            return
    name = _name_in_cache(warehouse)
    if not (page := cache.read(version, name) if name else None):
        page = generate(config, warehouse).removeprefix("<!doctype html>").encode()
        if name and page:
            cache.write(version, name, page)
    policy = f'<head><meta http-equiv="Content-Security-Policy" content="{POLICY}">'
    page = page.replace(b"<head>", policy.encode(), 1) + _WAY_BACK
    warehouse.with_name(_DRAFT).write_bytes(stamp + page)


def addresses(reports: Path) -> dict[str, str]:
    """By name, the address from the reports folder of each model's SQL in the published page."""
    try:
        found = _MODEL.findall((reports / PAGE).read_bytes())
    except OSError:
        return {}
    return {name.decode(): f"{PAGE}#!/model/{node.decode()}#code" for node, name in found}


def publish(home: Home, warehouse: Path) -> None:
    if (page := warehouse.with_name(_DRAFT)).exists():
        with home.locked():
            files.move_into_place(page, home.reports / PAGE)
