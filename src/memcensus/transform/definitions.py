"""Which of a user's edits and settings each model rests on, from dbt's manifest."""

import json
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from memcensus.config import Config
from memcensus.project import folders
from memcensus.warehouse.models import Model, fingerprint

# dbt's selectors for all that is filled after transform, or reads what is.
LATE = ("source:replay+", "source:audit.figures+")
_INTERNAL = ("models/staging/", "models/intermediate/")
# The parts of the config that reach a model whose SQL has these words.
_SETTINGS = {
    r"'probes'|probes_without_agent": ("probes",),
    r"'(shared_)?owners'\)": ("owners",),
    r"(importance|pain)_floor": ("policy.floor",),
    r"'kind_importance'": ("policy.salience",),
    r"'path_patterns'|_window_days|coverage_slots": ("policy.coverage", "policy.routing"),
    r"prefix_depth": ("report.prefix_depth",),
}
_STRING_OR_COMMENT = re.compile(r"('[^']*')|\{#.*?#\}|--[^\n]*|/\*.*?\*/", re.S)
# By file or config key.
Parts = dict[str, Any]


def _code(text: str) -> str:
    """A comment or another layout is no edit."""
    return " ".join(_STRING_OR_COMMENT.sub(lambda found: found[1] or " ", text).split())


def _at(settings: Any, key: str) -> Any:
    for part in key.split("."):
        settings = settings and settings.get(part)
    return settings


def macros_of(node: Any, manifest: Any) -> list[Any]:
    """The project's own macros that a node calls, also through others."""
    found, waiting = {}, list(node.depends_on.macros)
    while waiting:
        macro = manifest.macros[waiting.pop()]
        if macro.package_name == node.package_name and macro.unique_id not in found:
            found[macro.unique_id] = macro
            waiting += macro.depends_on.macros
    return [found[name] for name in sorted(found)]


class _Project:
    def __init__(self, manifest: Any, config: Config) -> None:
        self._manifest, self._shipped = manifest, folders.folder("dbt_project")
        self._folder = folders.folder("dbt_project", config.project)
        self._settings = config.model_dump(
            mode="json", exclude_defaults=True, exclude={"sources", "alerts"}
        )
        self._shipped_code = cache(self._shipped_code_of)
        self.inherited = cache(self._inherited)

    def _shipped_code_of(self, file: str) -> str:
        path = self._shipped / file
        return _code(path.read_text(encoding="utf-8")) if path.is_file() else ""

    def edits(self, node: Any) -> Parts:
        if self._folder == self._shipped or node.resource_type == "source":
            return {}
        file, found = Path(node.original_file_path).as_posix(), {}
        # A seed has no code, and a generic test has its arguments apart.
        code = _code(node.raw_code) or node.checksum.checksum
        if generic := getattr(node, "test_metadata", None):
            code += json.dumps(generic.kwargs, sort_keys=True, default=str)
        if code != self._shipped_code(file):
            found[file] = code
        for macro in macros_of(node, self._manifest):
            file, code = Path(macro.original_file_path).as_posix(), _code(macro.macro_sql)
            if code not in self._shipped_code(file):
                found[file] = found.get(file, "") + code
        return found

    def _read_settings(self, node: Any) -> Parts:
        if node.resource_type == "source":
            keys = ["policy", "probes", "replay"] if node.source_name == "replay" else []
        else:
            text = "".join(
                [node.raw_code, *(each.macro_sql for each in macros_of(node, self._manifest))]
            )
            keys = re.findall(r"setting\('([\w.]+)'\)", text)
            keys += [x for words, some in _SETTINGS.items() if re.search(words, text) for x in some]
        found = {key: _at(self._settings, key) for key in keys}
        return {key: value for key, value in found.items() if value not in (None, {})}

    def _inherited(self, unique_id: str) -> tuple[set[tuple[str, str]], Parts, set[str]]:
        """The edits and settings of a node and its ancestors, and which of LATE select it."""
        node = self._manifest.nodes.get(unique_id) or self._manifest.sources[unique_id]
        parts = set(self.edits(node).items())
        settings, late = self._read_settings(node), set()
        if node.resource_type == "source":
            own = (node.source_name, f"{node.source_name}.{node.name}")
            late = {f"source:{each}+" for each in own} & {*LATE}
        for parent in getattr(node, "depends_on_nodes", ()):
            more_parts, more_settings, more_late = self.inherited(parent)
            parts, settings = parts | more_parts, settings | more_settings
            late |= more_late
        return parts, settings, late

    def model(self, node: Any) -> Model:
        parts, settings, late = self.inherited(node.unique_id)
        units = {name: _meta(each).get("unit") for name, each in node.columns.items()}
        path, edits = Path(node.original_file_path).as_posix(), sorted(self.edits(node))
        reads = [x for x in getattr(node, "depends_on_nodes", ()) if x.startswith("model.")]
        return Model(
            name=getattr(node, "alias", node.name),
            tags=node.tags,
            meta=_meta(node),
            units={name: str(unit) for name, unit in units.items() if unit},
            is_internal=path.startswith(_INTERNAL) or "internal" in node.tags,
            is_late=bool(late),
            reads_figures=LATE[1] in late,
            parents=[x.rpartition(".")[2] for x in reads] if edits else [],
            own_edits=edits,
            edits=sorted({file for file, _ in parts}),
            definition=fingerprint(sorted(parts), settings),
        )


def _meta(node: Any) -> dict[str, Any]:
    return {**node.meta, **node.config.meta}


def of(manifest: Any, config: Config) -> tuple[list[Model], dict[str, Model]]:
    """The project's models, each after those that it reads, and its dbt tests by unique id."""
    project = _Project(manifest, config)
    built = {k: x for k, x in manifest.nodes.items() if x.resource_type in ("model", "seed")}
    order = TopologicalSorter({key: each.depends_on_nodes for key, each in built.items()})
    nodes = [built[key] for key in order.static_order() if key in built]
    nodes += [each for each in manifest.sources.values() if each.source_name == "replay"]
    tests = (x for x in manifest.nodes.values() if x.resource_type == "test")
    own = {each.unique_id: project.model(each) for each in tests if "keys" not in each.tags}
    return list(map(project.model, nodes)), own
