"""dbt's docs as one offline page, made from the parsed project and with no second dbt command."""

import hashlib
import json
from collections.abc import Callable
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from memcensus import __version__
from memcensus.config import Config
from memcensus.core import files, sql
from memcensus.core.home import Home
from memcensus.project import folders

PAGE = "lineage/index.html"
# The page is a script, so it may run. It may load and send nothing.
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; "
    "img-src data:; font-src data:; base-uri 'none'; form-action 'none'"
)
SERVED_POLICY = f"sandbox allow-scripts; {POLICY}"
_DRAFT = "lineage.html"
_GROUPS = ("nodes", "sources", "exposures", "unit_tests", "metrics", "semantic_models")
# What a run or a machine adds to a node. Compiled SQL can hold values from the data.
_PRIVATE = ("compiled_code", "compiled_path", "build_path", "root_path", "extra_ctes", "created_at")

# Names and types in order, by schema and table.
Columns = dict[tuple[str, str], list[tuple[str, str]]]


def draft(config: Config, warehouse: Path, parsed: Callable[[], Any]) -> None:
    """Write the page beside a run's warehouse, unless the published one is the same."""
    project = folders.digest_in_use(config.project)
    facts = repr((project, __version__, version("dbt-core"), POLICY))
    stamp = f"<!doctype html><!-- {hashlib.sha256(facts.encode()).hexdigest()} -->\n"
    with suppress(OSError), (Home(config.home).reports / PAGE).open("rb") as published:
        if published.readline() == stamp.encode():
            return
    manifest = _manifest(parsed())
    page = _page(manifest, _catalog(manifest, _columns(warehouse)))
    warehouse.with_name(_DRAFT).write_text(stamp + page, encoding="utf-8")


def publish(home: Home, warehouse: Path) -> None:
    if (page := warehouse.with_name(_DRAFT)).exists():
        files.move_into_place(page, home.reports / PAGE)


def _columns(warehouse: Path) -> Columns:
    query = """select schema_name, table_name, column_name, data_type from duckdb_columns()
        where database_name = current_database() and not internal
        order by schema_name, table_name, column_index"""
    columns: Columns = {}
    with closing(sql.connect(warehouse, read_only=True)) as db:
        for schema, table, name, kind in db.execute(query).fetchall():
            columns.setdefault((schema, table), []).append((name, kind))
    return columns


def _public(entries: dict[str, Any]) -> dict[str, Any]:
    return {
        key: {name: value for name, value in entry.to_dict().items() if name not in _PRIVATE}
        for key, entry in entries.items()
    }


def _manifest(parsed: Any) -> dict[str, Any]:
    """What the page reads of manifest.json. dbt's own macros would double its size."""
    project = parsed.metadata.project_name
    parsed.build_parent_and_child_maps()
    macros = {key: macro for key, macro in parsed.macros.items() if macro.package_name == project}
    return {group: _public(getattr(parsed, group)) for group in _GROUPS} | {
        "metadata": {
            "project_name": project,
            "adapter_type": "duckdb",
            "send_anonymous_usage_stats": False,
        },
        "macros": _public(macros),
        "docs": _public(parsed.docs),
        "parent_map": parsed.parent_map,
        "child_map": parsed.child_map,
    }


def _catalog(manifest: dict[str, Any], columns: Columns) -> dict[str, Any]:
    catalog: dict[str, Any] = {"metadata": {}, "nodes": {}, "sources": {}}
    for group in ("nodes", "sources"):
        for key, node in manifest[group].items():
            schema, name = node["schema"], node.get("alias") or node.get("identifier")
            is_view = node["config"].get("materialized") == "view"
            if found := columns.get((schema, name)):
                catalog[group][key] = {
                    "unique_id": key,
                    "metadata": {"type": "VIEW" if is_view else "BASE TABLE", "schema": schema},
                    "columns": {
                        column: {"name": column, "type": kind, "index": index}
                        for index, (column, kind) in enumerate(found, 1)
                    },
                    "stats": {},
                }
    return catalog


def _page(manifest: dict[str, Any], catalog: dict[str, Any]) -> str:
    from dbt.task.docs import DOCS_INDEX_FILE_PATH

    page = Path(DOCS_INDEX_FILE_PATH).read_text(encoding="utf-8").removeprefix("<!doctype html>")
    policy = f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
    page = page.replace("<head>", f"<head>{policy}", 1)
    # dbt's page names an icon that it does not ship.
    page = page.replace("${require('./assets/favicons/favicon.ico')}", "data:,", 1)
    # A browser would request these templates as addresses, before they are filled in.
    page = page.replace('<use xlink:href="{{', '<use ng-attr-href="{{')
    for name, data in (("CATALOG", catalog), ("MANIFEST", manifest)):
        # It goes inside a script element, which a model's text must not be able to end.
        text = json.dumps(data, separators=(",", ":"), default=str).replace("<", "\\u003c")
        page = page.replace(f'"{name}.JSON INLINE DATA"', text, 1)
    return page
