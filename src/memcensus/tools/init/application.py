"""Finding a store, and the log of its reads, among an application's code and other files."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from memcensus.config import source_kinds
from memcensus.config.source_kinds import Capability
from memcensus.config.sources import AUTO, SourceSpec
from memcensus.core import globs
from memcensus.errors import InputError
from memcensus.readers import sqlite
from memcensus.readers.tables.guess import kind_by_name
from memcensus.readers.tables.shapes import SHAPES
from memcensus.sources import discovery, folder_files, recognition

_DEPTH = 5
_SKIPPED = {
    *("node_modules", "site-packages", "__pycache__", "build", "dist", "tests", "test", "fixtures"),
    *(".git", ".hg", ".tox", ".nox", ".next", ".cache", ".mypy_cache", ".ruff_cache"),
}
# What marks a virtual environment, a conda environment, a cache and a memcensus home.
_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "archive/manifest.json")
_CODE = {".py", ".ipynb", ".js", ".mjs", ".ts"}

_Tree = dict[Path, list[Path]]


def sources(given: list[SourceSpec]) -> tuple[list[SourceSpec], list[str]]:
    """The sources that the user's paths hold, and a sentence on each one that is passed over."""
    specs, remarks = [], []
    for spec in given:
        is_folder = spec.kind == AUTO and not spec.url and spec.path.is_dir()
        found, passed_over = _search(spec.path) if is_folder else ([], [])
        remarks += [
            f"{x.path} is where this application's library keeps its store unless told otherwise. "
            "Any other application on this machine that does the same shares it."
            for x in found
            if not x.path.is_relative_to(spec.path)
        ]
        is_bare = is_folder and len(given) == 1 and not found
        remarks += (elsewhere := _elsewhere(spec.path) if is_bare else [])
        try:
            specs += [x for x in found or discovery.recognised(spec) if x not in specs]
        except InputError as error:
            raise InputError(". ".join([str(error), *elsewhere]).removesuffix(".")) from None
        remarks += [
            f"{x.label} is left out: a read that is in two logs would count twice."
            for x in passed_over
        ]
    return recognition.joined(specs), remarks


def code_files(root: Path) -> list[Path]:
    return [file for each in _tree(root).values() for file in each if file.suffix in _CODE]


def _elsewhere(root: Path) -> list[str]:
    """Remarks on stores that the application's libraries keep outside its folder."""
    code = code_files(root)
    return [x for kind in source_kinds.names() if (x := source_kinds.get(kind).elsewhere(code))]


def _tree(root: Path) -> _Tree:
    """Each folder's files. Hidden folders are entered, since stores are often kept in one."""
    tree = {}
    for parent, folders, files in os.walk(root):
        is_deep = len(Path(parent).relative_to(root).parts) >= _DEPTH
        folders[:] = sorted(x for x in folders if not is_deep and _is_entered(Path(parent, x)))
        paths = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        tree[Path(parent)] = list(filter(os.path.isfile, paths))
    return tree


def _is_entered(folder: Path) -> bool:
    return folder.name not in _SKIPPED and not any(os.path.lexists(folder / x) for x in _MARKS)


def _first(path: Path, kinds: list[str]) -> list[SourceSpec]:
    for kind in kinds:
        with suppress(InputError, OSError):
            if found := source_kinds.get(kind).recognise(path):
                return [SourceSpec(kind=kind, path=found if isinstance(found, Path) else path)]
    return []


@sqlite.remembering_columns()
def _search(root: Path) -> tuple[list[SourceSpec], list[SourceSpec]]:
    """Nothing, if the folder is no application's. Else its sources, and the logs passed over."""
    tree, kinds = _tree(root), source_kinds.names()
    files = [file for each in tree.values() for file in each]
    embedded = [kind for kind in kinds if source_kinds.get(kind).wrapped_as]
    data = (x for x in files if x.suffix in sqlite.SUFFIXES or globs.has_data_name(x))
    stores = [spec for file in data for spec in _first(file, embedded)]
    if all(source_kinds.has(x.kind, Capability.SHARES_ITEMS) for x in stores) and len(stores) < 2:
        code = [file for file in files if file.suffix in _CODE]
        places = ((kind, source_kinds.get(kind).default_place(code)) for kind in embedded)
        stores += [SourceSpec(kind=kind, path=place) for kind, place in places if place]
    if not stores:
        return [], []
    others = [x for x in kinds if source_kinds.has(x, Capability.HAS_CORPUS) and x not in embedded]
    if any(file.suffix in _CODE for file in files):
        # Markdown beside code is its documentation.
        others = [x for x in others if not source_kinds.has(x, Capability.IS_RECORD_STORE)]
    if _first(root, others):
        return [], []
    logs = _logs(root, tree, [x for x in kinds if not source_kinds.has(x, Capability.HAS_CORPUS)])
    of_reads = [x for x in logs if x.kind == "serves" or x.kind not in SHAPES]
    of_reads = [x for x in of_reads if not source_kinds.has(x.kind, Capability.IS_CANARY)]
    of_reads.sort(key=lambda spec: spec.kind in SHAPES)
    passed_over = [x for x in of_reads if x.kind != of_reads[0].kind]
    kept = [x for x in logs if x not in passed_over]
    return recognition.with_one_corpus(root, stores) + kept, passed_over


def _logs(root: Path, tree: _Tree, kinds: list[str]) -> list[SourceSpec]:
    """Those that are a folder come first."""
    whole: list[SourceSpec] = []
    for folder in tree:
        if not any(folder.is_relative_to(x.path) for x in whole):
            whole += [x for x in _first(folder, kinds) if x not in whole]
    found = []
    for folder, files in tree.items():
        by_keys = defaultdict(list)
        for file in files:
            if not any(file.is_relative_to(x.path) for x in whole):
                for spec in _logs_in(file, root, kinds):
                    by_keys[spec.kind, spec.surface].append(spec)
        for (kind, _), specs in by_keys.items():
            reads = source_kinds.get(kind).reads
            is_alone = all(x in {y.path for y in specs} for x in filter(globs.has_data_name, files))
            # Naming the folder takes in the files that are yet to be written, too.
            is_whole = reads == "recognised_files" or (reads == "files" and is_alone)
            is_whole = is_whole and folder != root and not specs[0].table
            found += [specs[0].model_copy(update={"path": folder})] if is_whole else specs
    return whole + found


def _logs_in(file: Path, root: Path, kinds: list[str]) -> list[SourceSpec]:
    is_data = file.suffix in sqlite.SUFFIXES or globs.has_data_name(file)
    if not is_data and folder_files.never_read(file):
        return []
    if declared := _first(file, kinds):
        return declared
    # An application has many tables with an id and a time, so a name must say that this is a log.
    return [
        spec
        for spec in (recognition.in_folder(file, {}) if is_data else [])
        if spec.kind in kinds
        and kind_by_name(spec.table or str(file.relative_to(root))) not in (None, "items")
    ]
