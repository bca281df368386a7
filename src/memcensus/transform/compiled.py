"""The SQL that dbt compiles the shipped models to, and which of them a project leaves as it is."""

import json
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any, NamedTuple

from memcensus.core.yaml_models import read_mapping
from memcensus.project import cache as project_cache
from memcensus.project import folders
from memcensus.transform import dbt, definitions
from memcensus.warehouse.models import fingerprint

_FILE = "compiled-1.json"  # the number is that of its format


class Model(NamedTuple):
    # It names no database, so it runs in any that has the schemas.
    sql: str
    parents: list[str]
    sources: list[str]
    materialized: str
    # The types that its contract gives the columns of its table.
    contract: dict[str, str]
    fingerprint: str


class _Shipped(NamedTuple):
    models: dict[str, Model]
    macros: dict[str, str]
    setting: str


def _fingerprint(node: Any) -> str:
    columns = [(x.name, x.data_type, x.constraints) for x in node.columns.values()]
    return fingerprint(node.raw_code, node.config.to_dict(), node.relation_name, columns)


def _own_macros(manifest: Any) -> dict[str, str]:
    own = (x for x in manifest.macros.values() if x.package_name == manifest.metadata.project_name)
    return {each.name: fingerprint(each.macro_sql) for each in own}


def _setting(manifest: Any, project: Path | None) -> str:
    """All that may change the rows of a model whose own definition is as shipped."""
    hooks = [x.raw_code for x in manifest.nodes.values() if x.resource_type == "operation"]
    hooks += [
        hook.sql
        for node in manifest.nodes.values()
        if node.resource_type in ("model", "seed")
        for hook in node.config.pre_hook + node.config.post_hook
    ]
    own = manifest.metadata.project_name
    built_in = {x.name for x in manifest.macros.values() if x.package_name != own}
    # dbt calls these by itself: they replace its own macros, or are found by dispatch.
    overrides = {
        name: code
        for name, code in _own_macros(manifest).items()
        if name in built_in or "__" in name or name.startswith("materialization_")
    }
    sources = {name: x.relation_name for name, x in manifest.sources.items() if _is_shipped(x)}
    profiles = read_mapping(folders.folder("dbt_project", project) / "profiles.yml")
    return fingerprint(hooks, overrides, sources, profiles)


def _is_shipped(source: Any) -> bool:
    return source.source_name in ("archive", "audit", "replay")


def _model(node: Any, manifest: Any) -> Model:
    database, read = f'"{node.database}".', node.depends_on_nodes
    has_contract = node.config.contract.enforced and node.config.materialized == "table"
    sources = (manifest.sources[x] for x in read if x in manifest.sources)
    return Model(
        sql=node.compiled_code.replace(f'{database}"main".', "").replace(database, ""),
        parents=[manifest.nodes[x].name for x in read if x in manifest.nodes],
        sources=[f"{each.schema}.{each.identifier}" for each in sources],
        materialized=node.config.materialized,
        contract={x.name: x.data_type for x in node.columns.values() if has_contract},
        fingerprint=_fingerprint(node),
    )


@cache
def _shipped() -> _Shipped:
    version = project_cache.version_of(None)
    if kept := project_cache.read(version, _FILE):
        listed, macros, setting = json.loads(kept)
        return _Shipped({name: Model(*each) for name, each in listed.items()}, macros, setting)
    manifest = dbt.parsed(None)
    found = {node.name: _model(node, manifest) for node in dbt.compile_shipped()}
    order = TopologicalSorter({name: each.parents for name, each in sorted(found.items())})
    in_order = {name: found[name] for name in order.static_order()}
    shipped = _Shipped(in_order, _own_macros(manifest), _setting(manifest, None))
    project_cache.write(version, _FILE, json.dumps(shipped).encode())
    return shipped


def models(project: Path | None = None) -> dict[str, Model]:
    """The shipped models that no change of the project's can reach, parents first.

    An edited model may compile to other SQL in each run, so it and all that read it are left out.
    """
    shipped = _shipped()
    if project is None:
        return shipped.models
    manifest, kept = dbt.parsed(project), {}
    if _setting(manifest, project) != shipped.setting:
        return {}
    same = {
        name for name, code in _own_macros(manifest).items() if shipped.macros.get(name) == code
    }
    nodes = {x.name: x for x in manifest.nodes.values() if x.resource_type == "model"}
    for name, model in shipped.models.items():
        if (
            name in nodes
            and _fingerprint(nodes[name]) == model.fingerprint
            and all(each.name in same for each in definitions.macros_of(nodes[name], manifest))
            and all(each in kept for each in model.parents)
        ):
            kept[name] = model
    return kept
