"""Telling from what a path holds which kind of source it is."""

import re
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from sqlite3 import OperationalError
from typing import Any

from memcensus import sources
from memcensus.config.sources import SourceSpec
from memcensus.core import globs
from memcensus.errors import InputError
from memcensus.readers import sqlite
from memcensus.readers.streams import File
from memcensus.readers.tables.formats import open_rows
from memcensus.readers.tables.guess import guess, kind_by_name
from memcensus.readers.tables.layout import Layout
from memcensus.readers.tables.rows import HEADER_WITHIN_ROWS, Row
from memcensus.readers.tables.shapes import SHAPES
from memcensus.sources import TABLE_KINDS, openclaw, otlp

_DATABASES = {
    "nox-mem": ("chunks", {"chunk_text", "source_file", "chunk_type", "pain"}),
    "mcp-memory-service": ("memories", {"content_hash", "memory_type", "metadata"}),
    "mem0": ("history", {"memory_id", "new_memory", "event"}),
}
_WITH_A_CORPUS = (*_DATABASES, "items")


def recognise(path: Path) -> list[SourceSpec]:
    """The sources at a path. Several logs may be among them, and at most one corpus."""
    for kind in sources.plugins():
        if getattr(sources.module(kind), "recognise", lambda _: False)(path):
            return [SourceSpec(kind=kind, path=path)]
    if path.is_dir():
        found = _folder(path)
    elif path.exists():
        found = _file(path)
    else:
        first = max(globs.matches(path).values(), key=lambda file: file.stat().st_size)
        found = [spec.model_copy(update={"path": path}) for spec in _file(first)]
    if not found:
        raise InputError(
            f"{path} is not recognised as any kind of source. For a table of your own, give its "
            f"kind ({', '.join(TABLE_KINDS)}), as in serves:{path.name}"
        )
    corpora = [spec for spec in found if spec.kind in _WITH_A_CORPUS]
    if len(corpora) > 1:
        names = ", ".join(spec.label for spec in corpora[:10])
        raise InputError(f"{path} holds more than one corpus ({names}); name the one to read")
    return found


def _spec(path: Path, **keys: Any) -> SourceSpec:
    return SourceSpec.model_validate({"path": path, **keys})


def _folder(folder: Path) -> list[SourceSpec]:
    if openclaw.is_state_folder(folder):
        return [_spec(folder, kind="openclaw")]
    if (folder / "memory").is_dir() and (
        folder.parent.name == "projects" or any(map(_is_transcript, folder.glob("*.jsonl")))
    ):
        return [_spec(folder, kind="claude-code")]
    projects = sorted(each.parent for each in folder.glob("projects/*/memory"))
    projects = [each for each in projects if any(map(_is_transcript, each.glob("*.jsonl")))]
    if len(projects) > 1:
        raise InputError(f"{folder} holds {len(projects)} projects; name one, as {projects[0]}")
    if projects:
        return [_spec(projects[0], kind="claude-code")]

    data = list(globs.matches(folder).values())
    databases = [x for x in sorted(folder.iterdir()) if x.suffix in (".db", ".sqlite", ".sqlite3")]
    notes = (note for note in folder.rglob("*.md") if note.stem.upper() != "README")
    if len(list(islice(notes, len(data + databases) + 1))) > len(data + databases):
        return [_spec(folder, kind="markdown")]
    found = []
    for file in databases + data:
        with suppress(InputError):
            # A folder's other JSON files are mostly settings.
            if file.suffix != ".json" or kind_by_name(file.name) or otlp.holds_traces(file):
                found += _file(file)
    if any(spec.kind in _DATABASES for spec in found):
        found = [spec for spec in found if spec.kind != "items"]
    if any(spec.kind == "otlp" for spec in found):
        found = [spec for spec in found if spec.kind != "otlp"] + [_spec(folder, kind="otlp")]
    # Naming the folder takes in the files that are yet to be written, too.
    as_folder = [spec.model_copy(update={"path": folder}) for spec in found]
    is_one_log = len(found) == len(data) > 0 and not databases and found[0].kind != "items"
    return as_folder[:1] if is_one_log and all(x == as_folder[0] for x in as_folder) else found


def _is_transcript(file: Path) -> bool:
    return file.is_file() and b'"sessionId"' in File(file).head()


def _file(file: Path) -> list[SourceSpec]:
    if File(file).head(16) == sqlite.MAGIC:
        return _database(file)
    if otlp.holds_traces(file):
        return [_spec(file, kind="otlp")]
    if '"ids_controle"' in File(file).head_text():
        return [_spec(file, kind="nox-shadow-log")]
    if re.search(r'"query": ?"(paraphrase|control|decoy)"', File(file).head_text(2000)):
        return [_spec(file, kind="canary")]
    # Titles above a header may look like one kind's header, so every kind looks for its own.
    headers: list[tuple[int, tuple[str, ...]]] = []
    errors = []
    for kind, shape in SHAPES.items():
        layout = Layout(shape, {}, file.name)
        try:
            with closing(open_rows(_spec(file, kind=kind), layout)) as rows:
                opening = [x.names for x in islice(rows, HEADER_WITHIN_ROWS) if isinstance(x, Row)]
        except InputError as error:
            errors.append(error)
            opening = []
        headers += [(layout.score(names), names) for names in (*opening, layout.header) if names]
    if len(errors) == len(SHAPES) and len(set(map(str, errors))) == 1:
        raise errors[0]
    score, names = max(headers, key=lambda header: header[0], default=(0, ()))
    return [_spec(file, **keys) for keys in guess(file.name, names)] if score else []


def _database(file: Path) -> list[SourceSpec]:
    tables: dict[str, set[str]] = {}
    with sqlite.open_database(file) as db:
        for name in db.tables():
            with suppress(OperationalError):  # a view over an extension's table
                tables[name] = db.columns(name)
    for kind, (table, columns) in _DATABASES.items():
        if columns <= tables.get(table, set()):
            return [_spec(file, kind=kind)]
    if {"memory_index_chunks", "plugin_state_entries"} & tables.keys():
        raise InputError(f"{file} is a part of OpenClaw's state; name the whole state folder")
    # Most tables have an id and a time, so among several the name must agree too.
    named = [name for name in tables if kind_by_name(name) and "_fts" not in name] or list(tables)
    return [
        _spec(file, table=name, **keys)
        for name in named
        if kind_by_name(name) or len(tables) == 1
        for keys in guess(name, sorted(tables[name]))
    ]
