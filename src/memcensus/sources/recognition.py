"""Telling from what a path holds which kind of source it is."""

import os
import shlex
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from memcensus.config import source_kinds
from memcensus.config.source_kinds import Capability
from memcensus.config.sources import AUTO, SourceSpec
from memcensus.core import globs
from memcensus.errors import InputError
from memcensus.readers import decoding, sqlite
from memcensus.readers.streams import File
from memcensus.readers.tables import databases
from memcensus.readers.tables.formats import open_rows
from memcensus.readers.tables.guess import guess, kind_by_name
from memcensus.readers.tables.layout import Layout
from memcensus.readers.tables.rows import HEADER_WITHIN_ROWS, Row
from memcensus.readers.tables.shapes import SHAPES
from memcensus.sources import folder_files

# The columns of the files that begin with a line. A log's many files share one header.
_Headers = dict[str, tuple[str, ...]]


@sqlite.remembering_columns()
def recognise(path: Path) -> list[SourceSpec]:
    """The sources at a path. Several logs may be among them, and at most one corpus."""
    if path.exists():
        found = _declared(path) or (_folder(path) if path.is_dir() else _tables(path))
    else:
        first = max(globs.matches(path).values(), key=lambda file: file.stat().st_size)
        found = [x.model_copy(update={"path": path}) for x in _declared(first) or _tables(first)]
    if not found:
        raise InputError(
            f"{path} is not recognised as any kind of source. For a table of your own, give its "
            f"kind ({', '.join(SHAPES)}), as in serves:{path.name}"
        )
    return with_one_corpus(path, found)


def recognise_server(spec: SourceSpec, url: str) -> SourceSpec:
    tables = databases.tables_at(url)
    for kind in source_kinds.names():
        if source_kinds.get(kind).recognise_tables(tables):
            return spec.model_copy(update={"kind": kind})
    raise InputError(
        "Postgres has no known store on its search path, so the source needs a kind, "
        "as in items:postgresql://..."
    )


def joined(specs: list[SourceSpec]) -> list[SourceSpec]:
    """The same sources, with those that are views of one store as one."""
    for kind in dict.fromkeys(spec.kind for spec in specs if spec.kind != AUTO):
        own = [spec for spec in specs if spec.kind == kind]
        if len(own) > 1 and (join := source_kinds.get(kind).join):
            first = specs.index(own[0])
            specs = [*specs[:first], *join(own), *(x for x in specs[first:] if x.kind != kind)]
    return specs


def with_one_corpus(folder: Path, found: list[SourceSpec]) -> list[SourceSpec]:
    found = joined(found)
    corpora = list(filter(has_corpus, found))
    ledgers = [x for x in corpora if source_kinds.has(x.kind, Capability.SHARES_ITEMS)]
    if len(corpora) > 1 + (len(ledgers) == 1):
        names = ", ".join(
            x.label if x.path == folder or x.table else os.path.relpath(x.path, folder)
            for x in corpora[:10]
        )
        commands = "; ".join(
            shlex.join(
                [
                    "memcensus",
                    "init",
                    f"{x.kind}:{os.path.relpath(x.path)}",
                    "--config",
                    f"{x.kind}-{at}.yml",
                ]
            )
            for at, x in enumerate(corpora[:10], 1)
        )
        raise InputError(
            f"{folder} holds more than one corpus ({names}); name the one to read, "
            f"or give each a config: {commands}"
        )
    return found


def _spec(path: Path, **keys: Any) -> SourceSpec:
    return SourceSpec.model_validate({"path": path, **keys})


def has_corpus(spec: SourceSpec) -> bool:
    return source_kinds.has(spec.kind, Capability.HAS_CORPUS)


def _declared(path: Path) -> list[SourceSpec]:
    """The first kind that recognises the path, if any does."""
    for kind in source_kinds.names():
        if found := source_kinds.get(kind).recognise(path):
            return [_spec(found if isinstance(found, Path) else path, kind=kind)]
    return []


