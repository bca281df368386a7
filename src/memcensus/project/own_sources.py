"""Declaring the user's own tables to dbt, so that a model reads one with no YAML."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import yaml

from memcensus.project.overlay import Files

SOURCE = "own"
FILE = "dbt_project/models/memcensus_own_sources.yml"
_CALL = re.compile(
    rf"""\bsource\(\s*(?:source_name\s*=\s*)?['"]{SOURCE}['"]\s*,
    \s*(?:table_name\s*=\s*)?['"]([^'"]+)['"]\s*,?\s*\)""".encode(),
    re.X,
)
_COMMENT = re.compile(rb"\{#.*?#\}", re.S)
_YAML = (".yml", ".yaml")


def called(files: Files, suffixes: tuple[str, ...] = (".sql", ".py")) -> set[str]:
    """The tables that the project's code names in so many words."""
    texts = (x for name, x in files.items() if name.endswith(suffixes) and b"source(" in x)
    calls = (name for text in texts for name in _CALL.findall(_COMMENT.sub(b"", text)))
    return {name.decode(errors="replace") for name in calls}


def declared(files: Files) -> set[str]:
    found = set()
    for name, text in files.items():
        if name != FILE and name.endswith(_YAML) and re.search(rb"\b%b\b" % SOURCE.encode(), text):
            # dbt reports a broken file, with its cause.
            with suppress(yaml.YAMLError, AttributeError, LookupError, TypeError):
                listed = yaml.safe_load(text)["sources"] if b"sources" in text else []
                found |= {x["name"] for y in listed if y["name"] == SOURCE for x in y["tables"]}
    return found


def declaration(files: Files, more: Iterable[str] = ()) -> Files:
    """A file for the tables that are named and not declared, if there are any."""
    names = called(files, (".sql", ".py", *_YAML)) | set(more)
    if not names or not (names := names - declared(files)):
        return {}
    source = {"name": SOURCE, "tables": [{"name": name} for name in sorted(names)]}
    return {FILE: yaml.safe_dump({"sources": [source]}).encode()}


def read_in(manifest: Any) -> set[str]:
    """The tables that a model or a test reads, from dbt's manifest."""
    parents = {x for node in manifest.nodes.values() for x in getattr(node, "depends_on_nodes", ())}
    return {
        x.identifier for key, x in manifest.sources.items() if x.schema == SOURCE and key in parents
    }