def _folder(folder: Path) -> list[SourceSpec]:
    files, stores = globs.contents(folder).files.values(), sqlite.databases_in(folder)
    data = [file for file in files if globs.has_data_name(file)]
    headers: _Headers = {}
    found = [spec for file in stores + data for spec in in_folder(file, headers)]
    others = [file for file in files if not globs.has_data_name(file)]
    rotated = _rotated(others, found, headers)
    data += {spec.path for spec in rotated}
    found += rotated
    # Beside a system's own store, a table of items is an export of it.
    if any(has_corpus(spec) and spec.kind not in SHAPES for spec in found):
        found = [spec for spec in found if not (has_corpus(spec) and spec.kind in SHAPES)]
    # Naming the folder takes in the files that are yet to be written, too.
    for kind in dict.fromkeys(spec.kind for spec in found):
        if source_kinds.get(kind).reads == "recognised_files":
            found = [spec for spec in found if spec.kind != kind] + [_spec(folder, kind=kind)]
    as_folder = [spec.model_copy(update={"path": folder}) for spec in found]
    is_one_log = len(found) == len(data) > 0 and not stores and not has_corpus(found[0])
    is_one_log = is_one_log and source_kinds.get(found[0].kind).reads != "path"
    return as_folder[:1] if is_one_log and all(x == as_folder[0] for x in as_folder) else found


def in_folder(file: Path, headers: _Headers) -> list[SourceSpec]:
    """The sources that a file holds; none if it is something else."""
    with suppress(InputError):
        # A folder's other JSON files are mostly settings.
        may_be_table = file.suffix != ".json" or kind_by_name(file.name)
        return _declared(file) or (_tables(file, headers) if may_be_table else [])
    return []


def _rotated(files: list[Path], named: list[SourceSpec], headers: _Headers) -> list[SourceSpec]:
    """The sources among the files that are not named as data."""
    found: list[SourceSpec] = []
    judges: dict[str, folder_files.Judge] = {}
    is_corpus_named = any(map(has_corpus, named))
    for file in files:
        for spec in [] if folder_files.never_read(file) else in_folder(file, headers):
            if spec.kind not in judges:
                judges[spec.kind] = folder_files.Judge(
                    spec, [each.path for each in named if each.kind == spec.kind]
                )
            if not (is_corpus_named and has_corpus(spec)) and not judges[spec.kind].left_out(file):
                found.append(spec)
    return found


def _tables(file: Path, known: _Headers | None = None) -> list[SourceSpec]:
    if tables := sqlite.columns_by_table(file):
        # Most tables have an id and a time, so among several the name must agree too.
        named = [name for name in tables if kind_by_name(name) and "_fts" not in name]
        return [
            _spec(file, table=name, **keys)
            for name in named or tables
            if kind_by_name(name) or len(tables) == 1
            for keys in guess(name, sorted(tables[name]))
        ]
    known = {} if known is None else known
    first = folder_files.first_line(file)
    names = known.get(first) or _header(file)
    if all(name in first for name in names):
        known[first] = names
    return [_spec(file, **keys) for keys in guess(file.name, names)] if names else []


def _header(file: Path) -> tuple[str, ...]:
    """The columns of a table of any kind; none if the file is no such table."""
    # Titles above a header may look like one kind's header, so every kind looks for its own.
    headers: list[tuple[int, tuple[str, ...]]] = []
    errors = []
    # Only the start is read here, so only the start decides the encoding.
    encoding = decoding.detect([File(file).head()], may_be_cut=True)
    for kind, shape in SHAPES.items():
        layout = Layout(shape, {}, file.name)
        try:
            with closing(open_rows(_spec(file, kind=kind, encoding=encoding), layout)) as rows:
                opening = [x.names for x in islice(rows, HEADER_WITHIN_ROWS) if isinstance(x, Row)]
        except InputError as error:
            errors.append(error)
            opening = []
        headers += [(layout.score(names), names) for names in (*opening, layout.header) if names]
    if len(errors) == len(SHAPES) and len(set(map(str, errors))) == 1:
        raise errors[0]
    score, names = max(headers, key=lambda header: header[0], default=(0, ()))
    return names if score else ()
